import { MIB } from '../../kube/quantity';

export const MODES = ['recommend', 'requests', 'requests-and-limits', 'restore'] as const;
export type Mode = typeof MODES[number];

/** Whether a policy moves pods away from their declared size, which recommending and restoring never do. */
export function resizes({ mode }: { readonly mode: Mode }): boolean {
  return mode === 'requests' || mode === 'requests-and-limits';
}

export const RESOURCES = ['memory', 'cpu'] as const;
export type Resource = typeof RESOURCES[number];

export const SETTINGS = ['limit', 'request'] as const;
export type Setting = typeof SETTINGS[number];

/** The pressure law's settings. Increases and decreases are fractions of the size, for each interval. */
export interface MemoryPolicy {
  readonly minBytes: number;

  /** Unset means twice the declared size. */
  readonly maxBytes?: number;

  /** The stall time to tolerate in one interval. */
  readonly targetPressureMicros: number;
  readonly intervalSeconds: number;
  readonly maxIncrease: number;
  readonly maxDecrease: number;

  /** The full increase is reached at this many times the target pressure. */
  readonly increaseCoefficient: number;

  /** The full decrease is reached at the target pressure divided by this. */
  readonly decreaseCoefficient: number;
}

/** The average law's settings. Increases and decreases are fractions of the size, for each interval. */
export interface CpuPolicy {
  readonly minMillis: number;

  /** Unset means twice the declared size. */
  readonly maxMillis?: number;

  /** The share of its size that a container should use. */
  readonly targetAverage: number;
  readonly intervalSeconds: number;
  readonly maxIncrease: number;
  readonly maxDecrease: number;

  /** How sharply the increase grows with use above the target. */
  readonly coefficient: number;
}

/** How one container is sized, with overrides and defaults applied. */
export interface ContainerPolicy {
  readonly mode: Mode;

  /** What may be resized. */
  readonly resources: readonly Resource[];

  /** What never falls below the declared size: a limit whose `min` the user did not write, and the memory of a fixed heap. */
  readonly keptAtDeclared: Readonly<Record<Resource, readonly Setting[]>>;

  /** The memory that a limit keeps free above the peak, as a fraction of it. */
  readonly headroom: number;

  /** A request is its resource's peak times this. */
  readonly requestMargin: Readonly<Record<Resource, number>>;

  /** How long a workload must have been watched before a request falls, and before a size is recommended. */
  readonly minHistorySeconds: { readonly resizing: number; readonly recommending: number };

  /** Whether to push out cold page cache through `memory.reclaim`. */
  readonly reclaim: boolean;
  readonly memory: MemoryPolicy;
  readonly cpu: CpuPolicy;
}

export const DAY_SECONDS = 86_400;

/** The laws' defaults are kondense's, but for the maximum. There is no default mode. */
export const DEFAULT_POLICY: Omit<ContainerPolicy, 'mode'> = {
  resources: RESOURCES,
  keptAtDeclared: { memory: ['limit'], cpu: ['limit'] },
  headroom: 0.25,
  requestMargin: { memory: 1.15, cpu: 1.1 },
  // A resized request rises again when it must. One that is copied into git has to last, so it needs the week's pattern.
  minHistorySeconds: { resizing: DAY_SECONDS, recommending: 6 * DAY_SECONDS },
  reclaim: false,
  memory: {
    minBytes: 50e6,
    targetPressureMicros: 10_000,
    intervalSeconds: 10,
    maxIncrease: 0.5,
    maxDecrease: 0.02,
    increaseCoefficient: 20,
    decreaseCoefficient: 10,
  },
  cpu: { minMillis: 80, targetAverage: 0.8, intervalSeconds: 6, maxIncrease: 0.5, maxDecrease: 0.1, coefficient: 6 },
};

/** The values that a setting accepts, both ends included. */
export interface Range {
  readonly min: number;
  readonly max: number;
  readonly whole?: boolean;
}

// Runtimes refuse to start a container in less than 6Mi, and the kernel's smallest CPU quota is 10m.
const BYTES: Range = { min: 6 * MIB, max: 2 ** 50, whole: true };
const MILLIS: Range = { min: 10, max: 10_000_000, whole: true };
const INTERVAL: Range = { min: 1, max: 3600, whole: true };
const INCREASE: Range = { min: 0.01, max: 10 };
const DECREASE: Range = { min: 0.001, max: 0.99 };
const COEFFICIENT: Range = { min: 0.01, max: 1000 };

export const HEADROOM_RANGE: Range = { min: 0.05, max: 10 };
export const HISTORY_RANGE: Range = { min: 300, max: 7 * DAY_SECONDS, whole: true };

export const MEMORY_RANGES: Readonly<Record<keyof MemoryPolicy, Range>> = {
  minBytes: BYTES,
  maxBytes: BYTES,
  targetPressureMicros: { min: 1, max: 3600e6, whole: true },
  intervalSeconds: INTERVAL,
  maxIncrease: INCREASE,
  maxDecrease: DECREASE,
  increaseCoefficient: COEFFICIENT,
  decreaseCoefficient: COEFFICIENT,
};

export const CPU_RANGES: Readonly<Record<keyof CpuPolicy, Range>> = {
  minMillis: MILLIS,
  maxMillis: MILLIS,
  targetAverage: { min: 0.1, max: 1 },
  intervalSeconds: INTERVAL,
  maxIncrease: INCREASE,
  maxDecrease: DECREASE,
  coefficient: { min: 0, max: 1000 },
};

export function inRange(value: unknown, { min, max, whole }: Range): value is number {
  return typeof value === 'number' && value >= min && value <= max && (!whole || Number.isInteger(value));
}

/** The bounds of a request or limit, in bytes or millicores. There is no maximum if neither it nor the declared size is known. */
export function boundsOf(policy: ContainerPolicy, resource: Resource, declared: number | undefined): { min: number; max?: number } {
  const [min, max] = resource === 'memory'
    ? [policy.memory.minBytes, policy.memory.maxBytes]
    : [policy.cpu.minMillis, policy.cpu.maxMillis];
  return { min, max: max ?? (declared === undefined ? undefined : 2 * declared) };
}

/** Whether a limit may go below the declared one. That frees nothing unless the request equals it, and can kill or throttle. */
export function lowersLimit({ mode, resources, keptAtDeclared }: ContainerPolicy, resource: Resource): boolean {
  return mode === 'requests-and-limits' && resources.includes(resource) && !keptAtDeclared[resource].includes('limit');
}

/**
 * How long a container is watched before it shrinks, and the least time between two shrinks: five minutes by default.
 *
 * The other waits of limits derive from it, so shorter intervals speed up all of them.
 */
export function calmSeconds({ resources, memory, cpu }: ContainerPolicy): number {
  const periods = { memory: 30 * memory.intervalSeconds, cpu: 50 * cpu.intervalSeconds };
  return Math.min(...resources.map(resource => periods[resource]));
}
