import { KeplerStrategy } from './props';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { canonicalJson, compareText, nonEmpty } from '../../kube/json';
import { shortHash, kebabCase } from '../../kube/names';
import { MOST_NODE_TERMS, NodeSet, NoExactOpposite, TooManyTerms } from '../../kube/node-set';
import { Requirement, requirementsFor } from '../../kube/selectors';
import { NodeSelectorTerm } from '../../kube/shapes';
import { show } from '../../kube/wording';
import { checkNodeSelectorTerm } from '../../workload/placement';

const LONGEST_HINT = 20;

/** The nodes of a strategy. */
export interface Selector {
  readonly nodes: NodeSet;

  /** Equal for selectors that differ only in order, or in being written as labels or as terms. Undefined selects all. */
  readonly name?: string;
}

export function selectorOf({ nodeSelector = {}, nodeSelectorTerms = [] }: KeplerStrategy, at: Field): Selector {
  nodeSelectorTerms.forEach((term, index) => checkNodeSelectorTerm(term, at.get('nodeSelectorTerms', index)));
  const labels = requirementsFor(nodeSelector);
  // An empty term selects nothing, and a list of only such terms counts as no list.
  const given = nodeSelectorTerms.filter(term => nonEmpty(term.matchExpressions) ?? nonEmpty(term.matchFields));
  if (labels.length === 0 && given.length === 0) return { nodes: NodeSet.ALL };

  const onLabels = labels.map(({ key, operator, values = [] }) => ({ key, operator, values: [...values] }));
  const terms = (nonEmpty(given) ?? [{}]).map(term => ({ ...term, matchExpressions: [...onLabels, ...term.matchExpressions ?? []] }));
  return { nodes: exactly(at, () => NodeSet.ofTerms(terms)), name: nameOf(terms) };
}

/** Runs an operation on sets of nodes, and blames a field if its result cannot be written as node affinity. */
export function exactly<T>(at: Field, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (error instanceof TooManyTerms) {
      refuse(at, `needs more than the limit of ${MOST_NODE_TERMS} node selector terms to keep the node groups apart`,
        'tell the groups apart by fewer labels, ideally by one');
    }
    if (!(error instanceof NoExactOpposite)) throw error;
    const { key, operator } = error.requirement;
    return refuse(at, `uses ${operator} on ${show(key)}, but nodes where that label is not a number would then get no collector`,
      `list the values with In, or keep the collector to nodes where ${show(key)} is a number, with Gt or Lt in collector.affinity`);
  }
}

/** A readable hint and a digest. Users' DaemonSets are named by this, so it must never change. */
function nameOf(terms: readonly NodeSelectorTerm[]): string {
  const sortedSet = (items: readonly string[]): string[] => [...new Set(items)].sort(compareText);
  const written = (requirements: readonly Requirement[] = []): string[] =>
    sortedSet(requirements.map(({ key, operator, values = [] }) => canonicalJson([key, operator, sortedSet(values)])));
  const canonical = sortedSet(terms.map(term => canonicalJson([written(term.matchExpressions), written(term.matchFields)])));

  const words = terms.flatMap(term => [...term.matchExpressions ?? [], ...term.matchFields ?? []]).flatMap(hintsOf);
  const hint = kebabCase(sortedSet(words).join(' ')).slice(0, LONGEST_HINT).replace(/-$/, '');
  return `${hint || 'nodes'}-${shortHash(canonicalJson(canonical))}`;
}

function hintsOf({ key, operator, values = [] }: Requirement): string[] {
  const label = key.slice(key.indexOf('/') + 1);
  if (operator === 'In') return values.map(value => value === '' || value === 'true' ? label : value);
  return operator === 'Exists' ? [label] : [];
}
