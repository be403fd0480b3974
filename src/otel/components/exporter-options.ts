import { CollectorComponentOptions } from './factory';
import { Env } from '../../workload/env';

/** What an exporter that sends to a server takes. Its text is sent as written, dollar signs included. */
export interface PushExporterOptions extends CollectorComponentOptions {
  /** Where it sends: `host:port` for gRPC, and a URL otherwise. */
  readonly endpoint: string;

  /**
   * Headers whose values are no secret.
   *
   * @default - none
   */
  readonly headers?: Record<string, string>;

  /**
   * Headers whose values come through the container's environment, such as `Env.fromSecret('backend', 'api-key')`.
   *
   * @default - none
   */
  readonly headersFromEnv?: Record<string, Env>;

  /**
   * A token for the header `Authorization: Bearer`, such as `Env.fromSecret('backend', 'token')`.
   *
   * @default - none
   */
  readonly bearerToken?: Env;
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
  /** The spans of a trace, as tail sampling needs. */
  TRACE_ID = 'traceID',

  /** All data of a service, as span metrics need. */
  SERVICE = 'service',

  /** The points of a metric stream, as delta and cumulative converters need. */
  STREAM_ID = 'streamID',
}

/** What a load-balancing exporter takes. */
export interface LoadBalancingExporterOptions extends CollectorComponentOptions {
  /**
   * What stays together.
   *
   * @default CollectorRoutingKey.TRACE_ID
   */
  readonly routingKey?: CollectorRoutingKey;
}
