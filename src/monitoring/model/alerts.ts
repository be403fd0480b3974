import { ownLabelsOf, withLabel } from './coefficients';
import { Series } from './names';
import { joined, on, onceBy, present, rate, sumWithout, union, withOwn } from './promql';
import { PowerCoefficients } from './settings';

/** An alert of `EfficiencyRules`. */
export enum EfficiencyAlert {
  /** `NodePowerMissing`: no node has a figure for its power. */
  POWER_MISSING = 'NodePowerMissing',

  /** `PowerCoefficientsIgnored`: no node is known to have a label that your `coefficients` select by. */
  COEFFICIENTS_IGNORED = 'PowerCoefficientsIgnored',

  /** `KeplerSilent`: a node's Kepler is down, or its meter reads zero. */
  KEPLER_SILENT = 'KeplerSilent',

  /** `OtelCollectorAtMaximum`: a collector's autoscaler has no more replicas to add. It needs kube-state-metrics. */
  COLLECTOR_AT_MAXIMUM = 'OtelCollectorAtMaximum',

  /** `OtelCollectorRefusingData`: a collector's receiver turns data away. */
  COLLECTOR_REFUSING_DATA = 'OtelCollectorRefusingData',

  /** `PodResizeStuck`: the kubelet has not applied a `RightSizer`'s resize. */
  RESIZE_STUCK = 'PodResizeStuck',

  /** `RightSizerNamespaceProblem`: a `RightSizer` may not read an enrolled namespace, or cannot keep its history there. */
  NAMESPACE_PROBLEM = 'RightSizerNamespaceProblem',

  /** `ProfileSwitchFailed`: a job did not get its Tuned profile. */
  PROFILE_SWITCH_FAILED = 'ProfileSwitchFailed',
}

/** An alerting rule before it gets its labels. */
export interface Alert {
  readonly alert: EfficiencyAlert;
  readonly expr: string;
  readonly for?: string;
  readonly annotations: { readonly summary: string; readonly description: string };
}

const AUTOSCALER = ['namespace', 'horizontalpodautoscaler'];
const RECEIVER = ['namespace', 'pod', 'receiver', 'signal'];
const RESIZE = ['namespace', 'workload_kind', 'workload', 'pod', 'reason'];
const SWITCH = ['namespace', 'job_name', 'profile', 'node', 'reason'];

/** The labels that tell one firing alert from another. */
export const IDENTIFYING_LABELS: readonly string[] = ['alertname', 'node_label', ...AUTOSCALER, ...RECEIVER, ...RESIZE, ...SWITCH];

export function alerts(coefficients: readonly PowerCoefficients[]): Alert[] {
  return [
    powerMissing(), ...coefficients.length > 0 ? [coefficientsIgnored(ownLabelsOf(coefficients))] : [], keplerSilent(),
    collectorAtMaximum(), collectorRefusingData(), resizeStuck(), namespaceProblem(), profileSwitchFailed(),
  ];
}

function powerMissing(): Alert {
  return {
    alert: EfficiencyAlert.POWER_MISSING,
    expr: `absent(${Series.NODE_WATTS})`,
    for: '15m',
    annotations: {
      summary: 'No node has a figure for its power.',
      description: 'No energy is being recorded. See whether Prometheus scrapes the kubelets\' /metrics/cadvisor.',
    },
  };
}

/** It looks back a day, since a pool may scale to zero overnight. */
function coefficientsIgnored(keys: readonly string[]): Alert {
  const estimating = present([], `${Series.PART_WATTS}{part="estimate"}`);
  const lacking = (key: string): string => joined(on('unless'), estimating, `last_over_time(${present([], withLabel(key))}[1d:10m])`);
  return {
    alert: EfficiencyAlert.COEFFICIENTS_IGNORED,
    expr: union('node_label', Object.fromEntries(keys.map(key => [key, lacking(key)]))),
    for: '15m',
    annotations: {
      summary: 'Your power coefficients match no node.',
      description: 'No node is known to have the label {{ $labels.node_label }}, so the built-in coefficients stand in. '
        + 'Check its spelling, and add it to nodes=[…] in kube-state-metrics\'s --metric-labels-allowlist.',
    },
  };
}

