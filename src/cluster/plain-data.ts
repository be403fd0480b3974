import { App, ImplicitTokenResolver, Lazy, LazyResolver, NumberStringUnionResolver } from 'cdk8s';

const OWN_RESOLVERS: readonly unknown[] = [LazyResolver, ImplicitTokenResolver, NumberStringUnionResolver];

/**
 * What cdk8s makes of an object's body when it holds only plain data and `Lazy` values: sorted, and without nulls.
 * For anything else, a failure included, it gives `undefined`, and cdk8s must do the work.
 *
 * cdk8s offers each value to each resolver, with a copy of its path, and then copies the result again. That is a tenth of a synthesis.
 */
export function renderPlainData(app: App, body: object): object | undefined {
  if (process.env.CDK8S_DISABLE_SORT || !app.resolvers.every(({ constructor }) => OWN_RESOLVERS.includes(constructor))) return undefined;
  try {
    return rendered(body) as object;
  } catch {
    return undefined;
  }
}

function rendered(value: unknown): unknown {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return value;
  if (value === undefined || value === null) return undefined;
  if (Array.isArray(value)) return value.map(rendered);
  if (value instanceof Lazy) return rendered(value.produce());
  if (value.constructor !== Object) throw new TypeError('not plain data');

  const map: Record<string, unknown> = {};
  for (const key of Object.keys(value).sort()) {
    if (key === '__proto__') throw new TypeError('not plain data');
    const entry = rendered((value as Record<string, unknown>)[key]);
    if (entry !== undefined) map[key] = entry;
  }
  return map;
}
