import { about, Coverage, coverageIn, describeWorkload, enrolledIn } from './view/enrolled';
import { isSound, mayShareNode, Sizer, sizersIn, SoundOrder } from './view/sizers';
import { workloadsIn } from './view/workloads';
import { LabelIndex } from '../../checks/engine/label-index';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { canonicalJson, groupBy } from '../../kube/json';
import { requirementsFor } from '../../kube/selectors';
import { show } from '../../kube/wording';
import { describeTarget, Order, orderFor, prevailing } from '../model/orders';
import { resizes } from '../model/policy';

interface Claim {
  readonly sizer: Sizer;
  readonly order: SoundOrder;
  readonly namespace: string;
}

export const rivalPolicies: Rule = {
  id: 'rightsize-rival-policies',
  severity: Severity.ERROR,
  why: 'When two different policies apply to a pod and neither outranks the other, the agent holds the pod at its present size.',
  *check(manifests) {
    for (const claims of manifests.view(claimsByTarget).values()) {
      for (const own of groupBy(claims, ({ sizer }) => sizer).values()) {
        for (const order of prevailing(own.map(claim => claim.order)).slice(1)) {
          const message = `is a second, different policy for ${describeTarget(order)} in ${show(own[0].namespace)}`;
          yield { at: order.at, message, fix: 'enrol the pods once' };
        }
      }
    }
    for (const coverage of coverageIn(manifests)) {
      const [first, ...rivals] = prevailing(coverage.orders).filter(isSound);
      for (const rival of rivals.filter(order => targetKey(order) !== targetKey(first))) {
        yield {
          ...about(coverage),
          at: rival.at,
          message: `is for ${describeTarget(rival)} and differs from the policy for ${describeTarget(first)}, `
            + `but the pods of ${describeWorkload(coverage.workload)} have both`,
          fix: 'manage() that workload, or add the labels of one selection to the other',
        };
      }
    }
  },
};

export const rivalSizers: Rule = {
  id: 'rightsize-rival-sizers',
  severity: Severity.ERROR,
  why: 'Two agents on one node know nothing of each other, and would each undo the other\'s resizes.',
  *check(manifests) {
    if (sizersIn(manifests).length < 2) return;
    const shown = groupBy(enrolledIn(manifests).filter(({ reached }) => reached), ({ workload }) => workload);
    const contests: Array<Array<Claim & Partial<Coverage>>> = [...shown.values(), ...claimsOnUnshownPods(manifests)];
    for (const claims of contests) {
      const writers = claims.filter(({ order }) => order.policy.mode !== 'recommend');
      const first = writers.find(({ order }) => resizes(order.policy));
      if (!first) continue;
      for (const { order } of writers.filter(({ sizer }) => sizer !== first.sizer && mayShareNode(sizer.podSpec, first.sizer.podSpec))) {
        const pods = first.workload ? describeWorkload(first.workload) : describeTarget(order);
        yield {
          at: order.at,
          related: [first.sizer.daemonSet],
          unproven: first.guessed,
          message: `covers ${pods} in ${show(first.namespace)}, which RightSizer ${show(first.sizer.daemonSet.name)} also resizes`,
          fix: 'enrol the pods with one RightSizer, or keep the two to different nodes',
        };
      }
    }
  },
};

export const labelsNotOnPods: Rule = {
  id: 'rightsize-labels-not-on-pods',
  severity: Severity.WARNING,
  why: 'A selection reads the labels of pods. Those of a Deployment do not reach its pods, so nothing would be sized.',
  *check(manifests) {
    const covering = manifests.view(coveringOrders);
    const idle = sizersIn(manifests).flatMap(({ orders }) => orders).filter(order => !covering.has(order));
    if (idle.length === 0) return;
    const owners = new LabelIndex(workloadsIn(manifests).map(({ owner }) => owner), owner => owner.get('metadata', 'labels'));
    for (const order of idle) {
      const requirements = requirementsFor(order.labels ?? {});
      const [owner] = requirements.length === 0 ? [] : order.namespaces.flatMap(namespace => owners.select(namespace, requirements));
      if (!owner) continue;
      yield {
        at: order.at.get('labels'),
        related: [owner],
        message: `is ${describeTarget(order)}, which ${owner.kind} ${show(owner.name)} has, but its pods lack`,
        fix: 'select by the labels of its pod template, or manage() it',
      };
    }
  },
};

/** For each target of which the manifests hold no pod, what each sizer would do with a pod that just meets it. */
function claimsOnUnshownPods(manifests: ManifestSet): Claim[][] {
  const covering = manifests.view(coveringOrders);
  const targets = [...manifests.view(claimsByTarget).values()].map(([claim]) => claim).filter(({ order }) => !covering.has(order));
  return targets.map(({ namespace, order: { workload, labels } }) => sizersIn(manifests).flatMap(sizer => {
    const [kind, name] = workload?.split('/') ?? [];
    const order = orderFor(sizer, { namespace, labels, workload: { kind, name } });
    return order && isSound(order) ? [{ sizer, order, namespace }] : [];
  }));
}

function coveringOrders(manifests: ManifestSet): Set<Order> {
  return new Set(coverageIn(manifests).flatMap(({ orders }) => orders));
}

/** The orders that name the very same pods, whether or not the manifests hold those. */
function claimsByTarget(manifests: ManifestSet): Map<string, Claim[]> {
  const claims = sizersIn(manifests).flatMap(sizer =>
    sizer.orders.filter(isSound).flatMap(order => order.namespaces.map(namespace => ({ sizer, order, namespace }))));
  return groupBy(claims, ({ order, namespace }) => `${namespace} ${targetKey(order)}`);
}

function targetKey({ workload, labels }: Order): string {
  return workload ?? canonicalJson(labels);
}
