import { checkOneOf } from '../../cluster/foreign-props';
import { InputError, refuse } from '../../document/error';
import { without } from '../../document/manifests';
import { validateManifest } from '../../document/schema';
import { validateDocument } from '../../document/validate';
import { embeddedYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { apiVersionOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { plainData, Settings } from '../model/settings';

const VERSIONS = ['autoscaling/v2', 'autoscaling/v2beta2', 'autoscaling/v2beta1', 'autoscaling/v1'] as const;

/** Older versions keep what they have no field for in annotations, the status among it. */
const PREFIX = 'autoscaling.alpha.kubernetes.io';
const CARRIERS = ['metrics', 'behavior', 'conditions', 'current-metrics'].map(name => `${PREFIX}/${name}`);

/** The `spec` of an `autoscaling/v1` or `v2beta1` autoscaler. Its values are checked once they are converted. */
export interface OldAutoscalerSpec {
  readonly scaleTargetRef: unknown;
  readonly minReplicas?: unknown;
  readonly maxReplicas: unknown;
  readonly targetCPUUtilizationPercentage?: unknown;
  readonly metrics?: unknown[];
}

/** A metric before v2beta2. */
export interface OldMetric {
  readonly type: 'Resource' | 'ContainerResource' | 'Pods' | 'Object' | 'External';
  readonly resource?: OldTarget & { readonly name: string };
  readonly containerResource?: OldTarget & { readonly name: string; readonly container: string };
  readonly pods?: OldTarget & { readonly metricName: string; readonly selector?: unknown };
  readonly object?: OldTarget & { readonly metricName: string; readonly selector?: unknown; readonly target: unknown };
  readonly external?: OldTarget & { readonly metricName: string; readonly metricSelector?: unknown };
}

type OldTarget = Partial<Record<'targetAverageUtilization' | 'targetAverageValue' | 'targetValue' | 'averageValue', unknown>>;

/** A HorizontalPodAutoscaler of any version as a valid `autoscaling/v2` one. */
export function autoscalerAsV2(autoscaler: Manifest): Manifest {
  const version = autoscaler.apiVersion;
  checkOneOf(version, VERSIONS, autoscaler.get('apiVersion'));
  const reshaped = version === 'autoscaling/v1' || version === 'autoscaling/v2beta1' ? fromOldShape(autoscaler) : {};
  const object = { ...without(autoscaler, []), ...reshaped, apiVersion: apiVersionOf('HorizontalPodAutoscaler') };
  const converted = new Manifest(plainData(Field.of(object)), autoscaler);
  validateManifest(converted);
  return converted;
}

function fromOldShape(autoscaler: Manifest): Settings {
  const { spec } = autoscaler;
  const isV1 = autoscaler.apiVersion === 'autoscaling/v1';
  const averageUtilization = validateDocument(spec, 'OldAutoscalerSpec').targetCPUUtilizationPercentage;
  const foreign = spec.get(isV1 ? 'metrics' : 'targetCPUUtilizationPercentage');
  if (foreign.exists) refuse(foreign, `is not a known field of ${autoscaler.apiVersion}`, 'remove it, or use autoscaling/v2');
  const target = { type: 'Utilization', averageUtilization };
  const cpu = averageUtilization === undefined ? [] : [{ type: 'Resource', resource: { name: 'cpu', target } }];
  const metrics = isV1 ? carried(autoscaler, 'metrics') : spec.get('metrics');
  if (metrics.exists && !metrics.isList) refuse(metrics, 'is not a list', 'list the metrics');
  const others = metrics.items().map(metricOf);
  const metadata = autoscaler.get('metadata');
  return {
    metadata: { ...without(metadata, []), annotations: nonEmpty(without(metadata.get('annotations'), CARRIERS)) },
    spec: {
      ...without(spec, ['targetCPUUtilizationPercentage']),
      metrics: nonEmpty([...others, ...cpu]),
      behavior: inCamelCase(carried(autoscaler, 'behavior')),
    },
  };
}

function carried(autoscaler: Manifest, name: string): Field {
  const document = embeddedYaml(autoscaler.annotation(`${PREFIX}/${name}`), 'kubernetes');
  if (document instanceof Field) return document;
  throw InputError.of(document);
}

/** The annotation for behavior has Go's names for the fields, and null for those that are unset. */
function inCamelCase(field: Field): unknown {
  if (field.isList) return field.items().map(inCamelCase);
  if (!field.isMap) return field.value ?? undefined;
  return Object.fromEntries(field.entries().map(([key, entry]) => [key.replace(/^./, first => first.toLowerCase()), inCamelCase(entry)]));
}

function metricOf(metric: Field): Settings {
  const { type } = validateDocument(metric, 'OldMetric');
  const key = type.replace(/^./, first => first.toLowerCase());
  const source = metric.get(key);
  if (!source.exists) refuse(source, 'is missing', `add it, since the type is ${type}`);
  const stray = metric.keys().find(other => other !== 'type' && other !== key);
  if (stray) refuse(metric.get(stray), `is set, but the type is ${type}`, 'remove it');
  const read = (...names: string[]): unknown => names.map(name => source.get(name).value).find(value => value !== undefined);
  const subject = type.endsWith('Resource')
    ? { name: read('name'), container: read('container') }
    : { metric: { name: read('metricName'), selector: read('selector', 'metricSelector') }, describedObject: read('target') };
  return { type, [key]: { ...subject, target: targetOf(source) } };
}

function targetOf(source: Field): Settings {
  const [utilization, averageValue, value] = ['targetAverageUtilization', 'targetAverageValue', 'targetValue'].map(key => source.get(key));
  const objectAverage = source.get('averageValue');
  // An object's `targetValue` could not be left out, and counts only without `averageValue`.
  if (objectAverage.exists) return { type: 'AverageValue', averageValue: objectAverage.value };
  const [first, second] = [utilization, averageValue, value].filter(({ exists }) => exists);
  if (!first) refuse(source, 'has no target', 'add one, such as targetAverageValue');
  if (second) refuse(second, `is set beside ${String(first.key)}`, 'keep one of them');
  if (first === utilization) return { type: 'Utilization', averageUtilization: first.value };
  return first === value ? { type: 'Value', value: first.value } : { type: 'AverageValue', averageValue: first.value };
}
