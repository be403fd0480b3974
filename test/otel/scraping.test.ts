import { ApiObject, Duration } from 'cdk8s';
import { collector, debug, rightsOf } from './support';
import { Kepler, KeplerPowerMonitor } from '../../src/kepler';
import { CollectorMode, CollectorReceiver, OtelCollector, OtelCollectorProps } from '../../src/otel';

const targetIn = (namespace: string, more: object = {}) => ({
  metricsEndpoint: {
    jobName: 'kepler',
    namespace,
    podLabels: { 'app.kubernetes.io/name': 'kepler.v1', 'a': 'b' },
    portName: 'http',
    port: 9102,
    path: '/metrics',
    tls: false,
    ...more,
  },
});
const kepler = targetIn('energy');
const pipelines = { metrics: { exporters: [debug] } };

function scraping(props: OtelCollectorProps, more: (built: OtelCollector) => void = built => built.scrape(kepler)) {
  const result = collector({ pipelines, ...props }, more);
  const [receiver] = result.config.service.pipelines.metrics.receivers;
  return { ...result, receiver, jobs: result.config.receivers[receiver].config.scrape_configs };
}

test('one replica scrapes every pod, with rights in the target\'s namespace alone', () => {
  const { jobs, objects, spec } = scraping({}, built => built.scrape(kepler, { interval: Duration.seconds(15) }));
  expect(jobs).toMatchObject([{ job_name: 'energy/kepler', scrape_interval: '15s', metrics_path: '/metrics', honor_labels: true }]);
  expect(jobs[0].kubernetes_sd_configs).toEqual([
    { role: 'pod', namespaces: { names: ['energy'] }, selectors: [{ role: 'pod', label: 'a=b,app.kubernetes.io/name=kepler.v1' }] },
  ]);
  expect(jobs[0].relabel_configs[0]).toMatchObject({ action: 'keep', regex: 'http;9102' });
  expect(rightsOf(objects)).toEqual(['get,list,watch pods in energy']);
  expect(spec.targetAllocator).toBeUndefined();
});

test.each([true, false])('a DaemonSet scrapes its own node (operator: %s)', operator => {
  const { jobs, yaml } = scraping({ mode: CollectorMode.DAEMON_SET, operator });
  expect(jobs[0].kubernetes_sd_configs[0].selectors[0].field).toBe('spec.nodeName=${env:K8S_NODE_NAME}');
  expect(yaml).toContain('name: K8S_NODE_NAME');
});

test.each([{ replicas: 2 }, { autoscaling: { maxReplicas: 4 } }, { externalScaling: true }])('%j shares the targets out', scaling => {
  const { receiver, spec, objects, one } = scraping({ mode: CollectorMode.STATEFUL_SET, ...scaling });
  expect(receiver).toBe('prometheus');
  expect(spec.targetAllocator).toMatchObject({
    enabled: true,
    allocationStrategy: 'consistent-hashing',
    image: 'ghcr.io/open-telemetry/opentelemetry-operator/target-allocator:0.158.0',
    serviceAccount: one('ServiceAccount', 'gateway-targetallocator').metadata.name,
  });
  expect(rightsOf(objects, 'gateway-targetallocator')).toEqual(['get,list,watch pods in energy', 'get,list,watch pods in test']);
  expect(rightsOf(objects)).toEqual([]);
});

test('a DaemonSet with an allocator leaves the nodes to it', () => {
  const { jobs, spec } = scraping({ mode: CollectorMode.DAEMON_SET, targetAllocator: {} });
  expect(spec.targetAllocator.allocationStrategy).toBe('per-node');
  expect(JSON.stringify(jobs)).not.toContain('$');
});

test.each<[OtelCollectorProps, string]>([
  [{ replicas: 2 }, 'set mode to CollectorMode.STATEFUL_SET'],
  [{ mode: CollectorMode.STATEFUL_SET, replicas: 2, operator: false }, 'use one replica, or CollectorMode.DAEMON_SET'],
  [{ mode: CollectorMode.SIDECAR }, 'its sidecars would each scrape it'],
])('%j would scrape twice, and is refused', (props, message) => expect(() => scraping(props)).toThrow(message));

