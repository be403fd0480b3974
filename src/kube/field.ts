import { isRecord } from './json';

/** The way from the top of a document to one of its values. */
export type Path = ReadonlyArray<string | number>;

/** The text that a document was read from. */
export interface Source {
  readonly file?: string;

  /** For a document that was put together from several files: the one that holds the value at `path`. */
  fileOf?(path: Path): string | undefined;

  /**
   * The line of the value at `path`, or of its nearest ancestor that exists.
   * With `lineInText`, the line of that line of a multi-line string.
   */
  lineOf(path: Path, lineInText?: number): number | undefined;
}

/**
 * A value in a document that nobody has validated, and the place where it stands.
 *
 * Reading never throws: what is missing, or of another type, reads as `undefined` or as empty.
 */
export class Field {
  /** The top of a document. */
  public static of(value: unknown, source?: Source): Field {
    return new Field(value, undefined, undefined, source);
  }

  protected constructor(
    public readonly value: unknown,
    public readonly parent?: Field,
    public readonly key?: string | number,
    private readonly source?: Source,
  ) {}

  /** Whether it has a value. A key with no body (`grpc:`) has none; see `declared`. */
  public get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  /** Whether the key is there, with or without a body. */
  public get declared(): boolean {
    return this.value !== undefined;
  }

  public get text(): string | undefined {
    return typeof this.value === 'string' ? this.value : undefined;
  }

  public get number(): number | undefined {
    return typeof this.value === 'number' ? this.value : undefined;
  }

  public get boolean(): boolean | undefined {
    return typeof this.value === 'boolean' ? this.value : undefined;
  }

  /** A string, number or boolean as text. */
  public get scalar(): string | undefined {
    return this.text ?? (this.number ?? this.boolean)?.toString();
  }

  public get isMap(): boolean {
    return isRecord(this.value);
  }

  public get isList(): boolean {
    return Array.isArray(this.value);
  }

  /** The top of the outermost document. */
  public get root(): Field {
    return this.parent?.root ?? this;
  }

  public get file(): string | undefined {
    return this.fileOf([]);
  }

  public get line(): number | undefined {
    return this.lineOf([]);
  }

  /** The path as people write it, such as `spec.containers[0].image`; empty for the top. */
  public get location(): string {
    const above = this.parent?.location ?? '';
    if (this.key === undefined) return above;
    if (typeof this.key === 'number' || !/^[\w/-]+$/.test(this.key)) return `${above}[${JSON.stringify(this.key)}]`;
    return above ? `${above}.${this.key}` : this.key;
  }

  /** The field at a path below this one, whether or not it exists. */
  public get(...path: Path): Field {
    let field = this as Field;
    for (let depth = 0; depth < path.length; depth++) field = new Field(childOf(field.value, path[depth]), field, path[depth]);
    return field;
  }

  /** The items of a list. */
  public items(): Field[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => new Field(item, this, index)) : [];
  }

  /** The strings in a list. */
  public texts(): string[] {
    return Array.isArray(this.value) ? this.value.filter(item => typeof item === 'string') : [];
  }

  /** The keys of a map. */
  public keys(): string[] {
    return isRecord(this.value) ? Object.keys(this.value) : [];
  }

  /** The keys of a map, with their fields. */
  public entries(): Array<[string, Field]> {
    return this.keys().map(key => [key, this.get(key)]);
  }

  /** The scalar entries of a map, as text. */
  public textMap(): Record<string, string> {
    const { value } = this;
    if (isRecord(value) && Object.values(value).every(entry => typeof entry === 'string')) return { ...value } as Record<string, string>;
    return Object.fromEntries(this.entries().flatMap(([key, { scalar }]) => scalar === undefined ? [] : [[key, scalar]]));
  }

  /** The item of a list whose `name` is the given one. */
  public named(name: string | undefined): Field | undefined {
    const index = name !== undefined && Array.isArray(this.value) ? this.value.findIndex(item => childOf(item, 'name') === name) : -1;
    return index < 0 ? undefined : this.get(index);
  }

  /** Every value at or below this field that is neither a map nor a list. */
  public leaves(): Field[] {
    const leaves: Field[] = [];
    const collect = (field: Field): void => {
      if (field.isList) field.items().forEach(collect);
      else if (field.isMap) field.keys().forEach(key => collect(field.get(key)));
      else leaves.push(field);
    };
    collect(this);
    return leaves;
  }

  /**
   * The document that this field's text holds, such as a collector's config in a ConfigMap.
   * `inner` gives lines within that text; the result gives them within the outer file.
   */
  public embed(value: unknown, inner?: Source): Field {
    return new Field(value, this, undefined, { lineOf: (path, lineInText) => this.lineOf([], inner?.lineOf(path, lineInText)) });
  }

  /** The file for a path below this field. */
  public fileOf(path: Path): string | undefined {
    if (this.key !== undefined) return this.parent?.fileOf([this.key, ...path]);
    return this.source?.fileOf?.(path) ?? this.source?.file ?? this.parent?.file;
  }

  /** The file's line for a path below this field. */
  public lineOf(path: Path, lineInText?: number): number | undefined {
    if (this.key === undefined) return this.source?.lineOf(path, lineInText);
    return this.parent?.lineOf([this.key, ...path], lineInText);
  }
}

/** The way from the top of a document to a field. */
export function pathOf({ parent, key }: Field): Path {
  return parent && key !== undefined ? [...pathOf(parent), key] : [];
}

function childOf(value: unknown, key: string | number): unknown {
  if (typeof key === 'number') return Array.isArray(value) ? value[key] : undefined;
  return isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}
