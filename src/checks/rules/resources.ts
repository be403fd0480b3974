import { podsIn, unlessSubstituted } from './subjects';
import { notAQuantity } from '../../document/schema-wording';
import { Field } from '../../kube/field';
import { parseQuantity } from '../../kube/quantity';
import { show, suggest } from '../../kube/wording';
import { ManifestSet } from '../engine/manifest-set';
import { Rule, Severity } from '../engine/rule';

const BYTE_RESOURCES = ['memory', 'ephemeral-storage'];
const STANDARD_RESOURCES = ['cpu', ...BYTE_RESOURCES];

/** Above any count of mebibytes that lacks its unit, and below anything that a container could live on. */
const FEWEST_BYTES = 500_000;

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
      for (const [name, at] of amountsIn(resources)) {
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

export const resourceUnit: Rule = {
  id: 'object-resource-unit',
  severity: Severity.ERROR,
  why: 'Memory of "512m" is half a byte, and "512" is 512 bytes. '
    + 'No container starts within such a limit, and such a request reserves nothing.',
  *check(manifests) {
    for (const { resources } of manifests.view(requirementsIn)) {
      for (const [name, at] of amountsIn(resources)) {
        const amount = amountOf(at) ?? 0;
        const digits = /^[\d.]+/.exec(at.scalar ?? '')?.[0];
        // Machines have 96, 128 or 192 cores, while people write 100m or 250m.
        const isRoundRequest = at.parent?.key === 'requests' && amount >= 100 && amount % 50 === 0;
        if (name === 'cpu' && (amount >= 1e6 || isRoundRequest)) {
          const fix = `write ${digits}m for thousandths of a core`;
          yield { at, message: `is ${show(at.value)}, which is ${amount} cores`, fix, unproven: amount < 1e6 };
        } else if (BYTE_RESOURCES.includes(name) && amount > 0 && amount < FEWEST_BYTES) {
          const fix = `give it a unit, as in ${digits}Mi or ${digits}Gi`;
          const isFloor = at.parent?.key === 'requests' || (at.parent?.key === 'minAllowed' && Number.isInteger(amount));
          yield { at, message: `is ${show(at.value)}, which is ${amount} bytes`, fix, unproven: isFloor };
        }
      }
    }
  },
};

export const extendedResource: Rule = {
  id: 'object-extended-resource',
  severity: Severity.ERROR,
  why: 'GPUs, other devices and huge pages cannot be overcommitted, so the API server refuses a request without an equal limit.',
  *check(manifests) {
    for (const { resources } of manifests.view(requirementsIn)) {
      for (const [name, at] of resources.get('requests').entries()) {
        if (!/^hugepages-|\//.test(name) || name.includes('kubernetes.io/')) continue;
        const limit = resources.get('limits', name);
        if (at.exists && !limit.exists) {
          yield { at, message: `is ${at.scalar}, without a limit`, fix: `set ${limit.location} to ${at.scalar} too` };
        } else if ((amountOf(at) ?? Infinity) < (amountOf(limit) ?? 0)) {
          yield { at, message: `is ${at.scalar}, below the limit (${limit.scalar})`, fix: 'make the two equal' };
        }
      }
    }
  },
};

function amountsIn(resources: Field): Array<[string, Field]> {
  return ['requests', 'limits', 'minAllowed', 'maxAllowed'].flatMap(side => resources.get(side).entries());
}

function requirementsIn(manifests: ManifestSet): Requirements[] {
  const ofPods = podsIn(manifests).flatMap(({ spec, containers, collector }) => [
    { resources: spec.get('resources'), hasSchema: collector !== undefined },
    { resources: spec.get('targetAllocator', 'resources'), hasSchema: true },
    ...containers.map(container => ({ resources: container.get('resources'), hasSchema: false })),
  ]);
  const policies = manifests.ofKind('VerticalPodAutoscaler').flatMap(({ spec }) => spec.get('resourcePolicy', 'containerPolicies').items());
  return [...ofPods, ...policies.map(resources => ({ resources, hasSchema: false }))].filter(({ resources }) => resources.exists);
}

function amountOf(quantity: Field): number | undefined {
  return parseQuantity(quantity.text?.trim() ?? quantity.value);
}
