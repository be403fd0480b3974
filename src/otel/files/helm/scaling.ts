import { Duration } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Release } from './release';
import { HelmAutoscaling } from './values';
import { Autoscaling } from '../../../autoscaling/autoscaling';
import { ScalingPolicy, ScalingPolicySelection, ScalingRules } from '../../../autoscaling/behavior';
import { ScalingMetric } from '../../../autoscaling/metric';
import { checkOneOf } from '../../../cluster/foreign-props';
import { refuse } from '../../../document/error';
import { Field } from '../../../kube/field';
import { isRecord, nonEmpty } from '../../../kube/json';
import { parseQuantity } from '../../../kube/quantity';
import { OtelCollectorProps } from '../../collector-props';

const CHART_KINDS = ['DaemonSet', 'Deployment', 'StatefulSet'];

/** The props that decide how many pods run. */
export function scalingOf({ values, at }: Release): OtelCollectorProps {
  const { mode, autoscaling, replicaCount, podDisruptionBudget: budget } = values;
  if (mode === 'daemonset') return {};
  const { minAvailable, maxUnavailable } = budget?.enabled ? budget : {} as NonNullable<typeof budget>;
  const disruptionBudget = nonEmpty({ minAvailable: minAvailable || undefined, maxUnavailable: maxUnavailable || undefined });
  if (autoscaling?.enabled) return { disruptionBudget, autoscaling: autoscalingOf(autoscaling, at.get('autoscaling', 'behavior')) };
  // The chart then leaves the number out, which is how it is used with KEDA.
  const isLeftOut = replicaCount === undefined || (replicaCount === 0 && mode === 'deployment');
  return isLeftOut ? { disruptionBudget, externalScaling: true } : { disruptionBudget, replicas: replicaCount };
}

/** The same release, in which each reference to its workload, as from a metric or a ScaledObject, names ours instead. */
export function retargeted(release: Release, workload: string): Release {
  const former = release.values.mode === 'daemonset' ? `${release.fullname}-agent` : release.fullname;
  const revive = (key: string, value: unknown): unknown => {
    if (!isRecord(value) || value.name !== former) return value;
    const kind = value.kind ?? (key === 'scaleTargetRef' ? 'Deployment' : undefined);
    return CHART_KINDS.includes(kind as string) ? { ...value, name: workload } : value;
  };
  const copy = <T>(data: T): T => JSON.parse(JSON.stringify(data), revive) as T;
  return { ...release, values: copy(release.values), at: Field.of(copy(release.at.value), release.at) };
}

function autoscalingOf(values: HelmAutoscaling, behaviorAt: Field): Autoscaling {
  const { minReplicas, maxReplicas = 10, additionalMetrics = [], behavior } = values;
  const { targetCPUUtilizationPercentage: cpu, targetMemoryUtilizationPercentage: memory } = values;
  return {
    minReplicas,
    maxReplicas,
    metrics: [
      ...memory ? [ScalingMetric.memoryUtilization(memory)] : [],
      ...cpu ? [ScalingMetric.cpuUtilization(cpu)] : [],
      ...additionalMetrics.map(spec => ({ type: spec.type, _toKube: (): object => spec })),
    ],
    scaleUp: behavior?.scaleUp && rulesOf(behavior.scaleUp, behaviorAt.get('scaleUp')),
    scaleDown: behavior?.scaleDown && rulesOf(behavior.scaleDown, behaviorAt.get('scaleDown')),
  };
}

function rulesOf({ stabilizationWindowSeconds: window, selectPolicy, policies }: k8s.HpaScalingRulesV2, at: Field): ScalingRules {
  if (selectPolicy !== undefined) checkOneOf(selectPolicy, Object.values(ScalingPolicySelection), at.get('selectPolicy'));
  return {
    stabilizationWindow: window === undefined ? undefined : durationOf(window, at.get('stabilizationWindowSeconds')),
    selectPolicy: selectPolicy as ScalingPolicySelection | undefined,
    policies: policies?.map(({ type, value, periodSeconds }, index) => {
      checkOneOf(type, ['Percent', 'Pods'], at.get('policies', index, 'type'));
      const period = durationOf(periodSeconds, at.get('policies', index, 'periodSeconds'));
      return type === 'Pods' ? ScalingPolicy.pods(value, period) : ScalingPolicy.percent(value, period);
    }),
    // It is newer than the generated types.
    tolerance: parseQuantity(at.get('tolerance').scalar),
  };
}

function durationOf(seconds: number, at: Field): Duration {
  if (!Number.isInteger(seconds) || seconds < 0) refuse(at, `is ${seconds}, which is no number of seconds`, 'use a whole number');
  return Duration.seconds(seconds);
}
