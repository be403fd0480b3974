import type { EnvValue } from 'cdk8s-plus-27';
import { validateProps } from '../cluster/props';
import { escapeExpansion } from '../kube/pods';
import { EnvVar } from '../kube/shapes';

/** The value of an environment variable. */
export class Env {
  /** This text, exactly. */
  public static text(value: string): Env {
    return new Env({ value: escapeExpansion(validateProps('Env.text', 'EnvText', { value }).value) });
  }

  /** Text in which Kubernetes replaces each `$(NAME)` by another of the container's variables. */
  public static expand(template: string): Env {
    return new Env(validateProps('Env.expand', 'EnvText', { value: template }), true);
  }

  /** A key of a Secret in the pod's namespace. */
  public static fromSecret(secretName: string, key: string): Env {
    return new Env({ valueFrom: { secretKeyRef: validateProps('Env.fromSecret', 'EnvKey', { name: secretName, key }) } });
  }

  /** A key of a ConfigMap in the pod's namespace. */
  public static fromConfigMap(configMapName: string, key: string): Env {
    return new Env({ valueFrom: { configMapKeyRef: validateProps('Env.fromConfigMap', 'EnvKey', { name: configMapName, key }) } });
  }

  /** A field of the pod, such as `spec.nodeName` or `status.podIP`. */
  public static fromField(fieldPath: string): Env {
    return new Env({ valueFrom: { fieldRef: validateProps('Env.fromField', 'EnvField', { fieldPath }) } });
  }

  /** @internal */
  public readonly _source: Omit<EnvVar, 'name'>;

  /** @internal */
  public readonly _expands: boolean;

  private constructor(source: Omit<EnvVar, 'name'>, expands: boolean = false) {
    this._source = source;
    this._expands = expands;
  }
}

/**
 * What a variable holds, as a manifest says it. An `EnvValue` may come from any release of cdk8s-plus, so only its fields are read.
 *
 * @internal
 */
export function sourceOf(variable: Env | EnvValue): Omit<EnvVar, 'name'> {
  if ('_source' in variable) return variable._source;
  const { value, valueFrom } = variable as Omit<EnvVar, 'name'>;
  return { value, valueFrom };
}

/**
 * Whether it may refer to other variables, as the text of an `EnvValue` may.
 *
 * @internal
 */
export function expands(variable: Env | EnvValue): boolean {
  return '_expands' in variable ? variable._expands : sourceOf(variable).value?.includes('$(') ?? false;
}
