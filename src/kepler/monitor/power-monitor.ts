import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { KeplerPodInformer } from './choices';
import { configFileOf, ignoredIn } from './config';
import { CONFIG_FILE, podOf, withoutAppArmor } from './pod';
import { KeplerPowerMonitorProps } from './props';
import { prometheusRules } from '../../checks/rules/prometheus';
import { Identity } from '../../cluster/identity';
import { chooseImage, ChosenImage, STOCK_IMAGES } from '../../cluster/images';
import { emit } from '../../cluster/objects';
import { propsOf, refuseProp, validateProps } from '../../cluster/props';
import { clusterOf } from '../../cluster/settings';
import { may, Permission, READ } from '../../kube/permissions';
import { Version } from '../../kube/version';
import { show } from '../../kube/wording';
import { checkAtSynthesis } from '../../synthesis/validation';
import { emitCriticalQuota, podSecurityLevel } from '../../workload/admission';
import { emitConstraints, EVERY_REAL_NODE, ROLLING_UPDATE } from '../../workload/host-access';
import { podTemplate } from '../../workload/pods';
import { strategyOf } from '../../workload/rollout';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../../workload/scrape';
import { Exporter } from '../exporter';
import { reportIgnored } from '../ignored-settings';
import { isPowerMonitor, POWER_MONITOR } from '../model/releases';
import { keplerRules } from '../rules';

const COMPONENT = 'power-monitor';

const PERMISSIONS: Record<KeplerPodInformer, Permission[]> = {
  [KeplerPodInformer.API_SERVER]: may(READ, '', 'pods'),
  [KeplerPodInformer.KUBELET]: may(['get'], '', 'nodes', 'nodes/proxy'),
  [KeplerPodInformer.NONE]: [],
};

/**
 * Kepler from 0.11.4, which measures power and never estimates it. It runs unprivileged.
 *
 * On nodes without RAPL, which includes most virtual machines, it stands by and exports no power.
 */
export class KeplerPowerMonitor extends Construct implements IScrapeTarget {
  /** Kepler's release. */
  public readonly version: string;

  /** The pods. */
  public readonly daemonSet: ApiObject;

  /** Holds `config.yaml`. */
  public readonly configMap: ApiObject;

  /** The pods' headless Service. */
  public readonly service: ApiObject;

  /** The pods' account. */
  public readonly serviceAccount: ApiObject;

  /** What the pod informer needs, if there is one. */
  public readonly clusterRole?: ApiObject;

  /** Gives the pods those rights. */
  public readonly clusterRoleBinding?: ApiObject;

  /** The Namespace, with `createNamespace`. */
  public readonly namespace?: ApiObject;

  /** The NetworkPolicy, where the scrapers are known. */
  public readonly networkPolicy?: ApiObject;

  /** What admits the pods, on OpenShift. */
  public readonly securityContextConstraints?: ApiObject;

  /** The TLS settings of the metrics endpoint, with `tls`. */
  public readonly webConfigMap?: ApiObject;

  /** How Prometheus finds the pods. */
  public readonly discovery: ScrapeDiscovery;

  private readonly endpoint?: MetricsEndpoint;

  public constructor(scope: Construct, id: string, props: KeplerPowerMonitorProps = {}) {
    super(scope, id);
    const given = validateProps(this, 'KeplerPowerMonitorProps', props);
    const { port = 28282, podInformer = KeplerPodInformer.API_SERVER } = given;
    const settings = { ...given, port, podInformer };
    const at = propsOf(this, given);
    const identity = new Identity(this, { application: 'kepler', metadata: given.metadata });
    const { image, version, annotations } = imageOf(this, given);
    const path = given.prometheusExporter === false ? undefined : '/metrics';
    const permissions = PERMISSIONS[podInformer];

    const exporter = new Exporter(this, { identity, component: COMPONENT, port, path, permissions, props: given });
    this.configMap = emit(this, 'ConfigMap', 'ConfigMap', identity.metadata(COMPONENT), {
      data: { [CONFIG_FILE]: configFileOf(settings, at, exporter.tls?.configFile) },
    });
    this.webConfigMap = exporter.tls?.configMap;

    const appArmor = withoutAppArmor(clusterOf(this).kubernetesVersion);
    const pod = podOf(settings, { image, configMapName: this.configMap.name, exporter, appArmor });
    this.securityContextConstraints = emitConstraints(this, { identity, component: COMPONENT, pods: [pod] });
    emitCriticalQuota(this, identity, COMPONENT, given.priorityClassName);
    const selector = identity.selector(COMPONENT);
    const configMaps = [this.configMap, ...this.webConfigMap ? [this.webConfigMap] : []];
    this.daemonSet = emit(this, 'DaemonSet', 'DaemonSet', identity.metadata(COMPONENT, { annotations }), {
      spec: {
        selector: { matchLabels: selector },
        updateStrategy: strategyOf('DaemonSet', given, at) ?? ROLLING_UPDATE,
        template: podTemplate(this, given, {
          selector,
          configMaps,
          annotations: { ...exporter.discovery.podAnnotations, ...appArmor.annotations },
          needs: EVERY_REAL_NODE,
          spec: pod,
        }),
      },
    });

    this.node.defaultChild = this.daemonSet;
    this.version = version.toString();
    this.endpoint = exporter.endpoint;
    this.discovery = exporter.discovery;
    this.service = exporter.service;
    this.serviceAccount = exporter.serviceAccount;
    this.clusterRole = exporter.clusterRole?.role;
    this.clusterRoleBinding = exporter.clusterRole?.binding;
    this.namespace = exporter.namespace;
    this.networkPolicy = exporter.networkPolicy;

    checkAtSynthesis(this, [...keplerRules, ...prometheusRules, podSecurityLevel]);
    reportIgnored(this.daemonSet, ignoredIn(settings, at));
  }

  /** Where the pods serve their metrics. */
  public get metricsEndpoint(): MetricsEndpoint {
    return this.endpoint ?? refuseProp(this, 'prometheusExporter', 'is false, so there is nothing to scrape', 'remove it');
  }
}

function imageOf(scope: Construct, props: KeplerPowerMonitorProps): ChosenImage & { readonly version: Version } {
  const { version, ...chosen } = chooseImage(scope, props, STOCK_IMAGES.keplerPowerMonitor);
  const refuseRelease = (problem: string, fix: string): never =>
    refuseProp(scope, props.version ? 'version' : 'image', `is ${show(props.version ?? props.image)}, which ${problem}`, fix);
  if (!version) return refuseRelease('does not tell its release', `set version, for example to "${POWER_MONITOR.version}"`);
  if (!isPowerMonitor(version)) refuseRelease('is an eBPF collector', 'deploy it with the construct Kepler');
  if (version.before(POWER_MONITOR.version)) {
    refuseRelease('would silently ignore some of these settings', `use ${POWER_MONITOR.version} or a later release`);
  }
  return { ...chosen, version };
}
