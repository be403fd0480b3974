import { basename, join } from 'node:path';
import { Skipped, skippedAt } from './build';
import { Files } from './files';
import { isFolder, realPath } from './walk';
import { InputError } from '../../document/error';
import { parseYaml } from '../../document/yaml';
import { maskCredentials } from '../../kube/credentials';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { Dialect } from '../../kube/scalars';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The lists of generators, transformers and validators, of which only the built-in ones may run. */
export const PLUGIN_LISTS = ['generators', 'transformers', 'validators'];

/** The fields that name a file, in a kustomization and in the config of a built-in plugin. */
const FILE_FIELD = new RegExp(`^(?:${[
  '(?:patches|patchesjson6902|replacements|openapi)\\.path',
  '(?:(?:configmap|secret)generator\\.)?(?:files|envs?)',
  'patchesstrategicmerge|crds|configurations|paths?|targetfilepath',
].join('|')})$`);

const REMOTE = /^(?:[a-z][a-z0-9+.-]*:\/\/|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i;

/** A file of objects, or a kustomization. */
export type Resource = string | Kustomization;

/** A kustomization file, or the one that Flux or Argo CD writes around a folder. It holds only what is local and built in. */
export class Kustomization {
  public readonly settings: ReadonlyMap<string, Field>;
  public readonly resources: Resource[] = [];
  public readonly components: Kustomization[] = [];

  /** The configs of built-in plugins, by their list. */
  public readonly plugins = new Map<string, Field[]>();

  /** The patches and other files that it names, by their entry. */
  public readonly inputs = new Map<string, string>();

  /** Whether a patch, a transformer or a component had to be left out. */
  public lacksChanges = false;

  /** `at` is the kustomization file's document, or the application. */
  public constructor(public readonly folder: string, public readonly at: Field, settings: Iterable<[string, Field]>) {
    this.settings = new Map(Array.from(settings, ([key, field]) => [folded(key), field]));
  }

  /** Whether it is a file, and not a controller's. */
  public get isWritten(): boolean {
    return !(this.at instanceof Manifest);
  }

  public get isComponent(): boolean {
    return this.get('kind').text === 'Component';
  }

  public get(key: string): Field {
    return this.settings.get(folded(key)) ?? Field.of(undefined);
  }

  public list(...keys: string[]): Field[] {
    return keys.flatMap(key => this.get(key).items());
  }

  /** Itself, and all that it includes. */
  public all(found: Set<Kustomization> = new Set()): Set<Kustomization> {
    if (found.has(this)) return found;
    found.add(this);
    for (const each of [...this.resources, ...this.components]) if (typeof each !== 'string') each.all(found);
    return found;
  }

  /** The real paths of the files that building it reads. */
  public files(): Set<string> {
    return new Set([...this.all()].flatMap(({ at, isWritten, resources, inputs }) => [
      ...isWritten ? [at.file ?? ''] : [],
      ...resources.filter(resource => typeof resource === 'string'),
      ...inputs.values(),
    ]).map(realPath));
  }
}

/** Reads kustomizations, each once, and notes what they name that will not be built. */
export class Kustomizations {
  private readonly byFolder = new Map<string, Kustomization | undefined>();
  private readonly gaps = new Map<Kustomization, Skipped[]>();

  public constructor(private readonly files: Files) {}

  /** The kustomization of a folder. One that includes itself is not there the second time. */
  public in(folder: string): Kustomization | undefined {
    const real = realPath(folder);
    if (!this.byFolder.has(real)) {
      this.byFolder.set(real, undefined);
      const file = KUSTOMIZATION_NAMES.map(name => join(folder, name)).find(path => this.files.has(path));
      const document = file === undefined ? undefined : this.files.documents(file).at(0) ?? Field.of({}, { file, lineOf: () => 1 });
      // Some people give that name to a Flux Kustomization.
      if (!document || document.get('spec').exists) return undefined;
      this.byFolder.set(real, this.resolve(new Kustomization(folder, document, document.entries())));
    }
    return this.byFolder.get(real);
  }

  /** What a kustomization, or one that it includes, names in vain. */
  public gapsOf(top: Kustomization): Skipped[] {
    return [...top.all()].flatMap(each => this.gaps.get(each) ?? []);
  }

  /** Finds what the settings name. */
  public resolve(kustomization: Kustomization): Kustomization {
    const { resources, components, plugins, settings } = kustomization;
    this.gaps.set(kustomization, []);
    for (const entry of kustomization.list('bases', 'resources')) {
      const path = this.locate(kustomization, entry);
      const resource = path !== undefined && isFolder(path) ? this.included(kustomization, entry, path) : path;
      if (resource !== undefined) resources.push(resource);
    }
    for (const entry of kustomization.list('components')) {
      const path = this.locate(kustomization, entry);
      const component = path === undefined ? undefined : this.included(kustomization, entry, path);
      if (component) components.push(component);
      else kustomization.lacksChanges = true;
    }
    for (const list of PLUGIN_LISTS) {
      plugins.set(list, kustomization.list(list).flatMap(entry => this.builtIns(kustomization, entry, list)));
    }
    for (const [key, setting] of [...settings, ...[...plugins.values()].flat().flatMap(config => config.entries())]) {
      for (const entry of fileEntries(setting, key)) this.addInput(kustomization, entry, /patch|replacement|path/i.test(key));
    }
    return kustomization;
  }

  private addInput(kustomization: Kustomization, entry: Field, changesObjects: boolean): void {
    const path = this.locate(kustomization, entry, fileIn(entry));
    if (path !== undefined && this.files.has(path)) kustomization.inputs.set(entry.text ?? '', path);
    else kustomization.lacksChanges ||= changesObjects;
  }

  private builtIns(kustomization: Kustomization, entry: Field, list: string): Field[] {
    const isInline = entry.text?.includes('\n');
    const path = isInline ? undefined : this.locate(kustomization, entry);
    const file = path !== undefined && this.files.has(path) ? path : undefined;
    if (file !== undefined) kustomization.inputs.set(entry.text ?? '', file);
    const configs = file === undefined ? documentsInText(entry).filter(({ isMap }) => isMap) : this.files.documents(file);
    if (configs.length > 0 && configs.every(isBuiltIn)) return [...configs];
    if (isInline || path !== undefined) this.gaps.get(kustomization)?.push(skippedAt(entry, 'plugin', configs.at(0)?.get('kind').text));
    kustomization.lacksChanges ||= list === 'transformers';
    return [];
  }

  private included(kustomization: Kustomization, entry: Field, folder: string): Kustomization | undefined {
    const included = this.in(folder);
    const detail = `${entry.text} has no kustomization, or includes this one`;
    if (!included) this.gaps.get(kustomization)?.push(skippedAt(entry, 'missing', detail));
    return included;
  }

  private locate(kustomization: Kustomization, entry: Field, name: string = entry.scalar ?? ''): string | undefined {
    const path = this.files.below(kustomization.folder, name);
    if (name !== '' && (this.files.has(path) || isFolder(path))) return path;
    this.gaps.get(kustomization)?.push(skippedAt(entry, REMOTE.test(name) ? 'remote' : 'missing', maskCredentials(name)));
    return undefined;
  }
}

/** The values at or below a setting that name a file. */
export function fileEntries(setting: Field, name: string): Field[] {
  if (setting.isList) return setting.items().flatMap(item => fileEntries(item, name));
  if (setting.isMap) return setting.entries().flatMap(([key, child]) => fileEntries(child, `${name}.${key}`));
  return namesFile(setting, name) ? [setting] : [];
}

/** Whether a value names a file. `name` is its path, without the indices. Some lists also take a patch's text. */
export function namesFile({ text }: Field, name: string): boolean {
  return !!text && FILE_FIELD.test(folded(name)) && (REMOTE.test(text) || !/\n|^\s*\{/.test(text));
}

/** A generator's file may be written as `key=path`. */
export function keyIn({ text = '' }: Field): string {
  return text.includes('=') ? text.slice(0, text.indexOf('=')) : basename(text);
}

export function isGeneratorFile(entry: Field): boolean {
  return folded(String(entry.parent?.key)) === 'files';
}

/** The documents of a field's text, such as an inline patch. */
export function documentsInText(host: Field, dialect: Dialect = 'kubernetes'): Field[] {
  try {
    return parseYaml(host.text ?? '', { dialect }).map(document => host.embed(document.value, document));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

function isBuiltIn(config: Field): boolean {
  return config.get('apiVersion').text === 'builtin' && !/helm/i.test(config.get('kind').text ?? '');
}

function fileIn(entry: Field): string {
  return (entry.text ?? '').replace(isGeneratorFile(entry) ? /^[^=]*=/ : /^/, '');
}

/** kustomize reads its keys in any case. */
function folded(key: string): string {
  return key.toUpperCase().toLowerCase();
}
