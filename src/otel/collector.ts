import { ApiObject } from 'cdk8s';
import type { SubjectConfiguration } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { OtelCollectorFileOptions, OtelCollectorHelmOptions, OtelCollectorProps } from './collector-props';
import { CollectorConnector } from './components/connector';
import { CollectorExporter } from './components/exporter';
import { IOtelCollector } from './components/exporter-options';
import { CollectorExtension } from './components/extension';
import { CollectorPipeline } from './components/pipeline';
import { CollectorPreset } from './components/preset';
import { CollectorProcessor } from './components/processor';
import { CollectorReceiver } from './components/receiver';
import { CollectorScrapeOptions, scrapeJobFor } from './components/scrape';
import { passThrough, readCollectorFile, sourceFromFile } from './files/from-file';
import { readHelmValues } from './files/helm/from-values';
import { fragmentsIn, sourceFromProps } from './from-props';
import { Addresses, podSelectorOf } from './model/addresses';
import { CollectorMode } from './model/enums';
import { FragmentFactory } from './model/fragment';
import { monitoringPort, ServedPort } from './model/ports';
import { CollectorModel, ResolvedSpec } from './model/resolve';
import { CollectorContext, COMPONENT, isScalable, namespaceFor } from './model/spec';
import { CollectorAccess } from './objects/access';
import { discoverCollector, metricsEndpointOf } from './objects/discovery';
import { CollectorResource } from './objects/resource';
import { CollectorServices } from './objects/services';
import { CollectorSource } from './objects/source';
import { PlainWorkload } from './objects/workload';
import { otelRules } from './rules';
import { emitAutoscaler } from '../autoscaling/autoscaler';
import { Autoscaling, ScaleTarget } from '../autoscaling/autoscaling';
import { autoscalingRules } from '../autoscaling/rules';
import { validateProps } from '../cluster/props';
import { refuse } from '../document/error';
import { operatorNames } from '../kube/otel-operator';
import { checkAtSynthesis } from '../synthesis/validation';
import { emitCriticalQuota } from '../workload/admission';
import { admitScraper } from '../workload/discovery';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../workload/scrape';

/** How what was read from a file reaches the constructor, whose signature is public. */
const FILE = Symbol('file');
type PropsOrFile = OtelCollectorProps & { readonly [FILE]?: (collector: Construct) => CollectorSource };

/**
 * An OpenTelemetry collector, run by the operator or as a plain workload.
 *
 * Its config is your own, or built in code, or both. Its ports, mounts, variables and rights follow from that config.
 */
export class OtelCollector extends Construct implements IOtelCollector, IScrapeTarget {
  /**
   * Reads a bare collector config, or an `OpenTelemetryCollector` of either version with the objects beside it.
   * What a cluster added is dropped, old API versions are converted and a missing image is pinned; nothing else changes.
   */
  public static fromFile(scope: Construct, id: string, path: string, options: OtelCollectorFileOptions = {}): OtelCollector {
    const file = readCollectorFile(scope, id, path, options);
    const props: PropsOrFile = { [FILE]: collector => sourceFromFile(collector, file) };
    return new OtelCollector(scope, id, props);
  }

  /**
   * Reads a values file of the Helm chart `opentelemetry-collector`, for a collector that runs without the operator.
   * The release's Service, account and rights keep their names. A value that cannot be carried over is refused, with its line.
   */
  public static fromHelmValues(scope: Construct, id: string, path: string, options: OtelCollectorHelmOptions = {}): OtelCollector {
    const props: PropsOrFile = { [FILE]: readHelmValues(scope, id, path, options) };
    return new OtelCollector(scope, id, props);
  }

  /** The collector's name, from which those of its workload and Services derive. */
  public readonly name: string;

  /** Its namespace. Unset only when neither its file nor the chart gives one. */
  public readonly namespace?: string;

  /** How it runs. */
  public readonly mode: CollectorMode;

  /** The `OpenTelemetryCollector`, or without the operator the Deployment, StatefulSet or DaemonSet. */
  public readonly resource: ApiObject;

  /** Its HorizontalPodAutoscaler, if it has one. */
  public readonly autoscaler?: ApiObject;

  /** The ConfigMap with its config, without the operator. */
  public readonly configMap?: ApiObject;

  /** Its PodDisruptionBudget, for a Deployment or a StatefulSet without the operator. */
  public readonly disruptionBudget?: ApiObject;

