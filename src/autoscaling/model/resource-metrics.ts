import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { parseQuantity } from '../../kube/quantity';

/** The target, in percent, of a HorizontalPodAutoscaler that has no metric. */
export const DEFAULT_CPU_UTILIZATION = 80;

/** What the OpenTelemetry operator adds to a `spec.autoscaler` that has no utilization target. */
const OPERATOR_CPU_UTILIZATION = 90;

/** A target for CPU or memory, in whichever dialect its scaler wrote it. */
export interface ResourceMetric {
  /** The field that holds the target. For the default metric it does not exist. */
  readonly at: Field;
  readonly resource: string;

  /** Unset when the whole pod is measured. */
  readonly container?: string;
  readonly containerAt?: Field;

  /** In percent of the request. */
  readonly utilization?: number;

  /** In cores or bytes. Unset beside `utilization`. */
  readonly averageValue?: number;
}

/** The resource metrics in the `metrics` list of an `autoscaling/v2`, `v2beta2` or `v2beta1` HorizontalPodAutoscaler. */
export function resourceMetricsIn(metrics: Field): ResourceMetric[] {
  return metrics.items().flatMap(metric => {
    const type = metric.get('type').text;
    if (type !== 'Resource' && type !== 'ContainerResource') return [];
    const source = metric.get(type === 'Resource' ? 'resource' : 'containerResource');
    const [utilization, averageValue] = source.get('target').exists
      ? [source.get('target', 'averageUtilization'), source.get('target', 'averageValue')]
      : [source.get('targetAverageUtilization'), source.get('targetAverageValue')];
    const resource = source.get('name').text;
    const container = type === 'ContainerResource' ? source.get('container') : undefined;
    if (!resource || (container && !container.text)) return [];
    const target = utilization.exists
      ? { at: utilization, utilization: utilization.number }
      : { at: averageValue, averageValue: parseQuantity(averageValue.value) };
    return [{ resource, container: container?.text, containerAt: container, ...target }];
  });
}

/** The resource metrics of a HorizontalPodAutoscaler of any API version, or the one that it gets when it has no metric. */
export function autoscalerResourceMetrics(autoscaler: Field): ResourceMetric[] {
  const metrics = autoscaler.get('spec', 'metrics');
  if (metrics.items().length > 0) return resourceMetricsIn(metrics);
  const percentage = autoscaler.get('spec', 'targetCPUUtilizationPercentage');
  if (percentage.exists) return [{ at: percentage, resource: 'cpu', utilization: percentage.number }];
  // autoscaling/v1 carries every other metric in this annotation.
  if (autoscaler.get('metadata', 'annotations', 'autoscaling.alpha.kubernetes.io/metrics').exists) return [];
  return [{ at: metrics, resource: 'cpu', utilization: DEFAULT_CPU_UTILIZATION }];
}

/** The `cpu` and `memory` triggers of a KEDA ScaledObject. */
export function triggerResourceMetrics(triggers: Field): ResourceMetric[] {
  return triggers.items().flatMap(trigger => {
    const resource = trigger.get('type').text;
    if (resource !== 'cpu' && resource !== 'memory') return [];
    const at = trigger.get('metadata', 'value');
    const container = trigger.get('metadata', 'containerName');
    const amount = parseQuantity(at.value);
    const isAverage = (trigger.get('metricType').text ?? trigger.get('metadata', 'type').text) === 'AverageValue';
    const scope = container.text ? { container: container.text, containerAt: container } : {};
    return [{ at, resource, ...scope, ...isAverage ? { averageValue: amount } : { utilization: amount } }];
  });
}

/** The metrics of the autoscaler that the OpenTelemetry operator makes of a collector's `spec.autoscaler`, if it makes one. */
export function operatorResourceMetrics({ knownKind, spec }: Manifest): ResourceMetric[] {
  const autoscaler = spec.get('autoscaler');
  if (knownKind !== 'OpenTelemetryCollector' || ![autoscaler, spec].some(holder => holder.get('maxReplicas').exists)) return [];
  const [cpu, memory] = [autoscaler.get('targetCPUUtilization'), autoscaler.get('targetMemoryUtilization')];
  if (!cpu.exists && !memory.exists) return [{ resource: 'cpu', at: cpu, utilization: OPERATOR_CPU_UTILIZATION }];
  return Object.entries({ cpu, memory }).filter(([, at]) => at.exists).map(([resource, at]) => ({ resource, at, utilization: at.number }));
}
