import { LABEL, order, TURN } from './fixtures';
import { ClusterModel, failureOn, isGated, isUnfinished } from './model';
import { Write } from '../../../agents/switch-profiles/steps';
import { meets } from '../../../src/kube/selectors';
import { Order } from '../../../src/tuned/model/orders';

const on = (...values: string[]) => [{ key: 'pool', operator: 'In', values }];
export const DECLARED = [
  order('fast'),
  order('fast', { nodes: on('a', 'b') }),
  order('fast', { nodes: on('b'), exclusive: true }),
  order('frugal', { nodes: on('b', 'c') }),
  order('auto-tuned', { nodes: on('a', 'c'), label: { key: 'profile', value: 'auto-tuned' } }),
];
export const UNDECLARED = [order('fast', { nodes: on('d') }), order('fast', { namespace: 'stranger' })];
export const NODES: Record<string, Record<string, string>> = {
  a1: { pool: 'a' },
  a2: { pool: 'a', [LABEL]: 'frugal' },
  b1: { pool: 'b', [LABEL]: '' },
  c1: { pool: 'c', profile: 'default' },
  d1: { pool: 'd' },
};

export function check(holds: unknown, invariant: string) {
  if (!holds) throw new Error(`broken: ${invariant}`);
}

/** The uids of the jobs in a node's record, or in a patch to it. */
function holdersIn({ metadata }: any): string[] {
  return metadata.annotations[TURN]?.match(/uid-job\d+/g) ?? [];
}

/** The model, with an agent whose writes are delayed, lost and overtaken, and a judge of each write that gets through. */
export class Trial extends ClusterModel {
  /** The leader's writes that are still to be sent, and the one that each deposed leader may yet send. */
  public unsent: Write[] = [];
  public late: Write[] = [];

  /** The labels that each node would have if there were no agent. */
  public readonly ownLabels = structuredClone(NODES);
  public readonly requests = new Map<string, Order>();
  public readonly failed = new Set<string>();
  public readonly seen = new Set<string>();
  public readonly withdrawn = new Set<Order>();

  /** The Profiles that nobody will ever update again. */
  public readonly dead = new Set<any>();
  private readonly endedAt = new Map<string, number>();

  /** Pods that an old leader released after their order, or their job, was long gone. Only their affinity to the label protects them. */
  private readonly strays = new Set<any>();

  public override decide() {
    const decision = super.decide();
    const planned = decision.writes.map(({ patch }: any) => patch.metadata.annotations?.[TURN] ?? '').join();
    for (const write of decision.writes) {
      if (write.action === 'release') this.judgeRelease(write);
      if (write.action === 'label' || write.action === 'share') this.judgeAdmission(write, planned);
      if (write.target?.kind === 'Node') this.judgeEnding(write);
    }
    return decision;
  }

  public override send(write: Write) {
    const object = this.accepting(write);
    if (!object) return;
    const labels = JSON.stringify(object.metadata.labels);
    const users = write.target?.kind === 'Node' ? this.pods.filter(pod => this.mayRunOn(pod, object)) : [];
    super.send(write);
    this.seen.add(write.action);
    if (write.failed) this.failed.add(write.failed.job.uid);
    if (write.failed) this.seen.add(write.failed.failure!.reason);
    if (write.action === 'end') this.endedAt.set(object.metadata.uid, Date.parse(object.status.conditions[0].lastTransitionTime));
    if (write.action === 'release') this.judgeStart(object);
    if (write.target?.kind !== 'Node') return;
    check(object.metadata.name !== 'd1', 'an undeclared request changes no node');
    if (labels !== JSON.stringify(object.metadata.labels)) check(users.length === 0, 'no node is relabelled under a pod');
  }

  public override end(job: any, type?: string) {
    super.end(job, type);
    this.endedAt.set(job.metadata.uid, this.now);
  }

  public override operate(profile: any, degraded?: string) {
    return !this.dead.has(profile) && super.operate(profile, degraded);
  }

  /** The leader freezes just before one of its writes, and another takes over. */
  public depose(choice: number) {
    const writes = this.unsent.length > 0 ? this.unsent.splice(0) : this.decide().writes;
    this.late.push(...writes.splice(choice % writes.length, 1));
    this.leader += '+';
  }

  public flush() {
    for (const write of this.unsent.splice(0)) this.send(write);
    return this;
  }

  public requestOf(pod: any) {
    return this.requests.get(pod.metadata.ownerReferences[0].uid)!;
  }

