import { History } from './history';
import { ContainerPolicy, Resource } from '../../../src/rightsizing/model/policy';
import { Size } from '../../../src/rightsizing/model/qos';

// Memory is in bytes, CPU in millicores, and times in seconds since the epoch. Whatever could not be read is left out, never zero.

export type Sizes = Readonly<Record<Resource, Size>>;

/** One reading of a cgroup's files. */
export interface Sample {
  /** `memory.current` */
  readonly currentBytes?: number;

  /** `memory.peak`, from Linux 5.19 on. */
  readonly peakBytes?: number;

  /** `memory.max`, unless it is "max". Only the pod's is used. */
  readonly limitBytes?: number;

  /** `memory.stat`: `active_file`, `inactive_file`, `slab_reclaimable`, `shmem` and `workingset_refault_file`. */
  readonly activeFileBytes?: number;
  readonly inactiveFileBytes?: number;
  readonly reclaimableSlabBytes?: number;
  readonly sharedBytes?: number;
  readonly refaultedPages?: number;

  /** `memory.events`: `oom_kill`. */
  readonly oomKills?: number;

  /** `memory.pressure`: `some total`. */
  readonly memoryStallMicros?: number;

  /** `cpu.stat`: `usage_usec`, `nr_periods` and `nr_throttled`. */
  readonly cpuMicros?: number;
  readonly periods?: number;
  readonly throttledPeriods?: number;

  /** `cpu.pressure`: `some total`. */
  readonly cpuStallMicros?: number;
}

export interface Termination {
  readonly oomKilled: boolean;
  readonly finishedAt: number;
}

export interface ContainerObservation {
  readonly name: string;

  /** Unset for a container that must be left alone. */
  readonly policy?: ContainerPolicy;

  /** An init container that is not a sidecar. It has ended, and counts only towards the QoS class. */
  readonly runsToCompletion?: boolean;

  /** What the pod's spec asks for. */
  readonly spec: Sizes;

  /** What the pod's status reports. */
  readonly applied?: Sizes;

  /** What the owner's template asks for. */
  readonly declared?: Sizes;

  /** What it has used in all the pods of its workload. */
  readonly history: History;

  /** When the present run began; unset unless the container is running. */
  readonly startedAt?: number;
  readonly restartCount: number;

  /** Whether it is waiting in `CrashLoopBackOff`. */
  readonly crashLooping?: boolean;

  /** The latest end of a run: `state.terminated`, or else `lastState.terminated`. */
  readonly lastTermination?: Termination;

  /** The present run's cgroup. */
  readonly sample?: Sample;
}

export interface PodObservation {
  readonly qos: 'Guaranteed' | 'Burstable';

  /** Every container and init container, managed or not. */
  readonly containers: readonly ContainerObservation[];

  /** The pod's own cgroup. */
  readonly sample?: Sample;

  /** The reason of the `PodResizePending` condition. */
  readonly pending?: 'Deferred' | 'Infeasible';

  /** The `PodResizeInProgress` condition: `Error` if that is its reason. */
  readonly inProgress?: 'Applying' | 'Error';

  /** False if the API server or the kubelet is at 1.33. */
  readonly canLowerMemoryLimit: boolean;
}

export type ManagedContainer = ContainerObservation & { readonly policy: ContainerPolicy };

export function isManaged(container: ContainerObservation): container is ManagedContainer {
  return container.policy !== undefined && !container.runsToCompletion;
}
