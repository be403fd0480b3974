import { TunedNodes } from './nodes';
import type { TunedSpecRecommend, TunedSpecRecommendMatch } from '../../imports/tuned.generated';
import { refuse } from '../document/error';
import { expectInteger, expectLabels, expectList, expectMap, expectSwitch } from '../document/expect';
import { Field } from '../kube/field';
import { compareText, groupBy, nonEmpty } from '../kube/json';
import { Label } from '../kube/keys';
import { Requirement, requirementsFor } from '../kube/selectors';
import { show } from '../kube/wording';
import { expectRequirement } from '../workload/placement';

/** The props that end up in a recommendation. */
export const RECOMMENDATION_PROPS = ['nodes', 'priority', 'debug', 'verbosity', 'reapplySysctl'];

const STANDING_PRIORITY = 10;
const ON_DEMAND_PRIORITY = 5;
const MOST_LABELS = 32;
const MOST_COMBINATIONS = 256;

/** The generated type spells `reapply_sysctl` in camel case. */
export type Recommendation = Omit<TunedSpecRecommend, 'operand'> & {
  readonly operand?: { debug?: boolean; verbosity?: number; tunedConfig?: { reapply_sysctl?: boolean } };
};

/** A label, and the values that it may have; any, without them. */
interface Choice {
  readonly label: string;
  readonly values?: readonly string[];
}

export function selectsNoNode(given: Field): boolean {
  const nodes = given.get('nodes').value;
  return nodes instanceof TunedNodes && nodes._none;
}

/** The `spec.recommend` for a construct's props. `labelValue` selects the profile if they name no nodes. */
export function recommendationsOf(given: Field, profile: string, labelValue: string): Recommendation[] | undefined {
  const nodes = given.get('nodes');
  if (selectsNoNode(given)) {
    const idle = RECOMMENDATION_PROPS.find(key => key !== 'nodes' && given.get(key).exists);
    if (idle) refuse(given.get(idle), 'has no effect with TunedNodes.none()', 'set it on the profile that includes this one');
    return undefined;
  }
  return [{
    profile,
    priority: expectInteger(given.get('priority'), 0) ?? (nodes.exists ? STANDING_PRIORITY : ON_DEMAND_PRIORITY),
    ...nodes.exists ? selectionOf(nodes) : { match: [{ label: Label.TUNED_PROFILE, value: labelValue }] },
    operand: nonEmpty({
      debug: expectSwitch(given.get('debug')),
      verbosity: expectInteger(given.get('verbosity'), 0),
      tunedConfig: nonEmpty({ reapply_sysctl: expectSwitch(given.get('reapplySysctl')) }),
    }),
  }];
}

function selectionOf(field: Field): Pick<Recommendation, 'match' | 'machineConfigLabels'> {
  const nodes = field.value;
  if (!(nodes instanceof TunedNodes)) refuse(field, `is ${show(nodes)}, but must be a TunedNodes`, 'use TunedNodes.labeled({ … })');
  if (nodes._selector) return { match: matchOf(choicesOf(field.embed(nodes._selector))) };
  const machineConfigLabels = nonEmpty(expectLabels(field.embed(nodes._machineConfigLabels)))
    ?? refuse(field, 'has no labels, and so selects no pool', 'give the labels that the pool\'s machineConfigSelector accepts');
  return { machineConfigLabels };
}

function choicesOf(selector: Field): Choice[] {
  expectMap(selector, ['matchLabels', 'matchExpressions']);
  const requirements = [
    ...requirementsFor(expectLabels(selector.get('matchLabels')) ?? {}),
    ...expectList(selector.get('matchExpressions'))?.map(expectPositiveRequirement) ?? [],
  ];
  const choices = [...groupBy(requirements, ({ key }) => key)].map(([label, onLabel]) => choiceOf(selector, label, onLabel));
  const width = ({ values }: Choice): number => values?.length ?? 1;
  const combinations = choices.reduce((product, choice) => product * width(choice), 1);

  if (choices.length === 0) {
    refuse(selector, 'is empty, and would select every node, the control plane too', 'name a label; all nodes have kubernetes.io/os=linux');
  }
  if (choices.length > MOST_LABELS) refuse(selector, `has ${choices.length} labels, past the limit of ${MOST_LABELS}`, 'use fewer');
  if (combinations > MOST_COMBINATIONS) {
    refuse(selector, `expands to ${combinations} combinations of values, past the limit of ${MOST_COMBINATIONS}`,
      'give those nodes one label in common');
  }
  // Each value repeats all that is nested in it, so the narrow choices go outside.
  return choices.sort((left, right) => width(left) - width(right) || compareText(left.label, right.label));
}

function expectPositiveRequirement(field: Field): Requirement {
  const requirement = expectRequirement(field);
  if (['In', 'Exists'].includes(requirement.operator)) return requirement;
  return refuse(field.get('operator'), `is ${requirement.operator}, but the operator can only test for a label or its value`,
    'use In or Exists; to leave nodes out, give them another profile with a lower priority number');
}

function choiceOf(selector: Field, label: string, requirements: readonly Requirement[]): Choice {
  const sets = requirements.flatMap(({ values }) => values ? [new Set(values)] : []);
  if (sets.length === 0) return { label };
  const values = [...sets[0]].filter(value => sets.every(set => set.has(value))).sort(compareText);
  if (values.length === 0) refuse(selector, `leaves no value for the label ${show(label)}`, 'list all of its values in one In');
  return { label, values };
}

/** Siblings are alternatives, and a nested list must hold as well. */
function matchOf([choice, ...rest]: readonly Choice[]): TunedSpecRecommendMatch[] | undefined {
  return choice && (choice.values ?? [undefined]).map(value => ({ label: choice.label, value, match: matchOf(rest) }));
}
