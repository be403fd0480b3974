import { narrowed, termFor } from './affinity';
import { overdue, refused, spoilt, unfit } from './failures';
import { Failure } from './records';
import { isLive, isPresent, LiveRun, releasedPods, Run, Runs, selects, SETTLING_MS, waitingPods, waitingSince } from './runs';
import { fail, forget, free, label, Notice, release, remember, restore, share, warning, Write } from './steps';
import { isApplied, isRolledBack } from './tuning';
import { isStored, Moment, Seat, Turns } from './turns';
import { Node, World } from './world';
import { describeSelector } from '../../src/tuned/model/orders';

export interface Decision {
  readonly writes: Write[];

  /** What is so now. The caller records each once. */
  readonly notices: Notice[];
}

/** The next steps for a cluster in any state. It has no memory, clock or I/O. */
export function decide(world: World, moment: Moment): Decision {
  return new Decider(world, moment).decide();
}

class Decider {
  private readonly writes: Write[] = [];
  private readonly notices: Notice[] = [];
  private readonly runs: Runs;
  private readonly turns: Turns;

  public constructor(private readonly world: World, private readonly moment: Moment) {
    this.runs = new Runs(world);
    this.turns = new Turns(world, this.runs, moment);
  }

  public decide(): Decision {
    for (const run of this.runs.all) this.keepFailure(run);
    this.forgetEndedJobs();
    this.reportUndeclared();

    // Jobs that hold a node come first, so that one which a crash left with half of its nodes gets the rest.
    const live = this.runs.all.filter(isLive);
    const holding = new Set(live.filter(run => this.turns.seatsOf(run).length > 0));
    for (const run of holding) {
      if (waitingPods(run).length > 0 && run.pods.every(pod => pod.gated)) this.turns.complete(run);
    }
    for (const run of live.filter(each => !holding.has(each))) this.queue(run);
    for (const run of holding) this.serve(run);

    // Not asking a node again ends its refusal, so that the next job has all of its own time.
    const givenUp = new Set(live.flatMap(run => this.giveUpIfRefused(run)));
    for (const seat of this.turns.seats().filter(({ node }) => !givenUp.has(node))) this.store(seat);
    for (const node of this.world.nodes) this.awaitRollback(node);
    return { writes: this.writes, notices: this.notices };
  }

  /** A failure is on a pod first. From there it goes to the Lease, and to each pod that comes later. */
  private keepFailure(run: Run): void {
    const { job, order, failure } = run;
    if (!failure || !order || job.endedAt !== undefined) return;
    if (!this.world.failures.has(job.uid)) {
      this.notices.push(warning(job, failure));
      this.writes.push(remember(run, failure));
    }
    for (const pod of waitingPods(run).filter(each => !each.failure)) this.writes.push(fail(pod, failure));
  }

  private forgetEndedJobs(): void {
    const unended = new Set(this.world.jobs.filter(({ endedAt }) => endedAt === undefined).map(({ uid }) => uid));
    for (const uid of this.world.failures.keys()) {
      if (!unended.has(uid)) this.writes.push(forget(uid));
    }
  }

  /** This is not final, since the order may be on its way. */
  private reportUndeclared(): void {
    for (const pod of this.world.pods.filter(each => isPresent(each) && each.gated && this.hasSettled(each.createdAt))) {
      const run = this.runs.of(pod.namespace, pod.jobUid);
      if (run?.order) continue;
      const request = run?.job.request;
      const message = request
        ? `The profile "${request.profile}" on ${describeSelector(request.nodes)} is not declared for the namespace ${pod.namespace}`
        : 'The pod belongs to no Job that asks for a profile';
      const fix = `pass its job to applyDuring() of the switcher ${this.moment.switcher}`;
      this.notices.push(warning(run?.job ?? pod, { reason: 'ProfileUndeclared', message: `${message}; ${fix}` }));
    }
  }

