import { Series } from './names';
import { joined, labelList, on, onceBy, RecordingRule, sumBy, withOwn } from './promql';

const BY_NODE = ['node', 'resource'];
const BY_OWNER = ['namespace', 'resource', 'owner_api_version', 'owner_kind'];
const WORKLOAD = ['namespace', 'workload_kind', 'workload'];
const CPU_AND_MEMORY = '{resource=~"cpu|memory"}';
const POD = ['namespace', 'pod'];

/** What is reserved, from the gauges of `PodRequestMetrics`, or in a cluster without it from those of kube-state-metrics. */
export function requestRules(): RecordingRule[] {
  const { NODE_ALLOCATABLE, NODE_REQUESTS, NODE_DAEMONSET_REQUESTS, NAMESPACE_UNSCHEDULED_REQUESTS, POD_REQUESTS } = Series;
  const either = (labels: readonly string[], ofAgent: string, ofState: string): string =>
    joined(on('or'), sumBy(labels, ofAgent), sumBy(labels, ofState));
  const ofNodes = (selector: string, pods: string): string =>
    either(BY_NODE, onceBy([...BY_NODE, 'daemonset'], withOwn(['node'], `efficiency_node_requests${selector}`)), pods);
  const ofNamespaces = (bound: boolean): string => either(
    ['namespace', 'resource'],
    onceBy(BY_OWNER, withOwn(['namespace'], `efficiency_pod_requests{bound="${bound}"}`)),
    `${POD_REQUESTS}{node${bound ? '!=' : '='}""}`,
  );
  const scheduled = `${POD_REQUESTS}{node!=""}`;
  const ofDaemonSets = joined(on('and', ...POD), scheduled, withOwn(POD, 'kube_pod_info{created_by_kind="DaemonSet"}'));
  // No pod requests the resource `pods`.
  const offered = ['efficiency_node_allocatable{resource!="pods"}', `kube_node_status_allocatable${CPU_AND_MEMORY}`];
  // Pods can outlive their node.
  const onPresentNodes = (requests: string): string => sumBy(['resource'], `${requests} and ${NODE_ALLOCATABLE}`);
  const allocatable = sumBy(['resource'], NODE_ALLOCATABLE);
  return [
    { record: POD_REQUESTS, expr: podRequests() },
    { record: NODE_ALLOCATABLE, expr: joined(on('or'), ...offered.map(gauge => onceBy(BY_NODE, withOwn(['node'], gauge)))) },
    { record: NODE_REQUESTS, expr: ofNodes('', scheduled) },
    { record: NODE_DAEMONSET_REQUESTS, expr: ofNodes('{daemonset="true"}', ofDaemonSets) },
    { record: Series.NAMESPACE_REQUESTS, expr: ofNamespaces(true) },
    { record: NAMESPACE_UNSCHEDULED_REQUESTS, expr: ofNamespaces(false) },
    { record: Series.NODE_REQUESTED_RATIO, expr: share(NODE_REQUESTS, NODE_ALLOCATABLE) },
    { record: Series.CLUSTER_REQUESTED_RATIO, expr: share(onPresentNodes(NODE_REQUESTS), allocatable) },
    { record: Series.CLUSTER_DAEMONSET_RATIO, expr: share(onPresentNodes(NODE_DAEMONSET_REQUESTS), allocatable) },
    { record: Series.CLUSTER_UNSCHEDULED_RATIO, expr: share(sumBy(['resource'], NAMESPACE_UNSCHEDULED_REQUESTS), allocatable) },
  ];
}

/** kube-state-metrics also lists the requests of pods that have ended. */
function podRequests(): string {
  const labels = ['node', ...POD];
  const containers = withOwn([...labels, 'container'], `kube_pod_container_resource_requests${CPU_AND_MEMORY}`);
  const ended = withOwn(POD, 'kube_pod_status_phase{phase=~"Succeeded|Failed"} == 1');
  return joined(on('unless', ...POD), sumBy([...labels, 'resource'], onceBy([...labels, 'container', 'resource'], containers)), ended);
}

export function wattsPerCoreRules(): RecordingRule[] {
  const { NODE_WATTS, NAMESPACE_WATTS } = Series;
  const cores = (requests: string): string => `${requests}{resource="cpu"}`;
  const perCore = (label: string, watts: string, requests: string): string => `${watts} / on ${labelList([label])} ${cores(requests)}`;
  // A node that lacks either figure would tilt the ratio.
  const whereBoth = (wanted: string, other: string): string => sumBy([], `${wanted} and on ${labelList(['node'])} ${other}`);
  const nodeCores = cores(Series.NODE_REQUESTS);
  return [
    { record: Series.NODE_WATTS_PER_CORE, expr: perCore('node', NODE_WATTS, Series.NODE_REQUESTS) },
    { record: Series.NAMESPACE_WATTS_PER_CORE, expr: perCore('namespace', NAMESPACE_WATTS, Series.NAMESPACE_REQUESTS) },
    { record: Series.CLUSTER_WATTS_PER_CORE, expr: `${whereBoth(NODE_WATTS, nodeCores)} / ${whereBoth(nodeCores, NODE_WATTS)}` },
  ];
}

/** What a `RightSizer` has given back, less what it has added, and what it finds still reserved beyond need. */
export function rightSizingRules(): RecordingRule[] {
  const requests = (gauge: string): string => onceBy(
    [...WORKLOAD, 'pod', 'container', 'resource'],
    withOwn(['namespace', 'pod', 'container'], `efficiency_rightsize_${gauge}{setting="request"}`),
  );
  const byWorkload = (vector: string): string => sumBy([...WORKLOAD, 'resource'], vector);
  return [
    { record: Series.FREED_REQUESTS, expr: byWorkload(`${requests('declared')} - ${requests('current')}`) },
    { record: Series.IDLE_REQUESTS, expr: byWorkload(`clamp_min(${requests('current')} - ${requests('recommended')}, 0)`) },
  ];
}

/** The agent leaves out amounts of zero, and a share of nothing is zero, not missing. */
function share(part: string, whole: string): string {
  return `${part} / ${whole} or 0 * ${whole}`;
}
