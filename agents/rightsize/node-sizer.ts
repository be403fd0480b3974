import { Reclaimer } from './cgroups/reclaim';
import { CgroupTree, CgroupVersion } from './cgroups/tree';
import { Facts } from './cluster/facts';
import { Lookups } from './cluster/lookups';
import { NodePods } from './cluster/node-pods';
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

export interface NodeSettings {
  readonly node: string;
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

  public constructor(private readonly context: AgentContext, settings: NodeSettings) {
    const tree = new CgroupTree(settings.cgroupMount);
    this.services = { context, tree, reclaimer: new Reclaimer(), events: new Events(context) };
    this.cgroups = tree.version();
    this.ordersFile = new OrdersFile(settings.ordersFile, context.log);
    this.pods = new NodePods(context, settings.node);
    this.lookups = new Lookups(context);
    this.metrics = new Metrics(context.registry, () => [...this.tracked.values()].filter(({ pod }) => this.pods.isCurrent(pod.namespace)));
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
    this.followOrders();
    this.trackPods();
    const surroundings = { orders: this.ordersFile.orders, facts: new Facts(this.lookups, now), cgroups: this.cgroups };
    const proposals = [...this.tracked.values()].flatMap(tracked => this.stepPod(tracked, surroundings, now));
    // What gets no turn is proposed again in the next step.
    for (const { tracked, resize } of proposals.sort(byPriority)) {
      if (!this.buckets[resize.urgent ? 'urgent' : 'ordinary'].take(now, tracked.isRetrying ? KEPT_FROM_RETRIES : 0)) continue;
      tracked.write(resize, now).then(outcome => this.metrics.count(tracked.pod.namespace, outcome), error => this.blame(tracked, error));
    }
    this.services.events.send(now);
    this.lookups.forgetUnasked(now);
  }

  private followOrders(): void {
    this.ordersFile.refresh();
    if (this.ordersFile.orders === this.followed) return;
    this.followed = this.ordersFile.orders;
    const namespaces = namespacesOf(this.followed);
    this.pods.follow(namespaces);
    this.metrics.expect(namespaces);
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
