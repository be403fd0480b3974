// The values of the chart opentelemetry-collector 0.170.0, from open-telemetry/opentelemetry-helm-charts.
import type { k8s } from 'cdk8s-plus-27';
import { Container, EnvVar, PodSpec, PolicyRule, Volume, VolumeMount, Wire } from '../../../kube/shapes';
import { Lifecycle } from '../../../workload/lifecycle';
import { RollingUpdate } from '../../../workload/update-strategy';
import { HelmConfigValues, HelmSwitch } from '../../model/chart/values';
import { Settings } from '../../model/settings';

type Texts = Record<string, string>;

/** A values file over the chart's defaults. */
export interface HelmValues extends HelmConfigValues, HelmPodValues, HelmObjectValues {
  /** What a parent chart switches it on by. */
  readonly enabled?: boolean;
  readonly global?: Settings;
  readonly apiVersion?: 'apps/v1';

  /** @format label-value */
  readonly nameOverride?: string;
  readonly fullnameOverride?: string;
  readonly namespaceOverride?: string;

  /**
   * @keyFormat label-key
   * @format label-value
   */
  readonly additionalLabels?: Texts;

  /** @keyFormat annotation-key */
  readonly annotations?: Texts;

  readonly configMap?: { readonly create?: boolean; readonly existingName?: string; readonly existingPath?: string };
  readonly enableConfigChecksumAnnotation?: boolean;

  /** @keyFormat port-name */
  readonly ports?: Record<string, HelmPort>;

  readonly autoscaling?: HelmAutoscaling;
  readonly podDisruptionBudget?: HelmSwitch & { readonly minAvailable?: number | string; readonly maxUnavailable?: number | string };
  readonly rollout?: { readonly strategy?: string; readonly rollingUpdate?: RollingUpdate };

  /**
   * @integer
   * @minimum 0
   */
  readonly revisionHistoryLimit?: number;
  readonly statefulset?: {
    readonly volumeClaimTemplates?: HelmClaim[];
    readonly podManagementPolicy?: 'OrderedReady' | 'Parallel';
    readonly persistentVolumeClaimRetentionPolicy?: HelmSwitch & Partial<Record<'whenDeleted' | 'whenScaled', 'Delete' | 'Retain'>>;
  };
}

type SamePodFields = 'dnsConfig' | 'dnsPolicy' | 'hostAliases' | 'hostNetwork' | 'hostPID' | 'imagePullSecrets'
  | 'runtimeClassName' | 'schedulerName' | 'shareProcessNamespace';

export interface HelmPodValues extends Pick<PodSpec, SamePodFields>, Pick<Container, 'resizePolicy' | 'securityContext'> {
  readonly image: {
    /** @minLength 1 */
    readonly repository: string;
    readonly tag?: string;
    readonly digest?: string;
    readonly pullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  };
  readonly command?: { readonly name?: string; readonly extraArgs?: string[] };
  readonly resources?: { readonly requests?: HelmQuantities; readonly limits?: HelmQuantities };
  readonly useGOMEMLIMIT?: boolean;
  readonly extraEnvs?: EnvVar[];
  readonly extraEnvsFrom?: k8s.EnvFromSource[];
  readonly extraVolumes?: Array<Omit<Volume, 'ephemeral'> & { readonly ephemeral?: Settings }>;
  readonly extraVolumeMounts?: VolumeMount[];
  readonly extraContainers?: HelmContainer[];
  readonly initContainers?: HelmContainer[];
  readonly lifecycleHooks?: Lifecycle;
  readonly livenessProbe?: HelmProbe;
  readonly readinessProbe?: HelmProbe;
  readonly startupProbe?: HelmProbe;
  readonly podSecurityContext?: PodSpec['securityContext'];
  readonly podLabels?: Texts;
  readonly podAnnotations?: Texts;
  readonly nodeSelector?: Texts;
  readonly affinity?: k8s.Affinity;
  readonly tolerations?: k8s.Toleration[];
  readonly topologySpreadConstraints?: k8s.TopologySpreadConstraint[];
  readonly priorityClassName?: string;

  /**
   * @integer
   * @minimum 0
   */
  readonly terminationGracePeriodSeconds?: number;
}

export interface HelmContainer extends Container {
  readonly image: string;
}

