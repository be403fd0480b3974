import { ManifestSet } from './manifest-set';
import { Manifest } from '../../kube/manifest';
import { redacted } from '../../kube/redaction';
import { Violation } from '../../kube/violation';

/** How sure a finding is. */
export enum Severity {
  /** Provable from the manifests. It fails synthesis. */
  ERROR = 'error',

  /** Probably wrong. It is printed once. */
  WARNING = 'warning',
}

export interface Rule {
  /** Kebab case, starting with the feature's name. Users' suppressions hold it, so it never changes. */
  readonly id: string;

  /** The ids of rules that were merged into this one, which stored suppressions may still name. */
  readonly formerIds?: readonly string[];

  /** The worst that its findings can be. */
  readonly severity: Severity;

  /** What would happen on the cluster, in a sentence or two. */
  readonly why: string;

  /** Left out by a rule on something that the manifests do not show, whose construct reports it at synthesis. */
  readonly check?: (manifests: ManifestSet) => Iterable<Violation>;
}

/** A violation with its rule and its object. */
export interface Finding extends Violation {
  readonly rule: string;
  readonly severity: Severity;
  readonly object: Manifest;
}

export function findingOf(rule: Rule, violation: Violation): Finding {
  const object = Manifest.owning(violation.at);
  if (!object) throw new Error(`rule ${rule.id} reported a field that belongs to no object`);
  const severity = violation.unproven || violation.absent ? Severity.WARNING : rule.severity;
  return { ...violation, ...redacted(violation, violation.at), rule: rule.id, severity, object };
}

/** The field and what is wrong with it. */
export function problemOf({ at, message }: Violation): string {
  return `${at.location || 'it'} ${message}`;
}

/** Rules by each id that a suppression may give them. */
export function rulesById(rules: readonly Rule[]): Map<string, Rule> {
  return new Map(rules.flatMap(rule => [rule.id, ...rule.formerIds ?? []].map(id => [id, rule])));
}
