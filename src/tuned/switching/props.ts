import { Duration } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { ResourceProps } from '../../cluster/identity';
import { WorkloadOptions } from '../../workload/options';
import { ITunedProfile } from '../props';

/** Settings of `ProfileSwitcher`. */
export interface ProfileSwitcherProps extends ResourceProps, WorkloadOptions {
  /**
   * How many pods run the agent. One acts at a time, and another takes over when it is lost.
   *
   * @default 1
   * @integer
   * @minimum 1
   */
  readonly replicas?: number;
}

/** The profile under which a job runs, and where. */
export interface ProfileSwitchOptions {
  /**
   * A `TunedProfile` that one node label selects, or `TunedProfile.fromName()` for one that is deployed elsewhere.
   *
   * @fix pass a TunedProfile, or TunedProfile.fromName(name, label)
   */
  readonly profile: ITunedProfile;

  /** The nodes to tune. The job's pods run only on these. */
  readonly nodes: k8s.LabelSelector;

  /**
   * Whether the job keeps its nodes from other jobs that want the same profile.
   *
   * @default false
   */
  readonly exclusive?: boolean;

  /**
   * How long the nodes may take to apply the profile, and later to roll it back. Waiting for a turn does not count.
   *
   * @default Duration.minutes(5)
   * @minimum 1000
   */
  readonly timeout?: Duration;

  /**
   * The `activeDeadlineSeconds` of a job that has none. Waiting for a turn counts.
   *
   * @default - none
   * @minimum 1000
   */
  readonly deadline?: Duration;

  /**
   * The name of the Job or CronJob, in a construct that holds several.
   *
   * @default - the only one
   */
  readonly jobName?: string;
}

/** The profiles under which a job is compared, and where. */
export interface ProfileComparisonOptions {
  /**
   * The profiles to try beside the nodes' usual one. A single node label must select each.
   *
   * @minItems 1
   * @maxItems 9
   */
  readonly profiles: ITunedProfile[];

  /** The nodes to tune and to measure. Keep other work off them. */
  readonly nodes: k8s.LabelSelector;

  /**
   * How often the job runs under each profile. More rounds tell smaller differences from noise.
   *
   * @default 5
   * @integer
   * @minimum 3
   * @maximum 50
   */
  readonly rounds?: number;

  /**
   * How long the nodes may take to apply a profile, and later to roll it back.
   *
   * @default Duration.minutes(5)
   * @minimum 1000
   */
  readonly timeout?: Duration;

  /**
   * The name of the Job, in a construct that holds several.
   *
   * @default - the only one
   */
  readonly jobName?: string;
}
