import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { expectMilliseconds } from '../../cluster/duration';
import { expectNamespace } from '../../cluster/identity';
import { clusterScopeOf } from '../../cluster/settings';
import { workloadIn } from '../../cluster/users-workloads';
import { refuse } from '../../document/error';
import {
  expectLabelKey, expectLabels, expectLabelValue, expectList, expectMap, expectOneOf, expectSwitch, expectText, required,
} from '../../document/expect';
import { Field } from '../../kube/field';
import { NodeSet } from '../../kube/node-set';
import { Requirement, requirementsFor } from '../../kube/selectors';
import { show } from '../../kube/wording';
import { expectRequirement } from '../../workload/placement';
import { NodeLabel, Order, SELECTOR_OPERATORS } from '../model/orders';
import { TunedProfile } from '../profile';
import { expectProfileName } from '../profile-text';

const DEFAULT_TIMEOUT_SECONDS = 5 * 60;
const NAME_A_PROFILE = 'pass a TunedProfile, or TunedProfile.fromName(name, label)';

/** One call of `applyDuring`, checked. */
export interface Switch {
  readonly job: ApiObject;
  readonly order: Order;
  readonly deadlineSeconds?: number;
}

/** `given` holds the call's options, and its job under `job`. */
export function expectSwitchOf(switcher: IConstruct, given: Field): Switch {
  expectMap(given, ['job', 'profile', 'nodes', 'exclusive', 'timeout', 'deadline', 'jobName']);
  const job = workloadIn(given.get('job'), ['Job', 'CronJob'], given.get('jobName'));
  expectSameCluster(switcher, job, given.get('job'));
  const order = {
    namespace: expectNamespace(given.get('job', 'metadata', 'namespace'), job.metadata.namespace ?? 'default'),
    ...expectProfile(switcher, given.get('profile')),
    nodes: expectSelector(given.get('nodes')),
    exclusive: expectSwitch(given.get('exclusive')) ?? false,
    timeoutSeconds: expectSeconds(given.get('timeout')) ?? DEFAULT_TIMEOUT_SECONDS,
  };
  return { job, order, deadlineSeconds: expectSeconds(given.get('deadline')) };
}

function expectProfile(switcher: IConstruct, field: Field): { profile: string; label: NodeLabel } {
  const { value } = field;
  if (!field.isMap) refuse(field, field.exists ? `is ${show(value)}, but must be a profile` : 'is missing', NAME_A_PROFILE);
  // A construct's members are getters, which a field does not follow.
  const { profileName, nodeLabel } = value as Record<string, unknown>;
  const members = field.embed({ profileName, nodeLabel });
  const profile = expectProfileName(members.get('profileName'), required(members.get('profileName'), expectText, NAME_A_PROFILE));

  if (value instanceof TunedProfile) {
    expectSameCluster(switcher, value, field);
    // Within the switcher's cluster a rule says so, after any patch. The rules see no further.
    if (!clusterScopeOf(value) && value.needsReboot) {
      refuse(field, `is ${show(profile)}, which takes effect only after a reboot`, 'use one without kernel arguments or deferral');
    }
  }
  const label = expectMap(members.get('nodeLabel'), ['key', 'value'])
    ?? refuse(field, `is ${show(profile)}, which no single node label selects`, 'leave out the profile\'s nodes, or give it one label');
  const key = expectLabelKey(label, required(label.get('key'), expectText, 'name the label that selects the profile'));
  return { profile, label: { key, value: expectLabelValue(label.get('value')) } };
}

function expectSameCluster(switcher: IConstruct, other: IConstruct, field: Field): void {
  const cluster = clusterScopeOf(other);
  if (cluster === undefined || cluster === clusterScopeOf(switcher)) return;
  refuse(field, `is ${other.node.path}, which is for another TargetCluster`, `use a ProfileSwitcher in ${cluster.node.path}`);
}

function expectSelector(field: Field): Requirement[] {
  required(field, selector => expectMap(selector, ['matchLabels', 'matchExpressions']), 'write it like { matchLabels: { pool: "bench" } }');
  const requirements = [
    ...requirementsFor(expectLabels(field.get('matchLabels')) ?? {}),
    ...expectList(field.get('matchExpressions'))?.map(expression => {
      expectOneOf(expression.get('operator'), SELECTOR_OPERATORS);
      return expectRequirement(expression);
    }) ?? [],
  ];
  if (requirements.length === 0) {
    refuse(field, 'is empty, and would select every node, the control plane too', 'name a label; all nodes have kubernetes.io/os=linux');
  }
  if (NodeSet.meeting(requirements).isEmpty) refuse(field, 'contradicts itself, and so selects no node', 'remove one of its requirements');
  return requirements;
}

function expectSeconds(field: Field): number | undefined {
  const milliseconds = expectMilliseconds(field);
  if (milliseconds === undefined) return undefined;
  const seconds = milliseconds / 1000;
  if (Number.isInteger(seconds) && seconds > 0) return seconds;
  return refuse(field, `is ${seconds} seconds, which is zero or not whole`, 'use one or more whole seconds');
}
