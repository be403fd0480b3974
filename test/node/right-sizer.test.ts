// One story on one node. The workloads all run at once; each test waits for its own, and the later ones build on the earlier.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiObject, Chart, Duration } from 'cdk8s';
import { ensureGuest } from './support/guest';
import { AGENT_IMAGE } from './support/images';
import { busybox, Running, workload } from './support/workloads';
import { MIB } from '../../src/kube/quantity';
import { RightSizer, SizedResource, SizingMode, SizingPolicy } from '../../src/rightsizing';
import { parseSamples } from '../agents/support/agent-process';
import { apply } from '../cluster/support/apply';
import { api, ensureNamespace, eventually, kubectl } from '../cluster/support/cluster';
import { synth } from '../support/synth';

const NAMESPACES = ['efficiency', 'shop', 'tight', 'calm'];
const PATIENCE = 300;
const HOT_SET = 40;
const START_UP_PEAK = 100;

// Emulated, a pod with a small CPU limit takes minutes to start.
const memoryOf = (memory: string) => ({ requests: { cpu: '50m' }, limits: { memory } });
const BURSTABLE = { requests: { memory: '128Mi', cpu: '100m' }, limits: { memory: '256Mi' } };
const IDLE = 'sleep 1000000';

/** dd's buffer is anonymous memory, which it touches as it is fed and frees when the feed ends. */
const holding = (feed: string) => `{ ${feed}; } | dd of=/dev/null bs=512M iflag=fullblock`;
const zeros = (mebibytes: number) => `dd if=/dev/zero bs=1M count=${mebibytes} status=none`;
const times = (count: number, counter: string, body: string) => `${counter}=0; while [ $((${counter}+=1)) -le ${count} ]; do ${body}; done`;

/** About 1% a second. Each step also computes, so that on a slow machine it slows down as the agent and the kubelet do. */
const GROWTH = times(35, 'step', `${zeros(2)}; ${times(4000, 'turn', ':')}; sleep 1.5`);
const GROWS = `${holding(`${zeros(70)}; cue; ${GROWTH}; cue`)}; ${IDLE}`;
const STARTS_LARGE = `${holding(`${zeros(START_UP_PEAK)}; sleep 3`)}; cue; ${IDLE}`;
const SPINS = `cue; while :; do :; done & cue; kill $!; ${IDLE}`;

/** Cache that comes all within one sample cannot be told from a burst, so these fill it by 10 MiB at a time. */
const READS_COLD = times(14, 'part', 'dd of=/cold$part bs=1M seek=10 count=0; dd if=/cold$part of=/dev/null bs=1M; sleep 0.5');
const WRITES_HOT = times(HOT_SET / 10, 'part', `${zeros(10)} of=/hot$part conv=fsync; sleep 0.5`);
const READS_HOT = 'for file in /hot*; do dd if=$file of=/dev/null bs=1M status=none; done';
const READS_FILES = `cue; ${READS_COLD}; ${WRITES_HOT}; cue; while sleep 0.5; do ${READS_HOT}; done`;

/** All at once, to the declared limit but for what the shell and the kernel's own pages take. */
const BURST = 122;
const BURSTS = `cue; ${holding(`${zeros(BURST)}; cue`)}; ${IDLE}`;
const ROOMY = { requests: { memory: '120Mi', cpu: '20m' }, limits: { memory: '128Mi' } };

/** Under the default policy. The last has a memory request that equals its limit. */
const SETTLED: Record<string, [SizingMode, object]> = {
  recommend: [SizingMode.RECOMMEND, ROOMY],
  requests: [SizingMode.REQUESTS, ROOMY],
  limits: [SizingMode.REQUESTS_AND_LIMITS, ROOMY],
  restore: [SizingMode.RESTORE, ROOMY],
  equal: [SizingMode.REQUESTS_AND_LIMITS, { ...ROOMY, requests: { cpu: '20m' } }],
};

/** Ten times as quick as the defaults, with larger steps. */
const QUICK = {
  memory: { min: '16Mi', interval: Duration.seconds(1), maxDecrease: 0.3 },
  cpu: { min: '20m', interval: Duration.seconds(2), maxDecrease: 0.5 },
};
const MEMORY_ONLY = { resources: [SizedResource.MEMORY] };

