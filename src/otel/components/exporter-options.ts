import type { EnvValue } from 'cdk8s-plus-27';
import { CollectorComponentOptions } from './component-options';
import { Env } from '../../workload/env';
import { Addresses } from '../model/addresses';

/** What an exporter that sends to a server takes. Its text is sent as written, dollar signs included. */
export interface PushExporterOptions extends CollectorComponentOptions {
  /**
   * Where it sends: `host:port` for gRPC, and a URL otherwise.
   *
   * @minLength 1
   */
  readonly endpoint: string;

  /**
   * Headers whose values are no secret.
   *
   * @default - none
   * @fix write text, and move an Env to headersFromEnv
   */
  readonly headers?: Record<string, string>;

  /**
   * Headers whose values come through the container's environment, such as `Env.fromSecret('backend', 'api-key')`.
   *
   * @default - none
   */
  readonly headersFromEnv?: Record<string, Env | EnvValue>;

  /**
   * A token for the header `Authorization: Bearer`, such as `Env.fromSecret('backend', 'token')`.
   *
   * @default - none
   */
  readonly bearerToken?: Env | EnvValue;
}

/** What an OTLP exporter over gRPC takes. */
export interface OtlpGrpcExporterOptions extends PushExporterOptions {
  /**
   * Whether to send without TLS.
   *
   * @default - only when `endpoint` starts with `http://`
   */
  readonly insecure?: boolean;
}

/** What a Prometheus exporter takes. */
export interface PrometheusExporterOptions extends CollectorComponentOptions {
  /**
   * The port on which it serves the metrics.
   *
   * @default 8889
   * @format port
   */
  readonly port?: number;
}

/** How much a debug exporter logs. */
export enum DebugExporterVerbosity {
  /** One line for each batch. */
  BASIC = 'basic',

  /** About one line for each span, point or record. */
  NORMAL = 'normal',

  /** Everything. */
  DETAILED = 'detailed',
}

/** What a debug exporter takes. */
export interface DebugExporterOptions extends CollectorComponentOptions {
  /**
   * How much it logs.
   *
   * @default DebugExporterVerbosity.BASIC
   */
  readonly verbosity?: DebugExporterVerbosity;
}

/** What a load balancer keeps together on one replica. */
export enum CollectorRoutingKey {
  /** The spans of a trace, as tail sampling needs. Not for metrics. */
  TRACE_ID = 'traceID',

  /** All data of a service, as span metrics need. */
  SERVICE = 'service',

  /** The points of a metric stream, as delta and cumulative converters need. Only for metrics. */
  STREAM_ID = 'streamID',
}

/** What a load-balancing exporter takes. */
export interface LoadBalancingExporterOptions extends CollectorComponentOptions {
  /**
   * What stays together.
   *
   * @default - spans by trace, and metrics and logs by service
   */
  readonly routingKey?: CollectorRoutingKey;
}

/** A collector that another one can send to. `OtelCollector` is one. */
export interface IOtelCollector {
  /** Its name. */
  readonly name: string;

  /** The name at which pods reach it. */
  readonly host: string;

  /** @internal */
  readonly _addresses: Addresses;
}
