import { termFor } from './affinity';
import { selects } from './eligibility';
import { lost, overdue, refused, spoilt, unfit } from './failures';
import { Failure } from './records';
import { isLive, isPresent, LiveRun, releasedPods, Run, Runs, SETTLING_MS, waitingPods, waitingSince } from './runs';
import { end, fail, forget, free, label, mark, Notice, release, restore, share, warning, Write } from './steps';
import { isApplied, isRolledBack } from './tuning';
import { isStored, Moment, Seat, seatsHeldBy, Turns } from './turns';
import { Node, Pod, World } from './world';
import { compareText, groupBy } from '../../src/kube/json';

/** Long enough for Prometheus to see it, while the Lease stays small. */
const FAILURE_KEPT_MS = 15 * 60_000;

/** For each namespace. */
const MOST_UNDECLARED_EVENTS = 10;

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
    for (const run of this.runs.all) this.endIfFailed(run);
    for (const run of this.runs.all) this.voidIfInterrupted(run);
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
    const givenUp = live.flatMap(run => this.giveUpIfRefused(run));
    // The evidence against a compared run goes with its turn, which so stays until the failure is recorded.
    const voided = this.writes.flatMap(({ failed }) => failed?.job.comparison ? seatsHeldBy(failed, this.world) : []);
    const untouched = new Set([...givenUp, ...voided.map(({ node }) => node)]);
    for (const seat of this.turns.seats().filter(({ node }) => !untouched.has(node))) this.store(seat);
    for (const node of this.world.nodes) this.awaitRollback(node);
    return { writes: this.writes, notices: this.notices };
  }

  /** A job with a pod that will never start cannot complete. One whose pods all run may finish. */
  private endIfFailed(run: Run): void {
    const { job, order, failure } = run;
    if (!failure || !order || (job.endedAt !== undefined && !job.comparison)) return;
    // The Lease forgets, so a compared run is kept from counting by its pods' marks.
    for (const pod of run.pods.filter(each => (job.comparison || isPresent(each)) && !each.marked)) this.writes.push(mark(pod, failure));
    if (job.endedAt === undefined && waitingPods(run).length > 0) this.writes.push(end(job, failure, this.moment.now));
  }

  /** A compared run is judged once more before it gives its nodes back: they all count, and the agent may have been away. */
  private voidIfInterrupted(run: Run): void {
    if (!run.job.comparison || run.failure) return;
    const [failure] = seatsHeldBy(run, this.world).flatMap(seat => spoilt(seat, this.world) ?? lost(seat, run.pods, this.world) ?? []);
    if (failure) this.fail(run, failure);
  }

  private forgetEndedJobs(): void {
    const { now } = this.moment;
    const recent = new Set(this.world.jobs.filter(({ endedAt = now }) => now < endedAt + FAILURE_KEPT_MS).map(({ uid }) => uid));
    for (const uid of this.world.failures.keys()) {
      if (!recent.has(uid)) this.writes.push(forget(uid));
    }
  }

  /** This is not final, since the order may be on its way. */
  private reportUndeclared(): void {
    const served = new Set(Array.from(this.world.orders.values(), ({ namespace }) => namespace));
    const subjects = this.world.pods
      .filter(pod => served.has(pod.namespace) && isPresent(pod) && pod.gated && this.hasSettled(pod.createdAt))
      .map(pod => ({ pod, run: this.runs.of(pod.namespace, pod.jobUid) }))
      .flatMap(({ pod, run }) => run?.order ? [] : [run?.job ?? pod]);
    for (const [namespace, strays] of groupBy(new Set(subjects), subject => subject.namespace)) {
      const message = `No order for the namespace ${namespace} has this profile and these nodes; `
        + `pass the job to applyDuring() of the switcher ${this.moment.switcher}`;
      // In one order, whether they come from a list or a watch.
      const first = strays.sort((left, right) => left.createdAt - right.createdAt || compareText(left.name, right.name));
      this.notices.push(...first.slice(0, MOST_UNDECLARED_EVENTS).map(stray => warning(stray, { reason: 'ProfileUndeclared', message })));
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
    const selected = seats.filter(({ node }) => this.turns.eligibility.allows(run.order, node));
    const bound = new Set(releasedPods(run).map(({ node }) => node));
    const mayBeChosen = waiting.length > 0 || bound.has(undefined);
    const inUse = [...mayBeChosen ? selected : [], ...seats.filter(({ node }) => bound.has(node.name))];
    const podsOn = ({ node }: Seat): Pod[] => releasedPods(run).filter(pod => pod.node === node.name);
    const [spoiling] = inUse.flatMap(seat => spoilt(seat, this.world) ?? lost(seat, podsOn(seat), this.world) ?? []);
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
      this.writes.push(release(pod, term, index === 0 ? notice : undefined));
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

  /** Fails the job if it stays unfit. Nodes that are down get the order's timeout to come back. */
  private isFit(run: LiveRun, nodes: readonly Node[]): boolean {
    const failure = unfit(run, nodes, this.world);
    if (!failure) return true;
    const mayPass = failure.reason === 'ProfileNodesMissing' && this.world.nodes.some(node => node.outage && selects(run.order, node));
    if (this.hasSettled(waitingSince(run) + (mayPass ? run.order.timeoutSeconds * 1000 : 0))) this.fail(run, failure);
    return false;
  }

  private fail(run: Run, failure: Failure): void {
    if (!this.writes.some(({ failed }) => failed?.job === run.job)) this.writes.push(fail(run, failure));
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
