import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Obstacle } from './settings';
import { unlisted } from '../../../document/manifests';
import { embeddedYaml, readYaml } from '../../../document/yaml';
import { YamlFile } from '../../../document/yaml-file';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { listed } from '../../../kube/wording';
import { sourcesOf } from '../../gitops/applications';
import { Build } from '../../gitops/build';
import { isA } from '../../gitops/cluster';
import { LARGEST_INPUT_BYTES, repositoryOf } from '../../gitops/files';
import { originOf } from '../../gitops/origin';
import { filesBelow, foldersFrom, isFolder, isWithin, realPath } from '../../gitops/walk';

/** The folder of a cdk8s app, and the one that it synthesizes into. */
export interface Cdk8sApp {
  readonly folder: string;
  readonly output: string;
}

/** The files below PATH, and which of them may be changed. */
export class Workspace {
  /** What each opened file held, by its real path. One that is not here is new. */
  public readonly saved = new Map<string, Buffer>();
  private readonly applicationSets: readonly Manifest[];
  private readonly files = new Map<string, YamlFile>();

  /** Of each file that was asked for, its documents and their items by line, or why it must stay as it is. */
  private readonly contents = new Map<string, Map<number | undefined, Field[]> | Obstacle>();

  /** `path` is a real one. `builds` and `links` are all those of the repository, since one outside PATH may share a file within it. */
  public constructor(public readonly path: string, public readonly builds: readonly Build[], private readonly links: readonly string[]) {
    this.applicationSets = builds.flatMap(({ objects }) => objects).filter(object => isA(object, 'ApplicationSet.argoproj.io'));
  }

  public holds(file: string | undefined): boolean {
    return file !== undefined && isWithin(this.path, realPath(file));
  }

  public open(file: string): YamlFile {
    const path = realPath(file);
    return this.files.get(path) ?? this.add(YamlFile.read(path, LARGEST_INPUT_BYTES));
  }

  public add(file: YamlFile): YamlFile {
    this.files.set(file.path, file);
    if (existsSync(file.path)) this.saved.set(file.path, readFileSync(file.path));
    return file;
  }

  /** The field of a source document in a file that can be edited, or why that file must stay as it is. */
  public editable(source: Field): Field | Obstacle {
    const { parent, key } = source;
    if (parent && key !== undefined) {
      const above = this.editable(parent);
      return typeof above === 'string' ? above : above.get(key);
    }
    const host = parent && originOf(parent);
    const { file = '', line } = host ?? source;
    const contents = this.contents.get(file) ?? this.obstacleIn(realPath(file)) ?? byLine(this.open(file));
    this.contents.set(file, contents);
    if (typeof contents === 'string') return `is set in ${shown(file)}, ${contents}`;

    // The text that holds the document is a field's, or all of a file that a generator takes in.
    const text = host?.parent && this.editable(host);
    const written = host ? this.open(file).documents : contents.get(line) ?? [];
    const candidates = text instanceof Field ? [embeddedYaml(text, 'kubernetes')] : written;
    return candidates.filter(each => each instanceof Field).find(({ value }) => isDeepStrictEqual(value, source.value))
      ?? `is set in ${shown(file)}:${line}, in a way that cannot be edited; change it by hand`;
  }

  private obstacleIn(file: string): string | undefined {
    if (isSynthesized(file)) return 'which cdk8s wrote; give --write the app\'s folder, or a sizes file';
    const readers = this.builds.filter(({ files }) => files.has(file));
    if (readers.length > 1) return `which ${listed(readers.map(nameOf))} share; give --write the overlay of this cluster`;
    if (!this.holds(file)) return `which is outside ${shown(this.path)}; give --write a folder that holds it`;
    const link = this.links.find(each => !isWithin(this.path, each) && this.holds(each) && isWithin(realPath(each), file));
    if (link) return `which the link ${shown(link)} shares; give this cluster a copy, or --write a folder that holds both`;
    const isDeployed = (folder: string): boolean => readers.some(each => isWithin(folder, realPath(each.folder ?? file)));
    const set = this.applicationSets.find(object => fleetFoldersOf(object).some(isDeployed));
    if (set) return `which ${set.reference} deploys to each of its clusters; give this one an overlay`;
    const doubt = readers.length > 0 ? this.doubtAbout(readers[0]) : undefined;
    if (doubt) return doubt;
    // Its MAC covers the values that are in the clear too.
    const isEncrypted = this.open(file).documents.some(document => document.get('sops', 'mac').exists);
    return isEncrypted ? 'which SOPS has encrypted; change it with sops' : undefined;
  }

  /** Why the one kustomization that is known to read a file may not be this cluster's alone. */
  private doubtAbout({ kind, folder, files }: Build): string | undefined {
    if (kind !== 'kustomization' || folder === undefined) return undefined;
    const top = realPath(folder);
    if (!this.holds(top) && !isWithin(top, this.path)) {
      return `which ${shown(top)} builds on; if that is this cluster's, give --write a folder that holds both`;
    }
    const mayBeBase = repositoryOf(top) === undefined && [...files].every(file => isWithin(top, file));
    return mayBeBase ? 'which may be a base, and only git shows where to look for its overlays; run git init at the top' : undefined;
  }
}

/** The folders that an ApplicationSet deploys whatever the cluster is. */
function fleetFoldersOf(object: Manifest): string[] {
  const template = new Manifest(object.spec.get('template').value);
  if (!['server', 'name'].some(key => template.spec.get('destination', key).text?.includes('{{'))) return [];
  const top = repositoryOf(object.file ?? '.') ?? '.';
  return sourcesOf(template).flatMap(source => source.get('path').text ?? []).map(path => realPath(join(top, path)));
}

function byLine({ documents }: YamlFile): Map<number | undefined, Field[]> {
  return groupBy([...documents, ...unlisted(documents)], ({ line }) => line);
}

/** The real paths of the YAML and JSON files at or below a path. */
export function filesIn(path: string): string[] {
  return (isFolder(path) ? [...filesBelow(path)] : [path]).filter(file => typeof file === 'string').map(realPath);
}

export function appIn(folder: string): Cdk8sApp | undefined {
  const config = join(folder, 'cdk8s.yaml');
  if (!existsSync(config)) return undefined;
  return { folder, output: realPath(resolve(folder, readYaml(config, 'text').at(0)?.get('output').text ?? 'dist')) };
}

/** The cdk8s apps that a file lies in, the nearest first. */
export function appsAround(file: string): Cdk8sApp[] {
  return foldersFrom(dirname(file)).flatMap(folder => appIn(folder) ?? []);
}

/** Whether the next synthesis would overwrite a file. */
export function isSynthesized(file: string): boolean {
  return /\.k8s\.ya?ml$/.test(basename(file))
    || appsAround(file).some(({ folder, output }) => output !== folder && isWithin(output, realPath(file)));
}

export function nameOf({ name, application }: Build): string {
  return application ? `${name} in ${shown(application.file ?? '')}` : shown(name);
}

export function shown(path: string): string {
  const here = realPath('.');
  return isWithin(here, path) ? relative(here, path) || '.' : path;
}
