import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { CollectorSource } from './source';
import { emit, lazy } from '../../cluster/objects';
import { clusterOf } from '../../cluster/settings';
import { Field } from '../../kube/field';
import { operatorNames } from '../../kube/otel-operator';
import { describePermission, may, Permission, READ } from '../../kube/permissions';
import { listed, show } from '../../kube/wording';
import { reportAtSynthesis } from '../../synthesis/validation';
import { pullSecretsOf } from '../../workload/pods';
import { BoundRole, Rbac } from '../../workload/rbac';
import { CollectorMode } from '../model/enums';
import { Need, permissionsOf } from '../model/facts/permissions';
import { CollectorModel, ResolvedSpec } from '../model/resolve';
import { ALLOCATED_RECEIVER } from '../model/scraping';
import { ResourceSpec, COMPONENT, namespaceFor } from '../model/spec';
import { collectorPullSecretsUnused } from '../rules/access';

const ALLOCATOR = 'targetallocator';

type Needs = Record<'collector' | 'allocator', Permission[]>;

/** The accounts of a collector and its target allocator, and their rights. These follow the config as it grows. */
export class CollectorAccess {
  /** Unset for a sidecar that was not told its application's account. */
  public readonly serviceAccountName?: string;
  public readonly serviceAccount?: ApiObject;
  public securityContextConstraints?: ApiObject;
  public allocatorServiceAccount?: ApiObject;

  private readonly rbac?: Rbac;
  private allocatorRbac?: Rbac;
  private readonly namespaces = new Set<string | undefined>();
  private readonly granted = new Set<string>();

  public constructor(private readonly scope: Construct, private readonly source: CollectorSource, private readonly model: CollectorModel) {
    const { identity, makesAccount, spec: { context, resource, hasRights } } = source;
    const ownName = context.mode === CollectorMode.SIDECAR ? undefined : operatorNames(context.name).workload;
    const serviceAccountName = resource.serviceAccount || ownName;
    this.serviceAccountName = serviceAccountName;
    if (serviceAccountName) this.rbac = new Rbac(scope, { identity, component: COMPONENT, serviceAccountName, suffix: COMPONENT });
    if (serviceAccountName && makesAccount) this.serviceAccount = this.addAccount(scope, COMPONENT, serviceAccountName);
    if (!hasRights) return;
    for (const [holder, permissions] of Object.entries(this.needsOf(resource))) this.notYetGranted(holder, permissions);
  }

  public get boundRoles(): BoundRole[] {
    return [this.rbac, this.allocatorRbac].flatMap(rbac => [...this.namespaces].flatMap(namespace => rbac?.roleIn(namespace) ?? []));
  }

  /** Grants what the whole collector, or a part of it, needs. */
  public provideFor({ resource, host, ports }: ResolvedSpec): void {
    const { context } = this.source.spec;
    const needs = this.needsOf(resource);
    const collector = this.notYetGranted('collector', needs.collector);
    const allocator = this.notYetGranted('allocator', needs.allocator);
    const usesNode = host.mountsHost || (!context.imported && ports.some(({ hostPort }) => hostPort));
    const needsConstraints = context.openShift && usesNode;
    if (collector.length > 0 || allocator.length > 0 || needsConstraints) namespaceFor(context, 'the rights of what is added');

    for (const { namespace } of [...collector, ...allocator]) this.namespaces.add(namespace);
    this.rbac?.grant(collector);
    if (allocator.length > 0) (this.allocatorRbac ??= this.addAllocatorRbac(resource)).grant(allocator);
    if (needsConstraints && this.serviceAccountName) this.securityContextConstraints ??= this.addConstraints();
  }

  public reportUnusedPullSecrets(resource: ApiObject): void {
    const secrets = clusterOf(this.scope).imagePullSecrets;
    if (secrets.length === 0 || !this.source.spec.context.operator || this.serviceAccount) return;
    reportAtSynthesis(resource, collectorPullSecretsUnused, ({ spec }) => ({
      at: spec.get('serviceAccount'),
      message: `is not an account that this construct makes, so the pods do not get the pull secret ${listed(secrets.map(show))}`,
      fix: 'add it to imagePullSecrets of the ServiceAccount that the pods run as',
    }));
  }

