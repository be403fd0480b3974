import { CollectorComponentOptions } from './component-options';
import { propsOf, Receiver, refuseProp, validateProps } from '../../cluster/props';
import { Field } from '../../kube/field';
import { EnvVar } from '../../kube/shapes';
import { show } from '../../kube/wording';
import { ComponentKind } from '../model/facts/component-table';
import { idFault, parseId } from '../model/facts/components';
import { typeNameIn } from '../model/facts/distributions';
import { ComponentFactory } from '../model/fragment';
import { componentBody, merged, plainData, Settings } from '../model/settings';
import { CollectorContext } from '../model/spec';

export interface ComponentArguments {
  readonly id: string;
}

export interface TypedComponent {
  /** The static method that makes it, for messages. */
  readonly method: string;
  readonly kind: ComponentKind;
  readonly type: string;
  readonly options: CollectorComponentOptions;
  readonly variables?: readonly EnvVar[];
}

export type BodyFactory = (context: CollectorContext, final: boolean) => Settings;

/** A component of a type that we know, under the name that the collector's release prefers. */
export function typed({ method, kind, type, options, variables }: TypedComponent, body: BodyFactory): ComponentFactory {
  const suffix = options.name === undefined ? '' : checkedId(method, 'name', `${type}/${options.name}`).slice(type.length);
  const settings = componentBody(propsOf(method, options).get('settings')) as Settings;
  return (context, final) => ({
    kind,
    id: `${typeNameIn(kind, type, context.version)}${suffix}`,
    body: plainData(Field.of(merged(body(context, final), settings))),
    variables,
  });
}

/** Any component, as written. Other components may refer to it, so its id is not adapted to the release. */
export function passedThrough(kind: ComponentKind, method: string, id: string, settings: Settings | undefined): ComponentFactory {
  const definition = { kind, id: idArgument(method, id), body: componentBody(propsOf(method, { settings }).get('settings')) };
  return () => definition;
}

/** A component that the user's own config defines. */
export function referredTo(kind: ComponentKind, method: string, id: string): ComponentFactory {
  const definition = { kind, id: idArgument(method, id) };
  return () => definition;
}

export function checkedId(receiver: Receiver, path: string, text: string): string {
  const id = parseId(text);
  const fault = idFault(id);
  return fault ? refuseProp(receiver, path, `gives the id ${show(text)}, but ${fault}`, 'write it like "otlp" or "otlp/backend"') : id.id;
}

export function pipelineIds(ids: readonly string[] | undefined): string[] | undefined {
  return ids && [...new Set(ids)].sort();
}

function idArgument(method: string, id: string): string {
  return checkedId(method, 'id', validateProps(method, 'ComponentArguments', { id }).id);
}
