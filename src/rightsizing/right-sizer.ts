import { ApiObject, Chart } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { agentPod } from './agent-pod';
import { EnrolledPods, givenPolicy, GivenPolicy, selectedPods, workloadPods } from './enrolment';
import { HistoryStore } from './history-store';
import { covers, formatOrders, ORDERS_FILE, PodIdentity, PodPolicy } from './model/orders';
import { lowersLimits, permissionsFor, writesCgroups } from './model/permissions';
import { resizes } from './model/policy';
import { PodSelection, RightSizerProps, SizingPolicy } from './props';
import { rightsizingRules } from './rules';
import { keepFromPruning } from '../cluster/gitops';
import { Identity } from '../cluster/identity';
import { emit, lazy } from '../cluster/objects';
import { propsOf, validateProps } from '../cluster/props';
import { AGENT_PORT } from '../kube/agent-port';
import { PodSpec } from '../kube/shapes';
import { joinCluster } from '../synthesis/boundaries';
import { checkAtSynthesis } from '../synthesis/validation';
import { emitCriticalQuota } from '../workload/admission';
import { agentEndpoint } from '../workload/agent-endpoint';
import { AGENT_PORT_NAME, agentProgram } from '../workload/agent-program';
import { discover, serviceLabels } from '../workload/discovery';
import { emitConstraints, emitNamespace, EVERY_REAL_NODE, ROLLING_UPDATE } from '../workload/host-access';
import { podTemplate } from '../workload/pods';
import { BoundRole, Rbac } from '../workload/rbac';
import { strategyOf } from '../workload/rollout';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../workload/scrape';

const COMPONENT = 'agent';

/** While the agent is preempted or finds no room, nothing raises a size that it lowered. */
const PRIORITY_CLASS = 'system-node-critical';

/**
 * Holds running containers at the size that they need, without restarting them. It needs Kubernetes 1.33 and cgroup v2.
 *
 * It runs an agent on every node, so a `TargetCluster` above it must set `agentImage` or `agentsFromConfigMap`.
 */
export class RightSizer extends Construct implements IScrapeTarget {
  /** The agent's DaemonSet. */
  public readonly daemonSet: ApiObject;

  /** Holds the policies. The agent rereads it, so a change restarts nothing. */
  public readonly configMap: ApiObject;

  /** The headless Service in front of its metrics. */
  public readonly service: ApiObject;

  /** The account that it runs as. */
  public readonly serviceAccount: ApiObject;

  /** The Namespace, with `createNamespace`. */
  public readonly namespace?: ApiObject;

  /** Admits its pods' system priority on GKE. It limits nothing. */
  public readonly resourceQuota?: ApiObject;

  /** Admits its pods on OpenShift. */
  public readonly securityContextConstraints?: ApiObject;

  /** The ConfigMap that holds the program, with `agentsFromConfigMap`. */
  public readonly bundle?: ApiObject;

  /** Where its pods serve the metrics. */
  public readonly metricsEndpoint: MetricsEndpoint;

  /** What lets Prometheus find them. */
  public readonly discovery: ScrapeDiscovery;

  private readonly rbac: Rbac;
  private readonly restoring: Rbac;
  private readonly histories: HistoryStore;
  private readonly ownPods: PodIdentity;
  private readonly enrolments: Array<{ pods: EnrolledPods; policy: GivenPolicy }> = [];
  private readonly modesByNamespace = new Map<string, Set<string>>();

  public constructor(scope: Construct, id: string, props: RightSizerProps = {}) {
    super(scope, id);
    const options = { priorityClassName: PRIORITY_CLASS, ...validateProps(this, 'RightSizerProps', props) };
    const at = propsOf(this, options);
    const identity = new Identity(this, { application: 'right-sizer', metadata: options.metadata });
    const metadata = identity.metadata(COMPONENT);
    const selector = identity.selector(COMPONENT);

    const program = agentProgram(this, identity.metadata(COMPONENT, { name: identity.nameFor('bundle') }));
    this.bundle = program.configMap;
    this.namespace = options.createNamespace ? emitNamespace(this, identity, COMPONENT, at.get('createNamespace')) : undefined;
    this.serviceAccount = emit(this, 'ServiceAccount', 'ServiceAccount', metadata, {});
    const grantee = { identity, component: COMPONENT, serviceAccountName: identity.name };
    this.rbac = new Rbac(this, grantee);
    this.restoring = new Rbac(new Construct(this, 'Restoring'), { ...grantee, suffix: 'restore' });
    this.histories = new HistoryStore(this, identity, COMPONENT);
    this.resourceQuota = emitCriticalQuota(this, identity, COMPONENT, options.priorityClassName);
    this.configMap = emit(this, 'Orders', 'ConfigMap', identity.metadata(COMPONENT, { name: identity.nameFor('orders') }), {
      data: { [ORDERS_FILE]: lazy(() => this.ordersText()) },
    });

    this.metricsEndpoint = agentEndpoint(identity, COMPONENT);
    const service = { labels: serviceLabels(identity, COMPONENT), portName: AGENT_PORT_NAME };
    this.discovery = discover(this, { identity, component: COMPONENT, endpoint: this.metricsEndpoint, service, onlyScrapers: true });

    const { name, namespace } = identity;
    const plan = { program, name, namespace, resizesPerMinute: options.resizesPerMinute, configMapName: this.configMap.name };
    const [reader, writer] = [false, true].map(writes => agentPod(this, options, { ...plan, writesCgroups: writes }));
    // Which of the two is needed depends on policies that are still to come.
    const pod = (): PodSpec => this.enrolments.some(({ policy }) => writesCgroups(policy.resolved)) ? writer : reader;
    this.securityContextConstraints = emitConstraints(this, { identity, component: COMPONENT, pods: () => [pod()] });
    this.daemonSet = emit(this, 'DaemonSet', 'DaemonSet', metadata, {
      spec: {
        selector: { matchLabels: selector },
        updateStrategy: strategyOf('DaemonSet', options, at) ?? ROLLING_UPDATE,
        template: podTemplate(this, options, {
          selector,
          // The orders stay out of the checksum: a new agent would not know the start-up peaks that the old one saw.
          configMaps: this.bundle && [this.bundle],
          annotations: this.discovery.podAnnotations,
          needs: EVERY_REAL_NODE,
          spec: { ...reader, securityContext: lazy(() => pod().securityContext), containers: lazy(() => pod().containers) },
        }),
      },
    });
    this.ownPods = { namespace, labels: { ...options.podLabels, ...selector } };
    this.service = emit(this, 'Service', 'Service', identity.metadata(COMPONENT, { labels: service.labels }), {
      spec: { clusterIP: 'None', selector, ports: [{ name: AGENT_PORT_NAME, port: AGENT_PORT, targetPort: AGENT_PORT_NAME }] },
    });

    this.node.defaultChild = this.daemonSet;
    joinCluster(Chart.of(this), this);
    checkAtSynthesis(this, rightsizingRules);
  }

