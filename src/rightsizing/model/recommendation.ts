export type Resource = 'cpu' | 'memory';

/** A container's requests and limits. What is absent is not set. */
export interface ContainerSize {
  readonly cpuCores?: number;
  readonly memoryBytes?: number;
  readonly cpuLimitCores?: number;
  readonly memoryLimitBytes?: number;
}

/** The top owner of some pods. A collector that the operator runs is an OpenTelemetryCollector, whose container is `otc-container`. */
export interface Workload {
  /** The series' `cluster` label, if they have one. */
  readonly cluster?: string;
  readonly namespace: string;
  readonly kind: 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'CronJob' | 'OpenTelemetryCollector';
  readonly name: string;
}

/** What keeps a request from following use. */
export type Hold = 'short-history' | 'oom-killed' | 'throttled' | 'autoscaled' | 'fixed-heap' | 'guaranteed' | 'best-effort' | 'at-limit';

export interface Reason {
  readonly resource: Resource;
  readonly code: 'usage' | Hold;
  readonly message: string;
}

export interface Recommendation extends Workload {
  readonly container: string;

  /** How many pods run at once: now, or for a CronJob on average. */
  readonly replicas: number;

  /** As admitted in the newest pod, and so with what a LimitRange or a webhook added. */
  readonly current: ContainerSize;

  /** The whole size, with the current value of what does not change. A new value is in whole millicores or MiB. */
  readonly recommended: ContainerSize;

  /** Whether a reason other than use decided a request. `recommended` is safe to apply either way. */
  readonly heldBack: boolean;
  readonly reasons: readonly Reason[];

  /** For a Guaranteed pod, the size that use alone would call for. It is the user's to choose, since it changes the QoS class. */
  readonly ifBurstable?: ContainerSize;
}
