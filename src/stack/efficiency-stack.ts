import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { addCollector } from './stack-collector';
import { planStack } from './stack-plan';
import { EfficiencyStackProps } from './stack-props';
import { Identity, ResourceProps } from '../cluster/identity';
import { objectsIn, render } from '../cluster/objects';
import { propsOf, refuseProp, validateProps } from '../cluster/props';
import { clusterOf, clusterScopeOf } from '../cluster/settings';
import { Kepler, KeplerPowerMonitor } from '../kepler';
import { Manifest } from '../kube/manifest';
import { kebabCase } from '../kube/names';
import { EfficiencyDashboard, EfficiencyRules } from '../monitoring';
import { PanelSource } from '../monitoring/dashboard/queries';
import { OtelCollector } from '../otel';
import { PodRequestMetrics } from '../requests';
import { RightSizer, RightSizerProps } from '../rightsizing';
import { ProfileSwitcher, ProfileSwitcherProps } from '../tuned';
import { beyondBaseline } from '../workload/admission';
import { emitNamespace } from '../workload/host-access';
import { IScrapeTarget } from '../workload/scrape';

const ON_EVERY_NODE = ['DaemonSet', 'OpenTelemetryCollector'];

/**
 * The watts of every node, pod and team, and a dashboard of energy and reserved capacity.
 *
 * By default it is rules over what Prometheus already scrapes: it has no privileged pod, downloads nothing, and changes no workload.
 */
export class EfficiencyStack extends Construct {
  /** The Namespace, with `createNamespace`. */
  public readonly namespace?: ApiObject;

  /** The Kepler that can estimate, with `kepler`. */
  public readonly kepler?: Kepler;

  /** The Kepler that needs a power meter, with `powerMonitor`. */
  public readonly powerMonitor?: KeplerPowerMonitor;

  /** The agent that exports what pods reserve, if the cluster provides the agents. */
  public readonly requestMetrics?: PodRequestMetrics;

  /** The recording rules and alerts, unless they were left out. */
  public readonly rules?: EfficiencyRules;

  /** The dashboard, unless it was left out. */
  public readonly dashboard?: EfficiencyDashboard;

  /** The collector that ships the metrics, with `exporters`. */
  public readonly collector?: OtelCollector;

  private readonly identity: Identity;
  private readonly props: EfficiencyStackProps;

  public constructor(scope: Construct, id: string, props: EfficiencyStackProps = {}) {
    super(scope, id);
    this.props = validateProps(this, 'EfficiencyStackProps', props);
    this.identity = new Identity(this, { application: 'efficiency-stack', metadata: this.props.metadata });
    const plan = planStack(this, this.props);

    this.namespace = plan.createNamespace
      ? emitNamespace(this, this.identity, 'namespace', propsOf(this, plan).get('createNamespace'), () => this.hasHostPods())
      : undefined;
    this.kepler = plan.kepler && new Kepler(this, 'Kepler', this.part('kepler', plan.kepler));
    this.powerMonitor = plan.powerMonitor && new KeplerPowerMonitor(this, 'PowerMonitor', this.part('power-monitor', plan.powerMonitor));
    this.requestMetrics = plan.requestMetrics && new PodRequestMetrics(this, 'RequestMetrics', this.part('requests', plan.requestMetrics));
    // Its objects already end in "-collector".
    this.collector = plan.collector && addCollector(this, this.part(undefined, plan.collector), plan);
    for (const target of [this.kepler, this.powerMonitor, this.requestMetrics, this.collector]) {
      if (target) this.collector?.scrape(target);
    }
    this.rules = plan.rules && new EfficiencyRules(this, 'Rules', this.part('rules', plan.rules));
    this.dashboard = plan.dashboard
      && new EfficiencyDashboard(this, 'Dashboard', this.part('dashboard', { rules: this.rules, ...plan.dashboard }));
    this.dashboard?._showOnly(source => this.has(source));
    this.node.defaultChild = (this.rules ?? this.dashboard)?.resource;
  }

  /** The right-sizer, after `addRightSizer`. */
  public get rightSizer(): RightSizer | undefined {
    return this.node.tryFindChild('RightSizer') as RightSizer | undefined;
  }

  /** The profile switcher, after `addProfileSwitcher`. */
  public get profileSwitcher(): ProfileSwitcher | undefined {
    return this.node.tryFindChild('ProfileSwitcher') as ProfileSwitcher | undefined;
  }

  /** Adds a right-sizer, whose metrics the collector ships. It resizes only what you then tell it to manage. */
  public addRightSizer(props: RightSizerProps = {}): RightSizer {
    return this.addAgent(RightSizer, 'RightSizer', validateProps(this, 'RightSizerProps', props));
  }

  /** Adds a profile switcher, whose metrics the collector ships. It retunes nodes only for the jobs that you then give it. */
  public addProfileSwitcher(props: ProfileSwitcherProps = {}): ProfileSwitcher {
    return this.addAgent(ProfileSwitcher, 'ProfileSwitcher', validateProps(this, 'ProfileSwitcherProps', props));
  }

  private addAgent<Props extends ResourceProps, Agent extends IScrapeTarget>(
    type: new (scope: Construct, id: string, props: Props) => Agent,
    id: string,
    props: Props,
  ): Agent {
    if (this.node.tryFindChild(id)) refuseProp(this, '', `already has a ${id}`, 'use that one, which serves any number of workloads');
    const agent = new type(this, id, this.part(kebabCase(id), props));
    this.collector?.scrape(agent);
    return agent;
  }

  /** Whether pods in its namespace, its own or those of a construct beside it, reach into every node. */
  private hasHostPods(): boolean {
    if (this.kepler ?? this.powerMonitor ?? this.rightSizer) return true;
    return objectsIn(clusterScopeOf(this) ?? Chart.of(this))
      .filter(({ kind, metadata }) => ON_EVERY_NODE.includes(kind) && metadata.namespace === this.identity.namespace)
      .some(workload => beyondBaseline(new Manifest(render(workload))).length > 0);
  }

  /** Whether the dashboard's store will hold something. The parts may also stand elsewhere in the cluster. */
  private has(source: PanelSource): boolean {
    const { node } = clusterScopeOf(this) ?? Chart.of(this);
    const runs = (type: new (...args: never[]) => Construct): boolean => node.findAll().some(construct => construct instanceof type);
    // A cluster without Prometheus has kube-state-metrics only if its user says so.
    const hasStateMetrics = !this.collector || Boolean(this.props.kubeStateMetricsNamespace ?? clusterOf(this).monitoring.monitors);
    switch (source) {
      case 'kepler': return runs(Kepler) || runs(KeplerPowerMonitor);
      case 'requests': return hasStateMetrics || runs(PodRequestMetrics);
      case 'right-sizer': return runs(RightSizer);
      case 'teams': return hasStateMetrics;
    }
  }

  /** A part's props, under a name that starts with the stack's. */
  private part<Props extends ResourceProps>(suffix: string | undefined, props: Props): Props {
    const [shared, own] = [this.props.metadata, props.metadata];
    const metadata = {
      ...shared,
      ...own,
      name: own?.name ?? this.identity.nameFor(suffix),
      namespace: own?.namespace ?? this.identity.namespace,
      labels: { ...shared?.labels, ...own?.labels },
      annotations: { ...shared?.annotations, ...own?.annotations },
    };
    const asksTwice = 'createNamespace' in props && metadata.namespace === this.namespace?.name;
    return { ...props, metadata, ...asksTwice && { createNamespace: false } };
  }
}
