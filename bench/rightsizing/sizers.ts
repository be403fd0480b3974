import { Limits, MAXIMUM, SimulatedPod } from './pod';
import { DAY } from './workloads';
import { afterWrite, decide, NEW_POD, Sample } from '../../agents/rightsize/control';
import { cpuChange } from '../../agents/rightsize/control/laws';
import { MIB } from '../../src/kube/quantity';
import { ContainerPolicy, DEFAULT_POLICY } from '../../src/rightsizing/model/policy';

/** Looks at a pod once a second, and may resize it. */
export type Sizer = (pod: SimulatedPod, now: number) => void;

export const POLICY: ContainerPolicy = { ...DEFAULT_POLICY, mode: 'requests-and-limits' };

/** The agent's own decisions. */
export function ours(policy: ContainerPolicy = POLICY): Sizer {
  let state = NEW_POD;
  return (pod, now) => {
    const { resize, reclaims, state: next } = decide(state, pod.observe(policy), now);
    state = next;
    for (const { container, bytes } of reclaims) pod.reclaim(bytes, container === undefined);
    if (!resize) return;
    const { memory, cpu } = resize.containers[0].sizes;
    pod.resize({ memory: memory.limit ?? pod.spec.memory, cpu: cpu.limit ?? pod.spec.cpu }, now);
    state = afterWrite(state, resize, 'accepted', now);
  };
}

export function fixedLimits(): Sizer {
  return () => {};
}

/** kondense's published laws with no guard, but with a baseline sample at each start, so that counters do not underflow. */
export function bareLaw(): Sizer {
  const { memory: law, cpu: cpuLaw } = DEFAULT_POLICY;
  let samples: Sample[] = [];
  let [stall, countdown] = [0, law.intervalSeconds];

  const memoryStep = (): number => {
    const target = law.targetPressureMicros;
    if (stall <= target && countdown-- > 0) return 0;
    countdown = law.intervalSeconds - 1;
    return stall > target
      ? law.maxIncrease * Math.min(1, (Math.floor(stall / target) / law.increaseCoefficient) ** 2)
      : -law.maxDecrease * Math.min(1, (Math.floor(target / Math.max(stall, 1)) / law.decreaseCoefficient) ** 2);
  };

  return (pod, now) => {
    samples = pod.cgroup ? [...samples.slice(1 - cpuLaw.intervalSeconds), pod.cgroup.sample()] : [];
    const last = samples.length - 1;
    if (last < 1) return;
    stall += (samples[last].memoryStallMicros ?? 0) - (samples[last - 1].memoryStallMicros ?? 0);
    const used = ((samples[last].cpuMicros ?? 0) - (samples[0].cpuMicros ?? 0)) / last / 1000;
    const [memory, cpu] = [memoryStep(), cpuChange(used, pod.applied.cpu, cpuLaw)];
    if (Math.abs(memory) < 0.01 && Math.abs(cpu) < 0.01) return;
    pod.resize(bounded({ memory: pod.applied.memory * (1 + memory), cpu: pod.applied.cpu * (1 + cpu) }), now);
    stall = 0;
  };
}

/** The 90th percentile of one sample a minute, with a half-life of a day, plus 15%. It is applied when it is off by a tenth. */
export function percentile(): Sizer {
  const history: Record<keyof Limits, { value: number; weight: number }[]> = { memory: [], cpu: [] };
  let [cpuMicros, kills, afterKill] = [0, 0, 0];

  const estimate = (resource: keyof Limits, value: number, now: number): number => {
    const samples = history[resource];
    samples.push({ value, weight: 2 ** (now / DAY) });
    samples.sort((left, right) => left.value - right.value);
    let rest = 0.9 * samples.reduce((sum, { weight }) => sum + weight, 0);
    return 1.15 * (samples.find(({ weight }) => (rest -= weight) <= 0)?.value ?? value);
  };

  return (pod, now) => {
    if (pod.oomKills > kills) {
      [kills, cpuMicros] = [pod.oomKills, 0];
      afterKill = Math.max(pod.applied.memory * 1.2, pod.applied.memory + 100 * MIB);
      pod.resize(bounded({ ...pod.spec, memory: afterKill }), now);
    }
    if (now % 60 !== 0 || !pod.cgroup) return;
    const total = pod.cgroup.sample().cpuMicros ?? 0;
    const memory = Math.max(estimate('memory', pod.cgroup.anonymous + pod.cgroup.hot, now), afterKill);
    const wanted = bounded({ memory, cpu: estimate('cpu', (total - cpuMicros) / 60_000, now) });
    cpuMicros = total;
    if (Math.abs(wanted.memory / pod.spec.memory - 1) > 0.1 || Math.abs(wanted.cpu / pod.spec.cpu - 1) > 0.1) pod.resize(wanted, now);
  };
}

/** The baselines get the same bounds as we do. */
function bounded({ memory, cpu }: Limits): Limits {
  return {
    memory: Math.floor(Math.min(Math.max(memory, DEFAULT_POLICY.memory.minBytes), MAXIMUM.memory)),
    cpu: Math.floor(Math.min(Math.max(cpu, DEFAULT_POLICY.cpu.minMillis), MAXIMUM.cpu)),
  };
}
