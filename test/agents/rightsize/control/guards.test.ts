import fc from 'fast-check';
import { happen, podOf, Story, story } from './arbitrary-story';
import { qosOf, ScriptedContainer, ScriptedPod } from './scripted-pod';
import { Witness } from './witness';
import { Decision, PodObservation, Sizes } from '../../../../agents/rightsize/control';
import { MIB } from '../../../../src/kube/quantity';
import { ContainerPolicy } from '../../../../src/rightsizing/model/policy';

/** One container at one decision. */
interface Moment {
  readonly pod: ScriptedPod;
  readonly observed: PodObservation;
  readonly decision: Decision;
  readonly container: ScriptedContainer;
  readonly policy: ContainerPolicy;
  readonly witness: Witness;

  /** Its spec, if the decision is carried out. */
  readonly next: Sizes;
  readonly calm: number;

  /** Whether its mode follows a law. */
  readonly sizing: boolean;

  /** Whether the API server or the kubelet has stood in the way. */
  readonly hindered: boolean;
}

const VALUES = (['memory', 'cpu'] as const).flatMap(resource => (['request', 'limit'] as const).map(setting => ({ resource, setting })));
type Value = typeof VALUES[number];
const [, MEMORY_LIMIT, , CPU_LIMIT] = VALUES;

const UNIT = { memory: MIB, cpu: 1 };

const at = (sizes: Sizes, { resource, setting }: Value) => sizes[resource][setting]!;
const changes = ({ next, container }: Moment, value: Value) => at(next, value) !== at(container.spec, value);

// Taking back a resize that was never applied neither shrinks nor grows the container.
const shrinks = ({ next, container: { spec, applied } }: Moment, value: Value) =>
  at(next, value) < Math.min(at(spec, value), at(applied, value));
const grows = ({ next, container: { spec, applied } }: Moment, value: Value) =>
  at(next, value) > Math.max(at(spec, value), at(applied, value));

/** The limit, or else the request by more than the one unit that keeps a pod Burstable. */
const shrinksAny = (m: Moment, resource: Value['resource']) => m.sizing && VALUES.some(value => value.resource === resource
  && shrinks(m, value) && (value.setting === 'limit' || at(m.container.spec, value) - at(m.next, value) > UNIT[resource]));
const shrinksAtAll = (m: Moment) => shrinksAny(m, 'memory') || shrinksAny(m, 'cpu');
const lowersMemoryLimit = (m: Moment) => m.sizing && shrinks(m, MEMORY_LIMIT);
const getsLimitBack = (m: Moment, value: Value) =>
  m.policy.mode === 'requests' && at(m.next, value) > at(m.container.spec, value) && at(m.next, value) <= at(m.container.declared!, value);
const newLimit = ({ next }: Moment) => at(next, MEMORY_LIMIT) / MIB;

const maximum = ({ policy, container }: Moment, value: Value) =>
  (value.resource === 'memory' ? policy.memory.maxBytes : policy.cpu.maxMillis) ?? 2 * at(container.declared!, value);
const couldGrow = (m: Moment, value: Value) => m.policy.mode === 'requests-and-limits' && m.policy.resources.includes(value.resource)
  && !m.hindered && at(m.container.spec, value) < maximum(m, value);

