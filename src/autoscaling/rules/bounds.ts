import { checkRange } from './fields';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { eachScaler, Scaler } from '../scalers';

const SCALE_TO_ZERO_SINCE = '1.37';

export const invalidBounds: Rule = {
  id: 'hpa-invalid-bounds',
  severity: Severity.ERROR,
  why: 'The API server refuses an autoscaler whose bounds are missing, below 1 or in the wrong order.',
  check: eachScaler(function* (scaler, manifests) {
    const { object, minReplicas, maxReplicas, minReplicasAt, maxReplicasAt } = scaler;
    const isKeda = object.kind === 'ScaledObject';
    if (!isKeda || maxReplicasAt.exists) yield* checkRange(maxReplicasAt, 1);
    if (minReplicas < 0) yield* checkRange(minReplicasAt, isKeda ? 0 : 1);
    if (minReplicas === 0 && !isKeda) yield* checkScaleToZero(manifests, scaler);
    if (maxReplicas !== undefined && maxReplicas >= 1 && minReplicas > maxReplicas) {
      yield {
        at: minReplicasAt,
        message: `is ${minReplicas}, above ${maxReplicasAt.key} (${maxReplicas})`,
        fix: `lower it, or raise ${maxReplicasAt.key} to at least ${minReplicas}`,
      };
    }
  }),
};

function* checkScaleToZero({ kubernetesVersion }: ManifestSet, { object, minReplicasAt: at }: Scaler): Generator<Violation> {
  const canWake = object.spec.get('metrics').items().some(metric => ['Object', 'External'].includes(metric.get('type').text ?? ''));
  if (kubernetesVersion.before(SCALE_TO_ZERO_SINCE)) {
    yield {
      at,
      unproven: canWake,
      message: `is 0, which Kubernetes ${kubernetesVersion.toString()} refuses unless the feature gate HPAScaleToZero is on`,
      fix: 'raise it to 1, or scale with KEDA',
    };
  } else if (!canWake) {
    yield { at, message: 'is 0, but every metric needs running pods', fix: 'raise it to 1, or add an Object or External metric' };
  }
}

export const fixedReplicaCount: Rule = {
  id: 'hpa-fixed-replica-count',
  severity: Severity.WARNING,
  why: 'An autoscaler whose bounds are equal never scales, whatever its metrics say.',
  check: eachScaler(function* ({ object, minReplicas, maxReplicas, minReplicasAt, maxReplicasAt }) {
    if (minReplicas < 1 || minReplicas !== maxReplicas || object.spec.get('idleReplicaCount').exists) return;
    yield {
      at: maxReplicasAt,
      message: `is ${maxReplicas}, the same as ${minReplicasAt.key}, so the number of replicas never changes`,
      fix: 'widen the bounds, or remove the autoscaler and set replicas',
    };
  }),
};
