// The agent's loop, against the double of a node.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { guaranteed, NODE } from './support/node-double';
import { memoryLimit, QUICK, reasonsFor, startNode, startSizer, storedDays } from './support/sizer';
import { eventually } from '../../support/eventually';

afterEach(() => jest.restoreAllMocks());

/** A node with one pod, which the agent has just begun to size. */
async function sizing(policy: object = QUICK) {
  const node = await startNode(policy);
  const pod = node.addPod('web');
  const sizer = startSizer(node);
  await sizer.run(4);
  return { node, pod, sizer };
}

const isResize = (method: string) => method === 'PATCH';

test('shrinks through pods/resize, on condition that the pod is the one that it saw, and says so', async () => {
  const { node, pod, sizer } = await sizing();
  const { uid, resourceVersion } = pod.object.metadata;
  await sizer.run(35);

  const containers = [{ name: 'main', resources: guaranteed('100Mi', '80m') }];
  expect(node.patches).toEqual([{ pod: 'web', body: { metadata: { uid, resourceVersion }, spec: { containers } } }]);
  expect(node.events).toMatchObject([{ type: 'Normal', reason: 'Shrunk', involvedObject: { kind: 'Pod', name: 'web', uid } }]);
  const counts = (await sizer.samples('resizes_total', { namespace: 'shop' })).map(({ labels, value }) => [labels.outcome, value]);
  expect(Object.fromEntries(counts)).toEqual({ accepted: 1, refused: 0, conflict: 0, failed: 0 });
});

test('recommends without writing, under the workload that users know, and forgets a pod that is gone', async () => {
  const node = await startNode({ mode: 'recommend' });
  node.configMaps['sizer-history.shop']['main.Deployment.web'] = storedDays(6, 100, 200);
  const pod = node.addPod('web');
  const sizer = startSizer(node);
  await sizer.run(10);

  const labels = { namespace: 'shop', workload_kind: 'Deployment', workload: 'web', pod: 'web', container: 'main', mode: 'recommend' };
  for (const [name, mebibytes, cores] of [['recommended', 179, 0.24], ['current', 400, 0.5], ['declared', 400, 0.5]] as const) {
    expect(await sizer.samples(name, { setting: 'request' })).toMatchObject([
      { labels: { ...labels, resource: 'memory', unit: 'bytes' }, value: mebibytes * 2 ** 20 },
      { labels: { ...labels, resource: 'cpu', unit: 'cores' }, value: cores },
    ]);
  }
  expect(node.patches).toEqual([]);

  node.removePod(pod);
  await sizer.run(1);
  expect(await sizer.samples('current')).toEqual([]);
});

test('a new agent restores what an earlier one shrank', async () => {
  const { node, pod, sizer } = await sizing();
  await sizer.run(35);
  sizer.stop();
  expect(memoryLimit(pod)).toBe(100);

  node.order({ mode: 'restore' });
  await startSizer(node).run(10);
  expect(pod.object.spec.containers[0].resources).toEqual(guaranteed('400Mi', '500m'));
});

test('follows a container into its new cgroup after a restart', async () => {
  const { node, pod, sizer } = await sizing();
  node.restart(pod);
  pod.loads.main.anon = 390;
  await sizer.run(2);
  expect(memoryLimit(pod)).toBeGreaterThan(400);
});

test('asks the API server little: its own node\'s pods, each owner once, and lists and its history now and then', async () => {
  const { node, sizer } = await sizing({ mode: 'requests-and-limits' });
  await sizer.run(320);
  const reads = node.server.requests.filter(({ resource }) => !/resize$|events$/.test(resource))
    .map(({ resource, query }) => `${resource.split('/').at(-1)} ${query.fieldSelector ?? query.resourceVersion ?? ''}`);
  expect(reads.sort()).toEqual([
    'horizontalpodautoscalers ', 'horizontalpodautoscalers ',
    `pods spec.nodeName=${NODE}`, `pods spec.nodeName=${NODE}`,
    'sizer-history.shop ', 'sizer-history.shop ',
    'verticalpodautoscalers ', 'verticalpodautoscalers ',
    'web-5d8f ',
  ]);
});

