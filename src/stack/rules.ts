import { autoscalingRules } from '../autoscaling/rules';
import { engineRules } from '../checks/engine/engine';
import { Rule } from '../checks/engine/rule';
import { coreRules } from '../checks/rules';
import { keplerRules } from '../kepler/rules';
import { monitoringRules } from '../monitoring/rules';
import { otelRules } from '../otel/rules';
import { rightsizingRules, verticalRules } from '../rightsizing/rules';
import { synthesisRules } from '../synthesis/rules';
import { tunedRules } from '../tuned/rules';

// For the command, which also judges collector configs without their pods.
export { isReadByCollector, withLoneConfigs } from '../otel/rules/lone-configs';
export { type ConfigReading, readEmbedded } from '../otel/rules/view/config-sources';
export { LoneConfig } from '../otel/rules/view/lone-config';

/** Every rule, under the heading that it has in the manual. */
export const RULES_BY_TOPIC: Readonly<Record<string, readonly Rule[]>> = {
  'Every object': [...coreRules, ...synthesisRules],
  'Collectors': otelRules,
  'Autoscaling': [...autoscalingRules, ...verticalRules],
  'Tuned': tunedRules,
  'Kepler': keplerRules,
  'Right-sizing': rightsizingRules,
  'Monitoring': monitoringRules,
  'The checks themselves': engineRules,
};

export const ALL_RULES: readonly Rule[] = Object.values(RULES_BY_TOPIC).flat();
