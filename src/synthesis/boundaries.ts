import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Note } from '../cluster/note';
import { clusterScopeOf } from '../cluster/settings';
import { groupBy } from '../kube/json';

const JOINED_CLUSTERS = new Note<IConstruct>('joined-cluster');

/** Has the rules see a chart's objects that are under no `TargetCluster` in the cluster of a construct that acts on them. */
export function joinCluster(chart: Chart, actor: IConstruct): void {
  const cluster = clusterScopeOf(actor);
  if (cluster && !JOINED_CLUSTERS.on(chart).includes(cluster)) JOINED_CLUSTERS.add(chart, cluster);
}

/** The objects that the rules compare with each other: those of each cluster, and of each chart outside any. */
export function byBoundary(objects: readonly ApiObject[]): Map<IConstruct, ApiObject[]> {
  const members = objects.flatMap(object => boundariesOf(object).map(boundary => ({ boundary, object })));
  const groups = groupBy(members, ({ boundary }) => boundary);
  return new Map(Array.from(groups, ([boundary, group]) => [boundary, group.map(({ object }) => object)]));
}

function boundariesOf(object: ApiObject): IConstruct[] {
  const cluster = clusterScopeOf(object);
  if (cluster) return [cluster];
  return JOINED_CLUSTERS.isOn(object.chart) ? JOINED_CLUSTERS.on(object.chart) : [object.chart];
}
