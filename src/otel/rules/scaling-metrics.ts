import { ConfiguredCollector } from './view/collectors';
import { eachConfigured } from './view/each';
import { workingScalers } from './view/scaling';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';

const LIMITER_METRIC = /^otelcol_processor_(memory_limiter_)?refused_/;
const LIMITER_METRICS_RENAMED = '0.155.0';
const COUNTER = /_(accepted|refused|sent)_(spans|metric_points|log_records)$/;

export const scalingMetric: Rule = {
  id: 'hpa-collector-metric',
  severity: Severity.WARNING,
  why: 'An autoscaler cannot use a metric that the collector does not serve under that name, and more replicas worsen failures to send.',
  check: eachConfigured(function* (collector, manifests) {
    for (const scaler of workingScalers(manifests, collector)) {
      const spec = scaler.object === collector.object ? scaler.reference : scaler.object.spec;
      const names = spec.get('metrics').items()
        .flatMap(metric => ['pods', 'object', 'external'].map(key => metric.get(key, 'metric', 'name')));
      const queries = spec.get('triggers').items().map(trigger => trigger.get('metadata', 'query'));
      for (const at of [...names, ...queries]) {
        for (const name of new Set(at.text?.match(/\botelcol_\w+/g))) {
          const fault = metricFault(collector, name, at.key === 'query');
          if (fault) yield { at, related: [scaler.object], message: `uses ${name}, ${fault.message}`, fix: fault.fix };
        }
      }
    }
  }),
};

function metricFault({ config, version }: ConfiguredCollector, name: string, isQuery: boolean): Omit<Violation, 'at'> | undefined {
  const metrics = config.get('service', 'telemetry', 'metrics');
  if (metrics.get('level').text?.toLowerCase() === 'none') {
    return { message: 'but the collector\'s service.telemetry.metrics.level is none', fix: 'raise that level to at least basic' };
  }
  if (name.startsWith('otelcol_exporter_send_failed_')) {
    return { message: 'which rises when the backend is in trouble', fix: 'scale on otelcol_exporter_queue_size or on accepted data' };
  }
  if (!version) return undefined;

  const prefix = `otelcol_processor_${version.atLeast(LIMITER_METRICS_RENAMED) ? 'memory_limiter_' : ''}refused_`;
  if (LIMITER_METRIC.test(name) && !name.startsWith(prefix)) {
    return { message: `which ${version.toString()} does not have`, fix: `use ${name.replace(LIMITER_METRIC, prefix)}` };
  }
  // Metrics adapters drop the suffix again, so only a query is sure to miss the series.
  const reader = metrics.get('readers').items().map(each => each.get('pull', 'exporter', 'prometheus')).find(({ exists }) => exists);
  const addsSuffix = reader && !reader.get('without_type_suffix').boolean && version.atLeast('0.119.0') && version.before('0.152.0');
  if (isQuery && addsSuffix && COUNTER.test(name)) {
    return {
      message: `to which the Prometheus reader of ${version.toString()} adds _total`,
      fix: 'set without_type_suffix and without_units to true on that reader',
    };
  }
  return undefined;
}
