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
