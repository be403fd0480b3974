import { Settings } from '../settings';

export interface HelmSwitch {
  readonly enabled?: boolean;
}

/** The values of the chart that decide the collector's config. */
export interface HelmConfigValues {
  readonly mode: 'daemonset' | 'deployment' | 'statefulset';
  readonly config?: Settings;
  readonly alternateConfig?: Settings;
  readonly presets?: HelmPresets;
  readonly rewriteDeprecatedComponentNames?: boolean;
  readonly internalTelemetryViaOTLP?: HelmTelemetry & Partial<Record<'traces' | 'metrics' | 'logs', HelmTelemetry & HelmSwitch>>;

  /**
   * @integer
   * @minimum 0
   */
  readonly replicaCount?: number;
}

export interface HelmTelemetry {
  readonly endpoint?: string;
  readonly headers?: Array<{ readonly name: string; readonly value: string }>;
}

export type ObjectFamily = 'apiExtensions' | 'core' | 'networking' | 'policy' | 'rbac' | 'storage';

export interface HelmPresets {
  readonly logsCollection?: HelmSwitch & {
    readonly includeCollectorLogs?: boolean;
    readonly storeCheckpoints?: boolean;
    readonly maxRecombineLogSize?: number;
  };
  readonly hostMetrics?: HelmSwitch;
  readonly kubeletMetrics?: HelmSwitch;
  readonly kubernetesAttributes?: HelmSwitch & { readonly extractAllPodLabels?: boolean; readonly extractAllPodAnnotations?: boolean };
  readonly kubernetesEvents?: HelmSwitch & { readonly useK8sEventsReceiver?: boolean };
  readonly kubernetesObjects?: HelmSwitch & Partial<Record<ObjectFamily | 'events', HelmSwitch>> & {
    readonly watch?: boolean;
    readonly disableLeaderElection?: boolean;
    readonly autoscaling?: HelmSwitch & { readonly vpa?: HelmSwitch };
  };
  readonly clusterMetrics?: HelmSwitch & { readonly disableLeaderElection?: boolean };
  readonly annotationDiscovery?: { readonly logs?: HelmSwitch; readonly metrics?: HelmSwitch };
  readonly resourceDetection?: HelmSwitch & Partial<Record<'aks' | 'eks' | 'env' | 'gcp' | 'k8s_api' | 'k8snode', HelmSwitch>>;
  readonly profiling?: HelmSwitch;
}
