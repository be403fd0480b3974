import { JsonSchema } from './json-schema';
import { Field } from '../kube/field';

const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'];
const SIZE_KEYWORDS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties', 'multipleOf'];

/** The API server would store a larger number, but the operator could then not read the object. */
const INT32 = { minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };

/** The API server takes `0`, or any text that holds a number with a unit of time. */
const DURATION = '^[+-]?0$|\\d\\.?\\s*[nuµμmshdwNUMSHDW]';

/** The JSON Schema of each version that a CRD serves, by API version. It accepts what strict validation does, CEL rules aside. */
export function schemasOf(crd: Field): Map<string, JsonSchema> {
  const group = crd.get('spec', 'group').text ?? '';
  const served = crd.get('spec', 'versions').items().filter(version => version.get('served').boolean);
  return new Map(served.map(version => [
    `${group}/${version.get('name').text ?? ''}`,
    resourceSchema(version),
  ]));
}

function resourceSchema(version: Field): JsonSchema {
  const node = version.get('schema', 'openAPIV3Schema');
  const schema = structure(node, false);
  // The scale subresource adds a bound of its own.
  const replicasPath = version.get('subresources', 'scale', 'specReplicasPath').text?.split('.').slice(1);
  const replicas = replicasPath?.reduce<JsonSchema | undefined>((parent, name) => parent?.properties?.[name], schema);
  if (replicas) replicas.minimum = Math.max(0, replicas.minimum ?? 0);

  // Metadata is the same for every kind, and so checked elsewhere. A manifest's status is ignored.
  const status = node.get('properties', 'status').exists ? { status: {} } : undefined;
  return { ...schema, properties: { ...schema.properties, apiVersion: {}, kind: {}, metadata: {}, ...status } };
}

function structure(node: Field, inOpenList: boolean): JsonSchema {
  const schema = valueConstraints(node);
  const open = inOpenList || node.get('x-kubernetes-preserve-unknown-fields').boolean === true;
  if (node.get('items').isMap) schema.items = structure(node.get('items'), open);
  if (!schema.type?.includes('object')) return schema;

  // A default is filled in before `required` is checked.
  const required = node.get('required').texts().filter(name => !node.get('properties', name, 'default').exists);
  schema.required = required;
  schema.properties = Object.fromEntries(node.get('properties').entries().map(([name, property]) => {
    const converted = structure(property, false);
    return [name, required.includes(name) ? converted : orNull(converted)];
  }));
  if (node.get('x-kubernetes-embedded-resource').boolean) Object.assign(schema.properties, { apiVersion: {}, kind: {}, metadata: {} });

  const others = node.get('additionalProperties');
  if (others.isMap) schema.additionalProperties = orNull(structure(others, false));
  else if (!open && others.boolean !== true) schema.additionalProperties = false;
  return schema;
}

/** The API server drops a field whose value is null, so that only a required one may not be. */
function orNull(schema: JsonSchema): JsonSchema {
  if (schema.type && !schema.type.includes('null')) schema.type.push('null');
  if (schema.enum && !schema.enum.includes(null)) schema.enum.push(null);
  return schema;
}

function valueConstraints(node: Field): JsonSchema {
  const schema: JsonSchema = { ...bounds(node), ...textFormat(node) };
  const intOrString = node.get('x-kubernetes-int-or-string').boolean;
  const types = intOrString ? ['integer', 'string'] : TYPES.filter(type => [node.get('type').value].flat().includes(type));
  if (types.length > 0) schema.type = types;
  if (node.get('enum').items().length > 0) schema.enum = node.get('enum').items().map(choice => choice.value);

  // Beside int-or-string, `anyOf` only repeats the two types. Null is dropped before any condition is tried.
  const conditions = intOrString ? {} : conditionsOf(node);
  if (Object.keys(conditions).length > 0) Object.assign(schema, { if: { type: 'null' }, else: conditions });
  return node.get('nullable').boolean ? orNull(schema) : schema;
}

function conditionsOf(node: Field): JsonSchema {
  const conditions: JsonSchema = node.get('not').isMap ? { not: branch(node.get('not')) } : {};
  for (const keyword of ['allOf', 'anyOf', 'oneOf']) {
    const branches = node.get(keyword).items();
    if (branches.length > 0) conditions[keyword] = branches.map(branch);
  }
  return conditions;
}

/** A branch of `anyOf` and its kin constrains values, and says nothing about which fields are known. */
function branch(node: Field): JsonSchema {
  return {
    ...valueConstraints(node),
    required: node.get('required').texts(),
    properties: Object.fromEntries(node.get('properties').entries().map(([name, property]) => [name, branch(property)])),
    items: node.get('items').isMap ? branch(node.get('items')) : undefined,
  };
}

function bounds(node: Field): JsonSchema {
  const schema: JsonSchema = node.get('format').text === 'int32' ? { ...INT32 } : {};
  for (const [keyword, exclusive] of [['minimum', 'exclusiveMinimum'], ['maximum', 'exclusiveMaximum']]) {
    const { number } = node.get(keyword);
    if (number !== undefined) schema[node.get(exclusive).boolean ? exclusive : keyword] = number;
  }
  for (const keyword of SIZE_KEYWORDS) {
    if (node.get(keyword).number !== undefined) schema[keyword] = node.get(keyword).number;
  }
  return schema;
}

function textFormat(node: Field): JsonSchema {
  const pattern = node.get('pattern').text;
  if (pattern === undefined) return node.get('format').text === 'duration' ? { title: 'duration', pattern: DURATION } : {};
  if (!meansTheSameInJavaScript(pattern)) return {};
  return pattern.includes('[KMGTPE]i') ? { title: 'quantity', pattern } : { pattern };
}

/** Patterns are written for Go. What only Go knows, such as `(?i)` or `[[:alpha:]]`, is a syntax error here. */
function meansTheSameInJavaScript(pattern: string): boolean {
  try {
    new RegExp(pattern, 'u');
    return true;
  } catch {
    return false;
  }
}
