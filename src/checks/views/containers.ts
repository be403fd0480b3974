import { posix } from 'node:path';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { Reference } from '../../kube/violation';
import { ManifestSet } from '../engine/manifest-set';

/** A container's variables, as far as the manifests show them. */
export interface Environment {
  /** The field that gives each variable: its text where that is known, and otherwise its `valueFrom` or Secret entry. */
  readonly variables: ReadonlyMap<string, Variable>;

  /** `envFrom` sources that the manifests do not hold. They may set anything. */
  readonly unknownSources: readonly Reference[];
}

export interface Variable {
  readonly at: Field;

  /** Unset when only the cluster knows it. */
  readonly value?: string;
}

/** A volume where a container sees it. */
export interface Mount {
  readonly mount: Field;

  /** Unset when the pod does not declare it. */
  readonly volume?: Field;

  /** The path asked for, from the top of the volume. */
  readonly pathInVolume: string;
}

/** Reads `env` and `envFrom` of a container, or of anything with those fields. */
export function environmentOf(manifests: ManifestSet, container: Field): Environment {
  const namespace = Manifest.owning(container)?.namespace;
  const variables = new Map<string, Variable>();
  const unknownSources: Reference[] = [];

  for (const source of container.get('envFrom').items()) {
    const kind = source.get('secretRef').exists ? 'Secret' : 'ConfigMap';
    const name = source.get(kind === 'Secret' ? 'secretRef' : 'configMapRef', 'name').text ?? '';
    const object = manifests.find(kind, namespace, name);
    if (!object) unknownSources.push({ kind, name });
    for (const [key, at] of ['data', 'stringData'].flatMap(section => object?.get(section).entries() ?? [])) {
      variables.set(`${source.get('prefix').text ?? ''}${key}`, { at, value: kind === 'Secret' ? undefined : at.scalar });
    }
  }
  for (const variable of container.get('env').items()) {
    variables.set(variable.get('name').text ?? '', variableOf(manifests, namespace, variable));
  }
  return { variables, unknownSources };
}

function variableOf(manifests: ManifestSet, namespace: string | undefined, variable: Field): Variable {
  const source = variable.get('valueFrom');
  if (!source.exists) {
    const at = variable.get('value');
    return { at, value: at.scalar?.includes('$(') ? undefined : at.scalar ?? '' };
  }
  const { name, key = '' } = source.get('configMapKeyRef').textMap();
  const entry = manifests.find('ConfigMap', namespace, name)?.get('data', key);
  return entry?.exists ? { at: entry, value: entry.scalar } : { at: source };
}

/** The mount that holds a path of a container. `volumes` is its pod's list. */
export function mountAt(container: Field, volumes: Field, path: string): Mount | undefined {
  const wanted = asFolder(path);
  const [nearest] = container.get('volumeMounts').items()
    .map(mount => ({ mount, folder: asFolder(mount.get('mountPath').text ?? '\0') }))
    .filter(({ folder }) => wanted.startsWith(folder))
    .sort((left, right) => right.folder.length - left.folder.length);
  if (!nearest) return undefined;
  const { mount, folder } = nearest;
  const pathInVolume = [mount.get('subPath').text, wanted.slice(folder.length, -1)].filter(part => part).join('/');
  return { mount, volume: volumes.named(mount.get('name').text), pathInVolume };
}

/** A path in its shortest form, with a slash at each end. Most are nearly there, and need not be taken apart. */
export function asFolder(path: string): string {
  return /^(?:\/[^./][^/]*)+$/.test(path) ? `${path}/` : posix.join('/', path, '/');
}

/** The files that ConfigMaps give a volume, by path, and the ConfigMaps of it that the manifests do not hold. */
export function configMapFiles(manifests: ManifestSet, volume: Field): { files: Map<string, Field>; absent: Reference[] } {
  const projected = volume.get('projected', 'sources').items().map(source => source.get('configMap'));
  const files = new Map<string, Field>();
  const absent: Reference[] = [];

  for (const source of [volume.get('configMap'), ...projected].filter(({ exists }) => exists)) {
    const name = source.get('name').text ?? '';
    const data = manifests.find('ConfigMap', Manifest.owning(volume)?.namespace, name)?.get('data');
    if (!data) {
      if (source.get('optional').boolean !== true) absent.push({ kind: 'ConfigMap', name });
      continue;
    }
    const items = source.get('items').items().map(item => item.textMap());
    for (const { key, path } of items.length > 0 ? items : data.keys().map(each => ({ key: each, path: each }))) {
      if (data.get(key ?? '').exists) files.set(posix.normalize(path ?? key), data.get(key));
    }
  }
  return { files, absent };
}
