import type { k8s } from 'cdk8s-plus-27';
import { WorkloadOptions } from './options';
import { checkLabelKey, checkLabelValue, checkOneOf } from '../cluster/foreign-props';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { nonEmpty } from '../kube/json';
import { isDnsSubdomain } from '../kube/names';
import { intersectTerms } from '../kube/selectors';
import { NodeSelectorTerm, PodSpec } from '../kube/shapes';
import { show } from '../kube/wording';

export type Placement = Pick<PodSpec, 'nodeSelector' | 'affinity' | 'tolerations' | 'priorityClassName'>;

/** Where a program can run, whatever the user chooses. */
export interface PlacementNeeds {
  readonly nodeSelector?: Record<string, string>;

  /** Alternatives, of which a node must meet one. */
  readonly nodeTerms?: readonly NodeSelectorTerm[];
  readonly defaultTolerations?: k8s.Toleration[];
}

export const LINUX: Record<string, string> = { 'kubernetes.io/os': 'linux' };

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'] as const;

/** The placement in a user's options, narrowed to what the program needs. `at` is where the options stand, for errors. */
export function placementOf(options: WorkloadOptions, needs: PlacementNeeds = {}, at: Field = Field.of(options)): Placement {
  const { nodeSelector, affinity, tolerations, priorityClassName } = options;
  for (const [key, needed] of Object.entries(needs.nodeSelector ?? {})) {
    const value = nodeSelector?.[key] ?? needed;
    if (value !== needed) refuse(at.get('nodeSelector', key), `is ${show(value)}, but this runs only on ${needed}`, 'remove it');
  }
  tolerations?.forEach((toleration, index) => checkToleration(toleration, at.get('tolerations', index)));
  return {
    nodeSelector: nonEmpty({ ...nodeSelector, ...needs.nodeSelector }),
    affinity: affinityOf(affinity, needs.nodeTerms, at.get('affinity')),
    tolerations: nonEmpty(tolerations ?? needs.defaultTolerations),
    priorityClassName,
  };
}

/** Refuses a term that Kubernetes would. */
export function checkNodeSelectorTerm({ matchExpressions, matchFields }: NodeSelectorTerm, at: Field): void {
  matchExpressions?.forEach((requirement, index) => checkRequirement(requirement, at.get('matchExpressions', index)));
  matchFields?.forEach(({ key, operator, values = [] }, index) => {
    if (key === 'metadata.name' && ['In', 'NotIn'].includes(operator) && values.length === 1 && isDnsSubdomain(values[0])) return;
    refuse(at.get('matchFields', index), 'is not a requirement on a field that Kubernetes accepts',
      'use the key "metadata.name", the operator In or NotIn, and the name of one node');
  });
}

/** Refuses a requirement on a label that Kubernetes would. */
export function checkRequirement({ key, operator, values = [] }: k8s.NodeSelectorRequirement, at: Field): void {
  checkLabelKey(key, at);
  checkOneOf(operator, OPERATORS, at.get('operator'));
  values.forEach((value, index) => checkLabelValue(value, at.get('values', index)));

  const misfit = (wanted: string): never =>
    refuse(at.get('values'), `is ${JSON.stringify(values)}, but ${operator} takes ${wanted}`, 'change the values or the operator');
  if (operator.endsWith('In') && values.length === 0) misfit('at least one value');
  if (operator.includes('Exist') && values.length > 0) misfit('none');
  if (['Gt', 'Lt'].includes(operator) && !/^\d{1,15}$/.test(values.join())) misfit('one whole number');
}

function affinityOf(affinity: k8s.Affinity | undefined, needed: PlacementNeeds['nodeTerms'], at: Field): k8s.Affinity | undefined {
  const given = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const termsAt = at.get('nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', 'nodeSelectorTerms');
  given?.forEach((term, index) => checkNodeSelectorTerm(term, termsAt.get(index)));
  if (given?.every(term => !term.matchExpressions?.length && !term.matchFields?.length)) {
    refuse(termsAt, 'has no requirement, so it selects no node', 'add one, or remove it');
  }
  if (!needed) return nonEmpty(affinity);
  const selector = { nodeSelectorTerms: given ? intersectTerms(needed, given) : [...needed] };
  return { ...affinity, nodeAffinity: { ...affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: selector } };
}

function checkToleration({ key, operator = 'Equal', value, effect, tolerationSeconds }: k8s.Toleration, at: Field): void {
  checkOneOf(operator, ['Equal', 'Exists'], at.get('operator'));
  if (effect) checkOneOf(effect, ['NoSchedule', 'PreferNoSchedule', 'NoExecute'], at.get('effect'));
  if (key) checkLabelKey(key, at);
  else if (operator !== 'Exists') refuse(at.get('key'), 'is missing', 'name the taint, or set operator to "Exists" to tolerate all');
  if (value) checkLabelValue(value, at.get('value'));
  if (value && operator === 'Exists') {
    refuse(at.get('value'), `is ${show(value)}, but the operator Exists takes none`, 'remove it, or use "Equal"');
  }
  if (tolerationSeconds !== undefined && effect !== 'NoExecute') {
    refuse(at.get('tolerationSeconds'), `is ${tolerationSeconds}, but only evictions wait`, 'set effect to "NoExecute"');
  }
}
