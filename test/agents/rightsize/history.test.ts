// How the agent keeps what workloads have used, against the double of a node.
import { PodDouble } from './support/node-double';
import { startNode, STARTS_AT, startSizer, storedDays } from './support/sizer';

const KEY = 'main.Deployment.web';
const QUICK_REQUESTS = {
  mode: 'requests', minHistorySeconds: 300, memory: { intervalSeconds: 1, maxDecrease: 0.5 }, cpu: { intervalSeconds: 1 },
};
const BURSTABLE = {
  containers: [{ name: 'main', resources: { requests: { memory: '2Gi', cpu: '2' }, limits: { memory: '4Gi' } } }],
  amend: (pod: any) => pod.status.qosClass = 'Burstable',
};
const requestsOf = ({ object }: PodDouble) => object.spec.containers[0].resources.requests;

async function nodeWith(policy: object, data: Record<string, string> = {}) {
  const node = await startNode(policy);
  Object.assign(node.configMaps['sizer-history.shop'], data);
  return { node, pod: node.addPod('web', BURSTABLE), data: node.configMaps['sizer-history.shop'] };
}

test('a peak outlives the agent and the pod, and sizes the next pod on another node', async () => {
  const { node, pod, data } = await nodeWith(QUICK_REQUESTS);
  Object.assign(pod.loads.main, { anon: 700, millis: 900 });
  const sizer = startSizer(node);
  await sizer.run(290);
  expect(node.patches).toEqual([]);
  await sizer.run(80);
  sizer.stop();

  const next = await nodeWith(QUICK_REQUESTS, data);
  await startSizer(next.node).run(130);
  expect(requestsOf(next.pod)).toEqual({ memory: '869Mi', cpu: '1010m' });
});

test('the minutes of a short-lived pod are stored once it has left', async () => {
  const { node, pod, data } = await nodeWith({ mode: 'recommend' }, { [KEY]: storedDays(1, 100, 100) });
  const sizer = startSizer(node);
  await sizer.run(120);
  node.removePod(pod);
  await sizer.run(500);
  expect(Number(/ 20455,(\d+)/.exec(data[KEY])![1])).toBeGreaterThan(100);
});

test('by default, a day is enough to resize and too little to recommend', async () => {
  const { node, pod } = await nodeWith({ mode: 'requests' }, { [KEY]: storedDays(1, 1200, 500) });
  const sizer = startSizer(node);
  await sizer.run(310);
  expect([requestsOf(pod), await sizer.samples('recommended')]).toEqual([{ memory: '1444Mi', cpu: '570m' }, []]);
});

test('nothing is recommended for a resource on whose utilization an HPA scales', async () => {
  const { node } = await nodeWith({ mode: 'recommend' }, { [KEY]: storedDays(6, 100, 500) });
  const metrics = [{ resource: { name: 'cpu', target: { averageUtilization: 70 } } }];
  const spec = { scaleTargetRef: { kind: 'Deployment', name: 'web' }, metrics };
  node.replies['/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers'] = { items: [{ spec }] };
  const sizer = startSizer(node);
  await sizer.run(8);
  expect((await sizer.samples('recommended')).map(({ labels }) => labels.resource)).toEqual(['memory', 'memory']);
});

test.each(['', '{}', '1 2,3', `${STARTS_AT} 99999,999999,1,1`, storedDays(7, 100, -5)])('the entry %j counts as no history', async text => {
  const { node, data } = await nodeWith(QUICK_REQUESTS, { [KEY]: text });
  await startSizer(node).run(40);
  expect([node.patches, data[KEY]]).toEqual([[], expect.stringMatching(/^\d+ 20455,\d+,83886080,0$/)]);
});

test('a full ConfigMap drops what was seen longest ago, and what has expired', async () => {
  const others = Array.from({ length: 1500 }, (_, index) => [`main.Job.${index}`, storedDays(1, 1, 1, STARTS_AT - index)]);
  const { node, data } = await nodeWith(QUICK_REQUESTS, { ...Object.fromEntries(others), 'main.Job.old': `${STARTS_AT} 1,1,1,1` });
  await startSizer(node).run(8);
  expect([KEY, 'main.Job.0', 'main.Job.1499', 'main.Job.old'].map(key => key in data)).toEqual([true, true, false, false]);
  expect(Object.keys(data).length).toBeLessThanOrEqual(1500);
});

test('an owner\'s name that no key may hold does not spoil the write', async () => {
  const { node, data } = await nodeWith({ mode: 'recommend' });
  node.addPod('odd', { amend: pod => Object.assign(pod.metadata.ownerReferences[0], { kind: 'a b', name: '/'.repeat(253) }) });
  await startSizer(node).run(70);
  expect(Object.keys(data).map(key => /^[-.\w]{1,253}$/.test(key))).toEqual([true, true]);
});

test('without its ConfigMap, the agent holds, stays ready and says so once', async () => {
  const { node } = await nodeWith({ mode: 'requests', memory: { intervalSeconds: 1 } });
  delete node.configMaps['sizer-history.shop'];
  const sizer = startSizer(node);
  await sizer.run(130);
  expect([node.patches, sizer.isReady(), sizer.logs.filter(({ level }) => level === 'warn').length]).toEqual([[], true, 1]);
  expect(await sizer.samples('namespace_problem')).toMatchObject([{ labels: { namespace: 'shop', reason: 'HistoryUnavailable' } }]);
});
