// Which nodes each recommendation claims, in a form that tells when one's nodes are all among another's.
import { Recommendation, Scope } from './view';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Field } from '../../kube/field';
import { canonicalJson, compareText } from '../../kube/json';
import { matchPaths } from '../model/match';
import {
  CATCH_ALL_PRIORITY, CONTROL_PLANE_PRIORITY, CONTROL_PLANE_PROFILE, CONTROL_PLANE_ROLES, DEFAULT_TUNED, NODE_PROFILE, NODE_ROLE_PREFIX,
  PERFORMANCE_PREFIX, PERFORMANCE_PRIORITY, POOL_ROLE_LABEL,
} from '../model/operator';

/** What a node must have, all of it. `key=value` comes with `key`. */
export type Term = readonly string[];

/** The operator tunes no other nodes. */
export const LINUX: Term = ['kubernetes.io/os', 'kubernetes.io/os=linux'];

export interface Claim {
  readonly profile: string;
  readonly priority: number;
  readonly tunedName: string;

  /** Alternatives. */
  readonly terms: readonly Term[];

  /** Whether the terms rest on the convention that a pool's nodes have the role of its name. */
  readonly byConvention: boolean;

  /** Unset for the operator's own. */
  readonly recommendation?: Recommendation;
}

/** A scope's claims and the operator's, in the order in which the operator tries them. */
export function claimsIn(manifests: ManifestSet, { recommendations, hosted, operated }: Scope): Claim[] {
  const shipped = (profile: string, priority: number, terms: Term[]): Claim =>
    ({ profile, priority, terms, tunedName: DEFAULT_TUNED, byConvention: false });
  const custom = recommendations.flatMap((recommendation): Claim[] => {
    const { at, profile, priority, tunedName } = recommendation;
    const [match, pools] = [at.get('match'), at.get('machineConfigLabels')];
    const byPool = pools.exists && !hosted;
    const terms = [...match.exists || !byPool ? termsOf(at) : [], ...byPool ? [poolTerm(pools.textMap())] : []];
    const byConvention = byPool || terms.some(term => term.includes(roleCondition('master')));
    return priority === undefined ? [] : [{ profile, priority, tunedName, terms, byConvention, recommendation }];
  });
  const operators = [
    ...hosted
      ? []
      : manifests.ofKind('PerformanceProfile').map(({ name, spec }): Claim => ({
          ...shipped(PERFORMANCE_PREFIX + name, PERFORMANCE_PRIORITY, performanceTerms(spec)),
          tunedName: PERFORMANCE_PREFIX + name,
          byConvention: true,
        })),
    shipped(CONTROL_PLANE_PROFILE, CONTROL_PLANE_PRIORITY, CONTROL_PLANE_ROLES.map(role => [roleCondition(role)])),
    shipped(NODE_PROFILE, CATCH_ALL_PRIORITY, [[]]),
  ];
  return [...operated ? operators : [], ...custom]
    .sort((left, right) => left.priority - right.priority || compareText(left.tunedName, right.tunedName));
}

export function roleCondition(role: string): string {
  return NODE_ROLE_PREFIX + role;
}

function termsOf(recommendation: Field): Term[] {
  return matchPaths(recommendation).map(path => path.flatMap(({ key, value, ofPod }) => conditionsFor(ofPod ? `pod:${key}` : key, value)));
}

/** Role labels are empty, so testing for that is testing for the role. */
export function conditionsFor(key: string, value: string | undefined): string[] {
  return value === undefined || (value === '' && key.startsWith(NODE_ROLE_PREFIX)) ? [key] : [key, `${key}=${value}`];
}

function poolTerm(labels: Record<string, string>): Term {
  const byRole = Object.keys(labels).join() === POOL_ROLE_LABEL;
  return [byRole ? roleCondition(labels[POOL_ROLE_LABEL]) : `pool:${canonicalJson(labels)}`];
}

function performanceTerms(spec: Field): Term[] {
  const nodes = Object.entries(spec.get('nodeSelector').textMap()).flatMap(([key, value]) => conditionsFor(key, value));
  const pool = spec.get('machineConfigLabel');
  return [...nodes.length > 0 ? [nodes] : [], ...pool.keys().length > 0 ? [poolTerm(pool.textMap())] : []];
}

/** Whether a claim selects every node that has these conditions. */
export function covers({ terms }: Claim, conditions: readonly string[]): boolean {
  return terms.some(term => term.every(condition => conditions.includes(condition)));
}
