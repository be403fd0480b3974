import { ScalingRules } from './behavior';
import { IScalingMetric } from './metric';

/** How a HorizontalPodAutoscaler chooses the number of replicas. */
export interface Autoscaling {
  /**
   * The fewest replicas.
   *
   * @default 1
   */
  readonly minReplicas?: number;

  /** The most replicas. */
  readonly maxReplicas: number;

  /**
   * What to hold at a target: each a `ScalingMetric`, or a `Metric` of cdk8s-plus. The one that asks for the most replicas wins.
   * While one of them cannot be read, the workload scales up but not down.
   *
   * @default - CPU at 80% of the pods' requests
   */
  readonly metrics?: IScalingMetric[];

  /**
   * How fast replicas are added.
   *
   * @default - at once, by 4 pods or 100% every 15 seconds, whichever is more
   */
  readonly scaleUp?: ScalingRules;

  /**
   * How fast replicas are removed.
   *
   * @default - down to the highest proposal of the last 5 minutes
   */
  readonly scaleDown?: ScalingRules;
}

/** An object with a scale subresource, as the `scaleTargetRef` of a HorizontalPodAutoscaler or a KEDA ScaledObject names it. */
export interface ScaleTarget {
  /** Its API group and version, such as `apps/v1`. */
  readonly apiVersion: string;

  /** Its kind, such as `Deployment`. */
  readonly kind: string;

  /** Its name. A scaler must be in the same namespace. */
  readonly name: string;
}
