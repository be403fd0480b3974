import { posix } from 'node:path';
import { Size, SizeRoundingBehavior } from 'cdk8s';
import { ResourceSpec } from '../model/spec';
import { optionsOf } from './factory';
import { CollectorMode } from '../model/enums';
import { shortHash } from '../../cluster/identity';
import { expectInstance } from '../../cluster/instance';
import { refuse } from '../../document/error';
import { expectList, expectSwitch, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { Volume } from '../../kube/shapes';
import { show } from '../../kube/wording';
import { expectObjectName } from '../../workload/placement';

type Claim = NonNullable<ResourceSpec['volumeClaimTemplates']>[number]['spec'];

/** Where the operator, and so the plain rendering, mounts the config. */
export const CONFIG_FOLDER = '/conf';

/** What a mount of the node's files takes. */
export interface HostPathMountOptions {
  /**
   * The folder on the node.
   *
   * @default - the path at which the container sees it
   */
  readonly nodePath?: string;

  /**
   * Whether the collector may write to it. It is then made where it is missing, and the collector runs as root.
   *
   * @default false
   */
  readonly writable?: boolean;
}

/** A folder of the collector's container. */
export class CollectorMount {
  /** The keys of a Secret as read-only files, such as certificates. */
  public static secret(path: string, secretName: string): CollectorMount {
    const given = optionsOf('CollectorMount.secret', { path, secretName }, ['path', 'secretName']);
    return new CollectorMount(given, { secret: { secretName: required(given.get('secretName'), expectObjectName, 'name the Secret') } });
  }

  /** The keys of a ConfigMap as read-only files. */
  public static configMap(path: string, configMapName: string): CollectorMount {
    const given = optionsOf('CollectorMount.configMap', { path, configMapName }, ['path', 'configMapName']);
    return new CollectorMount(given, { configMap: { name: required(given.get('configMapName'), expectObjectName, 'name the ConfigMap') } });
  }

  /** A writable folder that lasts as long as the pod. */
  public static emptyDir(path: string): CollectorMount {
    return new CollectorMount(optionsOf('CollectorMount.emptyDir', { path }, ['path']), { emptyDir: {} });
  }

  /** A folder of the node. A collector whose `file_log` receiver reads from it runs as root, without capabilities. */
  public static hostPath(path: string, options: HostPathMountOptions = {}): CollectorMount {
    const given = optionsOf('CollectorMount.hostPath', { path, ...options }, ['path', 'nodePath', 'writable']);
    const nodePath = expectText(given.get('nodePath')) ?? path;
    if (given.get('nodePath').exists && (!nodePath.startsWith('/') || nodePath.split('/').includes('..'))) {
      refuse(given.get('nodePath'), `is ${show(nodePath)}, but must lead straight down from /`, 'write it like "/var/log/audit"');
    }
    return new CollectorMount(given, { hostPath: { path: nodePath, type: expectSwitch(given.get('writable')) ? 'DirectoryOrCreate' : undefined } });
  }

  /**
   * A persistent volume for each replica of a StatefulSet, such as for a queue that outlives a restart.
   *
   * @param storageClassName by default the cluster's
   */
  public static claim(path: string, size: Size, storageClassName?: string): CollectorMount {
    const given = optionsOf('CollectorMount.claim', { path, size, storageClassName }, ['path', 'size', 'storageClassName']);
    const mebibytes = Math.ceil(expectInstance(given.get('size'), Size).toMebibytes({ rounding: SizeRoundingBehavior.NONE }));
    if (mebibytes === 0) refuse(given.get('size'), 'is zero, but must be positive', 'write it like Size.gibibytes(1)');
    return new CollectorMount(given, undefined, {
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: mebibytes % 1024 === 0 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi` } },
      storageClassName: expectObjectName(given.get('storageClassName')),
    });
  }

  /** @internal */
  public readonly _path: string;

  /** @internal */
  public readonly _source?: Omit<Volume, 'name'>;

  /** @internal */
  public readonly _claim?: Claim;

  private constructor(given: Field, source?: Omit<Volume, 'name'>, claim?: Claim) {
    const path = required(given.get('path'), expectText, 'say where the container sees it');
    if (!/^\/[^:\0]+$/.test(posix.normalize(path))) {
      refuse(given.get('path'), `is ${show(path)}, but must be a folder below /`, 'write it like "/etc/tls"');
    }
    this._path = posix.normalize(path).replace(/\/$/, '');
    this._source = source;
    this._claim = claim;
  }
}

/** The fields of a spec for a list of `CollectorMount`. */
export function expectMounts(field: Field, mode: CollectorMode): Pick<ResourceSpec, 'volumes' | 'volumeMounts' | 'volumeClaimTemplates'> {
  const taken = new Set([CONFIG_FOLDER]);
  const mounts = (expectList(field) ?? []).map(item => {
    const { _path: path, _source: source, _claim: claim } = expectInstance(item, CollectorMount);
    if (taken.has(path)) refuse(item, `is at ${path}, which is already mounted`, 'choose another path');
    if (claim && mode !== CollectorMode.STATEFUL_SET) {
      refuse(item, `is a claim, which a ${mode} cannot have`, 'set mode to CollectorMode.STATEFUL_SET, or use CollectorMount.emptyDir()');
    }
    taken.add(path);
    // By its path and not its position, since a claim that changed its name would lose its data.
    return { name: `mount-${shortHash(path)}`, path, source, claim };
  });
  return {
    volumes: nonEmpty(mounts.flatMap(({ name, source }) => (source ? [{ name, ...source }] : []))),
    volumeMounts: nonEmpty(
      mounts.map(({ name, path, source }) => ({ name, mountPath: path, readOnly: source && !source.emptyDir && !source.hostPath?.type ? true : undefined })),
    ),
    volumeClaimTemplates: nonEmpty(mounts.flatMap(({ name, claim }) => (claim ? [{ metadata: { name }, spec: claim }] : []))),
  };
}
