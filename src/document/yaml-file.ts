import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from './error';
import { decode, readText } from './text';
import { parseYaml } from './yaml';
import { Changes, Splicer } from './yaml-splices';
import { Field, Path } from '../kube/field';

/** A new value for a field, which need not exist. The index after a list's last adds an item. */
export interface Edit {
  readonly at: Field;
  readonly value: unknown;
}

/** A user's YAML or JSON file, in which values can be set with every other byte left as it is. */
export class YamlFile {
  public static read(path: string, largestBytes?: number): YamlFile {
    const documents = parseYaml(readText(path, largestBytes), { file: path, dialect: 'kubernetes' });
    return new YamlFile(path, readFileSync(path), documents);
  }

  /** A file that is yet to be saved with this text. */
  public static of(path: string, text: string): YamlFile {
    return new YamlFile(path, Buffer.from(text), parseYaml(text, { file: path, dialect: 'kubernetes' }));
  }

  public readonly mayHaveAliases: boolean;
  private splicer?: Splicer;

  private constructor(public readonly path: string, private readonly bytes: Buffer, public readonly documents: readonly Field[]) {
    this.mayHaveAliases = hasAlias(reversibly(bytes).text);
  }

  /**
   * The bytes with these edits to fields of `documents`, or of the YAML that a `|` block in them holds.
   * There are none if a reader would see any other change, as it would where an alias shares a value.
   */
  public edited(edits: readonly Edit[]): Buffer | undefined {
    const changes = changesOf(edits, this.documents);
    if (!changes) return undefined;
    const { text, encode } = reversibly(this.bytes);
    this.splicer ??= new Splicer(text);
    const bytes = encode(this.splicer.textWith(changes));
    return differsOnlyBy(edits, this.documents, valuesIn(decode(bytes, this.path))) ? bytes : undefined;
  }
}

/** Whether some values are the documents with these edits made, and nothing else. */
export function differsOnlyBy(edits: readonly Edit[], documents: readonly Field[], after: readonly unknown[] | undefined): boolean {
  const changes = changesOf(edits, documents);
  return changes !== undefined && differsBy(changes, documents.map(({ value }) => value), after);
}

/** The way to a field from the top of its outermost document. */
function outerPathOf({ parent, key }: Field): Path {
  return [...parent ? outerPathOf(parent) : [], ...key === undefined ? [] : [key]];
}

/** There are none if two edits give one place different values. */
function changesOf(edits: readonly Edit[], documents: readonly Field[]): Changes | undefined {
  const changes: Changes = new Map();
  return edits.every(({ at, value }) => addChange(changes, [documents.indexOf(at.root), ...outerPathOf(at)], value)) ? changes : undefined;
}

function addChange(changes: Changes, [key, ...below]: Path, value: unknown): boolean {
  const earlier = changes.get(key) ?? (below.length > 0 ? new Map() : value);
  changes.set(key, earlier);
  if (below.length === 0) return isDeepStrictEqual(earlier, value);
  return earlier instanceof Map && addChange(earlier as Changes, below, value);
}

/** Text that gives the same bytes again: with its byte order mark, its line ends, and any Latin-1 in its comments. */
function reversibly(bytes: Buffer): { text: string; encode: (text: string) => Buffer } {
  if (bytes[0] === 0xfe && bytes[1] === 0xff) {
    return { text: Buffer.from(bytes).swap16().toString('utf16le'), encode: text => Buffer.from(text, 'utf16le').swap16() };
  }
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1';
  return { text: bytes.toString(encoding), encode: text => Buffer.from(text, encoding) };
}

/** By the look of the text, so that those in embedded YAML count too. */
function hasAlias(text: string): boolean {
  return [...text.matchAll(/&([\w.-]+)/g)].some(([, anchor]) => text.includes(`*${anchor}`));
}

function valuesIn(text: string): unknown[] | undefined {
  try {
    return parseYaml(text, { dialect: 'kubernetes' }).map(({ value }) => value);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function differsBy(change: unknown, before: unknown, after: unknown): boolean {
  if (!(change instanceof Map)) return isDeepStrictEqual(after, change ?? before);
  if (typeof before === 'string') return typeof after === 'string' && differsBy(new Map([[0, change]]), valuesIn(before), valuesIn(after));
  if (typeof after !== 'object' || after === null) return false;

  const changes = new Map(Array.from(change as Changes, ([key, each]) => [`${key}`, each]));
  const [old, fresh] = [before, after].map(collection => new Map<string, unknown>(Object.entries(collection ?? {})));
  const keys = new Set([...changes.keys(), ...old.keys(), ...fresh.keys()]);
  return [...keys].every(key => differsBy(changes.get(key), old.get(key), fresh.get(key)));
}
