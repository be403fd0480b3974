import { AMENDED, OTTL_GROUPS, REPLACED, STRICT_BELOW } from './corrections';
import { Compound, Primitive, Shape } from './shape';
import { ROOT_SHAPES, SHAPES } from '../../../../imports/collector.generated';
import { Field } from '../../../kube/field';
import { isGoDuration } from '../facts/durations';
import { hasExpansion } from '../facts/expansion';

/** A value among a component's settings, with what is known of its place. */
export interface Setting {
  readonly at: Field;

  /** The names of its type and of those that it embeds, and of its place in its parent's, as `Type:key` or `Type:key[]`. */
  readonly names: readonly string[];

  /** What the collector needs here, if it cannot read the value. */
  readonly needs?: Primitive | 'list' | 'map';
  readonly primitive?: Primitive;

  /** For a key that its map does not have: those that it has. */
  readonly knownKeys?: readonly string[];
  readonly isIgnored?: boolean;

  /** Whether it is a map with an unknown key, which may be why it lacks another. */
  readonly hasRefusedKey?: boolean;

  /** Whether it is in a section that is turned off, or may be. */
  readonly isOff: boolean;
}

/** A shape with its references followed. */
interface Resolved extends Omit<Compound, 'embeds'> {
  readonly names: readonly string[];
  readonly primitive?: Primitive;
}

type Place = Pick<Setting, 'names' | 'isOff' | 'isIgnored'>;

const FITS: Readonly<Record<Primitive, (at: Field) => boolean>> = {
  any: () => true,
  boolean: ({ boolean }) => boolean !== undefined,
  duration: ({ number, text = '' }) => number !== undefined || isGoDuration(text),
  // The collector cuts off a fraction.
  integer: ({ number }) => number !== undefined,
  number: ({ number }) => number !== undefined,
  period: ({ scalar }) => scalar !== undefined && /^(0|(\d+y)?(\d+w)?(\d+d)?(\d+h)?(\d+m)?(\d+s)?(\d+ms)?)$/.test(scalar),
  // Some of these are structs, which an empty map leaves as they are.
  scalar: at => at.scalar !== undefined || (at.isMap && at.keys().length === 0),
  string: ({ text }) => text !== undefined,
  unsigned: ({ number = -1 }) => number >= 0,
};

/** The settings of a type such as `processors/batch`, from the top down. There are none for a type without facts. */
export function settingsOf(type: string, body: Field): Setting[] {
  return Object.hasOwn(ROOT_SHAPES, type) ? [...walk(body, ROOT_SHAPES[type], { names: [], isOff: false })] : [];
}

/** The keys that a type such as `processors/batch` has. */
export function keysOf(type: string): string[] {
  return Object.keys(resolve(ROOT_SHAPES[type]).keys ?? {});
}

function* walk(at: Field, declared: Shape, place: Place): Generator<Setting> {
  if (hasExpansion(at.value)) return;
  const shape = variantOf(resolve(declared), at);
  const enabled = at.get('enabled');
  const isOff = place.isOff || (enabled.exists ? enabled.value !== true : shape.offByDefault === true);
  const names = [...place.names, ...shape.names];
  const needs = at.exists ? needsOf(shape, at) : undefined;
  const isIgnored = !names.some(name => STRICT_BELOW.includes(name)) && (shape.unknownKeys === 'ignored' || place.isIgnored);
  const strays = needs || shape.primitive ? [] : at.keys().filter(key => isStray(shape, key, at.get(key)));
  yield { at, names, isOff, needs, primitive: shape.primitive, hasRefusedKey: strays.length > 0 && !isIgnored };
  if (needs || shape.primitive) return;

  for (const item of at.items()) yield* walk(item, shape.items ?? 'any', { names: place.names.map(name => `${name}[]`), isOff, isIgnored });
  const { keys = {}, rest = 'any' } = shape;
  for (const [key, child] of at.entries()) {
    const below = { names: shape.names.map(name => `${name}:${key}`), isOff, isIgnored };
    if (strays.includes(key)) yield { ...below, at: child, names: [], knownKeys: Object.keys(keys) };
    else yield* walk(child, Object.hasOwn(keys, key) ? keys[key] : rest, below);
  }
}

function isStray({ keys = {}, rest }: Resolved, key: string, { scalar }: Field): boolean {
  if (Object.hasOwn(keys, key) || key.includes('::')) return false;
  // Beside known keys, others hold an extension's settings, which are never a single value.
  return rest === undefined || (typeof rest === 'object' && Object.keys(keys).length > 0 && scalar !== undefined && !hasExpansion(scalar));
}

function needsOf({ primitive, items, keys, rest, names }: Resolved, at: Field): Setting['needs'] {
  if (primitive) return FITS[primitive](at) ? undefined : primitive;
  const takesMap = items === undefined || keys !== undefined || rest !== undefined;
  if (at.isList ? items !== undefined : at.isMap && takesMap) return undefined;
  if (at.text !== undefined && names.some(name => OTTL_GROUPS.includes(name))) return undefined;
  // Text is split at its commas, and empty text is an empty list. Prometheus, whose lists hold scalars, does neither.
  if (items !== undefined && items !== 'scalar' && at.text !== undefined && (at.text === '' || resolve(items).primitive)) return undefined;
  return takesMap ? 'map' : 'list';
}

function variantOf(shape: Resolved, at: Field): Resolved {
  if (!shape.variants) return shape;
  const type = at.get('type').text ?? '';
  return combine(shape, Object.hasOwn(shape.variants, type) ? resolve(shape.variants[type]) : { names: [], rest: 'any' });
}

function resolve(shape: Shape): Resolved {
  if (typeof shape !== 'string') return (shape.embeds ?? []).map(resolve).reduce(combine, { ...shape, names: [] });
  if (Object.hasOwn(FITS, shape)) return { names: [], primitive: shape as Primitive };
  return combine({ ...AMENDED[shape], names: [shape] }, resolve(REPLACED[shape] ?? SHAPES[shape]));
}

function combine(outer: Resolved, inner: Resolved): Resolved {
  const keys = (outer.keys ?? inner.keys) && { ...inner.keys, ...outer.keys };
  return { ...inner, ...outer, keys, names: [...outer.names, ...inner.names] };
}
