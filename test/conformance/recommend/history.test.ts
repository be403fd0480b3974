import { ContainerPast, DAY, END, GI, HOUR, MI, MINUTE, seriesOf, state, WorkloadPast } from './world';
import { rfc3339 } from '../../../src/cli/time';
import { run } from '../../cli/support';
import { backfilledPrometheus } from '../../support/backfill';
import { startVictoriaMetrics } from '../../support/victoria-metrics';

const START = END - 4 * DAY;
const LARGE = { cpu: 2, memory: 4 * GI };
const CURRENT = { cpuCores: 2, memoryBytes: 4 * GI };

/** What the default use of 100m and 200Mi calls for. */
const FITTED = { cpuCores: 0.128, memoryBytes: 262 * MI };

const steady = (name: string, container: ContainerPast = {}, more: Partial<WorkloadPast> = {}, replicas = 1): WorkloadPast =>
  ({ name, pods: [{ from: START, replicas, containers: [{ requests: LARGE, ...container }] }], ...more });
const runs = (name: string, starts: number[], more: Partial<WorkloadPast> = {}): WorkloadPast => ({
  kind: 'CronJob',
  name,
  scrapeSeconds: 30,
  pods: starts.map(from => ({ from, to: from + 2 * MINUTE, listedTo: from + 2 * HOUR + 1, containers: [{ requests: LARGE, cores: 1 }] })),
  ...more,
});
const NIGHTS = [0, 1, 2, 3].map(day => START + day * DAY + 22 * HOUR);
const LONG_NAME = 'a-name-so-long-that-the-names-of-its-pods-lose-the-hash-of-it';

const WORKLOADS: WorkloadPast[] = [
  {
    name: 'web',
    pods: [
      { from: START, to: START + DAY, containers: [{ requests: { cpu: 4, memory: 8 * GI }, cores: 1, bytes: GI }, { name: 'removed' }] },
      { from: START + DAY, replicas: 2, containers: [{ requests: { cpu: 3, memory: 6 * GI } }] },
      { from: END - 10 * MINUTE, containers: [{ requests: LARGE }] },
    ],
  },
  steady('web-api'),
  steady(LONG_NAME),
  steady('spiky', { cores: at => at % DAY < 40 * MINUTE ? 3 : 0.1, bytes: at => at === START + HOUR ? GI : 200 * MI }),
  steady('small', { requests: { cpu: 0.01, memory: 16 * MI } }),
  steady('db', {}, { kind: 'StatefulSet' }, 2),
  steady('logs', {}, { kind: 'DaemonSet', namespace: 'system' }),
  runs('nightly', NIGHTS),
  runs('rare', NIGHTS.slice(0, 2)),
  runs('earlier', NIGHTS.map(night => night - 12 * HOUR)),
  runs('unscheduled', NIGHTS.map(night => night - 12 * HOUR), { stays: false }),
  steady('gateway-collector', { name: 'otc-container' }, { kind: 'StatefulSet' }),
  steady('garbage-collector'),
  steady('canary', {}, { kind: 'Rollout' }),
  { name: 'deleted', pods: [{ from: START, to: END - 3 * HOUR, containers: [{ requests: LARGE }] }] },
  { name: 'asleep', stays: true, pods: [{ from: START, to: END - 8 * HOUR, containers: [{ requests: LARGE }] }] },
  { name: 'new', pods: [{ from: END - DAY, containers: [{ requests: LARGE }] }] },
  steady('killed', { limits: { memory: 4 * GI }, oomKilledAt: START + DAY }),
  { name: 'killed-long-ago', pods: [{ from: START - DAY, containers: [{ requests: LARGE, oomKilledAt: START - HOUR }] }] },
  steady('child-killed', { childKilledAt: START + DAY + HOUR }),
  steady('throttled', { limits: { cpu: 3 }, throttled: 0.3 }),
  steady('unthrottled', { limits: { cpu: 3 }, throttled: 0.01 }),
  steady('scaled'),
  steady('queue'),
  steady('search', { image: 'docker.elastic.co/elasticsearch/elasticsearch:8.15.0' }),
  steady('guaranteed', { limits: LARGE }),
  steady('best-effort', { requests: {} }),
  {
    name: 'meshed',
    pods: [{
      from: START,
      containers: [
        { requests: LARGE, limits: LARGE },
        { name: 'setup', init: 'once' },
        { name: 'proxy', init: 'sidecar', requests: LARGE, limits: LARGE },
      ],
    }],
  },
  steady('bounded', {}, { namespace: 'bounded' }),
  ...['a', 'b'].map(replica => steady('twice', { limits: { cpu: 3 }, throttled: 0.04 }, { labels: { prometheus_replica: replica } }, 2)),
  steady('web', { cores: 0.5, bytes: 400 * MI, requests: { cpu: 1, memory: GI } }, { labels: { cluster: 'paris' } }),
];

