import { posix } from 'node:path';
import { Size, SizeRoundingBehavior } from 'cdk8s';
import { Receiver, refuseProp, validateProps } from '../../cluster/props';
import { nonEmpty } from '../../kube/json';
import { shortHash } from '../../kube/names';
import { Volume } from '../../kube/shapes';
import { CollectorMode } from '../model/enums';
import { quantityOf } from '../model/sizing';
import { ClaimSpec, CONFIG_FOLDER, ResourceSpec } from '../model/spec';

/** What a mount of the node's files takes. */
export interface HostPathMountOptions {
  /**
   * The folder on the node.
   *
   * @default - the path at which the container sees it
   * @pattern ^(?!.*[/]\.\.([/]|$))[/]
   * @title path that leads straight down from /
   * @fix write it like "/var/log/audit"
   */
  readonly nodePath?: string;

  /**
   * Whether the collector may write to it. It is then made where it is missing, and the collector runs as root.
   *
   * @default false
   */
  readonly writable?: boolean;
}

/** @internal */
export interface MountArguments extends HostPathMountOptions {
  /**
   * @format absolute-path
   * @pattern ^[^:]*$
   * @title path without a colon
   */
  readonly path: string;
}

/** @internal */
export interface ObjectMountArguments extends MountArguments {
  /** @format object-name */
  readonly name: string;
}

/** @internal */
export interface ClaimMountArguments extends MountArguments {
  readonly size: Size;

  /** @format object-name */
  readonly storageClassName?: string;
}

/** A folder of the collector's container. */
export class CollectorMount {
  /** The keys of a Secret as read-only files, such as certificates. */
  public static secret(path: string, secretName: string): CollectorMount {
    validateProps('CollectorMount.secret', 'ObjectMountArguments', { path, name: secretName });
    return new CollectorMount(path, { secret: { secretName } });
  }

  /** The keys of a ConfigMap as read-only files. */
  public static configMap(path: string, configMapName: string): CollectorMount {
    validateProps('CollectorMount.configMap', 'ObjectMountArguments', { path, name: configMapName });
    return new CollectorMount(path, { configMap: { name: configMapName } });
  }

  /** A writable folder that lasts as long as the pod. */
  public static emptyDir(path: string): CollectorMount {
    validateProps('CollectorMount.emptyDir', 'MountArguments', { path });
    return new CollectorMount(path, { emptyDir: {} });
  }

  /** A folder of the node. A collector whose `file_log` receiver reads from it runs as root, without capabilities. */
  public static hostPath(path: string, options: HostPathMountOptions = {}): CollectorMount {
    const { nodePath = path, writable } = validateProps('CollectorMount.hostPath', 'MountArguments', { ...options, path });
    return new CollectorMount(path, { hostPath: { path: nodePath, type: writable ? 'DirectoryOrCreate' : undefined } });
  }

  /**
   * A persistent volume for each replica of a StatefulSet, such as for a queue that outlives a restart.
   *
   * @param storageClassName by default the cluster's
   */
  public static claim(path: string, size: Size, storageClassName?: string): CollectorMount {
    const valid = validateProps('CollectorMount.claim', 'ClaimMountArguments', { path, size, storageClassName });
    const mebibytes = Math.ceil(size.toMebibytes({ rounding: SizeRoundingBehavior.NONE }));
    if (mebibytes === 0) refuseProp('CollectorMount.claim', 'size', 'is zero, but must be positive', 'write it like Size.gibibytes(1)');
    return new CollectorMount(path, undefined, {
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: quantityOf(mebibytes) } },
      storageClassName: valid.storageClassName,
    });
  }

  /** @internal */
  public readonly _path: string;

  /** @internal */
  public readonly _source?: Omit<Volume, 'name'>;

  /** @internal */
  public readonly _claim?: ClaimSpec;

  private constructor(path: string, source?: Omit<Volume, 'name'>, claim?: ClaimSpec) {
    this._path = posix.normalize(path).replace(/\/$/, '');
    this._source = source;
    this._claim = claim;
  }
}

type MountFields = Pick<ResourceSpec, 'volumes' | 'volumeMounts' | 'volumeClaimTemplates'>;

/** @internal */
export function mountFields(collector: Receiver, given: readonly CollectorMount[], mode: CollectorMode): MountFields {
  const taken = new Set([CONFIG_FOLDER]);
  const mounts = given.map(({ _path: path, _source: source, _claim: claim }, index) => {
    if (taken.has(path)) refuseProp(collector, `mounts[${index}]`, `is at ${path}, which is already mounted`, 'choose another path');
    if (claim && mode !== CollectorMode.STATEFUL_SET) {
      refuseProp(collector, `mounts[${index}]`, `is a claim, which a ${mode} cannot have`,
        'set mode to CollectorMode.STATEFUL_SET, or use CollectorMount.emptyDir()');
    }
    taken.add(path);
    const writable = claim ?? source?.emptyDir ?? source?.hostPath?.type;
    // By its path and not its position, since a claim that changed its name would lose its data.
    return { name: `mount-${shortHash(path)}`, path, source, claim, readOnly: writable ? undefined : true };
  });
  return {
    volumes: nonEmpty(mounts.flatMap(({ name, source }) => source ? [{ name, ...source }] : [])),
    volumeMounts: nonEmpty(mounts.map(({ name, path, readOnly }) => ({ name, mountPath: path, readOnly }))),
    volumeClaimTemplates: nonEmpty(mounts.flatMap(({ name, claim }) => claim ? [{ metadata: { name }, spec: claim }] : [])),
  };
}
