import { Run } from './runs';
import { groupBy } from '../../../kube/json';
import { listed, show } from '../../../kube/wording';
import { percent } from '../../output/numbers';
import { sum } from '../tally';

const FEWEST_RUNS = 3;

/** How often noise alone may give a winner. */
const SIGNIFICANCE = 0.05;

/** However steady the runs are, scrapes and whole seconds cannot show less. */
const SMALLEST_SAVING = 0.01;

export interface Spread {
  readonly mean: number;

  /** The sample's standard deviation. Unset for one run. */
  readonly deviation?: number;
}

export interface ProfileResult {
  readonly profile: string;
  readonly runs: number;
  readonly joules: Spread;
  readonly seconds: Spread;
}

export interface Ranking {
  /** Least energy first. */
  readonly rows: readonly ProfileResult[];
  readonly winner: string | null;
  readonly verdict: string;
}

export function rank(all: readonly Run[]): Ranking {
  const measured = all.filter(({ joules }) => joules !== undefined);
  const byProfile = groupBy(measured, ({ profile }) => profile);
  const rows = Array.from(byProfile, ([profile, runs]): ProfileResult => ({
    profile,
    runs: runs.length,
    joules: spreadOf(runs.map(({ joules = 0 }) => joules)),
    seconds: spreadOf(runs.map(({ seconds }) => seconds)),
  })).sort((left, right) => left.joules.mean - right.joules.mean);
  const none = (why: string): Ranking => ({ rows, winner: null, verdict: `No winner: ${why}.` });

  const few = [...new Set(all.map(({ profile }) => profile))].filter(profile => (byProfile.get(profile)?.length ?? 0) < FEWEST_RUNS);
  if (few.length > 0) return none(`there are fewer than ${FEWEST_RUNS} measured runs of ${listed(few.map(show))}`);
  if (rows.length < 2) return none('only one profile has runs');
  if (new Set(measured.map(({ nodes }) => nodes.join())).size > 1) return none('the runs did not all have the same nodes');

  // The machines drift, and only runs that took turns have shared that alike.
  const inTime = [...measured].sort((left, right) => left.start - right.start);
  const places = Array.from(byProfile.values(), runs => sum(runs, run => inTime.indexOf(run)) / runs.length);
  if (Math.max(...places) - Math.min(...places) > rows.length) return none('the measured runs of the profiles did not take turns');

  const [best, ...others] = rows;
  const savingOver = ({ joules }: ProfileResult): number => 1 - best.joules.mean / joules.mean;
  // Any of the profiles could have come first by chance, so each test gets a share of the risk.
  const close = others.filter(other => !(savingOver(other) >= SMALLEST_SAVING && welchP(best, other) < SIGNIFICANCE / others.length));
  if (close.length > 0) return none(`${listed([best, ...close].map(({ profile }) => show(profile)))} differ by no more than the noise`);
  const savings = others.map(other => `${percent(savingOver(other))} less than ${show(other.profile)}`);
  return { rows, winner: best.profile, verdict: `${show(best.profile)} uses least energy: ${listed(savings)}.` };
}

function spreadOf(values: readonly number[]): Spread {
  const mean = sum(values, value => value) / values.length;
  return { mean, deviation: values.length > 1 ? Math.sqrt(sum(values, value => (value - mean) ** 2) / (values.length - 1)) : undefined };
}

/** The two-sided p-value of Welch's t-test. */
function welchP(left: ProfileResult, right: ProfileResult): number {
  const squaredError = ({ joules: { deviation = 0 }, runs }: ProfileResult): number => deviation ** 2 / runs;
  const variance = sum([left, right], squaredError);
  if (variance === 0) return 0;
  const freedom = variance ** 2 / sum([left, right], each => squaredError(each) ** 2 / (each.runs - 1));
  return studentTails(Math.abs(left.joules.mean - right.joules.mean) / Math.sqrt(variance), freedom);
}

/** The chance of a value beyond ±t. With t = √freedom · tan θ, the density is a power of cos θ. */
export function studentTails(t: number, freedom: number): number {
  const steps = Array.from({ length: 1000 }, (_, step) => (step + 0.5) / 1000);
  const areaFrom = (angle: number): number =>
    (Math.PI / 2 - angle) * sum(steps, share => Math.cos(angle + share * (Math.PI / 2 - angle)) ** (freedom - 1));
  return areaFrom(Math.atan(t / Math.sqrt(freedom))) / areaFrom(0);
}
