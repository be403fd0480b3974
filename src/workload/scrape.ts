import type { ApiObject } from 'cdk8s';

/** What a monitor and a collector attach to each series, and its source. The Prometheus chart's job for annotated pods does the same. */
export const TARGET_LABELS: Readonly<Record<string, string>> = {
  node: '__meta_kubernetes_pod_node_name',
  app_kubernetes_io_name: '__meta_kubernetes_pod_label_app_kubernetes_io_name',
  app_kubernetes_io_instance: '__meta_kubernetes_pod_label_app_kubernetes_io_instance',
  cdk8s_efficiency_chosen_model: '__meta_kubernetes_pod_label_cdk8s_efficiency_chosen_model',
};

/** Where a set of pods serves Prometheus metrics. */
export interface MetricsEndpoint {
  /** A name for the scrape job. */
  readonly jobName: string;

  /** The pods' namespace. */
  readonly namespace: string;

  /** Labels that select these pods and no others. */
  readonly podLabels: Record<string, string>;

  /** The name of the container port. */
  readonly portName: string;

  /** The number of the container port. */
  readonly port: number;

  /** The path of the metrics. */
  readonly path: string;

  /** Whether the port speaks TLS. */
  readonly tls: boolean;

  /**
   * The name in its certificate, if OpenShift's service CA issued that.
   *
   * @default - the certificate is not verified
   */
  readonly serviceCaName?: string;
}

/** Something whose metrics can be scraped. */
export interface IScrapeTarget {
  /** Where its pods serve them. */
  readonly metricsEndpoint: MetricsEndpoint;
}

/** How Prometheus finds a construct's pods. The `monitoring` of its `TargetCluster` decides. */
export interface ScrapeDiscovery {
  /**
   * Its ServiceMonitor or PodMonitor.
   *
   * @default - the cluster uses no monitors
   */
  readonly monitor?: ApiObject;

  /**
   * Lets Prometheus look for targets in the namespace. All constructs of one namespace share it.
   *
   * @default - Prometheus's account is not named
   */
  readonly role?: ApiObject;

  /**
   * Binds that role to Prometheus's account.
   *
   * @default - Prometheus's account is not named
   */
  readonly roleBinding?: ApiObject;

  /**
   * Lets only Prometheus, and the collectors that scrape the pods, connect to them.
   *
   * @default - Prometheus's pods are not known, or the pods serve more than metrics
   */
  readonly networkPolicy?: ApiObject;

  /**
   * The `prometheus.io/` annotations that its pods get.
   *
   * @default - it adds none
   */
  readonly podAnnotations?: Record<string, string>;
}
