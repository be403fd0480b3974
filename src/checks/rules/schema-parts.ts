// Short forms for the JSON Schemas of built-in kinds. As in Go, null is any type's zero.
import { JsonSchema } from '../../document/json-schema';

export const anything: JsonSchema = {};
export const text = typed('string');
export const flag = typed('boolean');
export const integer = typed('integer');
export const integerOrText = typed('integer', 'string');
export const anyMap = typed('object');

/** One of some words, or the empty text that stands for the default. */
export function oneOf(...choices: string[]): JsonSchema {
  return { enum: [...choices, '', null] };
}

export function listOf(items: JsonSchema): JsonSchema {
  // An empty item would lack what is required.
  return { ...typed('array'), items: items.required?.length ? notBlank(items) : items };
}

export function mapOf(values: JsonSchema): JsonSchema {
  return { ...anyMap, additionalProperties: values };
}

/** A map with these fields and no others. */
export function record(fields: Readonly<Record<string, JsonSchema>>, required: string[] = []): JsonSchema {
  const properties = { ...fields, ...Object.fromEntries(required.map(name => [name, notBlank(fields[name])])) };
  return { ...anyMap, properties, required, additionalProperties: false };
}

/** Fields of one schema, for spreading into a `record`. */
export function each(schema: JsonSchema, ...names: string[]): Record<string, JsonSchema> {
  return Object.fromEntries(names.map(name => [name, schema]));
}

/** The schema without its zero values. */
export function notBlank(schema: JsonSchema): JsonSchema {
  if (schema.$ref) return schema;
  if (schema.enum) return { enum: schema.enum.filter(Boolean) };
  return { ...schema, type: schema.type?.filter(type => type !== 'null'), minLength: 1, minItems: 1 };
}

function typed(...types: string[]): JsonSchema {
  return { type: [...types, 'null'] };
}
