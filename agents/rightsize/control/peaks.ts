import { ManagedContainer, Sample } from './observation';
import { highest, RecentPeak, withValue } from './recent-peak';
import { follows } from './timing';
import { totalOf, Usage, usageOf } from './usage';
import { MIB } from '../../../src/kube/quantity';
import { calmSeconds } from '../../../src/rightsizing/model/policy';

/** Without the kernel's peak, a first sample this soon after the start counts as having seen it. */
const START_SEEN_SECONDS = 2;

/** The most memory that a container has needed. */
export interface Peaks {
  /** Whether `ownBytes` reaches back to the container's first start. */
  readonly complete: boolean;

  /** An upper bound on the unreclaimable memory that ends with a run, over all runs. */
  readonly ownBytes: number;

  /** The same for what can outlive a run, and would be there during the next start-up: shared memory and the pod's leftovers. */
  readonly lastingBytes: number;

  /** As much of `ownBytes` as a limit has had room for. A guess that includes page cache cannot take it past that. */
  readonly fittedBytes: number;

  /** Unreclaimable memory as sampled, with no guess that could mistake page cache for it. */
  readonly unreclaimable: RecentPeak;
  readonly last?: Reading;
}

interface Reading {
  readonly at: number;
  readonly run: number;
  readonly usage: Usage;
  readonly shared: number;
  readonly leftover: number;
  readonly kernelPeak?: number;
}

export const NO_PEAKS: Peaks = { complete: false, ownBytes: 0, lastingBytes: 0, fittedBytes: 0, unreclaimable: [] };

export function watchPeaks(peaks: Peaks, container: ManagedContainer, pod: { sample?: Sample; leftover?: Usage }, now: number): Peaks {
  const { sample, startedAt, restartCount, policy } = container;
  const usage = usageOf(sample);
  if (!sample || !usage || startedAt === undefined) return peaks;

  const kernelPeak = sample.peakBytes;
  const shared = Math.min(sample.sharedBytes ?? 0, usage.unreclaimable);
  const reading: Reading = { at: now, run: restartCount, usage, shared, leftover: pod.leftover?.unreclaimable ?? 0, kernelPeak };
  const previous = peaks.last?.run === restartCount && follows(peaks.last.at, now, 'memory') ? peaks.last : undefined;
  // Cgroups are read one after another, so memory that is freed in between looks like a leftover, but only once.
  const leftover = Math.min(reading.leftover, previous?.leftover ?? 0);

  // A container's cgroup is replaced at a restart, so only the pod's remembers the runs before.
  const unseenPast = peaks.complete ? 0 : (restartCount === 0 ? sample : pod.sample)?.peakBytes;
  const age = now - startedAt;
  const seenStarting = restartCount === 0 && age <= START_SEEN_SECONDS;
  const blindDuringStart = kernelPeak === undefined && !previous && age > START_SEEN_SECONDS && restartCount === 0
    && (peaks.last?.at ?? startedAt) - startedAt < calmSeconds(policy);

  const ownBytes = Math.max(peaks.ownBytes, usage.unreclaimable - shared, unsampledPeak(reading, previous), unseenPast ?? 0);
  const lastingBytes = Math.max(peaks.lastingBytes, shared + leftover);
  const room = (container.applied?.memory.limit ?? 0) / (1 + policy.headroom) - lastingBytes;
  return {
    complete: !blindDuringStart && (unseenPast !== undefined || seenStarting),
    ownBytes,
    lastingBytes,
    fittedBytes: Math.max(peaks.fittedBytes, Math.min(ownBytes, room)),
    unreclaimable: withValue(peaks.unreclaimable, usage.unreclaimable + leftover, now, calmSeconds(policy)),
    last: reading,
  };
}

/** What the kernel's peak, which includes page cache, says about unreclaimable memory since the previous sample. */
function unsampledPeak({ kernelPeak, usage, shared }: Reading, previous: Reading | undefined): number {
  if (kernelPeak === undefined || kernelPeak === previous?.kernelPeak) return 0;
  if (previous?.kernelPeak === undefined) return kernelPeak;
  // If usage is still at the peak, this sample shows what the peak is made of. If not, something came and went.
  const stillThere = kernelPeak - totalOf(usage) <= MIB;
  const cache = stillThere ? usage.cache : Math.min(usage.cache, previous.usage.cache);
  return kernelPeak - cache - shared;
}

/** What a limit must hold for the container to start and run again. */
export function lifetimePeak({ complete, ownBytes, lastingBytes }: Peaks): number | undefined {
  return complete ? ownBytes + lastingBytes : undefined;
}

export function recentNeed(peaks: Peaks): number | undefined {
  return highest(peaks.unreclaimable);
}
