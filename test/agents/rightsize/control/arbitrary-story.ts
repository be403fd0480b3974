import fc from 'fast-check';
import { policyOf, ScriptedContainer, ScriptedPod, sizes, zeroCounters } from './scripted-pod';
import { NEW_POD } from '../../../../agents/rightsize/control';
import { MIB } from '../../../../src/kube/quantity';
import { MODES, Setting } from '../../../../src/rightsizing/model/policy';

const oneOf = fc.constantFrom;
const percent = (min: number, max: number) => fc.integer({ min, max }).map(value => value / 100);
const rarely = oneOf(false, false, false, false, true);

// Intervals are short, so that a story of a few minutes holds several calm periods.
const policy = fc.record({
  resources: oneOf<('memory' | 'cpu')[][]>(['memory', 'cpu'], ['memory', 'cpu'], ['memory', 'cpu'], ['memory'], ['cpu']),
  headroom: percent(5, 60),
  reclaim: fc.boolean(),
  keptAtDeclared: fc.record({
    memory: oneOf<Setting[][]>([], [], [], ['limit'], ['limit', 'request']),
    cpu: oneOf<Setting[][]>([], ['limit']),
  }),
  memory: fc.record({
    minBytes: oneOf(6 * MIB, 50e6, 300 * MIB),
    maxBytes: oneOf(undefined, undefined, 700e6, 3000 * MIB),
    intervalSeconds: oneOf(1, 1, 2),
    maxIncrease: oneOf(0.01, 0.5, 3),
    maxDecrease: oneOf(0.02, 0.2, 0.9),
  }),
  cpu: fc.record({
    minMillis: oneOf(10, 80, 400),
    maxMillis: oneOf(undefined, undefined, 900),
    targetAverage: percent(50, 100),
    intervalSeconds: oneOf(1, 2),
    maxDecrease: oneOf(0.01, 0.1, 0.9),
  }),
});

const size = oneOf<(number | (number | undefined)[])[]>(1000, 600, [400, 1000], [999, 1000], [500], []);
const container = fc.record({ policy, excluded: rarely, memory: size, cpu: size, startUp: percent(0, 80) });

const HIDEABLE = ['sample', 'applied', 'currentBytes', 'activeFileBytes', 'memoryStallMicros', 'cpuMicros', 'cpuStallMicros'] as const;
const MISHAPS = ['restart', 'oom', 'childOom', 'agentRestart', 'counterReset', 'gap', 'hidePod'] as const;

const event = fc.oneof(
  { weight: 5, arbitrary: fc.record({ kind: oneOf('anonymous', 'spike', 'cache', 'cpu'), share: percent(0, 100) }) },
  { weight: 2, arbitrary: fc.record({ kind: oneOf('shared', 'hot', 'throttled', 'cpuStall', 'stall', 'thrash'), share: percent(5, 50) }) },
  { weight: 2, arbitrary: fc.record({ kind: oneOf(...MISHAPS), share: percent(0, 80) }) },
  fc.record({ kind: oneOf('anonymous'), share: percent(85, 100) }),
  fc.record({ kind: oneOf('recover') }),
  { weight: 2, arbitrary: fc.oneof(
    fc.record({ kind: oneOf('hide'), field: oneOf(...HIDEABLE) }),
    fc.record({ kind: oneOf('kubelet'), answer: oneOf('Applying', 'Error', 'Deferred', 'Infeasible') }),
    fc.record({ kind: oneOf('api'), answer: oneOf('refused', 'conflict', 'failed', 'dropped') }),
    fc.record({ kind: oneOf('mode'), mode: oneOf(...MODES) }),
  ) },
);

/** A pod, and what happens to it. */
export const story = fc.record({
  mode: oneOf(...MODES, 'requests-and-limits', 'requests-and-limits', 'requests-and-limits', 'requests-and-limits'),
  guaranteed: fc.boolean(),
  containers: fc.array(container, { minLength: 1, maxLength: 2 }),
  oldKernel: rarely,
  oldCluster: rarely,
  startedLongAgo: fc.boolean(),
  steps: fc.array(fc.record({ event, target: fc.nat(1), seconds: oneOf(1, 2, 5, 12, 35) }), { minLength: 6, maxLength: 20, size: 'max' }),
});

export type Story = typeof story extends fc.Arbitrary<infer T> ? T : never;
export type Event = Story['steps'][number]['event'];

export function podOf({ mode, guaranteed, containers, oldKernel, oldCluster, startedLongAgo }: Story): ScriptedPod {
  const pod = new ScriptedPod(...containers.map(({ policy, excluded, memory, cpu, startUp }, index) => ({
    name: `c${index}`,
    policy: excluded ? undefined : policyOf({ ...policy, mode }),
    declared: guaranteed ? sizes(1000, 1000) : sizes(memory, cpu),
    peak: startUp * 600,
    startedAt: startedLongAgo ? -1000 : 0,
    hidden: oldKernel ? ['peakBytes' as const] : [],
  })));
  pod.peak = Math.max(...pod.containers.map(({ peak }) => peak));
  pod.hidden = oldKernel ? ['peakBytes'] : [];
  pod.canLowerMemoryLimit = !oldCluster;
  return pod;
}

/** Memory is a share of what is free under the applied limit, so that stories keep coming close to it. */
export function happen(event: Event, pod: ScriptedPod, target: ScriptedContainer): void {
  const limit = (target.applied.memory.limit ?? 1000 * MIB) / MIB;
  const share = 'share' in event ? event.share : 0;
  const fill = (own: number) => Math.max(Math.floor((limit - target.current + own) * share), 0);
  const kernelHides = <T>(hidden: T[]) => hidden.filter(field => field === 'peakBytes');
  switch (event.kind) {
    case 'anonymous': case 'shared': case 'cache':
      target[event.kind] = fill(target[event.kind]);
      return;
    case 'spike':
      return pod.spike(target, fill(target.anonymous));
    case 'restart': case 'oom':
      pod.restart(target, event.kind === 'oom');
      return pod.spike(target, fill(target.anonymous));
    case 'recover':
      for (const each of pod.containers) {
        Object.assign(each, { throttled: 0, cpuStall: 0, stallMicros: 0, refaults: 0, hidden: kernelHides(each.hidden) });
      }
      Object.assign(pod, { kubelet: 'applies', api: () => 'accepted', hidden: kernelHides(pod.hidden) });
      return;
    case 'mode':
      for (const each of pod.containers) each.policy &&= { ...each.policy, mode: event.mode };
      return;
    case 'hot':
      target.hot = Math.floor(target.cache * share);
      return;
    case 'cpu':
      target.cpu = Math.floor(share * (target.applied.cpu.limit ?? 1000));
      return;
    case 'throttled': case 'cpuStall':
      target[event.kind] = share;
      return;
    case 'stall':
      target.stallMicros = share * 1e6;
      return;
    case 'thrash':
      Object.assign(target, { stallMicros: share * 1e6, refaults: 10_000, cache: target.cache + limit * 0.3 });
      return;
    case 'childOom':
      target.counters.oomKills++;
      return;
    case 'agentRestart':
      pod.state = NEW_POD;
      return;
    case 'counterReset':
      target.counters = { ...zeroCounters(), oomKills: target.counters.oomKills };
      return;
    case 'gap':
      pod.now += 30;
      return;
    case 'hidePod':
      pod.hidden.push('sample');
      return;
    case 'hide':
      target.hidden.push(event.field);
      return;
    case 'kubelet':
      pod.kubelet = event.answer;
      return;
    case 'api':
      pod.api = () => event.answer;
  }
}
