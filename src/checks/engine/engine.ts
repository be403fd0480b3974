import { ManifestSet } from './manifest-set';
import { Finding, findingOf, problemOf, Rule, rulesById, Severity } from './rule';
import { applySuppressions, invalidSuppression, unusedSuppression } from './suppressions';
import { groupBy } from '../../kube/json';

export const ruleFailed: Rule = {
  id: 'rule-failed',
  severity: Severity.ERROR,
  why: 'A rule stopped with an exception, so the mistakes that it looks for may have gone unreported.',
};

/** The rules whose findings the engine makes itself. */
export const engineRules: readonly Rule[] = [invalidSuppression, unusedSuppression, ruleFailed];

export interface CheckOptions {
  /** Whether the rules are only those of the features in use, so that a suppression may name others. */
  readonly partial?: boolean;
}

/** What the rules find, less what the manifests' annotations suppress, in the order of the objects and their lines. */
export function check(manifests: ManifestSet, rules: readonly Rule[], { partial = false }: CheckOptions = {}): Finding[] {
  const findings = rules.flatMap(rule => run(rule, manifests));
  const positions = new Map(manifests.all.map((object, index) => [object, index]));
  return applySuppressions(manifests, findings, { byId: rulesById([...engineRules, ...rules]), partial })
    .map(finding => ({ finding, position: positions.get(finding.object) ?? 0, line: finding.at.line ?? 0 }))
    .sort((left, right) => left.position - right.position || left.line - right.line)
    .map(({ finding }) => finding);
}

function run(rule: Rule, manifests: ManifestSet): Finding[] {
  const findings: Finding[] = [];
  try {
    for (const violation of rule.check?.(manifests) ?? []) findings.push(findingOf(rule, violation));
  } catch (error) {
    if (manifests.all.length === 0) throw error;
    findings.push(findingOf(ruleFailed, {
      at: manifests.all[0],
      related: manifests.all,
      message: `or an object beside it stopped the rule ${rule.id}: ${error instanceof Error ? error.message : String(error)}`,
      fix: 'correct the rule if it is your own, and report this otherwise',
    }));
  }
  // Several workloads may share one faulty object, such as a ConfigMap.
  return [...groupBy(findings, ({ object }) => object).values()]
    .flatMap(onOneObject => Array.from(groupBy(onOneObject, problemOf).values(), ([first]) => first));
}
