import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { emitModelServer, KeplerModelServer } from './model-server';
import { COLLECTOR, emitNodeGroup, KeplerNodeGroup } from './node-group';
import { KeplerPlan, planKepler } from './plan';
import { KeplerProps } from './props';
import { COLLECTOR_PORT } from './settings';
import { prometheusRules } from '../../checks/rules/prometheus';
import { Identity } from '../../cluster/identity';
import { propsOf, validateProps } from '../../cluster/props';
import { validateDocument } from '../../document/validate';
import { may, READ } from '../../kube/permissions';
import { checkAtSynthesis } from '../../synthesis/validation';
import { emitCriticalQuota, podSecurityLevel } from '../../workload/admission';
import { emitConstraints } from '../../workload/host-access';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../../workload/scrape';
import { Exporter } from '../exporter';
import { readKeplerFile } from '../file/read';
import { reportIgnored } from '../ignored-settings';
import { keplerRules } from '../rules';

/** The collector watches pods for their names, and asks its kubelet which containers still live. */
const PERMISSIONS = [...may(READ, '', 'pods'), ...may(['get'], '', 'nodes/proxy')];

/** What `fromFile` hands to the constructor. Its plan names the file's lines. */
class PlannedProps {
  public constructor(public readonly plan: KeplerPlan) {}
}

/**
 * Kepler up to 0.9: an eBPF collector on every node, with an estimator for nodes that have no power meter,
 * and optionally a model server. A virtual machine exports energy once a strategy chooses its model.
 *
 * `ApiObject.of` gives the DaemonSet of the first of its `nodeGroups`.
 */
export class Kepler extends Construct implements IScrapeTarget {
  /**
   * Reads the early Kepler custom resource, in kebab case or camel case.
   *
   * @param scope the parent construct
   * @param id the construct's id, which also names its objects unless the file or `options` do
   * @param path a YAML or JSON file
   * @param options props that add to the file's settings, and win where both set the same
   */
  public static fromFile(scope: Construct, id: string, path: string, options: KeplerProps = {}): Kepler {
    const { settings, ignored } = readKeplerFile(path, options, `${scope.node.path}/${id}`);
    const plan = planKepler(scope, validateDocument(settings, 'KeplerProps'), settings);
    return new Kepler(scope, id, new PlannedProps({ ...plan, ignored: [...plan.ignored, ...ignored] }) as KeplerProps);
  }

  /** The collector's release. */
  public readonly version: string;

  /** Each DaemonSet with its configuration and its model: the plain collector's first, then the strategies' in order. */
  public readonly nodeGroups: KeplerNodeGroup[];

  /** The model server, if there is one. */
  public readonly modelServer?: KeplerModelServer;

  /** Where the collectors of all groups serve their metrics. */
  public readonly metricsEndpoint: MetricsEndpoint;

  /** How Prometheus finds the collectors of all groups. */
  public readonly discovery: ScrapeDiscovery;

  /** The headless Service of the collectors of all groups. */
  public readonly service: ApiObject;

  /** The collectors' account. */
  public readonly serviceAccount: ApiObject;

  /** The collectors' rights. */
  public readonly clusterRole: ApiObject;

  /** Gives the collectors their rights. */
  public readonly clusterRoleBinding: ApiObject;

  /** The Namespace, with `createNamespace`. */
  public readonly namespace?: ApiObject;

  /** The collectors' NetworkPolicy, where the scrapers are known. */
  public readonly networkPolicy?: ApiObject;

  /** What admits the collectors' pods, on OpenShift. */
  public readonly securityContextConstraints?: ApiObject;

  /** The TLS settings of the metrics endpoint, with `tls`. */
  public readonly webConfigMap?: ApiObject;

  public constructor(scope: Construct, id: string, props: KeplerProps = {}) {
    super(scope, id);
    const plan = props instanceof PlannedProps
      ? props.plan
      : planKepler(this, validateProps(this, 'KeplerProps', props), propsOf(this, props));
    const identity = new Identity(this, { application: 'kepler', metadata: plan.props.metadata });
    const exporter = new Exporter(this, {
      identity, component: COLLECTOR, port: COLLECTOR_PORT, path: plan.collector.metricsPath, permissions: PERMISSIONS, props: plan.props,
    });
    this.modelServer = plan.server && emitModelServer(this, identity, plan.server, exporter.networkPolicy !== undefined);
    const groups = plan.groups.map(group => emitNodeGroup(this, group, { identity, plan, exporter, serverUrl: this.modelServer?.url }));
    this.securityContextConstraints = emitConstraints(this, { identity, component: COLLECTOR, pods: groups.map(({ pod }) => pod) });

    emitCriticalQuota(this, identity, COLLECTOR, plan.collector.options.priorityClassName);

    this.node.defaultChild = groups[0].group.daemonSet;
    this.version = plan.collector.release.version;
    this.nodeGroups = groups.map(({ group }) => group);
    this.metricsEndpoint = exporter.endpoint as MetricsEndpoint;
    this.discovery = exporter.discovery;
    this.service = exporter.service;
    this.serviceAccount = exporter.serviceAccount;
    this.clusterRole = exporter.clusterRole?.role as ApiObject;
    this.clusterRoleBinding = exporter.clusterRole?.binding as ApiObject;
    this.namespace = exporter.namespace;
    this.networkPolicy = exporter.networkPolicy;
    this.webConfigMap = exporter.tls?.configMap;

    checkAtSynthesis(this, [...keplerRules, ...prometheusRules, podSecurityLevel]);
    reportIgnored(this.service, plan.ignored);
  }
}
