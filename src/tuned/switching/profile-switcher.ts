import { ApiObject } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { SwitcherAccess } from './access';
import { RUN_SUFFIX_LENGTH, runsOf } from './comparison';
import { gateJob } from './gated-job';
import { switchFor } from './options';
import { ProfileComparisonOptions, ProfileSwitcherProps, ProfileSwitchOptions } from './props';
import { Identity } from '../../cluster/identity';
import { Note } from '../../cluster/note';
import { emit, lazy } from '../../cluster/objects';
import { propsOf, refuseProp, validateProps } from '../../cluster/props';
import { workloadIn } from '../../cluster/users-workloads';
import { AGENT_PORT } from '../../kube/agent-port';
import { canonicalJson } from '../../kube/json';
import { LONGEST_LABEL } from '../../kube/names';
import { show } from '../../kube/wording';
import { checkAtSynthesis } from '../../synthesis/validation';
import { emitCriticalQuota } from '../../workload/admission';
import { agentEndpoint } from '../../workload/agent-endpoint';
import { restrictedAgentPods } from '../../workload/agent-pods';
import { AGENT_PORT_NAME, agentProgram } from '../../workload/agent-program';
import { discover, serviceLabels } from '../../workload/discovery';
import { Resources } from '../../workload/options';
import { strategyOf } from '../../workload/rollout';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../../workload/scrape';
import { checkHasAdmissionPolicies, emitAdmissionPolicy, switcherPolicySpec } from '../admission';
import { tuningOf, whenTuned } from '../daemon/adoption';
import { Order, orderKey, ORDERS_KEY, writeOrders } from '../model/orders';
import { tunedRules } from '../rules';

const COMPONENT = 'agent';
const DEFAULT_RESOURCES: Resources = { requests: { cpu: '10m', memory: '128Mi' }, limits: { memory: '384Mi' } };

/** The path of the switcher that serves each job. */
const SERVED_BY = new Note<string>('profile-switcher');

/**
 * Runs jobs under a Tuned profile, and puts the nodes back afterwards. It needs Kubernetes 1.30.
 *
 * It runs an agent, so a `TargetCluster` above it must set `agentImage` or `agentsFromConfigMap`.
 */
export class ProfileSwitcher extends Construct implements IScrapeTarget {
  /** The agent's Deployment. */
  public readonly deployment: ApiObject;

  /** The Service in front of its metrics. */
  public readonly service: ApiObject;

  /** Its orders: the only profiles and nodes that it switches. */
  public readonly configMap: ApiObject;

  /** The account that it runs as. */
  public readonly serviceAccount: ApiObject;

  /** Lets it follow jobs, pods, nodes and profiles, label nodes and record Events. */
  public readonly clusterRole: ApiObject;

  /** Binds that role to the account. */
  public readonly clusterRoleBinding: ApiObject;

  /** The ValidatingAdmissionPolicy that confines its patches. */
  public readonly admissionPolicy: ApiObject;

  /** Puts that policy in force. */
  public readonly admissionPolicyBinding: ApiObject;

  /** Admits a system `priorityClassName` on GKE. It limits nothing. */
  public readonly resourceQuota?: ApiObject;

  /** The ConfigMap that holds the program, with `agentsFromConfigMap`. */
  public readonly bundle?: ApiObject;

  /** Where its pods serve the metrics. */
  public readonly metricsEndpoint: MetricsEndpoint;

  /** How Prometheus finds its pods. */
  public readonly discovery: ScrapeDiscovery;

  private readonly identity: Identity;
  private readonly access: SwitcherAccess;
  private readonly orders = new Map<string, Order>();

  public constructor(scope: Construct, id: string, props: ProfileSwitcherProps = {}) {
    super(scope, id);
    const checked = validateProps(this, 'ProfileSwitcherProps', props);
    checkHasAdmissionPolicies(this, 'pods and nodes');
    const identity = this.identity = new Identity(this, { application: 'profile-switcher', metadata: checked.metadata });
    const metadata = identity.metadata(COMPONENT);

    this.serviceAccount = emit(this, 'ServiceAccount', 'ServiceAccount', metadata, {});
    this.access = new SwitcherAccess(this, identity, COMPONENT);
    ({ role: this.clusterRole, binding: this.clusterRoleBinding } = this.access.clusterWide);
    const policy = lazy(() => switcherPolicySpec(identity, Array.from(this.orders.values(), ({ label }) => label)));
    [this.admissionPolicy, this.admissionPolicyBinding] = emitAdmissionPolicy(this, identity, policy);
    this.resourceQuota = emitCriticalQuota(this, identity, COMPONENT, checked.priorityClassName);
    this.configMap = emit(this, 'Orders', 'ConfigMap', metadata, { data: { [ORDERS_KEY]: lazy(() => writeOrders(this.orders.values())) } });

    const endpoint = this.metricsEndpoint = agentEndpoint(identity, COMPONENT);
    const labels = serviceLabels(identity, COMPONENT);
    const service = { labels, portName: AGENT_PORT_NAME };
    this.discovery = discover(this, { identity, component: COMPONENT, endpoint, service, onlyScrapers: true });
    [this.deployment, this.bundle] = this.emitAgent(checked);
    this.service = emit(this, 'Service', 'Service', identity.metadata(COMPONENT, { labels }), {
      spec: { selector: identity.selector(COMPONENT), ports: [{ name: AGENT_PORT_NAME, port: AGENT_PORT, targetPort: AGENT_PORT_NAME }] },
    });
    this.node.defaultChild = this.deployment;
    whenTuned(this, tuning => this.access.readProfilesIn(tuning.identity.namespace));
    checkAtSynthesis(this, tunedRules);
  }

