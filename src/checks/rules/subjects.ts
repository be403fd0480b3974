import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { containersOf, podSpecOf, podTemplateOf, WORKLOAD_KINDS } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { ManifestSet } from '../engine/manifest-set';

/** The pods of a workload, or those that the operator makes of a collector. */
export interface Pod {
  readonly owner: Manifest;
  readonly spec: Field;
  readonly containers: readonly Field[];

  /** A collector's `spec`, which also holds the fields of its main container. */
  readonly collector?: Field;
}

export function podsIn(manifests: ManifestSet): Pod[] {
  return manifests.view(pods);
}

/** A pod's containers and, for a collector, the main one too. */
export function everyContainer({ collector, containers }: Pod): readonly Field[] {
  return collector ? [collector, ...containers] : containers;
}

/** An object's own metadata, and that of its pod template. */
export function metadataOf(manifest: Manifest): Field[] {
  const hasTemplate = manifest.knownKind !== 'Pod' && WORKLOAD_KINDS.some(kind => kind === manifest.knownKind);
  return [manifest.get('metadata'), ...hasTemplate ? [podTemplateOf(manifest).get('metadata')] : []];
}

/** The objects of kinds that we know. Others may not even be meant for Kubernetes. */
export function knownObjects(manifests: ManifestSet): Manifest[] {
  return manifests.all.filter(manifest => manifest.knownKind);
}

/** Flux and envsubst replace `${NAME}` before the API server sees it, so a value that holds one proves nothing. */
export function unlessSubstituted(problem: Violation): Violation {
  return /\$\{\w/.test(problem.at.text ?? '') ? { ...problem, unproven: true } : problem;
}

function pods(manifests: ManifestSet): Pod[] {
  return [
    ...manifests.workloads().map(owner => ({ owner, spec: podSpecOf(owner), containers: containersOf(podSpecOf(owner)) })),
    ...manifests.ofKind('OpenTelemetryCollector').map(owner => ({
      owner,
      spec: owner.spec,
      collector: owner.spec,
      containers: ['initContainers', 'additionalContainers'].flatMap(list => owner.spec.get(list).items()),
    })),
  ];
}
