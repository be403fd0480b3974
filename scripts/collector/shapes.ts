import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse } from 'yaml';
import { CONTRIB, CORE } from './build';
import { GoPackage, GoType } from './go-package';
import { Compound, Primitive, Shape } from '../../src/otel/model/schema/shape';

/** As much of config.schema.yaml as is read. */
interface Schema {
  readonly '$defs'?: Record<string, Schema>;
  readonly '$ref'?: string;
  readonly 'type'?: string;
  readonly 'format'?: string;
  readonly 'items'?: Schema;
  readonly 'properties'?: Record<string, Schema>;
  readonly 'additionalProperties'?: Schema;
  readonly 'allOf'?: Schema[];
  readonly 'x-customType'?: string;
  readonly 'x-optional'?: boolean;
}

const OPERATORS = `${CONTRIB}/pkg/stanza/operator`;

const GO_PRIMITIVES: ReadonlyArray<[RegExp, Primitive]> = [
  [/^bool$/, 'boolean'], [/^string$/, 'string'], [/^int\d*$/, 'integer'], [/^uint\d*$/, 'unsigned'], [/^float\d+$/, 'number'],
  [/^time\.Duration$/, 'duration'],
];

/**
 * Reads shapes from upstream's config.schema.yaml files, under the names of their Go types.
 * Those files lack some types and keys, which are taken from the Go structs, since a missing key would be a false error.
 */
export class ShapeReader {
  public readonly shapes: Record<string, Shape> = {};

  public constructor(private readonly packages: ReadonlyMap<string, GoPackage>) {}

  /** Reads a type and all that it refers to, and returns its name. */
  public read(path: string, type: string): string {
    const source = this.packages.get(path);
    if (!source) return 'any';
    const declared = source.type(type);
    const name = `${source.label}.${declared?.name ?? type}`;
    if (!(name in this.shapes)) {
      this.shapes[name] = 'any';
      this.shapes[name] = this.define(source, type, declared);
    }
    return name;
  }

  private define(source: GoPackage, type: string, declared: GoType | undefined): Shape {
    if (source.path === OPERATORS && declared?.name === 'Config') return { variants: this.operators() };
    if (declared && source.hasMethod(declared.name, 'UnmarshalText')) return 'scalar';
    const schema = schemaOf(source, type);
    const described = schema && this.fromSchema(source, schema, type.startsWith('prom_'));
    if (declared?.underlying !== 'struct') return described ?? (declared ? this.fromGo(source, declared, declared.underlying) : 'any');

    const struct = this.fromStruct(source, declared);
    if (typeof described !== 'object') return struct;
    // The schemas list the field that takes all other keys as a key itself.
    const keys = Object.entries({ ...struct.keys, ...described.keys }).filter(([key]) => !/^[A-Z]/.test(key));
    return compound(Object.fromEntries(keys), [...described.embeds ?? [], ...struct.embeds ?? []], struct.rest);
  }

  /** Prometheus reads its part of a config itself, and takes a number for text. */
  private fromSchema(source: GoPackage, schema: Schema, isPrometheus: boolean): Shape {
    const below = (inner: Schema): Shape => this.fromSchema(source, inner, isPrometheus);
    const custom = schema['x-customType'] ?? '';
    const reference = schema.$ref ?? (custom.includes('/') && !schema.properties ? custom : undefined);
    if (reference) {
      const name = this.read(...resolve(source.path, reference));
      return schema['x-optional'] ? optional(name) : name;
    }
    if (schema.items) return { items: below(schema.items) };
    if (schema.properties ?? schema.allOf ?? schema.additionalProperties) {
      const keys = Object.entries(schema.properties ?? {}).map(([key, inner]): [string, Shape] => [key, below(inner)]);
      const rest = schema.additionalProperties && below(schema.additionalProperties);
      return compound(Object.fromEntries(keys), (schema.allOf ?? []).map(below) as string[], rest);
    }
    if (schema.format === 'duration') return isPrometheus ? 'period' : 'duration';
    if (schema.type === undefined || schema.type === 'object' || schema.type === 'array') return 'any';
    if (isPrometheus && schema.type === 'string') return 'scalar';
    return custom.startsWith('uint') ? 'unsigned' : schema.type;
  }

