import { duplicateRules } from './duplicates';
import { missingDiscoveryRights, enforcedNamespace, ignoredAnnotations, unselectedObject } from './servers';
import { lostLabels, monitorWithoutTarget, unknownPort } from './targets';
import { unloadedRules } from './unloaded';
import { Rule } from '../../checks/engine/rule';

export const monitoringRules: readonly Rule[] = [
  ...[monitorWithoutTarget, unknownPort, lostLabels],
  ...[unselectedObject, missingDiscoveryRights, ignoredAnnotations, enforcedNamespace, duplicateRules, unloadedRules],
];
