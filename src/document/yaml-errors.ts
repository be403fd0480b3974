import { YAMLError } from 'yaml';
import { InputError, Place } from './error';
import { DEEPEST_NESTING } from './limits';

/** The place of an offset in a passage. */
export type PlaceAt = (offset: number) => Place;

/** A no-break space where YAML needs a space: in the indentation, after a dash or after a key. */
export const SPACED_WITHOUT_BREAK = /^ *(?:- +)*(?:-|[\w./-]+:)?[\u00A0\u2007\u202F]/m;

const FENCE = /^(?:```|~~~)/m;

/** A value whose quote is still open at the end of its line. */
const OPEN_QUOTE = /^ *(?:- +)*(?:[\w./-]+: +)?(?:"[^"\n]*|'[^'\n]*)$/gm;

const SYNTAX_FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'indent with spaces',
  BAD_INDENT: 'check the indentation and the brackets around this line',
  BAD_DQ_ESCAPE: 'double each backslash, or use single quotes',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and quote a value that contains ": "',
  MULTILINE_IMPLICIT_KEY: 'check the indentation, and that a colon and a space follow each key',
};

/** The parser's error or, where the text shows it, its cause. */
export function syntaxError({ code, message, pos: [offset] }: YAMLError, text: string, placeAt: PlaceAt): InputError {
  const fence = FENCE.exec(text);
  if (fence) return new InputError(placeAt(fence.index), 'has a Markdown fence', 'remove the lines that start with ``` or ~~~');
  const space = SPACED_WITHOUT_BREAK.exec(text);
  if (space) return noBreakSpace(placeAt(space.index));

  // The rest of a message quotes the text, which may be a password.
  const problem = `is not valid YAML (${message.replace(/(?:: | \\|(?<=^The) \S+(?= tag)).*/s, '')})`;
  const quote = openQuoteBefore(text, offset);
  if (quote !== undefined) return new InputError(placeAt(quote), problem, 'close the quote that opens on this line');
  return new InputError(placeAt(offset), problem, SYNTAX_FIXES[code] ?? 'correct the syntax at or just above this line');
}

export function noBreakSpace(place: Place): InputError {
  return new InputError(place, 'has no-break spaces (U+00A0), as text from a web page or a chat does', 'replace them with ordinary spaces');
}

export function tooDeep(place: Place): InputError {
  return new InputError(place, `is nested deeper than the limit of ${DEEPEST_NESTING} levels`, 'flatten it');
}

/** An open quote runs on to the next one or to the end, and the parser stumbles only there. */
function openQuoteBefore(text: string, offset: number): number | undefined {
  const open = [...text.slice(0, text.lastIndexOf('\n', offset - 1) + 1).matchAll(OPEN_QUOTE)].at(-1);
  if (!open) return undefined;
  const closing = text.indexOf(open[0].charAt(open[0].search(/["']/)), open.index + open[0].length);
  const stumble = closing < 0 ? '' : text.slice(Math.min(closing, offset), offset);
  return stumble.includes('\n') ? undefined : open.index;
}
