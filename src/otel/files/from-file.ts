import { ApiObject, ApiObjectMetadata, ApiObjectProps, Chart, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { changed, COLLECTOR_KIND, currentManifests, expectWritable, idOf, isCollector, scales } from './manifest-file';
import { expectNamespace, Identity } from '../../cluster/identity';
import { chooseImage, expectImage, inMirror, STOCK_IMAGES } from '../../cluster/images';
import { emitRaw } from '../../cluster/objects';
import { propsOf } from '../../cluster/props';
import { clusterOf } from '../../cluster/settings';
import { InputError, refuse } from '../../document/error';
import { expectMap, expectText } from '../../document/expect';
import { unlisted, without } from '../../document/manifests';
import { readText } from '../../document/text';
import { parseYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { Annotation } from '../../kube/keys';
import { Manifest } from '../../kube/manifest';
import { isServiceName, kebabCase } from '../../kube/names';
import { imageVersionOf, limitOf } from '../../kube/pods';
import { listed, show, suggest } from '../../kube/wording';
import { APPLICATION, CollectorSpec, ResourceSpec, isScalable } from '../model/spec';
import { OtelCollectorFileOptions } from '../collector-props';
import { configIn, expectWholeConfig } from '../model/read-config';
import { merged, Settings } from '../model/settings';
import { CollectorApiVersion, CollectorMode } from '../model/enums';
import { collectorImage } from '../from-props';
import { CollectorResource, pointersToNulls } from '../objects/resource';

/** A file that has been read and checked in full. */
export interface CollectorFile {
  readonly collector: Manifest;

  /** The collector's HorizontalPodAutoscaler, which is also among `others`. */
  readonly autoscaler?: Manifest;
  readonly others: readonly Manifest[];

  /** Whether it holds only a config, and so has no place for the rights that this needs. */
  readonly bare: boolean;
}

/** Reads a bare config, or Kubernetes objects with a collector among them. It adds nothing to the scope. */
export function readCollectorFile(scope: Construct, id: string, file: string, options: OtelCollectorFileOptions): CollectorFile {
  const given = Field.of(options, { file: [scope.node.path, id].join('/'), lineOf: () => undefined });
  expectMap(given, ['name', 'image', 'version', 'distribution']);
  const { namespace } = Chart.of(scope);
  if (namespace !== undefined) expectNamespace(given.get('namespace'), namespace);

  const text = readText(file);
  const documents = unlisted(parseYaml(text, { file, dialect: 'kubernetes' }));
  const holdsObjects = documents.some(document => ['apiVersion', 'kind', 'metadata', 'spec'].some(key => document.get(key).declared));
  const objects = holdsObjects ? currentManifests(documents) : [collectorAround(configIn(file, text), id, given.get('name'))];
  const chosen = choose(objects.filter(isCollector), file, holdsObjects ? expectText(given.get('name')) : undefined);
  const others = objects
    .filter(object => object !== chosen)
    .map(object => (isCollector(object) ? withImages(scope, object, Field.of({})) : object));
  const autoscaler = others.find(object => object.knownKind === 'HorizontalPodAutoscaler' && scales(object, chosen));
  return { collector: withImages(scope, chosen, given), autoscaler, others, bare: !holdsObjects };
}

export function specFromFile(owner: Construct, { collector, others, bare }: CollectorFile): CollectorSpec {
  const { spec, name, namespace } = collector;
  const identity = new Identity(owner, { application: APPLICATION, metadata: { name, namespace }, anyObjectName: true });
  const mode = spec.get('mode').text as CollectorMode | undefined ?? CollectorMode.DEPLOYMENT;
  const scalers = [spec.get('autoscaler'), ...others.filter(object => scales(object, collector)).map(scaler => scaler.spec)];
  const maxima = scalers.filter(({ exists }) => exists).map(scaler => scaler.get('maxReplicas').number ?? Infinity);
  const site = {
    at: propsOf(owner, {}),
    name,
    namespace: identity.declaredNamespace,
    mode,
    operator: true,
    version: imageVersionOf(collector, spec.get('image').text),
    openShift: clusterOf(owner).openShift,
    replicated: isScalable(mode) && Math.max(spec.get('replicas').number ?? 1, ...maxima) > 1,
    allocated: spec.get('targetAllocator', 'enabled').boolean ?? false,
    hasMemoryLimit: limitOf(spec, 'memory') !== undefined,
    imported: true,
  };
  return {
    site,
    identity,
    apiVersion: CollectorApiVersion.V1BETA1,
    metadata: metadataOf(collector),
    spec: spec.value as ResourceSpec,
    // Whoever wrote a resource has seen to its rights. Without a namespace, no binding could name the account.
    hasRights: !bare || site.namespace === undefined,
  };
}

/** Adds one of a file's other objects. */
export function passThrough(scope: Construct, object: Manifest): ApiObject {
  if (!isCollector(object)) {
    const emitted = emitRaw(scope, idOf(object), object.value as ApiObjectProps);
    // In a kind that we do not know, a null may mean something, as it does in the values of a Helm release.
    if (!object.knownKind) for (const pointer of pointersToNulls(object.spec)) emitted.addJsonPatch(JsonPatch.add(pointer, null));
    return emitted;
  }
  const spec = object.spec.value as ResourceSpec;
  const resource = new CollectorResource(scope, idOf(object), CollectorApiVersion.V1BETA1, metadataOf(object), () => spec);
  resource.keepNulls(spec.config);
  return resource.object;
}

function metadataOf(object: Manifest): ApiObjectMetadata {
  return object.get('metadata').value as ApiObjectMetadata;
}

function collectorAround(config: Field, id: string, givenName: Field): Manifest {
  const spec = { config: expectWholeConfig(config) };
  expectWritable(config);
  const name = expectText(givenName) ?? kebabCase(id);
  if (!isServiceName(name)) {
    refuse(
      givenName,
      givenName.exists ? `is ${show(name)}, which Kubernetes refuses here` : `is missing, and the id ${show(id)} gives no valid name`,
      'set it to up to 63 lower-case letters, digits and inner hyphens, starting with a letter',
    );
  }
  return new Manifest({ apiVersion: CollectorApiVersion.V1BETA1, kind: COLLECTOR_KIND, metadata: { name }, spec });
}

function choose(collectors: readonly Manifest[], file: string, wanted: string | undefined): Manifest {
  if (collectors.length === 0) throw new InputError({ file }, `holds no ${COLLECTOR_KIND}`, 'name a file with one, or with a bare config');
  const qualified = ({ namespace, name }: Manifest): string => namespace === undefined ? name : `${namespace}/${name}`;
  const exact = collectors.filter(collector => qualified(collector) === wanted);
  const matching = exact.length > 0 ? exact : collectors.filter(({ name }) => wanted === undefined || name === wanted);
  if (matching.length === 1) return matching[0];
  if (wanted !== undefined && matching.length === 0) {
    throw new InputError(
      { file },
      `holds no collector named ${show(wanted)}`,
      suggest(wanted, new Set(collectors.map(({ name }) => name))),
    );
  }
  const namesDiffer = new Set(matching.map(({ name }) => name)).size === matching.length;
  const choices = listed(matching.map(collector => show(namesDiffer ? collector.name : qualified(collector))), 'or');
  return refuse(matching[1].get('metadata', 'name'), `is ${show(matching[1].name)}, so the file holds ${matching.length} collectors`,
    `set the option name to ${choices}; the others pass through`);
}

/** The collector with a missing image pinned, and with every image in the cluster's mirror. */
function withImages(scope: Construct, collector: Manifest, options: Field): Manifest {
  const { spec } = collector;
  expectImage(spec.get('image').text ? spec.get('image') : Field.of(undefined));
  const { image, annotations } = collectorImage(scope, options.embed({
    ...without(options, []),
    image: options.get('image').value ?? (spec.get('image').text || undefined),
  }));
  // A release that the file states is that of the file's image.
  const stale = options.get('image').exists || !spec.get('image').text ? [Annotation.IMAGE_VERSION] : [];
  const metadata = {
    ...metadataOf(collector),
    annotations: nonEmpty({ ...without(collector.get('metadata', 'annotations'), stale), ...annotations }),
  };
  return changed(collector, merged({ ...without(collector, []), metadata }, {
    spec: {
      image,
      additionalContainers: mirrored(scope, spec.get('additionalContainers')),
      initContainers: mirrored(scope, spec.get('initContainers')),
      targetAllocator: allocatorImage(scope, spec.get('targetAllocator')),
    },
  }));
}

function mirrored(scope: Construct, containers: Field): Settings[] | undefined {
  if (!containers.isList) return undefined;
  return containers.items().map(container => {
    const image = container.get('image').text;
    return { ...without(container, []), image: image && inMirror(scope, image) };
  });
}

/** Without a mirror the operator's own default stays, since it matches the operator's release. */
function allocatorImage(scope: Construct, allocator: Field): Settings | undefined {
  if (!allocator.get('enabled').boolean || clusterOf(scope).registryMirror === undefined) return undefined;
  return { image: chooseImage(scope, allocator, STOCK_IMAGES.otelTargetAllocator).image };
}
