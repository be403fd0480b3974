import { cgroupAccess, missingPermissions, oldCluster, unreadableOrders } from './agent';
import { minAboveMax, outsideLimitRange } from './bounds';
import { fixedHeap } from './fixed-heap';
import { bestEffort, modeCannotAct, noAgent, restartOnResize, unresizablePods } from './pods';
import { cpuWithoutUnit, idleReclaim, systemNamespace, unknownContainer } from './policies';
import { horizontalAutoscaler, verticalAutoscaler } from './scalers';
import { labelsNotOnPods, rivalPolicies, rivalSizers } from './selection';
import { unmatchedSize } from './sizes';
import { cappedVerticalPolicy, ignoredVerticalPolicy, invalidVerticalPolicy } from './vertical-policies';
import { severalVerticals, verticalNeverUpdates, verticalNotInPlace, verticalTarget } from './vertical-targets';
import { Rule } from '../../checks/engine/rule';
import { podSecurityLevel } from '../../workload/admission';

export const rightsizingRules: readonly Rule[] = [
  oldCluster,
  bestEffort,
  restartOnResize,
  unresizablePods,
  modeCannotAct,
  noAgent,
  verticalAutoscaler,
  horizontalAutoscaler,
  fixedHeap,
  unknownContainer,
  minAboveMax,
  outsideLimitRange,
  idleReclaim,
  cpuWithoutUnit,
  systemNamespace,
  rivalPolicies,
  rivalSizers,
  labelsNotOnPods,
  unreadableOrders,
  missingPermissions,
  cgroupAccess,
  unmatchedSize,
  podSecurityLevel,
];

/** The rules on VerticalPodAutoscalers, which no construct of ours makes. */
export const verticalRules: readonly Rule[] = [
  invalidVerticalPolicy, ignoredVerticalPolicy, cappedVerticalPolicy,
  verticalTarget, severalVerticals, verticalNeverUpdates, verticalNotInPlace,
];
