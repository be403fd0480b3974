import { Field } from '../../../kube/field';

const SECONDS: Readonly<Record<string, number>> = {
  ns: 1e-9, us: 1e-6, µs: 1e-6, μs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, y: 31_536_000,
};

/** Whether text is a duration as Go writes it, such as `500ms` or `1m30s`. Both characters for "micro" count. */
export function isGoDuration(text: string): boolean {
  return /^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$/.test(text);
}

/** A duration of Go's or of Prometheus', in seconds. A bare number counts nanoseconds. */
export function secondsOf({ number, text = '' }: Field): number | undefined {
  if (number !== undefined) return number * SECONDS.ns;
  if (!isGoDuration(text.replace(/[dwy]/g, 'h'))) return undefined;
  const sum = [...text.matchAll(/([\d.]+)([^\d.]+)/g)].reduce((total, [, amount, unit]) => total + Number(amount) * SECONDS[unit], 0);
  return text.startsWith('-') ? -sum : sum;
}
