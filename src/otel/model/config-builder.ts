import { HEALTH_CHECK, MEMORY_LIMITER, selfMetricsDefaults } from './config-defaults';
import { expectData, merged, Settings } from './settings';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { canonicalJson, compareText } from '../../kube/json';
import { EnvVar } from '../../kube/shapes';
import { listed, show, suggest } from '../../kube/wording';
import { CollectorContext } from './spec';
import { Definition, ComponentFactory, RecipeContext } from '../components/factory';
import { CollectorSignal } from './enums';
import { ComponentKind } from './facts/component-table';
import { componentsInUse, definedComponents, describeComponent, idsIn, ofType, parseId, PipelineRole } from './facts/components';
import { canonicalType } from './facts/distributions';

type PipelineIds = Partial<Record<PipelineRole, string[]>>;

interface Config extends Partial<Record<ComponentKind, Settings>>, Settings {
  service: { extensions?: string[]; pipelines: Record<string, PipelineIds> };
}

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

/** All that code adds to a config. Only the order of processors matters. */
export interface ConfigOrders {
  readonly pipelines: readonly PipelineFragment[];
  readonly members: readonly Membership[];
  readonly extensions: readonly ComponentFactory[];
}

/** Builds a config from a user's own and from code. A draft lets pass what a later call may yet supply. */
export class ConfigBuilder {
  /** The variables that the components refer to. */
  public readonly variables: EnvVar[] = [];

  private readonly config: Config;
  private readonly site: CollectorContext;
  private readonly ownsPipelines: boolean;

  public constructor(given: Settings, private readonly context: RecipeContext) {
    this.site = context.site;
    this.config = expectData(Field.of(merged({ receivers: {}, exporters: {}, service: { pipelines: {} } }, given))) as Config;
    this.ownsPipelines = !this.site.imported && Object.keys(this.pipelines).length === 0;
  }

  public build({ pipelines, members, extensions }: ConfigOrders): Settings {
    for (const pipeline of pipelines) this.addPipeline(pipeline);
    const placed = members.map(member => ({ member, definition: this.define(member.factory) }));
    const rank = ({ member, definition }: typeof placed[number]): string => {
      if (member.role !== 'processors') return definition.id;
      return member.early ? definition.id : '';
    };
    for (const { member, definition } of placed.sort((left, right) => compareText(rank(left), rank(right)))) this.join(member, definition);
    for (const id of extensions.map(factory => this.define(factory).id).sort()) this.startExtension(id);
    if (this.context.final) for (const { member, definition } of placed) this.expectInUse(member, definition);

    if (this.site.hasMemoryLimit) for (const { id } of pipelines) this.limitMemory(this.pipelines[id]);
    if (!this.ownsPipelines) return this.config;
    this.checkHealth();
    return merged(this.config, selfMetricsDefaults(this.config, this.site.version));
  }

  private get pipelines(): Record<string, PipelineIds> {
    return this.config.service.pipelines;
  }

  private define(factory: ComponentFactory): Definition {
    const definition = factory(this.context);
    const { kind, id, body, variables = [] } = definition;
    if (body === undefined) return definition;
    const section = this.config[kind] ??= {};
    // Under its former name it is still the same component, and would be the same id on another release.
    const namesake = Object.keys(section).find(other => canonicalId(kind, other) === canonicalId(kind, id));
    if (namesake === undefined) section[id] = definition.amend ? definition.amend({}) : body;
    else if (definition.amend) section[namesake] = definition.amend(section[namesake] as Settings);
    else if (canonicalJson(section[namesake]) !== canonicalJson(body)) {
      refuse(this.site.at, `defines ${describeComponent({ kind, id: namesake })} twice, with different settings`,
        'give one of them another name, or use the same one in both places');
    }
    for (const variable of variables) this.declare(variable, definition);
    return { ...definition, id: namesake ?? id };
  }

  private declare(variable: EnvVar, user: Definition): void {
    const namesake = this.variables.find(({ name }) => name === variable.name);
    if (!namesake) this.variables.push(variable);
    else if (canonicalJson(namesake) !== canonicalJson(variable)) {
      refuse(this.site.at, `needs two values in the variable ${variable.name}, one of them for ${describeComponent(user)}`,
        'give that component another name');
    }
  }

