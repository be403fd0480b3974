import { ApiObject } from 'cdk8s';
import { Kind, knownKind } from '../kube/kinds';
import { WORKLOAD_KINDS } from '../kube/pods';

/** When an object must be applied. The values are its Argo CD sync wave. */
export enum Stage { NAMESPACE = -2, PREREQUISITE = -1, WORKLOAD = 0 }

/** What must be there when a pod starts. A claim is not: it may wait for its pod, and Argo CD would wait for it. */
const PREREQUISITES: readonly Kind[] = [
  'ServiceAccount', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding', 'SecurityContextConstraints',
  'ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding', 'NetworkPolicy', 'ConfigMap', 'Secret',
];

/** Unset for what may come at any time, such as a Service. */
export function stageOf({ apiVersion, kind }: ApiObject): Stage | undefined {
  if (apiVersion === 'v1' && kind === 'ResourceQuota') return Stage.PREREQUISITE;
  const known = knownKind(apiVersion, kind);
  if (known === undefined) return undefined;
  if (known === 'Namespace') return Stage.NAMESPACE;
  if (PREREQUISITES.includes(known)) return Stage.PREREQUISITE;
  return known === 'OpenTelemetryCollector' || WORKLOAD_KINDS.includes(known) ? Stage.WORKLOAD : undefined;
}
