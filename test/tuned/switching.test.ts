import { ApiObject, App, Chart, Cron, Duration, Include, JsonPatch } from 'cdk8s';
import { k8s } from 'cdk8s-plus-27';
import * as kplus from 'cdk8s-plus-33';
import { Construct } from 'constructs';
import { performanceProfile } from './rules/fixtures';
import { TargetCluster, TargetClusterProps } from '../../src/stack/target-cluster';
import { ProfileSwitcher, TunedDeferral, TunedNodes, TunedProfile } from '../../src/tuned';
import { readOrders } from '../../src/tuned/model/orders';
import { synth, tempFile } from '../support/synth';

const CLUSTER = { openShift: true, agentImage: 'registry.example.com/agents:1' };
const GATE = { name: 'cdk8s-efficiency/tuned-profile' };
const OURS = { 'cdk8s-efficiency/switcher': 'switcher', 'cdk8s-efficiency/switcher-namespace': 'test' };
const nodes = { matchLabels: { pool: 'bench' } };
const existing = TunedProfile.fromName('theirs', { key: 'example.com/profile', value: 'on' });

function manifest(name: string, { pod = {}, spec = {}, metadata = {} } = {}) {
  const containers = [{ name: 'main', image: 'a:1' }];
  const template = { metadata: { labels: { app: name } }, spec: { restartPolicy: 'Never', containers, ...pod } };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name, ...metadata }, spec: { template, ...spec } };
}

const jobIn = (scope: Construct, name = 'bench', parts = {}) => new ApiObject(scope, name, manifest(name, parts));

function switching(build: (switcher: ProfileSwitcher, chart: Chart) => unknown, cluster: TargetClusterProps = {}) {
  return synth(chart => {
    const switcher = new ProfileSwitcher(chart, 'switcher');
    build(switcher, chart);
    return switcher;
  }, { cluster: { ...CLUSTER, ...cluster } });
}

const withOptions = (options: object) =>
  switching((switcher, chart) => switcher.applyDuring(jobIn(chart), { profile: existing, nodes, ...options }));
const withProfile = (make: (chart: Chart) => TunedProfile) =>
  switching((switcher, chart) => switcher.applyDuring(jobIn(chart), { profile: make(chart), nodes }));
const ordersOf = ({ one }: ReturnType<typeof switching>) => JSON.parse(one('ConfigMap').data['profile-orders.json']);

test('the names, the selector and the stored formats never change', () => {
  const result = switching((switcher, chart) => switcher.applyDuring(jobIn(chart, 'bench', { metadata: { namespace: 'lab' } }), {
    profile: new TunedProfile(chart, 'fast', { cpu: { governor: 'performance' } }),
    nodes: { ...nodes, matchExpressions: [{ key: 'zone', operator: 'NotIn', values: ['b', 'a'] }, { key: 'metal', operator: 'Exists' }] },
  }));
  const { objects, one, warnings, construct } = result;

  expect(warnings).toEqual([]);
  expect(objects.map(({ kind, metadata }) => [kind, metadata.namespace, metadata.name].filter(part => part).join(' ')).sort()).toEqual([
    'ClusterRole test.switcher', 'ClusterRoleBinding test.switcher', 'ConfigMap test switcher', 'Deployment test switcher',
    'Job lab bench', 'Role lab test.switcher', 'Role test switcher-own-objects', 'RoleBinding lab test.switcher',
    'RoleBinding test switcher-own-objects', 'Service test switcher', 'ServiceAccount test switcher',
    'Tuned openshift-cluster-node-tuning-operator fast', 'ValidatingAdmissionPolicy test.switcher',
    'ValidatingAdmissionPolicyBinding test.switcher',
  ]);
  expect([construct.roles, construct.roleBindings].map(all => all.map(({ name }) => name)))
    .toEqual(Array(2).fill(['switcher-own-objects', 'test.switcher']));
  expect(one('Deployment').spec.selector.matchLabels).toEqual({
    'app.kubernetes.io/name': 'profile-switcher', 'app.kubernetes.io/instance': 'switcher', 'app.kubernetes.io/component': 'agent',
  });

  const request = '{"version":1,"profile":"fast","nodes":{"matchExpressions":[{"key":"metal","operator":"Exists"},'
    + '{"key":"pool","operator":"In","values":["bench"]},{"key":"zone","operator":"NotIn","values":["a","b"]}]},"exclusive":false}';
  expect(one('Job').spec.template.metadata)
    .toEqual({ labels: { app: 'bench', ...OURS }, annotations: { 'cdk8s-efficiency/profile-request': request } });
  const { version, ...pair } = JSON.parse(request);
  expect(ordersOf(result)).toEqual({
    version,
    orders: [{ namespace: 'lab', ...pair, label: { key: 'cdk8s-efficiency/tuned-profile', value: 'fast' }, timeoutSeconds: 300 }],
  });
});

