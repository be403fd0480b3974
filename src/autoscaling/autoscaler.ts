import { ApiObject, ApiObjectMetadata } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { ScaleTarget } from './autoscaling';
import { ScalingPolicy, ScalingPolicySelection } from './behavior';
import { canonicalQuantity } from './model/canonical-quantity';
import { ScalingMetric } from './metric';
import { MetricSpec, metricSpec } from './metric-spec';
import { DEFAULT_CPU_UTILIZATION, ResourceMetric, resourceMetricsIn } from './model/resource-metrics';
import { autoscalingRules } from './rules';
import { expectMilliseconds } from '../cluster/duration';
import { emit } from '../cluster/objects';
import { refuse } from '../document/error';
import { expectList, expectMap, expectNumber, expectOneOf, required } from '../document/expect';
import { Field } from '../kube/field';
import { nonEmpty } from '../kube/json';
import { show } from '../kube/wording';
import { checkAtSynthesis } from '../synthesis/validation';

export interface AutoscalerOptions {
  readonly metadata: ApiObjectMetadata;
  readonly target: ScaleTarget;

  /** What a container's metric measures when it names none. */
  readonly mainContainer: string;

  /** The `Autoscaling` among a construct's props. */
  readonly autoscaling: Field;
}

/** Tolerance is newer than the generated types. */
type DirectionSpec = k8s.HpaScalingRulesV2 & { readonly tolerance?: string };

/** Adds an `autoscaling/v2` HorizontalPodAutoscaler. Whether its values are in range is for the rules to say. */
export function emitAutoscaler(scope: Construct, id: string, options: AutoscalerOptions): ApiObject {
  const { metadata, target: { apiVersion, kind, name }, mainContainer, autoscaling } = options;
  expectMap(autoscaling, ['minReplicas', 'maxReplicas', 'metrics', 'scaleUp', 'scaleDown']);
  const spec = {
    scaleTargetRef: { apiVersion, kind, name },
    minReplicas: expectNumber(autoscaling.get('minReplicas')) ?? 1,
    maxReplicas: required(autoscaling.get('maxReplicas'), expectNumber, 'set the most replicas that may run'),
    metrics: metricSpecs(autoscaling, mainContainer),
    behavior: nonEmpty({ scaleUp: directionSpec(autoscaling.get('scaleUp')), scaleDown: directionSpec(autoscaling.get('scaleDown')) }),
  };
  checkAtSynthesis(scope, autoscalingRules);
  return emit(scope, id, 'HorizontalPodAutoscaler', metadata, { spec });
}

/** The CPU and memory targets of an `Autoscaling`, for a construct that sizes its requests to them. */
export function scaledResources(autoscaling: Field, mainContainer: string): Array<Omit<ResourceMetric, 'at' | 'containerAt'>> {
  if (!autoscaling.exists) return [];
  return resourceMetricsIn(Field.of(metricSpecs(autoscaling, mainContainer)))
    .map(({ resource, container, utilization, averageValue }) => ({ resource, container, utilization, averageValue }));
}

function metricSpecs(autoscaling: Field, mainContainer: string): MetricSpec[] {
  const given = nonEmpty(expectList(autoscaling.get('metrics')));
  return (given ?? [Field.of(ScalingMetric.cpuUtilization(DEFAULT_CPU_UTILIZATION))]).map(metric => metricSpec(metric, mainContainer));
}

function directionSpec(rules: Field): DirectionSpec | undefined {
  expectMap(rules, ['stabilizationWindow', 'policies', 'selectPolicy', 'tolerance']);
  const tolerance = expectNumber(rules.get('tolerance'));
  return nonEmpty({
    stabilizationWindowSeconds: expectSeconds(rules.get('stabilizationWindow')),
    selectPolicy: expectOneOf(rules.get('selectPolicy'), Object.values(ScalingPolicySelection)),
    policies: expectList(rules.get('policies'))?.map(policySpec),
    tolerance: tolerance === undefined ? undefined : canonicalQuantity(tolerance),
  });
}

function policySpec(field: Field): k8s.HpaScalingPolicyV2 {
  if (!(field.value instanceof ScalingPolicy)) {
    refuse(field, `is ${show(field.value)}, but must be a ScalingPolicy`, 'make one, as in ScalingPolicy.pods(2, Duration.minutes(1))');
  }
  const type = field.value._type;
  const given = field.embed(field.value._arguments);
  return {
    type,
    value: required(given.get(type === 'Pods' ? 'count' : 'percent'), expectNumber, 'give the size of a step'),
    periodSeconds: required(given.get('period'), expectSeconds, 'give one, such as Duration.minutes(1)'),
  };
}

function expectSeconds(field: Field): number | undefined {
  const milliseconds = expectMilliseconds(field);
  if (milliseconds === undefined) return undefined;
  const seconds = milliseconds / 1000;
  return Number.isInteger(seconds) ? seconds : refuse(field, `is ${seconds} seconds, but Kubernetes counts whole ones`, 'round it');
}
