import { CpuHistory, cpuLimitTarget, NO_CPU_HISTORY, watchCpu } from './cpu';
import { peakOf, Use } from './history';
import { MemoryHistory, memoryLimitTarget, NO_MEMORY_HISTORY, recentKill, watchMemory } from './memory';
import { ManagedContainer, PodObservation, Sizes } from './observation';
import { proposalsOf } from './proposals';
import { CpuMinutes, cpuNeed, NO_MINUTES, requestTarget, watchMinutes } from './requests';
import { Proposal } from './resize';
import { RestoreBlock, obstacleToRestore, restoringProposal } from './restore';
import { exceeds, sameSize } from './sizes';
import { Targets } from './targets';
import { follows, smallestFactor } from './timing';
import { Usage, workingSetOf } from './usage';
import { boundsOf, calmSeconds, lowersLimit, Resource } from '../../../src/rightsizing/model/policy';

export interface ContainerState {
  readonly memory: MemoryHistory;
  readonly cpu: CpuHistory;
  readonly minutes: CpuMinutes;

  /** Since when the present run has been watched without a gap. */
  readonly watchedSince: number;
  readonly seenAt: number;
  readonly grownAt: Readonly<Record<Resource, number>>;
  readonly restartCount: number;
  readonly spec: Sizes;
  readonly appliedMemoryLimit?: number;
}

/** One container after one more sample. */
export interface Assessment {
  readonly container: ManagedContainer;
  readonly state: ContainerState;
  readonly targets: Readonly<Record<Resource, Targets>>;
  readonly proposals: readonly Proposal[];
  readonly mayReclaim: boolean;
  readonly obstacle?: RestoreBlock;

  /** What to add to its workload's history. */
  readonly use?: Use;
}

export interface Context {
  readonly pod: PodObservation;
  readonly leftover?: Usage;
  readonly shrunkAt: number;
  readonly wasInfeasible: boolean;
  readonly now: number;
}

export function assess(previous: ContainerState | undefined, container: ManagedContainer, context: Context): Assessment {
  const { pod, leftover, shrunkAt, wasInfeasible, now } = context;
  const { policy } = container;
  const calm = calmSeconds(policy);
  const before = noteChanges(previous, container, now);
  const watched = now - before.watchedSince;

  const mayReclaim = policy.reclaim && lowersLimit(policy, 'memory') && watched >= calm && !wasInfeasible
    && pod.canLowerMemoryLimit && leftover !== undefined && container.spec.memory.limit !== undefined
    && boundsOf(policy, 'memory', container.declared?.memory.limit).max !== undefined;
  const state = {
    ...before,
    memory: watchMemory(before.memory, container, { sample: pod.sample, leftover, mayReclaim }, now),
    cpu: watchCpu(before.cpu, container, now),
    minutes: watchMinutes(before.minutes, container, now),
  };
  const { targets, use } = targetsOf(state, container, context);

  const obstacle = policy.mode === 'restore' && policy.resources.includes('memory')
    ? obstacleToRestore(state.memory, container, { pod, leftover, watchedEnough: watched >= calm })
    : undefined;
  const proposals = policy.resources.flatMap(resource => {
    const subject = { pod, container, resource, targets: targets[resource] };
    if (policy.mode === 'restore') return restoringProposal(subject, resource === 'memory' && obstacle !== undefined) ?? [];
    const mayShrink = !wasInfeasible && Math.min(watched, now - shrunkAt, now - state.grownAt[resource]) >= calm;
    return proposalsOf(subject, { mayShrink, mayPassDeclared: !wasInfeasible });
  });
  return { container, state, targets, proposals, mayReclaim, obstacle, use };
}

function targetsOf(state: ContainerState, container: ManagedContainer, { leftover, now }: Context): Pick<Assessment, 'targets' | 'use'> {
  const { policy, sample, history } = container;
  const kill = recentKill(state.memory, policy, now);
  const workingSet = workingSetOf(sample);
  // A kill shows a need that no sample does.
  const use = workingSet === undefined ? undefined : { memory: Math.max(workingSet, kill?.limit ?? 0), cpu: state.minutes.hourMean ?? 0 };
  const request = (resource: Resource, need: number | undefined, factor: number): Targets['request'] =>
    requestTarget(container, { resource, need, factor, secondsSinceGrowth: now - state.grownAt[resource] });
  const memory = {
    // A request causes no pressure, so the law would always take its full step.
    request: request('memory', use && peakOf([use, ...history.days]).memory, kill ? 1 : smallestFactor(policy, policy.memory)),
    limit: memoryLimitTarget(state.memory, container, leftover, kill),
  };
  const cpu = {
    request: request('cpu', cpuNeed(state.minutes, history), state.cpu.factor),
    limit: cpuLimitTarget(state.cpu, container, now),
  };
  return { targets: { memory, cpu }, use };
}

/** Takes note of restarts, and of resizes by anyone. The laws' steps were relative to the old size, so they start again. */
function noteChanges(previous: ContainerState | undefined, container: ManagedContainer, now: number): ContainerState {
  const { spec, restartCount, startedAt } = container;
  const appliedMemoryLimit = container.applied?.memory.limit;
  const { memory = NO_MEMORY_HISTORY, cpu = NO_CPU_HISTORY, minutes = NO_MINUTES, spec: before = spec } = previous ?? {};
  const continues = previous?.restartCount === restartCount && startedAt !== undefined && follows(previous.seenAt, now);
  const memoryResized = spec.memory.limit !== before.memory.limit || appliedMemoryLimit !== previous?.appliedMemoryLimit;
  const grownAt = (resource: Resource): number => !previous || exceeds(spec[resource], before[resource]) ? now : previous.grownAt[resource];
  return {
    spec,
    restartCount,
    appliedMemoryLimit,
    seenAt: now,
    memory: memoryResized ? { ...memory, pressure: { ...memory.pressure, factor: 1 } } : memory,
    cpu: sameSize(spec.cpu, before.cpu) ? cpu : { ...cpu, factor: 1 },
    minutes,
    watchedSince: continues ? previous.watchedSince : now,
    grownAt: { memory: grownAt('memory'), cpu: grownAt('cpu') },
  };
}
