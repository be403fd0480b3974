import { digestJob, digestLease, digestNode, digestPod, digestProfile, digestTuned, World } from './world';
import { Field } from '../../src/kube/field';
import { requirementsFor } from '../../src/kube/selectors';
import { OPERATOR_NAMESPACE } from '../../src/tuned/model/operator';
import { describeSelector, ORDERS_KEY, readOrders, switcherLabels, SwitcherName } from '../../src/tuned/model/orders';
import { AgentContext } from '../runtime/agent';
import { KubeObject, Informer, InformerOptions } from '../runtime/informer';
import { LEASES } from '../runtime/leadership';

const STALE_AFTER_MS = 120_000;

/** What each informer keeps of an object. */
interface Digests {
  orders: World['orders'];
  failures: World['failures'];
  tuneds: World['tuneds'][number];
  nodes: World['nodes'][number];
  profiles: ReturnType<typeof digestProfile>;
  jobs: World['jobs'][number];
  pods: World['pods'][number];
}

type Lists = { readonly [Name in keyof Digests]: ReadonlyArray<Digests[Name]> };

/** Follows the objects that one switcher's decisions rest on. */
export class Observer {
  /** Counts the changes that it has seen. */
  public changes = 0;
  private readonly informers: { readonly [Name in keyof Digests]: Informer<KubeObject, Digests[Name]> };

  public constructor(private readonly context: AgentContext, switcher: SwitcherName) {
    const informer = <Kept>(options: Omit<InformerOptions<KubeObject, Kept>, 'staleAfterMs'>): Informer<KubeObject, Kept> =>
      new Informer(context, { ...options, staleAfterMs: STALE_AFTER_MS, onChange: () => this.changes++ });
    const own = { namespace: switcher.namespace, fieldSelector: `metadata.name=${switcher.name}` };
    const operators = { apiVersion: 'tuned.openshift.io/v1', namespace: OPERATOR_NAMESPACE };
    const labelSelector = describeSelector(requirementsFor(switcherLabels(switcher)));
    this.informers = {
      orders: informer({ resource: 'configmaps', ...own, keep: configMap => this.ordersIn(configMap) }),
      failures: informer({ ...LEASES, ...own, keep: digestLease }),
      tuneds: informer({ resource: 'tuneds', ...operators, keep: digestTuned }),
      nodes: informer({ resource: 'nodes', keep: digestNode }),
      profiles: informer({ resource: 'profiles', ...operators, keep: digestProfile }),
      jobs: informer({ resource: 'jobs', apiVersion: 'batch/v1', labelSelector, keep: digestJob }),
      pods: informer({ resource: 'pods', labelSelector, keep: digestPod }),
    };
  }

  public get isCurrent(): boolean {
    return Object.values(this.informers).every(informer => informer.isCurrent);
  }

  public run(): Promise<unknown> {
    return Promise.all(Object.values(this.informers).map(informer => informer.run()));
  }

  /** What the watches have told so far. Each lags by itself, so the whole may never have been true. */
  public cached(): World {
    return worldOf(Object.entries(this.informers).map(([name, informer]) => [name, [...informer.values()]]));
  }

  /** A world that is no older than this call. */
  public async fresh(): Promise<World> {
    const lists = Object.entries(this.informers).map(async ([name, informer]) => [name, await informer.readAfresh()] as const);
    return worldOf(await Promise.all(lists));
  }

  private ordersIn(configMap: object): World['orders'] {
    const orders = readOrders(Field.of(configMap).get('data', ORDERS_KEY).text);
    if (typeof orders !== 'string') return orders;
    this.context.log('error', 'cannot read the orders, so no job starts', { error: `${ORDERS_KEY} ${orders}` });
    return new Map();
  }
}

function worldOf(lists: ReadonlyArray<readonly [string, readonly unknown[]]>): World {
  const { orders, failures, profiles, ...rest } = Object.fromEntries(lists) as unknown as Lists;
  return {
    ...rest,
    orders: orders[0] ?? new Map(),
    failures: failures[0] ?? new Map(),
    profiles: new Map(profiles.map(profile => [profile.node, profile])),
  };
}
