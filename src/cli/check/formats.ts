import type { Report } from './checker';
import { ruleFailed } from '../../checks/engine/engine';
import { Finding, Severity } from '../../checks/engine/rule';
import { externalName, invalidSuppression, unusedSuppression } from '../../checks/engine/suppressions';
import { Place } from '../../document/error';
import { Annotation } from '../../kube/keys';
import { listed } from '../../kube/wording';
import { printable } from '../terminal';

export const FORMATS = ['text', 'json', 'github'] as const;
export type Format = typeof FORMATS[number];

const STYLES = { error: '1;31', warning: '1;33', strong: '1', faint: '2', good: '32' };
type Paint = (style: keyof typeof STYLES, text: string) => string;

export function format(report: Report, name: Format, colour: boolean): string {
  switch (name) {
    case 'json':
      return asJson(report);
    case 'github':
      return asGitHubCommands(report);
    case 'text':
      return asText(report, (style, text) => colour ? `\u001B[${STYLES[style]}m${text}\u001B[0m` : text);
  }
}

/** The field and what is wrong with it. */
export function problemOf({ at, message }: Finding): string {
  return `${at.location || 'it'} ${message}`;
}

function asJson({ findings }: Report): string {
  const entries = findings.map(({ rule, severity, object, at, message, fix }) =>
    ({ rule, severity, file: at.file, line: at.line, object: object.reference, field: at.location, message, fix }));
  return `${JSON.stringify({ findings: entries }, undefined, 2).split('\n').map(printable).join('\n')}\n`;
}

function asText(report: Report, paint: Paint): string {
  const blocks = report.findings.map(finding => {
    const { rule, severity, object, at, fix } = finding;
    const waiver = waiverOf(finding);
    return [
      `${paint('strong', printable(`${at.file}:${at.line}`))}: ${paint(severity, severity)} ${rule} ${printable(`(${object.reference})`)}`,
      `  ${printable(problemOf(finding))}`,
      `  ${paint('good', 'fix:')} ${printable(fix)}`,
      ...waiver ? [`  ${paint('faint', printable(waiver))}`] : [],
    ].join('\n');
  });
  return `${[...blocks, paint('strong', summaryOf(report))].join('\n\n')}\n`;
}

/** How to accept a finding. Those about the checks themselves are for mending. */
function waiverOf({ rule, absent, object }: Finding): string | undefined {
  if ([invalidSuppression, unusedSuppression, ruleFailed].some(({ id }) => id === rule)) return undefined;
  const key = absent ? Annotation.EXTERNAL : Annotation.SUPPRESS;
  const condition = absent ? 'if it is deployed elsewhere' : 'if it is meant';
  const entry = absent ? externalName(absent) : `{rule: ${rule}, reason: <why>}`;
  if (object.annotation(key).exists) return `or, ${condition}, add to the list in its ${key} annotation: ${entry}`;
  return `or, ${condition}, annotate: ${key}: ${JSON.stringify(absent ? entry : `[${entry}]`)}`;
}

function summaryOf({ findings, objects, unreadable, unrendered }: Report): string {
  const counts = Object.values(Severity)
    .map(severity => ({ severity, count: findings.filter(finding => finding.severity === severity).length }))
    .filter(({ count }) => count > 0)
    .map(({ severity, count }) => counted(count, severity));
  return [
    objects === 0 ? 'Found no Kubernetes objects.' : `Checked ${counted(objects, 'object')}: ${listed(counts) || 'no findings'}.`,
    ...unrendered > 0 ? [`Passed over ${unrendered} unrendered (Helm templates, kustomize patches or encrypted objects).`] : [],
    ...unreadable.length > 0 ? ['Some input could not be read.'] : [],
  ].join(' ');
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function asGitHubCommands(report: Report): string {
  const findings = report.findings.map(finding => {
    const { rule, severity, object, at, fix } = finding;
    return gitHubCommand(severity, at, rule, [`${object.reference}: ${problemOf(finding)}`, `fix: ${fix}`]);
  });
  const unreadable = report.unreadable.map(({ place, problem, fix }) =>
    gitHubCommand(Severity.ERROR, place, 'unreadable', [`The file ${problem}`, `fix: ${fix}`]));
  return [...findings, ...unreadable].join('');
}

function gitHubCommand(severity: Severity, { file = '', line }: Place, title: string, lines: string[]): string {
  const data = (text: string): string => printable(text).replaceAll('%', '%25');
  const property = (text: string): string => data(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
  const properties = [`file=${property(file)}`, ...line === undefined ? [] : [`line=${line}`], `title=${property(title)}`];
  return `::${severity} ${properties.join(',')}::${lines.map(data).join('%0A')}\n`;
}
