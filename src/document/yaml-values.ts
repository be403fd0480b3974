import { Alias, isAlias, isMap, isScalar, isSeq, ParsedNode, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { InputError, Place } from './error';
import { DEEPEST_NESTING } from './limits';
import { noBreakSpace, PlaceAt, SPACED_WITHOUT_BREAK, tooDeep } from './yaml-errors';
import { Field, Path, Source } from '../kube/field';
import { isRecord } from '../kube/json';
import { Dialect, resolveScalar } from '../kube/scalars';
import { show } from '../kube/wording';

/** What a map, a list or a short scalar counts for in the limit on aliases. */
const CHARACTERS_PER_VALUE = 8;

/**
 * Where a value stands, followed by the same for its items or, in the order of `Object.keys`, its entries.
 * For a `|` block, the second is where its header stands. This is far smaller than the syntax tree, which can then be dropped.
 */
type Offsets = number | readonly Offsets[];

interface Located {
  readonly value: unknown;
  readonly offsets: Offsets;
}

/** Some whole lines of a file. */
export interface Passage {
  readonly text: string;
  readonly dialect: Dialect;
  readonly file?: string;
  readonly linesAbove: number;

  /** The characters that aliases may add, shared by all of the file. */
  readonly aliases: { readonly limit: number; used: number };
}

/** Turns the syntax trees of one passage into plain values, expanding aliases and merge keys within the limits. */
export class ValueReader {
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly aliasTargets = new Map<Alias, ParsedNode | undefined>();
  private readonly readEarlier = new Map<number, Located>();
  private openAliases = 0;
  private fault?: InputError;

  public constructor(private readonly passage: Passage, public readonly placeAt: PlaceAt) {}

  /** One document, or its first fault. */
  public read(contents: ParsedNode | null): Field | InputError {
    const top = this.locate(contents, 1);
    const { passage: { file }, placeAt, fault } = this;
    this.anchors.clear();
    this.aliasTargets.clear();
    this.fault = undefined;
    return fault ?? Field.of(top.value, sourceOf(top, placeAt, file));
  }

  /** Reads a part of the document before the rest. The scalar at its offset then stands for it. */
  public readAhead(part: ParsedNode | null, offset: number, depth: number): void {
    this.readEarlier.set(offset, this.locate(part, depth));
  }

  /** Notes a fault that spoils this document alone. */
  public fail(fault: InputError): void {
    this.fault ??= fault;
  }

  private locate(node: ParsedNode | null | undefined, depth: number): Located {
    if (!node) return { value: null, offsets: 0 };
    if (isAlias(node)) return this.expand(node, depth);
    if (this.openAliases > 0) this.charge(node);
    else if (node.anchor) this.anchors.set(node.anchor, node);

    if (isScalar(node)) return (node.source === '~' && this.readEarlier.get(node.range[0])) || this.scalar(node);
    if (depth > DEEPEST_NESTING) throw tooDeep(this.placeOf(node));
    return isMap(node) ? this.map(node, depth) : this.list(node, depth);
  }

  private scalar(node: Scalar.Parsed): Located {
    const [offset] = node.range;
    this.checkSpaces(node);
    const untyped = node.type === Scalar.PLAIN && node.tag !== 'tag:yaml.org,2002:str';
    if (untyped) return { value: resolveScalar(node.source, this.passage.dialect), offsets: offset };
    return { value: node.source, offsets: node.type === Scalar.BLOCK_LITERAL ? [offset, offset] : offset };
  }

  private list(node: YAMLSeq.Parsed, depth: number): Located {
    const items = node.items.map(item => this.locate(item, depth + 1));
    return { value: items.map(item => item.value), offsets: offsetsOf(node, items.map(item => item.offsets)) };
  }

  private map(node: YAMLMap.Parsed, depth: number): Located {
    const entries = new Map<string, Located>();
    const merged: Located[] = [];
    for (const { key, value } of node.items) {
      if (isScalar(key) && key.source === '<<' && key.type === Scalar.PLAIN) {
        merged.push(...this.mergedMaps(key, value, depth));
        continue;
      }
      const name = this.keyName(key, depth);
      if (entries.has(name)) this.failAt(key, `has the key ${show(name)} twice in one map`, 'remove one, or merge the two');
      const entry = this.locate(value, depth + 1);
      const offsets = typeof entry.offsets === 'number' ? key.range[0] : offsetsOf(key, entry.offsets.slice(1));
      entries.set(name, { value: entry.value, offsets });
    }
    for (const [name, entry] of merged.flatMap(entriesOf)) if (!entries.has(name)) entries.set(name, entry);
    const value = Object.fromEntries(Array.from(entries, ([name, entry]) => [name, entry.value]));
    return { value, offsets: offsetsOf(node, Object.keys(value).map(name => entries.get(name)?.offsets ?? 0)) };
  }

  private keyName(key: ParsedNode, depth: number): string {
    this.locate(key, depth + 1);
    const written = isAlias(key) ? this.aliasTargets.get(key) : key;
    if (isScalar(written)) return written.source ?? '';
    this.failAt(key, 'has a map or a list as a key', 'quote the value; if this is a {{ template }}, render it first');
    return '';
  }

  /** YAML takes a no-break space for a letter, so pasted text would parse, into another shape. */
  private checkSpaces(node: Scalar.Parsed): void {
    if (node.type === Scalar.PLAIN && SPACED_WITHOUT_BREAK.test(node.source)) this.fail(noBreakSpace(this.placeOf(node)));
  }

  private mergedMaps(key: ParsedNode, value: ParsedNode | null, depth: number): Located[] {
    const maps = (isSeq(value) ? value.items : [value]).map(item => this.locate(item, depth));
    if (!maps.every(map => isRecord(map.value))) this.failAt(key, 'merges something that is not a map', 'follow "<<:" with a map');
    return maps;
  }

  private expand(alias: Alias.Parsed, depth: number): Located {
    // An anchor may be redefined, so an alias keeps the target that it had where it stands.
    if (!this.aliasTargets.has(alias)) this.aliasTargets.set(alias, this.anchors.get(alias.source));
    const target = this.aliasTargets.get(alias);
    if (!target) this.failAt(alias, 'uses an alias that no anchor defines', 'define it above, or quote a value that starts with "*"');
    if (this.openAliases > DEEPEST_NESTING) throw tooDeep(this.placeOf(alias));
    this.openAliases++;
    const located = this.locate(target, depth);
    this.openAliases--;
    return located;
  }

  private charge(node: ParsedNode): void {
    const { aliases } = this.passage;
    aliases.used += Math.max(CHARACTERS_PER_VALUE, isScalar(node) ? node.source.length : 0);
    if (aliases.used <= aliases.limit) return;
    const problem = `has aliases that expand past the limit of ${aliases.limit} characters`;
    throw new InputError(this.placeOf(node), problem, 'use fewer aliases of aliases');
  }

  private failAt(node: ParsedNode, problem: string, fix: string): void {
    this.fail(new InputError(this.placeOf(node), problem, fix));
  }

  private placeOf(node: ParsedNode): Place {
    return this.placeAt(node.range[0]);
  }
}

function offsetsOf(node: ParsedNode, inside: readonly Offsets[]): Offsets {
  // Unlike a spread, this leaves no spare room.
  return Array.of<Offsets>(node.range[0]).concat(inside);
}

function entriesOf({ value, offsets }: Located): Array<[string, Located]> {
  if (!isRecord(value) || typeof offsets === 'number') return [];
  return Object.keys(value).map((key, index) => [key, { value: value[key], offsets: offsets[index + 1] }]);
}

function childOf({ value, offsets }: Located, key: string | number): Located | undefined {
  if (typeof offsets === 'number' || typeof value !== 'object' || value === null) return undefined;
  const index = Array.isArray(value) ? Number(key) : Object.keys(value).indexOf(String(key));
  if (!(index >= 0 && index + 1 < offsets.length)) return undefined;
  return { value: (value as Record<string, unknown>)[key], offsets: offsets[index + 1] };
}

function sourceOf(top: Located, placeAt: PlaceAt, file: string | undefined): Source {
  const lineAt = (offsets: Offsets): number => typeof offsets === 'number' ? placeAt(offsets).line ?? 0 : lineAt(offsets[0]);
  const lineOf = (path: Path, lineInText?: number): number => {
    let located = top;
    for (const key of path) {
      const child = childOf(located, key);
      if (!child) return lineAt(located.offsets);
      located = child;
    }
    const { value, offsets } = located;
    const isBlock = typeof value === 'string' && typeof offsets !== 'number';
    return isBlock && lineInText !== undefined ? lineAt(offsets[1]) + lineInText : lineAt(offsets);
  };
  return { file, lineOf };
}
