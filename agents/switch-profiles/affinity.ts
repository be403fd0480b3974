import { Node } from './world';
import { nonEmpty } from '../../src/kube/json';
import { intersectTerms } from '../../src/kube/selectors';
import { NodeSelectorTerm } from '../../src/kube/shapes';
import { NodeLabel } from '../../src/tuned/model/orders';

const HOSTNAME = 'kubernetes.io/hostname';

type Requirement = NonNullable<NodeSelectorTerm['matchFields']>[number];

/** A gated pod's required node affinity, narrowed by a term. */
export function narrowed(own: readonly NodeSelectorTerm[], addition: NodeSelectorTerm): NodeSelectorTerm[] {
  // Kubernetes lets a pod's terms get more requirements, but not change in number. An empty one selects no node, and stays so.
  return own.length === 0 ? [addition] : own.map(term => intersectTerms([term], [addition])[0] ?? term);
}

/**
 * Selects the verified nodes while they have the profile's label, so that a pod which is still pending keeps off one that has lost it.
 *
 * A requirement on the name takes one value, and so this goes by host names, which are usually there and unique.
 * Whichever other nodes they let in are shut out by name.
 */
export function termFor(label: NodeLabel, verified: readonly Node[], all: readonly Node[]): NodeSelectorTerm {
  const labelled = { key: label.key, operator: 'In', values: [label.value] };
  if (verified.length === 1) return { matchExpressions: [labelled], matchFields: [onName('In', verified[0].name)] };

  const names = new Set(verified.map(({ name }) => name));
  const allHaveOne = verified.every(({ labels }) => HOSTNAME in labels);
  const hostnames = allHaveOne ? new Set(verified.map(({ labels }) => labels[HOSTNAME])) : undefined;
  const others = all.filter(({ name, labels }) => !names.has(name) && (hostnames?.has(labels[HOSTNAME]) ?? true));
  return {
    matchExpressions: [labelled, ...hostnames ? [{ key: HOSTNAME, operator: 'In', values: [...hostnames] }] : []],
    matchFields: nonEmpty(others.map(({ name }) => onName('NotIn', name))),
  };
}

function onName(operator: string, name: string): Requirement {
  return { key: 'metadata.name', operator, values: [name] };
}
