import { forProfile, Recommendation, recommendationsIn } from './view';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { isLabelKey, isLabelValue } from '../../kube/names';
import { podSpecOf } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { show, suggest } from '../../kube/wording';
import { CONTROL_PLANE_PRIORITY, MATCH_KEYS, NODE_ROLE_PREFIX } from '../model/operator';

const EMPTY_ROLE_LABEL = /^node-role\.kubernetes\.io\/(worker|master|control-plane)$/;
const VALUED_LABEL = /^((beta|topology)\.)?kubernetes\.io\/(hostname|os|arch|zone|region)$|kubernetes\.io\/instance-type$/;

/** Labels that nearly every node has. */
const BROAD_LABELS = [`${NODE_ROLE_PREFIX}worker`, 'kubernetes.io/os'];

/** An item of a match tree, and the items that it is nested in. */
interface MatchItem {
  readonly recommendation: Recommendation;
  readonly item: Field;
  readonly above: readonly Field[];
}

function matchItems(manifests: ManifestSet): MatchItem[] {
  const below = (recommendation: Recommendation, holder: Field, above: readonly Field[]): MatchItem[] =>
    holder.get('match').items().flatMap(item => [{ recommendation, item, above }, ...below(recommendation, item, [...above, item])]);
  return recommendationsIn(manifests).flatMap(recommendation => below(recommendation, recommendation.at, []));
}

export const invalidNestedMatch: Rule = {
  id: 'tuned-nested-match',
  severity: Severity.ERROR,
  why: 'The API server does not validate nested match items. The operator ignores fields that it does not know, counts an item without '
    + 'a label as true, and cannot read a Tuned with a value of the wrong type.',
  *check(manifests) {
    for (const { recommendation, item } of manifests.view(matchItems).filter(({ above }) => above.length > 0)) {
      for (const { at, message, fix } of nestedFaults(item)) yield { at, message: `${forProfile(recommendation)} ${message}`, fix };
    }
  },
};

function* nestedFaults(item: Field): Generator<Violation> {
  const strays = item.keys().filter(key => !MATCH_KEYS.includes(key));
  if (!item.get('label').exists) {
    const has = item.isMap ? strays.map(key => `${key}: ${show(item.get(key).value)}`).join(', ') : show(item.value);
    const message = `has ${has ? `${has} but ` : ''}no label, so it holds for every node`;
    yield { at: item, message, fix: 'write it as {label: <key>}, with an optional value' };
    return;
  }
  for (const key of strays) {
    yield { at: item.get(key), message: 'is not a field of a match item, and is ignored', fix: suggest(key, MATCH_KEYS) };
  }
  for (const at of [item.get('label'), item.get('value')].filter(({ exists, text }) => exists && text === undefined)) {
    yield { at, message: `is ${show(at.value)}, but must be text`, fix: 'write one value, in quotes' };
  }
  const [type, match] = [item.get('type'), item.get('match')];
  if (type.exists && type.text !== 'node' && type.text !== 'pod') {
    yield { at: type, message: `is ${show(type.value)}, which is neither node nor pod`, fix: 'remove it to test a node\'s label' };
  }
  if (match.exists && !match.isList) {
    yield { at: match, message: `is ${show(match.value)}, but must be a list`, fix: 'start each item with "-"' };
  }
}

export const matchesEveryNode: Rule = {
  id: 'tuned-selects-every-node',
  severity: Severity.WARNING,
  why: 'A recommendation with no selector, or with an empty match list even beside machineConfigLabels, is for every node.',
  *check(manifests) {
    // On HyperShift, no selector is the way to say "this NodePool".
    for (const recommendation of recommendationsIn(manifests, { hosted: false })) {
      const { at, priority = 0 } = recommendation;
      const [match, pools] = [at.get('match'), at.get('machineConfigLabels')];
      if (match.exists ? !match.isList || match.items().length > 0 : pools.exists) continue;
      const everyNode = `every node${priority < CONTROL_PLANE_PRIORITY ? ', the control plane too' : ''}`;
      yield {
        at: match,
        message: `${forProfile(recommendation)} is ${match.exists ? 'an empty list' : 'missing'}, which selects ${everyNode}`,
        fix: pools.exists
          ? 'remove match, so that machineConfigLabels decides'
          : 'name a node label; to mean all nodes, use kubernetes.io/os',
      };
    }
  },
};

export const widenedMatch: Rule = {
  id: 'tuned-match-widened',
  severity: Severity.WARNING,
  why: 'Items of one match list are alternatives, so a label that nearly every node has makes the others pointless.',
  *check(manifests) {
    const holders = [
      ...recommendationsIn(manifests).map(recommendation => ({ recommendation, item: recommendation.at })),
      ...manifests.view(matchItems),
    ];
    for (const { recommendation, item } of holders) {
      const siblings = item.get('match').items();
      const broad = siblings.find(each => BROAD_LABELS.includes(labelOf(each)) && each.get('match').items().length === 0);
      const narrow = siblings.map(labelOf).find(label => label && !BROAD_LABELS.includes(label) && !label.startsWith(NODE_ROLE_PREFIX));
      if (!broad || !narrow) continue;
      yield {
        at: item.get('match'),
        message: `${forProfile(recommendation)} selects every node with ${show(labelOf(broad))}, with or without ${show(narrow)}`,
        fix: 'to require both, nest one item in a "match" of the other',
      };
    }
  },
};

