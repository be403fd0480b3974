import { PodCgroups, PodSamples } from './cgroups/pod-cgroups';
import { Reclaimer } from './cgroups/reclaim';
import { CgroupTree } from './cgroups/tree';
import { Histories, HistoryKey } from './cluster/histories';
import { Pod } from './cluster/pod';
import { writeResize } from './cluster/resize';
import { afterWrite, decide, NEW_POD, Outcome, PodObservation, PodState, Reclaim, Resize, Sizes } from './control';
import { recommendedSizes } from './control/requests';
import { awaits } from './control/sizes';
import { Sized, Eligibility, eligibilityOf, Surroundings } from './eligibility';
import { Events } from './events';
import { Orders } from '../../src/rightsizing/model/orders';
import { RESOURCES } from '../../src/rightsizing/model/policy';
import { AgentContext } from '../runtime/agent';
import { KubeEvent } from '../runtime/events';
import { describeError } from '../runtime/log';

const REVIEW_SECONDS = 10;

/** A container's status trails its cgroup, at its start and at its end. */
const CGROUP_PATIENCE_SECONDS = 30;

/** The API server keeps an Event for an hour, so a failure that recurs is told that often. */
const REPEAT_AFTER_SECONDS = 3600;

/** What the pods of a node share. */
export interface Services {
  readonly context: AgentContext;
  readonly tree: CgroupTree;
  readonly reclaimer: Reclaimer;
  readonly events: Events;
  readonly histories: Histories;
  readonly fieldManager: string;
}

/** A resize that the kubelet has not applied. */
export interface Wait {
  readonly reason: string;
  readonly since: number;
  readonly seconds: number;
}

/** One pod, for as long as it lives: it feeds the pure decisions, and carries them out. */
export class TrackedPod {
  public eligibility: Eligibility = { kind: 'undecided' };
  public wait?: Wait;

  /** When it last had a turn to write. */
  public triedAt = 0;

  /** Whether that write did not go through. */
  public isRetrying = false;

  private state: PodState = NEW_POD;
  private isWriting = false;
  private review?: { readonly pod: Pod; readonly orders: Orders; readonly at: number };
  private readonly cgroups: PodCgroups;
  private readonly unreadSince = new Map<string, number>();
  private readonly toldAt = new Map<string, number>();

  public constructor(public pod: Pod, private readonly services: Services) {
    this.cgroups = new PodCgroups(services.tree);
  }

  /** The watch may trail the reply to our own write. */
  public see(pod: Pod | undefined): void {
    if (pod && pod.generation >= this.pod.generation) this.pod = pod;
  }

  public recommendation({ terms, workload }: Sized, container: string): Sizes | undefined {
    const { advice, declared } = terms.get(container) ?? {};
    return advice && declared && recommendedSizes(this.services.histories.of(this.keyOf(workload, container)), advice, declared);
  }

  /** Takes a sample, and returns the resize that is due. Without `mayAct` it only watches, so that no peak is missed. */
  public step(surroundings: Surroundings, mayAct: boolean, now: number): Resize | undefined {
    const eligibility = this.reviewEligibility(surroundings, now);
    if (eligibility.kind !== 'sized') {
      this.wait = undefined;
      return undefined;
    }
    const samples = this.cgroups.sample(this.pod, now);
    const { state, resize, reclaims, uses, notices } = decide(this.state, this.observe(eligibility, samples), now);
    this.state = state;
    for (const [name, use] of uses) {
      if (eligibility.terms.get(name)?.advice) this.services.histories.record(this.keyOf(eligibility.workload, name), use, now);
    }
    this.wait = waitOf(this.pod, this.wait, now);
    for (const notice of notices) this.services.events.add(this.pod, notice);
    this.tellUnread(eligibility, samples, now);

    if (!mayAct) return undefined;
    for (const reclaim of reclaims) void this.reclaim(reclaim, now);
    return this.isWriting ? undefined : resize;
  }

  public async write(resize: Resize, now: number): Promise<Outcome> {
    const { context, events, fieldManager } = this.services;
    this.isWriting = true;
    this.triedAt = now;
    const { outcome, pod, error } = await writeResize(context, this.pod, resize, fieldManager);
    this.isWriting = false;
    this.isRetrying = outcome !== 'accepted';
    this.state = afterWrite(this.state, resize, outcome, now);
    if (pod && pod.generation > this.pod.generation) this.pod = pod;

    if (outcome === 'accepted') {
      events.add(this.pod, { type: 'Normal', reason: resize.reason, message: resize.message });
    } else if (outcome === 'refused') {
      const event = warning('ResizeRefused', `the API server refused a resize (${error}): ${resize.message}`);
      this.tell(`ResizeRefused ${resize.urgent}`, event, now, REPEAT_AFTER_SECONDS);
    } else if (outcome === 'failed' && !context.signal.aborted) {
      context.log('warn', 'a resize failed; retrying', { pod: `${this.pod.namespace}/${this.pod.name}`, error });
    }
    return outcome;
  }

