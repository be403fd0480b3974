import {
  BASE, FAILURE, HOSTNAME, job, LABEL, node, ordersByKey, podOf, profile, START, status, timestamp, tuned,
} from './fixtures';
import { decide } from '../../../agents/switch-profiles/decide';
import { Notice, Write } from '../../../agents/switch-profiles/steps';
import { Refusal } from '../../../agents/switch-profiles/turns';
import { digestJob, digestLease, digestNode, digestPod, digestProfile, digestTuned, World } from '../../../agents/switch-profiles/world';
import { isRecord } from '../../../src/kube/json';
import { meets } from '../../../src/kube/selectors';
import { Order } from '../../../src/tuned/model/orders';

export const isGated = (pod: any) => pod.spec.schedulingGates !== undefined;
export const isUnfinished = (pod: any) => pod.status.phase === 'Pending';
export const failureOn = (pod: any) => JSON.parse(pod.metadata.annotations?.[FAILURE] ?? 'null');

/** RFC 7386. */
function merge(target: any, patch: object) {
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) Reflect.deleteProperty(target, key);
    else if (isRecord(value)) merge(target[key] ??= {}, value);
    else if (value !== undefined) target[key] = value;
  }
}

/** A model of the cluster, as a test double: the API server's patches, the operator, the Job controller and the scheduler. */
export class ClusterModel {
  public now = START;
  public leader = 'first';
  public tuneds = [tuned('fast', 'frugal', 'auto-tuned')];
  public nodes: any[] = [];
  public profiles: any[] = [];
  public jobs: any[] = [];
  public pods: any[] = [];
  public readonly lease = { metadata: { annotations: {} } };
  public readonly notices: Notice[] = [];
  public readonly refusals = new Map<string, Refusal>();
  private serial = 1;
  private readonly digests = new Map<object, unknown>();

  public constructor(public orders: Order[], nodes: Record<string, Record<string, string>>) {
    for (const [name, labels] of Object.entries(nodes)) this.addNode(name, labels);
  }

  public world(): World {
    return {
      orders: ordersByKey(this.orders),
      tuneds: this.tuneds.map(digestTuned),
      nodes: this.digested(this.nodes, digestNode),
      profiles: new Map(this.digested(this.profiles, digestProfile).map(each => [each.node, each])),
      jobs: this.digested(this.jobs, digestJob),
      pods: this.digested(this.pods, digestPod),
      failures: digestLease(this.lease),
    };
  }

  public decide() {
    return decide(this.world(), { switcher: 'system/switcher', leader: this.leader, now: this.now, refusals: this.refusals });
  }

  /** The object that a write would change, unless the API server would refuse it. */
  public accepting({ target, patch }: Write) {
    if (!target) return this.lease;
    const object = [...this.nodes, ...this.pods, ...this.jobs].find(({ metadata }) => metadata.uid === target.uid);
    const { resourceVersion = object?.metadata.resourceVersion } = (patch as any).metadata;
    return object?.metadata.resourceVersion === resourceVersion ? object : undefined;
  }

  public send(write: Write) {
    const object = this.accepting(write);
    if (!object || this.refusals.has(object.metadata.uid)) return;
    this.change(object, write.patch);
    if (write.notice) this.notices.push(write.notice);
  }

  /** One pass of the agent. Returns what it did, as `action object`. */
  public pass() {
    const { writes, notices } = this.decide();
    this.notices.push(...notices);
    for (const write of writes) this.send(write);
    return writes.map(({ action, target }) => [action, target?.name].join(' ').trim());
  }

  /** Lets the agent and, unless told otherwise, the operator work until nothing is left to do. */
  public settle({ operator = true } = {}) {
    for (let round = 0; round < 20; round++) {
      const moved = this.profiles.filter(each => operator && this.operate(each));
      if (this.pass().length + moved.length === 0) return;
    }
    throw new Error('the agent does not come to rest');
  }

  /** The only way to change an object that a decision has seen. */
  public change(object: any, patch: object) {
    this.digests.delete(object);
    merge(object, patch);
    object.metadata.resourceVersion = String(++this.serial);
  }

  public addNode(name: string, labels: Record<string, string>) {
    this.nodes.push(node(name, { [HOSTNAME]: name, ...labels }));
    this.profiles.push(profile(name, this.recommended(name)));
  }

  public removeNode(name: string) {
    this.nodes = this.nodes.filter(({ metadata }) => metadata.name !== name);
    this.profiles = this.profiles.filter(({ metadata }) => metadata.name !== name);
  }

  public node(name: string) {
    return this.nodes.find(({ metadata }) => metadata.name === name);
  }

  public profile(name: string) {
    return this.profiles.find(({ metadata }) => metadata.name === name);
  }

  /** One step of the operator or of the node's daemon. Returns whether there was one to take. */
  public operate(each: any, degraded = 'False') {
    const wanted = this.recommended(each.metadata.name);
    if (each.spec.config.tunedProfile !== wanted) this.change(each, { spec: { config: { tunedProfile: wanted } } });
    else if (each.status.tunedProfile !== wanted) this.report(each.metadata.name, wanted, { degraded });
    else return false;
    return true;
  }

  public report(name: string, active: string, conditions: { applied?: string; degraded?: string } = {}) {
    this.change(this.profile(name), { status: status(active, { ...conditions, at: this.now + this.serial }) });
  }

  /** Creates a job, a second after the last one, and returns it with its first pod. */
  public submit(name: string, request: Order) {
    const created = job(name, request, this.now += 1000);
    this.jobs.push(created);
    return { job: created, pod: this.addPod(created) };
  }

  public addPod(owner: any) {
    const pod = podOf(owner, `${owner.metadata.name}-${this.podsOf(owner).length}`, this.now);
    pod.metadata.uid += ++this.serial;
    this.pods.push(pod);
    return pod;
  }

  /** What the Lease records of a job. */
  public failureOf({ metadata }: any) {
    return digestLease(this.lease).get(metadata.uid);
  }

  public podsOf(owner: any) {
    return this.pods.filter(({ metadata }) => metadata.ownerReferences[0].uid === owner.metadata.uid);
  }

  public end(owner: any, type = 'Complete') {
    this.change(owner, { status: { conditions: [{ type, status: 'True', lastTransitionTime: timestamp(this.now) }] } });
  }

  public complete(owner: any) {
    for (const pod of this.podsOf(owner)) this.change(pod, { status: { phase: 'Succeeded' } });
    this.end(owner);
  }

  public deletePod(pod: any) {
    const { deletionTimestamp = timestamp(this.now + 30_000) } = pod.metadata;
    if (pod.spec.nodeName) this.change(pod, { metadata: { deletionTimestamp } });
    else this.pods = this.pods.filter(each => each !== pod);
  }

  /** Where the scheduler could put a pod now. */
  public nodesFor(pod: any) {
    const terms = pod.spec.affinity?.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
    return this.nodes.filter(({ metadata: { name, labels } }) => !terms || terms.some(({ matchExpressions = [], matchFields = [] }: any) =>
      [...matchExpressions, ...matchFields].length > 0
      && [...matchExpressions, ...matchFields].every(each => meets({ ...labels, 'metadata.name': name }, each))));
  }

  private digested<T>(objects: object[], digest: (object: object) => T) {
    return objects.map(object => (this.digests.get(object) ?? this.digests.set(object, digest(object)).get(object)) as T);
  }

  private recommended(name: string) {
    const { labels } = this.node(name).metadata;
    return [labels.profile, labels[LABEL]].find(value => ['auto-tuned', 'fast', 'frugal'].includes(value)) ?? BASE;
  }
}
