import fc from 'fast-check';
import { Registry } from 'prom-client';
import { digestNode, PodDigest, podDigester } from '../../agents/requests/digests';
import { registerGauges } from '../../agents/requests/gauges';
import { Totals } from '../../agents/requests/totals';
import { Version } from '../../src/kube/version';

const pod = (requests: object, { metadata = {}, spec = {}, status = {} } = {}): any => ({
  metadata: { namespace: 'shop', ...metadata },
  spec: { containers: [{ name: 'app', resources: { requests, limits: requests } }], ...spec },
  status,
});

async function exposition(totals: Totals, nodes: any[] = []) {
  const registry = new Registry();
  const labels = new Map([['pool', 'example.com/pool']]);
  const digests = nodes.map(node => digestNode(node, labels));
  registerGauges(registry, { totals, nodeLabelNames: ['pool'], nodes: () => digests, isCurrent: () => true });
  return (await registry.metrics()).split('\n').filter(line => line.startsWith('efficiency')).sort();
}

function totalsOf(pods: any[]) {
  const totals = new Totals();
  for (const digest of pods.map(podDigester(Version.of('1.34')))) totals.update(undefined, digest);
  return totals;
}

test('the gauges, in full', async () => {
  const daemon = { ownerReferences: [{ apiVersion: 'v1', kind: 'Node' }, { apiVersion: 'apps/v1', kind: 'DaemonSet', controller: true }] };
  const totals = totalsOf([
    pod({ 'cpu': '100m', 'memory': '0', 'example.com/gpu': '1' }, { metadata: daemon, spec: { nodeName: 'a' } }),
    pod({ memory: '1Ki' }, { metadata: { ownerReferences: [{ apiVersion: 'batch/v1', kind: 'Job' }] }, spec: { nodeName: 'gone' } }),
    pod({}),
    pod({ cpu: '9' }, { spec: { nodeName: 'a' }, status: { phase: 'Succeeded' } }),
    pod({ cpu: '9' }, { status: { phase: 'Failed' } }),
  ]);
  const allocatable = { 'cpu': '3920m', 'pods': '110', 'hugepages-1Gi': '0', 'hugepages-2Mi': '2Mi', 'attachable-volumes-aws-ebs': '25' };
  const ofDaemon = 'namespace="shop",owner_api_version="apps/v1",owner_kind="DaemonSet",bound="true"';
  const ofJob = 'namespace="shop",owner_api_version="batch/v1",owner_kind="Job",bound="true"';

  expect(await exposition(totals, [{ metadata: { name: 'a', labels: { 'example.com/pool': 'spot' } }, status: { allocatable } }])).toEqual([
    'efficiency_node_allocatable{node="a",pool="spot",resource="attachable-volumes-aws-ebs",unit="integer"} 25',
    'efficiency_node_allocatable{node="a",pool="spot",resource="cpu",unit="cores"} 3.92',
    'efficiency_node_allocatable{node="a",pool="spot",resource="hugepages-2Mi",unit="bytes"} 2097152',
    'efficiency_node_allocatable{node="a",pool="spot",resource="pods",unit=""} 110',
    'efficiency_node_requests{node="a",daemonset="true",pool="spot",resource="cpu",unit="cores"} 0.1',
    'efficiency_node_requests{node="a",daemonset="true",pool="spot",resource="example.com/gpu",unit=""} 1',
    'efficiency_node_requests{node="gone",daemonset="false",pool="",resource="memory",unit="bytes"} 1024',
    ...['limits', 'requests'].flatMap(side => [
      `efficiency_pod_${side}{${ofDaemon},resource="cpu",unit="cores"} 0.1`,
      `efficiency_pod_${side}{${ofDaemon},resource="example.com/gpu",unit=""} 1`,
      `efficiency_pod_${side}{${ofJob},resource="memory",unit="bytes"} 1024`,
    ]),
    'efficiency_pods{namespace="shop",owner_api_version="",owner_kind="",bound="false"} 1',
    `efficiency_pods{${ofDaemon}} 1`,
    `efficiency_pods{${ofJob}} 1`,
  ]);
});

