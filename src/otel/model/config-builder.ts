import { HEALTH_CHECK, MEMORY_LIMITER, selfMetricsDefaults } from './config-defaults';
import { COMPONENT_KINDS, ComponentKind } from './facts/component-table';
import { componentsInUse, definedComponents, describeComponent, idsIn, ofType, parseId, PipelineRole } from './facts/components';
import { ComponentDefinition, ComponentFactory, componentKey, ConfigFragment, Membership, PipelineFragment, ScrapeJob } from './fragment';
import { scrapingMember } from './scraping';
import { merged, plainData, Settings } from './settings';
import { CollectorContext } from './spec';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { canonicalJson, compareText, sortedEntries } from '../../kube/json';
import { EnvVar } from '../../kube/shapes';
import { listed, show, suggest } from '../../kube/wording';

type PipelineIds = Partial<Record<PipelineRole, string[]>>;

interface Config extends Partial<Record<ComponentKind, Settings>>, Settings {
  service: { extensions?: string[]; pipelines: Record<string, PipelineIds> };
}

/** Builds a config from a user's own and from fragments. Unless it is `final`, it lets pass what a later call may yet supply. */
export class ConfigBuilder {
  private readonly config: Config;
  private readonly ownsPipelines: boolean;

  /** The id in the config of each component, by `componentKey`. */
  private readonly ids = new Map<string, string>();
  private readonly pipelineIds: Set<string>;
  private readonly declared = new Map<string, EnvVar>();
  private readonly addedPipelines: PipelineIds[] = [];
  private readonly members: Array<{ member: Membership; definition: ComponentDefinition }> = [];
  private readonly extensions: string[] = [];
  private readonly scrapes: ScrapeJob[] = [];

  public constructor(given: Settings, private readonly context: CollectorContext, private readonly final: boolean) {
    this.config = plainData(Field.of(merged({ receivers: {}, exporters: {}, service: { pipelines: {} } }, given))) as Config;
    this.pipelineIds = new Set(Object.keys(this.pipelines).map(id => parseId(id).id));
    this.ownsPipelines = !context.imported && this.pipelineIds.size === 0;
    for (const kind of COMPONENT_KINDS) {
      for (const id of Object.keys(this.config[kind] ?? {})) this.ids.set(componentKey({ kind, id }), id);
    }
  }

  /** The variables that the components refer to. */
  public get variables(): EnvVar[] {
    return sortedEntries(Object.fromEntries(this.declared)).map(([, variable]) => variable);
  }

  /** Takes a fragment, in a time that does not depend on the size of the config, and returns a config that uses only its components. */
  public add({ pipelines = [], members = [], extensions = [], scrapes = [], variables = [] }: ConfigFragment): Settings {
    const piped = pipelines.flatMap(pipeline => this.addPipeline(pipeline));
    const placed = members.map(member => ({ member, definition: this.define(member.factory) }));
    const started = extensions.map(factory => this.define(factory));
    const scrapers = scrapes.map(scrape => scrapingMember(this.context, [scrape]).factory(this.context, false));
    this.members.push(...placed);
    this.extensions.push(...started.map(({ id }) => id));
    this.scrapes.push(...scrapes);
    for (const variable of variables) this.declared.set(variable.name, variable);
    return this.excerpt([...piped, ...placed.map(({ definition }) => definition), ...started, ...scrapers]);
  }

  /** The whole config. The builder takes nothing after this. */
  public finish(): Settings {
    if (this.scrapes.length > 0) this.add({ members: [scrapingMember(this.context, this.scrapes)] });
    const rank = ({ member, definition }: typeof this.members[number]): string =>
      member.role === 'processors' && !member.early ? '' : definition.id;
    this.members.sort((left, right) => compareText(rank(left), rank(right)));
    for (const { member, definition } of this.members) this.join(member, definition);
    for (const id of this.extensions.sort()) this.startExtension(id);
    if (this.final) for (const { member, definition } of this.members) this.checkInUse(member, definition);

    if (this.context.hasMemoryLimit) for (const pipeline of this.addedPipelines) this.limitMemory(pipeline);
    if (!this.ownsPipelines) return this.config;
    this.checkHealth();
    return merged(this.config, selfMetricsDefaults(this.config, this.context.version));
  }

  private get pipelines(): Record<string, PipelineIds> {
    return this.config.service.pipelines;
  }

