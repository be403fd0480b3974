import { isSound, mayShareNode, Sizer, sizersIn, SoundOrder } from './sizers';
import { Workload, workloadsIn } from './workloads';
import { LabelIndex } from '../../../checks/engine/label-index';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { requirementsFor } from '../../../kube/selectors';
import { Violation } from '../../../kube/violation';
import { show } from '../../../kube/wording';
import { describeTarget, isSystemNamespace, Order, policyFor, prevailing } from '../../model/orders';
import { ContainerPolicy, resizes, Resource } from '../../model/policy';

/** A workload, and the orders of one sizer that cover its pods. */
export interface Coverage {
  readonly sizer: Sizer;
  readonly workload: Workload;
  readonly namespace: string;

  /** Whether the namespace is a guess, since the manifest leaves it to whoever applies it. */
  readonly guessed: boolean;
  readonly orders: readonly Order[];
}

/** A workload under one sound order. */
export interface Enrolled extends Coverage {
  readonly order: SoundOrder;

  /** Whether the order names it. A selection may well take in pods that it cannot size. */
  readonly named: boolean;

  /** Whether the agent runs on any node that its pods may run on. */
  readonly reached: boolean;

  /** Its running containers, less the excluded ones. */
  readonly containers: readonly SizedContainer[];
}

export interface SizedContainer {
  readonly name: string;
  readonly at: Field;
  readonly policy: ContainerPolicy;
}

export function coverageIn(manifests: ManifestSet): readonly Coverage[] {
  return manifests.view(readCoverage);
}

export function enrolledIn(manifests: ManifestSet): readonly Enrolled[] {
  return manifests.view(readEnrolled);
}

/** The workloads whose pods would leave their declared size. */
export function resizedIn(manifests: ManifestSet): Enrolled[] {
  return enrolledIn(manifests).filter(({ order, reached, containers, named, namespace }) =>
    resizes(order.policy) && reached && containers.length > 0 && (named || !isSystemNamespace(namespace)));
}

/** What a finding on an enrolled workload shares: it is reported at synthesis for the sizer's sake. */
export function about({ sizer, workload, guessed }: Coverage, unproven: boolean = false): Pick<Violation, 'related' | 'unproven'> {
  return { related: [sizer.daemonSet, workload.owner], unproven: unproven || guessed };
}

/** `RightSizer "sizer" (for tier=backend)`. */
export function describeOrder({ sizer, order }: { sizer: Sizer; order: Order }): string {
  return `RightSizer ${show(sizer.daemonSet.name)}${order.workload === undefined ? ` (for ${describeTarget(order)})` : ''}`;
}

/** `Deployment "web"`. */
export function describeWorkload({ owner }: Workload): string {
  return `${owner.kind} ${show(owner.name)}`;
}

/** The last resort among a finding's fixes. */
export function leaveOut({ named }: Enrolled): string {
  return named ? 'stop managing it' : 'keep it as declared through manage() with SizingMode.RESTORE, which outranks a selection';
}

/** Where a container's bound is set, or would be: in its override if that has one, and otherwise in the policy. */
export function boundAt(order: Order, container: string, resource: Resource, bound: 'min' | 'max'): Field {
  const own = order.at.get('policy', 'containers', container, resource, bound);
  return own.exists ? own : order.at.get('policy', resource, bound);
}

function readEnrolled(manifests: ManifestSet): Enrolled[] {
  return coverageIn(manifests).flatMap(coverage => {
    const [order, rival] = prevailing(coverage.orders);
    if (rival || !isSound(order)) return [];
    // A chart's tests and hooks often share its labels, but end before anything would be resized.
    if (order.workload === undefined && coverage.workload.owner.annotation('helm.sh/hook').exists) return [];
    const containers = coverage.workload.containers.flatMap(container => {
      const policy = policyFor(order, container.name);
      return policy ? [{ ...container, policy }] : [];
    });
    const reached = mayShareNode(coverage.workload.placement, coverage.sizer.podSpec);
    return [{ ...coverage, order, named: order.workload !== undefined, reached, containers }];
  });
}

function readCoverage(manifests: ManifestSet): Coverage[] {
  if (sizersIn(manifests).length === 0) return [];
  const find = finderOf(workloadsIn(manifests));
  return sizersIn(manifests).flatMap(sizer => {
    const matches = sizer.orders.flatMap(order =>
      order.namespaces.flatMap(namespace => find(namespace, order).map(workload => ({ order, namespace, workload }))));
    return [...groupBy(matches, ({ workload }) => workload)].flatMap(([workload, found]) => {
      // Without a namespace it is in `default`, as for `manage`, unless its name or labels point to another.
      const home = found.find(({ namespace }) => namespace === (workload.owner.namespace ?? 'default'));
      const { namespace } = home ?? found.find(({ order }) => order.workload ?? Object.keys(order.labels ?? {}).length) ?? {};
      if (namespace === undefined) return [];
      const orders = found.filter(match => match.namespace === namespace).map(({ order }) => order);
      return [{ sizer, workload, namespace, guessed: !home, orders }];
    });
  });
}

function finderOf(workloads: readonly Workload[]): (namespace: string, order: Order) => Workload[] {
  const byOwner = new Map(workloads.map(workload => [workload.owner, workload]));
  const workloadOf = (owner: Manifest): Workload => byOwner.get(owner) as Workload;
  const byLabels = new LabelIndex([...byOwner.keys()], owner => workloadOf(owner).labels);
  const byName = groupBy(workloads, ({ owner, reference }) => `${owner.namespace ?? ''}/${reference}`);
  return (namespace, { workload, labels = {} }) => workload === undefined
    ? byLabels.select(namespace, requirementsFor(labels)).map(workloadOf)
    : byName.get(`${namespace}/${workload}`) ?? byName.get(`/${workload}`) ?? [];
}
