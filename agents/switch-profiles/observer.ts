import { digestTuningPod, withIntents } from './node-tuning';
import {
  digestJob, digestLease, digestNode, digestPod, digestProfile, digestTuned, Job, JOB_UID_LABEL, Node, Pod, Profile, Tuned, World,
} from './world';
import { Field } from '../../src/kube/field';
import { requirementsFor } from '../../src/kube/selectors';
import { tunedIn, TuningName, tuningSelector } from '../../src/tuned/model/node-tuning';
import { OPERATOR_NAMESPACE } from '../../src/tuned/model/operator';
import { describeSelector, ORDERS_KEY, readOrders, switcherLabels, SwitcherName } from '../../src/tuned/model/orders';
import { AgentContext } from '../runtime/agent';
import { Informer, InformerOptions, KubeObject } from '../runtime/informer';
import { LEASES } from '../runtime/leadership';

const STALE_AFTER_MS = 120_000;

/** Proxies refuse a longer URL. */
const MOST_JOBS_IN_SELECTOR = 150;

type Source<Kept> = Informer<KubeObject, Kept>;

/** The switcher's jobs and their pods in one namespace. */
interface Workloads {
  readonly jobs: Source<Job>;
  readonly pods: Source<Pod>;
  readonly stop: AbortController;
}

/**
 * Follows the objects that one switcher's decisions rest on.
 *
 * Anyone can put the switcher's labels on a pod, so it reads only the namespaces that have an order or hold a node.
 */
export class Observer {
  /** Counts the changes that it has seen. */
  public changes = 0;
  private readonly orders: Source<World['orders']>;
  private readonly failures: Source<World['failures']>;
  private readonly tuneds: Source<Tuned>;
  private readonly nodes: Source<Node>;
  private readonly profiles: Source<Profile>;
  private readonly workloads = new Map<string, Workloads>();

  public constructor(
    private readonly context: AgentContext,
    private readonly switcher: SwitcherName,
    private readonly tuning?: TuningName,
  ) {
    const own = { namespace: switcher.namespace, fieldSelector: `metadata.name=${switcher.name}` };
    this.orders = this.source({
      resource: 'configmaps',
      ...own,
      keep: configMap => this.ordersIn(configMap),
      onChange: () => this.followNamespaces(),
    });
    this.nodes = this.source({
      resource: 'nodes',
      keep: digestNode,
      onChange: (before, after) => {
        if (this.holdersOf(before).join() !== this.holdersOf(after).join()) this.followNamespaces();
      },
    });
    this.failures = this.source({ ...LEASES, ...own, keep: digestLease });
    [this.tuneds, this.profiles] = tuning ? this.sourcesOf(tuning) : this.operatorsSources();
  }

  public get isCurrent(): boolean {
    const namespaced = [...this.workloads.values()].flatMap(({ jobs, pods }) => [jobs, pods]);
    return [...this.clusterSources(), ...namespaced].every(source => source.isCurrent);
  }

  public run(): Promise<unknown> {
    return Promise.all(this.clusterSources().map(source => source.run()));
  }

  /** What the watches have told so far. Each lags by itself, so the whole may never have been true. */
  public cached(): World {
    const workloads = [...this.workloads.values()];
    const [tuneds, nodes] = [[...this.tuneds.values()], [...this.nodes.values()]];
    return {
      orders: new Map([...this.orders.values()][0]),
      failures: new Map([...this.failures.values()][0]),
      tuneds,
      nodes,
      profiles: this.byNode([...this.profiles.values()], tuneds, nodes),
      jobs: workloads.flatMap(({ jobs }) => [...jobs.values()]),
      pods: workloads.flatMap(({ pods }) => [...pods.values()]),
    };
  }

  /** A world that is no older than this call. */
  public async fresh(): Promise<World> {
    const [[orders], [failures], tuneds, nodes, profiles] = await Promise.all([
      this.orders.readAfresh(), this.failures.readAfresh(), this.tuneds.readAfresh(), this.nodes.readAfresh(), this.profiles.readAfresh(),
    ]);
    const [jobs, pods]: [Job[][], Pod[][]] = [[], []];
    const holders = nodes.flatMap(node => node.turn?.jobs ?? []);
    for (const namespace of this.namespacesOf(orders, nodes)) {
      const workloads = this.workloads.get(namespace) ?? this.workloadsIn(namespace);
      const own = await workloads.jobs.readAfresh();
      const active = [...holders.filter(holder => holder.namespace === namespace), ...own.filter(({ endedAt }) => endedAt === undefined)];
      jobs.push(own);
      pods.push(await this.podsIn(namespace, workloads, new Set(active.map(({ uid }) => uid)), own));
    }
    return {
      orders: new Map(orders),
      failures: new Map(failures),
      tuneds,
      nodes,
      profiles: this.byNode(profiles, tuneds, nodes),
      jobs: jobs.flat(),
      pods: pods.flat(),
    };
  }

