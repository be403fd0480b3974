import { intervalOf } from './interval';
import { busiestSeries, Queries } from './queries';
import { Series } from '../../monitoring/model/names';
import { Labels, Prometheus } from '../prometheus/client';
import { equals, oneOf } from '../prometheus/promql';
import { Slice, windowsOf } from '../prometheus/slices';
import { HOUR, Period } from '../time';

/** One value for each of a slice's windows, with holes where there is none. */
export type ByWindow = ReadonlyArray<number | undefined>;

export interface WindowSeries {
  readonly labels: Labels;
  readonly values: ByWindow;
}

export const POD = ['namespace', 'pod'];

/** One cluster's series within one slice. */
export class ClusterSlice {
  /** The clusters that have watts in a slice. One without a `cluster` label has the empty name. */
  public static async allIn(prometheus: Prometheus, slice: Slice): Promise<ClusterSlice[]> {
    const busiest = await prometheus.instant(busiestSeries(slice), slice.to);
    const clusters = await Promise.all(busiest.map(async ({ labels }) => {
      const matchers = Object.entries(labels).map(([label, value = '']) => equals(label, value));
      // From before the slice too, which may be too short to show the interval.
      const seconds = Math.max(slice.to - slice.from, HOUR);
      const interval = intervalOf(await prometheus.instant(`${Series.NODE_WATTS}{${matchers.join(', ')}}[${seconds}s]`, slice.to));
      const name = labels.cluster ?? '';
      // A lone cluster's rules may add a name that its kube-state-metrics lacks.
      const state = busiest.length === 1 && name ? oneOf('cluster', [name, '']) : equals('cluster', name);
      return new ClusterSlice(prometheus, slice, name, interval, new Queries(slice, interval, equals('cluster', name), state));
    }));
    return clusters.sort((left, right) => left.name.localeCompare(right.name));
  }

  public readonly windows: readonly Period[];

  private constructor(
    private readonly prometheus: Prometheus,
    private readonly slice: Slice,
    public readonly name: string,
    public readonly interval: number,
    public readonly queries: Queries,
  ) {
    this.windows = windowsOf(slice);
  }

  public async series(query: string): Promise<WindowSeries[]> {
    const { from, window } = this.slice;
    return (await this.prometheus.range(query, this.slice)).map(({ labels, points }) => {
      const values = new Array<number | undefined>(this.windows.length);
      for (const [seconds, value] of points) values[Math.round((seconds - from) / window) - 1] = value;
      return { labels, values };
    });
  }

  /** A query's series, under the `keyOf` some of their labels. */
  public async keyed(query: string, ...key: string[]): Promise<Map<string, ByWindow>> {
    return new Map((await this.series(query)).map(({ labels, values }) => [keyOf(labels, key), values]));
  }

  /** One value for each node, at the slice's end. */
  public async atEnd(query: string): Promise<Map<string, number>> {
    const series = await this.prometheus.instant(query, this.slice.to);
    return new Map(series.map(({ labels, points: [[, value]] }) => [labels.node ?? '', value]));
  }
}

/** Such as `shop/web-0`, for the labels `namespace` and `pod`. */
export function keyOf(labels: Labels, key: readonly string[]): string {
  return key.map(label => labels[`exported_${label}`] ?? labels[label] ?? '').join('/');
}

/** A fact of a window, or else of the nearest that has one. Facts hold while kube-state-metrics restarts; energy is never filled so. */
export function inOrNear<Value>(values: ReadonlyArray<Value | undefined> = [], window: number): Value | undefined {
  for (let distance = 0; distance <= Math.max(window, values.length); distance++) {
    const value = values[Math.max(window - distance, 0)] ?? values[window + distance];
    if (value !== undefined) return value;
  }
  return undefined;
}
