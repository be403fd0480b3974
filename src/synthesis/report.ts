import { IConstruct } from 'constructs';
import { Finding, findingOf, problemOf, Rule, Severity } from '../checks/engine/rule';
import { placeOf } from '../cluster/objects';
import { Manifest } from '../kube/manifest';

/** A finding about a construct, and not about any object. */
export function findingAt(construct: IConstruct, rule: Rule, message: string, fix: string): Finding {
  return findingOf(rule, { at: new Manifest({}, placeOf(construct)), message, fix });
}

export function describeFinding(finding: Finding): string {
  const { rule, severity, object: { file, reference }, fix, absent } = finding;
  const call = absent ? `declareExternal('${absent.kind}', '${absent.name}')` : `suppress('${rule}', '<reason>')`;
  return [
    `${severity} ${rule} at ${file}${reference ? ` (${reference})` : ''}`,
    `  ${problemOf(finding)}`,
    `  fix: ${fix}`,
    ...reference && !rule.startsWith('suppression-') ? [`  or, if it is meant: Checks.of(construct).${call}`] : [],
  ].join('\n');
}

export function summarize(failures: readonly Finding[]): string {
  const count = failures.length === 1 ? '1 problem' : `${failures.length} problems`;
  const strict = failures.some(({ severity }) => severity === Severity.WARNING) ? ' (failOnWarnings is set)' : '';
  return [`cdk8s-efficiency found ${count}${strict}:`, ...failures.map(describeFinding)].join('\n\n');
}
