import { PodObservation, Sample } from './observation';

/** A cgroup's memory, split by whether the kernel can take it back without swap. */
export interface Usage {
  readonly cache: number;
  readonly unreclaimable: number;
}

export function usageOf(sample: Sample | undefined): Usage | undefined {
  const { currentBytes, activeFileBytes, inactiveFileBytes, reclaimableSlabBytes = 0 } = sample ?? {};
  if (currentBytes === undefined || activeFileBytes === undefined || inactiveFileBytes === undefined) return undefined;
  // Subtracting counts whatever a later kernel adds as unreclaimable. Shared and locked pages are not on the file lists.
  const cache = Math.min(activeFileBytes + inactiveFileBytes + reclaimableSlabBytes, currentBytes);
  return { cache, unreclaimable: currentBytes - cache };
}

/** What the kubelet counts when it evicts. */
export function workingSetOf(sample: Sample | undefined): number | undefined {
  const usage = usageOf(sample);
  return usage && totalOf(usage) - (sample?.inactiveFileBytes ?? 0);
}

/** What the pod's cgroup holds beyond its containers: the pages of ended runs, which still count against the sum of the limits. */
export function leftoverOf(pod: PodObservation): Usage | undefined {
  const whole = usageOf(pod.sample);
  if (!whole) return undefined;
  let { cache, unreclaimable } = whole;
  for (const container of pod.containers) {
    if (container.runsToCompletion) continue;
    const usage = usageOf(container.sample);
    if (!usage) return undefined;
    cache -= usage.cache;
    unreclaimable -= usage.unreclaimable;
  }
  return { cache: Math.max(cache, 0), unreclaimable: Math.max(unreclaimable, 0) };
}

export function totalOf({ cache, unreclaimable }: Usage): number {
  return cache + unreclaimable;
}
