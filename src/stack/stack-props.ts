import { ResourceProps } from '../cluster/identity';
import { KeplerPowerMonitorProps, KeplerProps } from '../kepler';
import { EfficiencyDashboardProps, EfficiencyRulesProps, EnergySettings } from '../monitoring';
import { CollectorExporter, OtelCollectorProps } from '../otel';
import { PodRequestMetricsProps } from '../requests';

/** A part that an `EfficiencyStack` has unless told otherwise. */
export enum StackPart {
  /** The `Kepler`, which is there only with `kepler` anyway. */
  KEPLER = 'kepler',

  /** The `PodRequestMetrics`. */
  REQUEST_METRICS = 'requestMetrics',

  /** The `EfficiencyRules`. */
  RULES = 'rules',

  /** The `EfficiencyDashboard`. */
  DASHBOARD = 'dashboard',
}

/** What an `EfficiencyStack` takes. Each part gets the stack's `metadata`, with its own over it. */
export interface EfficiencyStackProps extends ResourceProps, EnergySettings {
  /**
   * Emits the Namespace, at the Pod Security level `privileged` if Kepler or another DaemonSet in it needs that.
   * Deleting it deletes all that it holds, so set this only for a namespace that is the stack's alone.
   *
   * @default false
   */
  readonly createNamespace?: boolean;

  /**
   * The parts to leave out, or to replace with constructs of your own.
   *
   * @default - none
   */
  readonly without?: StackPart[];

  /**
   * Adds the privileged Kepler that can estimate. Its meters count, and its models only where a strategy of yours chose them.
   *
   * @default - none
   */
  readonly kepler?: KeplerProps;

  /**
   * Adds the Kepler that reads power meters. Nodes without one stay estimated.
   *
   * @default - none
   */
  readonly powerMonitor?: KeplerPowerMonitorProps;

  /**
   * Settings of the agent that exports what pods reserve.
   *
   * @default - it runs if the `TargetCluster` provides the agents
   */
  readonly requestMetrics?: PodRequestMetricsProps;

  /**
   * Settings of the recording rules and alerts.
   *
   * @default - all of them
   */
  readonly rules?: EfficiencyRulesProps;

  /**
   * Settings of the dashboard.
   *
   * @default - a ConfigMap for Grafana's sidecar
   */
  readonly dashboard?: EfficiencyDashboardProps;

  /**
   * Where to send the metrics. With any, a collector scrapes the kubelets, kube-state-metrics, every part of the stack, and itself.
   *
   * @default - no collector: Prometheus scrapes the parts, as the `TargetCluster`'s `monitoring` says
   */
  readonly exporters?: CollectorExporter[];

  /**
   * Settings of that collector. The stack defines its pipeline `metrics`.
   *
   * @default - one replica, without the operator
   */
  readonly collector?: OtelCollectorProps;

  /**
   * Whether that collector accepts a kubelet's certificate that the cluster did not sign, as on kind and most kubeadm clusters.
   *
   * @default false
   */
  readonly kubeletInsecureSkipVerify?: boolean;

  /**
   * Where that collector finds kube-state-metrics, which knows the teams and workloads of pods.
   *
   * @default - the collector's own namespace, and the dashboard shows no teams
   * @format namespace
   */
  readonly kubeStateMetricsNamespace?: string;
}
