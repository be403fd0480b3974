import { ApiObject, App, Chart, Include, JsonPatch, Testing } from 'cdk8s';
import { Deployment, k8s } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { stringify } from 'yaml';
import { CollectorExporter, CollectorReceiver, OtelCollector, WorkloadSizes } from '../../src';
import { capturingWarnings, synth, tempFile } from '../support/synth';

const SMALL = { requests: { cpu: '120m', memory: '300Mi' } };
const sizes = (scope: Construct, workloadSizes: object) =>
  WorkloadSizes.fromFile(scope, 'sizes', tempFile(stringify({ workloadSizes }, { aliasDuplicateObjects: false }), 'sizes.yaml'));
const firstResources = (workload: any) => workload.spec.template.spec.containers[0].resources;

function body(name: string, namespace?: string) {
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'main', image: 'example.org/web:1' }] } };
  return { metadata: { name, namespace }, spec: { selector: { matchLabels: { app: name } }, template } };
}
const manifest = (name: string, namespace?: string) => ({ apiVersion: 'apps/v1', kind: 'Deployment', ...body(name, namespace) });

test.each<[string, (chart: Chart) => unknown]>([
  ['a generated class', chart => new k8s.KubeDeployment(chart, 'web', body('web'))],
  ['an Include', chart => new Include(chart, 'web', { url: tempFile(stringify(manifest('web'))) })],
  ['an object that a patch renames', chart =>
    new ApiObject(chart, 'web', manifest('old')).addJsonPatch(JsonPatch.replace('/metadata/name', 'web'))],
])('sizes %s that is added later', (_name, add) => {
  const { one, warnings } = synth(chart => [sizes(chart, { 'Deployment/test/web': { main: SMALL } }), add(chart)]);
  expect(firstResources(one('Deployment'))).toEqual(SMALL);
  expect(warnings).toEqual([]);
});

test('keeps what the file leaves out, and takes the first rendering of a chart', () => {
  const chart = new Chart(new App(), 'chart', { namespace: 'shop' });
  new Deployment(chart, 'web', { metadata: { name: 'web' }, containers: [{ image: 'example.org/web:1' }] });
  sizes(App.of(chart), { 'Deployment/shop/web': { main: { requests: { cpu: 0.5 } } } });
  expect(firstResources(Testing.synth(chart)[0]))
    .toEqual({ limits: { cpu: '1500m', memory: '2048Mi' }, requests: { cpu: 0.5, memory: '512Mi' } });
});

test('sizes a workload that is added between two syntheses, and none outside the scope', () => {
  const app = new App();
  const [inside, outside] = ['inside', 'outside'].map(id => new Chart(app, id, { namespace: 'shop' }));
  sizes(inside, { 'Deployment/shop/web': { main: SMALL } });
  new ApiObject(outside, 'web', manifest('web'));
  expect(capturingWarnings(() => app.synthYaml()).warnings).toEqual([expect.stringContaining('no workload below inside')]);
  new ApiObject(inside, 'web', manifest('web'));
  expect([inside, outside].map(chart => firstResources(chart.toJson()[0]))).toEqual([SMALL, undefined]);
});

test.each([true, false])('sizes a collector, with operator: %s', operator => {
  const { one, warnings } = synth(chart => {
    sizes(chart, { 'OpenTelemetryCollector/test/gateway': { 'otc-container': { requests: { cpu: '70m' } } } });
    const exporters = [CollectorExporter.otlpHttp({ endpoint: 'https://otlp.example.com' })];
    new OtelCollector(chart, 'gateway', { operator, pipelines: { traces: { receivers: [CollectorReceiver.otlp()], exporters } } });
  });
  expect((operator ? one('OpenTelemetryCollector').spec.resources : firstResources(one('Deployment'))).requests.cpu).toBe('70m');
  expect(warnings).toEqual([]);
});

test.each([
  ['the one entry of its name', ['shop'], SMALL, 0],
  ['neither of two', ['shop', 'staging'], undefined, 2],
])('gives a workload without a namespace %s', (_name, namespaces, expected, unmatched) => {
  const entries = Object.fromEntries(namespaces.map(namespace => [`Deployment/${namespace}/web`, { main: SMALL }]));
  const { one, warnings } = synth(chart => [sizes(chart, entries), new ApiObject(chart, 'web', manifest('web'))], { chart: {} });
  expect(firstResources(one('Deployment'))).toEqual(expected);
  expect(warnings).toHaveLength(unmatched);
});

describe('an entry that matches nothing', () => {
  const build = (chart: Chart) => {
    sizes(chart, { 'Deployment/test/web': { mian: SMALL }, 'Deployment/test/carts': { main: SMALL } });
    for (const name of ['web', 'cart']) new ApiObject(chart, name, manifest(name));
  };

  test('is a warning with its line', () => {
    expect(synth(build).warnings).toEqual([
      expect.stringMatching(/^warning rightsize-unmatched-size .*"mian" at .*sizes.yaml:3, which is no container .*rename it to "main"/s),
      expect.stringMatching(/sizes.yaml:7, which is no workload below chart\n.*rename it to "Deployment\/test\/cart"/),
    ]);
  });

  test('fails with failOnWarnings', () => {
    expect(() => synth(build, { cluster: { failOnWarnings: true } })).toThrow('found 2 problems');
  });
});

test('the checks see the new sizes', () => {
  expect(() => synth(chart => {
    sizes(chart, { 'Deployment/test/web': { main: { requests: { memory: '3Gi' } } } });
    new Deployment(chart, 'web', { metadata: { name: 'web' }, containers: [{ image: 'example.org/web:1' }] });
  })).toThrow(/requests\.memory.*3Gi/);
});

test.each([
  ['workloadSizes:\n  a:\n    b:\n      requests: {cpu: 1 core}\n', /:4: workloadSizes.a.b.requests.cpu is "1 core", which is not a/],
  ['workloadSizes:\n  a:\n    b:\n      request: {}\n', /:4: .*did you mean "requests"/],
  ['workloadSizes: {}\n---\nworkloadSizes: {}\n', /:3: has a second document/],
])('refuses %j', (text, error) => {
  expect(() => WorkloadSizes.fromFile(new App(), 'sizes', tempFile(text))).toThrow(error);
});
