import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { schemasFrom } from '../../src/cli/check/crds';
import { manifestsIn } from '../../src/document/manifests';
import { readYaml } from '../../src/document/yaml';
import { referencePath } from '../support/reference';

const UPSTREAM = process.env.CRD_DIR ?? referencePath('upstream', 'crds');
const crdsIn = (folder: string): any[] => readdirSync(folder)
  .filter(file => /\.(ya?ml|json)$/.test(file))
  .flatMap(file => manifestsIn(readYaml(join(folder, file), 'kubernetes')).map(({ value }) => value));
const ours = crdsIn(join(__dirname, '../../imports/crds'));
const upstream = crdsIn(UPSTREAM);
const upstreamOf = (crd: any) => upstream.find(({ metadata }) => metadata.name === crd.metadata.name);

const OPEN = 'x-kubernetes-preserve-unknown-fields';
const FACTS = [
  'type', 'format', 'enum', 'required', 'default', 'nullable', 'minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems',
  'x-kubernetes-int-or-string',
];
/** Patterns may be written differently, so they are compared by what they accept. */
const SAMPLES = ['', '1', '-1', '+.5', '1.', '.', '1e3', '1e1.5', '1E', '250m', '1Gi', '1GB', '1K', '1ki', 'Managed', 'managed', 'Force'];

function factsOf(schema: any) {
  const facts = Object.fromEntries(FACTS.map(key => [key, Array.isArray(schema[key]) ? [...schema[key]].sort() : schema[key]]));
  return { ...facts, pattern: schema.pattern && SAMPLES.filter(sample => new RegExp(schema.pattern).test(sample)) };
}

function differing(path: string, own: any, theirs: any) {
  return Object.keys(own).filter(key => JSON.stringify(own[key]) !== JSON.stringify(theirs[key])).map(key => `${path}: ${key}`);
}

function schemaDifferences(path: string, own: any, theirs: any, inOpenList = false): string[] {
  if (!own || !theirs) return own || theirs ? [`${path}: only ${own ? 'ours' : 'upstream'}`] : [];
  const theirsIsOpen = inOpenList || theirs[OPEN];
  // What we leave open may list fewer fields.
  const names = new Set(Object.keys({ ...own.properties, ...own[OPEN] && !theirsIsOpen ? {} : theirs.properties }));
  return [
    ...differing(path, factsOf(own), factsOf(theirs)),
    ...theirsIsOpen && own.type === 'object' && !own[OPEN] ? [`${path}: closed`] : [],
    ...[...names].flatMap(name => schemaDifferences(`${path}.${name}`, own.properties?.[name], theirs.properties?.[name])),
    ...schemaDifferences(`${path}[]`, own.items, theirs.items, theirsIsOpen),
    ...schemaDifferences(`${path}.*`, own.additionalProperties, theirs.additionalProperties),
  ];
}

function differences(own: any, theirs: any) {
  const sorted = (map: any) => Object.entries(map ?? {}).sort();
  const identity = ({ spec }: any) =>
    ({ group: spec.group, scope: spec.scope, names: sorted(spec.names), versions: spec.versions.map(({ name }: any) => name).sort() });
  const serving = ({ served, storage, deprecated, subresources }: any) =>
    ({ served, storage, deprecated, status: subresources?.status, scale: sorted(subresources?.scale) });

  return [...differing('crd', identity(own), identity(theirs)), ...own.spec.versions.flatMap((version: any) => {
    const other = theirs.spec.versions.find(({ name }: any) => name === version.name);
    return [
      ...differing(version.name, serving(version), serving(other)),
      ...schemaDifferences(version.name, version.schema.openAPIV3Schema, other.schema.openAPIV3Schema),
    ];
  })];
}

test.each(ours)('$metadata.name agrees with upstream', crd => {
  expect(differences(crd, upstreamOf(crd))).toEqual([]);
});

test.each<[string, (spec: any, version: any) => unknown]>([
  ['v1beta1.spec.mode: only upstream', spec => delete spec.properties.mode],
  ['v1beta1.spec.extra: only ours', spec => spec.properties.extra = { type: 'string' }],
  ['v1beta1.spec.image: type', spec => spec.properties.image.type = 'integer'],
  ['v1beta1.spec.mode: enum', spec => spec.properties.mode.enum.pop()],
  ['v1beta1.spec: required', spec => delete spec.required],
  ['v1beta1.spec.ports[].hostPort: maximum', spec => spec.properties.ports.items.properties.hostPort.maximum++],
  ['v1beta1.spec.resources.limits.*: pattern', spec => spec.properties.resources.properties.limits.additionalProperties.pattern = '.'],
  ['v1beta1.spec.config.receivers: closed', spec => spec.properties.config.properties.receivers[OPEN] = false],
  ['v1beta1: scale', (_spec, version) => delete version.subresources.scale],
])('the comparison notices %s', (difference, spoil) => {
  const crd = JSON.parse(JSON.stringify(ours.find(({ spec }) => spec.group === 'opentelemetry.io')));
  const [version] = crd.spec.versions;
  spoil(version.schema.openAPIV3Schema.properties.spec, version);
  expect(differences(crd, upstreamOf(crd))).toEqual([difference]);
});

test('every upstream CRD compiles for --crds', () => {
  const validators = [...schemasFrom([UPSTREAM]).values()].flatMap(versions => [...versions.values()]);
  expect(validators.length).toBeGreaterThanOrEqual(upstream.length);
  expect(validators.filter(validate => validate('not an object'))).toEqual([]);
});
