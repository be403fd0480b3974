import { replicasOf } from './scale-subresource';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { groupOf } from '../../kube/kinds';
import { show } from '../../kube/wording';
import { controls, isActive } from '../model/vertical';
import { describeScaler, Scaler, scalersIn, scalersNaming, scalersOf } from '../scalers';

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

export const verticalAutoscalerConflict: Rule = {
  id: 'hpa-vertical-autoscaler-conflict',
  severity: Severity.WARNING,
  why: 'Utilization is a share of the request, so a VerticalPodAutoscaler that moves the request undoes what the other decided.',
  *check(manifests) {
    for (const vertical of manifests.ofKind('VerticalPodAutoscaler').filter(isActive)) {
      const { kind, name } = vertical.spec.get('targetRef').textMap();
      for (const scaler of scalersNaming(manifests, kind, vertical.namespace, name)) {
        const contested = scaler.resourceMetrics
          .find(({ utilization, resource, container }) => utilization !== undefined && controls(vertical, resource, container));
        if (!contested) continue;
        yield {
          at: vertical.spec.get('targetRef'),
          related: [scaler.object],
          message: `names ${kind} ${show(name)}, whose ${contested.resource} utilization ${describeScaler(scaler)} scales on`,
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
