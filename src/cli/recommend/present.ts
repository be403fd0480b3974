import { History, WorkloadHistory } from './history';
import { grouped, keyOf, POD_OWNER, Queries, Sample } from './queries';
import { LimitRange, ObservedWorkload } from '../../rightsizing/model/recommend';
import { Resource } from '../../rightsizing/model/recommendation';

export interface Standing {
  readonly workload: WorkloadHistory;

  /** The newest first. A workload that is scaled to zero or between runs has none. */
  readonly runningPods: readonly string[];
}

/** What the cluster holds at the end of the history. */
export interface Present {
  readonly workloads: readonly Standing[];

  /** How many running pods belong to none of them. */
  readonly otherPods: number;
  autoscalersOf(namespace: string, kind: string, name: string): ObservedWorkload['autoscalers'];
  limitRangeOf(namespace: string): ObservedWorkload['limitRange'];
}

const HPA = 'horizontalpodautoscaler';
const SIZED = 'resource=~"cpu|memory"';

export async function readPresent(queries: Queries, history: History, now: number): Promise<Present> {
  const [running, created, recent, replicaSets, statefulSets, cronJobs, targets, metrics, ranges] = await Promise.all([
    queries.runningPods,
    queries.last('kube_pod_created', 'pod'),
    queries.last(POD_OWNER, 'pod'),
    queries.last('kube_replicaset_owner', 'owner_kind, owner_name'),
    queries.last('kube_statefulset_replicas', 'statefulset'),
    queries.last('kube_cronjob_info', 'cronjob'),
    queries.last(`kube_${HPA}_info`, `${HPA}, scaletargetref_kind, scaletargetref_name`),
    queries.last(`kube_${HPA}_spec_target_metric`, `${HPA}, metric_name, metric_target_type`),
    queries.last('kube_limitrange', 'limitrange, resource, constraint', undefined, 'type="Container"', SIZED),
  ].map(query => queries.at(now, query)));

  const declared = new Set([
    ...replicaSets.map(({ labels }) => keyOf(labels.namespace, labels.owner_kind, labels.owner_name)),
    ...statefulSets.map(({ labels }) => keyOf(labels.namespace, 'StatefulSet', labels.statefulset)),
    ...cronJobs.map(({ labels }) => keyOf(labels.namespace, 'CronJob', labels.cronjob)),
  ]);
  const withPods = new Set(recent.map(({ labels }) => history.workloadOf(labels)));
  // Without any kube_cronjob_info, a deleted CronJob looks like one between runs.
  const stands = ([key, workload]: [string, WorkloadHistory]): boolean =>
    declared.has(key) || withPods.has(workload) || (workload.kind === 'CronJob' && cronJobs.length === 0);

  const births = new Map(created.map(({ labels, value }) => [keyOf(labels.namespace, labels.pod), value]));
  const birthOf = ({ labels }: Sample): number => births.get(keyOf(labels.namespace, labels.pod)) ?? 0;
  const pods = grouped(running.sort((left, right) => birthOf(right) - birthOf(left)), ({ labels }) => history.workloadOf(labels));
  const targetsOf = grouped(targets, ({ labels }) => keyOf(labels.namespace, labels.scaletargetref_kind, labels.scaletargetref_name));
  const metricsOf = grouped(metrics, ({ labels }) => keyOf(labels.namespace, labels[HPA]));
  const rangesOf = grouped(ranges, ({ labels }) => keyOf(labels.namespace, labels.resource));

  return {
    workloads: [...history.workloads].filter(stands).sort(([left], [right]) => left < right ? -1 : 1)
      .map(([, workload]) => ({ workload, runningPods: (pods.get(workload) ?? []).map(({ labels }) => labels.pod ?? '') })),
    otherPods: pods.get(undefined)?.length ?? 0,
    autoscalersOf: (namespace, kind, name) => Object.fromEntries((targetsOf.get(keyOf(namespace, kind, name)) ?? [])
      .flatMap(({ labels }) => utilized(metricsOf.get(keyOf(namespace, labels[HPA]))).map(resource => [resource, labels[HPA]]))),
    limitRangeOf: namespace => ({
      cpu: strictest(rangesOf.get(keyOf(namespace, 'cpu'))),
      memory: strictest(rangesOf.get(keyOf(namespace, 'memory'))),
    }),
  };
}

/** An HPA whose metrics are not exported may scale on either resource. */
function utilized(metrics: readonly Sample[] | undefined): Resource[] {
  return (['cpu', 'memory'] as const).filter(resource =>
    metrics?.some(({ labels }) => labels.metric_name === resource && labels.metric_target_type === 'utilization') ?? true);
}

function strictest(bounds: readonly Sample[] = []): LimitRange {
  const all = (constraint: string): number[] => bounds.filter(({ labels }) => labels.constraint === constraint).map(({ value }) => value);
  return { min: Math.max(0, ...all('min')), max: Math.min(...all('max')), maxLimitRequestRatio: Math.min(...all('maxLimitRequestRatio')) };
}
