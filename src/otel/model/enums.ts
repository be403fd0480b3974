/** How a collector runs. */
export enum CollectorMode {
  /** Interchangeable replicas. */
  DEPLOYMENT = 'deployment',

  /** Replicas with stable names, which can have volumes of their own and share out scrape targets. */
  STATEFUL_SET = 'statefulset',

  /** One pod on each node. */
  DAEMON_SET = 'daemonset',

  /** A container that the operator adds to each pod with the annotation `sidecar.opentelemetry.io/inject`. */
  SIDECAR = 'sidecar',
}

/** A version of the `OpenTelemetryCollector` resource. */
export enum CollectorApiVersion {
  /** For operator 0.99 and later. */
  V1BETA1 = 'opentelemetry.io/v1beta1',

  /** For older operators. It is deprecated. */
  V1ALPHA1 = 'opentelemetry.io/v1alpha1',
}

/** An official build of the collector. */
export enum CollectorDistribution {
  /** Nearly every component. */
  CONTRIB = 'contrib',

  /** The components for Kubernetes, without the Prometheus exporters and Kafka. */
  K8S = 'k8s',

  /** The basic components, without those that read the Kubernetes API. */
  CORE = 'core',
}

/** The protocol of a port. */
export enum CollectorPortProtocol {
  /** TCP. */
  TCP = 'TCP',

  /** UDP. */
  UDP = 'UDP',
}

/** A kind of telemetry. */
export enum CollectorSignal {
  /** Spans. */
  TRACES = 'traces',

  /** Metric points. */
  METRICS = 'metrics',

  /** Log records. */
  LOGS = 'logs',
}
