import { CgroupVersion } from './cgroups/tree';
import { HorizontalAutoscaler, scales } from './cluster/autoscalers';
import { Facts } from './cluster/facts';
import { Answer } from './cluster/lookups';
import { declaredSizes, evidentOrigin, needsDefaults, Origin, Workload } from './cluster/owners';
import { Container, Pod } from './cluster/pod';
import { Sizes } from './control';
import {
  contests, horizontalConflict, Obstacle, obstacleToMeasuring, obstacleToResizing, systemConflict, Term, Terms, verticalConflict,
} from './obstacles';
import { withFixedHeap } from '../../src/rightsizing/model/fixed-heap';
import { Order, orderFor, Orders, policyFor } from '../../src/rightsizing/model/orders';
import { calmSeconds, ContainerPolicy, DEFAULT_POLICY, Mode, resizes, RESOURCES } from '../../src/rightsizing/model/policy';

/** How old the lists of autoscalers and LimitRanges may be. Within these bounds, they are read between any two shrinks. */
const LIST_AGE_SECONDS = { least: 30, most: 300 };

export interface Sized {
  readonly kind: 'sized';
  readonly workload: Workload;
  readonly mode: Mode;
  readonly terms: Terms;

  /** The containers that the policy covers and the template lacks. */
  readonly injected: readonly string[];
  readonly canLowerMemoryLimit: boolean;

  /** Why it is being restored, against its policy. */
  readonly obstacle?: Obstacle;
}

interface Skipped {
  readonly kind: 'skipped';
  readonly obstacle: Obstacle;
}

/** What is to be done with a pod. It is `undecided` while the cluster has yet to answer. */
export type Eligibility = Sized | Skipped | { readonly kind: 'undecided' | 'not-enrolled' };

export interface Surroundings {
  readonly orders: Orders;
  readonly facts: Facts;
  readonly cgroups: CgroupVersion;
}

export function eligibilityOf(pod: Pod, { orders, facts, cgroups }: Surroundings): Eligibility {
  const origin = facts.originOf(pod);
  if (!origin.value && !origin.failure) return { kind: 'undecided' };
  const order = orderFor(orders, { ...pod, workload: (origin.value ?? evidentOrigin(pod)).workload });
  if (!order && pod.containers.every(({ written }) => written.length === 0)) return { kind: origin.value ? 'not-enrolled' : 'undecided' };
  if (!origin.value) return lacking(origin);
  if (order && !order.policy) return skipped({ reason: 'UnusablePolicy', message: order.fault ?? '' });

  const obstacle = obstacleToMeasuring(pod, cgroups);
  return obstacle ? skipped(obstacle) : eligibilityUnder(order, pod, origin.value, facts);
}

/** Without an order, the pod has left its policy. */
function eligibilityUnder(order: Order | undefined, pod: Pod, origin: Origin, facts: Facts): Eligibility {
  const mode = order?.policy?.mode ?? 'restore';
  const running = pod.containers.filter(({ runsToCompletion }) => !runsToCompletion).map(container => ({
    container,
    policy: order && policyFor(order, container.name),
    // A pod without a template is never resized, so it still has the size that it was given.
    template: origin.template ? origin.template.get(container.name) : container.spec,
  }));
  const calms = running.flatMap(({ policy }) => policy ? calmSeconds(policy) : []);
  const maxAge = Math.max(LIST_AGE_SECONDS.least, Math.min(LIST_AGE_SECONDS.most, ...calms));

  const none = { value: [] };
  const server = facts.serverVersion();
  const lacksDefaults = running.some(({ container, template }) => template && needsDefaults(template, container.spec));
  const defaults = lacksDefaults ? facts.defaultsIn(pod.namespace, maxAge) : none;
  const vertical = order && mode !== 'recommend' ? facts.verticalAutoscalersIn(pod.namespace, maxAge) : none;
  // Restoring gives an HPA back the request that its target was chosen for.
  const horizontal = mode === 'restore' ? none : facts.horizontalAutoscalersIn(pod.namespace, maxAge);
  if (!server.value || !defaults.value || !vertical.value || !horizontal.value) return lacking(server, defaults, vertical, horizontal);

  const scalers = horizontal.value.filter(each => scales(each, [origin.workload, pod.controller]));
  const known = running.flatMap(({ container, policy, template }) =>
    template ? [{ container, policy, declared: declaredSizes(template, container.spec, defaults.value) }] : []);
  const ordered: Terms = new Map(known.flatMap(({ container, policy, declared }) =>
    policy ? [[container.name, termOf(container, policy, declared, scalers)]] : []));
  const obstacle = order && mode !== 'recommend'
    ? obstacleToResizing(pod, ordered, origin, server.value) ?? verticalConflict(pod, origin, vertical.value)
    ?? (resizes({ mode }) ? systemConflict(pod, order) ?? horizontalConflict(ordered, scalers) : undefined)
    : undefined;

  const terms: Terms = new Map(known.flatMap(({ container, declared }) => {
    const own = obstacle ? undefined : ordered.get(container.name);
    const term = givingBack(container, declared, own) ?? own;
    return term ? [[container.name, term]] : [];
  }));
  if (terms.size === 0 && obstacle) return skipped(obstacle);
  if (terms.size === 0 && !order) return { kind: 'not-enrolled' };
  return {
    kind: 'sized',
    workload: origin.workload,
    mode: obstacle ? 'restore' : mode,
    terms,
    injected: running.filter(({ policy, template }) => policy && !template).map(({ container }) => container.name),
    canLowerMemoryLimit: server.value.atLeast('1.34') && pod.kubeletTracksGenerations,
    obstacle,
  };
}

function termOf({ name, heapBytes }: Container, given: ContainerPolicy, declared: Sizes, scalers: readonly HorizontalAutoscaler[]): Term {
  const policy = heapBytes === undefined ? given : withFixedHeap(given, heapBytes);
  const resources = policy.resources.filter(resource => !scalers.some(scaler => contests(scaler, name, resource)));
  return { policy, declared, advice: policy.mode === 'restore' ? undefined : { ...policy, resources } };
}

/** A container is restored first if it has a size of our making that nothing looks after any more. What others wrote is theirs. */
function givingBack({ spec, written }: Container, declared: Sizes, term: Term | undefined): Term | undefined {
  const changed = RESOURCES.filter(resource => written.some(({ setting, ...each }) =>
    each.resource === resource && spec[resource][setting] !== (declared[resource][setting] ?? spec[resource][setting])));
  const tended = term && term.policy.mode !== 'recommend' ? term.policy.resources : [];
  if (changed.every(resource => tended.includes(resource))) return undefined;
  return { policy: { ...term?.policy ?? DEFAULT_POLICY, mode: 'restore', resources: changed }, declared, advice: term?.advice };
}

function lacking(...answers: Array<Answer<unknown>>): Eligibility {
  const failure = answers.find(answer => answer.failure && !answer.value)?.failure;
  return failure ? skipped({ reason: 'LookupFailed', message: failure }) : { kind: 'undecided' };
}

function skipped(obstacle: Obstacle): Skipped {
  return { kind: 'skipped', obstacle };
}