function manifests(override?: Partial<SizingPolicy>) {
  return synth(chart => {
    // Emulation makes the agent many times as costly.
    const sizer = new RightSizer(chart, 'sizer', { resources: { requests: { cpu: '800m' }, limits: { memory: '200Mi' } } });
    const policy = (more: Partial<SizingPolicy> = {}) => ({ mode: SizingMode.REQUESTS_AND_LIMITS, ...QUICK, ...more, ...override });
    const shop = new Chart(chart.node.scope!, 'shop', { namespace: 'shop' });
    const simple = (kind: string, name: string, script: string, resources: object) =>
      workload(shop, kind, name, { containers: [busybox('main', script, resources)] });

    sizer.manage(simple('Deployment', 'idle', IDLE, { limits: { memory: '256Mi', cpu: '600m' } }), policy());
    sizer.manage(simple('StatefulSet', 'growing', GROWS, memoryOf('128Mi')), policy(MEMORY_ONLY));
    sizer.manage(simple('DaemonSet', 'starting', STARTS_LARGE, memoryOf('400Mi')), policy(MEMORY_ONLY));

    // It is left alone until its cache is full, however long that takes.
    simple('Job', 'reading', READS_FILES, memoryOf('256Mi'));
    const memory = { ...QUICK.memory, maxDecrease: 0.15 };
    const selection = (labels: object) => ({ namespaces: ['shop'], labels: { app: 'reading', ...labels } });
    sizer.manageSelected(selection({}), policy({ ...MEMORY_ONLY, mode: SizingMode.RECOMMEND }));
    sizer.manageSelected(selection({ cache: 'full' }), policy({ ...MEMORY_ONLY, memory, reclaim: true }));

    // Its small steps keep it midway for the whole story.
    sizer.manage(workload(shop, 'Deployment', 'burstable', {
      initContainers: [{ ...busybox('sidecar', IDLE, BURSTABLE), restartPolicy: 'Always' }],
      containers: [busybox('main', IDLE, BURSTABLE)],
    }), policy({ mode: SizingMode.REQUESTS, memory: { ...QUICK.memory, maxDecrease: 0.002 }, excludeContainers: ['main'] }));

    // Its sizes come from a LimitRange, and its quota has room for a little growth.
    const tight = new Chart(chart.node.scope!, 'tight', { namespace: 'tight' });
    const limits = [{ type: 'Container', default: { memory: '32Mi', cpu: '300m' }, defaultRequest: { cpu: '50m' } }];
    new ApiObject(tight, 'defaults', { apiVersion: 'v1', kind: 'LimitRange', spec: { limits } });
    new ApiObject(tight, 'quota', { apiVersion: 'v1', kind: 'ResourceQuota', spec: { hard: { 'limits.cpu': '450m' } } });
    workload(tight, 'Deployment', 'spinning', { containers: [busybox('main', SPINS, {})] });
    sizer.manageSelected({ namespaces: ['tight'] }, policy({ resources: [SizedResource.CPU] }));

    // With an override, these leave their policies, while the namespace stays enrolled.
    const calm = new Chart(chart.node.scope!, 'calm', { namespace: 'calm' });
    sizer.manageSelected({ namespaces: ['calm'], labels: { app: 'absent' } }, { mode: SizingMode.REQUESTS });
    for (const [name, [mode, resources]] of Object.entries(SETTLED)) {
      const deployment = workload(calm, 'Deployment', name, { containers: [busybox('main', BURSTS, resources)] });
      if (!override) sizer.manage(deployment, { mode });
    }
  }, { cluster: { agentImage: AGENT_IMAGE }, chart: { namespace: 'efficiency' } }).yaml;
}

const agent = new Running('efficiency', 'app.kubernetes.io/component=agent', 'agent');
const [idle, growing, reading, starting] = ['idle', 'growing', 'reading', 'starting'].map(name => new Running('shop', `app=${name}`));
const sidecar = new Running('shop', 'app=burstable', 'sidecar');
const spinning = new Running('tight', 'app=spinning');
const everyone = { idle, growing, reading, starting, sidecar, spinning };

const settled = Object.fromEntries(Object.keys(SETTLED).map(name => [name, new Running('calm', `app=${name}`)]));

const until = <T>(attempt: () => Promise<T>) => eventually(attempt, PATIENCE);
const forEveryone = async <T>(read: (each: Running) => Promise<T>) =>
  Object.fromEntries(await Promise.all(Object.entries(everyone).map(async ([name, each]) => [name, await read(each)] as const)));
const identityOf = async (each: Running) => (await each.status()).containerID;

async function agentSamples() {
  return parseSamples(await (await fetch(`http://${(await agent.pod()).status.podIP}:8080/metrics`)).text());
}

