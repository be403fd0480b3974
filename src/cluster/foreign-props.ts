import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { isLabelKey, isLabelValue } from '../kube/names';
import { listed, show, suggest } from '../kube/wording';

// The types of cdk8s and cdk8s-plus say only "string", and we cannot tag them, so their schemas miss what follows.

export function checkOneOf(text: string, choices: readonly string[], at: Field): void {
  if (!choices.includes(text)) refuse(at, `is ${show(text)}, which is not one of ${listed(choices, 'or')}`, suggest(text, choices));
}

export function checkLabelKey(key: string, at: Field): void {
  if (isLabelKey(key)) return;
  refuse(at, `has the key ${show(key)}, which Kubernetes refuses`,
    'use up to 63 letters, digits, "-", "_" and ".", after an optional prefix such as "example.com/"');
}

export function checkLabelValue(value: string, at: Field): void {
  if (isLabelValue(value)) return;
  refuse(at, `is ${show(value)}, which is not a label value`,
    'use up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end');
}
