import { Testing } from 'cdk8s';
import { stringify } from 'yaml';
import { IMAGES, rawConfig, rightsOf } from './support';
import { CollectorDistribution, CollectorPreset, OtelCollector, OtelCollectorFileOptions } from '../../src/otel';
import { synth, SynthOptions, tempFile } from '../support/synth';

const PINNED = `${IMAGES}/opentelemetry-collector-contrib:0.158.0`;
const CONFIG = { ...rawConfig(), receivers: { otlp: { protocols: { grpc: {}, http: {} } } }, exporters: { debug: {} } };
const resources = { requests: { cpu: '100m', memory: '256Mi' } };

const resource = (spec: object = {}, metadata: object = {}) => ({
  apiVersion: 'opentelemetry.io/v1beta1',
  kind: 'OpenTelemetryCollector',
  metadata: { name: 'otel', ...metadata },
  spec: { config: rawConfig(), ...spec },
});
const oldResource = (spec: object = {}) => ({
  ...resource({ config: stringify(rawConfig()), ...spec }),
  apiVersion: 'opentelemetry.io/v1alpha1',
});
const autoscaler = (apiVersion: string, spec: object, metadata: object = {}) => ({
  apiVersion,
  kind: 'HorizontalPodAutoscaler',
  metadata: { name: 'otel', ...metadata },
  spec: {
    scaleTargetRef: { apiVersion: 'opentelemetry.io/v1alpha1', kind: 'OpenTelemetryCollector', name: 'otel' },
    maxReplicas: 5,
    ...spec,
  },
});

const textOf = (content: string | object[]) =>
  typeof content === 'string' ? content : content.map(each => stringify(each, { version: '1.1' })).join('---\n');

function read(content: string | object[], options?: OtelCollectorFileOptions, synthOptions: SynthOptions = { chart: {} }) {
  return synth(chart => OtelCollector.fromFile(chart, 'MyCollector', tempFile(textOf(content)), options), synthOptions);
}

test('a bare config gets a resource and an image, and nothing else', () => {
  const { objects, construct } = read([rawConfig()]);
  expect(objects).toEqual([resource({ config: CONFIG, image: PINNED }, { name: 'my-collector' })]);
  expect(construct.otlpGrpcEndpoint).toBe('my-collector-collector:4317');
  expect(read([rawConfig()], { name: 'edge', distribution: CollectorDistribution.K8S }, {}).objects).toMatchObject([
    { metadata: { name: 'edge', namespace: 'test' }, spec: { image: `${IMAGES}/opentelemetry-collector-k8s:0.158.0` } },
  ]);
});

test('"on" is text in a bare config and in v1alpha1, and true in a manifest', () => {
  const config = `receivers: {nop: }
exporters: {file: {path: /dev/stdout, append: on}}
service: {pipelines: {logs: {receivers: [nop], exporters: [file]}}}
`;
  const append = (content: string | object[]) => read(content).objects[0].spec.config.exporters.file.append;
  expect(append(config)).toBe('on');
  expect(append([oldResource({ config })])).toBe('on');
  expect(append(`${stringify({ ...resource(), spec: undefined })}spec:\n  config:\n${config.replace(/^(?=.)/gm, '    ')}`)).toBe(true);
});

test('every way of saving a file gives the same result', () => {
  const objects = [resource({ resources }), autoscaler('autoscaling/v2', {})];
  const clean = textOf(objects);
  const variants = [
    `\uFEFF# a comment\n---\n---\n${clean}---\n`.replaceAll('\n', '\r\n'),
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }, null, '\t'),
    clean.replace('grpc: null', 'grpc: &empty').replace('http: null', 'http: *empty'),
  ];
  for (const variant of variants) expect(read(variant).yaml).toBe(read(clean).yaml);
});

test('an export loses what the cluster added, and its replicas under an HPA', () => {
  const exported = { namespace: 'obs', uid: '1', resourceVersion: '2', generation: 3, creationTimestamp: '2026-01-01T00:00:00Z' };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{}', 'note': 'kept' };
  const finalizers = ['opentelemetrycollector.opentelemetry.io/finalizer'];
  const { one, construct } = read([
    { ...resource({ replicas: 4, resources, image: PINNED }, { ...exported, annotations, finalizers }), status: { version: '1' } },
    { ...autoscaler('autoscaling/v2beta2', {}, exported), status: { desiredReplicas: 4 } },
  ], {}, {});
  expect(one('OpenTelemetryCollector')).toEqual(
    resource({ config: CONFIG, resources, image: PINNED }, { namespace: 'obs', annotations: { note: 'kept' } }),
  );
  expect(one('HorizontalPodAutoscaler')).toEqual(
    autoscaler('autoscaling/v2', { scaleTargetRef: construct.scaleTarget }, { namespace: 'obs' }),
  );
  expect(construct.scaleTarget.apiVersion).toBe('opentelemetry.io/v1beta1');
  expect(construct.autoscaler!.kind).toBe('HorizontalPodAutoscaler');
  expect(construct.otlpHttpEndpoint).toBe('http://otel-collector.obs.svc:4318');
});

