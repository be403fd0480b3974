import { Report, Reported } from './report';
import { problemOf, Severity } from '../../checks/engine/rule';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { listed } from '../../kube/wording';
import { Build, REASONS, Skipped } from '../gitops/build';

const MOST_NAMED = 3;

const BUILD_NOUNS: Array<[Build['kind'], string]> = [
  ['kustomization', 'kustomization'],
  ['flux', 'Flux Kustomization'],
  ['argo', 'Argo CD Application'],
];

/** What was judged, and with what result. */
export function summaryOf({ findings, objects, withoutRules, configs, builds, unreadable }: Report): string {
  const subjects = listed([...counted(objects, 'object'), ...counted(configs, 'collector config')]);
  const results = Object.values(Severity)
    .flatMap(severity => counted(findings.filter(each => each.severity === severity).length, severity));
  const built = BUILD_NOUNS.flatMap(([kind, noun]) => counted(builds.filter(build => build.kind === kind).length, noun));
  return [
    ...built.length > 0 ? [`Built ${listed(built)}.`] : [],
    subjects ? `Checked ${subjects}: ${listed(results) || 'no findings'}.` : 'Found no Kubernetes objects.',
    ...counted(withoutRules, 'object').map(count => `For ${count} we have no rules but on the API version.`),
    ...unreadable.length > 0 ? ['Some input could not be read.'] : [],
  ].join(' ');
}

/** For each reason why something was not judged, a line with the count, and some of the places below it. */
export function notesOf({ skipped }: Report): string[] {
  return [...groupBy(skipped, ({ reason }) => reason)].flatMap(([reason, all]) => {
    // A chart that hides a collector matters most.
    const weight = ({ detail }: Skipped): number => Number(!!detail?.includes('collector'));
    const telling = [...all].sort((left, right) => weight(right) - weight(left));
    const places = telling.slice(0, MOST_NAMED)
      .map(({ file, line, detail }) => `  ${file}${line ? `:${line}` : ''}${detail ? `: ${detail}` : ''}`);
    return [`${all.length} × ${REASONS[reason]}`, ...places, ...all.length > MOST_NAMED ? ['  … --format json lists them all'] : []];
  });
}

/** A finding, for a reader who sees it beside its line. */
export function linesOf(finding: Reported): string[] {
  const { object, fix, builds } = finding;
  return [`${subjectOf(object)}: ${problemOf(finding)}`, `fix: ${fix}`, ...builds.length > 0 ? [`in ${some(builds)}`] : []];
}

export function subjectOf({ reference }: Manifest): string {
  return reference || 'collector config';
}

/** The first few. */
export function some(names: readonly string[]): string {
  return listed(names.length > MOST_NAMED + 1 ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} others`] : names);
}

function counted(count: number, noun: string): string[] {
  return count === 0 ? [] : [`${count} ${noun}${count === 1 ? '' : 's'}`];
}
