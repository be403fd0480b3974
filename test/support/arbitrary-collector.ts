import { Duration, Size } from 'cdk8s';
import { Construct } from 'constructs';
import fc from 'fast-check';
import { arbitraryAutoscaling } from './arbitrary-autoscaling';
import {
  CollectorApiVersion, CollectorExporter, CollectorMode, CollectorMount, CollectorPreset, CollectorProcessor, CollectorReceiver,
  OtelCollector, OtelCollectorProps,
} from '../../src/otel';
import { Env } from '../../src/workload/env';

const { DAEMON_SET, DEPLOYMENT, SIDECAR, STATEFUL_SET } = CollectorMode;

const text = fc.string({ unit: fc.constantFrom(...'a $:#"\'{}', '${1}', '$$', 'on', '0o17', 'é'), maxLength: 5 });
const optional = <T>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }) => fc.record(model, { requiredKeys: [], noNullPrototype: true });

const exporter = fc.tuple(
  fc.constantFrom(CollectorExporter.otlpGrpc, CollectorExporter.otlpHttp),
  optional({
    name: fc.constantFrom('backend', 'eu-1'),
    headers: text.map(value => ({ 'x-tenant': value })),
    bearerToken: fc.constant(Env.fromSecret('backend', 'token')),
  }),
).map(([factory, options]) => factory({ endpoint: 'https://backend.example.com:4317', ...options }));

const processors = fc.subarray([
  CollectorProcessor.memoryLimiter({ checkInterval: Duration.millis(500) }),
  CollectorProcessor.of('attributes', { actions: [{ action: 'insert', key: 'verified', value: 'yes' }] }),
  CollectorProcessor.batch({ timeout: Duration.seconds(2), sendBatchSize: 512 }),
]);

const receiver = optional({ grpcPort: fc.integer({ min: 5000, max: 5999 }), http: fc.boolean() }).map(options =>
  CollectorReceiver.otlp(options),
);

const config = fc.constant({
  receivers: { zipkin: null },
  exporters: { 'debug/own': null },
  service: { pipelines: { 'traces/own': { receivers: ['zipkin'], exporters: ['debug/own'] } } },
});

function presetsFor(mode: CollectorMode) {
  if (mode === SIDECAR) return [];
  const own = mode === DAEMON_SET
    ? [CollectorPreset.podLogs({ checkpoints: true }), CollectorPreset.hostMetrics(), CollectorPreset.kubeletMetrics()]
    : [CollectorPreset.kubernetesEvents(), CollectorPreset.clusterMetrics()];
  return [...own, CollectorPreset.kubernetesAttributes()];
}

function scalingFor(mode: CollectorMode, atRest: boolean): fc.Arbitrary<OtelCollectorProps> {
  if (mode === DAEMON_SET || mode === SIDECAR) return fc.constant({});
  return fc.oneof(
    fc.constantFrom({}, { replicas: 3 }, { externalScaling: true }),
    arbitraryAutoscaling().map(autoscaling => ({ autoscaling: atRest ? { ...autoscaling, minReplicas: 1 } : autoscaling })),
  );
}

function podOptionsFor(mode: CollectorMode): fc.Arbitrary<OtelCollectorProps> {
  if (mode === SIDECAR) return fc.constant({});
  const claims = mode === STATEFUL_SET ? [CollectorMount.claim('/data', Size.gibibytes(1))] : [];
  return optional({
    podLabels: fc.constant({ team: 'on' }),
    podAnnotations: text.map(note => ({ note })),
    nodeSelector: fc.constant({ pool: 'telemetry' }),
    tolerations: fc.constant([{ key: 'dedicated', operator: 'Exists' }]),
    mounts: fc.subarray([CollectorMount.emptyDir('/tmp'), CollectorMount.secret('/etc/tls', 'tls'), ...claims]),
  });
}

function renderingFor(mode: CollectorMode, withV1alpha1: boolean): fc.Arbitrary<OtelCollectorProps> {
  const old = withV1alpha1 ? [{ apiVersion: CollectorApiVersion.V1ALPHA1 }] : [];
  return fc.constantFrom<OtelCollectorProps>({}, ...old, ...mode === SIDECAR ? [] : [{ operator: false }]);
}

/**
 * Functions that each add one valid collector to a scope. A cluster without the operator cannot convert v1alpha1.
 * With `atRest`, no autoscaler has a minimum to raise the replicas to.
 */
export function arbitraryCollector({ withV1alpha1 = true, atRest = false } = {}) {
  return fc.constantFrom(DEPLOYMENT, STATEFUL_SET, DAEMON_SET, SIDECAR).chain(mode => fc.record({
    rendering: renderingFor(mode, withV1alpha1),
    scaling: scalingFor(mode, atRest),
    pods: podOptionsFor(mode),
    others: optional({ config, version: fc.constantFrom('0.140.0', '0.158.0'), env: text.map(value => ({ NOTE: Env.text(value) })) }),
    presets: fc.subarray(presetsFor(mode)),
    pipeline: fc.record({ receivers: receiver.map(one => [one]), processors, exporters: exporter.map(one => [one]) }),
    aliased: fc.boolean(),
    scrapesItself: fc.boolean(),
  }).map(({ rendering, scaling, pods, others, presets, pipeline, aliased, scrapesItself }) => (scope: Construct, id: string) => {
    const collector = new OtelCollector(scope, id, {
      mode,
      ...rendering,
      ...scaling,
      ...pods,
      ...others,
      presets,
      pipelines: { traces: pipeline, metrics: pipeline, logs: pipeline },
      aliasServiceName: aliased && mode !== SIDECAR ? `${id}-alias` : undefined,
    });
    const canShare = mode === STATEFUL_SET && rendering.operator !== false;
    if (scrapesItself && mode !== SIDECAR && (canShare || Object.keys(scaling).length === 0)) collector.scrape(collector);
    return collector;
  }));
}