  /** Its ServiceAccount, unless it uses an existing one, is a sidecar or came from `fromFile`. */
  public readonly serviceAccount?: ApiObject;

  /** The name of the ServiceAccount that its pods run as. Unset for a sidecar, which has its application's. */
  public readonly serviceAccountName?: string;

  /** The Service named by `aliasServiceName`, or that of its Helm release. */
  public readonly aliasService?: ApiObject;

  /** How Prometheus finds the collector's own metrics. */
  public readonly discovery: ScrapeDiscovery;

  /** The other objects of its file, in the file's order, or those of its Helm release. */
  public readonly otherObjects: ApiObject[];

  /** Whether an autoscaler decides the number of its replicas. */
  public hasAutoscaler: boolean;

  private readonly source: CollectorSource;
  private readonly model: CollectorModel;
  private readonly access: CollectorAccess;
  private readonly services: CollectorServices;
  private readonly customResource?: CollectorResource;
  private readonly metricsPort?: ServedPort;

  public constructor(scope: Construct, id: string, props: OtelCollectorProps = {}) {
    super(scope, id);
    const source = (props as PropsOrFile | null)?.[FILE]?.(this) ?? sourceFromProps(this, validateProps(this, 'OtelCollectorProps', props));
    const { context, apiVersion } = source.spec;
    this.source = source;
    this.name = context.name;
    this.namespace = context.namespace;
    this.mode = context.mode;
    this.model = new CollectorModel(source.spec);
    // The draft alone would miss a preset whose pipeline is added later.
    const parts = source.fragments?.map(fragment => this.model.add(fragment)) ?? [];
    const draft = this.model.resolve(false);
    this.metricsPort = monitoringPort(draft.ports);

    // In the order in which they should be applied. A file's Namespace and rights come before its collector.
    const others = new Map(source.others?.map(object => [object, passThrough(this, object)]));
    this.otherObjects = [...others.values()];
    this.access = new CollectorAccess(this, source, this.model);
    this.serviceAccount = source.serviceAccount ? others.get(source.serviceAccount) : this.access.serviceAccount;
    this.serviceAccountName = this.access.serviceAccountName;
    for (const part of [draft, ...parts]) this.access.provideFor(part);
    this.discovery = source.monitor ? { monitor: others.get(source.monitor) } : discoverCollector(this, source, this.metricsPort);
    if (this.discovery.podAnnotations) this.model.annotatePods(this.discovery.podAnnotations);
    if (!context.imported) emitCriticalQuota(this, source.identity, COMPONENT, source.spec.resource.priorityClassName);
    if (context.operator) {
      this.customResource = new CollectorResource(this, 'Resource', apiVersion, source.metadata, () => this.model.resolve(true).resource);
      this.resource = this.customResource.object;
    } else {
      const workload = new PlainWorkload(this, source, this.model);
      this.resource = workload.object;
      this.configMap = workload.configMap;
      this.disruptionBudget = workload.disruptionBudget;
    }
    this.services = new CollectorServices(this, source.identity, this.model);
    for (const part of [draft, ...parts]) this.provideFor(part);
    if (source.aliasServiceName !== undefined) this.services.addAlias(source.aliasServiceName);
    this.aliasService = source.aliasService ? others.get(source.aliasService) : this.services.get('AliasService');
    this.autoscaler = source.autoscaler ? others.get(source.autoscaler) : source.autoscaling && this.addAutoscaler(source.autoscaling);
    this.hasAutoscaler = this.autoscaler !== undefined;

    checkAtSynthesis(this, [...otelRules, ...autoscalingRules]);
    this.access.reportUnusedPullSecrets(this.resource);
  }

  /** What a HorizontalPodAutoscaler or KEDA must scale: under the operator the custom resource, never its workload. */
  public get scaleTarget(): ScaleTarget {
    if (!isScalable(this.mode)) {
      refuse(this.context.at, `is a ${this.mode}, which has no replicas`, 'use CollectorMode.DEPLOYMENT or STATEFUL_SET');
    }
    const { apiVersion, kind, name } = this.resource;
    return { apiVersion, kind, name };
  }

  /** The name at which pods reach it. For a DaemonSet that leads to the same node's pod, and for a sidecar it is `localhost`. */
  public get host(): string {
    return this._addresses.host;
  }

  /** The name that resolves to each of its pods, for clients that balance their own load. */
  public get headlessHost(): string {
    return this._addresses.headlessHost;
  }

