import { ApiObject } from 'cdk8s';
import { Rule, Severity } from '../../checks/engine/rule';
import { clusterOf } from '../../cluster/settings';
import { reportAtSynthesis } from '../../synthesis/validation';

export const unloadedRules: Rule = {
  id: 'monitoring-rules-not-loaded',
  severity: Severity.WARNING,
  why: 'Every figure comes from the recording rules. Where nothing evaluates them over the whole cluster, the dashboard stays empty.',
};

/** Reports rules that need a step which the manifests do not take. Setting their `format` says that it was taken. */
export function reportUnloaded(rules: ApiObject): void {
  const { openShift } = clusterOf(rules);
  const allowance = `list ${rules.metadata.namespace} in namespacesWithoutLabelEnforcement of the ConfigMap `
    + 'user-workload-monitoring-config (OpenShift 4.18 or later), and then set the rules\' format to RuleFormat.PROMETHEUS_RULE';
  if (rules.kind === 'ConfigMap') {
    const fix = openShift
      ? `set the TargetCluster's monitoring to Monitoring.serviceMonitors(), ${allowance}`
      : 'set the TargetCluster\'s monitoring, as with Monitoring.kubePrometheusStack(); or load the file into the Prometheus or ruler '
        + 'that gets the series, and then set the rules\' format to RuleFormat.CONFIG_MAP';
    const message = 'holds the recording rules, but no Prometheus loads a ConfigMap by itself, so there will be no watts';
    reportAtSynthesis(rules, unloadedRules, manifest => ({ at: manifest.get('data'), message, fix }));
  } else if (openShift) {
    const message = 'is about every namespace, but OpenShift confines these rules to their own, so there will be no watts';
    const fix = `enable user workload monitoring, ${allowance}`;
    reportAtSynthesis(rules, unloadedRules, ({ spec }) => ({ at: spec.get('groups'), message, fix }));
  }
}
