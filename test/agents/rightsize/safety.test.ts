// What the agent does unasked so as to harm nothing, against the double of a node.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { guaranteed, inflate, markWritten, NodeDouble, PodDouble } from './support/node-double';
import { memoryLimit, QUICK, reasonsFor, startNode, startSizer } from './support/sizer';
import { digestPod } from '../../../agents/rightsize/cluster/pod';
import { formatOrders } from '../../../src/rightsizing/model/orders';

const DECLARED = guaranteed('400Mi', '500m');
const resourcesOf = ({ object }: PodDouble) => object.spec.containers[0].resources;

/** As the agent of the first release left a pod, whose field manager had no sizer's name. */
const shrunkEarlier = (manager = 'cdk8s-efficiency-rightsize') => (pod: any) => {
  pod.metadata.generation = 2;
  markWritten(pod, manager, 'main', pod.spec.containers[0].resources = guaranteed('100Mi', '80m'));
};

describe('orders that the first release stored', () => {
  const stored = (file: string) => readFileSync(join(__dirname, '../../rightsizing/stored', file));

  test('give back the limits that it lowered, where they have no min', async () => {
    const node = await startNode();
    writeFileSync(node.ordersFile, stored('overrides-orders.json'));
    const pod = node.addPod('web', { amend: shrunkEarlier() });
    await startSizer(node).run(400);
    expect([resourcesOf(pod), node.patches.length]).toEqual([DECLARED, 2]);
  });

  test('still lower a memory limit to the min that the user wrote', async () => {
    const node = await startNode();
    writeFileSync(node.ordersFile, stored('example-orders.json'));
    const pod = node.addPod('catalog');
    await startSizer(node).run(620);
    expect(resourcesOf(pod)).toEqual(guaranteed('128Mi', '500m'));
  });
});

describe('a pod is restored', () => {
  const orders = (order: object) => (node: NodeDouble) =>
    writeFileSync(node.ordersFile, formatOrders([{ namespaces: ['shop'], policy: QUICK, ...order }]));
  const vpa = { items: [{ metadata: { name: 'scaler' }, spec: { targetRef: { kind: 'Deployment', name: 'web' } } }] };

  test.each<[string, (node: NodeDouble) => unknown]>([
    ['no order selects it any more', orders({ labels: { app: 'db' } })],
    ['its namespace leaves the orders', node => node.order(QUICK, ['blog'])],
    ['its container is excluded', node => node.order({ ...QUICK, excludeContainers: ['main'] })],
    ['its policy only recommends', node => node.order({ mode: 'recommend' })],
    ['a VPA comes', node => node.replies['/apis/autoscaling.k8s.io/v1/namespaces/shop/verticalpodautoscalers'] = vpa],
  ])('when %s', async (_name, leave) => {
    const node = await startNode();
    const pod = node.addPod('web');
    const sizer = startSizer(node);
    await sizer.run(40);
    expect(memoryLimit(pod)).toBe(100);
    leave(node);
    await sizer.run(90);
    expect([resourcesOf(pod), node.patches.length]).toEqual([DECLARED, 3]);
  });

  test('in a resource that its policy drops, and is then sized in the other', async () => {
    const node = await startNode({ ...QUICK, resources: ['cpu'] });
    const pod = node.addPod('web', { amend: shrunkEarlier() });
    await startSizer(node).run(90);
    expect(resourcesOf(pod)).toEqual(guaranteed('400Mi', '80m'));
  });

  test.each([
    ['cdk8s-efficiency-rightsize/efficiency/sizer', 400],
    ['cdk8s-efficiency-rightsize/efficiency/other', 100],
    ['kubectl-patch', 100],
  ])('by a new agent only if the size is its own: written by %s, it ends at %d', async (manager, limit) => {
    const node = await startNode();
    orders({ labels: { app: 'db' } })(node);
    const pod = node.addPod('web', { amend: shrunkEarlier(manager) });
    await startSizer(node).run(10);
    expect(memoryLimit(pod)).toBe(limit);
  });
});

test.each<[string, object, string, number]>([
  ['a JVM\'s image', { image: 'eclipse-temurin:21' }, '50M', 400],
  ['a heap above the min', { env: [{ name: 'JAVA_OPTS', value: '-Xmx200m' }] }, '128Mi', 400],
  ['a heap below the min', { args: ['--max-old-space-size=100'] }, '128Mi', 128],
])('a fixed heap keeps its memory unless min has room for it: %s', async (_name, fields, min, limit) => {
  const node = await startNode({ ...QUICK, memory: { ...QUICK.memory, min } });
  const pod = node.addPod('web', { containers: [{ name: 'main', resources: DECLARED, ...fields }] });
  await startSizer(node).run(40);
  expect(resourcesOf(pod)).toEqual(guaranteed(`${limit}Mi`, '80m'));
  expect(reasonsFor(node, pod).includes('FixedHeap')).toBe(limit === 400);
});

