import { rank, Ranking, Spread } from './ranking';
import { ComparisonQuestion, readRuns, Run } from './runs';
import { InputError } from '../../../document/error';
import { listed, show } from '../../../kube/wording';
import { amount } from '../../output/numbers';
import { alignedLines } from '../../output/table';
import { Prometheus } from '../../prometheus/client';
import { printable } from '../../terminal';
import { rfc3339 } from '../../time';

/** The text of `report --comparison`. */
export async function comparisonText(prometheus: Prometheus, question: ComparisonQuestion, format: string): Promise<string> {
  if (format !== 'table' && format !== 'json') {
    throw new InputError({ location: '--format' }, `is ${show(format)}, which a comparison does not have`, 'use table or json');
  }
  const runs = await readRuns(prometheus, question);
  const [warning] = prometheus.warnings;
  if (warning) throw new InputError({}, `the server's answers were partial (${warning})`, 'try again later');
  const ranking = rank(runs);
  const json = { comparison: question.comparison, ...ranking, runs: runs.map(run => ({ ...run, start: rfc3339(run.start) })) };
  const lines = format === 'json' ? JSON.stringify(json, undefined, 2).split('\n') : tableOf(question.comparison, ranking, runs);
  return `${lines.map(printable).join('\n')}\n`;
}

function tableOf(comparison: string, { rows, verdict }: Ranking, runs: readonly Run[]): string[] {
  const cells = ({ mean, deviation }: Spread): string[] => [amount(mean), deviation === undefined ? '' : amount(deviation)];
  const unmeasured = runs.filter(({ joules }) => joules === undefined).map(({ job }) => job);
  return [
    `A run of ${comparison}: mean ± standard deviation`,
    '',
    ...alignedLines([
      ['profile', 'runs', 'joules', '±', 'seconds', '±'],
      ...rows.map(row => [row.profile, `${row.runs}`, ...cells(row.joules), ...cells(row.seconds)]),
    ]),
    '',
    verdict,
    ...unmeasured.length > 0 ? [`Left out, since the meters' readings do not cover them: ${listed(unmeasured)}.`] : [],
  ];
}
