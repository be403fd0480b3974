// Which pods and containers the agent sizes, and from which declared size.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { guaranteed, NodeDouble } from './support/node-double';
import { memoryLimit, QUICK, reasonsFor, startNode, startSizer } from './support/sizer';
import { formatOrders } from '../../../src/rightsizing/model/orders';

const HPAS = '/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers';
const VPAS = '/apis/autoscaling.k8s.io/v1/namespaces/shop/verticalpodautoscalers';
const WEB = { kind: 'Deployment', name: 'web' };

type Arrange = (pod: any, node: NodeDouble) => unknown;

const withHpa = (metric: object, scaleTargetRef = WEB): Arrange => (_pod, node) =>
  node.replies[HPAS] = { items: [{ metadata: { name: 'scaler' }, spec: { scaleTargetRef, metrics: [metric] } }] };
const withVpa = (updateMode?: string): Arrange => (_pod, node) =>
  node.replies[VPAS] = { items: [{ metadata: { name: 'scaler' }, spec: { targetRef: WEB, updatePolicy: { updateMode } } }] };
const restartingFor = (resourceName: string): Arrange => pod =>
  pod.spec.containers[0].resizePolicy = [{ resourceName, restartPolicy: 'RestartContainer' }];
const UTILIZATION = { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } };
const MEMORY_ONLY = { ...QUICK, resources: ['memory'] };

/** Runs the agent on a pod that is about to run out of memory, so that any pod that is sized grows at once. */
async function meet(arrange: Arrange, policy: object = QUICK) {
  const node = await startNode(policy);
  const pod = node.addPod('web', { amend: object => arrange(object, node) });
  pod.loads.main.anon = 390;
  const sizer = startSizer(node);
  await sizer.run(25);
  return { node, pod, sizer };
}

