import { ApiObjectProps } from 'cdk8s';
import { Construct } from 'constructs';
import { definitionsIn, describeIniError, includesIn } from './model/definition';
import { Ini, parseIni, tidy } from './model/ini';
import { MATCH_KEYS, OPERATOR_NAMESPACE } from './model/operator';
import { isEnabled, MAIN, PLUGINS, typeOf, VARIABLES } from './model/plugins';
import { expectIncludes } from './profile-text';
import { RECOMMENDATION_PROPS, recommendationsOf } from './recommendation';
import { identityOf, metadataOf, singleProfileTuned } from './resource';
import { expectNamespace } from '../cluster/identity';
import { InputError, refuse } from '../document/error';
import {
  expectAnnotations, expectLabels, expectLossless, expectMap, expectOneOf, expectSwitch, expectText, required,
} from '../document/expect';
import { expectManifest, unlisted, withoutServerFields } from '../document/manifests';
import { expectSchema } from '../document/schema';
import { readText } from '../document/text';
import { parseYaml } from '../document/yaml';
import { Field } from '../kube/field';
import { apiVersionOf } from '../kube/kinds';
import { Manifest } from '../kube/manifest';
import { listed, nearest, show, suggest } from '../kube/wording';
import { expectObjectName } from '../workload/placement';

/** The objects of one construct. */
export interface TunedObjects {
  readonly tuned: ApiObjectProps;
  readonly others: readonly ApiObjectProps[];
}

/** The objects for a `tuned.conf` or a file of manifests, with the options in `given`. */
export function readTunedFile(owner: Construct, file: string, given: Field): TunedObjects {
  expectMap(given, ['metadata', 'deferred', 'name', 'profileName', 'include', ...RECOMMENDATION_PROPS]);
  const text = readText(file);
  return isIni(file, text) ? fromConf(owner, file, text, given) : fromManifests(owner, file, text, given);
}

