import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { KeplerPodInformer } from './choices';
import { choice, CONFIG_KEYS, configFileOf, ignoredIn } from './config';
import { CONFIG_FILE, podOf, withoutAppArmor } from './pod';
import { KeplerPowerMonitorProps } from './props';
import { Identity } from '../../cluster/identity';
import { chooseImage, ChosenImage, STOCK_IMAGES } from '../../cluster/images';
import { emit } from '../../cluster/objects';
import { propsOf } from '../../cluster/props';
import { clusterOf } from '../../cluster/settings';
import { refuse } from '../../document/error';
import { expectInteger, expectMap, expectSwitch } from '../../document/expect';
import { Field } from '../../kube/field';
import { may, Permission, READ } from '../../kube/permissions';
import { Version } from '../../kube/version';
import { show } from '../../kube/wording';
import { checkAtSynthesis } from '../../synthesis/validation';
import { emitCriticalQuota } from '../../workload/admission';
import { emitConstraints, EVERY_REAL_NODE, ROLLING_UPDATE } from '../../workload/host-access';
import { WORKLOAD_KEYS } from '../../workload/options';
import { podTemplate } from '../../workload/pods';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../../workload/scrape';
import { Exporter } from '../exporter/exporter';
import { COMMON_KEYS, commonSettingsOf } from '../exporter/settings';
import { isRewrite, REWRITE } from '../releases';
import { keplerRules } from '../rules';
import { reportIgnored } from '../setting-rules';

const COMPONENT = 'power-monitor';
const KEYS = [...COMMON_KEYS, ...WORKLOAD_KEYS, ...CONFIG_KEYS, 'image', 'version', 'port', 'podInformer', 'gpuDriverPath'];

const PERMISSIONS: Record<KeplerPodInformer, Permission[]> = {
  [KeplerPodInformer.API_SERVER]: may(READ, '', 'pods'),
  [KeplerPodInformer.KUBELET]: may(['get'], '', 'nodes', 'nodes/proxy'),
  [KeplerPodInformer.NONE]: [],
};

/**
 * Kepler's rewrite, from 0.11.4, which measures power and never estimates it. It runs unprivileged.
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

  /** The NetworkPolicy, with `networkPolicy`. */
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
    const given = propsOf(this, props);
    expectMap(given, KEYS);
    const identity = new Identity(this, { application: 'kepler', metadata: props.metadata });
    const { image, version, annotations } = imageOf(this, given);
    const settings = commonSettingsOf(this, given);
    // Without capabilities, not even root may bind a lower port.
    const port = expectInteger(given.get('port'), 1024, 65535) ?? 28282;
    const informer = choice(given.get('podInformer'), KeplerPodInformer) ?? KeplerPodInformer.API_SERVER;
    const path = expectSwitch(given.get('prometheusExporter')) === false ? undefined : '/metrics';

    const exporter = new Exporter(this, { identity, component: COMPONENT, port, path, permissions: PERMISSIONS[informer], settings });
    const context = { port, gpu: settings.gpu, informer, webConfigFile: exporter.tls?.configFile };
    this.configMap = emit(this, 'ConfigMap', 'ConfigMap', identity.metadata(COMPONENT), {
      data: { [CONFIG_FILE]: configFileOf(given, context) },
    });
    this.webConfigMap = exporter.tls?.configMap;

    const appArmor = withoutAppArmor(clusterOf(this).kubernetesVersion);
    const pod = podOf(given, { ...context, image, configMapName: this.configMap.name, exporter, appArmor });
    this.securityContextConstraints = emitConstraints(this, { identity, component: COMPONENT, pods: [pod] });
    emitCriticalQuota(this, identity, COMPONENT, props.priorityClassName);
    const selector = identity.selector(COMPONENT);
    const configMaps = [this.configMap, ...this.webConfigMap ? [this.webConfigMap] : []];
    this.daemonSet = emit(this, 'DaemonSet', 'DaemonSet', identity.metadata(COMPONENT, { annotations }), {
      spec: {
        selector: { matchLabels: selector },
        updateStrategy: ROLLING_UPDATE,
        template: podTemplate(this, given, {
          selector,
          configMaps,
          annotations: { ...exporter.discovery.podAnnotations, ...appArmor.annotations },
          needs: EVERY_REAL_NODE,
          spec: pod,
        }),
      },
    });

    this.version = version.toString();
    this.endpoint = exporter.endpoint;
    this.discovery = exporter.discovery;
    this.service = exporter.service;
    this.serviceAccount = exporter.serviceAccount;
    this.clusterRole = exporter.clusterRole?.role;
    this.clusterRoleBinding = exporter.clusterRole?.binding;
    this.namespace = exporter.namespace;
    this.networkPolicy = exporter.networkPolicy;

    checkAtSynthesis(this, keplerRules);
    reportIgnored(this.daemonSet, ignoredIn(given, context));
  }

  /** Where the pods serve their metrics. */
  public get metricsEndpoint(): MetricsEndpoint {
    return this.endpoint ?? refuse(propsOf(this, {}).get('prometheusExporter'), 'is false, so there is nothing to scrape', 'remove it');
  }
}

function imageOf(scope: Construct, props: Field): ChosenImage & { readonly version: Version } {
  const { version, ...chosen } = chooseImage(scope, props, STOCK_IMAGES.keplerPowerMonitor);
  const at = props.get(props.get('version').exists ? 'version' : 'image');
  if (!version) refuse(at, `is ${show(at.value)}, which does not tell its release`, `set version, for example to "${REWRITE.version}"`);
  if (!isRewrite(version)) refuse(at, `is ${show(at.value)}, from before Kepler's rewrite`, 'deploy it with the construct Kepler');
  if (version.before(REWRITE.version)) {
    refuse(at, `is ${show(at.value)}, which would silently ignore some of these settings`, `use ${REWRITE.version} or a later release`);
  }
  return { ...chosen, version };
}
