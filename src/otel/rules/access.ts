import { Collector, ConfiguredCollector, hasAllocator } from './view/collectors';
import { eachConfigured, eachManaged } from './view/each';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Access, accessOf } from '../../checks/views/access';
import { mountAt } from '../../checks/views/containers';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { operatorNames } from '../../kube/otel-operator';
import { may, Permission } from '../../kube/permissions';
import { Reference, Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';
import { describeComponent } from '../model/facts/components';
import { Need, needsOf } from '../model/facts/permissions';

const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount/token';

/** What the built-in `view` role, and those above it, do not let one read. */
const BEYOND_VIEW = /^(nodes|persistentvolumes|leases|secrets|(cluster)?role|infrastructures|storageclasses|customresource)/;

/** An account, and what it is needed for. */
interface Demand {
  readonly at: Field;
  readonly user: string;
  readonly account: string;
  readonly permissions: readonly Permission[];

  /** Set where it may do without them. */
  readonly unsure?: boolean;
}

export const missingPermissions: Rule = {
  id: 'collector-missing-permissions',
  severity: Severity.ERROR,
  why: 'A component whose requests the API server forbids logs errors without end, and collects or adds nothing. Some stop the start.',
  check: eachConfigured(function* (collector, manifests) {
    // A sidecar runs under the account of whichever pod it joins.
    if (collector.managed && collector.mode === 'sidecar') return;
    for (const [component, needs] of groupBy(ownNeeds(collector), need => need.component)) {
      const demand = { at: component.body, user: describeComponent(component), account: collector.serviceAccount };
      const proven = unmet(manifests, collector, { ...demand, permissions: needs.filter(need => !need.precaution) });
      yield* proven;
      if (proven.length === 0) yield* unmet(manifests, collector, { ...demand, permissions: advised(needs), unsure: true });
    }
  }),
};

export const missingToken: Rule = {
  id: 'collector-missing-token',
  severity: Severity.ERROR,
  why: 'Without its ServiceAccount\'s token, a collector whose components call Kubernetes exits at start.',
  check: eachConfigured(function* (collector, manifests) {
    const { object, managed, mode, pod, container, serviceAccount } = collector;
    const own = pod.get('automountServiceAccountToken');
    const at = own.exists ? own : manifests.find('ServiceAccount', object.namespace, serviceAccount)?.get('automountServiceAccountToken');
    if (at?.boolean !== false || (managed && mode === 'sidecar') || mountAt(container, pod.get('volumes'), TOKEN_PATH)) return;
    const [need] = ownNeeds(collector);
    if (need) yield { at, message: `is false, but ${describeComponent(need.component)} calls Kubernetes`, fix: 'set it to true' };
  }),
};

export const allocatorPermissions: Rule = {
  id: 'collector-allocator-permissions',
  severity: Severity.WARNING,
  why: 'A target allocator that may not watch ServiceMonitors and PodMonitors finds no targets in them.',
  check: eachManaged(function* (collector, manifests) {
    const allocator = collector.container.get('targetAllocator');
    const at = allocator.get('prometheusCR', 'enabled');
    if (!allocator.get('enabled').boolean || !at.boolean) return;
    const account = allocator.get('serviceAccount').text || operatorNames(collector.object.name).targetAllocator;
    const namespaces = allocator.get('prometheusCR', 'allowNamespaces').texts();
    const monitors = may(['list', 'watch'], 'monitoring.coreos.com', 'podmonitors', 'servicemonitors');
    const permissions = namespaces.length > 0 ? namespaces.flatMap(namespace => monitors.map(each => ({ ...each, namespace }))) : monitors;
    yield* unmet(manifests, collector, { at, user: 'the target allocator', account, permissions });
  }),
};

/** The manifests do not show this, so the construct reports it itself. */
export const collectorPullSecretsUnused: Rule = {
  id: 'collector-pull-secrets-unused',
  severity: Severity.WARNING,
  why: 'The operator\'s resource has no field for pull secrets, so they reach the pods only through their ServiceAccount.',
};

function ownNeeds(collector: ConfiguredCollector): Need[] {
  const { used, version, object } = collector;
  return needsOf(used, { version, namespace: object.namespace ?? 'default' })
    .filter(({ component }) => !(hasAllocator(collector) && component.kind === 'receivers' && component.id === 'prometheus'))
    .map(need => ({ ...need, verbs: verbsInUse(need) }));
}

/** What upstream documents as a must for k8s_attributes, though only some settings and releases read it. */
function advised(needs: readonly Need[]): Need[] {
  // Where only the pod knows its namespace, any Role may be the right one.
  const isScopeKnown = needs.some(({ resource, precaution }) => resource === 'pods' && !precaution);
  return needs.filter(({ precaution, resource }) => precaution && isScopeKnown && ['namespaces', 'replicasets'].includes(resource));
}

/** Upstream asks for `get`, `list` and `watch` together, but a component either watches objects or gets one. */
function verbsInUse({ group, verbs }: Need): readonly string[] {
  if (group === 'config.openshift.io') return ['get'];
  return verbs.includes('list') ? verbs.filter(verb => verb !== 'get') : verbs;
}

function unmet(manifests: ManifestSet, { object }: Collector, { at, user, account, permissions, unsure }: Demand): Violation[] {
  if (permissions.length === 0) return [];
  const access = accessOf(manifests, object.namespace, account);
  const lacking = access.lacking(permissions).filter(permission => !isOtherwiseGranted(access, permission));
  if (lacking.length === 0) return [];

  const roles = access.roles.map(role => `${role.kind} ${show(role.name)}`);
  const absent = absentGrant(manifests, access, object.namespace, account);
  const reason = roles.length > 0 ? `is not granted that by ${listed(roles, 'or')}` : 'is bound to no role that the manifests hold';
  const scope = lacking.every(({ namespace }) => namespace) ? 'a Role in that namespace' : 'a ClusterRole with a ClusterRoleBinding';
  return [{
    at,
    absent,
    related: access.roles,
    // Which bindings count depends on where the manifests are applied.
    unproven: unsure || (object.namespace === undefined && lacking.some(({ namespace }) => namespace)),
    message: `${unsure ? 'may make' : 'makes'} ${user} ${describeRights(lacking)}, but the ServiceAccount ${show(account)} ${reason}`,
    fix: `grant it through ${scope}`,
  }];
}

/** `list and watch pods and apps/replicasets in "shop"`. */
function describeRights(permissions: readonly Permission[]): string {
  const groups = groupBy(permissions, ({ verbs, namespace }) => `${verbs.join()} ${namespace}`);
  return Array.from(groups.values(), same => {
    const [{ verbs, namespace }] = same;
    const resources = new Set(same.map(({ group, resource }) => group ? `${group}/${resource}` : resource));
    return `${listed(verbs)} ${listed(resources)}${namespace ? ` in ${show(namespace)}` : ''}`;
  }).join(', and ');
}

function isOtherwiseGranted(access: Access, permission: Permission): boolean {
  const builtIn = access.unknownRoles.filter(({ kind }) => kind === 'ClusterRole').map(({ name }) => name);
  if (builtIn.includes('cluster-admin')) return true;
  if (builtIn.some(name => ['view', 'edit', 'admin'].includes(name)) && !BEYOND_VIEW.test(permission.resource)) return true;
  // Kubelets from 1.33 accept a narrower right for their list of pods.
  return permission.resource === 'nodes/proxy' && access.lacking([{ ...permission, resource: 'nodes/pods' }]).length === 0;
}

/** What may grant the rest from outside the manifests. */
function absentGrant(manifests: ManifestSet, access: Access, namespace: string | undefined, account: string): Reference | undefined {
  if (access.unknownRoles.length > 0 || access.roles.length > 0) return access.unknownRoles[0];
  return { kind: manifests.find('ServiceAccount', namespace, account) ? 'ClusterRoleBinding' : 'ServiceAccount', name: account };
}
