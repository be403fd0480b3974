// The reasons for which a job does not get its profile.
import { Eligibility, ownProfileOf, selects } from './eligibility';
import { Failure } from './records';
import { LiveRun, waitingPods, waitingSince } from './runs';
import { describeStatus, hasLabel, isDegraded, wasInterrupted } from './tuning';
import { Moment, Seat } from './turns';
import { LONGEST_PLACEMENT, Node, Pod, World } from './world';
import { describeSelector, Order, USUAL } from '../../src/tuned/model/orders';

/** What can be told before a node is touched. */
export function unfit(run: LiveRun, eligible: readonly Node[], world: World): Failure | undefined {
  const [{ profile }, { tuneds }] = [run.order, world];
  if (waitingPods(run).some(({ placement }) => placement === undefined)) {
    return { reason: 'ProfilePodTooLarge', message: `A pod's gates and required node affinity pass ${LONGEST_PLACEMENT} characters` };
  }
  if (profile !== USUAL && !tuneds.some(({ definitions }) => definitions.some(({ name }) => name === profile))) {
    return { reason: 'ProfileMissing', message: `No Tuned defines the profile "${profile}"` };
  }
  const deferred = new Set(tuneds.flatMap(({ defers }) => defers));
  if (deferred.has(profile)) {
    return { reason: 'ProfileDeferred', message: `The Tuned that recommends the profile "${profile}" defers it until a reboot` };
  }
  // The operator defers by the profile that a node goes to, and so also its way back.
  for (const node of eligible) {
    const [{ name }, own] = [node, ownProfileOf(node, world)];
    if (own === undefined || !deferred.has(own)) continue;
    const message = `Node ${name} would keep the profile "${profile}", since the Tuned that recommends "${own}" defers it until a reboot`;
    return { reason: 'ProfileDeferred', node: name, message };
  }
  return eligible.length > 0 ? undefined : { reason: 'ProfileNodesMissing', message: whyNoNode(run.order, world) };
}

function whyNoNode(order: Order, world: World): string {
  const eligibility = new Eligibility(world);
  const selector = describeSelector(order.nodes);
  for (const node of world.nodes.filter(each => selects(order, each))) {
    const obstacle = eligibility.obstacle(order, node);
    if (obstacle) return `No node can take the profile "${order.profile}": ${node.name} ${obstacle}. The selector is ${selector}`;
  }
  return `No node for the profile "${order.profile}" matches ${selector}`;
}

/** What has gone wrong on a node that was labelled. */
export function spoilt({ node, turn }: Seat, { profiles }: World): Failure | undefined {
  const { profile, label: { key, value } } = turn;
  if (!hasLabel(node, turn)) {
    const message = `Node ${node.name} lost the label ${key}=${value}, which selects the profile "${profile}"`;
    return { reason: 'ProfileLabelChanged', node: node.name, message };
  }
  const status = profiles.get(node.name);
  if (!isDegraded(turn, status)) return undefined;
  const message = `Node ${node.name} is degraded under the profile "${profile}"${status?.complaint ? `: ${status.complaint}` : ''}`;
  return { reason: 'ProfileDegraded', node: node.name, message };
}

/** A node that was untuned under some pods, if only for a moment. */
export function lost({ node, turn }: Seat, pods: readonly Pod[], { profiles }: World): Failure | undefined {
  const status = profiles.get(node.name);
  if (!status || !pods.some(({ startedAt }) => startedAt !== undefined && wasInterrupted(turn, status, startedAt))) return undefined;
  const message = `Node ${node.name} did not keep the profile "${turn.profile}" while the job ran`;
  return { reason: 'ProfileLost', node: node.name, message };
}

/** Time runs from when the node was labelled or, for a retry, from when its pod came. */
export function overdue(run: LiveRun, { node, turn }: Seat, { profiles }: World, now: number): Failure | undefined {
  const { profile, timeoutSeconds } = run.order;
  const labelledAt = Date.parse(turn.jobs.find(({ uid }) => uid === run.job.uid)?.since ?? '') || 0;
  if (now < Math.max(labelledAt, waitingSince(run)) + timeoutSeconds * 1000) return undefined;
  const status = describeStatus(turn, profiles.get(node.name));
  const message = `Node ${node.name} did not apply the profile "${profile}" within ${timeoutSeconds} s. It ${status}`;
  return { reason: 'ProfileTimeout', node: node.name, message };
}

/** A webhook or a policy may keep the label off a node, whose time would then never start. */
export function refused({ order: { profile, timeoutSeconds } }: LiveRun, node: Node, { refusals, now }: Moment): Failure | undefined {
  const refusal = refusals.get(node.uid);
  if (!refusal || now < refusal.since + timeoutSeconds * 1000) return undefined;
  const message = `Node ${node.name} could not be labelled for the profile "${profile}" within ${timeoutSeconds} s: ${refusal.answer}`;
  return { reason: 'ProfileTimeout', node: node.name, message };
}
