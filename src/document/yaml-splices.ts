import { Composer, isCollection, isMap, isPair, isScalar, Pair, ParsedNode, Parser, Scalar, stringify, YAMLMap, YAMLSeq } from 'yaml';
import { LenientLexer } from './yaml-lexer';
import { OPTIONS } from './yaml-syntax';
import { resolveScalar } from '../kube/scalars';

/** By key or index, a new value or the changes below it. At the top, the indexes are those of the documents that are not empty. */
export type Changes = Map<string | number, unknown>;

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;
type Entry = Pair<ParsedNode, ParsedNode | null>;

interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const WRITING = { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false } as const;

/** Makes changes in YAML text, in the style of what stands around them. It passes over what it cannot reach, such as an alias. */
export class Splicer {
  /** The original with a line feed for each lone carriage return, which the parser does not take for a line end. */
  private readonly text: string;
  private readonly documents: ParsedNode[];
  private readonly lineEnd: string;
  private readonly indent: number;
  private readonly indentsLists: boolean;
  private readonly padsBraces: boolean;
  private readonly isJson: boolean;

  public constructor(private readonly original: string) {
    const text = original.replace(/\r(?!\n)/g, '\n');
    this.text = text;
    const parser = new Parser();
    const tokens = [...Array.from(new LenientLexer().lex(text)).flatMap(lexeme => [...parser.next(lexeme)]), ...parser.end()];
    this.documents = Array.from(new Composer(OPTIONS).compose(tokens))
      .flatMap(({ contents }) => contents && !isNull(contents) ? contents : []);
    this.lineEnd = /\r*\n|\r/.exec(original)?.[0] ?? '\n';
    this.indent = /^( *)\w.*:\r?\n\1( +)\w/m.exec(text)?.[2].length ?? 2;
    this.indentsLists = !/^( *)\w.*:\r?\n\1- /m.test(text);
    this.padsBraces = /\{ \w/.test(text);
    this.isJson = /^\s*[[{]\s*["{]/.test(text);
  }

  public textWith(changes: Changes): string {
    // The sort is stable, so what is added to an inner map stays ahead of what is added to the outer at the same place.
    const splices = this.splicesFor(changes).sort((left, right) => left.start - right.start);
    const pieces = splices.map(({ start, text }, index) => this.original.slice(splices[index - 1]?.end ?? 0, start) + text);
    return pieces.join('') + this.original.slice(splices.at(-1)?.end ?? 0);
  }

  private splicesFor(changes: Changes): Splice[] {
    return this.documents.flatMap((node, index) => changes.has(index) ? this.change(node, changes.get(index)) : []);
  }

  private change(node: ParsedNode, change: unknown): Splice[] {
    if (isCollection(node)) return change instanceof Map ? this.changeWithin(node, change as Changes) : [];
    if (!isScalar(node)) return [];
    if (node.type === Scalar.BLOCK_LITERAL && change instanceof Map) return this.changeEmbedded(node, change as Changes);
    const [start, end] = node.range;
    const text = typeof change === 'string' ? this.quotedLike(node, change) : this.inFlowStyle(plain(change));
    return [{ start, end, text }];
  }

  private changeWithin(collection: Collection, changes: Changes): Splice[] {
    const children = new Map<unknown, Entry | ParsedNode>(isMap(collection)
      ? collection.items.map(entry => [isScalar(entry.key) ? entry.key.source : undefined, entry])
      : collection.items.entries());
    const inFlow = collection.flow ?? false;
    const changed = [...changes].flatMap(([key, change]) => {
      const child = children.get(key);
      if (!child) return [];
      return isPair(child) ? this.changeEntry(child, change, inFlow) : this.change(child, change);
    });
    const added = new Map([...changes].filter(([key]) => !children.has(key)));
    if (added.size === 0) return changed;
    const fresh = plain(added);
    return [...changed, inFlow ? this.addInFlow(collection, fresh) : this.addLines(collection, this.columnOf(collection), fresh)];
  }

  private changeEntry({ key, value }: Entry, change: unknown, inFlow: boolean): Splice[] {
    if (!value) return [];
    const isEmpty = isNull(value) || (isCollection(value) && value.items.length === 0);
    if (!isEmpty) return this.change(value, change);

    const start = this.afterColon(key);
    const end = isUnwritten(value) ? start : value.range[1];
    if (inFlow || typeof change === 'string') return [{ start, end, text: ` ${this.inFlowStyle(plain(change))}` }];
    const fresh = plain(change);
    const column = this.columnOf(key) + (Array.isArray(fresh) && !this.indentsLists ? 0 : this.indent);
    return [{ start, end, text: '' }, this.addLines(isUnwritten(value) ? key : value, column, fresh)];
  }

  /** The lines of a `|` block are YAML as they stand, indentation and all. */
  private changeEmbedded({ range: [header, end] }: Scalar.Parsed, changes: Changes): Splice[] {
    const offset = this.text.indexOf('\n', header) + 1;
    return new Splicer(this.original.slice(offset, end)).splicesFor(new Map([[0, changes]]))
      .map(splice => ({ ...splice, start: splice.start + offset, end: splice.end + offset }));
  }

  /** Adds lines below the one on which a node ends, so that a comment there stays with it. */
  private addLines(after: ParsedNode, column: number, value: unknown): Splice {
    const lines = stringify(value, { ...WRITING, indent: this.indent, indentSeq: this.indentsLists }).trimEnd();
    const restOfLine = /[^\r\n]*/y;
    restOfLine.lastIndex = this.endOf(after);
    restOfLine.test(this.text);
    return { start: restOfLine.lastIndex, end: restOfLine.lastIndex, text: this.indented(`\n${lines}`, ' '.repeat(column)) };
  }

  private addInFlow(collection: Collection, value: unknown): Splice {
    const last = collection.items.at(-1);
    const start = last ? this.endOf(last) : collection.range[0] + 1;
    const lineStart = last && this.before(isPair(last) ? last.key : last);
    const margin = lineStart?.trim() === '' ? lineStart : undefined;
    const items = this.inFlowStyle(value).slice(1, -1).trim();
    if (margin === undefined) return { start, end: start, text: last ? `, ${items}` : items };

    const step = /^[ \t]+/m.exec(this.text)?.[0];
    const lines = this.isJson && step
      ? JSON.stringify(value, undefined, step).slice(1, -2).replaceAll(`\n${step}`, '\n')
      : `\n${items}`;
    return { start, end: start, text: this.indented(`,${lines}`, margin) };
  }

  private quotedLike({ type }: Scalar.Parsed, text: string): string {
    if (type === Scalar.QUOTE_SINGLE) return `'${text.replaceAll('\'', '\'\'')}'`;
    return type === Scalar.QUOTE_DOUBLE ? JSON.stringify(text) : this.inFlowStyle(text);
  }

  private inFlowStyle(value: unknown): string {
    if (this.isJson) return JSON.stringify(value);
    // As an item, text is also quoted for its commas and brackets.
    const list = stringify([value], { ...WRITING, collectionStyle: 'flow', flowCollectionPadding: this.padsBraces });
    return list.trim().slice(1, -1).trim();
  }

  private indented(lines: string, margin: string): string {
    return lines.replaceAll('\n', this.lineEnd + margin);
  }

  /** Where the last value in a node ends. The node's own range may take in the comments that follow. */
  private endOf(node: ParsedNode | Entry): number {
    if (isPair(node)) return node.value && !isUnwritten(node.value) ? this.endOf(node.value) : this.afterColon(node.key);
    const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
    if (last) return this.endOf(last);
    const [start, end] = node.range;
    return start + this.text.slice(start, end).replace(/\r?\n$/, '').length;
  }

  private afterColon(key: ParsedNode): number {
    return this.text.indexOf(':', key.range[1]) + 1;
  }

  private columnOf(node: ParsedNode): number {
    return this.before(node).length;
  }

  /** What stands ahead of a node on its line. */
  private before({ range: [start] }: ParsedNode): string {
    return this.text.slice(this.text.lastIndexOf('\n', start) + 1, start).replace('\uFEFF', '');
  }
}

function isNull(node: ParsedNode): boolean {
  return isScalar(node) && node.type === Scalar.PLAIN && resolveScalar(node.source, 'text') === null;
}

function isUnwritten(node: ParsedNode): boolean {
  return node.range[0] === node.range[1];
}

/** The value that changes make of nothing. */
function plain(change: unknown): unknown {
  if (!(change instanceof Map)) return change;
  const entries = Array.from(change as Changes, ([key, each]) => [key, plain(each)] as const);
  return typeof entries[0][0] === 'number' ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
