import type { k8s } from 'cdk8s-plus-27';

/** A container's hooks, as in a pod's spec. */
export interface Lifecycle {
  /**
   * Runs right after the container starts.
   *
   * @default - nothing
   */
  readonly postStart?: LifecycleHandler;

  /**
   * Runs before the container is told to stop, and counts towards the grace period.
   *
   * @default - nothing
   */
  readonly preStop?: LifecycleHandler;
}

/** Exactly one action. */
export interface LifecycleHandler {
  /**
   * Runs a command, which the image must hold.
   *
   * @default - another action
   */
  readonly exec?: k8s.ExecAction;

  /**
   * Sends a request to the container.
   *
   * @default - another action
   */
  readonly httpGet?: HttpGetHook;

  /**
   * Waits, even in an image without a shell. It needs Kubernetes 1.30.
   *
   * @default - another action
   */
  readonly sleep?: SleepHook;
}

/** A request to a container. */
export interface HttpGetHook {
  /** The number or the name of one of its ports. */
  readonly port: number | string;

  /**
   * The path to ask for.
   *
   * @default '/'
   */
  readonly path?: string;
}

/** A wait. */
export interface SleepHook {
  /**
   * How long it lasts.
   *
   * @integer
   * @minimum 1
   */
  readonly seconds: number;
}
