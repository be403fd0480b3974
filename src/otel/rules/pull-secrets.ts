import { Rule, Severity } from '../../checks/engine/rule';

export const collectorPullSecretsUnused: Rule = {
  id: 'collector-pull-secrets-unused',
  severity: Severity.WARNING,
  why: 'The operator\'s resource has no field for pull secrets, so they reach the pods only through their ServiceAccount.',
};

/** The rules on what the manifests do not show, which the construct reports itself. */
export const collectorSettingRules: readonly Rule[] = [collectorPullSecretsUnused];
