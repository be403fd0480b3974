import { Collector, isV1alpha1 } from './collectors';
import { operatorResourceMetrics } from '../../../autoscaling/model/resource-metrics';
import { ScaledPods } from '../../../autoscaling/scaled-pods';
import { DEFAULT_TOLERANCE, describeScaler, Scaler, scalersOf } from '../../../autoscaling/scalers';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { parseQuantity } from '../../../kube/quantity';

/** Why a collector runs as several pods. */
export interface Replication {
  /** Such as `spec.replicas is 3`. */
  readonly reason: string;
  readonly related: readonly Manifest[];
}

export function hasReplicas({ mode }: Collector): boolean {
  return mode !== 'daemonset' && mode !== 'sidecar';
}

/** A bound of the operator's own autoscaler. In v1alpha1 it may also stand directly in `spec`. */
export function autoscalerBound({ object }: Collector, key: 'minReplicas' | 'maxReplicas'): Field {
  const nested = object.spec.get('autoscaler', key);
  const direct = object.spec.get(key);
  return !nested.exists && direct.exists && isV1alpha1(object) ? direct : nested;
}

/** The HPA that the operator makes of `spec.autoscaler`. */
export function builtInScaler(collector: Collector): Scaler | undefined {
  const { object, managed } = collector;
  const [minReplicasAt, maxReplicasAt] = [autoscalerBound(collector, 'minReplicas'), autoscalerBound(collector, 'maxReplicas')];
  if (!managed || !maxReplicasAt.exists) return undefined;
  const reference = object.spec.get('autoscaler');
  return {
    object,
    reference,
    names: { apiVersion: object.apiVersion, kind: object.kind, name: object.name },
    target: object,
    minReplicas: minReplicasAt.number ?? object.spec.get('replicas').number ?? 1,
    maxReplicas: maxReplicasAt.number,
    minReplicasAt,
    maxReplicasAt,
    behavior: reference.get('behavior'),
    scaleUpTolerance: parseQuantity(reference.get('behavior', 'scaleUp', 'tolerance').value) ?? DEFAULT_TOLERANCE,
    resourceMetrics: operatorResourceMetrics(object),
  };
}

/** Everything that sets the number of a collector's pods. */
export function workingScalers(manifests: ManifestSet, collector: Collector): Scaler[] {
  if (!hasReplicas(collector)) return [];
  const builtIn = builtInScaler(collector);
  return [...scalersOf(manifests, collector.object), ...builtIn ? [builtIn] : []];
}

export function describeScalerOf({ object }: Collector, scaler: Scaler): string {
  return scaler.object === object ? 'spec.autoscaler' : describeScaler(scaler);
}

export function scaledPodsOf({ object, container, containerName, neighbours }: Collector): ScaledPods {
  return {
    owner: object,
    containers: [{ name: containerName, at: container }, ...neighbours.map(at => ({ name: at.get('name').text ?? '', at }))],
    podMetadata: [object.spec.get('podAnnotations'), object.get('metadata', 'annotations'), object.get('metadata', 'labels')],
  };
}

/** Unset for a single replica, and for a sidecar, whose pods each have data of their own. */
export function replicationOf(manifests: ManifestSet, collector: Collector): Replication | undefined {
  if (collector.mode === 'daemonset') return { reason: 'the collector runs on every node', related: [] };
  if (!hasReplicas(collector)) return undefined;
  const scaler = workingScalers(manifests, collector).find(({ maxReplicas = 1 }) => maxReplicas > 1);
  if (scaler) return { reason: `${describeScalerOf(collector, scaler)} allows ${scaler.maxReplicas} replicas`, related: [scaler.object] };
  const replicas = collector.object.spec.get('replicas').number ?? 1;
  return replicas > 1 ? { reason: `spec.replicas is ${replicas}`, related: [] } : undefined;
}
