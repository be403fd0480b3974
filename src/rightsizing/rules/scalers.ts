import { about, describeOrder, describeWorkload, leaveOut, resizedIn } from './view/enrolled';
import { Workload } from './view/workloads';
import { operatorResourceMetrics, ResourceMetric } from '../../autoscaling/model/resource-metrics';
import { isActive } from '../../autoscaling/model/vertical';
import { scalersNaming, verticalsNaming } from '../../autoscaling/scalers';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { show } from '../../kube/wording';

export const verticalAutoscaler: Rule = {
  id: 'rightsize-vertical-autoscaler',
  severity: Severity.ERROR,
  why: 'Two controllers would each undo the other\'s sizes, so the agent skips the pods of a VerticalPodAutoscaler that is not Off.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests)) {
      const { workload, namespace } = enrolled;
      const verticals = namesOf(workload).flatMap(([kind, name]) => verticalsNaming(manifests, kind, namespace, name));
      for (const vertical of verticals.filter(isActive)) {
        yield {
          ...about(enrolled),
          at: vertical.spec.get('targetRef'),
          message: `names ${describeWorkload(workload)}, which ${describeOrder(enrolled)} also resizes`,
          fix: `set updatePolicy.updateMode to "Off", remove the VerticalPodAutoscaler, or ${leaveOut(enrolled)}`,
        };
      }
    }
  },
};

export const horizontalAutoscaler: Rule = {
  id: 'rightsize-horizontal-autoscaler',
  severity: Severity.ERROR,
  why: 'Utilization is a share of the request. Each lowered request would add replicas, whose lighter load would lower it again.',
  *check(manifests) {
    for (const enrolled of resizedIn(manifests)) {
      const { workload, namespace, containers } = enrolled;
      for (const { at, resource, container } of utilizationTargets(manifests, namespace, workload)) {
        const contested = containers.find(({ name, policy }) =>
          (container ?? name) === name && policy.resources.some(each => each === resource));
        if (!contested) continue;
        const other = resource === 'cpu' ? 'MEMORY' : 'CPU';
        yield {
          ...about(enrolled),
          at,
          message: `scales ${describeWorkload(workload)} on ${resource} utilization${at.scalar ? '' : ' by default'}, `
            + `but ${describeOrder(enrolled)} moves the ${resource} request of ${show(contested.name)}`,
          fix: `scale on an average value or another metric, or set the policy's resources to [SizedResource.${other}]`,
        };
      }
    }
  },
};

/** An autoscaler may name a collector, or the workload that the operator makes of it. */
function namesOf({ owner, reference }: Workload): string[][] {
  return [...new Set([`${owner.kind}/${owner.name}`, reference])].map(each => each.split('/'));
}

function utilizationTargets(manifests: ManifestSet, namespace: string, workload: Workload): ResourceMetric[] {
  const scalers = namesOf(workload).flatMap(([kind, name]) => scalersNaming(manifests, kind, namespace, name));
  const metrics = scalers.flatMap(({ resourceMetrics }) => resourceMetrics).filter(({ utilization }) => utilization !== undefined);
  return [...metrics, ...operatorResourceMetrics(workload.owner)];
}
