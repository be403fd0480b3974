import { schemeFault } from './ports';
import { foreignContainers, listeningOf } from './reading/listening';
import { monitorOf, yamlBoolean } from './reading/monitor';
import { Scrape, scrapesIn } from './reading/scrapes';
import { Rule, Severity } from '../../checks/engine/rule';
import { endpointsOf, isUnread, missedTarget, missingRights, passedOver, portNamesOf, readersOf } from '../../checks/views/monitors';
import { Violation } from '../../kube/violation';
import { show, suggest } from '../../kube/wording';

export const monitorMissesKepler: Rule = {
  id: 'kepler-scrape-target',
  severity: Severity.ERROR,
  why: 'A monitor whose selector, port, path or scheme does not fit Kepler is accepted, and Prometheus gets no metrics from it.',
  *check(manifests) {
    for (const scrape of manifests.view(scrapesIn)) {
      const { monitor, target, program, selected } = scrape;
      const name = `Kepler's ${target.kind} ${show(target.name)}`;
      const violations = selected ? checkEndpoints(scrape) : [missedTarget(monitor, target, name)];
      for (const violation of violations) yield { ...violation, related: [target, program.workload] };
    }
  },
};

function* checkEndpoints({ monitor, target, program }: Scrape): Generator<Violation> {
  const names = portNamesOf(target);
  const endpoints = endpointsOf(monitor);
  const fitting = endpoints.filter(endpoint => !endpoint.get('port').exists || names.includes(endpoint.get('port').scalar ?? ''));
  if (endpoints.length > 0 && fitting.length === 0) {
    const at = endpoints[0].get('port');
    const fix = names.length > 0 ? suggest(at.scalar ?? '', names) : 'give Kepler\'s port that name';
    yield { at, message: `is ${show(at.value)}, but ${target.kind} ${show(target.name)} has no port of that name`, fix };
  }

  const listening = listeningOf(program);
  if (!listening || foreignContainers(program).length > 0) return;
  const powerMonitor = monitorOf(program);
  const served = powerMonitor ? '/metrics' : program.settings.valueOr('METRIC_PATH', program.flag('metrics-path')?.value ?? '/metrics');
  const exporter = powerMonitor?.get('exporter.prometheus.enabled');
  if (exporter && yamlBoolean(exporter.value) === false) {
    yield { at: exporter.at, message: `turns off the metrics that ${monitor.kind} ${show(monitor.name)} scrapes`, fix: 'remove it' };
  }
  for (const endpoint of fitting) {
    const at = endpoint.get('path');
    const scheme = schemeFault(program, listening, endpoint.get('scheme'));
    if (scheme) yield scheme;
    if (served === undefined || (at.text ?? '/metrics') === served) continue;
    const message = `is ${show(at.text ?? '/metrics')}, but ${program.title} serves its metrics at ${served}`;
    yield { at, message, fix: `set it to ${served}` };
  }
}

export const unselectedMonitor: Rule = {
  id: 'kepler-monitor-labels',
  severity: Severity.WARNING,
  why: 'Prometheus reads only the monitors that its selectors match. That of kube-prometheus-stack wants the label "release".',
  *check(manifests) {
    const [server] = manifests.ofKind('Prometheus');
    for (const { monitor, program } of manifests.view(scrapesIn)) {
      const at = monitor.get('metadata', 'labels');
      const related = [program.workload];
      if (!server && at.keys().length === 0) {
        const fix = 'add the labels that your Prometheus selects, such as release: <its Helm release>';
        yield { at, related, message: 'is empty, so a Prometheus that selects monitors by label never reads this one', fix };
      } else if (server && isUnread(manifests, monitor)) {
        yield { ...passedOver(server, monitor), related };
      }
    }
  },
};

export const discoveryRights: Rule = {
  id: 'kepler-discovery-rights',
  severity: Severity.WARNING,
  why: 'Prometheus finds targets by watching their namespace. '
    + 'In one where it may not, such as Kepler\'s own, it finds none and only logs that.',
  *check(manifests) {
    for (const { monitor, target: { namespace }, program } of manifests.view(scrapesIn)) {
      for (const server of readersOf(manifests, monitor)) {
        const violation = namespace && missingRights(manifests, server, monitor, namespace);
        if (violation) yield { ...violation, related: [monitor, program.workload] };
      }
    }
  },
};
