import { runningContainers, ScaledPods } from '../../../autoscaling/scaled-pods';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { defaultLimit, defaultRequest } from '../../../checks/views/limit-ranges';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { OPERATOR_CONTAINER, operatorNames, operatorSelector } from '../../../kube/otel-operator';
import { isNativeSidecar, limitOf, podTemplateOf, requestOf } from '../../../kube/pods';
import { parseQuantity } from '../../../kube/quantity';
import { Resource, RESOURCES } from '../../model/policy';
import { QosClass, qosClassOf, Size } from '../../model/qos';
import { workloadReference } from '../../model/workload-reference';

/** The pods of a workload, or those that the operator makes of a collector. */
export interface Workload extends ScaledPods {
  /** `Kind/name` of their top owner, as the agent finds it. */
  readonly reference: string;
  readonly labels: Field;

  /** What has their `nodeSelector` and `affinity`. */
  readonly placement: Field;

  /** The init containers that run to completion. They count towards the QoS class, but are never resized. */
  readonly starters: readonly Field[];
}

/** The workloads that users define, without what controllers made of them, as an export from a cluster holds it. */
export function workloadsIn(manifests: ManifestSet): readonly Workload[] {
  return manifests.view(readWorkloads);
}

/** A container's size once it is admitted, in cores or bytes. */
export function declaredSize(manifests: ManifestSet, namespace: string, container: Field, resource: Resource): Size {
  return {
    request: (requestOf(container, resource) ?? defaultRequest(manifests, namespace, resource)) || undefined,
    limit: (limitOf(container, resource) ?? defaultLimit(manifests, namespace, resource)) || undefined,
  };
}

/** Unset where pod-level resources decide it, or a quantity cannot be read. */
export function qosOf(manifests: ManifestSet, namespace: string, workload: Workload): QosClass | undefined {
  const containers = [...workload.containers.map(({ at }) => at), ...workload.starters];
  if (containers.length === 0 || hasPodLevelResources(workload) || containers.some(hasUnreadableSize)) return undefined;
  return qosClassOf(containers.flatMap(container => RESOURCES.map(resource => declaredSize(manifests, namespace, container, resource))));
}

export function hasPodLevelResources({ podSpec }: Workload): boolean {
  return ['requests', 'limits'].some(side => podSpec?.get('resources', side).keys().length);
}

/** Such as `${MEMORY}`, which Flux replaces later. */
function hasUnreadableSize(container: Field): boolean {
  const quantities = ['requests', 'limits'].flatMap(side => RESOURCES.map(resource => container.get('resources', side, resource)));
  return quantities.some(({ exists, value }) => exists && parseQuantity(value) === undefined);
}

function readWorkloads(manifests: ManifestSet): Workload[] {
  return [...manifests.workloads(), ...manifests.ofKind('OpenTelemetryCollector')]
    .filter(owner => !owner.get('metadata', 'ownerReferences').items().some(each => each.get('controller').boolean))
    .flatMap(owner => {
      const reference = workloadReference(owner);
      if (reference === undefined) return [];
      return [{ owner, reference, ...owner.knownKind === 'OpenTelemetryCollector' ? collectorPods(owner) : templatePods(owner) }];
    });
}

function templatePods(owner: Manifest): Omit<Workload, 'owner' | 'reference'> {
  const [metadata, podSpec] = ['metadata', 'spec'].map(key => podTemplateOf(owner).get(key));
  return {
    labels: metadata.get('labels'),
    podSpec,
    placement: podSpec,
    podMetadata: [metadata.get('labels'), metadata.get('annotations')],
    containers: runningContainers(podSpec.get('containers'), podSpec.get('initContainers')),
    starters: startersOf(podSpec),
  };
}

function collectorPods(owner: Manifest): Omit<Workload, 'owner' | 'reference'> {
  const { spec, name, namespace = 'default' } = owner;
  const labels = owner.get('metadata', 'labels');
  const others = runningContainers(spec.get('additionalContainers'), spec.get('initContainers'));
  return {
    labels: Field.of({ 'app.kubernetes.io/name': operatorNames(name).workload, ...labels.textMap(), ...operatorSelector(namespace, name) }),
    placement: spec,
    podMetadata: [labels, spec.get('podAnnotations'), owner.get('metadata', 'annotations')],
    containers: [{ name: OPERATOR_CONTAINER, at: spec }, ...others],
    starters: startersOf(spec),
  };
}

function startersOf(spec: Field): Field[] {
  return spec.get('initContainers').items().filter(container => !isNativeSidecar(container));
}
