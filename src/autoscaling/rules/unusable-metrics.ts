import { checkChoice, metricsIn } from './fields';
import { isContainerResource, MEASURED_RESOURCES, METRIC_TYPES, MetricType, TARGET_KEYS } from './metric-types';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { isLabelKey, isLabelValue } from '../../kube/names';
import { parseQuantity } from '../../kube/quantity';
import { requirementsIn } from '../../kube/selectors';
import { Violation } from '../../kube/violation';
import { show, suggest } from '../../kube/wording';

/** Beyond these, a quantity has almost surely lost its unit, or got the wrong one. */
const LEAST_MEMORY_BYTES = 2 ** 20;
const MOST_CORES = 2 ** 16;

export const unusableMetric: Rule = {
  id: 'hpa-unusable-metric',
  severity: Severity.ERROR,
  why: 'The API server accepts the metric, but the controller cannot read it, or reads it otherwise than it is written. '
    + 'While one metric fails, the autoscaler never scales down.',
  *check(manifests) {
    for (const metric of metricsIn(manifests)) {
      const name = metric.get('type').text ?? '';
      const type = METRIC_TYPES.get(name);
      if (!type) continue;
      const source = metric.get(type.source);
      yield* checkTargetType(source.get('target'), name, type);
      yield* name.endsWith('Resource') ? checkResource(source, name) : checkSelector(source.get('metric', 'selector'));
    }
  },
};

function* checkTargetType(target: Field, name: string, { targets }: MetricType): Generator<Violation> {
  const at = target.get('type');
  const wanted = TARGET_KEYS.get(at.text ?? '');
  const given = [...TARGET_KEYS].find(([, key]) => targets.includes(key) && target.get(key).exists);
  if (!wanted || !given || (targets.includes(wanted) && target.get(wanted).exists)) return;
  const [type, key] = given;
  // Only for an Object metric does the controller look at the type.
  const isIgnored = name !== 'Object';
  yield {
    at,
    unproven: isIgnored,
    message: `is ${at.text}, but the figure is in ${key}, so the controller ${isIgnored ? 'ignores the type' : 'finds no target'}`,
    fix: `set it to ${type}${targets.includes(wanted) ? `, or give ${wanted} instead of ${key}` : ''}`,
  };
}

function* checkResource(source: Field, type: string): Generator<Violation> {
  const name = source.get('name').text;
  if (!name || (type === 'ContainerResource' && !isContainerResource(name))) return;
  if (!MEASURED_RESOURCES.includes(name)) {
    const message = `is ${show(name)}, but the metrics API reports only cpu and memory`;
    yield { at: source.get('name'), message, fix: suggest(name, MEASURED_RESOURCES) };
  }
  const at = source.get('target', 'averageValue');
  const amount = parseQuantity(at.value) ?? 0;
  if (name === 'memory' && amount > 0 && amount < LEAST_MEMORY_BYTES) {
    yield { at, unproven: true, message: `is ${show(at.value)}, or ${amount} bytes, which every pod exceeds`, fix: 'use Mi or Gi' };
  } else if (name === 'cpu' && amount > MOST_CORES) {
    yield { at, unproven: true, message: `is ${show(at.value)}, or ${amount} cores, which no pod reaches`, fix: 'use the unit m, or none' };
  }
}

function* checkSelector(selector: Field): Generator<Violation> {
  for (const expression of selector.get('matchExpressions').items()) {
    const operator = expression.get('operator');
    const at = expression.get('values');
    yield* checkChoice(operator, ['In', 'NotIn', 'Exists', 'DoesNotExist']);
    if (at.items().length === 0 && ['In', 'NotIn'].includes(operator.text ?? '')) {
      yield { at, message: `is empty, but the operator ${operator.text} needs some`, fix: 'list the values' };
    } else if (at.items().length > 0 && ['Exists', 'DoesNotExist'].includes(operator.text ?? '')) {
      yield { at, message: `is set, but the operator ${operator.text} takes none`, fix: 'remove it' };
    }
  }
  for (const { key, values = [] } of requirementsIn(selector)) {
    const invalid = isLabelKey(key) ? values.find(value => !isLabelValue(value)) : key;
    if (invalid === undefined) continue;
    yield {
      at: selector,
      message: `holds ${show(invalid)}, which a label selector cannot express`,
      fix: 'use up to 63 letters, digits, "-", "_" and ".", or narrow the series in the adapter\'s query',
    };
  }
}
