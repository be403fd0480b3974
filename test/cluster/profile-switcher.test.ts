import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, Chart, Duration } from 'cdk8s';
import { startTripwire } from './doubles/tripwire';
import { startTuningOperatorDouble } from './doubles/tuning-operator';
import { apply, expectStableApply, remove } from './support/apply';
import {
  api, canI, CLUSTER_DIR, createNode, deleteNodes, ensureNamespace, eventually, kubeconfigFor, kubectl, kubernetesVersion, tryApi,
} from './support/cluster';
import { ApiClient } from '../../agents/runtime/api-client';
import { Version } from '../../src/kube/version';
import { ProfileSwitcher, ProfileSwitchOptions, TunedProfile } from '../../src/tuned';
import { AgentProcess, startAgent } from '../agents/support/agent-process';
import { synth } from '../support/synth';

const [SYSTEM, BENCH, STRANGER] = ['switching', 'switching-bench', 'switching-stranger'];
const LABEL = 'cdk8s-efficiency/tuned-profile';
const [TURN, PREVIOUS, REQUEST, FAILURE] = ['profile-turn', 'previous-label', 'profile-request', 'profile-failure']
  .map(key => `cdk8s-efficiency/${key}`);
const GATE = { name: 'cdk8s-efficiency/tuned-profile' };
const BASE = 'openshift-node';
const JOBS = `/apis/batch/v1/namespaces/${BENCH}/jobs`;
const PODS = `/api/v1/namespaces/${BENCH}/pods`;

/** The switcher is refused where there are no admission policies. */
const isSupported = Version.of(kubernetesVersion).atLeast('1.30');
const [describeIfSupported, testIfSupported] = isSupported ? [describe, test] : [describe.skip, test.skip];
const CLUSTER = { kubernetesVersion: isSupported ? kubernetesVersion : '1.30', openShift: true, agentImage: 'example.com/agents:1' };

interface JobPlan extends Partial<Pick<ProfileSwitchOptions, 'exclusive' | 'timeout'>> {
  readonly profile?: 'fast' | 'frugal' | 'auto-tuned' | 'nowhere';
  readonly spec?: object;
  readonly pod?: object;
}

const inZones = (...values: string[]) => ({ matchExpressions: [{ key: 'zone', operator: 'In', values }] });
const PARALLEL = { spec: { parallelism: 2, completions: 2 } };

/** Each switcher's jobs. A job runs on the pool of nodes that the first word of its name gives, so that tests can run side by side. */
const PLANS: Record<string, Record<string, JobPlan>> = {
  main: {
    'plain': {},
    'placed': {
      ...PARALLEL,
      pod: {
        schedulingGates: [{ name: 'example.com/quota' }],
        affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [inZones('b'), inZones('z')] } } },
      },
    },
    'turns-1': {},
    'turns-2': {},
    'turns-3': { profile: 'auto-tuned' },
    'turns-4': {},
    'degraded-1': {},
    'degraded-2': { profile: 'frugal' },
    'slow': { timeout: Duration.seconds(2) },
    'missing': { profile: 'nowhere' },
    'cordoned': {},
    'retried': {},
    'deleted': {},
    'policy': {},
  },
  ...Object.fromEntries([1, 2, 3, 4, 5].map(step => [`kill${step}`, { [`kill${step}`]: PARALLEL }])),
  deposed: { deposed: {} },
  leaving: { 'leaving-1': {}, 'leaving-2': { profile: 'frugal' } },
  stranded: { stranded: {} },
};

const poolOf = (job: string) => job.split('-')[0];

function build(plans: typeof PLANS) {
  return synth(chart => {
    const profiles = {
      'fast': new TunedProfile(chart, 'fast', { cpu: { governor: 'performance' } }),
      'frugal': new TunedProfile(chart, 'frugal', { cpu: { governor: 'powersave' } }),
      'auto-tuned': TunedProfile.autoTuned(chart, 'auto', { sysctl: { 'vm.swappiness': '10' } }),
      'nowhere': TunedProfile.fromName('nowhere', { key: LABEL, value: 'nowhere' }),
    };
    const bench = new Chart(chart.node.scope!, 'bench', { namespace: BENCH });
    for (const [switcherName, jobs] of Object.entries(plans)) {
      const switcher = new ProfileSwitcher(chart, switcherName);
      for (const [name, { profile = 'fast', spec, pod, ...options }] of Object.entries(jobs)) {
        const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'benchmark:1' }], ...pod } };
        const job = new ApiObject(bench, name, { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: { ...spec, template } });
        switcher.applyDuring(job, { profile: profiles[profile], nodes: { matchLabels: { pool: poolOf(name) } }, ...options });
      }
    }
  }, { cluster: CLUSTER, chart: { namespace: SYSTEM } });
}

