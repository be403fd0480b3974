import { ApiObject, ApiObjectMetadata, ApiObjectProps, Chart, JsonPatch } from 'cdk8s';
import { Construct } from 'constructs';
import { configIn, readWholeConfig } from './config';
import { changed, COLLECTOR_KIND, currentManifests, checkWritable, idOf, isCollector, scales } from './manifest-file';
import { checkFormat } from '../../cluster/foreign-props';
import { Identity } from '../../cluster/identity';
import { chooseImage, STOCK_IMAGES } from '../../cluster/images';
import { emitRaw } from '../../cluster/objects';
import { propsOf, validateProps } from '../../cluster/props';
import { clusterOf } from '../../cluster/settings';
import { InputError, refuse } from '../../document/error';
import { unlisted, without } from '../../document/manifests';
import { readText } from '../../document/text';
import { parseYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { Annotation } from '../../kube/keys';
import { Manifest } from '../../kube/manifest';
import { isServiceName, kebabCase } from '../../kube/names';
import { OPERATOR_CONTAINER } from '../../kube/otel-operator';
import { imageVersionOf, limitOf } from '../../kube/pods';
import { listed, show, suggest } from '../../kube/wording';
import { OtelCollectorFileOptions } from '../collector-props';
import { allocatorSpec, collectorImage } from '../containers';
import { CollectorApiVersion, CollectorMode } from '../model/enums';
import { componentsInUse } from '../model/facts/components';
import { componentKey } from '../model/fragment';
import { merged, Settings } from '../model/settings';
import { APPLICATION, COMPONENT, ResourceSpec, isScalable } from '../model/spec';
import { CollectorResource, pointersToNulls } from '../objects/resource';
import { CollectorSource } from '../objects/source';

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
export function readCollectorFile(scope: Construct, id: string, file: string, given: OtelCollectorFileOptions): CollectorFile {
  const path = [scope.node.path, id].join('/');
  const options = validateProps(path, 'OtelCollectorFileOptions', given);
  const at = propsOf(path, options);
  const { namespace } = Chart.of(scope);
  if (namespace !== undefined) checkFormat(namespace, 'namespace', at.get('namespace'));

  const text = readText(file);
  const documents = unlisted(parseYaml(text, { file, dialect: 'kubernetes' }));
  const holdsObjects = documents.some(document => ['apiVersion', 'kind', 'metadata', 'spec'].some(key => document.get(key).declared));
  const objects = holdsObjects ? currentManifests(documents) : [collectorAround(configIn(file, text), id, at.get('name'))];
  const chosen = choose(objects.filter(isCollector), file, holdsObjects ? options.name : undefined);
  const others = objects
    .filter(object => object !== chosen)
    .map(object => (isCollector(object) ? withImages(scope, object, {}, at) : object));
  const autoscaler = others.find(object => object.knownKind === 'HorizontalPodAutoscaler' && scales(object, chosen));
  return { collector: withImages(scope, chosen, options, at), autoscaler, others, bare: !holdsObjects };
}

export function sourceFromFile(owner: Construct, { collector, others, autoscaler, bare }: CollectorFile): CollectorSource {
  const { spec, name, namespace } = collector;
  const identity = new Identity(owner, { application: APPLICATION, metadata: { name, namespace }, anyObjectName: true });
  const mode = spec.get('mode').text as CollectorMode | undefined ?? CollectorMode.DEPLOYMENT;
  const scalers = [spec.get('autoscaler'), ...others.filter(object => scales(object, collector)).map(scaler => scaler.spec)];
  const maxima = scalers.filter(({ exists }) => exists).map(scaler => scaler.get('maxReplicas').number ?? Infinity);
  const context = {
    at: propsOf(owner, {}),
    name,
    namespace: identity.declaredNamespace,
    selector: identity.selector(COMPONENT),
    container: OPERATOR_CONTAINER,
    mode,
    operator: true,
    version: imageVersionOf(collector, spec.get('image').text),
    openShift: clusterOf(owner).openShift,
    replicated: isScalable(mode) && Math.max(spec.get('replicas').number ?? 1, ...maxima) > 1,
    allocated: spec.get('targetAllocator', 'enabled').boolean ?? false,
    hasMemoryLimit: limitOf(spec, 'memory') !== undefined,
    imported: true,
  };
  const resource = spec.value as ResourceSpec;
  return {
    spec: {
      context,
      apiVersion: CollectorApiVersion.V1BETA1,
      resource,
      allocator: allocatorSpec(owner, context, resource),
      importedComponents: new Set(componentsInUse(spec.get('config')).map(componentKey)),
      // Whoever wrote a resource has seen to its rights. Without a namespace, no binding could name the account.
      hasRights: !bare || context.namespace === undefined,
    },
    identity,
    metadata: metadataOf(collector),
    scaledBy: maxima.length > 0 ? 'its file' : undefined,
    others,
    autoscaler,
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
  const spec = { config: readWholeConfig(config) };
  checkWritable(config);
  const name = givenName.text ?? kebabCase(id);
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

/** The collector with a missing image pinned. */
function withImages(scope: Construct, collector: Manifest, options: OtelCollectorFileOptions, at: Field): Manifest {
  const { spec } = collector;
  const own = spec.get('image').text || undefined;
  if (own) checkFormat(own, 'image', spec.get('image'));
  const { image, annotations } = collectorImage(scope, { ...options, image: options.image ?? own }, at);
  // A release that the file states is that of the file's image.
  const stale = options.image !== undefined || !own ? [Annotation.IMAGE_VERSION] : [];
  const metadata = {
    ...metadataOf(collector),
    annotations: nonEmpty({ ...without(collector.get('metadata', 'annotations'), stale), ...annotations }),
  };
  return changed(collector, merged({ ...without(collector, []), metadata }, {
    spec: { image, targetAllocator: allocatorImage(scope, spec.get('targetAllocator')) },
  }));
}

/** Without a mirror the operator's own default stays, since it matches the operator's release. */
function allocatorImage(scope: Construct, allocator: Field): Settings | undefined {
  if (!allocator.get('enabled').boolean || clusterOf(scope).registryMirror === undefined) return undefined;
  return { image: chooseImage(scope, { image: allocator.get('image').text }, STOCK_IMAGES.otelTargetAllocator, allocator).image };
}