const hpa = (name: string, kind: string, on: string, type: string) => [
  state('kube_horizontalpodautoscaler_info', { horizontalpodautoscaler: name, scaletargetref_kind: kind, scaletargetref_name: name }),
  state('kube_horizontalpodautoscaler_spec_target_metric', { horizontalpodautoscaler: name, metric_name: on, metric_target_type: type }),
];

const allSeries = () => [
  ...WORKLOADS.flatMap(workload => [...seriesOf(workload)]),
  ...hpa('scaled', 'Deployment', 'cpu', 'utilization'),
  ...hpa('queue', 'Deployment', 'cpu', 'average'),
  ...hpa('gateway', 'OpenTelemetryCollector', 'memory', 'utilization'),
  state('kube_limitrange', { namespace: 'bounded', limitrange: 'all', type: 'Container', resource: 'cpu', constraint: 'min' }, 0.25),
];

let server: Awaited<ReturnType<typeof backfilledPrometheus>>;
let advice: any;

const recommend = (url: string, ...flags: string[]) => run('recommend', '--prometheus', url, '--at', rfc3339(END), '--days', '4', ...flags);

async function adviceOf(url: string, ...flags: string[]) {
  const { stdout, stderr, exitCode } = await recommend(url, '--format', 'json', ...flags);
  if (exitCode !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

const rowsOf = (name: string, all = advice) => all.recommendations.filter((row: any) => row.name === name && !row.cluster);
const holdsOf = (row: any) =>
  row.reasons.filter(({ code }: any) => code !== 'usage').map(({ resource, code }: any) => `${resource} ${code}`);

beforeAll(async () => {
  server = await backfilledPrometheus(allSeries());
  advice = await adviceOf(server.url);
}, 600_000);
afterAll(() => server.stop());

test('use counts across rollouts, and the current size is that of the newest pod', () => {
  expect(rowsOf('web')).toMatchObject([
    { kind: 'Deployment', container: 'app', replicas: 3, current: CURRENT, recommended: { cpuCores: 1.05, memoryBytes: 1210 * MI } },
  ]);
});

test.each([
  ['web-api', 'Deployment', 1, FITTED],
  [LONG_NAME, 'Deployment', 1, FITTED],
  ['garbage-collector', 'Deployment', 1, FITTED],
  ['spiky', 'Deployment', 1, { cpuCores: 0.128, memoryBytes: 1210 * MI }],
  ['small', 'Deployment', 1, FITTED],
  ['asleep', 'Deployment', 0, FITTED],
  ['twice', 'Deployment', 2, FITTED],
  ['killed-long-ago', 'Deployment', 1, FITTED],
  ['unthrottled', 'Deployment', 1, FITTED],
  ['queue', 'Deployment', 1, FITTED],
  ['db', 'StatefulSet', 2, FITTED],
  ['logs', 'DaemonSet', 1, FITTED],
  ['nightly', 'CronJob', 0, { ...FITTED, cpuCores: 1.05 }],
  ['earlier', 'CronJob', 0, { ...FITTED, cpuCores: 1.05 }],
])('%s, a %s with %d running pods, follows its use', (name, kind, replicas, recommended) => {
  expect(rowsOf(name)).toMatchObject([{ kind, replicas, recommended, heldBack: false, current: name === 'small' ? {} : CURRENT }]);
});

test.each([
  ['new', CURRENT, ['cpu short-history', 'memory short-history']],
  ['rare', CURRENT, ['cpu short-history', 'memory short-history']],
  ['killed', { ...FITTED, memoryBytes: 4 * GI, memoryLimitBytes: 4 * GI }, ['memory oom-killed']],
  ['child-killed', { ...FITTED, memoryBytes: 4 * GI }, ['memory oom-killed']],
  ['throttled', { ...FITTED, cpuCores: 2, cpuLimitCores: 3 }, ['cpu throttled']],
  ['scaled', { ...FITTED, cpuCores: 2 }, ['cpu autoscaled']],
  ['gateway', { ...FITTED, memoryBytes: 4 * GI }, ['memory autoscaled']],
  ['search', { ...FITTED, memoryBytes: 4 * GI }, ['memory fixed-heap']],
  ['guaranteed', { ...CURRENT, cpuLimitCores: 2, memoryLimitBytes: 4 * GI }, ['cpu guaranteed', 'memory guaranteed']],
  ['best-effort', {}, ['cpu best-effort', 'memory best-effort']],
  ['bounded', { ...FITTED, cpuCores: 0.25 }, ['cpu limit-range']],
])('%s is held back', (name, recommended, holds) => {
  expect(rowsOf(name).map((row: any) => [row.heldBack, row.recommended, holdsOf(row)])).toEqual([[true, recommended, holds]]);
});

test('an operator\'s workload is sized on its OpenTelemetryCollector', () => {
  expect(rowsOf('gateway')).toMatchObject([{ kind: 'OpenTelemetryCollector', container: 'otc-container' }]);
  expect(rowsOf('gateway-collector')).toEqual([]);
});

test('an init container counts towards the class, and only a sidecar is sized', () => {
  expect(rowsOf('meshed')).toMatchObject([{ container: 'app', recommended: FITTED }, { container: 'proxy', recommended: FITTED }]);
});

test('what was deleted, or is of another kind, is left out', () => {
  expect(['deleted', 'unscheduled', 'canary'].flatMap(name => rowsOf(name))).toEqual([]);
  expect(advice.notes).toContainEqual(expect.stringMatching(/^Running pods that are left out.*: 1\.$/));
});

test('clusters are sized apart, and one can be chosen', async () => {
  const paris = [{ cluster: 'paris', name: 'web', replicas: 1, recommended: { cpuCores: 0.538, memoryBytes: 492 * MI } }];
  expect(advice.recommendations.filter(({ cluster }: any) => cluster)).toMatchObject(paris);
  expect(await adviceOf(server.url, '--cluster', 'paris')).toMatchObject({
    recommendations: paris,
    total: { cpuCores: { current: 1, recommended: 0.538, freed: 0.462 }, memoryBytes: { freed: 532 * MI } },
  });
});

test('namespaces can be chosen', async () => {
  const { recommendations, notes } = await adviceOf(server.url, '-n', 'system,bounded', '-n', 'absent');
  expect(recommendations.map(({ name }: any) => name)).toEqual(['bounded', 'logs']);
  expect(notes).toContain('The namespace absent has no workload with any history.');
});

test('a history that ends early is used up to its end', async () => {
  const { recommendations, notes } = await adviceOf(server.url, '-n', 'system', '--days', '14', '--at', rfc3339(END + 2 * DAY));
  expect(recommendations).toMatchObject([{ name: 'logs', replicas: 1, current: CURRENT, recommended: FITTED }]);
  expect(notes.slice(0, 2)).toEqual([expect.stringMatching(/^The series end at 2026-03-1[56]/), expect.stringContaining('retention')]);
});

test.each([
  [['--cluster', 'pariss'], '--cluster is "pariss", but no series has that cluster label; did you mean "paris"?'],
  [['-n', 'shp'], 'no pod is in the namespace "shp"; did you mean "shop"?'],
  [['--at', '2026-01-01'], 'kube_pod_owner has samples only at other times'],
])('%j gets a message', async (flags, message) => {
  expect(await recommend(server.url, ...flags)).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('a server with a low limit on samples gives the same sizes', async () => {
  const series = ['one', 'two', 'three'].flatMap(name => [...seriesOf(steady(name, {}, {}, 2))]);
  const small = await backfilledPrometheus(series, ['--storage.tsdb.retention.time=100y', '--query.max-samples=5000']);
  const { recommendations } = await adviceOf(small.url).finally(small.stop);
  expect(recommendations.map(({ recommended }: any) => recommended)).toEqual([FITTED, FITTED, FITTED]);
}, 300_000);

test('VictoriaMetrics gives the same sizes', async () => {
  const other = await startVictoriaMetrics(allSeries());
  const { recommendations } = await adviceOf(other.url).finally(other.stop);
  const brief = (rows: any[]) => rows.map(row => [row.name, row.container, row.replicas, row.current, row.recommended, holdsOf(row)]);
  expect(brief(recommendations)).toEqual(brief(advice.recommendations));
}, 600_000);
