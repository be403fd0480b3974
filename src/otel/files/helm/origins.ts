import { Release } from './release';
import { Field, Path, pathOf } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { baseConfigIn } from '../../model/chart/config';

/** The value that holds a prop, or a field of the pod, of another name. */
export const VALUE_OF: Partial<Record<string, string>> = {
  containers: 'extraContainers',
  disruptionBudget: 'podDisruptionBudget',
  env: 'extraEnvs',
  envFrom: 'extraEnvsFrom',
  lifecycle: 'lifecycleHooks',
  replicas: 'replicaCount',
  strategy: 'rollout',
  volumeMounts: 'extraVolumeMounts',
  volumes: 'extraVolumes',
};

const VALUE_OF_KIND: Partial<Record<string, string>> = {
  HorizontalPodAutoscaler: 'autoscaling',
  HTTPRoute: 'httproute',
  Ingress: 'ingress',
  NetworkPolicy: 'networkPolicy',
  PodDisruptionBudget: 'podDisruptionBudget',
  PodMonitor: 'podMonitor',
  PrometheusRule: 'prometheusRule',
  ServiceMonitor: 'serviceMonitor',
};

/** The value that a field of one of our objects was made from. What a default, a preset or code added has none. */
export function originOf({ given }: Release, at: Field, object: Manifest): Field | undefined {
  const path = pathOf(at);
  const extra = given.get('extraManifests').items()
    .find(item => item.get('kind').text === object.kind && item.get('metadata', 'name').text === object.name);
  if (extra) return deepestDeclared(extra, path);
  if (object.kind === 'ConfigMap') return inConfig(baseConfigIn(given), path);
  const whole = VALUE_OF_KIND[object.kind];
  return whole ? deepestDeclared(given.get(whole), []) : inPodValues(given, object, path);
}

function inConfig(config: Field, [section = '', id, ...rest]: Path): Field | undefined {
  // The chart renames `filelog` to `file_log`.
  const bare = (name: unknown): string => String(name).replaceAll('_', '');
  const written = config.get(section).entries().find(([key]) => bare(key) === bare(id));
  return written && deepestDeclared(written[1], rest);
}

/** The outermost field on the path that the values set. Our lists hold more than theirs, so an item is found by its name. */
function inPodValues(given: Field, object: Manifest, path: Path): Field | undefined {
  return path.flatMap((key, depth) => {
    const value = given.get(VALUE_OF[key] ?? key);
    const name = typeof path[depth + 1] === 'number' ? object.get(...path.slice(0, depth + 2), 'name').text : undefined;
    if (name === undefined) return deepestDeclared(value, path.slice(depth + 1)) ?? [];
    return deepestDeclared(value.named(name) ?? value.get(name), path.slice(depth + 2)) ?? [];
  }).at(0);
}

function deepestDeclared(top: Field, path: Path): Field | undefined {
  if (!top.declared) return undefined;
  return path.length === 0 ? top : deepestDeclared(top.get(path[0]), path.slice(1)) ?? top;
}
