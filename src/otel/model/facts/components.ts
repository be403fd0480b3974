import { COMPONENT_KINDS, ComponentKind } from './component-table';
import { canonicalType } from './distributions';
import { Field } from '../../../kube/field';

/** `type[/name]`, as components and pipelines are called. */
export interface ComponentId {
  /** With its parts trimmed, which is how the collector compares ids. */
  readonly id: string;
  readonly type: string;
  readonly name?: string;
}

/** A component that a config defines. */
export interface Component extends ComponentId {
  readonly kind: ComponentKind;

  /** The present name of its type, whichever name the config uses. */
  readonly canonical: string;

  /** Its settings. They need not exist, as in `batch:`. */
  readonly body: Field;
}

export interface Pipeline extends ComponentId {
  readonly body: Field;
}

/** An id where a list names it. */
export interface ListedId extends ComponentId {
  readonly at: Field;
}

/** The lists of a pipeline. */
export const PIPELINE_ROLES = ['receivers', 'processors', 'exporters'] as const;
export type PipelineRole = typeof PIPELINE_ROLES[number];

const TYPE = /^[a-zA-Z]\w{0,62}$/;
const LONGEST_NAME_BYTES = 1024;

export function parseId(text: string): ComponentId {
  const slash = text.indexOf('/');
  if (slash < 0) return { id: text.trim(), type: text.trim() };
  const type = text.slice(0, slash).trim();
  const name = text.slice(slash + 1).trim();
  return { id: `${type}/${name}`, type, name };
}

/** Why the collector refuses an id, if it does. */
export function idFault({ type, name }: ComponentId): string | undefined {
  if (!TYPE.test(type)) return 'its type must be a letter followed by at most 62 letters, digits or underscores';
  if (name === undefined) return undefined;
  if (name === '') return 'a name must follow the slash';
  if (Buffer.byteLength(name) > LONGEST_NAME_BYTES) return `its name is longer than ${LONGEST_NAME_BYTES} bytes`;
  const [forbidden] = /[\p{Z}\p{C}\p{S}]/u.exec(name) ?? [];
  return forbidden && `its name holds ${JSON.stringify(forbidden)}, and spaces, symbols and control characters are not allowed`;
}

/** `the processor "batch"`. */
export function describeComponent({ kind, id }: Pick<Component, 'kind' | 'id'>): string {
  return `the ${kind.slice(0, -1)} ${JSON.stringify(id)}`;
}

/** The components that a config defines, of some kinds or of all. */
export function definedComponents(config: Field, kinds: readonly ComponentKind[] = COMPONENT_KINDS): Component[] {
  return kinds.flatMap(kind => config.get(kind).entries().map(([key, body]) => {
    const { id, type, name } = parseId(key);
    return { id, type, name, kind, canonical: canonicalType(kind, type), body };
  }));
}

export function pipelinesOf(config: Field): Pipeline[] {
  return config.get('service', 'pipelines').entries().map(([key, body]) => {
    const { id, type, name } = parseId(key);
    return { id, type, name, body };
  });
}

/** The entries of a list of ids. The collector also takes a string, and splits it at commas. */
export function idsIn(list: Field): ListedId[] {
  if (list.text) return list.text.split(',').map(text => listedId(text, list));
  return list.items().filter(at => at.scalar !== undefined).map(at => listedId(at.scalar ?? '', at));
}

/** The components that the collector starts: those of a pipeline or of `service.extensions`. */
export function componentsInUse(config: Field, defined: readonly Component[] = definedComponents(config)): Component[] {
  const pipelines = pipelinesOf(config);
  const idsOf = (fields: readonly Field[]): Set<string> => new Set(fields.flatMap(idsIn).map(({ id }) => id));
  const [receivers, processors, exporters] = PIPELINE_ROLES.map(role => idsOf(pipelines.map(({ body }) => body.get(role))));
  const listed = { receivers, processors, exporters, extensions: idsOf([config.get('service', 'extensions')]) };
  return defined.filter(({ kind, id }) => kind === 'connectors' ? receivers.has(id) || exporters.has(id) : listed[kind].has(id));
}

/** The components of one kind that have one of these types, given by their present names. */
export function ofType(components: readonly Component[], kind: ComponentKind, ...types: string[]): Component[] {
  return components.filter(component => component.kind === kind && types.includes(component.canonical));
}

/** Whether a pipeline has a component in one of its lists. */
export function lists({ body }: Pipeline, role: PipelineRole, wanted: string | undefined): boolean {
  return idsIn(body.get(role)).some(({ id }) => id === wanted);
}

/** Whether a pipeline's data goes to a processor, an exporter or a connector. */
export function feeds(pipeline: Pipeline, { kind, id }: Component): boolean {
  return lists(pipeline, kind === 'processors' ? 'processors' : 'exporters', id);
}

/** The signals that an exporter gets. */
export function signalsOf(pipelines: readonly Pipeline[], { id }: Component): string[] {
  return [...new Set(pipelines.filter(pipeline => lists(pipeline, 'exporters', id)).map(({ type }) => type))];
}

function listedId(text: string, at: Field): ListedId {
  const { id, type, name } = parseId(text);
  return { id, type, name, at };
}
