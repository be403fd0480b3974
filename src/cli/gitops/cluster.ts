import { Field } from '../../kube/field';
import { groupOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';

/** The objects that go to one cluster: those of a build, and of the applications that it leads to. */
export class Cluster {
  private readonly byName = new Map<string, Manifest[]>();

  public constructor(objects: readonly Manifest[] = []) {
    this.add(objects);
  }

  public add(objects: readonly Manifest[]): void {
    for (const object of objects) {
      const key = `${object.kind}/${object.name}`;
      this.byName.set(key, [object, ...this.byName.get(key) ?? []]);
    }
  }

  /** What a `{kind, name, namespace}` of an object refers to. Of two versions of one object, it is the one added last. */
  public find(reference: Field, from: Manifest): Manifest | undefined {
    const { kind, name, namespace = from.namespace } = reference.textMap() as Partial<Record<string, string>>;
    const namesakes = this.byName.get(`${kind}/${name}`) ?? [];
    return namesakes.find(object => object.namespace === namespace) ?? namesakes.find(object => !object.namespace || !namespace);
  }
}

/** Whether an object is of a kind such as `HelmRelease.helm.toolkit.fluxcd.io`. */
export function isA({ kind, apiVersion }: Manifest, qualifiedKind: string): boolean {
  return `${kind}.${groupOf(apiVersion)}` === qualifiedKind;
}

/** The value of a document, with each text and key changed. */
export function mapTexts(field: Field, change: (text: string, at: Field) => unknown): unknown {
  if (field.isList) return field.items().map(item => mapTexts(item, change));
  if (field.isMap) return Object.fromEntries(field.entries().map(([key, child]) => [change(key, child), mapTexts(child, change)]));
  return field.text === undefined ? field.value : change(field.text, field);
}
