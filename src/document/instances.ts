import { Instance } from './json-schema';
import { Wording } from '../kube/violation';
import { listed, show } from '../kube/wording';

interface Duration {
  toMilliseconds(options: { integral: boolean }): number;
}

/** About 70 years. */
const LONGEST_MILLISECONDS = 2 ** 41;

const FIXES: Readonly<Partial<Record<string, string>>> = {
  Duration: 'write it like Duration.seconds(5)',
  Size: 'write it like Size.mebibytes(128)',
  IConstruct: 'pass the construct itself',
};

/** What is wrong with a value that must be an instance of one of some types. */
export function instanceViolation(value: unknown, types: readonly Instance[]): Wording | undefined {
  const type = types.find(candidate => isInstance(value, candidate));
  if (type) return type.class === 'Duration' ? durationViolation(value as Duration, type) : undefined;

  const names = types.map(candidate => candidate.class ?? candidate.interface ?? '');
  const wanted = listed(names.map(name => `${/^[AEIOU]/.test(name) ? 'an' : 'a'} ${name}`), 'or');
  const [given = 'Object'] = Array.isArray(value) ? [] : classNamesOf(value);
  const fix = types[0].class ? `make one with a static method of ${names[0]}` : `pass an object with ${listed(types[0].members)}`;
  const found = given === 'Object' ? show(value) : `an instance of ${given}`;
  return { message: `is ${found}, but must be ${wanted}`, fix: FIXES[names[0]] ?? fix };
}

/** By name, since `instanceof` fails for a second copy of a library, and for another release of cdk8s-plus. */
function isInstance(value: unknown, type: Instance): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (type.class === undefined || classNamesOf(value).includes(type.class)) && type.members.every(member => member in value);
}

function classNamesOf(value: unknown): string[] {
  const prototype = typeof value === 'object' && value !== null ? Object.getPrototypeOf(value) as object | null : null;
  // Bundlers rename a class that refers to itself to `_Name`, and one whose name is taken to `Name2`.
  return prototype ? [prototype.constructor.name.replace(/^_|\d+$/g, ''), ...classNamesOf(prototype)] : [];
}

function durationViolation(duration: Duration, { minimum = 0, maximum = LONGEST_MILLISECONDS }: Instance): Wording | undefined {
  const amount = duration.toMilliseconds({ integral: false });
  // Converting between units leaves floating-point dust.
  const whole = Math.round(amount);
  if (!(Math.abs(amount - whole) < 1e-6)) {
    return { message: `is ${amount} ms, which is not a whole number of milliseconds`, fix: 'round it' };
  }
  if (whole < minimum) return { message: `is ${inUnits(whole)}, which is too short`, fix: `raise it to at least ${inUnits(minimum)}` };
  if (whole > maximum) return { message: `is ${inUnits(whole)}, which is too long`, fix: `lower it to at most ${inUnits(maximum)}` };
  return undefined;
}

function inUnits(milliseconds: number): string {
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000} s` : `${milliseconds} ms`;
}