describe('writes that do not go through', () => {
  test('a pod that changed unseen is not resized, and is once the watch has caught up', async () => {
    const { node, pod, sizer } = await sizing();
    pod.object.metadata.resourceVersion = 'unseen';
    pod.loads.main.anon = 390;
    await sizer.run(1);
    expect(await sizer.samples('resizes_total', { outcome: 'conflict' })).toMatchObject([{ value: 1 }]);
    expect(memoryLimit(pod)).toBe(400);

    node.publish(pod);
    await sizer.run(1);
    expect(memoryLimit(pod)).toBeGreaterThan(400);
  });

  test('a new pod of the same name inherits nothing', async () => {
    const { node, pod, sizer } = await sizing();
    await sizer.run(25);
    node.removePod(pod);
    const successor = node.addPod('web');
    await sizer.run(25);
    expect(memoryLimit(successor)).toBe(400);
    await sizer.run(10);
    expect(memoryLimit(successor)).toBe(100);
  });

  test.each([
    [403, 'refused', ['ResizeRefused']],
    [500, 'failed', []],
  ])('%i counts as %s, and is retried', async (status, outcome, reasons) => {
    const { node, pod, sizer } = await sizing();
    node.refuses = method => isResize(method) && status;
    pod.loads.main.anon = 390;
    await sizer.run(20);
    const [{ value: attempts }] = await sizer.samples('resizes_total', { outcome });
    expect(attempts).toBeGreaterThan(1);
    expect(attempts).toBeLessThan(15);
    expect(reasonsFor(node, pod)).toEqual(reasons);

    node.refuses = () => false;
    await sizer.run(20);
    expect(memoryLimit(pod)).toBeGreaterThan(400);
  });

  test('a resize that waits is exported with its age and reason, but not with a verdict on an earlier one', async () => {
    const { node, pod, sizer } = await sizing();
    node.kubeletApplies = false;
    pod.loads.main.anon = 390;
    const condition = { type: 'PodResizePending', status: 'True', reason: 'Deferred', observedGeneration: 1 };
    await sizer.run(1);
    pod.object.status.conditions.push(condition);
    node.publish(pod);
    await sizer.run(11);
    expect(await sizer.samples('pending_seconds')).toMatchObject([{ labels: { workload: 'web', reason: 'InProgress' }, value: 10 }]);
    expect(await sizer.samples('current', { resource: 'memory', setting: 'limit' })).toMatchObject([{ value: 400 * 2 ** 20 }]);

    condition.observedGeneration = pod.object.metadata.generation;
    node.publish(pod);
    await sizer.run(5);
    expect(await sizer.samples('pending_seconds')).toMatchObject([{ labels: { reason: 'Deferred' }, value: 15 }]);

    pod.object.status.conditions.pop();
    pod.object.status.containerStatuses[0].resources = pod.object.spec.containers[0].resources;
    node.publish(pod);
    await sizer.run(1);
    expect(await sizer.samples('pending_seconds')).toEqual([]);
  });
});

describe('the rate limit', () => {
  test('spreads shrinks over time, and never makes memory growth wait for them', async () => {
    const node = await startNode();
    const [growing, ...idle] = ['a', 'b', 'c', 'd', 'e'].map(name => node.addPod(name));
    growing.loads.main = { anon: 320, cache: 0, millis: 400 };
    const sizer = startSizer(node, 2);
    await sizer.run(40);
    expect(idle.map(pod => memoryLimit(pod)).sort()).toEqual([100, 100, 400, 400]);

    growing.loads.main.anon = 390;
    await sizer.run(1);
    expect(memoryLimit(growing)).toBeGreaterThan(400);
    await sizer.run(60);
    expect(idle.map(pod => memoryLimit(pod))).toEqual([100, 100, 100, 100]);
  });

  test('a pod whose writes keep failing does not keep the others from theirs', async () => {
    const node = await startNode();
    const [odd, other] = ['odd', 'other'].map(name => node.addPod(name));
    node.refuses = (method, path) => isResize(method) && path.includes('/odd/') && 409;
    odd.loads.main.anon = 390;
    const sizer = startSizer(node, 6);
    await sizer.run(40);
    expect(memoryLimit(other)).toBe(100);

    other.loads.main.anon = 98;
    await sizer.run(1);
    expect(memoryLimit(other)).toBeGreaterThan(100);
  });
});

test('Events come at 60 a minute, warnings first, and none is lost', async () => {
  const node = await startNode();
  const proxies = Array.from({ length: 14 }, (_, index) => ({ name: `proxy-${index}`, resources: guaranteed('400Mi', '500m') }));
  for (const name of 'abcde') node.addPod(name, { amend: ({ spec }) => spec.containers.push(...proxies) });
  const sizer = startSizer(node);
  await sizer.run(4);
  expect(node.events).toHaveLength(60);

  node.addPod('bare', { amend: ({ metadata }) => delete metadata.ownerReferences });
  await sizer.run(1);
  expect(node.events.slice(60)).toMatchObject([{ reason: 'NoTemplate' }]);
  await sizer.run(10);
  expect(node.events).toHaveLength(71);
});

