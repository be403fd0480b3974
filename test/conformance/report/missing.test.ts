import { hours, PARIS, WARSAW } from './fleet';
import { expectWithinOnePercent, reportOf, runReport } from './support';
import { HOUR, seriesOf, Span, trueKwh, WorldCluster } from './world';
import { run } from '../../cli/support';
import { backfilledPrometheus, PastSeries } from '../../support/backfill';
import { eventually } from '../../support/eventually';
import { Prometheus, startPrometheus } from '../../support/prometheus';

const DAY = 24 * HOUR;
const NOW = Math.floor(Date.now() / 1000 / HOUR) * HOUR;
const SPAN = hours(0, 4);
const SMALL: WorldCluster = { ...WARSAW, name: undefined, span: SPAN };

let server: Prometheus;
afterEach(() => server.stop());

const without = (names: RegExp, cluster = SMALL) => [...seriesOf(cluster)].filter(({ name }) => !names.test(name));

async function reportOn(series: PastSeries[], ...flags: string[]) {
  server = await backfilledPrometheus(series);
  return reportOf(server.url, SPAN, ...flags);
}

describe('with no watts', () => {
  const rule = (record: string, expr: string) => ({ record, expr });
  const silent = rule('node:efficiency_watts:rate5m', 'nothing');
  // Rules stand in for the kubelet's series.
  const [cores, seconds] = ['machine_cpu_cores', 'container_cpu_usage_seconds_total'].map(name => rule(name, 'vector(1)'));

  test.each([
    [[cores], /is not among the rules that Prometheus has loaded.*ruleSelector/],
    [[silent], /no target gives machine_cpu_cores.*\/metrics\/cadvisor/],
    [[silent, cores], /no target gives container_cpu_usage_seconds_total/],
    [[silent, cores, seconds], /nothing is recorded yet/],
    [[{ ...silent, expr: 'vector(1)' }], /recorded now, but were not yet then/],
  ])('the missing link is named (%#)', async (rules, message) => {
    const groups = [{ name: 'rules', interval: '200ms', rules }];
    server = await startPrometheus({ rule_files: ['rules.yml'] }, { 'rules.yml': JSON.stringify({ groups }) });
    await eventually(async () => expect(await runReport(server.url, [NOW - 2 * HOUR, NOW - HOUR]))
      .toEqual({ stdout: '', stderr: expect.stringMatching(message), exitCode: 2 }));
  });
});

test('retention is named where it is the cause', async () => {
  const span: Span = [NOW - 10 * DAY, NOW];
  const cluster = { span, interval: 300, nodes: [{ name: 'a', idleWatts: 100, pods: [] }] };
  server = await backfilledPrometheus(seriesOf(cluster), ['--storage.tsdb.retention.time=10d']);

  const { total, coverage, notes } = await reportOf(server.url, [NOW - 30 * DAY, NOW], '--by', 'node');
  expect(total.kwh).toBeCloseTo(24, 1);
  expect(coverage).toBeCloseTo(1 / 3, 2);
  expect(notes).toContainEqual(expect.stringMatching(/keeps only 10 days.*prometheusSpec.retention/));
  expect((await runReport(server.url, [NOW - 13 * DAY, NOW - 12 * DAY])).stderr).toMatch(/no watts.*keeps only 10 days/);
  expect((await run('report', '--prometheus', server.url, '--from', new Date((NOW - DAY) * 1000).toISOString())).stdout)
    .toMatch(/The period is not over/);
});

test('without recorded requests, those of kube-state-metrics share the idle power, but not among finished pods', async () => {
  const cluster = { ...PARIS, span: hours(20, 24) };
  server = await backfilledPrometheus(without(/efficiency_requests/, cluster));
  const { kwh } = await reportOf(server.url, cluster.span, '--by', 'workload');
  expectWithinOnePercent(kwh, trueKwh([cluster], cluster.span, ({ pod }) => `${pod.namespace}/${pod.owners!.at(-1)}`));
});

test('without kube-state-metrics, idle power is a row, pods are grouped by name, and both are said', async () => {
  const { kwh, notes } = await reportOn(without(/^kube_|requests/), '--by', 'workload');
  expect(Object.keys(kwh).sort()).toEqual(['(idle)', 'kube-system/proxy', 'ml/notebook', 'ml/train', 'shop/web']);
  expect(notes).toEqual([expect.stringMatching(/no known CPU requests/), expect.stringMatching(/no kube_pod_owner/)]);
});

test('without pods\' watts, the kubelet is named', async () => {
  const { kwh, notes } = await reportOn(without(/^pod:/));
  expect(Object.keys(kwh)).toEqual(['(idle)']);
  expect(notes).toEqual([expect.stringMatching(/No pod has watts.*cadvisor/)]);
});

test('a wrong period is told from a store that never had watts', async () => {
  server = await backfilledPrometheus(seriesOf(SMALL));
  expect((await runReport(server.url, hours(24, 25))).stderr).toMatch(/some at other times.*choose another period/);
});

test('a label that was exported for only a part of the period is said to be so', async () => {
  const late = ({ points, ...series }: PastSeries) =>
    ({ ...series, points: [...points].filter(([at]) => !series.name.endsWith('_labels') || at >= SPAN[0] + 2 * HOUR) });
  const { notes } = await reportOn([...seriesOf(SMALL)].map(late), '--by', 'label:team');
  expect(notes).toEqual([expect.stringMatching(/label was not exported/)]);
});

test('a node that never has watts lowers the coverage, and is named', async () => {
  const windows = { name: 'windows', idleWatts: 50, pods: [], silent: SPAN };
  const { coverage, gaps } = await reportOn([...seriesOf({ ...SMALL, nodes: [...SMALL.nodes, windows] })]);
  expect(coverage).toBeCloseTo(2 / 3, 2);
  expect(gaps).toMatchObject([{ nodes: ['windows'] }]);
});

test('two currencies are not added up, and a PUE is told', async () => {
  const clusters = [{ ...PARIS, span: SPAN }, { ...WARSAW, span: SPAN, currency: 'PLN' }];
  const pue: PastSeries = { name: 'cluster:efficiency_pue:ratio', labels: { cluster: 'paris' }, points: [[SPAN[0] + 60, 1.4]] };
  const { total, notes } = await reportOn([...clusters.flatMap(cluster => [...seriesOf(cluster)]), pue]);
  expect(total).not.toHaveProperty('cost');
  expect(notes).toEqual([expect.stringMatching(/prices are in EUR and PLN/), expect.stringMatching(/PUE \(1.4\)/)]);
});
