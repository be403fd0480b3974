import { Assessment } from './container';
import { Reclaim } from './decision';
import { cacheMargin, peakFloor } from './memory';
import { PodObservation } from './observation';
import { awaits } from './sizes';
import { DEAD_BAND } from './targets';
import { totalOf, Usage, usageOf } from './usage';
import { MIB } from '../../../src/kube/quantity';

/** The writes to `memory.reclaim` that are due. */
export function reclaimsOf(assessments: readonly Assessment[], pod: PodObservation, leftover: Usage | undefined): Reclaim[] {
  const reclaims: Reclaim[] = assessments.map(each => ({ container: each.container.name, bytes: excessCache(each) }));
  if (leftover) reclaims.push({ bytes: excessLeftover(assessments, pod, leftover) });
  return reclaims.filter(({ bytes }) => bytes >= MIB / 4).map(reclaim => ({ ...reclaim, bytes: Math.floor(reclaim.bytes) }));
}

function excessCache({ container, state, obstacle }: Assessment): number {
  const usage = usageOf(container.sample);
  const { policy, applied } = container;
  if (!usage || !policy.reclaim) return 0;
  if (obstacle?.cacheBytes) return Math.min(obstacle.cacheBytes + MIB, usage.cache);

  const { probe } = state.memory;
  if (!probe) return 0;
  // Once the working set is found, cache is held there only until the limit has come down to do that itself.
  const goal = (usage.unreclaimable + probe.keepBytes) * cacheMargin(policy);
  const arrived = goal >= (applied?.memory.limit ?? 0) * (1 - 2 * DEAD_BAND) && !awaits(container, 'memory', 'down');
  return probe.restsUntil !== undefined && arrived ? 0 : usage.cache - probe.keepBytes;
}

/** The cache of ended runs can be reached only through the pod's cgroup, which takes from every container, so all must allow it. */
function excessLeftover(assessments: readonly Assessment[], pod: PodObservation, leftover: Usage): number {
  const running = pod.containers.filter(container => !container.runsToCompletion);
  if (assessments.length < running.length || !assessments.every(({ mayReclaim }) => mayReclaim)) return 0;
  const verdicts = assessments.map(({ state }) => state.memory.pressure.verdict);
  const hurts = verdicts.some(verdict => verdict?.stalled || verdict?.refaulted)
    || assessments.some(({ state: { memory: { pressure, probe } } }) => !pressure.last || pressure.factor >= 1 || probe?.strikes);
  if (hurts || !verdicts[0] || !assessments.some(each => isInTheWay(leftover, each))) return 0;
  const step = Math.min(...assessments.map(({ container }) => container.policy.memory.maxDecrease));
  return Math.min(leftover.cache, step * (pod.sample?.currentBytes ?? 0));
}

function isInTheWay(leftover: Usage, { container: { policy, sample }, state }: Assessment): boolean {
  const own = sample?.currentBytes ?? 0;
  const floor = Math.max(peakFloor(state.memory, policy) ?? Infinity, policy.memory.minBytes);
  return leftover.cache > own * DEAD_BAND && (own + totalOf(leftover)) * cacheMargin(policy) > floor;
}
