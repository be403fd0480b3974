import { refuse } from './error';
import { expectMap, expectText, required } from './expect';
import { Field } from '../kube/field';
import { isRecord, nonEmpty } from '../kube/json';
import { Manifest } from '../kube/manifest';
import { nearest, show } from '../kube/wording';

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

/** A document that must be a Kubernetes object. `fixIfMissing` is for one without an `apiVersion` or a `kind`. */
export function expectManifest(document: Field, fixIfMissing: string): Manifest {
  expectMap(document);
  const [apiVersion, kind] = ['apiVersion', 'kind'].map(key => {
    const misspelt = document.get(key).declared ? undefined : nearest(key, document.keys());
    if (misspelt !== undefined) refuse(document.get(misspelt), 'is not a known field', `did you mean ${show(key)}?`);
    return required(document.get(key), expectText, fixIfMissing);
  });
  if (!/^([^/]+\/)?[^/]+$/.test(apiVersion)) {
    refuse(document.get('apiVersion'), `is ${show(apiVersion)}, which is not one`, 'write it like "apps/v1"');
  }
  if (!/^[a-zA-Z][-a-zA-Z0-9]*$/.test(kind)) {
    refuse(document.get('kind'), `is ${show(kind)}, which is not one`, 'use ASCII letters and digits, as in "ConfigMap"');
  }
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
