import { Duration } from 'cdk8s';
import { ResourceProps } from '../cluster/identity';
import { WorkloadOptions } from '../workload/options';

/** What a `RightSizer` does to the pods under a policy. */
export enum SizingMode {
  /** Changes nothing, and exports sizes to declare once it has a week's history. */
  RECOMMEND = 'recommend',

  /** For Burstable pods: the memory request follows the week's peak, and the CPU request that of the last two hours. Limits stay. */
  REQUESTS = 'requests',

  /** Also raises limits that are too tight. A limit falls below the declared one only where its `min` is set. */
  REQUESTS_AND_LIMITS = 'requests-and-limits',

  /** Returns the pods to their declared size, before uninstalling. */
  RESTORE = 'restore',
}

/** A resource that can be resized in place. */
export enum SizedResource {
  /** The memory request and limit. */
  MEMORY = 'memory',

  /** The CPU request and limit. */
  CPU = 'cpu',
}

/** How memory is sized. */
export interface MemorySizing {
  /**
   * The quantity below which nothing is lowered. In `REQUESTS_AND_LIMITS`, setting it lets the limit fall that far, and a burst past
   * a lowered limit is OOM-killed.
   *
   * @default - '50M' for the request, and the declared size for the limit
   */
  readonly min?: string;

  /**
   * The quantity above which nothing is raised.
   *
   * @default - twice the size that the workload's template declares
   */
  readonly max?: string;

  /**
   * How long a container may wait for memory in one interval, in microseconds. More raises its limit, and less lowers it.
   *
   * @default 10000
   */
  readonly targetPressureMicros?: number;

  /**
   * The time between two steps, in whole seconds.
   *
   * @default Duration.seconds(10)
   * @minimum 1000
   * @maximum 3600000
   */
  readonly interval?: Duration;

  /**
   * The largest step up, as a fraction of the size.
   *
   * @default 0.5
   */
  readonly maxIncrease?: number;

  /**
   * The largest step down, as a fraction of the size.
   *
   * @default 0.02
   */
  readonly maxDecrease?: number;

  /**
   * The largest step up is taken at this many times the target pressure.
   *
   * @default 20
   */
  readonly increaseCoefficient?: number;

  /**
   * The largest step down is taken at the target pressure divided by this.
   *
   * @default 10
   */
  readonly decreaseCoefficient?: number;
}

/** How CPU is sized. */
export interface CpuSizing {
  /**
   * The quantity below which nothing is lowered. In `REQUESTS_AND_LIMITS`, setting it lets the limit fall that far.
   *
   * @default - '80m' for the request, and the declared size for the limit
   */
  readonly min?: string;

  /**
   * The quantity above which nothing is raised.
   *
   * @default - twice the size that the workload's template declares
   */
  readonly max?: string;

  /**
   * The share of its size that a container should use when it is busiest.
   *
   * @default - 0.8 of the limit, and 0.91 of the request
   */
  readonly targetAverage?: number;

  /**
   * The time over which use is averaged for the limit, in whole seconds.
   *
   * @default Duration.seconds(6)
   * @minimum 1000
   * @maximum 3600000
   */
  readonly interval?: Duration;

  /**
   * The largest step up, as a fraction of the size.
   *
   * @default 0.5
   */
  readonly maxIncrease?: number;

  /**
   * The largest step down, as a fraction of the size.
   *
   * @default 0.1
   */
  readonly maxDecrease?: number;

  /**
   * How sharply the step up grows with use above the target.
   *
   * @default 6
   */
  readonly coefficient?: number;
}

/** How a container is sized. */
export interface ContainerSizing {
  /**
   * What may be resized. Leave out a resource on whose utilization an autoscaler scales.
   *
   * @default - memory and CPU
   */
  readonly resources?: SizedResource[];

  /**
   * The memory kept free above the peak, as a fraction of it.
   *
   * @default - 0.25 for the limit, and 0.15 for the request
   */
  readonly headroom?: number;

  /**
   * How long a workload must have been watched, within the last week, before a request falls or a size is recommended.
   *
   * @default - a day for resizing, and six days for recommending
   * @minimum 300000
   * @maximum 604800000
   */
  readonly minHistory?: Duration;

  /**
   * Whether to push out cold page cache, so that a memory limit can fall below it. It needs `memory.min`.
   * The agent then runs as root, with the host's cgroups mounted writable.
   *
   * @default false - a limit stays above all that the container holds, its page cache included
   */
  readonly reclaim?: boolean;

  /**
   * The bounds and steps of memory.
   *
   * @default - see `MemorySizing`
   */
  readonly memory?: MemorySizing;

  /**
   * The bounds and steps of CPU.
   *
   * @default - see `CpuSizing`
   */
  readonly cpu?: CpuSizing;
}

/** How the containers of some pods are sized. */
export interface SizingPolicy extends ContainerSizing {
  /** What is changed. Begin with `RECOMMEND`. */
  readonly mode: SizingMode;

  /**
   * Settings for single containers, by name. Each setting replaces only that of the policy.
   *
   * @default - every container has the policy's settings
   */
  readonly containers?: Record<string, ContainerSizing>;

  /**
   * The names of containers to leave alone.
   *
   * @default - none
   */
  readonly excludeContainers?: string[];
}

/** Pods, by where they are and how they are labelled. */
export interface PodSelection {
  /**
   * Their namespaces. The agent gets rights in each, so each must exist.
   *
   * @minItems 1
   * @format namespace
   */
  readonly namespaces: string[];

  /**
   * Labels that a pod must all have.
   *
   * @default - every pod of the namespaces
   * @keyFormat label-key
   * @format label-value
   */
  readonly labels?: Record<string, string>;
}

/** Settings of `RightSizer`. */
export interface RightSizerProps extends ResourceProps, WorkloadOptions {
  /**
   * How many resizes the agent of one node may request in a minute.
   *
   * @default 30
   * @integer
   * @minimum 1
   * @maximum 600
   */
  readonly resizesPerMinute?: number;

  /**
   * Whether to emit the agent's Namespace, with the Pod Security labels that admit its pods.
   *
   * @default false - it must exist, and allow the `privileged` level
   */
  readonly createNamespace?: boolean;
}

/** The arguments of `manage` and `manageSelected`, for their validation. */
export interface SizingArguments {
  readonly policy: SizingPolicy;
  readonly selection?: PodSelection;
}
