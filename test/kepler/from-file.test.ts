import { readFileSync } from 'node:fs';
import { App, Chart } from 'cdk8s';
import { parse } from 'yaml';
import { CAMEL_FILE, containerOf, ignoredIn, KEBAB_FILE, kepler, podOf, synth } from './support';
import { InputError } from '../../src/document/error';
import { Kepler, KeplerProps, ModelCatalog } from '../../src/kepler';
import { tempFile } from '../support/synth';

const fromPath = (path: string, options?: KeplerProps) => synth(chart => Kepler.fromFile(chart, 'kepler', path, options));
const fromText = (text: string, options?: KeplerProps) => fromPath(tempFile(text), options);
const kebab = readFileSync(KEBAB_FILE, 'utf8');
const camel = readFileSync(CAMEL_FILE, 'utf8');

test('the kebab-case file gives each pool its model', () => {
  const { construct, one, warnings } = fromPath(KEBAB_FILE);
  expect(construct.nodeGroups.map(({ name, model }) => [name, model?.name])).toEqual([
    ['plain', undefined],
    ['general-5d42100b', 'XgboostFitTrainer_0'],
    ['batch-523070f4', 'GradientBoostingRegressorTrainer_0'],
    ['edge-fcd58283', 'SGDRegressorTrainer_0'],
  ]);
  expect(containerOf(one('DaemonSet', 'kepler'), 'collector').args).toContain('-expose-hardware-counter-metrics=false');
  expect(podOf(one('Deployment')).containers).toHaveLength(1);
  expect(warnings).toEqual([
    expect.stringMatching(/collector\.ratio-metrics\.core \(.*kebab-case\.yaml:11\).*0\.7\.10/),
    expect.stringMatching(/model-server\.query-step \(.*:37\), because only the online trainer/),
    expect.stringMatching(/model-server\.sampling-interval/),
  ]);
});

test('the camel-case file gives its name, namespace and settings', () => {
  const { construct, one, warnings } = fromPath(CAMEL_FILE);
  expect(construct.nodeGroups.map(({ daemonSet }) => daemonSet.name)).toEqual(['energy', 'energy-batch-general-a627cdf8']);
  expect(one('ConfigMap', 'energy')).toMatchObject({ metadata: { namespace: 'kepler' }, data: { ENABLE_EBPF_CGROUPID: 'false' } });
  expect(one('ConfigMap', 'energy-model-server').data.INITIAL_PIPELINE_URL).toMatch(/^[^,]+\/ec2-0\.7\.11\.zip$/);
  expect(podOf(one('Deployment')).volumes).toContainEqual({
    name: 'models', hostPath: { path: '/var/lib/kepler/models', type: 'DirectoryOrCreate' },
  });
  expect(warnings).toEqual([]);
});

test.each([
  ['a BOM and CRLF', `\uFEFF${camel.replaceAll('\n', '\r\n')}`],
  ['JSON', JSON.stringify(parse(camel))],
  ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [parse(camel)] })],
  ['empty documents', `---\n# nothing\n---\n${camel}---\n`],
  ['other words for on and off', camel.replace('disable', 'Off').replace('true', '&yes "on"').replace('true', '*yes')],
  ['the other spelling', camel.replace('collectorSpec', 'collector').replace('modelStorage', 'models-storage')],
  ['one pipeline without a list', camel.replace('[ec2-0.7.11]', 'ec2-0.7.11')],
  ['the default path', camel.replace('/var/lib/kepler/models', '')],
  ['what a cluster adds', `${camel.replace('metadata:', 'metadata:\n  uid: a\n  finalizers: [x]')}status: {ready: true}\n`],
])('gives the same with %s', (_name, text) => {
  expect(fromText(text).yaml).toBe(fromPath(CAMEL_FILE).yaml);
});

test.each([
  'kind: Kepler',
  'collector:\nestimator:\nmodel-server:',
  'collector: {image: "", sources: {bpf: ~, kubelet: ""}, ratio-metrics: ""}\nestimator: {enable: , strategy: []}',
  'estimator: {strategy: [{node-selector: , type: string, key: , value: }, {type: list, values: [], exclude: }]}',
  'model-server: {install: no, query-step: 3, enable-pipelines: [~], models-storage: {type: , hostPath: }}',
])('empty values mean the defaults in %j', text => {
  expect(fromText(text)).toMatchObject({ yaml: kepler().yaml, warnings: [] });
});

test('reads the Go types\' list of node selectors, and label values as written', () => {
  const entry = '{selector: {v: 1.10, s: on}, type: numerical, minValue: 35}';
  const { construct, yaml } = fromText(`estimatorSpec: {strategy: {nodeSelectors: [${entry}]}}`);
  expect(construct.nodeGroups[1].model?.name).toBe('XgboostFitTrainer_0');
  expect(yaml).toMatch(/- "on"[^]*- "1\.10"/);
});

