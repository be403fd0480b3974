import { App, Chart, Duration } from 'cdk8s';
import { addCollector, addExporters, synthWith } from './support';
import {
  CollectorMode, EfficiencyDashboard, EfficiencyRules, Env, Kepler, KeplerPowerMonitor, KeplerTls, Monitoring, OtelCollector,
  PodRequestMetrics, TargetCluster,
} from '../../src';
import { synth, tempFile } from '../support/synth';

const ACCOUNT = { name: 'prometheus-k8s', namespace: 'monitoring' };
const METAL = { nodeSelector: { metal: 'true' } };

const scrapeAnnotationsIn = (annotations: object = {}) =>
  Object.fromEntries(Object.entries(annotations).filter(([key]) => key.startsWith('prometheus.io/')));
const annotationsOf = ({ spec }: any) => scrapeAnnotationsIn(spec.template?.metadata.annotations ?? spec.podAnnotations);

function addEverything(chart: Chart) {
  const targets = [...addExporters(chart), addCollector(chart, 'managed'), addCollector(chart, 'plain', { operator: false })];
  new EfficiencyDashboard(chart, 'dashboard', { rules: new EfficiencyRules(chart, 'rules') });
  return targets;
}

describe('annotations', () => {
  test('are the default, and need no CRD', () => {
    const { objects, all } = synth(chart =>
      [new Kepler(chart, 'kepler'), new EfficiencyRules(chart, 'r'), new EfficiencyDashboard(chart, 'd')]);
    expect(objects.filter(({ apiVersion }) => /coreos|grafana/.test(apiVersion))).toEqual([]);
    expect(all('DaemonSet').map(annotationsOf)).toEqual(Array(2).fill({ 'prometheus.io/scrape': 'true', 'prometheus.io/port': '9102' }));
  });

  test('go on the pods of every target, and none() leaves them off', () => {
    const portsUnder = (monitoring: Monitoring) => Object.fromEntries(synthWith(monitoring, addEverything).objects
      .filter(({ spec }) => spec?.template)
      .map(workload => [workload.metadata.labels['app.kubernetes.io/instance'], annotationsOf(workload)['prometheus.io/port']]));
    expect(portsUnder(Monitoring.annotations()))
      .toEqual({ legacy: '9102', rewrite: '28282', requests: '8080', sizer: '8080', switcher: '8080', plain: '8888' });
    expect(portsUnder(Monitoring.none())).toEqual({});
  });

  test('tell the path and the scheme, and give way to the user\'s', () => {
    const collector = { env: { METRIC_PATH: Env.text('/energy') }, podAnnotations: { 'prometheus.io/scrape': 'false' } };
    const { all, construct } = synth(chart => new Kepler(chart, 'kepler', { collector, tls: KeplerTls.fromSecret('tls') }));
    expect(construct.metricsEndpoint.path).toBe('/energy');
    expect(annotationsOf(all('DaemonSet')[0])).toEqual({
      'prometheus.io/scrape': 'false', 'prometheus.io/port': '9102', 'prometheus.io/path': '/energy', 'prometheus.io/scheme': 'https',
    });
  });

  test.each([
    [Env.fromSecret('secret', 'path'), /collector.env.METRIC_PATH is not known until the pod starts/],
    [Env.text('energy?x'), /METRIC_PATH is "energy\?x", which is not a plain path/],
  ])('a path that scrapers cannot be told is refused', (METRIC_PATH, message) => {
    expect(() => synth(chart => new Kepler(chart, 'kepler', { collector: { env: { METRIC_PATH } } }))).toThrow(message);
  });

  test('are left to the operator, unless the port is not the one that it writes', () => {
    const readers = [{ pull: { exporter: { prometheus: { host: '0.0.0.0', port: 9999 } } } }];
    const { one } = synth(chart => [
      addCollector(chart, 'usual'),
      addCollector(chart, 'other', { config: { service: { telemetry: { metrics: { readers } } } } }),
    ]);
    expect(annotationsOf(one('OpenTelemetryCollector', 'usual'))).toEqual({});
    expect(annotationsOf(one('OpenTelemetryCollector', 'other'))).toMatchObject({ 'prometheus.io/port': '9999' });
  });
});

