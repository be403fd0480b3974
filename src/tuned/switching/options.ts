import { ApiObject, Duration } from 'cdk8s';
import { IConstruct } from 'constructs';
import { ProfileSwitchOptions } from './props';
import { millisecondsOf } from '../../cluster/duration';
import { propsOf, refuseProp, validateProps } from '../../cluster/props';
import { clusterScopeOf } from '../../cluster/settings';
import { workloadIn } from '../../cluster/users-workloads';
import { NodeSet } from '../../kube/node-set';
import { show } from '../../kube/wording';
import { Order, SELECTOR_OPERATORS } from '../model/orders';
import { TunedProfile } from '../profile';
import { requirementsOf } from '../recommendation';

/** One call of `applyDuring`, checked. */
export interface Switch {
  readonly job: ApiObject;
  readonly order: Order;
  readonly deadlineSeconds?: number;
}

export function switchFor(switcher: IConstruct, holder: IConstruct, given: ProfileSwitchOptions): Switch {
  const options = validateProps(switcher, 'ProfileSwitchOptions', given);
  const { profile, exclusive = false, timeout = Duration.minutes(5), deadline } = options;
  const at = propsOf(switcher, { ...options, job: holder });
  const job = workloadIn(at.get('job'), ['Job', 'CronJob'], at.get('jobName'));
  checkSameCluster(switcher, 'job', job);

  const { profileName, nodeLabel } = profile;
  const is = `is ${show(profileName)}`;
  if (profile instanceof TunedProfile) {
    checkSameCluster(switcher, 'profile', profile);
    // Within the switcher's cluster a rule says so, after any patch. The rules see no further.
    if (!clusterScopeOf(profile) && profile.needsReboot) {
      refuseProp(switcher, 'profile', `${is}, which takes effect only after a reboot`, 'use one without kernel arguments or deferral');
    }
  }
  const label = nodeLabel
    ?? refuseProp(switcher, 'profile', `${is}, which no single node label selects`, 'leave out the profile\'s nodes, or give it one label');

  const nodes = requirementsOf(options.nodes, SELECTOR_OPERATORS, at.get('nodes'));
  if (NodeSet.meeting(nodes).isEmpty) refuseProp(switcher, 'nodes', 'contradicts itself, and so selects no node', 'remove a requirement');

  const namespace = job.metadata.namespace ?? 'default';
  const order = { namespace, profile: profileName, label, nodes, exclusive, timeoutSeconds: secondsOf(timeout) };
  return { job, order, deadlineSeconds: deadline && secondsOf(deadline) };
}

function checkSameCluster(switcher: IConstruct, prop: string, other: IConstruct): void {
  const cluster = clusterScopeOf(other);
  if (cluster === undefined || cluster === clusterScopeOf(switcher)) return;
  refuseProp(switcher, prop, `is ${other.node.path}, which is for another TargetCluster`, `use a ProfileSwitcher in ${cluster.node.path}`);
}

function secondsOf(duration: Duration): number {
  return Math.ceil(millisecondsOf(duration) / 1000);
}
