// The fields of built-in kinds as of Kubernetes 1.37, down to the depth at which rules read them.
import { anyMap, anything, each, flag, integer, integerOrText, listOf, mapOf, notBlank, oneOf, record, text } from './schema-parts';
import { JsonSchema } from '../../document/json-schema';
import { Kind } from '../../kube/kinds';

const texts = listOf(text);
const maps = listOf(anyMap);

const requirement = record({ key: text, operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist'), values: texts }, ['key', 'operator']);
const labelSelector = record({
  matchLabels: mapOf(text),
  matchExpressions: listOf(requirement),
});

const keyReference = record({ name: text, key: text, optional: flag }, ['key']);
const variableSource = record({
  ...each(keyReference, 'configMapKeyRef', 'secretKeyRef'),
  ...each(anyMap, 'fieldRef', 'resourceFieldRef', 'fileKeyRef'),
});
const variables = listOf(record({ name: text, value: text, valueFrom: variableSource }, ['name']));
const variableSets = listOf(record({ prefix: text, ...each(record({ name: text, optional: flag }), 'configMapRef', 'secretRef') }));

const handlers = {
  exec: record({ command: texts }),
  httpGet: record({
    ...each(text, 'path', 'host', 'protocol'),
    port: integerOrText,
    scheme: oneOf('HTTP', 'HTTPS'),
    httpHeaders: maps,
  }, ['port']),
  tcpSocket: record({ port: integerOrText, host: text }, ['port']),
};
const probe = record({
  ...handlers,
  grpc: record({ port: integer, service: text, mode: text }, ['port']),
  ...each(integer, 'initialDelaySeconds', 'timeoutSeconds', 'periodSeconds', 'successThreshold', 'failureThreshold'),
  terminationGracePeriodSeconds: integer,
});
const lifecycle = record({ ...each(record({ ...handlers, sleep: anyMap }), 'postStart', 'preStop'), stopSignal: text });

const identity = {
  ...each(integer, 'runAsUser', 'runAsGroup'),
  ...each(anyMap, 'seLinuxOptions', 'seccompProfile', 'appArmorProfile', 'windowsOptions'),
  runAsNonRoot: flag,
};
const securityContext = record({
  ...identity,
  ...each(flag, 'privileged', 'allowPrivilegeEscalation', 'readOnlyRootFilesystem'),
  capabilities: record({ add: texts, drop: texts }),
  procMount: text,
});
const podSecurityContext = record({
  ...identity,
  ...each(text, 'fsGroupChangePolicy', 'seLinuxChangePolicy', 'supplementalGroupsPolicy'),
  fsGroup: integer,
  supplementalGroups: listOf(integer),
  sysctls: listOf(record({ name: text, value: text })),
});

const volumeMounts = listOf(record({
  ...each(text, 'name', 'mountPath', 'subPath', 'subPathExpr', 'recursiveReadOnly'),
  mountPropagation: oneOf('None', 'HostToContainer', 'Bidirectional'),
  readOnly: flag,
  bindMountOptions: texts,
}, ['name', 'mountPath']));

const files = {
  ...each(integer, 'defaultMode', 'defaultUser'),
  items: listOf(record({ key: text, path: text, mode: integer, user: integer }, ['key', 'path'])),
  optional: flag,
};
const volumes = listOf(record({
  name: text,
  configMap: record({ name: text, ...files }),
  secret: record({ secretName: text, ...files }),
  hostPath: record({ path: text, type: text }, ['path']),
  persistentVolumeClaim: record({ claimName: text, readOnly: flag }, ['claimName']),
  emptyDir: record({ medium: text, sizeLimit: anything, mode: integer }),
  ...each(anyMap, 'projected', 'downwardAPI', 'ephemeral', 'csi', 'image', 'nfs', 'iscsi', 'fc', 'flexVolume', 'gitRepo'),
  ...each(anyMap, 'awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'flocker', 'gcePersistentDisk', 'glusterfs'),
  ...each(anyMap, 'photonPersistentDisk', 'portworxVolume', 'quobyte', 'rbd', 'scaleIO', 'storageos', 'vsphereVolume'),
}, ['name']));

const protocol = oneOf('TCP', 'UDP', 'SCTP');
const imagePullPolicy = oneOf('Always', 'IfNotPresent', 'Never');
const resources = record({ requests: anyMap, limits: anyMap, claims: maps });
const resizable = oneOf('cpu', 'memory');
const resizePolicy = listOf(
  record({ resourceName: resizable, restartPolicy: oneOf('NotRequired', 'RestartContainer') }, ['resourceName', 'restartPolicy']),
);
const container = record({
  ...each(text, 'name', 'image', 'workingDir', 'restartPolicy', 'terminationMessagePath', 'terminationMessagePolicy'),
  ...each(texts, 'command', 'args'),
  ...each(probe, 'livenessProbe', 'readinessProbe', 'startupProbe'),
  ...each(maps, 'restartPolicyRules', 'volumeDevices'),
  ...each(flag, 'stdin', 'stdinOnce', 'tty'),
  env: variables,
  envFrom: variableSets,
  ports: listOf(record({ name: text, containerPort: integer, hostPort: integer, hostIP: text, protocol }, ['containerPort'])),
  imagePullPolicy, lifecycle, resizePolicy, resources, securityContext, volumeMounts,
}, ['name', 'image']);
const containers = listOf({ $ref: 'container' });

const affinity = record(each(
  record({ requiredDuringSchedulingIgnoredDuringExecution: anything, preferredDuringSchedulingIgnoredDuringExecution: maps }),
  'nodeAffinity', 'podAffinity', 'podAntiAffinity',
));
const tolerations = listOf(record({
  ...each(text, 'key', 'value'),
  operator: oneOf('Equal', 'Exists', 'Lt', 'Gt'),
  effect: oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute'),
  tolerationSeconds: integer,
}));

const podSpec = record({
  ...each(containers, 'containers', 'initContainers'),
  ...each(text, 'serviceAccountName', 'serviceAccount', 'nodeName', 'hostname', 'hostnameOverride', 'subdomain', 'dnsPolicy'),
  ...each(text, 'schedulerName', 'priorityClassName', 'preemptionPolicy', 'runtimeClassName'),
  ...each(flag, 'hostNetwork', 'hostPID', 'hostIPC', 'hostUsers', 'shareProcessNamespace', 'setHostnameAsFQDN'),
  ...each(flag, 'automountServiceAccountToken', 'enableServiceLinks'),
  ...each(integer, 'terminationGracePeriodSeconds', 'activeDeadlineSeconds', 'priority'),
  ...each(maps, 'imagePullSecrets', 'hostAliases', 'topologySpreadConstraints', 'ephemeralContainers'),
  ...each(maps, 'readinessGates', 'schedulingGates', 'resourceClaims', 'evictionResponders'),
  ...each(anyMap, 'dnsConfig', 'os', 'overhead', 'workloadRef', 'schedulingGroup'),
  restartPolicy: oneOf('Always', 'OnFailure', 'Never'),
  nodeSelector: mapOf(text),
  securityContext: podSecurityContext,
  affinity, resources, tolerations, volumes,
}, ['containers']);

/** Parts that many kinds share, and that are compiled once. */
export const SHARED_SCHEMAS = { container: notBlank(container), podSpec: notBlank(podSpec) };

const template = record({ metadata: anything, spec: { $ref: 'podSpec' } }, ['spec']);
const controller = { selector: labelSelector, template, minReadySeconds: integer };
const job = record({
  ...each(integer, 'parallelism', 'completions', 'activeDeadlineSeconds', 'ttlSecondsAfterFinished'),
  ...each(integer, 'backoffLimit', 'backoffLimitPerIndex', 'maxFailedIndexes'),
  ...each(text, 'completionMode', 'podReplacementPolicy', 'managedBy'),
  ...each(flag, 'manualSelector', 'suspend'),
  ...each(anyMap, 'podFailurePolicy', 'successPolicy', 'scheduling'),
  selector: labelSelector,
  template,
}, ['template']);

const servicePort = record({
  ...each(text, 'name', 'appProtocol'),
  ...each(integer, 'port', 'nodePort'),
  targetPort: integerOrText,
  protocol,
}, ['port']);
const policyRules = listOf(record(each(texts, 'apiGroups', 'resources', 'resourceNames', 'nonResourceURLs', 'verbs'), ['verbs']));
const subject = record({ kind: oneOf('ServiceAccount', 'User', 'Group'), name: text, namespace: text, apiGroup: text }, ['kind', 'name']);
const binding = object({
  roleRef: record({ apiGroup: text, kind: oneOf('Role', 'ClusterRole'), name: text }, ['kind', 'name']),
  subjects: listOf(subject),
}, ['roleRef']);

/** As of vertical-pod-autoscaler 1.7, with what its admission controller requires. */
const containerPolicy = record({
  ...each(anyMap, 'minAllowed', 'maxAllowed', 'startupBoost'),
  ...each(anything, 'oomBumpUpRatio', 'oomMinBumpUp', 'memoryAggregationIntervalSeconds', 'memoryAggregationIntervalCount'),
  containerName: text,
  mode: oneOf('Auto', 'Off'),
  controlledResources: listOf(resizable),
  controlledValues: oneOf('RequestsAndLimits', 'RequestsOnly'),
}, ['containerName']);
const evictionRequirement = record({
  resources: listOf(resizable),
  changeRequirement: oneOf('TargetHigherThanRequests', 'TargetLowerThanRequests'),
}, ['resources', 'changeRequirement']);
const verticalAutoscaler = record({
  targetRef: record(each(text, 'apiVersion', 'kind', 'name'), ['kind', 'name']),
  updatePolicy: record({
    ...each(integer, 'minReplicas', 'evictAfterOOMSeconds'),
    updateMode: oneOf('Off', 'Initial', 'Recreate', 'InPlaceOrRecreate', 'InPlace', 'Auto'),
    evictionRequirements: listOf(evictionRequirement),
  }),
  resourcePolicy: record({ containerPolicies: listOf(containerPolicy) }),
  recommenders: listOf(record({ name: text }, ['name'])),
  startupBoost: anyMap,
}, ['targetRef']);

function object(fields: Record<string, JsonSchema>, required?: string[]): JsonSchema {
  return record({ ...each(anything, 'apiVersion', 'kind', 'metadata', 'status'), ...fields }, required);
}

function withSpec(spec: JsonSchema): JsonSchema {
  return object({ spec }, ['spec']);
}

export const BUILT_IN_SCHEMAS: Partial<Record<Kind, JsonSchema>> = {
  Pod: withSpec({ $ref: 'podSpec' }),
  Job: withSpec(job),
  CronJob: withSpec(record({
    ...each(text, 'schedule', 'timeZone', 'concurrencyPolicy'),
    ...each(integer, 'startingDeadlineSeconds', 'successfulJobsHistoryLimit', 'failedJobsHistoryLimit'),
    suspend: flag,
    jobTemplate: record({ metadata: anyMap, spec: job }, ['spec']),
  }, ['schedule', 'jobTemplate'])),
  ReplicaSet: withSpec(record({ ...controller, replicas: integer }, ['template'])),
  DaemonSet: withSpec(record({ ...controller, updateStrategy: anyMap, revisionHistoryLimit: integer }, ['template'])),
  Deployment: withSpec(record({
    ...controller,
    ...each(integer, 'replicas', 'revisionHistoryLimit', 'progressDeadlineSeconds'),
    strategy: anyMap,
    paused: flag,
  }, ['template'])),
  StatefulSet: withSpec(record({
    ...controller,
    ...each(integer, 'replicas', 'revisionHistoryLimit'),
    ...each(text, 'serviceName', 'podManagementPolicy'),
    ...each(anyMap, 'updateStrategy', 'persistentVolumeClaimRetentionPolicy', 'ordinals'),
    volumeClaimTemplates: maps,
  }, ['template'])),
  Service: withSpec(record({
    ...each(text, 'clusterIP', 'externalName', 'loadBalancerIP', 'loadBalancerClass', 'ipFamilyPolicy', 'sessionAffinity'),
    ...each(text, 'externalTrafficPolicy', 'internalTrafficPolicy', 'trafficDistribution'),
    ...each(texts, 'clusterIPs', 'externalIPs', 'ipFamilies', 'loadBalancerSourceRanges'),
    ...each(flag, 'publishNotReadyAddresses', 'allocateLoadBalancerNodePorts'),
    type: oneOf('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'),
    selector: mapOf(text),
    ports: listOf(servicePort),
    healthCheckNodePort: integer,
    sessionAffinityConfig: anyMap,
  })),
  ConfigMap: object({ data: mapOf(text), binaryData: mapOf(text), immutable: flag }),
  ServiceAccount: object({ secrets: maps, imagePullSecrets: maps, automountServiceAccountToken: flag }),
  Role: object({ rules: policyRules }),
  ClusterRole: object({ rules: policyRules, aggregationRule: anyMap }),
  RoleBinding: binding,
  ClusterRoleBinding: binding,
  VerticalPodAutoscaler: withSpec(verticalAutoscaler),
};

/** The fields of a collector's `spec` and `spec.targetAllocator` that our CRD leaves open, or that it types as any text. */
export const COLLECTOR_POD_SCHEMA: JsonSchema = { properties: {
  ...each(containers, 'initContainers', 'additionalContainers'),
  env: variables,
  envFrom: variableSets,
  affinity, imagePullPolicy, lifecycle, podSecurityContext, securityContext, tolerations, volumeMounts, volumes,
} };

export const METADATA_SCHEMA = record({
  ...each(text, 'name', 'generateName', 'namespace', 'uid', 'resourceVersion', 'selfLink', 'creationTimestamp', 'deletionTimestamp'),
  ...each(integer, 'generation', 'deletionGracePeriodSeconds'),
  ...each(mapOf(text), 'labels', 'annotations'),
  ...each(maps, 'ownerReferences', 'managedFields'),
  finalizers: texts,
});
