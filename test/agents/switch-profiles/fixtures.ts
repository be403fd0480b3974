// Objects as the API server holds them, for tests without one.
import { Order, orderKey, writeOrders, writeRequest } from '../../../src/tuned/model/orders';

export const LABEL = 'cdk8s-efficiency/tuned-profile';
export const [TURN, PREVIOUS, REQUEST, FAILURE] = ['profile-turn', 'previous-label', 'profile-request', 'profile-failure']
  .map(key => `cdk8s-efficiency/${key}`);
export const GATE = { name: 'cdk8s-efficiency/tuned-profile' };
export const HOSTNAME = 'kubernetes.io/hostname';
export const BASE = 'openshift-node';
export const START = Date.parse('2030-01-01T00:00:00Z');

export const timestamp = (milliseconds: number) => new Date(milliseconds).toISOString();

export function order(profile: string, overrides: Partial<Order> = {}): Order {
  const nodes = [{ key: 'pool', operator: 'In', values: ['a'] }];
  return { namespace: 'bench', profile, nodes, exclusive: false, label: { key: LABEL, value: profile }, timeoutSeconds: 60, ...overrides };
}

export const ordersByKey = (orders: Order[]) => new Map(orders.map(each => [orderKey(each.namespace, each), each]));

export function node(name: string, labels: Record<string, string>, annotations: Record<string, string> = {}): any {
  const conditions = [{ type: 'Ready', status: 'True' }];
  return { metadata: { name, uid: `uid-${name}`, resourceVersion: '1', labels, annotations }, status: { conditions } };
}

export function status(tunedProfile: string, { applied = 'True', degraded = 'False', at = START } = {}) {
  const lastTransitionTime = timestamp(at);
  return {
    tunedProfile,
    conditions: [{ type: 'Applied', status: applied, lastTransitionTime }, { type: 'Degraded', status: degraded, lastTransitionTime }],
  };
}

export function profile(name: string, tunedProfile: string): any {
  return { metadata: { name, uid: `profile-${name}` }, spec: { config: { tunedProfile } }, status: status(tunedProfile) };
}

export function tuned(...profiles: string[]): any {
  return {
    metadata: { name: 'custom', uid: 'tuned' },
    spec: { profile: profiles.map(name => ({ name })), recommend: profiles.map(name => ({ profile: name })) },
  };
}

export function job(name: string, request: Order, createdAt = START): any {
  return {
    metadata: { name, namespace: request.namespace, uid: `uid-${name}`, resourceVersion: '1', creationTimestamp: timestamp(createdAt) },
    spec: { template: { metadata: { annotations: { [REQUEST]: writeRequest(request) } } } },
    status: {},
  };
}

export function podOf(owner: any, name: string, createdAt = START): any {
  const { namespace, uid } = owner.metadata;
  const ownerReferences = [{ kind: 'Job', name: owner.metadata.name, uid, controller: true }];
  const [labels, creationTimestamp] = [{ 'batch.kubernetes.io/controller-uid': uid }, timestamp(createdAt)];
  return {
    metadata: { name, namespace, uid: `uid-${name}`, resourceVersion: '1', labels, creationTimestamp, ownerReferences },
    spec: { schedulingGates: [GATE] },
    status: { phase: 'Pending' },
  };
}

/**
 * By resource: the job `running` under the profile `fast` on `node-1`, and the job `failed`, for which `node-2` was degraded.
 * They are for the switcher that the agent serves without flags.
 */
export function oneTunedAndOneFailedJob(): Record<string, object[]> {
  const [fast, frugal] = [order('fast'), order('frugal')];
  const [running, failed] = [job('running', fast), job('failed', frugal)];
  const jobs = [{ namespace: 'bench', name: 'running', uid: 'uid-running', since: timestamp(START) }];
  const turn = { version: 1, switcher: 'default/profile-switcher', profile: 'fast', label: fast.label, timeoutSeconds: 60, jobs };
  const failure = '{"version":1,"reason":"ProfileDegraded","node":"node-2","message":"It is degraded"}';
  return {
    configmaps: [{ metadata: { name: 'profile-switcher', uid: 'orders' }, data: { 'profile-orders.json': writeOrders([fast, frugal]) } }],
    leases: [{ metadata: { name: 'profile-switcher', uid: 'lease', annotations: { 'cdk8s-efficiency/failed-job-uid-failed': failure } } }],
    tuneds: [tuned('fast', 'frugal')],
    nodes: [node('node-1', { pool: 'a', [LABEL]: 'fast' }, { [TURN]: JSON.stringify(turn), [PREVIOUS]: `${LABEL}-` })],
    profiles: [profile('node-1', 'fast')],
    jobs: [running, failed],
    pods: [{ ...podOf(running, 'running-1'), spec: { nodeName: 'node-1' } }, podOf(failed, 'failed-1')],
  };
}