export const matchBesidePool: Rule = {
  id: 'tuned-match-beside-pool',
  severity: Severity.WARNING,
  why: '"match" and "machineConfigLabels" are alternatives: a node needs only one of them, so neither narrows the other.',
  *check(manifests) {
    for (const recommendation of recommendationsIn(manifests, { hosted: false })) {
      const match = recommendation.at.get('match');
      if (match.items().length === 0 || recommendation.at.get('machineConfigLabels').keys().length === 0) continue;
      yield {
        at: match,
        message: `${forProfile(recommendation)} adds its nodes to those of machineConfigLabels, and does not narrow them`,
        fix: 'keep one of the two; to mean both sets of nodes, write two recommendations',
      };
    }
  },
};

export const matchesNoNode: Rule = {
  id: 'tuned-match-impossible',
  severity: Severity.ERROR,
  why: 'Labels and values are compared exactly, with no negation, lists or wildcards, so such an item selects nothing.',
  *check(manifests) {
    for (const { recommendation, item, above } of manifests.view(matchItems)) {
      const fault = impossibility(item, above);
      if (fault) yield { ...fault, message: `${forProfile(recommendation)} ${fault.message}` };
    }
  },
};

function impossibility(item: Field, above: readonly Field[]): Violation | undefined {
  const [label, value] = [item.get('label'), item.get('value')];
  const noNegation = 'there is no negation: give the other nodes a profile with a lower priority number';
  if (label.text === undefined) return undefined;
  if (!isLabelKey(label.text)) {
    const fix = label.text.includes('!') ? noNegation : 'put only the key in "label", and its value in "value"';
    return { at: label, message: `is ${show(label.text)}, which cannot be a label's key`, fix };
  }
  if (value.text === undefined || item.get('type').text === 'pod') return undefined;
  const is = `is ${show(value.text)}`;
  if (!isLabelValue(value.text)) {
    const fix = value.text.includes('!') ? noNegation : 'write one item for each value, or leave the value out to accept any';
    return { at: value, message: `${is}, which cannot be a label's value`, fix };
  }
  const rival = above.find(outer =>
    labelOf(outer) === label.text && outer.get('type').text !== 'pod' && (outer.get('value').text ?? value.text) !== value.text);
  if (rival) {
    const message = `${is}, inside an item that needs ${label.text} to be ${show(rival.get('value').text)}`;
    return { at: value, message, fix: 'to accept either, make the two items siblings' };
  }
  const neverEmpty = value.text === '' && VALUED_LABEL.test(label.text);
  if (!neverEmpty && !(value.text !== '' && EMPTY_ROLE_LABEL.test(label.text))) return undefined;
  const message = `${is}, but on nodes ${label.text} is ${neverEmpty ? 'never' : 'normally'} empty`;
  return { at: value, message, fix: 'leave the value out to test that the label is there', unproven: true };
}

export const emptyValue: Rule = {
  id: 'tuned-match-empty-value',
  severity: Severity.WARNING,
  why: 'An empty value does not accept any value: it selects only nodes on which the label is empty.',
  *check(manifests) {
    for (const { recommendation, item } of manifests.view(matchItems).filter(each => each.item.get('value').text === '')) {
      const values = manifests.view(nodeLabelValues).get(labelOf(item));
      if (!values || values.has('')) continue;
      const [example] = values;
      yield {
        at: item.get('value'),
        message: `${forProfile(recommendation)} is empty, but in these manifests nodes have ${labelOf(item)}=${example}`,
        fix: 'leave the value out to test that the label is there',
      };
    }
  },
};

/** The values that Nodes, and the node selectors of workloads, give each label. */
function nodeLabelValues(manifests: ManifestSet): Map<string, Set<string>> {
  const maps = [
    ...manifests.all.filter(({ kind }) => kind === 'Node').map(node => node.get('metadata', 'labels')),
    ...manifests.workloads().map(workload => podSpecOf(workload).get('nodeSelector')),
  ];
  const values = new Map<string, Set<string>>();
  for (const [key, value] of maps.flatMap(map => Object.entries(map.textMap()))) {
    values.set(key, (values.get(key) ?? new Set<string>()).add(value));
  }
  return values;
}

export const podMatch: Rule = {
  id: 'tuned-pod-match',
  severity: Severity.WARNING,
  why: 'Matching on pods is deprecated: from OpenShift 4.19 the Tuned gets Valid=False, and an alert fires after 30 minutes.',
  *check(manifests) {
    for (const { recommendation, item } of manifests.view(matchItems).filter(each => each.item.get('type').text === 'pod')) {
      yield {
        at: item.get('type'),
        message: `${forProfile(recommendation)} is "pod", a deprecated way to select nodes by the pod label ${show(labelOf(item))}`,
        fix: 'label the nodes, and match that label',
      };
    }
  },
};

function labelOf(item: Field): string {
  return item.get('label').text ?? '';
}