  /** The Role for its own ConfigMap and Lease, then one for each namespace in which it may lift gates or read profiles. */
  public get roles(): ApiObject[] {
    return Array.from(this.access.namespaced, ({ role }) => role);
  }

  /** The bindings of `roles`, in the same order. */
  public get roleBindings(): ApiObject[] {
    return Array.from(this.access.namespaced, ({ binding }) => binding);
  }

  /**
   * Holds a job's pods back until the nodes run a profile, and restores the nodes when the job has ended.
   *
   * @param job Any construct that holds a Job or a CronJob.
   * @param options The profile and the nodes.
   */
  public applyDuring(job: IConstruct, options: ProfileSwitchOptions): void {
    const wanted = switchFor(this, job, options);
    const { order } = wanted;
    const [servedBy] = SERVED_BY.on(wanted.job);
    if (servedBy !== undefined) {
      refuseProp(this, 'job', `is ${wanted.job.node.path}, which already gets a profile from ${servedBy}`,
        'keep one call; a node runs one profile, which can include others');
    }

    const key = orderKey(order.namespace, order);
    const earlier = this.orders.get(key) ?? order;
    if (canonicalJson(earlier.label) !== canonicalJson(order.label)) {
      refuseProp(this, 'profile', `is ${show(order.profile)}, which another job selects on the same nodes by another label`,
        `use ${earlier.label.key}=${earlier.label.value} for both`);
    }
    this.orders.set(key, { ...order, timeoutSeconds: Math.max(order.timeoutSeconds, earlier.timeoutSeconds) });
    this.access.allowJobsIn(order.namespace);
    SERVED_BY.add(wanted.job, this.node.path);
    gateJob(wanted, this.identity);
  }

  /**
   * Runs a job under each profile and under the nodes' usual one, in turn and repeatedly. `report --comparison` then ranks them.
   *
   * @param job Any construct that holds a Job. It is the first run, and the comparison goes by its name.
   * @param options The profiles and the nodes.
   */
  public compare(job: IConstruct, options: ProfileComparisonOptions): void {
    const { profiles, rounds = 5, nodes, timeout, jobName } = validateProps(this, 'ProfileComparisonOptions', options);
    const at = propsOf(this, { job, jobName });
    const first = workloadIn(at.get('job'), ['Job'], at.get('jobName'));
    const longest = LONGEST_LABEL - RUN_SUFFIX_LENGTH;
    if (first.name.length > longest) {
      refuseProp(this, 'job', `is named ${show(first.name)}, which leaves no room to number its runs`, `use up to ${longest} characters`);
    }
    const names = profiles.map(({ profileName }) => profileName);
    const twice = names.findIndex((name, index) => names.indexOf(name) < index);
    if (twice >= 0) refuseProp(this, `profiles[${twice}]`, `is ${show(names[twice])} a second time`, 'remove it, and raise rounds');
    for (const [run, profile] of runsOf(first, profiles, rounds)) this.applyDuring(run, { profile, nodes, timeout, exclusive: true });
  }

  private emitAgent(props: ProfileSwitcherProps): [deployment: ApiObject, bundle?: ApiObject] {
    const { identity } = this;
    const selector = identity.selector(COMPONENT);
    const program = agentProgram(this, identity.metadata(COMPONENT, { name: identity.nameFor('bundle') }));
    const args = lazy(() => {
      const tuning = tuningOf(this)?.identity;
      const source = tuning ? [`--node-tuning=${tuning.namespace}/${tuning.name}`] : [];
      return ['switch-profiles', `--namespace=${identity.namespace}`, `--name=${identity.name}`, ...source];
    });
    const deployment = emit(this, 'Deployment', 'Deployment', identity.metadata(COMPONENT), {
      spec: {
        replicas: props.replicas ?? 1,
        strategy: strategyOf('Deployment', props, propsOf(this, props)),
        selector: { matchLabels: selector },
        template: restrictedAgentPods(this, props, {
          program,
          args,
          selector,
          resources: DEFAULT_RESOURCES,
          serviceAccountName: identity.name,
          annotations: this.discovery.podAnnotations,
        }),
      },
    });
    return [deployment, program.configMap];
  }
}
