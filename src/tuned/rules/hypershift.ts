import { configMapsOf, hostedEntries, nodePools, TUNING_KEYS } from './hosted';
import { nameOf, scopesIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { schemaViolations } from '../../document/schema';
import { Field } from '../../kube/field';
import { Manifest } from '../../kube/manifest';
import { show } from '../../kube/wording';
import { DEFERRED_ANNOTATION } from '../model/operator';

export const hostedDelivery: Rule = {
  id: 'tuned-hypershift-config',
  severity: Severity.ERROR,
  why: 'On HyperShift a Tuned counts only under the key "tuning" of a ConfigMap in the NodePool\'s namespace that spec.tuningConfig lists.',
  *check(manifests) {
    const pools = manifests.view(nodePools);
    const listed = new Set(pools.flatMap(pool => configMapsOf(manifests, pool, 'tuningConfig')));
    const misfiled = new Set(pools.flatMap(pool => configMapsOf(manifests, pool, 'config')));
    const references = pools.flatMap(pool => pool.spec.get('tuningConfig').items().map(item => ({ pool, at: item.get('name') })));
    const referenced = new Set(references.map(({ at }) => at.text));

    for (const { configMap, entry, tuneds } of manifests.view(hostedEntries).filter(each => each.tuneds.length > 0)) {
      const holds = `holds the Tuned ${show(nameOf(tuneds[0]))}`;
      if (entry.key !== TUNING_KEYS[0]) {
        const deprecated = entry.key === TUNING_KEYS[1];
        const message = `${holds} under a key that ${deprecated ? 'is deprecated' : 'HyperShift does not read'}`;
        yield { at: entry, message, fix: 'rename the key to "tuning"', unproven: deprecated || !listed.has(configMap) };
      } else if (pools.length > 0 && !referenced.has(configMap.name)) {
        const message = `${holds}, but no NodePool lists ${show(configMap.name)} in spec.tuningConfig`;
        const fix = misfiled.has(configMap) ? 'move it there from spec.config' : 'list it there';
        yield { at: entry, message, fix, unproven: !misfiled.has(configMap) };
      }
    }
    for (const { pool, at } of references) {
      const name = at.text;
      if (!name || manifests.find('ConfigMap', pool.namespace, name)) continue;
      const elsewhere = manifests.find('ConfigMap', undefined, name)?.namespace;
      yield {
        at,
        message: `names the ConfigMap ${show(name)}, which is ${elsewhere ? `in ${show(elsewhere)}` : 'not in these manifests'}`,
        fix: `create it in the NodePool's namespace${pool.namespace ? `, ${pool.namespace}` : ''}`,
        absent: { kind: 'ConfigMap', name },
      };
    }
  },
};

export const hostedSchema: Rule = {
  id: 'tuned-hypershift-schema',
  severity: Severity.ERROR,
  why: 'Nothing validates a Tuned inside a ConfigMap when it is applied. The operator then drops the field, or the whole object.',
  *check(manifests) {
    for (const { entry, tuneds, errors } of manifests.view(hostedEntries).filter(each => TUNING_KEYS.includes(String(each.entry.key)))) {
      for (const { place, problem, fix } of errors) {
        yield { at: entry.embed(undefined, { lineOf: () => place.line }), message: problem, fix };
      }
      for (const tuned of tuneds) {
        for (const problem of schemaViolations(new Manifest(tuned.value))) yield { ...problem, at: sameFieldIn(tuned, problem.at) };
      }
    }
  },
};

function sameFieldIn(document: Field, { parent, key }: Field): Field {
  return parent && key !== undefined ? sameFieldIn(document, parent).get(key) : document;
}

export const ignoredWhenHosted: Rule = {
  id: 'tuned-hypershift-ignored',
  severity: Severity.WARNING,
  why: 'HyperShift ignores machineConfigLabels and deferral, so the profile goes to the whole NodePool, and at once.',
  *check(manifests) {
    for (const { tuneds, recommendations } of scopesIn(manifests, { hosted: true })) {
      for (const at of recommendations.map(each => each.at.get('machineConfigLabels')).filter(({ exists }) => exists)) {
        yield { at, message: 'is ignored on HyperShift', fix: 'remove it; without match, the profile is for the whole NodePool' };
      }
      const holders = tuneds.flatMap(tuned => [tuned, tuned.root]);
      for (const at of holders.map(holder => holder.get('metadata', 'annotations', DEFERRED_ANNOTATION))) {
        if (at.exists && at.text !== 'never') yield { at, message: `is ${show(at.value)}, which HyperShift ignores`, fix: 'remove it' };
      }
    }
  },
};
