import { cpuTargets, CpuHistory, NO_CPU_HISTORY, watchCpu } from './cpu';
import { memoryTargets, MemoryHistory, NO_MEMORY_HISTORY, watchMemory } from './memory';
import { ManagedContainer, PodObservation, Sizes } from './observation';
import { proposalsOf } from './proposals';
import { Proposal } from './resize';
import { Obstacle, obstacleToRestore, restoringProposal } from './restore';
import { exceeds, sameSize } from './sizes';
import { Targets } from './targets';
import { follows } from './timing';
import { Usage } from './usage';
import { boundsOf, calmSeconds, Resource } from '../../../src/rightsizing/model/policy';

export interface ContainerState {
  readonly memory: MemoryHistory;
  readonly cpu: CpuHistory;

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
  readonly obstacle?: Obstacle;
}

export interface Context {
  readonly pod: PodObservation;
  readonly leftover?: Usage;
  readonly shrunkAt: number;
  readonly now: number;
}

export function assess(previous: ContainerState | undefined, container: ManagedContainer, context: Context): Assessment {
  const { pod, leftover, shrunkAt, now } = context;
  const { policy } = container;
  const calm = calmSeconds(policy);
  const before = noteChanges(previous, container, now);
  const watched = now - before.watchedSince;

  const managesMemory = policy.resources.includes('memory');
  const mayReclaim = policy.reclaim && managesMemory && policy.mode === 'requests-and-limits' && watched >= calm
    && pod.canLowerMemoryLimit && leftover !== undefined && container.spec.memory.limit !== undefined
    && boundsOf(policy, 'memory', container.declared?.memory.limit).max !== undefined;
  const state = {
    ...before,
    memory: watchMemory(before.memory, container, { sample: pod.sample, leftover, mayReclaim }, now),
    cpu: watchCpu(before.cpu, container, now),
  };
  const targets = { memory: memoryTargets(state.memory, container, leftover, now), cpu: cpuTargets(state.cpu, container, now) };

  const obstacle = policy.mode === 'restore' && managesMemory
    ? obstacleToRestore(state.memory, container, { pod, leftover, watchedEnough: watched >= calm })
    : undefined;
  const proposals = policy.resources.flatMap(resource => {
    const subject = { pod, container, resource, targets: targets[resource] };
    if (policy.mode === 'restore') return restoringProposal(subject, resource === 'memory' && obstacle !== undefined) ?? [];
    const mayShrink = Math.min(watched, now - shrunkAt, now - state.grownAt[resource]) >= calm;
    return proposalsOf(subject, mayShrink);
  });
  return { container, state, targets, proposals, mayReclaim, obstacle };
}

/** Takes note of restarts, and of resizes by anyone. The laws' steps were relative to the old size, so they start again. */
function noteChanges(previous: ContainerState | undefined, container: ManagedContainer, now: number): ContainerState {
  const { spec, restartCount, startedAt } = container;
  const present = { spec, restartCount, seenAt: now, appliedMemoryLimit: container.applied?.memory.limit };
  if (!previous) {
    return { ...present, memory: NO_MEMORY_HISTORY, cpu: NO_CPU_HISTORY, watchedSince: now, grownAt: { memory: now, cpu: now } };
  }

  const { memory, cpu } = previous;
  const continues = restartCount === previous.restartCount && startedAt !== undefined && follows(previous.seenAt, now);
  const memoryResized = spec.memory.limit !== previous.spec.memory.limit || present.appliedMemoryLimit !== previous.appliedMemoryLimit;
  const grownAt = (resource: Resource): number => exceeds(spec[resource], previous.spec[resource]) ? now : previous.grownAt[resource];
  return {
    ...present,
    memory: memoryResized ? { ...memory, pressure: { ...memory.pressure, factor: 1 } } : memory,
    cpu: sameSize(spec.cpu, previous.spec.cpu) ? cpu : { ...cpu, factor: 1 },
    watchedSince: continues ? previous.watchedSince : now,
    grownAt: { memory: grownAt('memory'), cpu: grownAt('cpu') },
  };
}