  private keyOf(workload: Sized['workload'], container: string): HistoryKey {
    return { namespace: this.pod.namespace, workload, container };
  }

  private observe({ terms, workload, canLowerMemoryLimit }: Sized, samples: PodSamples): PodObservation {
    const { qos, pending, inProgress } = this.pod;
    const containers = this.pod.containers.map(container => ({
      ...container,
      ...terms.get(container.name),
      history: this.services.histories.of(this.keyOf(workload, container.name)),
      sample: samples.containers.get(container.name),
    }));
    return { qos: qos === 'Guaranteed' ? qos : 'Burstable', containers, sample: samples.pod, pending, inProgress, canLowerMemoryLimit };
  }

  private reviewEligibility(surroundings: Surroundings, now: number): Eligibility {
    const { pod, review } = this;
    const { orders } = surroundings;
    const isFresh = review?.pod === pod && review.orders === orders && Math.abs(now - review.at) < REVIEW_SECONDS;
    if (isFresh && this.eligibility.kind !== 'undecided') return this.eligibility;

    this.review = { pod, orders, at: now };
    const eligibility = this.eligibility = eligibilityOf(pod, surroundings);
    if (eligibility.kind === 'skipped') {
      const { reason, message } = eligibility.obstacle;
      this.tell(reason, warning(reason, `not right-sized, and kept at its present size: ${message}`), now);
    } else if (eligibility.kind === 'sized') {
      const { obstacle } = eligibility;
      if (obstacle) this.tell(obstacle.reason, warning(obstacle.reason, `returning to its declared size: ${obstacle.message}`), now);
      for (const name of eligibility.injected) {
        const message = `${name}: it was injected, so no template declares a size to restore, and it is left alone`;
        this.tell(`ContainerLeftAlone ${name}`, { type: 'Normal', reason: 'ContainerLeftAlone', message }, now);
      }
    }
    return eligibility;
  }

  private async reclaim({ container, bytes }: Reclaim, now: number): Promise<void> {
    const folder = this.cgroups.folderOf(container);
    try {
      if (folder) await this.services.reclaimer.reclaim(folder, bytes);
    } catch (error) {
      const needs = 'it needs Linux 5.19 or later, user 0 and a writable cgroup mount';
      this.tell('ReclaimFailed', warning('ReclaimFailed', `cannot reclaim page cache (${describeError(error)}); ${needs}`), now);
    }
  }

  private tellUnread({ terms }: Sized, samples: PodSamples, now: number): void {
    for (const { name, runningId } of this.pod.containers) {
      if (!runningId || !terms.has(name) || samples.containers.has(name)) {
        this.unreadSince.delete(name);
        continue;
      }
      const since = this.unreadSince.get(name) ?? now;
      this.unreadSince.set(name, since);
      if (now - since < CGROUP_PATIENCE_SECONDS) continue;
      const message = `${name}: it has no cgroup that the agent can read, as under a sandboxing runtime, so it keeps its size`;
      this.tell(`CgroupNotFound ${name}`, warning('CgroupNotFound', message), now);
    }
  }

  private tell(topic: string, event: KubeEvent, now: number, repeatAfterSeconds: number = Infinity): void {
    if (now - (this.toldAt.get(topic) ?? -Infinity) < repeatAfterSeconds) return;
    this.toldAt.set(topic, now);
    this.services.events.add(this.pod, event);
  }
}

function waitOf({ pending, inProgress, resizingSince, containers }: Pod, before: Wait | undefined, now: number): Wait | undefined {
  const differs = containers.some(each => RESOURCES.some(resource => awaits(each, resource, 'up') || awaits(each, resource, 'down')));
  const reason = pending ?? (inProgress === 'Error' ? 'Error' : (inProgress ?? differs) && 'InProgress');
  const since = Math.min(now, before?.since ?? now, resizingSince ?? now);
  return reason ? { reason, since, seconds: Math.round(now - since) } : undefined;
}

function warning(reason: string, message: string): KubeEvent {
  return { type: 'Warning', reason, message };
}
