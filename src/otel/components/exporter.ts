import {
  CollectorRoutingKey, DebugExporterOptions, DebugExporterVerbosity, LoadBalancingExporterOptions, OtlpGrpcExporterOptions,
  PrometheusExporterOptions, PushExporterOptions,
} from './exporter-options';
import { expectUrl, PUSH_KEYS, pushExporter } from './push';
import { CollectorComponentOptions, componentOptions, passedThrough, ComponentFactory, referredTo, typed } from './factory';
import { refuse } from '../../document/error';
import { expectInteger, expectOneOf, expectSwitch } from '../../document/expect';
import { Field } from '../../kube/field';
import { show } from '../../kube/wording';
import { Addresses } from '../model/addresses';
import { isScalable } from '../model/spec';
import type { OtelCollector } from '../collector';
import { ANY_HOST } from '../model/facts/listeners';

/** Beside the collector's own metrics, which are on 8888. */
const PROMETHEUS_PORT = 8889;

/** A node or a pod is an attribute of the resource, which Prometheus' formats drop. All would then write to one series. */
const RESOURCE_LABELS = { resource_to_telemetry_conversion: { enabled: true } };

/** Where a pipeline's data goes. */
export class CollectorExporter {
  /** Sends OTLP over gRPC. */
  public static otlpGrpc(options: OtlpGrpcExporterOptions): CollectorExporter {
    const given = componentOptions('CollectorExporter.otlpGrpc', options, [...PUSH_KEYS, 'insecure']);
    const insecure = expectSwitch(given.get('insecure')) ?? given.get('endpoint').text?.startsWith('http://');
    return new CollectorExporter(pushExporter('otlp_grpc', given, insecure ? { tls: { insecure } } : {}));
  }

  /** Sends OTLP over HTTP. The path of each signal, such as `/v1/traces`, is added to the endpoint. */
  public static otlpHttp(options: PushExporterOptions): CollectorExporter {
    const given = componentOptions('CollectorExporter.otlpHttp', options, PUSH_KEYS);
    expectUrl(given.get('endpoint'));
    return new CollectorExporter(pushExporter('otlp_http', given));
  }

  /** Sends metrics by Prometheus remote write. The endpoint is the whole URL, such as `https://mimir/api/v1/push`. */
  public static prometheusRemoteWrite(options: PushExporterOptions): CollectorExporter {
    const given = componentOptions('CollectorExporter.prometheusRemoteWrite', options, PUSH_KEYS);
    expectUrl(given.get('endpoint'));
    return new CollectorExporter(pushExporter('prometheus_remote_write', given, RESOURCE_LABELS));
  }

  /** Serves metrics for Prometheus to scrape. */
  public static prometheus(options: PrometheusExporterOptions = {}): CollectorExporter {
    const given = componentOptions('CollectorExporter.prometheus', options, ['port']);
    const body = { endpoint: `${ANY_HOST}:${expectInteger(given.get('port'), 1, 65535) ?? PROMETHEUS_PORT}`, ...RESOURCE_LABELS };
    return new CollectorExporter(typed('exporters', 'prometheus', given, () => ({ body })));
  }

  /** Writes the data to the collector's log. */
  public static debug(options: DebugExporterOptions = {}): CollectorExporter {
    const given = componentOptions('CollectorExporter.debug', options, ['verbosity']);
    const body = { verbosity: expectOneOf(given.get('verbosity'), Object.values(DebugExporterVerbosity)) };
    return new CollectorExporter(typed('exporters', 'debug', given, () => ({ body })));
  }

  /** Sends to another collector's OTLP gRPC receiver, spread over its replicas. It is named after that collector. */
  public static toCollector(collector: OtelCollector, options: CollectorComponentOptions = {}): CollectorExporter {
    const given = componentOptions('CollectorExporter.toCollector', { name: collector?.name, ...options }, []);
    expectCollector(given, collector);
    return new CollectorExporter(typed('exporters', 'otlp_grpc', given, ({ final }) => {
      const { site, host } = collector._addresses();
      const { port, tls } = final ? collector._addresses().otlp('grpc') : { port: 0, tls: false };
      const spread = site.replicated && { endpoint: `dns:///${collector.headlessHost}:${port}`, balancer_name: 'round_robin' };
      return { body: { endpoint: `${host}:${port}`, tls: { insecure: !tls }, ...spread } };
    }));
  }

  /** Sends all spans of a trace, or all data with another key, to the same replica of another collector. */
  public static loadBalancing(collector: OtelCollector, options: LoadBalancingExporterOptions = {}): CollectorExporter {
    const given = componentOptions('CollectorExporter.loadBalancing', { name: collector?.name, ...options }, ['routingKey']);
    const { mode } = expectCollector(given, collector).site;
    if (!isScalable(mode)) refuse(given, `is given the ${mode} ${show(collector.name)}, which has no replicas`, 'use toCollector() for it');
    const routingKey = expectOneOf(given.get('routingKey'), Object.values(CollectorRoutingKey)) ?? CollectorRoutingKey.TRACE_ID;
    return new CollectorExporter(typed('exporters', 'load_balancing', given, ({ final }) => {
      const { port, tls } = final ? collector._addresses().otlp('grpc') : { port: 0, tls: false };
      // It dials pods by address, which no certificate names.
      const security = tls ? { server_name_override: collector.host } : { insecure: true };
      const resolver = { dns: { hostname: collector.headlessHost, port: String(port) } };
      return { body: { routing_key: routingKey, protocol: { otlp: { tls: security } }, resolver } };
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

function expectCollector(at: Field, collector: OtelCollector | undefined): Addresses {
  return (
    collector?._addresses?.()
    ?? refuse(at, `is given ${show(collector)}, but needs an OtelCollector`, 'pass the one that receives the data')
  );
}
