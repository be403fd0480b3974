import { IConstruct } from 'constructs';
import { DEFAULT_KUBERNETES_VERSION, Version } from '../kube/version';

/** What the Prometheus operator is told. */
export interface MonitorSettings {
  /** Pods without a Service get a PodMonitor either way. */
  readonly kind: 'ServiceMonitor' | 'PodMonitor';
  readonly interval?: string;
  readonly account?: { readonly name: string; readonly namespace: string };
}

/** A `Monitoring`, checked. */
export interface MonitoringSettings {
  readonly annotations?: boolean;
  readonly monitors?: MonitorSettings;

  /** For monitors, rules and dashboards. */
  readonly labels?: Record<string, string>;
}

/** What a `TargetCluster` says about the manifests below it. */
export interface ClusterSettings {
  readonly clusterName?: string;
  readonly kubernetesVersion: Version;
  readonly openShift: boolean;
  readonly agentImage?: string;
  readonly agentsFromConfigMap: boolean;
  readonly registryMirror?: string;
  readonly imagePullSecrets: readonly string[];
  readonly monitoring: MonitoringSettings;
  readonly argoCdSyncWaves: boolean;
  readonly failOnWarnings: boolean;
  readonly checkAllObjects: boolean;
}

export const DEFAULT_CLUSTER: ClusterSettings = {
  kubernetesVersion: Version.of(DEFAULT_KUBERNETES_VERSION),
  openShift: false,
  agentsFromConfigMap: false,
  imagePullSecrets: [],
  monitoring: { annotations: true },
  argoCdSyncWaves: false,
  failOnWarnings: false,
  checkAllObjects: false,
};

const clusters = new WeakMap<IConstruct, ClusterSettings>();

export function defineCluster(scope: IConstruct, settings: ClusterSettings): void {
  clusters.set(scope, settings);
}

/** The nearest `TargetCluster` at or above a construct. */
export function clusterScopeOf(construct: IConstruct): IConstruct | undefined {
  const { scope } = construct.node;
  return clusters.has(construct) ? construct : scope && clusterScopeOf(scope);
}

export function clusterOf(construct: IConstruct): ClusterSettings {
  return clusters.get(clusterScopeOf(construct) ?? construct) ?? DEFAULT_CLUSTER;
}