/** A Kepler on a node without a meter is up and has no readings, which is as it should be. */
function keplerSilent(): Alert {
  const readings = `${Series.NODE_READINGS}{part="cpu"}`;
  const suspects = present(['node'], `up{app_kubernetes_io_name="kepler", node!=""} == 0 or ${readings}`);
  return {
    alert: EfficiencyAlert.KEPLER_SILENT,
    expr: joined(on('unless', 'node'), suspects, `${readings} > 0`),
    for: '15m',
    annotations: {
      summary: 'Kepler reports no power.',
      description: 'Kepler on {{ $labels.node }} is down or reads zero, so that node is estimated at best. Read the log of its pod.',
    },
  };
}

function collectorAtMaximum(): Alert {
  const replicas = (gauge: string): string => onceBy(AUTOSCALER, withOwn(['namespace'], `kube_horizontalpodautoscaler_${gauge}_replicas`));
  const scalers = (selector: string): string => withOwn(['namespace'], `kube_horizontalpodautoscaler_info${selector}`);
  const withoutOperator = 'label_replace(up{app_kubernetes_io_name="opentelemetry-collector"}, '
    + '"scaletargetref_name", "$1-collector", "app_kubernetes_io_instance", "(.+)")';
  const ofCollectors = joined('or',
    scalers('{scaletargetref_kind="OpenTelemetryCollector"}'),
    joined(on('and', 'namespace', 'scaletargetref_name'), scalers(''), withoutOperator));
  // An autoscaler whose bounds are equal is always at its maximum.
  const atMaximum = `${replicas('status_current')} >= ${replicas('spec_max')} > ${replicas('spec_min')}`;
  return {
    alert: EfficiencyAlert.COLLECTOR_AT_MAXIMUM,
    expr: `${atMaximum} ${on('and', ...AUTOSCALER)} (${ofCollectors})`,
    for: '15m',
    annotations: {
      summary: 'A collector cannot scale out any further.',
      description: 'The autoscaler {{ $labels.namespace }}/{{ $labels.horizontalpodautoscaler }} is at its maximum '
        + 'of {{ $value }} replicas. Raise maxReplicas, unless a slow backend is the cause.',
    },
  };
}

function collectorRefusingData(): Alert {
  // The suffix depends on the collector's release and its reader's settings.
  const refused = (items: string): string => rate(`{__name__=~"otelcol_receiver_refused_${items}(_total)?"}`);
  const bySignal = union('signal', { traces: refused('spans'), metrics: refused('metric_points'), logs: refused('log_records') });
  return {
    alert: EfficiencyAlert.COLLECTOR_REFUSING_DATA,
    expr: `${onceBy(RECEIVER, sumWithout(['transport'], bySignal))} > 0`,
    for: '10m',
    annotations: {
      summary: 'A collector refuses data.',
      description: 'The receiver {{ $labels.receiver }} of {{ $labels.namespace }}/{{ $labels.pod }} refuses {{ $value | humanize }} items '
        + 'of {{ $labels.signal }} a second. It is short of memory, or an exporter\'s queue is full.',
    },
  };
}

function resizeStuck(): Alert {
  return {
    alert: EfficiencyAlert.RESIZE_STUCK,
    expr: `${onceBy(RESIZE, withOwn(['namespace', 'pod'], 'efficiency_rightsize_pending_seconds'))} > 600`,
    annotations: {
      summary: 'A pod\'s resize has not been applied.',
      description: 'The resize of {{ $labels.namespace }}/{{ $labels.pod }} has been pending for {{ $value | humanizeDuration }} '
        + '({{ $labels.reason }}). The pod\'s conditions say why.',
    },
  };
}

function namespaceProblem(): Alert {
  return {
    alert: EfficiencyAlert.NAMESPACE_PROBLEM,
    expr: `${onceBy(['namespace', 'reason'], withOwn(['namespace'], 'efficiency_rightsize_namespace_problem'))} > 0`,
    for: '15m',
    annotations: {
      summary: 'The right-sizer cannot work in a namespace.',
      description: 'The right-sizer reports {{ $labels.reason }} for {{ $labels.namespace }}. Apply its manifests again, '
        + 'or take that namespace out of its policies.',
    },
  };
}

/** A failed job's pod may be deleted at once, so the alert outlasts it. */
function profileSwitchFailed(): Alert {
  return {
    alert: EfficiencyAlert.PROFILE_SWITCH_FAILED,
    expr: `${onceBy(SWITCH, withOwn(['namespace', 'node'], 'max_over_time(efficiency_profile_switch_failed[15m])'))} > 0`,
    annotations: {
      summary: 'A job did not get its Tuned profile.',
      description: 'The job {{ $labels.namespace }}/{{ $labels.job_name }} did not get the profile {{ $labels.profile }} '
        + '({{ $labels.reason }}). Read the Events of its pod.',
    },
  };
}
