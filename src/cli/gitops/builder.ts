import { Applications, Target } from './applications';
import { Build, buildOf, skippedAt } from './build';
import { Cluster } from './cluster';
import { Files } from './files';
import { Kustomization, Kustomizations } from './kustomization';
import { Kustomize } from './kustomize';
import { withValue } from './origin';
import { Releases } from './releases';
import { substituted } from './substitution';
import { heldBy } from './templates';
import { asWritten, inNamespace, Trails } from './trails';
import { realPath } from './walk';
import { Manifest } from '../../kube/manifest';
import { Progress } from '../output/progress';

/** A build, and the places of the applications that led to it. */
interface Step {
  readonly build: Build;
  readonly via: readonly string[];
}

/** Renders kustomizations, and follows applications from one build to the next. */
export class Builder {
  public readonly kustomizations: Kustomizations;
  public readonly applications: Applications;
  public readonly releases: Releases;

  /** About how many builds there will be, for the progress. */
  public expected = 1;
  private readonly kustomize: Kustomize;
  private readonly trails: Trails;
  private finished = 0;

  public constructor(
    path: string,
    private readonly files: Files,
    private readonly isExcluded: (path: string) => boolean = () => false,
    private readonly progress?: Progress,
  ) {
    this.kustomizations = new Kustomizations(files);
    this.applications = new Applications(path, files, this.kustomizations);
    this.releases = new Releases(files, this.applications);
    this.kustomize = new Kustomize(files);
    this.trails = new Trails(files);
  }

  public close(): void {
    this.kustomize.close();
  }

  /** All that a kustomization deploys. */
  public async fromKustomization(kustomization: Kustomization): Promise<Build[]> {
    const { folder } = kustomization;
    return this.fromBuild({ ...await this.render(kustomization, true), name: folder, kind: 'kustomization', folder });
  }

  /** A build, and all that its applications deploy. */
  public fromBuild(build: Build): Promise<Build[]> {
    return this.follow([{ build, via: [] }], new Cluster(build.objects));
  }

  /** All that one application deploys. */
  public async fromTarget(target: Target): Promise<Build[]> {
    const cluster = new Cluster();
    return this.follow(await this.deploy([{ target, via: [] }], cluster), cluster);
  }

  /** A build with its Helm releases, and the builds that its templates and policies hold. */
  public withContents(build: Build, cluster: Cluster): Build[] {
    const all = [...build.releases, ...build.objects.flatMap(object => this.releases.of(object, cluster))];
    const valueFiles = all.flatMap(({ values }) => values).flatMap(({ root, file }) => root instanceof Manifest ? [] : file ?? []);
    const held = build.objects.flatMap(object => heldBy(object, this.files.skipped))
      .map(inner => ({ ...inner, unresolved: new Set([...build.unresolved, ...inner.unresolved]) }));
    return [{ ...build, releases: all, files: new Set([...build.files, ...valueFiles.map(realPath)]) }, ...held];
  }

  /** Level by level, since an application may take its variables from what one beside it deploys. */
  private async follow(first: readonly Step[], cluster: Cluster): Promise<Build[]> {
    const builds: Build[] = [];
    for (let level = first; level.length > 0;) {
      builds.push(...level.map(({ build }) => build));
      level = await this.deploy(level.flatMap(({ build, via }) => build.objects
        .flatMap(object => this.applications.targetsOf(object, cluster))
        .filter(target => !via.includes(placeOf(target)))
        .map(target => ({ target, via }))), cluster);
    }
    return builds.flatMap(build => this.withContents(build, cluster));
  }

  private async deploy(targets: ReadonlyArray<{ target: Target; via: readonly string[] }>, cluster: Cluster): Promise<Step[]> {
    const rendered = await Promise.all(targets.map(async ({ target, via }) => {
      const build = await this.renderTarget(target);
      return build ? [{ build, via: [...via, placeOf(target)] }] : [];
    }));
    for (const { build } of rendered.flat()) cluster.add(build.objects);
    return rendered.flat().map(({ build: before, via }) => {
      const build = before.kind === 'flux' && before.application ? substituted(before, before.application, cluster) : before;
      cluster.add(build.objects);
      return { build, via };
    });
  }

  private async renderTarget(target: Target): Promise<Build | undefined> {
    const { application, kind } = target;
    if ([application.file, target.folder].some(path => path && this.isExcluded(path))) return undefined;
    const kustomization = this.applications.kustomizationFor(target);
    if (!kustomization) return undefined;
    const folder = this.kustomizations.in(kustomization.folder)?.folder;
    const build = await this.render(kustomization, kind === 'flux' || folder !== undefined);
    const namespace = application.spec.get('destination', 'namespace').text;
    const objects = build.objects.map(each => namespace && !each.namespace ? withValue(each, inNamespace(each, namespace)) : each);
    const unfinished = new Set(objects.filter((_object, index) => build.unfinished.has(build.objects[index])));
    return { ...build, name: application.reference, kind, folder, application, objects, unfinished };
  }

  private async render(kustomization: Kustomization, withKustomize: boolean): Promise<Build> {
    const { files, trails } = this;
    const parts = [...kustomization.all()];
    for (const { at, isWritten } of parts) if (isWritten) files.required(at.file ?? '');
    files.skipped.push(...this.kustomizations.gapsOf(kustomization));

    const output = withKustomize ? await this.kustomize.build(kustomization) : undefined;
    this.progress?.(Math.min(1, ++this.finished / this.expected));

    const made = Array.isArray(output)
      ? output.map(object => ({ object: trails.traced(object, kustomization), changed: false }))
      : trails.of(kustomization).map(trail => ({ object: asWritten(trail), changed: trail.changed }));
    const lacksChanges = parts.some(part => part.lacksChanges);
    const unfinished = new Set(made.filter(({ changed }) => changed || lacksChanges).map(({ object }) => object));
    // Where it would only join the files, kustomize is not missed.
    if (output && !Array.isArray(output) && (output.reason === 'build-failed' || unfinished.size > 0)) {
      files.skipped.push(skippedAt(kustomization.at, output.reason, output.detail));
    }
    return buildOf({
      name: kustomization.folder,
      kind: 'kustomization',
      objects: files.legible(made.map(({ object }) => object)),
      files: kustomization.files(),
      releases: parts.flatMap(part => this.releases.in(part)),
      unfinished,
    });
  }
}

/** An application that manages itself comes up again in its own build, perhaps under another name. */
function placeOf({ source }: Target): string {
  return `${realPath(source.file ?? '')}:${source.line}:${source.get('path').text}`;
}
