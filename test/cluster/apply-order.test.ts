import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, YamlOutputType } from 'cdk8s';
import { api, createNode, deleteNodes, eventually, kubectl, kubernetesVersion, tryKubectl } from './support/cluster';
import { CollectorExporter, EfficiencyStack, PodRequestMetrics, RuleFormat, SizingMode, TargetCluster } from '../../src';
import { Version } from '../../src/kube/version';
import { AGENT_IMAGE } from '../support/every-construct';
import { tempFolder } from '../support/synth';

const resizesInPlace = Version.of(kubernetesVersion).atLeast('1.33');
const OUTPUTS: Array<[string, YamlOutputType]> = [
  ['one-file', YamlOutputType.FILE_PER_CHART],
  ['one-app', YamlOutputType.FILE_PER_APP],
];

/** An app in the worst order: an agent before the stack that makes its Namespace, and rights after their workloads. */
function synthesize(namespace: string, yamlOutputType: YamlOutputType) {
  const app = new App({ outdir: tempFolder(), yamlOutputType });
  const chart = new Chart(new TargetCluster(app, 'cluster', { kubernetesVersion, agentImage: AGENT_IMAGE }), 'chart', { namespace });
  new PodRequestMetrics(chart, 'early');
  const exporters = [CollectorExporter.otlpHttp({ endpoint: 'https://otlp.example.com' })];
  const rules = { format: RuleFormat.CONFIG_MAP };
  const stack = new EfficiencyStack(chart, 'energy', { createNamespace: true, kepler: {}, exporters, rules });
  if (Version.of(kubernetesVersion).atLeast('1.30')) stack.addProfileSwitcher();
  if (resizesInPlace) {
    stack.addRightSizer().manageSelected({ namespaces: [`${namespace}-shop`] }, { mode: SizingMode.RECOMMEND });
    new ApiObject(chart, 'shop', { apiVersion: 'v1', kind: 'Namespace', metadata: { name: `${namespace}-shop` } });
  }
  app.synth();
  return app.outdir;
}

beforeAll(() => createNode('apply-order', { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' }));
afterAll(deleteNodes);

/** Other files count the cluster's pods, and no kubelet would ever end these. */
async function uninstall(namespace: string, folder: string) {
  await kubectl(['delete', '--recursive', '--wait=false', '--ignore-not-found', '-f', folder]);
  await eventually(async () => {
    await api('DELETE', `/api/v1/namespaces/${namespace}/pods`, { gracePeriodSeconds: 0 });
    expect((await api('GET', `/api/v1/namespaces/${namespace}/pods`)).items).toEqual([]);
  });
}

test.concurrent.each(OUTPUTS)('%s: one apply fills a new namespace, and every pod is admitted at once', async (namespace, output) => {
  const folder = synthesize(namespace, output);
  const { ok, stdout, stderr } = await tryKubectl(['apply', '--recursive', '-o', 'name', '-f', folder]);
  expect([ok, stderr]).toEqual([true, '']);

  const created = stdout.trim().split('\n');
  const needed = /^(serviceaccount|(cluster)?role(binding)?|validatingadmissionpolicy(binding)?)[./]/;
  const late = created.filter((workload, index) => /^(daemonset|deployment)\./.test(workload)
    && created.slice(index).some(later => needed.test(later) && later.endsWith(workload.split('/')[1])));
  expect(late).toEqual([]);

  // Kepler's DaemonSet for other architectures has no node.
  const expected = created.filter(name => /^(daemonset|deployment)\./.test(name)).length - 1;
  await eventually(async () => expect((await api('GET', `/api/v1/namespaces/${namespace}/pods`)).items).toHaveLength(expected));
  expect((await api('GET', `/api/v1/namespaces/${namespace}/events?fieldSelector=reason=FailedCreate`)).items).toEqual([]);
  await uninstall(namespace, folder);
});

test('kubectl applies a file for each resource once the Namespaces are there', async () => {
  const folder = synthesize('many-files', YamlOutputType.FILE_PER_RESOURCE);
  const namespaces = readdirSync(folder).filter(file => file.startsWith('Namespace.'));
  await kubectl(['apply', ...namespaces.flatMap(file => ['-f', join(folder, file)])]);
  expect(await tryKubectl(['apply', '-f', folder])).toMatchObject({ ok: true, stderr: '' });
  await uninstall('many-files', folder);
});

test('kustomize, which Flux builds with, takes the files', async () => {
  const folder = synthesize('kustomized', YamlOutputType.FILE_PER_RESOURCE);
  const resources = readdirSync(folder);
  writeFileSync(join(folder, 'kustomization.yaml'), JSON.stringify({ resources }));
  expect((await kubectl(['kustomize', folder])).match(/^kind: /gm)).toHaveLength(resources.length);
});
