import { ApiObject, Chart, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { expectPartProps, planStack, StackPlan } from './stack-plan';
import { EfficiencyStackProps } from './stack-props';
import { Identity, ResourceProps } from '../cluster/identity';
import { propsOf } from '../cluster/props';
import { clusterScopeOf } from '../cluster/settings';
import { refuse } from '../document/error';
import { Kepler, KeplerPowerMonitor } from '../kepler';
import { kebabCase } from '../kube/names';
import { EfficiencyDashboard, EfficiencyRules } from '../monitoring';
import { CollectorProcessor, OtelCollector } from '../otel';
import { PodRequestMetrics } from '../requests';
import { RightSizer, RightSizerProps } from '../rightsizing';
import { ProfileSwitcher, ProfileSwitcherProps } from '../tuned';
import { emitNamespace } from '../workload/host-access';
import { IScrapeTarget } from '../workload/scrape';

/**
 * From an empty cluster to a dashboard of energy and reserved capacity: Kepler, request metrics, rules and the dashboard.
 *
 * By default it works on virtual machines, needs no operator and no CRD, and resizes or retunes nothing.
 */
export class EfficiencyStack extends Construct {
  /** The Namespace, if the stack emits it. */
  public readonly namespace?: ApiObject;

  /** The Kepler that can estimate, unless it was left out or replaced. */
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
    this.props = props;
    this.identity = new Identity(this, { application: 'efficiency-stack', metadata: props.metadata });
    const plan = planStack(this, this.identity.namespace, props);

    try {
      this.namespace = plan.createNamespace ? this.addNamespace() : undefined;
      this.kepler = plan.kepler && new Kepler(this, 'Kepler', this.part('kepler', plan.kepler));
      this.powerMonitor = plan.powerMonitor && new KeplerPowerMonitor(this, 'PowerMonitor', this.part('power-monitor', plan.powerMonitor));
      this.requestMetrics = plan.requestMetrics
        && new PodRequestMetrics(this, 'RequestMetrics', this.part('requests', plan.requestMetrics));
      this.collector = this.addCollector(plan);
      this.rules = plan.rules && new EfficiencyRules(this, 'Rules', this.part('rules', plan.rules));
      this.dashboard = plan.dashboard
        && new EfficiencyDashboard(this, 'Dashboard', this.part('dashboard', { rules: this.rules, ...plan.dashboard }));
    } catch (error) {
      // Each part checks its own props, when those before it are already there.
      for (const { node } of this.node.children) this.node.tryRemoveChild(node.id);
      throw error;
    }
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
    return this.addAgent(RightSizer, 'RightSizer', props);
  }

  /** Adds a profile switcher, whose metrics the collector ships. It retunes nodes only for the jobs that you then give it. */
  public addProfileSwitcher(props: ProfileSwitcherProps = {}): ProfileSwitcher {
    return this.addAgent(ProfileSwitcher, 'ProfileSwitcher', props);
  }

  private addAgent<Props extends ResourceProps, Agent extends IScrapeTarget>(
    type: new (scope: Construct, id: string, props: Props) => Agent,
    id: string,
    props: Props,
  ): Agent {
    const given = propsOf(this, props);
    if (this.node.tryFindChild(id)) refuse(given, `already has a ${id}`, 'use that one, which serves any number of workloads');
    expectPartProps(given);
    try {
      const agent = new type(this, id, this.part(kebabCase(id), props));
      this.collector?.scrape(agent);
      return agent;
    } catch (error) {
      this.node.tryRemoveChild(id);
      throw error;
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

  private addNamespace(): ApiObject | undefined {
    const isDefined = [Chart.of(this), clusterScopeOf(this)]
      .flatMap(scope => scope?.node.findAll() ?? [])
      .some(construct => construct instanceof ApiObject && construct.kind === 'Namespace' && construct.name === this.identity.namespace);
    return isDefined ? undefined : emitNamespace(this, this.identity, 'namespace', propsOf(this, this.props).get('createNamespace'));
  }

  private addCollector({ collector: props, exporters }: StackPlan): OtelCollector | undefined {
    if (!props) return undefined;
    // Its objects already end in "-collector".
    const collector = new OtelCollector(this, 'Collector', this.part(undefined, props));
    collector.addPipeline('metrics', { processors: [CollectorProcessor.batch()], exporters });
    for (const target of [this.kepler, this.powerMonitor, this.requestMetrics, collector]) if (target) collector.scrape(target);

    // A user who names the scrapers thinks of Prometheus, and would lock this one out.
    const admitted = JsonPatch.add('/spec/ingress/0/from/-', {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': collector.namespace } },
      podSelector: { matchLabels: collector.podSelector },
    });
    for (const kepler of [this.kepler, this.powerMonitor]) kepler?.networkPolicy?.addJsonPatch(admitted);
    return collector;
  }
}
