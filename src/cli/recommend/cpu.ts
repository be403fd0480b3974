import { WorkloadHistory } from './history';
import { Standing } from './present';
import { keyOf, Pods, Queries } from './queries';
import { groupBy } from '../../kube/json';
import { Progress } from '../output/progress';
import { oneOf, startsWithOneOf } from '../prometheus/promql';
import { PrometheusError } from '../prometheus/transport';
import { DAY, Period } from '../time';

/** A query is about 100 containers for 14 days, which have 400,000 steps of five minutes. */
const BATCH_SECONDS = 100 * 14 * DAY;

/** More would make a URL too long for some proxies. */
const BATCH_WORKLOADS = 25;

/** A larger workload is read in parts. */
const WORKLOAD_SECONDS = 10 * BATCH_SECONDS;

/** From this many on, pods are read one by one too, which doubles the cost. */
const MANY_PODS = 4;

const POD_OWNER_KINDS: Record<string, string | undefined> = { Deployment: 'ReplicaSet', CronJob: 'Job' };

/** A container's percentile, in cores. */
export type CpuUse = (workload: WorkloadHistory, container: string) => number | undefined;

/** A percentile does not add up across time, so these queries take the whole period, and a few workloads each. */
export async function readCpu(queries: Queries, workloads: readonly Standing[], whole: Period, progress: Progress): Promise<CpuUse> {
  const cores = new Map<string, number>();

  const read = async (batch: readonly WorkloadHistory[], pods: Pods, { from, to }: Period): Promise<void> => {
    const wanted = new Set(batch.map(queriedName));
    const ofBatch = queries.narrowed(
      oneOf('namespace', [...new Set(batch.map(({ namespace }) => namespace))]),
      startsWithOneOf('pod', [...new Set(batch.map(({ podPrefix }) => podPrefix))]),
    );
    for (const { labels, value } of await queries.at(to, ofBatch.cpuPercentiles(to - from, pods))) {
      // A prefix may match a part of another workload's pods.
      if (!wanted.has(keyOf(labels.namespace, labels.workload))) continue;
      // The highest percentile of a period's parts is at least that of the whole.
      const key = keyOf(labels.namespace, labels.workload, labels.container);
      cores.set(key, Math.max(cores.get(key) ?? 0, value));
    }
  };

  const readInParts = async (batch: readonly WorkloadHistory[], pods: Pods, period: Period): Promise<void> => {
    const { from, to } = period;
    const divisible = batch.length > 1 || to - from >= 2 * DAY;
    try {
      if (!divisible || costOf(batch) * (to - from) / (whole.to - whole.from) <= WORKLOAD_SECONDS) return await read(batch, pods, period);
    } catch (error) {
      if (!divisible || !(error instanceof PrometheusError) || error.failure !== 'too-large') throw error;
    }
    const [half, middle] = [Math.floor(batch.length / 2), Math.floor((from + to) / 2)];
    await (half > 0 ? readInParts(batch.slice(0, half), pods, period) : readInParts(batch, pods, { from, to: middle }));
    await (half > 0 ? readInParts(batch.slice(half), pods, period) : readInParts(batch, pods, { from: middle, to }));
  };

  const batches = [...groupBy(workloads, podsOf)]
    .flatMap(([pods, alike]) => batchesOf(alike.map(({ workload }) => workload)).map(batch => ({ batch, pods })));
  let done = 0;
  await Promise.all(batches.map(({ batch, pods }) => readInParts(batch, pods, whole).then(() => progress(++done / batches.length))));
  return (workload, container) => cores.get(keyOf(queriedName(workload), container));
}

function podsOf({ workload, runningPods }: Standing): Pods {
  if (workload.kind === 'CronJob') return 'runs';
  return runningPods.length < MANY_PODS ? 'few' : 'many';
}

function batchesOf(workloads: readonly WorkloadHistory[]): WorkloadHistory[][] {
  const batches: WorkloadHistory[][] = [];
  for (const workload of workloads) {
    const last = batches.at(-1);
    if (last && last.length < BATCH_WORKLOADS && costOf([...last, workload]) <= BATCH_SECONDS) last.push(workload);
    else batches.push([workload]);
  }
  return batches;
}

function costOf(batch: readonly WorkloadHistory[]): number {
  return batch.reduce((sum, { containerSeconds }) => sum + containerSeconds, 0);
}

function queriedName({ namespace, kind, name }: WorkloadHistory): string {
  return keyOf(namespace, POD_OWNER_KINDS[kind] ?? kind, name);
}
