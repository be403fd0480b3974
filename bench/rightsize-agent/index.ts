import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inflate, NodeDouble } from '../../test/agents/rightsize/support/node-double';
import { AgentProcess, peakMiB, startAgent } from '../../test/agents/support/agent-process';
import { eventually } from '../../test/support/eventually';
import { Benchmark, Comparison } from '../measure';

const CONTAINERS = 110;
const SECONDS = Number(process.env.BENCH_RIGHTSIZE_SECONDS ?? 45);
const OVERSIZE_PODS = 500;
const SCRAPE_SECONDS = 15;

/** The shortest intervals, so that it does the most work that a policy can ask for, and resizes within the run. */
const POLICY = { mode: 'requests-and-limits', memory: { min: '50M', intervalSeconds: 1 }, cpu: { min: '80m', intervalSeconds: 1 } };

/** The bundled `rightsize` agent on a full node, in real time, against doubles of the API server and the cgroup files. */
export const rightsizeAgentCost: Benchmark = async () => [...await measure(0), ...await measure(OVERSIZE_PODS)];

async function measure(oversizePods: number): Promise<Comparison[]> {
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  const node = new NodeDouble(folder);
  await node.start();
  node.order(POLICY);
  // One container to a pod and one owner to each is the costliest way to have that many.
  for (let index = 0; index < CONTAINERS; index++) node.addPod(`service-${index}`).loads.main.millis = 50 + index;

  for (let index = 0; index < oversizePods; index++) {
    // The kubelet would admit no more than a node holds.
    const { object } = node.addPod(`oversize-${index}`, { amend: inflate });
    if (index >= CONTAINERS) object.status.phase = 'Pending';
  }

  const agent = await startAgent(node.kubeconfig, node.agentArguments);
  try {
    await eventually(async () => {
      await sleep(1000);
      const sized = (await agent.samples('efficiency_rightsize_current')).length / 4;
      node.advance();
      if (sized !== CONTAINERS) throw new Error(`the agent sizes ${sized} containers`);
    });
    const millicores = await millicoresOf(agent, node);
    if (node.patches.length === 0) throw new Error('the agent resized nothing');
    const of = `of the rightsize agent with ${CONTAINERS} containers and ${oversizePods} oversize pods, against the budget`;
    // Its request is the budget for ordinary pods, and its limit that for the worst.
    const mebibytes = oversizePods > 0 ? 200 : 100;
    return [
      { name: `Peak RSS ${of}`, unit: 'MiB', value: peakMiB(agent.child), baseline: mebibytes, target: 1 },
      { name: `CPU ${of}`, unit: 'millicores', value: millicores, baseline: 50, target: 1 },
    ];
  } finally {
    await agent.stop();
    node.server.stop();
    rmSync(folder, { recursive: true });
  }
}

async function millicoresOf(agent: AgentProcess, node: NodeDouble): Promise<number> {
  const [before, start] = [cpuMs(agent), performance.now()];
  for (let second = 1; second <= SECONDS; second++) {
    await sleep(start + second * 1000 - performance.now());
    node.advance();
    if (second % SCRAPE_SECONDS === 0) await agent.metrics();
  }
  return 1000 * (cpuMs(agent) - before) / (performance.now() - start);
}

/** User and system time, of all its threads. */
function cpuMs({ child }: AgentProcess): number {
  const [user, system] = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13).map(Number);
  return 1000 * (user + system) / Number(execFileSync('getconf', ['CLK_TCK'], { encoding: 'utf8' }));
}
