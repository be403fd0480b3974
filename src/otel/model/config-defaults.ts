import { ANY_HOST, HEALTH_CHECK_PORT, listenersOf, SELF_METRICS_PORT, selfMetricsOf } from './facts/listeners';
import { merged, nested, Settings } from './settings';
import { Field, pathOf } from '../../kube/field';
import { Version } from '../../kube/version';

/** Data is refused above 60% of the memory limit, and garbage is collected by force above 80%. */
export const MEMORY_LIMITER = { check_interval: '1s', limit_percentage: 80, spike_limit_percentage: 20 };

/** Go listens on IPv6 too when given this host. */
export const HEALTH_CHECK = { endpoint: `${ANY_HOST}:${HEALTH_CHECK_PORT}` };

/** What makes the collector serve its own metrics to other pods, if the config leaves that open. */
export function selfMetricsDefaults(config: Settings, version: Version | undefined): Settings {
  const [listener] = selfMetricsOf(Field.of(config), { version });
  if (!listener || listener.explicit || listener.host === ANY_HOST) return {};
  // Without the last two, the metrics' names would depend on the release.
  const prometheus = { host: ANY_HOST, port: SELF_METRICS_PORT, without_type_suffix: true, without_units: true };
  return nested(['service', 'telemetry', 'metrics', 'readers'], [{ pull: { exporter: { prometheus } } }]);
}

/** The listen addresses that the operator would fill in. Without them, only the pod itself could reach its servers. */
export function listenDefaults(config: Settings, version: Version | undefined): Settings {
  return listenersOf(Field.of(config), { operator: true, version })
    .filter(({ component, explicit, host }) => component?.body.isMap && component.kind !== 'exporters' && !explicit && host === ANY_HOST)
    .map(({ at, host, port }) => nested(pathOf(at), `${host}:${port}`))
    .reduce(merged, selfMetricsDefaults(config, version));
}
