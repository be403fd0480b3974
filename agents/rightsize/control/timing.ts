import { calmSeconds, ContainerPolicy } from '../../../src/rightsizing/model/policy';

/** Samples further apart than this say nothing about the time between them. Counters bridge more than readings of memory do. */
const GAP_SECONDS = { memory: 10, counters: 60 };

/** A timer that fires a little early must not stretch an interval by a whole sample. */
const JITTER_SECONDS = 0.25;

/** How long to remember that a size was too small: an hour by default. */
export function lessonSeconds(policy: ContainerPolicy): number {
  return 12 * calmSeconds(policy);
}

/** Whether a sample directly follows another, and the clock has not been set back. */
export function follows(earlier: number, now: number, what: keyof typeof GAP_SECONDS = 'counters'): boolean {
  return now >= earlier && now - earlier <= GAP_SECONDS[what];
}

/** For waits that delay growth, which a clock that is set back must not prolong. */
export function elapsed(since: number, now: number): number {
  return Math.abs(now - since);
}

export function intervalEnded(since: number, now: number, intervalSeconds: number): boolean {
  return now - since >= intervalSeconds - JITTER_SECONDS;
}

/** Steps that were not written add up, but to no more than one calm period holds. */
export function smallestFactor(policy: ContainerPolicy, law: { maxDecrease: number; intervalSeconds: number }): number {
  return (1 - law.maxDecrease) ** Math.max(1, calmSeconds(policy) / law.intervalSeconds);
}
