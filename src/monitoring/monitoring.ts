import { Duration } from 'cdk8s';
import { expectMilliseconds } from '../cluster/duration';
import { expectNamespace } from '../cluster/identity';
import { expectInstance } from '../cluster/instance';
import { MonitoringSettings, MonitorSettings } from '../cluster/settings';
import { refuse } from '../document/error';
import { expectLabels, expectLabelValue, expectMap, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { show } from '../kube/wording';
import { expectObjectName } from '../workload/placement';

/** The rules take rates over five minutes, which must hold several samples. */
const LONGEST_INTERVAL_SECONDS = 120;

const MONITOR_KEYS = ['labels', 'interval', 'prometheusAccount'];

/** The ServiceAccount that Prometheus runs as. */
export interface PrometheusAccount {
  /** Its name, such as `prometheus-k8s`. */
  readonly name: string;

  /** Its namespace. */
  readonly namespace: string;
}

/** What the Prometheus operator needs to know. */
export interface MonitorOptions {
  /**
   * The labels that your Prometheus selects. They go on monitors, rules and dashboards.
   *
   * @default - none
   */
  readonly labels?: Record<string, string>;

  /**
   * How often each pod is scraped, in whole seconds up to two minutes.
   *
   * @default - Prometheus's own interval
   */
  readonly interval?: Duration;

  /**
   * The account of a Prometheus that may not look for targets everywhere. It gets a Role in each namespace that has one of ours.
   *
   * @default - no Role
   */
  readonly prometheusAccount?: PrometheusAccount;
}

/** What `Monitoring.kubePrometheusStack` takes. */
export interface KubePrometheusStackOptions extends MonitorOptions {
  /** The name of the Helm release, which is the label `release` that its Prometheus selects. */
  readonly release: string;
}

/** How a cluster's Prometheus finds what to scrape. */
export class Monitoring {
  /** ServiceMonitors, a PrometheusRule and a dashboard, labelled so that the Helm chart kube-prometheus-stack picks them up. */
  public static kubePrometheusStack(options: KubePrometheusStackOptions): Monitoring {
    return new Monitoring(at => {
      const given = at.embed(options);
      const { monitors, labels } = monitorSettingsOf('ServiceMonitor', given, ['release', ...MONITOR_KEYS]);
      const field = given.get('release');
      const release = required(field, name => expectLabelValue(name) || undefined, 'give the name that "helm list" shows');
      if ((labels?.release ?? release) !== release) {
        refuse(given.get('labels', 'release'), `is ${show(labels?.release)}, but the release is ${show(release)}`, 'remove it');
      }
      return { monitors, labels: { ...labels, release } };
    });
  }

  /** A ServiceMonitor for each construct, or a PodMonitor where it has no Service. Rules come as a PrometheusRule. */
  public static serviceMonitors(options: MonitorOptions = {}): Monitoring {
    return new Monitoring(at => monitorSettingsOf('ServiceMonitor', at.embed(options), MONITOR_KEYS));
  }

  /** A PodMonitor for each construct. Rules come as a PrometheusRule. */
  public static podMonitors(options: MonitorOptions = {}): Monitoring {
    return new Monitoring(at => monitorSettingsOf('PodMonitor', at.embed(options), MONITOR_KEYS));
  }

  /** The `prometheus.io/` annotations on each pod, which need no CRD. Rules come as a ConfigMap. */
  public static annotations(): Monitoring {
    return new Monitoring(() => ({ annotations: true }));
  }

  /** Neither monitors nor annotations, for when `OtelCollector.scrape` or a job of your own does it. Rules come as a ConfigMap. */
  public static none(): Monitoring {
    return new Monitoring(() => ({}));
  }

  /**
   * The options are checked where they are used, so that an error can name the cluster.
   *
   * @internal
   */
  public readonly _settingsAt: (at: Field) => MonitoringSettings;

  private constructor(settingsAt: (at: Field) => MonitoringSettings) {
    this._settingsAt = settingsAt;
  }
}

/** @internal */
export function expectMonitoring(field: Field): MonitoringSettings | undefined {
  return field.exists ? expectInstance(field, Monitoring)._settingsAt(field) : undefined;
}

function monitorSettingsOf(kind: MonitorSettings['kind'], given: Field, keys: readonly string[]): MonitoringSettings {
  expectMap(given, keys);
  return {
    monitors: { kind, interval: intervalOf(given.get('interval')), account: accountOf(given.get('prometheusAccount')) },
    labels: expectLabels(given.get('labels')),
  };
}

function intervalOf(field: Field): string | undefined {
  const milliseconds = expectMilliseconds(field);
  if (milliseconds === undefined) return undefined;
  const seconds = milliseconds / 1000;
  if (Number.isInteger(seconds) && seconds >= 1 && seconds <= LONGEST_INTERVAL_SECONDS) return `${seconds}s`;
  return refuse(field, `is ${seconds} seconds, which is out of range or not whole`,
    `use whole seconds from 1 to ${LONGEST_INTERVAL_SECONDS}, since the rules take rates over five minutes`);
}

function accountOf(field: Field): MonitorSettings['account'] {
  if (!expectMap(field, ['name', 'namespace'])) return undefined;
  const namespace = field.get('namespace');
  return {
    name: required(field.get('name'), expectObjectName, 'name the ServiceAccount'),
    namespace: expectNamespace(namespace, required(namespace, expectText, 'give the namespace of Prometheus')),
  };
}
