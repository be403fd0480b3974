import { Kill, Kills, NO_KILLS, watchKills } from './kills';
import { ManagedContainer, Sample } from './observation';
import { lifetimePeak, NO_PEAKS, Peaks, recentNeed, watchPeaks } from './peaks';
import { NO_PRESSURE, Pressure, watchPressure } from './pressure';
import { Probe, stepProbe } from './probe';
import { DEAD_BAND, Raise, Target } from './targets';
import { lessonSeconds } from './timing';
import { totalOf, Usage, usageOf } from './usage';
import { showMebibytes } from '../../../src/kube/quantity';
import { ContainerPolicy } from '../../../src/rightsizing/model/policy';

/** A limit rises once less than this share of the headroom is left: by default, eight seconds of growth at 2% a second. */
const ALARM_SHARE = 0.7;

/** All that is known of one container's memory. */
export interface MemoryHistory {
  readonly peaks: Peaks;
  readonly kills: Kills;
  readonly pressure: Pressure;
  readonly probe?: Probe;
}

/** What a container's memory has to do with the rest of its pod. */
export interface PodMemory {
  readonly sample?: Sample;
  readonly leftover?: Usage;

  /** Whether reclaiming is allowed, and could lead to a lower limit. */
  readonly mayReclaim: boolean;
}

export const NO_MEMORY_HISTORY: MemoryHistory = { peaks: NO_PEAKS, kills: NO_KILLS, pressure: NO_PRESSURE };

export function watchMemory(history: MemoryHistory, container: ManagedContainer, pod: PodMemory, now: number): MemoryHistory {
  const watched = {
    peaks: watchPeaks(history.peaks, container, pod, now),
    kills: watchKills(history.kills, container, now),
    pressure: watchPressure(history.pressure, container, now),
  };
  const { policy } = container;
  const { verdict, last } = watched.pressure;
  const usage = usageOf(container.sample);
  const floor = peakFloor(watched, policy);
  if (!pod.mayReclaim || !usage || !last || floor === undefined) return watched;

  const lowest = Math.max(floor, policy.memory.minBytes);
  if ((container.applied?.memory.limit ?? 0) * (1 - DEAD_BAND) <= lowest) return watched;
  const freeBytes = Math.max(lowest / cacheMargin(policy) - usage.unreclaimable, 0);
  return { ...watched, probe: verdict ? stepProbe(history.probe, { verdict, usage, freeBytes, policy }, now) : history.probe };
}

/** The room kept above all usage, cache included. The kubelet does not apply a limit that usage has reached in the meantime. */
export function cacheMargin(policy: ContainerPolicy): number {
  return 1 + policy.headroom / 2;
}

/** The limit below which a container might not survive its next start or peak. */
export function peakFloor({ peaks, kills }: MemoryHistory, policy: ContainerPolicy): number | undefined {
  const peak = lifetimePeak(peaks);
  return peak === undefined ? undefined : Math.max(peak, kills.highestLimit) * (1 + policy.headroom);
}

/** An OOM kill that is recent enough to stop memory from shrinking. */
export function recentKill({ kills: { latest } }: MemoryHistory, policy: ContainerPolicy, now: number): Kill | undefined {
  return latest && now - latest.at < lessonSeconds(policy) ? latest : undefined;
}

export function memoryLimitTarget(history: MemoryHistory, container: ManagedContainer, leftover?: Usage, kill?: Kill): Target {
  const { policy, sample } = container;
  const { limit } = container.spec.memory;
  if (limit === undefined) return {};
  const raise = raiseOf(history, container, limit, kill);
  const usage = usageOf(sample);
  const floor = peakFloor(history, policy);
  if (!usage || !leftover || floor === undefined) return { raise };

  const resident = usage.unreclaimable + Math.max(usage.cache, history.probe?.provenBytes ?? 0) + totalOf(leftover);
  const lowest = Math.max(floor, resident * cacheMargin(policy));
  // These floors may consist of page cache, so they stop a limit from falling but never raise it.
  const proven = Math.max(recentNeed(history.peaks) ?? 0, kill?.limit ?? 0) * (1 + policy.headroom);
  const settle = Math.max(Math.min(lowest, limit), raise ? proven : 0);
  return { raise, settle, lower: kill ? undefined : Math.max(lowest, limit * history.pressure.factor) };
}

function raiseOf({ peaks, pressure }: MemoryHistory, container: ManagedContainer, limit: number, kill?: Kill): Raise | undefined {
  const { headroom, memory: { maxIncrease } } = container.policy;
  const reasons: Raise[] = [];
  if (kill) reasons.push({ to: kill.limit * (1 + Math.max(maxIncrease, headroom)), why: 'it was OOM-killed' });

  const need = recentNeed(peaks) ?? 0;
  if (need * (1 + headroom * ALARM_SHARE) > limit) {
    // Twice the headroom, so that steady growth does not need a write every other second.
    const to = Math.max(need * (1 + headroom), Math.min(need * (1 + 2 * headroom), limit * (1 + maxIncrease)));
    reasons.push({ to, why: `${showMebibytes(need)} cannot be reclaimed` });
  }

  // Once a start has failed, no resize can help. Up to the declared limit, that failure would be our doing.
  const nextStart = peaks.fittedBytes + peaks.lastingBytes;
  if (nextStart * (1 + headroom * ALARM_SHARE) > limit) {
    const to = Math.min(nextStart * (1 + headroom), container.declared?.memory.limit ?? 0);
    reasons.push({ to, why: `its next start must fit beside ${showMebibytes(peaks.lastingBytes)} that outlives a run` });
  }

  const applied = container.applied?.memory.limit;
  if (applied !== undefined && pressure.factor >= 1 + Math.min(DEAD_BAND, maxIncrease)) {
    reasons.push({ to: applied * pressure.factor, why: 'it stalls on pages that were evicted' });
  }
  return reasons.filter(({ to }) => to > limit).sort((left, right) => right.to - left.to)[0];
}
