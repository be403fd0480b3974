import { Duration } from 'cdk8s';
import { millisecondsOf } from '../cluster/duration';
import { Receiver, refuseProp, validateProps } from '../cluster/props';

/** Limits on scaling in one direction. */
export interface ScalingRules {
  /**
   * How far back the autoscaler looks, up to an hour. It follows the most cautious proposal of that time.
   *
   * @default - none for scaling up, and 5 minutes for scaling down
   */
  readonly stabilizationWindow?: Duration;

  /**
   * The largest steps.
   *
   * @default - 100% every 15 seconds, and for scaling up also 4 pods
   */
  readonly policies?: ScalingPolicy[];

  /**
   * Which of several policies applies.
   *
   * @default ScalingPolicySelection.MAX
   */
  readonly selectPolicy?: ScalingPolicySelection;

  /**
   * The share by which a metric may miss its target before anything changes, such as 0.05.
   * Needs Kubernetes 1.35, or 1.33 with the feature gate `HPAConfigurableTolerance`.
   *
   * @default - the cluster's, which is 0.1 unless its administrator changed it
   */
  readonly tolerance?: number;
}

/** Which of several policies limits a change. */
export enum ScalingPolicySelection {
  /** The one that allows the largest change. */
  MAX = 'Max',

  /** The one that allows the smallest change. */
  MIN = 'Min',

  /** None: the workload never scales in this direction. */
  DISABLED = 'Disabled',
}

/** The most that the number of replicas may change within a period. */
export class ScalingPolicy {
  /** At most this many pods in each period, which is up to 30 minutes long. */
  public static pods(count: number, period: Duration): ScalingPolicy {
    return new ScalingPolicy('ScalingPolicy.pods', 'Pods', { value: count, period });
  }

  /** At most this share of the present replicas in each period, which is up to 30 minutes long. */
  public static percent(percent: number, period: Duration): ScalingPolicy {
    return new ScalingPolicy('ScalingPolicy.percent', 'Percent', { value: percent, period });
  }

  /** @internal */
  public readonly _spec: { type: string; value: number; periodSeconds: number };

  private constructor(method: string, type: string, given: ScalingPolicyArguments) {
    const { value, period } = validateProps(method, 'ScalingPolicyArguments', given);
    this._spec = { type, value, periodSeconds: wholeSeconds(method, 'period', period) };
  }
}

/** @internal */
export interface ScalingPolicyArguments {
  readonly value: number;
  readonly period: Duration;
}

/** @internal */
export function wholeSeconds(receiver: Receiver, path: string, duration: Duration): number {
  const seconds = millisecondsOf(duration) / 1000;
  if (!Number.isInteger(seconds)) refuseProp(receiver, path, `is ${seconds} seconds, but Kubernetes counts whole ones`, 'round it');
  return seconds;
}
