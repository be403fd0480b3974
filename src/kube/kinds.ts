interface KindInfo {
  readonly apiVersion: string;
  readonly clusterScoped?: boolean;

  /** Groups that served the kind before its present one. */
  readonly formerGroups?: readonly string[];
}

const ADMISSION = 'admissionregistration.k8s.io/v1';
const RBAC = 'rbac.authorization.k8s.io/v1';

/** The kinds that we emit or that rules read. */
const KINDS = {
  ClusterRole: { apiVersion: RBAC, clusterScoped: true },
  ClusterRoleBinding: { apiVersion: RBAC, clusterScoped: true },
  ConfigMap: { apiVersion: 'v1' },
  CronJob: { apiVersion: 'batch/v1' },
  CustomResourceDefinition: { apiVersion: 'apiextensions.k8s.io/v1', clusterScoped: true },
  DaemonSet: { apiVersion: 'apps/v1', formerGroups: ['extensions'] },
  Deployment: { apiVersion: 'apps/v1', formerGroups: ['extensions'] },
  GrafanaDashboard: { apiVersion: 'grafana.integreatly.org/v1beta1' },
  HorizontalPodAutoscaler: { apiVersion: 'autoscaling/v2' },
  Ingress: { apiVersion: 'networking.k8s.io/v1', formerGroups: ['extensions'] },
  Instrumentation: { apiVersion: 'opentelemetry.io/v1alpha1' },
  Job: { apiVersion: 'batch/v1' },
  Lease: { apiVersion: 'coordination.k8s.io/v1' },
  LimitRange: { apiVersion: 'v1' },
  Namespace: { apiVersion: 'v1', clusterScoped: true },
  NetworkPolicy: { apiVersion: 'networking.k8s.io/v1', formerGroups: ['extensions'] },
  OpenTelemetryCollector: { apiVersion: 'opentelemetry.io/v1beta1' },
  PerformanceProfile: { apiVersion: 'performance.openshift.io/v2', clusterScoped: true },
  PersistentVolumeClaim: { apiVersion: 'v1' },
  Pod: { apiVersion: 'v1' },
  PodDisruptionBudget: { apiVersion: 'policy/v1' },
  PodMonitor: { apiVersion: 'monitoring.coreos.com/v1' },
  Prometheus: { apiVersion: 'monitoring.coreos.com/v1' },
  PrometheusRule: { apiVersion: 'monitoring.coreos.com/v1' },
  ReplicaSet: { apiVersion: 'apps/v1', formerGroups: ['extensions'] },
  Role: { apiVersion: RBAC },
  RoleBinding: { apiVersion: RBAC },
  ScaledObject: { apiVersion: 'keda.sh/v1alpha1' },
  Secret: { apiVersion: 'v1' },
  SecurityContextConstraints: { apiVersion: 'security.openshift.io/v1', clusterScoped: true },
  Service: { apiVersion: 'v1' },
  ServiceAccount: { apiVersion: 'v1' },
  ServiceMonitor: { apiVersion: 'monitoring.coreos.com/v1' },
  StatefulSet: { apiVersion: 'apps/v1' },
  TargetAllocator: { apiVersion: 'opentelemetry.io/v1alpha1' },
  Tuned: { apiVersion: 'tuned.openshift.io/v1' },
  ValidatingAdmissionPolicy: { apiVersion: ADMISSION, clusterScoped: true },
  ValidatingAdmissionPolicyBinding: { apiVersion: ADMISSION, clusterScoped: true },
  VerticalPodAutoscaler: { apiVersion: 'autoscaling.k8s.io/v1' },
} satisfies Record<string, KindInfo>;

export type Kind = keyof typeof KINDS;

const kinds = new Map<string, KindInfo>(Object.entries(KINDS));

/** Cluster-scoped kinds that only pass through, from users' files to the output. */
const OTHER_CLUSTER_SCOPED = new Set([
  'APIService', 'ClusterIssuer', 'CSIDriver', 'IngressClass', 'MachineConfig', 'MachineConfigPool',
  'MutatingWebhookConfiguration', 'Node', 'PersistentVolume', 'PriorityClass', 'Project', 'RuntimeClass', 'StorageClass',
  'ValidatingWebhookConfiguration',
]);

/** The current API version of a kind. */
export function apiVersionOf(kind: Kind): string {
  return KINDS[kind].apiVersion;
}

/** The group of an API version; empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** The kind, if it is one of ours and not a namesake from another group, such as Knative's `Service`. */
export function knownKind(apiVersion: string, kind: string): Kind | undefined {
  const info = kinds.get(kind);
  const group = groupOf(apiVersion);
  return info && (groupOf(info.apiVersion) === group || info.formerGroups?.includes(group)) ? kind as Kind : undefined;
}

export function isClusterScoped(kind: string): boolean {
  return kinds.get(kind)?.clusterScoped ?? OTHER_CLUSTER_SCOPED.has(kind);
}
