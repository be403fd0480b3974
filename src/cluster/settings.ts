import { IConstruct } from 'constructs';
import { DEFAULT_KUBERNETES_VERSION, Version } from '../kube/version';

/** What the Prometheus operator is told. */
export interface MonitorSettings {
  /** Pods without a Service get a PodMonitor either way. */
  readonly kind: 'ServiceMonitor' | 'PodMonitor';
  readonly interval?: string;
  readonly account?: { readonly name: string; readonly namespace: string };

  /** Set where the scraper is known to be a Prometheus of the operator, whose pods have known labels. */
  readonly byOperator?: boolean;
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

/** A key of construct context, which every copy of this library in an app can read. */
const CONTEXT_KEY = 'cdk8s-efficiency/cluster';

interface ClusterContext {
  readonly scope: IConstruct;
  readonly settings: ClusterSettings;
}

export function defineCluster(scope: IConstruct, settings: ClusterSettings): void {
  scope.node.setContext(CONTEXT_KEY, { scope, settings } satisfies ClusterContext);
}

/** The `TargetCluster` at or above a construct. */
export function clusterScopeOf(construct: IConstruct): IConstruct | undefined {
  return contextOf(construct)?.scope;
}

export function clusterOf(construct: IConstruct): ClusterSettings {
  return contextOf(construct)?.settings ?? DEFAULT_CLUSTER;
}

function contextOf(construct: IConstruct): ClusterContext | undefined {
  return construct.node.tryGetContext(CONTEXT_KEY) as ClusterContext | undefined;
}
