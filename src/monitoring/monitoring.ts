import { Duration } from 'cdk8s';
import { millisecondsOf } from '../cluster/duration';
import { refuseProp, validateProps } from '../cluster/props';
import { MonitoringSettings, MonitorSettings } from '../cluster/settings';
import { show } from '../kube/wording';

/** The ServiceAccount that Prometheus runs as. */
export interface PrometheusAccount {
  /**
   * Its name, such as `prometheus-k8s`.
   *
   * @format object-name
   */
  readonly name: string;

  /**
   * Its namespace.
   *
   * @format namespace
   */
  readonly namespace: string;
}

/** What the Prometheus operator needs to know. */
export interface MonitorOptions {
  /**
   * The labels that your Prometheus selects. They go on monitors, rules and dashboards.
   *
   * @default - none
   * @keyFormat label-key
   * @format label-value
   */
  readonly labels?: Record<string, string>;

  /**
   * How often each pod is scraped, in whole seconds. The rules take rates over five minutes, which must hold several samples.
   *
   * @default - Prometheus's own interval
   * @minimum 1000
   * @maximum 120000
   */
  readonly interval?: Duration;

  /**
   * Prometheus's account. It gets a Role to look for our targets, and NetworkPolicies close those to all other namespaces.
   *
   * @default - neither
   */
  readonly prometheusAccount?: PrometheusAccount;
}

/** What `Monitoring.kubePrometheusStack` takes. */
export interface KubePrometheusStackOptions extends MonitorOptions {
  /**
   * The name of the Helm release, as `helm list` shows it. Its Prometheus selects the label `release` by it.
   *
   * @format label-value
   * @minLength 1
   */
  readonly release: string;
}

/** How a cluster's Prometheus finds what to scrape. */
export class Monitoring {
  /**
   * ServiceMonitors, a PrometheusRule and a dashboard, labelled so that the Helm chart kube-prometheus-stack picks them up.
   * NetworkPolicies close Kepler and the agents to all but Prometheus's pods.
   */
  public static kubePrometheusStack(options: KubePrometheusStackOptions): Monitoring {
    const receiver = 'Monitoring.kubePrometheusStack';
    const { release, labels, ...rest } = validateProps(receiver, 'KubePrometheusStackOptions', options);
    if ((labels?.release ?? release) !== release) {
      refuseProp(receiver, 'labels.release', `is ${show(labels?.release)}, but the release is ${show(release)}`, 'remove it');
    }
    const labelled = { ...rest, labels: { ...labels, release } };
    return new Monitoring(monitorSettings(receiver, { kind: 'ServiceMonitor', byOperator: true }, labelled));
  }

  /** A ServiceMonitor for each construct, or a PodMonitor where it has no Service. Rules come as a PrometheusRule. */
  public static serviceMonitors(options: MonitorOptions = {}): Monitoring {
    return new Monitoring(monitorSettings('Monitoring.serviceMonitors', { kind: 'ServiceMonitor' }, options));
  }

  /** A PodMonitor for each construct. Rules come as a PrometheusRule. */
  public static podMonitors(options: MonitorOptions = {}): Monitoring {
    return new Monitoring(monitorSettings('Monitoring.podMonitors', { kind: 'PodMonitor' }, options));
  }

  /** The `prometheus.io/` annotations on each pod, which need no CRD. Rules come as a ConfigMap. */
  public static annotations(): Monitoring {
    return new Monitoring({ annotations: true });
  }

  /** Neither monitors nor annotations, for when `OtelCollector.scrape` or a job of your own does it. Rules come as a ConfigMap. */
  public static none(): Monitoring {
    return new Monitoring({});
  }

  /** @internal */
  public readonly _settings: MonitoringSettings;

  private constructor(settings: MonitoringSettings) {
    this._settings = settings;
  }
}

function monitorSettings(receiver: string, known: MonitorSettings, options: MonitorOptions): MonitoringSettings {
  const { labels, interval, prometheusAccount: account } = validateProps(receiver, 'MonitorOptions', options);
  const seconds = interval && millisecondsOf(interval) / 1000;
  if (seconds && !Number.isInteger(seconds)) refuseProp(receiver, 'interval', `is ${seconds} s, which is not whole`, 'round it');
  return { monitors: { ...known, interval: seconds === undefined ? undefined : `${seconds}s`, account }, labels };
}
