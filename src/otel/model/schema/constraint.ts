import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Violation } from '../../../kube/violation';
import { listed, show, suggest } from '../../../kube/wording';
import { secondsOf } from '../facts/durations';
import { hasExpansion } from '../facts/expansion';
import { regexpFault } from '../facts/regexp';

/** Something that a component demands of a setting that has the right type. */
export type Constraint = (at: Field) => Iterable<Violation>;

/** Empty text is as good as no value, unless `required` says otherwise. */
export function oneOf(words: string, fold: (text: string) => string = text => text): Constraint {
  const choices = words.trim().split(/\s+/);
  return function* (at) {
    const { text } = at;
    if (!text || choices.map(fold).includes(fold(text))) return;
    yield { at, message: `is ${show(text)}, which is not one of its values`, fix: suggest(text, choices) };
  };
}

export function anyCaseOf(words: string): Constraint {
  return oneOf(words, text => text.toLowerCase());
}

/** One of these keys has a value. */
export function required(...keys: string[]): Constraint {
  return function* (map) {
    if (keys.some(key => isSet(map.get(key)))) return;
    yield keys.length === 1
      ? { at: map.get(keys[0]), message: `is ${map.get(keys[0]).declared ? 'empty' : 'missing'}, but is required`, fix: 'set it' }
      : { at: map, message: `sets none of ${listed(keys)}`, fix: 'set one of them' };
  };
}

/** At most one of these keys has a value. */
export function exclusive(...keys: string[]): Constraint {
  return function* (map) {
    const [first, second] = keys.map(key => map.get(key)).filter(at => isSet(at) && !hasExpansion(at.value));
    if (second) yield { at: second, message: `is set beside ${first.key}, but only one of them may be`, fix: 'remove one' };
  };
}

export function exactlyOne(...keys: string[]): Constraint {
  return all(required(...keys), exclusive(...keys));
}

export function unwanted(keys: readonly string[], reason: string): Constraint {
  return map => keys.map(key => map.get(key)).filter(at => isSet(at) && !hasExpansion(at.value))
    .map(at => ({ at, message: `is set, but ${reason}`, fix: 'remove it' }));
}

export function between(least: number, most: number = Infinity): Constraint {
  return function* (at) {
    const amount = amountOf(at) ?? least;
    if (amount >= least && amount <= most) return;
    const fix = most === Infinity ? `make it at least ${least}` : `set it between ${least} and ${most}`;
    yield { at, message: `is ${show(at.value)}, which is out of range`, fix };
  };
}

export function* positive(at: Field): Generator<Violation> {
  if ((amountOf(at) ?? 1) <= 0) yield { at, message: `is ${show(at.value)}, but must be above zero`, fix: 'raise it' };
}

/** One number or duration, unless it is zero, is not below another. */
export function notBelow(key: string, otherKey: string, defaults: Readonly<Record<string, string | number>> = {}): Constraint {
  return function* (map) {
    const [at, other] = [map.get(key), map.get(otherKey)];
    const [amount, least] = [at, other].map(field => amountOf(field.exists ? field : Field.of(defaults[field.key ?? ''])));
    if (!amount || amount < 0 || least === undefined || amount >= least) return;
    const valueOf = (field: Field): string => field.exists ? show(field.value) : `${defaults[field.key ?? '']} by default`;
    yield { at, message: `is ${valueOf(at)}, below ${otherKey} (${valueOf(other)})`, fix: `raise it, or lower ${otherKey}` };
  };
}

/** No two items of a list have the same value under a key, and none has a reserved one. */
export function distinct(key: string, reserved: readonly string[] = []): Constraint {
  return function* (list) {
    for (const [name = '', same] of groupBy(list.items().map(item => item.get(key)).filter(({ text }) => text), ({ text }) => text)) {
      const isReserved = reserved.includes(name);
      for (const at of same.slice(isReserved ? 0 : 1)) {
        yield { at, message: `is ${show(name)}, which ${isReserved ? 'is built in' : 'an earlier entry has'}`, fix: 'rename or remove it' };
      }
    }
  };
}

export function* regexp(at: Field): Generator<Violation> {
  const fault = regexpFault(at.text ?? '');
  if (fault) yield { at, message: `is ${show(at.text)}, which is no regular expression: ${fault}`, fix: 'correct it, in RE2\'s syntax' };
}

export const NAMED_GROUPS = all(regexp, matches(/\(\?P?<\w/, 'which has no named group', 'name what it captures, as in (?P<name>.*)'));

export function matches(pattern: RegExp, problem: string, fix: string): Constraint {
  return at => at.text && !pattern.test(at.text) ? [{ at, message: `is ${show(at.text)}, ${problem}`, fix }] : [];
}

export function all(...constraints: Constraint[]): Constraint {
  return at => constraints.flatMap(constraint => [...constraint(at)]);
}

/** Applies to a key of a map, or to each item of the list there. */
export function each(key: string, constraint: Constraint): Constraint {
  return map => (map.get(key).isList ? map.get(key).items() : [map.get(key)])
    .filter(({ exists, value }) => exists && !hasExpansion(value)).flatMap(at => [...constraint(at)]);
}

/** Chooses by the value of a key, in lower case. */
export function byValueOf(key: string, cases: Readonly<Record<string, Constraint>>): Constraint {
  return map => new Map(Object.entries(cases)).get(map.get(key).scalar?.toLowerCase() ?? '')?.(map) ?? [];
}

export function isSet({ exists, value, isList }: Field): boolean {
  return exists && value !== '' && !(isList && (value as unknown[]).length === 0);
}

function amountOf(at: Field): number | undefined {
  return at.number ?? secondsOf(at);
}
