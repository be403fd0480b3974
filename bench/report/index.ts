import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { MONTH, monthOfSeries, TRUE_KWH } from './cluster';
import { backfilledPrometheus } from '../../test/support/backfill';
import { Benchmark } from '../measure';

/** Prometheus's default --query.max-samples. */
const SAMPLE_LIMIT = 50_000_000;

const PRINT_PEAK = 'process.on("exit", () => console.error(require("fs").readFileSync("/proc/self/status", "utf8")));';

/** `report --by workload`, the costliest kind, on a month of 5,000 pods in a real Prometheus with its default limits. One round. */
export const energyReport: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  const [program, queryLog] = ['cli.js', 'queries.log'].map(name => join(folder, name));
  // A TypeScript loader's memory would count as ours.
  const entryPoints = [join(__dirname, '../../src/cli/bin.ts')];
  buildSync({ entryPoints, outfile: program, bundle: true, platform: 'node', footer: { js: PRINT_PEAK } });
  const server = await backfilledPrometheus(monthOfSeries(), undefined, { global: { query_log_file: queryLog } });
  try {
    const args = [program, 'report', '--prometheus', server.url, '--month', MONTH, '--by', 'workload', '--format', 'json'];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 26 });
    const { total } = JSON.parse(stdout) as { total: { kwh: number } };
    if (Math.abs(total.kwh / TRUE_KWH - 1) > 0.01) throw new Error(`the report gives ${total.kwh} kWh in place of ${TRUE_KWH}`);

    const peaks = [...readFileSync(queryLog, 'utf8').matchAll(/"peakSamples":(\d+)/g)].map(([, samples]) => Number(samples));
    if (peaks.length === 0) throw new Error('Prometheus logged no query');
    const peakMiB = Number(/VmHWM:\s*(\d+)/.exec(stderr)?.[1]) / 1024;
    const largest = `The largest of its ${peaks.length} queries, against Prometheus's limit`;
    return [
      { name: 'Peak RSS of a month\'s report on 5,000 pods, against the budget', unit: 'MiB', value: peakMiB, baseline: 256, target: 1 },
      { name: largest, unit: 'samples', value: Math.max(...peaks), baseline: SAMPLE_LIMIT, target: 0.1 },
    ];
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
};
