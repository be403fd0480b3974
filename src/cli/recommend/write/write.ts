import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isSizesFile } from './cdk8s';
import { Declaration, Way } from './declarations';
import { Draft } from './draft';
import { saveAll } from './save';
import { Obstacle, resourcesOf, Setting, settingsFor } from './settings';
import { survey } from './survey';
import { shown } from './workspace';
import { InputError } from '../../../document/error';
import { groupBy } from '../../../kube/json';
import { listed } from '../../../kube/wording';
import { Recommendation } from '../../../rightsizing/model/recommendation';
import { isFolder, realPath } from '../../gitops/walk';

export interface Written {
  readonly recommendation: Recommendation;
  readonly files: readonly string[];
  readonly settings: readonly Setting[];
}

/** A size that differs enough to be written, and was not. Without a reason, nothing below PATH declares the container. */
export interface Unplaced {
  readonly recommendation: Recommendation;
  readonly reason?: Obstacle;
}

export interface Outcome {
  readonly written: readonly Written[];
  readonly unplaced: readonly Unplaced[];
  readonly notes: readonly string[];
}

interface Change extends Declaration {
  readonly settings: readonly Setting[];
  readonly ways: ReadonlyArray<Way | Obstacle>;
}

/** The real path of what `--write` names. It must exist, unless it is a new sizes file. */
export function destinationOf(path: string): string {
  if (existsSync(path)) return realPath(path);
  if (isSizesFile(path) && isFolder(dirname(path))) return join(realPath(dirname(path)), basename(path));
  const fix = `check the path, which resolves to ${resolve(path)}; a new sizes file needs "sizes" in its name, and its folder`;
  throw new InputError({ file: path }, 'does not exist', fix);
}

/** Writes the sizes where they are declared below a path, in every file or in none. */
export async function writeSizes(recommendations: readonly Recommendation[], path: string): Promise<Outcome> {
  const { workspace, declarations, notes, rebuild } = await survey(recommendations, destinationOf(path));
  const byRecommendation = groupBy(declarations, ({ recommendation }) => recommendation);
  const changes = [...byRecommendation.values()].flatMap(each => changeFor(each) ?? []);
  const draft = new Draft(workspace, rebuild);
  const chosen = await chooseWays(changes, draft);
  const rewrites = draft.rewrites();
  saveAll(rewrites);

  const refused = changes.filter(change => !chosen.has(change));
  const undeclared = recommendations.filter(each => !byRecommendation.has(each) && settingsFor(each, resourcesOf(each.current)).length > 0);
  const created = rewrites.filter(({ before }) => !before)
    .map(file => `${shown(file.path)} is new. Apply it with WorkloadSizes.fromFile(app, 'sizes', '${basename(file.path)}').`);
  return {
    written: Array.from(chosen, ([{ recommendation, settings }, way]) => ({ recommendation, settings, files: filesOf(way) })),
    unplaced: [
      ...refused.map(change => ({ recommendation: change.recommendation, reason: obstacleOf(change) })),
      ...undeclared.map(recommendation => ({ recommendation })),
    ],
    notes: [...notes, ...created],
  };
}

/** Of one container's declarations. */
function changeFor(declarations: readonly Declaration[]): Change | undefined {
  const results = declarations.map(({ recommendation, declared }) => settingsFor(recommendation, declared));
  if (results.every(({ length }) => length === 0)) return undefined;
  const [declaration] = declarations;
  const places = listed(new Set(declarations.map(({ where }) => where)));
  const settings = declarations.length > 1 ? `is declared more than once, in ${places}; give --write the one for this cluster` : results[0];
  if (typeof settings === 'string') return { ...declaration, settings: [], ways: [settings] };
  return { ...declaration, settings, ways: declaration.waysToWrite(settings) };
}

/** Tries every change's best way, then the next for those that failed. */
async function chooseWays(changes: readonly Change[], draft: Draft): Promise<Map<Change, Way>> {
  const chosen = new Map<Change, Way>();
  for (let round = 0; ; round++) {
    const offers = changes.filter(change => !chosen.has(change)).flatMap(change => {
      const way = change.ways.filter(each => typeof each !== 'string').at(round);
      return way ? [{ change, way }] : [];
    });
    if (offers.length === 0) return chosen;
    const taken = await draft.offer(offers.map(({ way }) => way));
    for (const { change, way } of offers) if (taken.has(way)) chosen.set(change, way);
  }
}

function filesOf({ patch, edits }: Way): string[] {
  const fields = patch ? [patch.list] : edits.map(({ at }) => at);
  return [...new Set(fields.map(({ file = '' }) => shown(file)))];
}

function obstacleOf({ where, ways }: Change): Obstacle {
  const tried = ways.filter(way => typeof way !== 'string');
  if (tried.length === 0) return ways[0] as Obstacle;
  return tried.some(({ patch }) => patch)
    ? `cannot be patched by itself in ${where}, as when a later patch or a replacement sets it again; change it by hand`
    : `cannot be changed by itself in ${where}, as when a YAML alias shares it; give it values of its own, or change it by hand`;
}
