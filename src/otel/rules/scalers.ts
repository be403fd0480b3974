import { Collector, isConfigured, isOperatorMade } from './view/collectors';
import { eachCollector, eachManaged } from './view/each';
import { builtInScaler, describeScalerOf, hasReplicas, scaledPodsOf, workingScalers } from './view/scaling';
import { missingRequests, targetAmount, targetsAboveLimits, unknownContainers } from '../../autoscaling/scaled-pods';
import { Scaler, scalersNaming, scalersOf } from '../../autoscaling/scalers';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { operatorNames } from '../../kube/otel-operator';
import { limitOf, requestOf } from '../../kube/pods';
import { showMebibytes } from '../../kube/quantity';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { ofType } from '../model/facts/components';
import { IDLE_MEMORY, limiterThresholds } from '../model/facts/memory';

/** The memory that the collector itself uses when a metric is on target. */
interface MemoryTarget {
  readonly scaler: Scaler;
  readonly at: Field;
  readonly bytes: number;

  /** Such as `is 90% of the request, or 1843Mi`. */
  readonly description: string;
}

const NEAR_IDLE = 1.5 * IDLE_MEMORY;

export const scalerOnWorkload: Rule = {
  id: 'hpa-collector-workload',
  severity: Severity.ERROR,
  why: 'The operator keeps copying a collector\'s spec.replicas onto its workload, so pods that a scaler adds there die at once.',
  check: eachManaged(function* ({ object, mode }, manifests) {
    if (mode === 'sidecar' || object.spec.get('managementState').text === 'unmanaged') return;
    const { workload } = operatorNames(object.name);
    for (const kind of ['Deployment', 'StatefulSet', 'DaemonSet']) {
      for (const { reference, target } of scalersNaming(manifests, kind, object.namespace, workload)) {
        if (target && !isOperatorMade(target)) continue;
        yield {
          at: reference,
          message: `is the ${kind} ${show(workload)}, whose replicas the operator resets to those of the collector ${show(object.name)}`,
          fix: `target apiVersion ${object.apiVersion}, kind OpenTelemetryCollector, name ${object.name}`,
        };
      }
    }
  }),
};

export const scalerMode: Rule = {
  id: 'hpa-collector-mode',
  severity: Severity.ERROR,
  why: 'The number of replicas of a daemonset, sidecar or unmanaged collector has no effect, so scaling it changes nothing.',
  check: eachManaged(function* (collector, manifests) {
    const { object, mode } = collector;
    const unmanaged = object.spec.get('managementState').text === 'unmanaged';
    if (hasReplicas(collector) && !unmanaged) return;
    const builtIn = builtInScaler(collector);
    for (const scaler of [...scalersOf(manifests, object), ...builtIn && !unmanaged ? [builtIn] : []]) {
      const state = unmanaged ? 'managementState is unmanaged' : `mode is ${mode}`;
      const remedy = unmanaged ? 'let the operator manage it' : 'use the mode deployment or statefulset';
      yield {
        at: scaler.reference,
        message: `scales the collector ${show(object.name)}, whose ${state}, so its number of replicas is ignored`,
        fix: `remove ${describeScalerOf(collector, scaler)}, or ${remedy}`,
      };
    }
  }),
};

export const scalerRequests: Rule = {
  id: 'hpa-collector-requests',
  severity: Severity.ERROR,
  why: 'Utilization is a share of the request. When a measured container of a collector has none, the autoscaler never scales on it.',
  check: eachManaged((collector, manifests) =>
    workingScalers(manifests, collector).flatMap(scaler => [...missingRequests(manifests, scaler, scaledPodsOf(collector))])),
};

export const scalerContainer: Rule = {
  id: 'hpa-collector-container',
  severity: Severity.ERROR,
  why: 'The operator calls the collector\'s container otc-container. A metric of a container that no pod has always fails.',
  check: eachManaged((collector, manifests) =>
    workingScalers(manifests, collector).flatMap(scaler => [...unknownContainers(scaler, scaledPodsOf(collector))])),
};

