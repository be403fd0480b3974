import { ResourceProps } from '../cluster/identity';
import { KeplerPowerMonitorProps, KeplerProps } from '../kepler';
import { EfficiencyDashboardProps, EfficiencyRulesProps, EnergyFactors } from '../monitoring';
import { CollectorExporter, OtelCollectorProps } from '../otel';
import { PodRequestMetricsProps } from '../requests';

/** A part that an `EfficiencyStack` has unless told otherwise. */
export enum StackPart {
  /** The `Kepler`. */
  KEPLER = 'kepler',

  /** The `PodRequestMetrics`. */
  REQUEST_METRICS = 'requestMetrics',

  /** The `EfficiencyRules`. */
  RULES = 'rules',

  /** The `EfficiencyDashboard`. */
  DASHBOARD = 'dashboard',
}

/** What an `EfficiencyStack` takes. Each part gets the stack's `metadata`, with its own over it. */
export interface EfficiencyStackProps extends ResourceProps, EnergyFactors {
  /**
   * Whether to emit the Namespace, with the Pod Security labels that admit Kepler. Deleting it deletes all that it holds,
   * so turn this off in a namespace that you manage elsewhere.
   *
   * @default - true, unless the namespace is the cluster's own, such as `default`, or a construct before this one defines it
   */
  readonly createNamespace?: boolean;

  /**
   * The parts to leave out, or to replace with constructs of your own.
   *
   * @default - none
   */
  readonly without?: StackPart[];

  /**
   * Settings of the Kepler that can estimate, and so works on virtual machines.
   *
   * @default - it runs on every node, unless there is a `powerMonitor`
   */
  readonly kepler?: KeplerProps;

  /**
   * Runs the Kepler that needs a power meter instead. To run both, also set `kepler`, with selectors that do not overlap.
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
   * @default - all of them, except the alert for a silent Kepler in a stack that has none
   */
  readonly rules?: EfficiencyRulesProps;

  /**
   * Settings of the dashboard.
   *
   * @default - a ConfigMap for Grafana's sidecar
   */
  readonly dashboard?: EfficiencyDashboardProps;

  /**
   * Where to send the metrics. With any, a collector scrapes every part of the stack, and itself.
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
}