  /** One for each namespace with enrolled pods. The agent fills them with what the workloads there have used. */
  public get historyConfigMaps(): ApiObject[] {
    return [...this.histories.configMaps];
  }

  /** The agent's Roles in each namespace with enrolled pods, and last that for its history. It has no other rights. */
  public get roles(): ApiObject[] {
    return this.boundRoles.map(({ role }) => role);
  }

  /** Bind those roles to its account. */
  public get roleBindings(): ApiObject[] {
    return this.boundRoles.map(({ binding }) => binding);
  }

  /**
   * Sizes the pods of one workload, which is neither edited nor restarted. This outranks every `manageSelected`.
   *
   * @param workload a construct that holds it: one of any cdk8s-plus, a generated class, an `Include`, or one of ours
   * @param policy how to size its containers
   * @param name the workload's name, or `Kind/name`, where the construct holds several
   */
  public manage(workload: IConstruct, policy: SizingPolicy, name?: string): void {
    const given = validateProps(this, 'SizingArguments', { policy });
    this.enrol(workloadPods(this, workload, name), givenPolicy(this, given.policy));
  }

  /**
   * Sizes pods by namespace and labels, whatever installed them. Of two selections, the one that adds labels to the other's wins.
   * Pods of system namespaces or with a system priority keep their declared size, as do the agent's own.
   *
   * @param selection which pods
   * @param policy how to size their containers
   */
  public manageSelected(selection: PodSelection, policy: SizingPolicy): void {
    const given = validateProps(this, 'SizingArguments', { selection, policy });
    this.enrol(selectedPods(this, given.selection), givenPolicy(this, given.policy));
  }

  private get boundRoles(): BoundRole[] {
    const roles = [...this.modesByNamespace.keys()].sort()
      .flatMap(namespace => [this.rbac.roleIn(namespace), this.restoring.roleIn(namespace)]);
    return [...roles, this.histories.access].filter(role => role !== undefined);
  }

  private enrol(pods: EnrolledPods, policy: GivenPolicy): void {
    this.enrolments.push({ pods, policy });
    if (pods.object) joinCluster(pods.object.chart, this);
    for (const namespace of pods.namespaces) {
      const modes = this.modesByNamespace.get(namespace) ?? new Set();
      if (modes.size === 0) this.histories.add(namespace);
      if (!modes.has(policy.resolved.mode)) this.rbac.grant(permissionsFor(policy.resolved, namespace));
      this.modesByNamespace.set(namespace, modes.add(policy.resolved.mode));
      if (lowersLimits(policy.resolved) && !this.restoring.roleIn(namespace)) this.keepRightToRestore(policy.resolved, namespace);
    }
  }

  /** A limit that stayed low could kill its pod, so the right to raise it outlives the policy. */
  private keepRightToRestore(policy: PodPolicy, namespace: string): void {
    this.restoring.grant(permissionsFor(policy, namespace));
    const { role, binding } = this.restoring.roleIn(namespace) as BoundRole;
    for (const object of [role, binding]) {
      keepFromPruning(object);
      // Argo CD would otherwise call the application out of sync for as long as they stay.
      object.metadata.addAnnotation('argocd.argoproj.io/compare-options', 'IgnoreExtraneous');
    }
  }

  private ordersText(): string {
    const orders = this.enrolments.map(({ pods, policy }) => ({ ...pods.target(), policy: policy.stored, mode: policy.resolved.mode }));
    // An agent that is killed under a limit that it lowered itself would have nothing to raise it, nor would any pod of its node.
    const itself = { namespaces: [this.ownPods.namespace], workload: `DaemonSet/${this.daemonSet.name}`, policy: { mode: 'restore' } };
    const selectsItself = orders.some(order => resizes(order) && covers(order, this.ownPods));
    const namesItself = orders.some(order => order.workload === itself.workload && order.namespaces.includes(this.ownPods.namespace));
    return formatOrders(selectsItself && !namesItself ? [...orders, itself] : orders);
  }
}
