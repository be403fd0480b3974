import { keplerWorkloads, Program, programsOf } from './program';
import { LabelIndex } from '../../../checks/engine/label-index';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Manifest } from '../../../kube/manifest';
import { podTemplateOf } from '../../../kube/pods';
import { requirementsFor } from '../../../kube/selectors';

/** Kepler's workloads, by the labels of their pods. */
export function keplerPods(manifests: ManifestSet): LabelIndex {
  return new LabelIndex(keplerWorkloads(manifests), workload => podTemplateOf(workload).get('metadata', 'labels'));
}

/** Each Service that selects pods of Kepler's, with their programs. */
export function keplerServices(manifests: ManifestSet): Map<Manifest, Program[]> {
  if (keplerWorkloads(manifests).length === 0) return new Map();
  return new Map(manifests.ofKind('Service').flatMap(service => {
    const requirements = requirementsFor(service.spec.get('selector').textMap());
    const workloads = requirements.length === 0 ? [] : manifests.view(keplerPods).select(service.namespace, requirements);
    return workloads.length === 0 ? [] : [[service, workloads.flatMap(workload => programsOf(manifests, workload))]];
  }));
}

export function isHeadless(service: Manifest): boolean {
  return service.spec.get('clusterIP').text === 'None';
}
