import { follows } from './timing';
import { DAY_SECONDS } from '../../../src/rightsizing/model/policy';

/** Today and the seven days before it, so that a weekly peak is still known when it comes again. */
const DAYS = 8;

/** What a container used, in bytes and millicores. */
export interface Use {
  /** Its working set. */
  readonly memory: number;

  /** Its mean over an hour. */
  readonly cpu: number;
}

/** The highest use of one day in UTC. */
export interface Day extends Use {
  /** Days since the epoch. */
  readonly day: number;
  readonly watchedSeconds: number;
}

/** What one container of a workload has used, over all its pods. Merging takes the higher figure, so nodes can do it in any order. */
export interface History {
  readonly days: readonly Day[];

  /** The time of the last reading. Pods that run side by side do not make a history longer. */
  readonly until: number;
}

export const NO_HISTORY: History = { days: [], until: 0 };

export function withUse(history: History, use: Use, now: number): History {
  const day = Math.floor(now / DAY_SECONDS);
  const watched = history.days.find(each => each.day === day)?.watchedSeconds ?? 0;
  const watchedSeconds = watched + (follows(history.until, now) ? now - history.until : 0);
  return merged(history, { days: [{ day, watchedSeconds, ...use }], until: now }, now);
}

/** It drops the days that are too old, and those that a wrong clock put in the future. */
export function merged(left: History, right: History, now: number): History {
  const today = Math.floor(now / DAY_SECONDS);
  const days = new Map<number, Day>();
  for (const next of [...left.days, ...right.days]) {
    const { day } = next;
    if (day <= today - DAYS || day > today + 1) continue;
    const known = days.get(day);
    days.set(day, known ? { day, watchedSeconds: Math.max(known.watchedSeconds, next.watchedSeconds), ...peakOf([known, next]) } : next);
  }
  return { days: [...days.values()], until: Math.min(Math.max(left.until, right.until), now) };
}

export function peakOf(uses: readonly Use[]): Use {
  return {
    memory: uses.reduce((most, { memory }) => Math.max(most, memory), 0),
    cpu: uses.reduce((most, { cpu }) => Math.max(most, cpu), 0),
  };
}

export function watchedSecondsOf({ days }: History): number {
  return days.reduce((sum, { watchedSeconds }) => sum + watchedSeconds, 0);
}
