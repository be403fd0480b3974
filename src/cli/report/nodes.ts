import { ByWindow, ClusterSlice, inOrNear, WindowSeries } from './cluster-slice';
import { Presence } from './coverage';
import { Tally } from './tally';
import { Series } from '../../monitoring/model/names';

export const WATT_SECONDS_PER_KWH = 3_600_000;

/** What the user gave in place of the factors that the rules recorded. */
export interface Factors {
  readonly pricePerKwh?: number;
  readonly gramsCo2ePerKwh?: number;
}

export interface Nodes {
  /** For each window, each node's energy. */
  readonly energy: ReadonlyArray<ReadonlyMap<string, Tally>>;
  readonly presence: Presence;

  /** Those of the recorded prices. A price without one has the empty name. */
  readonly currencies: readonly string[];
}

export async function readNodes(cluster: ClusterSlice, factors: Factors): Promise<Nodes> {
  const { queries, windows } = cluster;
  const recorded = async (given: number | undefined, record: string): Promise<WindowSeries[]> =>
    given === undefined ? cluster.series(queries.perKwh(record)) : [];
  const [presence, wattSteps, estimated, prices, emissions] = await Promise.all([
    readPresence(cluster),
    cluster.keyed(queries.nodeWattSteps, 'node'),
    cluster.keyed(queries.estimatedShare, 'node'),
    recorded(factors.pricePerKwh, Series.NODE_COST),
    recorded(factors.gramsCo2ePerKwh, Series.NODE_CO2E),
  ]);
  const [priceOf, emissionsOf] = [prices, emissions].map(byNode);

  const tallyOf = (node: string, window: number, kwh: number): Tally => {
    const price = factors.pricePerKwh ?? inOrNear(priceOf.get(node), window);
    const grams = factors.gramsCo2ePerKwh ?? inOrNear(emissionsOf.get(node), window);
    return Object.assign(new Tally(), {
      kwh,
      // Only what is known to be measured is called so.
      estimatedKwh: kwh * (inOrNear(estimated.get(node), window) ?? 1),
      ...price === undefined ? {} : { cost: kwh * price, pricedKwh: kwh },
      ...grams === undefined ? {} : { gramsCo2e: kwh * grams, co2eKwh: kwh },
    });
  };
  const energy = windows.map((_, window) => new Map([...wattSteps].flatMap(([node, values]): Array<[string, Tally]> => {
    const watts = values[window];
    return watts === undefined ? [] : [[node, tallyOf(node, window, watts * queries.step / WATT_SECONDS_PER_KWH)]];
  })));
  return { energy, presence, currencies: prices.map(({ labels }) => labels.currency ?? '') };
}

/** A node has two series of prices where the currency changed. */
function byNode(series: readonly WindowSeries[]): Map<string, ByWindow> {
  const nodes = new Map<string, ByWindow>();
  for (const { labels: { node = '' }, values } of series) nodes.set(node, Object.assign([], nodes.get(node), values));
  return nodes;
}

async function readPresence(cluster: ClusterSlice): Promise<Presence> {
  const { queries, windows, name } = cluster;
  const seconds = async (query: string): Promise<Map<string, ByWindow>> =>
    new Map([...await cluster.keyed(query, 'node')].map(([node, values]) => [node, values.map(steps => steps && steps * queries.step)]));
  const [recorded, listed] = await Promise.all([seconds(queries.nodeSteps), seconds(queries.listedSteps)]);

  // Most slices have every node throughout, and need no more queries.
  const whole = windows.map(({ from, to }) => to - from);
  const [{ from }, { to }] = [windows[0], windows[windows.length - 1]];
  if ([...recorded.values()].every(values => whole.every((length, window) => values[window] === length)) && recorded.size > 0) {
    return { cluster: name, windows, any: whole, recorded, listed, lifeOf: () => ({ from, to }) };
  }
  const [any, first, last] = await Promise.all([
    seconds(queries.clusterSteps), cluster.atEnd(queries.nodeSeen('min')), cluster.atEnd(queries.nodeSeen('max')),
  ]);
  const lifeOf: Presence['lifeOf'] = node => ({ from: (first.get(node) ?? from) - queries.step, to: last.get(node) ?? to });
  return { cluster: name, windows, any: any.get('') ?? [], recorded, listed, lifeOf };
}
