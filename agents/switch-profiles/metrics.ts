import { Counter, Registry } from 'prom-client';
import { releasedPods, Run, Runs } from './runs';
import { hasLabel, isApplied } from './tuning';
import { seatsHeldBy } from './turns';
import { Labels, World } from './world';
import { JOB_PROFILE, RUN_SECONDS } from '../../src/tuned/model/orders';
import { scrapedGauge } from '../runtime/scraped-gauge';

const JOB_LABELS = ['namespace', 'job_name', 'profile', 'node'];
const FAILURE_LABELS = ['namespace', 'profile', 'node', 'reason'];

/** Each job that has a pod past its gate, with each node that is tuned for it. */
export function tunedJobs(world: World): Labels[] {
  const runs = new Runs(world);
  return world.nodes.flatMap(node => {
    const { turn } = node;
    if (!turn || !hasLabel(node, turn) || !isApplied(turn, world.profiles.get(node.name))) return [];
    return turn.jobs
      .flatMap(({ namespace, uid }) => runs.of(namespace, uid) ?? [])
      .filter(run => releasedPods(run).length > 0)
      .map(({ job }) => ({ namespace: job.namespace, job_name: job.name, profile: turn.profile, node: node.name }));
  });
}

export function failedJobs(world: World): Labels[] {
  return new Runs(world).all
    .filter(({ failure }) => failure)
    .map(run => ({ ...failureLabels(run), job_name: run.job.name }));
}

/** Each run of a comparison whose pods all succeeded at once under its profile, with its seconds. Times are in seconds since 1970. */
export function comparedRuns(world: World): Array<[Labels, number]> {
  return new Runs(world).all.flatMap(run => {
    const { job: { namespace, name, comparison }, order, pods, failure } = run;
    const times = pods.flatMap(({ ran = [] }) => ran.map(ms => ms / 1000));
    if (!comparison || !order || failure || times.length === 0 || pods.some(({ ran, marked }) => !ran || marked)) return [];
    // Until it has given its nodes back, it may yet be voided.
    if (seatsHeldBy(run, world).length > 0) return [];
    const [start, end] = [Math.min(...times), Math.max(...times)];
    return [[{ namespace, comparison, job_name: name, profile: order.profile, start: `${start}` }, end - start]];
  });
}

/**
 * Returns the way to count a failure.
 * `source` gives nothing while the replica stands by or is out of step, so that no series is doubled or stale.
 */
export function registerMetrics(registry: Registry, source: () => World | undefined): (failed: Run) => void {
  const define = (name: string, help: string, labelNames: string[], series: (world: World) => Labels[]): void =>
    scrapedGauge(registry, { name, help, labelNames }, gauge => {
      const world = source();
      for (const labels of world ? series(world) : []) gauge.set(labels, 1);
    });
  define(JOB_PROFILE, 'A running job, and a node that is tuned for it.', JOB_LABELS, tunedJobs);
  define('efficiency_profile_switch_failed', 'A job that did not get its profile, or lost it.', [...JOB_LABELS, 'reason'], failedJobs);
  const runLabels = ['namespace', 'comparison', 'job_name', 'profile', 'start'];
  scrapedGauge(registry, { name: RUN_SECONDS, help: 'How long a run of a comparison took.', labelNames: runLabels }, gauge => {
    const world = source();
    for (const [labels, seconds] of world ? comparedRuns(world) : []) gauge.set(labels, seconds);
  });

  const failures = new Counter({
    name: 'efficiency_profile_switch_failures_total',
    help: 'Jobs that did not get their profile, or lost it.',
    labelNames: FAILURE_LABELS,
    registers: [registry],
  });
  return failed => failures.inc(failureLabels(failed));
}

function failureLabels({ job, order, failure }: Run): Labels {
  return { namespace: job.namespace, profile: order?.profile ?? '', node: failure?.node ?? '', reason: failure?.reason ?? '' };
}
