import { ResourceProps } from '../cluster/identity';
import { validateProps } from '../cluster/props';

export interface KeplerTlsSecret {
  /** @format object-name */
  readonly secretName: string;
}

/** The certificate of the metrics endpoint. */
export class KeplerTls {
  /** A Secret with `tls.crt` and `tls.key` in the pods' namespace, such as one that cert-manager keeps. */
  public static fromSecret(secretName: string): KeplerTls {
    return new KeplerTls(validateProps('KeplerTls.fromSecret', 'KeplerTlsSecret', { secretName }).secretName);
  }

  /** A certificate for the Service's name that OpenShift's service CA issues. */
  public static openShiftServiceCa(): KeplerTls {
    return new KeplerTls();
  }

  /** @internal */
  public readonly _secretName?: string;

  private constructor(secretName?: string) {
    this._secretName = secretName;
  }
}

/** Who may read the metrics. */
export interface KeplerNetworkPolicyOptions {
  /**
   * The namespaces of the pods that scrape.
   *
   * @default - every namespace
   * @format namespace
   * @minItems 1
   */
  readonly scraperNamespaces?: string[];

  /**
   * Labels of the pods that scrape.
   *
   * @default - every pod of those namespaces
   * @keyFormat label-key
   * @format label-value
   */
  readonly scraperLabels?: Record<string, string>;
}

/** What `Kepler` and `KeplerPowerMonitor` both take. */
export interface KeplerCommonProps extends ResourceProps {
  /**
   * Whether to measure NVIDIA GPUs too. The nodes need the driver and NVIDIA's container toolkit.
   *
   * @default false
   */
  readonly gpu?: boolean;

  /**
   * Serves the metrics over TLS, which Kepler can from 0.8.0.
   *
   * @default - plain HTTP
   */
  readonly tls?: KeplerTls;

  /**
   * Whether to emit the Namespace, with the Pod Security labels that admit the pods.
   *
   * @default false - it must exist, and allow the `privileged` level
   */
  readonly createNamespace?: boolean;

  /**
   * Emits NetworkPolicies that let only scrapers reach the metrics, and only collectors the model server.
   *
   * @default - Prometheus, where the cluster's `monitoring` is kube-prometheus-stack or names its account; otherwise no NetworkPolicy
   */
  readonly networkPolicy?: KeplerNetworkPolicyOptions;
}
