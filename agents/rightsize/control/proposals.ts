import { ManagedContainer, PodObservation } from './observation';
import { Proposal } from './resize';
import { exceeds, isTied, lowestLimit, mapSize, roundUp, settingsOf } from './sizes';
import { Targets, DEAD_BAND } from './targets';
import { boundsOf, Resource, Setting } from '../../../src/rightsizing/model/policy';
import { Size } from '../../../src/rightsizing/model/qos';

/** One resource of one container, and what its law makes of it. */
export interface Subject {
  readonly pod: PodObservation;
  readonly container: ManagedContainer;
  readonly resource: Resource;
  readonly targets: Targets;
}

export interface Leeway {
  readonly mayShrink: boolean;
  readonly mayPassDeclared: boolean;
}

/** Turns targets into the sizes that the mode, the bounds and the dead band allow. Growth comes first. */
export function proposalsOf(subject: Subject, { mayShrink, mayPassDeclared }: Leeway): Proposal[] {
  const { mode } = subject.container.policy;
  if (mode === 'recommend') return [];
  const givenBack = mode === 'requests' ? declaredLimit(subject) : [];
  if (mode === 'requests' && subject.pod.qos === 'Guaranteed') return givenBack;
  const grown = [...givenBack, ...growth(subject, mayPassDeclared)];
  return grown.length === 0 && mayShrink ? shrink(subject) : grown;
}

/** A limit that an earlier mode lowered would have nothing left to raise it. */
function declaredLimit({ container, resource }: Subject): Proposal[] {
  const { request, limit = Infinity } = container.spec[resource];
  const declared = container.declared?.[resource].limit ?? 0;
  if (limit >= declared) return [];
  return [{ container, resource, move: `${resource}-up`, size: { request, limit: declared }, why: 'limits are no longer managed' }];
}

function growth(subject: Subject, mayPassDeclared: boolean): Proposal[] {
  const { container, resource, targets } = subject;
  const spec = container.spec[resource];
  const size = resized(subject, (amount, setting) => {
    const declared = container.declared?.[resource][setting] ?? 0;
    const { min, max = amount } = bounds(subject, setting);
    const raised = Math.min(roundUp(resource, targets[setting].raise?.to ?? 0), max, mayPassDeclared ? Infinity : declared);
    // The minimum must not inflate a container that was declared smaller.
    return Math.max(amount, Math.min(min, declared), raised);
  });
  const proposal = (move: Proposal['move'], setting: Setting, to: Size): Proposal[] =>
    exceeds(to, spec) ? [{ container, resource, move, size: to, why: targets[setting].raise?.why ?? 'its policy allows no less' }] : [];
  if (isTied(subject.pod, container, resource)) return proposal(`${resource}-up`, 'limit', size);
  // Only a request needs room on the node, so the limit does not wait for it.
  return [
    ...proposal(`${resource}-up`, 'limit', { ...spec, limit: size.limit }),
    ...nearlyAtLimit(spec, resource) ? [] : proposal(`${resource}-request-up`, 'request', { ...spec, request: size.request }),
  ];
}

function shrink(subject: Subject): Proposal[] {
  const { container, resource, targets } = subject;
  const size = resized(subject, (amount, setting) => {
    const { lower, raise, settle = 0 } = targets[setting];
    const { min, max } = bounds(subject, setting);
    // Without a maximum, or with one below the need, there would be no way back up.
    if (lower === undefined || raise || max === undefined || settle > max) return amount;
    const lowered = Math.max(roundUp(resource, lower), min);
    return lowered <= amount * (1 - Math.min(DEAD_BAND, container.policy[resource].maxDecrease)) ? lowered : amount;
  });
  return exceeds(container.spec[resource], size) ? [{ container, resource, move: `${resource}-down`, size, why: 'it needs less' }] : [];
}

function bounds({ container: { policy, spec, declared }, resource }: Subject, setting: Setting): { min: number; max?: number } {
  const asked = declared?.[resource][setting];
  const { min, max } = boundsOf(policy, resource, asked);
  const isKept = policy.keptAtDeclared[resource].includes(setting);
  return { min: isKept ? asked ?? spec[resource][setting] ?? min : roundUp(resource, min), max };
}

/** Changes what the mode looks after, and keeps the request in step with the limit. */
function resized(subject: Subject, change: (amount: number, setting: Setting) => number): Size {
  const { pod, container, resource } = subject;
  const spec = container.spec[resource];
  const size = mapSize(spec, (amount, setting) => settingsOf(container.policy.mode).includes(setting) ? change(amount, setting) : amount);
  if (!size.limit) return size;
  const limit = Math.max(size.limit, lowestLimit(pod, container, resource));
  if (isTied(pod, container, resource)) return { limit, request: limit === spec.limit ? spec.request : limit };
  return { limit, request: size.request && Math.min(size.request, limit) };
}

/** A request just under its limit may be there to keep the QoS class, and has no room worth a write. */
function nearlyAtLimit({ request = 0, limit = Infinity }: Size, resource: Resource): boolean {
  return roundUp(resource, request + 1) >= limit;
}