  /** `host:port` for OTLP over gRPC. Read it once the receiver is in a pipeline. */
  public get otlpGrpcEndpoint(): string {
    return `${this.host}:${this._addresses.otlp('grpc').port}`;
  }

  /** The URL for OTLP over HTTP, without a signal's path. Read it once the receiver is in a pipeline. */
  public get otlpHttpEndpoint(): string {
    const { port, tls } = this._addresses.otlp('http');
    return `${tls ? 'https' : 'http'}://${this.host}:${port}`;
  }

  /** The labels that select its pods. */
  public get podSelector(): Record<string, string> {
    return podSelectorOf(this.context);
  }

  /** Where its pods serve the collector's own metrics. */
  public get metricsEndpoint(): MetricsEndpoint {
    return metricsEndpointOf(this.context, this.metricsPort);
  }

  /** The Service for its receivers, without the operator and once it has a port. */
  public get service(): ApiObject | undefined {
    return this.services.get('Service');
  }

  /** The headless twin of `service`. */
  public get headlessService(): ApiObject | undefined {
    return this.services.get('HeadlessService');
  }

  /** The Service for its own metrics, without the operator. */
  public get monitoringService(): ApiObject | undefined {
    return this.services.get('MonitoringService');
  }

  /** The Service for its extensions, without the operator and once one of them has a port. */
  public get extensionService(): ApiObject | undefined {
    return this.services.get('ExtensionService');
  }

  /** The roles that its config needs so far, and those of its target allocator. */
  public get roles(): ApiObject[] {
    return this.access.boundRoles.map(({ role }) => role);
  }

  /** The bindings of `roles`, in the same order. */
  public get roleBindings(): ApiObject[] {
    return this.access.boundRoles.map(({ binding }) => binding);
  }

  /** The target allocator's ServiceAccount, once it has one. */
  public get targetAllocatorServiceAccount(): ApiObject | undefined {
    return this.access.allocatorServiceAccount;
  }

  /** On OpenShift, what lets its pods use the node's files or ports, once they do. */
  public get securityContextConstraints(): ApiObject | undefined {
    return this.access.securityContextConstraints;
  }

  /**
   * `host:port` for any port of its Service.
   *
   * @param portName such as `otlp-grpc`, `zipkin` or `jaeger-grpc`
   */
  public endpoint(portName: string): string {
    return `${this.host}:${this._addresses.port(portName)}`;
  }

  /** Like `endpoint`, on `headlessHost`. */
  public headlessEndpoint(portName: string): string {
    return `${this.headlessHost}:${this._addresses.port(portName)}`;
  }

  /**
   * Adds a pipeline, and defines its components. One that is already defined in the same way is shared.
   *
   * @param id `traces`, `metrics` or `logs`, with an optional `/name`
   */
  public addPipeline(id: string, pipeline: CollectorPipeline): void {
    this.addProps({ pipelines: { [id]: pipeline ?? {} } });
  }

  /** Adds a receiver to pipelines from `config` or from code. Name none if `config` lists it already. */
  public addReceiver(receiver: CollectorReceiver, ...pipelines: string[]): void {
    validateProps(this, 'CollectorAdditions', { receivers: [receiver], pipelines });
    this.add(() => ({ members: [{ origin: 'addReceiver()', role: 'receivers', factory: receiver._factory, pipelines }] }));
  }

  /** Adds a processor to the end of pipelines, or a memory limiter to their start. Name none if `config` lists it already. */
  public addProcessor(processor: CollectorProcessor, ...pipelines: string[]): void {
    validateProps(this, 'CollectorAdditions', { processors: [processor], pipelines });
    this.add(() => ({ members: [{ origin: 'addProcessor()', role: 'processors', factory: processor._factory, pipelines }] }));
  }

  /** Adds an exporter to pipelines from `config` or from code. Name none if `config` lists it already. */
  public addExporter(exporter: CollectorExporter, ...pipelines: string[]): void {
    validateProps(this, 'CollectorAdditions', { exporters: [exporter], pipelines });
    this.add(() => ({ members: [{ origin: 'addExporter()', role: 'exporters', factory: exporter._factory, pipelines }] }));
  }

  /** Leads the data of some pipelines through a connector into others. */
  public addConnector(connector: CollectorConnector, sources: string[], destinations: string[]): void {
    const valid = validateProps(this, 'CollectorAdditions', { connectors: [connector], sources, destinations });
    const member = { origin: 'addConnector()', factory: connector.asExporter._factory };
    this.add(() => ({
      members: [
        { ...member, role: 'exporters', pipelines: valid.sources ?? [] },
        { ...member, role: 'receivers', pipelines: valid.destinations ?? [] },
      ],
    }));
  }

