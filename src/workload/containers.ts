import { Env } from './env';
import { Resources } from './options';
import { refuse } from '../document/error';
import { expectMap, expectQuantity } from '../document/expect';
import { Field } from '../kube/field';
import { nonEmpty, sortedEntries } from '../kube/json';
import { Container, EnvVar } from '../kube/shapes';
import { show, suggest } from '../kube/wording';

const NATIVE_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

/** Meets the `restricted` Pod Security level, together with `restrictedPod`. */
export const RESTRICTED_CONTAINER: Container['securityContext'] = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  readOnlyRootFilesystem: true,
};

/** A container with a user's `ContainerOptions` applied over its own resources and variables. */
export function withOptions(container: Container, options: Field): Container {
  return {
    ...container,
    resources: nonEmpty(expectResources(options.get('resources')) ?? container.resources),
    env: nonEmpty(mergeEnv(container.env ?? [], options.get('env'))),
  };
}

export function expectResources(field: Field): Resources | undefined {
  if (!expectMap(field, ['requests', 'limits'])) return undefined;
  for (const [name, amount] of ['requests', 'limits'].flatMap(side => expectMap(field.get(side))?.entries() ?? [])) {
    if (!NATIVE_RESOURCES.includes(name) && !/^hugepages-|\//.test(name)) {
      refuse(amount, 'is not a resource', suggest(name, NATIVE_RESOURCES));
    }
    expectQuantity(amount);
  }
  const { requests, limits } = field.value as Resources;
  return { requests: nonEmpty(requests), limits: nonEmpty(limits) };
}

/** Our variables, then a user's map of `Env`. Those that expand come last, since they can only refer backwards. */
export function mergeEnv(own: readonly EnvVar[], field: Field): EnvVar[] {
  const given = sortedEntries(Object.fromEntries(expectMap(field)?.entries() ?? []))
    .map(([name, variable]) => ({ name, env: expectEnv(name, variable) }))
    .sort((left, right) => Number(left.env._expands) - Number(right.env._expands));
  return [...own.filter(({ name }) => !field.get(name).exists), ...given.map(({ name, env }) => ({ name, ...env._source }))];
}

/** A variable that holds a field of the pod. */
export function fieldVariable(name: string, fieldPath: string): EnvVar {
  return { name, ...Env.fromField(fieldPath)._source };
}

function expectEnv(name: string, field: Field): Env {
  if (!/^[-._a-zA-Z][-.\w]*$/.test(name)) refuse(field, 'is not a variable name', 'use letters, digits and "_", and no digit first');
  if (field.value instanceof Env) return field.value;
  return refuse(field, `is ${show(field.value)}, but must be an Env`, 'wrap it in Env.text(), or use Env.fromSecret()');
}
