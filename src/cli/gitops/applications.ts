import { dirname, join } from 'node:path';
import { globSync } from 'fast-glob';
import { skippedAt } from './build';
import { Cluster, isA } from './cluster';
import { Files, isRemoteOf, repositoryOf } from './files';
import { Kustomization, KUSTOMIZATION_NAMES, Kustomizations, Resource } from './kustomization';
import { filesBelow, foldersFrom, isFolder, isWithin, realPath } from './walk';
import { maskCredentials } from '../../kube/credentials';
import { Field } from '../../kube/field';
import { compareText } from '../../kube/json';
import { Manifest } from '../../kube/manifest';

export const FLUX_KUSTOMIZATION = 'Kustomization.kustomize.toolkit.fluxcd.io';
export const ARGO_APPLICATION = 'Application.argoproj.io';

/** The name that `flux bootstrap` gives to the repository that it writes to. */
const BOOTSTRAP_SOURCE = 'flux-system';

const COMMON_SETTINGS = ['namePrefix', 'nameSuffix', 'patches', 'components'];
const FLUX_SETTINGS = [...COMMON_SETTINGS, 'images', 'patchesStrategicMerge', 'patchesJson6902'];
const ARGO_SETTINGS = [...COMMON_SETTINGS, 'namespace', 'replicas', 'commonLabels', 'commonAnnotations'];

/** A folder that a Flux Kustomization or an Argo CD Application deploys. */
export interface Target {
  readonly application: Manifest;
  readonly kind: 'flux' | 'argo';

  /** The Kustomization's `spec`, or a source of the Application. */
  readonly source: Field;

  /** Unset if it is in another repository. */
  readonly folder?: string;
}

/** Finds what applications deploy. `path` is what the user asked about. */
export class Applications {
  public constructor(private readonly path: string, private readonly files: Files, private readonly kustomizations: Kustomizations) {}

  /** Charts are left to `releases`. */
  public targetsOf(application: Manifest, cluster: Cluster): Target[] {
    if (isA(application, FLUX_KUSTOMIZATION)) {
      const { spec } = application;
      const reference = spec.get('sourceRef');
      const url = cluster.find(reference, application)?.spec.get('url').text;
      const isOurs = reference.get('name').text === BOOTSTRAP_SOURCE || (url?.startsWith('oci:') ? undefined : isOurUrl(application, url));
      return [{ application, kind: 'flux', source: spec, folder: this.inRepository(application, spec.get('path').text ?? '.', isOurs) }];
    }
    if (!isA(application, ARGO_APPLICATION)) return [];
    return sourcesOf(application).filter(source => source.get('path').exists && !source.get('chart').exists)
      .map((source): Target => ({ application, kind: 'argo', source, folder: this.pathIn(source, source.get('path').text ?? '.') }))
      .filter(({ folder, source }) => folder === undefined ? !source.get('helm').exists : !this.files.has(join(folder, 'Chart.yaml')));
  }

  /** A path in the repository of an Application's source, if that is this one. */
  public pathIn(source: Field, path: string): string | undefined {
    return this.inRepository(source, path, isOurUrl(source, source.get('repoURL').text));
  }

  /** The kustomization that the controller would write, or nothing if it cannot be built here. */
  public kustomizationFor(target: Target): Kustomization | undefined {
    const { application, kind, source, folder } = target;
    if (folder === undefined || source.get('plugin').exists) {
      const place = `${source.get('path').text ?? '.'} of ${source.get('repoURL').text ?? source.get('sourceRef', 'name').text}`;
      const detail = folder === undefined ? place : source.get('plugin', 'name').text;
      this.files.skipped.push(skippedAt(application, folder === undefined ? 'remote' : 'plugin', detail && maskCredentials(detail)));
      return undefined;
    }
    const own = this.kustomizations.in(folder);
    const settings = kind === 'flux' ? fluxSettings(source) : own ? argoSettings(source.get('kustomize')) : [];
    const kustomization = this.kustomizations.resolve(new Kustomization(folder, application, settings.filter(([, { exists }]) => exists)));
    kustomization.resources.push(...own ? [own] : this.resourcesOf(target, folder));
    return kustomization;
  }

