import { ConfigReading, flagsOf, readContainerConfig, readEmbedded } from './config-sources';
import { LoneConfig } from './lone-config';
import { withNestedKeys } from './merged-config';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Environment, environmentOf } from '../../../checks/views/containers';
import { Field } from '../../../kube/field';
import { parseImage, versionInTag } from '../../../kube/image';
import { Annotation } from '../../../kube/keys';
import { Manifest } from '../../../kube/manifest';
import { OPERATOR_CONTAINER, operatorNames } from '../../../kube/otel-operator';
import { imageVersionOf, isNativeSidecar, podSpecOf, serviceAccountOf } from '../../../kube/pods';
import { Version } from '../../../kube/version';
import { COMPONENT_KINDS, Distribution } from '../../model/facts/component-table';
import { Component, componentsInUse, definedComponents, Pipeline, pipelinesOf } from '../../model/facts/components';
import { distributionOf } from '../../model/facts/distributions';
import { hasExpansion } from '../../model/facts/expansion';
import { Listener, listenersOf } from '../../model/facts/listeners';
import { PROFILES_GATE } from '../../model/facts/signals';

/** An OpenTelemetryCollector, or a container of a plain workload that runs a collector. */
export interface Collector {
  readonly object: Manifest;

  /** Whether the operator runs it. */
  readonly managed: boolean;

  /** `deployment`, `statefulset`, `daemonset` or `sidecar`; for other workloads, their kind in lower case. */
  readonly mode: string;

  /** What has its `image`, `env`, `resources` and `volumeMounts`: the container, or the custom resource's `spec`. */
  readonly container: Field;
  readonly containerName: string;

  /** What has its `volumes` and `hostNetwork`: the pod's spec, or the custom resource's. */
  readonly pod: Field;

  /** The containers that run beside it. */
  readonly neighbours: readonly Field[];
  readonly serviceAccount: string;
  readonly environment: Environment;
  readonly featureGates: readonly string[];

  /** Unset for a custom image, and where the operator chooses the image. */
  readonly distribution?: Distribution;
  readonly version?: Version;
  readonly reading: ConfigReading;
}

/** A collector whose whole config the manifests show. */
export interface ConfiguredCollector extends Collector {
  readonly config: Field;

  /** Whether the schema of the custom resource has already judged the config's outline. */
  readonly typed: boolean;
  readonly defined: readonly Component[];
  readonly used: readonly Component[];

  /** Every single value in the settings of the components in use. */
  readonly settings: readonly Field[];
  readonly pipelines: readonly Pipeline[];
  readonly listeners: readonly Listener[];
}

/** Ties a collector to a TargetAllocator of that name. */
export const ALLOCATOR_LABEL = 'opentelemetry.io/target-allocator';

const COLLECTOR_NAME = /otelcol|(opentelemetry|otel)-collector/;

/** Vendors number their builds in their own way; only tags from here on are taken for upstream's. */
const OLDEST_BORROWED_VERSION = '0.70.0';

export function collectorsIn(manifests: ManifestSet): readonly Collector[] {
  return manifests.view(readCollectors);
}

/** The OpenTelemetryCollectors. */
export function managedIn(manifests: ManifestSet): Collector[] {
  return collectorsIn(manifests).filter(({ managed }) => managed);
}

export function configuredIn(manifests: ManifestSet): readonly ConfiguredCollector[] {
  return manifests.view(readConfigured);
}

export function isConfigured(collector: Collector): collector is ConfiguredCollector {
  return 'config' in collector;
}

export function isV1alpha1({ apiVersion }: Manifest): boolean {
  return apiVersion.endsWith('/v1alpha1');
}

/** Whether the operator runs a target allocator as part of a collector. */
export function hasAllocator({ managed, object }: Collector): boolean {
  return managed && object.spec.get('targetAllocator', 'enabled').boolean === true;
}

/** Whether a target allocator gives a receiver its jobs, or is meant to. */
export function isAllocated(collector: ConfiguredCollector, { canonical, id, body }: Component): boolean {
  const { managed, object, config } = collector;
  if (body.get('target_allocator').exists) return true;
  // Without a receiver of the exact id, the allocator's need for one is the finding.
  const isMeant = id === 'prometheus' || (canonical === 'prometheus' && !config.get('receivers', 'prometheus').declared);
  return managed && isMeant && (hasAllocator(collector) || object.get('metadata', 'labels', ALLOCATOR_LABEL).exists);
}

/** The operator, if the manifests deploy it. */
export function operatorContainer(manifests: ManifestSet): Field | undefined {
  return manifests.ofKind('Deployment')
    .flatMap(deployment => podSpecOf(deployment).get('containers').items())
    .find(container => parseImage(container.get('image').text)?.name === 'opentelemetry-operator');
}

export function operatorVersionIn(manifests: ManifestSet): Version | undefined {
  const image = parseImage(manifests.view(operatorContainer)?.get('image').text);
  return image && versionInTag(image);
}

/** Whether an object is one that the operator made, as an export from a cluster holds it. */
export function isOperatorMade(object: Manifest): boolean {
  return object.get('metadata', 'ownerReferences').items().some(owner => owner.get('kind').text === 'OpenTelemetryCollector');
}