/** Each guard gives undefined where it does not apply, and otherwise whether it holds. */
const GUARDS: Record<string, (moment: Moment) => boolean | undefined> = {
  'a memory limit stays above the peak plus headroom': m => {
    if (!lowersMemoryLimit(m)) return;
    const { anonymousPeak, unreclaimablePeak } = m.witness;
    const atNextStart = anonymousPeak + m.container.shared + m.pod.leftover.shared;
    return newLimit(m) >= Math.max(unreclaimablePeak, atNextStart) * (1 + m.policy.headroom) - 1e-6;
  },
  'a memory limit stays above all usage, the pod\'s leftovers included': m =>
    shrinks(m, MEMORY_LIMIT) ? newLimit(m) > m.container.current + m.pod.leftover.cache + m.pod.leftover.shared : undefined,
  'an unknown start-up means hold': m =>
    m.sizing && !m.witness.hasKernelPeak && !m.witness.startSeen ? !shrinks(m, MEMORY_LIMIT) : undefined,
  'missing memory data means hold': m => {
    const { hidden } = m.container;
    const blind = !m.witness.seesMemory || m.pod.hidden.includes('sample') || (m.sizing && hidden.includes('memoryStallMicros'));
    return blind ? !shrinks(m, MEMORY_LIMIT) : undefined;
  },
  'missing CPU data means hold': m =>
    m.container.hidden.some(field => ['sample', 'cpuMicros', 'cpuStallMicros'].includes(field)) ? !shrinksAny(m, 'cpu') : undefined,
  'nothing shrinks while a resize waits, or might': m =>
    m.observed.pending || m.observed.inProgress || m.container.hidden.includes('applied') ? !shrinksAtAll(m) : undefined,
  'memory pressure blocks shrinking': m =>
    m.container.stallMicros > 10_000 && m.witness.last.blind < m.pod.now - 1 ? !lowersMemoryLimit(m) : undefined,
  'CPU pressure and throttling block shrinking': m => m.pod.now - m.witness.last.cpuAtEase > 4 ? !shrinksAny(m, 'cpu') : undefined,
  'shrinking waits a calm period after a start, the agent\'s start and the last shrink': m => {
    if (!shrinksAtAll(m)) return;
    const shrunk = m.pod.writes.filter(({ reason, outcome }) => reason === 'Shrunk' && outcome === 'accepted').at(-1)?.at ?? 0;
    return m.pod.now - Math.max(shrunk, m.witness.last.restart, m.witness.last.agentRestart) >= m.calm;
  },
  'memory holds after an OOM kill': m =>
    m.container.spec.memory.limit && m.pod.now - m.witness.last.killNoticed < 10 * m.calm ? !shrinksAny(m, 'memory') : undefined,
  'a limit falls no faster than the law allows': m => {
    const values = [MEMORY_LIMIT, CPU_LIMIT].filter(value => m.sizing && shrinks(m, value));
    if (values.length === 0) return;
    return values.every(value => {
      const { maxDecrease, intervalSeconds } = m.policy[value.resource];
      return at(m.next, value) >= at(m.container.spec, value) * (1 - maxDecrease) ** (m.calm / intervalSeconds) - 1e-3;
    });
  },

  'memory grows at once near the limit': m => {
    const need = m.container.anonymous + m.container.shared;
    const near = m.witness.seesMemory && need * (1 + m.policy.headroom / 2) > m.container.limit;
    if (!near || !couldGrow(m, MEMORY_LIMIT)) return;
    return at(m.next, MEMORY_LIMIT) >= Math.min(need * (1 + m.policy.headroom) * MIB, maximum(m, MEMORY_LIMIT)) - 1e-3;
  },
  'memory grows at once after an OOM kill': m => {
    const { killNoticed, childKill } = m.witness.last;
    // A kill that the counter showed just before may be the same one.
    if (m.pod.now !== killNoticed + 1 || killNoticed - childKill < 12 || m.observed.inProgress || !couldGrow(m, MEMORY_LIMIT)) return;
    return grows(m, MEMORY_LIMIT);
  },
  'page cache alone never raises a memory limit': m => {
    if (!m.sizing || !grows(m, MEMORY_LIMIT) || m.witness.last.kill > -Infinity || m.witness.last.thrash > -Infinity) return;
    if (getsLimitBack(m, MEMORY_LIMIT)) return;
    const need = Math.max(...m.witness.needs.map(({ need }) => need), m.witness.nextStart);
    return at(m.next, MEMORY_LIMIT) <= Math.max(need * (1 + 2 * m.policy.headroom) * MIB + MIB, m.policy.memory.minBytes);
  },
  'throttling raises a CPU limit': m => {
    const { unthrottled, blind } = m.witness.last;
    if (!couldGrow(m, CPU_LIMIT) || m.observed.inProgress || m.pod.now - Math.max(unthrottled, blind) < 4) return;
    // The law needs an interval at the size that the last write set.
    return m.decision.resize !== undefined || m.pod.now - (m.pod.writes.at(-1)?.at ?? 0) < 4;
  },

  'what the policy keeps at the declared size never falls below it': m => {
    const values = VALUES.filter(value => m.sizing && m.policy.keptAtDeclared[value.resource].includes(value.setting));
    // A request may give way by one unit, to keep the pod Burstable.
    const slack = (value: Value) => value.setting === 'request' ? UNIT[value.resource] : 0;
    if (values.length === 0 || !m.decision.resize) return;
    return values.every(value => !shrinks(m, value) || at(m.next, value) >= at(m.container.declared!, value) - slack(value));
  },
  'limits move within their bounds': m => {
    const values = [MEMORY_LIMIT, CPU_LIMIT].filter(value => m.sizing && changes(m, value) && !getsLimitBack(m, value));
    if (values.length === 0) return;
    const minimum = { memory: m.policy.memory.minBytes, cpu: m.policy.cpu.minMillis };
    return values.every(value => grows(m, value)
      ? at(m.next, value) <= maximum(m, value)
      : !shrinks(m, value) || at(m.next, value) >= Math.min(minimum[value.resource], at(m.container.declared!, value)));
  },
  'the API server would accept the write': m => {
    if (!m.decision.resize) return;
    const specs = m.pod.containers.map(({ name, spec }) => m.decision.resize!.containers.find(each => each.name === name)?.sizes ?? spec);
    const valid = (value: Value) => at(m.container.spec, value) === undefined
      ? at(m.next, value) === undefined
      : Number.isInteger(at(m.next, value)) && at(m.next, value) > 0;
    return qosOf(specs) === m.pod.qos && VALUES.every(valid) && Object.values(m.next).every(({ request, limit }) => !(request! > limit!));
  },
  '1.33 never sees a lower memory limit': m =>
    m.decision.resize && !m.pod.canLowerMemoryLimit ? !(newLimit(m) < m.container.limit) : undefined,
  'only what the policy names changes': m => {
    if (!m.decision.resize && m.policy.mode !== 'recommend') return;
    return VALUES.filter(value => changes(m, value)).every(value => m.container.policy && m.policy.mode !== 'recommend'
      && m.policy.resources.includes(value.resource)
      && (m.policy.mode !== 'requests' || value.setting === 'request' || getsLimitBack(m, value)));
  },
  'only cache is reclaimed, and only where the policy allows it': m => {
    const reclaims = m.decision.reclaims.filter(({ container = m.container.name }) => container === m.container.name);
    if (reclaims.length === 0) return;
    return m.container.policy?.reclaim === true && ['requests-and-limits', 'restore'].includes(m.policy.mode)
      && reclaims.every(({ container, bytes }) => bytes > 0 && bytes <= (container ? m.container : m.pod.leftover).cache * MIB + 1);
  },
};

