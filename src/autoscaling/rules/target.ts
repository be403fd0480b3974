import { checkPathSegment } from './fields';
import { customScaleOf } from './scale-subresource';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupBy } from '../../kube/json';
import { apiVersionOf, groupOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';
import { nearest, show } from '../../kube/wording';
import { ScaleTarget } from '../autoscaling';
import { eachScaler, Scaler } from '../scalers';

/** The kinds that we know to scale, with their API versions. */
const SCALABLE: ReadonlyMap<string, string> = new Map([
  ['Deployment', apiVersionOf('Deployment')],
  ['StatefulSet', apiVersionOf('StatefulSet')],
  ['ReplicaSet', apiVersionOf('ReplicaSet')],
  ['ReplicationController', 'v1'],
  ['OpenTelemetryCollector', apiVersionOf('OpenTelemetryCollector')],
]);

/** Bounds the search for a likely name, which would otherwise take quadratic time. */
const MOST_CANDIDATES = 100;

export const invalidTargetReference: Rule = {
  id: 'hpa-invalid-target-reference',
  severity: Severity.ERROR,
  why: 'The API server refuses an autoscaler that does not name the kind and the name of its target.',
  check: eachScaler(checkReference),
};

export const targetApiVersion: Rule = {
  id: 'hpa-target-api-version',
  severity: Severity.ERROR,
  why: 'The controller looks its target up by API group and kind, and never scales when the group is missing or wrong. '
    + 'From Kubernetes 1.34 the API server refuses a missing one.',
  check: eachScaler(checkApiVersion),
};

export const unscalableTarget: Rule = {
  id: 'hpa-unscalable-target',
  severity: Severity.ERROR,
  why: 'An autoscaler works through its target\'s scale subresource, and fails with FailedGetScale or InvalidSelector without a full one.',
  check: eachScaler(checkScalable),
};

export const absentTarget: Rule = {
  id: 'hpa-absent-target',
  severity: Severity.WARNING,
  why: 'An autoscaler whose target is not in its own namespace scales nothing.',
  check: eachScaler(function* (scaler, manifests) {
    const { object, reference, target, names: { kind, name } } = scaler;
    if (target || collectorBehind(manifests, object.namespace, scaler.names)) return;
    if ([...checkReference(scaler), ...checkApiVersion(scaler), ...checkScalable(scaler, manifests)].length > 0) return;
    const place = object.namespace === undefined ? '' : ` in the namespace ${show(object.namespace)}`;
    yield {
      at: reference.get('name'),
      absent: { kind, name },
      message: `is ${show(name)}, but the manifests hold no ${kind} of that name${place}`,
      fix: likelyTarget(manifests, object, kind, name) ?? 'correct the name, or add the target',
    };
  }),
};

function* checkReference({ object, reference }: Scaler): Generator<Violation> {
  if (!reference.exists) {
    yield { at: reference, message: 'is missing', fix: 'give the apiVersion, kind and name of what to scale' };
  } else if (reference.isMap) {
    if (object.kind !== 'ScaledObject') {
      yield* checkPathSegment(reference.get('kind'), 'give the kind of what to scale, such as Deployment');
    }
    yield* checkPathSegment(reference.get('name'), 'give the name of what to scale, which must be in the same namespace');
  }
}

function* checkApiVersion({ reference, names: { apiVersion, kind } }: Scaler): Generator<Violation> {
  const at = reference.get('apiVersion');
  if (kind === '' || (at.exists && at.text === undefined)) return;
  const group = groupOf(apiVersion);
  const expected = SCALABLE.get(kind);
  const isWellFormed = !/\/.*\//.test(apiVersion) && (group !== '' || kind === 'ReplicationController');
  // Operators have namesakes of the built-in kinds, such as OpenKruise's StatefulSet, in groups with a dot.
  const mayBeNamesake = expected !== undefined && !groupOf(expected).includes('.') && group.includes('.');
  if (isWellFormed && (expected === undefined || group === groupOf(expected) || mayBeNamesake)) return;
  yield {
    at,
    message: apiVersion === '' ? 'is missing' : `is ${show(apiVersion)}, which does not name the API group of ${kind}`,
    fix: expected ? `set it to ${expected}` : 'write it as group/version, as in the target\'s own manifest',
  };
}

function* checkScalable({ reference, names }: Scaler, manifests: ManifestSet): Generator<Violation> {
  const { apiVersion, kind } = names;
  const at = reference.get('kind');
  const custom = customScaleOf(manifests, names);
  const isBuiltIn = !groupOf(apiVersion).includes('.');
  // The controller also finds a kind by its name in lower case.
  const scales = [...SCALABLE.keys()].some(each => kind === each || kind === each.toLowerCase());

  if (isBuiltIn && kind !== '' && !scales && (groupOf(apiVersion) !== '' || apiVersion === 'v1')) {
    const likely = nearest(kind, SCALABLE.keys());
    const fix = likely ? `did you mean ${show(likely)}?` : 'scale a Deployment or a StatefulSet, or remove the autoscaler';
    yield { at, message: `is ${show(kind)}, which has no scale subresource`, fix };
  } else if (custom && !custom.scale?.get('labelSelectorPath').exists) {
    const lacking = custom.scale ? 'labelSelectorPath in its scale subresource' : 'scale subresource';
    yield {
      at,
      related: [custom.definition],
      message: `is ${show(kind)}, whose definition ${show(custom.definition.name)} has no ${lacking}`,
      fix: 'add it to the definition, or scale the workload that the resource makes',
    };
  }
}

/** The collector of which the operator makes a workload. The collector rules report an autoscaler on that. */
export function collectorBehind(manifests: ManifestSet, namespace: string | undefined, { kind, name }: ScaleTarget): Manifest | undefined {
  const isWorkload = ['DaemonSet', 'Deployment', 'StatefulSet'].includes(kind);
  return isWorkload ? manifests.find('OpenTelemetryCollector', namespace, /^(.+)-collector$/.exec(name)?.[1]) : undefined;
}

/** The fix for an autoscaler whose target is absent, if the manifests hold what it probably means. */
export function likelyTarget(manifests: ManifestSet, object: Manifest, kind: string, name: string): string | undefined {
  const { byName, byKind } = manifests.view(candidateIndex);
  const isNear = ({ namespace }: Manifest): boolean => !namespace || !object.namespace || namespace === object.namespace;
  const isSizable = (each: Manifest): boolean => each.kind === 'DaemonSet' && object.kind === 'VerticalPodAutoscaler';
  const namesakes = byName.get(name)?.slice(0, MOST_CANDIDATES) ?? [];

  const otherKind = namesakes.find(each => isNear(each) && (SCALABLE.has(each.kind) || each.kind === kind || isSizable(each)));
  if (otherKind) return `to scale ${otherKind.reference}, set kind to ${otherKind.kind} and apiVersion to ${otherKind.apiVersion}`;
  const elsewhere = namesakes.find(each => each.kind === kind);
  if (elsewhere) return `move the autoscaler to the namespace ${show(elsewhere.namespace)}, which holds one`;

  const siblings = byKind.get(`${kind}/${object.namespace}`)?.slice(0, MOST_CANDIDATES).map(each => each.name) ?? [];
  const likely = nearest(name, siblings) ?? (siblings.length === 1 ? siblings[0] : undefined);
  return likely && `did you mean ${show(likely)}?`;
}

function candidateIndex({ all }: ManifestSet): { byName: Map<string, Manifest[]>; byKind: Map<string, Manifest[]> } {
  return { byName: groupBy(all, ({ name }) => name), byKind: groupBy(all, ({ kind, namespace }) => `${kind}/${namespace}`) };
}
