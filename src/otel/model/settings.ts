import { CollectorMode } from './enums';
import { escapeValues, hasExpansion } from './facts/expansion';
import { refuse } from '../../document/error';
import { DEEPEST_NESTING } from '../../document/limits';
import { Field, Path } from '../../kube/field';
import { isRecord } from '../../kube/json';
import { show } from '../../kube/wording';

/** A collector's config, or a part of one. */
export type Settings = Record<string, unknown>;

/** cdk8s cannot write a map that has one of these. */
const UNWRITABLE_KEYS = ['constructor', '__proto__'];

/** A copy of data that YAML can carry. `undefined` is left out, and null stays. */
export function plainData(field: Field, depth: number = 0): unknown {
  const { value } = field;
  if (depth > DEEPEST_NESTING) refuse(field.root, `is nested deeper than the limit of ${DEEPEST_NESTING} levels`, 'flatten it');
  if (field.isList) return field.items().map(item => plainData(item, depth + 1) ?? null);
  if (isPlainMap(value)) {
    const entries = field.entries().filter(([, entry]) => entry.declared);
    for (const [key, entry] of entries) if (UNWRITABLE_KEYS.includes(key)) refuse(entry, 'is a key that cdk8s cannot write', 'rename it');
    return Object.fromEntries(entries.map(([key, entry]) => [key, plainData(entry, depth + 1)]));
  }
  if (!field.exists || (field.scalar !== undefined && Number.isFinite(field.number ?? 0))) return value;
  const shown = isRecord(value) ? `an instance of ${value.constructor.name}` : show(value);
  return refuse(field, `is ${shown}, which a config cannot hold`,
    'use text, a finite number, a boolean, a list or a map; for a secret, write "${env:NAME}" and set NAME in env');
}

/**
 * A component's settings. Tools drop null values, so a key that switches something on by its presence gets `{}`.
 * Other nulls stay, since a map is the wrong type for most of them, and some mean "remove the default".
 */
export function componentBody(field: Field): unknown {
  if (hasExpansion(field.value)) return field.value;
  if (field.exists && !field.isMap) refuse(field, `is ${show(field.value)}, but must be a map`, 'write its settings as keys below it');
  const body = (plainData(field) ?? {}) as Settings;
  for (const map of [body.protocols, body.scrapers, body.resolver].filter(isRecord)) {
    for (const key of Object.keys(map)) map[key] ??= {};
  }
  const queue = body.sending_queue;
  if (isRecord(queue) && queue.batch === null) queue.batch = {};
  return body;
}

/** Data whose text the collector reads back unchanged. */
export function literal<T>(data: T, mode: CollectorMode): T {
  // The operator hands a sidecar its config in a variable, where Kubernetes turns `$$` into `$` first.
  return mode === CollectorMode.SIDECAR ? escapeValues(escapeValues(data)) : escapeValues(data);
}

/** One map over another. Maps merge at every depth; anything else replaces what was there. */
export function merged(base: Settings, over: Settings | undefined): Settings {
  const result = { ...base };
  for (const [key, value] of Object.entries(over ?? {})) {
    const below = result[key];
    if (value !== undefined) result[key] = isRecord(below) && isRecord(value) ? merged(below, value) : value;
  }
  return result;
}

/** A map that holds nothing but one value, at a path. */
export function nested([key, ...rest]: Path, value: unknown): Settings {
  return { [key]: rest.length > 0 ? nested(rest, value) : value };
}

function isPlainMap(value: unknown): boolean {
  if (!isRecord(value)) return false;
  // A plain object's prototype has none of its own, whichever realm made it.
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