test('spec.autoscaler stays, without the HPA that the operator made of it', () => {
  const spec = { replicas: 2, resources, autoscaler: { minReplicas: 2, maxReplicas: 5, targetCPUUtilization: 70 } };
  expect(read([resource(spec)]).objects[0].spec).toMatchObject(spec);
  const ownerReferences = [
    { apiVersion: 'opentelemetry.io/v1beta1', kind: 'OpenTelemetryCollector', name: 'otel', uid: '1', controller: true },
  ];
  const { objects } = read([resource(spec), autoscaler('autoscaling/v2', {}, { name: 'otel-collector', uid: '2', ownerReferences })]);
  expect(objects).toEqual([resource({ ...spec, replicas: undefined, config: CONFIG, image: PINNED })]);
});

test('an export loses what the operator made of its collector, and keeps what others own', () => {
  const owned = (kind: string, uid: string, owner: string) => ({
    apiVersion: ['Deployment', 'ReplicaSet'].includes(kind) ? 'apps/v1' : 'v1',
    kind,
    metadata: { name: uid, uid, ownerReferences: [{ apiVersion: 'v1', kind: 'Any', name: owner, uid: owner, controller: true }] },
  });
  const { objects } = read([
    owned('Pod', 'pod', 'set'),
    owned('ReplicaSet', 'set', 'workload'),
    owned('Deployment', 'workload', 'collector'),
    owned('Service', 'service', 'collector'),
    owned('ConfigMap', 'theirs', 'another'),
    resource({}, { uid: 'collector' }),
  ]);
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(['theirs', 'otel']);
});

test('a null in an object of an unknown kind stays', () => {
  const spec = { values: { receivers: { 'jaeger/old': null }, list: [null, { a: null }] } };
  const release = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { name: 'other' }, spec };
  expect(read([resource(), release]).one('HelmRelease')).toEqual(release);
});

test('the release that a file states goes with its image', () => {
  const annotations = { 'cdk8s-efficiency/image-version': '0.120.0' };
  const file = [resource({ image: 'example.com/collector:stable' }, { annotations })];
  expect(read(file).objects[0].metadata.annotations).toEqual(annotations);
  expect(read(file, { image: PINNED }).objects[0].metadata.annotations).toBeUndefined();
});

test('a version may not contradict an official tag', () => {
  const withImage = (image: string) => read([resource({ image })], { version: '0.150.0' }).objects[0].metadata.annotations;
  expect(() => withImage('otel/opentelemetry-collector:0.120.0')).toThrow(/version is "0.150.0", but the image .* is release 0.120.0/);
  expect(withImage('otel/opentelemetry-collector:0.150.0')).toBeUndefined();
  expect(withImage('example.com/collector:1.2.3')).toEqual({ 'cdk8s-efficiency/image-version': '0.150.0' });
});

test('v1alpha1\'s fields move to where v1beta1 has them', () => {
  const specOf = (spec: object) => read([oldResource(spec)]).one('OpenTelemetryCollector').spec;
  expect(specOf({ resources, minReplicas: 2, maxReplicas: 4, autoscaler: { maxReplicas: 6, targetCPUUtilization: 60 } }))
    .toEqual({ config: CONFIG, image: PINNED, resources, autoscaler: { minReplicas: 2, maxReplicas: 6, targetCPUUtilization: 60 } });
  expect(specOf({
    mode: 'daemonset',
    updateStrategy: { type: 'OnDelete' },
    observability: { metrics: { DisablePrometheusAnnotations: true } },
    targetAllocator: { prometheusCR: { enabled: true, podMonitorSelector: { team: 'a' } } },
  })).toEqual({
    config: CONFIG,
    image: PINNED,
    mode: 'daemonset',
    daemonSetUpdateStrategy: { type: 'OnDelete' },
    observability: { metrics: { disablePrometheusAnnotations: true } },
    targetAllocator: { prometheusCR: { enabled: true, podMonitorSelector: { matchLabels: { team: 'a' } }, serviceMonitorSelector: {} } },
  });
});

