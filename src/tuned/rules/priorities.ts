import { Claim, claimsIn, covers, LINUX, roleCondition, Term } from './claims';
import { forProfile, owners, scopesIn } from './view';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { compareText, groupBy } from '../../kube/json';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { PERFORMANCE_PREFIX, PERFORMANCE_PRIORITY } from '../model/operator';

const NO_WORKERS = ['master', 'control-plane'].map(roleCondition);

/** Labels of place and hardware, which cut across the roles and labels that people give their nodes. */
const CROSS_CUTTING = /^((topology|node|feature\.node)\.kubernetes\.io\/|kubernetes\.io\/arch)/;

/** A scope's claims, with the earlier ones that take a shadowed claim's nodes, one for each of its terms that loses. */
interface Ranking {
  readonly claims: readonly Claim[];
  readonly shadows: ReadonlyMap<Claim, Claim[]>;
}

function rankings(manifests: ManifestSet): Ranking[] {
  return scopesIn(manifests).filter(({ recommendations }) => recommendations.length > 0).map(scope => {
    const claims = claimsIn(manifests, scope);
    const shadows = new Map<Claim, Claim[]>();
    for (const [rank, claim] of claims.entries()) {
      const earlier = claims.slice(0, rank);
      const winners = claim.terms.map(term => [...term, ...LINUX]).flatMap(term => earlier.find(other => covers(other, term)) ?? []);
      const rivals = winners.filter(({ profile }) => profile !== claim.profile);
      // Carving a few nodes out of a wider rule of one's own is usual. Losing some to the operator's rules is not.
      const loses = rivals.length === claim.terms.length || rivals.some(({ recommendation }) => !recommendation);
      if (loses && claim.recommendation) shadows.set(claim, rivals);
    }
    return { claims, shadows };
  });
}

export const shadowedPriority: Rule = {
  id: 'tuned-priority-shadowed',
  severity: Severity.ERROR,
  why: 'A node gets the first matching profile in ascending priority, and the operator\'s own stand at 20, 30 and 40. '
    + 'A recommendation behind one that covers its nodes is never used.',
  *check(manifests) {
    for (const { claims, shadows } of manifests.view(rankings)) {
      for (const claim of claims) {
        const winners = shadows.get(claim) ?? performanceBaseOf(claim);
        if (winners.length === 0) continue;
        const [winner] = [...winners].sort((left, right) => left.priority - right.priority);
        const fix = winner.priority > 0 ? `lower it below ${winner.priority}; lower numbers win` : `raise that of ${show(winner.profile)}`;
        const partly = winners.length < claim.terms.length;
        const unproven = partly || [claim, ...winners].some(({ byConvention }) => byConvention);
        const problem = `but ${describe(winner)} comes first for ${partly ? 'some' : 'all'} of its nodes`;
        yield* against(claim, winner, problem, fix).map(violation => ({ ...violation, unproven }));
      }
    }
  },
};

/** A profile that builds on a PerformanceProfile's is for the same nodes, even if we cannot see which those are. */
function performanceBaseOf({ recommendation, priority, profile, tunedName }: Claim): Claim[] {
  if (priority < PERFORMANCE_PRIORITY || tunedName.startsWith(PERFORMANCE_PREFIX)) return [];
  const base = recommendation?.chain.layers.find(({ name, definition }) => !definition && name.startsWith(PERFORMANCE_PREFIX));
  if (!base || base.name === profile || (priority === PERFORMANCE_PRIORITY && compareText(tunedName, base.name) < 0)) return [];
  return [{ profile: base.name, priority: PERFORMANCE_PRIORITY, tunedName: base.name, terms: [], byConvention: true }];
}

export const tiedPriority: Rule = {
  id: 'tuned-priority-tie',
  severity: Severity.WARNING,
  why: 'Where recommendations of one priority select the same node, the objects\' names decide, and the operator only logs it.',
  *check(manifests) {
    for (const { claims, shadows } of manifests.view(rankings)) {
      for (const peers of groupBy(claims.filter(claim => !shadows.has(claim)), ({ priority }) => priority).values()) {
        const byRole = peers.filter(({ terms }) => terms.some(term => !term.some(cutsAcross))).slice(0, 2);
        const paired = new Set<Claim>();
        for (const claim of peers) {
          const rival = claim.terms
            .flatMap(term => [...peers.filter(peer => covers(peer, asLikely(term))), ...term.every(cutsAcross) ? byRole : []])
            .find(({ profile }) => profile !== claim.profile);
          if (!rival || (paired.has(claim) && paired.has(rival))) continue;
          paired.add(claim).add(rival);
          const [own, other] = claim.recommendation ? [claim, rival] : [rival, claim];
          const problem = `which ties with ${describe(other)} on nodes that both select`;
          yield* against(own, other, problem, 'give the one that should win a lower number');
        }
      }
    }
  },
};

function against({ recommendation, priority }: Claim, other: Claim, problem: string, fix: string): Violation[] {
  if (!recommendation) return [];
  const related = other.recommendation ? owners(other.recommendation.at) : [];
  return [{ at: recommendation.at.get('priority'), message: `${forProfile(recommendation)} is ${priority}, ${problem}`, fix, related }];
}

function describe({ profile, priority, tunedName, recommendation }: Claim): string {
  return recommendation
    ? `${show(profile)} (priority ${priority}, in Tuned ${show(tunedName)})`
    : `the operator's ${show(profile)} (priority ${priority})`;
}

function cutsAcross(condition: string): boolean {
  return CROSS_CUTTING.test(condition);
}

/** With what such nodes most likely have as well. */
function asLikely(term: Term): Term {
  return [...term, ...LINUX, ...NO_WORKERS.some(role => term.includes(role)) ? [] : [roleCondition('worker')]];
}
