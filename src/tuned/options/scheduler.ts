import { TunedSectionOptions } from './section';

/** A Linux scheduling policy. */
export enum TunedSchedulingPolicy {
  /** `SCHED_FIFO`. */
  FIFO = 'f',

  /** `SCHED_RR`. */
  ROUND_ROBIN = 'r',

  /** `SCHED_BATCH`. */
  BATCH = 'b',

  /** `SCHED_IDLE`. */
  IDLE = 'i',

  /** `SCHED_OTHER`. */
  OTHER = 'o',
}

/** How the threads with certain names are scheduled. */
export interface TunedThreadGroup {
  /**
   * The key is `group.<name>`.
   *
   * @format tuned-word
   */
  readonly name: string;

  /** A Python regular expression on the thread's name. */
  readonly regex: string;

  /**
   * The scheduling policy.
   *
   * @default - unchanged
   */
  readonly policy?: TunedSchedulingPolicy;

  /**
   * The real-time priority, from 0 to 99.
   *
   * @default - unchanged
   * @integer
   * @minimum 0
   * @maximum 99
   */
  readonly priority?: number;

  /**
   * A hexadecimal CPU mask, or `cgroup.<name>`.
   *
   * @default - unchanged
   * @pattern ^[^:]+$
   * @title CPU mask or cgroup
   */
  readonly affinity?: string;

  /**
   * Groups apply in ascending order of this number, then in the given order.
   *
   * @default 0
   * @integer
   * @minimum 0
   */
  readonly rulePriority?: number;
}

/** CPU isolation, thread placement and the scheduler itself. */
export interface TunedSchedulerOptions extends TunedSectionOptions {
  /** The CPUs to move threads and interrupts away from, such as `2,4-7`. */
  readonly isolatedCores?: string;

  /** The CPUs for new interrupts, or `calc` or `ignore`. */
  readonly defaultIrqSmpAffinity?: string;

  /** Whether interrupts are moved off the isolated cores. */
  readonly irqProcess?: boolean;

  /** Whether kernel threads are moved off the isolated cores. */
  readonly kthreadProcess?: boolean;

  /** Processes that may be moved: regular expressions, separated by `;`. */
  readonly psWhitelist?: string;

  /** Processes that are never moved: regular expressions, separated by `;`. */
  readonly psBlacklist?: string;

  /** Cgroups whose processes are never moved: regular expressions, separated by `;`. */
  readonly cgroupPsBlacklist?: string;

  /** Policies for groups of threads. */
  readonly groups?: TunedThreadGroup[];

  /** The CPU list of each cpuset cgroup, by name. */
  readonly cgroups?: Record<string, string>;

  /** The cgroup that takes the moved threads. */
  readonly cgroupForIsolatedCores?: string;

  /** Where the cpuset hierarchy is mounted. */
  readonly cgroupMountPoint?: string;

  /** Whether TuneD mounts that hierarchy. */
  readonly cgroupMountPointInit?: boolean;

  /** Whether TuneD creates the cgroups. */
  readonly cgroupGroupsInit?: boolean;

  /** Whether TuneD also tunes threads that start later. */
  readonly runtime?: boolean;

  /** Whether it then watches forks too. */
  readonly perfProcessFork?: boolean;

  /** The size of the buffer for those events, in pages. */
  readonly perfMmapPages?: number;

  /** A task's time slice, from Linux 6.6. */
  readonly schedBaseSliceNs?: number;

  /** The period in which every runnable task runs once. */
  readonly schedLatencyNs?: number;

  /** The least time that a task runs before it is preempted. */
  readonly schedMinGranularityNs?: number;

  /** The lead that a waking task needs to preempt another. */
  readonly schedWakeupGranularityNs?: number;

  /** How long a task's cache counts as warm. */
  readonly schedMigrationCostNs?: number;

  /** The most tasks that one balancing run moves. */
  readonly schedNrMigrate?: number;

  /** How these times grow with the number of CPUs: 0 not at all, 1 logarithmically, 2 linearly. */
  readonly schedTunableScaling?: number;

  /** The wait before a new task's memory is first scanned. */
  readonly numaBalancingScanDelayMs?: number;

  /** The shortest time between scans. */
  readonly numaBalancingScanPeriodMinMs?: number;

  /** The longest time between scans. */
  readonly numaBalancingScanPeriodMaxMs?: number;

  /** How much memory one scan covers. */
  readonly numaBalancingScanSizeMb?: number;
}
