import { duplicateRules } from './duplicates';
import { enforcedNamespace, ignoredAnnotations } from './servers';
import { lostLabels, monitorWithoutTarget, unknownPort } from './targets';
import { unloadedRules } from './unloaded';
import { Rule } from '../../checks/engine/rule';
import { prometheusRules } from '../../checks/rules/prometheus';

export const monitoringRules: readonly Rule[] = [
  ...[monitorWithoutTarget, unknownPort, lostLabels],
  ...prometheusRules,
  ...[ignoredAnnotations, enforcedNamespace, duplicateRules, unloadedRules],
];
