import { Duration } from 'cdk8s';
import { ResourceProps } from '../cluster/identity';
import { WorkloadOptions } from '../workload/options';

/** What a `RightSizer` does to the pods under a policy. */
export enum SizingMode {
  /** Changes nothing, and exports the sizes that it would set. */
  RECOMMEND = 'recommend',

  /** For Burstable pods: the memory request follows the peak working set plus headroom, and the CPU request the average. Limits stay. */
  REQUESTS = 'requests',

  /** Also moves limits: that of memory by pressure, and that of CPU by the average. */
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
   * The quantity below which nothing is lowered.
   *
   * @default '50M'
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
   * The quantity below which nothing is lowered.
   *
   * @default '80m'
   */
  readonly min?: string;

  /**
   * The quantity above which nothing is raised.
   *
   * @default - twice the size that the workload's template declares
   */
  readonly max?: string;

  /**
   * The share of its size that a container should use on average.
   *
   * @default 0.8
   */
  readonly targetAverage?: number;

  /**
   * The time over which use is averaged, in whole seconds.
   *
   * @default Duration.seconds(6)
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
   * @default 0.25
   */
  readonly headroom?: number;

  /**
   * Whether to push out cold page cache, so that a memory limit can fall below it.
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
  /** Their namespaces. The agent gets rights in each, so each must exist. */
  readonly namespaces: string[];

  /**
   * Labels that a pod must all have.
   *
   * @default - every pod of the namespaces
   */
  readonly labels?: Record<string, string>;
}

/** Settings of `RightSizer`. */
export interface RightSizerProps extends ResourceProps, WorkloadOptions {
  /**
   * How many resizes the agent of one node may request in a minute.
   *
   * @default 30
   */
  readonly resizesPerMinute?: number;

  /**
   * Whether to emit the agent's Namespace, with the Pod Security labels that admit its pods.
   *
   * @default false - it must exist, and allow the `privileged` level
   */
  readonly createNamespace?: boolean;
}
