import { CHART, coalesced, DEFAULT_VALUES } from './defaults';
import { ConfiguredRelease, namesOf } from './names';
import { ChartPreset, presetsOf } from './presets';
import { HelmConfigValues } from './values';
import { without } from '../../../document/manifests';
import { Field } from '../../../kube/field';
import { canonicalJson, nonEmpty } from '../../../kube/json';
import { Version } from '../../../kube/version';
import { parseId, pipelinesOf } from '../facts/components';
import { typeNameIn } from '../facts/distributions';
import { merged, nested, Settings } from '../settings';

type Role = 'receivers' | 'processors';
type Renaming = (role: Role, id: string) => string;

const ROLES = ['receivers', 'processors'] as const;
export const CHART_SIGNALS = ['logs', 'metrics', 'traces'] as const;

/** The chart gives only these their present names. */
const REWRITTEN = { receivers: 'filelog', processors: 'k8sattributes' };

/** The config that the chart would render from values that nobody has validated. Template expressions stay as they are. */
export function chartConfig(given: Settings, releaseName: string, releaseNamespace: string): Settings {
  const at = Field.of(coalesced(DEFAULT_VALUES, given));
  const values = JSON.parse(JSON.stringify(at.value), (_key, value: unknown) => value ?? undefined) as HelmConfigValues;
  const base = baseConfigIn(at);
  const version = Version.parse(at.get('image', 'tag').text || CHART.AppVersion);
  return renderedConfig(without(base, []), { ...namesOf(at, releaseName, releaseNamespace), values }, version);
}

/** The one of `config` and `alternateConfig` that counts. */
export function baseConfigIn(values: Field): Field {
  return values.get(values.get('alternateConfig').keys().length > 0 ? 'alternateConfig' : 'config');
}

/** That config with what the other values add to it, for a release of the collector. */
export function renderedConfig(base: Settings, release: ConfiguredRelease, version: Version | undefined): Settings {
  const { alternateConfig, rewriteDeprecatedComponentNames: rewrites = true } = release.values;
  const rename: Renaming = (role, id) => {
    const { type } = parseId(id);
    return rewrites && type === REWRITTEN[role] ? id.replace(type, typeNameIn(role, type, version)) : id;
  };
  const config = renamed(nonEmpty(alternateConfig) ? base : withTelemetry(base, release), rename);
  return presetsOf(release).reduce((sum, preset) => withPreset(sum, preset, rename), config);
}

/** One of the former name goes over one of the present name. */
function renamed(config: Settings, rename: Renaming): Settings {
  const at = Field.of(config);
  let result = config;
  for (const role of ROLES) {
    for (const [id, { value }] of at.get(role).entries().filter(([each]) => rename(role, each) !== each)) {
      result = { ...result, [role]: merged(without(Field.of(result[role]), [id]), { [rename(role, id)]: value }) };
    }
    for (const [name, pipeline] of at.get('service', 'pipelines').entries().filter(([, each]) => each.get(role).isList)) {
      result = merged(result, nested(['service', 'pipelines', name, role], pipeline.get(role).texts().map(id => rename(role, id))));
    }
  }
  return result;
}

/** The values' own settings win over a preset's. */
function withPreset(config: Settings, { receiver, processor, extensions = {}, joins }: ChartPreset, rename: Renaming): Settings {
  const at = Field.of(config);
  let result = merged({ extensions: nonEmpty(extensions) }, config);
  const enlist = (path: string[], id: string, first: boolean = false): void => {
    const ids = Field.of(result).get(...path).texts();
    if (!ids.includes(id)) result = merged(result, nested(path, first ? [id, ...ids] : [...ids, id]));
  };
  const define = (role: Role, component: { id: string; settings: Settings }): string => {
    const id = rename(role, component.id);
    result = merged(nested([role, id], component.settings), result);
    if (!joins) return id;
    const [ours, own] = [Field.of(component.settings), at.get(role, id)].map(body => body.get(joins).items().map(({ value }) => value));
    // The first detector to find an attribute decides it.
    const all = joins === 'detectors' ? [...own, ...ours] : [...ours, ...own];
    result = merged(result, nested([role, id, joins], [...new Map(all.map(item => [canonicalJson(item), item])).values()]));
    return id;
  };

  for (const id of Object.keys(extensions)) enlist(['service', 'extensions'], id);
  if (receiver) enlist(['service', 'pipelines', receiver.signal, 'receivers'], define('receivers', receiver));
  if (processor) {
    const id = define('processors', processor);
    const present = pipelinesOf(at).map(pipeline => pipeline.id).filter(name => CHART_SIGNALS.some(signal => signal === name));
    for (const name of present) enlist(['service', 'pipelines', name, 'processors'], id, true);
  }
  return result;
}

/** Has the collector push its own telemetry. Metrics that are pushed are no longer served or scraped. */
function withTelemetry(config: Settings, { values: { internalTelemetryViaOTLP: common = {} } }: ConfiguredRelease): Settings {
  return CHART_SIGNALS.filter(signal => common[signal]?.enabled).reduce((sum, signal) => {
    const endpoint = common[signal]?.endpoint || common.endpoint;
    const headers = nonEmpty(common[signal]?.headers) ?? nonEmpty(common.headers);
    const exporter = { otlp: { protocol: 'http/protobuf', endpoint, headers } };
    if (signal !== 'metrics') return merged(nested(['service', 'telemetry', signal, 'processors'], [{ batch: { exporter } }]), sum);

    const receivers = Field.of(sum).get('service', 'pipelines', 'metrics', 'receivers');
    const pipelines = receivers.exists ? { metrics: { receivers: receivers.texts().filter(id => id !== 'prometheus') } } : undefined;
    const service = { pipelines, telemetry: { metrics: { readers: [{ periodic: { exporter } }] } } };
    return merged({ ...sum, receivers: without(Field.of(sum.receivers), ['prometheus']) }, { service });
  }, config);
}
