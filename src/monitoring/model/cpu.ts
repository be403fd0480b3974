// Each node's size and CPU use, from cAdvisor and node-exporter, under the labels that the usual Helm charts give them.
import { Series } from './names';
import { joined, on, onceBy, rate, RecordingRule, sumBy, sumWithout, withFirstOf, withOwn } from './promql';

const POD = ['node', 'namespace', 'pod'];
const CGROUP_SECONDS = 'container_cpu_usage_seconds_total';

export function cpuRules(): RecordingRule[] {
  const { NODE_CPUS, POD_CPU_USE } = Series;
  const counted = ofNodeExporter('node_cpu_seconds_total', 'mode="idle"', series => `count without (cpu, mode) (${series})`);
  // Prometheus may also scrape node-exporters on machines outside the cluster.
  const ofMembers = joined(on('and', 'node'), counted, withOwn(['node'], 'kube_node_info'));
  const busy = [
    // Stolen time is another tenant's work.
    ofNodeExporter('node_cpu_seconds_total', 'mode!~"idle|iowait|steal"', series => sumWithout(['cpu', 'mode'], rate(series))),
    onceBy(['node'], withKubeletNode(rate(`${CGROUP_SECONDS}{id="/"}`))),
    sumBy(['node'], POD_CPU_USE),
  ];
  const onNodes = (vector: string): string => `(${vector}) ${on('and', 'node')} ${NODE_CPUS}`;
  return [
    { record: NODE_CPUS, expr: `${kubeletsCpus()} or (${ofMembers})` },
    { record: POD_CPU_USE, expr: onNodes(podCpuUse()) },
    { record: Series.NODE_CPU_USE, expr: onNodes(joined('or', ...busy)) },
  ];
}

/** Beside named nodes, a cAdvisor that is known only by its address is one of them scraped again, or a machine outside the cluster. */
function kubeletsCpus(): string {
  const named = 'machine_cpu_cores{node!=""} or machine_cpu_cores{instance!~".*:.*"}';
  return onceBy(['node'], withKubeletNode(joined(on('or'), named, 'machine_cpu_cores')));
}

/** The operator labels a kubelet's series with `node`. A job with the role `node` has the name in `instance`. */
export function withKubeletNode(vector: string): string {
  return withFirstOf('node', ['node', 'instance'], vector);
}

/** By node. kube-prometheus-stack names only node-exporter's pod, whose node kube-state-metrics knows. */
export function ofNodeExporter(metric: string, matcher: string, figure: (series: string) => string = series => series): string {
  const pods = `topk by (cluster, namespace, pod) (1, ${withOwn(POD, 'kube_pod_info{node!=""}')})`;
  const placed = `${figure(`${metric}{${matcher}, node=""}`)} ${on('*', 'namespace', 'pod')} group_left (node) ${pods}`;
  return onceBy(['node'], `${figure(`${metric}{${matcher}, node!=""}`)} or ${placed}`);
}

/** A pod's own cgroup has no `container`, and keeps the time of containers that have ended. Where it is dropped, theirs add up. */
function podCpuUse(): string {
  const counters = `${CGROUP_SECONDS}{pod!=""}`;
  const [now, before] = ['', ' offset 5m'].map(offset => `last_over_time(${counters}[5m]${offset})`);
  // A counter is new only if its kubelet was scraped well before, since cAdvisor's samples of one scrape have different times.
  const scraped = `last_over_time(${counters}[3m] offset 6m)`;
  // An old counter also starts a new series when its target's labels change, or another Prometheus begins to scrape it.
  const unseen = joined(on('unless', 'id', 'namespace', 'pod', 'container'), now, before);
  // `rate` needs two samples, and misses what came before the first.
  const ofNewCgroups = `(${unseen} ${on('and', 'instance')} ${scraped}) / 300`;
  const cgroups = onceBy([...POD, 'container'], withKubeletNode(`${ofNewCgroups} or ${rate(counters)}`));
  return onceBy(POD, sumBy([...POD, 'level'], `label_replace(${cgroups}, "level", "container", "container", ".+")`));
}
