import type { ErrorObject } from 'ajv';
import { FORMATS } from './formats';
import { instanceViolation } from './instances';
import { JsonSchema } from './json-schema';
import { hintFor } from './schema-hints';
import { Field } from '../kube/field';
import { groupBy } from '../kube/json';
import { Violation, Wording } from '../kube/violation';
import { listed, nearest, show, suggest } from '../kube/wording';

/** A violation, and the JSON Schema keyword that it breaks. */
export interface SchemaViolation extends Violation {
  readonly keyword: string;
}

type Definitions = Readonly<Record<string, JsonSchema>>;

export const UNKNOWN_FIELD = 'is not a known field';

const TYPE_NAMES: Record<string, string> = {
  array: 'a list', boolean: 'true or false', integer: 'a whole number', number: 'a number', object: 'a map', string: 'text',
};
const TYPE_FIXES: Record<string, string> = {
  array: 'write it as [first, second], or start each item with "- "',
  boolean: 'write true or false, without quotes',
  integer: 'write it like 3, without quotes or a unit',
  number: 'write it like 3 or 0.5, without quotes or a unit',
  object: 'write it as "key: value" lines',
  string: 'write it as a quoted string',
};

/** Ajv's errors in our words: one violation for each faulty field. */
export function violationsFrom(errors: readonly ErrorObject[], document: Field, definitions: Definitions = {}): SchemaViolation[] {
  // Of alternatives that all fail, only the fact that they do is of use.
  const decisive = errors.filter(({ keyword, schemaPath }) => keyword !== 'if' && !/\/(?:anyOf|oneOf)\/\d+\//.test(schemaPath));
  // A wrong type is the cause of whatever else is wrong with a value.
  const violations = decisive.sort((left, right) => Number(right.keyword === 'type') - Number(left.keyword === 'type')).flatMap(error => {
    const violation = violationFrom(error, fieldAt(document, error.instancePath), definitions);
    const { fix } = error.parentSchema as JsonSchema;
    return violation ? [{ ...violation, fix: fix ?? violation.fix, keyword: error.keyword }] : [];
  });
  return [...groupBy(violations, violation => violation.at.location).values()].map(([first]) => first);
}

/** A field that is none of the valid ones. */
function unknownField(at: Field, valid: readonly string[]): Violation {
  return { at, message: UNKNOWN_FIELD, fix: hintFor(at) ?? suggest(String(at.key), valid) };
}

/** Whether a map lacks a field only because it is misspelt, which needs no second report. */
export function isMisspelt(name: string, map: Field, valid: readonly string[]): boolean {
  return map.keys().some(key => !valid.includes(key) && nearest(key, valid) === name);
}

/** A value that has none of the given JSON Schema types. */
export function wrongType(at: Field, types: readonly string[]): Violation {
  const wanted = listed(types.map(type => TYPE_NAMES[type]), 'or');
  const quotable = types.includes('string') && at.scalar !== undefined;
  // YAML reads on, yes and y as true, so the text that was meant is not known.
  const fix = quotable ? `put it in quotes${at.number === undefined ? '' : `, as "${at.number}"`}` : TYPE_FIXES[types[0]];
  return { at, message: `is ${show(at.value)}, but must be ${wanted}`, fix: hintFor(at) ?? fix };
}

export function notAQuantity(at: Field): Violation {
  return { at, message: `is ${show(at.value)}, which is not a quantity`, fix: 'write it like 250m, 2, 128Mi or 1G' };
}

function fieldAt(document: Field, pointer: string): Field {
  const keys = pointer.split('/').slice(1).map(key => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return keys.reduce((field, key) => field.get(field.isList ? Number(key) : key), document);
}

function violationFrom(error: ErrorObject, at: Field, definitions: Definitions): Violation | undefined {
  const schema = error.parentSchema as JsonSchema;
  const params = error.params as Record<string, string>;
  switch (error.keyword) {
    case 'additionalProperties':
      return unknownTo(schema, at.get(params.additionalProperty));
    case 'required':
      return missing(at, params.missingProperty, schema, definitions);
    case 'form':
      return placed(at, FORMATS[error.schema as string](error.data as string));
    case 'keyForm':
      return at.keys().map(key => placed(at.get(key), FORMATS[error.schema as string](key))).find(Boolean);
    case 'instanceOf':
      return placed(at, instanceViolation(error.data, schema.instanceOf ?? []));
    case 'uniqueItems':
      return { at: at.get(Math.max(+params.i, +params.j)), message: `repeats ${show(at.get(+params.i).value)}`, fix: 'remove it' };
    case 'type':
      return typeViolation(at, schema);
    case 'enum':
      return notAChoice(at, schema.enum ?? []);
    case 'pattern':
      return patternViolation(at, schema);
    default:
      return { at, ...outOfBounds(at, error.keyword, params.limit) };
  }
}

function placed(at: Field, wording: Wording | undefined): Violation | undefined {
  return wording && { at, ...wording };
}

function unknownTo({ properties = {}, extensible }: JsonSchema, at: Field): Violation | undefined {
  const known = Object.keys(properties);
  if (!at.declared) return undefined;
  return extensible && nearest(String(at.key), known) === undefined ? undefined : unknownField(at, known);
}

function missing(map: Field, name: string, parent: JsonSchema, definitions: Definitions): Violation | undefined {
  const { properties = {}, additionalProperties } = parent;
  if (additionalProperties === false && isMisspelt(name, map, Object.keys(properties))) return undefined;
  const schema = definitions[properties[name]?.$ref ?? ''] ?? properties[name] ?? {};
  const fix = schema.fix ?? (schema.type ?? schema.enum ? `set it to ${expected(schema)}` : 'add it');
  return { at: map.get(name), message: 'is missing', fix };
}

function expected({ title, type = [], enum: choices, required = [], instanceOf }: JsonSchema): string {
  if (instanceOf) return `an instance of ${listed(instanceOf.map(kind => kind.class ?? kind.interface ?? ''), 'or')}`;
  if (choices) return listed(choices.filter(choice => choice !== null && choice !== '').map(show), 'or');
  if (required.length > 0) return `a map with ${listed(required)}`;
  return title ? `a ${title}` : listed(type.flatMap(name => TYPE_NAMES[name] ?? []), 'or');
}

function typeViolation(at: Field, schema: JsonSchema): Violation | undefined {
  if (!at.exists) return { at, message: 'is empty', fix: `set it to ${expected(schema)}` };
  const types = schema.type?.filter(type => type !== 'null') ?? [];
  if (schema.instanceOf) return placed(at, instanceViolation(at.value, schema.instanceOf));
  if (schema.enum) return notAChoice(at, schema.enum);
  if (schema.title === 'duration') return patternViolation(at, schema);
  if (schema.title !== 'quantity') return wrongType(at, types);
  if (!Number.isFinite(at.number)) return notAQuantity(at);
  const message = `is ${at.number}, but a custom resource takes a fraction only as text`;
  return { at, message, fix: `put it in quotes, as "${at.number}"` };
}

function notAChoice(at: Field, choices: readonly unknown[]): Violation {
  const valid = choices.filter(choice => choice !== null && choice !== '');
  const all = listed(valid.map(show), 'or');
  const allText = valid.every(choice => typeof choice === 'string');
  const fix = allText && at.text ? suggest(at.text, valid) : `use ${all}`;
  return { at, message: `is ${show(at.value)}, which is not one of ${all}`, fix };
}

function patternViolation(at: Field, { title, pattern = '' }: JsonSchema): Violation {
  if (title === 'quantity') return notAQuantity(at);
  if (title === 'duration') return { at, message: `is ${show(at.value)}, which is not a duration`, fix: 'write it like 30s or 5m' };
  if (title) return { at, message: `is ${show(at.value)}, which is not a ${title}`, fix: `make it match ${pattern}` };
  const choices = /^\^\(([\w|-]+)\)\$$/.exec(pattern)?.[1].split('|');
  if (choices) return notAChoice(at, choices);
  return { at, message: `is ${show(at.value)}, which does not have the required form`, fix: `make it match ${pattern}` };
}

function outOfBounds(at: Field, keyword: string, limit: string): Wording {
  const value = show(at.value);
  const size = at.text?.length ?? (at.isList ? at.items() : at.keys()).length;
  const unit = at.text === undefined ? 'entries' : 'characters';
  switch (keyword) {
    case 'minimum':
      return { message: `is ${value}, below the minimum of ${limit}`, fix: `raise it to at least ${limit}` };
    case 'maximum':
      return { message: `is ${value}, above the maximum of ${limit}`, fix: `lower it to at most ${limit}` };
    case 'exclusiveMinimum':
      return { message: `is ${value}, but must be above ${limit}`, fix: 'raise it' };
    case 'exclusiveMaximum':
      return { message: `is ${value}, but must be below ${limit}`, fix: 'lower it' };
    case 'minLength':
    case 'minItems':
    case 'minProperties':
      return size === 0
        ? { message: 'is empty', fix: 'give it a value' }
        : { message: `has ${size} ${unit}, below the minimum of ${limit}`, fix: `give it at least ${limit}` };
    case 'maxLength':
    case 'maxItems':
    case 'maxProperties':
      return { message: `has ${size} ${unit}, above the maximum of ${limit}`, fix: `shorten it to at most ${limit}` };
    default:
      return { message: `is ${value}, which breaks the "${keyword}" condition of its CRD`, fix: 'compare it with the CRD\'s schema' };
  }
}
