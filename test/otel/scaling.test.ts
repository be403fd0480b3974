import { collector, debug, otlp, traces } from './support';
import { ScalingMetric } from '../../src/autoscaling';
import {
  CollectorApiVersion, CollectorExporter, CollectorMetric, CollectorMode, CollectorProcessor, CollectorSignal, OtelCollector,
} from '../../src/otel';
import { synth } from '../support/synth';

const scaledOn = (...metrics: ScalingMetric[]) => collector({ pipelines: traces, autoscaling: { maxReplicas: 10, metrics } });

test.each([
  [{}, { apiVersion: 'opentelemetry.io/v1beta1', kind: 'OpenTelemetryCollector', name: 'gateway' }],
  [
    { apiVersion: CollectorApiVersion.V1ALPHA1 },
    { apiVersion: 'opentelemetry.io/v1alpha1', kind: 'OpenTelemetryCollector', name: 'gateway' },
  ],
  [{ operator: false }, { apiVersion: 'apps/v1', kind: 'Deployment', name: 'gateway-collector' }],
  [
    { operator: false, mode: CollectorMode.STATEFUL_SET },
    { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'gateway-collector' },
  ],
])('with %j a separate HPA owns the replicas', (props, target) => {
  const { spec, one, construct } = collector({ pipelines: traces, autoscaling: { minReplicas: 2, maxReplicas: 5 }, ...props });
  expect(one('HorizontalPodAutoscaler')).toMatchObject({
    apiVersion: 'autoscaling/v2',
    spec: { scaleTargetRef: target, minReplicas: 2, maxReplicas: 5 },
  });
  expect(construct.scaleTarget).toEqual(target);
  expect([spec.replicas, spec.autoscaler]).toEqual([undefined, undefined]);
});

test.each([true, false])('external scaling has neither HPA nor replicas (operator: %s)', operator => {
  const { spec, all } = collector({ pipelines: traces, externalScaling: true, operator });
  expect([spec.replicas, all('HorizontalPodAutoscaler')]).toEqual([undefined, []]);
});

test('a DaemonSet has no scale target', () => {
  expect(() => collector({ pipelines: traces, mode: CollectorMode.DAEMON_SET }).construct.scaleTarget).toThrow('has no replicas');
});

test.each([
  [[ScalingMetric.memoryUtilization(70), ScalingMetric.cpuUtilization(70)], '250m', '256Mi', '512Mi'],
  [[ScalingMetric.containerMemoryUtilization(20)], '100m', '800Mi', '800Mi'],
  [[ScalingMetric.memoryUtilization(200)], '100m', '256Mi', '1Gi'],
  [[ScalingMetric.memoryAverageValue('1Gi'), ScalingMetric.cpuAverageValue('2')], '2', '1Gi', '2Gi'],
])('default resources suit the targets: %#', (metrics, cpu, memory, limit) => {
  expect(scaledOn(...metrics).spec.resources).toEqual({ requests: { cpu, memory }, limits: { memory: limit } });
});

test('the ready-made metrics are the pods\' own', () => {
  const { one } = scaledOn(CollectorMetric.queueFill({ percent: 50, queueSize: 5000 }), CollectorMetric.refusedData(CollectorSignal.LOGS));
  expect(one('HorizontalPodAutoscaler').spec.metrics.map(({ pods }: any) => [pods.metric.name, pods.target.averageValue])).toEqual([
    ['otelcol_exporter_queue_size', '2500'],
    ['otelcol_receiver_refused_log_records_per_second', '1'],
  ]);
});

describe.each([true, false])('two tiers (operator: %s)', operator => {
  const sampling = CollectorProcessor.of('tail_sampling', {
    policies: [{ name: 'errors', type: 'status_code', status_code: { status_codes: ['ERROR'] } }],
  });
  const tiers = (exporter: (sampler: OtelCollector) => CollectorExporter) => synth(chart => {
    const props = { operator, autoscaling: { maxReplicas: 5 } };
    const sampler = new OtelCollector(chart, 'sampler', props);
    new OtelCollector(chart, 'router', { ...props, pipelines: { traces: { receivers: [otlp], exporters: [exporter(sampler)] } } });
    sampler.addPipeline('traces', { receivers: [otlp], processors: [sampling], exporters: [debug] });
  });

  test('pass the checks when balanced by trace', () => {
    const { warnings, yaml } = tiers(sampler => CollectorExporter.loadBalancing(sampler));
    expect(warnings).toEqual([]);
    expect(yaml).toMatch(
      /load_balancing\/sampler:[^]*hostname: sampler-collector-headless.test.svc\n +port: "4317"/,
    );
  });

  test('do not when spread at random', () => {
    const { warnings, yaml } = tiers(sampler => CollectorExporter.toCollector(sampler));
    expect(warnings).toEqual([expect.stringContaining('collector-split-state')]);
    expect(yaml).toMatch(/balancer_name: round_robin\n +endpoint: dns:\/\/\/sampler-collector-headless.test.svc:4317/);
  });
});