  private needsOf({ config, targetAllocator }: ResourceSpec): Needs {
    const { version, namespace } = this.source.spec.context;
    const needs = permissionsOf(Field.of(config), { version, namespace });
    if (!targetAllocator?.enabled) return { collector: needs, allocator: [] };
    const isAllocated = ({ component }: Need): boolean => component.kind === 'receivers' && component.id === ALLOCATED_RECEIVER;
    // The allocator discovers the targets in the collector's place, and watches the collector's pods.
    const ownPods = may(READ, '', 'pods').map(permission => ({ ...permission, namespace }));
    return { collector: needs.filter(need => !isAllocated(need)), allocator: [...ownPods, ...needs.filter(isAllocated)] };
  }

  /** Notes the permissions as granted, and returns those that were not. */
  private notYetGranted(holder: string, permissions: readonly Permission[]): Permission[] {
    const fresh = permissions.filter(permission => !this.granted.has(keyOf(holder, permission)));
    for (const permission of fresh) this.granted.add(keyOf(holder, permission));
    return fresh;
  }

  /** The custom resource has no field for pull secrets, so the account carries them. */
  private addAccount(scope: Construct, component: string, name: string): ApiObject {
    const metadata = this.source.identity.metadata(component, { name });
    return emit(scope, 'ServiceAccount', 'ServiceAccount', metadata, { imagePullSecrets: pullSecretsOf(scope) });
  }

  private addAllocatorRbac({ targetAllocator }: ResourceSpec): Rbac {
    const { identity, spec: { context, resource } } = this.source;
    const scope = new Construct(this.scope, 'TargetAllocator');
    const serviceAccountName = targetAllocator?.serviceAccount || operatorNames(context.name).targetAllocator;
    // A file's allocator has the account that the file names, or else the operator's.
    const hasAccount = resource.targetAllocator?.enabled || resource.targetAllocator?.serviceAccount;
    if (!hasAccount) this.allocatorServiceAccount = this.addAccount(scope, ALLOCATOR, serviceAccountName);
    return new Rbac(scope, { identity, component: ALLOCATOR, serviceAccountName, suffix: ALLOCATOR });
  }

  /** Far less than the stock `privileged` constraints, which are the only ones that allow both host paths and `spc_t`. */
  private addConstraints(): ApiObject {
    const current = (): ResolvedSpec => this.model.resolve(true);
    const { identity } = this.source;
    const metadata = identity.metadata(COMPONENT, { name: identity.clusterNameFor(COMPONENT) });
    const mountsHost = (): boolean => current().host.mountsHost;
    const volumes = ['configMap', 'downwardAPI', 'emptyDir', 'persistentVolumeClaim', 'projected', 'secret'];
    return emit(this.scope, 'SecurityContextConstraints', 'SecurityContextConstraints', metadata, {
      priority: 0,
      allowedCapabilities: [],
      defaultAddCapabilities: [],
      allowHostDirVolumePlugin: lazy(mountsHost),
      allowHostIPC: false,
      allowHostNetwork: false,
      allowHostPID: false,
      allowHostPorts: lazy(() => current().ports.some(({ hostPort }) => hostPort)),
      allowPrivilegeEscalation: false,
      allowPrivilegedContainer: false,
      readOnlyRootFilesystem: false,
      requiredDropCapabilities: ['ALL'],
      runAsUser: { type: lazy(() => current().host.needsRoot ? 'RunAsAny' : 'MustRunAsRange') },
      seLinuxContext: { type: lazy(() => mountsHost() ? 'RunAsAny' : 'MustRunAs') },
      fsGroup: { type: 'RunAsAny' },
      supplementalGroups: { type: 'RunAsAny' },
      seccompProfiles: ['runtime/default'],
      volumes: lazy(() => mountsHost() ? [...volumes, 'hostPath'].sort() : volumes),
      users: [`system:serviceaccount:${identity.namespace}:${this.serviceAccountName}`],
    });
  }
}

/** It holds the component, so that one added in code gets its rights even where one of a file's needs the same. */
function keyOf(holder: string, need: Permission & Partial<Need>): string {
  return [holder, need.component?.kind, need.component?.id, need.namespace, describePermission(need)].join(' ');
}
