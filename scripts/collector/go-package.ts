import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONTRIB, CORE } from './build';

/** A type that a package declares. */
export interface GoType {
  readonly name: string;

  /** `struct`, or the type that it is made from. */
  readonly underlying: string;
  readonly fields: ReadonlyArray<{ name: string; type: string; tag?: string }>;

  /** The packages that its file imports, by the names that it uses. */
  readonly imports: ReadonlyMap<string, string>;
}

/** The sources of a package. They are gofmt's output, so patterns can read their declarations. */
export class GoPackage {
  public readonly text: string;
  private readonly files: readonly string[];

  public constructor(public readonly path: string, public readonly folder: string) {
    this.files = readdirSync(folder).filter(name => /(?<!_test|_windows|_darwin)\.go$/.test(name)).sort()
      .map(name => readFileSync(join(folder, name), 'utf8').replace(/^\s*\/\/.*\n/gm, ''));
    this.text = this.files.join('\n');
  }

  /** Its path within its repository. */
  public get label(): string {
    return this.path.replace(`${CORE}/`, '').replace(`${CONTRIB}/`, '');
  }

  /** A type by its name, or by that name in snake case. */
  public type(wanted: string): GoType | undefined {
    const spellings = [`(${wanted})`, `(${wanted.replaceAll('_', '')})`].map((name, index) =>
      new RegExp(`^type ${name}(?:\\[\\w+ any\\])? (?:= )?(struct \\{\\n[^]*?^\\}|.*)`, index === 0 ? 'm' : 'mi'));
    const [match] = spellings.flatMap(pattern => this.files.map(file => pattern.exec(file))).filter(each => each !== null);
    if (!match) return undefined;
    const [, name, body] = match;
    const fields = [...body.matchAll(/^\t(?:([A-Z]\w*) +)?([\w.*[][^\s`]*)(?: +`(.*)`)?(?: +\/\/.*)?$/gm)]
      .map(([, field, type, tags]) => ({ name: field, type, tag: /mapstructure:"(.*?)"/.exec(tags)?.[1] }));
    const imports = [...match.input.matchAll(/^(?:\t|import )(?:(\w+) )?"([^"]*?(\w+))"/gm)]
      .map(([, alias, path, last]): [string, string] => [alias ?? last, path]);
    return { name, underlying: body.startsWith('struct') ? 'struct' : body, fields, imports: new Map(imports) };
  }

  public hasMethod(type: string, method: string): boolean {
    return new RegExp(`^func \\(\\w+ \\*?${type}\\) ${method}\\(`, 'm').test(this.text);
  }

  /** The text of a string, given as a literal or as the name of a constant. */
  public stringOf(expression: string): string | undefined {
    return (/^"(.*)"$/.exec(expression) ?? new RegExp(`\\b${expression} += "(.*?)"`).exec(this.text))?.[1];
  }
}
