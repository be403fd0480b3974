import { Command, InvalidArgumentError, Option } from 'commander';
import { Advice, buildAdvice } from './advice';
import { ADVICE_FORMATS } from './formats';
import { asData, asPullRequest, linesOf } from './write/outcome';
import { destinationOf, writeSizes } from './write/write';
import { InputError } from '../../document/error';
import { withProgress } from '../output/progress';
import { Prometheus } from '../prometheus/client';
import { ConnectionFlags, withConnectionFlags } from '../prometheus/connection';
import { ExitCode, tell, Terminal } from '../terminal';
import { DAY, MINUTE, parseTime, Period, rfc3339 } from '../time';

interface RecommendFlags extends ConnectionFlags {
  readonly at?: string;
  readonly days: number;
  readonly namespace?: readonly string[];
  readonly cluster?: string;
  readonly lowerMemoryLimits?: boolean;
  readonly write?: string;
  readonly format: keyof typeof ADVICE_FORMATS;
}

const [FEWEST_DAYS, MOST_DAYS] = [3, 90];

export function addRecommendCommand(program: Command, terminal: Terminal): void {
  withConnectionFlags(program.command('recommend'))
    .summary('give requests that fit weeks of use')
    .description('Gives each container the requests that fit its use, from the series of the kubelets and kube-state-metrics.')
    .option('--at <TIME>', 'the end of the history: a date in UTC, or an RFC 3339 time (default: now)')
    .option('--days <NUMBER>', 'the length of the history', days, 14)
    .option('-n, --namespace <NAMES>', 'only these namespaces, with commas between them; may be repeated', names)
    .option('--cluster <NAME>', 'only the series with this cluster label')
    .option('--lower-memory-limits', 'let the memory of Guaranteed pods fall, and with it their limits')
    .option('--write <PATH>', 'put the sizes into the manifests, overlay, Helm values, cdk8s app or sizes file there')
    .addOption(new Option('--format <FORMAT>', 'how to print the sizes').choices(Object.keys(ADVICE_FORMATS)).default('table'))
    .addHelpText('after', '\nExit code: 0 with sizes, 1 if the server left data out of them, 2 without sizes.')
    .action((flags: RecommendFlags) => recommend(flags, terminal));
}

async function recommend(flags: RecommendFlags, terminal: Terminal): Promise<void> {
  const { namespace: namespaces, cluster, lowerMemoryLimits = false } = flags;
  const question = { period: periodOf(flags), namespaces, cluster, lowerMemoryLimits };
  // A slip in the path should not cost the wait for the history.
  if (flags.write !== undefined) destinationOf(flags.write);
  const advice = await Prometheus.using(flags, prometheus =>
    withProgress(terminal, 'Reading Prometheus', progress => buildAdvice(prometheus, question, progress)));

  const shown = flags.write === undefined ? advice : await write(advice, flags.write, flags.format, terminal);
  terminal.stdout.write(ADVICE_FORMATS[flags.format](shown));
  // The formats for people show their notes.
  if (flags.format === 'json' || flags.format === 'csv') for (const note of advice.notes) tell(terminal, note);
  if (advice.partial) terminal.exitCode = ExitCode.FAILED;
}

/** Returns the advice as the format should show it. */
async function write(advice: Advice, path: string, format: RecommendFlags['format'], terminal: Terminal): Promise<Advice> {
  const clusters = new Set(advice.recommendations.map(({ cluster }) => cluster));
  const flag = { location: '--write' };
  if (clusters.size > 1) throw new InputError(flag, `is for one cluster, but the series are of ${clusters.size}`, 'add --cluster');
  if (advice.partial) throw new InputError(flag, 'changed nothing, since the server left data out', 'run this without it to see what');
  const outcome = await writeSizes(advice.recommendations, path);
  for (const line of linesOf(outcome, path)) tell(terminal, line);
  return format === 'markdown' ? asPullRequest(advice, outcome, path) : { ...advice, ...asData(outcome, path) };
}

function periodOf({ at, days: length }: RecommendFlags): Period {
  const now = Math.floor(Date.now() / 1000);
  const to = at === undefined ? now : parseTime('--at', at);
  if (to > now + MINUTE) throw new InputError({ location: '--at' }, `is ${rfc3339(to)}, which is yet to come`, 'leave it out');
  return { from: to - length * DAY, to };
}

function days(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= FEWEST_DAYS && Number(text) <= MOST_DAYS) return Number(text);
  throw new InvalidArgumentError(`Write a whole number from ${FEWEST_DAYS} to ${MOST_DAYS}.`);
}

function names(text: string, earlier: readonly string[] = []): string[] {
  const all = text.split(',').map(name => name.trim());
  if (all.includes('')) throw new InvalidArgumentError('Write names like shop,billing.');
  return [...earlier, ...all];
}
