// What the agent keeps of the cluster's objects.
import { Failure, readFailure, readPreviousLabel, readTurn, Turn } from './records';
import { Field } from '../../src/kube/field';
import { Annotation, PROFILE_GATE } from '../../src/kube/keys';
import { NodeSelectorTerm } from '../../src/kube/shapes';
import { DEFERRED_ANNOTATION } from '../../src/tuned/model/operator';
import { Order, ProfileRequest, readRequest } from '../../src/tuned/model/orders';
import { EventSubject } from '../runtime/events';

export type Labels = Readonly<Record<string, string>>;

export const REQUIRED_AFFINITY = 'requiredDuringSchedulingIgnoredDuringExecution';

/** The first two say that the Job controller is ending the job, and come before the last two. */
const END_CONDITIONS = ['SuccessCriteriaMet', 'FailureTarget', 'Complete', 'Failed'];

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

  /** The copies on the Lease, by the job's uid. They keep a failure final when its pod is replaced. */
  readonly failures: ReadonlyMap<string, Failure>;
}

export interface Tuned {
  readonly defines: readonly string[];

  /** The profiles that it recommends, if it holds every change back until a reboot. */
  readonly defers: readonly string[];
}

export interface Node extends EventSubject {
  readonly resourceVersion: string;
  readonly labels: Labels;

  /** The labels as they would be with the switch undone. Selectors read these, so that no turn changes another job's nodes. */
  readonly ownLabels: Labels;
  readonly turn?: Turn;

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

  /** Changes when the node writes its status anew. */
  readonly stamp: string;

  /** The node's own words for what is wrong. */
  readonly complaint?: string;
}

export interface Job extends EventSubject {
  readonly namespace: string;
  readonly createdAt: number;
  readonly endedAt?: number;
  readonly suspended: boolean;
  readonly request?: ProfileRequest;
}

export interface Pod extends EventSubject {
  readonly namespace: string;
  readonly resourceVersion: string;
  readonly createdAt: number;

  /** When its grace period ends, if it is being deleted. */
  readonly killedAt?: number;
  readonly finished: boolean;
  readonly jobUid?: string;
  readonly node?: string;
  readonly gated: boolean;
  readonly otherGates: readonly string[];

  /** Kept only while it is gated, since afterwards they name each of its job's nodes. */
  readonly nodeTerms: readonly NodeSelectorTerm[];
  readonly failure?: Failure;
}

export function digestTuned(object: object): Tuned {
  const tuned = Field.of(object);
  const named = (list: string, key: string): string[] => tuned.get('spec', list).items().flatMap(item => item.get(key).text ?? []);
  const deferred = annotationOf(tuned, DEFERRED_ANNOTATION) === 'always';
  return { defines: named('profile', 'name'), defers: deferred ? named('recommend', 'profile') : [] };
}

export function digestNode(object: object): Node {
  const node = Field.of(object);
  const labels = node.get('metadata', 'labels').textMap();
  const [turnText, previousText] = [Annotation.PROFILE_TURN, Annotation.PREVIOUS_LABEL].map(key => annotationOf(node, key));
  const plain = { ...subjectOf(node, 'v1', 'Node'), resourceVersion: versionOf(node), labels, ownLabels: labels, unreadable: false };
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
  const wrong = degraded?.get('status').text === 'True' ? degraded : applied;
  return {
    node: profile.get('metadata', 'name').text ?? '',
    intended: profile.get('spec', 'config', 'tunedProfile').text,
    active: status.get('tunedProfile').text,
    applied: applied?.get('status').text,
    degraded: degraded?.get('status').text,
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
  return {
    ...subjectOf(job, 'batch/v1', 'Job'),
    namespace: namespaceOf(job),
    createdAt,
    endedAt: end ? timeOf(end.get('lastTransitionTime')) ?? createdAt : timeOf(job.get('metadata', 'deletionTimestamp')),
    suspended: job.get('spec', 'suspend').boolean ?? false,
    // The job's word counts and not a pod's, so that a pod gains nothing by naming a job as its owner.
    request: readRequest(annotationOf(job.get('spec', 'template'), Annotation.PROFILE_REQUEST)),
  };
}

export function digestPod(object: object): Pod {
  const pod = Field.of(object);
  const gates = pod.get('spec', 'schedulingGates').items().map(gate => gate.get('name').text ?? '');
  const gated = gates.includes(PROFILE_GATE);
  const terms = pod.get('spec', 'affinity', 'nodeAffinity', REQUIRED_AFFINITY, 'nodeSelectorTerms');
  const owner = pod.get('metadata', 'ownerReferences').items().find(reference => reference.get('controller').boolean);
  return {
    ...subjectOf(pod, 'v1', 'Pod'),
    namespace: namespaceOf(pod),
    resourceVersion: versionOf(pod),
    createdAt: timeOf(pod.get('metadata', 'creationTimestamp')) ?? 0,
    killedAt: timeOf(pod.get('metadata', 'deletionTimestamp')),
    finished: ['Succeeded', 'Failed'].includes(pod.get('status', 'phase').text ?? ''),
    jobUid: owner?.get('kind').text === 'Job' ? owner.get('uid').text : undefined,
    node: pod.get('spec', 'nodeName').text,
    gated,
    otherGates: gates.filter(gate => gate !== PROFILE_GATE),
    nodeTerms: gated ? terms.items().map(({ value }) => value as NodeSelectorTerm) : [],
    failure: readFailure(annotationOf(pod, Annotation.PROFILE_FAILURE)),
  };
}

export function digestLease(object: object): World['failures'] {
  const prefix = Annotation.FAILED_JOB_PREFIX;
  return new Map(Field.of(object).get('metadata', 'annotations').entries().flatMap(([key, { text }]) => {
    const failure = key.startsWith(prefix) ? readFailure(text) : undefined;
    return failure ? [[key.slice(prefix.length), failure]] : [];
  }));
}

function subjectOf(object: Field, apiVersion: string, kind: string): EventSubject {
  return { apiVersion, kind, name: object.get('metadata', 'name').text ?? '', uid: object.get('metadata', 'uid').text ?? '' };
}

function namespaceOf(object: Field): string {
  return object.get('metadata', 'namespace').text ?? '';
}

function versionOf(object: Field): string {
  return object.get('metadata', 'resourceVersion').text ?? '';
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
