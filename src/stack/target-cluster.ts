import { Construct } from 'constructs';
import { ALL_RULES } from './rules';
import { refuseProp, validateProps } from '../cluster/props';
import { ClusterSettings, clusterScopeOf, DEFAULT_CLUSTER, defineCluster } from '../cluster/settings';
import { parseImage } from '../kube/image';
import { DEFAULT_KUBERNETES_VERSION, parseKubernetesVersion, Version } from '../kube/version';
import { show } from '../kube/wording';
import { Monitoring } from '../monitoring/monitoring';
import { Validation } from '../synthesis/validation';

/** What the manifests below a `TargetCluster` are for. */
export interface TargetClusterProps {
  /**
   * The cluster's name in a fleet. What a stack's `exporters` send gets it as the label `cluster`, so that one store can hold several.
   *
   * @default - this construct's id
   * @minLength 1
   */
  readonly clusterName?: string;

  /**
   * The cluster's Kubernetes version, such as `1.31`; the oldest is 1.27. It decides which fields are emitted and allowed.
   *
   * @default '1.34'
   * @format kubernetes-version
   * @fix write it as text, such as "1.30"; the oldest is "1.27"
   */
  readonly kubernetesVersion?: string;

  /**
   * Whether it is OpenShift, where pods get their user ids from the cluster and privileges from SecurityContextConstraints.
   *
   * @default false
   */
  readonly openShift?: boolean;

  /**
   * The image of this library's agents, which you build from `AgentImage.directory`.
   *
   * @default - none, so a construct that runs an agent needs `agentsFromConfigMap`
   * @format image
   */
  readonly agentImage?: string;

  /**
   * Runs the agents from a ConfigMap on the stock Node image, to try them without a registry of your own.
   * The manifests then hold the compressed program.
   *
   * @default false
   */
  readonly agentsFromConfigMap?: boolean;

  /**
   * A registry, with an optional path, that replaces the registry of every image.
   * With `mirror.example.com/cache`, `quay.io/a/b:1` becomes `mirror.example.com/cache/a/b:1`.
   *
   * @default - each image's own registry
   */
  readonly registryMirror?: string;

  /**
   * The names of pull secrets, which must exist in each construct's namespace.
   *
   * @default - none
   * @format object-name
   */
  readonly imagePullSecrets?: string[];

  /**
   * How Prometheus finds Kepler, the collectors and the agents, and which labels it wants on monitors, rules and dashboards.
   *
   * @default Monitoring.annotations()
   */
  readonly monitoring?: Monitoring;

  /**
   * Annotates namespaces, accounts, rights and admission policies with Argo CD sync waves below 0, so that they precede the workloads.
   *
   * @default false
   */
  readonly argoCdSyncWaves?: boolean;

  /**
   * Whether warnings fail synthesis as errors do.
   *
   * @default false
   */
  readonly failOnWarnings?: boolean;

  /**
   * Whether the rules also judge objects that other constructs made, such as included Helm output.
   *
   * @default false - other objects are only context
   */
  readonly checkAllObjects?: boolean;
}

/**
 * Says which cluster the constructs below it are for. It may stand above charts or inside one.
 *
 * It is also the boundary of the rules that compare objects, so one app can describe a fleet.
 */
export class TargetCluster extends Construct {
  /** The cluster's Kubernetes version. */
  public readonly kubernetesVersion: string;

  /** Whether it is OpenShift. */
  public readonly openShift: boolean;

  /** The image of this library's agents, if one was given. */
  public readonly agentImage?: string;

  public constructor(scope: Construct, id: string, props: TargetClusterProps = {}) {
    super(scope, id);
    const outer = clusterScopeOf(scope);
    if (outer) refuseProp(this, '', `is inside the TargetCluster ${outer.node.path}, but clusters do not nest`, 'make them siblings');

    const settings = settingsOf(this, validateProps(this, 'TargetClusterProps', props));
    this.kubernetesVersion = settings.kubernetesVersion.toString();
    this.openShift = settings.openShift;
    this.agentImage = settings.agentImage;
    defineCluster(this, settings);
    Validation.of(this).useEveryRule(ALL_RULES);
  }
}

function settingsOf(cluster: Construct, props: TargetClusterProps): ClusterSettings {
  const { kubernetesVersion = DEFAULT_KUBERNETES_VERSION, monitoring, agentImage, agentsFromConfigMap } = props;
  if (agentImage !== undefined && agentsFromConfigMap) {
    refuseProp(cluster, 'agentsFromConfigMap', `is true, but agentImage is ${show(agentImage)}`, 'keep one of the two');
  }
  const registryMirror = props.registryMirror?.replace(/\/$/, '');
  if (registryMirror !== undefined && !parseImage(`${registryMirror}/image`)?.registry) {
    refuseProp(cluster, 'registryMirror', `is ${show(registryMirror)}, which is not a registry`,
      'write a host and an optional path: "mirror.example.com/cache"');
  }
  return {
    ...DEFAULT_CLUSTER,
    ...props,
    kubernetesVersion: parseKubernetesVersion(kubernetesVersion) as Version,
    registryMirror,
    monitoring: monitoring?._settings ?? DEFAULT_CLUSTER.monitoring,
  };
}
