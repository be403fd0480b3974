import { CollectorComponentOptions, componentOptions, literal, passedThrough, ComponentFactory, referredTo, typed } from './factory';
import { refuse } from '../../document/error';
import { expectInteger, expectList, expectMap, expectSwitch, required } from '../../document/expect';
import { expectData, Settings } from '../model/settings';
import { CollectorMode } from '../model/enums';
import { ANY_HOST } from '../model/facts/listeners';
import { forAllocator } from '../model/scraping';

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
    const given = componentOptions('CollectorReceiver.otlp', options, ['grpc', 'grpcPort', 'http', 'httpPort']);
    const portOf = (protocol: string, standard: number): number | undefined =>
      expectSwitch(given.get(protocol)) === false ? undefined : expectInteger(given.get(`${protocol}Port`), 1, 65535) ?? standard;
    const grpcPort = portOf('grpc', 4317);
    const httpPort = portOf('http', 4318);
    if (!grpcPort && !httpPort) refuse(given, 'has both grpc and http turned off', 'leave one on');

    return new CollectorReceiver(typed('receivers', 'otlp', given, ({ site }) => {
      const host = site.mode === CollectorMode.SIDECAR ? 'localhost' : ANY_HOST;
      const grpc = grpcPort && { endpoint: `${host}:${grpcPort}`, keepalive: site.replicated ? REBALANCING : undefined };
      return { body: { protocols: { grpc, http: httpPort && { endpoint: `${host}:${httpPort}` } } } };
    }));
  }

  /** Scrapes Prometheus endpoints. For this library's own, `OtelCollector.scrape()` writes the job. */
  public static prometheus(options: PrometheusReceiverOptions): CollectorReceiver {
    const given = componentOptions('CollectorReceiver.prometheus', options, ['scrapeConfigs']);
    const jobs = required(given.get('scrapeConfigs'), expectList, 'list the jobs')
      .map(job => expectData(required(job, expectMap, 'give it a job_name and targets')) as Settings);
    return new CollectorReceiver(typed('receivers', 'prometheus', given, ({ site }) => {
      const allocated = site.allocated && options.name === undefined;
      return { body: { config: { scrape_configs: allocated ? jobs.map(forAllocator) : literal(site, jobs) } } };
    }));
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
