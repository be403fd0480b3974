import type { k8s } from 'cdk8s-plus-27';
import { ExternalMetricOptions, ObjectMetricOptions, PodsMetricOptions } from './metric-options';
import { canonicalQuantity } from './model/canonical-quantity';
import { refuseProp, validateProps } from '../cluster/props';
import { Wire } from '../kube/shapes';

type MetricSpec = Wire<k8s.MetricSpecV2>;

/** @internal */
export interface UtilizationArguments {
  readonly percent: number;
  readonly container?: string;
}

/** @internal */
export interface AverageValueArguments {
  /** @format quantity */
  readonly quantity: string;
  readonly container?: string;
}

/** A `ScalingMetric`, or the `Metric` of any release of cdk8s-plus. */
export interface IScalingMetric {
  /** Its `type` in a HorizontalPodAutoscaler, such as `Resource`. */
  readonly type: string;

  /** @internal */
  _toKube(): object;
}

/** Something that an autoscaler holds at a target by adding and removing replicas. */
export class ScalingMetric implements IScalingMetric {
  /**
   * The pods' CPU use, as a share of their requests. Every container of the pod needs a CPU request, injected ones included.
   *
   * @param percent a whole number, which may exceed 100
   */
  public static cpuUtilization(percent: number): ScalingMetric {
    return new ScalingMetric(ofPod('cpu', utilization('ScalingMetric.cpuUtilization', { percent })));
  }

  /**
   * The pods' memory use, as a share of their requests. Every container of the pod needs a memory request, injected ones included.
   *
   * @param percent a whole number, which may exceed 100
   */
  public static memoryUtilization(percent: number): ScalingMetric {
    return new ScalingMetric(ofPod('memory', utilization('ScalingMetric.memoryUtilization', { percent })));
  }

  /**
   * The average CPU use of a pod.
   *
   * @param quantity such as `500m`
   */
  public static cpuAverageValue(quantity: string): ScalingMetric {
    return new ScalingMetric(ofPod('cpu', averageValue('ScalingMetric.cpuAverageValue', { quantity })));
  }

  /**
   * The average memory use of a pod.
   *
   * @param quantity such as `400Mi`
   */
  public static memoryAverageValue(quantity: string): ScalingMetric {
    return new ScalingMetric(ofPod('memory', averageValue('ScalingMetric.memoryAverageValue', { quantity })));
  }

  /**
   * One container's CPU use, as a share of its request. Sidecars, such as a service mesh's proxy, do not count.
   *
   * @param percent a whole number, which may exceed 100
   * @param container its name; by default the workload's main container
   */
  public static containerCpuUtilization(percent: number, container?: string): ScalingMetric {
    const target = utilization('ScalingMetric.containerCpuUtilization', { percent, container });
    return new ScalingMetric(ofContainer('cpu', target, container));
  }

  /**
   * One container's memory use, as a share of its request. Sidecars, such as a service mesh's proxy, do not count.
   *
   * @param percent a whole number, which may exceed 100
   * @param container its name; by default the workload's main container
   */
  public static containerMemoryUtilization(percent: number, container?: string): ScalingMetric {
    const target = utilization('ScalingMetric.containerMemoryUtilization', { percent, container });
    return new ScalingMetric(ofContainer('memory', target, container));
  }

  /**
   * The average CPU use of one container.
   *
   * @param quantity such as `500m`
   * @param container its name; by default the workload's main container
   */
  public static containerCpuAverageValue(quantity: string, container?: string): ScalingMetric {
    const target = averageValue('ScalingMetric.containerCpuAverageValue', { quantity, container });
    return new ScalingMetric(ofContainer('cpu', target, container));
  }

  /**
   * The average memory use of one container.
   *
   * @param quantity such as `400Mi`
   * @param container its name; by default the workload's main container
   */
  public static containerMemoryAverageValue(quantity: string, container?: string): ScalingMetric {
    const target = averageValue('ScalingMetric.containerMemoryAverageValue', { quantity, container });
    return new ScalingMetric(ofContainer('memory', target, container));
  }

  /** A metric that each pod reports, such as requests per second. It needs an adapter for `custom.metrics.k8s.io`. */
  public static fromPods(options: PodsMetricOptions): ScalingMetric {
    const method = 'ScalingMetric.fromPods';
    return new ScalingMetric({ type: 'Pods', pods: custom(method, validateProps(method, 'PodsMetricOptions', options)) });
  }

  /** A metric of one object, such as the hits on an Ingress. It needs an adapter for `custom.metrics.k8s.io`. */
  public static fromObject(options: ObjectMetricOptions): ScalingMetric {
    const method = 'ScalingMetric.fromObject';
    // Only these three, so that an ApiObject can stand for itself.
    const { apiVersion, kind, name } = options?.describedObject ?? {};
    const valid = validateProps(method, 'ObjectMetricOptions', { ...options, describedObject: { apiVersion, kind, name } });
    return new ScalingMetric({ type: 'Object', object: { ...custom(method, valid), describedObject: valid.describedObject } });
  }

  /** A metric from outside the cluster, such as the length of a queue. It needs an adapter for `external.metrics.k8s.io`. */
  public static fromExternal(options: ExternalMetricOptions): ScalingMetric {
    const method = 'ScalingMetric.fromExternal';
    return new ScalingMetric({ type: 'External', external: custom(method, validateProps(method, 'ExternalMetricOptions', options)) });
  }

  /** Its `type` in a HorizontalPodAutoscaler, such as `Resource`. */
  public readonly type: string;

  private readonly spec: MetricSpec;

  private constructor(spec: MetricSpec) {
    this.type = spec.type;
    this.spec = spec;
  }

  /** @internal */
  public _toKube(): object {
    return this.spec;
  }
}

type Target = Wire<k8s.MetricTargetV2>;

function ofPod(name: string, target: Target): MetricSpec {
  return { type: 'Resource', resource: { name, target } };
}

/** The autoscaler fills in an empty container. */
function ofContainer(name: string, target: Target, container: string | undefined): MetricSpec {
  return { type: 'ContainerResource', containerResource: { name, target, container: container ?? '' } };
}

function utilization(method: string, given: UtilizationArguments): Target {
  return { type: 'Utilization', averageUtilization: validateProps(method, 'UtilizationArguments', given).percent };
}

function averageValue(method: string, given: AverageValueArguments): Target {
  return { type: 'AverageValue', averageValue: validateProps(method, 'AverageValueArguments', given).quantity };
}

function custom(method: string, options: ExternalMetricOptions): { metric: k8s.MetricIdentifierV2; target: Target } {
  const { name, selector, value, averageValue: average } = options;
  const metric = { name, selector };
  if (value !== undefined && average !== undefined) {
    refuseProp(method, '', `has both value (${value}) and averageValue (${average})`, 'keep one of them');
  }
  if (value !== undefined) return { metric, target: { type: 'Value', value: canonicalQuantity(value) } };
  if (average !== undefined) return { metric, target: { type: 'AverageValue', averageValue: canonicalQuantity(average) } };
  return refuseProp(method, '', 'has no target', 'set value or averageValue');
}