export const targetUnreachable: Rule = {
  id: 'hpa-collector-target-unreachable',
  severity: Severity.WARNING,
  why: 'When memory_limiter or a limit holds a collector below its autoscaler\'s target, it refuses data instead of getting replicas.',
  check: eachCollector(function* (collector, manifests) {
    const aboveLimiter = [...targetsAboveLimiter(manifests, collector)];
    yield* aboveLimiter;
    // The limits of plain workloads are checked with those of any other.
    if (!collector.managed) return;
    for (const scaler of workingScalers(manifests, collector)) {
      const aboveLimits = [...targetsAboveLimits(scaler, scaledPodsOf(collector))];
      yield* aboveLimits.filter(({ at }) => !aboveLimiter.some(other => other.at.location === at.location));
    }
  }),
};

export const targetNearIdle: Rule = {
  id: 'hpa-collector-target-near-idle',
  severity: Severity.WARNING,
  why: 'A memory target is a share of the request, not of the limit. Near an idle collector\'s use, it keeps replicas at their maximum.',
  check: eachCollector(function* (collector, manifests) {
    for (const { at, bytes, description, scaler } of memoryTargets(manifests, collector).filter(each => each.bytes < NEAR_IDLE)) {
      yield {
        at,
        related: [scaler.object],
        message: `${description}, but the collector ${show(collector.object.name)} idles at about ${showMebibytes(IDLE_MEMORY)}`,
        fix: `raise the memory request or the target, from ${showMebibytes(bytes)} to at least ${showMebibytes(2 * IDLE_MEMORY)}`,
      };
    }
  }),
};

function* targetsAboveLimiter(manifests: ManifestSet, collector: Collector): Generator<Violation> {
  const targets = memoryTargets(manifests, collector);
  if (targets.length === 0 || !isConfigured(collector)) return;
  const limiters = ofType(collector.used, 'processors', 'memory_limiter').flatMap(({ id, body }) => {
    const thresholds = limiterThresholds(body, limitOf(collector.container, 'memory'));
    return thresholds ? [{ id, soft: thresholds.soft }] : [];
  });
  const [lowest] = limiters.sort((left, right) => left.soft - right.soft);
  for (const { scaler, at, bytes, description } of lowest ? targets : []) {
    const margin = 1 + scaler.scaleUpTolerance;
    if (bytes * margin < lowest.soft) continue;
    yield {
      at,
      related: [scaler.object],
      message: `${description}, so ${describeScalerOf(collector, scaler)} adds replicas from ${showMebibytes(bytes * margin)}, `
        + `but ${show(lowest.id)} refuses data from ${showMebibytes(lowest.soft)}`,
      fix: `lower the target to under ${showMebibytes(lowest.soft / margin)}, or raise the limits of ${show(lowest.id)}`,
    };
  }
}

function memoryTargets(manifests: ManifestSet, collector: Collector): MemoryTarget[] {
  return workingScalers(manifests, collector).flatMap(scaler => scaler.resourceMetrics.flatMap(metric => {
    const { at, resource, container, utilization } = metric;
    if (resource !== 'memory' || (container !== undefined && container !== collector.containerName)) return [];
    const amount = targetAmount(scaledPodsOf(collector), metric) ?? 0;
    // Other containers are taken to be on target as well.
    const others = container ? 0 : collector.neighbours.reduce((sum, other) => sum + (requestOf(other, 'memory') ?? 0), 0);
    const bytes = amount - others * (utilization ?? 100) / 100;
    const description = utilization === undefined
      ? `is ${show(at.value)}`
      : `is ${utilization}% of the memory request, or ${showMebibytes(bytes)}`;
    return bytes > 0 ? [{ scaler, at, bytes, description }] : [];
  }));
}
