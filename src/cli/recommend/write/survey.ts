import { basename, resolve } from 'node:path';
import { appsAmong, declaredForSizesFile, declaredInApp, isSizesFile } from './cdk8s';
import { Declaration } from './declarations';
import { Rebuild } from './draft';
import { declaredInValues } from './helm';
import { installationsOf } from './installations';
import { declaredInBuilds } from './manifests';
import { filesIn, shown, Workspace } from './workspace';
import { InputError } from '../../../document/error';
import { listed } from '../../../kube/wording';
import { Recommendation } from '../../../rightsizing/model/recommendation';
import { Build, Tree } from '../../gitops/build';
import { repositoryOf } from '../../gitops/files';
import { KUSTOMIZATION_NAMES } from '../../gitops/kustomization';
import { readTree } from '../../gitops/tree';
import { foldersFrom, isFolder, isWithin, linksBelow, realPath } from '../../gitops/walk';

export interface Survey {
  readonly workspace: Workspace;
  readonly declarations: readonly Declaration[];
  readonly notes: readonly string[];
  readonly rebuild: Rebuild;
}

/** Finds where the containers are declared below a real path. */
export async function survey(recommendations: readonly Recommendation[], path: string): Promise<Survey> {
  const root = rootFor(path);
  const tree = !isFolder(path) && isSizesFile(path) ? undefined : await readTree(root);
  const workspace = new Workspace(path, tree ? applied(tree) : [], tree && isFolder(root) ? linksBelow(root) : []);
  const rebuild: Rebuild = (builds, edits) => rebuilt(builds, edits, root, workspace);
  if (!tree) return { workspace, rebuild, declarations: declaredForSizesFile(recommendations, workspace), notes: [] };

  // What cannot be read may declare a container a second time, or build on a file that would then seem to be one cluster's.
  const fault = tree.unreadable.find(({ place: { file = '' } }) =>
    isWithin(path, resolve(file)) || KUSTOMIZATION_NAMES.includes(basename(file)));
  if (fault) throw new InputError(fault.place, fault.problem, `${fault.fix}; no file was changed`);

  const { declarations, notes } = declaredBelow(recommendations, workspace);
  const encrypted = tree.skipped.filter(({ reason, file }) => reason === 'encrypted' && workspace.holds(file));
  if (encrypted.length > 0) notes.push(`Left alone, as encrypted by SOPS: ${listed(new Set(encrypted.map(({ file }) => shown(file))))}.`);
  return { workspace, rebuild, declarations, notes };
}

/**
 * The whole repository shows which files clusters share, and what Flux or Argo CD add to an overlay.
 * Its hidden folders are not walked, so one that holds the path stands in for it.
 */
function rootFor(path: string): string {
  const repository = repositoryOf(path);
  return (repository && foldersFrom(path).find(folder => folder === repository || basename(folder).startsWith('.'))) ?? path;
}

/** An overlay is built alone. An application needs the tree around it, in which builds come in a fixed order. */
async function rebuilt(builds: readonly Build[], edits: Map<string, string>, root: string, workspace: Workspace): ReturnType<Rebuild> {
  const whole = builds.some(({ application }) => application) ? applied(await readTree(root, { edits })) : undefined;
  const results = new Map<Build, Build | undefined>();
  for (const build of builds) {
    const alone = whole ? undefined : applied(await readTree(build.name, { edits })).find(({ name }) => name === build.name);
    results.set(build, whole?.at(workspace.builds.indexOf(build)) ?? alone);
  }
  return results;
}

function applied({ builds }: Tree): Build[] {
  return builds.filter(({ kind }) => kind !== 'template');
}

/** An app's sizes file stands for the manifests in that app, unless an overlay has the last word. Helm values are the least sure. */
function declaredBelow(all: readonly Recommendation[], workspace: Workspace): { declarations: Declaration[]; notes: string[] } {
  const files = filesIn(workspace.path);
  const builds = workspace.builds.filter(build => [...build.files, build.application?.file].some(file => workspace.holds(file)));
  const apps = isFolder(workspace.path) ? appsAmong(files) : [];
  const isInApp = ({ file = '' }: Declaration): boolean =>
    apps.some(({ folder, output }) => [folder, output].some(each => isWithin(each, realPath(file))));

  const inBuilds = declaredInBuilds(all, builds, workspace);
  const inApps = except(apps.flatMap(app => declaredInApp(app, all, workspace)), inBuilds.filter(each => each.hasOverlay && isInApp(each)));
  const inManifests = [...inApps, ...inBuilds.filter(each => !isInApp(each)), ...except(inBuilds.filter(isInApp), inApps)];
  const inValues = declaredInValues(all, installationsOf(builds, files, workspace), workspace);
  return {
    declarations: [...inManifests, ...except(inValues, inManifests)],
    notes: apps.filter(({ objects }) => !objects)
      .map(({ output }) => `${shown(output)} holds no manifests, so the app's workloads are not known. Run cdk8s synth before this.`),
  };
}

function except(declarations: readonly Declaration[], others: readonly Declaration[]): Declaration[] {
  const taken = new Set(others.map(({ recommendation }) => recommendation));
  return declarations.filter(({ recommendation }) => !taken.has(recommendation));
}
