import { Duration, Size, SizeRoundingBehavior } from 'cdk8s';
import {
  CollectorComponentOptions,
  componentOptions,
  expectDuration,
  passedThrough,
  ComponentFactory,
  referredTo,
  typed,
} from './factory';
import { expectInstance } from '../../cluster/instance';
import { refuse } from '../../document/error';
import { expectInteger } from '../../document/expect';
import { Field } from '../../kube/field';
import { MEMORY_LIMITER } from '../model/config-defaults';
import { Settings } from '../model/settings';

/** What a batch processor takes. */
export interface BatchProcessorOptions extends CollectorComponentOptions {
  /**
   * How long data waits for its batch to fill.
   *
   * @default - 200 milliseconds
   */
  readonly timeout?: Duration;

  /**
   * The number of spans, points or records at which a batch is sent.
   *
   * @default 8192
   */
  readonly sendBatchSize?: number;

  /**
   * The number above which a batch is split.
   *
   * @default - batches are not split
   */
  readonly sendBatchMaxSize?: number;
}

/** What a memory limiter takes. Data is refused above the limit less the spike limit. */
export interface MemoryLimiterOptions extends CollectorComponentOptions {
  /**
   * How often memory is measured.
   *
   * @default - every second
   */
  readonly checkInterval?: Duration;

  /**
   * The limit, in percent of the container's.
   *
   * @default - 80, unless `limit` is set
   */
  readonly limitPercentage?: number;

  /**
   * The room for growth between two checks, in percent of the container's limit.
   *
   * @default - a quarter of `limitPercentage`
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
    const given = componentOptions('CollectorProcessor.batch', options, ['timeout', 'sendBatchSize', 'sendBatchMaxSize']);
    const body = {
      timeout: expectDuration(given.get('timeout')),
      send_batch_size: expectInteger(given.get('sendBatchSize'), 0),
      send_batch_max_size: expectInteger(given.get('sendBatchMaxSize'), 0),
    };
    return new CollectorProcessor(typed('processors', 'batch', given, () => ({ body })));
  }

  /** Refuses data before memory runs out. Pipelines get one without asking; use this to change its settings. */
  public static memoryLimiter(options: MemoryLimiterOptions = {}): CollectorProcessor {
    const keys = ['checkInterval', 'limitPercentage', 'spikeLimitPercentage', 'limit', 'spikeLimit'];
    const given = componentOptions('CollectorProcessor.memoryLimiter', options, keys);
    const body = { check_interval: expectDuration(given.get('checkInterval')) ?? MEMORY_LIMITER.check_interval, ...limitsOf(given) };
    return new CollectorProcessor(typed('processors', 'memory_limiter', given, () => ({ body })));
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

function limitsOf(given: Field): Settings {
  const fixed = given.get('limit').exists;
  const misplaced = (fixed ? ['limitPercentage', 'spikeLimitPercentage'] : ['spikeLimit'])
    .map(key => given.get(key))
    .find(({ exists }) => exists);
  if (misplaced) {
    refuse(misplaced, `is set ${fixed ? 'beside' : 'without'} limit, so it would be ignored`, 'use only sizes, or only percentages');
  }
  if (fixed) return { limit_mib: mebibytesOf(given.get('limit')), spike_limit_mib: mebibytesOf(given.get('spikeLimit')) };
  const limit = expectInteger(given.get('limitPercentage'), 1, 100) ?? MEMORY_LIMITER.limit_percentage;
  return {
    limit_percentage: limit,
    spike_limit_percentage: expectInteger(given.get('spikeLimitPercentage'), 0, 100) ?? Math.floor(limit / 4),
  };
}

function mebibytesOf(field: Field): number | undefined {
  return field.exists ? expectInstance(field, Size).toMebibytes({ rounding: SizeRoundingBehavior.FLOOR }) : undefined;
}
