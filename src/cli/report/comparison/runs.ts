import { InputError } from '../../../document/error';
import { groupBy } from '../../../kube/json';
import { listed, show, suggest } from '../../../kube/wording';
import { meterWatts } from '../../../monitoring/model/kepler';
import { JOB_PROFILE, RUN_SECONDS } from '../../../tuned/model/orders';
import { Prometheus, TimeSeries } from '../../prometheus/client';
import { equals, oneOf, samplesOf } from '../../prometheus/promql';
import { MINUTE, Period, shortTime } from '../../time';
import { sum } from '../tally';

/** How much of a run may lie before its meter's first sample and after its last: a scrape at each end, with some slack. */
const LONGEST_UNSEEN = 2.5 * MINUTE;

export interface ComparisonQuestion {
  /** `name` or `namespace/name`. */
  readonly comparison: string;
  readonly period: Period;
  readonly cluster?: string;
}

/** One Job of a comparison. */
export interface Run {
  readonly job: string;
  readonly profile: string;
  readonly start: number;
  readonly seconds: number;
  readonly nodes: readonly string[];

  /** Of all its nodes. Unset if a meter's samples do not cover it. */
  readonly joules?: number;
}

/** The runs that started in the period, oldest first. */
export async function readRuns(prometheus: Prometheus, { comparison, period, cluster }: ComparisonQuestion): Promise<Run[]> {
  // The switcher's own series may lack the label, which the rules add.
  const inCluster = cluster === undefined ? '' : oneOf('cluster', [cluster, '']);
  const samples = samplesOf(`${RUN_SECONDS}{${inCluster}}`, period.to - period.from);
  const query = `max by (cluster, namespace, comparison, job_name, profile, start) (max_over_time(${samples}))`;
  const all = (await prometheus.instant(query, period.to)).filter(({ labels }) => Number(labels.start) >= period.from);
  const nameOf = ({ labels }: TimeSeries): string => `${labels.namespace}/${labels.comparison}`;
  const own = all.filter(series => [nameOf(series), series.labels.comparison].includes(comparison));
  const refuse = (problem: string, fix: string): never => {
    throw new InputError({ location: '--comparison' }, `is ${show(comparison)}, ${problem}`, fix);
  };

  if (own.length === 0) {
    refuse(`which has no finished run from ${shortTime(period.from)} to ${shortTime(period.to)}`, all.length > 0
      ? suggest(comparison, [...new Set(all.map(nameOf))])
      : `wait for its Jobs, and see that Prometheus scrapes ${RUN_SECONDS} from the ProfileSwitcher`);
  }
  const names = [...new Set(own.map(nameOf))].sort();
  if (names.length > 1) refuse('which several namespaces have', `write ${listed(names, 'or')}`);
  if (new Set(own.map(({ labels }) => labels.cluster)).size > 1) refuse('which several clusters have', 'give --cluster');
  const runs = await Promise.all(own.map(series => readRun(prometheus, series, cluster ?? series.labels.cluster)));
  if (runs.every(({ joules }) => joules === undefined)) {
    refuse('none of whose runs has meter readings for all of its nodes, and estimated watts cannot show what a profile saves',
      'compare on nodes whose meters a KeplerPowerMonitor reads, with a job that lasts at least four scrapes');
  }
  return runs.sort((left, right) => left.start - right.start);
}

async function readRun(prometheus: Prometheus, { labels, points: [[, seconds]] }: TimeSeries, cluster?: string): Promise<Run> {
  const { namespace = '', job_name: job = '', profile = '' } = labels;
  const [start, end] = [Number(labels.start), Number(labels.start) + seconds];
  const run = { job, profile, start, seconds, nodes: [] };
  if (seconds === 0) return run;

  const ofJob = [equals('namespace', namespace), equals('job_name', job), equals('cluster', labels.cluster ?? '')].join();
  const tuned = await prometheus.instant(`count by (node) (count_over_time(${samplesOf(`${JOB_PROFILE}{${ofJob}}`, seconds)}))`, end);
  const nodes = tuned.map(series => series.labels.node ?? '').sort();
  const queries = meterWatts(counter => meanWatts(counter, start, seconds));
  const readings = (await Promise.all(queries.map(query => prometheus.instant(query, end)))).flat()
    .filter(({ labels: part }) => nodes.includes(part.node ?? '') && (!cluster || !part.cluster || part.cluster === cluster));
  if (new Set(readings.map(part => part.labels.cluster)).size > 1) {
    throw new InputError({}, `several clusters have nodes named like those of the run ${show(job)}`, 'give --cluster');
  }
  const parts = Array.from(groupBy(readings, ({ labels: { node, part } }) => `${node} ${part}`).values(), ([best]) => best);
  const isMetered = nodes.length > 0 && parts.filter(part => part.labels.part === 'cpu').length === nodes.length;
  return { ...run, nodes, joules: isMetered ? seconds * sum(parts, ({ points: [[, watts]] }) => watts) : undefined };
}

/**
 * A counter's slope from its first sample in a run to its last, if those span most of the run.
 * `rate` would take a missing start or end for no power, and the run for a frugal one.
 */
function meanWatts(counter: string, start: number, seconds: number): string {
  const early = `[${LONGEST_UNSEEN}s:15s]${seconds > LONGEST_UNSEEN ? ` offset ${seconds - LONGEST_UNSEEN}s` : ''}`;
  const times = `timestamp(${counter}) > ${start}`;
  const joules = `${counter} - min_over_time((${counter} and ${times})${early})`;
  const span = `timestamp(${counter}) - min_over_time((${times})${early}) > ${Math.max(seconds / 2, seconds - LONGEST_UNSEEN)}`;
  return `((${joules}) / (${span}) unless resets(${counter}[${seconds}s]) > 0)`;
}
