import { Field } from '../../../kube/field';
import { meets, Requirement, requirementsIn } from '../../../kube/selectors';

export interface NodeRequirement extends Requirement {
  readonly at: Field;
}

const ARCHITECTURE_LABEL = /^(?:beta\.)?kubernetes\.io\/arch$/;
const ARCHITECTURES = ['amd64', 'arm64', 'arm', 'ppc64le', 's390x', 'riscv64'];

/** The alternatives of which a node must meet one to get a pod, each with the node selector. */
export function nodeTermsOf(podSpec: Field): NodeRequirement[][] {
  const selector = podSpec.get('nodeSelector').entries().map(([key, at]) => ({ key, operator: 'In', values: [at.scalar ?? ''], at }));
  const byName = (at: Field): NodeRequirement[] => at.exists ? [{ key: 'metadata.name', operator: 'Exists', at }] : [];
  const always = [...selector, ...byName(podSpec.get('nodeName'))];
  const terms = podSpec.get('affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution', 'nodeSelectorTerms').items();
  if (terms.length === 0) return [always];
  return terms.map(term => [
    ...always,
    ...requirementsIn(term).map((requirement, index) => ({ ...requirement, at: term.get('matchExpressions', index) })),
    ...byName(term.get('matchFields', 0)),
  ]);
}

export function isAboutArchitecture({ key }: Requirement): boolean {
  return ARCHITECTURE_LABEL.test(key);
}

/** The architectures that a term admits. */
export function architecturesOf(term: readonly Requirement[]): string[] {
  const requirements = term.filter(isAboutArchitecture);
  const candidates = new Set([...ARCHITECTURES, ...requirements.flatMap(({ values = [] }) => values)]);
  return [...candidates].filter(architecture => requirements.every(each => meets({ [each.key]: architecture }, each)));
}

/** Whether a term picks nodes by their names. */
export function namesNodes(term: readonly Requirement[]): boolean {
  return term.some(({ key, operator }) => key === 'metadata.name' || (key === 'kubernetes.io/hostname' && operator === 'In'));
}
