import { rank, studentTails } from '../../../src/cli/report/comparison/ranking';

const runsOf = (profile: string, joules: Array<number | undefined>, nodes = ['a']) =>
  joules.map((each, start) => ({ job: `${profile}-${start}`, profile, start, seconds: 600, nodes, joules: each }));

test.each([[4.303, 2], [2.776, 4], [2.306, 8], [1.9845, 98]])('t = %d is the 5%% point at %d degrees of freedom', (t, freedom) => {
  expect(studentTails(t, freedom)).toBeCloseTo(0.05, 4);
});

test.each([
  ['fewer than 3 measured runs of "low"', runsOf('low', [10, 10, undefined])],
  ['the same nodes', runsOf('low', [10, 10, 10], ['b'])],
  ['no more than the noise', runsOf('low', [99.5, 99.5, 99.5])],
  ['only one profile', []],
])('no winner: %s', (why, runs) => {
  expect(rank([...runsOf('high', [100, 100, 100]), ...runs])).toMatchObject({ winner: null, verdict: expect.stringContaining(why) });
});

test('a drift gives no winner, even if each profile has lost the runs of another half', () => {
  const runs = Array.from({ length: 16 }, (_, start) =>
    ({ job: `${start}`, profile: 'abba'[start % 4], start, seconds: 600, nodes: ['a'], joules: 1000 + 20 * start }));
  expect(rank(runs).winner).toBeNull();
  expect(rank(runs.filter(({ profile, start }) => (profile === 'a') === (start < 8))))
    .toMatchObject({ winner: null, verdict: expect.stringContaining('did not take turns') });
});

test.each([2, 4])('noise alone gives one of %d profiles the win about once in twenty at most', profiles => {
  let seed = 19;
  const noise = () => (seed = seed * 48_271 % 2_147_483_647) / 2_147_483_647;
  const joules = () => Array.from({ length: 5 }, () => 800 + 200 * (noise() + noise()));
  const trials = Array.from({ length: 1000 }, () => Array.from({ length: profiles }, joules));
  const wins = trials.filter(trial => rank(trial.flatMap((each, index) => runsOf(`p${index}`, each))).winner !== null);
  expect(wins.length / trials.length).toBeLessThan(0.065);
});
