import { Rule, Severity } from '../../checks/engine/rule';
import { efficiencyRulesIn, readersOf } from '../../checks/views/monitors';
import { monitorsIn, runsAgent, runsKepler } from '../../checks/views/scrapes';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { podTemplateOf } from '../../kube/pods';
import { show } from '../../kube/wording';

export const ignoredAnnotations: Rule = {
  id: 'monitoring-ignored-annotations',
  severity: Severity.WARNING,
  why: 'A Prometheus that the operator runs takes no notice of prometheus.io/scrape, unless someone has written it a job for that.',
  *check(manifests) {
    const servers = manifests.ofKind('Prometheus');
    if (servers.length === 0 || servers.some(({ spec }) => spec.get('additionalScrapeConfigs').exists)) return;
    if (manifests.all.some(({ kind }) => kind === 'ScrapeConfig')) return;
    const monitored = new Set(manifests.view(monitorsIn).flatMap(({ workloads }) => workloads));
    for (const workload of manifests.workloads().filter(each => !monitored.has(each) && (runsAgent(each) || runsKepler(each)))) {
      const at = podTemplateOf(workload).get('metadata', 'annotations', 'prometheus.io/scrape');
      if (at.scalar !== 'true') continue;
      yield {
        at,
        message: `is "true", but Prometheus ${show(servers[0].name)} reads only monitors, and none selects these pods`,
        fix: 'add a monitor, as the monitoring of a TargetCluster does with Monitoring.kubePrometheusStack() or serviceMonitors()',
      };
    }
  },
};

export const enforcedNamespace: Rule = {
  id: 'monitoring-enforced-namespace',
  severity: Severity.WARNING,
  why: 'With enforcedNamespaceLabel, the operator confines each rule to its own namespace and stamps that namespace on each series. '
    + 'The figures of all other namespaces are then lost or merged.',
  *check(manifests) {
    const ofAgents = manifests.view(monitorsIn).filter(({ workloads }) => workloads.some(runsAgent)).map(({ object }) => object);
    for (const object of [...manifests.view(efficiencyRulesIn).filter(({ kind }) => kind === 'PrometheusRule'), ...ofAgents]) {
      const resource = `${object.kind.toLowerCase()}s`;
      for (const { spec } of readersOf(manifests, object)) {
        const at = spec.get('enforcedNamespaceLabel');
        if (!at.text || spec.get('excludedFromEnforcement').items().some(entry => excludes(entry, resource, object))) continue;
        yield {
          at,
          related: [object],
          message: `is ${show(at.text)}, but ${object.kind} ${show(object.name)} is about every namespace`,
          fix: `list it in excludedFromEnforcement, by its namespace, its name and the resource ${resource}`,
        };
      }
    }
  },
};

function excludes(entry: Field, wanted: string, object: Manifest): boolean {
  const { resource, namespace, name = object.name } = entry.textMap();
  return resource === wanted && namespace === (object.namespace ?? namespace) && name === object.name;
}
