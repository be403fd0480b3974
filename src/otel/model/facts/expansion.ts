import { isRecord } from '../../../kube/json';

/** One `${…}` in a value of a config. */
export interface Expansion {
  /** As written, such as `${env:PORT:-4317}`. */
  readonly text: string;

  /** The provider: `env`, which is the default, `file`, `yaml`… */
  readonly scheme: string;

  /** The variable, or what another provider is asked for. */
  readonly name: string;
  readonly fallback?: string;
}

/** An escaped dollar sign, or an innermost reference. */
const TOKEN = /\$\$|\$\{((?:[^$}]|\$(?!\{))*)\}/g;

/** The references that the collector expands in a value. Keys are never expanded, and a bare `$X` is literal. */
export function expansionsIn(value: string): Expansion[] {
  return [...value.matchAll(TOKEN)].filter(([text]) => text !== '$$').map(([text, inner]) => parseExpansion(text, inner));
}

/** Whether only the running collector knows this value. */
export function hasExpansion(value: unknown): boolean {
  return typeof value === 'string' && value.includes('${') && expansionsIn(value).length > 0;
}

export function isVariableName(name: string): boolean {
  return /^[a-zA-Z_]\w*$/.test(name);
}

/** Text that the collector reads back unchanged. */
export function escapeText(text: string): string {
  return text.includes('$') ? text.replaceAll('$', () => '$$') : text;
}

/** Data with every string value escaped. */
export function escapeValues<T>(data: T): T {
  if (typeof data === 'string') return escapeText(data) as T;
  if (Array.isArray(data)) return data.map(escapeValues) as T;
  if (!isRecord(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, escapeValues(value)])) as T;
}

/** A value with the references that `resolve` knows filled in. The others, and `$$`, stay as written. */
export function expandKnown(value: string, resolve: (expansion: Expansion) => string | undefined): string {
  return value.replace(TOKEN, (text, inner?: string) => inner === undefined ? text : resolve(parseExpansion(text, inner)) ?? text);
}

function parseExpansion(text: string, inner: string): Expansion {
  const colon = inner.indexOf(':');
  if (colon < 0) return { text, scheme: 'env', name: inner };
  const scheme = inner.slice(0, colon);
  const rest = inner.slice(colon + 1);
  const dash = scheme === 'env' ? rest.indexOf(':-') : -1;
  return dash < 0 ? { text, scheme, name: rest } : { text, scheme, name: rest.slice(0, dash), fallback: rest.slice(dash + 2) };
}
