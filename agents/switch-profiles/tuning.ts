// What a node's Profile says about a turn.
import { Turn } from './records';
import { NO_PROFILE, Node, Profile } from './world';
import { USUAL } from '../../src/tuned/model/orders';

export function hasLabel({ labels }: Node, { label }: Turn): boolean {
  return Object.hasOwn(labels, label.key) && labels[label.key] === label.value;
}

/** The spec is only intent, and a condition is about whichever profile the status names. */
export function isApplied(turn: Turn, profile: Profile | undefined): boolean {
  return isIntended(turn, profile) && reportsOn(turn, profile) && profile.applied === 'True' && profile.degraded === 'False';
}

/** A node that cannot load a profile may go on naming the one before it. */
export function isDegraded(turn: Turn, profile: Profile | undefined): boolean {
  return isIntended(turn, profile) && profile.degraded === 'True' && (reportsOn(turn, profile) || !turn.wasDegraded);
}

/** Whether a node has been without the profile after some second. An agent that is only out of touch has not lost it. */
export function wasInterrupted(turn: Turn, { active = NO_PROFILE, applied = 'True', since = 0 }: Profile, startedAt: number): boolean {
  if (active !== wantedBy(turn)) return true;
  return active !== NO_PROFILE && (applied !== 'True' || since >= startedAt + 1000);
}

export function isRolledBack(turn: Turn, profile: Profile | undefined): boolean {
  if (!profile || turn.previousProfile === wantedBy(turn)) return true;
  return profile.intended !== turn.profile && profile.active === profile.intended && profile.applied === 'True';
}

/** What a turn must remember, to tell the node's answer from what it said before. */
export function statusBefore(wanted: string, profile: Profile | undefined): Pick<Turn, 'previousProfile' | 'wasDegraded' | 'staleStatus'> {
  return {
    previousProfile: profile?.intended,
    wasDegraded: profile?.degraded === 'True',
    staleStatus: profile?.active === wanted && profile.intended !== wanted ? profile.stamp : undefined,
  };
}

/** Follows a node's name in a message. */
export function describeStatus(turn: Turn, profile: Profile | undefined): string {
  if (!profile) return 'has no Profile';
  const { intended, active = '', applied = 'Unknown', degraded = 'Unknown', complaint } = profile;
  if (intended !== wantedBy(turn)) return `is given "${intended}" by the operator`;
  if (profile.stamp === turn.staleStatus) return 'has not reported since it was labelled';
  return `reports "${active}" with Applied=${applied} and Degraded=${degraded}${complaint ? `: ${complaint}` : ''}`;
}

function reportsOn(turn: Turn, { active, stamp }: Profile): boolean {
  return active === wantedBy(turn) && stamp !== turn.staleStatus;
}

function isIntended(turn: Turn, profile: Profile | undefined): profile is Profile {
  return profile !== undefined && profile.intended === wantedBy(turn);
}

function wantedBy({ profile, previousProfile }: Turn): string | undefined {
  return profile === USUAL ? previousProfile : profile;
}
