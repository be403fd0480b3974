import { ApiObject } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { Note } from './note';
import { isOurs, objectsIn } from './objects';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { Kind, knownKind } from '../kube/kinds';
import { listed, show, suggest } from '../kube/wording';

const AMENDED = new Note<true>('amended');

/**
 * The one object of these kinds in a user's construct, which may come from any cdk8s-plus, a generated class or an `Include`.
 * `name` picks among several.
 */
export function workloadIn(scope: Field, kinds: readonly Kind[], name: Field): ApiObject {
  const wanted = listed(kinds, 'or');
  if (!Construct.isConstruct(scope.value)) refuse(scope, `is ${show(scope.value)}, not a construct`, `pass one that holds a ${wanted}`);
  const { node }: IConstruct = scope.value;
  const held = objectsIn(scope.value).filter(({ apiVersion, kind }) => kinds.includes(knownKind(apiVersion, kind) as Kind));
  if (held.length === 0) refuse(scope, `is ${node.path}, which holds no ${wanted}`, 'pass the construct that defines the workload');

  const referenceOf = (object: ApiObject): string => `${object.kind}/${object.name}`;
  const chosen = name.exists ? held.filter(object => [object.name, referenceOf(object)].includes(name.text ?? '')) : held;
  if (chosen.length === 0) {
    refuse(name, `is ${show(name.value)}, which ${node.path} does not hold`, suggest(name.text ?? '', held.map(object => object.name)));
  }
  if (chosen.length > 1) {
    const choices = listed(chosen.map(referenceOf).map(show), 'or');
    refuse(scope, `is ${node.path}, which holds ${chosen.length} workloads`, `set ${name.location} to ${choices}`);
  }
  return chosen[0];
}

/**
 * Changes a user's object each time it is rendered, after its own patches. The rules then judge it as they do ours.
 *
 * A JSON patch would not do: generated classes drop the fields that they do not know, and a missing parent throws.
 */
export function amend(object: ApiObject, change: (manifest: Record<string, unknown>) => void): void {
  const toJson = object.toJson.bind(object) as () => Record<string, unknown>;
  object.toJson = (): unknown => {
    const manifest = toJson();
    change(manifest);
    return manifest;
  };
  AMENDED.add(object, true);
  // It would no longer see what is written.
  if (isOurs(object)) object.observer = undefined;
}

export function isAmended(object: ApiObject): boolean {
  return AMENDED.isOn(object);
}
