import { MIB } from '../../kube/quantity';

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
export type Hold
  = 'short-history' | 'oom-killed' | 'throttled' | 'autoscaled' | 'fixed-heap' | 'guaranteed' | 'best-effort'
    | 'at-limit' | 'limit-range' | 'node-size';

export interface Reason {
  readonly resource: Resource;
  readonly code: 'usage' | Hold;
  readonly message: string;
}

export interface Recommendation extends Workload {
  readonly container: string;

  /** How many pods run at the end of the history. */
  readonly replicas: number;

  /** As admitted in the newest pod, and so with what a LimitRange or a webhook added. */
  readonly current: ContainerSize;

  /** The whole size, with the current value of what does not change. A new value is in whole millicores or MiB. */
  readonly recommended: ContainerSize;

  /** Whether a reason other than use decided a request. `recommended` is safe to apply either way. */
  readonly heldBack: boolean;
  readonly reasons: readonly Reason[];

  /** For a Guaranteed or BestEffort pod, the size that it would get as a Burstable one. That is the user's to choose. */
  readonly ifBurstable?: ContainerSize;
}

/** An amount as a manifest writes it: `250m`, `2`, `300Mi`, `4Gi`. */
export function quantityOf(resource: Resource, amount: number): string {
  if (resource === 'cpu') return Number.isInteger(amount) ? `${amount}` : `${Math.round(amount * 1000)}m`;
  const units = [['Gi', 1024 * MIB], ['Mi', MIB], ['G', 1e9], ['M', 1e6], ['Ki', 1024]] as const;
  const [suffix, bytes] = units.find(([, size]) => amount % size === 0) ?? ['', 1];
  return `${Math.ceil(amount / bytes)}${suffix}`;
}
