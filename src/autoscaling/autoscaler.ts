import { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { Autoscaling, ScaleTarget } from './autoscaling';
import { ScalingRules, wholeSeconds } from './behavior';
import { IScalingMetric, ScalingMetric } from './metric';
import { canonicalQuantity } from './model/canonical-quantity';
import { DEFAULT_CPU_UTILIZATION, ResourceMetric, resourceMetricsIn } from './model/resource-metrics';
import { autoscalingRules } from './rules';
import { emit } from '../cluster/objects';
import { Field } from '../kube/field';
import { isRecord, nonEmpty } from '../kube/json';
import { Wire } from '../kube/shapes';
import { checkAtSynthesis } from '../synthesis/validation';

export interface AutoscalerOptions {
  readonly metadata: ApiObjectMetadata;
  readonly target: ScaleTarget;

  /** What a container's metric measures when it names none. */
  readonly mainContainer: string;

  /** From a construct's validated props. */
  readonly autoscaling: Autoscaling;
}

type MetricSpec = Wire<k8s.MetricSpecV2>;

/** Tolerance is newer than the generated types. */
type DirectionSpec = k8s.HpaScalingRulesV2 & { readonly tolerance?: string };

/** Adds an `autoscaling/v2` HorizontalPodAutoscaler. Whether its values are in range is for the rules to say. */
export function emitAutoscaler(scope: Construct, id: string, options: AutoscalerOptions): ApiObject {
  const { metadata, target: { apiVersion, kind, name }, mainContainer, autoscaling } = options;
  const { minReplicas = 1, maxReplicas, scaleUp, scaleDown } = autoscaling;
  const spec = {
    scaleTargetRef: { apiVersion, kind, name },
    minReplicas,
    maxReplicas,
    metrics: metricSpecs(autoscaling, mainContainer),
    behavior: nonEmpty({ scaleUp: directionSpec(scope, 'scaleUp', scaleUp), scaleDown: directionSpec(scope, 'scaleDown', scaleDown) }),
  };
  checkAtSynthesis(scope, autoscalingRules);
  return emit(scope, id, 'HorizontalPodAutoscaler', metadata, { spec });
}

/** The CPU and memory targets of an `Autoscaling`, for a construct that sizes its requests to them. */
export function scaledResources(autoscaling: Autoscaling | undefined, mainContainer: string): ResourceMetric[] {
  return autoscaling ? resourceMetricsIn(Field.of(metricSpecs(autoscaling, mainContainer))) : [];
}

function metricSpecs({ metrics }: Autoscaling, mainContainer: string): MetricSpec[] {
  return (nonEmpty(metrics) ?? [ScalingMetric.cpuUtilization(DEFAULT_CPU_UTILIZATION)]).map(metric => metricSpec(metric, mainContainer));
}

function metricSpec(metric: IScalingMetric, mainContainer: string): MetricSpec {
  return JSON.parse(JSON.stringify(metric._toKube()), (key, value: unknown) => {
    if (key === 'container' && value === '') return mainContainer;
    // cdk8s-plus wraps a quantity in an object.
    if (!isRecord(value) || (key !== 'value' && key !== 'averageValue')) return value;
    return typeof value.value === 'number' ? canonicalQuantity(value.value) : value.value;
  }) as MetricSpec;
}

function directionSpec(scope: Construct, direction: string, rules: ScalingRules = {}): DirectionSpec | undefined {
  const { stabilizationWindow: window, selectPolicy, policies, tolerance } = rules;
  return nonEmpty({
    stabilizationWindowSeconds: window && wholeSeconds(scope, `autoscaling.${direction}.stabilizationWindow`, window),
    selectPolicy,
    policies: policies?.map(({ _spec }) => _spec),
    tolerance: tolerance === undefined ? undefined : canonicalQuantity(tolerance),
  });
}