  public isActive(job: any) {
    return this.jobs.includes(job) && !job.status.conditions && !job.spec.suspend;
  }

  public isLive(job: any) {
    const { uid } = job.metadata;
    const hasFailed = this.failed.has(uid) || this.podsOf(job).some(failureOn);
    return this.isActive(job) && this.orders.includes(this.requests.get(uid)!) && !hasFailed;
  }

  /** Past the bounds up to which a pod keeps its nodes. */
  private isOverdue(pod: any) {
    return this.now >= Date.parse(pod.metadata.deletionTimestamp)
      || this.now >= (this.endedAt.get(pod.metadata.ownerReferences[0].uid) ?? Infinity) + 10_000;
  }

  private mayRunOn(pod: any, node: any) {
    if (isGated(pod) || !isUnfinished(pod) || this.isOverdue(pod) || this.strays.has(pod)) return false;
    return pod.spec.nodeName ? pod.spec.nodeName === node.metadata.name : this.nodesFor(pod).includes(node);
  }

  private judgeRelease(write: Write) {
    const pod = this.accepting(write);
    const request = this.requestOf(pod);
    check(this.orders.includes(request), 'only a declared request is served');
    check(!this.failed.has(pod.metadata.ownerReferences[0].uid) && !failureOn(pod), 'a failure is final');
    const allowed = this.nodesFor({ spec: (write.patch as any).spec });
    check(allowed.length > 0, 'a released pod has a node');
    for (const node of allowed) {
      const { name } = node.metadata;
      const { spec, status } = this.profile(name);
      const reported = [spec.config.tunedProfile, status.tunedProfile, ...status.conditions.map((each: any) => each.status)];
      check(reported.join() === [request.profile, request.profile, 'True', 'False'].join(), 'a pod goes only where its profile is applied');
      check(!node.spec?.unschedulable, 'a cordoned node is passed over');
      check(request.nodes.every(each => meets(this.ownLabels[name], each)), 'a pod goes only to selected nodes');
      const holders = holdersIn(node).map(uid => this.requests.get(uid)!);
      check(holders.every(({ profile }) => profile === request.profile), 'only jobs with one profile share a node');
      check(holders.length === 1 || !holders.some(({ exclusive }) => exclusive), 'an exclusive job is alone');
    }
  }

  /** However late the gate is lifted, the nodes are still the job's. */
  private judgeStart(pod: any) {
    const [{ uid }] = pod.metadata.ownerReferences;
    const named = this.nodes.filter(({ metadata }) => JSON.stringify(pod.spec.affinity).includes(`"${metadata.name}"`));
    if (this.withdrawn.has(this.requestOf(pod)) || this.isOverdue(pod)) this.strays.add(pod);
    else check(named.every(node => holdersIn(node).includes(uid)), 'a pod starts only in its turn');
  }

  private judgeEnding(write: Write) {
    const node = this.accepting(write);
    const staying = holdersIn(write.patch);
    const dropped = this.jobs.filter(({ metadata: { uid } }) => holdersIn(node).includes(uid) && !staying.includes(uid));
    check(!dropped.some(job => this.isLive(job)), 'a turn is held between retries');
    if (write.action !== 'free' || write.notice) return;
    const { profile, previousProfile } = JSON.parse(node.metadata.annotations[TURN]);
    check(previousProfile === profile || this.profile(node.metadata.name).status.tunedProfile !== profile, 'rollback is awaited');
  }

  /** A job's first node is never one for which an older job still waits. */
  private judgeAdmission(write: Write, planned: string) {
    const holds = (uid: string) => this.nodes.some(node => holdersIn(node).includes(uid));
    for (const uid of holdersIn(write.patch).filter(each => !holds(each))) {
      const older = this.jobs.slice(0, this.jobs.findIndex(({ metadata }) => metadata.uid === uid));
      const overtaken = older.filter(job => this.isWaiting(job) && !holds(job.metadata.uid) && !planned.includes(`"${job.metadata.uid}"`))
        .filter(job => this.requests.get(job.metadata.uid)!.nodes.every(each => meets(this.ownLabels[write.target!.name], each)));
      check(overtaken.length === 0, 'no job overtakes one that waits');
    }
  }

  private isWaiting(job: any) {
    return this.isLive(job) && this.podsOf(job).some(pod => isGated(pod) && isUnfinished(pod));
  }
}
