// HyperShift takes Tuned objects as text in ConfigMaps, which a NodePool lists. So does a NodeTuning, by their label.
import { ManifestSet } from '../../checks/engine/manifest-set';
import { InputError } from '../../document/error';
import { documentsIn } from '../../document/yaml';
import { Field } from '../../kube/field';
import { Label } from '../../kube/keys';
import { groupOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { TUNED_KEY } from '../model/node-tuning';

/** The key that the operator reads, and its deprecated twin. */
export const TUNING_KEYS = ['tuning', 'tuned'];

/** One entry of a ConfigMap that holds Tuned objects. */
export interface HostedEntry {
  readonly configMap: Manifest;
  readonly entry: Field;
  readonly tuneds: readonly Field[];

  /** Why some of its text cannot be read. */
  readonly errors: readonly InputError[];
}

export function nodePools(manifests: ManifestSet): Manifest[] {
  return manifests.all.filter(({ kind, apiVersion }) => kind === 'NodePool' && groupOf(apiVersion) === 'hypershift.openshift.io');
}

/** The ConfigMaps of the manifests that a NodePool names in one of its lists. */
export function configMapsOf(manifests: ManifestSet, pool: Manifest, list: 'tuningConfig' | 'config'): Manifest[] {
  return pool.spec.get(list).items().flatMap(item => manifests.find('ConfigMap', pool.namespace, item.get('name').text) ?? []);
}

export function hostedEntries(manifests: ManifestSet): HostedEntry[] {
  return manifests.ofKind('ConfigMap').filter(configMap => !isForNodeTuning(configMap)).flatMap(configMap => configMap.get('data').entries()
    .filter(([, { text }]) => text?.includes('tuned.openshift.io/') && /\bkind"?: *["']?Tuned\b/.test(text))
    .map(([, entry]) => ({ configMap, entry, ...read(entry) })));
}

export function nodeTuningTuneds(manifests: ManifestSet): Field[] {
  return manifests.ofKind('ConfigMap').filter(isForNodeTuning).flatMap(configMap => read(configMap.get('data', TUNED_KEY)).tuneds);
}

function isForNodeTuning(configMap: Manifest): boolean {
  return configMap.get('metadata', 'labels', Label.NODE_TUNING).exists;
}

function read(entry: Field): Pick<HostedEntry, 'tuneds' | 'errors'> {
  const tuneds: Field[] = [];
  const errors: InputError[] = [];
  try {
    for (const document of documentsIn(entry.text ?? '', { dialect: 'kubernetes' })) {
      if (document instanceof InputError) errors.push(document);
      else if (document.get('kind').text === 'Tuned') tuneds.push(entry.embed(document.value, document));
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    errors.push(error);
  }
  return { tuneds, errors };
}
