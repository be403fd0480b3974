import { blocked, Declaration, editsOf, Way } from './declarations';
import { Installation } from './installations';
import { waysIntoBuild } from './manifests';
import { amountIn, isNear, Obstacle, RESOURCES, resourcesOf, Setting, settingsFor, SIDES } from './settings';
import { shown, Workspace } from './workspace';
import { Field, Path, pathOf } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { parseQuantity } from '../../../kube/quantity';
import { Recommendation, Resource } from '../../../rightsizing/model/recommendation';
import { resized } from '../../../rightsizing/model/sizes-file';

/** The keys of containers that run to their end, and so have no recommendation to claim their block. */
const RUNS_ONCE = /^(?:init|jobs?$|hooks?$|migrat)|(?<!cron)Job$/;

/** A `resources` map in the values of a release. */
interface Block {
  readonly installation: Installation;
  readonly path: Path;

  /** With every layer of values merged. */
  readonly declared: Field;

  /** The index of the last layer that has it. */
  readonly layer: number;
}

/**
 * The Helm values that size containers. Only the chart knows which value goes where, so the evidence has to agree:
 * the workload is named after the release, the block holds the container's size, and no other container could be the block's.
 */
export function declaredInValues(
  recommendations: readonly Recommendation[], installations: readonly Installation[], workspace: Workspace,
): Declaration[] {
  const claims = installations.flatMap(installation => {
    const own = recommendations.filter(recommendation => installation.mayHold(recommendation));
    const blocks = own.length > 0 ? blocksOf(installation) : [];
    const nameless = blocks.filter(block => !own.some(recommendation => isNamedFor(block, recommendation))
      && block.path.every(key => typeof key === 'string' && !RUNS_ONCE.test(key)));
    return own.flatMap(recommendation => {
      const named = blocks.filter(block => isNamedFor(block, recommendation) && holdsSizeOf(block, recommendation));
      const fitting = named.length > 0 ? named : nameless.filter(block => holdsSizeOf(block, recommendation));
      return fitting.map(block => ({ block, recommendation }));
    });
  });

  const byBlock = groupBy(claims, ({ block }) => block);
  return claims.map(({ block, recommendation }) => {
    const { file = '', line, location } = block.installation.values[block.layer].get(...block.path);
    const where = `${shown(file)}:${line}`;
    const declared = appliedTo(recommendation, block);
    const rival = byBlock.get(block)?.find(claim => claim.recommendation !== recommendation)?.recommendation;
    if (!rival) return { recommendation, where, declared, waysToWrite: settings => waysIntoValues(block, settings, workspace) };
    const other = `${rival.container} of ${rival.namespace}/${rival.kind}/${rival.name}`;
    const obstacle = `may take its size from ${location} in ${where}, but so may ${other}; change it by hand`;
    return blocked(recommendation, where, declared, obstacle);
  });
}

function blocksOf(installation: Installation): Block[] {
  const found = installation.values.flatMap((values, layer) => values.leaves()
    .filter(({ key, parent }) => RESOURCES.includes(key as Resource) && SIDES.some(side => side === parent?.key))
    .flatMap(({ parent }) => parent?.parent ?? [])
    .map(resources => ({ resources, layer, path: pathOf(resources).slice(pathOf(values).length) })))
    .filter(({ path }) => /resources/i.test(path.join()) && !isSwitchedOff(path, installation));
  return Array.from(groupBy(found, ({ path }) => JSON.stringify(path)).values(), layers => ({
    installation,
    ...layers[layers.length - 1],
    declared: layers.reduce((merged, { resources }) => Field.of(resized(merged, resources.value as object)), Field.of({})),
  }));
}

function isSwitchedOff(path: Path, { values }: Installation): boolean {
  return path.some((_key, depth) => values.flatMap(each => each.get(...path.slice(0, depth), 'enabled').boolean ?? []).at(-1) === false);
}

/** What the values leave out may be the chart's default, so here a lone limit need not be the request. */
function appliedTo({ current }: Recommendation, { declared }: Block): Field {
  return Field.of(resized(resourcesOf(current), declared.value as object));
}

/** Whether a key on the way to the block is the container's name, or ends the workload's, as `worker` does `shop-worker`. */
function isNamedFor({ installation, path, layer }: Block, { name, container }: Recommendation): boolean {
  const holder = installation.values[layer].get(...path.slice(0, -1));
  const key = typeof holder.key === 'number' ? holder.get('name').text : path.at(-2)?.toString();
  const word = key?.replace(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase();
  return word !== undefined && [name, container].some(each => `-${each}`.endsWith(`-${word}`));
}

/** Either the size that runs, or the one that an earlier run wrote. The latter may be chance, so it is no ground for writing more. */
function holdsSizeOf(block: Block, recommendation: Recommendation): boolean {
  const [{ declared }, { current, recommended }] = [block, recommendation];
  const values = SIDES.flatMap(side => RESOURCES.filter(resource => declared.get(side, resource).exists)
    .map(resource => ({ side, resource, amount: parseQuantity(declared.get(side, resource).value) })));
  if (values.every(({ side, resource, amount }) => amount === amountIn(current, side, resource))) return values.length > 0;
  return values.every(({ side, resource, amount }) => isNear(resource, amount, amountIn(recommended, side, resource)))
    && settingsFor(recommendation, appliedTo(recommendation, block)).length === 0;
}

/** The last layer that has the block, and then any later one. Those cannot override a part of a list. */
function waysIntoValues({ installation, path, layer }: Block, settings: readonly Setting[], workspace: Workspace): Array<Way | Obstacle> {
  const { values, build, shared } = installation;
  const isInList = path.some(key => typeof key === 'number');
  return values.slice(layer, isInList ? layer + 1 : undefined).flatMap(top => {
    const resources = top.get(...path);
    if (build && top.key !== undefined) return waysIntoBuild(resources, settings, build, workspace);
    if (shared.includes(top)) return [`is set in ${shown(top.file ?? '')}, which other values build on; set it in this cluster's own`];
    const place = workspace.editable(resources);
    return [typeof place === 'string' ? place : { edits: editsOf(place, settings) }];
  });
}
