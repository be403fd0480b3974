import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { stringify } from 'yaml';
import { Finding } from '../checks/engine/rule';
import { covers, externalName, externalsOn, Suppression, suppressionEntries } from '../checks/engine/suppressions';
import { render } from '../cluster/objects';
import { canonicalJson } from '../kube/json';
import { Annotation } from '../kube/keys';
import { Manifest } from '../kube/manifest';
import { Reference } from '../kube/violation';

/** Something that a user's code accepts for the objects in a scope. */
export interface Waiver {
  readonly scope: IConstruct;

  /** The rule that it suppresses, if it is a suppression. */
  readonly rule?: string;
  matches(finding: Finding): boolean;

  /** Writes it into the manifests, so that it also holds for the committed YAML. */
  record(object: ApiObject): void;
}

export function suppressionWaiver(scope: IConstruct, suppression: Suppression): Waiver {
  return {
    scope,
    rule: suppression.rule,
    matches: finding => covers(suppression, finding),
    record: object => annotate(object, Annotation.SUPPRESS, (carrier, target) => {
      const entry = { ...suppression, object: target };
      const entries = suppressionEntries(carrier)?.map(({ value }) => value);
      // An annotation that cannot be read is reported, and stays as it is.
      if (!entries || entries.some(other => canonicalJson(other) === canonicalJson(entry))) return undefined;
      return stringify([...entries, entry], { lineWidth: 0 });
    }),
  };
}

export function externalWaiver(scope: IConstruct, external: Reference): Waiver {
  const name = externalName(external);
  return {
    scope,
    matches: ({ absent }) => absent !== undefined && externalName(absent) === name,
    record: object => annotate(object, Annotation.EXTERNAL, carrier => [...new Set([...externalsOn(carrier), name])].sort().join(', ')),
  };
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
