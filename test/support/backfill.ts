import { execFileSync } from 'node:child_process';
import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { PROMTOOL, startPrometheus } from './prometheus';

/** One series' past. Times are in seconds, and ascend. */
export interface PastSeries {
  readonly name: string;
  readonly labels: Record<string, string>;
  readonly points: Iterable<readonly [seconds: number, value: number]>;
}

/** A sample every so many seconds from `from` until before `to`, with none where the value is undefined. */
export function* sampled(from: number, to: number, every: number, valueAt: (seconds: number) => number | undefined) {
  for (let seconds = from; seconds < to; seconds += every) {
    const value = valueAt(seconds);
    if (value !== undefined) yield [seconds, value] as const;
  }
}

/** Starts a real Prometheus that holds these series. It keeps them for ever, unless a flag sets a retention. */
export function backfilledPrometheus(series: Iterable<PastSeries>, flags = ['--storage.tsdb.retention.time=100y'], config = {}) {
  const fill = (cwd: string) => {
    writeOpenMetrics(join(cwd, 'series.txt'), series);
    // promtool reads the whole file again for each block, so the blocks are long.
    const options = ['--quiet', '--max-block-duration=1500h'];
    execFileSync(PROMTOOL, ['tsdb', 'create-blocks-from', 'openmetrics', ...options, 'series.txt', 'data'], { cwd });
  };
  return startPrometheus(config, {}, { fill, flags });
}

export function writeOpenMetrics(file: string, series: Iterable<PastSeries>) {
  const descriptor = openSync(file, 'w');
  const quoted = (value: string) => `"${value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  for (const { name, labels, points } of series) {
    const pairs = Object.entries(labels).map(([label, value]) => `${label}=${quoted(value)}`);
    const head = pairs.length > 0 ? `${name}{${pairs.join(',')}}` : name;
    writeSync(descriptor, Array.from(points, ([seconds, value]) => `${head} ${value} ${seconds}\n`).join(''));
  }
  writeSync(descriptor, '# EOF\n');
  closeSync(descriptor);
}
