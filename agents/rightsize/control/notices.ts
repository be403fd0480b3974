import { Assessment } from './container';
import { Notice } from './decision';
import { PodObservation } from './observation';
import { isTied, settingsOf, showRounded } from './sizes';
import { boundsOf, lowersLimit } from '../../../src/rightsizing/model/policy';

/** Everything that is worth an Event and true now. */
export function* noticesOf(assessments: readonly Assessment[], pod: PodObservation, wasInfeasible: boolean): Generator<Notice> {
  for (const assessment of assessments) {
    const container = assessment.container.name;
    for (const [type, reason, message] of containerNotices(assessment, pod)) {
      yield { type, reason, container, message: `${container}: ${message}` };
    }
  }
  if (assessments.every(({ container }) => container.policy.mode === 'recommend')) return;
  if (pod.pending === 'Deferred') {
    yield { type: 'Warning', reason: 'ResizeDeferred', message: 'the node has no room for the new size now; the kubelet will retry' };
  }
  if (wasInfeasible) {
    const message = 'the node cannot apply the new size, as with swap, a static CPU or memory manager, or a size beyond its capacity; '
      + 'the resize is withdrawn, and not tried again';
    yield { type: 'Warning', reason: 'ResizeInfeasible', message };
  }
  if (pod.inProgress === 'Error') {
    yield { type: 'Normal', reason: 'ResizeStuck', message: 'the kubelet could not apply the new size, and will retry' };
  }
}

type Line = [Notice['type'], reason: string, message: string];

function* containerNotices(assessment: Assessment, pod: PodObservation): Generator<Line> {
  const { container, state, targets, obstacle } = assessment;
  const { policy, spec, declared, sample } = container;
  const { mode, resources } = policy;
  if (mode === 'recommend') return;
  if (mode === 'requests' && pod.qos === 'Guaranteed') {
    yield ['Warning', 'GuaranteedPod', 'a Guaranteed pod\'s requests cannot change alone; manage its requests and limits'];
    return;
  }
  if (crashLoopsFromShrinking(assessment, pod)) {
    yield ['Warning', 'CrashLoopAfterShrink', 'it is OOM-killed at every start since its memory limit was lowered, and resizing '
      + 'cannot rescue it; delete the pod, so that it is recreated at its declared size'];
  }
  if (obstacle?.why && !(obstacle.cacheBytes && policy.reclaim)) {
    yield ['Warning', 'RestoreBlocked', `its memory limit stays raised, because ${obstacle.why}; recreate the pod to reset it`];
  }

  const unbounded = resources.filter(resource => (mode === 'restore' || boundsOf(policy, resource, undefined).max === undefined)
    && settingsOf(mode).some(setting => spec[resource][setting] && declared?.[resource][setting] === undefined));
  if (unbounded.length > 0) {
    const fix = mode === 'restore' ? 'recreate the pod to reset it' : 'declare it, or set a maximum in the policy';
    yield ['Warning', 'DeclaredSizeUnknown', `no template declares its ${unbounded.join(' or ')}, which stays as it is; ${fix}`];
  }
  if (mode === 'restore') return;

  if (sample?.currentBytes !== undefined && sample.memoryStallMicros === undefined) {
    yield ['Warning', 'PressureUnknown', 'the kernel reports no pressure, so its limits and CPU request do not shrink; boot with psi=1'];
  }
  const kept = resources.filter(resource => policy.keptAtDeclared[resource].length === 1 && isTied(pod, container, resource));
  if (kept.length > 0) {
    yield ['Normal', 'LimitKept', `its request of ${kept.join(' and ')} equals its limit, so neither falls below the declared size; `
      + 'set min in the policy to allow that'];
  }
  if (resources.includes('memory') && policy.keptAtDeclared.memory.includes('request')) {
    yield ['Normal', 'FixedHeap', 'its runtime sizes its heap once, so its memory does not fall below the declared size'];
  }
  const { limit } = spec.memory;
  if (mode === 'requests' || !resources.includes('memory') || limit === undefined) return;

  if (lowersLimit(policy, 'memory')) {
    if (state.memory.peaks.last && !state.memory.peaks.complete) {
      yield ['Normal', 'StartUpUnknown', 'its start-up was not seen and the kernel records no peak, so its memory limit does not shrink'];
    }
    if (!pod.canLowerMemoryLimit) yield ['Normal', 'MemoryLimitKept', 'Kubernetes 1.33 cannot lower a memory limit, so it only grows'];
  }
  const { raise } = targets.memory.limit;
  if (raise && limit >= (boundsOf(policy, 'memory', declared?.memory.limit).max ?? Infinity)) {
    yield ['Warning', 'AtMaximum', `${raise.why}, but ${showRounded('memory', limit)} is its maximum; raise that, or the declared size`];
  }
}

function crashLoopsFromShrinking({ state: { memory: { kills } } }: Assessment, pod: PodObservation): boolean {
  if (kills.inARow < 2) return false;
  // The status of such a pod may report a raised limit while its cgroup keeps the low one.
  const declared = pod.containers.filter(container => !container.runsToCompletion)
    .reduce((sum, container) => sum + ((container.declared ?? container.spec).memory.limit ?? 0), 0);
  return kills.whileLowered || (pod.sample?.limitBytes ?? Infinity) < declared * 0.99;
}
