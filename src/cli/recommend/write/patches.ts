import { stringify } from 'yaml';
import { Way } from './declarations';
import { Edit } from '../../../document/yaml-file';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';

/** The edits that add the ways' patches to their lists: one strategic merge patch for each object. */
export function patchEdits(ways: readonly Way[]): Edit[] {
  const patching = ways.flatMap(({ patch, effect }) => patch && effect ? [{ ...patch, edits: effect.edits }] : []);
  return [...groupBy(patching, ({ list }) => `${list.file}:${list.root.line}`).values()].flatMap(ofList => {
    const byObject = groupBy(ofList, ({ edits }) => edits[0].at.root as Manifest);
    return Array.from(byObject, ([{ apiVersion, kind }, ofObject], index) => {
      const [{ list, target }] = ofObject;
      const body = { apiVersion, kind, metadata: { name: target.name } };
      for (const { at, value } of ofObject.flatMap(({ edits }) => edits)) containerFor(at, body)[at.key as string] = value;
      const { namespace, name } = target;
      // The name of a target is a regular expression.
      const selector = { kind, name: name.replaceAll('.', '\\.'), ...namespace !== undefined && { namespace } };
      return { at: list.get(list.items().length + index), value: { target: selector, patch: stringify(body, { version: '1.1' }) } };
    });
  });
}

/** The map in a patch that stands for a field's parent, made if need be. */
function containerFor({ parent }: Field, body: object): Record<string, unknown> {
  if (!parent?.parent) return body as Record<string, unknown>;
  const above = containerFor(parent, body);
  if (!Array.isArray(above)) return (above[parent.key as string] ??= parent.isList ? [] : {}) as Record<string, unknown>;
  // kustomize moves the items that a patch names to the front, so those ahead of this one are named too.
  const index = parent.key as number;
  while (above.length <= index) above.push({ name: parent.parent.get(above.length, 'name').value });
  return above[index] as Record<string, unknown>;
}
