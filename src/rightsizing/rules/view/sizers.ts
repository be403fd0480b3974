import { ManifestSet } from '../../../checks/engine/manifest-set';
import { configMapFiles, mountAt } from '../../../checks/views/containers';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { NodeSet, TooManyTerms } from '../../../kube/node-set';
import { podSpecOf } from '../../../kube/pods';
import { requirementsFor, requirementsIn } from '../../../kube/selectors';
import { Reference } from '../../../kube/violation';
import { Order, Orders, parseOrders, PodPolicy } from '../../model/orders';

/** Leaving out the others only widens a set of nodes. */
const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];

/** A DaemonSet that runs the `rightsize` agent. */
export interface Sizer extends Orders {
  readonly daemonSet: Manifest;
  readonly podSpec: Field;
  readonly container: Field;

  /** Whether the manifests show no file of orders where it looks. They cannot see into a volume that no ConfigMap fills. */
  readonly ordersMissing: boolean;
  readonly absentConfigMap?: Reference;
}

export type SoundOrder = Order & { readonly policy: PodPolicy };

export function sizersIn(manifests: ManifestSet): readonly Sizer[] {
  return manifests.view(readSizers);
}

export function isSound(order: Order): order is SoundOrder {
  return order.policy !== undefined;
}

/** One of the agent's flags: its value, and the argument that holds it. */
export function flagOf(container: Field, name: string): { at: Field; value: string } | undefined {
  const words = container.get('args').items();
  const index = words.findIndex(({ text }) => text?.split('=')[0] === `--${name}`);
  if (index < 0) return undefined;
  const inline = words[index].text?.slice(name.length + 3);
  return { at: words[index], value: inline || (words.at(index + 1)?.text ?? '') };
}

/** Whether some node could run both pods. */
export function mayShareNode(podSpec: Field, other: Field): boolean {
  if (podSpec.get('os', 'name').text === 'windows') return false;
  if (!podSpec.get('nodeSelector').exists && !podSpec.get('affinity', 'nodeAffinity').exists) return true;
  try {
    return !nodesOf(podSpec).intersect(nodesOf(other)).isEmpty;
  } catch (error) {
    if (error instanceof TooManyTerms) return true;
    throw error;
  }
}

function nodesOf(podSpec: Field): NodeSet {
  const selector = requirementsFor(podSpec.get('nodeSelector').textMap());
  const terms = podSpec.get('affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', 'nodeSelectorTerms').items();
  return (terms.length === 0 ? [[]] : terms.map(requirementsIn))
    .map(term => NodeSet.meeting([...selector, ...term.filter(({ operator }) => OPERATORS.includes(operator))]))
    .reduce((all, nodes) => all.union(nodes));
}

function readSizers(manifests: ManifestSet): Sizer[] {
  return manifests.ofKind('DaemonSet').flatMap(daemonSet => {
    const podSpec = podSpecOf(daemonSet);
    const container = podSpec.get('containers').items().find(each => each.get('args', 0).text === 'rightsize' && flagOf(each, 'orders'));
    return container ? [{ daemonSet, podSpec, container, ...ordersOf(manifests, podSpec, container) }] : [];
  });
}

function ordersOf(manifests: ManifestSet, podSpec: Field, container: Field): Omit<Sizer, 'daemonSet' | 'podSpec' | 'container'> {
  const none = { orders: [], faults: [] };
  const { volume, pathInVolume = '' } = mountAt(container, podSpec.get('volumes'), flagOf(container, 'orders')?.value ?? '') ?? {};
  if (!volume) return { ...none, ordersMissing: true };
  const { files, absent: [absentConfigMap] } = configMapFiles(manifests, volume);
  const file = files.get(pathInVolume);
  if (file) return { ...parseOrders(file.text ?? '', file), ordersMissing: false };
  return { ...none, ordersMissing: volume.get('configMap').exists, absentConfigMap };
}
