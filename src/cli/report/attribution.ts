import { sum, Tally } from './tally';
import { groupBy } from '../../kube/json';

/** Who a share of energy goes to. A namespace whose pods have no watts has the empty `pod`. */
export interface Payer {
  readonly namespace: string;
  readonly pod: string;
}

/** What a pod did on a node within one window. */
export interface Use {
  readonly payer: Payer;
  readonly node: string;
  readonly kwh: number;

  /** Its CPU request times the time that it ran, in any one unit. */
  readonly reserved: number;
}

/** A fraction of some energy. Without a payer, it is idle energy that nobody pays for. */
export interface Charge {
  readonly payer?: Payer;
  readonly energy: Tally;
  readonly fraction: number;
  readonly idle: boolean;
}

/**
 * Shares out all of one window's energy: to each pod what it used, and what remains of each node by the requests on that node.
 *
 * @param namespaceCores the requests of namespaces, which stand in when those of no pod are known
 */
export function* attribute(
  nodes: ReadonlyMap<string, Tally>, uses: readonly Use[], namespaceCores: ReadonlyMap<string, number>,
): Generator<Charge> {
  const usesOn = groupBy(uses, ({ node }) => node);
  const remainders = [...nodes].map(([node, energy]) => {
    const here = usesOn.get(node) ?? [];
    return { here, energy, used: fractionUsed(here, energy) };
  });
  const idle = new Tally();
  for (const { here, energy, used } of remainders) {
    yield* split(energy, used, here, ({ kwh }) => kwh, false);
    idle.add(energy, 1 - used);
  }

  // Kepler's series may name a pod's node otherwise than the node's own do. Any node may then be the pod's.
  const unplaced = uses.filter(({ node }) => !nodes.has(node));
  const taken = fractionUsed(unplaced, idle);
  yield* split(idle, taken, unplaced, ({ kwh }) => kwh, false);

  if (!uses.some(({ reserved }) => reserved > 0)) {
    yield* split(idle, 1 - taken, reservingByNamespace(uses, namespaceCores), ({ reserved }) => reserved, true);
    return;
  }
  for (const { here, energy, used } of remainders) yield* split(energy, (1 - used) * (1 - taken), here, ({ reserved }) => reserved, true);
}

/** Pods cannot use more than there is, though their rates may say so for a moment. */
function fractionUsed(uses: readonly Use[], { kwh }: Tally): number {
  return kwh > 0 ? Math.min(sum(uses, use => use.kwh) / kwh, 1) : 0;
}

function split(energy: Tally, fraction: number, uses: readonly Use[], weightOf: (use: Use) => number, idle: boolean): Charge[] {
  if (fraction * energy.kwh === 0) return [];
  const whole = sum(uses, weightOf);
  if (whole === 0) return [{ energy, fraction, idle }];
  return uses.map(use => ({ payer: use.payer, energy, fraction: fraction * weightOf(use) / whole, idle }));
}

/** Within a namespace, the pods are taken to have reserved as they used. */
function reservingByNamespace(uses: readonly Use[], namespaceCores: ReadonlyMap<string, number>): Use[] {
  if (namespaceCores.size === 0) return [];
  const usesIn = groupBy(uses, ({ payer }) => payer.namespace);
  return [...namespaceCores].flatMap(([namespace, cores]) => {
    const inside = usesIn.get(namespace) ?? [];
    const kwh = sum(inside, use => use.kwh);
    return kwh > 0
      ? inside.map(use => ({ ...use, reserved: cores * use.kwh / kwh }))
      : [{ payer: { namespace, pod: '' }, node: '', kwh: 0, reserved: cores }];
  });
}