describe('the job', () => {
  const containers = [{ image: 'a:1' }];

  test.each<[string, (chart: Chart) => Construct]>([
    ['a Job of cdk8s-plus', chart => new kplus.Job(chart, 'bench', { containers })],
    ['a CronJob of cdk8s-plus', chart => new kplus.CronJob(chart, 'bench', { containers, schedule: Cron.daily() })],
    ['a generated class', chart => new k8s.KubeJob(chart, 'bench', manifest('bench'))],
    ['an Include', chart => new Include(chart, 'file', { url: tempFile(JSON.stringify(manifest('bench'))) })],
  ])('may be %s', (_name, make) => {
    const { objects, warnings } = switching((switcher, chart) => switcher.applyDuring(make(chart), { profile: existing, nodes }));
    const object = objects.find(({ kind }) => kind.endsWith('Job'));
    const { metadata, spec } = object.spec.jobTemplate ?? object;
    expect(warnings).toEqual([]);
    expect(spec).not.toHaveProperty('activeDeadlineSeconds');
    expect({ metadata, spec }).toMatchObject({
      metadata: { labels: OURS },
      spec: { template: { metadata: { labels: OURS }, spec: { schedulingGates: [GATE] } } },
    });
  });

  test('keeps its own gates, deadline and labels', () => {
    const own = { pod: { schedulingGates: [{ name: 'quota' }] }, spec: { activeDeadlineSeconds: 60 }, metadata: { labels: { team: 'a' } } };
    const { one } = switching((switcher, chart) => {
      for (const job of [jobIn(chart, 'own', own), jobIn(chart, 'bare')]) {
        switcher.applyDuring(job, { profile: existing, nodes, deadline: Duration.hours(1) });
      }
    });
    const summary = ({ metadata, spec }: any) => [metadata.labels, spec.activeDeadlineSeconds, spec.template.spec.schedulingGates];
    expect(summary(one('Job', 'own'))).toEqual([{ team: 'a', ...OURS }, 60, [{ name: 'quota' }, GATE]]);
    expect(summary(one('Job', 'bare'))).toEqual([{ app: 'bare', ...OURS }, 3600, [GATE]]);
  });

  test('is picked by name among several', () => {
    const { all } = switching((switcher, chart) => {
      for (const name of ['first', 'second']) jobIn(chart, name);
      switcher.applyDuring(chart, { profile: existing, nodes, jobName: 'second' });
    });
    expect(all('Job').map(({ spec }) => spec.template.spec.schedulingGates)).toEqual([undefined, [GATE]]);
  });

  test('is refused with a nodeName, even one that a patch adds later', () => {
    expect(() => switching((switcher, chart) => {
      const job = jobIn(chart);
      switcher.applyDuring(job, { profile: existing, nodes });
      job.addJsonPatch(JsonPatch.add('/spec/template/spec/nodeName', 'n1'));
    })).toThrow(/tuned-switch-node-name/);
  });
});

describe('the orders', () => {
  test('do not depend on the order of the calls, and give equal requests the longest timeout', () => {
    const calls = [{ timeout: Duration.minutes(10) }, { exclusive: true }, { timeout: Duration.minutes(1) }];
    const [forwards, backwards] = [calls, [...calls].reverse()].map(all => ordersOf(switching((switcher, chart) =>
      all.forEach((options, index) => switcher.applyDuring(jobIn(chart, `job-${index}`), { profile: existing, nodes, ...options })))));
    expect(forwards).toEqual(backwards);
    expect(forwards.orders).toMatchObject([{ exclusive: false, timeoutSeconds: 600 }, { exclusive: true, timeoutSeconds: 300 }]);
  });

  test('take the auto-tuned profile\'s label', () => {
    const result = withProfile(chart => TunedProfile.autoTuned(chart, 'auto'));
    expect(ordersOf(result).orders).toMatchObject([{ profile: 'auto-tuned', label: { key: 'profile', value: 'auto-tuned' } }]);
  });

  test('do not restart the agent', () => {
    expect(withOptions({}).one('Deployment')).toEqual(switching(() => undefined).one('Deployment'));
  });

  test.each([
    ['no selector', { nodes: undefined }],
    ['an unknown operator', { nodes: { matchExpressions: [{ key: 'pool', operator: 'Gt', values: ['1'] }] } }],
    ['NotIn without values', { nodes: { matchExpressions: [{ key: 'pool', operator: 'NotIn' }] } }],
    ['no label', { label: undefined }],
  ])('are not read with %s', (_name, damage) => {
    const { version, orders: [order] } = ordersOf(withOptions({}));
    expect(readOrders(JSON.stringify({ version, orders: [order] }))).toHaveProperty('size', 1);
    expect(readOrders(JSON.stringify({ version, orders: [{ ...order, ...damage }] }))).toMatch(/malformed order at orders\[0]/);
  });
});

