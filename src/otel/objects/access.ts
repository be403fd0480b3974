import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { ResolvedSpec } from '../model/resolve';
import { CollectorSpec, ResourceSpec, COMPONENT, namespaceFor } from '../model/spec';
import { CollectorMode } from '../model/enums';
import { operatorNames } from '../../kube/otel-operator';
import { Need, permissionsOf } from '../model/facts/permissions';
import { ALLOCATED_RECEIVER } from '../model/scraping';
import { collectorPullSecretsUnused } from '../rules/pull-secrets';
import { emit, lazy } from '../../cluster/objects';
import { clusterOf } from '../../cluster/settings';
import { Field } from '../../kube/field';
import { describePermission, may, Permission, READ } from '../../kube/permissions';
import { listed, show } from '../../kube/wording';
import { reportAtSynthesis } from '../../synthesis/validation';
import { pullSecretsOf } from '../../workload/pods';
import { BoundRole, Rbac } from '../../workload/rbac';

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
  private latest?: { spec: ResourceSpec; needs: Needs };
  private readonly namespaces = new Set<string | undefined>();
  private readonly granted = new Set<string>();

  public constructor(private readonly scope: Construct, private readonly blueprint: CollectorSpec, ownAccount: boolean) {
    const { site, spec, identity } = blueprint;
    const serviceAccountName = spec.serviceAccount || (site.mode === CollectorMode.SIDECAR ? undefined : operatorNames(site.name).workload);
    this.serviceAccountName = serviceAccountName;
    if (serviceAccountName) this.rbac = new Rbac(scope, { identity, component: COMPONENT, serviceAccountName, suffix: COMPONENT });
    if (serviceAccountName && ownAccount) this.serviceAccount = this.addAccount(scope, COMPONENT, serviceAccountName);
    if (!blueprint.hasRights) return;
    for (const [holder, permissions] of Object.entries(this.needsOf(spec))) this.notYetGranted(holder, permissions);
  }

  public get boundRoles(): BoundRole[] {
    return [this.rbac, this.allocatorRbac].flatMap(rbac => [...this.namespaces].flatMap(namespace => rbac?.roleIn(namespace) ?? []));
  }

  /** Refuses what `update` could not do, before anything changes. */
  public check({ spec, host }: ResolvedSpec): void {
    const { site } = this.blueprint;
    const lacksRights = Object.entries(this.needsOf(spec))
      .some(([holder, permissions]) => permissions.some(each => !this.granted.has(keyOf(holder, each))));
    if (lacksRights || (site.openShift && host.mountsHost)) namespaceFor(site, 'the rights of what is added');
  }

  public update(assembly: ResolvedSpec, current: () => ResolvedSpec): void {
    const { collector, allocator } = this.needsOf(assembly.spec);
    for (const { namespace } of [...collector, ...allocator]) this.namespaces.add(namespace);
    this.rbac?.grant(this.notYetGranted('collector', collector));
    const forAllocator = this.notYetGranted('allocator', allocator);
    if (forAllocator.length > 0) (this.allocatorRbac ??= this.addAllocatorRbac(assembly.spec)).grant(forAllocator);

    const { site } = this.blueprint;
    const usesNode = assembly.host.mountsHost || (!site.imported && assembly.ports.some(({ hostPort }) => hostPort));
    if (site.openShift && usesNode && this.serviceAccountName) this.securityContextConstraints ??= this.addConstraints(current);
  }

  public reportUnusedPullSecrets(resource: ApiObject): void {
    const secrets = clusterOf(this.scope).imagePullSecrets;
    if (secrets.length === 0 || !this.blueprint.site.operator || this.serviceAccount) return;
    reportAtSynthesis(resource, collectorPullSecretsUnused, ({ spec }) => ({
      at: spec.get('serviceAccount'),
      message: `is not an account that this construct makes, so the pods do not get the pull secret ${listed(secrets.map(show))}`,
      fix: 'add it to imagePullSecrets of the ServiceAccount that the pods run as',
    }));
  }

  /** `check` and then `update` ask about the same spec. */
  private needsOf(spec: ResourceSpec): Needs {
    if (this.latest?.spec !== spec) this.latest = { spec, needs: this.deriveNeeds(spec) };
    return this.latest.needs;
  }

  private deriveNeeds({ config, targetAllocator }: ResourceSpec): Needs {
    const { version, namespace } = this.blueprint.site;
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
    const metadata = this.blueprint.identity.metadata(component, { name });
    return emit(scope, 'ServiceAccount', 'ServiceAccount', metadata, { imagePullSecrets: pullSecretsOf(scope) });
  }

  private addAllocatorRbac({ targetAllocator }: ResourceSpec): Rbac {
    const { site, identity, spec } = this.blueprint;
    const scope = new Construct(this.scope, 'TargetAllocator');
    const serviceAccountName = targetAllocator?.serviceAccount || operatorNames(site.name).targetAllocator;
    // A file's allocator has the account that the file names, or else the operator's.
    const hasAccount = spec.targetAllocator?.enabled || spec.targetAllocator?.serviceAccount;
    if (!hasAccount) this.allocatorServiceAccount = this.addAccount(scope, ALLOCATOR, serviceAccountName);
    return new Rbac(scope, { identity, component: ALLOCATOR, serviceAccountName, suffix: ALLOCATOR });
  }

  /** Far less than the stock `privileged` constraints, which are the only ones that allow both host paths and `spc_t`. */
  private addConstraints(current: () => ResolvedSpec): ApiObject {
    const { identity } = this.blueprint;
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