describe('monitors', () => {
  const stack = synthWith(Monitoring.kubePrometheusStack({ release: 'kps', labels: { team: 'green' } }), addEverything);

  test('one setting labels monitors, rules and dashboard for kube-prometheus-stack', () => {
    const labelled = stack.objects.filter(({ metadata: { labels } }) => labels?.release === 'kps' && labels.team === 'green');
    expect(labelled.map(({ kind, metadata }) => `${kind}/${metadata.name}`).sort()).toEqual([
      'ConfigMap/dashboard',
      'PrometheusRule/rules',
      ...['legacy', 'managed-collector', 'plain-collector', 'requests', 'rewrite', 'sizer', 'switcher']
        .map(name => `ServiceMonitor/${name}`),
    ]);
    expect(stack.construct.map(({ discovery }) => discovery.monitor?.kind)).toEqual(Array(7).fill('ServiceMonitor'));
    expect(stack.yaml).not.toContain('prometheus.io/scrape');
    expect(stack.warnings.filter(warning => /monitoring-|kepler-(scrape|monitor)/.test(warning))).toEqual([]);
  });

  test('a ServiceMonitor, in full', () => {
    const copied = (targetLabel: string, source: string) =>
      ({ action: 'replace', targetLabel, sourceLabels: [`__meta_kubernetes_pod_${source}`] });
    const matchLabels = { ...stack.one('Service', 'requests').metadata.labels, 'app.kubernetes.io/instance': undefined };
    expect(stack.one('ServiceMonitor', 'requests').spec).toEqual({
      selector: { matchLabels },
      endpoints: [{
        port: 'metrics',
        path: '/metrics',
        honorLabels: true,
        relabelings: [
          { action: 'replace', targetLabel: 'job', replacement: 'requests' },
          copied('node', 'node_name'),
          copied('app_kubernetes_io_name', 'label_app_kubernetes_io_name'),
          copied('app_kubernetes_io_instance', 'label_app_kubernetes_io_instance'),
          copied('cdk8s_efficiency_chosen_model', 'label_cdk8s_efficiency_chosen_model'),
        ],
      }],
    });
  });

  test('of a collector\'s Services, only that for its own metrics has the port', () => {
    const { endpoints: [{ port }] } = stack.one('ServiceMonitor', 'plain-collector').spec;
    const serving = stack.all('Service').filter(({ spec }) => spec.ports.some(({ name }: any) => name === port));
    expect(serving.map(({ metadata }) => metadata.name)).toEqual(['plain-collector-monitoring']);
    expect(stack.one('ServiceMonitor', 'managed-collector').spec).toMatchObject({
      selector: { matchLabels: { 'app.kubernetes.io/instance': 'test.managed', 'app.kubernetes.io/managed-by': 'opentelemetry-operator' } },
      endpoints: [{ port: 'monitoring' }],
    });
  });

  test('a PodMonitor takes the interval, and follows TLS', () => {
    const { one, construct } = synthWith(Monitoring.podMonitors({ interval: Duration.minutes(1) }),
      chart => new KeplerPowerMonitor(chart, 'kepler', { ...METAL, tls: KeplerTls.fromSecret('tls') }));
    expect(one('PodMonitor').spec).toMatchObject({
      selector: { matchLabels: construct.metricsEndpoint.podLabels },
      podMetricsEndpoints: [{ port: 'metrics', interval: '60s', scheme: 'https', tlsConfig: { insecureSkipVerify: true } }],
    });
  });

  test('a sidecar has no Service, and gets a PodMonitor', () => {
    const { one } = synthWith(Monitoring.serviceMonitors(), chart => addCollector(chart, 'beside', { mode: CollectorMode.SIDECAR }));
    expect(one('PodMonitor').spec.selector.matchLabels).toEqual({ 'sidecar.opentelemetry.io/injected': 'test.beside' });
  });

  test('what serves no metrics, or has the operator\'s monitor, gets none', () => {
    const file = tempFile(JSON.stringify({
      apiVersion: 'opentelemetry.io/v1beta1',
      kind: 'OpenTelemetryCollector',
      metadata: { name: 'imported' },
      spec: {
        observability: { metrics: { enableMetrics: true } },
        config: {
          receivers: { nop: {} }, exporters: { nop: {} }, service: { pipelines: { logs: { receivers: ['nop'], exporters: ['nop'] } } },
        },
      },
    }));
    const { construct } = synthWith(Monitoring.podMonitors(), chart => [
      new KeplerPowerMonitor(chart, 'kepler', { ...METAL, prometheusExporter: false, stdoutExporter: true }),
      addCollector(chart, 'mute', { config: { service: { telemetry: { metrics: { level: 'none' } } } } }),
      OtelCollector.fromFile(chart, 'imported', file),
    ]);
    expect(construct.map(({ discovery }) => discovery)).toEqual([{}, {}, {}]);
  });
});

