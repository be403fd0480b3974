import { ApiObject, Duration } from 'cdk8s';
import { ensureGuest, GUEST_NODE, inGuest } from './support/guest';
import { BUSYBOX_IMAGE, TUNED_IMAGE } from './support/images';
import { Running } from './support/workloads';
import { NodeTuning, ProfileSwitcher, TunedHugePages, TunedNodes, TunedProfile } from '../../src/tuned';
import { startAgent } from '../agents/support/agent-process';
import { apply, remove } from '../cluster/support/apply';
import { api, eventually, kubeconfigFor, kubectl } from '../cluster/support/cluster';
import { synth } from '../support/synth';

const NAMESPACE = 'tuning';
const [POOL, ON_DEMAND] = ['example.com/pool', 'cdk8s-efficiency/tuned-profile'];
const PATIENCE_SECONDS = 240;

const SWAPPINESS = '/proc/sys/vm/swappiness';
const PAGES_TO_SCAN = '/sys/kernel/mm/transparent_hugepage/khugepaged/pages_to_scan';

/** Also one of the host's network namespace, one that another zeroes, a choice, one of a stock profile, a tool's and the scheduler's. */
const FILES = [
  SWAPPINESS, PAGES_TO_SCAN, '/proc/sys/net/core/somaxconn', '/proc/sys/vm/dirty_ratio', '/sys/kernel/mm/transparent_hugepage/enabled',
  '/sys/block/vda/queue/read_ahead_kb', '/sys/class/net/eth0/tx_queue_len', '/proc/irq/default_smp_affinity',
];
const TUNED = ['13', '1313', '1300', '0', 'always madvise [never]', '4096', '1013', '1'];

const { objects, one } = synth(chart => {
  new TunedProfile(chart, 'standing', {
    nodes: TunedNodes.labeled({ [POOL]: 'batch' }),
    include: ['throughput-performance'],
    net: { txqueuelen: 1013 },
    // This moves only interrupts, since the guest needs both of its CPUs.
    scheduler: { isolatedCores: '1', psWhitelist: 'no-such-process' },
    sysctl: { 'vm.swappiness': '13', 'net.core.somaxconn': '1300', 'vm.dirty_bytes': '130000000' },
    sysfs: { [PAGES_TO_SCAN]: '1313' },
    vm: { transparentHugepages: TunedHugePages.NEVER },
  });
  new TunedProfile(chart, 'broken', { sysctl: { 'vm.there_is_no_such_thing': '1' } });
  const profile = new TunedProfile(chart, 'for-job', { sysctl: { 'vm.swappiness': '7' }, sysfs: { [PAGES_TO_SCAN]: '777' } });

  const script = `read a <${SWAPPINESS}; read b <${PAGES_TO_SCAN}; echo "$a $b" >/dev/termination-log`;
  const containers = [{ name: 'main', image: BUSYBOX_IMAGE, command: ['sh', '-c', script] }];
  const spec = { template: { spec: { restartPolicy: 'Never', containers } } };
  const job = new ApiObject(chart, 'job', { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'job' }, spec });
  const nodes = { matchLabels: { 'kubernetes.io/hostname': GUEST_NODE } };
  new ProfileSwitcher(chart, 'switcher').applyDuring(job, { profile, nodes, timeout: Duration.minutes(10) });
  new NodeTuning(chart, 'tuning', { image: TUNED_IMAGE, createNamespace: true });
}, { cluster: { agentImage: 'example.com/agents:1' }, chart: { namespace: NAMESPACE } });

