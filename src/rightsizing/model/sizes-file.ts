import { Field } from '../../kube/field';
import { Kind } from '../../kube/kinds';
import { Manifest } from '../../kube/manifest';
import { OPERATOR_CONTAINER } from '../../kube/otel-operator';
import { containersOf, podSpecOf } from '../../kube/pods';

export const SIZED_KINDS: readonly Kind[] = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'OpenTelemetryCollector'];

/** What `recommend --write` keeps for a cdk8s app. Users commit it, so its format may only grow. */
export interface SizesFile {
  /** By `Kind/namespace/name`, then by container. */
  readonly workloadSizes?: Record<string, Record<string, SizeEntry>>;
}

export type SizeEntries = NonNullable<SizesFile['workloadSizes']>;

export interface SizeEntry {
  readonly requests?: SizeQuantities;
  readonly limits?: SizeQuantities;
}

export interface SizeQuantities {
  /** @format quantity */
  readonly cpu?: string | number;

  /** @format quantity */
  readonly memory?: string | number;
}

/**
 * The kinds and names by which a recommendation may know a workload, its own first.
 * The series do not tell a collector that runs without the operator from one that the operator runs.
 */
export function identitiesOf(workload: Manifest): Array<{ kind: string; name: string }> {
  const { kind, name } = workload;
  const [, collector] = /^(.+)-collector$/.exec(name) ?? [];
  const isCollector = collector && kind !== 'OpenTelemetryCollector' && sizedContainersOf(workload).has(OPERATOR_CONTAINER);
  return [{ kind, name }, ...isCollector ? [{ kind: 'OpenTelemetryCollector', name: collector }] : []];
}

/** Some resources with an entry's values in place of their own. */
export function resized(resources: Field, entry: SizeEntry): Record<string, unknown> {
  const sides = (['limits', 'requests'] as const).filter(side => entry[side]);
  const merged = sides.map(side => [side, { ...resources.get(side).value as object, ...entry[side] }] as const);
  return { ...resources.value as object, ...Object.fromEntries(merged) };
}

/** By each container's name, the map that holds its `resources`. */
export function sizedContainersOf(workload: Manifest): Map<string | undefined, Field> {
  const { knownKind, spec } = workload;
  const byName = (containers: Field[]): Array<[string | undefined, Field]> => containers.map(each => [each.get('name').scalar, each]);
  if (knownKind === 'OpenTelemetryCollector') {
    return new Map([[OPERATOR_CONTAINER, spec], ...byName([...containersOf(spec), ...spec.get('additionalContainers').items()])]);
  }
  return new Map(knownKind && SIZED_KINDS.includes(knownKind) ? byName(containersOf(podSpecOf(workload))) : []);
}
