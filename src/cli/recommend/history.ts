import { keyOf, POD_OWNER, Queries, Sample } from './queries';
import { FEWEST_RUNS } from '../../rightsizing/model/recommend';
import { Workload } from '../../rightsizing/model/recommendation';
import { Progress } from '../output/progress';
import { Labels, TimeSeries } from '../prometheus/client';
import { Slice, slicesOf } from '../prometheus/slices';
import { DAY, HOUR, Period } from '../time';

export const WINDOW = 6 * HOUR;
const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob'] as const;

/** The objects between a pod and its workload. */
const PARENTS = [
  { kind: 'ReplicaSet', metric: 'kube_replicaset_owner', label: 'replicaset' },
  { kind: 'Job', metric: 'kube_job_owner', label: 'job_name' },
];

export interface ContainerHistory {
  /** The length of each window in which it ran, by the window's end. */
  readonly windows: Map<number, number>;

  /** Enough of its Jobs to tell that a CronJob ran often enough. One Job's retries and parallel pods are one run. */
  readonly firstRuns: Set<string>;
  memoryPeak: number;
  periods: number;
  throttledPeriods: number;
  oomKilled: boolean;
  image?: string;
}

export interface WorkloadHistory extends Workload {
  readonly containers: Map<string, ContainerHistory>;

  /** What the names of all its pods start with. */
  podPrefix: string;

  /** The pod that ran last, and the end of its last window. */
  lastPod: { readonly name: string; readonly seen: number };

  /** The time of all its pods' containers, to the window, which is what a query about it costs. */
  containerSeconds: number;
}

/** What adds up across time, read a day at a time and kept by workload. Pods are forgotten once they are gone. */
export class History {
  public static async read(queries: Queries, period: Period, progress: Progress): Promise<History> {
    const history = new History(queries, period);
    for (const slice of slicesOf(period, WINDOW, DAY / WINDOW)) {
      await history.add(slice);
      progress((slice.to - period.from) / (period.to - period.from));
    }
    return history;
  }

  public readonly workloads = new Map<string, WorkloadHistory>();

  /** The labels that name the owner of each pod, ReplicaSet and Job. */
  private owners = new Map<string, Labels>();

  private constructor(private readonly queries: Queries, private readonly period: Period) {}

  /** The workload of a pod that ran in the last slice. */
  public workloadOf(labels: Labels): WorkloadHistory | undefined {
    const owner = this.topOwnerOf(labels);
    return this.workloads.get(keyOf(labels.namespace, owner?.owner_kind, owner?.owner_name));
  }

  private async add(slice: Slice): Promise<void> {
    const { queries } = this;
    const seconds = slice.to - slice.from;
    const ask = (query: string): Promise<Sample[]> => queries.at(slice.to, query);
    const [peaks, periods, throttled, kills, ...owners] = await Promise.all([
      queries.prometheus.range(queries.memoryPeaks(slice.window), slice),
      ask(queries.cfsPeriods('periods', seconds)),
      ask(queries.cfsPeriods('throttled_periods', seconds)),
      ask(queries.oomKills(slice, this.period.from)),
      ...[{ kind: 'Pod', metric: POD_OWNER, label: 'pod' }, ...PARENTS].map(async ({ kind, metric, label }) =>
        (await ask(queries.owners(metric, label, seconds + HOUR)))
          .map(({ labels }) => [keyOf(labels.namespace, kind, labels[label]), labels] as const)),
    ]);
    // The earlier owners of running pods bridge an outage of kube-state-metrics.
    const earlier = peaks.flatMap(({ labels }) => this.ownersOf(labels));
    this.owners = new Map([...earlier, ...owners.flat()]);

    for (const series of peaks) this.addPeaks(series, slice.window);
    const each = (samples: readonly Sample[], update: (container: ContainerHistory, value: number) => unknown): void => {
      for (const { labels, value } of samples) {
        const workload = this.workloadOf(labels);
        if (workload) update(containerOf(workload, labels), value);
      }
    };
    each(periods, (container, value) => container.periods += value);
    each(throttled, (container, value) => container.throttledPeriods += value);
    each(kills, container => container.oomKilled = true);
  }

  private addPeaks({ labels, points }: TimeSeries, window: number): void {
    const { namespace = '', pod = '' } = labels;
    const { owner_kind: ownerKind, owner_name: name = '' } = this.topOwnerOf(labels) ?? {};
    const kind = KINDS.find(each => each === ownerKind);
    if (!kind) return;

    const lastPod = { name: pod, seen: points[points.length - 1][0] };
    const workload = this.workloadOf(labels)
      ?? { namespace, kind, name, containers: new Map<string, ContainerHistory>(), podPrefix: pod, lastPod, containerSeconds: 0 };
    this.workloads.set(keyOf(namespace, kind, name), workload);
    while (!pod.startsWith(workload.podPrefix)) workload.podPrefix = workload.podPrefix.slice(0, -1);
    workload.containerSeconds += points.length * window;

    // The names of a CronJob's pods hold the time of their run.
    if (lastPod.seen > workload.lastPod.seen || (lastPod.seen === workload.lastPod.seen && pod >= workload.lastPod.name)) {
      workload.lastPod = lastPod;
    }

    const container = containerOf(workload, labels);
    if (container.firstRuns.size < FEWEST_RUNS) container.firstRuns.add(this.owners.get(keyOf(namespace, 'Pod', pod))?.owner_name ?? pod);
    container.image = labels.image ?? container.image;
    for (const [end, bytes] of points) {
      container.windows.set(end, window);
      container.memoryPeak = Math.max(container.memoryPeak, bytes);
    }
  }

  private topOwnerOf(labels: Labels): Labels | undefined {
    return this.ownersOf(labels).at(-1)?.[1];
  }

  /** The entries of `owners` that lead up from a pod. */
  private ownersOf({ namespace, pod }: Labels): Array<[string, Labels]> {
    const ofPod = keyOf(namespace, 'Pod', pod);
    const parent = this.owners.get(ofPod);
    const ofParent = keyOf(namespace, parent?.owner_kind, parent?.owner_name);
    const top = this.owners.get(ofParent);
    if (!parent) return [];
    return top ? [[ofPod, parent], [ofParent, top]] : [[ofPod, parent]];
  }
}

function containerOf({ containers }: WorkloadHistory, { container: name = '' }: Labels): ContainerHistory {
  const container = containers.get(name)
    ?? { windows: new Map(), firstRuns: new Set(), memoryPeak: 0, periods: 0, throttledPeriods: 0, oomKilled: false };
  containers.set(name, container);
  return container;
}
