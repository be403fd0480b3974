/** How new pods replace old ones: a Deployment's `strategy`, or the `updateStrategy` of a DaemonSet or StatefulSet. */
export interface UpdateStrategy {
  /**
   * `RollingUpdate`, or else `Recreate` for a Deployment and `OnDelete` for the others.
   *
   * @default 'RollingUpdate'
   */
  readonly type?: string;

  /**
   * The pace of a rolling update.
   *
   * @default - that of Kubernetes
   */
  readonly rollingUpdate?: RollingUpdate;
}

/** The pace of a rolling update. Each amount is a number of pods, or a share such as `'10%'`. */
export interface RollingUpdate {
  /**
   * How many pods may be down at a time.
   *
   * @default - 25% for a Deployment, and otherwise 1
   */
  readonly maxUnavailable?: number | string;

  /**
   * How many pods may run beyond the wanted number. A StatefulSet runs none.
   *
   * @default - 25% for a Deployment, and otherwise 0
   */
  readonly maxSurge?: number | string;
}
