import { ApiObject } from 'cdk8s';
import type { k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { LINUX, PlacementNeeds } from './placement';
import { keepFromPruning } from '../cluster/gitops';
import { Identity } from '../cluster/identity';
import { emit, lazy } from '../cluster/objects';
import { clusterOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { PodSpec, Wire } from '../kube/shapes';
import { show } from '../kube/wording';

/** Every Linux node, tainted or not, but for the virtual ones, which have no host to read. */
export const EVERY_REAL_NODE: PlacementNeeds = {
  nodeSelector: LINUX,
  nodeTerms: [{
    matchExpressions: [
      { key: 'eks.amazonaws.com/compute-type', operator: 'NotIn', values: ['fargate'] },
      { key: 'type', operator: 'NotIn', values: ['virtual-kubelet'] },
    ],
  }],
  defaultTolerations: [{ operator: 'Exists' }],
};

/** One node at a time would take hours on a large cluster, and a surge would do a node's work twice. */
export const ROLLING_UPDATE: Wire<k8s.DaemonSetUpdateStrategy> = { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: '10%' } };

/** Whether Kubernetes or OpenShift makes the namespace, so that no manifest of ours may own it. */
function belongsToCluster(namespace: string): boolean {
  return /^(?:default$|kube-|openshift(?:$|-))/.test(namespace);
}

/**
 * A Namespace whose Pod Security level admits pods that see the host's processes and files.
 *
 * @param hasHostPods is asked at synthesis. Without such pods, the namespace keeps the cluster's default level.
 */
export function emitNamespace(
  scope: Construct, identity: Identity, component: string, askedAt: Field, hasHostPods: () => boolean = () => true,
): ApiObject {
  const name = identity.namespace;
  if (belongsToCluster(name)) {
    refuse(askedAt, `is true, but the namespace ${show(name)} belongs to the cluster`, 'set metadata.namespace to one of your own');
  }
  // OpenShift would otherwise keep the pods to its default node selector, and rewrite the levels.
  const { openShift } = clusterOf(scope);
  const annotations = openShift ? { 'openshift.io/node-selector': '' } : undefined;
  const levels = ['enforce', 'audit', 'warn'].map(mode => [`pod-security.kubernetes.io/${mode}`, 'privileged']);
  const namespace = emit(scope, 'Namespace', 'Namespace', identity.metadata(component, { name, annotations }), {});
  // Deleting a Namespace deletes all that it holds, whoever made it.
  keepFromPruning(namespace, 'Delete=false');
  for (const [key, value] of [...levels, ...openShift ? [['security.openshift.io/scc.podSecurityLabelSync', 'false']] : []]) {
    const own = namespace.metadata.getLabel(key);
    namespace.metadata.addLabel(key, lazy(() => (hasHostPods() ? value : own) as string));
  }
  return namespace;
}

export interface ConstrainedPods {
  readonly identity: Identity;
  readonly component: string;
  readonly suffix?: string;

  /** A function is asked at synthesis, for pods whose needs later calls may change. */
  readonly pods: readonly PodSpec[] | (() => readonly PodSpec[]);
}

/** On OpenShift, SecurityContextConstraints that allow what the pods ask for, to their ServiceAccount alone. */
export function emitConstraints(scope: Construct, { identity, component, suffix, pods }: ConstrainedPods): ApiObject | undefined {
  if (!clusterOf(scope).openShift) return undefined;
  const allowed = (): Record<string, unknown> => allowancesFor(identity.namespace, typeof pods === 'function' ? pods() : pods);
  const body = Object.fromEntries(Object.keys(allowed()).map(key => [key, lazy(() => allowed()[key])]));
  const metadata = identity.metadata(component, { name: identity.clusterNameFor(suffix) });
  return emit(scope, 'SecurityContextConstraints', 'SecurityContextConstraints', metadata, body);
}

function allowancesFor(namespace: string, pods: readonly PodSpec[]): Record<string, unknown> {
  const contexts = pods.flatMap(pod => [...pod.initContainers ?? [], ...pod.containers]
    .map(container => ({ ...pod.securityContext, ...container.securityContext })));
  const volumeTypes = pods.flatMap(pod => pod.volumes ?? []).flatMap(volume => Object.keys(volume).filter(key => key !== 'name'));
  const [uid, ...otherUids] = new Set(contexts.map(({ runAsUser }) => runAsUser));
  const privileged = contexts.some(context => context.privileged);
  const hostPID = pods.some(pod => pod.hostPID);
  const ownLabel = hostPID || contexts.some(({ seLinuxOptions }) => seLinuxOptions);
  // The ServiceAccount's token is a projected volume.
  const token = pods.some(pod => pod.automountServiceAccountToken !== false) ? ['projected'] : [];

  return {
    users: distinct(pods.map(pod => `system:serviceaccount:${namespace}:${pod.serviceAccountName}`)),
    priority: 0,
    allowPrivilegedContainer: privileged,
    allowPrivilegeEscalation: privileged,
    allowHostPID: hostPID,
    allowHostIPC: false,
    allowHostNetwork: false,
    allowHostPorts: false,
    allowHostDirVolumePlugin: volumeTypes.includes('hostPath'),
    volumes: distinct([...volumeTypes, ...token]),
    allowedCapabilities: distinct(contexts.flatMap(({ capabilities }) => capabilities?.add ?? [])),
    defaultAddCapabilities: [],
    requiredDropCapabilities: privileged ? [] : ['ALL'],
    readOnlyRootFilesystem: contexts.every(context => context.readOnlyRootFilesystem),
    runAsUser: uid !== undefined && otherUids.length === 0 ? { type: 'MustRunAs', uid } : { type: 'RunAsAny' },
    seLinuxContext: { type: ownLabel ? 'RunAsAny' : 'MustRunAs' },
    fsGroup: { type: 'MustRunAs' },
    supplementalGroups: { type: 'RunAsAny' },
    seccompProfiles: contexts.some(({ seccompProfile }) => seccompProfile) ? ['runtime/default'] : undefined,
  };
}

function distinct(items: readonly string[]): string[] {
  return [...new Set(items)].sort();
}
