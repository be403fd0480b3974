import { invalidBehavior } from './behavior';
import { fixedReplicaCount, invalidBounds } from './bounds';
import { blockedDrain, replicasSet, replicasZero, severalScalers, sharedPods, verticalAutoscalerConflict } from './conflicts';
import { invalidMetric } from './metrics';
import { missingRequest, targetAboveLimit, unknownContainer } from './pods';
import { absentTarget, invalidTargetReference, targetApiVersion, unscalableTarget } from './target';
import { unusableMetric } from './unusable-metrics';
import { Rule } from '../../checks/engine/rule';

export const autoscalingRules: readonly Rule[] = [
  invalidBounds,
  fixedReplicaCount,
  invalidMetric,
  unusableMetric,
  invalidBehavior,
  invalidTargetReference,
  targetApiVersion,
  unscalableTarget,
  absentTarget,
  severalScalers,
  sharedPods,
  replicasSet,
  replicasZero,
  blockedDrain,
  verticalAutoscalerConflict,
  missingRequest,
  unknownContainer,
  targetAboveLimit,
];
