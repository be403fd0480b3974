import { CPU_PERCENTILE } from '../../rightsizing/model/recommend';
import { Labels, Prometheus } from '../prometheus/client';
import { equals, oneOf, samplesOf } from '../prometheus/promql';
import { HOUR, MINUTE, Period } from '../time';

export const CPU = 'container_cpu_usage_seconds_total';
export const MEMORY = 'container_memory_working_set_bytes';
export const POD_OWNER = 'kube_pod_owner';
export const REQUESTS = 'kube_pod_container_resource_requests';
export const SIZED = 'resource=~"cpu|memory"';

/** The kubelet also reports each pod as a whole, and its sandbox. */
const CONTAINERS = 'container!="", container!="POD"';
const CONTROLLER = 'owner_is_controller!="false"';
const POD = 'namespace, pod';
const CONTAINER = `${POD}, container`;

/** What is gone for longer than this was deleted. */
const RECENTLY = HOUR;

/** How a workload's pods run, which decides how its CPU is read. */
export type Pods = 'runs' | 'few' | 'many';

/** One series of an instant query. */
export interface Sample {
  readonly labels: Labels;
  readonly value: number;
}

export function keyOf(...parts: ReadonlyArray<string | undefined>): string {
  return parts.join('/');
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

  /**
   * A pod shows its last kill for as long as it lives. One from before the history counts only if the container restarted again.
   * A restart for which no series gives a reason may be a kill too.
   */
  public oomKills({ from, to }: Period, historyStart: number): string {
    const status = (name: string, ...matchers: string[]): string =>
      this.select('', `__name__=~"kube_pod_(init_)?container_status_${name}"`, ...matchers);
    const killed = (state: string): string => status(`${state}_reason`, 'reason="OOMKilled"');
    const most = (over: string, selector: string): string => `max by (${CONTAINER}) (${over}(${selector}[${to - from + 5 * MINUTE}s]))`;
    const restarts = most('increase', status('restarts_total'));
    const old = `${killed('last_terminated')} offset ${to - historyStart}s > 0 and on (${CONTAINER}) ${restarts} == 0`;
    return [
      `${most('max_over_time', killed('last_terminated'))} > 0 unless on (${CONTAINER}) (${old})`,
      `${most('max_over_time', killed('terminated'))} > 0`,
      `${restarts} > 0 unless ${most('max_over_time', status('last_terminated_reason'))}`,
      // Only the kubelet sees the kill of a child process that the container outlives.
      `${most('increase', this.select('container_oom_events_total', CONTAINERS))} > 0`,
    ].join(' or ');
  }

  /** What each node has for a pod of any workload: all that it can allocate, less what its DaemonSets request. */
  public get nodeRoom(): string {
    const all = new Queries(this.prometheus, this.matchers.slice(0, 1));
    const allocatable = `max by (node, resource) (${all.select('kube_node_status_allocatable', SIZED)})`;
    const requests = `max by (${CONTAINER}, node, resource) (${all.select(REQUESTS, SIZED)})`;
    const ofDaemons = `${requests} and on (${POD}) ${all.select(POD_OWNER, 'owner_kind="DaemonSet"')}`;
    return `${allocatable} - sum by (node, resource) (${ofDaemons}) or ${allocatable}`;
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
   */
  public cpuPercentiles(seconds: number, pods: Pods): string {
    const owners = `label_join(${this.owners(POD_OWNER, 'pod', 15 * MINUTE)}, "workload", "/", "owner_kind", "owner_name")`;
    const workloads = `label_replace(${owners}, "workload", "$1$2", "workload", "(ReplicaSet/.+)-[^-]+|(Job/.+)-[0-9]+")`;
    // `rate` spreads a container's first minute over five, which is right for a start and wrong for a run that ends there.
    const use = `${pods === 'runs' ? 'deriv' : 'rate'}(${this.select(CPU, CONTAINERS)}[5m])`;
    const cores = `${use} * on (${POD}) group_left (workload) topk by (${POD}) (1, ${workloads})`;
    const percentile = (labels: string): string => `quantile_over_time(${CPU_PERCENTILE}, (max by (${labels}) (${cores}))[${seconds}s:5m])`;
    const sized = 'namespace, workload, container';
    if (pods !== 'many') return percentile(sized);
    // Among many pods, one is nearly always in a rare burst. Either figure is enough for every pod, so the lower counts.
    const ofEach = `max by (${sized}) (${percentile(`${sized}, pod`)})`;
    return `min by (${sized}) (${percentile(sized)} or label_replace(${ofEach}, "of", "each", "", ""))`;
  }
}
