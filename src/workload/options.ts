import type { Duration } from 'cdk8s';
import type { EnvValue, k8s } from 'cdk8s-plus-27';
import { Env } from './env';
import { Lifecycle } from './lifecycle';
import { UpdateStrategy } from './update-strategy';

/** What a container asks for and may use, as Kubernetes quantities by resource name. */
export interface Resources {
  /**
   * For example `{ cpu: '100m', memory: '128Mi' }`.
   *
   * @default - none, so each limit is also the request
   * @keyFormat resource-name
   * @format quantity
   */
  readonly requests?: Record<string, string>;

  /**
   * For example `{ memory: '512Mi' }`.
   *
   * @default - no limits
   * @keyFormat resource-name
   * @format quantity
   */
  readonly limits?: Record<string, string>;
}

/** What every container takes. */
export interface ContainerOptions {
  /**
   * The container's requests and limits. They replace the default as a whole, so `{}` removes it.
   *
   * @default - small requests and a memory limit, listed in the construct's manual
   */
  readonly resources?: Resources;

  /**
   * More environment variables, each an `Env` or the `EnvValue` of cdk8s-plus. One of the same name as ours replaces it.
   *
   * @default - only those that the program needs
   * @keyFormat variable-name
   * @fix wrap it in Env.text(), or use Env.fromSecret()
   */
  readonly env?: Record<string, Env | EnvValue>;

  /**
   * ConfigMaps and Secrets of which every key becomes a variable, such as `[{ secretRef: { name: 'tokens' } }]`.
   *
   * @default - none
   */
  readonly envFrom?: k8s.EnvFromSource[];

  /**
   * What the kubelet does after it starts the container and before it stops it.
   *
   * @default - nothing
   */
  readonly lifecycle?: Lifecycle;
}

/** What every workload takes: the options of its main container, and those of its pods. */
export interface WorkloadOptions extends ContainerOptions {
  /**
   * Labels that a node must have to run the pods.
   *
   * @default - every node that can run the program
   * @keyFormat label-key
   * @format label-value
   */
  readonly nodeSelector?: Record<string, string>;

  /**
   * Node and pod affinity. Required node affinity narrows what the program itself requires.
   *
   * @default - only what the program requires
   */
  readonly affinity?: k8s.Affinity;

  /**
   * The taints that the pods tolerate. They replace the default.
   *
   * @default - every taint for a DaemonSet, and none for other workloads
   */
  readonly tolerations?: k8s.Toleration[];

  /**
   * How the pods spread over zones or nodes. A constraint without a `labelSelector` counts this workload's pods.
   *
   * @default - as the scheduler sees fit
   */
  readonly topologySpreadConstraints?: k8s.TopologySpreadConstraint[];

  /**
   * How long a pod may take to stop before it is killed, in whole seconds.
   *
   * @default Duration.seconds(30)
   */
  readonly terminationGracePeriod?: Duration;

  /**
   * How new pods replace old ones. It replaces the default as a whole.
   *
   * @default - a rolling update, unless the construct's manual says otherwise
   */
  readonly strategy?: UpdateStrategy;

  /**
   * The pods' priority class.
   *
   * @default - the cluster's default priority
   * @format object-name
   */
  readonly priorityClassName?: string;

  /**
   * More labels for the pods. They never become part of a selector.
   *
   * @default - only the selector's labels
   * @keyFormat label-key
   * @format label-value
   */
  readonly podLabels?: Record<string, string>;

  /**
   * More annotations for the pods.
   *
   * @default - only the configuration's checksum
   * @keyFormat annotation-key
   */
  readonly podAnnotations?: Record<string, string>;
}
