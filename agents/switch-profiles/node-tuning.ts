// On a cluster with a NodeTuning, its pods say what the operator's Profiles would.
import { NO_PROFILE, Node, Profile, Tuned } from './world';
import { Field } from '../../src/kube/field';
import { Annotation } from '../../src/kube/keys';
import { recommender } from '../../src/tuned/model/node-tuning';

export function digestTuningPod(object: object): Profile | undefined {
  const pod = Field.of(object);
  const { [Annotation.TUNING_PROFILE]: active, [Annotation.TUNING_STATE]: state, [Annotation.TUNING_MESSAGE]: message }
    = pod.get('metadata', 'annotations').textMap();
  const isReady = pod.get('status', 'conditions').items()
    .some(each => each.get('type').text === 'Ready' && each.get('status').text === 'True');
  const node = pod.get('spec', 'nodeName').text;
  const stamp = pod.get('metadata', 'resourceVersion').text ?? '';
  if (node === undefined) return undefined;
  // The report of an agent that is dead or leaving may no longer be true.
  if (!isReady || pod.get('metadata', 'deletionTimestamp').exists) {
    return { node, active, stamp, complaint: `its pod ${pod.get('metadata', 'name').text} is not ready` };
  }
  const [applied, degraded] = [state === 'Applied' || state === 'Untuned', state === 'Degraded'].map(holds => holds ? 'True' : 'False');
  return { node, active, applied, degraded, stamp, complaint: message };
}

/** Adds what each node should run. One without a pod is as it booted. */
export function withIntents(reports: readonly Profile[], tuneds: readonly Tuned[], nodes: readonly Node[]): Profile[] {
  const recommended = recommender(tuneds.map(({ object }) => object));
  const byNode = new Map(reports.map(report => [report.node, report]));
  const untuned = { active: NO_PROFILE, applied: 'True', degraded: 'False', stamp: '', complaint: 'it has no pod of the NodeTuning' };
  return nodes.map(({ name, labels }) =>
    ({ node: name, ...byNode.get(name) ?? untuned, intended: recommended(labels)?.get('profile').text ?? NO_PROFILE }));
}
