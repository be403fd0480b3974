import { Program, programsIn, programsOf } from './program';
import { keplerPods, keplerServices } from './services';
import { LabelIndex } from '../../../checks/engine/label-index';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { targetsOf } from '../../../checks/views/monitors';
import { Manifest } from '../../../kube/manifest';
import { requirementsIn } from '../../../kube/selectors';

/** A ServiceMonitor or a PodMonitor that scrapes Kepler, or is evidently meant to. */
export interface Scrape {
  readonly monitor: Manifest;

  /** The Service or the workload that it selects, or is meant to. */
  readonly target: Manifest;
  readonly program: Program;
  readonly selected: boolean;
}

export function scrapesIn(manifests: ManifestSet): Scrape[] {
  if (programsIn(manifests, 'collector', 'monitor').length === 0) return [];
  return manifests.ofKind('ServiceMonitor', 'PodMonitor').flatMap((monitor): Scrape[] => {
    const selected = targetsOf(manifests, monitor);
    for (const target of selected.length > 0 ? selected : intendedTargets(manifests, monitor)) {
      const program = exporterBehind(manifests, target);
      if (program) return [{ monitor, target, program, selected: selected.length > 0 }];
    }
    return [];
  });
}

function exporterBehind(manifests: ManifestSet, target: Manifest): Program | undefined {
  const programs = target.kind === 'Service' ? manifests.view(keplerServices).get(target) : programsOf(manifests, target);
  return programs?.find(({ role }) => role === 'collector' || role === 'monitor');
}

/** What a monitor that selects nothing was written for: its namesake, what it would select elsewhere, or any Kepler if it says so. */
function intendedTargets(manifests: ManifestSet, monitor: Manifest): Manifest[] {
  const isForPods = monitor.kind === 'PodMonitor';
  const candidates = manifests.view(isForPods ? keplerPods : servicesOfKepler);
  const requirements = requirementsIn(monitor.spec.get('selector'));
  const words = [monitor.name, ...requirements.flatMap(({ values = [] }) => values)];
  const namesakes = words.flatMap(name => [monitor.namespace, undefined]
    .flatMap(namespace => manifests.find(isForPods ? 'DaemonSet' : 'Service', namespace, name) ?? []));
  if (namesakes.length > 0) return namesakes;
  const elsewhere = requirements.length > 0 ? candidates.select(undefined, requirements) : [];
  return elsewhere.length > 0 || !words.some(word => word.includes('kepler')) ? elsewhere : candidates.select(undefined, []);
}

function servicesOfKepler(manifests: ManifestSet): LabelIndex {
  return new LabelIndex([...manifests.view(keplerServices).keys()], service => service.get('metadata', 'labels'));
}
