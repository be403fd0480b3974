// Each node's size and CPU use, from cAdvisor and node-exporter, under the labels that the usual Helm charts give them.
import { Series } from './names';
import { joined, on, onceBy, rate, RecordingRule, sumBy, sumWithout, withFirstOf, withOwn } from './promql';

const POD = ['node', 'namespace', 'pod'];
const CGROUP_SECONDS = 'container_cpu_usage_seconds_total';

export function cpuRules(): RecordingRule[] {
  const { POD_CPU_USE } = Series;
  const counted = ofNodeExporter('node_cpu_seconds_total', 'mode="idle"', series => `count without (cpu, mode) (${series})`);
  // Prometheus may also scrape node-exporters on machines outside the cluster.
  const ofMembers = joined(on('and', 'node'), counted, withOwn(['node'], 'kube_node_info'));
  const busy = [
    // Stolen time is another tenant's work.
    ofNodeExporter('node_cpu_seconds_total', 'mode!~"idle|iowait|steal"', series => sumWithout(['cpu', 'mode'], rate(series))),
    onceBy(['node'], withKubeletNode(rate(`${CGROUP_SECONDS}{id="/"}`))),
    sumBy(['node'], POD_CPU_USE),
  ];
  return [
    { record: POD_CPU_USE, expr: podCpuUse() },
    { record: Series.NODE_CPUS, expr: `${onceBy(['node'], withKubeletNode('machine_cpu_cores'))} or (${ofMembers})` },
    { record: Series.NODE_CPU_USE, expr: joined('or', ...busy) },
  ];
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
  // `rate` needs two samples, and misses what came before the first.
  const ofNewCgroups = `(${now} unless ${before} ${on('and', 'instance')} ${scraped}) / 300`;
  const cgroups = onceBy([...POD, 'container'], withKubeletNode(`${ofNewCgroups} or ${rate(counters)}`));
  return onceBy(POD, sumBy([...POD, 'level'], `label_replace(${cgroups}, "level", "container", "container", ".+")`));
}
