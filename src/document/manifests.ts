import { refuse } from './error';
import { validateDocument } from './validate';
import { Field } from '../kube/field';
import { isRecord, nonEmpty } from '../kube/json';
import { Manifest } from '../kube/manifest';

const SERVER_SET_METADATA = [
  'creationTimestamp', 'deletionGracePeriodSeconds', 'deletionTimestamp', 'generation', 'managedFields',
  'resourceVersion', 'selfLink', 'uid',
];
const SERVER_SET_ANNOTATIONS = ['kubectl.kubernetes.io/last-applied-configuration', 'deployment.kubernetes.io/revision'];

/** The documents, with each `kind: List` and each top-level list replaced by its items. */
export function unlisted(documents: readonly Field[]): Field[] {
  return documents.flatMap(document => {
    if (document.isList) return unlisted(document.items());
    const isList = document.get('kind').text?.endsWith('List') && document.get('items').declared;
    if (isList) return unlisted(document.get('items').items());
    return document.exists && (!document.isMap || document.keys().length > 0) ? [document] : [];
  });
}

/** The Kubernetes objects among the documents. */
export function manifestsIn(documents: readonly Field[]): Manifest[] {
  return unlisted(documents).flatMap(document => Manifest.at(document) ?? []);
}

/** @extensible */
export interface TypeMeta {
  /**
   * @pattern ^([^/]+/)?[^/]+$
   * @title group and version
   * @fix write it like "apps/v1"
   */
  readonly apiVersion?: string;

  /**
   * @pattern ^[a-zA-Z][-a-zA-Z0-9]*$
   * @title kind
   * @fix use ASCII letters and digits, as in "ConfigMap"
   */
  readonly kind?: string;
}

/** A document that must be a Kubernetes object. `fixIfMissing` is for one without an `apiVersion` or a `kind`. */
export function manifestAt(document: Field, fixIfMissing: string): Manifest {
  const typeMeta = validateDocument(document, 'TypeMeta');
  for (const key of ['apiVersion', 'kind'] as const) if (!typeMeta[key]) refuse(document.get(key), 'is missing', fixIfMissing);
  return new Manifest(document.value, document);
}

/** The object as its author would write it: without the status and the metadata that a cluster adds. */
export function withoutServerFields(manifest: Manifest): Manifest {
  const metadata = manifest.get('metadata');
  const exported = metadata.get('uid').exists;
  const object = without(manifest, ['status']);
  if (metadata.isMap) {
    // An exported owner's uid means nothing on another cluster, where the garbage collector would delete the object.
    const kept = without(metadata, [...SERVER_SET_METADATA, ...exported ? ['ownerReferences'] : []]);
    if (isRecord(kept.annotations)) kept.annotations = nonEmpty(without(metadata.get('annotations'), SERVER_SET_ANNOTATIONS));
    object.metadata = kept;
  }
  if (exported && manifest.knownKind === 'Service' && manifest.spec.get('clusterIP').text !== 'None') {
    object.spec = without(manifest.spec, ['clusterIP', 'clusterIPs']);
  }
  return new Manifest(object, manifest);
}

/** A copy of a map without some keys. */
export function without(map: Field, keys: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(map.entries().filter(([key]) => !keys.includes(key)).map(([key, { value }]) => [key, value]));
}
