import { isDeepStrictEqual } from 'node:util';
import { Field, Path, pathOf, Source } from '../../kube/field';
import { Manifest } from '../../kube/manifest';

/** A part of a source file that goes into a rendered document. */
export interface Layer {
  /** Where it goes. As in a JSON patch, `-` is some item of a list. */
  readonly at: Path;
  readonly field: Field;
}

/** What tells the items of Kubernetes' lists apart. */
const MERGE_KEYS = ['mountPath', 'name', 'containerPort', 'port', 'topologyKey'];

/** A patch repeats these only to say what it is for. */
const IDENTITY_KEYS: readonly unknown[] = [...MERGE_KEYS, 'apiVersion', 'kind', 'namespace'];

/** An object that a program made. Its layers are looked for only when somebody asks where a field comes from. */
export class Rendered extends Manifest {
  public constructor(value: unknown, public readonly layers: () => readonly Layer[]) {
    super(value, sourceOf(value, layers));
  }
}

/** A document that was merged from layers, and that stands in the place of `host`. */
export class Merged extends Field {
  public constructor(value: unknown, host: Field, layers: readonly Layer[]) {
    super(value, host, undefined, sourceOf(value, () => layers));
  }
}

/** The document that an object starts as, and then whatever changes it, in order. */
export function layersOf(object: Manifest): readonly Layer[] {
  return object instanceof Rendered ? object.layers() : [{ at: [], field: object }];
}

/** An object with the same sources and another value. */
export function withValue(object: Manifest, value: unknown): Manifest {
  return new Rendered(value, () => layersOf(object));
}

/** The field of a source file that set a rendered one. For a field that nothing sets, it is the nearest one above. */
export function originOf(field: Field): Field {
  let top = field;
  while (top.parent && top.key !== undefined) top = top.parent;
  return top instanceof Rendered ? originOf(trace(top.value, pathOf(field), top.layers())) : field;
}

function sourceOf(value: unknown, layers: () => readonly Layer[]): Source {
  return {
    fileOf: path => trace(value, path, layers()).file,
    lineOf: (path, lineInText) => trace(value, path, layers()).lineOf([], lineInText),
  };
}

/** Of the layers that reach furthest down the path, the last with the rendered value. */
function trace(value: unknown, path: Path, layers: readonly Layer[]): Field {
  const steps = [Field.of(value)];
  for (const key of path) steps.push(steps[steps.length - 1].get(key));

  const reaches = layers.flatMap(layer => reach(layer, steps) ?? []);
  if (reaches.length === 0) return layers[0].field;
  const depth = Math.max(...reaches.map(each => each.depth));
  const rendered = steps[depth];
  const fields = reaches.filter(each => each.depth === depth).map(({ field }) => field);
  const isShared = rendered.isMap || IDENTITY_KEYS.includes(rendered.key);
  const candidates = isShared ? fields : fields.reverse();
  return candidates.find(field => isDeepStrictEqual(field.value, rendered.value)) ?? candidates[0];
}

function reach({ at, field: top }: Layer, steps: readonly Field[]): { field: Field; depth: number } | undefined {
  const leadsThere = at.length < steps.length
    && at.every((key, index) => key === '-' ? typeof steps[index + 1].key === 'number' : String(key) === String(steps[index + 1].key));
  if (!leadsThere || (at.at(-1) === '-' && !isSameItem(top, steps[at.length]))) return undefined;

  let [field, depth] = [top, at.length];
  for (const step of steps.slice(at.length + 1)) {
    const next = typeof step.key === 'number' ? itemFor(field.items(), step, step.key) : field.get(step.key ?? '');
    if (!next?.declared || !step.declared) break;
    [field, depth] = [next, depth + 1];
  }
  return { field, depth };
}

/** Patches add, remove and reorder items, so an index counts only when nothing else tells. */
function itemFor(items: readonly Field[], rendered: Field, index: number): Field | undefined {
  const inPlace = items.at(index);
  if (inPlace && isSameItem(inPlace, rendered)) return inPlace;
  return items.find(item => isSameItem(item, rendered)) ?? (items.length === rendered.parent?.items().length ? inPlace : undefined);
}

function isSameItem(item: Field, rendered: Field): boolean {
  const key = MERGE_KEYS.find(each => rendered.get(each).exists);
  return key === undefined ? isDeepStrictEqual(item.value, rendered.value) : item.get(key).value === rendered.get(key).value;
}
