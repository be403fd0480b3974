import { ApiObject, Chart } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { agentPod } from './agent-pod';
import { Enrolled, expectPolicy, expectSelection, expectWorkload, GivenPolicy } from './enrolment';
import { covers, formatOrders, ORDERS_FILE, PodIdentity } from './model/orders';
import { permissionsFor, writesCgroups } from './model/permissions';
import { resizes } from './model/policy';
import { PodSelection, RightSizerProps, SizingPolicy } from './props';
import { rightsizingRules } from './rules';
import { Identity } from '../cluster/identity';
import { emit, lazy } from '../cluster/objects';
import { propsOf } from '../cluster/props';
import { expectInteger, expectMap, expectSwitch } from '../document/expect';
import { AGENT_PORT } from '../kube/agent-port';
import { PodSpec } from '../kube/shapes';
import { joinCluster } from '../synthesis/boundaries';
import { checkAtSynthesis } from '../synthesis/validation';
import { agentEndpoint } from '../workload/agent-endpoint';
import { AGENT_PORT_NAME, agentProgram } from '../workload/agent-program';
import { withOptions } from '../workload/containers';
import { discover } from '../workload/discovery';
import { emitConstraints, emitNamespace, EVERY_REAL_NODE, ROLLING_UPDATE } from '../workload/host-access';
import { WORKLOAD_KEYS } from '../workload/options';
import { podTemplate } from '../workload/pods';
import { BoundRole, Rbac } from '../workload/rbac';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../workload/scrape';

const COMPONENT = 'agent';
const MOST_RESIZES_PER_MINUTE = 600;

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

  /** Admits its pods on OpenShift. */
  public readonly securityContextConstraints?: ApiObject;

  /** The ConfigMap that holds the program, with `agentsFromConfigMap`. */
  public readonly bundle?: ApiObject;

  /** Where its pods serve the metrics. */
  public readonly metricsEndpoint: MetricsEndpoint;

  /** What lets Prometheus find them. */
  public readonly discovery: ScrapeDiscovery;

  private readonly rbac: Rbac;
  private readonly ownPods: PodIdentity;
  private readonly enrolments: Array<{ pods: Enrolled; policy: GivenPolicy }> = [];
  private readonly modesByNamespace = new Map<string, Set<string>>();

  public constructor(scope: Construct, id: string, props: RightSizerProps = {}) {
    super(scope, id);
    const given = propsOf(this, props);
    expectMap(given, [...WORKLOAD_KEYS, 'metadata', 'resizesPerMinute', 'createNamespace']);
    const resizesPerMinute = expectInteger(given.get('resizesPerMinute'), 1, MOST_RESIZES_PER_MINUTE);
    const createNamespace = given.get('createNamespace');
    const identity = new Identity(this, { application: 'right-sizer', metadata: props.metadata });
    const metadata = identity.metadata(COMPONENT);
    const selector = identity.selector(COMPONENT);
    // Refuses a faulty option before any object is added.
    podTemplate(this, given, { selector, needs: EVERY_REAL_NODE, spec: { containers: [withOptions({ name: COMPONENT }, given)] } });

    const program = agentProgram(this, identity.metadata(COMPONENT, { name: identity.nameFor('bundle') }));
    this.bundle = program.configMap;
    this.namespace = expectSwitch(createNamespace) ? emitNamespace(this, identity, COMPONENT, createNamespace) : undefined;
    this.serviceAccount = emit(this, 'ServiceAccount', 'ServiceAccount', metadata, {});
    this.rbac = new Rbac(this, { identity, component: COMPONENT, serviceAccountName: identity.name });
    this.configMap = emit(this, 'Orders', 'ConfigMap', identity.metadata(COMPONENT, { name: identity.nameFor('orders') }), {
      data: { [ORDERS_FILE]: lazy(() => this.ordersText()) },
    });

    this.metricsEndpoint = agentEndpoint(identity, COMPONENT);
    this.discovery = discover(this, {
      identity, component: COMPONENT, endpoint: this.metricsEndpoint, service: { labels: selector, portName: AGENT_PORT_NAME },
    });

    const plan = { program, resizesPerMinute, serviceAccountName: identity.name, configMapName: this.configMap.name };
    const [reader, writer] = [false, true].map(writes => agentPod(this, given, { ...plan, writesCgroups: writes }));
    // Which of the two is needed depends on policies that are still to come.
    const pod = (): PodSpec => this.enrolments.some(({ policy }) => writesCgroups(policy.resolved)) ? writer : reader;
    this.securityContextConstraints = emitConstraints(this, { identity, component: COMPONENT, pods: () => [pod()] });
    this.daemonSet = emit(this, 'DaemonSet', 'DaemonSet', metadata, {
      spec: {
        selector: { matchLabels: selector },
        updateStrategy: ROLLING_UPDATE,
        template: podTemplate(this, given, {
          selector,
          // The orders stay out of the checksum: a new agent would not know the start-up peaks that the old one saw.
          configMaps: this.bundle && [this.bundle],
          annotations: this.discovery.podAnnotations,
          needs: EVERY_REAL_NODE,
          spec: { ...reader, securityContext: lazy(() => pod().securityContext), containers: lazy(() => pod().containers) },
        }),
      },
    });
    this.ownPods = { namespace: identity.namespace, labels: { ...props.podLabels, ...selector } };
    this.service = emit(this, 'Service', 'Service', metadata, {
      spec: { clusterIP: 'None', selector, ports: [{ name: AGENT_PORT_NAME, port: AGENT_PORT, targetPort: AGENT_PORT_NAME }] },
    });

    joinCluster(Chart.of(this), this);
    checkAtSynthesis(this, rightsizingRules);
  }

  /** The agent's Role in each namespace with enrolled pods. It has no other rights. */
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
    const given = propsOf(this, { workload, policy, name });
    this.enrol(expectWorkload(this, given.get('workload'), given.get('name')), expectPolicy(this, given.get('policy')));
  }

  /**
   * Sizes pods by namespace and labels, whatever installed them. Of two selections, the one that adds labels to the other's wins.
   * The agent's own pods keep their declared size.
   *
   * @param selection which pods
   * @param policy how to size their containers
   */
  public manageSelected(selection: PodSelection, policy: SizingPolicy): void {
    const given = propsOf(this, { selection, policy });
    this.enrol(expectSelection(given.get('selection')), expectPolicy(this, given.get('policy')));
  }

  private get boundRoles(): BoundRole[] {
    return [...this.modesByNamespace.keys()].sort().flatMap(namespace => this.rbac.roleIn(namespace) ?? []);
  }

  private enrol(pods: Enrolled, policy: GivenPolicy): void {
    this.enrolments.push({ pods, policy });
    if (pods.object) joinCluster(pods.object.chart, this);
    for (const namespace of pods.namespaces) {
      const modes = this.modesByNamespace.get(namespace) ?? new Set();
      if (!modes.has(policy.resolved.mode)) this.rbac.grant(permissionsFor(policy.resolved, namespace));
      this.modesByNamespace.set(namespace, modes.add(policy.resolved.mode));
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
