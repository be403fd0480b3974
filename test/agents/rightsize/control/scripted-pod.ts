import { isDeepStrictEqual } from 'node:util';
import { afterWrite, decide, Decision, NEW_POD, Outcome, PodObservation, Sample, Sizes } from '../../../../agents/rightsize/control';
import { History, NO_HISTORY, withUse } from '../../../../agents/rightsize/control/history';
import { MIB } from '../../../../src/kube/quantity';
import { ContainerPolicy, CpuPolicy, DEFAULT_POLICY, MemoryPolicy } from '../../../../src/rightsizing/model/policy';

export type PolicyChanges = Partial<Omit<ContainerPolicy, 'memory' | 'cpu'>> & { memory?: Partial<MemoryPolicy>; cpu?: Partial<CpuPolicy> };

/** As if the user had written both minimums, so that limits may fall, and had asked for no wait. */
const EAGER = { keptAtDeclared: { memory: [], cpu: [] }, minHistorySeconds: { resizing: 0, recommending: 0 } };

export function policyOf(changes: PolicyChanges = {}): ContainerPolicy {
  const [memory, cpu] = [{ ...DEFAULT_POLICY.memory, ...changes.memory }, { ...DEFAULT_POLICY.cpu, ...changes.cpu }];
  return { ...DEFAULT_POLICY, ...EAGER, mode: 'requests-and-limits', ...changes, memory, cpu };
}

/** Memory in MiB and CPU in millicores: one number for an equal request and limit, or the two of them. */
export function sizes(memory: number | (number | undefined)[], cpu: number | (number | undefined)[]): Sizes {
  const sizeOf = (amounts: typeof memory, unit: number) => {
    const [request, limit] = typeof amounts === 'number' ? [amounts, amounts] : amounts;
    return { request: request && request * unit, limit: limit && limit * unit };
  };
  return { memory: sizeOf(memory, MIB), cpu: sizeOf(cpu, 1) };
}

/** A test double of a container, whose use is whatever a test says. Memory is in MiB, and rates are for each second. */
export class ScriptedContainer {
  name = 'app';
  policy?: ContainerPolicy = policyOf();
  runsToCompletion = false;
  declared?: Sizes = sizes(1000, 1000);
  spec: Sizes;
  applied: Sizes;
  history: History = NO_HISTORY;

  anonymous = 100;
  shared = 0;
  cache = 0;

  /** The part of the cache that is active, and is read back when it is reclaimed. */
  hot = 0;
  cpu = 200;
  throttled = 0;
  cpuStall = 0;
  stallMicros = 0;
  refaults = 0;

  /** What cannot be read. */
  hidden: (keyof Sample | 'sample' | 'applied')[] = [];
  running = true;
  crashLooping = false;
  startedAt = 0;
  restartCount = 0;
  lastTermination?: { oomKilled: boolean; finishedAt: number };
  peak = 0;
  counters = zeroCounters();

  constructor(changes: Partial<ScriptedContainer> = {}) {
    Object.assign(this, changes);
    this.spec = this.applied = changes.spec ?? this.declared!;
  }

  get current() {
    return this.running ? this.anonymous + this.shared + this.cache : 0;
  }

  /** The memory limit that the spec asks for, in MiB. */
  get limit() {
    return this.spec.memory.limit! / MIB;
  }

  advance() {
    const { counters } = this;
    const reread = Math.max(this.hot - this.cache, 0);
    this.cache += reread;
    this.peak = Math.max(this.peak, this.current);
    counters.refaultedPages += this.refaults + reread * 256;
    counters.memoryStallMicros += this.stallMicros;
    counters.cpuMicros += this.cpu * 1000;
    counters.periods += 10;
    counters.throttledPeriods += this.throttled * 10;
    counters.cpuStallMicros += this.cpuStall * 1e6;
  }

  observe(): PodObservation['containers'][number] {
    const { name, policy, runsToCompletion, spec, declared, restartCount, lastTermination, crashLooping, hidden, history } = this;
    const memory = memorySample(this.current, this.cache, this.hot, this.peak);
    const sample: any = { ...memory, sharedBytes: this.shared * MIB, ...this.counters };
    for (const key of hidden) sample[key] = undefined;
    const running = this.running && !runsToCompletion;
    return {
      name, policy, runsToCompletion, spec, declared, restartCount, lastTermination, crashLooping, history,
      applied: hidden.includes('applied') ? undefined : this.applied,
      startedAt: running ? this.startedAt : undefined,
      sample: running && !hidden.includes('sample') ? sample : undefined,
    };
  }
}

export function zeroCounters() {
  return { refaultedPages: 0, oomKills: 0, memoryStallMicros: 0, cpuMicros: 0, periods: 0, throttledPeriods: 0, cpuStallMicros: 0 };
}

function memorySample(current: number, cache: number, hot: number, peak: number): Sample {
  const active = Math.min(hot, cache);
  return { currentBytes: current * MIB, peakBytes: peak * MIB, activeFileBytes: active * MIB, inactiveFileBytes: (cache - active) * MIB };
}

export function qosOf(all: readonly Sizes[]): PodObservation['qos'] {
  return all.every(each => Object.values(each).every(({ request, limit }) => limit && request === limit)) ? 'Guaranteed' : 'Burstable';
}

