import { createRequire } from 'node:module';
import { Replay, Requests, Row, ROW_SECONDS } from './replay';
import { DAY_SECONDS } from '../../src/rightsizing/model/policy';
import { referencePath } from '../../test/support/reference';
import { Benchmark, Comparison } from '../measure';

interface Trace {
  readonly history: Row[];
  readonly future: Row[];
}

/** The scorer that lies with the traces. It holds the models of VPA and KRR. */
interface Scorer {
  readonly RECOMMENDERS: Record<string, unknown>;
  load(folder: string): Trace[];
  tallies(traces: Trace[], recommender: unknown): object[];
  tally(trace: Trace, sizes: Requests[]): object;
  summarize(tallies: object[]): Record<string, number>;
}

/** The scorer's column, its name here, and the factor and unit that show it in whole numbers. */
const COLUMNS = {
  cpuReserved: ['cpu res/used', 'CPU reserved', 100, '% of use'],
  cpuOver: ['cpu over % samples', 'samples over on CPU', 10_000, 'in a million'],
  cpuUseOver: ['cpu over % of use', 'CPU use over', 10_000, 'in a million'],
  memoryReserved: ['mem res/used', 'memory reserved', 100, '% of use'],
  memoryOver: ['mem over % samples', 'samples over on memory', 10_000, 'in a million'],
} as const;

const TARGETS: Partial<Record<string, number>> = { cpuReserved: 1, cpuOver: 0.6, memoryOver: 0.6 };
const MOST_RESIZES_A_DAY = 20;

/** The agent's decision code on real traces, beside continuous VPA, and its recommendations beside KRR's. */
export const rightSizing: Benchmark = async () => {
  if (!process.env.REFERENCE_DIR) {
    console.error('The benchmark rightsizing was left out: it reads traces from REFERENCE_DIR.');
    return [];
  }
  const scorer = createRequire(__filename)(referencePath('data', 'traces', 'score.js')) as Scorer;
  return ['bitbrains', 'google'].flatMap(set => compare(scorer, set));
};

function compare(scorer: Scorer, set: string): Comparison[] {
  const traces = scorer.load(referencePath('data', 'traces', set));
  const runs = traces.map(trace => replayed(scorer, trace));
  const beside = (rival: string, ours: object[], what: string, targets: typeof TARGETS): Comparison[] => {
    const [own, other] = [ours, scorer.tallies(traces, scorer.RECOMMENDERS[rival])].map(tallies => scorer.summarize(tallies));
    return Object.entries(COLUMNS).map(([key, [column, name, factor, unit]]) => ({
      name: `${set}, ${what} against ${rival}: ${name}`,
      unit,
      value: own[column] * factor,
      baseline: other[column] * factor,
      target: targets[key],
    }));
  };
  const days = traces.reduce((sum, { future }) => sum + future.length * ROW_SECONDS / DAY_SECONDS, 0);
  const resizes = runs.reduce((sum, { writes }) => sum + writes, 0) / days;
  return [
    ...beside('vpa-continuous', runs.map(({ resized }) => resized), 'REQUESTS', TARGETS),
    { name: `${set}, REQUESTS against the budget: resizes`, unit: 'a day', value: resizes, baseline: MOST_RESIZES_A_DAY, target: 1 },
    ...beside('krr', runs.map(({ recommended }) => recommended), 'RECOMMEND', {}),
  ];
}

/** Each row is judged against the requests that were in force before it began. */
function replayed(scorer: Scorer, trace: Trace): { resized: object; recommended: object; writes: number } {
  const { history, future } = trace;
  const replay = new Replay(history);
  // The agent would have forgotten any earlier days.
  const learnt = history.filter(({ seconds }) => seconds >= future[0].seconds - 8 * DAY_SECONDS).map(row => replay.play(row));
  const { recommended, writes: { length: earlier } } = replay;
  const sizes = [...learnt.slice(-1), ...future.map(row => replay.play(row))].slice(0, -1);
  return {
    resized: scorer.tally(trace, sizes),
    recommended: scorer.tally(trace, future.map(() => recommended)),
    writes: replay.writes.length - earlier,
  };
}
