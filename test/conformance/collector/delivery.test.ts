import { appendFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Chart } from 'cdk8s';
import { podsIn } from './pods';
import { startNetwork } from './real-collector';
import {
  CollectorExporter, CollectorMode, CollectorPreset, CollectorProcessor, CollectorReceiver, DebugExporterVerbosity, OtelCollector,
} from '../../../src';
import { eventually } from '../../support/eventually';
import { PROMTOOL } from '../../support/prometheus';
import { synth, tempFolder } from '../../support/synth';

const GATEWAY = 'gateway-collector.test.svc';
const BACKEND = 'backend-collector-headless.test.svc';
const LOG_FILE = '/var/log/pods/shop_cart-1_0a1b2c3d-0000-4000-8000-000000000000/cart/0.log';

let network: Awaited<ReturnType<typeof startNetwork>>;
beforeEach(async () => network = await startNetwork(['prometheus', 'node-a', 'node-b', GATEWAY, BACKEND]));
afterEach(() => network.stop());

const receivers = [CollectorReceiver.otlp()];
const processors = [CollectorProcessor.batch()];
const everySignal = <T>(pipeline: T) => ({ traces: pipeline, metrics: pipeline, logs: pipeline });

function start(yaml: string, name: string, host: string, files: Record<string, string> = {}) {
  const { config, setup } = podsIn(yaml, host).find(pod => pod.name.startsWith(name))!;
  return network.collector(host, config, { ...setup, files: { ...setup.files, ...files } });
}

test.each<[string, (gateway: OtelCollector) => CollectorExporter]>([
  ['gRPC', gateway => CollectorExporter.toCollector(gateway)],
  ['HTTP', gateway => CollectorExporter.otlpHttp({ endpoint: gateway.otlpHttpEndpoint })],
])('traces, metrics and logs go from an agent over %s to a gateway, and through its load balancer', async (_name, toGateway) => {
  const { yaml } = synth((chart: Chart) => {
    const exporters = [CollectorExporter.debug({ verbosity: DebugExporterVerbosity.DETAILED })];
    const backend = new OtelCollector(chart, 'backend', {
      operator: false, replicas: 2, pipelines: everySignal({ receivers, exporters }),
    });
    const gateway = new OtelCollector(chart, 'gateway', {
      pipelines: everySignal({ receivers, processors, exporters: [CollectorExporter.loadBalancing(backend)] }),
    });
    new OtelCollector(chart, 'agent', {
      mode: CollectorMode.DAEMON_SET,
      presets: [CollectorPreset.podLogs(), CollectorPreset.kubernetesAttributes()],
      pipelines: everySignal({ receivers, exporters: [toGateway(gateway)] }),
    });
  });
  const backend = await start(yaml, 'backend', BACKEND);
  await start(yaml, 'gateway', GATEWAY);
  const agent = await start(yaml, 'agent', 'node-a', { [LOG_FILE]: '' });

  const resource = { attributes: [{ key: 'service.name', value: { stringValue: 'cart' } }] };
  const span = { traceId: '1'.repeat(32), spanId: '1'.repeat(16), name: 'a-span' };
  const metric = { name: 'a_metric', gauge: { dataPoints: [{ asInt: '1' }] } };
  const record = { body: { stringValue: 'a-record' } };
  await network.request('node-a', '4318/v1/traces', { resourceSpans: [{ resource, scopeSpans: [{ spans: [span] }] }] });
  await network.request('node-a', '4318/v1/metrics', { resourceMetrics: [{ resource, scopeMetrics: [{ metrics: [metric] }] }] });
  await network.request('node-a', '4318/v1/logs', { resourceLogs: [{ resource, scopeLogs: [{ logRecords: [record] }] }] });

  await eventually(() => {
    // The agent starts at the end of a file, whenever it first sees it.
    appendFileSync(join(agent.root, LOG_FILE), `${new Date().toISOString()} stdout F a-line\n`);
    const expected = ['a-span', 'a_metric', 'Str(a-record)', 'Body: Str(a-line)', 'k8s.pod.name: Str(cart-1)'];
    expect(expected.filter(text => !backend.log().includes(text))).toEqual([]);
  });
});

test('two nodes\' host metrics are separate series in Prometheus', async () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'prometheus.yml'), '{}');
  network.run(join(dirname(PROMTOOL), 'prometheus'),
    [`--config.file=${folder}/prometheus.yml`, `--storage.tsdb.path=${folder}/data`,
      '--web.enable-remote-write-receiver', '--log.level=error']);
  await network.request('prometheus', '9090/-/ready');

  const { yaml } = synth(chart => new OtelCollector(chart, 'agent', {
    mode: CollectorMode.DAEMON_SET,
    presets: [CollectorPreset.hostMetrics()],
    pipelines: { metrics: { exporters: [CollectorExporter.prometheusRemoteWrite({ endpoint: 'http://prometheus:9090/api/v1/write' })] } },
  }));
  for (const node of ['node-a', 'node-b']) await start(yaml, 'agent', node);

  await eventually(async () => {
    const { data } = JSON.parse(await network.request('prometheus', '9090/api/v1/query?query=system_cpu_load_average_1m'));
    expect(data.result.map(({ metric }: any) => metric.k8s_node_name).sort()).toEqual(['node-a', 'node-b']);
  });
});