  private excerpt(definitions: readonly ComponentDefinition[]): Settings {
    const ofKind = (...kinds: ComponentKind[]): ComponentDefinition[] => definitions.filter(({ kind }) => kinds.includes(kind));
    const idsOf = (...kinds: ComponentKind[]): string[] => ofKind(...kinds).map(({ id }) => id);
    const sectionOf = (kind: ComponentKind): Settings =>
      Object.fromEntries(ofKind(kind).map(({ id, body }) => [id, body ?? this.config[kind]?.[id]]).filter(([, body]) => body)) as Settings;
    const all = { receivers: idsOf('receivers', 'connectors'), processors: idsOf('processors'), exporters: idsOf('exporters') };
    return {
      ...Object.fromEntries(COMPONENT_KINDS.map(kind => [kind, sectionOf(kind)])),
      service: { ...this.config.service, extensions: idsOf('extensions'), pipelines: { all } },
    };
  }

  private define(factory: ComponentFactory): ComponentDefinition {
    const definition = factory(this.context, this.final);
    const { kind, body, amend, variables = [] } = definition;
    if (body === undefined) return definition;
    const section = this.config[kind] ??= {};
    const namesake = this.ids.get(componentKey(definition));
    const id = namesake ?? definition.id;
    if (namesake !== undefined && !amend && canonicalJson(section[id]) !== canonicalJson(body)) {
      refuse(this.context.at, `defines ${describeComponent({ kind, id })} twice, with different settings`,
        'give one of them another name, or use the same one in both places');
    }
    for (const variable of variables) this.declare(variable, definition);
    section[id] = namesake !== undefined && amend ? amend(section[id] as Settings) : body;
    this.ids.set(componentKey(definition), id);
    return { ...definition, id };
  }

  private declare(variable: EnvVar, user: ComponentDefinition): void {
    if (canonicalJson(this.declared.get(variable.name) ?? variable) !== canonicalJson(variable)) {
      refuse(this.context.at, `needs two values in the variable ${variable.name}, one of them for ${describeComponent(user)}`,
        'give that component another name');
    }
    this.declared.set(variable.name, variable);
  }

  private addPipeline(pipeline: PipelineFragment): ComponentDefinition[] {
    const { id } = pipeline;
    if (this.pipelineIds.has(id)) {
      refuse(this.context.at, `defines the pipeline ${show(id)} twice`,
        `call one ${show(`${parseId(id).type}/other`)}, or extend it with addReceiver(), addProcessor() and addExporter()`);
    }
    const lists = [pipeline.receivers, pipeline.exporters, pipeline.processors].map(list => list.map(factory => this.define(factory)));
    const [receivers, exporters, processors] = lists.map(list => list.map(definition => definition.id));
    this.pipelines[id] = { receivers, exporters, ...processors.length > 0 ? { processors } : {} };
    this.pipelineIds.add(id);
    this.addedPipelines.push(this.pipelines[id]);
    return lists.flat();
  }

  private join(member: Membership, { id }: ComponentDefinition): void {
    for (const pipeline of this.pipelinesFor(member).map(name => this.pipelines[name])) {
      const ids = pipeline[member.role] ??= [];
      if (ids.includes(id)) continue;
      if (member.role === 'processors' && isLimiter(id)) ids.unshift(id);
      else if (member.early) ids.splice(isLimiter(ids[0] ?? '') ? 1 : 0, 0, id);
      else ids.push(id);
    }
  }

  private pipelinesFor({ role, pipelines, signal, origin }: Membership): string[] {
    if (pipelines) {
      const unknown = pipelines.find(id => !Object.hasOwn(this.pipelines, id));
      if (unknown === undefined) return [...pipelines];
      const fix = this.final && this.pipelineIds.size > 0 ? suggest(unknown, this.pipelineIds) : 'add it with addPipeline()';
      return this.later(`has no pipeline ${show(unknown)} for ${origin}`, fix);
    }
    const ofSignal = Object.keys(this.pipelines).filter(id => signal === undefined || parseId(id).type === signal.valueOf()).sort();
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

  private checkInUse({ role, pipelines }: Membership, definition: ComponentDefinition): void {
    if (pipelines?.length !== 0) return;
    if (Object.values(this.pipelines).some(pipeline => idsIn(Field.of(pipeline[role])).some(({ id }) => id === definition.id))) return;
    refuse(this.context.at, `has ${describeComponent(definition)} among no pipeline's ${role}`,
      'name its pipelines in the call that adds it');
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
    return this.final ? refuse(this.context.at, problem, fix) : [];
  }
}

function isLimiter(id: string): boolean {
  return parseId(id).type === 'memory_limiter';
}