test('a target is one job however often it is named, and namesakes stay apart', () => {
  const { jobs } = scraping({}, built => [targetIn('west'), kepler, kepler].forEach(target => built.scrape(target)));
  expect(jobs.map(({ job_name }: any) => job_name)).toEqual(['energy/kepler', 'west/kepler']);
  expect(() => scraping({}, built => [kepler, targetIn('energy', { port: 1 })].forEach(target => built.scrape(target)))).toThrow('twice');
});

test('a user\'s own jobs go through the allocator only when asked', () => {
  const own = CollectorReceiver.prometheus({ scrapeConfigs: [{ job_name: 'own', static_configs: [{ targets: ['db:9187'] }] }] });
  const props = { mode: CollectorMode.STATEFUL_SET, replicas: 2, pipelines: { metrics: { receivers: [own], exporters: [debug] } } };
  expect(() => scraping(props)).toThrow('set targetAllocator to {} if that is right');
  expect(scraping({ ...props, targetAllocator: {} }).jobs.map(({ job_name }: any) => job_name)).toEqual(['own', 'energy/kepler']);
});

test('dollar signs stay text', () => {
  const { jobs: [job] } = scraping({}, built => built.scrape(targetIn('energy', { jobName: 'a$1', path: '/${x}', tls: true })));
  expect(job).toMatchObject({ job_name: 'energy/a$$1', metrics_path: '/$${x}', scheme: 'https' });
  expect(job.relabel_configs).toContainEqual({ target_label: 'job', replacement: 'a$$$$1' });
});

test.each<[object, string]>([
  [{}, 'metricsEndpoint is missing'],
  [targetIn('energy', { podLabels: {} }), 'podLabels is empty'],
  [targetIn('energy', { podLabels: { a: 'b,c=d' } }), 'is not a label value'],
  [targetIn('energy', { portName: '.*' }), 'is not a port\'s name'],
])('refuses the target %j', (target, message) => expect(() => scraping({}, built => built.scrape(target as any))).toThrow(message));

test('a target\'s NetworkPolicy admits the collector that scrapes it, once', () => {
  const { one, construct } = collector({ pipelines: { metrics: { exporters: [debug] } } }, (built, chart) => {
    const spec = { podSelector: {}, ingress: [{ from: [] }] };
    const networkPolicy = new ApiObject(chart, 'policy', { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', spec });
    const target = { ...kepler, networkPolicy };
    built.scrape(target);
    built.scrape(target);
  });
  expect(one('NetworkPolicy').spec.ingress[0].from).toMatchObject([{ podSelector: { matchLabels: construct.podSelector } }]);
});

describe.each([Kepler, KeplerPowerMonitor].map(type => ({ type, name: type.name })))('the NetworkPolicy of $name', ({ type }) => {
  test.each([true, false])('admits a collector of another namespace on the scraped port (operator: %s)', operator => {
    let target!: Kepler | KeplerPowerMonitor;
    const { one, construct } = collector({ operator, pipelines }, (built, chart) => {
      target = new type(chart, 'kepler', { metadata: { namespace: 'energy' }, networkPolicy: { scraperNamespaces: ['monitoring'] } });
      built.scrape(target);
    });
    const [{ from, ports }] = one('NetworkPolicy', 'kepler').spec.ingress;
    expect(ports).toEqual([{ protocol: 'TCP', port: target.metricsEndpoint.port }]);
    expect(from).toEqual([
      { namespaceSelector: { matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'In', values: ['monitoring'] }] } },
      {
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'test' } },
        podSelector: { matchLabels: construct.podSelector },
      },
    ]);
    if (!operator) expect(one('Deployment').spec.template.metadata.labels).toMatchObject(construct.podSelector);
  });
});
