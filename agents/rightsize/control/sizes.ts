import { ContainerObservation, ManagedContainer, PodObservation, Sizes } from './observation';
import { MIB, showMebibytes } from '../../../src/kube/quantity';
import { Mode, Resource, RESOURCES, Setting, SETTINGS } from '../../../src/rightsizing/model/policy';
import { Size } from '../../../src/rightsizing/model/qos';

/** What a mode looks after. */
export function settingsOf(mode: Mode): readonly Setting[] {
  return mode === 'requests' ? ['request'] : SETTINGS;
}

/** The step in which sizes are written. */
export const UNIT = { memory: MIB, cpu: 1 };

/** A runtime may report a size rounded to the kernel's pages or CPU shares. */
const ROUNDING = { memory: 65_536, cpu: 1 };

export function roundUp(resource: Resource, amount: number): number {
  // Floating-point dust must not cost a whole unit.
  return Math.max(Math.ceil(amount / UNIT[resource] - 1e-9), 0) * UNIT[resource];
}

export function showRounded(resource: Resource, amount: number): string {
  return resource === 'memory' ? showMebibytes(amount) : `${amount}m`;
}

/** Changes a size's request and limit. One that is absent or zero stays so: adding it could change the QoS class. */
export function mapSize({ request, limit }: Size, change: (amount: number, setting: Setting) => number): Size {
  return { request: request && change(request, 'request'), limit: limit && change(limit, 'limit') };
}

/** Whether the request follows the limit, and has no law of its own. */
export function isTied(pod: PodObservation, { declared, spec, policy }: ManagedContainer, resource: Resource): boolean {
  const { limit, request } = (declared ?? spec)[resource];
  return pod.qos === 'Guaranteed' || (policy.mode !== 'requests' && limit !== undefined && request === limit);
}

export function lowestLimit(pod: PodObservation, { spec }: ContainerObservation, resource: Resource): number {
  return resource === 'memory' && !pod.canLowerMemoryLimit ? spec.memory.limit ?? 0 : 0;
}

export function sameSize(left: Size, right: Size): boolean {
  return left.request === right.request && left.limit === right.limit;
}

export function sameSizes(left: Sizes, right: Sizes): boolean {
  return RESOURCES.every(resource => sameSize(left[resource], right[resource]));
}

export function exceeds(left: Size, right: Size, tolerance: number = 0, settings: readonly Setting[] = SETTINGS): boolean {
  return settings.some(setting => (left[setting] ?? -Infinity) > (right[setting] ?? Infinity) + tolerance);
}

/** Whether the spec asks for more (`up`) or less (`down`) than the node has applied. */
export function awaits(
  { spec, applied }: Pick<ContainerObservation, 'spec' | 'applied'>,
  resource: Resource,
  direction: 'up' | 'down',
  only?: readonly Setting[],
): boolean {
  if (!applied) return false;
  const [more, less] = direction === 'up' ? [spec, applied] : [applied, spec];
  return exceeds(more[resource], less[resource], ROUNDING[resource], only);
}

/** Whether the node is known to have applied all that the spec asks for. */
export function isSettled({ pending, inProgress, containers }: PodObservation): boolean {
  return !pending && !inProgress && containers.every(container => container.runsToCompletion
    || (container.applied && RESOURCES.every(resource => !awaits(container, resource, 'up') && !awaits(container, resource, 'down'))));
}
