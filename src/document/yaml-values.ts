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

/** A value and where it stands. Far smaller than the syntax tree, which can then be dropped. */
interface Located {
  readonly value: unknown;
  offset: number;

  /** For a `|` block: where its header stands, one line above its text. */
  readonly blockOffset?: number;

  /** The items of a list, or the entries of a map. */
  readonly children?: Located[];

  /** For an entry of a map. */
  key?: string;
}

type LocatedMap = Located & { readonly value: Record<string, unknown>; readonly children: Located[] };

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
    if (!node) return { value: null, offset: 0 };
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
    if (untyped) return { value: resolveScalar(node.source, this.passage.dialect), offset };
    return { value: node.source, offset, blockOffset: node.type === Scalar.BLOCK_LITERAL ? offset : undefined };
  }

  private list(node: YAMLSeq.Parsed, depth: number): Located {
    const items = node.items.map(item => this.locate(item, depth + 1));
    return { value: items.map(item => item.value), offset: node.range[0], children: items };
  }

  private map(node: YAMLMap.Parsed, depth: number): Located {
    const map: LocatedMap = { value: {}, offset: node.range[0], children: [] };
    const merged: Located[] = [];
    for (const { key, value } of node.items) {
      if (isScalar(key) && key.source === '<<' && key.type === Scalar.PLAIN) {
        merged.push(...this.mergedMaps(key, value, depth));
        continue;
      }
      const name = this.keyName(key, depth);
      const entry = this.locate(value, depth + 1);
      entry.key = name;
      entry.offset = key.range[0];
      if (!addEntry(map, entry)) this.failAt(key, `has the key ${show(name)} twice in one map`, 'remove one, or merge the two');
    }
    for (const { children = [] } of merged) children.forEach(entry => addEntry(map, entry));
    return map;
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

/** Returns false, and adds nothing, if the map has that key. */
function addEntry(map: LocatedMap, entry: Located): boolean {
  const { key = '', value } = entry;
  if (Object.hasOwn(map.value, key)) return false;
  // Assigning to this key would set the prototype.
  if (key === '__proto__') Object.defineProperty(map.value, key, { value, enumerable: true, writable: true, configurable: true });
  else map.value[key] = value;
  map.children.push(entry);
  return true;
}

function sourceOf(top: Located, placeAt: PlaceAt, file: string | undefined): Source {
  return { file, lineOf: (path, lineInText) => lineOf(placeAt, top, path, lineInText) };
}

function lineOf(placeAt: PlaceAt, top: Located, path: Path, lineInText: number | undefined): number | undefined {
  let located = top;
  for (const key of path) {
    const child = typeof key === 'number' ? located.children?.[key] : located.children?.find(entry => entry.key === key);
    if (!child) return placeAt(located.offset).line;
    located = child;
  }
  if (lineInText === undefined || located.blockOffset === undefined) return placeAt(located.offset).line;
  return (placeAt(located.blockOffset).line ?? 0) + lineInText;
}
