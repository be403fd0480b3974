import { Component, componentsInUse } from './components';
import { hasExpansion } from './expansion';
import { discoveryPermissions } from './prometheus';
import { Field } from '../../../kube/field';
import { may, Permission, READ } from '../../../kube/permissions';
import { Version } from '../../../kube/version';

/** A right that a component needs. */
export interface Need extends Permission {
  readonly component: Component;

  /** Set where upstream asks for it, but these settings may work without it. */
  readonly precaution?: boolean;
}

export interface PermissionContext {
  /** The collector's release. Unset means a recent one. */
  readonly version?: Version;

  /** The namespace that the collector runs in. */
  readonly namespace?: string;
}

type Right = Omit<Need, 'component'>;
type Derivation = (body: Field, context: PermissionContext) => Right[];

const WATCH = ['list', 'watch'];

/** The release in which the k8s resolver went from Endpoints to EndpointSlices lies between these. */
const LAST_WITH_ENDPOINTS = '0.137.999';
const SURELY_WITH_SLICES = '0.140.0';

/** From here on `k8s_attributes` takes a Deployment's name from that of the pod's ReplicaSet, unless told to look it up. */
const FIRST_DERIVING_DEPLOYMENT_NAMES = '0.153.0';

/** The groups of built-in resources, which `k8s_objects` finds by discovery when the config names none. */
const GROUPS = new Map(Object.entries({
  '': `configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods
    replicationcontrollers resourcequotas secrets serviceaccounts services`,
  'apiextensions.k8s.io': 'customresourcedefinitions',
  'apps': 'controllerrevisions daemonsets deployments replicasets statefulsets',
  'autoscaling': 'horizontalpodautoscalers',
  'batch': 'cronjobs jobs',
  'coordination.k8s.io': 'leases',
  'discovery.k8s.io': 'endpointslices',
  'networking.k8s.io': 'ingressclasses ingresses networkpolicies',
  'policy': 'poddisruptionbudgets',
  'rbac.authorization.k8s.io': 'clusterrolebindings clusterroles rolebindings roles',
  'storage.k8s.io': 'csidrivers csinodes storageclasses volumeattachments',
}).flatMap(([group, resources]) => resources.split(/\s+/).map(resource => [resource, group])));

const DERIVATIONS = new Map<string, Derivation>(Object.entries({
  'receivers/k8s_cluster': clusterReceiver,
  'receivers/k8s_events': body => within(body.get('namespaces').texts(), may(READ, '', 'events')),
  'receivers/k8s_objects': body => body.get('objects').items().flatMap(watchedObject),
  'receivers/kubelet_stats': kubeletStats,
  'receivers/prometheus': (body, { namespace }) => discoveryPermissions(body, namespace),
  'processors/k8s_attributes': attributesProcessor,
  'processors/resource_detection': resourceDetection,
  'exporters/load_balancing': loadBalancer,
  'extensions/k8s_leader_elector': leaderElector,
  'extensions/k8s_observer': observer,
} satisfies Record<string, Derivation>));

/** What the ServiceAccount needs for the components in use. One right may come up for several of them. */
export function permissionsOf(config: Field, context: PermissionContext = {}): Need[] {
  return needsOf(componentsInUse(config), context);
}

/** What some components need. */
export function needsOf(components: readonly Component[], context: PermissionContext): Need[] {
  return components
    .filter(({ body }) => body.get('auth_type').text !== 'kubeConfig')
    .flatMap(component => {
      const rights = DERIVATIONS.get(`${component.kind}/${component.canonical}`)?.(component.body, context) ?? [];
      return rights.map(right => ({ component, ...right }));
    });
}

/** The Service that a `load_balancing` exporter's k8s resolver watches. It lies in the collector's namespace by default. */
export function resolvedService(exporter: Field, ownNamespace: string | undefined): { name: string; namespace?: string } | undefined {
  const service = exporter.get('resolver', 'k8s', 'service').text;
  if (!service) return undefined;
  const [name, namespace = ownNamespace] = service.split('.');
  return { name, namespace };
}

/** Rights in each of some namespaces, or in the whole cluster without any. */
function within(namespaces: ReadonlyArray<string | undefined>, rights: Right[]): Right[] {
  // A namespace that only the pod knows could be any.
  if (namespaces.some(hasExpansion)) return asPrecaution(rights);
  if (namespaces.length === 0 || namespaces.some(namespace => !namespace)) return rights;
  return namespaces.flatMap(namespace => rights.map(right => ({ ...right, namespace })));
}

function asPrecaution(rights: Right[]): Right[] {
  return rights.map(right => ({ ...right, precaution: true }));
}

function when(condition: boolean, rights: Right[]): Right[] {
  return condition ? rights : [];
}

function enabledMetrics(body: Field): string[] {
  return body.get('metrics').entries().filter(([, metric]) => metric.get('enabled').boolean).map(([name]) => name);
}

