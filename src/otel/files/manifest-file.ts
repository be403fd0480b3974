import { autoscalerAsV2 } from './autoscaler-conversion';
import { embeddedConfig, specAsV1beta1 } from './collector-conversion';
import { readWholeConfig } from './config';
import { checkOneOf } from '../../cluster/foreign-props';
import { refusePlainSecret } from '../../cluster/secrets';
import { keepTextAsText } from '../../cluster/yaml-text';
import { refuse } from '../../document/error';
import { refuseLossy } from '../../document/lossless';
import { manifestAt, without, withoutServerFields } from '../../document/manifests';
import { validateManifest } from '../../document/schema';
import { validateDocument } from '../../document/validate';
import { Field } from '../../kube/field';
import { groupBy, isRecord, nonEmpty } from '../../kube/json';
import { groupOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { isDnsSubdomain } from '../../kube/names';
import { nearest, show } from '../../kube/wording';
import { CollectorApiVersion } from '../model/enums';
import { plainData, merged, nested, Settings } from '../model/settings';

export const COLLECTOR_KIND = 'OpenTelemetryCollector';

const OPERATOR_FINALIZER = 'opentelemetrycollector.opentelemetry.io/finalizer';

/** An object's metadata in a file, without what a cluster adds. */
export interface FileObjectMetadata {
  readonly name: string;

  /** @format namespace */
  readonly namespace?: string;

  /**
   * @keyFormat label-key
   * @format label-value
   */
  readonly labels?: Record<string, string>;

  /** @keyFormat label-key */
  readonly annotations?: Record<string, string>;
  readonly finalizers?: string[];
  readonly ownerReferences?: unknown[];
  readonly generateName?: string;
}

/** The objects of a file as their author would write them today: checked, at current versions, and without what a cluster adds. */
export function currentManifests(documents: readonly Field[]): Manifest[] {
  const read = documents.map(readObject);
  const givenCollectors = byName(read.filter(isCollector));
  const generated = new Set(read.filter(object => isOperatorsAutoscaler(object, givenCollectors)));
  const derived = derivedObjects(read);
  const objects = read.filter(object => !generated.has(object) && !derived.has(object)).map(withoutServerFields).map(withCheckedMetadata);
  for (const [, second] of groupBy(objects, idOf).values()) {
    if (second) {
      refuse(second.get('metadata', 'name'), `is ${show(second.name)}, like that of an earlier ${second.kind}`, 'remove or rename one');
    }
  }

  const converted = objects.map(object => {
    if (isCollector(object)) return collectorAsV1beta1(object);
    return object.knownKind === 'HorizontalPodAutoscaler' ? autoscalerAsV2(new Manifest(withoutNulls(object.value), object)) : object;
  });
  const collectors = byName(converted.filter(isCollector));
  const autoscalers = converted.filter(({ knownKind }) => knownKind === 'HorizontalPodAutoscaler');
  const scaled = new Set([
    ...autoscalers.map(autoscaler => targetOf(autoscaler, collectors)),
    // Without a minimum, the operator takes `replicas` for it.
    ...[...generated]
      .map(autoscaler => targetOf(autoscaler, collectors))
      .filter(collector => collector?.spec.get('autoscaler', 'minReplicas').exists),
  ]);
  return converted.map(object => {
    if (scaled.has(object)) return changed(object, { spec: without(object.spec, ['replicas']) });
    if (!autoscalers.includes(object) || !targetOf(object, collectors)) return object;
    return changed(object, merged(without(object, []), nested(['spec', 'scaleTargetRef', 'apiVersion'], CollectorApiVersion.V1BETA1)));
  });
}

export function isCollector({ knownKind }: Manifest): boolean {
  return knownKind === COLLECTOR_KIND;
}

/** Whether an HPA or a KEDA ScaledObject scales a collector. One without a namespace may be applied to any. */
export function scales(scaler: Manifest, collector: Manifest): boolean {
  const { kind, name } = scaler.spec.get('scaleTargetRef').textMap();
  const together = scaler.namespace === undefined || (collector.namespace ?? scaler.namespace) === scaler.namespace;
  return kind === COLLECTOR_KIND && name === collector.name && together;
}

/** What tells an object from all others in a file. It is also its construct id. */
export function idOf({ apiVersion, kind, knownKind, namespace, name }: Manifest): string {
  const qualified = knownKind ?? [kind, groupOf(apiVersion)].filter(part => part).join('.');
  return [qualified, namespace, name].filter(part => part).join(':');
}

/** An object with some of its top-level fields replaced. It keeps its lines in the file. */
export function changed(object: Manifest, fields: Settings): Manifest {
  return new Manifest({ ...without(object, []), ...fields }, object);
}

/** Refuses now, with its line, what could not be written at synthesis. */
export function checkWritable(document: Field): void {
  keepTextAsText(Field.of(plainData(document), document));
}

function readObject(document: Field): Manifest {
  const manifest = manifestAt(document, 'add it; beside Kubernetes objects, a file cannot hold a bare config');
  const { apiVersion, kind } = manifest;
  if (kind === COLLECTOR_KIND) checkOneOf(apiVersion, Object.values(CollectorApiVersion), document.get('apiVersion'));
  const meant = nearest(kind, [COLLECTOR_KIND, 'HorizontalPodAutoscaler']);
  const group = meant === COLLECTOR_KIND ? 'opentelemetry.io' : 'autoscaling';
  if (meant && meant !== kind && groupOf(apiVersion) === group) {
    refuse(document.get('kind'), `is ${show(kind)}, which does not exist`, `did you mean ${show(meant)}?`);
  }
  return manifest;
}

function withCheckedMetadata(object: Manifest): Manifest {
  refusePlainSecret(object);
  refuseLossy(object);
  checkWritable(object);
  const at = object.get('metadata');
  // An empty namespace is none.
  const given = at.get('namespace').text === '' ? at.embed(without(at, ['namespace'])) : at;
  const metadata = validateDocument(given, 'FileObjectMetadata');
  if (isCollector(object) && !isDnsSubdomain(metadata.name)) {
    refuse(at.get('name'), `is ${show(metadata.name)}, which Kubernetes refuses`, 'use lower-case letters, digits and inner hyphens');
  }
  const finalizers = nonEmpty(metadata.finalizers?.filter(finalizer => finalizer !== OPERATOR_FINALIZER));
  return changed(object, { metadata: plainData(Field.of({ ...metadata, finalizers })) });
}

function collectorAsV1beta1(collector: Manifest): Manifest {
  const old = collector.apiVersion === CollectorApiVersion.V1ALPHA1.valueOf();
  const { spec } = collector;
  if (!spec.isMap) refuse(spec, spec.exists ? `is ${show(spec.value)}, but must be a map` : 'is missing', 'write one with a config');
  const given = spec.get('config');
  if (!old && given.text !== undefined) {
    refuse(
      given,
      'is text, but in v1beta1 it is a map',
      `remove the "|" after "config:", or set apiVersion to ${CollectorApiVersion.V1ALPHA1}`,
    );
  }
  const config = given.exists && (!old || given.text !== undefined) ? readWholeConfig(old ? embeddedConfig(given) : given) : undefined;
  // The API server drops a null field, and fills in `managementState`, before it validates.
  const pruned = changed(collector, { spec: { ...withoutNulls(spec.value) as Settings, ...old || !config ? {} : { config } } });
  validateManifest(changed(pruned, { spec: { managementState: 'managed', ...without(pruned.spec, []) } }));
  if (!old) return pruned;
  const converted = changed(pruned, {
    apiVersion: CollectorApiVersion.V1BETA1,
    spec: plainData(Field.of({ ...specAsV1beta1(pruned.spec), config })),
  });
  validateManifest(converted);
  return converted;
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null).map(([key, item]) => [key, withoutNulls(item)]));
}

