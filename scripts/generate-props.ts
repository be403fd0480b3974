// Writes imports/props.generated.ts: a JSON Schema of each interface that a `validate…(place, 'Name')` call in src names.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { globSync } from 'fast-glob';
import ts from 'typescript';
import { FORMATS } from '../src/document/formats';
import { Instance, JsonSchema } from '../src/document/json-schema';
import { sortedEntries } from '../src/kube/json';

const ROOT = join(__dirname, '..');
const VALIDATE_CALL = /\bvalidate(?:Props|Document)\((?:[^;()]|\((?:[^;()]|\([^;()]*\))*\))*?,\s*'([A-Z]\w+)'/g;

/** JSDoc tags about a list or map as a whole. The other tags are about its values. */
const COLLECTION_BOUNDS = ['minItems', 'maxItems', 'minProperties', 'maxProperties'];
const VALUE_BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'minLength', 'maxLength'];
const INT32_MAX = 2 ** 31 - 1;

type Tags = Partial<Record<string, string>>;

const sources = globSync('src/**/*.ts', { cwd: ROOT, absolute: true }).map(file => ({ file, text: readFileSync(file, 'utf8') }));
const names = new Set(sources.flatMap(({ text }) => Array.from(text.matchAll(VALIDATE_CALL), ([, name]) => name)));
const roots = [...names].sort().map(name => ({ name, file: fileDeclaring(name) }));
const options = { strict: true, module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2022, lib: ['lib.es2022.d.ts'], types: [] };
const host = ts.createCompilerHost(options);
const program = ts.createProgram(roots.map(({ file }) => file), options, {
  ...host,
  // Most of the time would go to parsing generated code and other packages' comments.
  getSourceFile: (file, parsing) => host.getSourceFile(file, {
    ...parsing as ts.CreateSourceFileOptions,
    jsDocParsingMode: file.includes('/node_modules/') ? ts.JSDocParsingMode.ParseNone : ts.JSDocParsingMode.ParseAll,
  }),
  fileExists: file => !/\/(?:props|validators)\.generated\.|\/node_modules\/(?!cdk8s|constructs)/.test(file) && host.fileExists(file),
});
const checker = program.getTypeChecker();
const definitions: Record<string, JsonSchema> = {};
const definedTypes = new Map<string, ts.Type>();

function fileDeclaring(name: string): string {
  const files = sources.filter(({ text }) => new RegExp(`^export interface ${name}\\b`, 'm').test(text));
  if (files.length !== 1) throw new Error(`${files.length} files in src export an interface ${name}; exactly one must`);
  return files[0].file;
}

function tagsOf(symbol: ts.Symbol | undefined): Tags {
  return Object.fromEntries(symbol?.getJsDocTags(checker).map(({ name, text }) => [name, ts.displayPartsToString(text).trim()]) ?? []);
}

function bounds(tags: Tags, keywords: readonly string[]): JsonSchema {
  return Object.fromEntries(keywords.filter(keyword => keyword in tags).map(keyword => [keyword, Number(tags[keyword])]));
}

function formatNamed(name: string | undefined): string | undefined {
  if (name === undefined || name in FORMATS) return name;
  throw new Error(`there is no format "${name}"; use one of ${Object.keys(FORMATS).join(', ')}`);
}

function isOptional(property: ts.Symbol): boolean {
  return (property.flags & ts.SymbolFlags.Optional) !== 0;
}

function isAlwaysThere(member: ts.Symbol): boolean {
  const modifiers = member.valueDeclaration ? ts.getCombinedModifierFlags(member.valueDeclaration) : 0;
  return !isOptional(member) && (modifiers & ts.ModifierFlags.NonPublicAccessibilityModifier) === 0;
}

/** A class, or what jsii calls a behavioural interface. */
function hasBehaviour(type: ts.Type): boolean {
  return type.isClass() || (type.isClassOrInterface() && /^I[A-Z]/.test(type.symbol.name));
}

function instanceOf(type: ts.Type): Instance {
  // Older releases of `constructs` lack `with`.
  const members = type.getProperties().filter(member => isAlwaysThere(member) && member.name !== 'with').map(({ name }) => name);
  // One member tells our class from another library's of the same name.
  return type.isClass() ? { class: type.symbol.name, members: members.slice(0, 1) } : { interface: type.symbol.name, members };
}

