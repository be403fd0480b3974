import { Yaml } from 'cdk8s';
import { Scalar } from 'yaml';
import { refuse } from '../document/error';
import { SPACED_WITHOUT_BREAK } from '../document/yaml-errors';
import { Field } from '../kube/field';
import { resolveScalar } from '../kube/scalars';
import { show } from '../kube/wording';

/** Characters that cdk8s writes raw even in quotes, and that Kubernetes' parser refuses or takes for line breaks. */
const UNWRITABLE = /[\u007F-\u009F\u2028\u2029\uFFFE\uFFFF]/;

/** Nearly all text: printable, on one line, and starting like no number. It needs no closer look. */
const ORDINARY = /^[a-zA-Z/][ -~]*$/;

/** Has cdk8s quote the few strings of a rendered object that Kubernetes would otherwise misread, and refuses what it cannot write. */
export function keepTextAsText(holder: Field): void {
  for (const field of holder.isList ? holder.items() : holder.entries().map(([, entry]) => entry)) {
    const { key, value } = field;
    if (typeof key === 'string' && !ORDINARY.test(key)) checkWritableKey(field, key);
    if (typeof value === 'object') keepTextAsText(field);
    if (typeof value !== 'string' || ORDINARY.test(value)) continue;

    checkWritable(field, value);
    // The YAML library writes what `toJSON` returns, so whoever reads the object still finds plain strings.
    if (needsQuotes(value)) Object.defineProperty(holder.value, 'toJSON', { value: withQuotes, configurable: true });
  }
}

function withQuotes(this: object): object {
  const quoted = (value: unknown): unknown =>
    typeof value === 'string' && needsQuotes(value) ? Object.assign(new Scalar(value), { type: Scalar.QUOTE_DOUBLE }) : value;
  return Array.isArray(this) ? this.map(quoted) : Object.fromEntries(Object.entries(this).map(([key, value]) => [key, quoted(value)]));
}

function needsQuotes(text: string): boolean {
  return isBareNumber(text) || isAmbiguousBlock(text) || looksPasted(text);
}

/** A key has no style of its own to set. */
function checkWritableKey(field: Field, key: string): void {
  checkWritable(field, key);
  if (key === '<<' || isBareNumber(key)) refuse(field, 'is a key that cdk8s would not quote, and Kubernetes would misread', 'rename it');
}

function checkWritable(field: Field, text: string): void {
  // The YAML library turns such a line into a backslash when it writes the text in quotes.
  if (text.includes('\n \n') && (isAmbiguousBlock(text) || Yaml.stringify(text).startsWith('"'))) {
    refuse(field, `is ${show(text)}, with a line of one space that cdk8s would corrupt`, 'remove the spaces from its blank lines');
  }
  const [character] = UNWRITABLE.exec(text) ?? [];
  if (character === undefined) return;
  const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  refuse(field, `is ${show(text)}, and YAML for Kubernetes cannot carry its character U+${code}`, 'remove that character');
}

/** Such as `0o17` and `0X1F`, which are no numbers in the YAML version that cdk8s writes. */
function isBareNumber(text: string): boolean {
  return resolveScalar(text, 'kubernetes') !== text && Yaml.stringify(text) === `${text}\n`;
}

/** A block takes its indentation from its first line with text, which must not begin with a tab. */
function isAmbiguousBlock(text: string): boolean {
  return text.includes('\n') && /^[\n ]*(\t|$)/.test(text);
}

/** Unquoted, `check` would take its no-break space for broken indentation. */
function looksPasted(text: string): boolean {
  return !text.includes('\n') && SPACED_WITHOUT_BREAK.test(text);
}
