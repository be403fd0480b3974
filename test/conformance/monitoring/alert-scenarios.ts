import { Labels, legacyKepler, rewriteKepler, Sample, scaled } from './kepler-samples';
import { gauge, targetOn } from './power-scenarios';
import { FiringAlert, Scenario, scraped } from './promtool';

const up = (name: string, value: number, labels: Labels = {}) => gauge('up', { app_kubernetes_io_name: name, ...labels }, value);
const on = (node: string, samples: Sample[], untilMinute?: number) => scraped(samples, { target: targetOn(node, 'job'), untilMinute });

/** Once under a monitor, and once under a job that renames the series' own labels. */
const twice = (samples: Sample[], untilMinute?: number) =>
  [true, false].flatMap(honorLabels => scraped(samples, { target: targetOn('a', `${honorLabels}`), honorLabels, untilMinute }));

const silentOn = (node: string): FiringAlert => ({
  labels: { node },
  summary: 'Kepler reports no power.',
  description: `Kepler on ${node} is down or reads zero, so that node is estimated at best. Read the log of its pod.`,
});

const silence = (kepler: typeof legacyKepler): Scenario => ({
  inputs: [
    ...on('a', [...kepler('a'), up('kepler', 1)]),
    ...on('b', [...scaled(kepler('b'), 0), up('kepler', 1)]),
    ...on('crashing', [up('kepler', 0)]),
    ...on('without-a-meter', [up('kepler', 1)]),
    ...on('removed', [up('kepler', 0)], 10),
    ...on('other', [up('shop', 0)]),
  ],
  alerts: { 14: { KeplerSilent: [] }, 15: { NodePowerMissing: [] }, 16: { KeplerSilent: [silentOn('b'), silentOn('crashing')] } },
});

function autoscaler(name: string, kind: string, target: string, [min, current, max]: number[]) {
  const labels = { namespace: 'otel', horizontalpodautoscaler: name };
  return [
    gauge('kube_horizontalpodautoscaler_info', { ...labels, scaletargetref_kind: kind, scaletargetref_name: target }, 1),
    ...Object.entries({ spec_min: min, status_current: current, spec_max: max })
      .map(([field, value]) => gauge(`kube_horizontalpodautoscaler_${field}_replicas`, labels, value)),
  ];
}

const atMaximum = (name: string, replicas: number): FiringAlert => ({
  labels: { namespace: 'otel', horizontalpodautoscaler: name },
  summary: 'A collector cannot scale out any further.',
  description: `The autoscaler otel/${name} is at its maximum of ${replicas} replicas. `
    + 'Raise maxReplicas, unless a slow backend is the cause.',
});

const refused = (items: string, transport: string, perSecond: number): Sample =>
  ({ name: `otelcol_receiver_refused_${items}`, labels: { receiver: 'otlp', transport }, perSecond });

const refusing = (signal: string, rate: number): FiringAlert => ({
  labels: { namespace: 'efficiency', pod: 'job-a', receiver: 'otlp', signal },
  summary: 'A collector refuses data.',
  description: `The receiver otlp of efficiency/job-a refuses ${rate} items of ${signal} a second. `
    + 'It is short of memory, or an exporter\'s queue is full.',
});

const RESIZE = { namespace: 'shop', workload_kind: 'Deployment', workload: 'web', pod: 'web-1', reason: 'Deferred' };
const SWITCH = { namespace: 'bench', job_name: 'stream', profile: 'latency', node: 'b', reason: 'Timeout' };

export const FAILED_SWITCH = {
  inputs: twice([gauge('efficiency_profile_switch_failed', SWITCH, 1)], 1),
  alert: {
    labels: SWITCH,
    summary: 'A job did not get its Tuned profile.',
    description: 'The job bench/stream did not get the profile latency (Timeout). Read the Events of its pod.',
  },
};

export const ALERT_SCENARIOS: Record<string, Scenario> = {
  'a legacy Kepler that is down or reads zero': silence(legacyKepler),
  'a rewrite that is down or reads zero': silence(rewriteKepler),
  'no power at all': {
    inputs: on('a', [up('shop', 1)]),
    alerts: {
      16: {
        KeplerSilent: [],
        NodePowerMissing: [{
          labels: {},
          summary: 'No node has a figure for its power.',
          description: 'No energy is being recorded. See whether Prometheus scrapes the kubelets\' /metrics/cadvisor.',
        }],
      },
    },
  },
  'a namespace that the right-sizer cannot read': {
    inputs: twice([gauge('efficiency_rightsize_namespace_problem', { namespace: 'shop', reason: 'Forbidden' }, 1)]),
    alerts: {
      14: { RightSizerNamespaceProblem: [] },
      15: {
        RightSizerNamespaceProblem: [{
          labels: { namespace: 'shop', reason: 'Forbidden' },
          summary: 'The right-sizer cannot work in a namespace.',
          description: 'The right-sizer reports Forbidden for shop. Apply its manifests again, or take that namespace out of its policies.',
        }],
      },
    },
  },
  'collectors at their maximum, with and without the operator': {
    inputs: [
      ...twice([
        ...autoscaler('gateway', 'OpenTelemetryCollector', 'gateway', [2, 6, 6]),
        ...autoscaler('plain', 'Deployment', 'plain-collector', [1, 3, 3]),
        ...autoscaler('roomy', 'OpenTelemetryCollector', 'roomy', [2, 5, 6]),
        ...autoscaler('fixed', 'OpenTelemetryCollector', 'fixed', [2, 2, 2]),
        ...autoscaler('stamps', 'Deployment', 'stamp-collector', [1, 3, 3]),
      ]),
      ...on('a', [up('opentelemetry-collector', 1, { namespace: 'otel', app_kubernetes_io_instance: 'plain' })]),
    ],
    alerts: { 14: { OtelCollectorAtMaximum: [] }, 15: { OtelCollectorAtMaximum: [atMaximum('gateway', 6), atMaximum('plain', 3)] } },
  },
  'a collector that refuses data, under either spelling': {
    inputs: [
      ...on('a', [refused('spans', 'grpc', 3), refused('spans', 'http', 2), refused('metric_points_total', 'grpc', 7)]),
      ...on('a', [refused('log_records', 'grpc', 1)]),
      ...on('healthy', [refused('spans', 'grpc', 0)]),
      ...on('brief', [refused('spans', 'grpc', 9)], 3),
    ],
    alerts: {
      10: { OtelCollectorRefusingData: [] },
      11: { OtelCollectorRefusingData: [refusing('traces', 5), refusing('metrics', 7), refusing('logs', 1)] },
    },
  },
  'a resize that is pending for over ten minutes': {
    inputs: twice([{ name: 'efficiency_rightsize_pending_seconds', labels: RESIZE, perSecond: 1 }], 12),
    alerts: {
      10: { PodResizeStuck: [] },
      11: {
        PodResizeStuck: [{
          labels: RESIZE,
          summary: 'A pod\'s resize has not been applied.',
          description: 'The resize of shop/web-1 has been pending for 11m 0s (Deferred). The pod\'s conditions say why.',
        }],
      },
      13: { PodResizeStuck: [] },
    },
  },
  'a failed switch, for a while after its pod is gone': {
    inputs: FAILED_SWITCH.inputs,
    alerts: {
      0: { ProfileSwitchFailed: [FAILED_SWITCH.alert] },
      15: { ProfileSwitchFailed: [FAILED_SWITCH.alert] },
      17: { ProfileSwitchFailed: [] },
    },
  },
};
