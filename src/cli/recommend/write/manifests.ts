import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Declaration, editsOf, matchesOf, PatchTarget, rivalsOf, Way } from './declarations';
import { Obstacle, RESOURCES, Setting, SIDES } from './settings';
import { isSynthesized, nameOf, shown, Workspace } from './workspace';
import { Edit } from '../../../document/yaml-file';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { show } from '../../../kube/wording';
import { Recommendation } from '../../../rightsizing/model/recommendation';
import { Build } from '../../gitops/build';
import { KUSTOMIZATION_NAMES } from '../../gitops/kustomization';
import { originOf } from '../../gitops/origin';

/** The containers that some builds yield. */
export function declaredInBuilds(all: readonly Recommendation[], builds: readonly Build[], workspace: Workspace): Declaration[] {
  const owners = new Map(builds.flatMap(build => build.objects
    .filter(object => build.kind !== 'files' || workspace.holds(object.file))
    .map(object => [object, build] as const)));
  const matches = matchesOf(all, [...owners.keys()]);
  const rivalry = rivalsOf(matches);
  return matches.map(match => {
    const { recommendation, object, resources } = match;
    const build = owners.get(object) as Build;
    const where = build.kind === 'files' ? `${shown(object.file ?? '')}:${object.line}` : nameOf(build);
    const obstacle = rivalry(match);
    const waysToWrite = (settings: readonly Setting[]): Array<Way | Obstacle> =>
      obstacle ? [obstacle] : waysIntoBuild(resources, settings, build, workspace);
    const overlay = kustomizationOf(build);
    const hasOverlay = overlay !== undefined && !isSynthesized(overlay);
    return { recommendation, where, file: object.file, hasOverlay, declared: resources, waysToWrite };
  });
}

/** Where the values are set if that is this build's alone, and otherwise in a new patch. */
export function waysIntoBuild(resources: Field, settings: readonly Setting[], build: Build, workspace: Workspace): Array<Way | Obstacle> {
  const object = resources.root as Manifest;
  if (build.unfinished.has(object)) return [`is in ${nameOf(build)}, which could not be built; run check on it to see why`];
  const wanted = editsOf(resources, settings);
  const variable = wanted.map(({ at }) => originOf(at).text).find(text => text?.includes('$'));
  if (variable) return [`gets its size from ${show(variable)}; change it where that is defined`];
  const effect = build.kind === 'files' ? undefined : { build, edits: wanted };

  const sources = wanted.map(edit => sourceEdit(edit, resources, workspace));
  const inPlace = sources.find(source => typeof source === 'string') ?? { edits: sources as Edit[], effect };
  const patches = patchListsOf(build, workspace)
    .map((list): Way => ({ edits: [], patch: { list, target: targetOf(object, build, workspace) }, effect }));
  return [inPlace, ...patches];
}

function sourceEdit({ at, value }: Edit, resources: Field, workspace: Workspace): Edit | Obstacle {
  const [side, resource] = [at.parent?.key as string, at.key as string];

  // A value that no editable file sets goes beside one that it does set.
  const siblings = SIDES.flatMap(each => RESOURCES.map(name => resources.get(each, name))).filter(field => field.exists).map(originOf);
  const beside = siblings.filter(({ parent }) => SIDES.some(each => each === parent?.key)).flatMap(({ parent }) => parent?.parent ?? []);
  const homes = [...beside, originOf(resources.parent as Field).get('resources')];
  const places = [...at.exists ? [originOf(at)] : [], ...homes.map(home => home.get(side, resource))].map(each => workspace.editable(each));
  const place = places.find(each => each instanceof Field);
  return place ? { at: place, value } : places[0] as Obstacle;
}

/** The lists of patches that are this build's alone: the overlay's, then the Flux Kustomization's. */
function patchListsOf(build: Build, workspace: Workspace): Field[] {
  const hosts = [settingsOf(build, workspace), build.kind === 'flux' && build.application && originOf(build.application.spec)];
  return hosts.flatMap(host => host ? workspace.editable(host.get('patches')) : []).filter(list => list instanceof Field);
}

/** Patches run before the overlay's own prefix, suffix and namespace are set. */
function targetOf(object: Manifest, build: Build, workspace: Workspace): PatchTarget {
  const { kind, name, namespace } = object;
  const hosts = [build.application?.spec, build.application?.spec.get('source', 'kustomize'), settingsOf(build, workspace)];
  const lengthOf = (key: string): number => hosts.reduce((sum, host) => sum + (host?.get(key).scalar?.length ?? 0), 0);
  const hasNamesake = build.objects.some(other => other !== object && other.kind === kind && other.name === name);
  const bare = name.slice(lengthOf('namePrefix'), name.length - lengthOf('nameSuffix'));
  return { kind, name: bare, namespace: hasNamesake ? namespace : undefined };
}

function settingsOf(build: Build, workspace: Workspace): Field | undefined {
  const kustomization = kustomizationOf(build);
  return kustomization === undefined ? undefined : workspace.open(kustomization).documents.at(0);
}

function kustomizationOf({ folder }: Build): string | undefined {
  return folder === undefined ? undefined : KUSTOMIZATION_NAMES.map(name => join(folder, name)).find(existsSync);
}
