import { Node, World } from './world';
import { meets } from '../../src/kube/selectors';
import { Catalog } from '../../src/tuned/model/catalog';
import { CONTROL_PLANE_PROFILE, PERFORMANCE_PREFIX } from '../../src/tuned/model/operator';
import { Order, USUAL } from '../../src/tuned/model/orders';

/** Which nodes an order may switch. */
export class Eligibility {
  private readonly catalog: Catalog;

  public constructor(private readonly world: World) {
    this.catalog = new Catalog(world.tuneds.flatMap(({ definitions }) => definitions));
  }

  public allows(order: Order, node: Node): boolean {
    return selects(order, node) && this.obstacle(order, node) === undefined;
  }

  /** Why a selected node is passed over. It follows the node's name in a message. */
  public obstacle({ profile }: Order, node: Node): string | undefined {
    if (profile === USUAL) return node.outage;
    const [own, wanted] = [this.loadedBy(ownProfileOf(node, this.world) ?? ''), this.loadedBy(profile)];
    const lost = own.find(name => (name === CONTROL_PLANE_PROFILE || name.startsWith(PERFORMANCE_PREFIX)) && !wanted.includes(name));
    if (lost) return `runs "${lost}", which "${profile}" does not include`;
    // A PerformanceProfile needs the kernel arguments that only its own nodes were booted with.
    const foreign = wanted.find(name => name.startsWith(PERFORMANCE_PREFIX) && !own.includes(name));
    return foreign ? `does not run "${foreign}", which "${profile}" includes` : node.outage;
  }

  /** The profile first, then what it includes. */
  private loadedBy(profile: string): string[] {
    return this.catalog.load(profile).layers.map(({ name }) => name).reverse();
  }
}

export function selects({ nodes }: Order, { ownLabels }: Node): boolean {
  return nodes.every(requirement => meets(ownLabels, requirement));
}

/** The profile that a node has when it is not switched. */
export function ownProfileOf({ name, turn }: Node, { profiles }: World): string | undefined {
  return turn ? turn.previousProfile : profiles.get(name)?.intended;
}
