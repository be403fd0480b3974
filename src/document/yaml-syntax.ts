import { Composer, CST, Document, LineCounter, Parser } from 'yaml';
import { InputError } from './error';
import { DEEPEST_NESTING } from './limits';
import { syntaxError, tooDeep } from './yaml-errors';
import { LenientLexer } from './yaml-lexer';
import { Passage, ValueReader } from './yaml-values';
import { Field } from '../kube/field';

type List = CST.BlockSequence | CST.FlowCollection;

/** The reader types the scalars, and finds repeated keys in linear time. */
export const OPTIONS = { schema: 'failsafe', resolveKnownTags: false, merge: false, uniqueKeys: false } as const;

/** Parses one passage, with the line of every value and of every fault. */
export class PassageParser {
  public readonly lineBreaks: number;
  private readonly parser = new Parser();
  private readonly reader: ValueReader;
  private mayReadAhead = true;
  private itemsRead = 0;

  public constructor(private readonly passage: Passage) {
    const { file, linesAbove, text } = passage;
    const lines = linesOf(text);
    this.lineBreaks = lines.lineStarts.length - 1;
    this.reader = new ValueReader(passage, offset => ({ file, line: linesAbove + lines.linePos(offset).line }));
  }

  public *documents(): Generator<Field | InputError> {
    for (const { errors, contents } of compose(this.tokens())) {
      const value = errors.length > 0 ? syntaxError(errors[0], this.passage.text, this.reader.placeAt) : this.reader.read(contents);
      if (value instanceof InputError || value.exists) yield value;
    }
  }

  private *tokens(): Generator<CST.Token> {
    const { parser } = this;
    for (const lexeme of new LenientLexer().lex(this.passage.text)) {
      for (const token of parser.next(lexeme)) {
        if (token.type === 'document') this.mayReadAhead = false;
        yield token;
      }
      // Composing a deep document would overflow the stack. The parser's also holds the document and a scalar.
      if (parser.stack.length > DEEPEST_NESTING + 2) throw tooDeep(this.reader.placeAt(parser.offset));
      if (this.mayReadAhead) this.readAhead(lexeme);
    }
    yield* parser.end();
  }

  /** A syntax tree takes a hundred times the room of its text, so each finished item of a `List` is read, and its tree dropped. */
  private readAhead(lexeme: string): void {
    const { stack } = this.parser;
    const list = itemsIn(stack);
    // Anchors and aliases must be read in their order, which holds only for those within the items.
    if (/^[&*]/.test(lexeme) && (!list || stack.slice(stack.indexOf(list) + 1).every(token => !CST.isCollection(token)))) {
      this.mayReadAhead = false;
    }
    // The parser may still go back to the last two.
    while (list && this.itemsRead < list.items.length - 2) {
      const item: CST.CollectionItem = list.items[this.itemsRead++];
      const slot = item.value ? 'value' : 'key';
      const value = item[slot];
      if (!CST.isCollection(value)) continue;
      const { offset, indent } = value;
      const [{ errors, contents }] = compose([{ type: 'document', offset, start: [], value }]);
      if (errors.length > 0) this.reader.fail(syntaxError(errors[0], this.passage.text, this.reader.placeAt));
      else this.reader.readAhead(contents, offset, stack.indexOf(list) + 1);
      item[slot] = { type: 'scalar', offset, indent, source: '~' };
    }
  }
}

function linesOf(text: string): LineCounter {
  const lines = new LineCounter();
  for (const { index } of text.matchAll(/^|(?<=\n)/g)) lines.addNewLine(index);
  return lines;
}

function compose(tokens: Iterable<CST.Token>): Generator<Document.Parsed, void> {
  return new Composer(OPTIONS).compose(tokens);
}

/** The list being parsed, if it is the whole document or its `items`. */
function itemsIn([, top, below]: readonly CST.Token[]): List | undefined {
  if (isList(top)) return top;
  if (!isList(below) || !CST.isCollection(top)) return undefined;
  const key = top.items.at(-1)?.key;
  return CST.isScalar(key) && /^"?items"?$/.test(key.source) ? below : undefined;
}

function isList(token: CST.Token | undefined): token is List {
  return token?.type === 'block-seq' || (token?.type === 'flow-collection' && token.start.source === '[');
}
