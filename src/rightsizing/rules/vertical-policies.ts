// From the admission controller and the recommender of kubernetes/autoscaler's vertical-pod-autoscaler 1.7.
import { eachVertical } from './view/verticals';
import { controls, isActive, policyFor } from '../../autoscaling/model/vertical';
import { checkRange } from '../../autoscaling/rules/fields';
import { asksForInjection, INJECTED_CONTAINERS } from '../../autoscaling/scaled-pods';
import { Rule, Severity } from '../../checks/engine/rule';
import { containerBounds } from '../../checks/views/limit-ranges';
import { Field } from '../../kube/field';
import { parseQuantity } from '../../kube/quantity';
import { Violation } from '../../kube/violation';
import { listed, show, suggest } from '../../kube/wording';
import { RESOURCES } from '../model/policy';

export const invalidVerticalPolicy: Rule = {
  id: 'vpa-invalid-policy',
  severity: Severity.ERROR,
  why: 'The admission controller refuses a VerticalPodAutoscaler whose policy is incomplete or contradicts itself.',
  check: eachVertical(function* ({ object: { spec }, modeAt, policies }) {
    const minReplicas = spec.get('updatePolicy', 'minReplicas');
    if (minReplicas.exists) yield* checkRange(minReplicas, 1);
    if (spec.get('updatePolicy').isMap && !modeAt.exists) {
      yield { at: modeAt, message: 'is missing, but an updatePolicy needs it', fix: 'set it, as to InPlaceOrRecreate or Recreate' };
    }
    if (spec.get('recommenders').items().length > 1) yield { at: spec.get('recommenders'), message: 'lists several', fix: 'keep one' };
    for (const policy of policies) {
      yield* RESOURCES.flatMap(resource => above(policy.get('minAllowed', resource), policy.get('maxAllowed', resource), 'maxAllowed'));
      const at = policy.get('controlledValues');
      if (policy.get('mode').text === 'Off' && at.text === 'RequestsAndLimits') {
        yield { at, message: 'is "RequestsAndLimits", but the mode is Off', fix: 'remove it' };
      }
    }
  }),
};

export const ignoredVerticalPolicy: Rule = {
  id: 'vpa-ignored-policy',
  severity: Severity.WARNING,
  why: 'A container gets the first policy with its exact name, or else that of "*". Any other policy is accepted, and bounds nothing.',
  check: eachVertical(function* ({ policies, workload }) {
    const names = workload?.containers.map(({ name }) => name) ?? [];
    const isComplete = workload && names.length > 0 && !asksForInjection(workload);
    for (const policy of policies) {
      const at = policy.get('containerName');
      const name = at.text ?? '';
      const first = policies.find(each => each.get('containerName').text === name) ?? policy;
      const isExempt = INJECTED_CONTAINERS.includes(name) || workload?.starters.some(starter => starter.get('name').text === name);
      if (first !== policy) {
        yield { at, message: `is ${show(name)}, a duplicate of ${first.location}`, fix: 'merge the two policies' };
      } else if (name !== '*' && name.includes('*')) {
        yield { at, message: `is ${show(name)}, but patterns match nothing`, fix: 'give the exact name, or "*" alone' };
      } else if (name && isComplete && !isExempt && !['*', ...names].includes(name)) {
        yield { at, message: `is ${show(name)}, but the target's pods run only ${listed(names.map(show))}`, fix: suggest(name, names) };
      }
      const resources = policy.get('controlledResources');
      if (resources.isList && resources.items().length === 0) {
        yield { at: resources, message: 'is empty, which stands for no resource', fix: 'remove it to size both, or set the mode to "Off"' };
      }
    }
  }),
};

export const cappedVerticalPolicy: Rule = {
  id: 'vpa-capped',
  severity: Severity.WARNING,
  why: 'A request is cut down to a limit that the autoscaler may not move, and to the maximum of a LimitRange, whatever minAllowed says.',
  check: eachVertical(function* ({ object, workload }, manifests) {
    for (const { name, at: container } of isActive(object) ? workload?.containers ?? [] : []) {
      const policy = policyFor(object, name);
      if (!policy) continue;
      for (const resource of RESOURCES.filter(each => controls(object, each, name))) {
        const least = policy.get('minAllowed', resource);
        if (policy.get('controlledValues').text === 'RequestsOnly') {
          yield* above(least, container.get('resources', 'limits', resource), `the limit of ${show(name)}, which RequestsOnly keeps`);
        }
        for (const most of object.namespace ? containerBounds(manifests, object.namespace, 'max', resource) : []) {
          yield* above(least, most, 'the max of a LimitRange');
        }
      }
    }
  }),
};

function above(at: Field, ceiling: Field, name: string): Violation[] {
  if ((parseQuantity(at.value) ?? 0) <= (parseQuantity(ceiling.value) ?? Infinity)) return [];
  return [{ at, message: `is ${at.scalar}, above ${name} (${ceiling.scalar})`, fix: `lower it to ${ceiling.scalar}, or raise that` }];
}
