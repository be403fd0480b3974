// What the agent keeps of the cluster's objects. Of jobs and pods, which users make, it keeps a bounded amount.
import { createHash } from 'node:crypto';
import { Failure, readFailure, readPreviousLabel, readTurn, Turn } from './records';
import { Field } from '../../src/kube/field';
import { Annotation, Label, PROFILE_GATE } from '../../src/kube/keys';
import { NodeSelectorTerm } from '../../src/kube/shapes';
import { Definition, definitionsIn } from '../../src/tuned/model/definition';
import { DEFERRED_ANNOTATION } from '../../src/tuned/model/operator';
import { Order, orderKey, readRequest } from '../../src/tuned/model/orders';
import { EventSubject } from '../runtime/events';

export type Labels = Readonly<Record<string, string>>;

export const JOB_UID_LABEL = 'batch.kubernetes.io/controller-uid';
export const REQUIRED_AFFINITY = 'requiredDuringSchedulingIgnoredDuringExecution';

/** The first two say that the Job controller is ending the job, and come before the last two. */
const END_CONDITIONS = ['SuccessCriteriaMet', 'FailureTarget', 'Complete', 'Failed'];

/** TuneD only warns of it, and the operator then reports the profile as applied. */
const NO_GOVERNOR = 'None of the scaling governors is supported';

/** Under a NodeTuning, a node may have none. */
export const NO_PROFILE = '';

/** In characters of JSON. */
export const LONGEST_PLACEMENT = 32_768;
const LONGEST_UID = 64;

/** Everything that a decision rests on. Times are milliseconds since 1970. */
export interface World {
  /** By `orderKey`. */
  readonly orders: ReadonlyMap<string, Order>;
  readonly tuneds: readonly Tuned[];
  readonly nodes: readonly Node[];

  /** By node. */
  readonly profiles: ReadonlyMap<string, Profile>;
  readonly jobs: readonly Job[];
  readonly pods: readonly Pod[];

  /** By the job's uid. They are kept on the Lease, where no job's author can write one. */
  readonly failures: ReadonlyMap<string, Failure>;
}

export interface Tuned {
  readonly object: Field;
  readonly definitions: readonly Definition[];

  /** The profiles that it recommends, if it holds every change back until a reboot. */
  readonly defers: readonly string[];
}

export interface Node extends EventSubject {
  readonly resourceVersion: string;
  readonly labels: Labels;

  /** The labels as they would be with the switch undone. Selectors read these, so that no turn changes another job's nodes. */
  readonly ownLabels: Labels;
  readonly turn?: Turn;

  /** Why it takes no pods just now. It follows the node's name in a message. */
  readonly outage?: string;

  /** Its annotations are damaged, or of a later release. Such a node is left alone. */
  readonly unreadable: boolean;
}

export interface Profile {
  readonly node: string;

  /** The operator's choice, and what the node reports. */
  readonly intended?: string;
  readonly active?: string;
  readonly applied?: string;
  readonly degraded?: string;

  /** When `applied` last changed, by the node's clock. */
  readonly since?: number;

  /** Changes when the node writes its status anew. */
  readonly stamp: string;

  /** The node's own words for what is wrong. */
  readonly complaint?: string;
}

export interface Job extends EventSubject {
  readonly namespace: string;
  readonly resourceVersion: string;
  readonly createdAt: number;
  readonly endedAt?: number;
  readonly suspended: boolean;

  /** Whether its pods have its uid as the label `JOB_UID_LABEL`. */
  readonly labelsPods: boolean;

  /** The `hashOf` the key of the order that it asks for. */
  readonly request?: string;

  /** The comparison that it is a run of, once it has succeeded. */
  readonly comparison?: string;
}

export interface Pod extends EventSubject {
  readonly namespace: string;
  readonly resourceVersion: string;
  readonly createdAt: number;

  /** When its grace period ends, if it is being deleted. */
  readonly killedAt?: number;
  readonly finished: boolean;

