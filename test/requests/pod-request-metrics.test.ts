import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Duration } from 'cdk8s';
import { STOCK_IMAGES, stockReference } from '../../src/cluster/images';
import { PodRequestMetrics, PodRequestMetricsProps } from '../../src/requests';
import { TargetClusterProps } from '../../src/stack/target-cluster';
import { AgentImage } from '../../src/workload/agent-image';
import { startAgent } from '../agents/support/agent-process';
import { ApiServerDouble } from '../agents/support/api-server-double';
import { eventually } from '../support/eventually';
import { synth, tempFolder } from '../support/synth';

const agentImage = 'registry.example.com/agents:1';
const build = (props: PodRequestMetricsProps = {}, cluster: TargetClusterProps = { agentImage }) =>
  synth(chart => new PodRequestMetrics(chart, 'Requests', props), { cluster });

test('its names and selector never change', () => {
  const { objects, one, construct, warnings } = build();
  const selector = {
    'app.kubernetes.io/name': 'pod-request-metrics',
    'app.kubernetes.io/instance': 'requests',
    'app.kubernetes.io/component': 'agent',
  };
  expect(objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
    'ServiceAccount requests', 'ClusterRole test.requests', 'ClusterRoleBinding test.requests', 'Deployment requests', 'Service requests',
  ]);
  expect([one('Deployment').spec.selector.matchLabels, one('Service').spec.selector, construct.metricsEndpoint.podLabels])
    .toEqual([selector, selector, selector]);
  expect(warnings).toEqual([]);
});

test('it may only list and watch pods and nodes', () => {
  expect(build().one('ClusterRole').rules).toEqual([{ apiGroups: [''], resources: ['nodes', 'pods'], verbs: ['list', 'watch'] }]);
});

test('its settings become flags, and its image comes through the mirror', () => {
  const props = { nodeLabels: { zone: 'topology.kubernetes.io/zone', pool: 'pool' }, staleAfter: Duration.minutes(5) };
  const { one } = build(props, { agentImage, kubernetesVersion: '1.31', registryMirror: 'm.example.com' });
  expect(one('Deployment').spec.template.spec.containers).toMatchObject([{
    image: 'm.example.com/agents:1',
    args: [
      'requests', '--node-label=pool=pool', '--node-label=zone=topology.kubernetes.io/zone',
      '--stale-after-seconds=300',
    ],
  }]);
});

test.each<[PodRequestMetricsProps, string]>([
  [{ nodeLabels: { 'example.com/pool': 'pool' } }, 'nodeLabels["example.com/pool"] names a metric label that is not in snake case'],
  [{ nodeLabels: { unit: 'a' } }, 'nodeLabels.unit names a metric label that is taken'],
  [{ nodeLabels: { cluster: 'a' } }, 'nodeLabels.cluster names a metric label that is taken'],
  [{ nodeLabels: { pool: '$(HOME)' } }, 'nodeLabels.pool is "$(HOME)", which is not a key that Kubernetes accepts'],
  [{ nodeLabel: {} } as any, 'nodeLabel is not a known field; did you mean "nodeLabels"?'],
  [{ strategy: { type: 'RollingUpdate' } }, 'strategy is set, but two pods at once would double every sum'],
  [{ staleAfter: Duration.millis(1500) }, 'staleAfter is 1.5 seconds'],
])('%j is refused', (props, message) => {
  expect(() => build(props)).toThrow(`cluster/chart/Requests: ${message}`);
});

describe('the agents\' program', () => {
  test('when there is none, the error says how to get it either way', () => {
    const attempt = () => synth(chart => new PodRequestMetrics(chart, 'Requests'));
    for (const way of ['docker build --push --tag', AgentImage.directory, '{ agentImage: ', '{ agentsFromConfigMap: true }']) {
      expect(attempt).toThrow(way);
    }
  });

  test('cannot come from both places', () => {
    expect(() => build({}, { agentImage, agentsFromConfigMap: true })).toThrow('keep one of the two');
  });

  test('is built on the Node image that also runs it from a ConfigMap', () => {
    expect(readFileSync(join(AgentImage.directory, 'Dockerfile'), 'utf8')).toContain(`\nFROM ${stockReference(STOCK_IMAGES.node)}\n`);
  });

  test('fits the annotation in which client-side apply keeps a ConfigMap, and runs from its files', async () => {
    const configMap = build({}, { agentsFromConfigMap: true }).one('ConfigMap', 'requests-bundle');
    expect(JSON.stringify(configMap).length).toBeLessThan(255 * 1024);

    const folder = tempFolder();
    writeFileSync(join(folder, 'main.js'), configMap.data['main.js']);
    writeFileSync(join(folder, 'main.js.br'), Buffer.from(configMap.binaryData['main.js.br'], 'base64'));
    const server = new ApiServerDouble();
    const agent = await startAgent(await server.start(folder), ['requests'], join(folder, 'main.js'));
    try {
      await eventually(async () => expect(await agent.status('/readyz')).toBe(200));
    } finally {
      await agent.stop();
      server.stop();
    }
  }, 120_000);
});

test('a system priority class comes with GKE\'s quota', () => {
  const { one } = synth(chart => new PodRequestMetrics(chart, 'requests', { priorityClassName: 'system-cluster-critical' }),
    { cluster: { agentImage: 'registry.example.com/agents:1' } });
  expect(one('ResourceQuota').spec.scopeSelector.matchExpressions[0].values).toEqual(['system-cluster-critical']);
});
