import { Collector, isOperatorMade, isV1alpha1, operatorVersionIn } from './view/collectors';
import { eachManaged } from './view/each';
import { autoscalerBound, builtInScaler, hasReplicas } from './view/scaling';
import { checkDirection } from '../../autoscaling/rules/behavior';
import { checkRange } from '../../autoscaling/rules/fields';
import { describeScaler, scalersNaming, scalersOf } from '../../autoscaling/scalers';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { operatorNames } from '../../kube/otel-operator';
import { parseQuantity } from '../../kube/quantity';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';

export const autoscalerInvalid: Rule = {
  id: 'collector-autoscaler-invalid',
  severity: Severity.ERROR,
  why: 'The operator refuses such a spec.autoscaler, or makes a HorizontalPodAutoscaler of it that the API server refuses.',
  check: eachManaged(function* (collector) {
    const autoscaler = collector.object.spec.get('autoscaler');
    yield* bounds(collector);
    for (const metric of autoscaler.get('metrics').items()) yield* podsMetric(metric);
    // What the schema requires is its finding, and the operator drops an empty list of policies.
    const behavior = ['scaleUp', 'scaleDown'].flatMap(direction => [...checkDirection(autoscaler.get('behavior', direction))]);
    yield* behavior.filter(({ at }) => at.exists && !at.isList);
  }),
};

export const autoscalerConflict: Rule = {
  id: 'collector-autoscaler-conflict',
  severity: Severity.ERROR,
  why: 'Beside spec.autoscaler, a second scaler stops both with AmbiguousSelector, and an HPA with the operator\'s name is overwritten.',
  check: eachManaged(function* (collector, manifests) {
    const { object } = collector;
    const builtIn = builtInScaler(collector);
    if (!builtIn || !hasReplicas(collector)) return;
    const { workload } = operatorNames(object.name);
    const at = builtIn.reference.exists ? builtIn.reference : builtIn.maxReplicasAt;
    const namesake = manifests.find('HorizontalPodAutoscaler', object.namespace, workload);
    if (namesake && !isOperatorMade(namesake)) {
      yield {
        at,
        related: [namesake],
        message: `makes the operator take over and overwrite the HorizontalPodAutoscaler ${show(workload)}`,
        fix: 'remove spec.autoscaler, and give that HorizontalPodAutoscaler another name',
      };
    }
    const onWorkload = ['Deployment', 'StatefulSet'].flatMap(kind => scalersNaming(manifests, kind, object.namespace, workload));
    for (const scaler of [...scalersOf(manifests, object), ...onWorkload].filter(each => each.object !== namesake)) {
      yield {
        at,
        related: [scaler.object],
        message: `is set, but ${describeScaler(scaler)} scales this collector too`,
        fix: 'keep only one',
      };
    }
  }),
};

export const autoscalerReplicas: Rule = {
  id: 'collector-autoscaler-replicas',
  severity: Severity.WARNING,
  why: 'The operator\'s autoscaler writes spec.replicas, so each apply or GitOps sync of a fixed value discards the pods that it added.',
  check: eachManaged(function* (collector, manifests) {
    const at = collector.object.spec.get('replicas');
    const { maxReplicas = 0 } = builtInScaler(collector) ?? {};
    if (at.number === undefined || at.number > maxReplicas || maxReplicas < 1 || !hasReplicas(collector)) return;
    if (scalersOf(manifests, collector.object).length > 0) return;
    yield { at, message: `is ${at.number}, but spec.autoscaler also sets it`, fix: 'remove it, and set spec.autoscaler.minReplicas' };
  }),
};

export const autoscalerPinned: Rule = {
  id: 'collector-autoscaler-pinned',
  severity: Severity.WARNING,
  why: 'Operators 0.132 to 0.137 hold a collector with spec.autoscaler at its minimum, whatever the autoscaler asks for.',
  check: eachManaged(function* (collector, manifests) {
    const deployed = operatorVersionIn(manifests);
    // An operator is usually run with the collector of its own release.
    const version = deployed ?? collector.version;
    const scaler = builtInScaler(collector);
    if (!scaler || !hasReplicas(collector) || !version?.atLeast('0.132.0') || version.atLeast('0.138.0')) return;
    yield {
      at: scaler.reference,
      message: `never scales out under operator ${version.toString()}${deployed ? '' : ', which is the release of the image'}`,
      fix: 'replace it with a HorizontalPodAutoscaler that targets the collector, or run operator 0.138 or later',
    };
  }),
};

function* bounds(collector: Collector): Generator<Violation> {
  const { spec } = collector.object;
  const autoscaler = spec.get('autoscaler');
  const [min, max] = [autoscalerBound(collector, 'minReplicas'), autoscalerBound(collector, 'maxReplicas')];
  if (!max.exists && (min.exists || autoscaler.isMap)) {
    yield { at: max, message: 'is missing, and an autoscaler cannot do without it', fix: 'set it, or remove the autoscaler' };
  }
  const { number: most = Infinity } = max;
  for (const at of [min, spec.get('replicas')].filter(({ number = 0 }) => most >= 1 && number > most)) {
    yield { at, message: `is ${at.number}, above ${max.location} (${most})`, fix: `lower it to at most ${most}, or raise maxReplicas` };
  }
  // The schema of v1beta1 holds the lower bounds.
  if (!isV1alpha1(collector.object)) return;
  for (const at of [min, max, autoscaler.get('targetCPUUtilization'), autoscaler.get('targetMemoryUtilization')]) {
    if (at.exists) yield* checkRange(at, 1);
  }
}

function* podsMetric(metric: Field): Generator<Violation> {
  const type = metric.get('type');
  const target = metric.get('pods', 'target');
  const value = target.get('averageValue');
  const amount = parseQuantity(value.value) ?? 0;
  if (type.text === undefined) return;
  if (type.text !== 'Pods') {
    const fix = 'use targetCPUUtilization or targetMemoryUtilization, or a HorizontalPodAutoscaler of your own';
    yield { at: type, message: `is ${show(type.text)}, but spec.autoscaler takes only Pods metrics`, fix };
  } else if (target.get('type').text !== 'AverageValue') {
    const message = `is ${show(target.get('type').value)}, but a Pods metric is averaged over the pods`;
    yield { at: target.get('type'), message, fix: 'use the type AverageValue, with averageValue' };
  } else if (!Number.isInteger(amount) || amount < 1) {
    const fix = 'use a whole number, or a HorizontalPodAutoscaler of your own';
    yield { at: value, message: `is ${show(value.value)}, but the operator takes only whole numbers from 1`, fix };
  }
}
