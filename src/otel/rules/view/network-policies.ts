import { Collector } from './collectors';
import { podLabelsOf } from './network';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Field } from '../../../kube/field';
import { groupBy } from '../../../kube/json';
import { Manifest } from '../../../kube/manifest';
import { requirementsIn, selects } from '../../../kube/selectors';

/** Stands for the label of a policy that asks for no label with one value. */
const ANY_LABEL = '*';

/** Whether a NetworkPolicy of the manifests lets UDP reach a collector at a port. An unknown port may be any. */
export function isUdpAdmitted(manifests: ManifestSet, collector: Collector, port: number | undefined): boolean {
  const labels = podLabelsOf(collector);
  const index = manifests.view(udpPoliciesByLabel);
  const keys = [ANY_LABEL, ...Object.entries(labels).map(([key, value]) => `${key}=${value}`)];
  return [collector.object.namespace ?? '', '']
    .flatMap(namespace => keys.map(key => index.get(`${namespace}/${key}`) ?? []))
    .some(policies => policies.some(policy => admitsUdp(policy, port) && selects(policy.spec.get('podSelector'), labels)));
}

/** Files each policy under its rarest label, so that a collector meets few of those that are meant for others. */
function udpPoliciesByLabel(manifests: ManifestSet): Map<string, Manifest[]> {
  const policies = manifests.ofKind('NetworkPolicy').filter(policy => admitsUdp(policy, undefined));
  const uses = groupBy(policies.flatMap(requiredLabels), label => label);
  const countOf = (label: string): number => uses.get(label)?.length ?? 0;
  return groupBy(policies, policy => {
    const [rarest = ANY_LABEL] = requiredLabels(policy).sort((left, right) => countOf(left) - countOf(right));
    return `${policy.namespace ?? ''}/${rarest}`;
  });
}

function requiredLabels(policy: Manifest): string[] {
  return requirementsIn(policy.spec.get('podSelector'))
    .flatMap(({ key, operator, values = [] }) => operator === 'In' && values.length === 1 ? [`${key}=${values[0]}`] : []);
}

function admitsUdp(policy: Manifest, port: number | undefined): boolean {
  const covers = (entry: Field): boolean => {
    const first = entry.get('port').number;
    if (entry.get('protocol').text !== 'UDP') return false;
    return first === undefined || port === undefined || (first <= port && port <= (entry.get('endPort').number ?? first));
  };
  return policy.spec.get('ingress').items().map(rule => rule.get('ports').items()).some(ports => ports.length === 0 || ports.some(covers));
}
