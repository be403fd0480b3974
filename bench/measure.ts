/** One line of results: two figures from the same run, and how far apart they may be. */
export interface Comparison {
  readonly name: string;
  readonly unit: string;
  readonly value: number;
  readonly baseline: number;

  /** The largest ratio that passes. Without one, the figure is only reported. */
  readonly target?: number;
}

export type Benchmark = () => Promise<Comparison[]>;

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

export function median(values: number[]): number {
  return [...values].sort((left, right) => left - right)[Math.floor(values.length / 2)];
}
