export enum ExitCode {
  PASSED,

  /** The command ran, and its verdict is bad. */
  FAILED,

  /** Bad arguments, or input that could not be read. */
  UNUSABLE_INPUT,
}

/** What a command sees of its process. */
export interface Terminal {
  /** Whether standard input is a keyboard, and so holds no data. */
  readonly interactive: boolean;

  /** Whether standard output takes colour. */
  readonly colour: boolean;
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { readonly isTTY?: boolean; write(text: string): unknown };
  exitCode: ExitCode;
}

/** Control characters, and those that break a line or turn its direction. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Users' text, with nothing left in it that a terminal would obey. The escapes are also valid in JSON. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Writes one line to standard error: a fault, a warning or progress. */
export function tell(terminal: Terminal, message: string): void {
  terminal.stderr.write(`cdk8s-efficiency: ${printable(message)}\n`);
}
