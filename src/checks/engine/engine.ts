import { ManifestSet } from './manifest-set';
import { Finding, findingOf, Rule, Severity } from './rule';
import { applySuppressions, invalidSuppression, unusedSuppression } from './suppressions';
import { Manifest } from '../../kube/manifest';

export const ruleFailed: Rule = {
  id: 'rule-failed',
  severity: Severity.ERROR,
  why: 'A rule stopped with an exception, so the mistakes that it looks for may have gone unreported.',
};

/** The rules whose findings the engine makes itself. */
export const engineRules: readonly Rule[] = [invalidSuppression, unusedSuppression, ruleFailed];

/** What the rules find, less what the manifests' annotations suppress, in the order of the objects. */
export function check(manifests: ManifestSet, rules: readonly Rule[]): Finding[] {
  const findings = applySuppressions(manifests, runRules(manifests, rules), {
    known: new Set([...rules, ...engineRules].map(rule => rule.id)),
    ran: new Set(rules.filter(rule => rule.check !== undefined).map(rule => rule.id)),
  });
  return inReadingOrder(findings, manifests.all);
}

/** What the rules find, before suppressions. */
export function runRules(manifests: ManifestSet, rules: readonly Rule[]): Finding[] {
  return runRulesOnEach([manifests], rules)[0];
}

/** The same for several sets. A rule takes them all in turn, which is much faster while its code is in the processor's caches. */
export function runRulesOnEach(sets: readonly ManifestSet[], rules: readonly Rule[]): Finding[][] {
  const findings = sets.map((): Finding[] => []);
  for (const rule of rules) sets.forEach((manifests, index) => runRule(manifests, rule, findings[index]));
  return findings;
}

export function inReadingOrder(findings: readonly Finding[], objects: readonly Manifest[]): Finding[] {
  const positions = new Map(objects.map((object, index) => [object, index]));
  return findings
    .map(finding => ({ finding, position: positions.get(finding.object) ?? 0, line: finding.at.line ?? 0 }))
    .sort((left, right) => left.position - right.position || left.line - right.line)
    .map(({ finding }) => finding);
}

function runRule(manifests: ManifestSet, rule: Rule, findings: Finding[]): void {
  let said: Map<Manifest, Set<string>> | undefined;
  try {
    for (const violation of rule.check?.(manifests) ?? []) {
      const finding = findingOf(rule, violation);
      // Several workloads may share one faulty object, such as a ConfigMap.
      said ??= new Map();
      const texts = said.get(finding.object) ?? new Set();
      const text = `${finding.at.location} ${finding.message}`;
      if (!texts.has(text)) findings.push(finding);
      said.set(finding.object, texts.add(text));
    }
  } catch (error) {
    if (manifests.all.length === 0) throw error;
    findings.push(findingOf(ruleFailed, {
      at: manifests.all[0],
      related: manifests.all,
      message: `or an object beside it stopped the rule ${rule.id}: ${error instanceof Error ? error.message : String(error)}`,
      fix: 'correct the rule if it is your own, and report this otherwise',
    }));
  }
}