function attributesProcessor(body: Field, { version }: PermissionContext): Right[] {
  if (body.get('passthrough').boolean) return [];
  const extract = body.get('extract');
  const metadata = extract.get('metadata').texts();
  const sources = new Set(['labels', 'annotations'].flatMap(key => extract.get(key).items()).map(rule => rule.get('from').text));
  const namespace = body.get('filter', 'namespace').text;

  const deploymentName = metadata.length === 0 || metadata.includes('k8s.deployment.name') || metadata.includes('service.name');
  const derivesName = extract.get('deployment_name_from_replicaset').boolean;
  const looksUpName = derivesName === undefined ? version?.before(FIRST_DERIVING_DEPLOYMENT_NAMES) === true : !derivesName;
  const readsReplicaSets = metadata.includes('k8s.deployment.uid') || sources.has('deployment') || (deploymentName && looksUpName);
  const replicaSets = may(READ, 'apps', 'replicasets');
  const namespaces = may(READ, '', 'namespaces');
  return [
    ...within([namespace], [
      ...may(READ, '', 'pods'),
      ...readsReplicaSets ? replicaSets : when(deploymentName && !derivesName, asPrecaution(replicaSets)),
      ...['daemonset', 'deployment', 'statefulset'].filter(kind => sources.has(kind)).flatMap(kind => may(READ, 'apps', `${kind}s`)),
      ...when(sources.has('job') || metadata.includes('k8s.cronjob.uid'), may(READ, 'batch', 'jobs')),
    ]),
    ...sources.has('namespace') || metadata.includes('k8s.cluster.uid') ? namespaces : when(!namespace, asPrecaution(namespaces)),
    // A node's name stands in the pod.
    ...when(sources.has('node') || metadata.includes('k8s.node.uid'), may(READ, '', 'nodes')),
  ];
}

function resourceDetection(body: Field): Right[] {
  const detectors = body.get('detectors').texts();
  return [
    ...when(detectors.includes('k8snode') || detectors.includes('k8s_api'), [
      ...may(['get'], '', 'nodes'),
      ...asPrecaution(may(['list'], '', 'nodes')),
    ]),
    // It takes the cluster's uid from the namespace kube-system.
    ...when(detectors.includes('k8s_api'), asPrecaution(may(['get'], '', 'namespaces'))),
    ...when(detectors.includes('openshift'), may(READ, 'config.openshift.io', 'infrastructures', 'infrastructures/status')),
  ];
}

function kubeletStats(body: Field): Right[] {
  if (body.get('auth_type').text === 'none') return [];
  const metrics = enabledMetrics(body);
  const readsPods = body.get('extra_metadata_labels').items().length > 0
    || metrics.some(name => /_(limit|request)_utilization$/.test(name));
  return [
    ...may(['get'], '', 'nodes/stats'),
    ...when(readsPods, may(['get'], '', 'nodes/proxy')),
    ...when(metrics.some(name => name.endsWith('.node.utilization')), may(READ, '', 'nodes')),
    ...when(body.get('k8s_api_config').exists, asPrecaution(may(['get'], '', 'persistentvolumeclaims', 'persistentvolumes'))),
  ];
}

function clusterReceiver(body: Field): Right[] {
  const namespaces = [...body.get('namespaces').texts(), body.get('namespace').text ?? ''].filter(namespace => namespace);
  const metrics = enabledMetrics(body);
  const measures = (prefix: string): boolean => metrics.some(name => name.startsWith(prefix));
  return [
    ...within(namespaces, [
      ...may(READ, '', 'pods', 'replicationcontrollers', 'resourcequotas', 'services'),
      ...may(READ, 'apps', 'daemonsets', 'deployments', 'replicasets', 'statefulsets'),
      ...may(READ, 'autoscaling', 'horizontalpodautoscalers'),
      ...may(READ, 'batch', 'cronjobs', 'jobs'),
      ...when(measures('k8s.persistentvolumeclaim.'), may(READ, '', 'persistentvolumeclaims')),
      ...when(measures('k8s.service.endpoint.'), may(READ, 'discovery.k8s.io', 'endpointslices')),
    ]),
    ...when(namespaces.length === 0, [
      ...may(READ, '', 'namespaces', 'nodes'),
      ...when(measures('k8s.persistentvolume.'), may(READ, '', 'persistentvolumes')),
      ...when(body.get('distribution').text === 'openshift', may(READ, 'quota.openshift.io', 'clusterresourcequotas')),
    ]),
  ];
}

function watchedObject(object: Field): Right[] {
  const resource = object.get('name').text;
  const group = object.get('group').text || GROUPS.get(resource ?? '');
  if (!resource || group === undefined || hasExpansion(resource)) return [];
  const rights = object.get('mode').text === 'watch' ? may(WATCH, group, resource) : may(['get', 'list'], group, resource);
  return within(object.get('namespaces').texts(), rights);
}

function loadBalancer(body: Field, { version, namespace }: PermissionContext): Right[] {
  const service = resolvedService(body, namespace);
  if (!service) return [];
  const endpoints = may(READ, '', 'endpoints');
  const slices = may(READ, 'discovery.k8s.io', 'endpointslices');
  const namespaces = [hasExpansion(service.name) && service.namespace === namespace ? service.name : service.namespace];
  if (!version || version.atLeast(SURELY_WITH_SLICES)) return within(namespaces, slices);
  return within(namespaces, version.before(LAST_WITH_ENDPOINTS) ? endpoints : asPrecaution([...endpoints, ...slices]));
}

function leaderElector(body: Field): Right[] {
  return within([body.get('lease_namespace').text], [
    ...may(['create', 'get', 'update'], 'coordination.k8s.io', 'leases'),
    ...asPrecaution(may(['delete', 'list', 'patch', 'watch'], 'coordination.k8s.io', 'leases')),
  ]);
}

function observer(body: Field): Right[] {
  const observes = (what: string, byDefault = false): boolean => body.get(`observe_${what}`).boolean ?? byDefault;
  return [
    ...within(body.get('namespaces').texts(), [
      ...when(observes('pods', true), may(WATCH, '', 'pods')),
      ...when(observes('services'), may(WATCH, '', 'services')),
      ...when(observes('ingresses'), may(WATCH, 'networking.k8s.io', 'ingresses')),
    ]),
    ...when(observes('nodes'), may(WATCH, '', 'nodes')),
  ];
}