  /** When its kubelet took it on, by the node's clock and rounded down to a second. */
  readonly startedAt?: number;

  /** When its containers started and ended, if it succeeded at the first attempt. */
  readonly ran?: readonly number[];
  readonly jobUid?: string;
  readonly jobUidLabel?: string;
  readonly node?: string;
  readonly gated: boolean;

  /** A `Placement` as JSON, while it is gated. Unset if that is too long. */
  readonly placement?: string;

  /** It has the annotation of a failure. Its author may have written that, so it says nothing of the job. */
  readonly marked: boolean;
}

/** What the patch that lifts a pod's gate must keep. */
export interface Placement {
  readonly otherGates: readonly string[];
  readonly nodeTerms: readonly NodeSelectorTerm[];
}

export function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('base64');
}

export function digestTuned(object: object): Tuned {
  const tuned = Field.of(object);
  const recommended = tuned.get('spec', 'recommend').items().flatMap(item => item.get('profile').text ?? []);
  const defers = annotationOf(tuned, DEFERRED_ANNOTATION) === 'always' ? recommended : [];
  return { object: tuned, definitions: definitionsIn(tuned), defers };
}

export function digestNode(object: object): Node {
  const node = Field.of(object);
  const labels = node.get('metadata', 'labels').textMap();
  const [turnText, previousText] = [Annotation.PROFILE_TURN, Annotation.PREVIOUS_LABEL].map(key => annotationOf(node, key));
  const plain = { ...subjectOf(node, 'v1', 'Node'), labels, ownLabels: labels, outage: outageOf(node), unreadable: false };
  const turn = readTurn(turnText);
  if (!turn) return { ...plain, unreadable: (turnText ?? previousText) !== undefined };
  if (turn.restoredAt) return { ...plain, turn };

  const { key, value } = turn.label;
  const previous = readPreviousLabel(key, previousText);
  if (previous === undefined) return { ...plain, unreadable: true };
  const { [key]: current, ...others } = labels;
  if (current !== value) return { ...plain, turn };
  return { ...plain, turn, ownLabels: previous === null ? others : { ...others, [key]: previous } };
}

export function digestProfile(object: object): Profile {
  const profile = Field.of(object);
  const status = profile.get('status');
  const [applied, degraded] = ['Applied', 'Degraded'].map(type => status.get('conditions').items().find(each => typeOf(each) === type));
  const health = degraded?.get('message').text?.includes(NO_GOVERNOR) ? 'True' : degraded?.get('status').text;
  const wrong = health === 'True' ? degraded : applied;
  return {
    node: profile.get('metadata', 'name').text ?? '',
    intended: profile.get('spec', 'config', 'tunedProfile').text,
    active: status.get('tunedProfile').text,
    applied: applied?.get('status').text,
    degraded: health,
    since: applied && timeOf(applied.get('lastTransitionTime')),
    stamp: [status.get('observedGeneration'), ...[applied, degraded].map(each => each?.get('lastTransitionTime'))]
      .map(field => field?.scalar).join(),
    complaint: wrong?.get('message').text || wrong?.get('reason').text,
  };
}

export function digestJob(object: object): Job {
  const job = Field.of(object);
  const createdAt = timeOf(job.get('metadata', 'creationTimestamp')) ?? 0;
  const end = job.get('status', 'conditions').items()
    .find(each => END_CONDITIONS.includes(typeOf(each)) && each.get('status').text === 'True');
  // The job's word counts and not a pod's, so that a pod gains nothing by naming a job as its owner.
  const template = job.get('spec', 'template');
  const request = readRequest(annotationOf(template, Annotation.PROFILE_REQUEST));
  return {
    ...subjectOf(job, 'batch/v1', 'Job'),
    namespace: namespaceOf(job),
    createdAt,
    endedAt: end ? timeOf(end.get('lastTransitionTime')) ?? createdAt : timeOf(job.get('metadata', 'deletionTimestamp')),
    suspended: job.get('spec', 'suspend').boolean ?? false,
    labelsPods: !job.get('spec', 'manualSelector').boolean,
    request: request && hashOf(orderKey(namespaceOf(job), request)),
    comparison: end && !typeOf(end).startsWith('Fail') ? template.get('metadata', 'labels', Label.COMPARISON).text : undefined,
  };
}

