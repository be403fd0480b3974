import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Benchmark, median, ROUNDS } from './measure';
import { writeOrders } from '../src/tuned/model/orders';
import { peakMiB, startAgent } from '../test/agents/support/agent-process';
import { ApiServerDouble } from '../test/agents/support/api-server-double';
import { GATE, job, node, order, podOf, profile, tuned } from '../test/agents/switch-profiles/fixtures';
import { eventually } from '../test/support/eventually';

const FAST = order('fast');
const OPERATOR = '/apis/tuned.openshift.io/v1/namespaces/openshift-cluster-node-tuning-operator';
const JOBS = '/apis/batch/v1/namespaces/bench/jobs';
const PODS = 'namespaces/bench/pods';
const MEMORY_LIMIT_MIB = 384;

/** How long the switcher takes to start a job beside other people's gated pods, against a double of the API server. */
export const profileSwitching: Benchmark = async () => {
  const cases = {
    alone: [],
    strays: gatedPods('stranger', 1000, 1),
    foreign: gatedPods('stranger', 500, 8000),
    own: gatedPods('bench', 500, 8000),
  };
  const runs: Record<string, Figures[]> = { alone: [], strays: [], foreign: [], own: [] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, pods] of Object.entries(cases)) runs[name].push(await startJobBeside(pods));
  }
  const of = (name: string, figure: keyof Figures) => median(runs[name].map(figures => figures[figure]));
  const pace = (name: string, beside: string, target?: number) =>
    ({ name: `Starting a job beside ${beside}, against alone`, unit: 'ms', value: of(name, 'ms'), baseline: of('alone', 'ms'), target });
  const memory = (name: string) =>
    ({ name: 'Peak RSS there, against the limit', unit: 'MiB', value: of(name, 'mib'), baseline: MEMORY_LIMIT_MIB, target: 1 });
  return [
    pace('strays', '1,000 gated pods in another namespace', 2),
    memory('strays'),
    pace('foreign', '500 pods of 200 kB in another namespace', 2),
    memory('foreign'),
    pace('own', '500 pods of 200 kB in its own namespace', 2),
    memory('own'),
  ];
};

interface Figures {
  readonly ms: number;
  readonly mib: number;
}

function gatedPods(namespace: string, count: number, gates: number): string[] {
  const owner = job('absent', order('fast', { namespace }));
  const schedulingGates = [GATE, ...Array.from({ length: gates }, (_, index) => ({ name: `gate-number${index}` }))];
  return Array.from({ length: count }, (_, index) => JSON.stringify({ ...podOf(owner, `stray-${index}`), spec: { schedulingGates } }));
}

async function startJobBeside(others: string[]): Promise<Figures> {
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  const server = new ApiServerDouble();
  const put = (resource: string, object: object, beside: string[] = []) => {
    server.objects[resource] = [...beside, JSON.stringify(object)];
    server.send(resource, 'MODIFIED', object);
  };
  const orders = { metadata: { name: 'profile-switcher', uid: 'orders' }, data: { 'profile-orders.json': writeOrders([FAST]) } };
  const neighbours = others.filter(pod => pod.includes('"namespace":"bench"'));
  Object.assign(server.objects, { pods: others, [PODS]: neighbours });
  put('namespaces/default/configmaps', orders);
  put(`${OPERATOR}/tuneds`, tuned('fast'));
  put(`${OPERATOR}/profiles`, profile('n1', 'openshift-node'));
  put('nodes', node('n1', { pool: 'a' }));

  let releasedAt: number | undefined;
  let lease: unknown;
  server.intercept = (resource, query, response) => {
    server.objects[resource] ??= [];
    const isRead = response.req.method === 'GET';
    if (resource === PODS && query.labelSelector?.includes('controller-uid')) {
      return response.end(`{"metadata":{},"items":[${server.objects[PODS].slice(neighbours.length).join()}]}`);
    }
    if (isRead) return resource.includes('/leases/') && response.writeHead(lease ? 200 : 404).end(JSON.stringify(lease ?? {}));
    return json(response.req).then(body => {
      const patch = body as { metadata: Partial<Record<string, Record<string, string>>> };
      if (resource.endsWith('/leases')) lease = body;
      if (resource === `${PODS}/bench-0`) releasedAt ??= performance.now();
      if (resource === 'nodes/n1' && patch.metadata.labels) {
        // The operator answers at once.
        put('nodes', node('n1', { pool: 'a', ...patch.metadata.labels }, patch.metadata.annotations));
        put(`${OPERATOR}/profiles`, profile('n1', 'fast'));
      }
      response.end('{}');
    });
  };

  const agent = await startAgent(await server.start(folder), ['switch-profiles']);
  try {
    await eventually(async () => {
      const isLeading = agent.logs.some(({ message }) => message === 'leading');
      if (!isLeading || await agent.status('/readyz') !== 200) throw new Error('the agent is not ready');
    });
    const [startedAt, submitted] = [performance.now(), job('bench', FAST, Date.now())];
    put(JOBS, submitted);
    put(PODS, podOf(submitted, 'bench-0', Date.now()), neighbours);
    return await eventually(() => {
      if (releasedAt === undefined) throw new Error('the gate is not lifted');
      return { ms: releasedAt - startedAt, mib: peakMiB(agent.child) };
    });
  } finally {
    await agent.stop();
    server.stop();
    rmSync(folder, { recursive: true });
  }
}