test('in kube-system, only a workload that an order names is resized', async () => {
  const node = await startNode();
  const order = { namespaces: ['kube-system'], policy: QUICK };
  writeFileSync(node.ordersFile, formatOrders([{ ...order, labels: {} }, { ...order, workload: 'Deployment/named' }]));
  const [dns, named] = ['dns', 'named'].map(name => node.addPod(name, { namespace: 'kube-system' }));
  await startSizer(node).run(40);
  expect([memoryLimit(dns), reasonsFor(node, dns), memoryLimit(named)]).toEqual([400, ['SystemPod'], 100]);
});

test('a deleted namespace leaves the agent ready and at work, and is reported once', async () => {
  const node = await startNode();
  node.refuses = (_method, path) => path.includes('/deleted/') && 403;
  node.order(QUICK, ['deleted', 'shop']);
  const pod = node.addPod('web');
  const sizer = startSizer(node);
  await sizer.run(40);
  expect([sizer.isReady(), memoryLimit(pod)]).toEqual([true, 100]);
  expect(await sizer.samples('namespace_problem')).toMatchObject([{ labels: { namespace: 'deleted', reason: 'Forbidden' }, value: 1 }]);
  expect(sizer.logs.filter(({ level }) => level === 'error')).toMatchObject([{ namespace: 'deleted' }]);
});

describe('a noisy namespace', () => {
  async function beside(noisy: (node: NodeDouble) => unknown, resizesPerMinute?: number) {
    const node = await startNode();
    node.order(QUICK, ['noisy', 'shop']);
    noisy(node);
    const sizer = startSizer(node, resizesPerMinute);
    await sizer.run(10);
    return { node, sizer };
  }
  const crowd = (node: NodeDouble, count: number, amend?: (pod: any) => unknown) =>
    Array.from({ length: count }, (_, index) => node.addPod(`pod-${index}`, { namespace: 'noisy', amend }));

  test('does not take another\'s turn to resize', async () => {
    const { node, sizer } = await beside(double => crowd(double, 30).forEach(pod => pod.loads.main.anon = 390), 12);
    const pod = node.addPod('web');
    pod.loads.main.anon = 390;
    await sizer.run(8);
    expect(memoryLimit(pod)).toBeGreaterThan(400);
    expect(node.patches.length).toBeLessThan(20);
  });

  test('cannot make the agent keep more than a few kilobytes of a pod', async () => {
    const [{ object }] = crowd(await startNode(), 1, inflate);
    expect(JSON.stringify(object).length).toBeGreaterThan(350_000);
    expect(JSON.stringify(digestPod(object, 'sizer')).length).toBeLessThan(10_000);
  });

  test('cannot reach another\'s history or policy by forging its owner, labels and annotations', async () => {
    const { node, sizer } = await beside(double => {
      writeFileSync(double.ordersFile, formatOrders([
        { namespaces: ['shop'], workload: 'Deployment/web', policy: QUICK },
        { namespaces: ['noisy'], labels: {}, policy: { mode: 'recommend' } },
      ]));
      double.configMaps['sizer-history.noisy'] = {};
      double.addPod('web');
      const annotations = { 'cdk8s-efficiency/orders': JSON.stringify(QUICK), 'cdk8s-efficiency/namespace': 'shop' };
      double.addPod('web', { namespace: 'noisy', amend: pod => pod.metadata.annotations = annotations }).loads.main.anon = 300;
    });
    await sizer.run(30);
    const peakIn = (name: string) => Number(node.configMaps[`sizer-history.${name}`]['main.Deployment.web'].split(',')[2]) / 2 ** 20;
    expect([peakIn('shop'), peakIn('noisy'), node.patches.length]).toEqual([80, 300, 1]);
  });

  test('does not hold up another\'s reads', async () => {
    const node = await startNode();
    node.order(QUICK, ['noisy', 'shop']);
    crowd(node, 30);
    node.addPod('web');
    await startSizer(node).run(3);
    const owners = node.server.requests.map(({ resource }) => resource).filter(resource => resource.includes('/replicasets/'));
    expect([owners.length, owners.findIndex(resource => resource.includes('/shop/')) < 10]).toEqual([31, true]);
  });

  test('does not hold up another\'s Events', async () => {
    const disown = ({ metadata }: any) => delete metadata.ownerReferences;
    const { node, sizer } = await beside(double => crowd(double, 100, disown));
    const pod = node.addPod('bare', { amend: disown });
    await sizer.run(3);
    expect([reasonsFor(node, pod), node.events.length < 100]).toEqual([['NoTemplate'], true]);
  });
});
