import { Severity } from '../checks/engine/rule';
import { Reference } from '../kube/violation';

/** A finding as synthesis reports it. */
export interface Notice {
  readonly rule: string;
  readonly severity: Severity;

  /** The path of the construct at fault. */
  readonly path: string;

  /** The object, where there is one: `Kind/namespace/name`. */
  readonly object?: string;

  /** The field and what is wrong with it. */
  readonly problem: string;
  readonly fix: string;
  readonly absent?: Reference;

  /** Whether its cluster fails on warnings. */
  readonly strict: boolean;
}

export function describeNotice({ rule, severity, path, object, problem, fix, absent }: Notice): string {
  const waiver = absent ? `declareExternal('${absent.kind}', '${absent.name}')` : `suppress('${rule}', '<reason>')`;
  return [
    `${severity} ${rule} at ${path || 'the app'}${object ? ` (${object})` : ''}`,
    `  ${problem}`,
    `  fix: ${fix}`,
    ...object && !rule.startsWith('suppression-') ? [`  or, if it is meant: Checks.of(construct).${waiver}`] : [],
  ].join('\n');
}

export function summarize(failures: readonly Notice[]): string {
  const count = failures.length === 1 ? '1 problem' : `${failures.length} problems`;
  const strict = failures.some(({ severity }) => severity === Severity.WARNING) ? ' (failOnWarnings is set)' : '';
  return [`cdk8s-efficiency found ${count}${strict}:`, ...failures.map(describeNotice)].join('\n\n');
}
