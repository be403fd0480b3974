import { ManifestSet } from '../checks/engine/manifest-set';
import { Field } from '../kube/field';
import { groupBy } from '../kube/json';
import { Manifest } from '../kube/manifest';
import { podTemplateOf } from '../kube/pods';
import { selects } from '../kube/selectors';

/** The bounds of disruption budgets that allow no eviction from a workload or a collector with this many replicas. */
export function blockingBounds(manifests: ManifestSet, target: Manifest, replicas: number): Field[] {
  const labels = podTemplateOf(target).get('metadata', 'labels');
  const budgets = (manifests.view(budgetsByNamespace).get(target.namespace) ?? []).map(({ spec }) => spec)
    .filter(spec => labels.exists && spec.get('selector').exists && selects(spec.get('selector'), labels.textMap()));
  return [target.spec.get('podDisruptionBudget'), ...budgets].flatMap(budget => {
    const [least, most] = [budget.get('minAvailable'), budget.get('maxUnavailable')];
    const needed = least.number ?? Math.ceil(replicas * parseInt(least.text ?? '', 10) / 100);
    if (needed >= replicas) return [least];
    return most.scalar === '0' || most.scalar === '0%' ? [most] : [];
  });
}

function budgetsByNamespace(manifests: ManifestSet): Map<string | undefined, Manifest[]> {
  return groupBy(manifests.ofKind('PodDisruptionBudget'), ({ namespace }) => namespace);
}
