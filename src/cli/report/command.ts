import { Command, InvalidArgumentError, Option } from 'commander';
import { comparisonText } from './comparison/print';
import { REPORT_FORMATS } from './formats';
import { parseGrouping } from './grouping';
import { Factors } from './nodes';
import { buildReport } from './report';
import { InputError } from '../../document/error';
import { withProgress } from '../output/progress';
import { Prometheus } from '../prometheus/client';
import { ConnectionFlags, withConnectionFlags } from '../prometheus/connection';
import { ExitCode, tell, Terminal } from '../terminal';
import { DAY, MINUTE, parseMonth, parseTime, Period, rfc3339 } from '../time';

interface ReportFlags extends ConnectionFlags, Factors {
  readonly month?: string;
  readonly from?: string;
  readonly to?: string;
  readonly by: string;
  readonly idle: 'shared' | 'separate';
  readonly cluster?: string;
  readonly comparison?: string;
  readonly currency?: string;
  readonly format: keyof typeof REPORT_FORMATS;
}

const LONGEST_PERIOD_DAYS = 400;

export function addReportCommand(program: Command, terminal: Terminal): void {
  withConnectionFlags(program.command('report'))
    .summary('give energy, cost and CO2e for a period')
    .description('Gives the energy, cost and CO2e of a period, from the series that an EfficiencyStack records.')
    .addOption(new Option('--month <MONTH>', 'a calendar month in UTC, such as 2026-03 (default: this one)').conflicts(['from', 'to']))
    .option('--from <TIME>', 'the start: a date in UTC, or an RFC 3339 time')
    .option('--to <TIME>', 'the end, which is left out (default: now)')
    .option('--by <ROWS>', 'namespace, workload, node, cluster or label:NAME', 'namespace')
    .addOption(new Option('--idle <HOW>', 'idle power: shared by requests, or in a row').choices(['shared', 'separate']).default('shared'))
    .option('--cluster <NAME>', 'only the series with this cluster label')
    .option('--price-per-kwh <NUMBER>', 'in place of the recorded price', factor)
    .option('--currency <NAME>', 'the currency of that price')
    .option('--grams-co2e-per-kwh <NUMBER>', 'in place of the recorded emission factor', factor)
    .addOption(new Option('--comparison <NAME>', 'rank the Tuned profiles under which a ProfileSwitcher compared this Job')
      .conflicts(['by', 'idle', 'pricePerKwh', 'currency', 'gramsCo2ePerKwh']))
    .addOption(new Option('--format <FORMAT>', 'how to print the report').choices(Object.keys(REPORT_FORMATS)).default('table'))
    .addHelpText('after', '\nExit code: 0 with a report, 1 if the server left data out of it, 2 without a report.')
    .action((flags: ReportFlags) => flags.comparison === undefined ? printReport(flags, terminal) : printComparison(flags, terminal));
}

async function printComparison(flags: ReportFlags, terminal: Terminal): Promise<void> {
  const { comparison = '', cluster, format } = flags;
  const { period } = periodOf(flags, Math.floor(Date.now() / 1000));
  terminal.stdout.write(await Prometheus.using(flags, prometheus => comparisonText(prometheus, { comparison, cluster, period }, format)));
}

async function printReport(flags: ReportFlags, terminal: Terminal): Promise<void> {
  const { cluster, pricePerKwh, currency, gramsCo2ePerKwh } = flags;
  if (currency !== undefined && pricePerKwh === undefined) {
    throw new InputError({ location: '--currency' }, 'cannot convert the recorded prices', 'give --price-per-kwh too');
  }
  const now = Math.floor(Date.now() / 1000);
  const rows = { grouping: parseGrouping(flags.by), shareIdle: flags.idle === 'shared' };
  const question = { ...periodOf(flags, now), ...rows, cluster, pricePerKwh, currency, gramsCo2ePerKwh };
  const report = await Prometheus.using(flags, prometheus =>
    withProgress(terminal, 'Reading Prometheus', progress => buildReport(prometheus, question, now, progress)));

  terminal.stdout.write(REPORT_FORMATS[flags.format](report));
  // A table shows its notes. The other formats go to files that nobody may read at once.
  if (flags.format !== 'table') for (const note of report.notes) tell(terminal, note);
  if (report.partial) terminal.exitCode = ExitCode.FAILED;
}

function periodOf(flags: ReportFlags, now: number): { period: Period; unfinished: boolean } {
  const { from, to } = askedPeriod(flags, now);
  // Samples take a moment to arrive, so the last minute would look like a gap.
  const end = to > now ? now - now % MINUTE - MINUTE : to;
  if (from >= end) {
    const problem = to > from ? 'which is less than two minutes ago or yet to come' : `which is not before its end, ${rfc3339(to)}`;
    throw new InputError({}, `the period starts at ${rfc3339(from)}, ${problem}`, 'choose an earlier start');
  }
  if (end - from > LONGEST_PERIOD_DAYS * DAY) {
    const days = Math.ceil((end - from) / DAY);
    throw new InputError({}, `the period has ${days} days, and the limit is ${LONGEST_PERIOD_DAYS}`, 'ask for a year at a time');
  }
  return { period: { from, to: end }, unfinished: to > now };
}

function askedPeriod({ month, from, to }: ReportFlags, now: number): Period {
  if (from !== undefined) return { from: parseTime('--from', from), to: to === undefined ? Infinity : parseTime('--to', to) };
  if (to !== undefined) throw new InputError({ location: '--to' }, 'has no start', 'give --from too');
  return parseMonth('--month', month ?? rfc3339(now).slice(0, 7));
}

function factor(text: string): number {
  if (/^\d{0,9}\.?\d{1,12}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Write a number with a decimal point, such as 0.21.');
}
