import { App, Chart, JsonPatch } from 'cdk8s';
import { stringify } from 'yaml';
import { ContainerImages, Kepler, OtelCollector, TargetCluster } from '../../src';
import { STOCK_IMAGES, stockReference } from '../../src/cluster/images';
import { AGENT_IMAGE, everyConstruct } from '../support/every-construct';
import { synth, tempFile } from '../support/synth';

const MIRROR = 'mirror.example.com:5000/cache';
const USERS_IMAGE = 'example.org/benchmark:1';

/** Read from the text, so that it also finds an image in a field that the library does not know. */
const imagesIn = (yaml: string) => [...new Set(Array.from(yaml.matchAll(/^[ -]+image: (.+)$/gm), ([, image]) => image))].sort();
const plainKepler = (scope: Chart, props = {}) => new Kepler(scope, 'kepler', { estimator: { enabled: false }, ...props });

describe.each([
  [{ agentImage: AGENT_IMAGE }, AGENT_IMAGE],
  [{ agentsFromConfigMap: true }, stockReference(STOCK_IMAGES.node)],
])('every construct, with %j', (agents, agentImage) => {
  const { keplerCollector, keplerModelServer, keplerPowerMonitor, otelContrib, otelTargetAllocator } = STOCK_IMAGES;
  const stock = [keplerCollector, keplerModelServer, keplerPowerMonitor, otelContrib, otelTargetAllocator];
  const sources = [agentImage, ...stock.map(image => stockReference(image))].sort();

  test('pulls only from the mirror, and lists what to copy there', () => {
    const { yaml, construct, one } = synth(everyConstruct, { cluster: { ...agents, registryMirror: MIRROR } });
    const expected = sources.map(source => ({ source, mirrored: source.replace(/^[^/]+/, MIRROR) }));
    expect(ContainerImages.of(construct.node.root)).toEqual(expected);
    expect(imagesIn(yaml)).toEqual([USERS_IMAGE, ...expected.map(({ mirrored }) => mirrored)].sort());
    // Where these are unset, the operator chooses.
    const inMirror = expect.stringContaining(MIRROR);
    expect(one('OpenTelemetryCollector').spec).toMatchObject({ image: inMirror, targetAllocator: { image: inMirror } });
  });
});

test('without a mirror, the list holds what the manifests name', () => {
  const { yaml, construct } = synth(chart => new Kepler(chart, 'kepler', { modelServer: {} }));
  expect(ContainerImages.of(construct)).toStrictEqual(imagesIn(yaml).map(source => ({ source })));
});

test('the images of a file are mirrored, those that it leaves to the operator too', () => {
  const container = (image: string) => ({ name: image.split(':')[0], image });
  const config = {
    receivers: { prometheus: { config: { scrape_configs: [{ job_name: 'app', static_configs: [{ targets: ['app:8080'] }] }] } } },
    exporters: { debug: {} },
    service: { pipelines: { metrics: { receivers: ['prometheus'], exporters: ['debug'] } } },
  };
  const spec = {
    mode: 'statefulset',
    config,
    targetAllocator: { enabled: true },
    initContainers: [container('first:1')],
    additionalContainers: [container('beside:1')],
  };
  const jobTemplate = { spec: { template: { spec: { restartPolicy: 'Never', containers: [container('busybox:1')] } } } };
  const file = tempFile([
    { apiVersion: 'opentelemetry.io/v1beta1', kind: 'OpenTelemetryCollector', metadata: { name: 'imported' }, spec },
    { apiVersion: 'batch/v1', kind: 'CronJob', metadata: { name: 'tidy' }, spec: { schedule: '@daily', jobTemplate } },
  ].map(object => stringify(object)).join('---\n'));

  const { yaml, construct } = synth(chart => OtelCollector.fromFile(chart, 'imported', file), { cluster: { registryMirror: MIRROR } });

  const images = ContainerImages.of(construct);
  expect(images.map(({ source }) => source)).toEqual([
    'beside:1', 'busybox:1', 'first:1', stockReference(STOCK_IMAGES.otelContrib), stockReference(STOCK_IMAGES.otelTargetAllocator),
  ]);
  expect(imagesIn(yaml)).toEqual(images.map(({ mirrored }) => mirrored).sort());
});

test('one patch is mirrored for each cluster of a fleet', () => {
  const app = new App();
  const digest = `@sha256:${'a'.repeat(64)}`;
  const patch = JsonPatch.add('/spec/template/spec/containers/-', { name: 'proxy', image: `quay.io/acme/proxy${digest}` });
  for (const [id, registryMirror] of [['east', 'east.example.com/a'], ['east-too', 'east.example.com/a'], ['west', 'west.example.com']]) {
    plainKepler(new Chart(new TargetCluster(app, id, { registryMirror }), 'chart')).nodeGroups[0].daemonSet.addJsonPatch(patch);
  }
  expect(ContainerImages.of(app).filter(({ source }) => source.includes('proxy'))).toEqual([
    { source: `quay.io/acme/proxy${digest}`, mirrored: `east.example.com/a/acme/proxy${digest}` },
    { source: `quay.io/acme/proxy${digest}`, mirrored: `west.example.com/acme/proxy${digest}` },
  ]);
});

test('an image that is already in the mirror needs no copy', () => {
  const image = `${MIRROR}/own/kepler:release-0.8.0`;
  const { construct } = synth(chart => plainKepler(chart, { collector: { image } }), { cluster: { registryMirror: MIRROR } });
  expect(ContainerImages.of(construct)).toStrictEqual([{ source: image }]);
});

test('an image that is mounted as a volume is mirrored and listed', () => {
  const source = 'quay.io/acme/models:1';
  const { yaml, construct } = synth(chart => {
    const kepler = plainKepler(chart);
    const volume = { name: 'models', image: { reference: source } };
    kepler.nodeGroups[0].daemonSet.addJsonPatch(JsonPatch.add('/spec/template/spec/volumes/-', volume));
    return kepler;
  }, { cluster: { registryMirror: MIRROR } });
  expect(yaml).toContain(`reference: ${MIRROR}/acme/models:1`);
  expect(ContainerImages.of(construct)).toContainEqual({ source, mirrored: `${MIRROR}/acme/models:1` });
});
