import { groupBy } from '../../kube/json';
import { Kind } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { WORKLOAD_KINDS } from '../../kube/pods';
import { Version } from '../../kube/version';

/** What the manifests are for. */
export interface Target {
  readonly kubernetesVersion: Version;

  /** Whether it is declared to be OpenShift. What its hosts and shipped profiles hold is assumed only then. */
  readonly openShift?: boolean;
}

/** The objects that go to one cluster, indexed so that no rule needs to scan them for each object. */
export class ManifestSet {
  public readonly kubernetesVersion: Version;
  public readonly openShift: boolean;
  private readonly byKind: Map<Kind | undefined, Manifest[]>;
  private readonly byName: Map<string, Manifest[]>;
  private readonly byReference: Map<string, Manifest[]>;
  private readonly views = new Map<unknown, unknown>();

  public constructor(public readonly all: readonly Manifest[], target: Target) {
    this.kubernetesVersion = target.kubernetesVersion;
    this.openShift = target.openShift ?? false;
    this.byKind = groupBy(all, manifest => manifest.knownKind);
    this.byName = groupBy(all, ({ knownKind, name }) => `${knownKind}/${name}`);
    this.byReference = groupBy(all, ({ knownKind, namespace = '', name }) => `${knownKind}/${namespace}/${name}`);
  }

  public ofKind(...kinds: Kind[]): Manifest[] {
    return kinds.flatMap(kind => this.byKind.get(kind) ?? []);
  }

  /** Every object with a pod template, and bare pods. */
  public workloads(): Manifest[] {
    return this.ofKind(...WORKLOAD_KINDS);
  }

  /** An object by name. A manifest without a namespace may be applied to any, so it matches when no other does. */
  public find(kind: Kind, namespace: string | undefined, name: string | undefined): Manifest | undefined {
    if (!name) return undefined;
    const inNamespace = (wanted: string): Manifest | undefined => this.byReference.get(`${kind}/${wanted}/${name}`)?.[0];
    if (namespace !== undefined) return inNamespace(namespace) ?? inNamespace('');
    const namesakes = this.byName.get(`${kind}/${name}`);
    return inNamespace('') ?? (namesakes?.length === 1 ? namesakes[0] : undefined);
  }

  /** A view that several rules share, such as the parsed collectors. Each function runs once. */
  public view<T>(compute: (manifests: ManifestSet) => T): T {
    if (!this.views.has(compute)) this.views.set(compute, compute(this));
    return this.views.get(compute) as T;
  }
}
