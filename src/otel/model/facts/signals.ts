import { Component } from './components';

export const STABLE_SIGNALS: readonly string[] = ['traces', 'metrics', 'logs'];
export const SIGNALS: readonly string[] = [...STABLE_SIGNALS, 'profiles'];

/** The feature gate without which a `profiles` pipeline is refused. */
export const PROFILES_GATE = 'service.profilesSupport';

const sameSignal = (from: string): readonly string[] => [from];
const only = (sources: readonly string[], ...targets: string[]) => (from: string): string[] => sources.includes(from) ? targets : [];

const CONNECTORS = new Map(Object.entries<(from: string) => readonly string[]>({
  count: only(SIGNALS, 'metrics'),
  datadog: only(['traces'], 'metrics', 'traces'),
  exceptions: only(['traces'], 'metrics', 'logs'),
  failover: sameSignal,
  forward: sameSignal,
  grafanacloud: only(['traces'], 'metrics'),
  otlp_json: only(['logs'], ...SIGNALS),
  round_robin: sameSignal,
  routing: sameSignal,
  service_graph: only(['traces'], 'metrics'),
  signal_to_metrics: only(SIGNALS, 'metrics'),
  span_metrics: only(['traces'], 'metrics'),
  sum: only(SIGNALS, 'metrics'),
}));

/** Components that are built around one signal. */
const SINGLE_SIGNAL = new Map(Object.entries({
  traces: 'receivers/jaeger receivers/zipkin processors/groupbytrace processors/span processors/tail_sampling exporters/zipkin',
  metrics: `receivers/kubelet_stats receivers/prometheus receivers/statsd processors/cumulative_to_delta processors/delta_to_cumulative
    processors/delta_to_rate processors/metrics_transform exporters/prometheus exporters/prometheus_remote_write`,
  logs: 'receivers/file_log receivers/fluent_forward receivers/journald receivers/k8s_events receivers/k8s_objects receivers/syslog',
}).flatMap(([signal, types]) => types.split(/\s+/).map(type => [type, signal])));

/** The signals that a connector can make of one. Unset for a connector that we do not know. */
export function connectorOutputs({ canonical }: Component, from: string): readonly string[] | undefined {
  return CONNECTORS.get(canonical)?.(from);
}

/** The signals that a component handles, if it is known to lack some. */
export function handledSignals({ kind, canonical }: Component): readonly string[] | undefined {
  if (kind === 'receivers' && canonical === 'host_metrics') return ['metrics', 'logs'];
  const signal = SINGLE_SIGNAL.get(`${kind}/${canonical}`);
  return signal === undefined ? undefined : [signal];
}