test('options add to the file, and win over it', () => {
  const { one, construct, warnings } = fromPath(KEBAB_FILE, {
    metadata: { name: 'power', labels: { team: 'a' } },
    collector: { priorityClassName: 'high', sources: { bpf: false } },
    estimator: { catalog: ModelCatalog.builtIn('https://mirror.example.com/m') },
    modelServer: { onlineTrainer: { prometheusUrl: 'http://prometheus:9090' } },
  });
  expect(podOf(one('DaemonSet', 'power')).priorityClassName).toBe('high');
  expect(one('ConfigMap', 'power')).toMatchObject({ metadata: { labels: { team: 'a' } }, data: { EXPOSE_BPF_METRICS: 'false' } });
  expect(containerOf(one('DaemonSet', 'power'), 'collector').args).toContain('-expose-hardware-counter-metrics=false');
  expect(construct.nodeGroups[1].model?.url).toBe('https://mirror.example.com/m/rapl-sysfs/AbsPower/BPFOnly/XgboostFitTrainer_0.zip');
  expect(one('ConfigMap', 'power-model-server').data).toMatchObject({ PROM_QUERY_STEP: '3', SAMPLING_INTERVAL: '600' });
  expect(ignoredIn(warnings)).toHaveLength(1);
});

test('options give the release of a custom tag, and are blamed for their own faults', () => {
  const text = 'collector: {image: registry.example.com/kepler:patched}';
  expect(fromText(text, { collector: { version: '0.9.0' } }).construct.version).toBe('0.9.0');
  expect(() => fromText(text, { collector: { version: '1' } })).toThrow(/^chart\/kepler: collector\.version is "1"/);
});

test('warns of a model server that is set up but not installed', () => {
  expect(fromText('model-server: {enable-pipelines: ["*"]}').warnings).toEqual([expect.stringContaining('not installed by default')]);
});

test.each([
  ['', /input\.yaml: is empty/],
  ['just text', /:1: is "just text", but must be a map/],
  [kebab.replace('ratio-metrics', 'ratio-metrix'), /:9: collector\.ratio-metrix is not a known field; did you mean "ratio-metrics"\?/],
  [camel.replace('modelStorage', 'modelStorge'), /:19: spec\.modelServer\.modelStorge .*"modelStorage"\?/],
  [kebab.replace('bpf: enable', 'bpf: enbale'), /:6: collector\.sources\.bpf is "enbale".*"enable"\?/],
  [kebab.replace('cpu_cycles', 'cpu_cylces'), /:11: collector\.ratio-metrics\.core is "cpu_cylces".*"cpu_cycles"\?/],
  [kebab.replace('release-0.8.0', 'latest'), /:3: collector\.image .*does not tell its release/],
  [kebab.replace('release-0.8.0', 'v0.11.4'), /:3: collector\.image .*KeplerPowerMonitor/],
  [kebab.replace('eval-key: mae', 'eval-key: mse'), /:21: estimator\.strategy\[0\]\.eval-key is "mse".*its columns are/],
  [kebab.replace('max-value: 50', 'max-value: 35.1'), /:18: estimator\.strategy\[0\] leaves no model.*XgboostFitTrainer_0/],
  [kebab.replace('max-value: 50', 'max-value: fifty'), /:22: estimator\.strategy\[0\]\.max-value is "fifty"/],
  [kebab.replace('type: numerical', 'type: numeric'), /:20: .*type is "numeric".*"numerical"\?/],
  [kebab.replace('type: numerical', 'type:'), /:21: .*eval-key needs a type/],
  [kebab.replace('type: list', 'type: string'), /:28: .*values has no meaning for the type string/],
  [kebab.replace('pool: edge', 'pool:'), /:31: .*node-selector\.pool has no value/],
  [kebab.replace('query-step: 3', 'query-step: 3s'), /:37: model-server\.query-step is "3s"/],
  [kebab.replace('"*"', 'ec3'), /:40: model-server\.enable-pipelines\[0\] is "ec3"/],
  [kebab.replace('type: local', 'type: ephemeral'), /:43: .*hostPath has no meaning for the type ephemeral/],
  [camel.replace('operator: In', 'operator: in'), /:15: spec.*strategy\[0\]\.matchExpressions\[0\]\.operator is "in".*"In"\?/],
  [camel.replace('name: energy', 'name: Energy'), /:5: metadata\.name is "Energy"/],
  [camel.replace('metadata:', 'metadata:\n  annotations: {owner: Jos\uFFFD}'), /:5: metadata\.annotations\.owner .*as UTF-8/],
  [camel.replace('kind: Kepler', 'kind: Keppler'), /:3: kind is "Keppler".*"Kepler"\?/],
  [camel.replace('v1alpha1', 'v1'), /:2: apiVersion is/],
  [`${camel}collector: {image: a}\n`, /:22: collector stands beside spec/],
  [`${kebab}modelServer: {}\n`, /:44: modelServer is another spelling of model-server/],
  [`${camel}---\n${camel}`, /:24: starts a second document/],
  [`${camel}---\napiVersion: v1\nkind: Namespace\n`, /:24: kind is "Namespace", but only a Kepler/],
])('refuses bad file %# with one error, and adds nothing', (text, message) => {
  const chart = new Chart(new App(), 'chart');
  const read = () => Kepler.fromFile(chart, 'kepler', tempFile(text));
  expect(read).toThrow(InputError);
  expect(read).toThrow(message);
  expect(chart.node.children).toEqual([]);
});

test.each<KeplerProps>([
  { metadata: { name: 'Not_a_name' } },
  { collector: { podLabels: { 'app.kubernetes.io/name': 'other' } } },
  { modelServer: { tolerations: [{}] } },
])('refuses the wrong options %j', options => {
  const chart = new Chart(new App(), 'test', { namespace: 'test' });
  expect(() => Kepler.fromFile(chart, 'kepler', CAMEL_FILE, options)).toThrow(InputError);
});
