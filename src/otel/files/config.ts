import { InputError, refuse } from '../../document/error';
import { refuseLossy } from '../../document/lossless';
import { validateDocument } from '../../document/validate';
import { parseYaml, readYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { show } from '../../kube/wording';
import { COMPONENT_KINDS } from '../model/facts/component-table';
import { idsIn, PIPELINE_ROLES } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';
import { componentBody, plainData, Settings } from '../model/settings';

/** The collector also takes `a, b` for a list. */
type Ids = string | string[];

/** The parts of a config that do not depend on its components. */
export interface CollectorConfigOutline {
  readonly receivers?: Settings;
  readonly processors?: Settings;
  readonly exporters?: Settings;
  readonly connectors?: Settings;
  readonly extensions?: Settings;
  readonly service?: {
    readonly extensions?: Ids;
    readonly pipelines?: Record<string, { readonly receivers?: Ids; readonly processors?: Ids; readonly exporters?: Ids }>;
    readonly telemetry?: Settings;
  };
}

/** A user's config, or a part of one, in the form that the custom resource takes. Its meaning does not change. */
export function readConfig(config: Field): Settings {
  validateDocument(config, 'CollectorConfigOutline');
  const sections = COMPONENT_KINDS.filter(kind => config.get(kind).declared).map(kind => [kind, sectionOf(config.get(kind))]);
  const service = config.get('service');
  return { ...Object.fromEntries(sections) as Settings, ...service.exists ? { service: serviceOf(service) } : {} };
}

/** Like `readConfig`, for a config that must stand on its own. */
export function readWholeConfig(config: Field): Settings {
  const settings = readConfig(config);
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
  refuseLossy(config);
  return config;
}

function sectionOf(section: Field): Settings {
  const components = section.entries().filter(([, body]) => body.declared);
  return plainData(section.embed(Object.fromEntries(components.map(([id, body]) => [id, componentBody(body)])))) as Settings;
}

function serviceOf(service: Field): Settings {
  const pipelines = service.get('pipelines').entries().filter(([, pipeline]) => pipeline.declared);
  return plainData(service.embed({
    extensions: idsOf(service.get('extensions')),
    pipelines: Object.fromEntries(pipelines.map(([id, pipeline]) => [id, pipelineOf(pipeline)])),
    telemetry: service.get('telemetry').value ?? undefined,
  })) as Settings;
}

function pipelineOf(pipeline: Field): Settings {
  const [receivers = [], processors, exporters = []] = PIPELINE_ROLES.map(role => idsOf(pipeline.get(role)));
  return { receivers, processors, exporters };
}

/** The custom resource takes only lists. */
function idsOf(list: Field): string[] | undefined {
  if (hasExpansion(list.text)) refuse(list, `is ${show(list.text)}, but must be a list`, 'list the components');
  if (list.text !== undefined) return idsIn(list).map(({ id }) => id);
  return list.exists ? list.texts() : undefined;
}
