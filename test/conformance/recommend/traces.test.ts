// The command on real usage, judged on the days that follow, beside a model of KRR's rule. docs/recommend.md gives the figures.
import { createRequire } from 'node:module';
import { DAY, END, GI, seriesOf, WorkloadPast } from './world';
import { rfc3339 } from '../../../src/cli/time';
import { run } from '../../cli/support';
import { backfilledPrometheus } from '../../support/backfill';
import { referencePath } from '../../support/reference';

const scorer = createRequire(__filename)(referencePath('data/traces/score.js'));

/** A Deployment that rolls out every five days. A gap in the trace repeats the row before it. */
function workloadOf({ name, history }: any, days: number): WorkloadPast {
  const start = END - days * DAY;
  const rows = new Map<number, any>(history.map((row: any) => [start + row.seconds + 300, row]));
  const rowAt = (end: number): any => rows.get(end) ?? (end > start ? rowAt(end - 300) : history[0]);
  const level = (key: string) => (seconds: number) => rowAt(Math.ceil(seconds / 300) * 300)[key];
  const containers = [{ requests: { cpu: 8, memory: 32 * GI }, cores: level('cpu'), bytes: level('memory') }];
  const rollouts = [0, 5, 10].filter(day => day < days).map(day => start + day * DAY);
  return { name, pods: rollouts.map((from, index) => ({ from, to: rollouts[index + 1], containers })) };
}

test.each([['bitbrains', 14], ['google', 5]])('on the %s traces it is passed less than KRR, for about its room', async (set, days) => {
  const traces = scorer.load(referencePath('data/traces', set));
  const server = await backfilledPrometheus(traces.flatMap((trace: any) => [...seriesOf(workloadOf(trace, days))]));
  const { stdout } = await run('recommend', '--prometheus', server.url, '--at', rfc3339(END), '--format', 'json').finally(server.stop);
  const table = Object.fromEntries(JSON.parse(stdout).recommendations.map(({ name, recommended }: any) => [name, recommended]));

  const halves = [0, 1].map(half => traces.filter((_: unknown, index: number) => index % 2 === half));
  for (const some of [traces, ...halves]) {
    const [ours, krr] = [{ table }, scorer.RECOMMENDERS.krr].map(recommender => scorer.summarize(scorer.tallies(some, recommender)));
    if (process.env.SHOW_FIGURES && some === traces) console.table({ ours, krr });
    expect(ours['cpu over % samples']).toBeLessThanOrEqual(0.6 * krr['cpu over % samples']);
    expect(ours['cpu over % of use']).toBeLessThanOrEqual(1.05 * krr['cpu over % of use']);
    expect(ours['mem over % workloads']).toBeLessThanOrEqual(krr['mem over % workloads']);
    expect(ours['cpu res/used']).toBeLessThanOrEqual(1.06 * krr['cpu res/used']);
    expect(ours['mem res/used']).toBeLessThanOrEqual(1.06 * krr['mem res/used']);
  }
}, 600_000);