describe('skips, with one Event that says why', () => {
  test.each<[string, string, Arrange]>([
    ['BestEffort', 'give its containers requests', pod => pod.status.qosClass = 'BestEffort'],
    ['WindowsPod', 'Windows', pod => pod.spec.os = { name: 'windows' }],
    ['StaticPod', 'static', pod => pod.metadata.annotations = { 'kubernetes.io/config.mirror': '1f2e' }],
    ['PodLevelResources', 'spec.resources', pod => pod.spec.resources = { limits: { memory: '1Gi' } }],
    ['RestartOnResize', 'resizing memory would restart container main', restartingFor('memory')],
    ['NoTemplate', 'it has no owner', pod => delete pod.metadata.ownerReferences],
    ['NoTemplate', 'its ReplicaSet has no template', pod => pod.metadata.ownerReferences[0].apiVersion = 'example.com/v1'],
    ['SizeNotDeclared', 'main started with another size', pod => pod.spec.containers[0].resources = guaranteed('400Mi', '1')],
    ['ClusterTooOld', '1.32.9', (_pod, node) => node.server.version = 'v1.32.9+k3s1'],
    ['ClusterTooOld', 'created before', pod => delete pod.metadata.generation],
    ['SystemPod', 'manage() its workload', pod => pod.spec.priorityClassName = 'system-cluster-critical'],
    ['OversizePod', 'more than 20 containers', pod => pod.spec.initContainers = Array(20).fill({ name: 'step' })],
    ['OversizePod', '100 labels', pod => pod.metadata.labels = Object.fromEntries(Array.from({ length: 101 }, (_, key) => [key, 'a']))],
    ['NoTemplate', 'it has no owner', pod => pod.metadata.ownerReferences[0].kind = 'K'.repeat(50_000)],
    ['LookupFailed', 'more than 10 pages', (_pod, node) => node.replies[HPAS] = { metadata: { continue: 'more' }, items: [] }],
    ['VerticalAutoscaler', 'VerticalPodAutoscaler scaler', withVpa()],
    ['HorizontalAutoscaler', 'scaler scales on cpu', withHpa({ resource: UTILIZATION })],
    ['HorizontalAutoscaler', 'scaler scales on cpu', withHpa({ containerResource: { ...UTILIZATION, container: 'main' } })],
    ['HorizontalAutoscaler', 'scaler scales on cpu utilization', (pod, node) => {
      withHpa({ resource: UTILIZATION }, { kind: 'OpenTelemetryCollector', name: 'web' })(pod, node);
      node.replies['/apis/apps/v1/namespaces/shop/replicasets/web-5d8f'].metadata.ownerReferences[0].name = 'web-collector';
    }],
    ['LookupFailed', 'horizontalpodautoscalers gave 403', (_pod, node) => node.refuses = (_method, path) => path === HPAS && 403],
    ['LookupFailed', 'nothing that belongs to this pod\'s ReplicaSet', pod => pod.metadata.ownerReferences[0].uid = 'an earlier one'],
    ['UnusablePolicy', 'policy.swap is not a known field', (_pod, node) => node.order({ ...QUICK, swap: true })],
    ['CgroupV1', 'cgroup v1', (_pod, node) => {
      rmSync(join(node.cgroups, 'cgroup.controllers'));
      mkdirSync(join(node.cgroups, 'memory'));
    }],
  ])('%s: %s', async (reason, words, arrange) => {
    const { node, sizer } = await meet(arrange);
    expect(node.patches).toEqual([]);
    expect(node.events).toMatchObject([{ type: 'Warning', reason, message: expect.stringContaining(words) }]);
    expect(await sizer.samples('skipped_pods')).toMatchObject([{ labels: { namespace: 'shop', reason }, value: 1 }]);
    expect(sizer.isReady()).toBe(true);
  });

  test('a pod whose autoscaler comes later, before its first shrink', async () => {
    const node = await startNode({ mode: 'requests-and-limits', memory: { min: '50M' }, cpu: { min: '80m' } });
    const pod = node.addPod('web');
    const sizer = startSizer(node);
    await sizer.run(10);
    withHpa({ resource: UTILIZATION })(pod, node);
    await sizer.run(320);
    expect([node.patches, reasonsFor(node, pod)]).toEqual([[], ['HorizontalAutoscaler']]);
  });

  test('a pod whose HPA comes after a shrink, once it is restored', async () => {
    const node = await startNode();
    const pod = node.addPod('web');
    const sizer = startSizer(node);
    await sizer.run(40);
    withHpa({ resource: UTILIZATION })(pod, node);
    await sizer.run(50);
    expect(pod.object.spec.containers[0].resources).toEqual(guaranteed('400Mi', '500m'));
    expect(reasonsFor(node, pod).filter(reason => reason !== 'Restored')).toEqual(['Shrunk', 'HorizontalAutoscaler']);
    expect(await sizer.samples('skipped_pods')).toHaveLength(1);
  });
});

test.each<[string, Arrange, object?]>([
  ['an HPA on a resource that it leaves alone', withHpa({ resource: UTILIZATION }), MEMORY_ONLY],
  ['an HPA on an average value', withHpa({ resource: { name: 'cpu', target: { type: 'AverageValue', averageValue: '1' } } })],
  ['an HPA on another container', withHpa({ containerResource: { ...UTILIZATION, container: 'proxy' } })],
  ['another workload\'s HPA', withHpa({ resource: UTILIZATION }, { kind: 'StatefulSet', name: 'web' })],
  ['a VPA that is off', withVpa('Off')],
  ['RestartContainer for a resource that it leaves alone', restartingFor('cpu'), MEMORY_ONLY],
])('sizes a pod with %s', async (_name, arrange, policy = QUICK) => {
  expect(memoryLimit((await meet(arrange, policy)).pod)).toBeGreaterThan(400);
});

test('recommends for a bare pod beside a VPA, since that changes nothing', async () => {
  const { node, sizer } = await meet((pod, double) => {
    withVpa('Auto')(pod, double);
    delete pod.metadata.ownerReferences;
  }, { ...QUICK, mode: 'recommend' });
  expect(await sizer.samples('current', { workload_kind: 'Pod', workload: 'web' })).toHaveLength(4);
  expect([node.patches, node.events]).toEqual([[], []]);
});

