import { basename, dirname, join } from 'node:path';
import { globSync } from 'fast-glob';
import { Target } from './applications';
import { Build, buildOf, Tree } from './build';
import { Builder } from './builder';
import { Cluster } from './cluster';
import { Files, repositoryOf, wholeText } from './files';
import { documentsInText, Kustomization, KUSTOMIZATION_NAMES } from './kustomization';
import { isAssertion, looseBuilds } from './loose';
import { chartOfTemplate, filesBelow, foldersFrom, isFile, isFolder, isWithin, realPath } from './walk';
import { InputError } from '../../document/error';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { Progress } from '../output/progress';

export interface TreeOptions {
  /** Globs of files and folders to leave out. */
  readonly exclude?: readonly string[];

  /** Texts to take in place of those on disk, by file. */
  readonly edits?: ReadonlyMap<string, string>;
  readonly progress?: Progress;
}

const NAMES_APPLICATION = /kustomize\.toolkit\.fluxcd\.io\/v|argoproj\.io\/v/;

/** What a folder or a file deploys, with all that its Flux Kustomizations and Argo CD Applications point to. It changes no file. */
export async function readTree(path: string, options: TreeOptions = {}): Promise<Tree> {
  // A pipe can be read only once, and stands in no repository.
  if (!isFolder(path) && !isFile(path)) return readRendered(path);
  const files = new Files(path, options.edits);
  const isExcluded = exclusionOf(path, options.exclude ?? []);
  const builder = new Builder(path, files, isExcluded, options.progress);
  try {
    const names = namesIn(path, files, isExcluded);
    const builds = await new Survey(path, names, files, builder).builds();
    const used = new Set(builds.flatMap(build => [...build.files]));
    const documents = names.filter(file => !used.has(realPath(file))).flatMap(file => otherDocuments(file, files));
    return { builds, documents, skipped: files.skipped, unreadable: [...new Set(files.unreadable)], isExcluded };
  } finally {
    builder.close();
  }
}

/** A file that is already rendered, so that nothing in it is followed. `text` stands in for one that is not on disk. */
export function readRendered(file: string, text?: string): Tree {
  const files = new Files(file, new Map(text === undefined ? [] : [[file, text]]));
  const objects = files.legible(files.objects(file, true));
  const build = buildOf({ name: file, kind: 'files', objects, isRendered: true });
  const builds = new Builder(file, files).withContents(build, new Cluster(objects));
  const documents = objects.length === 0 ? otherDocuments(file, files) : [];
  return { builds, documents, skipped: files.skipped, unreadable: files.unreadable, isExcluded: () => false };
}

/** Decides where the builds start, so that each file is judged as a part of the largest whole that it belongs to. */
class Survey {
  private readonly found: Build[] = [];
  private readonly used = new Set<string>();

  public constructor(
    private readonly path: string,
    private readonly names: readonly string[],
    private readonly files: Files,
    private readonly builder: Builder,
  ) {}

  public async builds(): Promise<Build[]> {
    const kustomizations = this.kustomizations();
    const included = new Set(kustomizations.flatMap(top => [...top.all()].filter(each => each !== top)));
    const tops = kustomizations.filter(each => !included.has(each) && !each.isComponent);
    const kustomized = new Set(kustomizations.flatMap(each => [...each.files()]));
    const targets = this.targetsAsWritten();

    // An application that deploys its own file, as `flux bootstrap` writes one, is where a cluster starts.
    const isOwn = ({ application, folder = '' }: Target): boolean => isWithin(realPath(folder), realPath(application.file ?? ''));
    const isDeployed = (path: string, by: readonly Target[]): boolean =>
      by.some(({ folder = '' }) => isWithin(realPath(folder), realPath(path)));
    const others = targets.filter(target => !isOwn(target));
    const starts = targets.filter(target => isOwn(target) && !isDeployed(target.application.file ?? '', others));
    this.builder.expected = targets.length + tops.filter(({ folder }) => !isDeployed(folder, others)).length;
    await this.add(starts.map(target => this.builder.fromTarget(target)));

    // What an application points to waits, since it will most likely be built with that application's patches and variables.
    const isUnused = (file: string | undefined): boolean => !this.used.has(realPath(file ?? ''));
    const loose = (): string[] => this.names.filter(file => isUnused(file) && !kustomized.has(realPath(file)));
    const first = tops.filter(({ at, folder }) => isUnused(at.file) && !isDeployed(folder, others));
    await this.add(first.map(top => this.builder.fromKustomization(top)));
    await this.add(this.loose(loose().filter(file => !isDeployed(file, others))));
    await this.add(tops.filter(({ at }) => isUnused(at.file)).map(top => this.builder.fromKustomization(top)));
    await this.add(this.loose(loose().filter(file => isDeployed(file, others))));

    for (const { at: { file = '' }, isComponent } of kustomizations) {
      if (isComponent && isUnused(file)) this.files.skipped.push({ reason: 'component', file });
    }
    return [...this.found, ...this.names.filter(file => basename(file) === 'Chart.yaml').flatMap(file => this.chartIn(dirname(file)))];
  }

