import { CgroupVersion } from './cgroups/tree';
import { Facts } from './cluster/facts';
import { Answer } from './cluster/lookups';
import { declaredSizes, evidentOrigin, needsDefaults, Origin, Workload } from './cluster/owners';
import { Pod } from './cluster/pod';
import { sameSizes } from './control/sizes';
import { horizontalConflict, Obstacle, obstacleToMeasuring, obstacleToResizing, Terms, verticalConflict } from './obstacles';
import { Order, orderFor, Orders, policyFor } from '../../src/rightsizing/model/orders';
import { calmSeconds, Mode } from '../../src/rightsizing/model/policy';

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
  if (!order) return { kind: origin.value ? 'not-enrolled' : 'undecided' };
  if (!origin.value) return lacking(origin);
  if (!order.policy) return skipped({ reason: 'UnusablePolicy', message: order.fault ?? '' });

  const obstacle = obstacleToMeasuring(pod, cgroups);
  return obstacle ? skipped(obstacle) : eligibilityUnder(order, order.policy.mode, pod, origin.value, facts);
}

function eligibilityUnder(order: Order, mode: Mode, pod: Pod, origin: Origin, facts: Facts): Eligibility {
  const covered = pod.containers.flatMap(({ name, spec, runsToCompletion }) => {
    const policy = policyFor(order, name);
    // A pod without a template is never resized, so it still has the size that it was given.
    return policy && !runsToCompletion ? [{ name, spec, policy, template: origin.template ? origin.template.get(name) : spec }] : [];
  });
  const maxAge = Math.max(LIST_AGE_SECONDS.least, Math.min(LIST_AGE_SECONDS.most, ...covered.map(({ policy }) => calmSeconds(policy))));

  const none = { value: [] };
  const server = facts.serverVersion();
  const defaults = covered.some(({ template, spec }) => template && needsDefaults(template, spec))
    ? facts.defaultsIn(pod.namespace, maxAge)
    : undefined;
  const vertical = mode === 'recommend' ? none : facts.verticalAutoscalersIn(pod.namespace, maxAge);
  // Restoring gives an HPA back the request that its target was chosen for.
  const horizontal = mode === 'recommend' || mode === 'restore' ? none : facts.horizontalAutoscalersIn(pod.namespace, maxAge);
  if (!server.value || !vertical.value || !horizontal.value || (defaults && !defaults.value)) {
    return lacking(server, vertical, horizontal, defaults);
  }

  const terms: Terms = new Map(covered.flatMap(({ name, spec, policy, template }) =>
    template ? [[name, { policy, declared: declaredSizes(template, spec, defaults?.value) }]] : []));
  const sized: Sized = {
    kind: 'sized',
    workload: origin.workload,
    mode,
    terms,
    injected: covered.filter(({ template }) => !template).map(({ name }) => name),
    canLowerMemoryLimit: server.value.atLeast('1.34') && pod.kubeletTracksGenerations,
  };
  if (mode === 'recommend') return sized;
  const obstacle = obstacleToResizing(pod, terms, origin, server.value) ?? verticalConflict(pod, origin, vertical.value);
  if (obstacle) return skipped(obstacle);
  const conflict = horizontalConflict(pod, terms, origin, horizontal.value);
  return conflict ? givingWay(pod, sized, conflict) : sized;
}

/** An HPA that comes after a shrink would read the small request as overload, so the pod is restored before it is left alone. */
function givingWay(pod: Pod, sized: Sized, obstacle: Obstacle): Eligibility {
  if (pod.containers.every(({ name, spec }) => sameSizes(spec, sized.terms.get(name)?.declared ?? spec))) return skipped(obstacle);
  const mode = 'restore';
  const terms: Terms = new Map(Array.from(sized.terms, ([name, term]) => [name, { ...term, policy: { ...term.policy, mode } }]));
  return { ...sized, mode, terms, obstacle };
}

function lacking(...answers: Array<Answer<unknown> | undefined>): Eligibility {
  const failure = answers.find(answer => answer?.failure && !answer.value)?.failure;
  return failure ? skipped({ reason: 'LookupFailed', message: failure }) : { kind: 'undecided' };
}

function skipped(obstacle: Obstacle): Skipped {
  return { kind: 'skipped', obstacle };
}
