import { Rule, Severity } from '../../checks/engine/rule';

export const unmatchedSize: Rule = {
  id: 'rightsize-unmatched-size',
  severity: Severity.WARNING,
  why: 'An entry of a sizes file that names no container does nothing, so a renamed workload goes back to the size in its code.',
};
