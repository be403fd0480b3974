import { ManifestSet } from '../../checks/engine/manifest-set';
import { Field } from '../../kube/field';
import { parseQuantity } from '../../kube/quantity';
import { Violation } from '../../kube/violation';
import { listed, show, suggest } from '../../kube/wording';

// A value of the wrong type passes these checks, since the schema rules report it.

/** From this version on, the API server checks the `apiVersion` of the objects that an autoscaler refers to. */
export const API_VERSIONS_CHECKED_SINCE = '1.34';

/** The entries of `spec.metrics`, in the API versions that give them their present shape. */
export function metricsIn(manifests: ManifestSet): Field[] {
  return manifests.ofKind('HorizontalPodAutoscaler')
    .filter(({ apiVersion }) => apiVersion === 'autoscaling/v2' || apiVersion === 'autoscaling/v2beta2')
    .flatMap(autoscaler => autoscaler.spec.get('metrics').items());
}

export function isBlank(at: Field): boolean {
  return !at.exists || at.text === '';
}

export function* checkChoice(at: Field, choices: readonly string[]): Generator<Violation> {
  if (isBlank(at)) {
    yield { at, message: 'is missing', fix: `set it to ${listed(choices, 'or')}` };
  } else if (at.text !== undefined && !choices.includes(at.text)) {
    yield { at, message: `is ${show(at.text)}, which is not one of ${listed(choices, 'or')}`, fix: suggest(at.text, choices) };
  }
}

export function* checkRange(at: Field, minimum: number, maximum: number = Infinity): Generator<Violation> {
  const range = maximum === Infinity ? `at least ${minimum}` : `from ${minimum} to ${maximum}`;
  if (!at.exists) {
    yield { at, message: 'is missing', fix: `set it to a whole number, ${range}` };
  } else if (at.number !== undefined && (at.number < minimum || at.number > maximum)) {
    const fix = at.number < minimum ? `raise it to ${minimum} or more` : `lower it to ${maximum} or less`;
    yield { at, message: `is ${at.number}, but must be ${range}`, fix };
  }
}

export function* checkQuantity(at: Field, sign: 'above zero' | 'zero or more'): Generator<Violation> {
  if (at.text === undefined && at.number === undefined) return;
  const amount = parseQuantity(at.text?.trim() ?? at.number);
  if (amount === undefined) {
    yield { at, message: `is ${show(at.value)}, which is not a quantity`, fix: 'write it like 100, 500m, 2k or 400Mi' };
  } else if (amount < 0 || (amount === 0 && sign === 'above zero')) {
    yield { at, message: `is ${show(at.value)}, but must be ${sign}`, fix: 'raise it' };
  }
}

/** Kinds and names become part of a URL. */
export function* checkPathSegment(at: Field, fix: string): Generator<Violation> {
  if (isBlank(at)) {
    yield { at, message: 'is missing', fix };
  } else if (/^\.\.?$|[/%]/.test(at.text ?? '')) {
    yield { at, message: `is ${show(at.text)}, but may not be "." or "..", nor hold "/" or "%"`, fix };
  }
}
