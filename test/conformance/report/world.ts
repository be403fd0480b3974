// Simulated clusters: the series that they would leave in Prometheus, and, worked out apart from those, their true energy.
import { PastSeries, sampled } from '../../support/backfill';

export const HOUR = 3600;
export type Span = readonly [from: number, to: number];

export interface WorldPod {
  readonly namespace: string;
  readonly name: string;
  readonly cores: number;
  readonly watts: (seconds: number) => number;

  /** `Kind/name` of its owner, and of that one's. */
  readonly owners?: readonly string[];
  readonly team?: string;
  readonly life?: Span;
}

export interface WorldNode {
  readonly name: string;
  readonly idleWatts: number;
  readonly pods: readonly WorldPod[];
  readonly metered?: boolean;
  readonly life?: Span;

  /** While it runs and has no watts. */
  readonly silent?: Span;
}

export interface WorldCluster {
  readonly name?: string;
  readonly span: Span;
  readonly interval: number;
  readonly nodes: readonly WorldNode[];
  readonly teams?: Record<string, string>;
  readonly price?: number;
  readonly currency?: string;
  readonly grams?: number;

  /** While Prometheus is down. */
  readonly outage?: Span;
  readonly replicas?: readonly string[];
}

export interface Use {
  readonly cluster: WorldCluster;
  readonly node: WorldNode;
  readonly pod: WorldPod;
  readonly idle: boolean;
}

const within = (span: Span | undefined, seconds: number) => span !== undefined && seconds >= span[0] && seconds < span[1];
const alive = ({ life }: { life?: Span }, seconds: number) => !life || within(life, seconds);
const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

/** The names are spelt out, since users' stores hold them whatever the source calls them. */
export function* seriesOf(cluster: WorldCluster): Generator<PastSeries> {
  const { span, interval, outage, price, currency, grams } = cluster;
  for (const [index, replica] of (cluster.replicas ?? ['']).entries()) {
    const series = (name: string, labels: object, valueAt: (seconds: number) => number | false): PastSeries => ({
      name,
      labels: { ...labels, ...cluster.name && { cluster: cluster.name }, ...replica && { prometheus_replica: replica } },
      points: sampled(span[0] + 7 + 11 * index, span[1], interval, seconds => {
        const value = !within(outage, seconds) && valueAt(seconds);
        return value === false ? undefined : value;
      }),
    });
    for (const [namespace, team] of Object.entries(cluster.teams ?? {})) {
      yield series('kube_namespace_labels', { namespace, label_team: team }, () => 1);
    }
    for (const host of cluster.nodes) {
      const node = host.name;
      const heard = (seconds: number) => alive(host, seconds) && !within(host.silent, seconds);
      const watts = (seconds: number) =>
        host.idleWatts + total(host.pods.filter(pod => alive(pod, seconds)).map(pod => pod.watts(seconds)));
      const hourly = (factor: number) => (seconds: number) => heard(seconds) && factor * watts(seconds) / 1000;
      yield series('kube_node_info', { node }, seconds => alive(host, seconds) && 1);
      yield series('node:efficiency_watts:rate5m', { node }, seconds => heard(seconds) && watts(seconds));
      yield series('node:efficiency_estimated:bool', { node }, seconds => heard(seconds) && Number(!host.metered));
      yield series('node:efficiency_kwh:increase1h', { node }, hourly(1));
      if (price) yield series('node:efficiency_cost:increase1h', { node, ...currency && { currency } }, hourly(price));
      if (grams) yield series('node:efficiency_co2e_grams:increase1h', { node }, hourly(grams));

      for (const own of host.pods) {
        const { namespace, name: pod, team, owners = [] } = own;
        const running = (value: number) => (seconds: number) => alive(host, seconds) && alive(own, seconds) && value;
        const [first, second] = owners.map(owner => owner.split('/')).map(([owner_kind, owner_name]) => ({ owner_kind, owner_name }));
        yield series('pod:efficiency_watts:rate5m', { node, namespace, pod }, at => heard(at) && alive(own, at) && own.watts(at));
        yield series('pod:efficiency_requests:sum', { node, namespace, pod, resource: 'cpu' }, running(own.cores));
        // A finished pod keeps its requests.
        yield series('kube_pod_container_resource_requests', { node, namespace, pod, container: 'app', resource: 'cpu' },
          seconds => seconds >= (own.life?.[0] ?? 0) && own.cores);
        yield series('kube_pod_labels', { namespace, pod, ...team && { label_team: team } }, running(1));
        yield series('kube_pod_owner', { namespace, pod, ...first }, running(1));
        if (second) {
          const label = first.owner_kind === 'Job' ? 'job_name' : 'replicaset';
          yield series(`kube_${first.owner_kind.toLowerCase()}_owner`, { namespace, [label]: first.owner_name, ...second }, running(1));
        }
      }
    }
  }
}

/** The kWh that were drawn while there was data, by row. A node's idle energy of each hour is shared by that hour's core-seconds. */
export function trueKwh(clusters: readonly WorldCluster[], [from, to]: Span, rowOf: (use: Use) => string) {
  const rows: Record<string, number> = {};
  const book = (use: Use, watts: number) => rows[rowOf(use)] = (rows[rowOf(use)] ?? 0) + watts * 10 / HOUR / 1000;
  for (let hour = from - from % HOUR; hour < to; hour += HOUR) {
    const moments = Array.from({ length: HOUR / 10 }, (_, step) => hour + 5 + 10 * step).filter(at => within([from, to], at));
    for (const cluster of clusters) {
      for (const node of cluster.nodes) {
        const heard = moments.filter(at => alive(node, at) && ![cluster.outage, node.silent].some(span => within(span, at)));
        const runs = heard.flatMap(at => node.pods.filter(pod => alive(pod, at)).map(pod => ({ at, pod })));
        const idlePerCore = node.idleWatts * heard.length / total(runs.map(({ pod }) => pod.cores));
        for (const { at, pod } of runs) {
          book({ cluster, node, pod, idle: false }, pod.watts(at));
          book({ cluster, node, pod, idle: true }, idlePerCore * pod.cores);
        }
      }
    }
  }
  return rows;
}

/** Watts that swing around a mean once a day. */
export const daily = (mean: number) => (seconds: number) =>
  Math.round(mean * (10 - 6 * Math.cos(2 * Math.PI * seconds / (24 * HOUR)))) / 10;
