import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Field, pathOf } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { Version } from '../../kube/version';
import { chartConfig } from '../../otel/model/chart/config';
import { CHART } from '../../otel/model/chart/defaults';
import { COMPONENT_KINDS } from '../../otel/model/facts/component-table';
import { merged, Settings } from '../../otel/model/settings';
import { ConfigReading, isReadByCollector, LoneConfig, readEmbedded } from '../../stack/rules';
import { Build, Release, Skipped, skippedAt } from '../gitops/build';
import { Merged } from '../gitops/origin';

/** Earlier releases of the chart had other components by default, such as the `logging` exporter and `memory_ballast`. */
const OLDEST_KNOWN_CHART = '0.100.0';

/** Kinds whose contents are judged in another place. */
const READ_KINDS = ['HelmRelease', 'Application', 'Kustomization', 'Template', 'Policy', 'ConfigurationPolicy'];

/** The collector configs that no pod in the manifests reads. */
export interface Configs {
  readonly configs: readonly LoneConfig[];

  /** The charts, and the parts of configs, that cannot be judged. */
  readonly unseen: readonly Skipped[];
}

/** Those in a build's Helm values and ConfigMaps. */
export function configsIn({ releases }: Build, manifests: ManifestSet): Configs {
  const lone = manifests.ofKind('ConfigMap').flatMap(configMap => {
    const entries = configMap.get('data').leaves().filter(({ text = '' }) => /\b(?:pipelines|exporters)"?:/.test(text));
    if (entries.length === 0 || isReadByCollector(configMap, manifests)) return [];
    return among(entries.flatMap(entry => inText(configMap, entry)), manifests);
  });
  const unknown = manifests.all
    .filter(object => !object.knownKind && !READ_KINDS.includes(object.kind) && holdsConfig(object))
    .map(object => skippedAt(object, 'values', `a collector's config in a ${object.kind}`));
  return sorted([...lone, ...releases.map(release => inValues(release, manifests)), ...unknown]);
}

/** Those that are files of their own. */
export function configsOutside(documents: readonly Field[], manifests: ManifestSet): Configs {
  const candidates = documents.filter(({ isMap }) => isMap).map(document => {
    const object = new Manifest(document.value, document);
    return { object, at: object, reading: { config: object } };
  });
  const values = documents.filter(each => !isPart(each) && !isWhole(each) && holdsConfig(each))
    .map(document => skippedAt(document, 'values'));
  const folders = groupBy(candidates, ({ at }) => dirname(at.file ?? ''));
  return sorted([...[...folders.values()].flatMap(neighbours => among(neighbours, manifests)), ...values]);
}

interface Candidate {
  readonly object: Manifest;
  readonly at: Field;
  readonly reading: ConfigReading;
}

function inText(object: Manifest, at: Field): Candidate[] {
  const reading = readEmbedded(at);
  const isMeant = ['receivers', 'exporters', 'service'].every(key => new RegExp(`^${key}:`, 'm').test(at.text ?? ''));
  return reading.config || isMeant ? [{ object, at, reading }] : [];
}

/** A collector merges several files, so beside a part of a config, even a whole one may rely on it. */
function among(neighbours: readonly Candidate[], manifests: ManifestSet): Array<LoneConfig | Skipped> {
  const isTemplate = ({ at, reading }: Candidate): boolean => !reading.config && !!at.text?.includes('{{');
  const whole = neighbours.filter(each => each.reading.config ? isWhole(each.reading.config) : !isTemplate(each));
  const parts = neighbours.filter(each => !whole.includes(each) && (isTemplate(each) || isPart(each.reading.config)));
  return [
    ...whole.map(({ object, reading }) => new LoneConfig({ object, reading, mayBePart: parts.length > 0 }, manifests)),
    ...parts.map(part => skippedAt(part.at, isTemplate(part) ? 'template' : 'values')),
  ];
}

function isWhole(config: Field): boolean {
  return config.get('receivers').isMap && config.get('exporters').isMap && config.get('service', 'pipelines').keys().length > 0;
}

/** Alertmanager has receivers too, but in a list. */
function isPart(config: Field | undefined): boolean {
  const sections = [...COMPONENT_KINDS, 'service'];
  const isTelling = ['receivers', 'exporters'].some(key => config?.get(key).isMap) || !!config?.get('service', 'pipelines').isMap;
  return isTelling && !!config?.keys().every(key => sections.includes(key));
}

function holdsConfig(values: Field): boolean {
  if (values.text !== undefined) return /^ *pipelines:/m.test(values.text) && /^ *exporters:/m.test(values.text);
  return [...values.items(), ...values.entries().map(([, child]) => child)].some(child => isPart(child) || holdsConfig(child));
}

function inValues({ at, chart, version, values, complete }: Release, manifests: ManifestSet): LoneConfig | Skipped {
  const given = Field.of(values.reduce<Settings>((sum, { value }) => merged(sum, value as Settings), {}));
  if (chart !== CHART.Name) return skippedAt(at, 'chart', holdsConfig(given) ? `${chart}, whose values hold a collector's config` : chart);
  if (given.get('enabled').boolean === false) return skippedAt(at, 'chart', `${chart}, which is switched off`);
  const hasOtherConfig = given.get('configMap', 'create').boolean === false || given.get('configMap', 'existingName').text;
  if (hasOtherConfig) return skippedAt(at, 'chart', `${chart}, with a ConfigMap of its own`);

  const key = given.get('alternateConfig').keys().length > 0 ? 'alternateConfig' : 'config';
  const layers = values.map(each => each.get(key)).filter(({ exists }) => exists);
  const object = Manifest.owning(at) ?? new Manifest({}, at);
  const host = layers.find(layer => Manifest.owning(layer) === object) ?? object.embed({}).get(key);
  const { repository, tag } = given.get('image').textMap();
  const rendered = chartConfig(given.value as Settings, object.name, object.namespace ?? '');
  const isOlder = !version?.startsWith('>') && Version.parse(version?.replace(/^\D+/, '') ?? '')?.before(OLDEST_KNOWN_CHART);
  const hasFlags = given.get('command', 'extraArgs').texts().some(flag => /^--(?:config|set)\b/.test(flag));
  return new LoneConfig({
    object,
    reading: { config: new Merged(rendered, host, [at, ...layers].map(field => ({ at: [], field }))) },
    image: repository && tag ? `${repository}:${tag}` : repository,
    mayBePart: !complete || isOlder || hasFlags,
    isWritten: field => isDeepStrictEqual(given.get(key, ...pathOf(field)).value, field.value),
  }, manifests);
}

function sorted(found: ReadonlyArray<LoneConfig | Skipped>): Configs {
  return { configs: found.filter(each => each instanceof LoneConfig), unseen: found.filter(each => 'reason' in each) };
}
