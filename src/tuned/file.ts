import { ApiObjectProps } from 'cdk8s';
import { definitionsIn, describeIniError, includeEntry, includesIn } from './model/definition';
import { Ini, parseIni, tidy, withEntry } from './model/ini';
import { OPERATOR_NAMESPACE } from './model/operator';
import { isEnabled, MAIN, PLUGINS, SECTION_NAMES, typeOf } from './model/plugins';
import { checkFormat, checkOneOf } from '../cluster/foreign-props';
import { refusePlainSecret } from '../cluster/secrets';
import { InputError, refuse } from '../document/error';
import { refuseLossy } from '../document/lossless';
import { manifestAt, unlisted, withoutServerFields } from '../document/manifests';
import { validateManifest } from '../document/schema';
import { validateDocument } from '../document/validate';
import { parseYaml } from '../document/yaml';
import { Field } from '../kube/field';
import { apiVersionOf } from '../kube/kinds';
import { Manifest } from '../kube/manifest';
import { listed, nearest, show, suggest } from '../kube/wording';

/**
 * The metadata of an object in a file. cdk8s would drop labels of any other form without a word.
 *
 * @extensible
 */
export interface TunedFileMetadata {
  readonly name: string;

  /** @format namespace */
  readonly namespace?: string;

  /**
   * @keyFormat label-key
   * @format label-value
   */
  readonly labels?: Record<string, string>;

  /** @keyFormat label-key */
  readonly annotations?: Record<string, string>;
}

/** By the first line that is no comment, since either form may have any file name. */
export function isConf(file: string, text: string): boolean {
  const first = text.split('\n').map(line => line.trim()).find(line => line && !/^[#;]/.test(line)) ?? '';
  return /^\[\s*\w|^[\w./-]+\s*=/.test(first) || (/\.(conf|ini)$/i.test(file) && !/\bapiVersion\b/.test(text));
}

/** A `tuned.conf` without its comments and layout, and with these includes before its own. */
export function readConf(file: string, text: string, includes: readonly string[]): string {
  const ini = parseIni(text);
  const fault = faultIn(ini);
  if (fault) throw new InputError({ file, line: fault.line }, fault.message, fault.fix);
  if (ini.blocks.length === 0) throw new InputError({ file }, 'holds no profile', 'start it with a section such as [main]');

  const lines = ini.blocks.flatMap(({ name, line, entries }) => [{ line, text: name }, ...entries.flatMap(entry => entry.lines)]);
  const damaged = lines.find(line => /(?!\t)[\p{Cc}\u2028\u2029\uFFFD-\uFFFF]/u.test(line.text));
  if (damaged) {
    throw new InputError({ file, line: damaged.line }, `has ${show(damaged.text)}, with a control character or bytes that are not UTF-8`,
      'remove that character, and save the file as UTF-8');
  }

  const added = includes.filter(include => !includesIn(ini).some(({ name }) => name === include.replace(/^-/, '')));
  const own = includeEntry(ini)?.value;
  return added.length === 0 ? tidy(ini) : withEntry(text, MAIN, 'include', [...added, ...own ? [own] : []].join());
}

/** The objects of a file, with the Tuned of this name, or the only one, first. */
export function readManifests(file: string, text: string, name: string | undefined): Manifest[] {
  const manifests = unlisted(parseYaml(text, { file, dialect: 'kubernetes' })).map(readObject);
  const tuneds = manifests.filter(({ knownKind }) => knownKind === 'Tuned');
  const names = tuneds.map(tuned => tuned.name);
  if (tuneds.length === 0) throw new InputError({ file }, 'holds no Tuned', 'give a Tuned resource or a tuned.conf');
  if (name === undefined && tuneds.length > 1) {
    throw new InputError({ file }, `holds several Tuned objects: ${listed(names.map(show))}`, 'pick one with options.name');
  }
  const chosen = tuneds.find(tuned => tuned.name === (name ?? tuned.name));
  if (!chosen) throw new InputError({ file }, `holds no Tuned named ${show(name)}`, suggest(name ?? '', names));
  return [chosen, ...manifests.filter(manifest => manifest !== chosen)];
}

export function propsOfManifest({ value, knownKind, namespace = OPERATOR_NAMESPACE }: Manifest): ApiObjectProps {
  const props = value as ApiObjectProps;
  return knownKind === 'Tuned' ? { ...props, metadata: { ...props.metadata, namespace } } : props;
}

function readObject(document: Field): Manifest {
  if (!document.isMap) refuse(document, `holds ${show(document.value)}, which is no object`, 'give a Tuned resource or a tuned.conf');
  const apiVersion = apiVersionOf('Tuned');
  const manifest = withoutServerFields(manifestAt(document, `add it; a Tuned has apiVersion ${apiVersion} and kind Tuned`));
  if (manifest.kind === 'Tuned') checkOneOf(manifest.apiVersion, [apiVersion], manifest.get('apiVersion'));
  if (manifest.apiVersion === apiVersion) checkOneOf(manifest.kind, ['Tuned', 'Profile'], manifest.get('kind'));
  refuseLossy(manifest);
  refusePlainSecret(manifest);
  if (manifest.knownKind === 'Tuned') checkTuned(manifest);
  validateDocument(manifest.get('metadata'), 'TunedFileMetadata');
  return manifest;
}

function checkTuned(tuned: Manifest): void {
  validateManifest(tuned);
  if (tuned.name) checkFormat(tuned.name, 'object-name', tuned.get('metadata', 'name'));
  for (const definition of definitionsIn(tuned)) {
    const fault = faultIn(definition.ini);
    if (fault) throw InputError.of(definition.problem(fault.line, [], fault.message, fault.fix));
  }
  // The resource's schema leaves nested items open.
  for (const item of tuned.spec.get('recommend').items().flatMap(each => each.get('match').items())) validateDocument(item, 'TunedMatch');
}

/** A line that TuneD cannot parse, or a misspelt plugin. Any other unknown plugin may be a newer one, and is left to the rules. */
function faultIn({ errors: [error], sections }: Ini): { line: number; message: string; fix: string } | undefined {
  if (error) {
    const [message, fix] = describeIniError(error);
    return { line: error.line, message, fix };
  }
  for (const section of sections.values()) {
    const type = typeOf(section);
    const isInstanceName = PLUGINS.has(type.split(/[-_.]/)[0]);
    const meant = SECTION_NAMES.includes(type) || isInstanceName || !isEnabled(section) ? undefined : nearest(type, SECTION_NAMES);
    const { line } = section.entries.get('type') ?? section;
    if (meant) return { line, message: `names the plugin ${show(type)}, which TuneD does not have`, fix: suggest(type, [meant]) };
  }
  return undefined;
}
