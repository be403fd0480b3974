import { Claim, claimsIn, conditionsFor, covers, LINUX, Term } from './claims';
import { declaredOrders } from './switches';
import { owners, Recommendation, scopesIn } from './view';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { Requirement } from '../../kube/selectors';
import { show } from '../../kube/wording';
import { bootSettingIn, rebootCauseIn } from '../model/catalog';
import { DEFERRED_ANNOTATION, NODE_ROLE_PREFIX } from '../model/operator';
import { describeSelector } from '../model/orders';
import { TunedDeferral } from '../props';

export const switchNeedsReboot: Rule = {
  id: 'tuned-switch-reboot',
  severity: Severity.ERROR,
  why: 'A switcher reboots no node, so a job would run without its profile\'s kernel arguments, or wait for a profile that is deferred.',
  *check(manifests) {
    const [{ catalog, recommendations }] = scopesIn(manifests);
    const byProfile = groupBy(recommendations, ({ profile }) => profile);
    for (const [profile, [{ at }]] of groupBy(manifests.view(declaredOrders), ({ order }) => order.profile)) {
      const chain = catalog.load(profile);
      const [setting, cause] = [bootSettingIn(chain), rebootCauseIn(chain)];
      const deferred = deferring(byProfile.get(profile) ?? []);
      const switches = `switches jobs to ${show(profile)}, which needs a reboot`;

      if (deferred) {
        const message = `${switches}, since ${deferred.reference} defers every change`;
        yield { at, message, fix: 'remove the deferral, or defer only updates', related: [deferred] };
      } else if (cause) {
        const fix = 'give the nodes their kernel arguments through a standing profile, and switch only the rest';
        yield { at, message: `${switches} for ${cause}`, fix, related: setting && owners(setting.definition.item) };
      }
    }
    for (const [key, [{ at }]] of groupBy(manifests.view(declaredOrders), ({ order }) => order.label.key)) {
      if (!key.startsWith(NODE_ROLE_PREFIX)) continue;
      const message = `sets ${key} for a job, which drains and reboots the nodes if a MachineConfigPool selects that role`;
      yield { at, message, fix: 'select the profile by a label of its own, as a TunedProfile without nodes does', unproven: true };
    }
  },
};

export const switchWithoutEffect: Rule = {
  id: 'tuned-switch-label',
  severity: Severity.ERROR,
  why: 'The switcher only sets a label. Unless the operator then chooses the job\'s profile for those nodes, the job times out.',
  *check(manifests) {
    for (const { at, order } of manifests.view(declaredOrders)) {
      const claims = manifests.view(clusterClaims);
      const { profile, label: { key, value }, nodes } = order;
      const own = claims.filter(claim => claim.recommendation && claim.profile === profile);
      if (own.length === 0) continue;
      const sets = `sets ${key}=${value} for ${show(profile)}`;
      const selecting = own.find(({ terms }) => terms.some(term => isMetBy(term, conditionsFor(key, value), key)));
      if (!selecting) {
        // Another Tuned, deployed elsewhere, may recommend it too.
        yield { at, message: `${sets}, which is not recommended by that label`, fix: 'use the label that it matches', unproven: true };
        continue;
      }
      const winner = winnerOn(claims, [...conditionsOf(nodes.filter(each => each.key !== key)), ...conditionsFor(key, value)]);
      if (!winner || winner.profile === profile || claims.indexOf(winner) > claims.indexOf(selecting)) continue;
      yield {
        at,
        message: `${sets}, but ${show(winner.profile)} (priority ${winner.priority}) comes first on ${show(describeSelector(nodes))}`,
        fix: winner.priority > 0
          ? `give ${show(profile)} a lower priority number than ${show(winner.profile)}`
          : `choose nodes that ${show(winner.profile)} does not select, since no priority comes before 0`,
        unproven: winner.byConvention,
        related: owners(...[winner, selecting].flatMap(({ recommendation }) => recommendation?.at ?? [])),
      };
    }
  },
};

export const switchWithoutReturn: Rule = {
  id: 'tuned-switch-rollback',
  severity: Severity.WARNING,
  why: 'The operator defers by the profile that a node goes to. If the node\'s own is always deferred, it would keep a job\'s profile '
    + 'until a reboot, so the switcher fails the job instead.',
  *check(manifests) {
    for (const { at, order: { profile, nodes } } of manifests.view(declaredOrders)) {
      const own = winnerOn(manifests.view(clusterClaims), conditionsOf(nodes));
      const deferred = own?.recommendation && own.profile !== profile && deferring([own.recommendation]);
      if (!deferred) continue;
      yield {
        at,
        message: `switches ${show(describeSelector(nodes))} away from ${show(own.profile)}, to which they return only after a reboot, `
          + `since ${deferred.reference} defers every change`,
        fix: 'remove the deferral, or defer only updates',
        related: [deferred],
      };
    }
  },
};

function clusterClaims(manifests: ManifestSet): Claim[] {
  return claimsIn(manifests, scopesIn(manifests)[0]);
}

/** The first claim that selects every node with these conditions. */
function winnerOn(claims: readonly Claim[], conditions: Term): Claim | undefined {
  return claims.find(claim => covers(claim, conditions));
}

function deferring(recommendations: readonly Recommendation[]): Manifest | undefined {
  return owners(...recommendations.map(({ at }) => at)).find(tuned => tuned.annotation(DEFERRED_ANNOTATION).text === TunedDeferral.ALWAYS);
}

/** Whether a term asks about a label, and for nothing but what it is set to. */
function isMetBy(term: Term, conditions: readonly string[], key: string): boolean {
  return term.includes(key) && term.every(condition => !condition.startsWith(`${key}=`) || conditions.includes(condition));
}

/** What every node that a selector matches has. */
function conditionsOf(nodes: readonly Requirement[]): Term {
  const selected = nodes
    .filter(({ operator }) => ['In', 'Exists'].includes(operator))
    .flatMap(({ key, values }) => conditionsFor(key, values?.length === 1 ? values[0] : undefined));
  return [...selected, ...LINUX];
}
