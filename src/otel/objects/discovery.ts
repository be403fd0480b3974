import { Construct } from 'constructs';
import { CollectorSource } from './source';
import { clusterOf } from '../../cluster/settings';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { OPERATOR_MONITORING_PORT, operatorNames } from '../../kube/otel-operator';
import { discover, serviceLabels } from '../../workload/discovery';
import { MetricsEndpoint, ScrapeDiscovery } from '../../workload/scrape';
import { podSelectorOf } from '../model/addresses';
import { CollectorMode } from '../model/enums';
import { SELF_METRICS_PORT } from '../model/facts/listeners';
import { ServedPort } from '../model/ports';
import { CollectorContext, COMPONENT, namespaceFor } from '../model/spec';

/** Makes a collector's own metrics known to Prometheus, unless the operator does. */
export function discoverCollector(scope: Construct, { identity, spec }: CollectorSource, port: ServedPort | undefined): ScrapeDiscovery {
  const { context, resource } = spec;
  const isSidecar = context.mode === CollectorMode.SIDECAR;
  // The operator annotates its pods with the default port. A sidecar's pods are the application's, and a file stays as it is.
  const leavesPodsAlone = context.operator && (port?.port === SELF_METRICS_PORT || isSidecar || context.imported);
  const hasOwnMonitor = Field.of(resource).get('observability', 'metrics', 'enableMetrics').boolean;
  if (!port || (clusterOf(scope).monitoring.monitors ? hasOwnMonitor : leavesPodsAlone)) return {};

  const endpoint = metricsEndpointOf(context, port);
  // All the operator's Services have these labels, but only one has this port.
  const labels = context.operator ? endpoint.podLabels : serviceLabels(identity, COMPONENT);
  const service = isSidecar ? undefined : { labels, portName: OPERATOR_MONITORING_PORT };
  return discover(scope, { identity, component: COMPONENT, endpoint, service });
}

export function metricsEndpointOf(context: CollectorContext, served: ServedPort | undefined): MetricsEndpoint {
  const { name: portName, port } = served
    ?? refuse(context.at, 'serves no metrics of its own', 'give service.telemetry.metrics a Prometheus reader, and a level above none');
  return {
    jobName: operatorNames(context.name).workload,
    namespace: namespaceFor(context, 'scraping it'),
    podLabels: podSelectorOf(context),
    portName,
    port,
    path: '/metrics',
    tls: false,
  };
}