test('sums are exact', async () => {
  expect(await exposition(totalsOf([pod({ cpu: '100m' }), pod({ cpu: '200m' })]))).toContainEqual(expect.stringMatching(/cores"\} 0\.3$/));
});

describe('what one namespace makes', () => {
  const extended = (count: number, prefix = 'r') =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`example.com/${prefix}${index}`, '1']));
  const ownedBy = (kind: string, namespace = 'shop') => ({ namespace, ownerReferences: [{ apiVersion: 'example.com/v1', kind }] });
  const node = { metadata: { name: 'a' }, status: { allocatable: { 'cpu': '4', 'example.com/gpu': '1' } } };
  const neighbour = pod({ 'cpu': '1', 'example.com/gpu': '1' }, { metadata: ownedBy('Workflow', 'lab'), spec: { nodeName: 'a' } });
  const total = (lines: string[], pattern: RegExp) =>
    lines.filter(line => pattern.test(line)).reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);

  test('a pod with a huge owner and a thousand resources counts with its CPU alone', async () => {
    const labels = 'namespace="shop",owner_api_version="",owner_kind="other",bound="false"';
    expect(await exposition(totalsOf([pod({ cpu: '2', ...extended(1000) }, { metadata: ownedBy('K'.repeat(50_000)) })]))).toEqual([
      `efficiency_pod_limits{${labels},resource="cpu",unit="cores"} 2`,
      `efficiency_pod_requests{${labels},resource="cpu",unit="cores"} 2`,
      `efficiency_pods{${labels}} 1`,
    ]);
  });

  test.each([
    ['on one node', () => 'a'],
    ['on nodes that do not exist', (index: number) => `ghost-${index}`],
  ])('many owners and resources %s give few series, true totals, and no change to a neighbour', async (_name, nodeOf) => {
    const many = Array.from({ length: 3000 }, (_, index) =>
      pod({ memory: '1', ...extended(8, `r${index}-`) }, { metadata: ownedBy(`Kind${index}`), spec: { nodeName: nodeOf(index) } }));
    const lines = await exposition(totalsOf([...many, neighbour]), [node]);
    expect(lines.length).toBeLessThan(1100);
    expect(total(lines, /^efficiency_pods.*"shop"/)).toBe(3000);
    expect(total(lines, /^efficiency_pod_requests.*"shop".*"memory"/)).toBe(3000);
    expect(lines).toEqual(expect.arrayContaining(await exposition(totalsOf([neighbour]), [node])));
  });
});

test('after any churn, the running totals are those of the pods that remain', async () => {
  const anyPod = fc.tuple(
    fc.dictionary(fc.constantFrom('cpu', 'memory'), fc.constantFrom('0', '1m', '0.1', '7Ei')),
    fc.record({
      metadata: fc.record({ namespace: fc.constantFrom('a', 'b') }),
      spec: fc.record({ nodeName: fc.constantFrom(undefined, 'x', 'y') }),
      status: fc.record({ phase: fc.constantFrom('Pending', 'Running', 'Failed') }),
    }),
  ).map(([requests, rest]) => pod(requests, rest));

  await fc.assert(fc.asyncProperty(fc.array(fc.tuple(fc.nat(4), fc.option(anyPod, { freq: 3 })), { maxLength: 40 }), async changes => {
    const digest = podDigester(Version.of('1.34'));
    const totals = new Totals();
    const digests: Array<PodDigest | undefined> = [];
    const remaining: any[] = [];
    for (const [slot, changed] of changes) {
      const after = changed ? digest(changed) : undefined;
      totals.update(digests[slot], after);
      [digests[slot], remaining[slot]] = [after, changed];
    }
    expect(await exposition(totals)).toEqual(await exposition(totalsOf(remaining.filter(each => each))));
    for (const each of digests) totals.update(each, undefined);
    expect([...totals.byOwner(), ...totals.byNode()]).toEqual([]);
  }), { seed: 1, numRuns: 200 });
});
