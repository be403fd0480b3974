import { ApiObject, Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { labelNameFault, STALE_AFTER_SECONDS } from './model/settings';
import { millisecondsOf } from '../cluster/duration';
import { Identity, ResourceProps } from '../cluster/identity';
import { emit } from '../cluster/objects';
import { propsOf, refuseProp, validateProps } from '../cluster/props';
import { refuse } from '../document/error';
import { AGENT_PORT } from '../kube/agent-port';
import { Field } from '../kube/field';
import { may } from '../kube/permissions';
import { checkAtSynthesis } from '../synthesis/validation';
import { emitCriticalQuota } from '../workload/admission';
import { agentEndpoint } from '../workload/agent-endpoint';
import { restrictedAgentPods } from '../workload/agent-pods';
import { AGENT_PORT_NAME, agentProgram } from '../workload/agent-program';
import { discover, serviceLabels } from '../workload/discovery';
import { Resources, WorkloadOptions } from '../workload/options';
import { BoundRole, Rbac } from '../workload/rbac';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../workload/scrape';

const COMPONENT = 'agent';

/** The request suits a few thousand pods, and the limit Kubernetes' maximum of 150,000; see docs/performance.md. */
const DEFAULT_RESOURCES: Resources = { requests: { cpu: '20m', memory: '128Mi' }, limits: { memory: '384Mi' } };

/** Settings of `PodRequestMetrics`. */
export interface PodRequestMetricsProps extends ResourceProps, WorkloadOptions {
  /**
   * Node labels to add to the node gauges, by the name that each gets there: `{ pool: 'karpenter.sh/nodepool' }`.
   *
   * @default - none
   * @format label-key
   */
  readonly nodeLabels?: Record<string, string>;

  /**
   * How long it keeps serving its totals after losing the API server.
   *
   * @default Duration.minutes(2)
   */
  readonly staleAfter?: Duration;
}

/**
 * Exports what the scheduler reserves for pods, scheduled or not, by namespace, owner kind and node.
 *
 * It runs an agent, so a `TargetCluster` above it must set `agentImage` or `agentsFromConfigMap`.
 */
export class PodRequestMetrics extends Construct implements IScrapeTarget {
  /** The agent's Deployment. */
  public readonly deployment: ApiObject;

  /** The Service in front of its metrics. */
  public readonly service: ApiObject;

  /** The account that it runs as. */
  public readonly serviceAccount: ApiObject;

  /** Lets it list and watch pods and nodes. */
  public readonly clusterRole: ApiObject;

  /** Binds that role to the account. */
  public readonly clusterRoleBinding: ApiObject;

  /** The ConfigMap that holds the program, with `agentsFromConfigMap`. */
  public readonly bundle?: ApiObject;

  /** Where its pod serves the metrics. */
  public readonly metricsEndpoint: MetricsEndpoint;

  /** How Prometheus finds its pod. */
  public readonly discovery: ScrapeDiscovery;

  public constructor(scope: Construct, id: string, given: PodRequestMetricsProps = {}) {
    super(scope, id);
    const props = validateProps(this, 'PodRequestMetricsProps', given);
    if (props.strategy) refuseProp(this, 'strategy', 'is set, but two pods at once would double every sum', 'remove it');
    const identity = new Identity(this, { application: 'pod-request-metrics', metadata: props.metadata });
    const metadata = identity.metadata(COMPONENT);
    const selector = identity.selector(COMPONENT);
    const at = propsOf(this, props);
    const args = ['requests', ...nodeLabelFlags(props, at), ...staleAfterFlags(props, at)];

    const program = agentProgram(this, identity.metadata(COMPONENT, { name: identity.nameFor('bundle') }));
    this.bundle = program.configMap;
    this.serviceAccount = emit(this, 'ServiceAccount', 'ServiceAccount', metadata, {});
    emitCriticalQuota(this, identity, COMPONENT, props.priorityClassName);

    const rbac = new Rbac(this, { identity, component: COMPONENT, serviceAccountName: identity.name });
    rbac.grant(may(['list', 'watch'], '', 'pods', 'nodes'));
    ({ role: this.clusterRole, binding: this.clusterRoleBinding } = rbac.roleIn() as BoundRole);

    this.metricsEndpoint = agentEndpoint(identity, COMPONENT);
    const service = { labels: serviceLabels(identity, COMPONENT), portName: AGENT_PORT_NAME };
    this.discovery = discover(this, { identity, component: COMPONENT, endpoint: this.metricsEndpoint, service, onlyScrapers: true });

    this.deployment = emit(this, 'Deployment', 'Deployment', metadata, {
      spec: {
        replicas: 1,
        strategy: { type: 'Recreate' },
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
    this.service = emit(this, 'Service', 'Service', identity.metadata(COMPONENT, { labels: service.labels }), {
      spec: { selector, ports: [{ name: AGENT_PORT_NAME, port: AGENT_PORT, targetPort: AGENT_PORT_NAME }] },
    });
    this.node.defaultChild = this.deployment;
    checkAtSynthesis(this, []);
  }
}

function nodeLabelFlags({ nodeLabels = {} }: PodRequestMetricsProps, at: Field): string[] {
  return Object.keys(nodeLabels).sort().map(name => {
    const fault = labelNameFault(name);
    if (!fault) return `--node-label=${name}=${nodeLabels[name]}`;
    return refuse(at.get('nodeLabels', name), `names a metric label that ${fault}`, 'write it like { node_pool: "karpenter.sh/nodepool" }');
  });
}

function staleAfterFlags({ staleAfter }: PodRequestMetricsProps, at: Field): string[] {
  if (!staleAfter) return [];
  const seconds = millisecondsOf(staleAfter) / 1000;
  const { minimum, maximum } = STALE_AFTER_SECONDS;
  if (Number.isInteger(seconds) && seconds >= minimum && seconds <= maximum) return [`--stale-after-seconds=${seconds}`];
  const fix = `use whole seconds from ${minimum} to ${maximum}`;
  return refuse(at.get('staleAfter'), `is ${seconds} seconds, which is out of range or not whole`, fix);
}
