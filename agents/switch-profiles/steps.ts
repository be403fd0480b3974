// What a decision can ask for. Each write is one patch, which is safe whichever of the others are made.
import { narrowed } from './affinity';
import { Failure, Turn, writeFailure, writePreviousLabel, writeTurn } from './records';
import { Run } from './runs';
import { hasLabel } from './tuning';
import { Seat } from './turns';
import { Job, Node, Placement, Pod, REQUIRED_AFFINITY } from './world';
import { nonEmpty } from '../../src/kube/json';
import { Annotation } from '../../src/kube/keys';
import { NodeSelectorTerm } from '../../src/kube/shapes';
import { EventSubject, KubeEvent } from '../runtime/events';

/** An Event to record. */
export interface Notice extends KubeEvent {
  readonly about: EventSubject;
}

export interface Write {
  readonly action: 'label' | 'share' | 'restore' | 'free' | 'release' | 'fail' | 'mark' | 'end' | 'forget';

  /** Unset for the switcher's Lease. */
  readonly target?: Node | Pod | Job;
  readonly patch: object;

  /** To record once the write is made. */
  readonly notice?: Notice;

  /** The job that counts as failed once the write is made. */
  readonly failed?: Run;
}

/** Records the previous label and sets the new one, in one patch. */
export function label({ node, turn }: Seat): Write {
  const { key, value } = turn.label;
  return guarded('label', node, {
    labels: { [key]: value },
    annotations: { [Annotation.PROFILE_TURN]: writeTurn(turn), [Annotation.PREVIOUS_LABEL]: writePreviousLabel(key, ownValue(node, key)) },
  });
}

/** Changes whom a tuned node is for. */
export function share({ node, turn }: Seat): Write {
  return guarded('share', node, { annotations: { [Annotation.PROFILE_TURN]: writeTurn(turn) } });
}

/** Puts the previous label back, unless someone else has changed ours. */
export function restore({ node, turn }: Seat, now: number): Write {
  const { key } = turn.label;
  const restored: Turn = { ...turn, restoredAt: new Date(now).toISOString() };
  return guarded('restore', node, {
    labels: hasLabel(node, turn) ? { [key]: ownValue(node, key) ?? null } : undefined,
    annotations: { [Annotation.PROFILE_TURN]: writeTurn(restored), [Annotation.PREVIOUS_LABEL]: null },
  });
}

/** Opens a node to the next turn. */
export function free(node: Node, notice?: Notice): Write {
  return { ...guarded('free', node, { annotations: { [Annotation.PROFILE_TURN]: null } }), notice };
}

/** Lifts the gate and narrows the affinity, in one patch. */
export function release(pod: Pod, term: NodeSelectorTerm, notice?: Notice): Write {
  const { otherGates, nodeTerms } = JSON.parse(pod.placement ?? '') as Placement;
  const schedulingGates = nonEmpty(otherGates.map(name => ({ name }))) ?? null;
  const affinity = { nodeAffinity: { [REQUIRED_AFFINITY]: { nodeSelectorTerms: narrowed(nodeTerms, term) } } };
  return { ...guarded('release', pod, {}, { schedulingGates, affinity }), notice };
}

/** Records a failure on the Lease, which makes it final. It needs no precondition, since a failure stays true. */
export function fail(run: Run, failure: Failure): Write {
  const patch = failureOf(run.job.uid, writeFailure(failure));
  return { action: 'fail', patch, failed: { ...run, failure }, notice: warning(run.job, failure) };
}

/** Shows a failure on a pod. The change also voids a deposed leader's patch to lift the gate. */
export function mark(pod: Pod, failure: Failure): Write {
  return guarded('mark', pod, { annotations: { [Annotation.PROFILE_FAILURE]: writeFailure(failure) } });
}

/** For the Job's status. Its controller then stops the pods and fails it for this reason, and its spec stays as it is in git. */
export function end(job: Job, { reason, message }: Failure, now: number): Write {
  const condition = { type: 'FailureTarget', status: 'True', reason, message, lastTransitionTime: new Date(now).toISOString() };
  return { action: 'end', target: job, patch: { metadata: { resourceVersion: job.resourceVersion }, status: { conditions: [condition] } } };
}

export function forget(jobUid: string): Write {
  return { action: 'forget', patch: failureOf(jobUid, null) };
}

export function warning(about: EventSubject, { reason, message }: Pick<KubeEvent, 'reason' | 'message'>): Notice {
  return { about, type: 'Warning', reason, message };
}

/** The API server refuses it if the object has changed since it was read. */
function guarded(action: Write['action'], target: Node | Pod, metadata: object, spec?: object): Write {
  return { action, target, patch: { metadata: { resourceVersion: target.resourceVersion, ...metadata }, spec } };
}

function failureOf(jobUid: string, text: string | null): object {
  return { metadata: { annotations: { [Annotation.FAILED_JOB_PREFIX + jobUid]: text } } };
}

function ownValue({ ownLabels }: Node, key: string): string | undefined {
  return Object.hasOwn(ownLabels, key) ? ownLabels[key] : undefined;
}
