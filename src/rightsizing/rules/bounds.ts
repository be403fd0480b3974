import { about, boundAt, describeWorkload, Enrolled, enrolledIn, resizedIn, SizedContainer } from './view/enrolled';
import { declaredSize } from './view/workloads';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { containerBounds } from '../../checks/views/limit-ranges';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { parseQuantity } from '../../kube/quantity';
import { show } from '../../kube/wording';
import { showAmount } from '../model/orders';
import { boundsOf, Resource } from '../model/policy';

/** Between which sizes a container's resource may move, in bytes or millicores. */
interface SizeRange {
  readonly container: SizedContainer;
  readonly resource: Resource;
  readonly limit?: number;
  readonly min: number;
  readonly max: number;
}

/** A size that a LimitRange does not let a container pass. */
interface Barrier {
  readonly bound: 'min' | 'max';
  readonly amount: number;
  readonly setBy: Field;
}

export const minAboveMax: Rule = {
  id: 'rightsize-min-above-max',
  severity: Severity.ERROR,
  why: 'Without a max, a container may grow to twice its declared size. A min above that is never reached, and only stops it shrinking.',
  *check(manifests) {
    for (const enrolled of enrolledIn(manifests).filter(({ order }) => order.policy.mode !== 'restore')) {
      for (const { container, resource, min, max } of rangesOf(manifests, enrolled)) {
        const at = boundAt(enrolled.order, container.name, resource, 'min');
        if (!at.exists || min <= max) continue;
        yield {
          ...about(enrolled, !enrolled.named),
          at,
          message: `is ${show(at.value)}, above the default max of ${showAmount(max, resource)}, `
            + `which is twice what ${describeWorkload(enrolled.workload)} declares for ${show(container.name)}`,
          fix: 'lower min for that container, set max, or declare more',
        };
      }
    }
  },
};

export const outsideLimitRange: Rule = {
  id: 'rightsize-limit-range',
  severity: Severity.WARNING,
  why: 'The API server refuses a whole resize that a LimitRange forbids, so a container stops short of the bound, even when it must grow.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests)) {
      for (const range of rangesOf(manifests, enrolled)) {
        const { container, resource, min, max } = range;
        for (const { bound, amount, setBy } of barriersOf(manifests, enrolled, range)) {
          if (bound === 'min' ? min >= amount : max <= amount) continue;
          const at = boundAt(enrolled.order, container.name, resource, bound);
          const byDefault = `by default ${bound === 'min' ? showAmount(min, resource) : 'twice the declared size'}`;
          const limitRange = `LimitRange ${show(Manifest.owning(setBy)?.name)} in ${show(enrolled.namespace)}`;
          yield {
            ...about(enrolled),
            at,
            message: `is ${at.exists ? show(at.value) : byDefault}, but the ${setBy.parent?.key} of ${limitRange} `
              + `allows no ${bound === 'min' ? 'less' : 'more'} than ${showAmount(amount, resource)}`,
            fix: `set it to ${show(showAmount(amount, resource))}`,
          };
        }
      }
    }
  },
};

function barriersOf(manifests: ManifestSet, { namespace, order }: Enrolled, { resource, limit }: SizeRange): Barrier[] {
  const barriers = (key: string, bound: Barrier['bound'], amountOf: (value: number) => number): Barrier[] =>
    containerBounds(manifests, namespace, key, resource).flatMap(setBy => {
      const value = parseQuantity(setBy.value);
      return value ? [{ bound, amount: amountOf(value), setBy }] : [];
    });
  const asGiven = (value: number): number => inPolicyUnit(value, resource);
  const movesLimits = order.policy.mode === 'requests-and-limits';
  return [
    ...barriers('min', 'min', asGiven),
    // A request stays under its limit, so only a limit can pass the max.
    ...limit && movesLimits ? barriers('max', 'max', asGiven) : [],
    ...limit && !movesLimits ? barriers('maxLimitRequestRatio', 'min', ratio => Math.ceil(limit / ratio)) : [],
  ];
}

function rangesOf(manifests: ManifestSet, { containers, namespace, order }: Enrolled): SizeRange[] {
  return containers.flatMap(container => container.policy.resources.flatMap(resource => {
    const declared = declaredSize(manifests, namespace, container.at, resource);
    const [request, limit] = [declared.request, declared.limit].map(amount => amount && inPolicyUnit(amount, resource));
    const largest = order.policy.mode === 'requests' ? request : limit ?? request;
    const { min, max } = boundsOf(container.policy, resource, largest);
    return largest === undefined || max === undefined ? [] : [{ container, resource, limit, min, max }];
  }));
}

function inPolicyUnit(amount: number, resource: Resource): number {
  return Math.round(resource === 'cpu' ? amount * 1000 : amount);
}
