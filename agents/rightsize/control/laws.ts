import { CpuPolicy, MemoryPolicy } from '../../../src/rightsizing/model/policy';

/** The pressure law: the fraction by which to change a memory limit, given the stall time of one interval. */
export function memoryChange(stallMicros: number, policy: MemoryPolicy): number {
  const { targetPressureMicros: target, maxIncrease, maxDecrease, increaseCoefficient, decreaseCoefficient } = policy;
  if (stallMicros > target) return maxIncrease * Math.min(1, (stallMicros / target / increaseCoefficient) ** 2);
  return -maxDecrease * Math.min(1, (target / stallMicros / decreaseCoefficient) ** 2);
}

/** How far average use is above the target, as a fraction of the target. */
export function cpuError(usedMillis: number, sizeMillis: number, policy: CpuPolicy): number {
  return usedMillis / policy.targetAverage / sizeMillis - 1;
}

/** The average law: the fraction by which to change a CPU size, given the average use of one interval. */
export function cpuChange(usedMillis: number, sizeMillis: number, policy: CpuPolicy): number {
  const error = cpuError(usedMillis, sizeMillis, policy);
  return error > 0 ? Math.min(error + (policy.coefficient * error) ** 2, policy.maxIncrease) : Math.max(error, -policy.maxDecrease);
}
