import { hours, PARIS, TWO_DAYS, WARSAW } from './fleet';
import { expectWithinOnePercent, reportOf, runReport } from './support';
import { seriesOf, trueKwh, Use } from './world';
import { backfilledPrometheus } from '../../support/backfill';
import { startVictoriaMetrics } from '../../support/victoria-metrics';

const FLEET = [PARIS, WARSAW];

const ROWS: Record<string, (use: Use) => string> = {
  'namespace': ({ pod }) => pod.namespace,
  'workload': ({ pod }) => `${pod.namespace}/${pod.owners?.at(-1) ?? `Pod/${pod.name}`}`,
  'node': ({ cluster, node }) => `${cluster.name}/${node.name}`,
  'cluster': ({ cluster }) => cluster.name!,
  'label:team': ({ cluster, pod }) => pod.team ?? cluster.teams![pod.namespace] ?? '(no team)',
};

describe.each([
  ['Prometheus', backfilledPrometheus],
  ['VictoriaMetrics', startVictoriaMetrics],
])('two clusters with rollouts and gaps, in %s', (_name, start) => {
  let server: { url: string; stop(): Promise<unknown> };
  beforeAll(async () => void (server = await start(FLEET.flatMap(cluster => [...seriesOf(cluster)]))));
  afterAll(() => server.stop());

  test.each(Object.keys(ROWS))('every row by %s is within 1%% of the truth', async by => {
    expectWithinOnePercent((await reportOf(server.url, TWO_DAYS, '--by', by)).kwh, trueKwh(FLEET, TWO_DAYS, ROWS[by]));
  });

  test('idle power can be a row of its own', async () => {
    const { kwh, total } = await reportOf(server.url, TWO_DAYS, '--idle', 'separate');
    expectWithinOnePercent(kwh, trueKwh(FLEET, TWO_DAYS, use => use.idle ? '(idle)' : use.pod.namespace));
    expect(total.idleKwh).toBeCloseTo(kwh['(idle)'], 8);
  });

  test('a period may start and end at any second, in one cluster', async () => {
    const span = [hours(14, 0)[0] + 1234, hours(19, 0)[0] + 44] as const;
    const { kwh, coverage, clusters } = await reportOf(server.url, span, '--cluster', 'paris');
    expectWithinOnePercent(kwh, trueKwh([PARIS], span, ROWS.namespace));
    expect({ coverage, clusters }).toEqual({ coverage: 1, clusters: ['paris'] });
  });

  test('each cluster\'s energy has its own price and emissions, and says what was estimated', async () => {
    const { paris, warsaw } = trueKwh(FLEET, TWO_DAYS, ROWS.cluster);
    const { estimated: estimatedKwh } = trueKwh(FLEET, TWO_DAYS, ({ node }) => node.metered ? 'measured' : 'estimated');
    const { total, currency } = await reportOf(server.url, TWO_DAYS, '--by', 'cluster');
    const [kwh, cost, co2eKg] = [paris + warsaw, 0.2 * paris + 0.3 * warsaw, 0.05 * paris + 0.7 * warsaw];
    expectWithinOnePercent(total, { kwh, estimatedKwh, cost, co2eKg });
    expect(currency).toBe('EUR');

    const given = await reportOf(server.url, TWO_DAYS, '--by=node', '--price-per-kwh=2', '--currency=PLN', '--grams-co2e-per-kwh=100');
    expectWithinOnePercent(given.total, { kwh, estimatedKwh, cost: 2 * kwh, co2eKg: kwh / 10 });
    expect(given.currency).toBe('PLN');
  });

  test('an outage and a silent node are gaps, and a node that comes and goes is none', async () => {
    const { gaps, coverage, notes } = await reportOf(server.url, TWO_DAYS, '--by', 'cluster');
    expect(gaps).toEqual([
      { cluster: 'paris', from: '2026-03-01T10:00:00Z', to: '2026-03-01T14:00:00Z', missingNodeHours: expect.closeTo(3, 1), nodes: [] },
      { cluster: 'warsaw', from: '2026-03-01T20:00:00Z', to: '2026-03-02T03:00:00Z', missingNodeHours: expect.closeTo(6, 1), nodes: ['b'] },
    ]);
    expect(coverage).toBeCloseTo(1 - 9 / 3 / 48, 2);
    expect(notes).toEqual([expect.stringMatching(/covers 93.\d% .* left out.* node-hours in warsaw \(b\)/)]);
  });

  test.each([
    [['--cluster', 'pariss'], /no series has the cluster "pariss"; did you mean "paris"\?/],
    [['--by', 'label:owner'], /"owner" is not exported.*--metric-labels-allowlist=pods=\[owner\],namespaces=\[owner\]/],
  ])('%j names what is missing', async (flags, message) => {
    expect(await runReport(server.url, hours(0, 2), ...flags)).toEqual({ stdout: '', stderr: expect.stringMatching(message), exitCode: 2 });
  });
});
