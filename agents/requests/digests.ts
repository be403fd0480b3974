import { Amounts, amountsOf, ResourceList } from '../../src/kube/amounts';
import { podLimits, podRequests, PodResources } from '../../src/kube/pod-resources';
import { Version } from '../../src/kube/version';
import { KubeObject } from '../runtime/informer';

interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly controller?: boolean;
}

export type RawPod = KubeObject & PodResources & {
  readonly metadata: { readonly namespace: string; readonly ownerReferences?: readonly OwnerReference[] };
  readonly spec: { readonly nodeName?: string };
  readonly status?: { readonly phase?: string };
};

export type RawNode = KubeObject & {
  readonly metadata: { readonly labels?: Readonly<Record<string, string>> };
  readonly status?: { readonly allocatable?: ResourceList };
};

/** What pods of one size and owner have in common. */
export interface PodShape {
  readonly namespace: string;
  readonly ownerApiVersion: string;
  readonly ownerKind: string;
  readonly requests: Amounts;
  readonly limits: Amounts;
}

export interface PodDigest {
  readonly shape: PodShape;

  /** Unset until the pod is scheduled. */
  readonly node?: string;
}

export interface NodeDigest {
  readonly name: string;

  /** The chosen node labels, under their metric names. */
  readonly labels: Readonly<Record<string, string>>;
  readonly allocatable: Amounts;
}

const MOST_SHARED_VALUES = 20_000;

/** Returns a function that keeps what the gauges need of a pod, and nothing of a finished one. */
export function podDigester(kubernetes: Version): (pod: RawPod) => PodDigest | undefined {
  const sharedShape = sharing<PodShape>();
  const sharedName = sharing<string>();

  return pod => {
    if (pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed') return undefined;
    const { namespace, ownerReferences = [] } = pod.metadata;
    const { apiVersion = '', kind = '' } = ownerReferences.find(({ controller }) => controller) ?? ownerReferences.at(0) ?? {};
    const requests = podRequests(pod, kubernetes);
    const limits = podLimits(pod, kubernetes);
    const shape = { namespace, ownerApiVersion: apiVersion, ownerKind: kind, requests, limits };
    const { nodeName } = pod.spec;
    return {
      shape: sharedShape(`${keyOf(requests)} ${keyOf(limits)} ${ownerKeyOf(shape)}`, shape),
      node: nodeName ? sharedName(nodeName, nodeName) : undefined,
    };
  };
}

/** An owner reference may hold any text, so a length keeps its two parts apart. */
export function ownerKeyOf({ namespace, ownerApiVersion, ownerKind }: PodShape): string {
  return `${namespace} ${ownerKind.length} ${ownerKind}${ownerApiVersion}`;
}

/** `nodeLabels` maps metric labels to the node labels that fill them. */
export function digestNode({ metadata, status }: RawNode, nodeLabels: ReadonlyMap<string, string>): NodeDigest {
  const labels = new Map(Object.entries(metadata.labels ?? {}));
  return {
    name: metadata.name,
    labels: Object.fromEntries(Array.from(nodeLabels, ([name, key]) => [name, labels.get(key) ?? ''])),
    allocatable: amountsOf(status?.allocatable),
  };
}

/** Lets replicas share one copy of a value. Forgetting now and then bounds the table, and costs only some sharing. */
function sharing<T>(): (key: string, value: T) => T {
  const values = new Map<string, T>();
  return (key, value) => {
    const known = values.get(key);
    if (known !== undefined) return known;
    if (values.size >= MOST_SHARED_VALUES) values.clear();
    values.set(key, value);
    return value;
  };
}

function keyOf(amounts: Amounts): string {
  let key = '';
  for (const [resource, amount] of amounts) key += `${resource}=${amount},`;
  return key;
}
