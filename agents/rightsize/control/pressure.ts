import { memoryChange } from './laws';
import { ManagedContainer } from './observation';
import { follows, intervalEnded, smallestFactor } from './timing';

const PAGE_BYTES = 4096;

/** Refaults of less than this share of a container's memory in one interval are background noise. */
const REFAULT_SHARE = 0.005;

/** Stalls of a container that uses less than this share of its limit have another cause. */
const BINDING_SHARE = 0.9;

/** The pressure law, run on one container. */
export interface Pressure {
  /** The product of the law's steps since the memory size last changed. */
  readonly factor: number;
  readonly start?: Counters;
  readonly last?: Counters;

  /** What the interval showed, if this sample ended one. */
  readonly verdict?: Verdict;
}

export interface Verdict {
  readonly stalled: boolean;
  readonly refaulted: boolean;
}

interface Counters {
  readonly at: number;
  readonly run: number;
  readonly stallMicros: number;
  readonly refaults: number;
}

export const NO_PRESSURE: Pressure = { factor: 1 };

export function watchPressure({ factor, start, last }: Pressure, container: ManagedContainer, now: number): Pressure {
  const { policy, sample, restartCount: run } = container;
  const { memoryStallMicros: stallMicros, refaultedPages: refaults, currentBytes } = sample ?? {};
  if (stallMicros === undefined || refaults === undefined || currentBytes === undefined) return NO_PRESSURE;

  const counters = { at: now, run, stallMicros, refaults };
  const continues = last?.run === run && follows(last.at, now, 'memory') && stallMicros >= last.stallMicros && refaults >= last.refaults;
  if (!start || !continues) return { factor: 1, start: counters, last: counters };

  const change = memoryChange(stallMicros - start.stallMicros, policy.memory);
  const stalled = change > 0;
  if (!stalled && !intervalEnded(start.at, now, policy.memory.intervalSeconds)) return { factor, start, last: counters };

  const refaulted = (refaults - start.refaults) * PAGE_BYTES > currentBytes * REFAULT_SHARE;
  // Streaming through files also stalls at the limit, but more room helps only if evicted pages are wanted again.
  const starved = refaulted && currentBytes >= (container.applied?.memory.limit ?? Infinity) * BINDING_SHARE;
  const next = stalled
    ? Math.min(Math.max(factor, 1) * (starved ? 1 + change : 1), 1 + policy.memory.maxIncrease)
    : Math.max(factor * (1 + change), smallestFactor(policy, policy.memory));
  return { factor: next, start: counters, last: counters, verdict: { stalled, refaulted } };
}
