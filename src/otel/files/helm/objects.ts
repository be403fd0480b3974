import { Release } from './release';
import { HelmIngress } from './values';
import { refusePlainSecret } from '../../../cluster/secrets';
import { refuse } from '../../../document/error';
import { manifestAt } from '../../../document/manifests';
import { validateManifest } from '../../../document/schema';
import { Field } from '../../../kube/field';
import { groupBy, nonEmpty } from '../../../kube/json';
import { apiVersionOf, isClusterScoped, Kind } from '../../../kube/kinds';
import { Manifest } from '../../../kube/manifest';
import { show } from '../../../kube/wording';
import { ChartPreset } from '../../model/chart/presets';
import { merged, plainData, Settings } from '../../model/settings';
import { idOf } from '../manifest-file';

interface OwnMetadata {
  readonly name?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
}

/** A release's objects beside its workload. They keep the chart's names, so that applying ours takes them over where they are. */
export class ReleaseObjects {
  public readonly serviceAccount?: Manifest;
  public readonly role?: Manifest;
  public readonly service?: Manifest;
  public readonly monitors: Manifest[];
  public readonly all: Manifest[];

  /** @param ownLabels what a monitor selects the Service by, since Argo CD overwrites `app.kubernetes.io/instance` on it */
  public constructor(
    private readonly release: Release,
    presets: readonly ChartPreset[],
    private readonly ownLabels: Record<string, string>,
  ) {
    const { values: { serviceAccount = {} }, serviceAccountName: name } = release;
    if (serviceAccount.create ?? true) {
      this.serviceAccount = this.object('serviceAccount', 'ServiceAccount', { name, annotations: serviceAccount.annotations }, {});
    }
    const rights = this.rights(presets);
    this.role = rights.at(0);
    this.service = this.clientService();
    this.monitors = [this.serviceMonitor(), this.podMonitor()].filter(monitor => monitor !== undefined);
    this.all = [
      this.serviceAccount, ...rights, this.service, ...this.ingresses(), this.route(), this.networkPolicy(), ...this.monitors,
      this.prometheusRule(), ...release.at.get('extraManifests').items().map(item => this.extraManifest(item)),
    ].filter(object => object !== undefined);
    for (const object of this.all) validateManifest(object);
    for (const [, second] of groupBy(this.all, idOf).values()) {
      if (second) refuse(second.get('metadata', 'name'), `is ${show(second.name)}, like that of another ${second.kind}`, 'rename one');
    }
  }

  private rights(presets: readonly ChartPreset[]): Manifest[] {
    const { values: { clusterRole = {} }, fullname, namespace, serviceAccountName } = this.release;
    const { create, annotations, rules: own = [], clusterRoleBinding: binding } = clusterRole;
    const rules = presets.flatMap(preset => preset.rules ?? []);
    if (!create && rules.length === 0) return [];
    const name = clusterRole.name || fullname;
    return [
      this.object('clusterRole', 'ClusterRole', { name, annotations }, { rules: [...own, ...rules] }),
      this.object('clusterRole', 'ClusterRoleBinding', { name: binding?.name || fullname, annotations: binding?.annotations }, {
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
        subjects: [{ kind: 'ServiceAccount', name: serviceAccountName, namespace }],
      }),
    ];
  }

  /** It selects the release's pods and ours alike, so no client notices the move. */
  private clientService(): Manifest | undefined {
    const { values: { service = {}, mode, ingress }, ports, selector } = this.release;
    const { enabled = mode !== 'daemonset', annotations, type = 'ClusterIP', clusterIP, trafficDistribution } = service;
    if (!(enabled || ingress?.enabled) || ports.length === 0) return undefined;
    const { loadBalancerIP, loadBalancerSourceRanges, externalTrafficPolicy } = type === 'LoadBalancer' ? service : {} as typeof service;
    const spec = {
      type,
      selector,
      ports: ports.map(({ name, containerPort, servicePort = containerPort, protocol, appProtocol, nodePort }) =>
        ({ name, port: servicePort, targetPort: containerPort, protocol, appProtocol, nodePort })),
      clusterIP: clusterIP || undefined,
      trafficDistribution: trafficDistribution || undefined,
      internalTrafficPolicy: service.internalTrafficPolicy ?? (mode === 'daemonset' && enabled ? 'Local' : 'Cluster'),
      externalTrafficPolicy,
      loadBalancerIP: loadBalancerIP || undefined,
      loadBalancerSourceRanges: nonEmpty(loadBalancerSourceRanges),
    };
    return this.object('service', 'Service', { annotations, labels: this.ownLabels }, { spec });
  }

