import { posix } from 'node:path';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { asFolder, configMapFiles, Mount, mountAt } from '../../../checks/views/containers';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';

/** A container's file system, as far as its mounts show it. */
export class Files {
  /** The ConfigMap and Secret entries that it sees, by absolute path. */
  public readonly entries = new Map<string, Field>();

  /** The volumes whose every file is among `entries`. */
  private readonly listed = new Set<string | undefined>();

  public constructor(manifests: ManifestSet, private readonly container: Field, private readonly volumes: Field) {
    for (const mount of container.get('volumeMounts').items()) {
      const { name, mountPath, subPath = '' } = mount.textMap();
      const volume = volumes.named(name);
      if (!volume || mountPath === undefined) continue;
      const { files, complete } = filesOf(manifests, volume);
      if (complete) this.listed.add(name);
      for (const [path, entry] of files) {
        const inVolume = posix.join('/', path);
        if (isWithin(inVolume, subPath)) {
          this.entries.set(posix.join('/', mountPath, posix.relative(posix.join('/', subPath), inVolume)), entry);
        }
      }
    }
  }

  public at(path: string): Field | undefined {
    return this.entries.get(posix.join('/', path));
  }

  public mountOf(path: string): Mount | undefined {
    return mountAt(this.container, this.volumes, path);
  }

  /** Whether `entries` tells all that volumes put at a path. */
  public knows(path: string): boolean {
    const mount = this.mountOf(path)?.mount;
    return mount === undefined || this.listed.has(mount.get('name').text);
  }

  /** The mounts at or below a directory. */
  public mountsWithin(directory: string): Field[] {
    return this.container.get('volumeMounts').items().filter(mount => isWithin(mount.get('mountPath').text ?? '', directory));
  }

  public isWritable(path: string): boolean {
    const found = this.mountOf(path);
    if (!found) return this.container.get('securityContext', 'readOnlyRootFilesystem').boolean !== true;
    const { mount, volume } = found;
    const isProjection = ['configMap', 'secret', 'projected', 'downwardAPI'].some(type => volume?.get(type).exists);
    return !isProjection && mount.get('readOnly').boolean !== true && volume?.get('persistentVolumeClaim', 'readOnly').boolean !== true;
  }

  /** The node's path behind one of the container's. */
  public onHost(path: string): string | undefined {
    const found = this.mountOf(path);
    const top = found?.volume?.get('hostPath', 'path').text;
    return found && top !== undefined ? posix.resolve('/', top, found.pathInVolume) : undefined;
  }

  /** Whether a path is the same file for another container of the pod. */
  public shares(other: Files, path: string): boolean {
    const [ours, theirs] = [this, other].map(files => files.mountOf(path));
    if (!ours || !theirs) return false;
    const sameVolume = ours.mount.get('name').text === theirs.mount.get('name').text && ours.pathInVolume === theirs.pathInVolume;
    return sameVolume || (this.onHost(path) !== undefined && this.onHost(path) === other.onHost(path));
  }
}

export function isWithin(path: string, directory: string): boolean {
  return asFolder(path).startsWith(asFolder(directory));
}

/** The text of a ConfigMap's or a Secret's entry. */
export function textOf(entry: Field): string {
  const isEncoded = Manifest.owning(entry)?.kind === 'Secret' && entry.parent?.key === 'data';
  return isEncoded ? Buffer.from(entry.text ?? '', 'base64').toString() : entry.scalar ?? '';
}

function filesOf(manifests: ManifestSet, volume: Field): { files: Map<string, Field>; complete: boolean } {
  const source = volume.get('secret');
  if (!source.exists) {
    const { files, absent } = configMapFiles(manifests, volume);
    const configMap = manifests.find('ConfigMap', Manifest.owning(volume)?.namespace, volume.get('configMap', 'name').text);
    return { files, complete: absent.length === 0 && configMap !== undefined && !configMap.get('binaryData').exists };
  }
  const secret = manifests.find('Secret', Manifest.owning(volume)?.namespace, source.get('secretName').text);
  const entries = ['data', 'stringData'].flatMap(section => secret?.get(section).entries() ?? []);
  const items = source.get('items').items().map(item => item.textMap());
  const pathsOf = (key: string): string[] =>
    items.length === 0 ? [key] : items.filter(item => item.key === key).map(({ path = key }) => path);
  // A controller may fill a Secret that is declared empty.
  return { files: new Map(entries.flatMap(([key, entry]) => pathsOf(key).map(path => [path, entry]))), complete: entries.length > 0 };
}
