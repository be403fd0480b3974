import { CollectorMode } from './enums';
import { Component, ofType } from './facts/components';
import { hasExpansion } from './facts/expansion';
import { isWithin, logPatternsOf, POD_LOGS } from './facts/node-paths';
import { ResourceSpec, CollectorContext } from './spec';
import { sortedEntries } from '../../kube/json';
import { shortHash } from '../../kube/names';
import { Volume, VolumeMount } from '../../kube/shapes';

export const CHECKPOINTS = '/var/lib/otelcol';

/** On a DaemonSet, a path below these can only mean the node's. */
const NODE_LOGS = ['/var/log', '/var/lib/docker/containers'];

/** A volume, and where the container sees it. */
export interface Mount {
  readonly volume: Volume;
  readonly mount: VolumeMount;
}

/** What a collector needs of its node's files. */
export interface HostAccess {
  /** Those that its spec does not have yet. */
  readonly mounts: readonly Mount[];
  readonly mountsHost: boolean;

  /** Only root may read a node's logs, or write to a folder that the kubelet makes. */
  readonly needsRoot: boolean;
}

/** The folders of the node that some components use. A mount that the spec has takes the place of ours. */
export function hostAccessOf(context: CollectorContext, spec: ResourceSpec, components: readonly Component[]): HostAccess {
  const own = (spec.volumeMounts ?? []).map((mount): Mount =>
    ({ mount, volume: spec.volumes?.find(({ name }) => name === mount.name) ?? { name: mount.name } }));
  const logs = ofType(components, 'receivers', 'file_log').flatMap(logPatternsOf).map(({ folder }) => folder);
  const wanted = context.mode === CollectorMode.DAEMON_SET
    ? [...logMounts(logs), ...rootMounts(components), ...checkpointMounts(context, components)]
    : [];
  const missing = wanted.filter(({ mount }) => !own.some(other => overlap(mount, other.mount)));
  const mounts = sortedEntries(Object.fromEntries(missing.map(each => [each.volume.name, each]))).map(([, each]) => each);

  const isRead = ({ mount }: Mount): boolean => logs.some(folder => overlap(mount, { name: '', mountPath: folder }));
  // A file's own mounts stay as its author set them up.
  const onHost = [...mounts, ...own.filter(each => each.volume.hostPath && (!context.imported || isRead(each)))];
  return { mounts, mountsHost: onHost.length > 0, needsRoot: onHost.some(each => isRead(each) || !each.mount.readOnly) };
}

function overlap({ mountPath: left }: VolumeMount, { mountPath: right }: VolumeMount): boolean {
  return isWithin(left, right) || isWithin(right, left);
}

function logMounts(folders: readonly string[]): Mount[] {
  const onNode = folders.filter(folder => NODE_LOGS.some(logs => isWithin(folder, logs)))
    // That folder holds only links to the other.
    .flatMap(folder => folder === '/var/log/containers' ? [folder, POD_LOGS] : [folder]);
  return onNode.filter(path => !onNode.some(other => other !== path && isWithin(path, other))).map(path => {
    const name = path === POD_LOGS ? 'pod-logs' : `logs-${shortHash(path)}`;
    return { volume: { name, hostPath: { path } }, mount: { name, mountPath: path, readOnly: true } };
  });
}

function rootMounts(components: readonly Component[]): Mount[] {
  const name = 'host-root';
  return ofType(components, 'receivers', 'host_metrics').map(({ body }) => body.get('root_path').text).filter(isFolder).map(mountPath => ({
    volume: { name, hostPath: { path: '/' } },
    mount: { name, mountPath, readOnly: true, mountPropagation: 'HostToContainer' },
  }));
}

/** A store is locked by its process, so each has a folder of its own on the node. */
function checkpointMounts({ namespace, name: collector }: CollectorContext, components: readonly Component[]): Mount[] {
  const ids = new Set(ofType(components, 'receivers', 'file_log').map(({ body }) => body.get('storage').text));
  const stores = ofType(components, 'extensions', 'file_storage').filter(({ id }) => ids.has(id));
  return stores.map(({ body }) => body.get('directory').text ?? `${CHECKPOINTS}/file_storage`).filter(isFolder).map(mountPath => {
    const suffix = mountPath === CHECKPOINTS ? '' : `-${shortHash(mountPath)}`;
    const path = `${CHECKPOINTS}/${namespace === undefined ? '' : `${namespace}.`}${collector}${suffix}`;
    const name = `checkpoints${suffix}`;
    return { volume: { name, hostPath: { path, type: 'DirectoryOrCreate' } }, mount: { name, mountPath } };
  });
}

function isFolder(path: string | undefined): path is string {
  return path !== undefined && /^\/./.test(path) && !hasExpansion(path);
}
