// The bundled program, against the double of a node.
import { memoryLimit, startNode } from './support/sizer';
import { eventually } from '../../support/eventually';
import { runToEnd, startAgent } from '../support/agent-process';

test('raises a limit that is about to be reached, serves its metrics, and stops when asked', async () => {
  const node = await startNode();
  const pod = node.addPod('web');
  pod.loads.main.anon = 390;
  node.advance();
  const agent = await startAgent(node.kubeconfig, node.agentArguments);
  try {
    await eventually(() => expect(memoryLimit(pod)).toBeGreaterThan(400));
    expect(await agent.status('/readyz')).toBe(200);
    expect(await agent.samples('efficiency_rightsize_declared')).toHaveLength(4);
  } finally {
    expect(await agent.stop()).toBe(0);
  }
}, 120_000);

test('refuses to start without a node', () => {
  expect(runToEnd(['rightsize', '--orders=orders.json'])).toMatchObject({ status: 2, stderr: expect.stringContaining('--node') });
});
