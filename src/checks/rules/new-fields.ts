import { everyContainer, Pod, podsIn } from './subjects';
import { Field } from '../../kube/field';
import { ManifestSet } from '../engine/manifest-set';
import { Rule, Severity } from '../engine/rule';

/** A field that some supported releases lack. */
interface Feature {
  /** Below its holder. `*` stands for every item or entry. */
  readonly path: string;
  readonly gate: string;

  /** The first release that has the field, and the first that has it on by default, if one does yet. */
  readonly added: string;
  readonly enabled?: string;

  /** What to do on an older cluster, where removing it is not enough. */
  readonly instead?: string;
}

type Holder = 'pod' | 'workloadPod' | 'podSecurity' | 'container' | 'initContainer' | 'appContainer' | 'job' | 'service' | 'scaling';

const FEATURES: Record<Holder, Feature[]> = {
  pod: [
    { path: 'hostUsers', gate: 'UserNamespacesSupport', added: '1.25', enabled: '1.33' },
    { path: 'hostnameOverride', gate: 'HostnameOverride', added: '1.34', enabled: '1.35' },
    { path: 'resourceClaims', gate: 'DynamicResourceAllocation', added: '1.26', enabled: '1.34' },
    { path: 'volumes.*.image', gate: 'ImageVolume', added: '1.31', enabled: '1.35', instead: 'copy the files with an init container' },
    { path: 'affinity.*.*.*.matchLabelKeys', gate: 'MatchLabelKeysInPodAffinity', added: '1.29', enabled: '1.31' },
    { path: 'affinity.*.*.*.podAffinityTerm.matchLabelKeys', gate: 'MatchLabelKeysInPodAffinity', added: '1.29', enabled: '1.31' },
    { path: 'workloadRef', gate: 'GenericWorkload', added: '1.35' },
    { path: 'schedulingGroup', gate: 'GenericWorkload', added: '1.36' },
    { path: 'evictionResponders', gate: 'EvictionRequestAPI', added: '1.37' },
    { path: 'volumes.*.emptyDir.mode', gate: 'EmptyDirVolumeMode', added: '1.37' },
    { path: 'volumes.*.*.defaultUser', gate: 'AtomicWriteVolumeUserFields', added: '1.37' },
    { path: 'volumes.*.*.items.*.user', gate: 'AtomicWriteVolumeUserFields', added: '1.37' },
  ],
  podSecurity: [
    { path: 'appArmorProfile', gate: 'AppArmorFields', added: '1.30', enabled: '1.30', instead: 'use the AppArmor annotation' },
    { path: 'supplementalGroupsPolicy', gate: 'SupplementalGroupsPolicy', added: '1.31', enabled: '1.33' },
    { path: 'seLinuxChangePolicy', gate: 'SELinuxChangePolicy', added: '1.32', enabled: '1.33' },
  ],
  container: [
    { path: 'resizePolicy', gate: 'InPlacePodVerticalScaling', added: '1.27', enabled: '1.33' },
    { path: 'restartPolicyRules', gate: 'ContainerRestartRules', added: '1.34', enabled: '1.35' },
    { path: 'lifecycle.*.sleep', gate: 'PodLifecycleSleepAction', added: '1.29', enabled: '1.30', instead: 'run sleep through exec' },
    { path: 'securityContext.appArmorProfile', gate: 'AppArmorFields', added: '1.30', enabled: '1.30' },
    { path: 'volumeMounts.*.recursiveReadOnly', gate: 'RecursiveReadOnlyMounts', added: '1.30', enabled: '1.31' },
    { path: 'env.*.valueFrom.fileKeyRef', gate: 'EnvFiles', added: '1.34', enabled: '1.35' },
    { path: 'volumeMounts.*.bindMountOptions', gate: 'VolumeBindMountOptions', added: '1.37' },
    { path: '*.httpGet.protocol', gate: 'H2CContainerProbe', added: '1.37' },
    { path: '*.grpc.mode', gate: 'GRPCContainerProbeTLS', added: '1.37' },
  ],
  initContainer: [
    { path: 'restartPolicy', gate: 'SidecarContainers', added: '1.28', enabled: '1.29', instead: 'make the sidecar an ordinary container' },
  ],
  appContainer: [
    { path: 'restartPolicy', gate: 'ContainerRestartRules', added: '1.34', enabled: '1.35' },
  ],
  job: [
    { path: 'backoffLimitPerIndex', gate: 'JobBackoffLimitPerIndex', added: '1.28', enabled: '1.29' },
    { path: 'podReplacementPolicy', gate: 'JobPodReplacementPolicy', added: '1.28', enabled: '1.29' },
    { path: 'successPolicy', gate: 'JobSuccessPolicy', added: '1.30', enabled: '1.31' },
    { path: 'managedBy', gate: 'JobManagedBy', added: '1.30', enabled: '1.32' },
    { path: 'scheduling', gate: 'WorkloadWithJob', added: '1.37' },
  ],
  service: [
    { path: 'trafficDistribution', gate: 'ServiceTrafficDistribution', added: '1.30', enabled: '1.31' },
  ],
  scaling: [
    { path: 'behavior.*.tolerance', gate: 'HPAConfigurableTolerance', added: '1.33', enabled: '1.35' },
  ],
  workloadPod: [
    { path: 'resources', gate: 'PodLevelResources', added: '1.32', enabled: '1.34', instead: 'set resources on each container' },
  ],
};

