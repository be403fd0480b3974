import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { Comparison } from './measure';
import { backfilledPrometheus, PastSeries } from '../test/support/backfill';

/** Prometheus's default --query.max-samples. */
const SAMPLE_LIMIT = 50_000_000;

const PRINT_PEAK = 'process.on("exit", () => console.error(require("fs").readFileSync("/proc/self/status", "utf8")));';

/** Runs a command once on a real Prometheus with its default limits, and gives its JSON and what it cost both sides. */
export async function runOnHistory(
  subject: string,
  series: Iterable<PastSeries>,
  args: readonly string[],
): Promise<{ output: unknown; costs: Comparison[] }> {
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  const [program, queryLog] = ['cli.js', 'queries.log'].map(name => join(folder, name));
  // A TypeScript loader's memory would count as ours.
  const entryPoints = [join(__dirname, '../src/cli/bin.ts')];
  buildSync({ entryPoints, outfile: program, bundle: true, platform: 'node', footer: { js: PRINT_PEAK } });
  const server = await backfilledPrometheus(series, undefined, { global: { query_log_file: queryLog } });
  try {
    const command = [program, ...args, '--prometheus', server.url, '--format', 'json'];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { maxBuffer: 2 ** 26 });
    const peaks = [...readFileSync(queryLog, 'utf8').matchAll(/"peakSamples":(\d+)/g)].map(([, samples]) => Number(samples));
    if (peaks.length === 0) throw new Error('Prometheus logged no query');
    const peakMiB = Number(/VmHWM:\s*(\d+)/.exec(stderr)?.[1]) / 1024;
    const largest = `The largest of its ${peaks.length} queries, against Prometheus's limit`;
    const costs = [
      { name: `Peak RSS of ${subject}, against the budget`, unit: 'MiB', value: peakMiB, baseline: 256, target: 1 },
      { name: largest, unit: 'samples', value: Math.max(...peaks), baseline: SAMPLE_LIMIT, target: 0.1 },
    ];
    return { output: JSON.parse(stdout), costs };
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}
