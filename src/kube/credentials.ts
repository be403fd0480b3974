export const MASK = '***';

/** How the names of settings, headers and variables that hold a credential end, without case and separators. */
const CREDENTIAL_NAME = new RegExp(`(${[
  'authorization|cookie|credentials?|passphrase|passwd|password|pwd|secret|tokens?|keypem',
  '(access|account|api|auth|ingest|ingestion|insert|instrumentation|license|private|secret|subscription)key|honeycombteam',
].join('|')})$`);

/** Names that, in Kubernetes, as often hold the name of a Secret, or a count. */
const AMBIGUOUS_NAME = /(?:credentials?|(?<!client|jwt|api|app|auth|shared|signing)secret|tokens|secretkey)$/;

const PASSWORD = new RegExp([
  // Of a URL or a Go data source. The colon within a variable starts none.
  /(?<=(?:^|\/\/)(?:[^\s/:@{]{0,200}|\$\{[^\s}]{1,200}\}):)[^\s/]{1,500}(?=@(?!sha\d+:))/,
  // With a slash that was not escaped. Digits there would be a port.
  /(?<=\/\/[^\s/:@[{]{1,200}:)(?!\d*\/)[\w+=/-]{1,500}(?=@(?!sha\d+:))/,
  // A token in the user's place, as in a DSN.
  /(?<=https?:\/\/)(?=[\w-]{0,500}\d)[\w-]{20,500}(?=@)/,
].map(({ source }) => source).join('|'), 'g');

/** The pairs of a query, a flag, a connection string or a list of headers. */
const PAIR = /(?<=^|[?&;,\s"])([\w.-]{1,100})=((?:(?:basic|bearer) )?[^&;,\s"]+)/gi;

const SCHEME = /^(?:api-?(?:key|token)|basic|bearer|splunk|token)(?: |%20|$)/i;
const HEADER_VALUE = /(?<=\b(?:Basic|Bearer) )[\w+/=.~-]{6,}/g;

/** A variable, a command's output, a template, or a pointer into a vault. */
const REFERENCE = /\$[({A-Za-z_]|^`|\{\{|^<.*>$|^(?:vault|op|sm|ref\+\w+|arn|file|env):|^ENC\[/;
const PATH = /^\/(?:etc|home|mnt|opt|run|secrets?|tmp|var|vault)\/|^\.?\/\S+\.(?:json|key|pem|txt)$/;

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(bare(name)) || /_pass$/i.test(name);
}

/** Whether a value of this name is a credential or holds one, as opposed to referring to it. */
export function holdsCredential(name: string, text: string): boolean {
  return isCredential(name, text)
    || passwordsIn(text).some(isLiteral)
    || Array.from(text.matchAll(PAIR)).some(([, key, value]) => isCredential(key, value));
}

/** The scheme that precedes a header's credential, with its space. */
export function schemeOf(text: string): string {
  return SCHEME.exec(text)?.[0] ?? '';
}

/** What stands in the place of a password in the URLs of a text. */
export function passwordsIn(text: string): string[] {
  return text.match(PASSWORD) ?? [];
}

/** Whether a value of this name is itself a credential. */
export function isCredential(name: string, text: string): boolean {
  if (!isCredentialName(name) || (AMBIGUOUS_NAME.test(bare(name)) && /^[a-z][a-z./_-]*\d?$|^\d+$/.test(text))) return false;
  return isLiteral(text.replace(SCHEME, '').trim());
}

/** A text without the passwords and tokens that URLs, flags and headers within it hold. */
export function maskCredentials(text: string): string {
  return text
    .replace(PASSWORD, password => isLiteral(password) ? MASK : password)
    .replace(PAIR, (pair, key: string, value: string) => isCredential(key, value) ? `${key}=${MASK}` : pair)
    .replace(HEADER_VALUE, value => /^[a-z]+\.?$/.test(value) ? value : MASK);
}

function isLiteral(text: string): boolean {
  return !/^(?:true|false|none|)$/i.test(text) && !REFERENCE.test(text) && !PATH.test(text);
}

function bare(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, '');
}
