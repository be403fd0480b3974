import { ApiObject, JsonPatch } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct, IConstruct } from 'constructs';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery, TARGET_LABELS } from './scrape';
import { Identity } from '../cluster/identity';
import { Note } from '../cluster/note';
import { emit } from '../cluster/objects';
import { clusterOf, clusterScopeOf, MonitorSettings } from '../cluster/settings';
import { may, policyRules, READ } from '../kube/permissions';
import { Wire } from '../kube/shapes';

/** What a construct tells about its pods, so that Prometheus can find them. */
export interface Discoverable {
  readonly identity: Identity;
  readonly component: string;
  readonly endpoint: MetricsEndpoint;

  /** The Service in front of the pods, if they have one: its own labels, and the name of its port for the metrics. */
  readonly service?: { readonly labels: Record<string, string>; readonly portName: string };

  /** Set for pods that serve nothing but metrics, so that a NetworkPolicy may close them to all but scrapers. */
  readonly onlyScrapers?: boolean;
}

export type Peer = Wire<k8s.NetworkPolicyPeer>;

interface Ingress {
  readonly component: string;
  readonly name?: string;
  readonly from: Peer;
  readonly port: number;
}

type DiscoveryRights = Required<Pick<ScrapeDiscovery, 'role' | 'roleBinding'>>;

/** The same in every namespace, so that it does not depend on which construct comes first. */
const ROLE_NAME = 'cdk8s-efficiency-discovery';

const RIGHTS = new Note<DiscoveryRights>('discovery-rights');
const ADMITTED = new Note<string>('admitted-scraper');

/** Makes a construct's pods known to Prometheus in the cluster's way. The caller puts `podAnnotations` on its pods. */
export function discover(scope: Construct, target: Discoverable): ScrapeDiscovery {
  const { annotations, monitors } = clusterOf(scope).monitoring;
  if (!monitors) return annotations ? { podAnnotations: annotationsFor(target.endpoint) } : {};
  const { identity, component, endpoint: { namespace, port }, onlyScrapers } = target;
  const from = onlyScrapers ? prometheusPeer(scope) : undefined;
  return {
    ...discoveryRights(scope, namespace, monitors),
    monitor: emitMonitor(scope, target, monitors),
    networkPolicy: from && emitIngressPolicy(scope, identity, { component, from, port }),
  };
}

/** For a Service, and for its monitor to select it by. Argo CD overwrites `app.kubernetes.io/instance` on what it applies. */
export function serviceLabels(identity: Identity, component: string): Record<string, string> {
  const { 'app.kubernetes.io/instance': instance, ...others } = identity.selector(component);
  return { ...others, 'cdk8s-efficiency/instance': instance };
}

/** Lets a collector's pods through the NetworkPolicy of what it scrapes. */
export function admitScraper(target: IScrapeTarget, namespace: string, podLabels: Record<string, string>): void {
  const { discovery, networkPolicy = discovery?.networkPolicy } = target as { discovery?: ScrapeDiscovery; networkPolicy?: ApiObject };
  const peer = { ...inNamespace(namespace), podSelector: { matchLabels: podLabels } };
  if (!networkPolicy || ADMITTED.on(networkPolicy).includes(JSON.stringify(peer))) return;
  ADMITTED.add(networkPolicy, JSON.stringify(peer));
  networkPolicy.addJsonPatch(JsonPatch.add('/spec/ingress/0/from/-', peer));
}

/** The pods that may be Prometheus: those of its account's namespace, or else those with the operator's labels. */
export function prometheusPeer(scope: IConstruct): Peer | undefined {
  const { account, byOperator } = clusterOf(scope).monitoring.monitors ?? {};
  if (account) return inNamespace(account.namespace);
  const ofOperator = { key: 'app.kubernetes.io/name', operator: 'In', values: ['prometheus', 'prometheus-agent'] };
  return byOperator ? { namespaceSelector: {}, podSelector: { matchExpressions: [ofOperator] } } : undefined;
}