async function untilAgentSizesEveryone() {
  await until(async () => {
    const pods = (await agentSamples())
      .filter(({ name, labels }) => name === 'efficiency_rightsize_current' && labels.namespace !== 'calm').map(({ labels }) => labels.pod);
    expect(new Set(pods).size).toBe(Object.keys(everyone).length);
  });
}

const historyOf = (namespace: string) => `/api/v1/namespaces/efficiency/configmaps/sizer-history.${namespace}`;

/** Stands in for the week that the test cannot wait: six days in which these containers used next to nothing. */
function storeQuietWeek(namespace: string, keys: string[]) {
  const now = Math.floor(Date.now() / 1000);
  const days = [1, 2, 3, 4, 5, 6].map(ago => [Math.floor(now / 86_400) - ago, 86_400, MIB, 1].join());
  return api('PATCH', historyOf(namespace), { data: Object.fromEntries(keys.map(key => [key, [now, ...days].join(' ')])) });
}

let identities: Record<string, string>;

beforeAll(async () => {
  await ensureGuest();
  await Promise.all(NAMESPACES.map(namespace => ensureNamespace(namespace)));
  await apply(manifests());
  await storeQuietWeek('shop', ['sidecar.Deployment.burstable']);
  await storeQuietWeek('calm', Object.keys(SETTLED).map(name => `main.Deployment.${name}`));
  await until(() => forEveryone(async each => expect((await each.status()).state).toHaveProperty('running')));
  identities = await forEveryone(identityOf);
  await untilAgentSizesEveryone();
  await Promise.all([growing, reading, starting, spinning].map(each => each.cue()));
  await reading.cue();
  await reading.label({ cache: 'full' });
});

// The guest is shared, and these would keep it busy.
afterAll(() => kubectl(['delete', '--wait=false', 'namespace', ...NAMESPACES]));

test('a throttled container is raised until the quota refuses, and an Event says so', async () => {
  const refusal = { type: 'Warning', message: expect.stringContaining('exceeded quota') };
  await until(async () => expect(await spinning.events('ResizeRefused')).toMatchObject([refusal]));
  await until(async () => expect((await spinning.size()).limits.cpu).toBeGreaterThan(300));
  await spinning.cue();
});

test('an over-provisioned container\'s memory and CPU limits fall to less than half, and it stays Guaranteed', async () => {
  await until(async () => {
    const { requests, limits } = await idle.size();
    expect(limits.memory).toBeLessThan(256 / 2);
    expect(limits.cpu).toBeLessThan(600 / 2);
    expect(requests).toEqual(limits);
  });
  expect(await idle.mebibytesIn('memory.max')).toBeLessThan(256 / 2);
  expect(Number((await idle.inCgroup('cat cpu.max')).split(' ')[0])).toBeLessThan(60_000 / 2);
  expect(await idle.events('Shrunk')).not.toEqual([]);
});

test('the mode requests lowers a native sidecar\'s requests, and leaves its limit and the excluded container', async () => {
  await until(async () => expect((await sidecar.size()).requests.cpu).toBeLessThan(100));
  const { requests, limits } = await sidecar.size();
  expect(requests.memory).toBeLessThan(128);
  expect(limits.memory).toBe(256);
  expect((await sidecar.pod()).spec.containers[0].resources).toEqual(BURSTABLE);
});

test('a container with a large start-up peak still starts when it is killed after shrinking', async () => {
  await until(async () => expect((await starting.size()).limits.memory).toBeLessThan(START_UP_PEAK * 1.5));
  expect(await starting.mebibytesIn('memory.current')).toBeLessThan(10);
  expect(await identityOf(starting)).toBe(identities.starting);

  await starting.kill();
  await until(async () => expect(await starting.status()).toMatchObject({ restartCount: 1, state: { running: {} } }));
  identities.starting = await identityOf(starting);
  await starting.cue();
  expect(await starting.mebibytesIn('memory.peak')).toBeGreaterThan(START_UP_PEAK);
  expect(await starting.inCgroup('cat ../memory.events')).toContain('oom_kill 0');
});

test('a growing container is raised past its first limit in time', async () => {
  await until(async () => {
    // A kill ends the wait, and fails below.
    if (await identityOf(growing) === identities.growing) expect(await growing.mebibytesIn('memory.current')).toBeGreaterThan(139);
  });
  expect(await identityOf(growing)).toBe(identities.growing);
  expect(await growing.inCgroup('cat memory.events')).toContain('oom_kill 0');
  expect(await growing.events('Grown')).not.toEqual([]);
  await growing.cue();
});

