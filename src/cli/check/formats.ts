import { folded, Report, Reported } from './report';
import { asSarif } from './sarif';
import { linesOf, notesOf, some, subjectOf, summaryOf } from './summary';
import { ruleFailed } from '../../checks/engine/engine';
import { Finding, problemOf, Severity } from '../../checks/engine/rule';
import { externalName, invalidSuppression, unusedSuppression } from '../../checks/engine/suppressions';
import { Place } from '../../document/error';
import { nonEmpty } from '../../kube/json';
import { Annotation } from '../../kube/keys';
import { REASONS } from '../gitops/build';
import { printable } from '../terminal';

export const FORMATS = ['text', 'json', 'github', 'sarif'] as const;
export type Format = typeof FORMATS[number];

const NOT_JUDGED = 'Not judged, or only in part';

const STYLES = { error: '1;31', warning: '1;33', strong: '1', faint: '2', good: '32' };
type Paint = (style: keyof typeof STYLES, text: string) => string;

export function format(report: Report, name: Format, colour: boolean): string {
  switch (name) {
    case 'json':
      return printableJson(asJson(report));
    case 'sarif':
      return printableJson(asSarif(report));
    case 'github':
      return asGitHubCommands(report);
    case 'text':
      return asText(report, (style, text) => colour ? `\u001B[${STYLES[style]}m${text}\u001B[0m` : text);
  }
}

function printableJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2).split('\n').map(printable).join('\n')}\n`;
}

function asJson({ findings, builds, objects, withoutRules, configs, skipped, unreadable }: Report): object {
  const placeOf = ({ object, at }: Reported): object => ({ file: at.file, line: at.line, object: subjectOf(object), field: at.location });
  return {
    findings: folded(findings).map(([first, ...repeats]) => ({
      rule: first.rule,
      severity: first.severity,
      ...placeOf(first),
      message: first.message,
      fix: first.fix,
      builds: nonEmpty(first.builds),
      repeats: nonEmpty(repeats.map(placeOf)),
    })),
    judged: {
      objects,
      withoutRules,
      configs,
      builds: builds.map(build => ({ name: build.name, kind: build.kind, objects: build.objects.length })),
    },
    notJudged: [
      ...skipped.map(each => ({ ...each, why: REASONS[each.reason] })),
      ...unreadable.map(({ place: { file, line }, problem }) => ({ reason: 'unreadable', file, line, why: problem })),
    ],
  };
}

function asText(report: Report, paint: Paint): string {
  const blocks = folded(report.findings).map(([finding, ...repeats]) => {
    const { rule, severity, object, at, fix, builds } = finding;
    const remarks = [
      builds.length > 0 && `in ${some(builds)}`,
      repeats.length > 0 && `and ${repeats.length} more times: ${some(repeats.map(repeat => `${repeat.at.file}:${repeat.at.line}`))}`,
      waiverOf(finding),
    ];
    return [
      `${paint('strong', printable(`${at.file}:${at.line}`))}: ${paint(severity, severity)} ${rule} ${printable(`(${subjectOf(object)})`)}`,
      `  ${printable(problemOf(finding))}`,
      `  ${paint('good', 'fix:')} ${printable(fix)}`,
      ...remarks.flatMap(remark => remark ? `  ${paint('faint', printable(remark))}` : []),
    ].join('\n');
  });
  const notes = notesOf(report).map(note => `  ${printable(note)}`);
  const unjudged = notes.length > 0 ? [[paint('strong', `${NOT_JUDGED}:`), ...notes].join('\n')] : [];
  return `${[...blocks, ...unjudged, paint('strong', summaryOf(report))].join('\n\n')}\n`;
}

/** How to accept a finding. Those about the checks themselves are for mending, and a bare config has no annotations. */
function waiverOf({ rule, absent, object }: Finding): string | undefined {
  if (!object.reference || [invalidSuppression, unusedSuppression, ruleFailed].some(({ id }) => id === rule)) return undefined;
  const key = absent ? Annotation.EXTERNAL : Annotation.SUPPRESS;
  const condition = absent ? 'if it is deployed elsewhere' : 'if it is meant';
  const entry = absent ? externalName(absent) : `{rule: ${rule}, reason: <why>}`;
  if (object.annotation(key).exists) return `or, ${condition}, add to the list in its ${key} annotation: ${entry}`;
  return `or, ${condition}, annotate: ${key}: ${JSON.stringify(absent ? entry : `[${entry}]`)}`;
}

function asGitHubCommands(report: Report): string {
  const findings = report.findings.map(finding => gitHubCommand(finding.severity, finding.at, finding.rule, linesOf(finding)));
  const unreadable = report.unreadable.map(({ place, problem, fix }) =>
    gitHubCommand(Severity.ERROR, place, 'unreadable', [`The file ${problem}`, `fix: ${fix}`]));
  const notes = notesOf(report);
  return [...findings, ...unreadable, ...notes.length > 0 ? [gitHubCommand('notice', {}, NOT_JUDGED, notes)] : []].join('');
}

function gitHubCommand(level: Severity | 'notice', { file, line }: Place, title: string, lines: string[]): string {
  const data = (text: string): string => printable(text).replaceAll('%', '%25');
  const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
  const properties = Object.entries({ file, line, title })
    .flatMap(([key, value]) => value === undefined ? [] : `${key}=${property(String(value))}`);
  return `::${level} ${properties.join(',')}::${lines.map(data).join('%0A')}\n`;
}
