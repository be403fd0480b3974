import { ConfigBuilder } from './config-builder';
import { CollectorApiVersion, CollectorMode } from './enums';
import { componentsInUse } from './facts/components';
import { componentKey, FragmentFactory } from './fragment';
import { HostAccess, hostAccessOf } from './host-mounts';
import { portsOf, ServedPort } from './ports';
import { Settings } from './settings';
import { CollectorContext, CollectorSpec, DeclaredPort, ResourceSpec } from './spec';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { Container, EnvVar } from '../../kube/shapes';

/** A collector's resource, with all that follows from its config. */
export interface ResolvedSpec {
  readonly resource: ResourceSpec;
  readonly ports: readonly ServedPort[];
  readonly host: HostAccess;
}

/** A collector's spec, and what code has added to it. */
export class CollectorModel {
  private readonly fragments: FragmentFactory[] = [];

  /** It has seen every fragment, so that a clash is refused by the call that causes it. */
  private draft: ConfigBuilder;
  private scrapes = false;

  public constructor(public spec: CollectorSpec) {
    this.draft = this.builder(spec, false);
  }

  /** Adds a fragment, and resolves it on its own, for the ports and rights that it brings. */
  public add(factory: FragmentFactory): ResolvedSpec {
    const fragment = factory(this.spec.context);
    const config = this.draft.add(fragment);
    this.fragments.push(factory);
    this.scrapes ||= fragment.scrapes !== undefined;
    return this.resolveConfig(config, []);
  }

  /** The user's own annotations win. */
  public annotatePods(annotations: Record<string, string>): void {
    const { resource } = this.spec;
    this.spec = { ...this.spec, resource: { ...resource, podAnnotations: { ...annotations, ...resource.podAnnotations } } };
  }

  /** Leaves the number of replicas to an autoscaler. */
  public autoscale(): void {
    const { context, resource } = this.spec;
    const spec = { ...this.spec, context: { ...context, replicated: true }, resource: { ...resource, replicas: undefined } };
    this.draft = this.builder(spec, false);
    this.spec = spec;
  }

  /** The whole collector. `final` is for synthesis, when nothing may be left open. */
  public resolve(final: boolean): ResolvedSpec {
    const builder = this.builder(this.spec, final);
    const config = builder.finish();
    return this.resolveConfig(config, builder.variables);
  }

  private builder({ context, resource }: CollectorSpec, final: boolean): ConfigBuilder {
    const builder = new ConfigBuilder(resource.config, context, final);
    for (const factory of this.fragments) builder.add(factory(context));
    return builder;
  }

  private resolveConfig(config: Settings, variables: readonly EnvVar[]): ResolvedSpec {
    const { context, resource: base, allocator, importedComponents } = this.spec;
    const ours = componentsInUse(Field.of(config)).filter(component => !importedComponents?.has(componentKey(component)));
    const host = hostAccessOf(context, base, ours);
    const needsAllocator = context.allocated || (context.replicated && this.scrapes);
    const resource: ResourceSpec = {
      ...base,
      config,
      // Ours come first, so that the user's can refer to them.
      env: joined(variables.filter(({ name }) => !base.env?.some(own => own.name === name)), base.env),
      volumes: joined(host.mounts.map(({ volume }) => volume), base.volumes),
      volumeMounts: joined(host.mounts.map(({ mount }) => mount), base.volumeMounts),
      securityContext: host.mountsHost ? { ...base.securityContext, ...hostAccess(context, host) } : base.securityContext,
      targetAllocator: needsAllocator && !base.targetAllocator?.enabled
        ? { ...allocator, ...base.targetAllocator, enabled: true }
        : base.targetAllocator,
    };
    const ports = portsOf(context, resource);
    return { resource: context.imported ? resource : { ...resource, ...networkOf(this.spec, ports) }, ports, host };
  }
}

/** What the operator has to be told about the ports. */
function networkOf({ context, apiVersion }: CollectorSpec, ports: readonly ServedPort[]): Pick<ResourceSpec, 'ports' | 'networkPolicy'> {
  const declared = ports.filter(({ purpose, needsDeclaring }) => purpose === 'data' && needsDeclaring)
    .map(({ name, port, protocol, appProtocol, hostPort }): DeclaredPort => ({ name, port, protocol, appProtocol, hostPort }));
  const hasPolicy = apiVersion === CollectorApiVersion.V1BETA1 && context.mode !== CollectorMode.SIDECAR;
  // Its NetworkPolicy admits every port as TCP, and so would block these.
  const takesUdp = ports.some(({ protocol }) => protocol === 'UDP');
  return { ports: nonEmpty(declared), networkPolicy: hasPolicy && takesUdp ? { enabled: false } : undefined };
}

function hostAccess({ openShift }: CollectorContext, { needsRoot }: HostAccess): Container['securityContext'] {
  return {
    ...needsRoot ? { runAsUser: 0, runAsGroup: 0, runAsNonRoot: false } : {},
    // SELinux keeps any other type of container from the node's files.
    ...openShift ? { seLinuxOptions: { type: 'spc_t' } } : {},
  };
}

function joined<T>(added: readonly T[], own: T[] | undefined): T[] | undefined {
  return added.length > 0 ? [...added, ...own ?? []] : own;
}
