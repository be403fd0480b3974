import { distance } from 'fastest-levenshtein';
import { maskCredentials } from './credentials';
import { isRecord } from './json';

const LONGEST_SHOWN_VALUE = 200;
const MOST_LISTED_NAMES = 12;

/** Characters that JSON leaves as they are, and that a reader could not see. */
const INVISIBLE = /[\u007F-\u00A0\u200B-\u200F\u00AD\u2028-\u202E\u2060\uFEFF]/g;

/** A value as a message shows it: on one line, without credentials, and cut when long. */
export function show(value: unknown): string {
  if (value === undefined || value === null) return 'empty';
  if (Array.isArray(value)) return 'a list';
  if (isRecord(value)) return 'a map';
  const masked = typeof value === 'string' ? maskCredentials(value) : value;
  const json = typeof value === 'number' ? String(value) : JSON.stringify(masked) ?? typeof value;
  const text = json.replace(INVISIBLE, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return text.length > LONGEST_SHOWN_VALUE ? `${text.slice(0, LONGEST_SHOWN_VALUE)}…` : text;
}

/** A character by its number, such as `U+00A0`. */
export function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** `a`, `a or b`, `a, b or c`. */
export function listed(items: Iterable<string>, conjunction: 'and' | 'or' = 'and'): string {
  const all = [...items];
  return all.length < 2 ? all.join('') : `${all.slice(0, -1).join(', ')} ${conjunction} ${all.at(-1)}`;
}

/** The valid name that `name` most likely is a misspelling of, if any is close. */
export function nearest(name: string, valid: Iterable<string>): string | undefined {
  const [best] = byDistance(name, valid);
  return best && best.edits <= Math.max(name.length > 3 ? 2 : 1, name.length / 3) ? best.candidate : undefined;
}

/** The fix for an unknown name: the nearest valid one, or else the choices. */
export function suggest(name: string, valid: Iterable<string>): string {
  const names = [...valid];
  const likely = nearest(name, names);
  if (likely !== undefined) return `did you mean ${show(likely)}?`;
  if (names.length === 0) return 'remove it';
  if (names.length <= MOST_LISTED_NAMES) return `use ${listed(names.map(show), 'or')}`;
  const closest = byDistance(name, names).slice(0, 3).map(({ candidate }) => show(candidate));
  return `remove it, or correct it; the nearest valid names are ${listed(closest)}`;
}

function byDistance(name: string, valid: Iterable<string>): Array<{ candidate: string; edits: number }> {
  // Case and separators are the commonest slips, so they cost nothing.
  const bare = (text: string): string => text.slice(0, LONGEST_SHOWN_VALUE).toLowerCase().replace(/[-_]/g, '');
  const wanted = bare(name);
  return [...valid]
    .map(candidate => ({ candidate, edits: distance(wanted, bare(candidate)) }))
    .sort((left, right) => left.edits - right.edits);
}
