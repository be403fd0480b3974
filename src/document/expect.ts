import { refuse } from './error';
import { Field } from '../kube/field';
import { isLabelKey, isLabelValue } from '../kube/names';
import { parseQuantity } from '../kube/quantity';
import { listed, show, suggest } from '../kube/wording';

// Each function returns `undefined` for a missing or empty field, and refuses a wrong one.

const SWITCH_WORDS = /^(?:true|enabled?|on|yes|y|1|(false|disabled?|off|no|n|0))$/i;

/** Refuses a missing field. */
export function required<T>(field: Field, read: (field: Field) => T | undefined, fix: string): T {
  return read(field) ?? refuse(field, 'is missing', fix);
}

/** A map, with only the given keys if there are any. */
export function expectMap(field: Field, keys?: readonly string[]): Field | undefined {
  if (!field.exists) return undefined;
  if (!field.isMap) refuse(field, `is ${show(field.value)}, but must be a map`, 'write it as "key: value" lines');
  const unknown = keys && field.keys().find(key => !keys.includes(key));
  if (keys && unknown !== undefined) refuse(field.get(unknown), 'is not a known field', suggest(unknown, keys));
  return field;
}

export function expectList(field: Field): Field[] | undefined {
  if (!field.exists) return undefined;
  if (!field.isList) refuse(field, `is ${show(field.value)}, but must be a list`, 'write it as [first, second]');
  return field.items();
}

export function expectText(field: Field): string | undefined {
  if (!field.exists) return undefined;
  return field.text ?? refuse(field, `is ${show(field.value)}, but must be text`, 'write it as a quoted string');
}

export function expectOneOf<T extends string>(field: Field, choices: readonly T[]): T | undefined {
  const text = expectText(field);
  if (text === undefined) return undefined;
  return choices.find(choice => choice === text)
    ?? refuse(field, `is ${show(text)}, which is not one of ${listed(choices, 'or')}`, suggest(text, choices));
}

/** A number, or the text of one. */
export function expectNumber(field: Field): number | undefined {
  if (!field.exists) return undefined;
  const number = field.number ?? (/^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(field.text ?? '') ? Number(field.text) : NaN);
  if (Number.isFinite(number)) return number;
  return refuse(field, `is ${show(field.value)}, but must be a number`, 'write it in digits, without a unit');
}

export function expectInteger(field: Field, minimum: number, maximum: number = 2 ** 31 - 1): number | undefined {
  const number = expectNumber(field);
  if (number === undefined || (Number.isInteger(number) && number >= minimum && number <= maximum)) return number;
  return refuse(field, `is ${number}, which is out of range or not whole`, `use a whole number from ${minimum} to ${maximum}`);
}

/** On or off, in any of the usual spellings. */
export function expectSwitch(field: Field): boolean | undefined {
  if (!field.exists) return undefined;
  const match = SWITCH_WORDS.exec(field.scalar?.trim() ?? '');
  if (match) return match[1] === undefined;
  const fix = suggest(field.scalar ?? '', ['enable', 'disable', 'true', 'false']);
  return refuse(field, `is ${show(field.value)}, which is neither on nor off`, fix);
}

export function expectQuantity(field: Field): number | undefined {
  if (!field.exists) return undefined;
  const amount = parseQuantity(field.value);
  if (amount !== undefined && amount >= 0) return amount;
  return refuse(field, `is ${show(field.value)}, which is not a quantity of zero or more`, 'write it like 250m, 2, 128Mi or 1G');
}

export function expectLabelKey(field: Field, key: string): string {
  if (isLabelKey(key)) return key;
  return refuse(field, `has the key ${show(key)}, which Kubernetes refuses`,
    'use up to 63 letters, digits, "-", "_" and ".", after an optional prefix such as "example.com/"');
}

export function expectLabelValue(field: Field): string {
  const value = expectText(field) ?? '';
  if (isLabelValue(value)) return value;
  return refuse(field, `is ${show(value)}, which is not a label value`,
    'use up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end');
}

export function expectLabels(field: Field): Record<string, string> | undefined {
  return expectMap(field) && entriesOf(field, expectLabelValue);
}

export function expectAnnotations(field: Field): Record<string, string> | undefined {
  return expectMap(field) && entriesOf(field, value => expectText(value) ?? '');
}

function entriesOf(map: Field, read: (value: Field) => string): Record<string, string> {
  const declared = map.entries().filter(([, value]) => value.declared);
  return Object.fromEntries(declared.map(([key, value]) => [expectLabelKey(value, key), read(value)]));
}
