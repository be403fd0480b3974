import { parse } from 'yaml';
import { ManifestSet } from './manifest-set';
import { Finding, findingOf, Rule, Severity } from './rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Annotation } from '../../kube/keys';
import { Manifest } from '../../kube/manifest';
import { Reference } from '../../kube/violation';
import { show, suggest } from '../../kube/wording';

/** One entry of the `suppress` annotation. */
export interface Suppression {
  readonly rule: string;
  readonly reason: string;

  /** `Kind/name` or `Kind/namespace/name`, where it is not the annotated object. */
  readonly object?: string;

  /** Limits it to findings at or below this field. */
  readonly field?: string;
}

/** The rules that a suppression may name. */
export interface KnownRules {
  readonly byId: ReadonlyMap<string, Rule>;

  /** Whether these are only the rules of the features in use. */
  readonly partial: boolean;
}

export const invalidSuppression: Rule = {
  id: 'suppression-invalid',
  severity: Severity.ERROR,
  why: 'A suppression that names no known rule, gives no reason or cannot be read suppresses nothing.',
};

export const unusedSuppression: Rule = {
  id: 'suppression-unused',
  severity: Severity.WARNING,
  why: 'A suppression that has outlived its finding would hide the next one.',
};

/** Rules that are gone, or no longer apply to our own constructs. A stored suppression of one is neither unknown nor unused. */
export const RETIRED_RULES: readonly string[] = ['kepler-nodes-without-rapl', 'tuned-switch-deadline'];

const KEYS = ['rule', 'reason', 'object', 'field'];
const LONGEST_ANNOTATION = 256 * 1024;

interface StoredSuppression extends Suppression {
  readonly carrier: Manifest;
  used: boolean;
}

/** Drops the findings that annotations suppress or declare external, and adds those about the annotations. */
export function applySuppressions(manifests: ManifestSet, findings: readonly Finding[], known: KnownRules): Finding[] {
  const faults: Finding[] = [];
  const suppressions = manifests.all.flatMap(carrier => suppressionsOn(carrier, known, faults));
  const byName = groupBy(suppressions, ({ rule, object, carrier }) => `${rule} ${object?.split('/').at(-1) ?? carrier.name}`);
  const external = new Set(manifests.all.flatMap(externalsOn));

  const isOpen = (finding: Finding): boolean => {
    const candidates = byName.get(`${finding.rule} ${finding.object.name}`) ?? [];
    const matching = candidates.filter(candidate => targets(candidate, finding.object) && covers(candidate, finding));
    for (const suppression of matching) suppression.used = true;
    return matching.length === 0 && !(finding.absent && external.has(externalName(finding.absent)));
  };
  const open = findings.filter(isOpen);
  // A rule without a check is judged only at synthesis.
  const unused = suppressions.filter(({ used, rule }) => !used && known.byId.get(rule)?.check).map(({ carrier, rule, object }) =>
    findingOf(unusedSuppression, {
      at: carrier.annotation(Annotation.SUPPRESS),
      message: `suppresses ${rule}, which finds nothing on ${object ?? 'this object'}`,
      fix: 'remove that entry',
    }));
  return [...open, ...faults, ...unused.filter(isOpen)];
}

/** Whether a suppression's rule and field fit a finding. */
export function covers({ rule, field }: Suppression, finding: Finding): boolean {
  if (rule !== finding.rule) return false;
  const { location } = finding.at;
  return field === undefined || location === field || location.startsWith(`${field}.`) || location.startsWith(`${field}[`);
}

/** An entry of the `external` annotation. */
export function externalName({ kind, name }: Reference): string {
  return `${kind}/${name}`;
}

export function externalsOn(manifest: Manifest): string[] {
  return manifest.annotation(Annotation.EXTERNAL).text?.split(/[\s,]+/).filter(entry => entry) ?? [];
}

/** The entries of an object's `suppress` annotation, or `undefined` if it is not a YAML list or map. */
export function suppressionEntries(manifest: Manifest): Field[] | undefined {
  const { exists, text } = manifest.annotation(Annotation.SUPPRESS);
  if (!exists) return [];
  if (text === undefined || text.length > LONGEST_ANNOTATION) return undefined;
  try {
    const document = Field.of(parse(text, { schema: 'failsafe', logLevel: 'error' }));
    if (document.isMap) return [document];
    return document.isList ? document.items() : undefined;
  } catch {
    return undefined;
  }
}

function targets({ carrier, object }: StoredSuppression, target: Manifest): boolean {
  if (object === undefined) return carrier === target;
  const sameNamespace = !carrier.namespace || !target.namespace || carrier.namespace === target.namespace;
  return object === target.reference || (sameNamespace && object === externalName(target));
}

function suppressionsOn(carrier: Manifest, known: KnownRules, faults: Finding[]): StoredSuppression[] {
  const fault = (message: string, fix: string): [] => {
    faults.push(findingOf(invalidSuppression, { at: carrier.annotation(Annotation.SUPPRESS), message, fix }));
    return [];
  };
  const example = 'write it as text such as "[{rule: some-rule, reason: why it is fine here}]"';
  const entries = suppressionEntries(carrier) ?? fault('is not a YAML list of suppressions', example);

  return entries.flatMap((entry): StoredSuppression[] => {
    const [rule, reason, object, field] = KEYS.map(key => entry.get(key).text);
    const stray = entry.keys().find(key => !KEYS.includes(key));
    if (stray !== undefined) return fault(`has an entry with the unknown key ${show(stray)}`, suggest(stray, KEYS));
    if (!rule) return fault('has an entry without a rule', example);
    if (!mayExist(rule, known)) return fault(`names the unknown rule ${show(rule)}`, suggest(rule, known.byId.keys()));
    if (!reason?.trim()) return fault(`gives no reason for suppressing ${rule}`, 'add "reason:", saying why it is fine here');
    return [{ rule: known.byId.get(rule)?.id ?? rule, reason, object, field, carrier, used: RETIRED_RULES.includes(rule) }];
  });
}

/** The id of a rule of an unused feature cannot be told from a misspelt one. */
function mayExist(id: string, { byId, partial }: KnownRules): boolean {
  const [feature] = id.split('-');
  if (byId.has(id) || RETIRED_RULES.includes(id)) return true;
  return partial && ![...byId.keys()].some(other => other.startsWith(`${feature}-`));
}