  private queue(run: LiveRun): void {
    if (waitingPods(run).length === 0) {
      // Its first pod is on its way, and a later job's may have come sooner.
      if (run.pods.length === 0 && !this.hasSettled(run.job.createdAt)) this.turns.keepPlace(run);
      return;
    }
    if (!this.isFit(run, this.turns.nodesOf(run))) {
      this.turns.keepPlace(run);
      return;
    }
    const busy = this.turns.admit(run);
    if (!busy) return;
    const cause = busy.unreadable ? 'has a record of a turn that this release cannot read' : 'is taken or awaited by another job';
    const message = `Waiting for a turn: node ${busy.name} ${cause}`;
    this.notices.push({ about: run.job, type: 'Normal', reason: 'ProfileQueued', message });
  }

  private serve(run: LiveRun): void {
    const seats = this.turns.seatsOf(run);
    // Any write may be lost, so a gate is lifted only on what the nodes say already.
    if (!seats.every(isStored)) return;
    const waiting = waitingPods(run);
    const selected = seats.filter(({ node }) => selects(run.order, node));
    const bound = new Set(releasedPods(run).map(({ node }) => node));
    const mayBeChosen = waiting.length > 0 || bound.has(undefined);
    const inUse = [...mayBeChosen ? selected : [], ...seats.filter(({ node }) => bound.has(node.name))];
    const [spoiling] = inUse.flatMap(seat => spoilt(seat, this.world) ?? []);
    if (spoiling) this.fail(run, spoiling);
    else if (waiting.length > 0) this.start(run, selected);
  }

  private start(run: LiveRun, seats: readonly Seat[]): void {
    const { world, moment: { now } } = this;
    const nodes = seats.map(({ node }) => node);
    if (!this.isFit(run, nodes)) return;
    const pending = seats.filter(({ node, turn }) => !isApplied(turn, world.profiles.get(node.name)));
    const [late] = pending.flatMap(seat => overdue(run, seat, world, now) ?? []);
    if (late) this.fail(run, late);
    if (pending.length > 0) return;

    const message = `The profile "${run.order.profile}" is applied on ${nodes.map(({ name }) => name).join(', ')}`;
    const notice: Notice = { about: run.job, type: 'Normal', reason: 'ProfileApplied', message };
    const term = termFor(run.order.label, nodes, world.nodes);
    waitingPods(run).forEach((pod, index) => {
      this.writes.push(release(pod, narrowed(pod.nodeTerms, term), index === 0 ? notice : undefined));
    });
  }

  /** Fails a job whose turn cannot be written to a node, and returns the nodes that it has yet to get. */
  private giveUpIfRefused(run: LiveRun): Node[] {
    if (this.moment.refusals.size === 0 || waitingPods(run).length === 0) return [];
    const missing = this.turns.seatsOf(run).filter(seat => !isStored(seat)).map(({ node }) => node);
    const [failure] = missing.flatMap(node => refused(run, node, this.moment) ?? []);
    if (!failure) return [];
    this.fail(run, failure);
    return missing;
  }

  /** Fails the job if it stays unfit. */
  private isFit(run: LiveRun, nodes: readonly Node[]): boolean {
    const failure = unfit(run, nodes, this.world);
    if (failure && this.hasSettled(waitingSince(run))) this.fail(run, failure);
    return !failure;
  }

  /** One pod is enough to make it final, and gives all the others the same reason. */
  private fail(run: LiveRun, failure: Failure): void {
    const [pod] = [...waitingPods(run), ...releasedPods(run)];
    this.writes.push(fail(pod, failure));
  }

  private store(seat: Seat): void {
    if (seat.turn.jobs.length === 0) this.writes.push(restore(seat, this.moment.now));
    else if (!seat.node.turn) this.writes.push(label(seat));
    else if (!isStored(seat)) this.writes.push(share(seat));
  }

  private awaitRollback(node: Node): void {
    const { turn } = node;
    if (turn?.switcher !== this.moment.switcher || !turn.restoredAt) return;
    if (isRolledBack(turn, this.world.profiles.get(node.name))) {
      this.writes.push(free(node));
    } else if (this.moment.now >= (Date.parse(turn.restoredAt) || 0) + turn.timeoutSeconds * 1000) {
      const message = `Node ${node.name} has its label back, but did not roll "${turn.profile}" back within ${turn.timeoutSeconds} s`;
      this.writes.push(free(node, warning(node, { reason: 'ProfileRollbackTimeout', message })));
    }
  }

  private hasSettled(since: number): boolean {
    return this.moment.now >= since + SETTLING_MS;
  }
}
