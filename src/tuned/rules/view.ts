import { configMapsOf, hostedEntries, nodePools, nodeTuningTuneds, TUNING_KEYS } from './hosted';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { embeddedYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { Catalog, Chain, Setting } from '../model/catalog';
import { Definition, definitionsIn } from '../model/definition';
import { IniSection } from '../model/ini';
import { DEFAULT_TUNED } from '../model/operator';
import { isEnabled, MAIN, settingsOf, typeOf } from '../model/plugins';

/** One item of a Tuned's `spec.recommend`. */
export interface Recommendation {
  readonly at: Field;
  readonly tunedName: string;
  readonly profile: string;
  readonly priority?: number;
  readonly chain: Chain;
}

type Runner = 'OpenShift' | 'HyperShift' | 'NodeTuning';

/** The Tuned objects that one operator weighs together: a cluster's, or on HyperShift a NodePool's. */
export interface Scope {
  readonly hosted: boolean;

  /** False for those that a NodeTuning runs. */
  readonly operated: boolean;
  readonly tuneds: readonly Field[];
  readonly definitions: readonly Definition[];
  readonly recommendations: readonly Recommendation[];
  readonly catalog: Catalog;
}

type ScopeKind = Partial<Pick<Scope, 'hosted' | 'operated'>>;

/** A section, and the profile that has it. */
type Unit = Omit<Setting, 'entry'>;

/** All, or those of one kind. The first is that of the cluster's own nodes. */
export function scopesIn(manifests: ManifestSet, { hosted, operated }: ScopeKind = {}): Scope[] {
  return manifests.view(scopes)
    .filter(scope => scope.hosted === (hosted ?? scope.hosted) && scope.operated === (operated ?? scope.operated));
}

export function tunedsIn(manifests: ManifestSet): Field[] {
  return [...new Set(scopesIn(manifests).flatMap(({ tuneds }) => tuneds))];
}

export function profilesIn(manifests: ManifestSet): Definition[] {
  return scopesIn(manifests).flatMap(({ definitions }) => definitions);
}

export function recommendationsIn(manifests: ManifestSet, kind?: ScopeKind): Recommendation[] {
  return scopesIn(manifests, kind).flatMap(({ recommendations }) => recommendations);
}

/** Each profile's sections, but for `[main]`. */
export function unitsIn(manifests: ManifestSet): Unit[] {
  return profilesIn(manifests).flatMap(definition => definition.units.map(section => ({ definition, section })));
}

export function mainSectionsIn(manifests: ManifestSet): Unit[] {
  return profilesIn(manifests).flatMap(definition => {
    const section = definition.ini.sections.get(MAIN);
    return section ? [{ definition, section }] : [];
  });
}

/** Every entry of a section, TuneD's own options included. */
export function entriesOf({ definition, section }: Unit): Setting[] {
  return Array.from(section.entries.values(), entry => ({ definition, section, entry }));
}

/** What enabled sections hand to one plugin, or to any. What leaks from `[DEFAULT]` has a rule of its own. */
export function pluginSettingsIn(manifests: ManifestSet, plugin?: string): readonly Setting[] {
  const all = manifests.view(settings);
  return plugin === undefined ? all : all.filter(({ section }) => typeOf(section) === plugin);
}

export function atSetting({ definition, section, entry }: Setting, message: string, fix: string): Violation {
  return definition.problem(entry.line, [section.name, entry.key], message, fix);
}

export function atSection(definition: Definition, section: Pick<IniSection, 'name' | 'line'>, message: string, fix: string): Violation {
  return definition.problem(section.line, [section.name], message, fix);
}

/** For a message about a field of a recommendation. */
export function forProfile({ profile }: Recommendation): string {
  return `for profile ${show(profile)}`;
}

/** The objects that hold these fields. */
export function owners(...fields: Field[]): Manifest[] {
  return fields.flatMap(field => Manifest.owning(field) ?? []);
}

export function nameOf(tuned: Field): string {
  return tuned.get('metadata', 'name').scalar ?? '';
}

function scopes(manifests: ManifestSet): Scope[] {
  const performanceProfiles = manifests.ofKind('PerformanceProfile').map(({ name }) => name);
  const entries = manifests.view(hostedEntries).filter(({ entry }) => TUNING_KEYS.includes(String(entry.key)));
  const byConfigMap = groupBy(entries, ({ configMap }) => configMap);
  const pools = manifests.view(nodePools).map(pool => configMapsOf(manifests, pool, 'tuningConfig'));
  const pooled = new Set(pools.flat());
  const strays = [...byConfigMap.keys()].filter(configMap => !pooled.has(configMap)).map(configMap => [configMap]);
  const hosted = [...pools, ...strays].map(configMaps => scopeOf(
    configMaps.flatMap(configMap => byConfigMap.get(configMap) ?? []).flatMap(({ tuneds }) => tuneds),
    configMaps.flatMap(hostedPerformanceProfile),
    'HyperShift',
  ));
  const own = nodeTuningTuneds(manifests);
  const operators = [scopeOf(manifests.ofKind('Tuned'), performanceProfiles, 'OpenShift'), ...hosted];
  return own.length > 0 ? [scopeOf(own, [], 'NodeTuning'), ...operators] : operators;
}

/** A NodePool's ConfigMaps may also hold a PerformanceProfile. */
function hostedPerformanceProfile(configMap: Manifest): string[] {
  const entry = configMap.get('data', TUNING_KEYS[0]);
  const document = entry.text?.includes('PerformanceProfile') ? embeddedYaml(entry, 'kubernetes') : undefined;
  return document instanceof Field && document.get('kind').text === 'PerformanceProfile' ? [nameOf(document)] : [];
}

function scopeOf(tuneds: readonly Field[], performanceProfiles: readonly string[], runner: Runner): Scope {
  // The operator resets its own Tuned, whose contents the rules know already.
  const custom = tuneds.filter(tuned => runner !== 'OpenShift' || nameOf(tuned) !== DEFAULT_TUNED);
  const definitions = custom.flatMap(definitionsIn);
  const catalog = new Catalog(definitions, performanceProfiles);
  const recommendations = custom.flatMap(tuned => tuned.get('spec', 'recommend').items().filter(({ isMap }) => isMap).map(at => {
    const profile = at.get('profile').text ?? '';
    return { at, tunedName: nameOf(tuned), profile, priority: at.get('priority').number, chain: catalog.load(profile) };
  }));
  return { hosted: runner === 'HyperShift', operated: runner !== 'NodeTuning', tuneds, definitions, recommendations, catalog };
}

function settings(manifests: ManifestSet): Setting[] {
  return unitsIn(manifests)
    .filter(({ section }) => isEnabled(section))
    .flatMap(({ definition, section }) => settingsOf(section).map(entry => ({ definition, section, entry })))
    .filter(({ definition, entry }) => !definition.ini.leaked.has(entry));
}
