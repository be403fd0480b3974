import { Span } from './world';
import { rfc3339 } from '../../../src/cli/time';
import { run } from '../../cli/support';

export const runReport = (url: string, [from, to]: Span, ...flags: string[]) =>
  run('report', '--prometheus', url, '--from', rfc3339(from), '--to', rfc3339(to), ...flags);

/** A report as JSON, whose rows must add up to its total in every figure. */
export async function reportOf(url: string, span: Span, ...flags: string[]) {
  const { stdout, stderr, exitCode } = await runReport(url, span, '--format', 'json', ...flags);
  if (exitCode !== 0) throw new Error(stderr);
  const report = JSON.parse(stdout);
  for (const [figure, total] of Object.entries<number>(report.total)) {
    expect(report.rows.reduce((sum: number, row: any) => sum + row[figure], 0)).toBeCloseTo(total, 8);
  }
  return { ...report, kwh: Object.fromEntries(report.rows.map(({ name, kwh }: any) => [name, kwh])) };
}

/** Expects the same keys, each with a value within 1% of the true one. */
export function expectWithinOnePercent(actual: Record<string, number>, truth: Record<string, number>) {
  const snapped = Object.entries(actual).map(([key, value]) => [key, Math.abs(value / truth[key] - 1) <= 0.01 ? truth[key] : value]);
  expect(Object.fromEntries(snapped)).toEqual(truth);
}
