import { ScaleTarget } from './autoscaling';
import { autoscalerResourceMetrics, ResourceMetric, triggerResourceMetrics } from './model/resource-metrics';
import { ManifestSet } from '../checks/engine/manifest-set';
import { Rule } from '../checks/engine/rule';
import { Field } from '../kube/field';
import { groupBy } from '../kube/json';
import { groupOf, knownKind } from '../kube/kinds';
import { Manifest } from '../kube/manifest';
import { parseQuantity } from '../kube/quantity';
import { Violation } from '../kube/violation';

const KEDA_DEFAULT_MAX_REPLICAS = 100;
export const DEFAULT_TOLERANCE = 0.1;

/** A HorizontalPodAutoscaler of any API version, or a KEDA ScaledObject. */
export interface Scaler {
  readonly object: Manifest;

  /** Its `spec.scaleTargetRef`. */
  readonly reference: Field;

  /** What that names, with KEDA's defaults. A missing part is empty. */
  readonly names: ScaleTarget;

  /** The object that it scales, if the manifests hold it. */
  readonly target?: Manifest;
  readonly minReplicas: number;

  /** Unset when a HorizontalPodAutoscaler lacks it. */
  readonly maxReplicas?: number;
  readonly minReplicasAt: Field;
  readonly maxReplicasAt: Field;
  readonly resourceMetrics: readonly ResourceMetric[];
  readonly behavior: Field;

  /** The share by which a metric must exceed its target before a replica is added. */
  readonly scaleUpTolerance: number;
}

/** Every scaler, in the order of the manifests. A HorizontalPodAutoscaler that KEDA runs for one of them does not count again. */
export function scalersIn(manifests: ManifestSet): readonly Scaler[] {
  return manifests.view(readScalers);
}

/** A rule's check that looks at every scaler. */
export function eachScaler(check: (scaler: Scaler, manifests: ManifestSet) => Iterable<Violation>): Rule['check'] {
  return manifests => scalersIn(manifests).flatMap(scaler => [...check(scaler, manifests)]);
}

/** The scalers of an object. */
export function scalersOf(manifests: ManifestSet, target: Manifest): readonly Scaler[] {
  return manifests.view(scalersByTarget).get(target) ?? [];
}

/** The scalers that name an object, which need not be in the manifests: a Deployment that an operator makes, for example. */
export function scalersNaming(manifests: ManifestSet, kind: string, namespace: string | undefined, name: string): Scaler[] {
  return lookUp(manifests.view(scalersByName), kind, namespace, name);
}

/** The VerticalPodAutoscalers that name an object. */
export function verticalsNaming(manifests: ManifestSet, kind: string, namespace: string | undefined, name: string): Manifest[] {
  return lookUp(manifests.view(verticalsByName), kind, namespace, name);
}

/** The object that a scaler in a namespace refers to, of whatever kind. */
export function findTarget(manifests: ManifestSet, namespace: string | undefined, target: ScaleTarget): Manifest | undefined {
  const { apiVersion, kind, name } = target;
  const known = knownKind(apiVersion, kind);
  if (known) return manifests.find(known, namespace, name);
  const index = manifests.view(otherKindsByName);
  const within = (scope: string): Manifest[] => index.get(`${groupOf(apiVersion)}/${kind}/${scope}/${name}`) ?? [];
  if (namespace !== undefined) return within(namespace)[0] ?? within('')[0];
  return within('')[0] ?? (within('*').length === 1 ? within('*')[0] : undefined);
}

/** `HorizontalPodAutoscaler "gateway"`. */
export function describeScaler({ object }: Scaler): string {
  return `${object.kind} ${JSON.stringify(object.name)}`;
}

function readScalers(manifests: ManifestSet): Scaler[] {
  const adopted = new Set(manifests.ofKind('ScaledObject').map(object => adoptedAutoscaler(manifests, object)));
  return manifests.all
    .filter(object => object.knownKind === 'ScaledObject' || object.knownKind === 'HorizontalPodAutoscaler')
    .filter(object => !adopted.has(object))
    .map(object => readScaler(manifests, object));
}

