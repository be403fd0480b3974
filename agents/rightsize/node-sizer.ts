import { Reclaimer } from './cgroups/reclaim';
import { CgroupTree, CgroupVersion } from './cgroups/tree';
import { Facts } from './cluster/facts';
import { Histories, SizerName } from './cluster/histories';
import { Lookups } from './cluster/lookups';
import { NodePods } from './cluster/node-pods';
import { FIELD_MANAGER } from './cluster/pod';
import { Resize } from './control';
import { Surroundings } from './eligibility';
import { Events } from './events';
import { Metrics } from './metrics';
import { OrdersFile } from './orders-file';
import { TokenBucket } from './token-bucket';
import { Services, TrackedPod } from './tracked-pod';
import { namespacesOf, Orders } from '../../src/rightsizing/model/orders';
import { AgentContext } from '../runtime/agent';
import { describeError } from '../runtime/log';

/** A pod whose writes keep failing must leave turns for a neighbour's first attempt. */
const KEPT_FROM_RETRIES = 0.5;
const LONGEST_FIELD_MANAGER = 128;

export interface NodeSettings {
  readonly node: string;
  readonly sizer?: SizerName;
  readonly ordersFile: string;
  readonly cgroupMount: string;
  readonly resizesPerMinute: number;
}

interface DueResize {
  readonly tracked: TrackedPod;
  readonly resize: Resize;
}

/** Sizes the enrolled pods of one node. It has no clock of its own, and a step never waits for the network. */
export class NodeSizer {
  private readonly services: Services;
  private readonly cgroups: CgroupVersion;
  private readonly ordersFile: OrdersFile;
  private readonly pods: NodePods;
  private readonly lookups: Lookups;
  private readonly metrics: Metrics;

  /** Two buckets, so that shrinking can never use up the turns of memory growth. */
  private readonly buckets: Readonly<Record<'urgent' | 'ordinary', TokenBucket>>;

  /** By uid, since a new pod may take an old one's name. */
  private tracked = new Map<string, TrackedPod>();
  private readonly broken = new WeakSet<TrackedPod>();
  private followed?: Orders;
  private forbidden: readonly string[] = [];

  /** When each namespace last had a turn to write. */
  private readonly servedAt = new Map<string, number>();

  public constructor(private readonly context: AgentContext, settings: NodeSettings) {
    const tree = new CgroupTree(settings.cgroupMount);
    const { sizer } = settings;
    // By its own name, a sizer tells the pods that it must give back from those of another.
    const fieldManager = sizer ? `${FIELD_MANAGER}/${sizer.namespace}/${sizer.name}`.slice(0, LONGEST_FIELD_MANAGER) : FIELD_MANAGER;
    const histories = new Histories(context, sizer);
    this.services = { context, tree, reclaimer: new Reclaimer(), events: new Events(context), histories, fieldManager };
    this.cgroups = tree.version();
    this.ordersFile = new OrdersFile(settings.ordersFile, context.log);
    this.pods = new NodePods(context, settings.node, fieldManager);
    this.lookups = new Lookups(context);
    this.metrics = new Metrics(
      context.registry,
      () => [...this.tracked.values()].filter(({ pod }) => this.pods.isCurrent(pod.namespace)),
      () => ({ Forbidden: this.forbidden, HistoryUnavailable: histories.failingNamespaces }),
    );
    this.buckets = { urgent: new TokenBucket(settings.resizesPerMinute), ordinary: new TokenBucket(settings.resizesPerMinute) };

    if (this.cgroups === 'v1') context.log('error', 'this node uses cgroup v1, so nothing on it is resized');
    if (this.cgroups === 'none') context.log('error', `${tree.mount} holds no cgroups, so nothing on this node is resized`);
  }

  /** A cgroup v1 node counts as ready, or it would halt the DaemonSet's rollout on a mixed cluster. */
  public get isReady(): boolean {
    return this.followed !== undefined && !this.ordersFile.fault && this.cgroups !== 'none' && this.pods.areAllCurrent;
  }

  /** `now` is in seconds since the epoch. */
  public step(now: number): void {
    this.ordersFile.refresh();
    this.trackPods();
    const surroundings = { orders: this.ordersFile.orders, facts: new Facts(this.lookups, now), cgroups: this.cgroups };
    const proposals = [...this.tracked.values()].flatMap(tracked => this.stepPod(tracked, surroundings, now));
    this.write(proposals, now);
    this.followNamespaces();
    this.services.events.send(now);
    this.services.histories.step(now);
    this.lookups.forgetUnasked(now);
  }

  /** Namespaces take turns, so that one with many restless pods delays no other. What gets no turn is proposed again in the next step. */
  private write(proposals: DueResize[], now: number): void {
    const servedAt = ({ tracked }: DueResize): number => this.servedAt.get(tracked.pod.namespace) ?? 0;
    for (const { tracked, resize } of proposals.sort((left, right) => servedAt(left) - servedAt(right) || byPriority(left, right))) {
      if (!this.buckets[resize.urgent ? 'urgent' : 'ordinary'].take(now, tracked.isRetrying ? KEPT_FROM_RETRIES : 0)) continue;
      this.servedAt.set(tracked.pod.namespace, now);
      tracked.write(resize, now).then(outcome => this.metrics.count(tracked.pod.namespace, outcome), error => this.blame(tracked, error));
    }
  }

  /** A namespace that has left the orders is followed until its pods are restored, or the agent's rights there are gone. */
  private followNamespaces(): void {
    const { orders } = this.ordersFile;
    const ordered = namespacesOf(orders);
    const unrestored = [...this.tracked.values()].filter(({ eligibility }) => eligibility.kind === 'sized').map(({ pod }) => pod.namespace);
    this.pods.follow([...new Set([...ordered, ...unrestored])]);
    if (orders !== this.followed) this.metrics.expect(ordered);
    this.followed = orders;

    const forbidden = this.pods.forbiddenNamespaces;
    for (const namespace of forbidden.filter(each => !this.forbidden.includes(each))) {
      this.context.log('error', 'may not list the pods of a namespace; apply its Role again, or stop enrolling it', { namespace });
    }
    this.forbidden = forbidden;
  }

  private trackPods(): void {
    const before = this.tracked;
    this.tracked = new Map();
    for (const pod of this.pods.values()) {
      const tracked = before.get(pod.uid) ?? new TrackedPod(pod, this.services);
      tracked.see(pod);
      this.tracked.set(pod.uid, tracked);
    }
  }

  private stepPod(tracked: TrackedPod, surroundings: Surroundings, now: number): DueResize[] {
    try {
      const resize = tracked.step(surroundings, !this.ordersFile.fault && this.pods.isCurrent(tracked.pod.namespace), now);
      return resize ? [{ tracked, resize }] : [];
    } catch (error) {
      this.blame(tracked, error);
      return [];
    }
  }

  /** One odd pod must neither stop the others nor fill the log. */
  private blame(tracked: TrackedPod, error: unknown): void {
    if (this.broken.has(tracked)) return;
    this.broken.add(tracked);
    const pod = `${tracked.pod.namespace}/${tracked.pod.name}`;
    this.context.log('error', 'cannot size a pod', { pod, error: describeError(error), stack: (error as Error).stack });
  }
}

/** Growth before shrinking, and then whoever has waited longest. */
function byPriority(left: DueResize, right: DueResize): number {
  const grows = ({ resize }: DueResize): number => Number(resize.moves.some(move => move.endsWith('-up')));
  return grows(right) - grows(left) || left.tracked.triedAt - right.tracked.triedAt;
}
