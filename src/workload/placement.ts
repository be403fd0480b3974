import type { k8s } from 'cdk8s-plus-27';
import { refuse } from '../document/error';
import {
  expectLabelKey, expectLabels, expectLabelValue, expectList, expectMap, expectOneOf, expectText, required,
} from '../document/expect';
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

/** The placement in a user's `WorkloadOptions`, narrowed to what the program needs. */
export function placementOf(options: Field, needs: PlacementNeeds = {}): Placement {
  const nodeSelector = expectLabels(options.get('nodeSelector'));
  for (const [key, needed] of Object.entries(needs.nodeSelector ?? {})) {
    const given = nodeSelector?.[key] ?? needed;
    if (given !== needed) refuse(options.get('nodeSelector', key), `is ${show(given)}, but this runs only on ${needed}`, 'remove it');
  }
  return {
    nodeSelector: nonEmpty({ ...nodeSelector, ...needs.nodeSelector }),
    affinity: affinityOf(options.get('affinity'), needs.nodeTerms),
    tolerations: nonEmpty(expectList(options.get('tolerations'))?.map(expectToleration) ?? needs.defaultTolerations),
    priorityClassName: expectObjectName(options.get('priorityClassName')),
  };
}

/** The name of an object that the user made, such as a Secret. */
export function expectObjectName(field: Field): string | undefined {
  const name = expectText(field);
  if (name === undefined || isDnsSubdomain(name)) return name;
  return refuse(field, `is ${show(name)}, which is not an object's name`, 'use lower-case letters, digits, and inner hyphens or dots');
}

export function expectNodeSelectorTerm(field: Field): NodeSelectorTerm {
  expectMap(field, ['matchExpressions', 'matchFields']);
  return {
    matchExpressions: nonEmpty(expectList(field.get('matchExpressions'))?.map(item => expectRequirement(item))),
    matchFields: nonEmpty(expectList(field.get('matchFields'))?.map(expectFieldRequirement)),
  };
}

function expectFieldRequirement(field: Field): k8s.NodeSelectorRequirement {
  const requirement = expectRequirement(field, false);
  const { key, operator, values = [] } = requirement;
  if (key === 'metadata.name' && operator.endsWith('In') && values.length === 1 && isDnsSubdomain(values[0])) return requirement;
  return refuse(field, 'is not a requirement on a field that Kubernetes accepts',
    'use the key "metadata.name", the operator In or NotIn, and the name of one node');
}

export function expectRequirement(field: Field, onLabel: boolean = true): k8s.NodeSelectorRequirement {
  expectMap(field, ['key', 'operator', 'values']);
  const key = expectLabelKey(field, required(field.get('key'), expectText, 'name the label'));
  const operator = required(field.get('operator'), each => expectOneOf(each, OPERATORS), 'set it to In, for example');
  const values = expectList(field.get('values'))?.map(item => onLabel ? expectLabelValue(item) : expectText(item) ?? '') ?? [];

  const misfit = (wanted: string): never =>
    refuse(field.get('values'), `is ${JSON.stringify(values)}, but ${operator} takes ${wanted}`, 'change the values or the operator');
  if (operator.endsWith('In') && values.length === 0) misfit('at least one value');
  if (operator.includes('Exist') && values.length > 0) misfit('none');
  if (['Gt', 'Lt'].includes(operator) && !/^\d{1,15}$/.test(values.join())) misfit('one whole number');
  return { key, operator, values: nonEmpty(values) };
}

function affinityOf(field: Field, needed: readonly NodeSelectorTerm[] | undefined): k8s.Affinity | undefined {
  const affinity = expectMap(field, ['nodeAffinity', 'podAffinity', 'podAntiAffinity'])?.value as k8s.Affinity | undefined;
  const termsField = field.get('nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', 'nodeSelectorTerms');
  const given = expectList(termsField)?.map(expectNodeSelectorTerm);
  if (given?.every(term => !nonEmpty(term))) refuse(termsField, 'has no requirement, so it selects no node', 'add one, or remove it');
  if (!needed) return nonEmpty(affinity);
  const selector = { nodeSelectorTerms: given ? intersectTerms(needed, given) : [...needed] };
  return { ...affinity, nodeAffinity: { ...affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: selector } };
}

function expectToleration(field: Field): k8s.Toleration {
  expectMap(field, ['key', 'operator', 'value', 'effect', 'tolerationSeconds']);
  const toleration = field.value as k8s.Toleration;
  const exists = expectOneOf(field.get('operator'), ['Equal', 'Exists']) === 'Exists';
  const effect = expectOneOf(field.get('effect'), ['NoSchedule', 'PreferNoSchedule', 'NoExecute']);
  if (toleration.key) expectLabelKey(field, toleration.key);
  else if (!exists) refuse(field.get('key'), 'is missing', 'name the taint, or set operator to "Exists" to tolerate all');
  if (expectLabelValue(field.get('value')) && exists) {
    refuse(field.get('value'), `is ${show(toleration.value)}, but the operator Exists takes none`, 'remove it, or use "Equal"');
  }
  if (toleration.tolerationSeconds !== undefined && effect !== 'NoExecute') {
    refuse(field.get('tolerationSeconds'), `is ${toleration.tolerationSeconds}, but only evictions wait`, 'set effect to "NoExecute"');
  }
  return toleration;
}
