// What the agent stores in annotations. All of its state is here, so a later release must read these formats as they are.
import { Field } from '../../src/kube/field';
import { FORMAT_VERSION, labelIn, NodeLabel, storedDocument } from '../../src/tuned/model/orders';

const LONGEST_MESSAGE = 400;

/** A job that a node is tuned for. */
export interface Holder {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly since: string;
}

/** On a node, from when it gets a profile's label until it has rolled back. It needs no order to be undone. */
export interface Turn {
  /** `namespace/name`. */
  readonly switcher: string;

  /** The term of the leader that wrote it. A new leader rewrites it, which voids the writes that the old one has yet to send. */
  readonly leader: string;
  readonly profile: string;
  readonly label: NodeLabel;
  readonly exclusive: boolean;
  readonly timeoutSeconds: number;
  readonly jobs: readonly Holder[];

  /** What the node's Profile said before. */
  readonly previousProfile?: string;
  readonly wasDegraded: boolean;

  /** The stamp of a status that named this profile already, left from an earlier turn. */
  readonly staleStatus?: string;

  /** When the previous label was put back. */
  readonly restoredAt?: string;
}

const FAILURE_REASONS = [
  'ProfileMissing', 'ProfileDeferred', 'ProfileNodesMissing', 'ProfileDegraded', 'ProfileLabelChanged', 'ProfileTimeout',
  'ProfilePodTooLarge', 'ProfileLost',
] as const;

/** Why a job does not get its profile. */
export interface Failure {
  readonly reason: typeof FAILURE_REASONS[number];
  readonly node?: string;
  readonly message: string;
}

export function writeTurn(turn: Turn): string {
  const { switcher, leader, profile, label, exclusive, timeoutSeconds, previousProfile, wasDegraded, staleStatus, restoredAt } = turn;
  const jobs = turn.jobs.map(({ namespace, name, uid, since }) => ({ namespace, name, uid, since }));
  return JSON.stringify({
    version: FORMAT_VERSION,
    ...{ switcher, leader, profile, label, exclusive, timeoutSeconds, jobs, previousProfile, wasDegraded, staleStatus, restoredAt },
  });
}

export function readTurn(text: string | undefined): Turn | undefined {
  const stored = storedDocument(text);
  const textAt = (key: string): string | undefined => stored.get(key).text;
  const [switcher, profile, label] = [textAt('switcher'), textAt('profile'), labelIn(stored.get('label'))];
  if (!switcher || !profile || !label) return undefined;
  return {
    switcher,
    leader: textAt('leader') ?? '',
    profile,
    label,
    exclusive: stored.get('exclusive').boolean ?? false,
    timeoutSeconds: stored.get('timeoutSeconds').number ?? 0,
    jobs: stored.get('jobs').items().map(holderIn),
    previousProfile: textAt('previousProfile'),
    wasDegraded: stored.get('wasDegraded').boolean ?? false,
    staleStatus: textAt('staleStatus'),
    restoredAt: textAt('restoredAt'),
  };
}

export function writeFailure({ reason, node, message }: Failure): string {
  return JSON.stringify({ version: FORMAT_VERSION, reason, node, message: message.slice(0, LONGEST_MESSAGE) });
}

export function readFailure(text: string | undefined): Failure | undefined {
  const stored = storedDocument(text);
  const reason = FAILURE_REASONS.find(known => known === stored.get('reason').text);
  const [node, message = ''] = ['node', 'message'].map(key => stored.get(key).text);
  return reason && { reason, node, message };
}

/** As an argument of `kubectl label`, which people can use as it is, and an admission policy can check. */
export function writePreviousLabel(key: string, value: string | undefined): string {
  return value === undefined ? `${key}-` : `${key}=${value}`;
}

/** The value that a label had: `null` for none, and `undefined` if the text is not about that label. */
export function readPreviousLabel(key: string, text: string | undefined): string | null | undefined {
  if (text === `${key}-`) return null;
  return text?.startsWith(`${key}=`) ? text.slice(key.length + 1) : undefined;
}

function holderIn(stored: Field): Holder {
  const { namespace = '', name = '', uid = '', since = '' } = stored.textMap();
  return { namespace, name, uid, since };
}
