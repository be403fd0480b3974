import { isMisspelt, notAChoice, unknownField, wrongType } from './schema-wording';
import { Field } from '../kube/field';
import { Violation } from '../kube/violation';

/** The form of a value in a built-in kind: a few lines, where its full schema would take megabytes. */
export type Shape = (value: Field, problems: Violation[]) => void;

export const anything: Shape = () => undefined;
export const text = typed(['string'], value => value.text !== undefined);
export const flag = typed(['boolean'], value => value.boolean !== undefined);
export const integer = typed(['integer'], value => Number.isInteger(value.number));
export const integerOrText = typed(['integer', 'string'], value => Number.isInteger(value.number) || value.text !== undefined);
export const anyMap = typed(['object'], value => value.isMap);

/** Where a value departs from a shape. As in Go, null is any type's zero. */
export function shapeProblems(value: Field, shape: Shape): Violation[] {
  const problems: Violation[] = [];
  if (value.exists) shape(value, problems);
  return problems;
}

/** One of some words, or the empty text that stands for the default. */
export function oneOf(...choices: string[]): Shape {
  return (value, problems) => {
    if (value.text !== '' && !choices.includes(value.text ?? '')) problems.push(notAChoice(value, choices));
  };
}

export function listOf(shape: Shape): Shape {
  return (value, problems) => {
    if (!value.isList) problems.push(wrongType(value, ['array']));
    for (const item of value.items()) shape(item, problems);
  };
}

export function mapOf(shape: Shape): Shape {
  return (value, problems) => {
    anyMap(value, problems);
    for (const key of value.keys()) shape(value.get(key), problems);
  };
}

/** A map with these fields and no others. */
export function record(fields: Readonly<Record<string, Shape>>, required: readonly string[] = []): Shape {
  const shapes = new Map(Object.entries(fields));
  const names = Object.keys(fields);
  return (value, problems) => {
    if (!value.exists && required.length > 0) problems.push({ at: value, message: 'is empty', fix: 'remove the item, or fill it in' });
    if (!value.isMap) return anyMap(value, problems);
    for (const name of value.keys()) {
      const field = value.get(name);
      const shape = shapes.get(name);
      if (!shape && field.declared) problems.push(unknownField(field, names));
      else if (field.exists) shape?.(field, problems);
    }
    for (const name of required) {
      const field = value.get(name);
      if (isBlank(field) && !isMisspelt(name, value, names)) {
        problems.push({ at: field, message: field.declared ? 'is empty' : 'is missing', fix: 'give it a value' });
      }
    }
  };
}

/** Fields of one shape, for spreading into a `record`. */
export function each(shape: Shape, ...names: string[]): Record<string, Shape> {
  return Object.fromEntries(names.map(name => [name, shape]));
}

function typed(types: string[], fits: (value: Field) => boolean): Shape {
  return (value, problems) => {
    if (value.exists && !fits(value)) problems.push(wrongType(value, types));
  };
}

function isBlank({ exists, value }: Field): boolean {
  return !exists || value === '' || (Array.isArray(value) && value.length === 0);
}