/** Closes a component's pods to all but one peer, at one port. */
export function emitIngressPolicy(scope: Construct, identity: Identity, { component, name, from, port }: Ingress): ApiObject {
  return emit(scope, 'NetworkPolicy', 'NetworkPolicy', identity.metadata(component, name ? { name } : {}), {
    spec: {
      podSelector: { matchLabels: identity.selector(component) },
      policyTypes: ['Ingress'],
      ingress: [{ from: [from], ports: [{ protocol: 'TCP', port }] }],
    },
  });
}

function inNamespace(namespace: string): Peer {
  return { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } } };
}

/** A pod is dialled by its address, so its certificate can be verified only against a name that we know. */
function tlsConfigFor({ serviceCaName }: MetricsEndpoint): object {
  return serviceCaName
    ? { serverName: serviceCaName, ca: { configMap: { name: 'openshift-service-ca.crt', key: 'service-ca.crt' } } }
    : { insecureSkipVerify: true };
}

function annotationsFor({ port, path, tls }: MetricsEndpoint): Record<string, string> {
  return {
    'prometheus.io/scrape': 'true',
    'prometheus.io/port': `${port}`,
    ...path === '/metrics' ? {} : { 'prometheus.io/path': path },
    ...tls ? { 'prometheus.io/scheme': 'https' } : {},
  };
}

function emitMonitor(scope: Construct, { identity, component, endpoint, service }: Discoverable, monitors: MonitorSettings): ApiObject {
  const metadata = identity.metadata(component, { name: endpoint.jobName, labels: clusterOf(scope).monitoring.labels });
  const scrape = {
    path: endpoint.path,
    interval: monitors.interval,
    ...endpoint.tls ? { scheme: 'https', tlsConfig: tlsConfigFor(endpoint) } : {},
    // Where a series has a `namespace`, `pod` or `node` of its own, it is that of what was measured.
    honorLabels: true,
    // Each spells out the CRD's default action, which a GitOps tool would otherwise show as drift.
    relabelings: [
      { action: 'replace', targetLabel: 'job', replacement: endpoint.jobName },
      ...Object.entries(TARGET_LABELS).map(([targetLabel, source]) => ({ action: 'replace', targetLabel, sourceLabels: [source] })),
    ],
  };
  return service && monitors.kind === 'ServiceMonitor'
    ? emit(scope, 'Monitor', 'ServiceMonitor', metadata, {
        spec: { selector: { matchLabels: service.labels }, endpoints: [{ port: service.portName, ...scrape }] },
      })
    : emit(scope, 'Monitor', 'PodMonitor', metadata, {
        spec: { selector: { matchLabels: endpoint.podLabels }, podMetricsEndpoints: [{ port: endpoint.portName, ...scrape }] },
      });
}

/** The first construct of a namespace emits them, and the others share them. */
function discoveryRights(scope: Construct, namespace: string, { kind, account }: MonitorSettings): DiscoveryRights | undefined {
  const cluster = clusterScopeOf(scope);
  if (!account || !cluster) return undefined;
  const shared = RIGHTS.on(cluster).find(({ role }) => role.metadata.namespace === namespace && isInTree(role));
  if (shared) return shared;

  const ofServices = [...may(READ, '', 'services', 'endpoints'), ...may(READ, 'discovery.k8s.io', 'endpointslices')];
  const metadata = { name: ROLE_NAME, namespace };
  const rights = {
    role: emit(scope, 'DiscoveryRole', 'Role', metadata, {
      rules: policyRules([...may(READ, '', 'pods'), ...kind === 'ServiceMonitor' ? ofServices : []]),
    }),
    roleBinding: emit(scope, 'DiscoveryRoleBinding', 'RoleBinding', metadata, {
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: ROLE_NAME },
      subjects: [{ kind: 'ServiceAccount', ...account }],
    }),
  };
  RIGHTS.add(cluster, rights);
  return rights;
}

/** A construct that its user removed takes its objects with it. */
function isInTree(construct: IConstruct): boolean {
  return construct.node.scopes.every(each => !each.node.scope || each.node.scope.node.tryFindChild(each.node.id) === each);
}
