import { ApiObject } from 'cdk8s';
import { check, ruleFailed } from '../checks/engine/engine';
import { ManifestSet } from '../checks/engine/manifest-set';
import { Finding, findingOf, Rule } from '../checks/engine/rule';
import { Note } from '../cluster/note';
import { isOurs, placeOf, render } from '../cluster/objects';
import { clusterOf, ClusterSettings } from '../cluster/settings';
import { isAmended } from '../cluster/users-workloads';
import { Field } from '../kube/field';
import { Manifest } from '../kube/manifest';
import { Violation } from '../kube/violation';

/** A violation that no manifest shows, of a rule without a check. */
export interface Reported {
  readonly object: ApiObject;
  readonly rule: Rule;
  readonly violation: (manifest: Manifest) => Violation;
}

/** Users' own rules, which judge every object in their scope. */
export const CUSTOM_RULES = new Note<Rule>('custom-rule');

/** For the objects of a construct that was read from a file: the place there that a field was made from, if any. */
export const ORIGINS = new Note<(at: Field, object: Manifest) => Field | undefined>('origins');

/** Whether any rule judges an object. The others are only context. */
export function isInspected(object: ApiObject): boolean {
  return isJudged(object, clusterOf(object)) || CUSTOM_RULES.inherited(object).length > 0;
}

function isJudged(object: ApiObject, cluster: ClusterSettings): boolean {
  return cluster.checkAllObjects || isOurs(object) || isAmended(object);
}

/** The objects of one boundary, rendered for the rules. */
export class Inspection {
  public readonly manifests: ReadonlyMap<ApiObject, Manifest>;
  private readonly objects: ReadonlyMap<Manifest, ApiObject>;

  public constructor(objects: readonly ApiObject[], private readonly cluster: ClusterSettings) {
    this.manifests = new Map(objects.map(object => [object, new Manifest(render(object), placeOf(object))]));
    this.objects = new Map(Array.from(this.manifests, ([object, manifest]) => [manifest, object]));
  }

  /** What our rules find in the objects that they judge, what was reported of any object, and what the user's own rules find. */
  public findings(rules: readonly Rule[], reported: readonly Reported[], partial: boolean): Finding[] {
    const custom = new Set([...this.manifests.keys()].flatMap(object => CUSTOM_RULES.inherited(object)));
    const asked = [
      ...rules.filter(rule => !rule.check).map(rule => this.reporting(rule, reported)),
      ...Array.from(custom, rule => this.confined(rule)),
    ];
    const manifests = new ManifestSet([...this.objects.keys()], this.cluster);
    return check(manifests, [...rules.filter(rule => rule.check), ...asked], { partial }).filter(finding =>
      this.objectsOf(finding).some(object => isJudged(object, this.cluster))
      || finding.rule === ruleFailed.id
      || asked.some(({ id }) => id === finding.rule)).map(finding => this.withOrigin(finding));
  }

  /** The object at fault, then those that share the fault. */
  public objectsOf({ object, related = [] }: Finding): ApiObject[] {
    return [object, ...related].flatMap(manifest => this.objects.get(manifest) ?? []);
  }

  private withOrigin(finding: Finding): Finding {
    const object = this.objects.get(finding.object);
    const origin = object && ORIGINS.inherited(object).at(-1)?.(finding.at, finding.object);
    return origin ? { ...finding, message: `${finding.message} (from ${origin.file}:${origin.line}, ${origin.location})` } : finding;
  }

  private reporting(rule: Rule, reported: readonly Reported[]): Rule {
    const violations = reported.filter(each => each.rule.id === rule.id)
      .map(({ object, violation }) => violation(this.manifests.get(object) as Manifest));
    return { ...rule, check: () => violations };
  }

  private confined(rule: Rule): Rule {
    const inScope = (violation: Violation): boolean =>
      this.objectsOf(findingOf(rule, violation)).some(object => CUSTOM_RULES.inherited(object).includes(rule));
    return { ...rule, check: manifests => [...rule.check?.(manifests) ?? []].filter(inScope) };
  }
}
