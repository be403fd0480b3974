import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { stringify } from 'yaml';
import { findingAt } from './report';
import { Finding, Rule } from '../checks/engine/rule';
import {
  covers, externalName, externalsOn, invalidSuppression, RETIRED_RULES, Suppression, suppressionEntries, unusedSuppression,
} from '../checks/engine/suppressions';
import { Note } from '../cluster/note';
import { render } from '../cluster/objects';
import { canonicalJson } from '../kube/json';
import { Annotation } from '../kube/keys';
import { Manifest } from '../kube/manifest';
import { Reference } from '../kube/violation';
import { show, suggest } from '../kube/wording';

/** What `Checks` was told of a scope. */
export const SUPPRESSIONS = new Note<Suppression>('suppression');
export const EXTERNALS = new Note<Reference>('external');

/** The suppressions and external objects in users' code. Each is written into an annotation, so that it holds for the committed YAML. */
export class CodeSuppressions {
  private readonly used = new Set<Suppression>();

  /**
   * Whether the code accepts a finding, which is then annotated.
   *
   * @param objects the object at fault, then those that share the fault
   */
  public accept(finding: Finding, objects: readonly ApiObject[], rules: ReadonlyMap<string, Rule>): boolean {
    const suppressions = objects.flatMap(object => SUPPRESSIONS.inherited(object))
      .filter(suppression => covers({ ...suppression, rule: rules.get(suppression.rule)?.id ?? suppression.rule }, finding));
    for (const suppression of new Set(suppressions)) {
      annotateSuppression(objects[0], suppression);
      this.used.add(suppression);
    }
    const absent = finding.absent && externalName(finding.absent);
    const external = objects.flatMap(object => EXTERNALS.inherited(object)).map(externalName).find(name => name === absent);
    if (external !== undefined) annotateExternal(objects[0], external);
    return suppressions.length > 0 || external !== undefined;
  }

  /** The findings about those calls of `suppress()` on a scope that have accepted nothing. */
  public unusedOn(scope: IConstruct, rules: ReadonlyMap<string, Rule>): Finding[] {
    const unused = SUPPRESSIONS.on(scope).filter(suppression => !this.used.has(suppression) && !RETIRED_RULES.includes(suppression.rule));
    return unused.map(({ rule }) => rules.has(rule)
      ? findingAt(scope, unusedSuppression, `suppresses ${rule}, which finds nothing there`, 'remove the call to suppress()')
      : findingAt(scope, invalidSuppression, `suppresses the unknown rule ${show(rule)}`, suggest(rule, rules.keys())));
  }
}

function annotateSuppression(object: ApiObject, suppression: Suppression): void {
  annotate(object, Annotation.SUPPRESS, (carrier, target) => {
    const entry = { ...suppression, object: target };
    const entries = suppressionEntries(carrier)?.map(({ value }) => value);
    // An annotation that cannot be read is reported, and stays as it is.
    if (!entries || entries.some(other => canonicalJson(other) === canonicalJson(entry))) return undefined;
    return stringify([...entries, entry], { lineWidth: 0 });
  });
}

function annotateExternal(object: ApiObject, name: string): void {
  annotate(object, Annotation.EXTERNAL, carrier => [...new Set([...externalsOn(carrier), name])].sort().join(', '));
}

/** `update` gets the object that carries the annotation and, if that is another one, how to name the target. */
function annotate(object: ApiObject, key: string, update: (carrier: Manifest, target?: string) => string | undefined): void {
  const carrier = carrierFor(object);
  const [carrierManifest, target] = [carrier, object].map(each => new Manifest(render(each)));
  const targetName = carrierManifest.namespace === target.namespace ? externalName(target) : target.reference;
  const value = update(carrierManifest, carrier === object ? undefined : targetName);
  if (value !== undefined) carrier.metadata.addAnnotation(key, value);
}

/** The operator copies a collector's annotations to its pods, which would restart; a sibling takes them instead. */
function carrierFor(object: ApiObject): ApiObject {
  const isCollector = (candidate: ApiObject): boolean => candidate.kind === 'OpenTelemetryCollector';
  if (!isCollector(object)) return object;
  const siblings = object.node.scope?.node.children.filter(child => child instanceof ApiObject) ?? [];
  return siblings.find(sibling => !isCollector(sibling)) ?? object;
}
