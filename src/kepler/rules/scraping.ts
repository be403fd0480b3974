import { schemeFault } from './ports';
import { foreignContainers, listeningOf } from './reading/listening';
import { monitorOf, yamlBoolean } from './reading/monitor';
import { Scrape, scrapesIn } from './reading/scrapes';
import { Rule, Severity } from '../../checks/engine/rule';
import { endpointsOf, missedTarget, portNamesOf } from '../../checks/views/monitors';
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
