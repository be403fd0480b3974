import { podsIn, unlessSubstituted } from './subjects';
import { notAQuantity } from '../../document/schema-wording';
import { Field } from '../../kube/field';
import { parseQuantity } from '../../kube/quantity';
import { show, suggest } from '../../kube/wording';
import { ManifestSet } from '../engine/manifest-set';
import { Rule, Severity } from '../engine/rule';

const STANDARD_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

interface Requirements {
  readonly resources: Field;

  /** Whether a CRD's schema already checks the form of its quantities. */
  readonly hasSchema: boolean;
}

export const invalidResource: Rule = {
  id: 'object-resources',
  severity: Severity.ERROR,
  why: 'The API server refuses a request or limit that is not a quantity of zero or more, or that names an unknown resource.',
  *check(manifests) {
    for (const { resources, hasSchema } of manifests.view(requirementsIn)) {
      for (const [name, at] of [...resources.get('requests').entries(), ...resources.get('limits').entries()]) {
        const amount = amountOf(at);
        if (!STANDARD_RESOURCES.includes(name) && !/^hugepages-|\//.test(name)) {
          yield { at, message: 'is not a resource that a container can ask for', fix: suggest(name, STANDARD_RESOURCES) };
        } else if (amount === undefined) {
          if (at.exists && !hasSchema) yield unlessSubstituted(notAQuantity(at));
        } else if (amount < 0) {
          yield { at, message: `is ${show(at.value)}, which is negative`, fix: 'use zero or more' };
        }
      }
    }
  },
};

export const requestAboveLimit: Rule = {
  id: 'object-request-above-limit',
  severity: Severity.ERROR,
  why: 'The API server refuses a pod that requests more than its limit. It accepts such a collector, whose pods then never appear.',
  *check(manifests) {
    for (const { resources } of manifests.view(requirementsIn)) {
      for (const [name, at] of resources.get('requests').entries()) {
        const limit = resources.get('limits', name);
        if ((amountOf(at) ?? -Infinity) <= (amountOf(limit) ?? Infinity)) continue;
        yield { at, message: `is ${at.scalar}, above the limit (${limit.scalar})`, fix: `lower it to ${limit.scalar}, or raise the limit` };
      }
    }
  },
};

function requirementsIn(manifests: ManifestSet): Requirements[] {
  return podsIn(manifests).flatMap(({ spec, containers, collector }) => [
    { resources: spec.get('resources'), hasSchema: collector !== undefined },
    { resources: spec.get('targetAllocator', 'resources'), hasSchema: true },
    ...containers.map(container => ({ resources: container.get('resources'), hasSchema: false })),
  ]).filter(({ resources }) => resources.exists);
}

function amountOf(quantity: Field): number | undefined {
  return parseQuantity(quantity.text?.trim() ?? quantity.value);
}