const { objects, one } = build(PLANS);
const listOf = (items: any[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const installation = listOf(objects.filter(({ kind }) => kind !== 'Job'));
const objectsOf = (switcher: string, from = objects) =>
  listOf(from.filter(({ metadata }) => metadata.labels['app.kubernetes.io/instance'] === switcher));

let operator: Awaited<ReturnType<typeof startTuningOperatorDouble>>;
let main: AgentProcess;
const agents: AgentProcess[] = [];

/** Each pod that was ever seen on a node which did not run its profile. */
const untuned = new Set<string>();

const kubeconfigOf = (switcher: string) => kubeconfigFor(SYSTEM, switcher);

/** The real bundle, with the Deployment's arguments, under the synthesized account. */
async function run(switcher: string, flags: string[] = [], kubeconfig?: string) {
  const { args } = one('Deployment', switcher).spec.template.spec.containers[0];
  const agent = await startAgent(kubeconfig ?? await kubeconfigOf(switcher), [...args, ...flags]);
  agents.push(agent);
  return agent;
}

async function kill({ child }: AgentProcess) {
  child.kill('SIGKILL');
  await once(child, 'exit');
}

const setLabel = (value: string | null, key = LABEL) => ({ metadata: { labels: { [key]: value } } });
const nodesOf = async (pool: string) => (await api('GET', `/api/v1/nodes?labelSelector=pool%3D${pool}`)).items;
const marksOn = async (pool: string) => (await nodesOf(pool)).map(({ metadata: { labels, annotations = {} } }: any) =>
  ({ labels, ours: Object.keys(annotations).filter(key => key.startsWith('cdk8s-efficiency/')) }));
const labelsOn = async (pool: string) => (await marksOn(pool)).map(({ labels }: any) => labels[LABEL]);

/** Makes the nodes `<pool>-0` and so on. Returns a check that they end as they began. */
async function createPool(pool: string, ...labels: Array<Record<string, string>>) {
  for (const [index, own] of labels.entries()) await createNode(`${pool}-${index}`, { pool, ...own });
  await eventually(() => labels.forEach((_own, index) => expect(operator.activeOn.has(`${pool}-${index}`)).toBe(true)));
  const before = await marksOn(pool);
  return () => eventually(async () => expect(await marksOn(pool)).toEqual(before));
}

const submit = (job: string) => api('POST', JOBS, one('Job', job));
const podsOf = async (job: string) => (await api('GET', `${PODS}?labelSelector=job-name%3D${job}`)).items
  .filter(({ metadata, status }: any) => status.phase === 'Pending' && !metadata.deletionTimestamp);

function podsWhere(job: string, count: number, holds: (pod: any) => unknown) {
  return eventually(async () => {
    const pods = (await podsOf(job)).filter(holds);
    expect(pods).toHaveLength(count);
    return pods;
  });
}

const isGated = ({ spec }: any) => spec.schedulingGates?.some(({ name }: any) => name === GATE.name) ?? false;
const scheduled = (job: string, count = 1) => podsWhere(job, count, ({ spec }) => spec.nodeName);
const expectGated = async (job: string) => expect((await podsOf(job)).map(isGated)).toEqual([true]);

/** What the kubelet would report. */
const end = ({ metadata }: any, phase = 'Succeeded') => api('PATCH', `${PODS}/${metadata.name}/status`, { status: { phase } });
const finish = async (job: string, count = 1) => Promise.all((await scheduled(job, count)).map((pod: any) => end(pod)));

function eventAbout(name: string, reason: string, namespace = BENCH) {
  return eventually(async () => {
    const fields = encodeURIComponent(`involvedObject.name=${name},reason=${reason},source=cdk8s-efficiency/switch-profiles`);
    const { items } = await api('GET', `/api/v1/namespaces/${namespace}/events?fieldSelector=${fields}`);
    expect(items).toHaveLength(1);
    return items[0];
  });
}

function expectJobEnds(job: string, condition: object) {
  return eventually(async () => expect((await api('GET', `${JOBS}/${job}`)).status.conditions)
    .toContainEqual(expect.objectContaining({ status: 'True', ...condition })));
}

async function seriesOf(metric: string, holds: (labels: Record<string, string>) => boolean) {
  return (await main.samples(metric)).filter(({ labels }) => holds(labels)).map(({ labels, value }) => ({ ...labels, value }));
}

beforeAll(async () => {
  await Promise.all([apply(installation), ensureNamespace(STRANGER)]);
  operator = await startTuningOperatorDouble(async activeOn => {
    for (const { metadata, spec, status } of (await api('GET', PODS)).items) {
      const mayRun = spec.nodeName && status.phase === 'Pending';
      if (mayRun && activeOn.get(spec.nodeName) !== JSON.parse(metadata.annotations[REQUEST]).profile) untuned.add(metadata.name);
    }
  });
  main = await run('main');
});

afterAll(async () => {
  await Promise.all(agents.map(agent => agent.stop()));
  await operator.stop();
  await Promise.all([BENCH, STRANGER].map(async namespace => {
    await api('DELETE', `/apis/batch/v1/namespaces/${namespace}/jobs`, { propagationPolicy: 'Background' });
    await api('DELETE', `/api/v1/namespaces/${namespace}/pods`, { gracePeriodSeconds: 0 });
  }));
  await remove(installation);
  await deleteNodes();
});

describeIfSupported('side by side', () => {
  test.concurrent('a degraded node fails the job at once, with an Event and metrics, and the next job runs', async () => {
    const expectRestored = await createPool('degraded', {}, {});
    operator.degradedBy.set('degraded-1', 'fast');
    await submit('degraded-1');
    await submit('degraded-2');

    const message = 'Node degraded-1 is degraded under the profile "fast": no such sysctl';
    await expectJobEnds('degraded-1', { type: 'Failed', reason: 'ProfileDegraded', message });
    expect((await api('GET', `${JOBS}/degraded-1`)).spec).not.toHaveProperty('activeDeadlineSeconds');
    expect(await eventAbout('degraded-1', 'ProfileDegraded')).toMatchObject({ type: 'Warning', message });
    const labels = { namespace: BENCH, profile: 'fast', node: 'degraded-1', reason: 'ProfileDegraded', value: 1 };
    const onNode = ({ node }: any) => node === 'degraded-1';
    await eventually(async () => {
      expect(await seriesOf('efficiency_profile_switch_failed', onNode)).toEqual([{ ...labels, job_name: 'degraded-1' }]);
      expect(await seriesOf('efficiency_profile_switch_failures_total', onNode)).toEqual([labels]);
    });

    await finish('degraded-2');
    await expectRestored();
    expect(operator.history.get('degraded-1')).toEqual([BASE, 'fast', BASE, 'frugal', BASE]);

    await api('DELETE', `${JOBS}/degraded-1`, { propagationPolicy: 'Background' });
    await eventually(async () => expect(await seriesOf('efficiency_profile_switch_failed', onNode)).toEqual([]));
    expect(await seriesOf('efficiency_profile_switch_failures_total', onNode)).toEqual([labels]);
  });

  test.concurrent('a cordoned node and one of the control plane are passed over', async () => {
    const expectRestored = await createPool('cordoned', {}, {}, { 'node-role.kubernetes.io/control-plane': '' });
    await api('PATCH', '/api/v1/nodes/cordoned-1', { spec: { unschedulable: true } });
    operator.silent.add('cordoned-1');
    await submit('cordoned');
    await scheduled('cordoned');
    expect(await labelsOn('cordoned')).toEqual(['fast', undefined, undefined]);
    await finish('cordoned');
    await expectRestored();
  });

  test.concurrent('the turn is held between retries', async () => {
    const expectRestored = await createPool('retried', {});
    await submit('retried');
    const [first] = await scheduled('retried');
    await end(first, 'Failed');
    await finish('retried');

    await expectRestored();
    expect(operator.history.get('retried-0')).toEqual([BASE, 'fast', BASE]);
  });

  test.concurrent('an undeclared request or a missing profile changes no node', async () => {
    await Promise.all([createPool('missing', {}), createPool('coveted', {})]);
    const versions = async () => [...await nodesOf('missing'), ...await nodesOf('coveted')].map(({ metadata }) => metadata.resourceVersion);
    // A controller of Kubernetes annotates each new node.
    for (const pool of ['missing', 'coveted']) {
      await eventually(async () => expect((await nodesOf(pool))[0].metadata.annotations).toBeDefined());
    }
    const before = await versions();
    const copyOf = (job: string, name: string, pool: string) =>
      JSON.parse(JSON.stringify({ ...one('Job', job), metadata: { name } }).replace(`\\"${job}\\"`, `\\"${pool}\\"`));
    const owner = await submit('missing');
    await api('POST', JOBS, copyOf('plain', 'other-nodes', 'coveted'));
    await api('POST', JOBS.replace(BENCH, STRANGER), copyOf('missing', 'other-namespace', 'missing'));
    const { template } = copyOf('plain', 'bare', 'coveted').spec;
    await api('POST', PODS, { ...template, metadata: { ...template.metadata, name: 'bare' } });

    expect((await eventAbout('other-nodes', 'ProfileUndeclared')).message).toBe(
      `No order for the namespace ${BENCH} has this profile and these nodes; pass the job to applyDuring() of the switcher switching/main`);
    await eventAbout('bare', 'ProfileUndeclared');
    expect(await eventAbout('missing', 'ProfileMissing'))
      .toMatchObject({ message: 'No Tuned defines the profile "nowhere"', involvedObject: { uid: owner.metadata.uid } });
    expect(await versions()).toEqual(before);
    await expectGated('other-nodes');
    await expectJobEnds('missing', { type: 'Failed', reason: 'ProfileMissing' });
    const { items } = await api('GET', `/api/v1/namespaces/${STRANGER}/events`);
    expect(items.filter(({ reason }: any) => reason.startsWith('Profile'))).toEqual([]);
  });

  test.concurrent('jobs that agree share, and those that conflict take turns in order of creation', async () => {
    const expectRestored = await createPool('turns', {}, {});
    for (const job of ['turns-1', 'turns-2']) await submit(job);
    await Promise.all([scheduled('turns-1'), scheduled('turns-2')]);
    // The third has another label key. The fourth could share with the first two, but would overtake the third.
    for (const job of ['turns-3', 'turns-4']) await submit(job);
    await Promise.all([eventAbout('turns-3', 'ProfileQueued'), eventAbout('turns-4', 'ProfileQueued')]);

    await finish('turns-1');
    await eventually(async () => expect((await nodesOf('turns'))[1].metadata.annotations[TURN]).not.toContain('turns-1'));
    await Promise.all(['turns-3', 'turns-4'].map(expectGated));
    await finish('turns-2');
    await scheduled('turns-3');
    await expectGated('turns-4');
    await finish('turns-3');
    await finish('turns-4');

    await expectRestored();
    for (const node of ['turns-0', 'turns-1']) {
      expect(operator.history.get(node)).toEqual([BASE, 'fast', BASE, 'auto-tuned', BASE, 'fast', BASE]);
    }
  });

  test.concurrent('a job is scheduled only once every node has applied its profile, and labels end as they began', async () => {
    const expectRestored = await createPool('plain', {}, { [LABEL]: 'frugal' }, { [LABEL]: '' });
    operator.silent.add('plain-2');
    await submit('plain');

    // That node's Profile now names the profile in its spec, beside the Applied=True of the one before.
    await eventually(() => expect([operator.activeOn.get('plain-1'), operator.intendedFor.get('plain-2')]).toEqual(['fast', 'fast']));
    expect((await nodesOf('plain')).map(({ metadata }: any) => metadata.annotations[PREVIOUS]))
      .toEqual([`${LABEL}-`, `${LABEL}=frugal`, `${LABEL}=`]);
    // A node that joins before the start is tuned too, which also shows that the agent has looked again.
    await createNode('plain-3', { pool: 'plain' });
    await eventually(() => expect(operator.activeOn.get('plain-3')).toBe('fast'));
    await expectGated('plain');
    await api('DELETE', '/api/v1/nodes/plain-3');

    operator.silent.delete('plain-2');
    const [pod] = await scheduled('plain');
    const nodes = ['plain-0', 'plain-1', 'plain-2'];
    expect(nodes).toContain(pod.spec.nodeName);
    expect(pod.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms).toEqual([{
      matchExpressions: [
        { key: LABEL, operator: 'In', values: ['fast'] }, { key: 'kubernetes.io/hostname', operator: 'In', values: nodes },
      ],
    }]);
    const running = () => seriesOf('efficiency_job_profile', labels => labels.job_name === 'plain');
    await eventually(async () => expect(new Set(await running()))
      .toEqual(new Set(nodes.map(node => ({ namespace: BENCH, job_name: 'plain', profile: 'fast', node, value: 1 })))));

    await end(pod);
    await expectRestored();
    expect(operator.history.get('plain-1')).toEqual(['frugal', 'fast', 'frugal']);
    await eventually(async () => expect(await running()).toEqual([]));
  });

  test.concurrent('a pod keeps its own affinity and gates, and stays off a node that joins later', async () => {
    await createPool('placed', { zone: 'a' }, { zone: 'b' });
    await submit('placed');
    const pods = await podsWhere('placed', 2, pod => !isGated(pod));
    expect(pods.map(({ spec }: any) => spec.schedulingGates)).toEqual(Array(2).fill([{ name: 'example.com/quota' }]));

    await api('PATCH', '/api/v1/nodes/placed-1', { spec: { unschedulable: true } });
    await createNode('placed-2', { pool: 'placed', zone: 'b', [LABEL]: 'fast' });
    for (const { metadata } of pods) await api('PATCH', `${PODS}/${metadata.name}`, { spec: { schedulingGates: null } });
    await podsWhere('placed', 2, ({ status }) => status.conditions[0].reason === 'Unschedulable');
    await api('PATCH', '/api/v1/nodes/placed-1', { spec: { unschedulable: false } });
    expect((await scheduled('placed', 2)).map(({ spec }: any) => spec.nodeName)).toEqual(['placed-1', 'placed-1']);

    // A label that someone else has changed is theirs.
    await api('PATCH', '/api/v1/nodes/placed-0', setLabel('frugal'));
    await finish('placed', 2);
    await eventually(async () => expect((await marksOn('placed')).flatMap(({ ours }: any) => ours)).toEqual([]));
    expect(await labelsOn('placed')).toEqual(['frugal', undefined, 'fast']);
  });

  test.concurrent('a node that does not answer fails the job, and one that does not roll back is given up on', async () => {
    await createPool('slow', { [LABEL]: 'frugal' });
    operator.silent.add('slow-0');
    await api('PATCH', '/api/v1/nodes/slow-0', setLabel(null));
    const before = await marksOn('slow');
    await submit('slow');

    expect((await eventAbout('slow', 'ProfileTimeout')).message).toMatch(/^Node slow-0 did not apply the profile "fast" within 2 s\. It /);
    expect(await eventAbout('slow-0', 'ProfileRollbackTimeout', 'default')).toMatchObject({ involvedObject: { kind: 'Node' } });
    expect(await marksOn('slow')).toEqual(before);
    await expectJobEnds('slow', { type: 'Failed', reason: 'ProfileTimeout' });
  });

  test.concurrent('a deleted job keeps its nodes until its pod has stopped', async () => {
    const expectRestored = await createPool('deleted', {});
    await submit('deleted');
    const [pod] = await scheduled('deleted');
    await api('DELETE', `${PODS}/${pod.metadata.name}`, { gracePeriodSeconds: 3600 });
    await api('DELETE', `${JOBS}/deleted`, { propagationPolicy: 'Background' });

    // Another job comes and goes, which shows that the agent has decided since.
    const next = one('Job', 'deleted');
    await api('POST', JOBS, { ...next, metadata: { ...next.metadata, name: 'deleted-next' } });
    await scheduled('deleted-next');
    expect(operator.history.get('deleted-0')).toEqual([BASE, 'fast']);
    await finish('deleted-next');
    await eventually(async () => {
      const { jobs } = JSON.parse((await nodesOf('deleted'))[0].metadata.annotations[TURN]);
      expect(jobs.map(({ name }: any) => name)).toEqual(['deleted']);
    });

    await api('DELETE', `${PODS}/${pod.metadata.name}`, { gracePeriodSeconds: 0 });
    await expectRestored();
  });

  const labelsNode = (path: string, patch: any) => path.includes('/nodes/') && patch.metadata.annotations[PREVIOUS];
  const restoresNode = (path: string, patch: any) => path.includes('/nodes/') && patch.metadata.annotations[PREVIOUS] === null;
  const liftsGate = (path: string) => path.includes('/pods/');
  const KILLS = [
    { step: 1, when: 'when it has checked the request', trips: labelsNode, delivered: false, labels: [undefined, 'frugal'], gated: 2 },
    { step: 2, when: 'when it has labelled one node of two', trips: labelsNode, delivered: true, labels: ['fast', 'frugal'], gated: 2 },
    { step: 3, when: 'while it waits for the profile', trips: undefined, delivered: false, labels: ['fast', 'fast'], gated: 2 },
    { step: 4, when: 'when it has lifted one gate of two', trips: liftsGate, delivered: true, labels: ['fast', 'fast'], gated: 1 },
    { step: 5, when: 'when it has restored one node of two', trips: restoresNode, delivered: true, labels: [undefined, 'fast'], gated: 0 },
  ];

  test.concurrent.each(KILLS)('killing the agent at step $step, $when, ends in the same state', async plan => {
    const { step, trips, delivered, labels, gated } = plan;
    const name = `kill${step}`;
    const expectRestored = await createPool(name, {}, { [LABEL]: 'frugal' });
    if (step === 3) operator.silent.add(`${name}-1`);
    await submit(name);
    await podsWhere(name, 2, isGated);
    const tripwire = await startTripwire(await kubeconfigOf(name), trips ?? (() => false));
    const doomed = await run(name, ['--lease-seconds=3'], tripwire.kubeconfig);

    if (step === 5) await finish(name, 2);
    if (step === 3) await eventually(() => expect(operator.intendedFor.get(`${name}-1`)).toBe('fast'));
    const caught = trips && await tripwire.caught;
    await kill(doomed);
    if (delivered) expect(await caught!.deliver()).toBe(200);
    tripwire.stop();
    expect({ labels: await labelsOn(name), gated: (await podsOf(name)).filter(isGated).length }).toEqual({ labels, gated });

    operator.silent.delete(`${name}-1`);
    const successor = await run(name);
    if (step < 5) await finish(name, 2);
    await expectJobEnds(name, { type: 'Complete' });
    await expectRestored();
    expect([0, 1].map(index => operator.history.get(`${name}-${index}`))).toEqual([[BASE, 'fast', BASE], ['frugal', 'fast', 'frugal']]);
    await successor.stop();
  });

  test.concurrent('one replica acts at a time, and a deposed leader\'s late write does no harm', async () => {
    const expectRestored = await createPool('deposed', {});
    const tripwire = await startTripwire(await kubeconfigOf('deposed'), restoresNode);
    const leader = await run('deposed', ['--lease-seconds=5'], tripwire.kubeconfig);
    await eventually(() => expect(leader.logs).toContainEqual(expect.objectContaining({ message: 'leading' })));
    const standby = await run('deposed');
    await eventually(async () => expect(await standby.status('/readyz')).toBe(200));
    await submit('deposed');
    const [first] = await scheduled('deposed');
    expect(standby.logs.filter(({ message }) => ['leading', 'patched'].includes(message))).toEqual([]);
    expect(await standby.samples()).toEqual([]);

    // Suspending the job gives its turn up. The leader is cut off as it restores the node, and then the job is resumed.
    await api('PATCH', `${JOBS}/deposed`, { spec: { suspend: true } });
    await podsWhere('deposed', 0, () => true);
    await tryApi('DELETE', `${PODS}/${first.metadata.name}`, { gracePeriodSeconds: 0 });
    const late = await tripwire.caught;
    await api('PATCH', `${JOBS}/deposed`, { spec: { suspend: false } });
    await scheduled('deposed');

    expect(await late.deliver()).toBe(409);
    expect(leader.logs).toContainEqual(expect.objectContaining({ message: 'no longer leading' }));
    await kill(leader);
    tripwire.stop();
    await finish('deposed');
    await expectRestored();

    expect(await standby.stop()).toBe(0);
    expect((await api('GET', `/apis/coordination.k8s.io/v1/namespaces/${SYSTEM}/leases/deposed`)).spec.holderIdentity).toBeUndefined();
  });

  /** A command of the manual's section on uninstalling, for one switcher and the nodes of its pool. */
  function documented(start: string, switcher: string) {
    const [, section] = readFileSync(join(__dirname, '../../docs/profile-switcher.md'), 'utf8').split('## Uninstalling');
    const line = section.split('\n').map(each => each.trim()).find(each => each.startsWith(`kubectl ${start}`))!;
    const names: Record<string, string> = { NAMESPACE: SYSTEM, NAME: switcher, NODE: `${switcher}-0` };
    const args = line.match(/('[^']*'|\S)+/g)!.slice(1).map(word => names[word] ?? word.replaceAll('\'', ''));
    return start === 'get nodes' ? [...args, `--selector=pool=${switcher}`] : args;
  }

  test.concurrent('uninstalling as documented leaves no node tuned, though the orders and their rights go first', async () => {
    const expectRestored = await createPool('leaving', { [LABEL]: 'mine' });
    const agent = await run('leaving');
    const tunedNodes = async () => (await kubectl(documented('get nodes', 'leaving'))).trim();
    for (const job of ['leaving-1', 'leaving-2']) await submit(job);
    await scheduled('leaving-1');

    const emptied = build({ leaving: {} }).objects;
    await apply(objectsOf('leaving', emptied));
    await api('DELETE', `/apis/rbac.authorization.k8s.io/v1/namespaces/${BENCH}/rolebindings/${SYSTEM}.leaving`);
    await kubectl(documented('delete configmap', 'leaving'));
    expect(await tunedNodes()).toBe('leaving-0');
    await eventually(async () => expect(await tryAs('leaving', 'node/leaving-0', setLabel('frugal'))).toMatch(/denied/));
    await finish('leaving-1');
    await eventually(async () => expect(await tunedNodes()).toBe(''));

    await agent.stop();
    await remove(objectsOf('leaving'));
    await kubectl(documented('delete lease', 'leaving'));
    await expectRestored();
    expect(operator.history.get('leaving-0')).toEqual([BASE, 'fast', BASE]);
    await expectGated('leaving-2');
  });

  test.concurrent('a node that was left tuned is put back as documented, without the agent', async () => {
    const expectRestored = await createPool('stranded', { [LABEL]: 'mine' });
    const agent = await run('stranded');
    await submit('stranded');
    const [pod] = await scheduled('stranded');
    await kill(agent);
    await end(pod);

    const previous = (await nodesOf('stranded'))[0].metadata.annotations[PREVIOUS];
    await kubectl(documented('label node', 'stranded').map(word => word === 'PREVIOUS' ? previous : word));
    await kubectl(documented('annotate node', 'stranded'));
    await expectRestored();
  });

  /** What the API server says to a patch by a switcher's account, which it does not store. kubectl would need the right to get. */
  async function tryAs(switcher: string, object: string, body: object) {
    const { clusters: [{ cluster }], users: [{ user }] } = JSON.parse(readFileSync(await kubeconfigOf(switcher), 'utf8'));
    const ca = readFileSync(join(CLUSTER_DIR, cluster['certificate-authority']));
    const options = { ca, headers: { authorization: `Bearer ${user.token}` } };
    const client = new ApiClient({ server: cluster.server, requestOptions: async () => options });
    const path = object.replace(/^pod/, PODS).replace(/^job/, JOBS).replace(/^node/, '/api/v1/nodes');
    const request = { path, query: { dryRun: 'All' }, body, timeoutMs: 60_000, signal: new AbortController().signal };
    return client.write({ verb: 'merge-patch', ...request }).then(() => 'allowed', ({ message }) => message);
  }

  test.concurrent('the agent\'s account cannot change a pod\'s image, or anything else but its own', async () => {
    await createNode('policy-0', { 'pool': 'elsewhere', 'example.com/team': 'a' });
    const { template } = one('Job', 'policy').spec;
    const spec = { ...template.spec, schedulingGates: [{ name: 'example.com/quota' }, GATE] };
    const ours = await api('POST', PODS, { metadata: { ...template.metadata, name: 'ours' }, spec });
    await api('POST', PODS, { metadata: { name: 'theirs' }, spec });
    const idle = { ...one('Job', 'policy').spec, suspend: true };
    await api('POST', JOBS, { metadata: { name: 'ours', labels: template.metadata.labels }, spec: idle });
    await api('POST', JOBS, { metadata: { name: 'theirs', labels: { team: 'a' } }, spec: idle });
    const condition = (type: string) => ({ status: { conditions: [{ type, status: 'True' }] } });
    const annotate = (key: string, value: string) => ({ metadata: { annotations: { [key]: value } } });
    const preferred = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference: inZones('a') }] };
    const newImage = { spec: { containers: [{ ...ours.spec.containers[0], image: 'other:1' }] } };
    await eventually(async () => expect(await tryAs('main', 'pod/ours', newImage)).toMatch(/only the gates and the affinity/));

    const cases: Array<[string, object, RegExp]> = [
      ['pod/ours', { spec: { schedulingGates: [{ name: 'example.com/quota' }] } }, /^allowed/],
      ['pod/ours', { spec: { schedulingGates: [GATE] } }, /lift only its own gate/],
      ['pod/ours', { spec: { nodeSelector: { a: 'b' } } }, /only the gates and the affinity/],
      ['pod/ours', { spec: { activeDeadlineSeconds: 1 } }, /only the gates and the affinity/],
      ['pod/ours', { spec: { affinity: { nodeAffinity: preferred } } }, /only a pod's required node affinity/],
      ['pod/ours', setLabel('x', 'app'), /no label on a pod/],
      ['pod/ours', annotate(REQUEST, '{}'), /only its own annotation/],
      ['pod/ours', { metadata: { finalizers: ['example.com/stay'] } }, /only labels and annotations/],
      ['pod/theirs', annotate(FAILURE, '{}'), /only the pods of its own jobs/],
      ['job/theirs/status', condition('FailureTarget'), /only its own jobs/],
      ['job/ours/status', condition('SuccessCriteriaMet'), /only fail a job/],
      ['job/ours/status', { status: { succeeded: 1 } }, /only the conditions/],
      ['node/policy-0', setLabel('fast'), /^allowed/],
      ['node/policy-0', setLabel('undeclared'), /declared profile's label/],
      ['node/policy-0', setLabel(null, 'example.com/team'), /declared profile's label/],
      ['node/policy-0', annotate(PREVIOUS, 'example.com/team=b'), /really was/],
      ['node/policy-0', annotate(PREVIOUS, `${LABEL}=undeclared`), /really was/],
      ['node/policy-0', annotate('example.com/note', 'x'), /only its own annotations/],
      ['node/policy-0', { spec: { taints: [{ key: 'a', effect: 'NoExecute' }] } }, /nothing in a node's spec/],
    ];
    for (const [object, patch, answer] of cases) {
      expect([object, patch, await tryAs('main', object, patch)]).toEqual([object, patch, expect.stringMatching(answer)]);
    }
  });

  test.concurrent('the account has no other rights', async () => {
    const questions = [
      ['patch', 'pods', '-n', STRANGER], ['delete', 'pods', '-n', BENCH], ['patch', 'jobs', '-n', BENCH], ['patch', 'tuneds', '-A'],
      ['list', 'configmaps', '-n', SYSTEM], ['patch', 'configmaps/main', '-n', SYSTEM], ['patch', 'leases/kill1', '-n', SYSTEM],
    ];
    for (const question of questions) expect([question, await canI(SYSTEM, 'main', ...question)]).toEqual([question, false]);
    expect(await canI(SYSTEM, 'main', 'patch', 'pods', '-n', BENCH)).toBe(true);
  });
});

testIfSupported('a second apply changes nothing, since the agent edits nothing that was applied', () =>
  expectStableApply(objectsOf('main')));

testIfSupported('no pod was ever on a node without its profile, and the agent met no error', () => {
  expect([...untuned]).toEqual([]);
  expect(main.logs.filter(({ level, reason }) => level !== 'info' && !reason)).toEqual([]);
});
