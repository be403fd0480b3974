import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { Skipped } from './build';
import { Files, LARGEST_INPUT_BYTES } from './files';
import { isGeneratorFile, keyIn, Kustomization, namesFile, Resource } from './kustomization';
import { realPath } from './walk';
import { manifestsIn } from '../../document/manifests';
import { parseYaml } from '../../document/yaml';
import { maskCredentials } from '../../kube/credentials';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';

const PROGRAMS = [['kustomize', 'build'], ['kubectl', 'kustomize']];
const LONGEST_BUILD_MS = 120_000;
const LONGEST_DETAIL = 300;

/** These would have kustomize run Helm, or are replaced by what is local. */
const LEFT_OUT = ['bases', 'helmcharts', 'helmglobals', 'helmchartinflationgenerator'];

export type Failure = Pick<Skipped, 'reason' | 'detail'>;

/**
 * Runs the real kustomize, on a copy of the kustomizations that names nothing but copied files.
 * It so has nothing to fetch and no plugin to run, and the user's tree stays as it is.
 */
export class Kustomize {
  private readonly limit = pLimit(availableParallelism());
  private readonly copies = new Map<Kustomization, string>();

  /** What the names in the copy stand for. */
  private readonly originals = new Map<string, string>();
  private programs = PROGRAMS;
  private scratch?: string;

  public constructor(private readonly files: Files) {}

  public build(kustomization: Kustomization): Promise<Manifest[] | Failure> {
    return this.limit(async () => {
      try {
        const output = await this.run(kustomization);
        return output === undefined ? { reason: 'no-kustomize' } : manifestsIn(parseYaml(output, { dialect: 'kubernetes' }));
      } catch (error) {
        return { reason: 'build-failed', detail: this.explain(error as Error) };
      }
    });
  }

  public close(): void {
    if (this.scratch !== undefined) rmSync(this.scratch, { recursive: true, force: true });
  }

  private async run(kustomization: Kustomization): Promise<string | undefined> {
    // Some wrappers of kubectl ask the cluster for its version.
    const options = { env: { ...process.env, KUBECONFIG: devNull }, timeout: LONGEST_BUILD_MS, maxBuffer: LARGEST_INPUT_BYTES };
    for (const [program, command] of this.programs) {
      const folder = this.pathOf(this.copy(kustomization));
      try {
        return (await promisify(execFile)(program, [command, folder], options)).stdout;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
        this.programs = this.programs.filter(([other]) => other !== program);
      }
    }
    return undefined;
  }

  /** Returns the name of the copy's folder. */
  private copy(kustomization: Kustomization): string {
    const earlier = this.copies.get(kustomization);
    if (earlier !== undefined) return earlier;
    const folder = this.nameFor(kustomization.folder);
    mkdirSync(this.pathOf(folder));

    const place = (resource: Resource): string =>
      typeof resource === 'string' ? this.copyFile(resource, folder) : `../${this.copy(resource)}`;
    const relocate = (field: Field, name: string): unknown => {
      if (field.isList) return field.items().map(item => relocate(item, name)).filter(item => item !== undefined);
      if (field.isMap) {
        const entries = field.entries().map(([key, child]) => [key, relocate(child, name ? `${name}.${key}` : key)]);
        return entries.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(entries);
      }
      if (!namesFile(field, name)) return field.value;
      const file = kustomization.inputs.get(field.text ?? '');
      return file && `${isGeneratorFile(field) ? `${keyIn(field)}=` : ''}${place(file)}`;
    };
    const placeConfig = (config: Field): string[] => {
      const [name, value] = [this.nameFor(config.file ?? ''), relocate(config, '')];
      if (value !== undefined) writeFileSync(this.pathOf(folder, name), JSON.stringify(value));
      return value === undefined ? [] : [name];
    };
    const settings = [...kustomization.settings].filter(([key]) => !LEFT_OUT.includes(key));
    writeFileSync(this.pathOf(folder, 'kustomization.yaml'), JSON.stringify({
      ...Object.fromEntries(settings.map(([key, field]) => [key, relocate(field, key)])),
      ...Object.fromEntries(Array.from(kustomization.plugins, ([list, configs]) => [list, configs.flatMap(placeConfig)])),
      resources: kustomization.resources.map(place),
      components: kustomization.components.map(place),
    }));
    this.copies.set(kustomization, folder);
    return folder;
  }

  private copyFile(file: string, folder: string): string {
    const [name, edited] = [this.nameFor(file), this.files.edited(file)];
    if (edited === undefined) copyFileSync(file, this.pathOf(folder, name));
    else writeFileSync(this.pathOf(folder, name), edited);
    return name;
  }

  private nameFor(original: string): string {
    const name = `copy${this.originals.size}_`;
    this.originals.set(name, original);
    return name;
  }

  private pathOf(...names: string[]): string {
    this.scratch ??= realPath(mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-')));
    return join(this.scratch, ...names);
  }

  /** kustomize puts the cause last. Its message may quote a whole object, so quoted YAML is cut. */
  private explain({ message, stderr }: Error & { stderr?: string }): string {
    const lines = (stderr || message).split('\n').filter(line => line.trim() && !line.startsWith('# Warning'));
    const text = (lines.at(0) ?? 'it was stopped')
      .replace(/^error: /i, '')
      .replace(/(?:\.\.\/)?(?:[^\s'"]*[\\/])?(copy\d+_)/g, (_path, name: string) => this.originals.get(name) ?? name)
      .replace(/\{.*\}/, '{…}');
    return maskCredentials(text.length > LONGEST_DETAIL ? `…${text.slice(-LONGEST_DETAIL)}` : text);
  }
}
