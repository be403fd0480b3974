// On a cluster with a NodeTuning, its pods say what the operator's Profiles would.
import { NO_PROFILE, Node, Profile, Tuned } from './world';
import { Field } from '../../src/kube/field';
import { recommender, STATUS_ANNOTATIONS } from '../../src/tuned/model/node-tuning';

export function digestTuningPod(object: object): Profile | undefined {
  const pod = Field.of(object);
  const [active, state, message, changed] = STATUS_ANNOTATIONS.map(key => pod.get('metadata', 'annotations', key).text);
  const since = changed ? Date.parse(changed) : undefined;
  const isLeaving = pod.get('metadata', 'deletionTimestamp').exists;
  const isReady = pod.get('status', 'conditions').items()
    .some(each => each.get('type').text === 'Ready' && each.get('status').text === 'True');
  const node = pod.get('spec', 'nodeName').text;
  const stamp = pod.get('metadata', 'resourceVersion').text ?? '';
  if (node === undefined) return undefined;
  // The report of an agent that is dead or leaving may no longer be true.
  if (!isReady || isLeaving) {
    const complaint = `its pod ${pod.get('metadata', 'name').text} is not ready`;
    return { node, active, applied: isLeaving ? 'False' : undefined, since, stamp, complaint };
  }
  const [applied, degraded] = [state === 'Applied' || state === 'Untuned', state === 'Degraded'].map(holds => holds ? 'True' : 'False');
  return { node, active, applied, degraded, since, stamp, complaint: message };
}

/** Adds what each node should run. One without a pod is as it booted. */
export function withIntents(reports: readonly Profile[], tuneds: readonly Tuned[], nodes: readonly Node[]): Profile[] {
  const recommended = recommender(tuneds.map(({ object }) => object));
  const byNode = new Map(reports.map(report => [report.node, report]));
  const untuned = { active: NO_PROFILE, applied: 'True', degraded: 'False', stamp: '', complaint: 'it has no pod of the NodeTuning' };
  return nodes.map(({ name, labels }) =>
    ({ node: name, ...byNode.get(name) ?? untuned, intended: recommended(labels)?.get('profile').text ?? NO_PROFILE }));
}