const listOf = (items: any[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const [agent, guard] = ['agent', 'guard'].map(name => new Running(NAMESPACE, 'cdk8s-efficiency/node-tuning', name));
const label = (labels: object) => api('PATCH', `/api/v1/nodes/${GUEST_NODE}`, { metadata: { labels } });
const values = async () => (await inGuest(`cat ${FILES.join(' ')}`)).trimEnd().split('\n');
const expectValues = (wanted: string[]) => patiently(async () => expect(await values()).toEqual(wanted));
const killTuned = () => agent.inCgroup('kill -KILL $(grep -l python /proc/[0-9]*/comm | cut -d/ -f3 | grep -Fxf cgroup.procs)');
const signalAgent = (signal: string) =>
  agent.inCgroup(`kill -${signal} $(grep -l tune-node $(sed 's|.*|/proc/&/cmdline|' cgroup.procs) | cut -d/ -f3)`);
let originals: string[];

async function patiently<T>(attempt: () => Promise<T>) {
  try {
    return await eventually(attempt, PATIENCE_SECONDS);
  } catch (error) {
    const logs = await inGuest(`tail -n 40 /var/log/pods/${NAMESPACE}_*/*/*.log || true`);
    console.error(logs, await kubectl(['get', 'events', '-n', NAMESPACE]));
    throw error;
  }
}

const expectReport = (profile: string, state: string, message: RegExp = /^$/) => patiently(async () => {
  expect((await agent.pod()).metadata.annotations).toMatchObject({
    'cdk8s-efficiency/profile': profile,
    'cdk8s-efficiency/state': state,
    'cdk8s-efficiency/message': expect.stringMatching(message),
  });
});

const expectNoPod = () => patiently(async () =>
  expect((await api('GET', `/api/v1/namespaces/${NAMESPACE}/pods?labelSelector=cdk8s-efficiency/node-tuning`)).items).toEqual([]));

beforeAll(async () => {
  await ensureGuest();
  originals = await values();
  originals.forEach((value, index) => expect(value).not.toBe(TUNED[index]));
  await apply(listOf(objects.filter(({ kind }) => kind !== 'Job' && kind !== 'Deployment')));
});

// Each test starts from where the one before has left the node, since a pod is slow to start there.
test('a job under the switcher sees its profile, and the originals return after it', async () => {
  // The guest is slow, and the switcher needs nothing of a node.
  const { args } = one('Deployment').spec.template.spec.containers[0];
  const switcher = await startAgent(await kubeconfigFor(NAMESPACE, 'switcher'), args);
  try {
    await apply(listOf([one('Job')]));
    const job = new Running(NAMESPACE, 'job-name=job');
    await patiently(async () => expect((await job.status()).state.terminated.message).toBe('7 777\n'));
    await patiently(async () =>
      expect((await api('GET', `/api/v1/nodes/${GUEST_NODE}`)).metadata.annotations['cdk8s-efficiency/profile-turn']).toBeUndefined());
    expect(await values()).toEqual(originals);
  } finally {
    await switcher.stop();
  }
});

test('a missing sysctl shows as degraded', async () => {
  await label({ [POOL]: 'batch', [ON_DEMAND]: 'broken' });
  await expectReport('broken', 'Degraded', /vm.there_is_no_such_thing', the parameter does not exist/);
});

test('the same pod changes to the standing profile, which sets sysctls and sysfs', async () => {
  const { uid } = (await agent.pod()).metadata;
  await label({ [ON_DEMAND]: null });
  await expectReport('standing', 'Applied');
  expect(await values()).toEqual(TUNED);
  expect((await agent.pod()).metadata.uid).toBe(uid);
});

test('the originals return after TuneD is killed and the label removed, even with the agent out of action', async () => {
  await signalAgent('STOP');
  await killTuned();
  expect(await values()).toEqual(TUNED);
  await label({ [POOL]: null });
  await expectValues(originals);
  await agent.kill();
  await expectNoPod();
});

test('it refuses to run beside a TuneD on the host', async () => {
  // A double, which has only the name.
  await inGuest('printf "#!/bin/sh\\nwhile [ -e /tmp/tuned ]; do sleep 1; done" >/tmp/tuned');
  await inGuest('chmod +x /tmp/tuned; /tmp/tuned >/dev/null 2>&1 & :');
  await label({ [POOL]: 'batch' });
  await expectReport('standing', 'Degraded', /^The host runs a TuneD/);
  expect(await values()).toEqual(originals);
  await inGuest('rm /tmp/tuned');
  await expectReport('standing', 'Applied');
});

test('the originals outlive all of the pod\'s processes, and return when its objects are deleted', async () => {
  await guard.kill();
  await agent.kill();
  await patiently(async () => expect(await agent.status()).toMatchObject({ restartCount: 1, ready: true }));
  await expectReport('standing', 'Applied');
  expect(await values()).toEqual(TUNED);

  await remove(listOf(objects));
  await expectNoPod();
  expect(await values()).toEqual(originals);
  await label({ [POOL]: null });
});
