import { cpuChange, cpuError } from './laws';
import { ManagedContainer } from './observation';
import { highest, RecentPeak, withValue } from './recent-peak';
import { Raise, Target } from './targets';
import { follows, intervalEnded, lessonSeconds, smallestFactor } from './timing';
import { calmSeconds } from '../../../src/rightsizing/model/policy';

/** Use must be this far above the target for a limit to rise, unless it throttles. */
const GROWTH_BAND = 0.1;

/** Being throttled in more than this share of an interval raises the limit. */
const THROTTLED_SHARE = 0.05;

/** Waiting for a CPU for more than this share of an interval blocks shrinking. */
const STALLED_SHARE = 0.1;

/** The kernel counts only periods in which the container ran, so an idle one needs the clock as its measure. */
const PERIODS_PER_SECOND = 10;

/** The average law, run on one container. */
export interface CpuHistory {
  /** The product of the law's largest steps down since the CPU size last changed, or the container was short of CPU. */
  readonly factor: number;

  /** The averages of recent intervals. */
  readonly averages: RecentPeak;

  /** Limits that throttled it. An average does not show bursts, and would lead straight back to them. */
  readonly tooLow: RecentPeak;

  /** The last whole interval at the applied size. */
  readonly interval?: { readonly usedMillis: number; readonly throttledShare: number };
  readonly start?: Counters;
  readonly last?: Counters;
}

interface Counters {
  readonly at: number;
  readonly run: number;
  readonly limit?: number;
  readonly request?: number;

  /** Microseconds used, periods, throttled periods and microseconds stalled. */
  readonly values: readonly (number | undefined)[];
}

export const NO_CPU_HISTORY: CpuHistory = { factor: 1, averages: [], tooLow: [] };

export function watchCpu(history: CpuHistory, container: ManagedContainer, now: number): CpuHistory {
  const { policy, sample, applied, restartCount: run } = container;
  const { start, last, averages, tooLow } = history;
  if (sample?.cpuMicros === undefined) return { factor: 1, averages, tooLow };

  const values = [sample.cpuMicros, sample.periods, sample.throttledPeriods, sample.cpuStallMicros];
  const counters: Counters = { at: now, run, limit: applied?.cpu.limit, request: applied?.cpu.request, values };
  if (!start || !last || !continues(last, counters)) return { factor: 1, averages, tooLow, start: counters, last: counters };
  if (!intervalEnded(start.at, now, policy.cpu.intervalSeconds)) return { ...history, last: counters };

  const seconds = now - start.at;
  const [used, periods, throttled, stalled] = values.map((value, index) => (value ?? 0) - (start.values[index] ?? 0));
  const interval = { usedMillis: used / seconds / 1000, throttledShare: throttled / Math.max(periods, seconds * PERIODS_PER_SECOND) };
  const isThrottled = interval.throttledShare > THROTTLED_SHARE;
  const atEase = !values.includes(undefined) && !isThrottled && stalled / 1e6 / seconds <= STALLED_SHARE;
  const steps = Math.round(seconds / policy.cpu.intervalSeconds);
  return {
    factor: atEase ? Math.max(history.factor * (1 - policy.cpu.maxDecrease) ** steps, smallestFactor(policy, policy.cpu)) : 1,
    averages: withValue(averages, interval.usedMillis, now, calmSeconds(policy)),
    tooLow: withValue(tooLow, isThrottled ? counters.limit ?? 0 : 0, now, lessonSeconds(policy)),
    interval,
    start: counters,
    last: counters,
  };
}

/** Whether two samples can be compared: one run, one size, the same counters, and none of them reset. */
function continues(last: Counters, next: Counters): boolean {
  const counts = (from?: number, to?: number): boolean => from === undefined || to === undefined ? from === to : to >= from;
  return last.run === next.run && last.limit === next.limit && last.request === next.request && follows(last.at, next.at)
    && next.values.every((value, index) => counts(last.values[index], value));
}

export function cpuLimitTarget(history: CpuHistory, container: ManagedContainer, now: number): Target {
  const target = targetOfLaw(history, container);
  const restart = raiseForRestart(container, now);
  return restart && restart.to > (target.raise?.to ?? 0) ? { settle: target.settle, raise: restart } : target;
}

/** Probes allow for a start at the declared limit. Climbing back by the law takes a minute or more, in which they kill it again. */
function raiseForRestart(container: ManagedContainer, now: number): Raise | undefined {
  const { policy, spec, applied = spec, declared, restartCount, crashLooping, startedAt } = container;
  const starts = startedAt === undefined ? crashLooping : restartCount > 0 && now - startedAt < calmSeconds(policy);
  const to = declared?.cpu.limit ?? 0;
  return starts && (applied.cpu.limit ?? to) < to ? { to, why: 'it is starting again' } : undefined;
}

function targetOfLaw(history: CpuHistory, { policy, spec, applied }: ManagedContainer): Target {
  const { averages, tooLow, interval, factor } = history;
  const size = spec.cpu.limit;
  const average = highest(averages);
  if (size === undefined || average === undefined) return {};

  // The law's steps down end where the average meets its target. Taking the highest average keeps noise from undoing them.
  const settle = Math.max(average, highest(tooLow) ?? 0) / policy.cpu.targetAverage;
  const target = { settle, lower: Math.max(settle, size * factor) };

  // Growth starts from the applied size, so that it does not pile up while the node defers it.
  const base = applied?.cpu.limit;
  if (!interval || !base) return target;
  const { usedMillis, throttledShare } = interval;
  const change = cpuChange(usedMillis, base, policy.cpu);
  if (throttledShare > THROTTLED_SHARE) {
    const step = Math.min(Math.max(change, throttledShare, GROWTH_BAND), policy.cpu.maxIncrease);
    return { settle, raise: { to: base * (1 + step), why: `it was throttled ${Math.round(throttledShare * 100)}% of the time` } };
  }
  if (cpuError(usedMillis, base, policy.cpu) <= GROWTH_BAND) return target;
  return { settle, raise: { to: base * (1 + change), why: `it uses ${Math.round(usedMillis)}m on average` } };
}