/** An export holds the HPA that the operator made of `spec.autoscaler`. Deployed beside that field, the two would fight. */
function isOperatorsAutoscaler(object: Manifest, collectors: ReadonlyMap<string, Manifest[]>): boolean {
  if (object.knownKind !== 'HorizontalPodAutoscaler') return false;
  const owned = object.get('metadata', 'ownerReferences').items().some(owner => owner.get('kind').text === COLLECTOR_KIND);
  const spec = targetOf(object, collectors)?.spec;
  return owned && spec !== undefined && (spec.get('autoscaler').exists || spec.get('maxReplicas').exists);
}

/**
 * The exported objects that the operator made of the file's collectors, down to their pods. In git they would have two owners.
 * Autoscalers are judged by `isOperatorsAutoscaler`.
 */
function derivedObjects(objects: readonly Manifest[]): Set<Manifest> {
  const controllerOf = (object: Manifest): string | undefined =>
    object.get('metadata', 'ownerReferences').items().find(owner => owner.get('controller').boolean)?.get('uid').text;
  const byController = groupBy(objects.filter(({ knownKind }) => knownKind !== 'HorizontalPodAutoscaler'), controllerOf);
  const family = new Set(objects.filter(isCollector));
  // A set's loop also visits what is added during it.
  for (const owner of family) {
    const uid = owner.get('metadata', 'uid').text;
    if (uid) for (const child of byController.get(uid) ?? []) family.add(child);
  }
  return new Set([...family].filter(object => !isCollector(object)));
}

function byName(collectors: readonly Manifest[]): Map<string, Manifest[]> {
  return groupBy(collectors, ({ name }) => name);
}

function targetOf(autoscaler: Manifest, collectors: ReadonlyMap<string, Manifest[]>): Manifest | undefined {
  const candidates = collectors.get(autoscaler.spec.get('scaleTargetRef', 'name').text ?? '')?.filter(each => scales(autoscaler, each));
  return candidates?.find(({ namespace }) => namespace === autoscaler.namespace) ?? candidates?.[0];
}
