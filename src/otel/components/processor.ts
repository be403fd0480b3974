import { Duration, Size, SizeRoundingBehavior } from 'cdk8s';
import { CollectorComponentOptions } from './component-options';
import { passedThrough, referredTo, typed } from './factory';
import { durationText } from '../../cluster/duration';
import { refuseProp, validateProps } from '../../cluster/props';
import { MEMORY_LIMITER } from '../model/config-defaults';
import { ComponentFactory } from '../model/fragment';
import { Settings } from '../model/settings';

/** What a batch processor takes. */
export interface BatchProcessorOptions extends CollectorComponentOptions {
  /**
   * How long data waits for its batch to fill.
   *
   * @default - 200 milliseconds
   * @minimum 1
   */
  readonly timeout?: Duration;

  /**
   * The number of spans, points or records at which a batch is sent.
   *
   * @default 8192
   * @integer
   * @minimum 0
   */
  readonly sendBatchSize?: number;

  /**
   * The number above which a batch is split.
   *
   * @default - batches are not split
   * @integer
   * @minimum 0
   */
  readonly sendBatchMaxSize?: number;
}

/** What a memory limiter takes. Data is refused above the limit less the spike limit. */
export interface MemoryLimiterOptions extends CollectorComponentOptions {
  /**
   * How often memory is measured.
   *
   * @default - every second
   * @minimum 1
   */
  readonly checkInterval?: Duration;

  /**
   * The limit, in percent of the container's.
   *
   * @default - 80, unless `limit` is set
   * @integer
   * @minimum 1
   * @maximum 100
   */
  readonly limitPercentage?: number;

  /**
   * The room for growth between two checks, in percent of the container's limit.
   *
   * @default - a quarter of `limitPercentage`
   * @integer
   * @minimum 0
   * @maximum 100
   */
  readonly spikeLimitPercentage?: number;

  /**
   * The limit as a fixed size.
   *
   * @default - `limitPercentage` applies
   */
  readonly limit?: Size;

  /**
   * The room for growth between two checks, beside `limit`.
   *
   * @default - a fifth of `limit`
   */
  readonly spikeLimit?: Size;
}

/** Something that a pipeline does to its data. */
export class CollectorProcessor {
  /** Gathers data into fewer, larger requests. */
  public static batch(options: BatchProcessorOptions = {}): CollectorProcessor {
    const method = 'CollectorProcessor.batch';
    const { timeout, sendBatchSize, sendBatchMaxSize, ...common } = validateProps(method, 'BatchProcessorOptions', options);
    const body = { timeout: durationText(timeout), send_batch_size: sendBatchSize, send_batch_max_size: sendBatchMaxSize };
    return new CollectorProcessor(typed({ method, kind: 'processors', type: 'batch', options: common }, () => body));
  }

  /** Refuses data before memory runs out. Pipelines get one without asking; use this to change its settings. */
  public static memoryLimiter(options: MemoryLimiterOptions = {}): CollectorProcessor {
    const method = 'CollectorProcessor.memoryLimiter';
    const valid = validateProps(method, 'MemoryLimiterOptions', options);
    const body = { check_interval: durationText(valid.checkInterval) ?? MEMORY_LIMITER.check_interval, ...limitsOf(method, valid) };
    return new CollectorProcessor(typed({ method, kind: 'processors', type: 'memory_limiter', options: valid }, () => body));
  }

  /**
   * Any processor, in the collector's own format, where `${env:NAME}` is a variable and `$$` a dollar sign.
   *
   * @param id such as `tail_sampling` or `filter/probes`
   */
  public static of(id: string, settings?: Record<string, unknown>): CollectorProcessor {
    return new CollectorProcessor(passedThrough('processors', 'CollectorProcessor.of', id, settings));
  }

  /** A processor that the collector's `config` defines. */
  public static fromConfig(id: string): CollectorProcessor {
    return new CollectorProcessor(referredTo('processors', 'CollectorProcessor.fromConfig', id));
  }

  /** @internal */
  public readonly _factory: ComponentFactory;

  private constructor(factory: ComponentFactory) {
    this._factory = factory;
  }
}

function limitsOf(method: string, options: MemoryLimiterOptions): Settings {
  const { limit, spikeLimit, limitPercentage = MEMORY_LIMITER.limit_percentage, spikeLimitPercentage } = options;
  const ignored: Array<keyof MemoryLimiterOptions> = limit ? ['limitPercentage', 'spikeLimitPercentage'] : ['spikeLimit'];
  for (const key of ignored.filter(each => options[each] !== undefined)) {
    refuseProp(method, key, `is set ${limit ? 'beside' : 'without'} limit, so it would be ignored`, 'use only sizes, or only percentages');
  }
  const rounding = SizeRoundingBehavior.FLOOR;
  return limit
    ? { limit_mib: limit.toMebibytes({ rounding }), spike_limit_mib: spikeLimit?.toMebibytes({ rounding }) }
    : { limit_percentage: limitPercentage, spike_limit_percentage: spikeLimitPercentage ?? Math.floor(limitPercentage / 4) };
}
