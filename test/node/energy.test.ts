// The README's stack, from a real kubelet and node-exporter through a real Prometheus to a report.
import { ensureGuest, GUEST_ADDRESS, GUEST_NODE } from './support/guest';
import { NODE_EXPORTER_IMAGE } from './support/images';
import { startKubeStateMetrics } from './support/kube-state-metrics';
import { busybox, Running, workload } from './support/workloads';
import { filesIn, synthesizeExample } from '../../scripts/examples';
import { apply } from '../cluster/support/apply';
import { api, ensureNamespace, eventually } from '../cluster/support/cluster';
import { reportOf } from '../conformance/report/support';
import { Prometheus, startPrometheus } from '../support/prometheus';
import { synth, tempFolder } from '../support/synth';

const PATIENCE = 300;
const RESOURCES = { requests: { cpu: '100m' } };
const COLLECTORS = ['--collector.disable-defaults', '--collector.cpu'];

const PODS: Record<string, object> = {
  'team-busy': { containers: [busybox('main', 'while :; do :; done', { ...RESOURCES, limits: { cpu: '300m' } })] },
  'team-idle': { containers: [busybox('main', 'sleep 1000000', RESOURCES)] },
  'node-exporter': { hostNetwork: true, containers: [{ name: 'main', image: NODE_EXPORTER_IMAGE, args: COLLECTORS }] },
};
const podIn = (namespace: string) => new Running(namespace, 'app=main');

let kubeStateMetrics: Awaited<ReturnType<typeof startKubeStateMetrics>>;
let prometheus: Prometheus;

beforeAll(async () => {
  const output = tempFolder();
  synthesizeExample('minimal', output);
  await ensureGuest();
  const stack = await apply(Object.values(filesIn(output)).join('---\n'));

  await ensureNamespace('team-busy', { team: 'busy' });
  for (const [namespace, pod] of Object.entries(PODS)) {
    await apply(synth(chart => workload(chart, 'Deployment', 'main', pod), { chart: { namespace } }).yaml);
  }
  for (const namespace of Object.keys(PODS)) {
    await eventually(async () => expect((await podIn(namespace).status()).ready).toBe(true), PATIENCE);
  }
  await podIn('team-idle').label({ team: 'idle' });

  kubeStateMetrics = await startKubeStateMetrics();
  const { spec: rules } = stack.find(({ kind }) => kind === 'PrometheusRule');
  prometheus = await startPrometheus(await operatorConfig(), { 'rules.yml': JSON.stringify(rules) });
});

afterAll(async () => {
  await prometheus?.stop();
  kubeStateMetrics?.stop();
  for (const namespace of Object.keys(PODS)) await api('DELETE', `/api/v1/namespaces/${namespace}`);
});

/** A test double of the Prometheus operator: the jobs of kube-prometheus-stack, with the labels that they attach and what they drop. */
async function operatorConfig() {
  const job = (job_name: string, target: string, labels = {}) =>
    ({ job_name, honor_labels: true, static_configs: [{ targets: [target], labels }] });
  const { metadata: { namespace, name: pod } } = await podIn('node-exporter').pod();
  return {
    global: { scrape_interval: '10s', evaluation_interval: '5s' },
    rule_files: ['rules.yml'],
    scrape_configs: [
      job('node-exporter', `${GUEST_ADDRESS}:9100`, { namespace, pod }),
      job('kube-state-metrics', `127.0.0.1:${kubeStateMetrics.port}`),
      {
        ...job('kubelet', `${GUEST_ADDRESS}:10250`, { node: GUEST_NODE }),
        scheme: 'https',
        tls_config: { insecure_skip_verify: true },
        metrics_path: '/metrics/cadvisor',
        metric_relabel_configs: [{ action: 'drop', source_labels: ['id', 'pod'], regex: '.+;' }],
      },
    ],
  };
}

test('a busy team gets more than an idle one, in rows that add up to the node\'s energy', async () => {
  const values = async (query: string, seconds?: number) => (await prometheus.query(query, seconds)).map(({ value }) => value);
  const now = () => Math.floor(Date.now() / 1000);
  // The node's CPU use is more than its pods' only when it comes from node-exporter.
  const beyondPods = 'node:efficiency_cpu_seconds:rate5m > on (node) 1.01 * sum by (node) (pod:efficiency_cpu_seconds:rate5m)';
  await eventually(async () => {
    expect(await values('pod:efficiency_watts:rate5m{namespace=~"team-.*"}')).toHaveLength(2);
    expect(await values(beyondPods)).toHaveLength(1);
    // It starts on the first whole minute that has watts.
    expect(await values('node:efficiency_cost:increase1h')).toHaveLength(1);
  }, PATIENCE);
  const from = now();
  await eventually(async () => expect(await values(`timestamp(node:efficiency_watts:rate5m) > ${from + 45}`)).toHaveLength(1), PATIENCE);

  const { kwh, rows, total, coverage, estimated, currency } = await reportOf(prometheus.url, [from, from + 40], '--by', 'label:team');
  expect(Object.keys(kwh).sort()).toEqual(['(no team)', 'busy', 'idle']);
  expect(kwh.busy).toBeGreaterThan(kwh.idle);
  const [busy, idle] = ['busy', 'idle'].map(team => rows.find(({ name }: any) => name === team));
  expect(busy.kwh - busy.idleKwh).toBeGreaterThan(10 * (idle.kwh - idle.idleKwh));
  expect(busy.idleKwh / idle.idleKwh).toBeCloseTo(1, 1);

  const [watts] = await values('avg_over_time(node:efficiency_watts:rate5m[40s])', from + 40);
  expect(total.kwh / coverage / (watts * 40 / 3600 / 1000)).toBeCloseTo(1, 1);
  expect(total.cost / total.kwh).toBeCloseTo(0.21);
  expect({ estimated, currency }).toEqual({ estimated: 1, currency: 'EUR' });

  const { groups } = await prometheus.get('rules');
  expect(groups.flatMap((group: any) => group.rules).filter((rule: any) => rule.health === 'err')).toEqual([]);
});
