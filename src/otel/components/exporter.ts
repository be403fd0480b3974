import { CollectorComponentOptions } from './component-options';
import {
  DebugExporterOptions, IOtelCollector, LoadBalancingExporterOptions, OtlpGrpcExporterOptions,
  PrometheusExporterOptions, PushExporterOptions,
} from './exporter-options';
import { passedThrough, referredTo, typed } from './factory';
import { pushExporter } from './push';
import { refuseProp, validateProps } from '../../cluster/props';
import { show } from '../../kube/wording';
import { Addresses } from '../model/addresses';
import { ANY_HOST } from '../model/facts/listeners';
import { ComponentFactory } from '../model/fragment';
import { isScalable } from '../model/spec';

/** Beside the collector's own metrics, which are on 8888. */
const PROMETHEUS_PORT = 8889;

/** Stands for another collector's receiver until synthesis, since that may be added later. */
const UNKNOWN_PORT = { port: 0, tls: false };

/** A node or a pod is an attribute of the resource, which Prometheus' formats drop. All would then write to one series. */
const RESOURCE_LABELS = { resource_to_telemetry_conversion: { enabled: true } };

/** Where a pipeline's data goes. */
export class CollectorExporter {
  /** Sends OTLP over gRPC. */
  public static otlpGrpc(options: OtlpGrpcExporterOptions): CollectorExporter {
    const method = 'CollectorExporter.otlpGrpc';
    const valid = validateProps(method, 'OtlpGrpcExporterOptions', options);
    const { endpoint, insecure = endpoint.startsWith('http://') } = valid;
    return new CollectorExporter(pushExporter(method, 'otlp_grpc', valid, insecure ? { tls: { insecure } } : {}));
  }

  /** Sends OTLP over HTTP. The path of each signal, such as `/v1/traces`, is added to the endpoint. */
  public static otlpHttp(options: PushExporterOptions): CollectorExporter {
    const method = 'CollectorExporter.otlpHttp';
    return new CollectorExporter(pushExporter(method, 'otlp_http', validateProps(method, 'HttpExporterOptions', options)));
  }

  /** Sends metrics by Prometheus remote write. The endpoint is the whole URL, such as `https://mimir/api/v1/push`. */
  public static prometheusRemoteWrite(options: PushExporterOptions): CollectorExporter {
    const method = 'CollectorExporter.prometheusRemoteWrite';
    const valid = validateProps(method, 'HttpExporterOptions', options);
    return new CollectorExporter(pushExporter(method, 'prometheus_remote_write', valid, RESOURCE_LABELS));
  }

  /** Serves metrics for Prometheus to scrape. */
  public static prometheus(options: PrometheusExporterOptions = {}): CollectorExporter {
    const method = 'CollectorExporter.prometheus';
    const { port = PROMETHEUS_PORT, ...common } = validateProps(method, 'PrometheusExporterOptions', options);
    const body = { endpoint: `${ANY_HOST}:${port}`, ...RESOURCE_LABELS };
    return new CollectorExporter(typed({ method, kind: 'exporters', type: 'prometheus', options: common }, () => body));
  }

  /** Writes the data to the collector's log. */
  public static debug(options: DebugExporterOptions = {}): CollectorExporter {
    const method = 'CollectorExporter.debug';
    const { verbosity, ...common } = validateProps(method, 'DebugExporterOptions', options);
    return new CollectorExporter(typed({ method, kind: 'exporters', type: 'debug', options: common }, () => ({ verbosity })));
  }

  /** Sends to another collector's OTLP gRPC receiver, spread over its replicas. It is named after that collector. */
  public static toCollector(collector: IOtelCollector, options: CollectorComponentOptions = {}): CollectorExporter {
    const method = 'CollectorExporter.toCollector';
    addressesOf(method, collector);
    const common = { name: collector.name, ...validateProps(method, 'CollectorComponentOptions', options) };
    return new CollectorExporter(typed({ method, kind: 'exporters', type: 'otlp_grpc', options: common }, (_context, final) => {
      const target = collector._addresses;
      const { port, tls } = final ? target.otlp('grpc') : UNKNOWN_PORT;
      // A draft is the same whether or not the other has been given an autoscaler yet.
      const address = final && target.context.replicated
        ? { endpoint: `dns:///${target.headlessHost}:${port}`, balancer_name: 'round_robin' }
        : { endpoint: `${target.host}:${port}` };
      return { ...address, tls: { insecure: !tls } };
    }));
  }

  /** Sends all spans of a trace, or all data with another key, to the same replica of another collector. */
  public static loadBalancing(collector: IOtelCollector, options: LoadBalancingExporterOptions = {}): CollectorExporter {
    const method = 'CollectorExporter.loadBalancing';
    const { mode, name } = addressesOf(method, collector).context;
    if (!isScalable(mode)) refuseProp(method, '', `is given the ${mode} ${show(name)}, which has no replicas`, 'use toCollector() for it');
    const { routingKey, ...common } = validateProps(method, 'LoadBalancingExporterOptions', options);
    const component = { method, kind: 'exporters', type: 'load_balancing', options: { name, ...common } } as const;
    return new CollectorExporter(typed(component, (_context, final) => {
      const target = collector._addresses;
      const { port, tls } = final ? target.otlp('grpc') : UNKNOWN_PORT;
      // It dials pods by address, which no certificate names.
      const security = tls ? { server_name_override: target.host } : { insecure: true };
      const resolver = { dns: { hostname: target.headlessHost, port: String(port) } };
      return { routing_key: routingKey, protocol: { otlp: { tls: security } }, resolver };
    }));
  }

  /**
   * Any exporter, in the collector's own format, where `${env:NAME}` is a variable and `$$` a dollar sign.
   *
   * @param id such as `file` or `kafka/archive`
   */
  public static of(id: string, settings?: Record<string, unknown>): CollectorExporter {
    return new CollectorExporter(passedThrough('exporters', 'CollectorExporter.of', id, settings));
  }

  /** An exporter that the collector's `config` defines. */
  public static fromConfig(id: string): CollectorExporter {
    return new CollectorExporter(referredTo('exporters', 'CollectorExporter.fromConfig', id));
  }

  /** @internal */
  public static _from(factory: ComponentFactory): CollectorExporter {
    return new CollectorExporter(factory);
  }

  /** @internal */
  public readonly _factory: ComponentFactory;

  private constructor(factory: ComponentFactory) {
    this._factory = factory;
  }
}

function addressesOf(method: string, collector: IOtelCollector | undefined): Addresses {
  return collector?._addresses
    ?? refuseProp(method, '', `is given ${show(collector)}, but needs an OtelCollector`, 'pass the one that receives the data');
}