const UNMANAGED = { mode: 'unmanaged', resources: [] } as unknown as ContainerPolicy;

function play(told: Story, applied: Map<string, number>) {
  const pod = podOf(told);
  const witnesses = pod.containers.map(container => new Witness(pod, container));
  let hindered = false;

  pod.onDecision = (decision, observed) => pod.containers.forEach((container, index) => {
    const [policy, witness] = [container.policy ?? UNMANAGED, witnesses[index]];
    witness.sampled();
    const moment: Moment = {
      pod, observed, decision, container, policy, witness, hindered,
      next: decision.resize?.containers.find(({ name }) => name === container.name)?.sizes ?? container.spec,
      calm: Math.min(...policy.resources.map(resource => (resource === 'memory' ? 30 : 50) * policy[resource].intervalSeconds)),
      sizing: policy.mode === 'requests' || policy.mode === 'requests-and-limits',
    };
    for (const name in GUARDS) {
      const holds = GUARDS[name](moment);
      if (holds === false) throw new Error(`"${name}" is broken for ${container.name} at ${pod.now} s: ${decision.resize?.message}`);
      if (holds) applied.set(name, applied.get(name)! + 1);
    }
  });

  pod.run(1);
  for (const { event, target: index, seconds } of told.steps) {
    const target = pod.containers[index % pod.containers.length];
    const { peak } = target;
    happen(event, pod, target);
    witnesses.forEach((witness, each) => witness.saw(event, pod.containers[each] === target, peak));
    hindered ||= event.kind === 'api' || (event.kind === 'kubelet' && event.answer !== 'Error' && event.answer !== 'Applying');
    pod.run(seconds);
  }
}

test('no sequence of samples breaks a guard', () => {
  const applied = new Map(Object.keys(GUARDS).map(name => [name, 0]));
  fc.assert(fc.property(story, told => play(told, applied)), { seed: 7, unbiased: true, numRuns: Number(process.env.STORIES ?? 200) });
  // A guard that the stories hardly reach proves little.
  expect([...applied].filter(([, count]) => count < 5)).toEqual([]);
});
