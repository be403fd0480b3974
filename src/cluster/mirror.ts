import { IConstruct } from 'constructs';
import { clusterOf } from './settings';
import { Field } from '../kube/field';
import { mirrored } from '../kube/image';
import { Manifest } from '../kube/manifest';
import { containersOf, podSpecOf, WORKLOAD_KINDS } from '../kube/pods';

/** Moves each image of a manifest, those that a patch added too, to the cluster's mirror. */
export function mirrorImages(scope: IConstruct, manifest: object): void {
  const { registryMirror } = clusterOf(scope);
  if (registryMirror === undefined) return;
  for (const { holder, key, image } of imagesIn(new Manifest(manifest))) Object.assign(holder, { [key]: mirrored(image, registryMirror) });
}

/** An image, and where a manifest names it. */
interface ImageUse {
  readonly holder: object;
  readonly key: string;
  readonly image: string;
}

/** Each image that an object's pods run, or mount as a volume. */
export function imagesIn(manifest: Manifest): ImageUse[] {
  const { knownKind, spec } = manifest;
  if (knownKind === 'OpenTelemetryCollector') {
    const added = [...spec.get('initContainers').items(), ...spec.get('additionalContainers').items()];
    return imagesOf(spec, [spec, spec.get('targetAllocator'), ...added]);
  }
  if (!knownKind || !WORKLOAD_KINDS.includes(knownKind)) return [];
  const pod = podSpecOf(manifest);
  return imagesOf(pod, containersOf(pod));
}

function imagesOf(pod: Field, containers: readonly Field[]): ImageUse[] {
  const at = (holder: Field, key: string): ImageUse[] => {
    const image = holder.get(key).text;
    return image ? [{ holder: holder.value as object, key, image }] : [];
  };
  return [
    ...containers.flatMap(container => at(container, 'image')),
    ...pod.get('volumes').items().flatMap(volume => at(volume.get('image'), 'reference')),
  ];
}