  /** Defines an extension and starts it. */
  public addExtension(extension: CollectorExtension): void {
    this.addProps({ extensions: [extension] });
  }

  /** Collects a kind of Kubernetes telemetry. */
  public addPreset(preset: CollectorPreset): void {
    this.addProps({ presets: [preset] });
  }

  /**
   * Collects a target's metrics, exactly once for each of its pods. A DaemonSet scrapes those on its own node,
   * and the replicas of a StatefulSet share them out through the target allocator.
   */
  public scrape(target: IScrapeTarget, options: CollectorScrapeOptions = {}): void {
    const scrapes = [scrapeJobFor(this, target, options)];
    this.add(() => ({ scrapes }));
    admitScraper(target, namespaceFor(this.context, 'scraping'), this.podSelector);
  }

  // Each release of cdk8s-plus has classes of its own, which TypeScript tells apart. `any` lets a collector stand in for all.
  /* eslint-disable @typescript-eslint/no-explicit-any */

  /** For cdk8s-plus, whose roles can `bind` to a collector. */
  public toSubjectConfiguration(): SubjectConfiguration {
    const name = this.serviceAccountName
      ?? refuse(this.context.at, 'is a sidecar, which runs as its application', 'bind the role to that, or set serviceAccountName');
    return { kind: 'ServiceAccount', apiGroup: '', name, namespace: namespaceFor(this.context, 'a binding') };
  }

  /** For cdk8s-plus, whose workloads can `connections.allowTo` a collector. */
  public toNetworkPolicyPeerConfig(): any {
    return { podSelector: this.toPodSelectorConfig() as unknown };
  }

  /** For cdk8s-plus. */
  public toPodSelector(): any {
    return this;
  }

  /** For cdk8s-plus, whose network policies can select a collector's pods. */
  public toPodSelectorConfig(): any {
    const labelSelector = { isEmpty: (): boolean => false, _toKube: (): object => ({ matchLabels: this.podSelector }) };
    return { labelSelector, namespaces: { names: [namespaceFor(this.context, 'a network policy')] } };
  }

  /** For cdk8s-plus, whose HorizontalPodAutoscaler can have a collector as its `target`. */
  public toScalingTarget(): any {
    const { requests, limits } = this.model.spec.resource.resources ?? {};
    const [cpu, memory] = ['cpu', 'memory'].map(name => ({ request: requests?.[name], limit: limits?.[name] }));
    return { ...this.scaleTarget, containers: [{ name: this.context.container, resources: { cpu, memory } }] };
  }

  /* eslint-enable @typescript-eslint/no-explicit-any */

  /** For cdk8s-plus. It has the effect of `externalScaling`. */
  public markHasAutoscaler(): void {
    const { kind } = this.scaleTarget;
    if (this.source.scaledBy) {
      refuse(this.context.at, `is given an autoscaler, but ${this.source.scaledBy} already decides the replicas of its ${kind}`,
        'remove one of them');
    }
    this.model.autoscale();
    this.hasAutoscaler = true;
    this.provideFor(this.model.resolve(false));
  }

  /** @internal */
  public get _addresses(): Addresses {
    return new Addresses(this.context, () => this.model.resolve(false).ports);
  }

  private get context(): CollectorContext {
    return this.model.spec.context;
  }

  private addProps(props: OtelCollectorProps): void {
    for (const fragment of fragmentsIn(this, validateProps(this, 'OtelCollectorProps', props))) this.add(fragment);
  }

  private add(fragment: FragmentFactory): void {
    this.provideFor(this.model.add(fragment));
  }

  /** Objects cannot be added while a chart is rendered, so each call makes those that its components need. */
  private provideFor(resolved: ResolvedSpec): void {
    this.access.provideFor(resolved);
    this.services.provideFor(resolved);
    this.customResource?.keepNulls(resolved.resource.config);
  }

  private addAutoscaler(autoscaling: Autoscaling): ApiObject {
    const { identity } = this.source;
    // The operator would take over an autoscaler with the name of its own, and later delete it.
    const name = this.context.operator ? identity.nameFor('autoscaler') : operatorNames(this.name).workload;
    const metadata = identity.metadata(COMPONENT, { name });
    return emitAutoscaler(this, 'Autoscaler', { metadata, target: this.scaleTarget, mainContainer: this.context.container, autoscaling });
  }
}
