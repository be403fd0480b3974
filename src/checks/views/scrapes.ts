import { targetsOf, workloadsMeeting } from './monitors';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { containersOf, podSpecOf } from '../../kube/pods';
import { requirementsFor, requirementsIn } from '../../kube/selectors';
import { ManifestSet } from '../engine/manifest-set';

const AGENTS = ['requests', 'rightsize', 'switch-profiles'];

/** A ServiceMonitor or a PodMonitor, with what the manifests show of its targets. */
export interface Monitor {
  readonly object: Manifest;

  /** The Services or the workloads that it selects. */
  readonly targets: readonly Manifest[];

  /** Those workloads, or the ones behind those Services. */
  readonly workloads: readonly Manifest[];

  /** Kepler's own rules know more about the targets of its monitors. */
  readonly ofKepler: boolean;
}

export function monitorsIn(manifests: ManifestSet): Monitor[] {
  return manifests.ofKind('ServiceMonitor', 'PodMonitor').map(object => {
    const targets = targetsOf(manifests, object);
    const workloads = targets.flatMap(target => workloadsBehind(manifests, target));
    return { object, targets, workloads, ofKepler: workloads.some(runsKepler) };
  });
}

/** What a monitor that selects nothing is evidently meant for: its namesake, or what it would select in another namespace. */
export function intendedTarget(manifests: ManifestSet, monitor: Manifest): Manifest | undefined {
  const requirements = requirementsIn(monitor.spec.get('selector'));
  const kinds = monitor.kind === 'PodMonitor' ? ['Deployment', 'DaemonSet', 'StatefulSet'] as const : ['Service'] as const;
  const namesakes = kinds.flatMap(kind => manifests.find(kind, monitor.namespace, monitor.name) ?? []);
  // One that names its namespaces has been thought about, and its targets may be deployed elsewhere.
  const mayBeMisplaced = requirements.length > 0 && !monitor.spec.get('namespaceSelector').exists;
  const elsewhere = mayBeMisplaced ? targetsOf(manifests, monitor, [undefined]) : [];
  return [...namesakes, ...elsewhere].find(target => !workloadsBehind(manifests, target).some(runsKepler));
}

export function runsAgent(workload: Manifest): boolean {
  return containersIn(workload)
    .some(container => container.get('name').text === 'agent' && AGENTS.includes(container.get('args', 0).text ?? ''));
}

export function runsKepler(workload: Manifest): boolean {
  const programs = containersIn(workload).flatMap(container => [container.get('image').text ?? '', ...container.get('command').texts()]);
  return programs.some(program => /(^|\/)kepler([:@ ]|$)/.test(program));
}

function workloadsBehind(manifests: ManifestSet, target: Manifest): Manifest[] {
  if (target.kind !== 'Service') return [target];
  return workloadsMeeting(manifests, target.namespace, requirementsFor(target.spec.get('selector').textMap()));
}

function containersIn(workload: Manifest): Field[] {
  return containersOf(podSpecOf(workload));
}