function readCollectors(manifests: ManifestSet): Collector[] {
  if (manifests instanceof LoneConfig) return [withConfig(loneCollector(manifests))];
  return [
    ...manifests.ofKind('OpenTelemetryCollector').map(object => managedCollector(manifests, object)),
    ...manifests.workloads().filter(workload => !isOperatorMade(workload)).flatMap(workload => plainCollectors(manifests, workload)),
  ].map(withConfig);
}

function readConfigured(manifests: ManifestSet): ConfiguredCollector[] {
  return collectorsIn(manifests).filter(isConfigured);
}

function managedCollector(manifests: ManifestSet, object: Manifest): Collector {
  const { spec } = object;
  const config = spec.get('config');
  const isText = isV1alpha1(object);
  // A config of the wrong type is the schema's finding.
  const fits = isText ? config.text !== undefined : config.isMap;
  return {
    managed: true,
    mode: spec.get('mode').text || 'deployment',
    containerName: OPERATOR_CONTAINER,
    pod: spec,
    neighbours: [...spec.get('additionalContainers').items(), ...spec.get('initContainers').items().filter(isNativeSidecar)],
    serviceAccount: spec.get('serviceAccount').text || operatorNames(object.name).workload,
    featureGates: gatesIn([spec.get('args', 'feature-gates').text ?? '']),
    reading: fits && isText ? readEmbedded(config) : { config: fits ? config : undefined },
    ...programOf(manifests, object, spec),
  };
}

/** Its pod may have any variable and any feature gate. */
function loneCollector(lone: LoneConfig): Collector {
  const { object, image, reading } = lone.props;
  const container = object.embed({ image, envFrom: [{}] });
  const unknown = { mode: '', containerName: '', serviceAccount: '', neighbours: [], featureGates: [PROFILES_GATE] };
  return { managed: false, pod: container, reading, ...unknown, ...programOf(lone, object, container) };
}

function plainCollectors(manifests: ManifestSet, object: Manifest): Collector[] {
  const pod = podSpecOf(object);
  const running = [...pod.get('containers').items(), ...pod.get('initContainers').items().filter(isNativeSidecar)];
  return running.flatMap((container, index) => {
    const named = isNamedCollector(container);
    if (!named && flagsOf(container, 'config').length === 0) return [];
    const reading = readContainerConfig(manifests, container, pod.get('volumes'));
    const service = reading.config?.get('service');
    if (!named && !(service?.get('pipelines').isMap && reading.config?.get('receivers').isMap)) return [];
    return [{
      managed: false,
      mode: index === 0 || object.kind === 'DaemonSet' ? object.kind.toLowerCase() : 'sidecar',
      containerName: container.get('name').text ?? '',
      pod,
      neighbours: running.filter(other => other !== container),
      serviceAccount: serviceAccountOf(pod),
      featureGates: gatesIn(flagsOf(container, 'feature-gates').map(({ value }) => value)),
      reading,
      ...programOf(manifests, object, container),
    }];
  });
}

function isNamedCollector(container: Field): boolean {
  const image = container.get('image').text ?? '';
  const program = container.get('command', 0).text ?? '';
  return [image, program].some(path => COLLECTOR_NAME.test(path.slice(path.lastIndexOf('/') + 1)));
}

type Program = Pick<Collector, 'object' | 'container' | 'environment' | 'distribution' | 'version'>;

function programOf(manifests: ManifestSet, object: Manifest, container: Field): Program {
  const image = container.get('image').text;
  const distribution = distributionOf(image);
  const version = imageVersionOf(object, image);
  const isUpstreams = distribution !== undefined || object.annotation(Annotation.IMAGE_VERSION).exists
    || (version?.major === 0 && version.atLeast(OLDEST_BORROWED_VERSION));
  return { object, container, environment: environmentOf(manifests, container), distribution, version: isUpstreams ? version : undefined };
}

function gatesIn(lists: readonly string[]): string[] {
  return lists.flatMap(list => list.split(',')).map(gate => gate.trim().replace(/^\+/, ''));
}

function withConfig(collector: Collector): Collector | ConfiguredCollector {
  const { reading, managed, version, environment, featureGates } = collector;
  const config = reading.config && withNestedKeys(reading.config);
  if (!config || !hasLiteralOutline(config) || featureGates.includes('confmap.enableMergeAppendOption')) return collector;
  const variable = (name: string, fallback?: string): string | undefined => environment.variables.has(name)
    ? environment.variables.get(name)?.value
    : environment.unknownSources.length === 0 ? fallback : undefined;
  const defined = definedComponents(config);
  const used = componentsInUse(config, defined);
  return {
    config,
    typed: managed && collector.container.get('config').isMap,
    defined,
    used,
    settings: used.flatMap(({ body }) => body.leaves()),
    pipelines: pipelinesOf(config),
    // Only the operator has a default address for an exporter; without it, the missing endpoint is the finding.
    listeners: listenersOf(config, { operator: managed, version, variable }, used)
      .filter(({ component, explicit }) => managed || explicit || component?.kind !== 'exporters'),
    ...collector,
  };
}

/** Whether the components and pipelines stand in the config itself, and not in a `${file:…}` or a variable. */
function hasLiteralOutline(config: Field): boolean {
  const service = config.get('service');
  const sections = COMPONENT_KINDS.map(kind => config.get(kind));
  const parts = [service, ...sections, ...service.get('pipelines').leaves(), ...service.get('extensions').leaves()];
  return !parts.some(({ value }) => hasExpansion(value));
}
