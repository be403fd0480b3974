// Synthetic series of workloads, labelled as kube-prometheus-stack labels those of the kubelets and kube-state-metrics.
import { PastSeries, sampled } from '../../support/backfill';

export const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
export const [MI, GI] = [2 ** 20, 2 ** 30];
export const END = Date.UTC(2026, 2, 16) / 1000;

type Labels = Record<string, string>;
type Amounts = { cpu?: number; memory?: number };
type Level = number | ((seconds: number, replica: number) => number);

export interface ContainerPast {
  name?: string;
  image?: string;
  requests?: Amounts;
  limits?: Amounts;

  /** By the time, and by the pod's number. */
  cores?: Level;
  bytes?: Level;

  /** The share of its CFS periods in which it is throttled. */
  throttled?: number;
  oomKilledAt?: number;
  childKilledAt?: number;
  init?: 'once' | 'sidecar';
}

/** Pods that live at the same time: a revision, or a CronJob's run. */
export interface PodsPast {
  from: number;

  /** By default they still run. */
  to?: number;
  replicas?: number;
  node?: string;

  /** Until when finished pods are still listed. */
  listedTo?: number;
  containers: ContainerPast[];
}

export interface WorkloadPast {
  kind?: string;
  name: string;
  namespace?: string;
  pods: PodsPast[];

  /** Whether the workload is still there after its last pod. */
  stays?: boolean;

  /** Added to every series. */
  labels?: Labels;
  scrapeSeconds?: number;
}

/** A series of kube-state-metrics that lasts until the end. */
export function state(name: string, labels: Labels, value = 1, from = END - 2 * HOUR, to = END + 1): PastSeries {
  const points = [...sampled(from, to - 1, 4 * MINUTE, () => value), [to - 1, value] as const];
  return { name, labels: { job: 'kube-state-metrics', namespace: 'shop', ...labels }, points };
}

export function* seriesOf(workload: WorkloadPast): Generator<PastSeries> {
  const { kind = 'Deployment', name, namespace = 'shop', pods, stays, scrapeSeconds = 150 } = workload;
  const common = { namespace, ...workload.labels };
  const owner = (ownerKind: string, ownerName: string) => ({ owner_kind: ownerKind, owner_name: ownerName, owner_is_controller: 'true' });
  if (kind === 'CronJob' && stays !== false) yield state('kube_cronjob_info', { ...common, cronjob: name });
  if (kind === 'StatefulSet' && stays) yield state('kube_statefulset_replicas', { ...common, statefulset: name }, 0);

  for (const [revision, { from, to = END + 1, listedTo = to, replicas = 1, node, containers }] of pods.entries()) {
    const parent = kind === 'CronJob' ? `${name}-${Math.floor(from / MINUTE)}` : `${name}-${'bcdf'[revision % 4]}7b6c4d8f${revision}`;
    const viaReplicaSet = kind === 'Deployment' || kind === 'Rollout';
    const parentLabels = { ...common, ...owner(kind, name) };
    if (viaReplicaSet) yield state('kube_replicaset_owner', { ...parentLabels, replicaset: parent }, 1, from, stays ? END + 1 : listedTo);
    if (kind === 'CronJob') yield state('kube_job_owner', { ...parentLabels, job_name: parent }, 1, from, listedTo);
    const direct = viaReplicaSet ? owner('ReplicaSet', parent) : kind === 'CronJob' ? owner('Job', parent) : owner(kind, name);

    for (let replica = 0; replica < replicas; replica++) {
      const pod = kind === 'StatefulSet' ? `${name}-${replica}` : `${`${direct.owner_name}-`.slice(0, 58)}x${revision}k${replica}p`;
      const ofPod = { ...common, pod, uid: `${name}-${revision}-${replica}` };
      const listed = (metric: string, labels: Labels, value = 1, since = from) =>
        state(metric, { ...ofPod, ...labels }, value, since, listedTo);
      yield listed('kube_pod_owner', direct);
      if (listedTo > END - HOUR) yield listed('kube_pod_created', {}, from, Math.max(from, END - 2 * HOUR));
      if (node) yield listed('kube_pod_info', { node }, 1, END - HOUR);
      if (listedTo > to) yield listed('kube_pod_status_phase', { phase: 'Succeeded' }, 1, to);

      for (const past of containers) {
        const { name: container = 'app', image = 'registry.example.com/app:1', init, oomKilledAt } = past;
        const prefix = init ? 'kube_pod_init_container' : 'kube_pod_container';
        // Only the last hours of these are read, and backfilling is slow.
        const since = Math.max(from, Math.min(to, END) - 7 * HOUR);
        yield listed(`${prefix}_info`, { container, image_spec: image, ...init === 'sidecar' && { restart_policy: 'Always' } }, 1, since);
        for (const side of ['requests', 'limits'] as const) {
          for (const [resource, value] of Object.entries(past[side] ?? {})) {
            const unit = resource === 'cpu' ? 'core' : 'byte';
            yield listed(`${prefix}_resource_${side}`, { container, resource, unit, ...node && { node } }, value, since);
          }
        }
        if (oomKilledAt !== undefined) {
          yield listed(`${prefix}_status_last_terminated_reason`, { container, reason: 'OOMKilled' }, 1, oomKilledAt);
          const points = sampled(from, listedTo, 4 * MINUTE, seconds => Number(seconds >= oomKilledAt));
          yield { ...listed(`${prefix}_status_restarts_total`, { container }), points };
        }
        const cadvisor = { job: 'kubelet', metrics_path: '/metrics/cadvisor', ...common, pod, container, image, id: `/${ofPod.uid}` };
        yield* usageOf(past, cadvisor, from, init === 'once' ? from + 5 * MINUTE : to, scrapeSeconds, replica);
      }
    }
  }
}

function* usageOf(past: ContainerPast, labels: Labels, from: number, to: number, every: number, replica: number) {
  const { cores = 0.1, bytes = 200 * MI, throttled, childKilledAt } = past;
  const at = (level: Level, seconds: number) => typeof level === 'number' ? level : level(seconds, replica);
  const counter = (name: string, perSecond: Level, total = 0): PastSeries =>
    ({ name, labels, points: sampled(from, to, every, seconds => total += at(perSecond, seconds) * every) });
  yield counter('container_cpu_usage_seconds_total', cores);
  yield { name: 'container_memory_working_set_bytes', labels, points: sampled(from, to, every, seconds => at(bytes, seconds)) };
  if (childKilledAt) yield counter('container_oom_events_total', seconds => seconds === childKilledAt ? 1 / every : 0);
  if (throttled === undefined) return;
  yield counter('container_cpu_cfs_periods_total', 10);
  yield counter('container_cpu_cfs_throttled_periods_total', 10 * throttled);
}
