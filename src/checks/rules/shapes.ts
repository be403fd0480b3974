// The fields of built-in kinds as of Kubernetes 1.35, down to the depth at which rules read them.
import { anyMap, anything, each, flag, integer, integerOrText, listOf, mapOf, oneOf, record, Shape, text } from '../../document/shape';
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
  httpGet: record({ port: integerOrText, scheme: oneOf('HTTP', 'HTTPS'), httpHeaders: maps, ...each(text, 'path', 'host') }, ['port']),
  tcpSocket: record({ port: integerOrText, host: text }, ['port']),
};
const probe = record({
  ...handlers,
  grpc: record({ port: integer, service: text }, ['port']),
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
}, ['name', 'mountPath']));

const files = { items: listOf(record({ key: text, path: text, mode: integer }, ['key', 'path'])), defaultMode: integer, optional: flag };
const volumes = listOf(record({
  name: text,
  configMap: record({ name: text, ...files }),
  secret: record({ secretName: text, ...files }),
  hostPath: record({ path: text, type: text }, ['path']),
  persistentVolumeClaim: record({ claimName: text, readOnly: flag }, ['claimName']),
  emptyDir: record({ medium: text, sizeLimit: anything }),
  ...each(anyMap, 'projected', 'downwardAPI', 'ephemeral', 'csi', 'image', 'nfs', 'iscsi', 'fc', 'flexVolume', 'gitRepo'),
  ...each(anyMap, 'awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'flocker', 'gcePersistentDisk', 'glusterfs'),
  ...each(anyMap, 'photonPersistentDisk', 'portworxVolume', 'quobyte', 'rbd', 'scaleIO', 'storageos', 'vsphereVolume'),
}, ['name']));

const protocol = oneOf('TCP', 'UDP', 'SCTP');
const imagePullPolicy = oneOf('Always', 'IfNotPresent', 'Never');
const resources = record({ requests: anyMap, limits: anyMap, claims: maps });
const containers = listOf(record({
  ...each(text, 'name', 'image', 'workingDir', 'restartPolicy', 'terminationMessagePath', 'terminationMessagePolicy'),
  ...each(texts, 'command', 'args'),
  ...each(probe, 'livenessProbe', 'readinessProbe', 'startupProbe'),
  ...each(maps, 'resizePolicy', 'restartPolicyRules', 'volumeDevices'),
  ...each(flag, 'stdin', 'stdinOnce', 'tty'),
  env: variables,
  envFrom: variableSets,
  ports: listOf(record({ name: text, containerPort: integer, hostPort: integer, hostIP: text, protocol }, ['containerPort'])),
  imagePullPolicy, lifecycle, resources, securityContext, volumeMounts,
}, ['name', 'image']));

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
  ...each(maps, 'readinessGates', 'schedulingGates', 'resourceClaims'),
  ...each(anyMap, 'dnsConfig', 'os', 'overhead', 'workloadRef'),
  restartPolicy: oneOf('Always', 'OnFailure', 'Never'),
  nodeSelector: mapOf(text),
  securityContext: podSecurityContext,
  affinity, resources, tolerations, volumes,
}, ['containers']);

const template = record({ metadata: anything, spec: podSpec }, ['spec']);
const controller = { selector: labelSelector, template, minReadySeconds: integer };
const job = record({
  ...each(integer, 'parallelism', 'completions', 'activeDeadlineSeconds', 'ttlSecondsAfterFinished'),
  ...each(integer, 'backoffLimit', 'backoffLimitPerIndex', 'maxFailedIndexes'),
  ...each(text, 'completionMode', 'podReplacementPolicy', 'managedBy'),
  ...each(flag, 'manualSelector', 'suspend'),
  ...each(anyMap, 'podFailurePolicy', 'successPolicy'),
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

function object(fields: Record<string, Shape>, required?: string[]): Shape {
  return record({ ...each(anything, 'apiVersion', 'kind', 'metadata', 'status'), ...fields }, required);
}

function withSpec(spec: Shape): Shape {
  return object({ spec }, ['spec']);
}

export const BUILT_IN_SHAPES: Partial<Record<Kind, Shape>> = {
  Pod: withSpec(podSpec),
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
};

/** The fields of a collector's `spec` and `spec.targetAllocator` that our CRD leaves open, or that it types as any text. */
export const EMBEDDED_SHAPES: ReadonlyMap<string, Shape> = new Map(Object.entries({
  ...each(containers, 'initContainers', 'additionalContainers'),
  env: variables,
  envFrom: variableSets,
  affinity, imagePullPolicy, lifecycle, podSecurityContext, securityContext, tolerations, volumeMounts, volumes,
}));

export const METADATA_SHAPE = record({
  ...each(text, 'name', 'generateName', 'namespace', 'uid', 'resourceVersion', 'selfLink', 'creationTimestamp', 'deletionTimestamp'),
  ...each(integer, 'generation', 'deletionGracePeriodSeconds'),
  ...each(mapOf(text), 'labels', 'annotations'),
  ...each(maps, 'ownerReferences', 'managedFields'),
  finalizers: texts,
});
