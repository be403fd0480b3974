// Text on its way into a profile. TuneD's dialect has no quoting, so what it would misread is refused.
import { holdsComment, strip } from './model/ini';
import { refuse } from '../document/error';
import { expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

/** Line breaks of any kind, control characters but the tab, and what YAML or UTF-8 cannot carry. */
const UNPRINTABLE = /(?!\t)[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u;

/** A `${` that starts anything but `${name}`, or a `{` that a variable ending in `$` would turn into one. */
const FUNCTION_CALL = /\$\{(?!\w+\})|\$\{\w+\}\{/;

/** A value that may use variables, but can call no function. */
export function expectValue(field: Field): string | undefined {
  if (!field.exists) return undefined;
  if (field.boolean !== undefined) return field.boolean ? '1' : '0';
  if (field.number !== undefined) return numberText(field, field.number);
  const text = expectExpression(field) ?? '';
  if (!FUNCTION_CALL.test(text)) return text;
  return refuse(field, `is ${show(text)}, which TuneD could run as a function on the nodes`,
    'use only ${name} here, and put a function that you mean to call in the "expression" of a variable');
}

/** A variable's value is pasted into others, where it might follow a `$`. */
export function expectVariableValue(field: Field): string | undefined {
  const text = expectValue(field);
  if (!text?.startsWith('{')) return text;
  return refuse(field, `is ${show(text)}, whose "{" could start a function where the variable is used`, 'write it as an "expression"');
}

/** A value in TuneD's own language, functions included. */
export function expectExpression(field: Field): string | undefined {
  const text = expectText(field);
  return text === undefined ? undefined : expectOneLine(field, 'is', text);
}

/** One of several values that are joined by the separators. */
export function expectItem(field: Field, separators: RegExp): string {
  const text = required(field, expectValue, 'remove it from the list');
  if (text !== '' && !text.startsWith('#') && !separators.test(text)) return text;
  return refuse(field, `is ${show(text)}, which TuneD would not read as one item`, 'give each item on its own, with no "#" at its start');
}

export function expectKey(field: Field, key: string): string {
  expectOneLine(field, 'has the key', key);
  const has = `has the key ${show(key)}`;
  if (key === '') refuse(field, 'has an empty key', 'name the setting');
  if (key.includes('=')) refuse(field, `${has}, which TuneD would split at "="`, 'move the rest into the value');
  if (/^[[#;]/.test(key)) refuse(field, `${has}, which would start a section or a comment`, `remove the leading "${key[0]}"`);
  if (key.includes('${')) refuse(field, `${has}, but only values can hold \${…}`, 'write the key out');
  return key;
}

/** The name of a section or plugin, or the part of a key after its prefix. */
export function expectWord(field: Field): string | undefined {
  const text = expectText(field);
  if (text === undefined || /^[\w.-]+$/.test(text)) return text;
  return refuse(field, `is ${show(text)}, which cannot be a name in a profile`, 'use letters, digits, "_", "." and "-"');
}

function expectOneLine(field: Field, verb: string, text: string): string {
  const subject = `${verb} ${show(text)}`;
  const [character] = UNPRINTABLE.exec(text) ?? [];
  if (character) {
    const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    refuse(field, `${subject}, with the line break or unprintable character U+${code}`, 'keep it to one line of printable text');
  }
  if (strip(text) !== text) refuse(field, `${subject}, whose outer white space TuneD would drop`, 'remove that white space');
  if (holdsComment(text)) refuse(field, `${subject}, in which "#" after white space would start a comment`, 'remove one of the two');
  return text;
}

function numberText(field: Field, number: number): string {
  const text = String(number);
  if (/^-?[\d.]+$/.test(text) && Math.abs(number) <= Number.MAX_SAFE_INTEGER) return text;
  return refuse(field, `is ${text}, which cannot be written exactly in plain digits`, 'give it as text, under "options"');
}
