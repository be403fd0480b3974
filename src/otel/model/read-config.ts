import { expectData, Settings } from './settings';
import { InputError, refuse } from '../../document/error';
import { expectList, expectLossless, expectMap, expectText, required } from '../../document/expect';
import { parseYaml, readYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { isRecord } from '../../kube/json';
import { COMPONENT_KINDS } from './facts/component-table';
import { idsIn, PIPELINE_ROLES } from './facts/components';
import { hasExpansion } from './facts/expansion';

export const CONFIG_KEYS: readonly string[] = [...COMPONENT_KINDS, 'service'];

/** The maps of a component in which a key with no body turns something on. */
const SWITCHES = ['protocols', 'scrapers', 'resolver'];

/** A user's config, or a part of one, in the form that the custom resource takes. Its meaning does not change. */
export function expectConfig(config: Field): Settings {
  expectMap(config, CONFIG_KEYS);
  const sections = COMPONENT_KINDS.filter(kind => config.get(kind).declared).map(kind => [kind, sectionOf(config.get(kind))]);
  const service = config.get('service');
  return { ...Object.fromEntries(sections) as Settings, ...service.exists ? { service: serviceOf(service) } : {} };
}

/** Like `expectConfig`, for a config that must stand on its own. */
export function expectWholeConfig(config: Field): Settings {
  const settings = expectConfig(config);
  for (const part of [config.get('receivers'), config.get('exporters'), config.get('service', 'pipelines')]) {
    if (!part.declared) refuse(part, 'is missing', 'add it: a collector needs receivers, exporters and service.pipelines');
  }
  return settings;
}

/** The one document of a file that holds a bare config. */
export function configIn(file: string, text?: string): Field {
  const documents = text === undefined ? readYaml(file, 'collector') : parseYaml(text, { file, dialect: 'collector' });
  const [config, second] = documents.filter(document => !document.isMap || document.keys().length > 0);
  if (!config) throw new InputError({ file }, 'is empty', 'write a collector\'s config in it');
  if (second) refuse(second, 'has a second document, but a config is one', 'merge the two, or split the file');
  expectLossless(config);
  return config;
}

/**
 * A component's settings. Tools drop null values, so a key that switches something on by its presence gets `{}`.
 * Other nulls stay, since a map is the wrong type for most of them, and some mean "remove the default".
 */
export function expectBody(field: Field): unknown {
  if (hasExpansion(field.value)) return field.value;
  const body = (expectMap(field) ? expectData(field) : {}) as Settings;
  for (const map of SWITCHES.map(key => body[key]).filter(isRecord)) {
    for (const key of Object.keys(map)) map[key] ??= {};
  }
  const queue = body.sending_queue;
  if (isRecord(queue) && queue.batch === null) queue.batch = {};
  return body;
}

function sectionOf(section: Field): Settings {
  const components = (expectMap(section)?.entries() ?? []).filter(([, body]) => body.declared);
  return expectData(section.embed(Object.fromEntries(components.map(([id, body]) => [id, expectBody(body)])))) as Settings;
}

function serviceOf(service: Field): Settings {
  expectMap(service, ['extensions', 'pipelines', 'telemetry']);
  const pipelines = expectMap(service.get('pipelines'))?.entries().filter(([, pipeline]) => pipeline.declared) ?? [];
  const telemetry = expectMap(service.get('telemetry'));
  return expectData(service.embed({
    extensions: idsOf(service.get('extensions')),
    pipelines: Object.fromEntries(pipelines.map(([id, pipeline]) => [id, pipelineOf(pipeline)])),
    telemetry: telemetry && expectData(telemetry),
  })) as Settings;
}

function pipelineOf(pipeline: Field): Settings {
  expectMap(pipeline, PIPELINE_ROLES);
  const [receivers = [], processors, exporters = []] = PIPELINE_ROLES.map(role => idsOf(pipeline.get(role)));
  return { receivers, processors, exporters };
}

/** The collector also takes `a, b` for a list, which the custom resource does not. */
function idsOf(list: Field): string[] | undefined {
  if (list.text !== undefined && !hasExpansion(list.text)) return idsIn(list).map(({ id }) => id);
  return expectList(list)?.map(item => required(item, expectText, 'name a component, or remove the entry'));
}