function schemaOf(declared: ts.Type, tags: Tags): JsonSchema {
  if (declared.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return {};
  const type = checker.getNonNullableType(declared);
  const members = type.isUnion() ? type.types : [type];
  const choices = members.flatMap(member => member.isStringLiteral() || member.isNumberLiteral() ? [member.value] : []);
  if (choices.length === members.length) return { enum: choices, fix: tags.fix };

  const instances = members.filter(hasBehaviour).map(instanceOf);
  const parts = members.filter(member => !hasBehaviour(member)).map(member => dataSchema(member, tags));
  if (instances.length > 0) {
    const limits = bounds(tags, ['minimum', 'maximum']);
    parts.push({ type: ['object'], instanceOf: instances.map(instance => ({ ...instance, ...limits })), fix: tags.fix });
  }
  if (parts.length === 1) return parts[0];

  // Each keyword applies to one JSON type, so a union of different types is their keywords together.
  const types = parts.flatMap(part => part.type ?? ['object']);
  if (types.filter(name => name === 'object').length > 1) throw new Error(`${checker.typeToString(type)} is a union of shapes`);
  const keywords = parts.map(part => part.$ref ? { if: { type: ['object'] }, then: part } : part);
  return Object.assign({}, ...keywords, { type: [...new Set(types)] }) as JsonSchema;
}

function dataSchema(type: ts.Type, tags: Tags): JsonSchema {
  const constraints = { ...bounds(tags, VALUE_BOUNDS), form: formatNamed(tags.format), title: tags.title, fix: tags.fix };
  if (type.flags & ts.TypeFlags.BooleanLike) return { type: ['boolean'] };
  if (type.flags & ts.TypeFlags.StringLike) return { type: ['string'], pattern: tags.pattern, ...constraints };
  if (type.flags & ts.TypeFlags.NumberLike) {
    return 'integer' in tags ? { type: ['integer'], maximum: INT32_MAX, ...constraints } : { type: ['number'], ...constraints };
  }
  if (type.getCallSignatures().length > 0) return {};

  const size = bounds(tags, COLLECTION_BOUNDS);
  const valueTags = Object.fromEntries(Object.entries(tags).filter(([name]) => ![...COLLECTION_BOUNDS, 'keyFormat'].includes(name)));
  const item = checker.isArrayType(type) ? type.getNumberIndexType() : undefined;
  if (item) return { type: ['array'], ...size, uniqueItems: 'uniqueItems' in tags || undefined, items: schemaOf(item, valueTags) };
  const value = type.getProperties().length === 0 ? type.getStringIndexType() : undefined;
  if (value) return { type: ['object'], ...size, keyForm: formatNamed(tags.keyFormat), additionalProperties: schemaOf(value, valueTags) };
  return type.isClassOrInterface() ? { $ref: define(type) } : structSchema(type);
}

function structSchema(type: ts.Type): JsonSchema {
  const properties = type.getProperties();
  const others = type.getStringIndexType() ?? (properties.length === 0 && !type.isClassOrInterface() ? checker.getAnyType() : undefined);
  const required = properties.filter(property => !isOptional(property)).map(({ name }) => name);
  return {
    type: ['object'],
    required: required.length > 0 ? required : undefined,
    additionalProperties: others ? schemaOf(others, {}) : false,
    extensible: isForeign(type) || 'extensible' in tagsOf(type.symbol) || undefined,
    properties: Object.fromEntries(properties.map(property => [
      property.name, schemaOf(checker.getTypeOfSymbol(property), isForeign(type) ? {} : tagsOf(property)),
    ])),
  };
}

/** Kubernetes' own types gain fields with each release. */
function isForeign(type: ts.Type): boolean {
  return type.getProperties().at(0)?.declarations?.[0].getSourceFile().isDeclarationFile ?? false;
}

function define(type: ts.Type): string {
  const inOtherPackage = type.symbol.declarations?.[0].getSourceFile().isDeclarationFile;
  const name = inOtherPackage ? `k8s.${type.symbol.name}` : type.symbol.name;
  if ((definedTypes.get(name) ?? type) !== type) throw new Error(`two interfaces are named ${name}; rename one`);
  if (!definedTypes.has(name)) {
    definedTypes.set(name, type);
    definitions[name] = structSchema(type);
  }
  return name;
}

/** One line for each property, so that a change to an interface is a small diff. */
function printed([name, { properties = {}, ...rest }]: [string, JsonSchema]): string {
  const lines = Object.entries(properties).map(([key, schema]) => `    ${JSON.stringify(key)}: ${JSON.stringify(schema)},\n`);
  return `  "${name}": {${JSON.stringify(rest).slice(1, -1)},"properties":{\n${lines.join('')}  }},\n`;
}

for (const { name, file } of roots) {
  const declaration = program.getSourceFile(file)?.statements.filter(ts.isInterfaceDeclaration).find(node => node.name.text === name);
  if (declaration) define(checker.getTypeAtLocation(declaration));
}

const modulePath = (file: string): string => relative(join(ROOT, 'imports'), file).replaceAll('\\', '/').replace(/\.ts$/, '');
writeFileSync(join(ROOT, 'imports', 'props.generated.ts'), `\
// Generated by scripts/generate-props.ts. Edit the interfaces, and run "npm run generate".
import type { JsonSchema } from '../src/document/json-schema';
${roots.map(({ name, file }) => `import type { ${name} } from '${modulePath(file)}';\n`).join('')}
export interface Interfaces {
${roots.map(({ name }) => `  ${name}: ${name};\n`).join('')}}

export const INTERFACE_SCHEMAS: Record<string, JsonSchema> = {
${sortedEntries(definitions).map(printed).join('')}};
`);
