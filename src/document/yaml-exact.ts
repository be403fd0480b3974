import { Composer, CST, Lexer, LineCounter, Parser, YAMLError } from 'yaml';
import { InputError, Place } from './error';
import { DEEPEST_NESTING } from './limits';
import { Passage, PlaceAt, tooDeep, ValueReader } from './yaml-values';
import { Field } from '../kube/field';

const SYNTAX_FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'indent with spaces',
  BAD_INDENT: 'check the indentation and the brackets around this line',
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and quote a value that contains ": "',
  MULTILINE_IMPLICIT_KEY: 'check the indentation, and that a colon and a space follow each key',
};

/** Reads all of YAML, with the line of every value and of every fault. */
export function* exactDocumentsIn(passage: Passage): Generator<Field | InputError> {
  const lines = new LineCounter();
  const placeAt = (offset: number): Place => ({ file: passage.file, line: passage.linesAbove + lines.linePos(offset).line });
  const reader = new ValueReader(passage, placeAt);
  // The reader types the scalars, and finds repeated keys in linear time.
  const composer = new Composer({ schema: 'failsafe', resolveKnownTags: false, merge: false, uniqueKeys: false });

  for (const document of composer.compose(tokensIn(passage.text, lines, placeAt))) {
    const [error] = document.errors;
    const result = error
      ? new InputError(
          placeAt(error.pos[0]),
          `is not valid YAML (${error.message})`,
          SYNTAX_FIXES[error.code] ?? 'correct the syntax at or just above this line',
        )
      : reader.read(document.contents);
    if (result instanceof InputError || result.exists) yield result;
  }
}

/** Watches the depth while parsing, since composing a deep document would overflow the stack. */
function* tokensIn(text: string, lines: LineCounter, placeAt: PlaceAt): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and a scalar.
    if (parser.stack.length > DEEPEST_NESTING + 2) throw tooDeep(placeAt(parser.offset));
  }
  yield* parser.end();
}
