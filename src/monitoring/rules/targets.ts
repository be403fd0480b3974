import { Rule, Severity } from '../../checks/engine/rule';
import { endpointsOf, missedTarget, portNamesOf, readersOf } from '../../checks/views/monitors';
import { intendedTarget, monitorsIn, runsAgent } from '../../checks/views/scrapes';
import { show, suggest } from '../../kube/wording';

export const monitorWithoutTarget: Rule = {
  id: 'monitoring-no-target',
  severity: Severity.WARNING,
  why: 'A monitor that selects nothing is accepted, and Prometheus shows neither a target nor an error for it.',
  *check(manifests) {
    for (const { object, targets } of manifests.view(monitorsIn)) {
      const target = targets.length === 0 && intendedTarget(manifests, object);
      if (target) yield { ...missedTarget(object, target, `${target.kind} ${show(target.name)}`), related: [target] };
    }
  },
};

export const unknownPort: Rule = {
  id: 'monitoring-port',
  severity: Severity.WARNING,
  why: 'A monitor names a port of the Service, or of the pod. Prometheus drops each target that has no port of that name.',
  *check(manifests) {
    for (const { object, targets, ofKepler } of manifests.view(monitorsIn)) {
      if (ofKepler || targets.length === 0) continue;
      const names = new Set(targets.flatMap(portNamesOf));
      for (const at of endpointsOf(object).map(endpoint => endpoint.get('port'))) {
        if (at.scalar === undefined || names.has(at.scalar)) continue;
        yield {
          at,
          related: targets,
          message: `is ${show(at.value)}, but ${targets[0].kind} ${show(targets[0].name)} has no port of that name`,
          fix: names.size > 0 ? suggest(at.scalar, names) : 'give the port that name',
        };
      }
    }
  },
};

export const lostLabels: Rule = {
  id: 'monitoring-honor-labels',
  severity: Severity.WARNING,
  why: 'Without honorLabels, Prometheus puts the agent\'s own namespace and pod on its series, and renames those of what it measured. '
    + 'Every query by namespace then shows the agent\'s.',
  *check(manifests) {
    for (const { object, workloads } of manifests.view(monitorsIn)) {
      const agent = workloads.find(runsAgent);
      if (!agent) continue;
      const related = [object, agent];
      const loss = `so the label namespace on the series of ${show(agent.name)} becomes exported_namespace`;
      for (const at of endpointsOf(object).map(endpoint => endpoint.get('honorLabels'))) {
        if (!at.boolean) yield { at, related, message: `is not true, ${loss}`, fix: 'set it to true' };
      }
      for (const at of readersOf(manifests, object).map(({ spec }) => spec.get('overrideHonorLabels'))) {
        if (at.boolean) yield { at, related, message: `is true, ${loss}`, fix: 'remove it, or query only what EfficiencyRules records' };
      }
    }
  },
};
