import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { blocked, Declaration, editsOf, matchesOf, rivalsOf } from './declarations';
import { resourcesOf } from './settings';
import { appIn, appsAround, Cdk8sApp, filesIn, isSynthesized, shown, Workspace } from './workspace';
import { InputError } from '../../../document/error';
import { manifestsIn } from '../../../document/manifests';
import { readText } from '../../../document/text';
import { parseYaml } from '../../../document/yaml';
import { YamlFile } from '../../../document/yaml-file';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { listed } from '../../../kube/wording';
import { Recommendation } from '../../../rightsizing/model/recommendation';
import { resized } from '../../../rightsizing/model/sizes-file';
import { sizesIn } from '../../../rightsizing/model/sizes-reader';
import { LARGEST_INPUT_BYTES } from '../../gitops/files';
import { isWithin, realPath } from '../../gitops/walk';

const HEADER = '# Kept by `cdk8s-efficiency recommend --write`, and applied by `WorkloadSizes.fromFile`.\n';

export interface SynthesizedApp extends Cdk8sApp {
  /** Unset if there is no output. */
  readonly objects?: readonly Manifest[];
}

/** A sizes file, or one to be made under a name that says so. */
export function isSizesFile(file: string): boolean {
  if (!/\.(?:ya?ml|json)$/.test(file)) return false;
  const text = existsSync(file) ? readText(file, LARGEST_INPUT_BYTES) : '';
  if (/^(?:\{?\s*["'])?workloadSizes["']?:/m.test(text)) return true;
  return /sizes.*\.ya?ml$/.test(basename(file)) && !/^\s*[^#\s]/m.test(text);
}

/** The containers for the sizes file that PATH names: those of the app that it lies in, or without its output, all. */
export function declaredForSizesFile(recommendations: readonly Recommendation[], workspace: Workspace): Declaration[] {
  const { path } = workspace;
  if (isSynthesized(path)) throw new InputError({ file: shown(path) }, 'is among what cdk8s writes', 'keep it beside cdk8s.yaml');
  return entriesIn(path, recommendations, outputOf(appsAround(path).at(0)), workspace);
}

/** The containers of an app below PATH, each with its entry in the app's sizes file. */
export function declaredInApp(app: SynthesizedApp, recommendations: readonly Recommendation[], workspace: Workspace): Declaration[] {
  const { objects } = app;
  // Which workloads are the app's is then unknown, and only the user's choice of PATH can say "all".
  if (!objects && app.folder !== workspace.path) return [];

  const files = filesIn(app.folder).filter(file => !isWithin(app.output, file) && isSizesFile(file));
  const declarations = entriesIn(files.at(0) ?? join(app.folder, 'sizes.yaml'), recommendations, objects, workspace);
  const copies = groupBy(matchesOf(recommendations, objects ?? []), ({ recommendation }) => recommendation);
  return declarations.map(declaration => {
    const { recommendation, where, declared } = declaration;
    if (files.length <= 1 && (copies.get(recommendation)?.length ?? 0) <= 1) return declaration;
    const doubt = files.length > 1 ? `has the sizes files ${listed(files.map(shown))}` : 'declares it more than once';
    return blocked(recommendation, where, declared, `is in ${shown(app.folder)}, which ${doubt}; give --write this cluster's sizes file`);
  });
}

export function appsAmong(files: readonly string[]): SynthesizedApp[] {
  const apps = files.filter(file => basename(file) === 'cdk8s.yaml').flatMap(file => appIn(dirname(file)) ?? []);
  return apps.map(app => ({ ...app, objects: outputOf(app) }));
}

function outputOf(app: Cdk8sApp | undefined): Manifest[] | undefined {
  const files = app && existsSync(app.output) ? filesIn(app.output).filter(isSynthesized) : [];
  if (files.length === 0) return undefined;
  return files.flatMap(file => manifestsIn(parseYaml(readText(file, LARGEST_INPUT_BYTES), { file, dialect: 'kubernetes' })));
}

function entriesIn(
  path: string, recommendations: readonly Recommendation[], objects: readonly Manifest[] | undefined, workspace: Workspace,
): Declaration[] {
  const { documents } = openSizes(realPath(path), workspace);
  const sizes = sizesIn(documents);
  const matches = matchesOf(recommendations, objects ?? []);
  const [byRecommendation, rivalry] = [groupBy(matches, ({ recommendation }) => recommendation), rivalsOf(matches)];

  return recommendations.filter(each => !objects || byRecommendation.has(each)).map(recommendation => {
    const { kind, namespace, name, container, current } = recommendation;
    const key = `${kind}/${namespace}/${name}`;
    const [match, other] = byRecommendation.get(recommendation) ?? [];
    // The output may be older than the file.
    const declared = Field.of(resized(match && !other ? match.resources : resourcesOf(current), sizes[key]?.[container] ?? {}));
    const entry = documents[0].get('workloadSizes', key, container);
    const obstacle = workspace.holds(path) ? match && rivalry(match) : `belongs in ${shown(path)}, a link out of ${shown(workspace.path)}`;
    if (obstacle) return blocked(recommendation, shown(path), declared, obstacle);
    return { recommendation, where: shown(path), declared, waysToWrite: settings => [{ edits: editsOf(entry, settings) }] };
  });
}

function openSizes(path: string, workspace: Workspace): YamlFile {
  if (!existsSync(path)) return workspace.add(YamlFile.of(path, `${HEADER}workloadSizes:\n`));
  const file = workspace.open(path);
  if (file.documents.length > 0) return file;
  return workspace.add(YamlFile.of(path, `${readText(path).trimEnd()}\nworkloadSizes:\n`.trimStart()));
}
