import type { k8s } from 'cdk8s-plus-27';
import { canonicalQuantity } from './model/canonical-quantity';
import { ScalingMetric } from './metric';
import { refuse } from '../document/error';
import { expectMap, expectNumber, expectQuantity, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { Wire } from '../kube/shapes';
import { show } from '../kube/wording';

export type MetricSpec = Wire<k8s.MetricSpecV2>;
type MetricTarget = Wire<k8s.MetricTargetV2>;

/** The entry of `spec.metrics` for a `ScalingMetric` among some props. */
export function metricSpec(field: Field, mainContainer: string): MetricSpec {
  if (!(field.value instanceof ScalingMetric)) {
    refuse(field, `is ${show(field.value)}, but must be a ScalingMetric`, 'make one, as in ScalingMetric.cpuUtilization(70)');
  }
  const type = field.value._type;
  const given = field.embed(field.value._arguments);
  switch (type) {
    case 'Resource':
      return { type, resource: resourceSource(given) };
    case 'ContainerResource':
      return { type, containerResource: { ...resourceSource(given), container: expectText(given.get('container')) ?? mainContainer } };
    case 'Pods':
      return { type, pods: customSource(given, ['averageValue']) };
    case 'External':
      return { type, external: customSource(given, ['value', 'averageValue']) };
    case 'Object': {
      const source = customSource(given, ['value', 'averageValue'], ['describedObject']);
      return { type, object: { ...source, describedObject: describedObject(given.get('describedObject')) } };
    }
  }
}

function resourceSource(given: Field): { name: string; target: MetricTarget } {
  const { resource: name, quantity } = given.textMap();
  if (given.keys().includes('quantity')) {
    required(given.get('quantity'), expectQuantity, 'give the target, such as "500m" or "400Mi"');
    return { name, target: { type: 'AverageValue', averageValue: quantity } };
  }
  const averageUtilization = required(given.get('percent'), expectNumber, 'give the target, such as 70');
  return { name, target: { type: 'Utilization', averageUtilization } };
}

function customSource(given: Field, targets: string[], more: string[] = []): { metric: k8s.MetricIdentifierV2; target: MetricTarget } {
  expectMap(given, ['name', 'selector', ...targets, ...more]);
  const name = required(given.get('name'), expectText, 'name the metric');
  const selector = expectMap(given.get('selector'), ['matchLabels', 'matchExpressions'])?.value as k8s.LabelSelector | undefined;
  return { metric: { name, selector }, target: customTarget(given, targets) };
}

function customTarget(given: Field, targets: string[]): MetricTarget {
  const value = expectNumber(given.get('value'));
  const averageValue = expectNumber(given.get('averageValue'));
  if (value !== undefined && averageValue !== undefined) {
    refuse(given, `has both value (${value}) and averageValue (${averageValue})`, 'keep one of them');
  }
  if (value !== undefined) return { type: 'Value', value: canonicalQuantity(value) };
  if (averageValue !== undefined) return { type: 'AverageValue', averageValue: canonicalQuantity(averageValue) };
  return refuse(given, 'has no target', `set ${targets.join(' or ')}`);
}

function describedObject(field: Field): k8s.CrossVersionObjectReferenceV2 {
  // Other keys are let through, so that an ApiObject can stand for itself.
  required(field, expectMap, 'name the object that the metric describes');
  const read = (key: string): string => required(field.get(key), expectText, `give the object's ${key}`);
  return { apiVersion: read('apiVersion'), kind: read('kind'), name: read('name') };
}
