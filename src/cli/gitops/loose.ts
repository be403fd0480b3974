import { basename, dirname, join, relative, sep } from 'node:path';
import { Build, buildOf, skippedAt } from './build';
import { Files } from './files';
import { isFile, realPath } from './walk';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { podSpecOf, WORKLOAD_KINDS } from '../../kube/pods';

type ObjectsByFile = ReadonlyArray<readonly [string, readonly Manifest[]]>;

/**
 * Files that nothing joins. They are taken for one cluster's until two of them hold the same object. That shows them to be
 * alternatives, so each folder is then taken by itself, and within a folder each file that has such a namesake.
 */
export function looseBuilds(folder: string, names: readonly string[], files: Files): Build[] {
  const whole = names.map(file => {
    const objects = files.objects(file);
    const partial = names.length > 1 ? objects.find(isPartial) : undefined;
    if (partial) files.skipped.push(skippedAt(partial, 'partial'));
    // What stands beside a patch or an assertion is one too, even if it would do as an object.
    return [file, partial ? [] : files.legible(objects)] as const;
  });
  return split(folder, whole.filter(([, objects]) => objects.length > 0), files);
}

/** Whether a file holds what a KUTTL or Chainsaw test expects, or expects not to find. */
export function isAssertion(file: string): boolean {
  const name = basename(file);
  return /^\d+-(?:assert\b.*|errors?\.ya?ml)$/.test(name)
    || (/assert|error|patch/.test(name) && isFile(join(dirname(file), 'chainsaw-test.yaml')));
}

function split(folder: string, entries: ObjectsByFile, files: Files): Build[] {
  if (namesakesIn(entries).size === 0) return together(folder, entries);
  const byFolder = groupBy(entries, ([file]) => relative(folder, dirname(file)).split(sep)[0]);
  const direct = byFolder.get('') ?? [];
  const namesakes = namesakesIn(direct);
  for (const object of namesakes.values()) files.skipped.push(skippedAt(object, 'namesake', object.reference));
  return [
    ...together(folder, direct.filter(([file]) => !namesakes.has(file))),
    ...direct.filter(([file]) => namesakes.has(file)).flatMap(entry => together(entry[0], [entry])),
    ...[...byFolder].flatMap(([name, below]) => name === '' ? [] : split(join(folder, name), below, files)),
  ];
}

function together(name: string, entries: ObjectsByFile): Build[] {
  if (entries.length === 0) return [];
  const files = new Set(entries.map(([file]) => realPath(file)));
  return [buildOf({ name, kind: 'files', objects: entries.flatMap(([, objects]) => objects), files })];
}

/** For each file, an object that another has too. Files that are applied one by one often each declare their namespace. */
function namesakesIn(entries: ObjectsByFile): Map<string, Manifest> {
  const named = entries.flatMap(([file, objects]) =>
    objects.filter(({ name, kind }) => name && kind !== 'Namespace').map(object => ({ file, object })));
  const groups = [...groupBy(named, ({ object }) => object.reference).values()];
  return new Map(groups.filter(group => group.some(({ file }) => file !== group[0].file)).flat().map(({ file, object }) => [file, object]));
}

/** Whether an object is written to be merged with another, or compared with one: it lacks its very core, or has more than an object may. */
function isPartial(object: Manifest): boolean {
  if (!object.knownKind) return false;
  const isExported = object.get('metadata', 'uid').exists || object.get('metadata', 'creationTimestamp').declared;
  const hasStatus = object.knownKind !== 'CustomResourceDefinition' && object.get('status').leaves().some(({ value }) => value);
  return (hasStatus && !isExported) || hasDirective(object) || coreOf(object).some(({ exists }) => !exists);
}

function coreOf(object: Manifest): Field[] {
  const { knownKind, spec } = object;
  const name = object.get('metadata', 'generateName').exists ? [] : [object.get('metadata', 'name')];
  if (knownKind === 'Service' || knownKind?.endsWith('Monitor')) return [...name, spec];
  if (knownKind === 'HorizontalPodAutoscaler') return [...name, spec.get('scaleTargetRef')];
  if (knownKind === 'OpenTelemetryCollector') return [...name, spec.get('config')];
  if (!WORKLOAD_KINDS.some(kind => kind === knownKind)) return name;
  const containers = podSpecOf(object).get('containers');
  const selector = object.apiVersion === 'apps/v1' ? [spec.get('selector')] : [];
  return [...name, ...selector, containers, ...containers.items().map(container => container.get('image'))];
}

/** The `$patch` of a strategic merge, and the `(expression)` of a Chainsaw or Kyverno assertion. */
function hasDirective(field: Field): boolean {
  return field.items().some(hasDirective) || field.entries().some(([key, child]) => /^(?:\$patch$|[(~])/.test(key) || hasDirective(child));
}
