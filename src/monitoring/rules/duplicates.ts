import { Rule, Severity } from '../../checks/engine/rule';
import { efficiencyRulesIn, readersOf } from '../../checks/views/monitors';
import { Manifest } from '../../kube/manifest';

export const duplicateRules: Rule = {
  id: 'monitoring-duplicate-rules',
  severity: Severity.WARNING,
  why: 'The rules of an EfficiencyRules cover the whole cluster. A second set writes the same series, and its price overwrites the other.',
  *check(manifests) {
    const firstByReader = new Map<Manifest | undefined, Manifest>();
    for (const object of manifests.view(efficiencyRulesIn)) {
      // With no Prometheus in sight, all are taken to go to the same one.
      const isResource = object.kind === 'PrometheusRule';
      const readers = isResource && manifests.ofKind('Prometheus').length > 0 ? readersOf(manifests, object) : [undefined];
      const [first] = readers.flatMap(reader => firstByReader.get(reader) ?? []);
      if (!first) {
        for (const reader of readers) firstByReader.set(reader, object);
        continue;
      }
      const fix = 'keep one EfficiencyRules for each Prometheus; give further stacks without: [StackPart.RULES, StackPart.REQUEST_METRICS]';
      const at = isResource ? object.spec.get('groups') : object.get('data');
      yield { at, related: [first], message: `records the same series as ${first.reference}`, fix };
    }
  },
};
