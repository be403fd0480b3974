import { Construct } from 'constructs';
import { ALL_RULES } from './rules';
import { expectImage } from '../cluster/images';
import { propsOf } from '../cluster/props';
import { ClusterSettings, clusterScopeOf, DEFAULT_CLUSTER, defineCluster } from '../cluster/settings';
import { refuse } from '../document/error';
import { expectList, expectMap, expectSwitch, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { parseImage } from '../kube/image';
import { OLDEST_KUBERNETES_VERSION, parseKubernetesVersion, Version } from '../kube/version';
import { show } from '../kube/wording';
import { expectMonitoring, Monitoring } from '../monitoring/monitoring';
import { Validation } from '../synthesis/validation';
import { expectObjectName } from '../workload/placement';

/** What the manifests below a `TargetCluster` are for. */
export interface TargetClusterProps {
  /**
   * The cluster's name in a fleet. Its series get it as their `cluster` label, so that one Prometheus can hold several clusters.
   *
   * @default - none, so series have a `cluster` label only if your Prometheus adds one
   */
  readonly clusterName?: string;

  /**
   * The cluster's Kubernetes version, such as `1.31`; the oldest is 1.27. It decides which fields are emitted and allowed.
   *
   * @default '1.34'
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
    const given = propsOf(this, props);
    const outer = clusterScopeOf(scope);
    if (outer) refuse(given, `is inside the TargetCluster ${outer.node.path}, but clusters do not nest`, 'make them siblings');

    const settings = settingsOf(given);
    this.kubernetesVersion = settings.kubernetesVersion.toString();
    this.openShift = settings.openShift;
    this.agentImage = settings.agentImage;
    defineCluster(this, settings);
    Validation.of(this).useEveryRule(ALL_RULES);
  }
}

function settingsOf(given: Field): ClusterSettings {
  expectMap(given, [...Object.keys(DEFAULT_CLUSTER), 'clusterName', 'agentImage', 'registryMirror']);
  const isOn = (prop: string): boolean => expectSwitch(given.get(prop)) ?? false;
  const agentImage = given.get('agentImage');
  if (expectImage(agentImage) && isOn('agentsFromConfigMap')) {
    refuse(given.get('agentsFromConfigMap'), `is true, but agentImage is ${show(agentImage.text)}`, 'keep one of the two');
  }
  return {
    clusterName: expectText(given.get('clusterName')),
    kubernetesVersion: expectKubernetesVersion(given.get('kubernetesVersion')) ?? DEFAULT_CLUSTER.kubernetesVersion,
    openShift: isOn('openShift'),
    agentImage: agentImage.text,
    agentsFromConfigMap: isOn('agentsFromConfigMap'),
    registryMirror: expectMirror(given.get('registryMirror')),
    imagePullSecrets: expectList(given.get('imagePullSecrets'))?.map(name => required(name, expectObjectName, 'name a Secret')) ?? [],
    monitoring: expectMonitoring(given.get('monitoring')) ?? DEFAULT_CLUSTER.monitoring,
    argoCdSyncWaves: isOn('argoCdSyncWaves'),
    failOnWarnings: isOn('failOnWarnings'),
    checkAllObjects: isOn('checkAllObjects'),
  };
}

/** @internal */
export function expectKubernetesVersion(field: Field): Version | undefined {
  const text = expectText(field);
  if (text === undefined) return undefined;
  return parseKubernetesVersion(text)
    ?? refuse(field, `is ${show(text)}, which is not a supported Kubernetes version`, `use "${OLDEST_KUBERNETES_VERSION}" or a later one`);
}

function expectMirror(field: Field): string | undefined {
  const mirror = expectText(field)?.replace(/\/$/, '');
  if (mirror === undefined || parseImage(`${mirror}/image`)?.registry) return mirror;
  return refuse(field, `is ${show(mirror)}, which is not a registry`, 'write a host and an optional path: "mirror.example.com/cache"');
}
