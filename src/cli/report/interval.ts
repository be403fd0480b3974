import { TimeSeries } from '../prometheus/client';
import { MINUTE } from '../time';

/** How far two spacings may differ and still be one rhythm. */
const JITTER = 0.25;

/** Without a rhythm, a sample stands for no longer than it does in Prometheus. */
const LOOKBACK = 5 * MINUTE;

/**
 * The seconds for which one sample stands: the longest spacing that recurs, so that a gap is not taken for the interval.
 *
 * It compares every other spacing, since two replicas that write one series alternate between two.
 */
export function intervalOf(series: readonly TimeSeries[]): number {
  const spacings = series.flatMap(({ points }) => points.slice(1).map(([seconds], index) => seconds - points[index][0]));
  const recurs = (spacing: number, index: number): boolean =>
    [2, 4].every(ahead => Math.abs(spacings[index + ahead] - spacing) <= spacing * JITTER);
  const ascending = (values: readonly number[]): number[] => [...values].sort((left, right) => left - right);
  const seconds = ascending(spacings.filter(recurs)).at(-1) ?? Math.min(ascending(spacings).at(0) ?? MINUTE, LOOKBACK);
  return Math.round(seconds * 1000) / 1000;
}
