import { History, WorkloadHistory } from './history';
import { keyOf, POD_OWNER, Queries, Sample, SIZED } from './queries';
import { groupBy } from '../../kube/json';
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
  roomOf(standing: Standing): ObservedWorkload['room'];
}

const HPA = 'horizontalpodautoscaler';

export async function readPresent(queries: Queries, history: History, now: number): Promise<Present> {
  const answers = await Promise.all([
    queries.runningPods,
    queries.last('kube_pod_created', 'pod'),
    queries.last(POD_OWNER, 'pod'),
    queries.last('kube_replicaset_owner', 'owner_kind, owner_name'),
    queries.last('kube_statefulset_replicas', 'statefulset'),
    queries.last('kube_cronjob_info', 'cronjob'),
    queries.last(`kube_${HPA}_spec_max_replicas`, HPA),
    queries.last(`kube_${HPA}_info`, `${HPA}, scaletargetref_kind, scaletargetref_name`),
    queries.last(`kube_${HPA}_spec_target_metric`, `${HPA}, metric_name, metric_target_type`),
    queries.last('kube_limitrange', 'limitrange, resource, constraint', undefined, 'type="Container"', SIZED),
    queries.last('kube_pod_info', 'pod, node'),
    queries.nodeRoom,
  ].map(query => queries.at(now, query)));
  const [running, created, recent, replicaSets, statefulSets, cronJobs, scalers, targets, metrics, ranges, placed, rooms] = answers;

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
  const pods = groupBy(running.sort((left, right) => birthOf(right) - birthOf(left)), ({ labels }) => history.workloadOf(labels));
  const targetsOf = groupBy(targets, ({ labels }) => keyOf(labels.namespace, labels[HPA]));
  const scalersOf = groupBy([...scalers, ...targets], ({ labels }) => labels.namespace);
  const metricsOf = groupBy(metrics, ({ labels }) => keyOf(labels.namespace, labels[HPA]));
  const rangesOf = groupBy(ranges, ({ labels }) => keyOf(labels.namespace, labels.resource));
  const nodesOf = groupBy(placed, ({ labels }) => history.workloadOf(labels));
  const roomsOf = groupBy(rooms, ({ labels }) => labels.resource);

  // An HPA whose target is not exported may scale anything in its namespace.
  const mayScale = ({ labels }: Sample, kind: string, name: string): boolean => targetsOf.get(keyOf(labels.namespace, labels[HPA]))
    ?.some(target => target.labels.scaletargetref_kind === kind && target.labels.scaletargetref_name === name)
    ?? (kind !== 'DaemonSet' && kind !== 'CronJob');

  // Only the nodes that it has run on are known to suit it, and a DaemonSet needs each of them.
  const roomOn = (workload: WorkloadHistory, resource: Resource): number | undefined => {
    const nodes = new Set(nodesOf.get(workload)?.flatMap(({ labels }) => labels.node ?? []));
    const amounts = (roomsOf.get(resource) ?? []).flatMap(({ labels, value }) => !nodes.size || nodes.has(labels.node ?? '') ? value : []);
    return amounts.length === 0 ? undefined : Math[workload.kind === 'DaemonSet' ? 'min' : 'max'](...amounts);
  };

  return {
    workloads: [...history.workloads].filter(stands).sort(([left], [right]) => left < right ? -1 : 1)
      .map(([, workload]) => ({ workload, runningPods: (pods.get(workload) ?? []).map(({ labels }) => labels.pod ?? '') })),
    otherPods: pods.get(undefined)?.length ?? 0,
    autoscalersOf: (namespace, kind, name) => Object.fromEntries((scalersOf.get(namespace) ?? [])
      .filter(scaler => mayScale(scaler, kind, name))
      .flatMap(({ labels }) => utilized(metricsOf.get(keyOf(namespace, labels[HPA]))).map(resource => [resource, labels[HPA]]))),
    limitRangeOf: namespace => ({
      cpu: strictest(rangesOf.get(keyOf(namespace, 'cpu'))),
      memory: strictest(rangesOf.get(keyOf(namespace, 'memory'))),
    }),
    roomOf: ({ workload }) => ({ cpu: roomOn(workload, 'cpu'), memory: roomOn(workload, 'memory') }),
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
