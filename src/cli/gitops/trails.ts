import { Files, wholeText } from './files';
import { documentsInText, keyIn, Kustomization } from './kustomization';
import { Layer, Rendered } from './origin';
import { Field, pathOf } from '../../kube/field';
import { isRecord } from '../../kube/json';
import { isClusterScoped } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { containersOf, podSpecOf } from '../../kube/pods';

/** The way of one object through the kustomizations. kustomize does not tell it, and renders the values itself. */
export interface Trail {
  /** The object as it is written, or as its generator describes it. */
  readonly base: Manifest;

  /** Each name that it has had. */
  readonly names: readonly string[];
  readonly namespace?: string;
  readonly layers: readonly Layer[];

  /** Whether more than its namespace changes on the way. */
  readonly changed: boolean;
}

const GENERATORS = { configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' };
const CHANGING_ALL = ['namePrefix', 'nameSuffix', 'commonLabels', 'labels', 'replacements', 'transformers', 'vars'];
const HASH_SUFFIX = /-[a-z0-9]{10}$/;

/** Finds the sources of what kustomizations build. */
export class Trails {
  private readonly found = new Map<Kustomization, readonly Trail[]>();

  public constructor(private readonly files: Files) {}

  public of(kustomization: Kustomization): readonly Trail[] {
    const trails = this.found.get(kustomization) ?? this.through(kustomization, []);
    this.found.set(kustomization, trails);
    return trails;
  }

  /** An object of kustomize's output, with its sources. */
  public traced(object: Manifest, kustomization: Kustomization): Manifest {
    let layers: readonly Layer[] | undefined;
    const find = (): readonly Layer[] => likeliest(object, this.of(kustomization))?.layers ?? [{ at: [], field: kustomization.at }];
    return new Rendered(object.value, () => layers ??= find());
  }

  /** In kustomize's order. A component also works on the objects `before` it. */
  private through(kustomization: Kustomization, before: readonly Trail[]): readonly Trail[] {
    const own = kustomization.resources
      .flatMap(resource => typeof resource === 'string' ? this.files.objects(resource).map(startOf) : this.of(resource));
    const generated = this.generated(kustomization, [...before, ...own]);
    const trails = kustomization.components.reduce<readonly Trail[]>((earlier, component) => this.through(component, earlier), generated);
    const patches = this.patches(kustomization);
    return trails.map(trail => transformed(trail, kustomization, patches.flatMap(patch => layersFrom(patch, trail))));
  }

  private generated(kustomization: Kustomization, earlier: readonly Trail[]): Trail[] {
    let trails = [...earlier];
    for (const [list, kind] of Object.entries(GENERATORS)) {
      for (const generator of kustomization.list(list)) {
        const [name = '', namespace] = [generator.get('name').scalar, generator.get('namespace').text];
        const data = this.dataOf(generator, kustomization);
        const layers = data.map(([key, field]) => ({ at: ['data', key], field }));
        if (['merge', 'replace'].includes(generator.get('behavior').text ?? '')) {
          const isTarget = ({ base, names }: Trail): boolean => base.kind === kind && names.includes(name);
          trails = trails.map(trail => isTarget(trail) ? { ...trail, layers: [...trail.layers, ...layers], changed: true } : trail);
          continue;
        }
        const texts = Object.fromEntries(data.map(([key, { text }]) => [key, text]));
        const value = { apiVersion: 'v1', kind, metadata: { name, namespace }, [kind === 'Secret' ? 'stringData' : 'data']: texts };
        const all = [{ at: [], field: generator }, ...layers];
        trails.push({ ...startOf(new Rendered(value, () => all)), layers: all, changed: generator.get('envs').exists });
      }
    }
    return trails;
  }

  private dataOf(generator: Field, { inputs }: Kustomization): Array<[string, Field]> {
    const literals = generator.get('literals').items()
      .map((entry): [string, Field] => [keyIn(entry), entry.embed(entry.text?.replace(/^[^=]*=/, ''))]);
    const contents = generator.get('files').items().flatMap((entry): Array<[string, Field]> => {
      const file = inputs.get(entry.text ?? '');
      return file === undefined ? [] : [[keyIn(entry), wholeText(file, this.files.contents(file))]];
    });
    return [...literals, ...contents];
  }

  private patches(kustomization: Kustomization): Patch[] {
    const builtIn = kustomization.plugins.get('transformers')?.filter(config => config.get('kind').text?.startsWith('Patch')) ?? [];
    return [...kustomization.list('patchesStrategicMerge', 'patches', 'patchesJson6902'), ...builtIn].flatMap(entry => {
      const file = kustomization.inputs.get(entry.text ?? entry.get('path').text ?? '');
      const documents = file === undefined ? documentsInText(entry.isMap ? entry.get('patch') : entry) : this.files.documents(file);
      return documents.map(document => ({ document, target: entry.get('target') }));
    });
  }
}

interface Patch {
  readonly document: Field;
  readonly target: Field;
}

/** An object as it is written, in the namespace that it will have. */
export function asWritten({ base, namespace, layers }: Trail): Manifest {
  return new Rendered(inNamespace(base, namespace), () => layers.filter(({ at, field }, index) =>
    index === 0 || (at.length > 0 && (at.at(-1) === 'namespace' || field.value === base.get(...at).value))));
}

/** An object's value, moved to a namespace if its kind has one. */
export function inNamespace(object: Manifest, namespace: string | undefined): unknown {
  const [{ value }, metadata] = [object, object.get('metadata').value];
  if (namespace === undefined || isClusterScoped(object.kind) || !isRecord(value) || !isRecord(metadata)) return value;
  return { ...value, metadata: { ...metadata, namespace } };
}

function startOf(base: Manifest): Trail {
  return { base, names: [base.name], namespace: base.namespace, layers: [{ at: [], field: base }], changed: false };
}

function transformed(trail: Trail, kustomization: Kustomization, patches: readonly Layer[]): Trail {
  const { base, names } = trail;
  const namespace = kustomization.get('namespace');
  const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map(key => kustomization.get(key).scalar);
  const replicas = kustomization.list('replicas').filter(entry => names.includes(entry.get('name').text ?? ''))
    .map(entry => ({ at: ['spec', 'replicas'], field: entry.get('count') }));
  const labels = [kustomization.get('commonLabels'), ...kustomization.list('labels').map(entry => entry.get('pairs'))]
    .map(field => ({ at: ['metadata', 'labels'], field }));
  const changes = [...patches, ...replicas, ...imagesFrom(kustomization, base)];
  const common = [
    { at: ['metadata', 'namespace'], field: namespace },
    { at: ['metadata', 'annotations'], field: kustomization.get('commonAnnotations') },
    ...labels,
  ];
  return {
    base,
    names: [...names, `${prefix}${names.at(-1)}${suffix}`],
    namespace: namespace.text || trail.namespace,
    layers: [...trail.layers, ...changes, ...common.filter(({ field }) => field.exists)],
    changed: trail.changed || changes.length > 0 || CHANGING_ALL.some(key => kustomization.get(key).exists),
  };
}

function imagesFrom(kustomization: Kustomization, base: Manifest): Layer[] {
  const images = [base.spec, ...containersOf(podSpecOf(base))].map(container => container.get('image'));
  return kustomization.list('images').flatMap(entry => images
    .filter(({ text }) => text !== undefined && text.replace(/(?::[^:/@]+)?(?:@.*)?$/, '') === entry.get('name').text)
    .map(image => ({ at: pathOf(image), field: entry })));
}

function layersFrom({ document, target }: Patch, trail: Trail): Layer[] {
  if (!(target.exists ? isSelected(target, trail) : isNamed(document, trail))) return [];
  if (!document.isList) return [{ at: [], field: document }];
  return document.items().map(operation => {
    const at = (operation.get('path').text ?? '').split('/').slice(1).map(key => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    // Later patches may move an item that was put in at an index.
    const isInserted = operation.get('op').text === 'add' && /^\d+$/.test(at.at(-1) ?? '');
    return { at: isInserted ? [...at.slice(0, -1), '-'] : at, field: operation.get('value').declared ? operation.get('value') : operation };
  });
}

function isNamed(patch: Field, { base, names, namespace }: Trail): boolean {
  const wanted = patch.get('metadata').textMap();
  return patch.get('kind').text === base.kind && names.includes(wanted.name)
    && [undefined, base.namespace, namespace].includes(wanted.namespace);
}

/** Of a label selector, only an equality that the object's own labels contradict rules it out: others may be added on the way. */
function isSelected(target: Field, { base, names, namespace }: Trail): boolean {
  const fits = (key: string, ...texts: Array<string | undefined>): boolean => {
    const pattern = target.get(key).text;
    try {
      return !pattern || texts.some(text => new RegExp(`^(?:${pattern})$`).test(text ?? ''));
    } catch {
      return true;
    }
  };
  const labels = base.get('metadata', 'labels');
  const isContradicted = [...(target.get('labelSelector').text ?? '').matchAll(/([\w./-]+) *==? *([\w.-]*)/g)]
    .some(([, key, value]) => labels.get(key).exists && labels.get(key).scalar !== value);
  return fits('kind', base.kind) && fits('name', ...names) && fits('namespace', base.namespace, namespace) && !isContradicted;
}

/** A patch or a replacement may rename an object, so the names only count towards a match. */
function likeliest(object: Manifest, trails: readonly Trail[]): Trail | undefined {
  const score = ({ names, namespace, base }: Trail): number => {
    const isNamesake = [object.name, object.name.replace(HASH_SUFFIX, '')].includes(names[names.length - 1]);
    return 8 * Number(isNamesake) + 4 * Number(object.name.includes(base.name)) + 2 * Number(namespace === object.namespace)
      + Number(base.apiVersion === object.apiVersion);
  };
  return trails.filter(({ base }) => base.kind === object.kind)
    .reduce<Trail | undefined>((best, trail) => best && score(best) >= score(trail) ? best : trail, undefined);
}
