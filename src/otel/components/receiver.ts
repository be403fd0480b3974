import { CollectorComponentOptions } from './component-options';
import { passedThrough, referredTo, typed } from './factory';
import { propsOf, refuseProp, validateProps } from '../../cluster/props';
import { CollectorMode } from '../model/enums';
import { ANY_HOST } from '../model/facts/listeners';
import { ComponentFactory } from '../model/fragment';
import { forAllocator } from '../model/scraping';
import { literal, plainData, Settings } from '../model/settings';

/** What an OTLP receiver takes. */
export interface OtlpReceiverOptions extends CollectorComponentOptions {
  /**
   * Whether it takes OTLP over gRPC.
   *
   * @default true
   */
  readonly grpc?: boolean;

  /**
   * The port for gRPC.
   *
   * @default 4317
   * @format port
   */
  readonly grpcPort?: number;

  /**
   * Whether it takes OTLP over HTTP.
   *
   * @default true
   */
  readonly http?: boolean;

  /**
   * The port for HTTP.
   *
   * @default 4318
   * @format port
   */
  readonly httpPort?: number;
}

/** What a Prometheus receiver takes. */
export interface PrometheusReceiverOptions extends CollectorComponentOptions {
  /** Jobs exactly as Prometheus takes them in `scrape_configs`, so that `$1` and `${1}` are capture groups. */
  readonly scrapeConfigs: Array<Record<string, unknown>>;
}

/** A gRPC client stays on one pod until its connection ends, so new replicas would otherwise get no traffic. */
const REBALANCING = { server_parameters: { max_connection_age: '60s', max_connection_age_grace: '30s' } };

/** Where a pipeline's data comes from. */
export class CollectorReceiver {
  /** Takes OTLP from other pods, or in a sidecar from its own. */
  public static otlp(options: OtlpReceiverOptions = {}): CollectorReceiver {
    const method = 'CollectorReceiver.otlp';
    const { grpc = true, grpcPort = 4317, http = true, httpPort = 4318, ...common } = validateProps(method, 'OtlpReceiverOptions', options);
    if (!grpc && !http) refuseProp(method, '', 'has both grpc and http turned off', 'leave one on');

    return new CollectorReceiver(typed({ method, kind: 'receivers', type: 'otlp', options: common }, ({ mode, replicated }) => {
      const host = mode === CollectorMode.SIDECAR ? 'localhost' : ANY_HOST;
      return {
        protocols: {
          grpc: grpc ? { endpoint: `${host}:${grpcPort}`, keepalive: replicated ? REBALANCING : undefined } : undefined,
          http: http ? { endpoint: `${host}:${httpPort}` } : undefined,
        },
      };
    }));
  }

  /** Scrapes Prometheus endpoints. For this library's own, `OtelCollector.scrape()` writes the job. */
  public static prometheus(options: PrometheusReceiverOptions): CollectorReceiver {
    const method = 'CollectorReceiver.prometheus';
    const valid = validateProps(method, 'PrometheusReceiverOptions', options);
    const jobs = plainData(propsOf(method, valid).get('scrapeConfigs')) as Settings[];
    return new CollectorReceiver(typed({ method, kind: 'receivers', type: 'prometheus', options: valid }, ({ mode, allocated }) => ({
      config: { scrape_configs: allocated && valid.name === undefined ? jobs.map(forAllocator) : literal(jobs, mode) },
    })));
  }

  /**
   * Any receiver, in the collector's own format, where `${env:NAME}` is a variable and `$$` a dollar sign.
   *
   * @param id such as `zipkin` or `kafka/orders`
   */
  public static of(id: string, settings?: Record<string, unknown>): CollectorReceiver {
    return new CollectorReceiver(passedThrough('receivers', 'CollectorReceiver.of', id, settings));
  }

  /** A receiver that the collector's `config` defines. */
  public static fromConfig(id: string): CollectorReceiver {
    return new CollectorReceiver(referredTo('receivers', 'CollectorReceiver.fromConfig', id));
  }

  /** @internal */
  public static _from(factory: ComponentFactory): CollectorReceiver {
    return new CollectorReceiver(factory);
  }

  /** @internal */
  public readonly _factory: ComponentFactory;

  private constructor(factory: ComponentFactory) {
    this._factory = factory;
  }
}
