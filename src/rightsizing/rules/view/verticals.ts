import { Workload, workloadsIn } from './workloads';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Field } from '../../../kube/field';
import { Manifest } from '../../../kube/manifest';
import { WORKLOAD_KINDS } from '../../../kube/pods';
import { Violation } from '../../../kube/violation';

export const VERTICAL_TARGET_KINDS = [...WORKLOAD_KINDS, 'OpenTelemetryCollector'] as const;

/** A VerticalPodAutoscaler. */
export interface Vertical {
  readonly object: Manifest;
  readonly modeAt: Field;
  readonly mode: string;
  readonly policies: readonly Field[];

  /** What it sizes, if the manifests hold that. */
  readonly workload?: Workload;
}

/** A rule's check that looks at every VerticalPodAutoscaler. */
export function eachVertical(
  check: (vertical: Vertical, manifests: ManifestSet) => Iterable<Violation>,
): (manifests: ManifestSet) => Violation[] {
  return manifests => manifests.view(readVerticals).flatMap(vertical => Array.from(check(vertical, manifests), violation =>
    ({ related: vertical.workload && [vertical.workload.owner], ...violation })));
}

function readVerticals(manifests: ManifestSet): Vertical[] {
  const objects = manifests.ofKind('VerticalPodAutoscaler');
  const byOwner = new Map(objects.length > 0 ? workloadsIn(manifests).map(workload => [workload.owner, workload]) : []);
  return objects.map(object => {
    const { kind, name } = object.spec.get('targetRef').textMap();
    const known = VERTICAL_TARGET_KINDS.find(each => each === kind);
    const target = known && manifests.find(known, object.namespace, name);
    const modeAt = object.spec.get('updatePolicy', 'updateMode');
    const policies = object.spec.get('resourcePolicy', 'containerPolicies').items();
    return { object, modeAt, mode: modeAt.scalar ?? 'Auto', policies, workload: target && byOwner.get(target) };
  });
}