export const fieldTooNew: Rule = {
  id: 'object-field-too-new',
  severity: Severity.ERROR,
  why: 'The target Kubernetes version refuses a field that it does not have. One that is behind a feature gate is dropped '
    + 'without a word unless the gate is on, which is a warning.',
  *check(manifests) {
    const target = manifests.kubernetesVersion;
    for (const [holder, fields] of Object.entries(holdersIn(manifests)) as Array<[Holder, Field[]]>) {
      for (const { path, gate, added, enabled, instead } of FEATURES[holder]) {
        if (enabled && target.atLeast(enabled)) continue;
        const gated = target.atLeast(added);
        const message = gated
          ? `is dropped by Kubernetes ${target.toString()} unless its ${gate} feature gate is on`
          : `does not exist in Kubernetes ${target.toString()}`;
        const fix = `${instead ?? 'remove it'}, or target Kubernetes ${enabled ?? added} or later${enabled ? '' : ' with the gate on'}`;
        for (const at of path.split('.').reduce(below, fields)) yield { at, message, fix, unproven: gated };
      }
    }
  },
};

function holdersIn(manifests: ManifestSet): Record<Holder, Field[]> {
  const pods = podsIn(manifests);
  const collectors = pods.flatMap(({ collector }) => collector ?? []);
  const listed = (name: (pod: Pod) => string): Field[] => pods.flatMap(pod => pod.spec.get(name(pod)).items());
  return {
    pod: pods.map(({ spec }) => spec),
    // A collector's own `resources` are its container's.
    workloadPod: pods.filter(({ collector }) => !collector).map(({ spec }) => spec),
    podSecurity: pods.map(({ spec, collector }) => spec.get(collector ? 'podSecurityContext' : 'securityContext')),
    container: pods.flatMap(everyContainer),
    initContainer: listed(() => 'initContainers'),
    appContainer: listed(({ collector }) => collector ? 'additionalContainers' : 'containers'),
    job: manifests.ofKind('Job', 'CronJob').map(({ kind, spec }) => kind === 'Job' ? spec : spec.get('jobTemplate', 'spec')),
    service: [...manifests.ofKind('Service').map(({ spec }) => spec), ...collectors],
    scaling: [...manifests.ofKind('HorizontalPodAutoscaler').map(({ spec }) => spec), ...collectors.map(spec => spec.get('autoscaler'))],
  };
}

function below(fields: Field[], key: string): Field[] {
  const children = key === '*'
    ? fields.flatMap(field => field.isList ? field.items() : field.entries().map(([, entry]) => entry))
    : fields.map(field => field.get(key));
  return children.filter(({ exists }) => exists);
}
