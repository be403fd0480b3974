import { Series } from '../../monitoring/model/names';
import { equals, samplesOf } from '../prometheus/promql';
import { Slice } from '../prometheus/slices';
import { DAY, HOUR, Period } from '../time';

/** Steps that divide a minute, and so fall on the ends of every hour. */
const STEPS = [60, 30, 20, 15, 10, 5, 1];

/** For each cluster, the series of a node with the most samples. */
export function busiestSeries({ from, to }: Slice): string {
  return `topk by (cluster) (1, count_over_time(${samplesOf(Series.NODE_WATTS, to - from)}))`;
}

/** The PUEs of a period's last day. */
export function pueQuery({ from, to }: Period, cluster?: string): string {
  return `last_over_time(${samplesOf(`${Series.PUE}{${cluster ? equals('cluster', cluster) : ''}}`, Math.min(to - from, DAY))})`;
}

/**
 * The queries for one cluster in one slice. Each aggregates a window on the server, and takes the `max` over replicas.
 *
 * Nodes are read at fixed steps, where a sample counts for one rule interval. Prometheus's own lookback would fill five minutes of a gap.
 */
export class Queries {
  public readonly step: number;

  /**
   * @param cluster the matcher of the recorded series
   * @param stateCluster the matcher of kube-state-metrics's series
   */
  public constructor(
    private readonly slice: Slice,
    private readonly interval: number,
    private readonly cluster: string,
    private readonly stateCluster: string,
  ) {
    this.step = STEPS.find(step => step <= interval && slice.from % step === 0 && slice.to % step === 0) ?? 1;
  }

  public get nodeWattSteps(): string {
    return this.overSteps('sum', this.nodeWatts);
  }

  public get nodeSteps(): string {
    return this.overSteps('count', this.nodeWatts);
  }

  public get clusterSteps(): string {
    return this.overSteps('count', `count(${this.nodeWatts})`);
  }

  public get listedSteps(): string {
    return this.overSteps('count', `count by (node, exported_node) (kube_node_info{${this.stateCluster}})`);
  }

  /** The first or last step of the whole slice at which each node has watts. */
  public nodeSeen(end: 'min' | 'max'): string {
    return this.overSteps(end, `${this.nodeWatts} * 0 + time()`, this.slice.to - this.slice.from);
  }

  public get estimatedShare(): string {
    return `max by (node) (${this.overSamples('avg', Series.ESTIMATED)})`;
  }

  /** What the rules multiplied a kWh by. */
  public perKwh(record: string): string {
    const last = (series: string): string => `last_over_time(${samplesOf(`${series}{${this.cluster}}`, HOUR)})`;
    return `max by (node, currency) (${last(record)}) / on (node) group_left () max by (node) (${last(Series.NODE_KWH)})`;
  }

  public get nodeWattSamples(): string {
    return `max by (node) (${this.overSamples('sum', Series.NODE_WATTS)})`;
  }

  public podSamples(aggregate: 'sum' | 'count'): string {
    return `max by (node, namespace, pod) (${this.overSamples(aggregate, Series.POD_WATTS)})`;
  }

  public get podRequestSamples(): string {
    const requests = samplesOf(`${Series.POD_REQUESTS}{${this.cluster}, resource="cpu"}`, this.slice.window);
    return `max by (node, namespace, pod) (sum_over_time(${requests}))`;
  }

  public get podRequests(): string {
    const requests = samplesOf(`kube_pod_container_resource_requests{${this.stateCluster}, resource="cpu"}`, this.slice.window);
    const by = (...labels: string[]): string => withExported(['namespace', 'pod', ...labels]);
    return `sum by (${by()}) (max by (${by('container')}) (avg_over_time(${requests})))`;
  }

  public get namespaceRequests(): string {
    const requests = samplesOf(`${Series.NAMESPACE_REQUESTS}{${this.cluster}, resource="cpu"}`, this.slice.window);
    return `max by (namespace) (avg_over_time(${requests}))`;
  }

  /** For how many samples each object had each value of some labels. */
  public facts(metric: string, object: readonly string[], labels: readonly string[]): string {
    // An owner that is not the controller does not make a workload. Other metrics lack the label, and so match.
    const samples = samplesOf(`${metric}{${this.stateCluster}, owner_is_controller!="false"}`, this.slice.window);
    return `max by (${withExported(object)}, ${labels.join(', ')}) (count_over_time(${samples}))`;
  }

  /** The comparisons drop NaN and infinity, which would spoil a whole window. */
  private get nodeWatts(): string {
    return `max by (node) (last_over_time(${samplesOf(`${Series.NODE_WATTS}{${this.cluster}}`, this.interval)}) >= 0 < Inf)`;
  }

  /** A millisecond short, since Prometheus 2 would take a step at each end. */
  private overSteps(aggregate: string, vector: string, seconds: number = this.slice.window): string {
    return `${aggregate}_over_time((${vector})[${seconds * 1000 - 1}ms:${this.step}s])`;
  }

  private overSamples(aggregate: string, record: string): string {
    return `${aggregate}_over_time(${samplesOf(`${record}{${this.cluster}}`, this.slice.window)})`;
  }
}

/** A scrape without `honor_labels` renames an exporter's own labels. */
function withExported(labels: readonly string[]): string {
  return labels.flatMap(label => [label, `exported_${label}`]).join(', ');
}
