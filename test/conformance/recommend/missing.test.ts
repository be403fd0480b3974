import { END, GI, HOUR, seriesOf } from './world';
import { rfc3339 } from '../../../src/cli/time';
import { run } from '../../cli/support';
import { backfilledPrometheus, PastSeries } from '../../support/backfill';

const SIZE = { cpu: 1, memory: GI };
const without = (metric: string) => (series: PastSeries) => series.name === metric ? [] : [series];
const renamed = (job: string, label: string) => ({ name, labels: { [label]: value, ...labels }, points }: PastSeries) =>
  [{ name, points, labels: { ...labels, ...value && { [labels.job === job ? `exported_${label}` : label]: value } } }];

/** Each case is a cluster of its own in one Prometheus. */
const CASES: Array<[string, (series: PastSeries) => PastSeries[], number, string]> = [
  ['requests', without('kube_pod_container_resource_requests'), 2, 'gives kube_pod_container_resource_requests; allow that metric'],
  ['replica sets', without('kube_replicaset_owner'), 2, 'no target gives kube_replicaset_owner; allow that metric'],
  ['memory', without('container_memory_working_set_bytes'), 2, 'no target gives container_memory_working_set_bytes; have Prometheus'],
  ['cpu', without('container_cpu_usage_seconds_total'), 2, 'no target gives container_cpu_usage_seconds_total; have Prometheus'],
  ['honoured labels', renamed('kube-state-metrics', 'pod'), 2, 'renames its label pod to exported_pod; set honorLabels'],
  ['container labels', renamed('kubelet', 'container'), 2, 'lacks the labels pod and container'],
  ['limits', without('kube_pod_container_resource_limits'), 0, 'so every container is taken to have no limits'],
  ['CFS periods', without('container_cpu_cfs_periods_total'), 0, 'so throttling cannot be seen'],
];

const seriesIn = (cluster: string) => [...seriesOf({
  name: 'web',
  labels: { cluster },
  pods: [{ from: END - 3 * HOUR, containers: [{ requests: SIZE, limits: SIZE, throttled: 0 }] }],
})];
const recommend = (url: string, ...flags: string[]) =>
  run('recommend', '--prometheus', url, '--at', rfc3339(END), '--days', '3', '--format', 'csv', ...flags);

describe('beside other clusters', () => {
  let server: Awaited<ReturnType<typeof backfilledPrometheus>>;
  beforeAll(async () => {
    server = await backfilledPrometheus(CASES.flatMap(([name, change]) => seriesIn(name).flatMap(change)));
  }, 120_000);
  afterAll(() => server.stop());

  test.each(CASES)('a lack of %s is named', async (cluster, _, exitCode, message) => {
    expect(await recommend(server.url, '--cluster', cluster)).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
  }, 60_000);
});

test.each([
  ['no kube-state-metrics', (series: PastSeries) => series.labels.job === 'kubelet' ? [series] : [], 'install kube-state-metrics'],
  ['a cluster label on one scrape', renamed('kubelet', 'cluster'), 'differ in their cluster label; give both scrapes the same one'],
])('%s is named', async (_, change, message) => {
  const server = await backfilledPrometheus(seriesIn('paris').flatMap(change));
  const result = await recommend(server.url).finally(server.stop);
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
}, 120_000);
