import { CollectorSignal } from './enums';
import { ComponentKind } from './facts/component-table';
import { parseId, PipelineRole } from './facts/components';
import { canonicalType } from './facts/distributions';
import { Settings } from './settings';
import { CollectorContext } from './spec';
import { EnvVar } from '../../kube/shapes';

/** A component as it stands in one collector's config. */
export interface ComponentDefinition {
  readonly kind: ComponentKind;
  readonly id: string;

  /** Unset for one that the user's own config defines. */
  readonly body?: unknown;
  readonly variables?: readonly EnvVar[];

  /** Set where it adds to a component of the same id, instead of colliding with it. */
  readonly amend?: (existing: Settings) => Settings;
}

/** A component that does not know its collector yet. Until `final`, at synthesis, what it refers to may not exist. */
export type ComponentFactory = (context: CollectorContext, final: boolean) => ComponentDefinition;

/** A pipeline that was given in code. */
export interface PipelineFragment extends Readonly<Record<PipelineRole, readonly ComponentFactory[]>> {
  readonly id: string;
}

/** A component that joins pipelines, whether they come from the user's config or from code. */
export interface Membership {
  readonly factory: ComponentFactory;
  readonly role: PipelineRole;

  /** Where it is unset, a receiver joins the main pipeline of `signal`, and a processor all pipelines of it. */
  readonly pipelines?: readonly string[];
  readonly signal?: CollectorSignal;

  /** For a processor: it needs the request as it arrived, so only a memory limiter goes before it. */
  readonly early?: boolean;

  /** What asked for it, for messages. */
  readonly origin: string;
}

/** One target's job. */
export interface ScrapeJob {
  readonly name: string;

  /** In Prometheus' own format, but for `kubernetes_sd_configs`. */
  readonly settings: Settings;
  readonly namespace: string;
  readonly labelSelector: string;
  readonly pipelines?: readonly string[];
}

/** What one call, or one preset, adds to a config. Among fragments, only the order of processors matters. */
export interface ConfigFragment {
  readonly pipelines?: readonly PipelineFragment[];
  readonly members?: readonly Membership[];
  readonly extensions?: readonly ComponentFactory[];
  readonly scrapes?: readonly ScrapeJob[];
  readonly variables?: readonly EnvVar[];
}

/** A fragment that may depend on its collector. */
export type FragmentFactory = (context: CollectorContext) => ConfigFragment;

export const POD_NAME: EnvVar = { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } };
export const NODE_NAME: EnvVar = { name: 'K8S_NODE_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } };
export const NODE_ADDRESS: EnvVar = { name: 'K8S_NODE_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } };

/** What tells a component from all others. Under its type's former name it is still the same one. */
export function componentKey({ kind, id }: Pick<ComponentDefinition, 'kind' | 'id'>): string {
  const { type, name = '' } = parseId(id);
  return `${kind}/${canonicalType(kind, type)}/${name}`;
}
