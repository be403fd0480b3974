import { Outcome, Unplaced, Written } from './write';
import { Recommendation } from '../../../rightsizing/model/recommendation';
import { Advice } from '../advice';
import { totalOf } from '../total';

/** They share a pull request's text with the table. */
const MOST_NOTES = 20;

/** What was written and what was not, a line for each container. */
export function linesOf({ written, unplaced, notes }: Outcome, path: string): string[] {
  return [
    ...written.map(describe),
    ...unplaced.map(each => `not placed: ${problemOf(each, path)}`),
    ...notes,
    `Containers written: ${written.length}. Not placed: ${unplaced.length}.`,
  ];
}

/** For a pull request: the sizes that it changes, and the ones that its author has to. */
export function asPullRequest(advice: Advice, { written, unplaced, notes }: Outcome, path: string): Advice {
  const recommendations = written.map(({ recommendation }) => recommendation);
  const shown = unplaced.filter(({ reason }) => reason !== undefined).slice(0, MOST_NOTES);
  const others = unplaced.length - shown.length;
  return {
    ...advice,
    recommendations,
    total: totalOf(recommendations),
    notes: [
      ...advice.notes,
      ...notes,
      ...shown.map(each => `Not placed: ${problemOf(each, path)}.`),
      ...others > 0 ? [`Other containers that were not placed, which the command's log lists: ${others}.`] : [],
    ],
  };
}

/** What the JSON gains. */
export function asData({ written, unplaced }: Outcome, path: string): object {
  const identityOf = ({ namespace, kind, name, container }: Recommendation): object => ({ namespace, kind, name, container });
  return {
    written: written.map(({ recommendation, files, settings }) => ({ ...identityOf(recommendation), files, settings })),
    unplaced: unplaced.map(each => ({ ...identityOf(each.recommendation), reason: reasonOf(each, path) })),
  };
}

function describe({ recommendation, files, settings }: Written): string {
  const values = settings.map(({ side, resource, quantity }) => `${side}.${resource} ${quantity}`);
  return `wrote ${nameOf(recommendation)} to ${files.join(' and ')}: ${values.join(', ')}`;
}

function problemOf(unplaced: Unplaced, path: string): string {
  return `${nameOf(unplaced.recommendation)} ${reasonOf(unplaced, path)}`;
}

function reasonOf({ reason }: Unplaced, path: string): string {
  return reason ?? `is in no manifest in ${path}, and no Helm values there hold its size`;
}

function nameOf({ namespace, kind, name, container }: Recommendation): string {
  return `${container} of ${namespace}/${kind}/${name}`;
}
