import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Note } from '../cluster/note';
import { isOurs, objectsIn } from '../cluster/objects';
import { Stage, stageOf } from '../cluster/stages';

/** The dependencies that we added, as against the user's. */
const WAITS_FOR = new Note<IConstruct>('waits-for');

/**
 * Has cdk8s write a chart in an order in which it can be applied, whenever its objects were made:
 * the Namespaces that hold our objects first, and what a construct's pods need before its workloads.
 *
 * cdk8s resolves every dependency of the app again for each chart, so this adds only those that are needed.
 */
export function orderForApply(chart: Chart): void {
  const objects = objectsIn(chart).filter(object => object.chart === chart);
  const positions = new Map(objects.map((object, index) => [object, index]));
  const isBefore = (one: ApiObject, other: ApiObject): boolean => (positions.get(one) ?? 0) < (positions.get(other) ?? 0);
  // cdk8s keeps the order of creation only as long as nothing depends on anything.
  const shuffled = chart.node.findAll().some(construct => usersDependenciesOf(construct).some(other => Chart.of(other) === chart));

  for (const [early, followers] of followersByObject(objects)) {
    const wanted = shuffled ? followers : followers.slice(0, 1).filter(first => isBefore(first, early));
    // The user's own dependency wins.
    const needed = shuffled ? allDependenciesOf(early) : new Set();
    for (const follower of wanted.filter(each => !needed.has(each) && !WAITS_FOR.on(each).includes(early))) {
      follower.node.addDependency(early);
      WAITS_FOR.add(follower, early);
    }
  }
}

/** Each object that must come early, with those that must follow it. */
function followersByObject(objects: readonly ApiObject[]): Array<[ApiObject, ApiObject[]]> {
  const ours = objects.filter(isOurs);
  const inUse = new Set(ours.map(({ metadata }) => metadata.namespace));
  const namespaces = objects.filter(object => stageOf(object) === Stage.NAMESPACE && (isOurs(object) || inUse.has(object.name)));
  const others = objects.filter(object => !namespaces.includes(object));
  const workloadsBeside = (object: ApiObject): ApiObject[] => objectsIn(object.node.scope ?? object)
    .filter(other => stageOf(other) === Stage.WORKLOAD && isOurs(other) && other.chart === object.chart);
  return [
    ...namespaces.map((namespace): [ApiObject, ApiObject[]] => [namespace, others]),
    ...ours.filter(object => stageOf(object) === Stage.PREREQUISITE)
      .map((object): [ApiObject, ApiObject[]] => [object, workloadsBeside(object)]),
  ];
}

function usersDependenciesOf(construct: IConstruct): IConstruct[] {
  return construct.node.dependencies.filter(dependency => !WAITS_FOR.on(construct).includes(dependency));
}

/** All that cdk8s writes before an object: a dependency of any scope above it counts, with everything below that dependency. */
function allDependenciesOf(object: ApiObject): Set<IConstruct> {
  const found = new Set<IConstruct>([object]);
  for (const construct of found) {
    const dependencies = construct.node.scopes.flatMap(scope => scope.node.dependencies).filter(other => Chart.of(other) === object.chart);
    for (const dependency of dependencies.flatMap(objectsIn)) found.add(dependency);
  }
  return found;
}

/** The charts that cdk8s writes before this one: those within it, those that anything in it depends on, and theirs in turn. */
export function chartsBefore(chart: Chart): Set<Chart> {
  const found = new Set([chart]);
  for (const { node } of found) {
    for (const construct of node.findAll().flatMap(each => [each, ...each.node.dependencies])) found.add(Chart.of(construct));
  }
  found.delete(chart);
  return found;
}
