import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { parseQuantity } from '../../kube/quantity';
import { ManifestSet } from '../engine/manifest-set';

/** The API server derives each default from the other bounds, in these orders. */
const DEFAULT_REQUEST = ['defaultRequest', 'default', 'max', 'min'];
const DEFAULT_LIMIT = ['default', 'max'];

/** What the LimitRanges of a namespace set for containers under one key, such as `max`. Without a namespace, any may apply. */
export function containerBounds(manifests: ManifestSet, namespace: string | undefined, key: string, resource: string): Field[] {
  const index = manifests.view(boundsByKey);
  return (namespace === undefined ? ['*'] : [namespace, '']).flatMap(scope => index.get(`${scope}/${key}/${resource}`) ?? []);
}

/** What a LimitRange gives a container without a request or a limit. */
export function defaultRequest(manifests: ManifestSet, namespace: string | undefined, resource: string): number | undefined {
  return firstBound(manifests, namespace, DEFAULT_REQUEST, resource);
}

/** What a LimitRange gives a container without a limit. */
export function defaultLimit(manifests: ManifestSet, namespace: string | undefined, resource: string): number | undefined {
  return firstBound(manifests, namespace, DEFAULT_LIMIT, resource);
}

function firstBound(manifests: ManifestSet, namespace: string | undefined, keys: readonly string[], resource: string): number | undefined {
  const index = manifests.view(boundsByKey);
  return (namespace === undefined ? ['*'] : [namespace, ''])
    .flatMap(scope => keys.map(key => parseQuantity(index.get(`${scope}/${key}/${resource}`)?.[0].value)))
    .find(amount => amount !== undefined);
}

/** Files each bound under `namespace/key/resource`, and again with `*` for the namespace. */
function boundsByKey(manifests: ManifestSet): Map<string, Field[]> {
  const entries = manifests.ofKind('LimitRange').flatMap(({ namespace = '', spec }) => spec.get('limits').items()
    .filter(limit => limit.get('type').text === 'Container')
    .flatMap(limit => limit.entries())
    .flatMap(([key, bounds]) => bounds.entries()
      .flatMap(([resource, at]) => [namespace, '*'].map(scope => ({ key: `${scope}/${key}/${resource}`, at })))));
  return new Map([...groupBy(entries, ({ key }) => key)].map(([key, group]) => [key, group.map(({ at }) => at)]));
}
