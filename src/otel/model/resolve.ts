import { AllocatorSpec, CollectorSpec, ResourceSpec, DeclaredPort, CollectorContext } from './spec';
import { ConfigBuilder } from './config-builder';
import { CollectorApiVersion, CollectorMode } from './enums';
import { componentsInUse } from './facts/components';
import { HostAccess, hostAccessOf } from './host-mounts';
import { ConfigFragment } from './fragment';
import { portsOf, ServedPort } from './ports';
import { needsAllocator, ScrapeJob, scrapingMember } from './scraping';
import { Field } from '../../kube/field';
import { compareText, nonEmpty } from '../../kube/json';
import { Container } from '../../kube/shapes';

/** All that has been added to a collector in code. */
export interface Additions {
  readonly orders: readonly ConfigFragment[];
  readonly scrapes: readonly ScrapeJob[];
}

/** A blueprint with its additions. */
export interface ResolvedSpec {
  readonly spec: ResourceSpec;
  readonly ports: readonly ServedPort[];
  readonly host: HostAccess;
}

export interface AssemblyOptions {
  /** Whether this is for synthesis, when nothing may be left open. */
  readonly final: boolean;
  readonly allocator: () => AllocatorSpec;
}

/** Puts a collector together. It has no effects, so a call that is refused here leaves nothing behind. */
export function assemble(blueprint: CollectorSpec, { orders, scrapes }: Additions, { final, allocator }: AssemblyOptions): ResolvedSpec {
  const { site, spec: base } = blueprint;
  const builder = new ConfigBuilder(base.config, { site, final });
  const config = builder.build({
    pipelines: orders.flatMap(order => order.pipelines ?? []),
    members: [...orders.flatMap(order => order.members ?? []), ...scrapes.length > 0 ? [scrapingMember(site, scrapes)] : []],
    extensions: orders.flatMap(order => order.extensions ?? []),
  });
  const variables = distinct([...builder.variables, ...orders.flatMap(order => order.variables ?? [])], ({ name }) => name)
    .filter(({ name }) => !base.env?.some(own => own.name === name));
  const fromFile = site.imported ? componentsInUse(Field.of(base.config)) : [];
  const ours = componentsInUse(Field.of(config)).filter(({ kind, id }) => !fromFile.some(own => own.kind === kind && own.id === id));
  const host = hostAccessOf(site, base, ours);
  const addsAllocator = needsAllocator(site, scrapes) && !base.targetAllocator?.enabled;

  const spec: ResourceSpec = {
    ...base,
    config,
    // Ours come first, so that the user's can refer to them.
    env: joined(variables, base.env),
    volumes: joined(host.mounts.map(({ volume }) => volume), base.volumes),
    volumeMounts: joined(host.mounts.map(({ mount }) => mount), base.volumeMounts),
    securityContext: host.mountsHost ? { ...base.securityContext, ...hostAccess(site, host) } : base.securityContext,
    targetAllocator: addsAllocator ? { ...allocator(), ...base.targetAllocator, enabled: true } : base.targetAllocator,
  };
  const ports = portsOf(site, spec);
  return { spec: site.imported ? spec : { ...spec, ...networkOf(blueprint, ports) }, ports, host };
}

/** What the operator has to be told about the ports. */
function networkOf({ site, apiVersion }: CollectorSpec, ports: readonly ServedPort[]): Pick<ResourceSpec, 'ports' | 'networkPolicy'> {
  const declared = ports.filter(({ purpose, needsDeclaring }) => purpose === 'data' && needsDeclaring)
    .map(({ name, port, protocol, appProtocol, hostPort }): DeclaredPort => ({ name, port, protocol, appProtocol, hostPort }));
  const hasPolicy = apiVersion === CollectorApiVersion.V1BETA1 && site.mode !== CollectorMode.SIDECAR;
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

/** One item for each name, in an order that does not depend on that of the calls. */
function distinct<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  return [...new Map(items.map(item => [nameOf(item), item])).values()].sort((left, right) => compareText(nameOf(left), nameOf(right)));
}

function joined<T>(added: readonly T[], own: T[] | undefined): T[] | undefined {
  return added.length > 0 ? [...added, ...own ?? []] : own;
}
