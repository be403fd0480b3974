import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Chart, Duration, Size } from 'cdk8s';
import { globSync } from 'fast-glob';
import { podsIn } from './pods';
import { startError } from './real-collector';
import {
  CollectorConnector, CollectorExporter, CollectorMode, CollectorPreset, CollectorProcessor, CollectorReceiver, CollectorRoutingKey,
  DebugExporterVerbosity, Env, Kepler, OtelCollector, OtelCollectorProps,
} from '../../../src';
import { synth } from '../../support/synth';

/** Their Go modules are not served at this release. */
const UNBUILT = ['k8s_cluster', 'k8s_leader_elector', 'k8s_objects', 'kubelet_stats'];
const SIGNALS = ['traces', 'metrics', 'logs'];

const otlp = CollectorReceiver.otlp();
const debug = CollectorExporter.debug();
const secrets = {
  bearerToken: Env.fromSecret('backend', 'token'), headers: { tenant: 'a$b${c}' }, headersFromEnv: { key: Env.fromSecret('a', 'b') },
};
const backend = (chart: Chart, operator: boolean) =>
  new OtelCollector(chart, 'backend', { operator, replicas: 2, pipelines: everySignal({ receivers: [otlp], exporters: [debug] }) });

function everySignal<T>(pipeline: T) {
  return Object.fromEntries(SIGNALS.map(signal => [signal, pipeline]));
}

type Part = (chart: Chart, operator: boolean) => object;

/** Each typed component, with the signals that it is for. */
const PARTS: Array<[string, string[], Part]> = [
  ['otlp with other ports', SIGNALS, () => ({ receivers: [CollectorReceiver.otlp({ name: 'a', grpcPort: 1, httpPort: 2 })] })],
  ['otlp with one protocol', SIGNALS, () =>
    ({ receivers: [CollectorReceiver.otlp({ grpc: false }), CollectorReceiver.otlp({ name: 'a', http: false })] })],
  ['the prometheus receiver', ['metrics'], () => ({
    receivers: [CollectorReceiver.prometheus({
      scrapeConfigs: [{ job_name: 'a', static_configs: [{ targets: ['localhost:1'] }],
        relabel_configs: [{ target_label: 'a', replacement: '${1}$2' }] }],
    })],
  })],
  ['processors', SIGNALS, () => ({
    processors: [
      CollectorProcessor.memoryLimiter({ limit: Size.mebibytes(300), spikeLimit: Size.mebibytes(50), checkInterval: Duration.millis(50) }),
      CollectorProcessor.memoryLimiter({ name: 'share', limitPercentage: 1 }),
      CollectorProcessor.batch(),
      CollectorProcessor.batch({ name: 'a', timeout: Duration.minutes(1), sendBatchSize: 0, sendBatchMaxSize: 5 }),
    ],
  })],
  ['OTLP and debug exporters', SIGNALS, (chart, operator) => ({
    exporters: [
      CollectorExporter.otlpGrpc({ endpoint: 'example.com:4317', ...secrets }),
      CollectorExporter.otlpGrpc({ name: 'plain', endpoint: 'http://example.com:4317' }),
      CollectorExporter.otlpHttp({ endpoint: 'https://example.com', ...secrets }),
      CollectorExporter.toCollector(backend(chart, operator)),
      ...Object.values(DebugExporterVerbosity).map(verbosity => CollectorExporter.debug({ name: verbosity, verbosity })),
    ],
  })],
  ['prometheus()', ['metrics'], () =>
    ({ exporters: [CollectorExporter.prometheus(), CollectorExporter.prometheus({ name: 'a', port: 9000 })] })],
  ['remote write', ['metrics'], () =>
    ({ exporters: [CollectorExporter.prometheusRemoteWrite({ endpoint: 'https://example.com/write', ...secrets })] })],
  ...([
    [undefined, SIGNALS], [CollectorRoutingKey.SERVICE, SIGNALS],
    [CollectorRoutingKey.TRACE_ID, ['traces', 'logs']], [CollectorRoutingKey.STREAM_ID, ['metrics']],
  ] as const).map(([routingKey, signals]): [string, string[], Part] => [`load balancing by ${routingKey ?? 'default'}`, [...signals],
    (chart, operator) => ({ exporters: [CollectorExporter.loadBalancing(backend(chart, operator), { routingKey })] })]),
];