describe('an old HPA', () => {
  const ingress = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', name: 'main' };
  const selector = { matchLabels: { queue: 'a' } };
  const old = [
    { type: 'Resource', resource: { name: 'memory', targetAverageValue: '200Mi' } },
    { type: 'ContainerResource', containerResource: { name: 'cpu', container: 'otc-container', targetAverageUtilization: 60 } },
    { type: 'Pods', pods: { metricName: 'a', selector, targetAverageValue: 5 } },
    { type: 'Object', object: { target: ingress, metricName: 'b', targetValue: '0', averageValue: '6' } },
    { type: 'External', external: { metricName: 'c', metricSelector: selector, targetValue: '7' } },
  ];
  const current = [
    { type: 'Resource', resource: { name: 'memory', target: { type: 'AverageValue', averageValue: '200Mi' } } },
    {
      type: 'ContainerResource',
      containerResource: { name: 'cpu', container: 'otc-container', target: { type: 'Utilization', averageUtilization: 60 } },
    },
    { type: 'Pods', pods: { metric: { name: 'a', selector }, target: { type: 'AverageValue', averageValue: 5 } } },
    { type: 'Object', object: { describedObject: ingress, metric: { name: 'b' }, target: { type: 'AverageValue', averageValue: '6' } } },
    { type: 'External', external: { metric: { name: 'c', selector }, target: { type: 'Value', value: '7' } } },
  ];
  const converted = (object: object) => read([resource({ resources }), object]).one('HorizontalPodAutoscaler');

  test('in v2beta1 has its metrics reshaped', () => {
    expect(converted(autoscaler('autoscaling/v2beta1', { metrics: old })).spec.metrics).toEqual(current);
  });

  test('in v1 gets what its annotations carry', () => {
    const behavior = {
      ScaleUp: { StabilizationWindowSeconds: null, Policies: [{ Type: 'Pods', Value: 2, PeriodSeconds: 60 }] },
      ScaleDown: null,
    };
    const annotations = {
      'autoscaling.alpha.kubernetes.io/metrics': JSON.stringify(old),
      'autoscaling.alpha.kubernetes.io/behavior': JSON.stringify(behavior),
      'autoscaling.alpha.kubernetes.io/conditions': '[]',
    };
    const { apiVersion, metadata, spec } = converted(autoscaler('autoscaling/v1', { targetCPUUtilizationPercentage: 70 }, { annotations }));
    expect([apiVersion, metadata]).toEqual(['autoscaling/v2', { name: 'otel' }]);
    expect(spec.metrics).toEqual([
      ...current,
      { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } } },
    ]);
    expect(spec.behavior).toEqual({ scaleUp: { policies: [{ type: 'Pods', value: 2, periodSeconds: 60 }] } });
  });
});

test('name picks a collector, and everything else passes through', () => {
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'otel' }, data: { a: 'on' } };
  const objects = [
    configMap,
    oldResource(),
    resource({}, { name: 'edge', namespace: 'a' }),
    resource({}, { name: 'edge', namespace: 'b' }),
  ];
  const { construct, one, all } = read(objects, { name: 'b/edge' });
  expect([construct.name, construct.namespace]).toEqual(['edge', 'b']);
  expect(construct.otherObjects.map(({ kind, name }) => `${kind}/${name}`)).toEqual([
    'ConfigMap/otel',
    'OpenTelemetryCollector/otel',
    'OpenTelemetryCollector/edge',
  ]);
  expect(one('ConfigMap')).toEqual(configMap);
  expect(all('OpenTelemetryCollector').map(({ spec }) => spec)).toEqual(Array(3).fill({ config: CONFIG, image: PINNED }));
  expect(() => read(objects, { name: 'edge' })).toThrow('set the option name to "a/edge" or "b/edge"');
  expect(() => read(objects, { name: 'egde' })).toThrow('holds no collector named "egde"; did you mean "edge"?');
});

test('images come from the cluster\'s mirror', () => {
  const spec = { image: 'otel/opentelemetry-collector-contrib:0.150.0', initContainers: [{ name: 'wait', image: 'busybox:1.36' }] };
  expect(read([resource(spec)], {}, { cluster: { registryMirror: 'm.example.com' } }).objects[0].spec).toMatchObject({
    image: 'm.example.com/otel/opentelemetry-collector-contrib:0.150.0',
    initContainers: [{ name: 'wait', image: 'm.example.com/library/busybox:1.36' }],
  });
});

test('what code adds to a file brings its rights, for the account that the file uses', () => {
  const file = tempFile(textOf([resource({ serviceAccount: 'theirs' })]));
  const add = (options: SynthOptions) =>
    synth(chart => OtelCollector.fromFile(chart, 'c', file).addPreset(CollectorPreset.kubernetesAttributes()), options);
  expect(rightsOf(add({}).objects, 'theirs')).toContain('get,list,watch pods');
  expect(() => add({ chart: {} })).toThrow('has no namespace, but one is needed');
});

