import { Duration, Size } from 'cdk8s';
import { validateProps } from '../../cluster/props';
import { ContainerOptions, WorkloadOptions } from '../../workload/options';

/** The image that holds the estimator, the model server and the online trainer. */
export interface KeplerModelImageOptions {
  /**
   * An image of kepler-model-server 0.7.12.
   *
   * @default - the stock image
   */
  readonly image?: string;

  /**
   * The values of `kubernetes.io/arch` for which `image` is built. The stock image exists for amd64 only.
   *
   * @default ['amd64']
   * @minItems 1
   * @pattern ^(amd64|arm64|arm|ppc64le|s390x|riscv64)$
   */
  readonly architectures?: string[];
}

/** The model server. */
export interface KeplerModelServerOptions extends KeplerModelImageOptions, WorkloadOptions {
  /**
   * Whether to deploy it.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * What it downloads at every start: names of pipelines, URLs of their zip files, or `*` for `ec2-0.7.11` and `specpower-0.7.11`.
   *
   * @default ['*']
   * @minItems 1
   */
  readonly pipelines?: string[];

  /**
   * The folder that holds `<name>.zip` for each pipeline that is given by name.
   *
   * @default - kepler-model-db on GitHub
   */
  readonly pipelinesBaseUrl?: string;

  /**
   * Where it keeps the models.
   *
   * @default KeplerModelStorage.ephemeral()
   */
  readonly storage?: KeplerModelStorage;

  /**
   * Trains models from the metrics in Prometheus. Upstream's trainer appears to be broken, so this gives a warning.
   *
   * @default - no trainer
   */
  readonly onlineTrainer?: KeplerOnlineTrainerOptions;
}

/** The online trainer, a second container of the model server. */
export interface KeplerOnlineTrainerOptions extends ContainerOptions {
  /** The Prometheus that scrapes the collectors. */
  readonly prometheusUrl: string;

  /**
   * Whether to accept any certificate from Prometheus.
   *
   * @default false
   */
  readonly insecureSkipVerify?: boolean;

  /**
   * The resolution of its queries, in whole seconds.
   *
   * @default Duration.seconds(3)
   * @minimum 1000
   */
  readonly queryStep?: Duration;

  /**
   * The pause between rounds of training, in whole seconds.
   *
   * @default Duration.minutes(5)
   * @minimum 1000
   */
  readonly samplingInterval?: Duration;
}

export interface KeplerStorageSpec {
  /** @format absolute-path */
  readonly hostPath?: string;

  /** @format object-name */
  readonly claimName?: string;
  readonly size?: Size;

  /** @format object-name */
  readonly storageClassName?: string;
}

/** Where the model server keeps its models. It downloads its pipelines again at every start, so only trained models need to last. */
export class KeplerModelStorage {
  // An argument that plain JavaScript leaves undefined becomes '', which is refused instead of meaning ephemeral.

  /** A folder that lasts as long as the pod. */
  public static ephemeral(): KeplerModelStorage {
    return new KeplerModelStorage({});
  }

  /** A folder of the node. The kubelet creates it for root, so the server then runs as root. */
  public static hostPath(path: string): KeplerModelStorage {
    return new KeplerModelStorage({ hostPath: path ?? '' });
  }

  /** A PersistentVolumeClaim that you made. */
  public static existingClaim(claimName: string): KeplerModelStorage {
    return new KeplerModelStorage({ claimName: claimName ?? '' });
  }

  /**
   * A PersistentVolumeClaim that the construct emits.
   *
   * @param size how much to request
   * @param storageClassName by default, the cluster's default class
   */
  public static newClaim(size: Size, storageClassName?: string): KeplerModelStorage {
    return new KeplerModelStorage({ size: size ?? '', storageClassName });
  }

  /** @internal */
  public readonly _spec: KeplerStorageSpec;

  private constructor(spec: KeplerStorageSpec) {
    this._spec = validateProps('KeplerModelStorage', 'KeplerStorageSpec', spec);
  }
}