  /** What the controller finds in a folder without a kustomization. Where that is more than the user asked about, it is narrowed. */
  private resourcesOf({ kind, source }: Target, folder: string): Resource[] {
    const asked = realPath(this.path);
    const found = kind === 'argo'
      ? argoFiles(folder, source.get('directory'))
      : isWithin(realPath(folder), asked) && !isFolder(asked)
        ? [this.path]
        : [...filesBelow(isWithin(realPath(folder), asked) ? this.path : folder)].filter(file => typeof file === 'string');
    const isKustomization = (file: string): boolean => KUSTOMIZATION_NAMES.some(name => file === join(dirname(file), name));
    const folders = kind === 'flux' ? found.filter(isKustomization).map(file => dirname(file)) : [];
    const isIncluded = (path: string): boolean => folders.some(other => other !== path && isWithin(realPath(other), realPath(path)));
    return [
      ...folders.filter(each => !isIncluded(each)).flatMap(each => this.kustomizations.in(each) ?? []),
      ...found.filter(file => !isIncluded(file) && !(kind === 'flux' && file.endsWith('.json')) && this.files.objects(file).length > 0),
    ];
  }

  /**
   * Paths start at the top of a repository, which an exported or nested tree does not show: it is then the nearest folder that
   * has the path. Every repository has the path `.`, so that one needs to be known as ours.
   */
  private inRepository(from: Field, path: string, isOurs: boolean | undefined): string | undefined {
    const isTop = join('.', path, '.') === '.';
    if (isOurs === false || (isTop && !isOurs)) return undefined;
    const start = dirname(from.file ?? '.');
    const repository = repositoryOf(start);
    const roots = foldersFrom(start).filter(folder => repository === undefined || isWithin(repository, folder));
    const top = repository ?? realPath(isFolder(this.path) ? this.path : start);
    const found = [top, ...roots].map(root => [root, join(root, path)])
      .find(([root, each]) => isWithin(root, each) && root !== dirname(root) && (isFolder(each) || this.files.has(each)));
    return found && this.files.nameOf(realPath(found[1]));
  }
}

export function sourcesOf({ spec }: Manifest): Field[] {
  return spec.get('sources').isList ? spec.get('sources').items() : [spec.get('source')];
}

function isOurUrl(from: Field, url: string | undefined): boolean | undefined {
  return url === undefined || url.includes('${') ? undefined : isRemoteOf(dirname(from.file ?? '.'), url);
}

function fluxSettings(spec: Field): Array<[string, Field]> {
  const settings = FLUX_SETTINGS.map((key): [string, Field] => [key, spec.get(key)]);
  return [['namespace', spec.get('targetNamespace')], ...settings];
}

function argoSettings(kustomize: Field): Array<[string, Field]> {
  // Each is written as for `kustomize edit set image`: `old=new:tag@digest`, of which any part may be left out.
  const images = kustomize.get('images').texts().map(text => {
    const [, old, newName, newTag, digest] = /^(?:([^=]*)=)?(.*?)(?::([^:/@]+))?(?:@(.*))?$/s.exec(text) ?? [];
    return { name: old ?? newName, newName, newTag, digest };
  });
  const settings = ARGO_SETTINGS.map((key): [string, Field] => [key, kustomize.get(key)]);
  return [['images', kustomize.get('images').embed(images.length > 0 ? JSON.parse(JSON.stringify(images)) : undefined)], ...settings];
}

/** In Argo CD's patterns, `*` also matches a slash. */
function argoFiles(folder: string, directory: Field): string[] {
  const options = { cwd: folder, followSymbolicLinks: false, suppressErrors: true };
  const matching = (pattern: string): string[] => globSync([pattern, pattern.replace(/(?<!\*)\*(?!\*)/g, '{*,**/*}')], options);
  const [include, exclude] = [directory.get('include').text, directory.get('exclude').text];
  const [included, excluded] = [include ? new Set(matching(include)) : undefined, new Set(exclude ? matching(exclude) : [])];
  return globSync(`${directory.get('recurse').boolean ? '**/' : ''}*.{yaml,yml,json}`, options)
    .filter(name => included?.has(name) !== false && !excluded.has(name))
    .sort(compareText)
    .map(name => join(folder, name));
}