  private ingresses(): Manifest[] {
    const { values: { ingress }, fullname } = this.release;
    const all: HelmIngress[] = ingress?.enabled ? [ingress, ...ingress.additionalIngresses ?? []] : [];
    return all.map(({ name, annotations, ingressClassName, tls, hosts = [] }) => {
      const rules = hosts.map(({ host, paths }) => ({
        host,
        http: { paths: paths.map(({ port, ...path }) => ({ ...path, backend: { service: { name: fullname, port: { number: port } } } })) },
      }));
      const spec = { ingressClassName: ingressClassName || undefined, tls: nonEmpty(tls), rules };
      return this.object('ingress', 'Ingress', { name: name ? `${fullname}-${name}` : fullname, annotations }, { spec });
    });
  }

  private route(): Manifest | undefined {
    const { values: { httproute }, fullname } = this.release;
    if (!httproute?.enabled) return undefined;
    const { apiVersion, annotations, parentRefs, hostnames } = httproute;
    const rules = httproute.rules?.map(rule => ({
      ...rule,
      backendRefs: rule.backendRefs?.map(backend => ({ ...backend, name: backend.name || fullname })),
    }));
    const spec = { parentRefs: nonEmpty(parentRefs), hostnames: nonEmpty(hostnames), rules: nonEmpty(rules) };
    return this.custom('httproute', { annotations }, { apiVersion: apiVersion || 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute', spec });
  }

  private networkPolicy(): Manifest | undefined {
    const { values: { networkPolicy }, ports, selector } = this.release;
    if (!networkPolicy?.enabled) return undefined;
    const { annotations, allowIngressFrom, extraIngressRules = [], egressRules } = networkPolicy;
    const served = ports.map(({ containerPort, protocol }) => ({ port: containerPort, protocol }));
    const ingress = [{ ports: served, from: nonEmpty(allowIngressFrom) }, ...extraIngressRules];
    const spec = { podSelector: { matchLabels: selector }, ingress, egress: nonEmpty(egressRules) };
    return this.object('networkPolicy', 'NetworkPolicy', { annotations }, { spec });
  }

  private serviceMonitor(): Manifest | undefined {
    const { enabled, extraLabels: labels, metricsEndpoints = [{ port: 'metrics' }], ...more } = this.release.values.serviceMonitor ?? {};
    if (!enabled || !this.service || metricsEndpoints.length === 0) return undefined;
    // The chart gives these to the last endpoint.
    const last = { relabelings: nonEmpty(more.relabelings), metricRelabelings: nonEmpty(more.metricRelabelings) };
    const endpoints = [...metricsEndpoints.slice(0, -1), merged(metricsEndpoints[metricsEndpoints.length - 1], last)];
    const spec = { selector: { matchLabels: this.ownLabels }, endpoints, sampleLimit: more.sampleLimit || undefined };
    return this.object('serviceMonitor', 'ServiceMonitor', { labels }, { spec });
  }

  private podMonitor(): Manifest | undefined {
    const { values: { podMonitor = {} }, fullname, selector } = this.release;
    const { enabled, extraLabels: labels, metricsEndpoints = [{ port: 'metrics' }] } = podMonitor;
    if (!enabled || metricsEndpoints.length === 0) return undefined;
    const spec = { selector: { matchLabels: selector }, podMetricsEndpoints: metricsEndpoints };
    return this.object('podMonitor', 'PodMonitor', { name: `${fullname}-agent`, labels }, { spec });
  }

  private prometheusRule(): Manifest | undefined {
    const { enabled, extraLabels: labels, groups = [] } = this.release.values.prometheusRule ?? {};
    return enabled ? this.object('prometheusRule', 'PrometheusRule', { labels }, { spec: { groups } }) : undefined;
  }

  private extraManifest(item: Field): Manifest {
    const object = manifestAt(item, 'write a whole Kubernetes object');
    refusePlainSecret(object);
    if (!object.get('metadata', 'name').text) refuse(object.get('metadata', 'name'), 'is missing', 'give the object a name');
    return object;
  }

  private object(key: string, kind: Kind, metadata: OwnMetadata, body: Settings): Manifest {
    return this.custom(key, metadata, { apiVersion: apiVersionOf(kind), kind, ...body });
  }

  /** Errors in it name the line of the values' `key`. */
  private custom(key: string, own: OwnMetadata, body: Settings & { kind: string }): Manifest {
    const { values, at, fullname, namespace, selector } = this.release;
    const metadata = {
      name: own.name ?? fullname,
      namespace: isClusterScoped(body.kind) ? undefined : namespace,
      labels: { ...values.additionalLabels, ...selector, ...own.labels },
      annotations: nonEmpty(own.annotations),
    };
    const object = at.get(key).embed({ ...body, metadata });
    return new Manifest(plainData(object), object);
  }
}