test('with reclaim, a cache-heavy container settles near its hot set', async () => {
  expect(await reading.mebibytesIn('memory.peak')).toBeGreaterThan(HOT_SET * 3);
  await until(async () => expect((await reading.size()).limits.memory).toBeLessThan(HOT_SET * 1.75));
  expect(await reading.mebibytesIn('memory.max')).toBeGreaterThan(HOT_SET);
  await until(async () => expect(await reading.mebibytesIn('memory.current')).toBeGreaterThan(HOT_SET));
});

test('under the default policy, a settled container survives a sudden rise to its declared limit, in every mode', async () => {
  for (const each of [settled.requests, settled.limits]) {
    await eventually(async () => expect((await each.size()).requests.memory).toBeLessThan(80), PATIENCE + 120);
  }
  for (const each of Object.values(settled)) {
    const before = await identityOf(each);
    expect(await each.mebibytesIn('memory.max')).toBe(128);
    await each.cue();
    await until(async () => expect(await each.mebibytesIn('memory.current')).toBeGreaterThan(BURST));
    // Long enough for a sample.
    await sleep(4000);
    await each.cue();
    expect(await each.inCgroup('cat memory.events')).toContain('oom_kill 0');
    expect(await identityOf(each)).toBe(before);
  }
  await until(async () => {
    const { data } = await api('GET', historyOf('calm'));
    const peaks = data['main.Deployment.recommend'].split(' ').slice(1).map((day: string) => Number(day.split(',')[2]) / MIB);
    expect(Math.max(...peaks)).toBeGreaterThan(BURST - 1);
  });
}, 900_000);

test('killed midway, the agent does no harm: the next one knows the declared sizes and the peaks', async () => {
  await agent.kill();
  await until(async () => expect(await agent.status()).toMatchObject({ restartCount: 1, lastState: { terminated: { exitCode: 137 } } }));
  await untilAgentSizesEveryone();

  const limits = (await agentSamples())
    .filter(({ name, labels }) => name === 'efficiency_rightsize_declared' && labels.setting === 'limit' && labels.resource === 'memory')
    .filter(({ labels }) => labels.namespace !== 'calm')
    .map(({ labels, value }) => [`${labels.workload_kind}/${labels.workload}`, value / MIB]);
  expect(Object.fromEntries(limits)).toEqual({
    'Deployment/idle': 256,
    'StatefulSet/growing': 128,
    'Job/reading': 256,
    'DaemonSet/starting': 400,
    'Deployment/burstable': 256,
    'Deployment/spinning': 32,
  });
  await until(async () => {
    const labels = { workload: 'recommend', setting: 'request', resource: 'memory' };
    const advice = (await agentSamples()).filter(({ name }) => name === 'efficiency_rightsize_recommended');
    const [{ value }] = advice.filter(sample => Object.entries(labels).every(([key, wanted]) => sample.labels[key] === wanted));
    expect(value / MIB).toBeGreaterThan(BURST);
  });
  expect((await starting.size()).limits.memory).toBeGreaterThan(START_UP_PEAK);
  expect(await forEveryone(identityOf)).toEqual(identities);
});

test('restore undoes it all, and no container was restarted but the one that was killed', async () => {
  await apply(manifests({ mode: SizingMode.RESTORE }));
  // A change to the agent's pod makes the kubelet refresh its orders now, and not within a minute.
  const { name } = (await agent.label({ orders: 'new' })).metadata;
  const sized = (memory: number, cpu: number, cpuLimit?: number) => ({ requests: { memory, cpu }, limits: { memory, cpu: cpuLimit } });
  await until(async () => expect(await forEveryone(each => each.size())).toEqual({
    idle: sized(256, 600, 600),
    growing: sized(128, 50),
    reading: sized(256, 50),
    starting: sized(400, 50),
    sidecar: { requests: { memory: 128, cpu: 100 }, limits: { memory: 256 } },
    spinning: sized(32, 50, 300),
  }));
  expect(await idle.mebibytesIn('memory.max')).toBe(256);
  expect(await agent.pod()).toMatchObject({ metadata: { name } });
  expect(await forEveryone(identityOf)).toEqual(identities);
});

test('pods that left their policy are restored, and applying the manifests kept the history', async () => {
  for (const each of [settled.requests, settled.limits]) {
    await until(async () => expect((await each.size()).requests).toEqual({ memory: 120, cpu: 20 }));
    await until(async () => expect(await each.events('Restored')).not.toEqual([]));
  }
  expect(Object.keys((await api('GET', historyOf('calm'))).data)).toHaveLength(Object.keys(SETTLED).length);
});