describe('holding', () => {
  test('while the API server has been silent for long, it is not ready, exports no sizes and writes nothing', async () => {
    const { node, pod, sizer } = await sizing();
    const clock = jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 200_000);
    pod.loads.main.anon = 390;
    await sizer.run(5);
    expect([sizer.isReady(), node.patches, await sizer.samples('current')]).toEqual([false, [], []]);

    clock.mockRestore();
    await sizer.run(1);
    expect(memoryLimit(pod)).toBeGreaterThan(400);
  });

  test.each<[string, (path: string) => void]>([
    ['of an unknown version', path => writeFileSync(path, readFileSync(path, 'utf8').replace('"version": 1', '"version": 2'))],
    ['that are cut short', path => writeFileSync(path, readFileSync(path, 'utf8').slice(0, 40))],
    ['that are empty', path => writeFileSync(path, '')],
    ['that are gone', path => rmSync(path)],
  ])('under orders %s, it says so once, and keeps watching for peaks', async (_name, spoil) => {
    const { node, pod, sizer } = await sizing();
    spoil(node.ordersFile);
    await sizer.run(35);
    expect([sizer.isReady(), node.patches]).toEqual([false, []]);
    expect(sizer.logs.filter(({ level }) => level === 'error')).toMatchObject([{ message: expect.stringMatching('every pod holds') }]);

    node.order(QUICK);
    await sizer.run(1);
    expect([sizer.isReady(), memoryLimit(pod)]).toEqual([true, 100]);
  });

  test.each<[string, string, (pod: any) => unknown]>([
    ['the API server', 'v1.33.5', () => undefined],
    ['the kubelet', 'v1.34.3', pod => delete pod.status.conditions[0].observedGeneration],
  ])('with %s at 1.33, CPU shrinks and the memory limit does not', async (_name, gitVersion, amend) => {
    const node = await startNode();
    node.server.version = gitVersion;
    const pod = node.addPod('web', { amend });
    await startSizer(node).run(40);
    expect(pod.object.spec.containers[0].resources).toEqual(guaranteed('400Mi', '80m'));
  });
});

describe('one odd pod', () => {
  test('without a cgroup is told of once, and its neighbour is sized', async () => {
    const { node, pod, sizer } = await sizing();
    const sandboxed = node.addPod('sandboxed');
    sandboxed.object.status.containerStatuses[0].containerID = 'containerd://elsewhere';
    node.publish(sandboxed);
    delete sandboxed.loads.main;
    await sizer.run(70);
    expect([memoryLimit(pod), memoryLimit(sandboxed), reasonsFor(node, sandboxed)]).toEqual([100, 400, ['CgroupNotFound']]);
  });
});

describe('page cache', () => {
  async function withCache(policy: object) {
    const running = await sizing(policy);
    running.pod.loads.main.cache = 250;
    return { ...running, file: join(running.node.folderOf(running.pod), 'memory.reclaim') };
  }

  test('is left alone without reclaim', async () => {
    const { pod, sizer, file } = await withCache(QUICK);
    await sizer.run(40);
    expect(memoryLimit(pod)).toBeGreaterThan(330);
    expect(readFileSync(file, 'utf8')).toBe('');
  });

  test('is still told from need after the mode has changed from recommend', async () => {
    const { node, pod, sizer } = await withCache({ ...QUICK, mode: 'recommend' });
    await sizer.run(5);
    pod.loads.main.cache = 0;
    node.order(QUICK);
    await sizer.run(40);
    expect(memoryLimit(pod)).toBe(100);
  });

  test('is pushed out through memory.reclaim', async () => {
    const { sizer, file } = await withCache({ ...QUICK, reclaim: true });
    await sizer.run(40);
    await eventually(() => expect(Number(readFileSync(file, 'utf8'))).toBeGreaterThan(2 ** 20));
  });

  test('that cannot be reclaimed gives one Event', async () => {
    const { node, pod, sizer, file } = await withCache({ ...QUICK, reclaim: true });
    rmSync(file);
    await eventually(async () => {
      await sizer.run(20);
      expect(reasonsFor(node, pod)).toContain('ReclaimFailed');
    });
    await sizer.run(10);
    expect(reasonsFor(node, pod).filter(reason => reason === 'ReclaimFailed')).toHaveLength(1);
  });
});
