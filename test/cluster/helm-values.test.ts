import { join } from 'node:path';
import { expectStableApply, remove } from './support/apply';
import { api, canI, ensureNamespace, eventually, kubectl, kubernetesVersion } from './support/cluster';
import { OtelCollector } from '../../src/otel';
import { synth } from '../support/synth';

const GATEWAY = join(__dirname, '../otel/files/gateway-values.yaml');
const GUIDE = join(__dirname, '../docs/files/otel-values.yaml');

const applied: string[] = [];
afterAll(() => remove(applied.join('---\n')));

function manifests(file: string, namespace: string) {
  const { yaml } = synth(chart => OtelCollector.fromHelmValues(chart, 'gateway', file, { releaseName: 'otel' }), { chart: { namespace } });
  applied.push(yaml);
  return yaml;
}

// Its preStop hook sleeps, which 1.29 does not know.
(kubernetesVersion === '1.29' ? test.skip : test)('a gateway\'s values apply as they are, and its pods are made', async () => {
  await expectStableApply(manifests(GATEWAY, 'helm-gateway'));
  await eventually(async () => expect((await api('GET', '/api/v1/namespaces/helm-gateway/pods')).items).not.toEqual([]));
  expect(await canI('helm-gateway', 'otel-gateway', 'watch', 'pods', '--all-namespaces')).toBe(true);
  expect(await canI('helm-gateway', 'otel-gateway', 'list', 'secrets')).toBe(false);
});

test('the guide\'s steps keep a release\'s Service, which leads to the old pods and ours, and then to ours alone', async () => {
  const namespace = 'helm-takeover';
  const name = 'otel-opentelemetry-collector';
  const labels = {
    'app.kubernetes.io/name': 'opentelemetry-collector',
    'app.kubernetes.io/instance': 'otel',
    'component': 'standalone-collector',
  };
  const services = `/api/v1/namespaces/${namespace}/services`;
  await ensureNamespace(namespace);
  // A test double of what the chart installs.
  const before = await api('POST', services, { metadata: { name }, spec: { selector: labels, ports: [{ name: 'otlp', port: 4317 }] } });
  const template = { metadata: { labels }, spec: { containers: [{ name: 'old', image: 'old:1' }] } };
  await api('POST', `/apis/apps/v1/namespaces/${namespace}/deployments`, {
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template },
  });

  await kubectl(['apply', '--filename', '-'], manifests(GUIDE, namespace));
  const after = await api('GET', `${services}/${name}`);
  expect([after.metadata.uid, after.spec.clusterIP, after.spec.selector]).toEqual([before.metadata.uid, before.spec.clusterIP, labels]);

  const selector = Object.entries(labels).map(pair => pair.join('=')).join();
  const selected = async () => (await api('GET', `/api/v1/namespaces/${namespace}/pods?labelSelector=${selector}`)).items
    .filter(({ metadata }: any) => !metadata.deletionTimestamp).map(({ spec }: any) => spec.containers[0].name).sort();
  await eventually(async () => expect(await selected()).toEqual(['old', 'opentelemetry-collector', 'opentelemetry-collector']));
  await kubectl(['delete', 'deployment,hpa,pdb,configmap', name, '--namespace', namespace, '--ignore-not-found']);
  await eventually(async () => expect(await selected()).toEqual(['opentelemetry-collector', 'opentelemetry-collector']));
});
