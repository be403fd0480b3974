import { optionsOf } from './factory';
import { CollectorSignal } from '../model/enums';
import { ScalingMetric } from '../../autoscaling/metric';
import { refuse } from '../../document/error';
import { expectInteger, expectNumber, expectOneOf, required } from '../../document/expect';

/** What the metric for queue fill takes. */
export interface CollectorQueueFillOptions {
  /**
   * How full the queues should be on average.
   *
   * @default 60
   */
  readonly percent?: number;

  /**
   * The capacity of a pod's queues together: the sum of `sending_queue.queue_size` over each exporter and signal.
   *
   * @default 1000 - one queue of the default size
   */
  readonly queueSize?: number;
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
    const given = optionsOf('CollectorMetric.queueFill', options, ['percent', 'queueSize']);
    const percent = expectInteger(given.get('percent'), 1, 99) ?? 60;
    const queueSize = expectInteger(given.get('queueSize'), 1) ?? 1000;
    return ScalingMetric.fromPods({ name: 'otelcol_exporter_queue_size', averageValue: queueSize * percent / 100 });
  }

  /**
   * The rate at which receivers refuse data, as they do at the memory limiter's threshold.
   * It is zero on a healthy collector, so use it beside a metric that follows the load.
   *
   * @param perSecond the spans, points or records that a pod may refuse each second; by default 1
   */
  public static refusedData(signal: CollectorSignal, perSecond?: number): ScalingMetric {
    const given = optionsOf('CollectorMetric.refusedData', { signal, perSecond }, ['signal', 'perSecond']);
    const items = ITEMS[required(given.get('signal'), field => expectOneOf(field, Object.values(CollectorSignal)), 'name one')];
    const averageValue = expectNumber(given.get('perSecond')) ?? 1;
    if (averageValue <= 0) refuse(given.get('perSecond'), `is ${averageValue}, but must be positive`, 'use 1, for example');
    // Not the counter's own name: an adapter would serve that as an ever-growing total, and the replicas would never fall.
    return ScalingMetric.fromPods({ name: `otelcol_receiver_refused_${items}_per_second`, averageValue });
  }
}
