import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { announce, tuningOf } from './adoption';
import { storedTuneds } from './config-maps';
import { selectableNodes, tuningPod } from './pod';
import { Identity, ResourceProps } from '../../cluster/identity';
import { emit, lazy, render } from '../../cluster/objects';
import { propsOf, validateProps } from '../../cluster/props';
import { clusterOf } from '../../cluster/settings';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { Label } from '../../kube/keys';
import { may } from '../../kube/permissions';
import { intersectTerms } from '../../kube/selectors';
import { PodTemplate } from '../../kube/shapes';
import { checkAtSynthesis } from '../../synthesis/validation';
import { emitCriticalQuota } from '../../workload/admission';
import { agentEndpoint } from '../../workload/agent-endpoint';
import { discover } from '../../workload/discovery';
import { emitNamespace, EVERY_REAL_NODE, ROLLING_UPDATE } from '../../workload/host-access';
import { WorkloadOptions } from '../../workload/options';
import { podTemplate } from '../../workload/pods';
import { BoundRole, Rbac } from '../../workload/rbac';
import { strategyOf } from '../../workload/rollout';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../../workload/scrape';
import { checkHasAdmissionPolicies, emitAdmissionPolicy, tuningPolicySpec } from '../admission';
import { tunedRules } from '../rules';

const COMPONENT = 'agent';

/** A pod that is evicted takes its node's tuning with it. */
const PRIORITY_CLASS = 'system-node-critical';

/** Settings of `NodeTuning`. */
export interface NodeTuningProps extends ResourceProps, WorkloadOptions {
  /**
   * The image that you built from `tuned.Dockerfile` in `AgentImage.directory`.
   *
   * @format image
   * @fix build it with: docker build --file node_modules/cdk8s-efficiency/agents/tuned.Dockerfile node_modules/cdk8s-efficiency/agents
   */
  readonly image: string;

  /**
   * Whether to emit its Namespace, with the Pod Security labels that admit its pods.
   *
   * @default false - it must exist, and allow the `privileged` level
   */
  readonly createNamespace?: boolean;
}

/** Runs the `TunedProfile`s of its `TargetCluster` with TuneD, on a cluster that is not OpenShift. It needs Kubernetes 1.30 and no CRD. */
export class NodeTuning extends Construct implements IScrapeTarget {
  /** Runs TuneD on the nodes that a profile can select. */
  public readonly daemonSet: ApiObject;

  /** The account that it runs as. */
  public readonly serviceAccount: ApiObject;

  /** Lets it read nodes. */
  public readonly clusterRole: ApiObject;

  /** Binds that role to the account. */
  public readonly clusterRoleBinding: ApiObject;

  /** Lets it read the profiles, and report. */
  public readonly role: ApiObject;

  /** Binds that role to the account. */
  public readonly roleBinding: ApiObject;

  /** The ValidatingAdmissionPolicy that confines each pod to its own report. */
  public readonly admissionPolicy: ApiObject;

  /** Puts that policy in force. */
  public readonly admissionPolicyBinding: ApiObject;

  /** The Namespace, with `createNamespace`. */
  public readonly namespace?: ApiObject;

  /** Admits its pods' system priority on GKE. It limits nothing. */
  public readonly resourceQuota?: ApiObject;

  /** Where its pods serve the metrics. */
  public readonly metricsEndpoint: MetricsEndpoint;

  /** How Prometheus finds its pods. */
  public readonly discovery: ScrapeDiscovery;

  public constructor(scope: Construct, id: string, props: NodeTuningProps) {
    super(scope, id);
    const options = { priorityClassName: PRIORITY_CLASS, ...validateProps(this, 'NodeTuningProps', props) };
    const at = propsOf(this, options);
    const other = tuningOf(this);
    if (other) refuse(at, `is the second NodeTuning of its cluster, after ${other.path}`, 'remove one; it runs all the profiles');
    if (clusterOf(this).openShift) refuse(at, 'is for OpenShift, whose own TuneD runs the profiles', 'leave it out there');
    checkHasAdmissionPolicies(this, 'pods');

    const identity = new Identity(this, { application: 'node-tuning', metadata: options.metadata });
    const { name, namespace } = identity;
    const metadata = identity.metadata(COMPONENT);
    this.namespace = options.createNamespace ? emitNamespace(this, identity, COMPONENT, at.get('createNamespace')) : undefined;
    this.serviceAccount = emit(this, 'ServiceAccount', 'ServiceAccount', metadata, {});
    const rbac = new Rbac(this, { identity, component: COMPONENT, serviceAccountName: name });
    rbac.grant([
      ...may(['list', 'watch'], '', 'nodes'),
      { group: '', resource: 'configmaps', verbs: ['list', 'watch'], namespace },
      { group: '', resource: 'pods/status', verbs: ['patch'], namespace },
    ]);
    ({ role: this.clusterRole, binding: this.clusterRoleBinding } = rbac.roleIn() as BoundRole);
    ({ role: this.role, binding: this.roleBinding } = rbac.roleIn(namespace) as BoundRole);
    [this.admissionPolicy, this.admissionPolicyBinding] = emitAdmissionPolicy(this, identity, tuningPolicySpec(identity));
    this.resourceQuota = emitCriticalQuota(this, identity, COMPONENT, options.priorityClassName);
    this.metricsEndpoint = agentEndpoint(identity, COMPONENT);
    this.discovery = discover(this, { identity, component: COMPONENT, endpoint: this.metricsEndpoint, onlyScrapers: true });

    const selector = { ...identity.selector(COMPONENT), [Label.NODE_TUNING]: name };
    const template = (): PodTemplate => {
      const selectable = selectableNodes(storedTuneds(this).map(tuned => Field.of(render(tuned))));
      return podTemplate(this, options, {
        selector,
        annotations: this.discovery.podAnnotations,
        needs: { ...EVERY_REAL_NODE, nodeTerms: intersectTerms(EVERY_REAL_NODE.nodeTerms ?? [], selectable) },
        spec: tuningPod(identity, options.image, options),
      });
    };
    // The nodes depend on profiles that are still to come.
    const early = template();
    this.daemonSet = emit(this, 'DaemonSet', 'DaemonSet', metadata, {
      spec: {
        selector: { matchLabels: selector },
        updateStrategy: strategyOf('DaemonSet', options, at) ?? ROLLING_UPDATE,
        template: { ...early, spec: { ...early.spec, affinity: lazy(() => template().spec.affinity) } },
      },
    });

    this.node.defaultChild = this.daemonSet;
    announce(this, { path: this.node.path, identity });
    checkAtSynthesis(this, tunedRules);
  }
}