  /** Only the pods of jobs under way need be fresh. The others may be many and large, and would slow every step. */
  private async podsIn(namespace: string, { pods }: Workloads, active: ReadonlySet<string>, jobs: readonly Job[]): Promise<Pod[]> {
    if (active.size === 0) return [...pods.values()];
    const labelling = jobs.filter(({ uid, labelsPods }) => labelsPods && active.has(uid));
    if (labelling.length < active.size || active.size > MOST_JOBS_IN_SELECTOR) return pods.readAfresh();
    const labelSelector = `${this.selector},${JOB_UID_LABEL} in (${[...active].join()})`;
    const fresh = await this.source({ resource: 'pods', namespace, labelSelector, keep: digestPod }).readAfresh();
    const known = new Set(fresh.map(({ uid }) => uid));
    return [...fresh, ...[...pods.values()].filter(({ uid, jobUidLabel = '' }) => !active.has(jobUidLabel) && !known.has(uid))];
  }

  private get selector(): string {
    return describeSelector(requirementsFor(switcherLabels(this.switcher)));
  }

  private operatorsSources(): [Source<Tuned>, Source<Profile>] {
    const where = { apiVersion: 'tuned.openshift.io/v1', namespace: OPERATOR_NAMESPACE };
    return [
      this.source({ resource: 'tuneds', ...where, keep: digestTuned }),
      this.source({ resource: 'profiles', ...where, keep: digestProfile }),
    ];
  }

  private sourcesOf(tuning: TuningName): [Source<Tuned>, Source<Profile>] {
    const where = { namespace: tuning.namespace, labelSelector: tuningSelector(tuning) };
    const digestConfigMap = (configMap: object): Tuned => digestTuned(tunedIn(Field.of(configMap), tuning)?.value ?? {});
    return [
      this.source({ resource: 'configmaps', ...where, keep: digestConfigMap }),
      this.source({ resource: 'pods', ...where, keep: digestTuningPod }),
    ];
  }

  private byNode(reports: readonly Profile[], tuneds: readonly Tuned[], nodes: readonly Node[]): World['profiles'] {
    return new Map((this.tuning ? withIntents(reports, tuneds, nodes) : reports).map(profile => [profile.node, profile]));
  }

  private followNamespaces(): void {
    const wanted = this.namespacesOf([...this.orders.values()][0], [...this.nodes.values()]);
    for (const [namespace, { stop }] of [...this.workloads].filter(([followed]) => !wanted.has(followed))) {
      stop.abort();
      this.workloads.delete(namespace);
    }
    for (const namespace of [...wanted].filter(each => !this.workloads.has(each))) {
      const workloads = this.workloadsIn(namespace);
      this.workloads.set(namespace, workloads);
      void Promise.all([workloads.jobs.run(), workloads.pods.run()]);
    }
  }

  private namespacesOf(orders: World['orders'] | undefined, nodes: readonly Node[]): Set<string> {
    return new Set([...Array.from(orders?.values() ?? [], ({ namespace }) => namespace), ...nodes.flatMap(node => this.holdersOf(node))]);
  }

  /** The namespaces of the jobs for which this switcher has tuned a node. */
  private holdersOf(node: Node | undefined): string[] {
    const isOurs = node?.turn?.switcher === `${this.switcher.namespace}/${this.switcher.name}`;
    return isOurs ? node.turn.jobs.map(({ namespace }) => namespace).filter(namespace => namespace) : [];
  }

  private workloadsIn(namespace: string): Workloads {
    const stop = new AbortController();
    const signal = AbortSignal.any([this.context.signal, stop.signal]);
    const ours = { namespace, labelSelector: this.selector };
    return {
      jobs: this.source({ resource: 'jobs', apiVersion: 'batch/v1', ...ours, keep: digestJob }, signal),
      pods: this.source({ resource: 'pods', ...ours, keep: digestPod }, signal),
      stop,
    };
  }

  private clusterSources(): Array<Pick<Source<unknown>, 'isCurrent' | 'run'>> {
    return [this.orders, this.failures, this.tuneds, this.nodes, this.profiles];
  }

  private source<Kept>(options: Omit<InformerOptions<KubeObject, Kept>, 'staleAfterMs'>, signal = this.context.signal): Source<Kept> {
    const onChange = (before: Kept | undefined, after: Kept | undefined): void => {
      this.changes++;
      options.onChange?.(before, after);
    };
    return new Informer({ ...this.context, signal }, { ...options, staleAfterMs: STALE_AFTER_MS, onChange });
  }

  private ordersIn(configMap: object): World['orders'] {
    const orders = readOrders(Field.of(configMap).get('data', ORDERS_KEY).text);
    if (typeof orders !== 'string') return orders;
    this.context.log('error', 'cannot read the orders, so no job starts', { error: `${ORDERS_KEY} ${orders}` });
    return new Map();
  }
}
