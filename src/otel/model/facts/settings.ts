// Facts from open-telemetry/opentelemetry-collector v0.159.0.
import { Component } from './components';
import { Field } from '../../../kube/field';

export type SettingType = 'count' | 'duration' | 'flag';

const EXPORTER = 'auth compression endpoint headers middlewares read_buffer_size retry_on_failure sending_queue timeout tls '
  + 'write_buffer_size';

const SETTINGS = new Map(Object.entries({
  'receivers/otlp': 'protocols',
  'processors/batch': 'metadata_cardinality_limit metadata_keys send_batch_max_size send_batch_size timeout',
  'processors/memory_limiter': `check_interval limit_mib limit_percentage spike_limit_mib spike_limit_percentage
    max_gc_interval_when_hard_limited max_gc_interval_when_soft_limited
    min_gc_interval_when_hard_limited min_gc_interval_when_soft_limited`,
  'exporters/debug': 'output_paths sampling_initial sampling_thereafter sending_queue use_internal_logger verbosity',
  'exporters/otlp_grpc': `${EXPORTER} authority balancer_name keepalive user_agent wait_for_ready`,
  'exporters/otlp_http': `${EXPORTER} compression_params cookies disable_keep_alives encoding force_attempt_http2 http2_ping_timeout
    http2_read_idle_timeout idle_conn_timeout max_conns_per_host max_idle_conns max_idle_conns_per_host proxy_url
    logs_endpoint metrics_endpoint profiles_endpoint traces_endpoint`,
}).map(([type, keys]) => [type, keys.split(/\s+/)]));

const EXPORTER_TYPES = {
  count: 'sending_queue.num_consumers sending_queue.queue_size',
  duration: 'timeout retry_on_failure.initial_interval retry_on_failure.max_elapsed_time retry_on_failure.max_interval',
  flag: 'retry_on_failure.enabled sending_queue.enabled tls.insecure tls.insecure_skip_verify',
};

/** The paths of the settings of each type. */
const TYPES = new Map(Object.entries<Partial<Record<SettingType, string>>>({
  'processors/batch': { count: 'metadata_cardinality_limit send_batch_max_size send_batch_size', duration: 'timeout' },
  'processors/memory_limiter': { count: 'limit_mib limit_percentage spike_limit_mib spike_limit_percentage' },
  'exporters/otlp_grpc': EXPORTER_TYPES,
  'exporters/otlp_http': EXPORTER_TYPES,
}).map(([component, types]) => [component, Object.entries(types).flatMap(([type, paths]) =>
  paths.split(' ').map(path => ({ type: type as SettingType, path: path.split('.') })))]));

/** The `send_batch_size` of a `batch` processor that sets none. */
export const DEFAULT_BATCH_SIZE = 8192;

/** The keys of a component's settings, for the core components whose keys we know. */
export function settingsOf({ kind, canonical }: Component): readonly string[] | undefined {
  return SETTINGS.get(`${kind}/${canonical}`);
}

/** The settings of a component whose type we know. They need not exist. */
export function typedSettingsOf({ kind, canonical, body }: Component): Array<{ at: Field; type: SettingType }> {
  return (TYPES.get(`${kind}/${canonical}`) ?? []).filter(({ path }) => body.get(path[0]).exists)
    .map(({ type, path }) => ({ at: body.get(...path), type }));
}

/** Whether text is a duration as Go writes it, such as `500ms` or `1m30s`. */
export function isGoDuration(text: string): boolean {
  return /^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+)$/.test(text);
}