/** By the first line that is no comment, since either form may have any file name. */
function isIni(file: string, text: string): boolean {
  const first = text.split('\n').map(line => line.trim()).find(line => line && !/^[#;]/.test(line)) ?? '';
  if (/^\[\s*\w|^[\w./-]+\s*=/.test(first)) return true;
  return /\.(conf|ini)$/i.test(file) && !/\bapiVersion\b/.test(text);
}

function fromConf(owner: Construct, file: string, text: string, given: Field): TunedObjects {
  const ini = parseIni(text);
  const fault = faultIn(ini);
  if (fault) throw new InputError({ file, line: fault.line }, fault.message, fault.fix);
  if (ini.blocks.length === 0) throw new InputError({ file }, 'holds no profile', 'start it with a section such as [main]');
  expectPlainText(file, ini);

  const data = tidy(withIncludes(ini, expectIncludes(given.get('include')) ?? []));
  const identity = identityOf(owner, metadataOf(given, { name: expectText(given.get('name')) }));
  return { tuned: singleProfileTuned(identity, given, () => data), others: [] };
}

/** A line that TuneD cannot parse, or a misspelt plugin. Any other unknown plugin may be a newer one, and is left to the rules. */
function faultIn({ errors: [error], sections }: Ini): { line: number; message: string; fix: string } | undefined {
  if (error) {
    const [message, fix] = describeIniError(error);
    return { line: error.line, message, fix };
  }
  const known = [MAIN, VARIABLES, ...PLUGINS.keys()];
  for (const section of sections.values()) {
    const type = typeOf(section);
    const isInstanceName = PLUGINS.has(type.split(/[-_.]/)[0]);
    const meant = known.includes(type) || isInstanceName || !isEnabled(section) ? undefined : nearest(type, known);
    const { line } = section.entries.get('type') ?? section;
    if (meant) return { line, message: `names the plugin ${show(type)}, which TuneD does not have`, fix: suggest(type, [meant]) };
  }
  return undefined;
}

/** Comments are dropped, so only the rest has to survive. */
function expectPlainText(file: string, { blocks }: Ini): void {
  const lines = blocks.flatMap(({ name, line, entries }) => [{ line, text: name }, ...entries.flatMap(entry => entry.lines)]);
  const damaged = lines.find(({ text }) => /(?!\t)[\p{Cc}\u2028\u2029\uFFFD-\uFFFF]/u.test(text));
  if (!damaged) return;
  throw new InputError({ file, line: damaged.line }, `has ${show(damaged.text)}, with a control character or bytes that are not UTF-8`,
    'remove that character, and save the file as UTF-8');
}

function withIncludes(ini: Ini, includes: readonly string[]): Pick<Ini, 'blocks'> {
  const own = new Set(includesIn(ini).map(({ name }) => name));
  const added = includes.filter(name => !own.has(name.replace(/^-/, '')));
  if (added.length === 0) return ini;

  const previous = ini.sections.get(MAIN)?.entries.get('include');
  const value = [...added, ...previous?.value ? [previous.value.replaceAll('\n', '\n  ')] : []].join(',');
  const [main] = parseIni(`[${MAIN}]\ninclude=${value}`).blocks;
  const last = ini.blocks.filter(({ name }) => name === MAIN).at(-1);
  const blocks = ini.blocks.map(block => {
    const entries = block.entries.filter(entry => block.name !== MAIN || entry !== previous);
    return { ...block, entries: block === last ? [...entries, ...main.entries] : entries };
  });
  return { blocks: last ? blocks : [main, ...blocks] };
}

function fromManifests(owner: Construct, file: string, text: string, given: Field): TunedObjects {
  const written = unlisted(parseYaml(text, { file, dialect: 'kubernetes' })).map(expectObject).map(withoutServerFields);
  written.forEach(expectLossless);
  const manifests = written.map(withPlainSwitches);
  const chosen = chooseTuned(file, manifests, given.get('name'));
  manifests.filter(isTuned).forEach(expectTuned);
  for (const key of ['profileName', 'include'].filter(option => given.get(option).exists)) {
    refuse(given.get(key), `is for a tuned.conf, but ${file} holds a Tuned`, 'remove it, and edit the file instead');
  }

  const own = propsOfManifest(chosen);
  const metadata = metadataOf(given, own.metadata);
  const identity = identityOf(owner, metadata);
  const wanted = RECOMMENDATION_PROPS.map(key => given.get(key)).find(({ exists }) => exists);
  const recommend = wanted && recommendationsOf(given, profileToRecommend(chosen, wanted), identity.nameFor());
  const tuned = { ...own, metadata, ...recommend && { spec: { ...chosen.spec.value as object, recommend } } };
  return { tuned, others: manifests.filter(manifest => manifest !== chosen).map(propsOfManifest) };
}

function isTuned({ knownKind }: Manifest): boolean {
  return knownKind === 'Tuned';
}

function expectObject(document: Field): Manifest {
  if (!document.isMap) refuse(document, `holds ${show(document.value)}, which is no object`, 'give a Tuned resource or a tuned.conf');
  const manifest = expectManifest(document, `add it; a Tuned has apiVersion ${apiVersionOf('Tuned')} and kind Tuned`);
  if (manifest.kind === 'Tuned') expectOneOf(manifest.get('apiVersion'), [apiVersionOf('Tuned')]);
  if (manifest.apiVersion === apiVersionOf('Tuned')) expectOneOf(manifest.get('kind'), ['Tuned', 'Profile']);
  if (!manifest.get('metadata').exists) expectSchema(manifest);
  required(manifest.get('metadata', 'name'), expectText, 'name the object');
  // cdk8s would drop any other form without a word.
  for (const key of ['labels', 'annotations']) expectMap(manifest.get('metadata', key));
  return manifest;
}

/** The resource's two switches in any of the usual spellings, where the API server would take only true and false. */
function withPlainSwitches(manifest: Manifest): Manifest {
  if (!isTuned(manifest)) return manifest;
  const copy = new Manifest(JSON.parse(JSON.stringify(manifest.value)), manifest);
  for (const operand of copy.spec.get('recommend').items().map(item => item.get('operand'))) {
    for (const field of [operand.get('debug'), operand.get('tunedConfig', 'reapply_sysctl')].filter(({ exists }) => exists)) {
      Object.assign(field.parent?.value as object, { [String(field.key)]: expectSwitch(field) });
    }
  }
  return copy;
}

function expectTuned(tuned: Manifest): void {
  expectSchema(tuned);
  const metadata = tuned.get('metadata');
  expectObjectName(metadata.get('name'));
  expectNamespace(metadata.get('namespace'), tuned.namespace ?? OPERATOR_NAMESPACE);
  expectLabels(metadata.get('labels'));
  expectAnnotations(metadata.get('annotations'));
  for (const definition of definitionsIn(tuned)) {
    const fault = faultIn(definition.ini);
    if (fault) throw InputError.of(definition.problem(fault.line, [], fault.message, fault.fix));
  }
  tuned.spec.get('recommend').items().forEach(expectMatchKeys);
}

/** The schema leaves nested items open. */
function expectMatchKeys(holder: Field): void {
  for (const item of holder.get('match').items()) {
    expectMap(item, MATCH_KEYS);
    expectMatchKeys(item);
  }
}

function chooseTuned(file: string, manifests: readonly Manifest[], given: Field): Manifest {
  const tuneds = manifests.filter(isTuned);
  const names = tuneds.map(({ name }) => name);
  const wanted = expectText(given);
  if (tuneds.length === 0) throw new InputError({ file }, 'holds no Tuned', 'give a Tuned resource or a tuned.conf');
  if (wanted === undefined && tuneds.length > 1) {
    throw new InputError({ file }, `holds several Tuned objects: ${listed(names.map(show))}`, 'pick one with options.name');
  }
  const chosen = tuneds.find(({ name }) => name === (wanted ?? name));
  if (!chosen) throw new InputError({ file }, `holds no Tuned named ${show(wanted)}`, suggest(wanted ?? '', names));
  return chosen;
}

function profileToRecommend(tuned: Manifest, option: Field): string {
  const [only, ...more] = definitionsIn(tuned);
  if (only && more.length === 0 && tuned.spec.get('recommend').items().length === 0) return only.name;
  return refuse(option, `is for a file with one profile and no recommendation, which ${tuned.file} is not`, 'set it in the file instead');
}

function propsOfManifest(manifest: Manifest): ApiObjectProps {
  const props = manifest.value as ApiObjectProps;
  return isTuned(manifest) ? { ...props, metadata: { ...props.metadata, namespace: manifest.namespace ?? OPERATOR_NAMESPACE } } : props;
}