test.each<[string, Arrange]>([
  ['another workload', (_pod, node) =>
    writeFileSync(node.ordersFile, formatOrders([{ namespaces: ['shop'], workload: 'Deployment/db', policy: QUICK }]))],
  ['other labels', (_pod, node) =>
    writeFileSync(node.ordersFile, formatOrders([{ namespaces: ['shop'], labels: { app: 'db' }, policy: QUICK }]))],
  ['a pod that is being deleted', pod => pod.metadata.deletionTimestamp = '2026-01-01T00:00:00Z'],
  ['a pod that its kubelet has not admitted', pod => pod.status.phase = 'Pending'],
  ['a pod that has ended', pod => pod.status.phase = 'Succeeded'],
])('passes over %s in silence', async (_name, arrange) => {
  const { node, sizer } = await meet(arrange);
  expect([node.patches, node.events, await sizer.samples('current')]).toEqual([[], [], []]);
});

describe('the declared size', () => {
  const template = (resources: object) => ({ spec: { template: { spec: { containers: [{ name: 'main', resources }] } } } });
  const ownedBy = (pod: any, apiVersion: string, kind: string) =>
    pod.metadata.ownerReferences = [{ apiVersion, kind, name: 'web', uid: 'owner', controller: true }];
  const revisionOf = (kind: string, hash: string): Arrange => (pod, node) => {
    pod.metadata.labels['controller-revision-hash'] = hash;
    node.replies['/apis/apps/v1/namespaces/shop/controllerrevisions/web-7c9d']
      = { metadata: { ownerReferences: ownedBy(pod, 'apps/v1', kind) }, data: template(guaranteed('1Gi', '2')) };
  };
  const jobWith = (resources: object): Arrange => (pod, node) => {
    ownedBy(pod, 'batch/v1', 'Job');
    const cronJob = { apiVersion: 'batch/v1', kind: 'CronJob', name: 'web', uid: 'web', controller: true };
    const metadata = { uid: 'owner', ownerReferences: [cronJob] };
    node.replies['/apis/batch/v1/namespaces/shop/jobs/web'] = { metadata, ...template(resources) };
  };
  const withDefaults: Arrange = (pod, node) => {
    jobWith({ limits: { cpu: 2 } })(pod, node);
    const size = { memory: '1Gi', cpu: '1' };
    const limits = [{ type: 'Pod' }, { type: 'Container', default: size, defaultRequest: size }];
    node.replies['/api/v1/namespaces/shop/limitranges'] = { items: [{ spec: { limits } }] };
  };

  test.each<[string, string, Arrange]>([
    ['the pod\'s own revision', 'StatefulSet', revisionOf('StatefulSet', 'web-7c9d')],
    ['the pod\'s own revision', 'DaemonSet', revisionOf('DaemonSet', '7c9d')],
    ['a template with limits alone', 'CronJob', jobWith({ limits: { memory: '1Gi', cpu: '2' } })],
    ['a template and a LimitRange', 'CronJob', withDefaults],
  ])('is restored from %s, for a %s, even beside an HPA', async (_name, kind, arrange) => {
    const { pod, sizer } = await meet((object, node) => {
      arrange(object, node);
      withHpa({ resource: UTILIZATION }, { kind, name: 'web' })(object, node);
      object.metadata.generation = 2;
    }, { mode: 'restore' });
    expect(pod.object.spec.containers[0].resources).toEqual(guaranteed('1024Mi', '2000m'));
    expect(await sizer.samples('declared', { workload_kind: kind, workload: 'web' })).toHaveLength(4);
  });

  test('is unknown for an injected container, so only its neighbour is sized', async () => {
    const node = await startNode();
    const proxy = { name: 'proxy', resources: guaranteed('400Mi', '500m') };
    const pod = node.addPod('web', { amend: ({ spec }) => spec.containers.push(proxy) });
    await startSizer(node).run(70);
    expect([memoryLimit(pod, 0), memoryLimit(pod, 1)]).toEqual([100, 400]);
    expect(reasonsFor(node, pod)).toEqual(['ContainerLeftAlone', 'Shrunk']);
  });
});
