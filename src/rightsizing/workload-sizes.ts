import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { identitiesOf, resized, SIZED_KINDS, sizedContainersOf, SizeEntries, SizeEntry } from './model/sizes-file';
import { sizesIn } from './model/sizes-reader';
import { unmatchedSize } from './rules/sizes';
import { Finding } from '../checks/engine/rule';
import { objectsIn, render } from '../cluster/objects';
import { refuseProp } from '../cluster/props';
import { amend } from '../cluster/users-workloads';
import { readYaml } from '../document/yaml';
import { Field } from '../kube/field';
import { groupBy } from '../kube/json';
import { Kind } from '../kube/kinds';
import { Manifest } from '../kube/manifest';
import { nearest, show } from '../kube/wording';
import { findingAt } from '../synthesis/report';
import { Validation } from '../synthesis/validation';

/** The requests and limits of a sizes file, which `cdk8s-efficiency recommend --write` keeps up to date. */
export class WorkloadSizes extends Construct {
  /**
   * Gives the file's values to the workloads below `scope`, whoever makes them and whenever.
   * They replace those in the code, and what the file leaves out stays as it is.
   */
  public static fromFile(scope: Construct, id: string, path: string): WorkloadSizes {
    return new WorkloadSizes(scope, id, path);
  }

  private readonly entries: Field;
  private readonly sizes: SizeEntries;

  /** Each workload in the scope, as it was when it was first seen. */
  private readonly workloads = new Map<ApiObject, Manifest>();
  private readonly keys = new Map<ApiObject, string>();

  private constructor(private readonly scope: Construct, id: string, path: string) {
    super(scope, id);
    if (typeof path !== 'string' || path === '') refuseProp(this, 'path', `is ${show(path)}`, 'name a file, such as "sizes.yaml"');
    const documents = readYaml(path, 'kubernetes');
    this.sizes = sizesIn(documents);
    this.entries = (documents.at(0) ?? Field.of(undefined)).get('workloadSizes');
    Validation.of(this).addStep(this, { prepare: () => this.sizeNewWorkloads(), findings: () => this.unmatchedEntries() });
  }

  private sizeNewWorkloads(): void {
    const present = objectsIn(this.scope).filter(({ kind }) => SIZED_KINDS.includes(kind as Kind));
    const added = present.filter(object => !this.workloads.has(object));
    if (added.length === 0) return;
    for (const object of added) this.workloads.set(object, new Manifest(render(object)));

    const named = new Set([...this.workloads.values()].flatMap(workload => keysOf(workload)));
    for (const object of added) {
      const key = this.keyOf(this.workloads.get(object) as Manifest, named);
      if (key === undefined) continue;
      this.keys.set(object, key);
      amend(object, manifest => resize(new Manifest(manifest), this.sizes[key]));
    }
  }

  /** A workload that leaves its namespace to whoever applies it takes the one entry of its kind and name that no other has. */
  private keyOf(workload: Manifest, named: ReadonlySet<string>): string | undefined {
    const own = keysOf(workload).find(key => Object.hasOwn(this.sizes, key));
    if (own !== undefined || workload.namespace !== undefined) return own;
    const bare = keysOf(workload);
    const keys = Object.keys(this.sizes).filter(key => !named.has(key) && bare.includes(key.replace(/\/[^/]*/, '')));
    return keys.length === 1 ? keys[0] : undefined;
  }

  private *unmatchedEntries(): Generator<Finding> {
    const present = objectsIn(this.scope).filter(object => this.workloads.has(object));
    const byKey = groupBy(present, object => this.keys.get(object));
    for (const key of Object.keys(this.sizes)) {
      const containers = byKey.get(key)?.flatMap(object => [...sizedContainersOf(new Manifest(render(object))).keys()]);
      if (!containers) {
        const others = byKey.get(undefined)?.map(object => this.workloads.get(object)?.reference ?? '');
        yield this.unmatched(this.entries.get(key), `no workload below ${this.scope.node.path || 'the app'}`, others ?? []);
        continue;
      }
      for (const name of Object.keys(this.sizes[key]).filter(each => !containers.includes(each))) {
        yield this.unmatched(this.entries.get(key, name), `no container of ${key}`, containers.flatMap(each => each ?? []));
      }
    }
  }

  private unmatched({ file, line, key }: Field, nothing: string, names: readonly string[]): Finding {
    const likely = nearest(`${key}`, names);
    return findingAt(this, unmatchedSize, `has ${show(key)} at ${file}:${line}, which is ${nothing}`,
      likely === undefined ? 'remove the entry' : `remove the entry, or rename it to ${show(likely)}`);
  }
}

function keysOf(workload: Manifest): string[] {
  return identitiesOf(workload).map(({ kind, name }) => [kind, workload.namespace ?? [], name].flat().join('/'));
}

function resize(workload: Manifest, sizes: Readonly<Record<string, SizeEntry>>): void {
  const containers = sizedContainersOf(workload);
  for (const [name, size] of Object.entries(sizes)) {
    const container = containers.get(name);
    if (container?.isMap) Object.assign(container.value as object, { resources: resized(container.get('resources'), size) });
  }
}
