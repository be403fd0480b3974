import { refuse } from '../document/error';
import { FORMATS } from '../document/formats';
import { Field } from '../kube/field';
import { listed, show, suggest } from '../kube/wording';

// The types of cdk8s and cdk8s-plus say only "string", and we cannot tag them, so their schemas miss what follows.

export function checkOneOf(text: string, choices: readonly string[], at: Field): void {
  if (!choices.includes(text)) refuse(at, `is ${show(text)}, which is not one of ${listed(choices, 'or')}`, suggest(text, choices));
}

/** Does what the tag `@format` would. */
export function checkFormat(text: string, format: string, at: Field): void {
  const wrong = FORMATS[format](text);
  if (wrong) refuse(at, wrong.message, wrong.fix);
}

export function checkLabelKey(key: string, at: Field): void {
  const wrong = FORMATS['label-key'](key);
  if (wrong) refuse(at, `has the key ${show(key)}, which Kubernetes refuses`, wrong.fix);
}

export function checkLabelValue(value: string, at: Field): void {
  checkFormat(value, 'label-value', at);
}
