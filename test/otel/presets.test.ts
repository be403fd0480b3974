import { collector, debug, otlp, rawConfig, rightsOf, traces } from './support';
import { CollectorConnector, CollectorMode, CollectorPreset, CollectorProcessor, OtelCollectorProps } from '../../src/otel';

const { DAEMON_SET, DEPLOYMENT, SIDECAR, STATEFUL_SET } = CollectorMode;
const sink = { exporters: [debug] };
const onNodes = (preset: CollectorPreset, signal: string): OtelCollectorProps => ({
  mode: DAEMON_SET,
  presets: [preset],
  pipelines: { [signal]: sink },
});

test('a collector that reads nothing from the cluster has no rights', () => {
  expect(collector({ pipelines: traces }).construct.roles).toEqual([]);
});

test('rights follow the components that a user\'s own config uses', () => {
  const config = {
    receivers: { k8s_events: { namespaces: ['shop'] }, k8s_cluster: null },
    exporters: { debug: null },
    service: { pipelines: { logs: { receivers: ['k8s_events'], exporters: ['debug'] } } },
  };
  const { objects, construct } = collector({ config, serviceAccountName: 'mine' });
  expect(rightsOf(objects, 'mine')).toEqual(['get,list,watch events in shop']);
  expect([...construct.roles, ...construct.roleBindings].map(({ kind, name }) => `${kind}/${name}`))
    .toEqual(['Role/test.gateway-collector', 'RoleBinding/test.gateway-collector']);
});

test('pod logs are read as root, without rights or the collector\'s own', () => {
  const { spec, config, objects } = collector(onNodes(CollectorPreset.podLogs({ checkpoints: false }), 'logs'));
  expect(config.service.pipelines.logs.receivers).toEqual(['file_log']);
  expect(config.receivers.file_log.exclude).toEqual(['/var/log/pods/test_gateway-collector-*/otc-container/*.log']);
  expect(spec.volumes).toEqual([{ name: 'pod-logs', hostPath: { path: '/var/log/pods' } }]);
  expect(spec.volumeMounts).toEqual([{ name: 'pod-logs', mountPath: '/var/log/pods', readOnly: true }]);
  expect(spec.securityContext).toMatchObject({ runAsUser: 0, runAsNonRoot: false, capabilities: { drop: ['ALL'] } });
  expect(rightsOf(objects)).toEqual([]);
});

test('checkpoints live in a folder of the node for this collector alone', () => {
  const { spec, config } = collector(onNodes(CollectorPreset.podLogs(), 'logs'));
  expect(config.service.extensions).toContain(config.receivers.file_log.storage);
  expect(spec.volumes[0].hostPath).toEqual({ path: '/var/lib/otelcol/test.gateway', type: 'DirectoryOrCreate' });
  expect(spec.volumeMounts[0].mountPath).toBe(config.extensions['file_storage/checkpoints'].directory);
});

