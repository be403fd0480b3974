import { CHART } from './defaults';
import { ChartPreset } from './presets';
import { Release } from './release';
import { refuse } from '../../../document/error';
import { without } from '../../../document/manifests';
import { Field } from '../../../kube/field';
import { canonicalJson, nonEmpty } from '../../../kube/json';
import { Version } from '../../../kube/version';
import { definedComponents, ofType, parseId, pipelinesOf } from '../../model/facts/components';
import { typeNameIn } from '../../model/facts/distributions';
import { POD_LOGS } from '../../model/facts/node-paths';
import { merged, nested, Settings } from '../../model/settings';
import { readConfig, readWholeConfig } from '../config';

type Role = 'receivers' | 'processors';
type Renaming = (role: Role, id: string) => string;

const ROLES = ['receivers', 'processors'] as const;
const SIGNALS = ['logs', 'metrics', 'traces'] as const;

/** The chart gives only these their present names. */
const REWRITTEN = { receivers: 'filelog', processors: 'k8sattributes' };

/** The config that the chart would render, for our workload of that name. */
export function configOf(release: Release, presets: readonly ChartPreset[], version: Version | undefined, workload: string): Settings {
  const { values, at } = release;
  const isAlternate = nonEmpty(values.alternateConfig) !== undefined;
  const given = at.get(isAlternate ? 'alternateConfig' : 'config');
  const rename: Renaming = (role, id) => {
    const { type } = parseId(id);
    if (type !== REWRITTEN[role] || values.rewriteDeprecatedComponentNames === false) return id;
    return id.replace(type, typeNameIn(role, type, version));
  };
  const base = renamed(readConfig(given), rename);
  const config = presets.reduce((sum, preset) => withPreset(sum, preset, rename), isAlternate ? base : withTelemetry(base, release));
  return readWholeConfig(given.embed(withoutOwnLogs(config, release, workload)));
}

/** One of the former name goes over one of the present name. */
function renamed(config: Settings, rename: Renaming): Settings {
  const at = Field.of(config);
  let result = config;
  for (const role of ROLES) {
    for (const [id, { value }] of at.get(role).entries().filter(([each]) => rename(role, each) !== each)) {
      result = { ...result, [role]: merged(without(Field.of(result[role]), [id]), { [rename(role, id)]: value }) };
    }
    for (const [name, pipeline] of at.get('service', 'pipelines').entries().filter(([, each]) => each.get(role).exists)) {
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
    const present = pipelinesOf(at).map(pipeline => pipeline.id).filter(name => SIGNALS.some(signal => signal === name));
    for (const name of present) enlist(['service', 'pipelines', name, 'processors'], id, true);
  }
  return result;
}

/** Has the collector push its own telemetry. Metrics that are pushed are no longer served or scraped. */
function withTelemetry(config: Settings, { values: { internalTelemetryViaOTLP: common = {} }, at }: Release): Settings {
  return SIGNALS.filter(signal => common[signal]?.enabled).reduce((sum, signal) => {
    const endpoint = common[signal]?.endpoint || common.endpoint
      || refuse(at.get('internalTelemetryViaOTLP', signal, 'endpoint'), 'is missing', 'say where the collector sends its own telemetry');
    const headers = nonEmpty(common[signal]?.headers) ?? nonEmpty(common.headers);
    const exporter = { otlp: { protocol: 'http/protobuf', endpoint, headers } };
    if (signal !== 'metrics') return merged(nested(['service', 'telemetry', signal, 'processors'], [{ batch: { exporter } }]), sum);

    const receivers = Field.of(sum).get('service', 'pipelines', 'metrics', 'receivers');
    const pipelines = receivers.exists ? { metrics: { receivers: receivers.texts().filter(id => id !== 'prometheus') } } : undefined;
    const service = { pipelines, telemetry: { metrics: { readers: [{ periodic: { exporter } }] } } };
    return merged({ ...sum, receivers: without(Field.of(sum.receivers), ['prometheus']) }, { service });
  }, config);
}

/** A receiver that leaves out the logs of the release's pods must leave out those of ours, or each line would beget another. */
function withoutOwnLogs(config: Settings, { namespace, fullname, name }: Release, workload: string): Settings {
  // Kubernetes cuts a pod's prefix to 58 characters.
  const ours = `${POD_LOGS}/${namespace}_${`${workload}-`.slice(0, 58)}*/${CHART.Name}/*.log`;
  return ofType(definedComponents(Field.of(config)), 'receivers', 'file_log').reduce((sum, { id, body }) => {
    const excluded = body.get('exclude').texts();
    const skipsRelease = excluded.some(pattern => pattern.includes(fullname) || pattern.includes(name));
    return skipsRelease ? merged(sum, nested(['receivers', id, 'exclude'], [...excluded, ours])) : sum;
  }, config);
}
