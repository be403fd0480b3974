import { Release } from './release';
import { HelmProbe, HelmValues } from './values';
import { Field } from '../../../kube/field';
import { nonEmpty } from '../../../kube/json';
import { Container, EnvVar } from '../../../kube/shapes';
import { fieldVariable } from '../../../workload/containers';
import { CHART, POD_VARIABLES } from '../../model/chart/defaults';
import { ChartPreset } from '../../model/chart/presets';
import { distributionOf } from '../../model/facts/distributions';
import { HEALTH_CHECK_PORT } from '../../model/facts/listeners';
import { NODE_ADDRESS, NODE_NAME } from '../../model/fragment';
import { Settings } from '../../model/settings';
import { ResourceSpec } from '../../model/spec';
import { WorkloadFields } from '../../objects/source';

export function imageOf({ values: { image }, at }: Release): string {
  const registry = at.get('global', 'imageRegistry').text;
  return `${registry ? `${registry}/` : ''}${image.repository}${image.digest ? `@${image.digest}` : `:${image.tag || CHART.AppVersion}`}`;
}

/** A resource with the variables and volumes of a release. They are lists in the values, whose order and names count. */
export function withPodValues(resource: ResourceSpec, { values }: Release, presets: readonly ChartPreset[]): ResourceSpec {
  const mounts = [...new Set(presets.flatMap(preset => preset.mounts ?? []))];
  const variables: EnvVar[] = [
    ...Object.entries(POD_VARIABLES).map(([name, field]) => fieldVariable(name, field)),
    ...presets.some(({ namesNode }) => namesNode) ? [NODE_NAME, NODE_ADDRESS] : [],
    ...values.useGOMEMLIMIT === false ? [] : resource.env ?? [],
    ...values.extraEnvs ?? [],
  ];
  const claims = values.mode === 'statefulset' ? values.statefulset?.volumeClaimTemplates : undefined;
  return {
    ...resource,
    // Of two with one name the last counts, and server-side apply refuses the pair.
    env: variables.filter(({ name }, index) => !variables.slice(index + 1).some(later => later.name === name)),
    volumes: nonEmpty([...mounts.map(({ volume }) => volume), ...values.extraVolumes ?? []]),
    volumeMounts: nonEmpty([...mounts.map(({ mount }) => mount), ...values.extraVolumeMounts ?? []]),
    volumeClaimTemplates: nonEmpty(claims) as ResourceSpec['volumeClaimTemplates'],
  };
}

/** What the values say of the workload, and no prop does. */
export function workloadFieldsOf(release: Release, config: Settings): WorkloadFields {
  const { values } = release;
  const { command, statefulset } = values;
  const { enabled: retains, whenDeleted = 'Retain', whenScaled = 'Retain' } = statefulset?.persistentVolumeClaimRetentionPolicy ?? {};
  // The chart probes this too, which we do not derive a probe from.
  const alwaysProbed = Field.of(config).get('service', 'extensions').texts().includes('healthcheckv2');
  const security = securityOf(values, imageOf(release));
  return {
    spec: {
      revisionHistoryLimit: values.revisionHistoryLimit,
      ...values.mode === 'statefulset' && {
        podManagementPolicy: statefulset?.podManagementPolicy,
        persistentVolumeClaimRetentionPolicy: retains ? { whenDeleted, whenScaled } : undefined,
      },
    },
    pod: {
      automountServiceAccountToken: values.serviceAccount?.automountServiceAccountToken,
      containers: values.extraContainers,
      dnsConfig: nonEmpty(values.dnsConfig),
      dnsPolicy: values.dnsPolicy || undefined,
      hostAliases: nonEmpty(values.hostAliases),
      hostNetwork: values.hostNetwork || undefined,
      hostPID: values.hostPID || undefined,
      imagePullSecrets: values.imagePullSecrets,
      initContainers: nonEmpty(values.initContainers),
      runtimeClassName: values.runtimeClassName || undefined,
      schedulerName: values.schedulerName || undefined,
      securityContext: security?.pod,
      shareProcessNamespace: values.shareProcessNamespace || undefined,
    },
    container: {
      args: command?.extraArgs,
      command: command?.name ? [`/${command.name}`] : undefined,
      imagePullPolicy: values.image.pullPolicy ?? 'IfNotPresent',
      livenessProbe: probeOf(values.livenessProbe, alwaysProbed),
      readinessProbe: probeOf(values.readinessProbe, alwaysProbed),
      startupProbe: probeOf(values.startupProbe, false),
      resizePolicy: nonEmpty(values.resizePolicy),
      securityContext: security?.container,
    },
  };
}

function probeOf(probe: HelmProbe | undefined, always: boolean): Container['livenessProbe'] {
  return always || nonEmpty(probe) ? { ...probe, httpGet: { path: '/', port: HEALTH_CHECK_PORT, ...probe?.httpGet } } : undefined;
}

/** Unset where ours are sure to work: the official image, alone in its pod, under values that choose no security context. */
function securityOf(values: HelmValues, image: string): Record<'pod' | 'container', object> | undefined {
  const { securityContext, podSecurityContext, initContainers, extraContainers, presets } = values;
  if (distributionOf(image) && ![securityContext, podSecurityContext, initContainers, extraContainers].some(nonEmpty)) return undefined;
  const unlessGiven = presets?.logsCollection?.storeCheckpoints ? { runAsUser: 0, runAsGroup: 0 } : {};
  return { pod: podSecurityContext ?? {}, container: nonEmpty(securityContext) ?? unlessGiven };
}
