import type { k8s } from 'cdk8s-plus-27';
import { TunedMatch } from './model/operator';
import { TunedNodes } from './nodes';
import { TunedSelectionOptions } from './props';
import { checkLabelKey, checkLabelValue, checkOneOf } from '../cluster/foreign-props';
import { refuse } from '../document/error';
import { Field } from '../kube/field';
import { compareText, groupBy, nonEmpty } from '../kube/json';
import { Label } from '../kube/keys';
import { Requirement, requirementsFor } from '../kube/selectors';
import { show } from '../kube/wording';
import { checkRequirement } from '../workload/placement';

/** The props that end up in a recommendation. */
export const RECOMMENDATION_PROPS = ['priority', 'debug', 'verbosity', 'reapplySysctl', 'nodes'] as const;

const STANDING_PRIORITY = 10;
const ON_DEMAND_PRIORITY = 5;
const MOST_LABELS = 32;
const MOST_COMBINATIONS = 256;

/** An item of a Tuned's `spec.recommend`. */
export interface RecommendItem {
  readonly profile: string;
  readonly priority: number;
  readonly match?: TunedMatch[];
  readonly machineConfigLabels?: Record<string, string>;
  readonly operand?: { debug?: boolean; verbosity?: number; tunedConfig?: { reapply_sysctl?: boolean } };
}

/** A label, and the values that it may have; any, without them. */
interface Choice {
  readonly label: string;
  readonly values?: readonly string[];
}

/** The recommendation for a construct's props, which stand at `at`. `labelValue` selects the profile if they name no nodes. */
export function recommendItem(props: TunedSelectionOptions, profile: string, labelValue: string, at: Field): RecommendItem | undefined {
  const { nodes, priority = nodes ? STANDING_PRIORITY : ON_DEMAND_PRIORITY, debug, verbosity, reapplySysctl } = props;
  if (nodes?._none) {
    const idle = RECOMMENDATION_PROPS.find(key => key !== 'nodes' && props[key] !== undefined);
    return idle && refuse(at.get(idle), 'has no effect with TunedNodes.none()', 'set it on the profile that includes this one');
  }
  return {
    profile,
    priority,
    ...nodes ? selectionOf(nodes, at.get('nodes')) : { match: [{ label: Label.TUNED_PROFILE, value: labelValue }] },
    operand: nonEmpty({ debug, verbosity, tunedConfig: nonEmpty({ reapply_sysctl: reapplySysctl }) }),
  };
}

/** The requirements of a selector that Kubernetes accepts, and that leaves some node out. */
export function requirementsOf(selector: k8s.LabelSelector, operators: readonly string[], at: Field): Requirement[] {
  const { matchLabels = {}, matchExpressions = [], ...others } = selector;
  for (const key of Object.keys(others)) refuse(at.get(key), 'is not a known field', 'put labels under matchLabels');
  for (const [key, value] of Object.entries(matchLabels)) {
    checkLabelKey(key, at.get('matchLabels'));
    checkLabelValue(value, at.get('matchLabels', key));
  }
  matchExpressions.forEach((expression, index) => {
    checkOneOf(expression.operator, operators, at.get('matchExpressions', index, 'operator'));
    checkRequirement(expression, at.get('matchExpressions', index));
  });
  return nonEmpty([...requirementsFor(matchLabels), ...matchExpressions])
    ?? refuse(at, 'is empty, and would select every node, the control plane too', 'name a label; all nodes have kubernetes.io/os=linux');
}

function selectionOf({ _selector, _machineConfigLabels }: TunedNodes, at: Field): Pick<RecommendItem, 'match' | 'machineConfigLabels'> {
  if (_selector) return { match: matchOf(choicesOf(_selector, at)) };
  const machineConfigLabels = nonEmpty(_machineConfigLabels)
    ?? refuse(at, 'has no labels, and so selects no pool', 'give the labels that the pool\'s machineConfigSelector accepts');
  return { machineConfigLabels };
}

function choicesOf(selector: k8s.LabelSelector, at: Field): Choice[] {
  selector.matchExpressions?.forEach(({ operator }, index) => {
    if (!['NotIn', 'DoesNotExist'].includes(operator)) return;
    refuse(at.get('matchExpressions', index, 'operator'), `is ${operator}, but the operator can only test for a label or its value`,
      'use In or Exists; to leave nodes out, give them another profile with a lower priority number');
  });
  const byLabel = groupBy(requirementsOf(selector, ['In', 'Exists'], at), ({ key }) => key);
  const choices = Array.from(byLabel, ([label, onLabel]) => choiceOf(label, onLabel, at));
  const width = ({ values }: Choice): number => values?.length ?? 1;
  const combinations = choices.reduce((product, choice) => product * width(choice), 1);

  if (choices.length > MOST_LABELS) refuse(at, `has ${choices.length} labels, past the limit of ${MOST_LABELS}`, 'use fewer');
  if (combinations > MOST_COMBINATIONS) {
    refuse(at, `expands to ${combinations} combinations, past the limit of ${MOST_COMBINATIONS}`, 'give those nodes one label in common');
  }
  // Each value repeats all that is nested in it, so the narrow choices go outside.
  return choices.sort((left, right) => width(left) - width(right) || compareText(left.label, right.label));
}

function choiceOf(label: string, requirements: readonly Requirement[], at: Field): Choice {
  const sets = requirements.flatMap(({ values }) => values?.length ? [new Set(values)] : []);
  if (sets.length === 0) return { label };
  const values = [...sets[0]].filter(value => sets.every(set => set.has(value))).sort(compareText);
  if (values.length === 0) refuse(at, `leaves no value for the label ${show(label)}`, 'list all of its values in one In');
  return { label, values };
}

function matchOf([choice, ...rest]: readonly Choice[]): TunedMatch[] | undefined {
  return choice && (choice.values ?? [undefined]).map(value => ({ label: choice.label, value, match: matchOf(rest) }));
}