test('host metrics name their node, and need neither root nor rights', () => {
  const { spec, config, objects } = collector(onNodes(CollectorPreset.hostMetrics({ settings: { collection_interval: '5s' } }), 'metrics'));
  expect(config.receivers.host_metrics).toMatchObject({ root_path: spec.volumeMounts[0].mountPath, collection_interval: '5s' });
  expect(config.service.pipelines.metrics.processors).toEqual(['memory_limiter', 'resource/node']);
  expect(config.processors['resource/node'].attributes).toEqual([
    { action: 'insert', key: 'k8s.node.name', value: '${env:K8S_NODE_NAME}' },
  ]);
  expect(spec.env[0]).toEqual({ name: 'K8S_NODE_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } });
  expect(spec.securityContext.runAsUser).toBeUndefined();
  expect(rightsOf(objects)).toEqual([]);
});

test('kubelet metrics come from the node\'s address', () => {
  const { spec, config, objects } = collector(onNodes(CollectorPreset.kubeletMetrics({ insecureSkipVerify: true }), 'metrics'));
  expect(config.receivers.kubelet_stats).toMatchObject({ endpoint: 'https://${env:K8S_NODE_IP}:10250', insecure_skip_verify: true });
  expect(spec.env).toContainEqual({ name: 'K8S_NODE_IP', valueFrom: { fieldRef: { fieldPath: 'status.hostIP' } } });
  expect(rightsOf(objects)).toEqual(['get nodes/stats']);
});

test('attributes are added before batching, and once', () => {
  const forward = CollectorConnector.of('forward');
  const { config, objects } = collector({
    mode: DAEMON_SET,
    presets: [CollectorPreset.kubernetesAttributes()],
    pipelines: {
      'logs': { receivers: [otlp], processors: [CollectorProcessor.batch()], exporters: [forward.asExporter] },
      'logs/out': { receivers: [forward.asReceiver], exporters: [debug] },
    },
  });
  expect(config.service.pipelines.logs.processors).toEqual(['memory_limiter', 'k8s_attributes', 'batch']);
  expect(config.service.pipelines['logs/out'].processors).toEqual(['memory_limiter']);
  expect(config.processors.k8s_attributes.filter).toEqual({ node_from_env_var: 'K8S_NODE_NAME' });
  expect(rightsOf(objects)).toEqual(['get,list,watch apps/replicasets', 'get,list,watch namespaces', 'get,list,watch pods']);
});

test('a preset joins the pipelines of a user\'s config', () => {
  const { config } = collector({ config: rawConfig(), presets: [CollectorPreset.kubernetesAttributes()] });
  expect(config.service.pipelines.traces.processors).toEqual(['k8s_attributes']);
});

test('several replicas elect one to collect events', () => {
  const props = { presets: [CollectorPreset.kubernetesEvents()], pipelines: { logs: sink } };
  expect(rightsOf(collector(props).objects)).toEqual(['list,watch events.k8s.io/events']);

  const { config, objects } = collector({ ...props, replicas: 2 });
  const elector = config.receivers.k8s_objects.k8s_leader_elector;
  expect(config.service.extensions).toContain(elector);
  expect(config.extensions[elector]).toEqual({
    auth_type: 'serviceAccount',
    lease_name: 'gateway-collector-events',
    lease_namespace: 'test',
  });
  expect(rightsOf(objects)).toContainEqual(expect.stringMatching(/^create,.*update.* coordination.k8s.io\/leases in test$/));
  expect(() => collector({ ...props, replicas: 2, version: '0.120.0' })).toThrow('needs 0.130.0 for its replicas to elect one');
});

test('a receiver joins one pipeline, and never guesses which', () => {
  const pipelines = { 'metrics/a': { receivers: [otlp], ...sink }, 'metrics/b': { receivers: [otlp], ...sink } };
  expect(() => collector({ pipelines, presets: [CollectorPreset.clusterMetrics()] }))
    .toThrow('has the pipelines "metrics/a" and "metrics/b", and cannot tell which is for the preset clusterMetrics');
  const { config } = collector({ pipelines, presets: [CollectorPreset.clusterMetrics({ pipelines: ['metrics/b'] })] });
  expect(Object.values(config.service.pipelines).map(({ receivers }: any) => receivers)).toEqual([['otlp'], ['otlp', 'k8s_cluster']]);
  expect(() => collector({ pipelines: traces, presets: [CollectorPreset.clusterMetrics()] })).toThrow('has no metrics pipeline');
});

test.each([
  ['podLogs', [DEPLOYMENT, STATEFUL_SET, SIDECAR]],
  ['hostMetrics', [DEPLOYMENT, STATEFUL_SET, SIDECAR]],
  ['kubeletMetrics', [DEPLOYMENT, STATEFUL_SET, SIDECAR]],
  ['kubernetesAttributes', [SIDECAR]],
  ['kubernetesEvents', [DAEMON_SET, SIDECAR]],
  ['clusterMetrics', [DAEMON_SET, SIDECAR]],
] as const)('%s is an error in %j', (name, modes) => {
  for (const mode of modes) {
    expect(() => collector({ mode, presets: [CollectorPreset[name]()] })).toThrow(
      new RegExp(`is a ${mode}, but the preset ${name} .*; set mode to`),
    );
  }
});

test('on OpenShift, only a collector that reads the node gets constraints of its own', () => {
  const options = { cluster: { openShift: true } };
  expect(collector({ pipelines: traces }, undefined, options).all('SecurityContextConstraints')).toEqual([]);

  const { spec, one } = collector(onNodes(CollectorPreset.podLogs(), 'logs'), undefined, options);
  expect(spec.securityContext.seLinuxOptions).toEqual({ type: 'spc_t' });
  expect(one('SecurityContextConstraints', 'test.gateway-collector')).toMatchObject({
    users: ['system:serviceaccount:test:gateway-collector'],
    allowHostDirVolumePlugin: true,
    allowHostPorts: false,
    allowPrivilegedContainer: false,
    runAsUser: { type: 'RunAsAny' },
  });
});

describe.each([true, false])('with operator %s, the order of calls', operator => {
  test.each([
    [CollectorMode.DEPLOYMENT,
      [CollectorPreset.kubernetesAttributes(), CollectorPreset.kubernetesEvents(), CollectorPreset.clusterMetrics()]],
    [CollectorMode.DAEMON_SET, [CollectorPreset.podLogs(), CollectorPreset.hostMetrics(), CollectorPreset.kubeletMetrics()]],
  ])('changes no object of a %s', (mode, presets) => {
    const pipelines = { ...traces, logs: { exporters: [debug] }, metrics: { exporters: [debug] } };
    const addPipelines = (built: OtelCollector) => Object.entries(pipelines).forEach(([id, pipeline]) => built.addPipeline(id, pipeline));
    const addPresets = (built: OtelCollector) => presets.forEach(preset => built.addPreset(preset));
    const objectsOf = (props: object, more?: (built: OtelCollector) => void) =>
      collector({ mode, operator, ...props }, more, { cluster: { openShift: true } }).objects.map(each => JSON.stringify(each)).sort();

    const expected = objectsOf({ pipelines, presets });
    expect(objectsOf({ presets }, addPipelines)).toEqual(expected);
    expect(objectsOf({ pipelines }, addPresets)).toEqual(expected);
    expect(objectsOf({}, built => [addPresets, addPipelines].forEach(add => add(built)))).toEqual(expected);
  });
});
