import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ruleFailed } from '../../checks/engine/engine';
import { Finding } from '../../checks/engine/rule';
import { selectorMismatch } from '../../checks/rules/pods';
import { InputError } from '../../document/error';
import { readYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';

const FILE_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** What the kustomizations around some files say about them. We do not run kustomize, so this only prevents false alarms. */
export class Kustomizations {
  /** For each folder, the nearest one at or above it that has a kustomization. */
  private readonly roots = new Map<string, string | undefined>();
  private readonly fragments = new Set<string>();
  private addsSelectors = false;

  public constructor(files: readonly string[]) {
    for (const file of files) this.rootOf(dirname(resolve(file)));
  }

  /** Whether a file is a patch, or the content of a generated ConfigMap or Secret, and so not a whole object. */
  public isFragment(file: string): boolean {
    return this.fragments.has(resolve(file));
  }

  /** Whether a finding is only there because kustomize has not run. */
  public explains({ rule, at, object, related = [] }: Finding): boolean {
    if (rule === selectorMismatch.id) return this.addsSelectors && !at.exists && this.rootOfObject(object) !== undefined;
    // A rule that failed lists every object as related.
    return rule !== ruleFailed.id && related.some(other => this.areAlternatives(object, other));
  }

  /** Overlays for different clusters each have their own copy of an object. */
  private areAlternatives(left: Manifest, right: Manifest): boolean {
    if (left.reference !== right.reference) return false;
    const [leftRoot, rightRoot] = [left, right].map(object => this.rootOfObject(object));
    return leftRoot !== undefined && rightRoot !== undefined && leftRoot !== rightRoot;
  }

  private rootOfObject({ file = '' }: Manifest): string | undefined {
    return this.roots.get(dirname(resolve(file)));
  }

  private rootOf(folder: string): string | undefined {
    if (!this.roots.has(folder)) {
      const above = folder === dirname(folder) ? undefined : this.rootOf(dirname(folder));
      const file = FILE_NAMES.map(name => join(folder, name)).find(path => existsSync(path));
      if (file) this.learn(folder, readKustomization(file));
      this.roots.set(folder, file ? folder : above);
    }
    return this.roots.get(folder);
  }

  private learn(folder: string, kustomization: Field): void {
    const entries = (...lists: string[]): Field[] => lists.flatMap(list => kustomization.get(list).items());
    const patches = entries('patches', 'patchesStrategicMerge', 'patchesJson6902')
      .flatMap(patch => patch.text ?? patch.get('path').text ?? []);
    // A generator's file may be written as `key=path`.
    const contents = entries('configMapGenerator', 'secretGenerator').flatMap(generator => generator.get('files').texts());
    for (const path of [...patches, ...contents.map(entry => entry.replace(/^[^=]*=/, ''))]) this.fragments.add(resolve(folder, path));
    this.addsSelectors ||= kustomization.get('commonLabels').exists || entries('labels').some(set => set.get('includeSelectors').boolean);
  }
}

/** One that cannot be read tells us nothing. If it is among the files to check, it is reported there. */
function readKustomization(file: string): Field {
  try {
    return readYaml(file, 'kubernetes').at(0) ?? Field.of({});
  } catch (error) {
    if (error instanceof InputError) return Field.of({});
    throw error;
  }
}
