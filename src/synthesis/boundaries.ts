import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { clusterScopeOf } from '../cluster/settings';

const clustersByChart = new WeakMap<Chart, Set<IConstruct>>();

/** Has the rules see a chart's objects that are under no `TargetCluster` in the cluster of a construct that acts on them. */
export function joinCluster(chart: Chart, actor: IConstruct): void {
  const cluster = clusterScopeOf(actor);
  if (cluster) clustersByChart.set(chart, (clustersByChart.get(chart) ?? new Set<IConstruct>()).add(cluster));
}

/** The objects that the rules compare with each other: those of each cluster, and of each chart outside any. */
export function byBoundary(objects: readonly ApiObject[]): Map<IConstruct, ApiObject[]> {
  const groups = new Map<IConstruct, ApiObject[]>();
  for (const object of objects) {
    const cluster = clusterScopeOf(object);
    for (const boundary of cluster ? [cluster] : clustersByChart.get(object.chart) ?? [object.chart]) {
      if (!groups.has(boundary)) groups.set(boundary, []);
      groups.get(boundary)?.push(object);
    }
  }
  return groups;
}
