import { Field } from '../../../kube/field';
import { MIB, parseQuantity } from '../../../kube/quantity';
import { show } from '../../../kube/wording';
import { ContainerSize, quantityOf, Recommendation, Resource } from '../../../rightsizing/model/recommendation';

export type Side = 'requests' | 'limits';

/** One value to write below a container's `resources`. */
export interface Setting {
  readonly side: Side;
  readonly resource: Resource;
  readonly quantity: string;
}

/** Why a recommendation cannot be written. It follows the container's name, and says what to do. */
export type Obstacle = string;

const KEYS = {
  cpu: { requests: 'cpuCores', limits: 'cpuLimitCores' },
  memory: { requests: 'memoryBytes', limits: 'memoryLimitBytes' },
} as const;

export const SIDES: readonly Side[] = ['requests', 'limits'];
export const RESOURCES: readonly Resource[] = ['cpu', 'memory'];

/** A difference within either bound is not worth a rollout. */
const SMALL_SHARE = 0.1;
const SMALL_AMOUNT = { cpu: 0.005, memory: 8 * MIB };

export function amountIn(size: ContainerSize, side: Side, resource: Resource): number | undefined {
  return size[KEYS[resource][side]];
}

export function isNear(resource: Resource, declared: number | undefined, wanted: number | undefined): boolean {
  if (declared === undefined || wanted === undefined) return declared === wanted;
  return Math.abs(wanted - declared) <= Math.max(SMALL_SHARE * declared, SMALL_AMOUNT[resource]);
}

/** A size as a manifest would declare it. */
export function resourcesOf(size: ContainerSize): Field {
  const amounts = (side: Side): object => Object.fromEntries(RESOURCES.map(resource => [resource, amountIn(size, side, resource)]));
  return Field.of({ requests: amounts('requests'), limits: amounts('limits') });
}

/**
 * What to write into the declared resources. It is measured against them and not against what runs,
 * so that nothing is left to write the second time, whether or not the first was applied.
 */
export function settingsFor(recommendation: Recommendation, declared: Field): Setting[] | Obstacle {
  const results = RESOURCES.map(resource => settingsOf(resource, recommendation, declared));
  return results.find(result => typeof result === 'string') ?? (results as Setting[][]).flat();
}

function settingsOf(resource: Resource, { current, recommended, reasons }: Recommendation, declared: Field): Setting[] | Obstacle {
  const wanted = (side: Side): number | undefined => amountIn(recommended, side, resource);
  const running = (side: Side): number | undefined => amountIn(current, side, resource);
  const written = (side: Side): number | undefined => parseQuantity(declared.get(side, resource).value);
  const moving = SIDES.filter(side => wanted(side) !== undefined && wanted(side) !== running(side));
  if (moving.length === 0) return [];
  const odd = SIDES.map(side => declared.get(side, resource)).find(field => field.exists && parseQuantity(field.value) === undefined);
  if (odd) return `has ${show(odd.value)} for its ${resource}, which is no quantity; set the size where that comes from`;

  // A lone limit is also the request, and what is not declared comes from a LimitRange.
  const before = {
    requests: written('requests') ?? written('limits') ?? running('requests'),
    limits: written('limits') ?? running('limits'),
  };
  const wasKilled = reasons.some(reason => reason.resource === resource && reason.code === 'oom-killed');
  const needsMore = wasKilled && moving.some(side => (wanted(side) ?? 0) > (before[side] ?? 0));
  if (!needsMore && moving.every(side => isNear(resource, before[side], wanted(side)))) return [];

  const after = { ...before, ...Object.fromEntries(moving.map(side => [side, wanted(side)])) };
  const changesClass = (before.requests === before.limits) !== (running('requests') === running('limits'))
    || (after.requests === after.limits) !== (wanted('requests') === wanted('limits'));
  if (changesClass || (after.requests ?? 0) > (after.limits ?? Infinity)) {
    return `declares a ${resource} request and limit that are not those of its pods; apply them, and run this again`;
  }
  // A request that is left out follows the limit: that is right only where it did so before and should go on.
  const follows = written('requests') === undefined && (written('limits') !== undefined || moving.includes('limits'));
  const setsRequest = follows ? written('limits') === undefined || after.requests !== after.limits : after.requests !== before.requests;
  return SIDES.filter(side => side === 'requests' ? setsRequest : after.limits !== before.limits)
    .map(side => ({ side, resource, quantity: quantityOf(resource, after[side] as number) }));
}
