import { powerMonitorsIn } from './reading/monitor';
import { programsIn } from './reading/program';
import { Rule, Severity } from '../../checks/engine/rule';
import { efficiencyRulesIn } from '../../checks/views/monitors';
import { show } from '../../kube/wording';

export const missingNodePower: Rule = {
  id: 'kepler-no-node-power',
  severity: Severity.WARNING,
  why: 'EfficiencyRules reads meters only at the level of nodes. Without that level, no measurement reaches its totals.',
  *check(manifests) {
    const [rules] = manifests.view(efficiencyRulesIn);
    // An eBPF collector may report the same nodes.
    if (!rules || programsIn(manifests, 'collector').length > 0) return;
    for (const powerMonitor of powerMonitorsIn(manifests)) {
      const levels = powerMonitor.all('exporter.prometheus.metricsLevel');
      if (levels.length === 0 || levels.some(({ value }) => (value?.toLowerCase() ?? 'node') === 'node')) continue;
      yield {
        at: levels[0].at,
        related: [powerMonitor.program.workload, rules],
        message: `is ${show(levels[0].value)}, and no other metric level is "node", which ${rules.reference} reads`,
        fix: 'add the level node',
      };
    }
  },
};