export function digestPod(object: object): Pod {
  const pod = Field.of(object);
  const gates = (pod.get('spec', 'schedulingGates').value as Array<{ name: string }> | undefined)?.map(({ name }) => name) ?? [];
  const gated = gates.includes(PROFILE_GATE);
  const terms = pod.get('spec', 'affinity', 'nodeAffinity', REQUIRED_AFFINITY, 'nodeSelectorTerms');
  const owner = pod.get('metadata', 'ownerReferences').items().find(reference => reference.get('controller').boolean);
  const jobUid = owner?.get('kind').text === 'Job' ? owner.get('uid').text : undefined;
  const placement = JSON.stringify({ otherGates: gates.filter(gate => gate !== PROFILE_GATE), nodeTerms: terms.value ?? [] });
  return {
    ...subjectOf(pod, 'v1', 'Pod'),
    namespace: namespaceOf(pod),
    createdAt: timeOf(pod.get('metadata', 'creationTimestamp')) ?? 0,
    killedAt: timeOf(pod.get('metadata', 'deletionTimestamp')),
    finished: ['Succeeded', 'Failed'].includes(pod.get('status', 'phase').text ?? ''),
    startedAt: timeOf(pod.get('status', 'startTime')),
    ran: spanOf(pod.get('status')),
    jobUid: jobUid && jobUid.length <= LONGEST_UID ? jobUid : undefined,
    jobUidLabel: pod.get('metadata', 'labels', JOB_UID_LABEL).text,
    node: pod.get('spec', 'nodeName').text,
    gated,
    placement: gated && placement.length <= LONGEST_PLACEMENT ? placement : undefined,
    marked: annotationOf(pod, Annotation.PROFILE_FAILURE) !== undefined,
  };
}

export function digestLease(object: object): World['failures'] {
  const prefix = Annotation.FAILED_JOB_PREFIX;
  return new Map(Field.of(object).get('metadata', 'annotations').entries().flatMap(([key, { text }]) => {
    const failure = key.startsWith(prefix) ? readFailure(text) : undefined;
    return failure ? [[key.slice(prefix.length), failure]] : [];
  }));
}

function spanOf(status: Field): number[] | undefined {
  const containers = status.get('containerStatuses').items();
  if (status.get('phase').text !== 'Succeeded' || containers.some(each => each.get('restartCount').number)) return undefined;
  const times = containers.flatMap(each => ['startedAt', 'finishedAt'].flatMap(key => timeOf(each.get('state', 'terminated', key)) ?? []));
  return times.length > 0 ? [Math.min(...times), Math.max(...times)] : undefined;
}

function outageOf(node: Field): string | undefined {
  if (node.get('spec', 'unschedulable').boolean) return 'is cordoned';
  const ready = node.get('status', 'conditions').items().find(condition => typeOf(condition) === 'Ready');
  return ready?.get('status').text === 'True' ? undefined : 'is not ready';
}

function subjectOf(object: Field, apiVersion: string, kind: string): EventSubject & { resourceVersion: string } {
  const { name = '', uid = '', resourceVersion = '' } = object.get('metadata').textMap();
  return { apiVersion, kind, name, uid, resourceVersion };
}

function namespaceOf(object: Field): string {
  return object.get('metadata', 'namespace').text ?? '';
}

function annotationOf(object: Field, key: string): string | undefined {
  return object.get('metadata', 'annotations', key).text;
}

function typeOf(condition: Field): string {
  return condition.get('type').text ?? '';
}

function timeOf({ text }: Field): number | undefined {
  return text ? Date.parse(text) : undefined;
}
