import { API_VERSIONS_CHECKED_SINCE, checkChoice, checkPathSegment, checkQuantity, checkRange, isBlank, metricsIn } from './fields';
import { isContainerResource, MEASURED_RESOURCES, METRIC_TYPES, MetricType, TARGET_KEYS } from './metric-types';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { isDnsLabel } from '../../kube/names';
import { Violation } from '../../kube/violation';
import { listed, show, suggest } from '../../kube/wording';

export const invalidMetric: Rule = {
  id: 'hpa-invalid-metric',
  severity: Severity.ERROR,
  why: 'The API server refuses a metric whose source does not fit its type, or that lacks a valid name or a positive target.',
  *check(manifests) {
    for (const metric of metricsIn(manifests)) yield* checkMetric(manifests, metric);
    for (const autoscaler of manifests.ofKind('HorizontalPodAutoscaler')) {
      const percentage = autoscaler.spec.get('targetCPUUtilizationPercentage');
      if (percentage.exists) yield* checkRange(percentage, 1);
    }
  },
};

function* checkMetric(manifests: ManifestSet, metric: Field): Generator<Violation> {
  yield* checkChoice(metric.get('type'), [...METRIC_TYPES.keys()]);
  const name = metric.get('type').text ?? '';
  const type = METRIC_TYPES.get(name);
  if (!type) return;

  const source = metric.get(type.source);
  const strays = [...METRIC_TYPES].filter(([other, { source: key }]) => other !== name && metric.get(key).exists);
  for (const [other, { source: key }] of strays) {
    yield {
      at: metric.get(key),
      message: `is set, but a metric of type ${name} reads only ${type.source}`,
      fix: source.exists ? 'move it to a metric of its own' : `set type to ${other}`,
    };
  }
  if (!source.exists && strays.length === 0) yield { at: source, message: `is missing from a metric of type ${name}`, fix: 'add it' };
  if (!source.isMap) return;

  if (name.endsWith('Resource')) yield* checkResource(source, name === 'ContainerResource');
  else yield* checkPathSegment(source.get('metric', 'name'), 'name the metric as its adapter serves it');
  if (name === 'Object') yield* checkDescribedObject(manifests, source.get('describedObject'));
  yield* checkTarget(source.get('target'), name, type);
}

function* checkResource(source: Field, ofContainer: boolean): Generator<Violation> {
  const name = source.get('name');
  if (isBlank(name)) yield { at: name, message: 'is missing', fix: 'set it to cpu or memory' };
  if (!ofContainer) return;
  if (name.text && !isContainerResource(name.text)) {
    yield { at: name, message: `is ${show(name.text)}, which is not a container's resource`, fix: suggest(name.text, MEASURED_RESOURCES) };
  }
  const container = source.get('container');
  if (isBlank(container) || (container.text !== undefined && !isDnsLabel(container.text))) {
    yield {
      at: container,
      message: container.text ? `is ${show(container.text)}, which no container can be called` : 'is missing',
      fix: 'name a container of the pods, in lower-case letters, digits and inner hyphens',
    };
  }
}

function* checkDescribedObject({ kubernetesVersion }: ManifestSet, reference: Field): Generator<Violation> {
  yield* checkPathSegment(reference.get('kind'), 'give the kind of the object that the metric describes');
  yield* checkPathSegment(reference.get('name'), 'name the object that the metric describes');
  const at = reference.get('apiVersion');
  if (/\/.*\//.test(at.text ?? '')) {
    const unproven = kubernetesVersion.before(API_VERSIONS_CHECKED_SINCE);
    yield { at, unproven, message: `is ${show(at.text)}, which is not an API version`, fix: 'write it as group/version' };
  }
}

function* checkTarget(target: Field, name: string, { targets, exclusive }: MetricType): Generator<Violation> {
  if (target.exists && !target.isMap) return;
  const given = targets.filter(key => target.get(key).exists);
  if (target.exists) yield* checkChoice(target.get('type'), [...TARGET_KEYS.keys()]);
  if (given.length === 0) {
    const others = [...TARGET_KEYS.values()].filter(key => target.get(key).exists);
    const types = [...TARGET_KEYS].filter(([, key]) => targets.includes(key)).map(([type, key]) => `${key} with type ${type}`);
    yield {
      at: target,
      message: `has ${others.length > 0 ? listed(others) : 'no figure'}, but a metric of type ${name} needs ${listed(targets, 'or')}`,
      fix: `set ${listed(types, 'or')}`,
    };
  } else if (exclusive && given.length > 1) {
    yield { at: target, message: `has both ${listed(given)}`, fix: 'keep the one that its type names' };
  }
  if (target.get('averageUtilization').exists) yield* checkRange(target.get('averageUtilization'), 1);
  yield* checkQuantity(target.get('value'), 'above zero');
  yield* checkQuantity(target.get('averageValue'), 'above zero');
}
