import { InputError } from '../document/error';
import { show } from '../kube/wording';

/** In whole seconds since 1970, with `to` left out. */
export interface Period {
  readonly from: number;
  readonly to: number;
}

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const TIME = /^(\d{4}-\d\d-\d\d)([T ]([01]\d|2[0-3]):\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/i;

/** A date in UTC, or an RFC 3339 time. */
export function parseTime(flag: string, text: string): number {
  const [, date] = TIME.exec(text) ?? [];
  const seconds = Math.floor(Date.parse(text.toUpperCase().replace(' ', 'T')) / 1000);
  // JavaScript would take 30 February for a day in March.
  if (date && seconds >= 0 && new Date(date).toISOString().startsWith(date)) return seconds;
  throw new InputError({ location: flag }, `is ${show(text)}, which is not a time`, 'write it like 2026-03-01 or 2026-03-01T08:00:00Z');
}

/** A calendar month in UTC. */
export function parseMonth(flag: string, text: string): Period {
  const [, year, month] = (/^(2\d{3})-(0[1-9]|1[0-2])$/.exec(text) ?? []).map(Number);
  if (month) return { from: Date.UTC(year, month - 1) / 1000, to: Date.UTC(year, month) / 1000 };
  throw new InputError({ location: flag }, `is ${show(text)}, which is not a month`, 'write it like 2026-03');
}

export function rfc3339(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace('.000', '');
}

/** For people: `2026-03-01`, or `2026-03-01 08:30`. */
export function shortTime(seconds: number): string {
  return rfc3339(seconds).slice(0, 16).replace('T00:00', '').replace('T', ' ');
}
