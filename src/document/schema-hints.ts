import { Field } from '../kube/field';
import { Manifest } from '../kube/manifest';

const NOT_PASSED_ON = 'remove it, since the operator cannot set it; a mutating admission policy can';

/** Faults that are no misspelling but a known misunderstanding, by kind and by path without list indexes. */
const HINTS: Readonly<Record<string, string>> = {
  'OpenTelemetryCollector spec.config': 'write a map for opentelemetry.io/v1beta1, and text after "config: |" for v1alpha1',
  'OpenTelemetryCollector spec.imagePullSecrets': 'move it to a ServiceAccount, and name that in spec.serviceAccount',
  'OpenTelemetryCollector spec.serviceAccountName': 'rename it to serviceAccount',
  'OpenTelemetryCollector spec.podLabels': 'move the labels to metadata.labels, which the pods inherit',
  'OpenTelemetryCollector spec.labels': 'move the labels to metadata.labels, which the pods inherit',
  'OpenTelemetryCollector spec.annotations': 'rename it to podAnnotations',
  'OpenTelemetryCollector spec.containers': 'rename it to additionalContainers',
  'OpenTelemetryCollector spec.dnsConfig': 'rename it to podDnsConfig, which needs opentelemetry.io/v1beta1',
  'OpenTelemetryCollector spec.autoscaling': 'rename it to autoscaler',
  'OpenTelemetryCollector spec.args': 'write a map of flags without their dashes, such as {feature-gates: …}',
  'OpenTelemetryCollector spec.minReplicas': 'move it to spec.autoscaler.minReplicas',
  'OpenTelemetryCollector spec.maxReplicas': 'move it to spec.autoscaler.maxReplicas',
  'OpenTelemetryCollector spec.updateStrategy': 'rename it to daemonSetUpdateStrategy or deploymentUpdateStrategy',
  'OpenTelemetryCollector spec.service': 'remove it; the operator\'s Services are ClusterIP, so add your own for another type',
  'OpenTelemetryCollector spec.serviceType': 'remove it; the operator\'s Services are ClusterIP, so add your own for another type',
  'OpenTelemetryCollector spec.resizePolicy': NOT_PASSED_ON,
  'OpenTelemetryCollector spec.runtimeClassName': NOT_PASSED_ON,
  'OpenTelemetryCollector spec.schedulerName': NOT_PASSED_ON,
  'OpenTelemetryCollector spec.ports.containerPort': 'rename it to port',
  'OpenTelemetryCollector spec.livenessProbe.httpGet': 'remove it; the operator probes the health_check extension',
  'OpenTelemetryCollector spec.readinessProbe.httpGet': 'remove it; the operator probes the health_check extension',
  'OpenTelemetryCollector spec.startupProbe.httpGet': 'remove it; the operator probes the health_check extension',
  'HorizontalPodAutoscaler spec.targetCPUUtilizationPercentage': 'write it as a Resource metric for cpu in spec.metrics',
  'HorizontalPodAutoscaler spec.metrics': 'use apiVersion autoscaling/v2, where it is a list',
  'HorizontalPodAutoscaler spec.behavior': 'use apiVersion autoscaling/v2, where it is a map',
  'HorizontalPodAutoscaler spec.metrics.resource.targetAverageUtilization': 'write target: {type: Utilization, averageUtilization: …}',
  'HorizontalPodAutoscaler spec.metrics.resource.targetAverageValue': 'write target: {type: AverageValue, averageValue: …}',
  'HorizontalPodAutoscaler spec.scaleTargetRef.namespace': 'remove it, and put the autoscaler in its target\'s namespace',
  'Tuned spec.recommend.nodeSelector': 'write it as match: [{label: …, value: …}]',
};

/** What to do about a field that is unknown or of the wrong type, where we know better than the general advice. */
export function hintFor(at: Field): string | undefined {
  return HINTS[`${Manifest.owning(at)?.kind} ${at.location.replace(/\[\d+\]/g, '')}`];
}
