import { InputError } from '../../../document/error';
import { groupBy } from '../../../kube/json';
import { listed, show, suggest } from '../../../kube/wording';
import { Series } from '../../../monitoring/model/names';
import { JOB_PROFILE, RUN_SECONDS } from '../../../tuned/model/orders';
import { Prometheus, TimeSeries } from '../../prometheus/client';
import { equals, oneOf, samplesOf } from '../../prometheus/promql';
import { MINUTE, Period, shortTime } from '../../time';
import { sum } from '../tally';

/** Each recorded watt is the mean of so long, so only those from this far into a run are the run's alone. */
const WINDOW = 5 * MINUTE;
const SHORTEST_RUN = WINDOW + MINUTE;

/** How far from the end of a window its sample may lie. */
const SLACK = 2 * MINUTE;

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

  /** Of all its nodes. Unset if some of their watts are missing. */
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
  return runs.sort((left, right) => left.start - right.start);
}

async function readRun(prometheus: Prometheus, { labels, points: [[, seconds]] }: TimeSeries, cluster?: string): Promise<Run> {
  const { namespace = '', job_name: job = '', profile = '' } = labels;
  const [start, end] = [Number(labels.start), Number(labels.start) + seconds];
  if (seconds < SHORTEST_RUN) {
    throw new InputError({}, `the run ${show(job)} took ${seconds} s, and watts are recorded as means of five minutes`,
      `have the job work for at least ${SHORTEST_RUN / MINUTE} minutes`);
  }
  const ofJob = [equals('namespace', namespace), equals('job_name', job), equals('cluster', labels.cluster ?? '')].join();
  const tuned = await prometheus.instant(`count by (node) (count_over_time(${samplesOf(`${JOB_PROFILE}{${ofJob}}`, seconds)}))`, end);
  const nodes = tuned.map(series => series.labels.node ?? '').sort();
  const run = { job, profile, start, seconds, nodes };
  if (nodes.length === 0) return run;

  const ofNodes = [oneOf('node', nodes), ...cluster === undefined ? [] : [equals('cluster', cluster)]].join();
  const [watts, estimated] = await Promise.all([Series.NODE_WATTS, Series.ESTIMATED]
    .map(name => prometheus.instant(samplesOf(`${name}{${ofNodes}}`, seconds - WINDOW), end)));
  if (new Set(watts.map(series => series.labels.cluster)).size > 1) {
    throw new InputError({}, `several clusters have nodes named like those of the run ${show(job)}`, 'give --cluster');
  }
  const unmetered = estimated.find(({ points }) => points.some(([, isEstimated]) => isEstimated));
  if (unmetered) {
    throw new InputError({}, `the watts of node ${unmetered.labels.node} are estimated, and so cannot show what a profile saves`,
      'compare on nodes whose meters a KeplerPowerMonitor reads');
  }
  const byNode = groupBy(watts, series => series.labels.node);
  const joules = sum(nodes, node => joulesOf(byNode.get(node)?.flatMap(({ points }) => points) ?? [], start, end));
  const isKnownAsMeasured = nodes.every(node => estimated.some(series => series.labels.node === node));
  return Number.isFinite(joules) && isKnownAsMeasured ? { ...run, joules } : run;
}

/** Adds up windows that follow each other, since a mean of all samples would count a run's start and end too little. NaN with a gap. */
function joulesOf(points: TimeSeries['points'], start: number, end: number): number {
  const windowStarts = Array.from({ length: Math.ceil((end - start) / WINDOW) }, (_, index) => start + index * WINDOW);
  return sum(windowStarts, from => {
    const to = Math.min(from + WINDOW, end);
    const distance = ([seconds]: readonly [number, number]): number => Math.abs(seconds - to);
    const [nearest] = points.filter(point => distance(point) <= SLACK).sort((left, right) => distance(left) - distance(right));
    return (nearest?.[1] ?? NaN) * (to - from);
  });
}