async function expectToStart(yaml: string, name?: string) {
  const pods = podsIn(yaml).filter(pod => pod.name.startsWith(name ?? ''));
  expect(pods).not.toEqual([]);
  for (const { config, setup, unbuilt } of pods) {
    expect(UNBUILT).toEqual(expect.arrayContaining(unbuilt));
    expect(await startError(config, setup)).toBe('');
  }
}

describe.each([true, false])('with operator: %s', operator => {
  const synthesize = (
    props: (chart: Chart) => OtelCollectorProps, more?: (collector: OtelCollector, chart: Chart) => void,
  ) => synth(chart => {
    const collector = new OtelCollector(chart, 'subject', { operator, ...props(chart) });
    more?.(collector, chart);
  }).yaml;

  test.each(PARTS)('%s starts for %j, and fails synthesis for any other signal', async (_name, signals, part) => {
    const withSignals = (...ids: string[]) => synthesize(chart => {
      const pipeline = { receivers: [otlp], exporters: [debug], ...part(chart, operator) };
      return { pipelines: Object.fromEntries(ids.map(id => [id, pipeline])) };
    });
    await expectToStart(withSignals(...signals), 'subject');
    for (const signal of SIGNALS.filter(each => !signals.includes(each))) {
      expect(() => withSignals(signal)).toThrow(/error collector-(routing-key|unsupported-signal)/);
    }
  });

  const pipelines = everySignal({ receivers: [otlp], exporters: [debug] });
  const onNodes = [CollectorPreset.hostMetrics(), CollectorPreset.kubeletMetrics(), CollectorPreset.kubernetesAttributes()];
  const onCluster = [CollectorPreset.clusterMetrics(), CollectorPreset.kubernetesEvents(), CollectorPreset.kubernetesAttributes()];

  test.each<[string, OtelCollectorProps]>([
    ['presets on each node', { mode: CollectorMode.DAEMON_SET, presets: [...onNodes, CollectorPreset.podLogs()] }],
    ['pod logs without checkpoints', { mode: CollectorMode.DAEMON_SET, presets: [CollectorPreset.podLogs({ checkpoints: false })] }],
    ['presets on the cluster', { presets: onCluster }],
    ['presets in replicas', { mode: CollectorMode.STATEFUL_SET, autoscaling: { maxReplicas: 3 }, presets: onCluster }],
    ...operator ? [['a sidecar', { mode: CollectorMode.SIDECAR }] as [string, OtelCollectorProps]] : [],
  ])('%s start', (_name, props) => expectToStart(synthesize(() => ({ pipelines, ...props }))));

  test.each([CollectorMode.DEPLOYMENT, CollectorMode.DAEMON_SET])('a %s that scrapes, with a connector, starts', mode =>
    expectToStart(synthesize(() => ({ pipelines, mode }), (collector, chart) => {
      collector.scrape(new Kepler(chart, 'kepler'));
      collector.scrape(collector);
      collector.addConnector(CollectorConnector.of('span_metrics'), ['traces'], ['metrics']);
    })));
});

const EXAMPLES = join(__dirname, '../../../examples');

test.each(globSync('*/dist/*.yaml', { cwd: EXAMPLES }).map(file => [file, readFileSync(join(EXAMPLES, file), 'utf8')])
  .filter(([, yaml]) => yaml.includes('pipelines:')))('the collectors of %s start', (_file, yaml) => expectToStart(yaml));