  private async add(work: ReadonlyArray<Promise<Build[]>>): Promise<void> {
    for (const build of (await Promise.all(work)).flat()) {
      this.found.push(build);
      for (const file of build.files) this.used.add(file);
    }
  }

  /** Those in the path, and those above it whose patches it holds. */
  private kustomizations(): Kustomization[] {
    const { builder: { kustomizations }, names, path } = this;
    const folders = names.filter(file => KUSTOMIZATION_NAMES.includes(basename(file))).map(file => dirname(file));
    const real = new Set(names.map(realPath));
    const above = foldersFrom(dirname(realPath(path)))
      .flatMap(folder => kustomizations.in(this.files.nameOf(folder)) ?? [])
      .filter(({ inputs }) => [...inputs.values()].some(file => real.has(realPath(file))));
    return [...new Set([...folders.flatMap(folder => kustomizations.in(folder) ?? []), ...above])];
  }

  private targetsAsWritten(): Target[] {
    const objects = this.names.filter(file => NAMES_APPLICATION.test(this.files.text(file))).flatMap(file => this.objectsIn(file));
    const cluster = new Cluster(objects);
    return objects.flatMap(object => this.builder.applications.targetsOf(object, cluster)).filter(({ folder }) => folder !== undefined);
  }

  private objectsIn(file: string): Manifest[] {
    return this.files.objects(file, file === this.path);
  }

  private loose(names: readonly string[]): Array<Promise<Build[]>> {
    for (const file of names) this.objectsIn(file);
    return looseBuilds(this.path, names, this.files).map(build => this.builder.fromBuild({ ...build, isRendered: !isFolder(this.path) }));
  }

  /** A chart that no application installs may get more values from anywhere. */
  private chartIn(folder: string): Build[] {
    const values = realPath(join(folder, 'values.yaml'));
    if (this.used.has(values)) return [];
    const releases = this.builder.releases.ofChart(folder, undefined, [undefined]);
    return [buildOf({ name: folder, kind: 'template', objects: [], releases, files: new Set([values]) })];
  }
}

function namesIn(path: string, files: Files, isExcluded: (path: string) => boolean): string[] {
  const names: string[] = [];
  for (const entry of isFolder(path) ? filesBelow(path) : [path]) {
    const file = entry instanceof InputError ? entry.place.file ?? '' : entry;
    if (isExcluded(file)) files.skipped.push({ reason: 'excluded', file });
    else if (entry instanceof InputError) files.unreadable.push(entry);
    else if (file !== path && isAssertion(file)) files.skipped.push({ reason: 'partial', file });
    else if (file === path || chartOfTemplate(file) === undefined) names.push(file);
    else if (!isWithin(realPath(path), realPath(chartOfTemplate(file) ?? ''))) files.skipped.push({ reason: 'template', file });
  }
  return names;
}

/** Only what may be a collector's config, or Helm values with one, is worth parsing. */
function otherDocuments(file: string, files: Files): readonly Field[] {
  const text = files.text(file);
  if (!/\b(?:pipelines|exporters|receivers)"?:/.test(text) || files.objects(file).length > 0) return [];
  if (/^receivers:/m.test(text) && /^exporters:/m.test(text)) files.required(file);
  return documentsInText(wholeText(file, text), 'collector');
}

/** A pattern without a slash matches at any depth, as in .gitignore. Another starts at the working folder, the path or the repository. */
function exclusionOf(path: string, patterns: readonly string[]): (path: string) => boolean {
  const folder = isFolder(path) ? path : dirname(path);
  const matches = new Set(patterns.map(pattern => pattern.replace(/\/+$/, '')).flatMap(pattern => {
    const isAnchored = pattern.includes('/');
    return [...new Set([folder, repositoryOf(folder) ?? folder, ...isAnchored && !pattern.startsWith('**') ? ['.'] : []].map(realPath))]
      .flatMap(cwd => globSync(isAnchored ? pattern : `**/${pattern}`, {
        cwd, absolute: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true, ignore: ['**/node_modules'],
      }));
  }).map(realPath));
  return each => matches.size > 0 && foldersFrom(each).some(above => matches.has(above));
}
