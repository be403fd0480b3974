import { InputError, refuse } from '../../document/error';
import { expectList, expectMap, expectOneOf, required } from '../../document/expect';
import { without } from '../../document/manifests';
import { expectSchema } from '../../document/schema';
import { embeddedYaml } from '../../document/yaml';
import { Field } from '../../kube/field';
import { nonEmpty } from '../../kube/json';
import { apiVersionOf } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { expectData, Settings } from '../model/settings';

const VERSIONS = ['autoscaling/v2', 'autoscaling/v2beta2', 'autoscaling/v2beta1', 'autoscaling/v1'] as const;

/** Older versions keep what they have no field for in annotations, the status among it. */
const PREFIX = 'autoscaling.alpha.kubernetes.io';
const CARRIERS = ['metrics', 'behavior', 'conditions', 'current-metrics'].map(name => `${PREFIX}/${name}`);

/** For each type of metric before v2beta2: the key of its source, and the fields of that. */
const SOURCES = {
  Resource: ['resource', 'name', 'targetAverageUtilization', 'targetAverageValue'],
  ContainerResource: ['containerResource', 'name', 'container', 'targetAverageUtilization', 'targetAverageValue'],
  Pods: ['pods', 'metricName', 'selector', 'targetAverageValue'],
  Object: ['object', 'target', 'metricName', 'selector', 'targetValue', 'averageValue'],
  External: ['external', 'metricName', 'metricSelector', 'targetValue', 'targetAverageValue'],
};

/** A HorizontalPodAutoscaler of any version as a valid `autoscaling/v2` one. */
export function autoscalerAsV2(autoscaler: Manifest): Manifest {
  const version = expectOneOf(autoscaler.get('apiVersion'), VERSIONS);
  const reshaped = version === 'autoscaling/v1' || version === 'autoscaling/v2beta1' ? fromOldShape(autoscaler) : {};
  const object = { ...without(autoscaler, []), ...reshaped, apiVersion: apiVersionOf('HorizontalPodAutoscaler') };
  const converted = new Manifest(expectData(Field.of(object)), autoscaler);
  expectSchema(converted);
  return converted;
}

function fromOldShape(autoscaler: Manifest): Settings {
  const { spec } = autoscaler;
  const isV1 = autoscaler.apiVersion === 'autoscaling/v1';
  required(
    spec,
    field => expectMap(field, ['scaleTargetRef', 'minReplicas', 'maxReplicas', isV1 ? 'targetCPUUtilizationPercentage' : 'metrics']),
    'add it',
  );
  const averageUtilization = spec.get('targetCPUUtilizationPercentage').value;
  const cpu
    = averageUtilization === undefined
      ? []
      : [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization } } }];
  const others = expectList(isV1 ? carried(autoscaler, 'metrics') : spec.get('metrics'))?.map(metricOf) ?? [];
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
  const type = required(
    metric.get('type'),
    field => expectOneOf(field, Object.keys(SOURCES) as Array<keyof typeof SOURCES>),
    'set it to Resource, for example',
  );
  const [key, ...fields] = SOURCES[type];
  expectMap(metric, ['type', key]);
  const source = required(metric.get(key), field => expectMap(field, fields), `add it, since the type is ${type}`);
  const read = (...names: string[]): unknown => names.map(name => source.get(name).value).find(value => value !== undefined);
  const subject = fields.includes('name')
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
