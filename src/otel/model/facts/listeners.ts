import { Component, componentsInUse, describeComponent } from './components';
import { expandKnown } from './expansion';
import { Field, Path } from '../../../kube/field';
import { operatorPortName } from '../../../kube/otel-operator';
import { Version } from '../../../kube/version';

export type Transport = 'TCP' | 'UDP';

export interface Address {
  /** Without brackets; empty for every interface. It may hold a `${…}`. */
  readonly host: string;

  /** Unset when it is missing, or only the running collector knows it. It may be out of range. */
  readonly port?: number;
}

/** A socket that a collector opens. */
export interface Listener extends Address {
  /** Unset for the collector's own metrics. */
  readonly component?: Component;

  /** The key below `protocols`, such as `grpc`. */
  readonly protocol?: string;

  /** The field that gives the address, or would. For a Prometheus reader it is the `port`. */
  readonly at: Field;

  /** Whether the config gives the address. If not, `host` and `port` are the defaults. */
  readonly explicit: boolean;
  readonly transport: Transport;
  readonly appProtocol?: 'grpc' | 'http';

  /** The name that the operator gives to its container port, or would. */
  readonly portName: string;

  /** Whether the operator adds the port to the container and a Service without `spec.ports`. */
  readonly inferredByOperator: boolean;
}

export interface ListenerOptions {
  /** Whether the operator completes the config, which binds known servers to every interface. */
  readonly operator?: boolean;

  /** The collector's release. Unset means a recent one. */
  readonly version?: Version;

  /** What a reference to an environment variable gives, where that is known. */
  readonly variable?: (name: string, fallback?: string) => string | undefined;
}

interface Server {
  /** The default port. Without one, there is a listener only where the config gives an address. */
  readonly port?: number;
  readonly transport?: Transport;
  readonly appProtocol?: 'grpc' | 'http';

  /** Where the address stands; `endpoint` by default. */
  readonly path?: Path;

  /** Set where the operator knows no default for it. It still finds a receiver's `endpoint` or `listen_address`. */
  readonly foreign?: boolean;
}

export const SELF_METRICS_PORT = 8888;
export const HEALTH_CHECK_PORT = 13133;
export const OTLP_PORTS = { grpc: 4317, http: 4318 };
export const ANY_HOST = '0.0.0.0';

const grpc = (port: number): Server => ({ port, appProtocol: 'grpc' });
const http = (port: number): Server => ({ port, appProtocol: 'http' });
const udp = (port: number): Server => ({ port, transport: 'UDP' });

/** Receivers with a server for each key of `protocols`. */
const PROTOCOLS = new Map(Object.entries<Readonly<Record<string, Server>>>({
  jaeger: { grpc: grpc(14250), thrift_http: http(14268), thrift_compact: udp(6831), thrift_binary: udp(6832) },
  loki: { grpc: grpc(9095), http: http(3100) },
  otlp: { grpc: grpc(OTLP_PORTS.grpc), http: http(OTLP_PORTS.http) },
  skywalking: { grpc: grpc(11800), http: http(12800) },
}));

const SERVERS = new Map(Object.entries<readonly Server[]>({
  'receivers/awsfirehose': [{ port: 4433, foreign: true }],
  'receivers/awsxray': [udp(2000)],
  'receivers/carbon': [{ port: 2003 }],
  'receivers/collectd': [{ port: 8081 }],
  'receivers/datadog': [{ port: 8126, foreign: true }],
  'receivers/envoy_als': [{ foreign: true }],
  'receivers/faro': [{ port: 8080, foreign: true }],
  'receivers/fluent_forward': [{ port: 8006 }],
  'receivers/influxdb': [{ port: 8086 }],
  'receivers/opencensus': [{ port: 55678, foreign: true }],
  'receivers/otelarrow': [{ ...grpc(4317), path: ['protocols', 'grpc', 'endpoint'], foreign: true }],
  'receivers/prometheus_remote_write': [{ port: 9090, foreign: true }],
  'receivers/sapm': [{ port: 7276 }],
  'receivers/signalfx': [{ port: 9943 }],
  'receivers/splunk_hec': [{ port: 8088 }],
  'receivers/statsd': [udp(8125)],
  'receivers/stef': [{ port: 4320, foreign: true }],
  'receivers/syslog': [
    { path: ['tcp', 'listen_address'], foreign: true },
    { path: ['udp', 'listen_address'], transport: 'UDP', foreign: true },
  ],
  'receivers/tcp_log': [{ path: ['listen_address'] }],
  'receivers/udp_log': [{ path: ['listen_address'], transport: 'UDP' }],
  'receivers/wavefront': [{ port: 2003 }],
  'receivers/webhook_event': [{ foreign: true }],
  'receivers/zipkin': [http(9411)],
  'processors/remotetap': [{ port: 12001, foreign: true }],
  'exporters/prometheus': [{ port: SELF_METRICS_PORT }],
  'extensions/health_check': [{ port: HEALTH_CHECK_PORT }],
  'extensions/http_forwarder': [{ port: 6060, path: ['ingress', 'endpoint'], foreign: true }],
  'extensions/pprof': [{ port: 1777, foreign: true }],
  'extensions/zpages': [{ port: 55679, foreign: true }],
}));

