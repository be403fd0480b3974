import { checkChoice, checkQuantity, checkRange } from './fields';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { eachScaler } from '../scalers';

const LONGEST_WINDOW_SECONDS = 3600;
const LONGEST_PERIOD_SECONDS = 1800;

export const invalidBehavior: Rule = {
  id: 'hpa-invalid-behavior',
  severity: Severity.ERROR,
  why: 'The API server refuses a stabilization window, a scaling policy or a tolerance that is out of range.',
  check: eachScaler(function* ({ behavior }) {
    yield* checkDirection(behavior.get('scaleUp'));
    yield* checkDirection(behavior.get('scaleDown'));
  }),
};

export function* checkDirection(rules: Field): Generator<Violation> {
  const window = rules.get('stabilizationWindowSeconds');
  const selection = rules.get('selectPolicy');
  const policies = rules.get('policies');
  if (window.exists) yield* checkRange(window, 0, LONGEST_WINDOW_SECONDS);
  if (selection.exists) yield* checkChoice(selection, ['Max', 'Min', 'Disabled']);
  yield* checkQuantity(rules.get('tolerance'), 'zero or more');

  if (policies.isList && policies.items().length === 0) {
    yield { at: policies, message: 'is an empty list', fix: 'remove it; to stop scaling, set selectPolicy to Disabled' };
  }
  for (const policy of policies.items()) {
    yield* checkChoice(policy.get('type'), ['Pods', 'Percent']);
    yield* checkRange(policy.get('value'), 1);
    yield* checkRange(policy.get('periodSeconds'), 1, LONGEST_PERIOD_SECONDS);
  }
}
