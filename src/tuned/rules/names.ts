import { nameOf, owners, profilesIn, recommendationsIn, scopesIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { Manifest } from '../../kube/manifest';
import { isProfileName, PROFILE_NAME_FORM } from '../../kube/names';
import { show } from '../../kube/wording';
import { profileNamesIn } from '../model/catalog';
import { definitionsIn } from '../model/definition';
import { CONTROL_PLANE_PROFILE, DEFAULT_TUNED, NODE_PROFILE, PARENT_PROFILE, PERFORMANCE_PREFIX } from '../model/operator';
import { STOCK_PROFILES } from '../model/stock';

export const profileName: Rule = {
  id: 'tuned-profile-name',
  severity: Severity.ERROR,
  why: 'The API server takes any name, but TuneD loads only profiles named with letters, digits, "_", "." and "-".',
  *check(manifests) {
    for (const { item, name } of profilesIn(manifests).filter(each => each.name !== '' && !isProfileName(each.name))) {
      yield { at: item.get('name'), message: `is ${show(name)}, which TuneD cannot load`, fix: `use ${PROFILE_NAME_FORM}` };
    }
    for (const { at, profile } of recommendationsIn(manifests).filter(each => each.profile !== '')) {
      const names = profileNamesIn(profile);
      if (names.length > 0 && names.every(isProfileName)) continue;
      const fix = /[,;]/.test(profile) ? 'separate several profiles with spaces' : `use ${PROFILE_NAME_FORM}`;
      yield { at: at.get('profile'), message: `is ${show(profile)}, which TuneD cannot load`, fix };
    }
  },
};

export const conflictingProfiles: Rule = {
  id: 'tuned-profile-conflict',
  severity: Severity.ERROR,
  why: 'Two profiles of one name must be the same byte for byte. Otherwise the operator stops updating every node, or before 4.19 flaps.',
  *check(manifests) {
    for (const { catalog } of scopesIn(manifests)) {
      for (const [name, [first, ...others]] of catalog.byName) {
        if (name === PARENT_PROFILE) {
          const message = `is ${show(name)}, which the operator's own Tuned defines with other data`;
          yield { at: first.item.get('name'), message, fix: `rename it, and include ${NODE_PROFILE}` };
        }
        // The operator's own output for a PerformanceProfile may be among the manifests.
        if (catalog.stock(name) && name.startsWith(PERFORMANCE_PREFIX) && !nameOf(first.item.root).startsWith(PERFORMANCE_PREFIX)) {
          const message = `is ${show(name)}, which the operator derives from a PerformanceProfile with other data`;
          yield { at: first.item.get('name'), message, fix: `rename it, and include ${name}` };
        }
        for (const { item } of others.filter(({ data }) => name !== '' && data.text !== first.data.text)) {
          const related = owners(first.item);
          yield {
            at: item.get('name'),
            message: `is ${show(name)}, which ${related[0]?.reference} defines with other data in ${first.item.location}`,
            fix: 'rename one of the two, or define it once and include it',
            related,
          };
        }
      }
    }
  },
};

export const shadowedStockProfile: Rule = {
  id: 'tuned-shadows-stock-profile',
  severity: Severity.WARNING,
  why: 'A custom profile hides the stock one of its name on every node, also where another profile includes it.',
  *check(manifests) {
    for (const { item, name, includes } of profilesIn(manifests)) {
      if (!STOCK_PROFILES.has(name) || name === PARENT_PROFILE || includes.some(include => include.name === name)) continue;
      yield {
        at: item.get('name'),
        message: `is ${show(name)}, which hides the stock profile of that name on every node`,
        fix: `rename it, or add ${name} to its "include" to extend the stock one`,
      };
    }
  },
};

export const reservedName: Rule = {
  id: 'tuned-reserved-name',
  severity: Severity.ERROR,
  why: 'The operator overwrites the Tuned named "default", and deletes the one named "rendered".',
  *check(manifests) {
    for (const tuned of manifests.ofKind('Tuned')) {
      const at = tuned.get('metadata', 'name');
      const fix = 'give the object another name';
      if (tuned.name === 'rendered') yield { at, message: 'is "rendered", which the operator deletes', fix };
      if (tuned.name === DEFAULT_TUNED && losesContent(tuned)) yield { at, message: 'is "default", which the operator overwrites', fix };
    }
  },
};

/** The default Tuned may be there for its `managementState`, or as an export. */
function losesContent(tuned: Manifest): boolean {
  const { spec } = tuned;
  if (spec.get('managementState').text === 'Unmanaged') return false;
  const shipped = [PARENT_PROFILE, NODE_PROFILE, CONTROL_PLANE_PROFILE];
  return definitionsIn(tuned).some(({ name, units }) => name !== PARENT_PROFILE || units.length > 0)
    || spec.get('recommend').items().some(item => !shipped.includes(item.get('profile').text ?? ''));
}
