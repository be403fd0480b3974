import { History, peakOf, watchedSecondsOf } from './history';
import { ManagedContainer, Sizes } from './observation';
import { roundUp, showRounded } from './sizes';
import { Target } from './targets';
import { intervalEnded } from './timing';
import { MIB } from '../../../src/kube/quantity';
import { boundsOf, ContainerPolicy, Resource } from '../../../src/rightsizing/model/policy';
import { Size } from '../../../src/rightsizing/model/qos';

/** Small containers vary by more than any share of their peak. */
const PADDING = { memory: 64 * MIB, cpu: 20 };

/** A request rises when it is this far short, and falls when it is that far over. The gap between the two is what keeps writes rare. */
const RISE_BAND = 0.03;
const FALL_BAND = 0.1;

/** CPU that is short only slows a container until the next minute's write, so its request can follow the time of day. */
const CPU_MINUTES = 120;

/** A start-up alone must not pass for a busy hour. */
const FEWEST_MINUTES_OF_AN_HOUR = 5;

/** A container's CPU use in its latest whole minutes, in millicores. */
export interface CpuMinutes {
  readonly means: readonly number[];
  readonly busiest?: number;
  readonly hourMean?: number;
  readonly start?: { readonly at: number; readonly run: number; readonly micros: number };
}

export const NO_MINUTES: CpuMinutes = { means: [] };

export function watchMinutes(minutes: CpuMinutes, { sample, restartCount: run }: ManagedContainer, now: number): CpuMinutes {
  const micros = sample?.cpuMicros;
  if (micros === undefined) return minutes;
  const { start } = minutes;
  const next = { at: now, run, micros };
  if (start?.run !== run || micros < start.micros || now < start.at || now - start.at > 120) return { ...minutes, start: next };
  if (!intervalEnded(start.at, now, 60)) return minutes;

  const means = [...minutes.means, (micros - start.micros) / (now - start.at) / 1000].slice(-CPU_MINUTES);
  const hour = means.slice(-60);
  const hourMean = hour.length < FEWEST_MINUTES_OF_AN_HOUR ? undefined : hour.reduce((sum, mean) => sum + mean) / hour.length;
  return { means, busiest: Math.max(...means), hourMean, start: next };
}

/** What a request must cover: the busiest recent minute. A young pod, or one that a new agent meets, goes by its workload's week too. */
export function cpuNeed({ means, busiest }: CpuMinutes, history: History): number | undefined {
  return busiest === undefined ? undefined : Math.max(busiest, means.length < CPU_MINUTES ? peakOf(history.days).cpu : 0);
}

export interface Demand {
  readonly resource: Resource;

  /** The peak to cover, if it is known. */
  readonly need?: number;

  /** The share of its size that the request may fall to in one write. */
  readonly factor: number;
  readonly secondsSinceGrowth: number;
}

export function requestTarget(container: ManagedContainer, { resource, need, factor, secondsSinceGrowth }: Demand): Target {
  const { policy, spec, declared, history } = container;
  const { request } = spec[resource];
  if (need === undefined || !request) return {};
  const settle = requestFor(need, resource, policy, declared?.[resource].request);
  // Memory that climbs would otherwise be followed second by second.
  if (settle > request * (1 + RISE_BAND) && (need > request || secondsSinceGrowth >= 60)) {
    return { settle, raise: { to: settle, why: `its use has reached ${showRounded(resource, Math.round(need))}` } };
  }
  const mayFall = settle < request * (1 - FALL_BAND) && watchedSecondsOf(history) >= policy.minHistorySeconds.resizing;
  return mayFall ? { settle, lower: Math.max(settle, request * factor) } : { settle };
}

/** Sizes to declare and leave: they cover the week's memory peak and busiest hour, and lower no limit. None while history is short. */
export function recommendedSizes(history: History, policy: ContainerPolicy, declared: Sizes): Sizes | undefined {
  if (watchedSecondsOf(history) < policy.minHistorySeconds.recommending) return undefined;
  const peak = peakOf(history.days);
  const sizeOf = (resource: Resource): Size => {
    const { request: asked = 0, limit } = declared[resource];
    if (!policy.resources.includes(resource)) return {};
    const { min } = boundsOf(policy, resource, asked);
    const least = policy.keptAtDeclared[resource].includes('request') ? asked : Math.min(min, asked);
    const request = roundUp(resource, Math.max(requestFor(peak[resource], resource, policy, asked), least));
    return { request, limit: limit && Math.max(limit, request) };
  };
  return { memory: sizeOf('memory'), cpu: sizeOf('cpu') };
}

/** The padding never takes a request past the declared one. */
function requestFor(need: number, resource: Resource, policy: ContainerPolicy, declared: number = 0): number {
  const amount = need * policy.requestMargin[resource];
  return Math.max(amount, Math.min(amount + PADDING[resource], declared));
}
