import { OttlPlace } from './faults';
import { Field } from '../../../kube/field';
import { Component } from '../facts/components';

/** A statement or a condition. */
export interface OttlText extends OttlPlace {
  readonly at: Field;
}

/** By the word that starts keys such as `trace_statements`. */
export const OTTL_CONTEXTS: Readonly<Record<string, readonly string[]>> = {
  trace: ['span', 'spanevent'],
  metric: ['metric', 'datapoint', 'exemplar'],
  log: ['log'],
  profile: ['profile'],
};

/** The context of each list of conditions that is named after one. */
const LISTS = new Map(Object.entries({
  datapoint: 'datapoint', log_record: 'log', metric: 'metric', profile: 'profile', resource: 'resource', span: 'span',
  spanevent: 'spanevent',
}));

/** The OTTL in a `transform`, `filter` or `tail_sampling` processor. */
export function ottlOf({ kind, canonical, body }: Component): OttlText[] {
  if (kind !== 'processors') return [];
  if (canonical === 'transform') return grouped(body, 'statements');
  if (canonical === 'filter') {
    return [...grouped(body, 'conditions'), ...Object.keys(OTTL_CONTEXTS).flatMap(word => listsIn(body.get(`${word}s`)))];
  }
  return canonical === 'tail_sampling' ? policiesIn(body.get('policies')).flatMap(policy => listsIn(policy.get('ottl_condition'))) : [];
}

function grouped(body: Field, key: 'statements' | 'conditions'): OttlText[] {
  return Object.entries(OTTL_CONTEXTS).flatMap(([word, possible]) => body.get(`${word}_${key}`).items().flatMap(group => {
    const named = group.get('context').text?.toLowerCase();
    // A variable, or a context that is reported as unknown.
    if (named && ![...possible, 'resource', 'scope'].includes(named)) return [];
    const place = { contexts: named ? [named] : possible, isInferred: !named };
    const textsOf = (list: string): Field[] => group.text !== undefined && list === key ? [group] : group.get(list).items();
    return [
      ...textsOf('statements').map((at): OttlText => ({ at, rule: 'Statement', ...place })),
      ...textsOf('conditions').map((at): OttlText => ({ at, rule: 'Condition', ...place })),
    ];
  }));
}

function listsIn(section: Field): OttlText[] {
  return [...LISTS].flatMap(([key, context]) =>
    section.get(key).items().map((at): OttlText => ({ at, rule: 'Condition', contexts: [context], isInferred: false })));
}

/** The policies of the type `ottl_condition`. The section of any other type is never read. */
function policiesIn(policies: Field): Field[] {
  return (policies.isList ? policies.items() : [policies]).flatMap(policy => {
    const type = policy.get('type').text;
    if (type === 'ottl_condition') return [policy];
    return type ? policiesIn(policy.get(type, `${type}_sub_policy`)) : [];
  });
}
