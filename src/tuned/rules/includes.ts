import { claimsIn, roleCondition, Term } from './claims';
import { owners, profilesIn, recommendationsIn, scopesIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { isProfileName, PROFILE_NAME_FORM } from '../../kube/names';
import { Violation } from '../../kube/violation';
import { listed, nearest, show } from '../../kube/wording';
import { Catalog, profileNamesIn } from '../model/catalog';
import { includeEntry } from '../model/definition';
import { CONTROL_PLANE_PROFILE, CONTROL_PLANE_ROLES, NODE_PROFILE, PARENT_PROFILE, PERFORMANCE_PREFIX } from '../model/operator';
import { COMPAT_PROFILES, STOCK_PROFILES } from '../model/stock';

export const includeSyntax: Rule = {
  id: 'tuned-include-syntax',
  severity: Severity.ERROR,
  why: 'The operator scans includes itself, splitting on bare commas: it crashes on an empty item, and misses edits to a profile '
    + 'that follows a space or a semicolon.',
  *check(manifests) {
    for (const definition of profilesIn(manifests).filter(({ includes }) => includes.length > 0)) {
      const value = includeEntry(definition.ini)?.value ?? '';
      const names = definition.includes.filter(({ computed }) => !computed).map(({ name }) => name);
      const joined = value.replace(/["'[\]]/g, '').split(/[\s,;]+/).filter(item => item).join(',');
      const invalid = names.find(name => !isProfileName(name));

      if (invalid === '') {
        yield definition.includeProblem(`is ${show(value)}, with an empty item`, joined ? `write include=${joined}` : 'remove the line');
      } else if (invalid !== undefined) {
        const fix = /[\s"'[]/.test(invalid) ? `write include=${joined}` : `use ${PROFILE_NAME_FORM}`;
        yield definition.includeProblem(`names ${show(invalid)}, which cannot be a profile`, fix);
      } else if (names.length === definition.includes.length && joined !== value) {
        const message = `is ${show(value)}, which the operator does not split as TuneD does`;
        yield { ...definition.includeProblem(message, `write include=${joined}`), unproven: true };
      }
    }
  },
};

export const absentInclude: Rule = {
  id: 'tuned-include-absent',
  severity: Severity.WARNING,
  why: 'If an included profile does not exist, loading fails, nothing is applied and the nodes turn Degraded.',
  *check(manifests) {
    for (const { definitions, catalog, operated } of scopesIn(manifests)) {
      for (const definition of definitions) {
        for (const { name, optional, computed } of definition.includes.filter(each => operated || !COMPAT_PROFILES.includes(each.name))) {
          if (optional || computed || !isProfileName(name) || catalog.has(name)) continue;
          const { message, fix, absent } = absence(name, catalog);
          yield { ...definition.includeProblem(message, fix), absent };
        }
      }
    }
  },
};

export const absentRecommendation: Rule = {
  id: 'tuned-recommended-absent',
  severity: Severity.WARNING,
  why: 'Nodes that are told to load a profile which does not exist lose their tuning and turn Degraded.',
  *check(manifests) {
    for (const { recommendations, catalog } of scopesIn(manifests)) {
      for (const { at, profile } of recommendations) {
        for (const name of profileNamesIn(profile).filter(each => isProfileName(each) && !catalog.has(each))) {
          yield { at: at.get('profile'), ...absence(name, catalog) };
        }
      }
    }
  },
};

function absence(name: string, catalog: Catalog): Omit<Violation, 'at'> {
  const message = `names the profile ${show(name)}, which neither these manifests nor the operator provide`;
  return { message, fix: absenceFix(name, catalog), absent: { kind: 'TunedProfile', name } };
}

function absenceFix(name: string, catalog: Catalog): string {
  if (name === 'openshift-default') return `use ${NODE_PROFILE}; no release ships openshift-default`;
  if (COMPAT_PROFILES.includes(name)) return 'use another profile: the operator\'s image leaves this one of TuneD\'s out';
  if (/^(openshift-)?(node-)?performance/.test(name)) {
    const derived = catalog.performanceProfiles.slice(0, 3).map(objectName => PERFORMANCE_PREFIX + objectName);
    return `use ${listed(derived, 'or') || `${PERFORMANCE_PREFIX}<name>`}, after the metadata.name of the PerformanceProfile`;
  }
  const meant = nearest(name, [...catalog.byName.keys(), ...STOCK_PROFILES.keys()]);
  return meant ? `did you mean ${show(meant)}?` : 'define it under spec.profile; a profile goes by that name, not by its object\'s';
}

export const includeCycle: Rule = {
  id: 'tuned-include-cycle',
  severity: Severity.WARNING,
  why: 'TuneD loads each profile once, so in a cycle one include is silently skipped, and which profile wins depends on the entry point.',
  *check(manifests) {
    for (const { definitions, catalog } of scopesIn(manifests)) {
      const reported = new Set<string>();
      for (const { definition, names } of definitions.flatMap(({ name }) => catalog.load(name).cycles)) {
        if (names.every(name => reported.has(name))) continue;
        for (const name of names) reported.add(name);
        const fix = names.length === 2
          ? `remove it, or include ${NODE_PROFILE}; only a stock profile can be reached by one's own name`
          : 'remove one of these includes, and move what the profiles share into a third';
        const related = owners(...names.flatMap(name => catalog.byName.get(name)?.[0].item ?? []));
        yield { ...definition.includeProblem(`closes the cycle ${names.join(' → ')}`, fix), related };
      }
    }
  },
};

export const baseMissing: Rule = {
  id: 'tuned-base-missing',
  severity: Severity.WARNING,
  why: 'A node runs one profile only. Without the base that it displaces, the node loses OpenShift\'s own tuning, such as its limits.',
  *check(manifests) {
    for (const { at, profile, chain } of recommendationsIn(manifests, { operated: true })) {
      if (!chain.complete || chain.layers.length === 0) continue;
      if (chain.layers.some(({ name, stock }) => stock && name === PARENT_PROFILE)) continue;
      const bases = `${NODE_PROFILE} (${CONTROL_PLANE_PROFILE} on the control plane)`;
      yield {
        at: at.get('profile'),
        message: `is ${show(profile)}, which does not include ${NODE_PROFILE}, so its nodes lose that tuning`,
        fix: chain.layers.at(-1)?.definition
          ? `put ${bases} first in its "include" under [main]`
          : `recommend a profile that includes ${bases} and then this one`,
      };
    }
    // The other way round nothing is lost: the control plane's profile adds nothing to their common parent.
    for (const { recommendation, terms } of scopesIn(manifests, { operated: true }).flatMap(scope => claimsIn(manifests, scope))) {
      if (!recommendation?.chain.complete || terms.length === 0 || !terms.every(isForWorkers)) continue;
      const loaded = recommendation.chain.layers.map(({ name }) => name);
      if (!loaded.includes(CONTROL_PLANE_PROFILE) || loaded.includes(NODE_PROFILE)) continue;
      yield {
        at: recommendation.at.get('profile'),
        message: `is ${show(recommendation.profile)}, which builds on ${CONTROL_PLANE_PROFILE}, so its workers lose ${NODE_PROFILE}`,
        fix: `include ${NODE_PROFILE} instead`,
      };
    }
  },
};

function isForWorkers(term: Term): boolean {
  const has = (role: string): boolean => term.includes(roleCondition(role));
  return has('worker') && !CONTROL_PLANE_ROLES.some(has);
}
