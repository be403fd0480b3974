import { ScalingMetric } from '../../autoscaling/metric';
import { validateProps } from '../../cluster/props';
import { CollectorSignal } from '../model/enums';

/** What the metric for queue fill takes. */
export interface CollectorQueueFillOptions {
  /**
   * How full the queues should be on average.
   *
   * @default 60
   * @integer
   * @minimum 1
   * @maximum 99
   */
  readonly percent?: number;

  /**
   * The capacity of a pod's queues together: the sum of `sending_queue.queue_size` over each exporter and signal.
   *
   * @default 1000 - one queue of the default size
   * @integer
   * @minimum 1
   */
  readonly queueSize?: number;
}

/** @internal */
export interface RefusedDataArguments {
  readonly signal: CollectorSignal;

  /** @exclusiveMinimum 0 */
  readonly perSecond?: number;
}

const ITEMS: Record<CollectorSignal, string> = {
  [CollectorSignal.TRACES]: 'spans',
  [CollectorSignal.METRICS]: 'metric_points',
  [CollectorSignal.LOGS]: 'log_records',
};

/** Metrics of the collector's own to scale on. They need an adapter for `custom.metrics.k8s.io`, such as the Prometheus adapter. */
export class CollectorMetric {
  /** How full the exporters' queues are. A slow backend also fills them, and more replicas do not help then. */
  public static queueFill(options: CollectorQueueFillOptions = {}): ScalingMetric {
    const { percent = 60, queueSize = 1000 } = validateProps('CollectorMetric.queueFill', 'CollectorQueueFillOptions', options);
    return ScalingMetric.fromPods({ name: 'otelcol_exporter_queue_size', averageValue: queueSize * percent / 100 });
  }

  /**
   * The rate at which receivers refuse data, as they do at the memory limiter's threshold.
   * It is zero on a healthy collector, so use it beside a metric that follows the load.
   *
   * @param perSecond the spans, points or records that a pod may refuse each second; by default 1
   */
  public static refusedData(signal: CollectorSignal, perSecond?: number): ScalingMetric {
    const averageValue = validateProps('CollectorMetric.refusedData', 'RefusedDataArguments', { signal, perSecond }).perSecond ?? 1;
    // Not the counter's own name: an adapter would serve that as an ever-growing total, and the replicas would never fall.
    return ScalingMetric.fromPods({ name: `otelcol_receiver_refused_${ITEMS[signal]}_per_second`, averageValue });
  }
}
