import { Construct } from 'constructs';
import { Addresses } from '../model/addresses';
import { ResolvedSpec } from '../model/resolve';
import { CollectorSpec, COMPONENT } from '../model/spec';
import { CollectorMode } from '../model/enums';
import { SELF_METRICS_PORT } from '../model/facts/listeners';
import { monitoringPort, ServedPort } from '../model/ports';
import { clusterOf } from '../../cluster/settings';
import { Field } from '../../kube/field';
import { OPERATOR_MONITORING_PORT } from '../../kube/otel-operator';
import { discover } from '../../workload/discovery';
import { ScrapeDiscovery } from '../../workload/scrape';

/** Makes a collector's own metrics known to Prometheus, unless the operator does. */
export function discoverCollector(scope: Construct, { site, identity, spec }: CollectorSpec, ports: readonly ServedPort[]): ScrapeDiscovery {
  const port = monitoringPort(ports)?.port;
  const isSidecar = site.mode === CollectorMode.SIDECAR;
  // The operator annotates its pods with the default port. A sidecar's pods are the application's, and a file stays as it is.
  const leavesPodsAlone = site.operator && (port === SELF_METRICS_PORT || isSidecar || site.imported);
  const hasOwnMonitor = Field.of(spec).get('observability', 'metrics', 'enableMetrics').boolean;
  if (port === undefined || (clusterOf(scope).monitoring.monitors ? hasOwnMonitor : leavesPodsAlone)) return {};

  const endpoint = new Addresses(site, identity, ports).metricsEndpoint;
  // All its Services have these labels, but only one has this port.
  const service = isSidecar ? undefined : { labels: endpoint.podLabels, portName: OPERATOR_MONITORING_PORT };
  return discover(scope, { identity, component: COMPONENT, endpoint, service });
}

/** The user's own annotations win. */
export function withPodAnnotations(assembly: ResolvedSpec, annotations: Record<string, string> | undefined): ResolvedSpec {
  const { spec } = assembly;
  return annotations ? { ...assembly, spec: { ...spec, podAnnotations: { ...annotations, ...spec.podAnnotations } } } : assembly;
}
