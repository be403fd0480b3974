// TuneD's dialect has no quoting, so text that it would misread cannot be written at all.
import { holdsComment, strip } from './ini';
import { Wording } from '../../kube/violation';
import { codePointOf, show } from '../../kube/wording';

/** Line breaks of any kind, control characters but the tab, and what YAML or UTF-8 cannot carry. */
const UNPRINTABLE = /(?!\t)[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u;

/** A `${` that starts anything but `${name}`, or a `{` that a variable ending in `$` would turn into one. */
const FUNCTION_CALL = /\$\{(?!\w+\})|\$\{\w+\}\{/;

/** For a value in TuneD's own language, functions included. */
export function expressionFault(text: string, subject: string = `is ${show(text)}`): Wording | undefined {
  const [character] = UNPRINTABLE.exec(text) ?? [];
  if (character) {
    return { message: `${subject}, with the line break or unprintable character ${codePointOf(character)}`, fix: 'remove it' };
  }
  if (strip(text) !== text) return { message: `${subject}, whose outer white space TuneD would drop`, fix: 'remove that white space' };
  if (!holdsComment(text)) return undefined;
  return { message: `${subject}, in which "#" after white space would start a comment`, fix: 'remove one of the two' };
}

/** For a value that may use variables, but can call no function. */
export function valueFault(text: string): Wording | undefined {
  if (!FUNCTION_CALL.test(text)) return expressionFault(text);
  const fix = 'use only ${name} here, and put a function that you mean to call in the "expression" of a variable';
  return { message: `is ${show(text)}, which TuneD could run as a function on the nodes`, fix };
}

export function keyFault(key: string): Wording | undefined {
  const has = `has the key ${show(key)}`;
  if (key === '') return { message: 'has an empty key', fix: 'name the setting' };
  if (key.includes('=')) return { message: `${has}, which TuneD would split at "="`, fix: 'move the rest into the value' };
  if (/^[[#;]/.test(key)) return { message: `${has}, which would start a section or a comment`, fix: `remove the leading "${key[0]}"` };
  if (key.includes('${')) return { message: `${has}, but only values can hold \${…}`, fix: 'write the key out' };
  return expressionFault(key, has);
}
