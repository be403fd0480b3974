import { InputError, refuse } from './error';
import { FORMATS } from './formats';
import { instanceViolation } from './instances';
import { Instance, JsonSchema, newAjv } from './json-schema';
import { violationsFrom } from './schema-wording';
import { INTERFACE_SCHEMAS, Interfaces } from '../../imports/props.generated';
import { Field } from '../kube/field';
import { isRecord } from '../kube/json';

const ajv = newAjv({
  schemas: INTERFACE_SCHEMAS,
  keywords: [
    { keyword: 'form', type: ['string', 'number'], validate: (name: string, value: string | number) => !FORMATS[name](value) },
    { keyword: 'keyForm', type: 'object', validate: (name: string, map: object) => !Object.keys(map).some(key => FORMATS[name](key)) },
    { keyword: 'instanceOf', type: 'object', validate: (types: Instance[], value: object) => !instanceViolation(value, types) },
  ],
});

/**
 * A copy of a document, or of a part of one, as the named interface. A field that is null is left out.
 * Throws on the first fault, with its file and line. See scripts/generate-props.ts for the schemas.
 */
export function validateDocument<Name extends keyof Interfaces>(document: Field, name: Name): Interfaces[Name] {
  const value = document.exists ? withoutNulls(document, { $ref: name }) : {};
  const [violation] = ajv.validate(name, value) ? [] : violationsFrom(ajv.errors ?? [], document, INTERFACE_SCHEMAS);
  if (violation) throw InputError.of(violation);
  return value as Interfaces[Name];
}

/** Copies as far as the schema describes data. Instances stay themselves, and free-form values keep their nulls. */
function withoutNulls(field: Field, { $ref, then, ...inline }: JsonSchema): unknown {
  const { value } = field;
  const reference = $ref ?? (field.isMap ? then?.$ref : undefined);
  const { items, properties = {}, additionalProperties: others } = reference ? INTERFACE_SCHEMAS[reference] : inline;
  if (Array.isArray(value) && items) return Array.from(value, (_item, index) => withoutNulls(field.get(index), items));
  if (!isRecord(value) || others === undefined) return value;
  if (Symbol.iterator in value || value instanceof Promise) refuse(field, `is a ${value.constructor.name}`, 'pass a plain object');

  // A struct may be an instance of a user's class, with getters.
  const inherited = Object.keys(properties).filter(key => key in value && !Object.hasOwn(value, key));
  return Object.fromEntries([...Object.keys(value), ...inherited].flatMap(key => {
    const schema = Object.hasOwn(properties, key) ? properties[key] : others;
    const isDescribed = schema !== false && (schema !== others || Object.keys(schema).length > 0);
    if (value[key] === undefined || (value[key] === null && isDescribed)) return [];
    return [[key, isDescribed && !inherited.includes(key) ? withoutNulls(field.get(key), schema) : value[key]]];
  }));
}
