import { Failure, Holder, Turn } from './records';
import { hashOf, Job, Pod, World } from './world';
import { compareText, groupBy } from '../../src/kube/json';
import { Order } from '../../src/tuned/model/orders';

/** Objects that are applied together arrive one by one, and controllers take a moment to follow. */
export const SETTLING_MS = 10_000;

/** The kubelet gives a container two more seconds after its grace period. */
const LAST_BREATH_MS = 2000;

/** A job, with all that belongs to it. */
export interface Run {
  readonly job: Job;

  /** Unset if its request was not declared for its namespace. */
  readonly order?: Order;
  readonly pods: readonly Pod[];
  readonly failure?: Failure;
}

/** One that may still start a pod. */
export interface LiveRun extends Run {
  readonly order: Order;
}

/** The jobs and pods of a world, joined. */
export class Runs {
  /** In order of creation, which Kubernetes records to the second; then by name. */
  public readonly all: readonly Run[];
  private readonly byJob: ReadonlyMap<string, Run>;
  private readonly podsByJob: ReadonlyMap<string, Pod[]>;

  public constructor({ jobs, pods, orders, failures }: World) {
    this.podsByJob = groupBy(pods, ({ namespace, jobUid }) => keyOf(namespace, jobUid));
    const byRequest = new Map<string | undefined, Order>(Array.from(orders, ([key, order]) => [hashOf(key), order]));
    this.all = [...jobs]
      .sort((a, b) => a.createdAt - b.createdAt || compareText(a.name, b.name) || compareText(a.namespace, b.namespace))
      .map(job => ({
        job,
        order: byRequest.get(job.request),
        pods: this.podsByJob.get(keyOf(job.namespace, job.uid)) ?? [],
        failure: failures.get(job.uid),
      }));
    this.byJob = new Map(this.all.map(run => [keyOf(run.job.namespace, run.job.uid), run]));
  }

  public of(namespace: string, jobUid: string | undefined): Run | undefined {
    return this.byJob.get(keyOf(namespace, jobUid));
  }

  /** Whether a node must stay tuned for a job: between its retries, and for as long as one of its pods may be running. */
  public keeps(turn: Turn, { namespace, uid }: Holder, now: number): boolean {
    const run = this.of(namespace, uid);
    if (run && isLive(run) && serves(turn, run.order)) return true;
    return (this.podsByJob.get(keyOf(namespace, uid)) ?? []).some(pod => {
      if (pod.finished) return false;
      // A pod on a lost node terminates for ever, and one that only claims to be the job's is never deleted.
      if (pod.killedAt !== undefined) return !pod.gated && now < pod.killedAt + LAST_BREATH_MS;
      if (run?.job.endedAt !== undefined && now >= run.job.endedAt + SETTLING_MS) return false;
      // A deposed leader may yet lift a gate, unless the pod changes first. Only a job that is over or failed sees to that.
      return !pod.gated || (!pod.marked && (!run || (run.order !== undefined && !isLive(run))));
    });
  }
}

export function isLive(run: Run): run is LiveRun {
  return run.order !== undefined && run.job.endedAt === undefined && !run.job.suspended && !run.failure;
}

export function isPresent(pod: Pod): boolean {
  return !pod.finished && pod.killedAt === undefined;
}

export function waitingPods({ pods }: Run): Pod[] {
  return pods.filter(pod => isPresent(pod) && pod.gated);
}

export function releasedPods({ pods }: Run): Pod[] {
  return pods.filter(pod => isPresent(pod) && !pod.gated);
}

/** Since when a job's pods have been waiting. */
export function waitingSince(run: Run): number {
  return waitingPods(run).reduce((earliest, { createdAt }) => Math.min(earliest, createdAt), Infinity);
}

/** Whether a turn is the one that an order asks for. */
export function serves({ profile, label, exclusive }: Turn, order: Order): boolean {
  return profile === order.profile && label.key === order.label.key && label.value === order.label.value && exclusive === order.exclusive;
}

/** An owner reference means nothing outside the pod's own namespace. */
function keyOf(namespace: string, jobUid: string | undefined): string {
  return `${namespace}/${jobUid}`;
}
