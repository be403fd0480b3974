import { expands, sourceOf } from './env';
import { ContainerOptions } from './options';
import { nonEmpty, sortedEntries } from '../kube/json';
import { Container, EnvVar } from '../kube/shapes';

/** Meets the `restricted` Pod Security level, together with `restrictedPod`. */
export const RESTRICTED_CONTAINER: Container['securityContext'] = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  readOnlyRootFilesystem: true,
};

/** A container with a user's `ContainerOptions` applied over its own resources and variables. */
export function withOptions(container: Container, options: ContainerOptions): Container {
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

/** Our variables, then a user's map of `Env`. Those that expand come last, since they can only refer backwards. */
export function mergeEnv(own: readonly EnvVar[], variables: ContainerOptions['env'] = {}): EnvVar[] {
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
