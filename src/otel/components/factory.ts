import { expectMilliseconds } from '../../cluster/duration';
import { refuse } from '../../document/error';
import { expectMap, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { EnvVar } from '../../kube/shapes';
import { show } from '../../kube/wording';
import { CollectorContext } from '../model/spec';
import { expectBody } from '../model/read-config';
import { expectData, merged, Settings } from '../model/settings';
import { CollectorMode } from '../model/enums';
import { ComponentKind } from '../model/facts/component-table';
import { idFault, parseId } from '../model/facts/components';
import { typeNameIn } from '../model/facts/distributions';
import { escapeValues } from '../model/facts/expansion';

/** What every typed component takes. */
export interface CollectorComponentOptions {
  /**
   * What follows the slash in its id, to tell it from others of its type.
   *
   * @default - the id is the type alone
   */
  readonly name?: string;

  /**
   * More settings in the collector's own format, merged over the typed ones. Here `${env:NAME}` is a variable and `$$` a dollar sign.
   *
   * @default - none
   */
  readonly settings?: Record<string, unknown>;
}

/** A component as it stands in one collector's config. */
export interface Definition {
  readonly kind: ComponentKind;
  readonly id: string;

  /** Unset for one that the user's own config defines. */
  readonly body?: unknown;
  readonly variables?: readonly EnvVar[];

  /** Set where it adds to a component of the same id, instead of colliding with it. */
  readonly amend?: (existing: Settings) => Settings;
}

export interface RecipeContext {
  readonly site: CollectorContext;

  /** Whether this is for synthesis. Before that, what it refers to may not exist yet. */
  readonly final: boolean;
}

/** A component that does not know its collector yet. */
export type ComponentFactory = (context: RecipeContext) => Definition;

/** What a typed component makes of its options. */
export type Parts = Pick<Definition, 'variables'> & { readonly body: Settings };

/** A factory's options, so that an error reads `CollectorExporter.debug: verbosity is…`. */
export function optionsOf(factory: string, options: object, keys: readonly string[]): Field {
  const field = Field.of(options, { file: factory, lineOf: () => undefined });
  expectMap(field, keys);
  return field;
}

/** Like `optionsOf`, with the keys of `CollectorComponentOptions`. */
export function componentOptions(factory: string, options: object, keys: readonly string[]): Field {
  return optionsOf(factory, options, ['name', 'settings', ...keys]);
}

/** A component of a type that we know, under the name that the collector's release prefers. */
export function typed(kind: ComponentKind, type: string, options: Field, parts: (context: RecipeContext) => Parts): ComponentFactory {
  const name = expectText(options.get('name'));
  const suffix = name === undefined ? '' : expectId(options.get('name'), `${type}/${name}`).slice(type.length);
  const settings = expectBody(expectMap(options.get('settings')) ?? Field.of({})) as Settings;
  return context => {
    const { body, variables } = parts(context);
    const id = `${typeNameIn(kind, type, context.site.version)}${suffix}`;
    return { kind, id, body: expectData(Field.of(merged(body, settings))), variables };
  };
}

/** Any component, as written. Other components may refer to it, so its id is not adapted to the release. */
export function passedThrough(kind: ComponentKind, factory: string, id: string, settings: object | undefined): ComponentFactory {
  const given = optionsOf(factory, { id, settings }, ['id', 'settings']);
  const definition = { kind, id: idIn(given), body: expectBody(given.get('settings')) };
  return () => definition;
}

/** A component that the user's own config defines. */
export function referredTo(kind: ComponentKind, factory: string, id: string): ComponentFactory {
  const definition = { kind, id: idIn(optionsOf(factory, { id }, ['id'])) };
  return () => definition;
}

export function expectId(field: Field, text: string): string {
  const id = parseId(text);
  const fault = idFault(id);
  return fault ? refuse(field, `gives the id ${show(text)}, but ${fault}`, 'write it like "otlp" or "otlp/backend"') : id.id;
}

/** Data whose text the collector reads back unchanged. */
export function literal<T>(site: CollectorContext, data: T): T {
  // The operator hands a sidecar its config in a variable, where Kubernetes turns `$$` into `$` first.
  return site.mode === CollectorMode.SIDECAR ? escapeValues(escapeValues(data)) : escapeValues(data);
}

/** A duration as Go and Prometheus both read it. */
export function expectDuration(field: Field): string | undefined {
  const milliseconds = expectMilliseconds(field);
  if (milliseconds === undefined) return undefined;
  if (milliseconds <= 0) refuse(field, 'is zero, but must be positive', 'use at least a millisecond');
  return milliseconds % 1000 === 0 ? `${milliseconds / 1000}s` : `${milliseconds}ms`;
}

function idIn(given: Field): string {
  return expectId(given.get('id'), required(given.get('id'), expectText, 'give one, such as "kafka" or "kafka/orders"'));
}
