import { CollectorMode } from './enums';
import { ServedPort, speaksTls } from './ports';
import { namespaceFor, CollectorContext } from './spec';
import { refuse } from '../../document/error';
import { operatorNames, operatorSelector } from '../../kube/otel-operator';
import { show, suggest } from '../../kube/wording';

const INSTANCE_LABEL = 'app.kubernetes.io/instance';
const INJECTED_LABEL = 'sidecar.opentelemetry.io/injected';

/** The labels that select a collector's pods. */
export function podSelectorOf(context: CollectorContext): Record<string, string> {
  if (!context.operator) return context.selector;
  const selector = operatorSelector(namespaceFor(context, 'the labels of its pods'), context.name);
  return context.mode === CollectorMode.SIDECAR ? { [INJECTED_LABEL]: selector[INSTANCE_LABEL] } : selector;
}

/** Where others reach a collector, as far as its config is known yet. */
export class Addresses {
  public constructor(public readonly context: CollectorContext, private readonly ports: () => readonly ServedPort[]) {}

  public get host(): string {
    return this.context.mode === CollectorMode.SIDECAR ? 'localhost' : this.hostOf(operatorNames(this.context.name).service);
  }

  public get headlessHost(): string {
    const { at, mode, name } = this.context;
    if (mode === CollectorMode.SIDECAR) refuse(at, 'is a sidecar, which has no Service', 'send to it on localhost');
    return this.hostOf(operatorNames(name).headlessService);
  }

  /** The number of a port of the Service. */
  public port(name: string): number {
    const ports = this.ports().filter(({ purpose }) => purpose === 'data');
    const fix = ports.length > 0 ? suggest(name, ports.map(port => port.name)) : 'add its receiver to a pipeline first';
    return ports.find(port => port.name === name)?.port ?? refuse(this.context.at, `has no port ${show(name)}`, fix);
  }

  /** The receiver `otlp`, or else the first of that type that speaks the protocol. */
  public otlp(protocol: 'grpc' | 'http'): { port: number; tls: boolean } {
    const servers = this.ports().filter(({ listener }) => listener?.component?.type === 'otlp' && listener.protocol === protocol);
    const { port, listener } = servers.find(server => server.listener?.component?.id === 'otlp') ?? servers.at(0) ?? {};
    if (port && listener) return { port, tls: speaksTls(listener) };
    const name = protocol === 'grpc' ? 'gRPC' : 'HTTP';
    return refuse(this.context.at, `receives no OTLP over ${name}`, 'add CollectorReceiver.otlp() to a pipeline first');
  }

  /** Without the cluster's domain, which pods' resolvers add. */
  private hostOf(service: string): string {
    return this.context.namespace === undefined ? service : `${service}.${this.context.namespace}.svc`;
  }
}
