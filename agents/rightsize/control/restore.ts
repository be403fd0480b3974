import { MemoryHistory } from './memory';
import { ManagedContainer, PodObservation } from './observation';
import { recentNeed } from './peaks';
import { Subject } from './proposals';
import { Proposal } from './resize';
import { exceeds, isTied, mapSize, showRounded, UNIT } from './sizes';
import { totalOf, Usage, usageOf } from './usage';
import { qosClassOf } from '../../../src/rightsizing/model/qos';

/** The declared limit is the owner's choice, so it needs to leave only this much room, and not the policy's headroom. */
const MARGIN = 1.05;

/** Why a memory limit cannot fall back to the declared one. */
export interface RestoreBlock {
  /** Unset while there is only too little data. */
  readonly why?: string;

  /** The page cache that is in the way, if nothing else is. */
  readonly cacheBytes?: number;
}

export function obstacleToRestore(
  history: MemoryHistory,
  container: ManagedContainer,
  { pod, leftover, watchedEnough }: { pod: PodObservation; leftover?: Usage; watchedEnough: boolean },
): RestoreBlock | undefined {
  const declared = container.declared?.memory.limit;
  if (declared === undefined || declared >= (container.spec.memory.limit ?? 0)) return undefined;
  if (!pod.canLowerMemoryLimit) return { why: 'Kubernetes 1.33 cannot lower a memory limit' };
  if (declared >= (container.applied?.memory.limit ?? Infinity)) return undefined;
  if (history.kills.highestLimit >= declared) return { why: 'it was OOM-killed with at least that much' };

  const usage = usageOf(container.sample);
  const need = recentNeed(history.peaks);
  if (!watchedEnough || !usage || !leftover || need === undefined) return {};
  if (need * MARGIN > declared) return { why: `it recently held ${showRounded('memory', need)} that cannot be reclaimed` };
  const cacheBytes = totalOf(usage) + totalOf(leftover) - declared / MARGIN;
  return cacheBytes > 0 ? { why: 'its page cache does not fit', cacheBytes } : undefined;
}

/** The next step back to the declared size: first up, then down. */
export function restoringProposal({ pod, container, resource }: Subject, blocked: boolean): Proposal | undefined {
  const spec = container.spec[resource];
  const { limit: declaredLimit, request: declaredRequest } = container.declared?.[resource] ?? {};
  const limit = spec.limit && (blocked ? spec.limit : declaredLimit || spec.limit);
  const request = pod.qos === 'Guaranteed' ? limit : spec.request && Math.min(declaredRequest || spec.request, limit || Infinity);
  // A template that has become Guaranteed since cannot be matched exactly.
  const oneUnitShort = limit === spec.limit && request === limit && spec.request === (limit ?? 0) - UNIT[resource];
  if (pod.qos === 'Burstable' && oneUnitShort && wouldBeGuaranteed(pod)) return undefined;

  const size = { request, limit };
  const why = 'that is the declared size';
  if (!exceeds(size, spec)) return exceeds(spec, size) ? { container, resource, move: `${resource}-down`, size, why } : undefined;
  const withLimit = exceeds(size, spec, 0, ['limit']) || isTied(pod, container, resource);
  const move: Proposal['move'] = withLimit ? `${resource}-up` : `${resource}-request-up`;
  return { container, resource, move, size: mapSize(spec, (amount, setting) => Math.max(amount, size[setting] ?? 0)), why };
}

function wouldBeGuaranteed({ containers }: PodObservation): boolean {
  const sizes = containers.map(({ spec, declared, policy }) => policy && declared ? declared : spec);
  return qosClassOf(sizes.flatMap(({ memory, cpu }) => [memory, cpu])) === 'Guaranteed';
}
