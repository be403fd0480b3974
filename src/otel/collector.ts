import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { CollectorAccess } from './objects/access';
import { Addresses } from './model/addresses';
import { allocatorSpec } from './allocator';
import { Additions, assemble, ResolvedSpec } from './model/resolve';
import { AllocatorSpec, CollectorSpec, COMPONENT, isScalable, CollectorContext } from './model/spec';
import { OtelCollectorFileOptions, OtelCollectorProps } from './collector-props';
import { expectInstance } from '../cluster/instance';
import { CollectorConnector } from './components/connector';
import { CollectorExporter } from './components/exporter';
import { CollectorExtension } from './components/extension';
import { CollectorPipeline, expectPipeline } from './components/pipeline';
import { CollectorProcessor } from './components/processor';
import { CollectorReceiver } from './components/receiver';
import { ComponentFactory } from './components/factory';
import { Membership } from './model/config-builder';
import { discoverCollector, withPodAnnotations } from './objects/discovery';
import { CollectorMode } from './model/enums';
import { PipelineRole } from './model/facts/components';
import { specFromFile, CollectorFile, passThrough, readCollectorFile } from './files/from-file';
import { specFromProps, ordersIn } from './from-props';
import { ConfigFragment } from './model/fragment';
import { CollectorPreset } from './components/preset';
import { CollectorResource } from './objects/resource';
import { otelRules } from './rules';
import { CollectorScrapeOptions, expectScrape } from './model/scraping';
import { CollectorServices } from './objects/services';
import { PlainWorkload } from './objects/workload';
import { emitAutoscaler } from '../autoscaling/autoscaler';
import { ScaleTarget } from '../autoscaling/autoscaling';
import { autoscalingRules } from '../autoscaling/rules';
import { propsOf } from '../cluster/props';
import { refuse } from '../document/error';
import { expectList, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { OPERATOR_CONTAINER, operatorNames } from '../kube/otel-operator';
import { checkAtSynthesis } from '../synthesis/validation';
import { IScrapeTarget, MetricsEndpoint, ScrapeDiscovery } from '../workload/scrape';

/** How `fromFile` hands what it read to the constructor, whose signature is public. */
const files = new WeakMap<OtelCollectorProps, CollectorFile>();

/**
 * An OpenTelemetry collector, run by the operator or as a plain workload.
 *
 * Its config is your own, or built in code, or both. Its ports, mounts, variables and rights follow from that config.
 */
export class OtelCollector extends Construct implements IScrapeTarget {
  /**
   * Reads a bare collector config, or an `OpenTelemetryCollector` of either version with the objects beside it.
   * What a cluster added is dropped, old API versions are converted and a missing image is pinned; nothing else changes.
   */
  public static fromFile(scope: Construct, id: string, path: string, options: OtelCollectorFileOptions = {}): OtelCollector {
    const props = {};
    files.set(props, readCollectorFile(scope, id, path, options));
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

  /** Its ServiceAccount, unless it uses an existing one, is a sidecar or came from a file. */
  public readonly serviceAccount?: ApiObject;

  /** The name of the ServiceAccount that its pods run as. Unset for a sidecar, which has its application's. */
  public readonly serviceAccountName?: string;

  /** How Prometheus finds the collector's own metrics. */
  public readonly discovery: ScrapeDiscovery;

  /** The other objects of its file, in the file's order. */
  public readonly otherObjects: ApiObject[];

  private readonly blueprint: CollectorSpec;
  private readonly access: CollectorAccess;
  private readonly services: CollectorServices;
  private readonly customResource?: CollectorResource;
  private additions: Additions = { orders: [], scrapes: [] };
  private draft: ResolvedSpec;
  private finished?: ResolvedSpec;

  public constructor(scope: Construct, id: string, props: OtelCollectorProps = {}) {
    super(scope, id);
    const file = files.get(props);
    const given = propsOf(this, props);
    this.blueprint = file ? specFromFile(this, file) : specFromProps(this, props);
    const { site, apiVersion, metadata } = this.blueprint;
    this.name = site.name;
    this.namespace = site.namespace;
    this.mode = site.mode;
    this.additions = { orders: ordersIn(given, site), scrapes: [] };
    this.draft = this.assemble(this.additions, false);

    // In the order in which they should be applied. A file's Namespace and rights come before its collector.
    const others = new Map(file?.others.map(object => [object, passThrough(this, object)]));
    this.otherObjects = [...others.values()];
    this.access = new CollectorAccess(this, this.blueprint, !file && !given.get('serviceAccountName').exists);
    this.serviceAccount = this.access.serviceAccount;
    this.serviceAccountName = this.access.serviceAccountName;
    this.access.update(this.draft, () => this.current());
    this.discovery = discoverCollector(this, this.blueprint, this.draft.ports);
    if (site.operator) {
      this.customResource = new CollectorResource(this, 'Resource', apiVersion, metadata, () => this.current().spec);
      this.resource = this.customResource.object;
    } else {
      const workload = new PlainWorkload(this, this.blueprint, () => this.current());
      this.resource = workload.object;
      this.configMap = workload.configMap;
      this.disruptionBudget = workload.disruptionBudget;
    }
    this.services = new CollectorServices(this, this.blueprint, () => this.current());
    this.update(this.additions);
    this.services.addAlias(given.get('aliasServiceName'));
    this.autoscaler = file?.autoscaler ? others.get(file.autoscaler) : this.addAutoscaler(given.get('autoscaling'));

    checkAtSynthesis(this, [...otelRules, ...autoscalingRules]);
    this.access.reportUnusedPullSecrets(this.resource);
  }

  /** What a HorizontalPodAutoscaler or KEDA must scale: under the operator the custom resource, never its workload. */
  public get scaleTarget(): ScaleTarget {
    if (!isScalable(this.mode)) {
      refuse(this.site.at, `is a ${this.mode}, which has no replicas`, 'use CollectorMode.DEPLOYMENT or STATEFUL_SET');
    }
    const { apiVersion, kind, name } = this.resource;
    return { apiVersion, kind, name };
  }

  /** The name at which pods reach it. For a DaemonSet that leads to the same node's pod, and for a sidecar it is `localhost`. */
  public get host(): string {
    return this._addresses().host;
  }

  /** The name that resolves to each of its pods, for clients that balance their own load. */
  public get headlessHost(): string {
    return this._addresses().headlessHost;
  }

  /** `host:port` for OTLP over gRPC. Read it once the receiver is in a pipeline. */
  public get otlpGrpcEndpoint(): string {
    return `${this.host}:${this._addresses().otlp('grpc').port}`;
  }

  /** The URL for OTLP over HTTP, without a signal's path. Read it once the receiver is in a pipeline. */
  public get otlpHttpEndpoint(): string {
    const { port, tls } = this._addresses().otlp('http');
    return `${tls ? 'https' : 'http'}://${this.host}:${port}`;
  }

  /** The labels that select its pods. */
  public get podSelector(): Record<string, string> {
    return this._addresses().podSelector;
  }

  /** Where its pods serve the collector's own metrics. */
  public get metricsEndpoint(): MetricsEndpoint {
    return this._addresses().metricsEndpoint;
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

  /** The Service named by `aliasServiceName`. */
  public get aliasService(): ApiObject | undefined {
    return this.services.get('AliasService');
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
    return `${this.host}:${this._addresses().port(portName)}`;
  }

  /** Like `endpoint`, on `headlessHost`. */
  public headlessEndpoint(portName: string): string {
    return `${this.headlessHost}:${this._addresses().port(portName)}`;
  }

  /**
   * Adds a pipeline, and defines its components. One that is already defined in the same way is shared.
   *
   * @param id `traces`, `metrics` or `logs`, with an optional `/name`
   */
  public addPipeline(id: string, pipeline: CollectorPipeline): void {
    this.order({ pipelines: [expectPipeline(id, propsOf(this, { [id]: pipeline }).get(id))] });
  }

  /** Adds a receiver to pipelines from `config` or from code. Name none if `config` lists it already. */
  public addReceiver(receiver: CollectorReceiver, ...pipelines: string[]): void {
    const { _factory } = expectInstance(this.argument('receiver', receiver), CollectorReceiver);
    this.order({ members: [this.member('addReceiver()', 'receivers', _factory, pipelines)] });
  }

  /** Adds a processor to the end of pipelines, or a memory limiter to their start. Name none if `config` lists it already. */
  public addProcessor(processor: CollectorProcessor, ...pipelines: string[]): void {
    const { _factory } = expectInstance(this.argument('processor', processor), CollectorProcessor);
    this.order({ members: [this.member('addProcessor()', 'processors', _factory, pipelines)] });
  }

  /** Adds an exporter to pipelines from `config` or from code. Name none if `config` lists it already. */
  public addExporter(exporter: CollectorExporter, ...pipelines: string[]): void {
    const { _factory } = expectInstance(this.argument('exporter', exporter), CollectorExporter);
    this.order({ members: [this.member('addExporter()', 'exporters', _factory, pipelines)] });
  }

  /** Leads the data of some pipelines through a connector into others. */
  public addConnector(connector: CollectorConnector, sources: string[], destinations: string[]): void {
    const { _factory } = expectInstance(this.argument('connector', connector), CollectorConnector).asExporter;
    const members = [
      this.member('addConnector()', 'exporters', _factory, sources),
      this.member('addConnector()', 'receivers', _factory, destinations),
    ];
    this.order({ members });
  }

  /** Defines an extension and starts it. */
  public addExtension(extension: CollectorExtension): void {
    this.order({ extensions: [expectInstance(this.argument('extension', extension), CollectorExtension)._factory] });
  }

  /** Collects a kind of Kubernetes telemetry. */
  public addPreset(preset: CollectorPreset): void {
    this.order(expectInstance(this.argument('preset', preset), CollectorPreset)._fragmentFor(this.site));
  }

  /**
   * Collects a target's metrics, exactly once for each of its pods. A DaemonSet scrapes those on its own node,
   * and the replicas of a StatefulSet share them out through the target allocator.
   */
  public scrape(target: IScrapeTarget, options: CollectorScrapeOptions = {}): void {
    this._scrapeAll([target], options);
  }

  /**
   * Assembles the config once for all of them.
   *
   * @internal
   */
  public _scrapeAll(targets: ReadonlyArray<Partial<IScrapeTarget> | undefined>, options: CollectorScrapeOptions = {}): void {
    const endpoints = targets.map(target => this.argument('metricsEndpoint', target?.metricsEndpoint));
    const scrapes = endpoints.map(endpoint => expectScrape(this.site, endpoint, propsOf(this, options)));
    this.update({ ...this.additions, scrapes: [...this.additions.scrapes, ...scrapes] });
  }

  /** @internal */
  public _addresses(): Addresses {
    return new Addresses(this.site, this.blueprint.identity, this.draft.ports);
  }

  private get site(): CollectorContext {
    return this.blueprint.site;
  }

  private argument(name: string, value: unknown): Field {
    return propsOf(this, { [name]: value }).get(name);
  }

  private member(origin: string, role: PipelineRole, factory: ComponentFactory, pipelines: string[]): Membership {
    const ids = expectList(this.argument('pipelines', pipelines))?.map(item => required(item, expectText, 'name a pipeline'));
    return { origin, role, factory, pipelines: ids ?? [] };
  }

  private order(orders: ConfigFragment): void {
    this.update({ ...this.additions, orders: [...this.additions.orders, orders] });
  }

  /** Objects cannot be added during synthesis, so each call makes those that the config has come to need. */
  private update(additions: Additions): void {
    const draft = additions === this.additions ? this.draft : this.assemble(additions, false);
    this.access.check(draft);
    this.additions = additions;
    this.draft = draft;
    this.finished = undefined;
    this.access.update(draft, () => this.current());
    this.services.update(draft);
    this.customResource?.keepNulls(draft.spec.config);
  }

  private current(): ResolvedSpec {
    return this.finished ??= withPodAnnotations(this.assemble(this.additions, true), this.discovery.podAnnotations);
  }

  private assemble(additions: Additions, final: boolean): ResolvedSpec {
    const allocator = (): AllocatorSpec => allocatorSpec(this, this.blueprint, this.site.at.get('targetAllocator'));
    return assemble(this.blueprint, additions, { final, allocator });
  }

  private addAutoscaler(autoscaling: Field): ApiObject | undefined {
    if (!autoscaling.exists) return undefined;
    const { identity } = this.blueprint;
    // The operator would take over an autoscaler with the name of its own, and later delete it.
    const name = this.site.operator ? identity.nameFor('autoscaler') : operatorNames(this.name).workload;
    const metadata = identity.metadata(COMPONENT, { name });
    return emitAutoscaler(this, 'Autoscaler', { metadata, target: this.scaleTarget, mainContainer: OPERATOR_CONTAINER, autoscaling });
  }
}