export interface HelmClaim {
  readonly apiVersion?: 'v1';
  readonly kind?: 'PersistentVolumeClaim';
  readonly metadata: HelmAnnotated & { readonly name: string; readonly labels?: Texts };
  readonly spec: Wire<k8s.PersistentVolumeClaimSpec>;
}

type HelmQuantities = Record<string, string | number>;

export interface HelmProbe extends Omit<k8s.Probe, 'exec' | 'grpc' | 'httpGet' | 'tcpSocket'> {
  readonly httpGet?: { readonly path?: string; readonly port?: number | string };
}

export interface HelmPort extends HelmSwitch {
  /** @format port */
  readonly containerPort?: number;

  /** @format port */
  readonly servicePort?: number;

  /**
   * Zero is none.
   *
   * @integer
   * @minimum 0
   * @maximum 65535
   */
  readonly hostPort?: number;

  /** @format port */
  readonly nodePort?: number;
  readonly protocol?: 'TCP' | 'UDP';
  readonly appProtocol?: string;
}

export interface HelmAutoscaling extends HelmSwitch {
  readonly minReplicas?: number;
  readonly maxReplicas?: number;
  readonly targetCPUUtilizationPercentage?: number;
  readonly targetMemoryUtilizationPercentage?: number;
  readonly additionalMetrics?: Array<Wire<k8s.MetricSpecV2>>;
  readonly behavior?: k8s.HorizontalPodAutoscalerBehaviorV2;
}

export interface HelmAnnotated {
  /** @keyFormat annotation-key */
  readonly annotations?: Texts;
}

export interface HelmMonitor extends HelmSwitch {
  readonly metricsEndpoints?: Settings[];
  readonly extraLabels?: Texts;
}

export interface HelmIngress extends HelmAnnotated {
  readonly name?: string;
  readonly ingressClassName?: string;
  readonly tls?: k8s.IngressTls[];
  readonly hosts?: Array<{
    readonly host: string;
    readonly paths: Array<{ readonly path: string; readonly pathType: string; readonly port: number }>;
  }>;
}

/** Those for the objects beside the workload. */
export interface HelmObjectValues {
  readonly service?: HelmSwitch & HelmAnnotated & {
    readonly type?: 'ClusterIP' | 'LoadBalancer' | 'NodePort';
    readonly clusterIP?: string;
    readonly loadBalancerIP?: string;
    readonly loadBalancerSourceRanges?: string[];
    readonly internalTrafficPolicy?: 'Cluster' | 'Local';
    readonly externalTrafficPolicy?: 'Cluster' | 'Local';
    readonly trafficDistribution?: string;
  };
  readonly serviceAccount?: HelmAnnotated & {
    readonly create?: boolean;
    readonly name?: string;
    readonly automountServiceAccountToken?: boolean;
  };
  readonly clusterRole?: HelmAnnotated & {
    readonly create?: boolean;
    readonly name?: string;
    readonly rules?: PolicyRule[];
    readonly clusterRoleBinding?: HelmAnnotated & { readonly name?: string };
  };
  readonly ingress?: HelmSwitch & HelmIngress & { readonly additionalIngresses?: HelmIngress[] };
  readonly httproute?: HelmSwitch & HelmAnnotated & {
    readonly apiVersion?: string;
    readonly parentRefs?: Settings[];
    readonly hostnames?: string[];
    readonly rules?: Array<{ readonly backendRefs?: Settings[]; readonly matches?: Settings[]; readonly filters?: Settings[] }>;
  };
  readonly networkPolicy?: HelmSwitch & HelmAnnotated & {
    readonly allowIngressFrom?: k8s.NetworkPolicyPeer[];
    readonly extraIngressRules?: Array<Wire<k8s.NetworkPolicyIngressRule>>;
    readonly egressRules?: Array<Wire<k8s.NetworkPolicyEgressRule>>;
  };
  readonly podMonitor?: HelmMonitor;
  readonly serviceMonitor?: HelmMonitor & {
    readonly relabelings?: Settings[];
    readonly metricRelabelings?: Settings[];
    readonly sampleLimit?: number;
  };
  readonly prometheusRule?: HelmSwitch & {
    readonly groups?: Settings[];
    readonly extraLabels?: Texts;
    readonly defaultRules?: HelmSwitch & { readonly additionalRuleLabels?: Texts; readonly additionalRuleAnnotations?: Texts };
  };
  readonly extraManifests?: Settings[];
}
