import { CPU_PERCENTILE } from '../../rightsizing/model/recommend';
import { Labels, Prometheus } from '../prometheus/client';
import { equals, oneOf, samplesOf } from '../prometheus/promql';
import { HOUR, MINUTE, Period } from '../time';

export const CPU = 'container_cpu_usage_seconds_total';
export const MEMORY = 'container_memory_working_set_bytes';
export const POD_OWNER = 'kube_pod_owner';
export const REQUESTS = 'kube_pod_container_resource_requests';

/** The kubelet also reports each pod as a whole, and its sandbox. */
const CONTAINERS = 'container!="", container!="POD"';
const CONTROLLER = 'owner_is_controller!="false"';
const POD = 'namespace, pod';
const CONTAINER = `${POD}, container`;

/** What is gone for longer than this was deleted. */
const RECENTLY = HOUR;

/** One series of an instant query. */
export interface Sample {
  readonly labels: Labels;
  readonly value: number;
}

export function keyOf(...parts: ReadonlyArray<string | undefined>): string {
  return parts.join('/');
}

export function grouped<Item, Key>(items: readonly Item[], groupOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = groupOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The queries about some pods of one cluster. Each groups by what it needs, so two scrapes of one target count once. */
export class Queries {
  public static of(prometheus: Prometheus, cluster: string, namespaces?: readonly string[]): Queries {
    return new Queries(prometheus, [equals('cluster', cluster), ...namespaces ? [oneOf('namespace', namespaces)] : []]);
  }

  private constructor(public readonly prometheus: Prometheus, private readonly matchers: readonly string[]) {}

  public narrowed(...matchers: string[]): Queries {
    return new Queries(this.prometheus, [...this.matchers, ...matchers]);
  }

  public async at(seconds: number, query: string): Promise<Sample[]> {
    return (await this.prometheus.instant(query, seconds)).map(({ labels, points: [[, value]] }) => ({ labels, value }));
  }

  public select(metric: string, ...matchers: string[]): string {
    return `${metric}{${[...this.matchers, ...matchers].join(', ')}}`;
  }

  /** The last value within so many seconds, for each combination of some labels. */
  public last(metric: string, labels: string, seconds: number = RECENTLY, ...matchers: string[]): string {
    return `max by (namespace, ${labels}) (last_over_time(${this.select(metric, ...matchers)}[${seconds}s]))`;
  }

  public owners(metric: string, object: string, seconds?: number): string {
    return this.last(metric, `${object}, owner_kind, owner_name`, seconds, CONTROLLER);
  }

  public memoryPeaks(window: number): string {
    return `max by (${CONTAINER}, image) (max_over_time(${samplesOf(this.select(MEMORY, CONTAINERS), window)}))`;
  }

  /** Only the ratio of two of these means anything, and a second scrape doubles both. */
  public cfsPeriods(counter: 'periods' | 'throttled_periods', seconds: number): string {
    return `sum by (${CONTAINER}) (increase(${this.select(`container_cpu_cfs_${counter}_total`, CONTAINERS)}[${seconds}s])) > 0`;
  }

  /** A pod shows its last kill for as long as it lives. One from before the history counts only if the container restarted again. */
  public oomKills({ from, to }: Period, historyStart: number): string {
    const killed = (state: string): string => this.select(`kube_pod_container_status_${state}_reason`, 'reason="OOMKilled"');
    const within = (state: string): string => `max by (${CONTAINER}) (max_over_time(${killed(state)}[${to - from}s])) > 0`;
    const before = `${killed('last_terminated')} offset ${to - historyStart}s > 0`;
    const restarts = `changes(${this.select('kube_pod_container_status_restarts_total')}[${to - from + 5 * MINUTE}s])`;
    const old = `(${before}) and on (${CONTAINER}) (max by (${CONTAINER}) (${restarts}) == 0)`;
    // Only the kubelet sees the kill of a child process that the container outlives.
    const events = `max by (${CONTAINER}) (increase(${this.select('container_oom_events_total', CONTAINERS)}[${to - from}s])) > 0`;
    return `(${within('last_terminated')} unless on (${CONTAINER}) (${old})) or ${within('terminated')} or ${events}`;
  }

  /** The pods that hold their requests now. */
  public get runningPods(): string {
    const finished = `${this.select('kube_pod_status_phase', 'phase=~"Succeeded|Failed"')} > 0`;
    return `max by (${POD}, owner_kind, owner_name) (${this.select(POD_OWNER, CONTROLLER)}) unless on (${POD}) (${finished})`;
  }

  /**
   * The percentile of each workload's busiest pod, under labels such as `workload="ReplicaSet/web"`.
   *
   * Controllers name a ReplicaSet or Job after its owner, which spares the server a join with every old revision at every step.
   * `deriv`, since `rate` would spread a run of one minute over five.
   */
  public cpuPercentiles(seconds: number): string {
    const owners = `label_join(${this.owners(POD_OWNER, 'pod', 15 * MINUTE)}, "workload", "/", "owner_kind", "owner_name")`;
    const workloads = `label_replace(${owners}, "workload", "$1$2", "workload", "(ReplicaSet/.+)-[^-]+|(Job/.+)-[0-9]+")`;
    const cores = `deriv(${this.select(CPU, CONTAINERS)}[5m]) * on (${POD}) group_left (workload) topk by (${POD}) (1, ${workloads})`;
    return `quantile_over_time(${CPU_PERCENTILE}, (max by (namespace, workload, container) (${cores}))[${seconds}s:5m])`;
  }
}