  private fromStruct(source: GoPackage, struct: GoType): Compound {
    const keys: Record<string, Shape> = {};
    const embeds: string[] = [];
    let rest: Shape | undefined;
    for (const { type, tag } of struct.fields) {
      if (tag === undefined) continue;
      const [key, ...options] = tag.split(',');
      if (options.includes('squash')) embeds.push(this.fromGo(source, struct, type) as string);
      else if (options.includes('remain')) rest = (this.fromGo(source, struct, type) as Compound).rest ?? 'any';
      else if (key !== '-') keys[key] = this.fromGo(source, struct, type);
    }
    // Any key may belong to a struct that cannot be read.
    return compound(keys, embeds.filter(name => name !== 'any'), embeds.includes('any') ? 'any' : rest);
  }

  private fromGo(source: GoPackage, owner: GoType, type: string): Shape {
    const [, wrapper, inner] = /^(\*|\[\]|map\[.*?\]|configoptional\.Optional(?=\[))(.*)/.exec(type) ?? [];
    if (wrapper === '*') return this.fromGo(source, owner, inner);
    if (wrapper === '[]') return { items: this.fromGo(source, owner, inner) };
    if (wrapper?.startsWith('map')) return { rest: this.fromGo(source, owner, inner) };
    if (wrapper) return optional(this.fromGo(source, owner, inner.slice(1, -1)));
    const [, primitive] = GO_PRIMITIVES.find(([pattern]) => pattern.test(type)) ?? [];
    const [, alias, name] = /^(?:(\w+)\.)?(\w+)$/.exec(type) ?? [];
    if (primitive ?? (!name || name === 'any')) return primitive ?? 'any';
    return this.read(alias ? owner.imports.get(alias) ?? '' : source.path, name);
  }

  private operators(): Record<string, string> {
    return Object.fromEntries([...this.packages.values()].filter(({ path }) => path.startsWith(`${OPERATORS}/`)).flatMap(source => {
      const type = source.stringOf(/operator\.Register\(("\w+"|\w+)/.exec(source.text)?.[1] ?? '""');
      return type ? [[type, this.read(source.path, 'Config')]] : [];
    }));
  }
}

function schemaOf({ folder }: GoPackage, type: string): Schema | undefined {
  const file = join(folder, 'config.schema.yaml');
  if (!existsSync(file)) return undefined;
  const schema = parse(readFileSync(file, 'utf8')) as Schema;
  const bare = (name: string): string => name.replaceAll('_', '').toLowerCase();
  const [, definition] = Object.entries(schema.$defs ?? {}).find(([name]) => bare(name) === bare(type)) ?? [];
  return definition ?? (bare(type) === 'config' && schema.type ? schema : undefined);
}

/** The package and the type of a reference, which may start at its own package or at the top of its repository. */
function resolve(from: string, reference: string): [string, string] {
  const dot = reference.lastIndexOf('.');
  const [path, type] = [reference.slice(0, Math.max(dot, 0)), reference.slice(dot + 1)];
  if (path.startsWith('/')) return [`${from.startsWith(CORE) ? CORE : CONTRIB}${path}`, type];
  return [path === '' || path.startsWith('.') ? posix.join(from, path) : path, type];
}

/** A section that can be left out can also be turned off. */
function optional(shape: Shape): Shape {
  return typeof shape === 'string' && shape.includes('.') ? { keys: { enabled: 'boolean' }, embeds: [shape] } : 'any';
}

function compound(keys: Record<string, Shape>, embeds: readonly string[], rest: Shape | undefined): Compound {
  return { keys, embeds: embeds.length > 0 ? [...new Set(embeds)] : undefined, rest };
}
