import { Eligibility } from './eligibility';
import { Turn, writeTurn } from './records';
import { LiveRun, Run, Runs, serves } from './runs';
import { hasLabel, statusBefore } from './tuning';
import { Node, World } from './world';
import { compareText } from '../../src/kube/json';

/** Who decides, and when. */
export interface Moment {
  /** `namespace/name`. */
  readonly switcher: string;
  readonly leader: string;
  readonly now: number;

  /** By the uid of the node or pod. */
  readonly refusals: ReadonlyMap<string, Refusal>;
}

/** The API server has turned down each patch to an object for a while. */
export interface Refusal {
  readonly since: number;
  readonly answer: string;
}

/** A node, and the turn that it has or is to get. */
export interface Seat {
  readonly node: Node;
  readonly turn: Turn;
}

/** Shares the nodes out among jobs, within one decision. It starts from the turns that go on. */
export class Turns {
  public readonly eligibility: Eligibility;
  private readonly planned = new Map<Node, Turn>();

  /** Wanted by a job that waits, and so closed to later ones. */
  private readonly reserved = new Set<Node>();

  public constructor(private readonly world: World, runs: Runs, private readonly moment: Moment) {
    this.eligibility = new Eligibility(world);
    const { switcher, leader, now } = moment;
    for (const node of byName(world.nodes.filter(({ turn }) => turn))) {
      const { turn } = node;
      if (turn?.switcher !== switcher || turn.restoredAt) continue;
      this.planned.set(node, { ...turn, leader, jobs: turn.jobs.filter(holder => runs.keeps(turn, holder, now)) });
    }
  }

  public seats(): Seat[] {
    return Array.from(this.planned, ([node, turn]) => ({ node, turn }));
  }

  public seatsOf({ job, order }: LiveRun): Seat[] {
    return this.seats().filter(({ turn }) => serves(turn, order) && turn.jobs.some(({ uid }) => uid === job.uid));
  }

  public nodesOf({ order }: LiveRun): Node[] {
    return byName(this.world.nodes.filter(node => this.eligibility.allows(order, node)));
  }

  /** Gives a job all of its nodes, or else keeps its place and returns a node that it must wait for. */
  public admit(run: LiveRun): Node | undefined {
    const nodes = this.nodesOf(run);
    // A turn that nobody holds any more is rolled back first, so that each job finds the nodes as the last one did.
    const busy = nodes.find(node => this.reserved.has(node) || !this.isOpenTo(run, node) || this.planned.get(node)?.jobs.length === 0);
    if (busy) this.keepPlace(run);
    else for (const node of nodes) this.seat(run, node);
    return busy;
  }

  public keepPlace(run: LiveRun): void {
    for (const node of this.nodesOf(run)) this.reserved.add(node);
  }

  /**
   * Gives a job that holds some nodes the rest: those that a crash left out, and those that have joined.
   * It never waits for one, since two jobs could then wait for each other.
   */
  public complete(run: LiveRun): void {
    for (const node of this.nodesOf(run).filter(each => this.isOpenTo(run, each))) this.seat(run, node);
  }

  private isOpenTo({ order }: LiveRun, node: Node): boolean {
    const turn = this.planned.get(node);
    if (!turn) return !node.turn && !node.unreadable;
    return serves(turn, order) && !turn.exclusive && (!node.turn || hasLabel(node, turn));
  }

  private seat({ job: { namespace, name, uid }, order }: LiveRun, node: Node): void {
    const { switcher, leader, now } = this.moment;
    const { profile, label, exclusive, timeoutSeconds } = order;
    const before = statusBefore(profile, this.world.profiles.get(node.name));
    const turn = this.planned.get(node) ?? { switcher, leader, profile, label, exclusive, timeoutSeconds, jobs: [], ...before };
    if (turn.jobs.some(holder => holder.uid === uid)) return;
    this.planned.set(node, { ...turn, jobs: [...turn.jobs, { namespace, name, uid, since: new Date(now).toISOString() }] });
  }
}

/** The nodes that say that they are tuned for a job, which may have ended. */
export function seatsHeldBy({ job }: Run, { nodes }: World): Seat[] {
  return nodes.flatMap(node => node.turn?.jobs.some(({ uid }) => uid === job.uid) ? [{ node, turn: node.turn }] : []);
}

/** Whether the node already says what is planned for it. */
export function isStored({ node, turn }: Seat): boolean {
  return node.turn !== undefined && writeTurn(node.turn) === writeTurn(turn);
}

function byName(nodes: Node[]): Node[] {
  return nodes.sort((left, right) => compareText(left.name, right.name));
}
