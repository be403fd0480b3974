import { ContainerSize, Recommendation } from '../../rightsizing/model/recommendation';

/** The requests of one resource, over all running pods. What is freed is net of what is raised, and may be negative. */
export interface Balance {
  readonly current: number;
  readonly recommended: number;
  readonly freed: number;
  readonly freedPercent: number;
  readonly raised: number;

  /** What Guaranteed pods would free besides, as Burstable ones. */
  readonly freedIfBurstable: number;
}

export type Total = Record<'cpuCores' | 'memoryBytes', Balance>;

export function totalOf(recommendations: readonly Recommendation[]): Total {
  return { cpuCores: balanceOf(recommendations, 'cpuCores'), memoryBytes: balanceOf(recommendations, 'memoryBytes') };
}

function balanceOf(recommendations: readonly Recommendation[], request: keyof ContainerSize): Balance {
  const sum = (amountOf: (recommendation: Recommendation) => number): number =>
    Math.round(recommendations.reduce((total, each) => total + each.replicas * amountOf(each), 0) * 1000) / 1000;
  const excess = (size: ContainerSize, other: ContainerSize): number => (size[request] ?? 0) - (other[request] ?? 0);
  const current = sum(each => each.current[request] ?? 0);
  const freed = sum(each => excess(each.current, each.recommended));
  return {
    current,
    recommended: sum(each => each.recommended[request] ?? 0),
    freed,
    freedPercent: current && 100 * freed / current,
    raised: sum(each => Math.max(excess(each.recommended, each.current), 0)),
    freedIfBurstable: sum(({ recommended, ifBurstable = recommended }) => Math.max(excess(recommended, ifBurstable), 0)),
  };
}
