import { mayTry, Backoff, stepShare } from './backoff';
import { Move, Resize } from './decision';
import { ManagedContainer, PodObservation } from './observation';
import { Proposal, resizeOf } from './resize';
import { awaits, isSettled, isTied, mapSize, roundUp, settingsOf } from './sizes';
import { Resource, Setting, SETTINGS } from '../../../src/rightsizing/model/policy';

/** The most pressing first: a limit kills or throttles, while a request only ranks the pod among its neighbours. */
const GROWTHS: readonly Move[] = ['memory-up', 'cpu-up', 'memory-request-up', 'cpu-request-up'];
const SHRINKS: readonly Move[] = ['memory-down', 'cpu-down'];
const IN_THE_WAY = 'it would hold up growth';

export interface Situation {
  readonly pod: PodObservation;

  /** The containers whose mode allows changes. */
  readonly resizable: readonly ManagedContainer[];
  readonly proposals: readonly Proposal[];
  readonly backoff: Backoff;
  readonly calm: number;

  /** Whether a resize has been waiting for a calm period. */
  readonly overdue: boolean;

  /** Whether a container still wants the CPU that it has asked for. */
  readonly wantsCpu: boolean;
  readonly now: number;
}

/**
 * Chooses the pod's next write. The kubelet applies all of a resize or none of it, so whatever could hold up growth is kept out of its
 * way: each kind of growth is written alone and holds back the less pressing ones, and shrinks wait until nothing else does.
 */
export function plan(situation: Situation): Resize | undefined {
  const { pod, overdue, wantsCpu } = situation;
  const infeasible = pod.pending === 'Infeasible' ? unapplied(situation, [...GROWTHS, ...SHRINKS], 'the node cannot apply it') : [];
  if (infeasible.length > 0) return withdraw(situation, infeasible);

  const deferred = (moves: readonly Move[], why: string): Proposal[] => pod.pending === 'Deferred' ? unapplied(situation, moves, why) : [];
  const abandoned = overdue && !wantsCpu ? deferred(['cpu-up', 'cpu-request-up'], 'less will do') : [];
  let awaitsGrowth = false;
  for (const [rank, move] of GROWTHS.entries()) {
    const lesser = deferred(GROWTHS.slice(rank + 1), IN_THE_WAY);
    const proposals = wanted(situation, move);
    const growth = proposals.length > 0 && resizeOf(pod, proposals, [...unapplied(situation, SHRINKS, IN_THE_WAY), ...lesser]);
    if (growth) return growth;
    awaitsGrowth = unapplied(situation, [move], '').length > 0;
    if (!awaitsGrowth) continue;
    abandoned.unshift(...lesser);
    break;
  }
  if (pod.inProgress === 'Error' && (overdue || awaitsGrowth)) {
    abandoned.push(...unapplied(situation, SHRINKS, 'the kubelet could not apply it'));
  }
  return withdraw(situation, abandoned) ?? shrink(situation);
}

function shrink(situation: Situation): Resize | undefined {
  const { pod, backoff } = situation;
  const settled = isSettled(pod);
  // Restoring also replaces growth that is still waiting.
  const [memory, cpu] = SHRINKS.map(move => wanted(situation, move)
    .filter(({ container }) => settled || container.policy.mode === 'restore'));
  const apart = memory.length > 0 && (backoff['memory-down'] ?? backoff['cpu-down']);
  return resizeOf(pod, apart ? memory : [...memory, ...cpu], []);
}

function withdraw({ pod, backoff, calm, now }: Situation, changes: readonly Proposal[]): Resize | undefined {
  return mayTry(backoff, 'withdraw', calm, now) ? resizeOf(pod, [], changes) : undefined;
}

/** The proposals of one kind that may be tried now, with their steps cut after failures. */
function wanted({ proposals, backoff, calm, now }: Situation, move: Move): Proposal[] {
  if (!mayTry(backoff, move, calm, now)) return [];
  const share = stepShare(backoff, move);
  return proposals.filter(proposal => proposal.move === move).map(({ container, resource, size, why }) => {
    const cut = mapSize(container.spec[resource], (from, setting) => {
      const to = size[setting] ?? from;
      if (to <= from) return Math.min(roundUp(resource, from + (to - from) * share), from);
      // Cut from the spec, the step would creep back to the whole, write by write, while the node has yet to apply it.
      const applied = Math.min(container.applied?.[resource][setting] ?? from, from);
      return Math.max(Math.min(roundUp(resource, applied + (to - applied) * share), to), from);
    });
    return { container, resource, move, why, size: share === 1 ? size : cut };
  });
}

/** Changes that take back what the spec asks for and the node has not applied. */
function unapplied({ pod, resizable }: Situation, moves: readonly Move[], why: string): Proposal[] {
  return resizable.flatMap(container => container.policy.resources.flatMap(resource => {
    const { spec, applied, policy } = container;
    const settingsByMove: Array<[Move, readonly Setting[]]> = [[`${resource}-down`, SETTINGS], ...growthsOf(pod, container, resource)];
    return settingsByMove.filter(([move]) => moves.includes(move)).flatMap(([move, settings]) => {
      const [direction, pick] = SHRINKS.includes(move) ? ['down', Math.max] as const : ['up', Math.min] as const;
      if (!awaits(container, resource, direction, settings)) return [];
      const size = mapSize(spec[resource], (amount, setting) => settings.includes(setting) && settingsOf(policy.mode).includes(setting)
        ? pick(amount, applied?.[resource][setting] ?? amount)
        : amount);
      return { container, resource, move, why, size };
    });
  }));
}

function growthsOf(pod: PodObservation, container: ManagedContainer, resource: Resource): Array<[Move, readonly Setting[]]> {
  if (isTied(pod, container, resource)) return [[`${resource}-up`, SETTINGS]];
  return [[`${resource}-up`, ['limit']], [`${resource}-request-up`, ['request']]];
}
