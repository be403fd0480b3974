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

export const NATIVE_RESOURCES: readonly string[] = ['cpu', 'memory', 'ephemeral-storage'];
export const OTHER_OWNER: OwnerReference = { apiVersion: '', kind: 'other' };

const MOST_SHARED_VALUES = 20_000;
const LONGEST_SHARED_KEY = 512;
const MOST_RESOURCES = 12;

const KIND = /^[A-Za-z][A-Za-z0-9]{0,62}$/;
const API_VERSION = /^[a-z0-9./-]{1,128}$/;

/** Returns a function that keeps what the gauges need of a pod, and nothing of a finished one. */
export function podDigester(kubernetes: Version): (pod: RawPod) => PodDigest | undefined {
  const sharedShape = sharing<PodShape>();
  const sharedName = sharing<string>();

  return pod => {
    if (pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed') return undefined;
    const { apiVersion, kind } = ownerOf(pod);
    const { requests, limits } = sizeOf(pod, kubernetes);
    const shape = { namespace: pod.metadata.namespace, ownerApiVersion: apiVersion, ownerKind: kind, requests, limits };
    const { nodeName } = pod.spec;
    return {
      shape: sharedShape(`${keyOf(requests)} ${keyOf(limits)} ${ownerKeyOf(shape)}`, shape),
      node: nodeName ? sharedName(nodeName, nodeName) : undefined,
    };
  };
}

export function ownerKeyOf({ namespace, ownerApiVersion, ownerKind }: PodShape): string {
  return `${namespace} ${ownerKind} ${ownerApiVersion}`;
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

export function only(resources: readonly string[], amounts: Amounts): Amounts {
  return new Map([...amounts].filter(([resource]) => resources.includes(resource)));
}

function ownerOf({ metadata: { ownerReferences = [] } }: RawPod): OwnerReference {
  const owner = ownerReferences.find(({ controller }) => controller) ?? ownerReferences.at(0);
  if (!owner) return { apiVersion: '', kind: '' };
  return KIND.test(owner.kind) && API_VERSION.test(owner.apiVersion) ? owner : OTHER_OWNER;
}

/** A pod that names more resources than any node offers counts with the native ones alone. */
function sizeOf(pod: PodResources, kubernetes: Version): Pick<PodShape, 'requests' | 'limits'> {
  const { containers, initContainers = [] } = pod.spec;
  const names = new Set<string>();
  for (const { resources } of [...containers, ...initContainers, pod.spec]) {
    for (const name in { ...resources?.requests, ...resources?.limits }) names.add(name);
  }
  if (names.size <= MOST_RESOURCES) return { requests: podRequests(pod, kubernetes), limits: podLimits(pod, kubernetes) };

  // The formula's time grows with containers times resources, so they go before it runs.
  const native = (list: ResourceList = {}): ResourceList =>
    Object.fromEntries(Object.entries(list).filter(([name]) => NATIVE_RESOURCES.includes(name)));
  const trim = ({ resources, ...container }: typeof containers[number]): typeof containers[number] =>
    ({ ...container, resources: { requests: native(resources?.requests), limits: native(resources?.limits) } });
  const trimmed = { ...pod, spec: { ...pod.spec, containers: containers.map(trim), initContainers: initContainers.map(trim) } };
  return {
    requests: only(NATIVE_RESOURCES, podRequests(trimmed, kubernetes)),
    limits: only(NATIVE_RESOURCES, podLimits(trimmed, kubernetes)),
  };
}

/** Lets replicas share one copy of a value. Forgetting now and then bounds the table, and costs only some sharing. */
function sharing<T>(): (key: string, value: T) => T {
  const values = new Map<string, T>();
  return (key, value) => {
    const known = values.get(key);
    if (known !== undefined) return known;
    if (values.size >= MOST_SHARED_VALUES) values.clear();
    if (key.length <= LONGEST_SHARED_KEY) values.set(key, value);
    return value;
  };
}

function keyOf(amounts: Amounts): string {
  let key = '';
  for (const [resource, amount] of amounts) key += `${resource}=${amount},`;
  return key;
}