describe('the discovery Role', () => {
  const requests = (scope: Chart, id: string, namespace?: string) => new PodRequestMetrics(scope, id, { metadata: { namespace } });

  test('is there once in each namespace, and shared', () => {
    const { all, construct: [first, second] } = synthWith(Monitoring.serviceMonitors({ prometheusAccount: ACCOUNT }), chart =>
      [requests(chart, 'a'), requests(new Chart(chart, 'other', { namespace: 'test' }), 'b'), requests(chart, 'c', 'far')]);
    expect(second.discovery.role).toBe(first.discovery.role);
    expect(all('Role').map(({ metadata }) => metadata))
      .toEqual(['test', 'far'].map(namespace => ({ name: 'cdk8s-efficiency-discovery', namespace })));
    expect(all('Role')[0].rules).toEqual([
      { apiGroups: [''], resources: ['endpoints', 'pods', 'services'], verbs: ['get', 'list', 'watch'] },
      { apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs: ['get', 'list', 'watch'] },
    ]);
    expect(all('RoleBinding').map(({ subjects }) => subjects)).toEqual(Array(2).fill([{ kind: 'ServiceAccount', ...ACCOUNT }]));
  });

  test('covers only pods for PodMonitors, and outlives the construct that came first', () => {
    const { one } = synthWith(Monitoring.podMonitors({ prometheusAccount: ACCOUNT }), chart => {
      chart.node.tryRemoveChild(requests(chart, 'removed').node.id);
      requests(chart, 'kept');
    });
    expect(one('Role').rules).toMatchObject([{ resources: ['pods'] }]);
  });

  test('belongs to one cluster of a fleet, and needs an account', () => {
    const app = new App();
    const roles = [ACCOUNT, ACCOUNT, undefined].map((prometheusAccount, index) => {
      const cluster = new TargetCluster(app, `cluster-${index}`, { monitoring: Monitoring.podMonitors({ prometheusAccount }) });
      return new Kepler(new Chart(cluster, 'chart'), 'kepler').discovery.role?.node.path;
    });
    expect(roles).toEqual(['cluster-0/chart/kepler/DiscoveryRole', 'cluster-1/chart/kepler/DiscoveryRole', undefined]);
  });
});

