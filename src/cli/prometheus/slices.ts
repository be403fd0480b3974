import { Period } from '../time';

/** What one query asks for: a whole number of windows, each of `window` seconds. */
export interface Slice extends Period {
  readonly window: number;
}

/** Cuts a period into slices whose windows lie on multiples of their length. A shorter window at either end is a slice of its own. */
export function slicesOf({ from, to }: Period, window: number, mostWindows: number): Slice[] {
  const slices: Slice[] = [];
  for (let start = from; start < to;) {
    const whole = start % window === 0 ? Math.min(Math.floor((to - start) / window), mostWindows) : 0;
    const end = whole > 0 ? start + whole * window : Math.min(to, start - start % window + window);
    slices.push({ from: start, to: end, window: Math.min(window, end - start) });
    start = end;
  }
  return slices;
}

export function windowsOf({ from, to, window }: Slice): Period[] {
  return Array.from({ length: (to - from) / window }, (_, index) => ({ from: from + index * window, to: from + (index + 1) * window }));
}
