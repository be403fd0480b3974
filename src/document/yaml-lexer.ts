import { Lexer } from 'yaml';

type Lexing = Generator<string, unknown>;

/** Private to the library, whose release we bundle. */
interface LexerInternals {
  indentNext: number;
  lex(text: string): Lexing;
  parseQuotedScalar(): Lexing;
  parseFlowCollection(): Lexing;
}

/** Like kubectl, and unlike the specification, it takes any indentation inside quotes and brackets. The library has no option for that. */
export class LenientLexer extends (Lexer as unknown as new () => LexerInternals) {
  public override parseQuotedScalar(): Lexing {
    return this.atAnyIndentation(super.parseQuotedScalar());
  }

  public override parseFlowCollection(): Lexing {
    return this.atAnyIndentation(super.parseFlowCollection());
  }

  private *atAnyIndentation(lexing: Lexing): Lexing {
    const { indentNext } = this;
    this.indentNext = 0;
    const nextState = yield* lexing;
    this.indentNext = indentNext;
    return nextState;
  }
}