describe('a config that needs rights', () => {
  const config = {
    ...rawConfig(),
    processors: { 'k8s_attributes/own': {} },
    service: { pipelines: { traces: { receivers: ['otlp'], processors: ['k8s_attributes/own'], exporters: ['debug'] } } },
  };

  test('gets them when it is bare', () => {
    const { objects, warnings } = read([config], {}, {});
    expect(rightsOf(objects, 'my-collector-collector')).toContain('get,list,watch pods');
    expect(warnings).toEqual([]);
  });

  test('gets none in a resource, or without a namespace', () => {
    expect(read([resource({ config })], {}, {}).objects).toHaveLength(1);
    expect(read([config]).objects).toHaveLength(1);
  });

  test('does not keep them from what code adds', () => {
    const file = tempFile(textOf([resource({ config })]));
    const { objects } = synth(chart => OtelCollector.fromFile(chart, 'c', file).addPreset(CollectorPreset.kubernetesAttributes()));
    expect(rightsOf(objects, 'otel-collector')).toContain('get,list,watch pods');
  });
});

test.each<[string, string | object[], RegExp]>([
  [
    'a character that cannot be written, in a config',
    'receivers: {}\nexporters: {file: {path: "a\\u2028"}}\nservice: {pipelines: {}}\n',
    /input.yaml:2: exporters.file.path .*U\+2028/,
  ],
  [
    'a character that cannot be written, in an object',
    textOf([resource({}, { annotations: { a: 'HERE' } })]).replace('HERE', '"\\u0085"'),
    /input.yaml:6: metadata.annotations.a .*U\+0085/,
  ],
  ['an empty file', '# nothing\n', /input.yaml: is empty/],
  ['a misspelt section', 'receivers: {}\nexporter: {}\n', /input.yaml:2: exporter is not a known field; did you mean "exporters"\?/],
  ['a config without a service', 'receivers: {}\nexporters: {}\n', /input.yaml:1: service.pipelines is missing/],
  ['two configs', [rawConfig(), rawConfig()], /input.yaml:16: has a second document/],
  ['a misspelt field', [resource({ replica: 1 })], /input.yaml:21: spec.replica .*did you mean "replicas"\?/],
  ['a misspelt mode', [resource({ mode: 'deamonset' })], /input.yaml:21: spec.mode .*did you mean "daemonset"\?/],
  ['a misspelt kind', [{ ...resource(), kind: 'OpentelemetryCollector' }], /input.yaml:2: kind .*did you mean "OpenTelemetryCollector"\?/],
  [
    'a misspelt key at the top',
    textOf([resource()]).replace('apiVersion', 'apiversion'),
    /input.yaml:1: apiversion .*did you mean "apiVersion"\?/,
  ],
  [
    'an unknown version',
    [{ ...resource(), apiVersion: 'opentelemetry.io/v1beta2' }],
    /input.yaml:1: apiVersion .*"opentelemetry.io\/v1beta1"\?/,
  ],
  ['text in v1beta1', [resource({ config: 'receivers: {}' })], /input.yaml:6: spec.config is text, but in v1beta1 it is a map/],
  [
    'a fault in embedded text',
    [oldResource({ config: 'receivers: {}\nservices: {}\n' })],
    /input.yaml:8: spec.config.services .*"service"\?/,
  ],
  ['a bad image', [resource({ image: 'a b' })], /input.yaml:21: spec.image is "a b"/],
  ['a kind in full-width letters', [resource(), { ...resource(), kind: 'Ｐｏｄ' }], /input.yaml:23: kind is "Ｐｏｄ", which is not a kind/],
  ['no name', [resource({}, { name: undefined })], /input.yaml:3: metadata.name is missing/],
  ['a number as a label', [resource({}, { labels: { a: 1 } })], /input.yaml:6: metadata.labels.a is 1, but must be text/],
  ['two collectors', [resource(), resource({}, { name: 'b' })], /input.yaml:25: .*set the option name to "otel" or "b"/],
  ['the same object twice', [resource(), resource()], /input.yaml:25: metadata.name is "otel", like that of an earlier/],
  ['no collector', [autoscaler('autoscaling/v2', {})], /input.yaml: holds no OpenTelemetryCollector/],
  [
    'a misspelt HPA field',
    [resource(), autoscaler('autoscaling/v2beta2', { minReplica: 1 })],
    /input.yaml:32: spec.minReplica .*"minReplicas"\?/,
  ],
])('refuses %s, and adds nothing', (_name, content, message) => {
  const chart = Testing.chart();
  expect(() => OtelCollector.fromFile(chart, 'c', tempFile(textOf(content)))).toThrow(message);
  expect(chart.node.children).toEqual([]);
});
