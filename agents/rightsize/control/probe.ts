import { Verdict } from './pressure';
import { lessonSeconds } from './timing';
import { totalOf, Usage } from './usage';
import { ContainerPolicy } from '../../../src/rightsizing/model/policy';

/** A search for the page cache that a container needs, by holding it at less and less until that hurts. */
export interface Probe {
  /** The cache that is left in place. */
  readonly keepBytes: number;

  /** The least cache that has done for a whole interval. */
  readonly provenBytes: number;

  /** Intervals in a row that hurt. */
  readonly strikes: number;

  /** Once the working set has shown, the search rests until then. */
  readonly restsUntil?: number;
}

export interface ProbeInput {
  readonly verdict: Verdict;
  readonly usage: Usage;

  /** The cache that fits under the lowest limit that other guards allow. */
  readonly freeBytes: number;
  readonly policy: ContainerPolicy;
}

/** The search after one more interval. */
export function stepProbe(probe: Probe | undefined, { verdict, usage, freeBytes, policy }: ProbeInput, now: number): Probe | undefined {
  if (probe && (verdict.refaulted || (verdict.stalled && probe.restsUntil === undefined))) return backedOff(probe, usage, policy, now);
  if (probe?.restsUntil !== undefined) return now < probe.restsUntil ? { ...probe, strikes: 0 } : undefined;
  if (verdict.refaulted || usage.cache <= freeBytes) return undefined;

  const provenBytes = Math.min(usage.cache, probe?.keepBytes ?? Infinity);
  const step = policy.memory.maxDecrease * totalOf({ ...usage, cache: provenBytes });
  return { keepBytes: Math.max(provenBytes - step, freeBytes), provenBytes, strikes: 0 };
}

function backedOff({ keepBytes, provenBytes, strikes }: Probe, usage: Usage, policy: ContainerPolicy, now: number): Probe {
  // The second interval still pays for reading back what the first lost. A third means that the working set is much larger.
  const share = [policy.headroom / 4, 0][strikes] ?? policy.memory.maxIncrease;
  const held = Math.min(keepBytes, usage.cache);
  const bytes = Math.max(provenBytes, held + share * totalOf({ ...usage, cache: held }));
  return { keepBytes: bytes, provenBytes: bytes, strikes: strikes + 1, restsUntil: now + lessonSeconds(policy) };
}
