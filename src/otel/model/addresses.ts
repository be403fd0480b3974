import { COMPONENT, namespaceFor, CollectorContext } from './spec';
import { CollectorMode } from './enums';
import { monitoringPort, ServedPort, speaksTls } from './ports';
import { Identity } from '../../cluster/identity';
import { refuse } from '../../document/error';
import { operatorNames, operatorSelector } from '../../kube/otel-operator';
import { show, suggest } from '../../kube/wording';
import { MetricsEndpoint } from '../../workload/scrape';

const INSTANCE_LABEL = 'app.kubernetes.io/instance';
const INJECTED_LABEL = 'sidecar.opentelemetry.io/injected';

/** Where others reach a collector, as far as its config is known yet. */
export class Addresses {
  public constructor(public readonly site: CollectorContext, private readonly identity: Identity, private readonly ports: readonly ServedPort[]) {}

  public get host(): string {
    return this.site.mode === CollectorMode.SIDECAR ? 'localhost' : this.hostOf(operatorNames(this.site.name).service);
  }

  public get headlessHost(): string {
    if (this.site.mode === CollectorMode.SIDECAR) refuse(this.site.at, 'is a sidecar, which has no Service', 'send to it on localhost');
    return this.hostOf(operatorNames(this.site.name).headlessService);
  }

  public get podSelector(): Record<string, string> {
    const { operator, mode, name } = this.site;
    if (!operator) return this.identity.selector(COMPONENT);
    const selector = operatorSelector(namespaceFor(this.site, 'the labels of its pods'), name);
    return mode === CollectorMode.SIDECAR ? { [INJECTED_LABEL]: selector[INSTANCE_LABEL] } : selector;
  }

  public get metricsEndpoint(): MetricsEndpoint {
    const { name: portName, port } = monitoringPort(this.ports)
      ?? refuse(this.site.at, 'serves no metrics of its own', 'give service.telemetry.metrics a Prometheus reader, and a level above none');
    const namespace = namespaceFor(this.site, 'scraping it');
    return {
      jobName: operatorNames(this.site.name).workload,
      namespace,
      podLabels: this.podSelector,
      portName,
      port,
      path: '/metrics',
      tls: false,
    };
  }

  /** The number of a port of the Service. */
  public port(name: string): number {
    const ports = this.ports.filter(({ purpose }) => purpose === 'data');
    const fix = ports.length > 0 ? suggest(name, ports.map(port => port.name)) : 'add its receiver to a pipeline first';
    return ports.find(port => port.name === name)?.port ?? refuse(this.site.at, `has no port ${show(name)}`, fix);
  }

  /** The receiver `otlp`, or else the first of that type that speaks the protocol. */
  public otlp(protocol: 'grpc' | 'http'): { port: number; tls: boolean } {
    const servers = this.ports.filter(({ listener }) => listener?.component?.type === 'otlp' && listener.protocol === protocol);
    const { port, listener } = servers.find(server => server.listener?.component?.id === 'otlp') ?? servers.at(0) ?? {};
    if (port && listener) return { port, tls: speaksTls(listener) };
    const name = protocol === 'grpc' ? 'gRPC' : 'HTTP';
    return refuse(this.site.at, `receives no OTLP over ${name}`, 'add CollectorReceiver.otlp() to a pipeline first');
  }

  /** Without the cluster's domain, which pods' resolvers add. */
  private hostOf(service: string): string {
    return this.site.namespace === undefined ? service : `${service}.${this.site.namespace}.svc`;
  }
}