  private addPipeline({ id, receivers, processors, exporters }: PipelineFragment): void {
    if (Object.keys(this.pipelines).some(other => parseId(other).id === id)) {
      refuse(this.site.at, `defines the pipeline ${show(id)} twice`,
        `call one ${show(`${parseId(id).type}/other`)}, or extend it with addReceiver(), addProcessor() and addExporter()`);
    }
    const idsOf = (factories: readonly ComponentFactory[]): string[] => factories.map(factory => this.define(factory).id);
    this.pipelines[id] = { receivers: idsOf(receivers), exporters: idsOf(exporters) };
    if (processors.length > 0) this.pipelines[id].processors = idsOf(processors);
  }

  private join(member: Membership, { id }: Definition): void {
    for (const pipeline of this.pipelinesFor(member).map(name => this.pipelines[name])) {
      const ids = pipeline[member.role] ??= [];
      if (ids.includes(id)) continue;
      if (member.role === 'processors' && isLimiter(id)) ids.unshift(id);
      else if (member.early) ids.splice(isLimiter(ids[0] ?? '') ? 1 : 0, 0, id);
      else ids.push(id);
    }
  }

  private pipelinesFor({ role, pipelines, signal, origin }: Membership): string[] {
    const all = Object.keys(this.pipelines).sort();
    const unknown = pipelines?.find(id => !all.includes(id));
    if (unknown !== undefined) {
      return this.later(
        `has no pipeline ${show(unknown)} for ${origin}`,
        all.length > 0 ? suggest(unknown, all) : 'add it with addPipeline()',
      );
    }
    if (pipelines) return [...pipelines];

    const ofSignal = all.filter(id => signal === undefined || parseId(id).type === signal.valueOf());
    if (ofSignal.length === 0) {
      return this.later(
        `has no ${signal ? `${signal} ` : ''}pipeline for ${origin}`,
        'add one with an exporter; it needs no receiver of its own',
      );
    }
    if (role === 'processors') return ofSignal.filter(id => !this.followsConnectors(this.pipelines[id]));
    // Joining several would send everything more than once.
    if (ofSignal.length === 1) return ofSignal;
    if (signal && ofSignal.includes(signal)) return [signal];
    return this.later(
      `has the pipelines ${listed(ofSignal.map(show))}, and cannot tell which is for ${origin}`,
      'name it in the option pipelines',
    );
  }

  /** Whether all of a pipeline's data has been through another one. */
  private followsConnectors({ receivers = [] }: PipelineIds): boolean {
    return receivers.length > 0 && receivers.every(id => Object.hasOwn(this.config.connectors ?? {}, id));
  }

  private expectInUse({ role, pipelines }: Membership, definition: Definition): void {
    if (pipelines?.length !== 0) return;
    if (Object.values(this.pipelines).some(pipeline => idsIn(Field.of(pipeline[role])).some(({ id }) => id === definition.id))) return;
    refuse(this.site.at, `has ${describeComponent(definition)} among no pipeline's ${role}`, 'name its pipelines in the call that adds it');
  }

  private startExtension(id: string): void {
    const started = this.config.service.extensions ??= [];
    if (!started.includes(id)) started.push(id);
  }

  private limitMemory(pipeline: PipelineIds): void {
    if (pipeline.processors?.some(isLimiter)) return;
    (this.config.processors ??= {}).memory_limiter ??= MEMORY_LIMITER;
    pipeline.processors = ['memory_limiter', ...pipeline.processors ?? []];
  }

  private checkHealth(): void {
    const config = Field.of(this.config);
    const checks = ofType(definedComponents(config, ['extensions']), 'extensions', 'health_check');
    if (checks.length > 0 && componentsInUse(config, checks).length > 0) return;
    (this.config.extensions ??= {}).health_check ??= HEALTH_CHECK;
    this.startExtension('health_check');
  }

  /** A fault that a later call may mend. */
  private later(problem: string, fix: string): string[] {
    return this.context.final ? refuse(this.site.at, problem, fix) : [];
  }
}

function canonicalId(kind: ComponentKind, id: string): string {
  const { type, name = '' } = parseId(id);
  return `${canonicalType(kind, type)}/${name}`;
}

function isLimiter(id: string): boolean {
  return parseId(id).type === 'memory_limiter';
}