describe('a profile that needs a reboot', () => {
  const BOOT = { nodes: TunedNodes.machineConfigLabels({ role: 'rt' }), bootloader: { cmdline: [{ add: ['nosmt'] }] } };

  test.each<[string, (chart: Chart) => TunedProfile]>([
    ['is deferred', chart => new TunedProfile(chart, 'p', { deferred: TunedDeferral.ALWAYS })],
    ['includes kernel arguments', chart => new TunedProfile(chart, 'p', { include: [new TunedProfile(chart, 'boot', BOOT).profileName] })],
  ])('is refused when it %s, inside the cluster\'s scope or not', (_name, make) => {
    expect(() => withProfile(make)).toThrow(/tuned-switch-reboot/);
    expect(() => withProfile(chart => make(new Chart(chart.node.root, 'other'))))
      .toThrow('profile is "p", which takes effect only after a reboot');
  });
});

test('is refused before Kubernetes 1.30, which brings the admission policy', () => {
  expect(() => switching(() => undefined, { kubernetesVersion: '1.29' })).toThrow(/needs Kubernetes 1.30 .* the target is 1.29/);
  const { one, construct } = switching(() => undefined, { kubernetesVersion: '1.30' });
  expect(one('ValidatingAdmissionPolicyBinding').spec).toEqual({ policyName: 'test.switcher', validationActions: ['Deny'] });
  expect(ApiObject.of(construct)).toBe(construct.deployment);
});

test('a job may run under a profile that builds on a PerformanceProfile', () => {
  expect(() => withProfile(chart => {
    new ApiObject(chart, 'cnf', performanceProfile('cnf'));
    return new TunedProfile(chart, 'p', { include: ['openshift-node-performance-cnf'], cpu: { maxPerfPct: 60 } });
  })).not.toThrow();
});

describe('bad input', () => {
  test.each([
    [{ node: nodes }, 'node is not a known field; did you mean "nodes"?'],
    [{ nodes: undefined }, 'nodes is missing'],
    [{ nodes: {} }, 'nodes is empty, and would select every node'],
    [{ nodes: { pool: 'bench' } }, 'nodes.pool is not a known field'],
    [{ nodes: { matchLabels: { pool: 'a b' } } }, 'nodes.matchLabels.pool is "a b", which is not a label value'],
    [{ nodes: { matchExpressions: [{ key: 'cores', operator: 'Gt', values: ['1'] }] } }, 'operator is "Gt", which is not one of'],
    [{ nodes: { ...nodes, matchExpressions: [{ key: 'pool', operator: 'DoesNotExist' }] } }, 'nodes contradicts itself'],
    [{ profile: undefined }, 'profile is missing; pass a TunedProfile'],
    [{ profile: 'fast' }, 'profile is "fast", but must be an ITunedProfile; pass a TunedProfile, or TunedProfile.fromName(name, label)'],
    [{ timeout: 60 }, 'timeout is 60, but must be a Duration'],
    [{ deadline: Duration.seconds(0) }, 'deadline is 0 s, which is too short'],
    [{ jobName: 'bnch' }, 'did you mean "bench"?'],
  ])('%j is refused', (options, message) => expect(() => withOptions(options)).toThrow(message));

  test.each<[string, (switcher: ProfileSwitcher, chart: Chart) => unknown]>([
    ['which no single node label selects', () =>
      withProfile(chart => new TunedProfile(chart, 'p', { nodes: TunedNodes.labeled({ a: '1', b: '2' }) }))],
    ['which already gets a profile from cluster/chart/switcher', (switcher, chart) =>
      Array(2).fill(jobIn(chart)).forEach(job => switcher.applyDuring(job, { profile: existing, nodes }))],
    ['by another label', (switcher, chart) => ['a', 'b'].forEach(key =>
      switcher.applyDuring(jobIn(chart, key), { profile: TunedProfile.fromName('p', { key, value: '' }), nodes }))],
    ['which holds no Job or CronJob', (switcher, chart) => switcher.applyDuring(chart, { profile: existing, nodes })],
    ['which is for another TargetCluster', (switcher, chart) =>
      switcher.applyDuring(jobIn(new Chart(new TargetCluster(chart.node.root, 'other'), 'jobs')), { profile: existing, nodes })],
  ])('a call is refused with "%s"', (message, call) => expect(() => switching(call)).toThrow(message));

  test('a reference is checked', () => {
    expect(() => TunedProfile.fromName('a b', { key: 'k', value: 'v' })).toThrow('profileName is "a b", which is not a profile');
    expect(() => TunedProfile.fromName('p', { key: 'k"', value: 'v' })).toThrow('key is');
  });

  test('a refused call changes nothing', () => {
    const refused = switching((switcher, chart) =>
      expect(() => switcher.applyDuring(jobIn(chart), { profile: existing, nodes, deadline: Duration.millis(1) })).toThrow());
    expect(refused.yaml).toBe(switching((_switcher, chart) => jobIn(chart)).yaml);
  });

  test.each<[object, string]>([
    [{ replicas: 0 }, 'replicas is 0'],
    [{ replica: 2 }, 'did you mean "replicas"?'],
  ])('the props %j are refused', (props, message) => {
    const chart = new Chart(new TargetCluster(new App(), 'cluster', CLUSTER), 'chart');
    expect(() => new ProfileSwitcher(chart, 'switcher', props)).toThrow(message);
  });
});
