// The watts are made up, and no power was measured.
import { run } from '../../cli/support';
import { backfilledPrometheus, PastSeries, sampled } from '../../support/backfill';
import { Prometheus } from '../../support/prometheus';

const START = Date.parse('2026-03-01T01:00:07Z') / 1000;
const PAUSE = 20;

/** A profile, the seconds of its run, and its watts in the first and in the second half. */
type Plan = [profile: string, seconds: number, early: number, late?: number];

const rounds = (plans: (round: number) => Plan[]) => [0, 1, 2, 3, 4].flatMap(plans);
const wobble = [0, 1, -1, 0.5, -0.5];

/** What Prometheus would have scraped from the switcher and Kepler, on a node of the comparison's name. */
function* recorded(comparison: string, plans: Plan[], { source = '', gap = -1, reset = -1 } = {}): Generator<PastSeries> {
  let next = START;
  const runs = plans.map(([profile, seconds, early, late = early], index) => {
    const start = next;
    next += seconds + PAUSE;
    return { labels: { namespace: 'bench', job_name: `${comparison}-${index}`, profile }, start, end: start + seconds, early, late };
  });
  const wattsAt = (time: number) => {
    const own = runs.find(({ start, end }) => start <= time && time < end);
    return own ? time < (own.start + own.end) / 2 ? own.early : own.late : 40;
  };
  const total = [0];
  for (let time = START; time < next; time++) total.push(total.at(-1)! + wattsAt(time));
  const isMissing = (time: number) => runs[gap] && runs[gap].start <= time && time <= runs[gap].start + 200;
  const since = (time: number) => runs[reset] && time > runs[reset].start + 100 ? total[runs[reset].start + 100 - START] : 0;
  const node = { node: comparison };
  const counter = (name: string, share: number, labels: object) => ({
    name: `kepler_node_${name}_joules_total`,
    labels: { ...node, ...labels },
    points: sampled(START + 3, next, 30, time => isMissing(time) ? undefined : share * (total[time - START] - since(time))),
  });

  if (source) {
    for (const socket of ['0', '1']) yield counter('package', 0.5, { source, package: socket, mode: 'dynamic' });
  } else {
    // The cores lie within the package.
    for (const name of ['cpu_active', 'cpu_idle']) {
      for (const [zone, share] of Object.entries({ package: 0.4, core: 0.3, dram: 0.1 })) yield counter(name, share, { zone });
    }
  }
  for (const { labels, start, end } of runs) {
    yield { name: 'efficiency_job_profile', labels: { ...labels, ...node }, points: sampled(start, end, 30, () => 1) };
    const points = sampled(end + 5, next + 60, 30, () => end - start);
    yield { name: 'efficiency_comparison_run_seconds', labels: { ...labels, comparison, start: `${start}` }, points };
  }
}

/** `slow` draws least power, but takes so long that it uses most energy. */
const CLEAR = rounds(round => [
  ['(usual)', 600, 200 + wobble[round]], ['frugal', 660, 150 + wobble[round]], ['slow', 1200, 120 + wobble[round]],
]);

let prometheus: Prometheus;
beforeAll(async () => {
  prometheus = await backfilledPrometheus([
    ...recorded('clear', CLEAR),
    ...recorded('noisy', rounds(round => [['(usual)', 600, 200 + 30 * wobble[round]], ['frugal', 600, 190 - 30 * wobble[round]]])),
    ...recorded('uneven', rounds(() => [['(usual)', 1200, 300, 100], ['frugal', 1200, 200]])),
    ...recorded('guessed', CLEAR, { source: 'trained_power_model' }),
    ...recorded('legacy', CLEAR, { source: 'intel_rapl' }),
    ...recorded('blink', rounds(() => [['(usual)', 20, 200], ['frugal', 0, 100]])),
    ...recorded('gappy', CLEAR, { gap: 1, reset: 3 }),
    ...recorded('brief', rounds(() => [['(usual)', 120, 200], ['frugal', 120, 100]])),
  ]);
});
afterAll(() => prometheus.stop());

const report = (name: string, ...flags: string[]) =>
  run('report', '--prometheus', prometheus.url, '--from', '2026-03-01', '--to', '2026-03-02', '--comparison', name, ...flags);
const json = async (name: string) => JSON.parse((await report(name, '--format', 'json')).stdout);

test('ranks by joules, of which none leak from the run before', async () => {
  const { winner, rows } = await json('clear');
  expect(winner).toBe('frugal');
  expect(rows.map(({ profile, runs, joules, seconds }: any) => [profile, runs, Math.round(joules.mean), seconds.mean]))
    .toEqual([['frugal', 5, 99_000, 660], ['(usual)', 5, 120_000, 600], ['slow', 5, 144_000, 1200]]);
  expect((await report('bench/clear')).stdout).toBe([
    'A run of bench/clear: mean ± standard deviation',
    '',
    'profile  runs   joules    ±  seconds  ±',
    'frugal      5   99,000  522      660  0',
    '(usual)     5  120,000  474      600  0',
    'slow        5  144,000  949    1,200  0',
    '',
    '"frugal" uses least energy: 17.5% less than "(usual)" and 31.3% less than "slow".',
    '',
  ].join('\n'));
});

test.each([['brief', [12_000, 24_000]], ['legacy', [99_000, 120_000, 144_000]]])('reads the counters of %s', async (name, joules) => {
  expect((await json(name)).rows.map((row: any) => Math.round(row.joules.mean))).toEqual(joules);
});

test('names no winner within the noise', async () => {
  expect(await json('noisy')).toMatchObject({ winner: null, verdict: expect.stringContaining('no more than the noise'), rows: [{}, {}] });
});

test('follows power that changes within a run', async () => {
  for (const { joules } of (await json('uneven')).rows) expect(joules.mean / 240_000).toBeCloseTo(1, 1.5);
});

test('leaves out a run with a gap and one in which Kepler restarted, and says so', async () => {
  expect((await report('gappy')).stdout)
    .toMatch(/frugal +4 +99,000[^]*Left out, since the meters' readings do not cover them: gappy-1 and gappy-3\./);
});

test.each([
  ['guessed', /estimated watts cannot show/],
  ['blink', /at least four scrapes/],
  ['bench/claer', /no finished run .*did you mean "bench\/clear"/],
])('refuses %s', async (name, message) => {
  expect(await report(name)).toEqual({ stdout: '', stderr: expect.stringMatching(message), exitCode: 2 });
});
