import { Env, expands, sourceOf } from './env';
import { ContainerOptions, Resources } from './options';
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
export function withOptions(container: Container, given: ContainerOptions | Field): Container {
  const options = given instanceof Field ? expectContainerOptions(given) : given;
  return {
    ...container,
    resources: resourcesOf(options, container.resources),
    env: nonEmpty(mergeEnv(container.env ?? [], options.env)),
    envFrom: nonEmpty([...container.envFrom ?? [], ...options.envFrom ?? []]),
    lifecycle: nonEmpty(options.lifecycle ?? container.lifecycle),
  };
}

/** The user's resources, or else ours. */
export function resourcesOf(options: ContainerOptions, own: Container['resources']): Container['resources'] {
  const { requests, limits } = options.resources ?? own ?? {};
  return nonEmpty({ requests: nonEmpty(requests), limits: nonEmpty(limits) });
}

function expectContainerOptions(field: Field): ContainerOptions {
  return { ...field.value as ContainerOptions, resources: expectResources(field.get('resources')), env: expectEnvMap(field.get('env')) };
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
export function mergeEnv(own: readonly EnvVar[], env: ContainerOptions['env'] | Field = {}): EnvVar[] {
  const variables = env instanceof Field ? expectEnvMap(env) : env;
  const given = sortedEntries(variables).sort(([, left], [, right]) => Number(expands(left)) - Number(expands(right)));
  return [
    ...own.filter(({ name }) => !Object.hasOwn(variables, name)),
    ...given.map(([name, variable]) => ({ name, ...sourceOf(variable) })),
  ];
}

/** A variable that holds a field of the pod. */
export function fieldVariable(name: string, fieldPath: string): EnvVar {
  return { name, valueFrom: { fieldRef: { fieldPath } } };
}

function expectEnvMap(field: Field): Record<string, Env> {
  return Object.fromEntries((expectMap(field)?.entries() ?? []).map(([name, variable]) => [name, expectEnv(name, variable)]));
}

function expectEnv(name: string, field: Field): Env {
  if (!/^[-._a-zA-Z][-.\w]*$/.test(name)) refuse(field, 'is not a variable name', 'use letters, digits and "_", and no digit first');
  if (field.value instanceof Env) return field.value;
  return refuse(field, `is ${show(field.value)}, but must be an Env`, 'wrap it in Env.text(), or use Env.fromSecret()');
}