/** KEDA's own autoscaler, as an export from a cluster holds it, or the one that it was told to take over. */
function adoptedAutoscaler(manifests: ManifestSet, scaledObject: Manifest): Manifest | undefined {
  const name = scaledObject.spec.get('advanced', 'horizontalPodAutoscalerConfig', 'name').text ?? `keda-hpa-${scaledObject.name}`;
  const autoscaler = manifests.find('HorizontalPodAutoscaler', scaledObject.namespace, name);
  const owned = autoscaler?.get('metadata', 'ownerReferences').named(scaledObject.name) !== undefined;
  const transferred = scaledObject.annotation('scaledobject.keda.sh/transfer-hpa-ownership').text === 'true';
  return owned || transferred ? autoscaler : undefined;
}

function readScaler(manifests: ManifestSet, object: Manifest): Scaler {
  const isKeda = object.kind === 'ScaledObject';
  const reference = object.spec.get('scaleTargetRef');
  const names = {
    apiVersion: reference.get('apiVersion').text || (isKeda ? 'apps/v1' : ''),
    kind: reference.get('kind').text || (isKeda ? 'Deployment' : ''),
    name: reference.get('name').text ?? '',
  };
  const minReplicasAt = object.spec.get(isKeda ? 'minReplicaCount' : 'minReplicas');
  const maxReplicasAt = object.spec.get(isKeda ? 'maxReplicaCount' : 'maxReplicas');
  const behavior = isKeda ? object.spec.get('advanced', 'horizontalPodAutoscalerConfig', 'behavior') : object.spec.get('behavior');
  return {
    object,
    reference,
    names,
    target: findTarget(manifests, object.namespace, names),
    minReplicas: minReplicasAt.number ?? (isKeda ? 0 : 1),
    maxReplicas: maxReplicasAt.number ?? (isKeda ? KEDA_DEFAULT_MAX_REPLICAS : undefined),
    minReplicasAt,
    maxReplicasAt,
    resourceMetrics: isKeda ? triggerResourceMetrics(object.spec.get('triggers')) : autoscalerResourceMetrics(object),
    behavior,
    scaleUpTolerance: parseQuantity(behavior.get('scaleUp', 'tolerance').value) ?? DEFAULT_TOLERANCE,
  };
}

function scalersByTarget(manifests: ManifestSet): Map<Manifest | undefined, Scaler[]> {
  return groupBy(scalersIn(manifests), scaler => scaler.target);
}

function scalersByName(manifests: ManifestSet): Map<string, Scaler[]> {
  return indexByNamespace(scalersIn(manifests), ({ object, names }) => [names.kind, object.namespace, names.name]);
}

function verticalsByName(manifests: ManifestSet): Map<string, Manifest[]> {
  return indexByNamespace(manifests.ofKind('VerticalPodAutoscaler'), ({ spec, namespace }) => {
    const { kind, name } = spec.get('targetRef').textMap();
    return [kind, namespace, name];
  });
}

function otherKindsByName(manifests: ManifestSet): Map<string, Manifest[]> {
  const others = manifests.all.filter(object => object.knownKind === undefined && object.name !== '');
  return indexByNamespace(others, ({ apiVersion, kind, namespace, name }) => [`${groupOf(apiVersion)}/${kind}`, namespace, name]);
}

/** Files each item under `kind/namespace/name`, and again with `*` for the namespace. */
function indexByNamespace<T>(items: readonly T[], partsOf: (item: T) => [string, string | undefined, string]): Map<string, T[]> {
  const keyOf = (item: T, anyNamespace: boolean): string => {
    const [kind, namespace = '', name] = partsOf(item);
    return `${kind}/${anyNamespace ? '*' : namespace}/${name}`;
  };
  return new Map([...groupBy(items, item => keyOf(item, false)), ...groupBy(items, item => keyOf(item, true))]);
}

function lookUp<T>(index: ReadonlyMap<string, T[]>, kind: string, namespace: string | undefined, name: string): T[] {
  return (namespace === undefined ? ['*'] : [namespace, '']).flatMap(each => index.get(`${kind}/${each}/${name}`) ?? []);
}
