import { replicasOf } from './scale-subresource';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { workloadsMeeting } from '../../checks/views/monitors';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { groupOf } from '../../kube/kinds';
import { podSpecOf } from '../../kube/pods';
import { requirementsIn } from '../../kube/selectors';
import { listed, show } from '../../kube/wording';
import { blockingBounds } from '../budgets';
import { operatorResourceMetrics } from '../model/resource-metrics';
import { controls, isActive } from '../model/vertical';
import { describeScaler, eachScaler, Scaler, scalersIn, scalersNaming, scalersOf } from '../scalers';

const MOST_NAMED = 3;

export const severalScalers: Rule = {
  id: 'hpa-several-scalers',
  severity: Severity.ERROR,
  why: 'Two autoscalers on the same pods both stop with AmbiguousSelector, and KEDA refuses a target that has one already.',
  *check(manifests) {
    const named = scalersIn(manifests).filter(({ names }) => names.kind && names.name);
    const byTarget = groupBy(named, ({ object, target, names }) =>
      target ?? `${groupOf(names.apiVersion)}/${names.kind}/${object.namespace}/${names.name}`);
    for (const [first, ...others] of byTarget.values()) {
      // The same object twice is a duplicate, which another rule reports.
      for (const { reference, names } of others.filter(({ object }) => object.reference !== first.object.reference)) {
        yield {
          at: reference,
          related: [first.object, ...first.target ? [first.target] : []],
          message: `names ${names.kind} ${show(names.name)}, which ${describeScaler(first)} also scales`,
          fix: 'keep one autoscaler, and give it all the metrics',
        };
      }
    }
  },
};

export const sharedPods: Rule = {
  id: 'hpa-shared-pods',
  severity: Severity.ERROR,
  why: 'An autoscaler measures every pod that its target\'s selector matches, whoever owns it. '
    + 'It scales on the wrong load, and stops with AmbiguousSelector if those pods have an autoscaler too.',
  check: eachScaler(function* (scaler, manifests) {
    const { object, target } = scaler;
    if (!target || scalersOf(manifests, target)[0] !== scaler) return;
    const at = target.spec.get('selector');
    // A Rollout may borrow the pod template of a Deployment, and an export holds what controllers made.
    const others = workloadsMeeting(manifests, target.namespace, requirementsIn(at)).filter(other => other.namespace === target.namespace
      && ![target.name, target.spec.get('workloadRef', 'name').text].includes(other.name)
      && !other.get('metadata', 'ownerReferences').exists
      && other.spec.get('replicas').number !== 0);
    const rival = others.flatMap(other => scalersOf(manifests, other)).at(0);
    if (others.length === 0) return;
    const names = listed(others.slice(0, MOST_NAMED).map(({ kind, name }) => `${kind} ${show(name)}`));
    yield {
      at,
      related: [object, ...others],
      unproven: !rival || target.namespace === undefined,
      message: `also matches the pods of ${names}, so ${describeScaler(scaler)} `
        + (rival ? `and ${describeScaler(rival)} both stop` : 'measures those too'),
      fix: 'add a label that only its own pods have to the selector and the template, which takes a new workload',
    };
  }),
};

export const replicasSet: Rule = {
  id: 'hpa-replicas-set',
  severity: Severity.WARNING,
  why: 'Each apply, and each sync of Argo CD or Flux, resets the number of replicas that the autoscaler chose.',
  *check(manifests) {
    for (const { at, scaler } of declaredReplicas(manifests).filter(each => !switchesOff(each))) {
      yield {
        at,
        related: [scaler.object],
        message: `is ${show(at.value)}, but ${describeScaler(scaler)} also sets it`,
        fix: `remove it, and set ${scaler.minReplicasAt.key} on the autoscaler`,
      };
    }
  },
};

export const replicasZero: Rule = {
  id: 'hpa-replicas-zero',
  severity: Severity.WARNING,
  why: 'An autoscaler leaves a target with no replicas alone and reports ScalingDisabled, so no pod ever starts.',
  *check(manifests) {
    for (const { at, scaler } of declaredReplicas(manifests).filter(switchesOff)) {
      yield {
        at,
        related: [scaler.object],
        message: `is 0, which switches ${describeScaler(scaler)} off`,
        fix: 'remove it, so that the autoscaler starts from its minimum',
      };
    }
  },
};

export const blockedDrain: Rule = {
  id: 'hpa-disruption-budget',
  severity: Severity.WARNING,
  why: 'While an autoscaler is at its minimum, a budget that needs all those pods lets none be evicted, and their nodes cannot be drained.',
  check: eachScaler(function* (scaler, manifests) {
    const { object, target, minReplicas, minReplicasAt } = scaler;
    for (const at of target && minReplicas > 0 ? blockingBounds(manifests, target, minReplicas) : []) {
      // A budget that allows nothing at any size is meant so.
      if (at.key !== 'minAvailable' || at.text === '100%') continue;
      const message = `is ${at.scalar}, but ${describeScaler(scaler)} may go down to ${minReplicas}, and then no pod can be evicted`;
      yield { at, related: [object], message, fix: `use maxUnavailable: 1 instead, or raise ${minReplicasAt.key}` };
    }
  }),
};

export const verticalAutoscalerConflict: Rule = {
  id: 'hpa-vertical-autoscaler-conflict',
  severity: Severity.WARNING,
  why: 'Utilization is a share of the request, so a VerticalPodAutoscaler that moves the request undoes what the other decided.',
  *check(manifests) {
    for (const vertical of manifests.ofKind('VerticalPodAutoscaler').filter(isActive)) {
      const { kind, name } = vertical.spec.get('targetRef').textMap();
      const collector = kind === 'OpenTelemetryCollector' ? manifests.find(kind, vertical.namespace, name) : undefined;
      const builtIn = collector ? [{ object: collector, target: collector, resourceMetrics: operatorResourceMetrics(collector) }] : [];
      for (const { object, target, resourceMetrics } of [...scalersNaming(manifests, kind, vertical.namespace, name), ...builtIn]) {
        const containers = target ? podSpecOf(target).get('containers').items().map(each => each.get('name').text) : [];
        const contested = resourceMetrics.find(({ utilization, resource, container }) => utilization !== undefined
          && (container || containers.length === 0 ? [container] : containers).some(each => controls(vertical, resource, each)));
        if (!contested) continue;
        yield {
          at: vertical.spec.get('targetRef'),
          related: [object],
          message: `names ${kind} ${show(name)}, whose ${contested.resource} utilization ${object.kind} ${show(object.name)} scales on`,
          fix: `leave ${contested.resource} out of controlledResources, or set updateMode to "Off"`,
        };
      }
    }
  },
};

interface DeclaredReplicas {
  readonly at: Field;
  readonly scaler: Scaler;
}

function declaredReplicas(manifests: ManifestSet): DeclaredReplicas[] {
  return scalersIn(manifests).flatMap(scaler => {
    const { target } = scaler;
    if (!target || scalersOf(manifests, target)[0] !== scaler) return [];
    const at = replicasOf(manifests, target);
    return at.exists ? [{ at, scaler }] : [];
  });
}

function switchesOff({ at, scaler }: DeclaredReplicas): boolean {
  return at.number === 0 && scaler.object.kind === 'HorizontalPodAutoscaler' && scaler.minReplicas > 0;
}
