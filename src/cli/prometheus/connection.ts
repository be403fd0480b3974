import { X509Certificate } from 'node:crypto';
import { unescape } from 'node:querystring';
import { Command, Option } from 'commander';
import { InputError } from '../../document/error';
import { readText } from '../../document/text';

/** The flags of every command that reads Prometheus. */
export interface ConnectionFlags {
  readonly prometheus: string;
  readonly token?: string;
  readonly tokenFile?: string;
  readonly caFile?: string;
  readonly header?: readonly string[];
}

export interface Connection {
  /** The URL without its user, password and parameters, which is safe to show. */
  readonly address: string;
  readonly parameters: URLSearchParams;
  readonly headers: Record<string, string>;
  readonly ca?: string;

  /** What must never be shown, even if a server repeats it. */
  readonly secrets: readonly string[];
}

const HEADER = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([ -~]+)$/;

/** None has a parser, since commander's complaint would repeat the value. */
export function withConnectionFlags(command: Command): Command {
  return command
    .addOption(new Option('--prometheus <URL>', 'Prometheus, or a server with its API').env('PROMETHEUS_URL').makeOptionMandatory())
    .addOption(new Option('--token <TOKEN>', 'a bearer token').env('PROMETHEUS_TOKEN'))
    .option('--token-file <FILE>', 'a file that holds the bearer token')
    .option('--ca-file <FILE>', 'certificate authorities to trust, as PEM')
    .option('--header <HEADER>', 'an extra header, as "Name: value"; may be repeated', (one, all: string[] = []) => [...all, one]);
}

/** No message here shows a value, since any of them may hold a credential. */
export function connectionOf(flags: ConnectionFlags): Connection {
  const url = urlOf(flags.prometheus);
  const token = tokenOf(flags);
  const [user, password] = [url.username, url.password].map(part => unescape(part));
  const basic = user || password ? Buffer.from(`${user}:${password}`).toString('base64') : undefined;
  if (token && basic) throw new InputError({ location: '--prometheus' }, 'holds a user, but a token is given too', 'give only one');

  const authorization = token ? `Bearer ${token}` : basic && `Basic ${basic}`;
  const headers = { ...authorization ? { authorization } : {}, ...Object.fromEntries((flags.header ?? []).map(headerOf)) };
  const words = Object.values(headers).flatMap(value => value.replace(/^(Bearer|Basic) +/i, '').split(/[ ;]+/));
  return {
    address: `${url.origin}${url.pathname.replace(/(\/api\/v1)?\/*$/, '')}`,
    parameters: url.searchParams,
    headers,
    ca: flags.caFile === undefined ? undefined : certificatesIn(flags.caFile),
    secrets: [user, password, ...url.searchParams.values(), ...words].filter(Boolean),
  };
}

/** A server's text without the secrets, as they are or as a URL or JSON would spell them. */
export function withoutSecrets(text: string, { secrets }: Connection): string {
  return secrets
    .flatMap(secret => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((left, right) => right.length - left.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}

function urlOf(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped / ? or # ends the host early, and leaves a part of the password in what would be shown.
  if (url && /^https?:$/.test(url.protocol) && !`${url.pathname}${url.search}${url.hash}`.includes('@')) return url;
  const fix = 'write it like http://localhost:9090, and percent-encode any password';
  throw new InputError({ location: '--prometheus' }, 'is not an http or https URL', fix);
}

function tokenOf({ token, tokenFile }: ConnectionFlags): string | undefined {
  if (tokenFile === undefined && !token) return undefined;
  const text = (tokenFile === undefined ? token ?? '' : readText(tokenFile)).trim().replace(/^Bearer +/i, '');
  if (/^[!-~]+$/.test(text)) return text;
  const place = tokenFile === undefined ? { location: '--token' } : { file: tokenFile };
  throw new InputError(place, 'does not hold one token', 'give the token alone, on one line and without spaces');
}

function headerOf(text: string, index: number): [string, string] {
  const [, name, value] = HEADER.exec(text.trim()) ?? [];
  if (name) return [name.toLowerCase(), value];
  throw new InputError({ location: `--header number ${index + 1}` }, 'is not a name and a value', 'write it like "X-Scope-OrgID: shop"');
}

function certificatesIn(file: string): string {
  const pem = readText(file);
  try {
    new X509Certificate(pem);
  } catch {
    throw new InputError({ file }, 'holds no certificate', 'give a PEM file, with a line "-----BEGIN CERTIFICATE-----"');
  }
  return pem;
}