/** The keys that `protocols` may have, for the receivers where the operator checks them. */
export function protocolsOf({ kind, canonical }: Component): string[] | undefined {
  const protocols = kind === 'receivers' ? PROTOCOLS.get(canonical) : undefined;
  return protocols && Object.keys(protocols);
}

/** The sockets that the components in use open, and last those of the collector's own metrics. */
export function listenersOf(
  config: Field,
  options: ListenerOptions = {},
  used: readonly Component[] = componentsInUse(config),
): Listener[] {
  return [...used.flatMap(component => componentListeners(component, options)), ...selfMetricsOf(config, options)];
}

/** The sockets of one component. */
export function componentListeners(component: Component, options: ListenerOptions = {}): Listener[] {
  const { kind, canonical, body } = component;
  const protocols = kind === 'receivers' ? PROTOCOLS.get(canonical) : undefined;
  if (protocols) {
    return Object.entries(protocols)
      .filter(([protocol]) => body.get('protocols', protocol).declared && !isUnixSocket(body.get('protocols', protocol)))
      .map(([protocol, server]) => listenerFor(component, server, options, protocol));
  }
  return (SERVERS.get(`${kind}/${canonical}`) ?? [])
    .filter(({ port, path = ['endpoint'] }) => port !== undefined || body.get(...path).exists)
    .filter(() => !isUnixSocket(body))
    .map(server => listenerFor(component, server, options));
}

/** Where the collector serves its own metrics to Prometheus. */
export function selfMetricsOf(config: Field, options: ListenerOptions = {}): Listener[] {
  const metrics = config.get('service', 'telemetry', 'metrics');
  if (metrics.get('level').text?.toLowerCase() === 'none') return [];
  const common = { transport: 'TCP', appProtocol: 'http', portName: 'metrics', inferredByOperator: true } as const;
  const readers = metrics.get('readers').items();
  if (readers.length > 0) {
    return readers.map(reader => reader.get('pull', 'exporter', 'prometheus')).filter(({ exists }) => exists).map(reader => ({
      at: reader.get('port'),
      explicit: true,
      ...common,
      ...parseAddress(resolved(`${reader.get('host').scalar ?? 'localhost'}:${reader.get('port').scalar ?? ''}`, options)),
    }));
  }
  const address = metrics.get('address');
  if (address.text) return [{ at: address, explicit: true, ...common, ...parseAddress(resolved(address.text, options)) }];
  const host = options.operator || options.version?.before('0.111.0') ? ANY_HOST : 'localhost';
  return [{ at: metrics.get('readers'), explicit: false, ...common, host, port: SELF_METRICS_PORT }];
}

/** Splits `host:port`, where either part may be a `${env:…}`. */
export function parseAddress(address: string): Address {
  const masked = address.replace(/\$\{[^}]*\}|\[[^\]]*\]/g, part => '_'.repeat(part.length));
  const colon = masked.lastIndexOf(':');
  const host = (colon < 0 ? address : address.slice(0, colon)).replace(/^\[(.*)\]$/, '$1');
  const port = colon < 0 ? '' : address.slice(colon + 1);
  return { host, port: /^-?\d+$/.test(port) ? Number(port) : undefined };
}

/** Whether only the pod itself can reach a host. */
export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || /^127\.\d+\.\d+\.\d+$/.test(host);
}

export function isAnyHost(host: string): boolean {
  return host === '' || host === ANY_HOST || host === '::';
}

/** `the receiver "otlp" (grpc)`. */
export function describeListener({ component, protocol }: Listener): string {
  if (!component) return 'the collector\'s own metrics';
  return protocol ? `${describeComponent(component)} (${protocol})` : describeComponent(component);
}

function isUnixSocket(server: Field): boolean {
  return /^unix/.test(server.get('transport').text ?? '') || /^unix:/.test(server.get('endpoint').text ?? '');
}

function listenerFor(component: Component, server: Server, options: ListenerOptions, protocol?: string): Listener {
  const { path = protocol ? ['protocols', protocol, 'endpoint'] : ['endpoint'], foreign = false, appProtocol } = server;
  const at = component.body.get(...path);
  const written = at.scalar || undefined;
  const openByDefault = (options.operator && !foreign) || options.version?.before('0.104.0');
  const address = written ? parseAddress(resolved(written, options)) : { host: openByDefault ? ANY_HOST : 'localhost', port: server.port };
  const transport = component.body.get('transport').text?.slice(0, 3).toUpperCase();
  const operatorReadsIt = !foreign || (component.kind === 'receivers' && path.length === 1 && written !== undefined);
  // The operator expands no variable, and takes the default where it sees no number.
  const isDefaultPort = address.port !== undefined && address.port === server.port;
  return {
    host: address.host,
    port: address.port,
    component,
    protocol,
    at,
    explicit: written !== undefined,
    transport: transport === 'TCP' || transport === 'UDP' ? transport : server.transport ?? 'TCP',
    appProtocol,
    portName: operatorPortName(component.id, protocol, address.port),
    inferredByOperator: operatorReadsIt && (written === undefined || /:\d/.test(written) || (!foreign && isDefaultPort)),
  };
}

function resolved(text: string, { variable }: ListenerOptions): string {
  if (!variable || !text.includes('$')) return text;
  return expandKnown(text, ({ scheme, name, fallback }) => scheme === 'env' ? variable(name, fallback) : undefined);
}