/** A test double of a pod, with an API server and a kubelet that answer as a test says. */
export class ScriptedPod {
  readonly containers: ScriptedContainer[];
  readonly qos: PodObservation['qos'];
  now = 0;
  state = NEW_POD;
  canLowerMemoryLimit = true;
  kubelet: 'applies' | 'Applying' | 'Error' | 'Deferred' | 'Infeasible' = 'applies';
  api: (resize: NonNullable<Decision['resize']>) => Outcome | 'dropped' = () => 'accepted';

  /** What ended runs left in the pod's cgroup. */
  leftover = { cache: 0, shared: 0 };
  peak = 0;
  hidden: ('sample' | 'peakBytes')[] = [];
  cgroupLimit?: number;

  readonly writes: (NonNullable<Decision['resize']> & { at: number; outcome: string })[] = [];
  readonly notices: Decision['notices'][number][] = [];
  readonly reclaims: Decision['reclaims'][number][] = [];
  last!: Decision;

  /** Sees each decision before it is carried out. */
  onDecision?: (decision: Decision, observed: PodObservation) => void;

  constructor(...containers: Partial<ScriptedContainer>[]) {
    this.containers = (containers.length > 0 ? containers : [{}]).map(changes => new ScriptedContainer(changes));
    this.qos = qosOf(this.containers.map(({ spec }) => spec));
  }

  get app() {
    return this.containers[0];
  }

  get reasons() {
    return this.notices.map(({ reason }) => reason);
  }

  run(seconds: number, each?: () => void) {
    for (let second = 0; second < seconds; second++) {
      each?.();
      this.now++;
      for (const container of this.containers) container.advance();
      this.decideOn(this.observe());
      if (this.kubelet === 'applies') for (const container of this.containers) container.applied = container.spec;
    }
    return this;
  }

  /** Memory that comes and goes between two samples. */
  spike(container: ScriptedContainer, anonymous: number) {
    container.peak = Math.max(container.peak, anonymous + container.shared + container.cache);
    this.peak = Math.max(this.peak, this.current - container.anonymous + anonymous);
  }

  restart(container: ScriptedContainer, oomKilled: boolean) {
    if (oomKilled) this.peak = Math.max(this.peak, (container.applied.memory.limit ?? 0) / MIB);
    this.leftover = { cache: this.leftover.cache + container.cache, shared: this.leftover.shared + container.shared };
    Object.assign(container, { cache: 0, shared: 0, peak: 0, counters: zeroCounters(), startedAt: this.now });
    container.restartCount++;
    container.lastTermination = { oomKilled, finishedAt: this.now };
  }

  observe(): PodObservation {
    const waiting = this.containers.some(({ spec, applied }) => spec !== applied && !isDeepStrictEqual(spec, applied));
    const condition = waiting ? this.kubelet : 'applies';
    const cache = this.live.reduce((sum, container) => sum + container.cache, this.leftover.cache);
    this.peak = Math.max(this.peak, this.current);
    const sample = { ...memorySample(this.current, cache, 0, this.peak), limitBytes: this.cgroupLimit && this.cgroupLimit * MIB };
    return {
      qos: this.qos,
      canLowerMemoryLimit: this.canLowerMemoryLimit,
      containers: this.containers.map(container => container.observe()),
      sample: this.hidden.includes('sample') ? undefined : this.hidden.includes('peakBytes') ? { ...sample, peakBytes: undefined } : sample,
      pending: condition === 'Deferred' || condition === 'Infeasible' ? condition : undefined,
      inProgress: condition === 'Applying' || condition === 'Error' ? condition : undefined,
    };
  }

  private get live() {
    return this.containers.filter(({ running, runsToCompletion }) => running && !runsToCompletion);
  }

  private get current() {
    return this.live.reduce((sum, container) => sum + container.current, this.leftover.cache + this.leftover.shared);
  }

  private decideOn(observed: PodObservation) {
    const { state, resize, notices, reclaims, uses } = this.last = decide(this.state, observed, this.now);
    this.onDecision?.(this.last, observed);
    this.state = state;
    this.notices.push(...notices);
    this.reclaims.push(...reclaims);
    const named = (name?: string) => this.containers.find(container => container.name === name);
    for (const [name, use] of uses) named(name)!.history = withUse(named(name)!.history, use, this.now);
    for (const { container, bytes } of reclaims) {
      const holder = named(container) ?? this.leftover;
      holder.cache = Math.max(holder.cache - bytes / MIB, 0);
    }

    const outcome = resize ? this.api(resize) : 'dropped';
    if (!resize || outcome === 'dropped') return;
    this.writes.push({ ...resize, at: this.now, outcome });
    this.state = afterWrite(state, resize, outcome, this.now);
    if (outcome === 'accepted') for (const { name, sizes } of resize.containers) named(name)!.spec = sizes;
  }
}

/** Short intervals and large steps: the calm period is 30 seconds, and one write can go all the way. */
export function quick(changes: PolicyChanges = {}): ContainerPolicy {
  const memory = { intervalSeconds: 1, maxDecrease: 0.2, ...changes.memory };
  return policyOf({ ...changes, memory, cpu: { intervalSeconds: 1, maxDecrease: 0.2, ...changes.cpu } });
}

/** A pod with one container under a quick policy. */
export function quickPod(container: Partial<ScriptedContainer> = {}, policy: PolicyChanges = {}): ScriptedPod {
  return new ScriptedPod({ policy: quick(policy), ...container });
}