describe('who may connect', () => {
  const policiesUnder = (monitoring: Monitoring) => synthWith(monitoring, chart => {
    const collector = addCollector(chart, 'scraper');
    for (const target of addExporters(chart)) collector.scrape(target);
  }).all('NetworkPolicy');

  test('Prometheus and the collector that scrapes, where the account is named', () => {
    const policies = policiesUnder(Monitoring.podMonitors({ prometheusAccount: ACCOUNT }));
    expect(policies.map(({ metadata }) => metadata.name).sort()).toEqual(['legacy', 'requests', 'rewrite', 'sizer', 'switcher']);
    for (const { spec: { ingress: [{ from: [prometheus, ...others] }] } } of policies) {
      expect(JSON.stringify(prometheus)).toContain('"monitoring"');
      expect(others).toMatchObject([{ podSelector: { matchLabels: { 'app.kubernetes.io/instance': 'test.scraper' } } }]);
    }
  });

  test('the operator\'s Prometheus pods, under kube-prometheus-stack', () => {
    const names = { key: 'app.kubernetes.io/name', operator: 'In', values: ['prometheus', 'prometheus-agent'] };
    expect(policiesUnder(Monitoring.kubePrometheusStack({ release: 'kps' })).map(({ spec }) => spec.ingress[0].from[0]))
      .toEqual(Array(5).fill({ namespaceSelector: {}, podSelector: { matchExpressions: [names] } }));
  });

  test('anyone, where it is not', () => expect(policiesUnder(Monitoring.podMonitors())).toEqual([]));
});

test('each monitor finds its Service after Argo CD has overwritten app.kubernetes.io/instance', () => {
  const { all } = synthWith(Monitoring.serviceMonitors(), chart =>
    [addExporters(chart), addCollector(chart, 'plain', { operator: false })]);
  const tracked = all('Service').map(({ metadata }) => ({ ...metadata.labels, 'app.kubernetes.io/instance': 'argo-app' }));
  const found = all('ServiceMonitor').map(({ metadata, spec }) => [metadata.name, tracked
    .filter(labels => Object.entries(spec.selector.matchLabels).every(([key, value]) => labels[key] === value)).length]);
  expect(Object.fromEntries(found)).toEqual({ 'legacy': 1, 'rewrite': 1, 'requests': 1, 'sizer': 1, 'switcher': 1, 'plain-collector': 1 });
});

test('a certificate of OpenShift\'s service CA is verified', () => {
  const { one } = synth(chart => new KeplerPowerMonitor(chart, 'power', { tls: KeplerTls.openShiftServiceCa() }),
    { cluster: { openShift: true, monitoring: Monitoring.serviceMonitors() } });
  expect(one('ServiceMonitor').spec.endpoints[0].tlsConfig)
    .toEqual({ serverName: 'power.test.svc', ca: { configMap: { name: 'openshift-service-ca.crt', key: 'service-ca.crt' } } });
});

test.each<[() => any, RegExp]>([
  [() => 'annotations', /^prod: monitoring is "annotations", but must be a Monitoring/],
  [() => Monitoring.kubePrometheusStack(undefined as any), /^Monitoring.kubePrometheusStack: release is missing/],
  [() => Monitoring.kubePrometheusStack({ release: '' }), /release is /],
  [() => Monitoring.kubePrometheusStack({ release: 'a b' }), /release is "a b", which is not a label value/],
  [() => Monitoring.kubePrometheusStack({ release: 'a', labels: { release: 'b' } }), /labels.release is "b", but the release is "a"/],
  [() => Monitoring.serviceMonitors({ lables: {} } as any), /lables is not a known field; did you mean "labels"/],
  [() => Monitoring.podMonitors({ interval: Duration.minutes(5) }), /interval is 300 s.*at most 120 s/],
  [() => Monitoring.podMonitors({ interval: Duration.millis(1500) }), /interval is 1.5 s/],
  [() => Monitoring.podMonitors({ prometheusAccount: { name: 'p' } as any }), /prometheusAccount.namespace is missing/],
])('bad settings are refused: %#', (monitoring, message) => {
  expect(() => new TargetCluster(new App(), 'prod', { monitoring: monitoring() })).toThrow(message);
});
