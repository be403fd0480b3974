import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { meets, Requirement } from '../../kube/selectors';

interface Entry {
  readonly object: Manifest;
  readonly labels: Record<string, string>;
}

/** Finds objects by their labels, or by those of their pods, without going through them all for each selector. */
export class LabelIndex {
  private readonly all: Entry[];
  private readonly byNamespace: Map<string, Entry[]>;
  private readonly indexes = new Map<Entry[], Map<string, Entry[]>>();

  public constructor(objects: readonly Manifest[], labelsOf: (object: Manifest) => Field) {
    this.all = objects.map(object => ({ object, labels: labelsOf(object).textMap() }));
    this.byNamespace = groupBy(this.all, ({ object }) => object.namespace ?? '');
  }

  /** The objects that meet the requirements, in one namespace or, without one, in any. */
  public select(namespace: string | undefined, requirements: readonly Requirement[]): Manifest[] {
    const scopes = namespace === undefined ? [this.all] : [namespace, ''].map(name => this.byNamespace.get(name));
    return scopes
      .flatMap(entries => entries ? this.narrowed(entries, requirements) : [])
      .filter(({ labels }) => requirements.every(requirement => meets(labels, requirement)))
      .map(({ object }) => object);
  }

  /** The entries that have the rarest of the required labels. */
  private narrowed(entries: Entry[], requirements: readonly Requirement[]): Entry[] {
    const index = this.indexes.get(entries) ?? byLabel(entries);
    this.indexes.set(entries, index);
    return requirements
      .filter(({ operator, values }) => operator === 'In' && values?.length === 1)
      .map(({ key, values = [] }) => index.get(`${key}=${values[0]}`) ?? [])
      .reduce((smallest, bucket) => bucket.length < smallest.length ? bucket : smallest, entries);
  }
}

function byLabel(entries: readonly Entry[]): Map<string, Entry[]> {
  const index = new Map<string, Entry[]>();
  for (const entry of entries) {
    for (const label of Object.entries(entry.labels).map(pair => pair.join('='))) {
      if (!index.has(label)) index.set(label, []);
      index.get(label)?.push(entry);
    }
  }
  return index;
}
