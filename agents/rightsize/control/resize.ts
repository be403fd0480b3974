import { Move, Resize } from './decision';
import { ContainerObservation, ManagedContainer, PodObservation, Sizes } from './observation';
import { lowestLimit, mapSize, sameSize, sameSizes, showRounded, UNIT } from './sizes';
import { boundsOf, resizes, Resource, SETTINGS } from '../../../src/rightsizing/model/policy';
import { qosClassOf, Size } from '../../../src/rightsizing/model/qos';

/** A new size for one resource of one container, with the move that it makes or takes back. */
export interface Proposal {
  readonly container: ManagedContainer;
  readonly resource: Resource;
  readonly move: Move;
  readonly size: Size;
  readonly why: string;
}

/** Puts changes together as one write that the API server accepts, unless nothing is left of them. */
export function resizeOf(pod: PodObservation, made: readonly Proposal[], undone: readonly Proposal[]): Resize | undefined {
  if (made.length + undone.length === 0) return undefined;
  const sizes = new Map<ContainerObservation, Sizes>(pod.containers.map(container => [container, container.spec]));
  const sizesOf = (container: ContainerObservation): Sizes => sizes.get(container) ?? container.spec;
  const set = ({ container, resource }: Proposal, size: Size): void => {
    sizes.set(container, { ...sizesOf(container), [resource]: size });
  };

  // Each change moves only what it names, and growth never ends below a shrink that is taken back.
  for (const change of [...undone, ...made]) {
    const { container, resource, size } = change;
    set(change, legal(change, mapSize(sizesOf(container)[resource], (amount, setting) => {
      const [from = amount, to = amount] = [container.spec[resource][setting], size[setting]];
      if (to === from) return amount;
      return amount > from ? Math.max(amount, to) : to;
    }), pod));
  }

  if (pod.qos === 'Burstable' && qosClassOf([...sizes.values()].flatMap(({ memory, cpu }) => [memory, cpu])) === 'Guaranteed') {
    // The class cannot change, so a request that was below its limit stays just below.
    const change = [...made, ...undone].find(({ container: { spec }, resource }) => spec[resource].request !== spec[resource].limit);
    const limit = change && sizesOf(change.container)[change.resource].limit;
    if (!change || !limit || limit <= UNIT[change.resource]) return undefined;
    set(change, justApart(change, limit));
  }

  const takesEffect = ({ container, resource }: Proposal): boolean => !sameSize(sizesOf(container)[resource], container.spec[resource]);
  const [moves, undoes] = [made, undone].map(changes => changes.filter(takesEffect));
  const changed = pod.containers.filter(container => !sameSizes(sizesOf(container), container.spec));
  if (changed.length === 0) return undefined;

  const distinct = (changes: Proposal[]): Move[] => [...new Set(changes.map(({ move }) => move))];
  const described = [...moves, ...undoes].filter((change, index, all) =>
    all.findIndex(({ container, resource }) => container === change.container && resource === change.resource) === index);
  return {
    containers: changed.map(container => ({ name: container.name, sizes: sizesOf(container) })),
    moves: moves.length > 0 ? distinct(moves) : ['withdraw'],
    undoes: distinct(undoes),
    urgent: changed.some(container => (sizesOf(container).memory.limit ?? 0) > (container.spec.memory.limit ?? 0)),
    reason: reasonFor(moves),
    message: described.map(change => describe(change, sizesOf(change.container)[change.resource])).join('; '),
  };
}

function legal({ container, resource }: Proposal, size: Size, pod: PodObservation): Size {
  const limit = size.limit && Math.max(size.limit, lowestLimit(pod, container, resource));
  if (!limit) return size;
  return { limit, request: pod.qos === 'Guaranteed' ? limit : size.request && Math.min(size.request, limit) };
}

/** The request gives way, unless that would take it below the minimum. */
function justApart({ container: { policy, spec }, resource }: Proposal, limit: number): Size {
  const unit = UNIT[resource];
  const limitGivesWay = resizes(policy) && limit - unit < boundsOf(policy, resource, undefined).min
    && limit < (spec[resource].limit ?? 0) && limit <= (spec[resource].request ?? 0);
  return limitGivesWay ? { limit: limit + unit, request: limit } : { limit, request: limit - unit };
}

function reasonFor(made: readonly Proposal[]): Resize['reason'] {
  if (made.length === 0) return 'ResizeWithdrawn';
  if (made.every(({ container }) => container.policy.mode === 'restore')) return 'Restored';
  return made[0].move.endsWith('up') ? 'Grown' : 'Shrunk';
}

function describe({ container, resource, why }: Proposal, size: Size): string {
  const before = container.spec[resource];
  const steps = SETTINGS.filter(setting => size[setting] !== before[setting])
    .map(setting => `${setting} ${showRounded(resource, before[setting] ?? 0)} to ${showRounded(resource, size[setting] ?? 0)}`);
  return `${container.name}: ${resource} ${steps.join(' and ')}, because ${why}`;
}
