import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupOf } from '../../kube/kinds';
import { podTemplateOf } from '../../kube/pods';
import { missingRequests, runningContainers, ScaledPods, targetsAboveLimits, unknownContainers } from '../scaled-pods';
import { Scaler, scalersIn } from '../scalers';

export const missingRequest: Rule = {
  id: 'hpa-missing-request',
  severity: Severity.ERROR,
  why: 'Utilization is use divided by requests. If one measured container has none, the metric fails with FailedGetResourceMetric.',
  *check(manifests) {
    for (const { scaler, pods } of manifests.view(scaledTemplates)) yield* missingRequests(manifests, scaler, pods);
  },
};

export const unknownContainer: Rule = {
  id: 'hpa-unknown-container',
  severity: Severity.ERROR,
  why: 'A metric of a container that the pods do not run always fails, and while it does the autoscaler never scales down.',
  *check(manifests) {
    for (const { scaler, pods } of manifests.view(scaledTemplates)) yield* unknownContainers(scaler, pods);
  },
};

export const targetAboveLimit: Rule = {
  id: 'hpa-target-above-limit',
  severity: Severity.WARNING,
  why: 'The pods are throttled or killed at their limit before their use passes the target, so no replica comes to relieve them.',
  *check(manifests) {
    for (const { scaler, pods } of manifests.view(scaledTemplates)) yield* targetsAboveLimits(scaler, pods);
  },
};

/** The scalers whose target has a pod template: the built-in workloads, and Argo's Rollouts. */
function scaledTemplates(manifests: ManifestSet): Array<{ scaler: Scaler; pods: ScaledPods }> {
  return scalersIn(manifests).flatMap(scaler => {
    const { target: owner } = scaler;
    if (!owner || owner.kind === 'DaemonSet' || !['apps', '', 'argoproj.io'].includes(groupOf(owner.apiVersion))) return [];
    const template = podTemplateOf(owner);
    const podSpec = template.get('spec');
    const containers = runningContainers(podSpec.get('containers'), podSpec.get('initContainers'));
    const podMetadata = [template.get('metadata', 'labels'), template.get('metadata', 'annotations')];
    return [{ scaler, pods: { owner, containers, podSpec, podMetadata } }];
  });
}
