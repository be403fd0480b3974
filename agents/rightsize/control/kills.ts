import { ManagedContainer } from './observation';
import { calmSeconds } from '../../../src/rightsizing/model/policy';

/** The cgroup's counter and the pod's status tell of one kill at different times. */
const SAME_KILL_SECONDS = 10;

export interface Kill {
  readonly at: number;

  /** The memory limit that was in force. */
  readonly limit: number;
}

/** A container's OOM kills. */
export interface Kills {
  readonly latest?: Kill;

  /** The highest limit under which it was killed. */
  readonly highestLimit: number;

  /** Runs that were killed, since the last that lasted a calm period. */
  readonly inARow: number;

  /** Whether one of those had less than the declared limit. */
  readonly whileLowered: boolean;
  readonly counter?: { readonly run: number; readonly kills: number };
  readonly lastEnd?: number;

  /** When the counter showed a kill that the status has not told of yet. */
  readonly countedAt?: number;
}

export const NO_KILLS: Kills = { highestLimit: 0, inARow: 0, whileLowered: false };

export function watchKills(kills: Kills, container: ManagedContainer, now: number): Kills {
  const { sample, restartCount, lastTermination: end, startedAt, policy } = container;
  const calm = calmSeconds(policy);
  const lasted = startedAt !== undefined && now - startedAt >= calm;

  // The counter also shows the kill of a child process, which ends no run.
  const counter = sample?.oomKills === undefined ? kills.counter : { run: restartCount, kills: sample.oomKills };
  const counted = counter !== undefined && counter.run === kills.counter?.run && counter.kills > kills.counter.kills;
  const ended = end !== undefined && end.oomKilled && end.finishedAt !== kills.lastEnd && !lasted;
  const known = ended && Math.abs(end.finishedAt - (kills.countedAt ?? Infinity)) <= SAME_KILL_SECONDS;

  const limit = container.applied?.memory.limit ?? container.spec.memory.limit;
  const killed = limit !== undefined && (counted || (ended && !known));
  const latest = killed ? { at: now, limit } : kills.latest;
  const lowered = ended && latest !== undefined && latest.limit < (container.declared?.memory.limit ?? 0);
  return {
    latest,
    highestLimit: Math.max(kills.highestLimit, latest?.limit ?? 0),
    inARow: lasted ? 0 : Math.max(kills.inARow + Number(ended), container.crashLooping && end?.oomKilled ? 2 : 0),
    whileLowered: !lasted && (kills.whileLowered || lowered),
    counter,
    countedAt: ended ? undefined : counted ? now : kills.countedAt,
    lastEnd: end?.finishedAt ?? kills.lastEnd,
  };
}
