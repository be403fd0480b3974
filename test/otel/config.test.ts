import { Duration, Size } from 'cdk8s';
import fc from 'fast-check';
import { parse } from 'yaml';
import { collector, debug, otlp, parseConfig, rawConfig, traces } from './support';
import { embeddedText } from '../../src/kube/yaml-writer';
import {
  CollectorApiVersion, CollectorConnector, CollectorExporter, CollectorExtension, CollectorMode, CollectorPreset, CollectorProcessor,
  CollectorReceiver, DebugExporterVerbosity, OtelCollector,
} from '../../src/otel';
import { Env } from '../../src/workload/env';
import { synth } from '../support/synth';

const LIMITER = { check_interval: '1s', limit_percentage: 80, spike_limit_percentage: 20 };
const metricsTo = (...exporters: CollectorExporter[]) => ({ metrics: { receivers: [otlp], exporters } });

describe('a config that we build', () => {
  test('has a limiter, a health check and explicit addresses', () => {
    expect(collector({ pipelines: traces }).config).toEqual({
      receivers: { otlp: { protocols: { grpc: { endpoint: '0.0.0.0:4317' }, http: { endpoint: '0.0.0.0:4318' } } } },
      processors: { memory_limiter: LIMITER },
      exporters: { debug: {} },
      extensions: { health_check: { endpoint: '0.0.0.0:13133' } },
      service: {
        extensions: ['health_check'],
        pipelines: { traces: { receivers: ['otlp'], processors: ['memory_limiter'], exporters: ['debug'] } },
        telemetry: {
          metrics: {
            readers: [
              { pull: { exporter: { prometheus: { host: '0.0.0.0', port: 8888, without_type_suffix: true, without_units: true } } } },
            ],
          },
        },
      },
    });
  });

  test('shares the user\'s limiter with the pipelines that list none', () => {
    const own = CollectorProcessor.memoryLimiter({ limit: Size.mebibytes(400), checkInterval: Duration.millis(250) });
    const { config } = collector(
      { pipelines: { ...traces, logs: { ...traces.traces, processors: [CollectorProcessor.batch()] } } },
      built => {
        built.addProcessor(own, 'logs');
      },
    );
    expect(config.processors.memory_limiter).toEqual({ check_interval: '250ms', limit_mib: 400 });
    expect(config.service.pipelines.logs.processors).toEqual(['memory_limiter', 'batch']);
    expect(config.service.pipelines.traces.processors).toEqual(['memory_limiter']);
  });

  test('has neither limiter nor GOMEMLIMIT without a memory limit', () => {
    const { config, spec } = collector({ pipelines: traces, resources: {} });
    expect([config.processors, spec.env, spec.resources]).toEqual([undefined, undefined, undefined]);
  });

  test('keeps the defaults beside a config that has no pipelines', () => {
    const { config } = collector({ pipelines: traces, config: { service: { telemetry: { logs: { level: 'warn' } } } } });
    expect(Object.keys(config.service.telemetry)).toEqual(['logs', 'metrics']);
    expect(config.service.extensions).toEqual(['health_check']);
  });

  test('ends gRPC connections now and then when there are several replicas', () => {
    expect(
      collector({ pipelines: traces, replicas: 2 }).config.receivers.otlp.protocols.grpc.keepalive.server_parameters.max_connection_age,
    ).toBe('60s');
  });

  test.each([
    [{ version: '0.143.0' }, ['otlp', 'otlphttp', 'prometheusremotewrite']],
    [{ version: '0.150.0' }, ['otlp_grpc', 'otlp_http', 'prometheusremotewrite']],
    [{}, ['otlp_grpc', 'otlp_http', 'prometheus_remote_write']],
    [{ image: `example.com/own@sha256:${'a'.repeat(64)}` }, ['otlp', 'otlphttp', 'prometheusremotewrite']],
  ])('names components for %j', (image, ids) => {
    const { otlpGrpc, otlpHttp, prometheusRemoteWrite } = CollectorExporter;
    const pipelines = metricsTo(...[otlpGrpc, otlpHttp, prometheusRemoteWrite].map(factory => factory({ endpoint: 'https://b:443' })));
    expect(collector({ ...image, pipelines }).config.service.pipelines.metrics.exporters).toEqual(ids);
  });

  test('writes the typed components', () => {
    const { config } = collector({
      pipelines: {
        metrics: {
          receivers: [CollectorReceiver.otlp({ name: 'apps', grpc: false, httpPort: 8080 })],
          processors: [CollectorProcessor.batch({ timeout: Duration.minutes(1), sendBatchSize: 100, sendBatchMaxSize: 200 })],
          exporters: [
            CollectorExporter.prometheus(),
            CollectorExporter.debug({ verbosity: DebugExporterVerbosity.DETAILED }),
            CollectorExporter.otlpGrpc({
              endpoint: 'tempo:4317',
              insecure: true,
              settings: { tls: { min_version: '1.3' }, timeout: '9s' },
            }),
          ],
        },
      },
    });
    expect(config.receivers).toEqual({ 'otlp/apps': { protocols: { http: { endpoint: '0.0.0.0:8080' } } } });
    expect(config.processors.batch).toEqual({ timeout: '60s', send_batch_size: 100, send_batch_max_size: 200 });
    expect(config.exporters).toEqual({
      prometheus: { endpoint: '0.0.0.0:8889', resource_to_telemetry_conversion: { enabled: true } },
      debug: { verbosity: 'detailed' },
      otlp_grpc: { endpoint: 'tempo:4317', tls: { insecure: true, min_version: '1.3' }, timeout: '9s' },
    });
  });

  test('does not depend on the order of the calls', () => {
    const spans = CollectorConnector.of('span_metrics');
    const calls: Array<(built: OtelCollector) => void> = [
      built => built.addPipeline('traces', traces.traces),
      built => built.addPipeline('metrics', { exporters: [debug] }),
      built => built.addConnector(spans, ['traces'], ['metrics']),
      built => built.addReceiver(CollectorReceiver.of('zipkin', { endpoint: '0.0.0.0:9411' }), 'traces'),
      built => built.addExporter(CollectorExporter.otlpHttp({ endpoint: 'https://b', bearerToken: Env.fromSecret('b', 't') }), 'traces'),
      built => built.addProcessor(CollectorProcessor.batch(), 'traces', 'metrics'),
      built => built.addExtension(CollectorExtension.of('zpages')),
      built => built.addPreset(CollectorPreset.kubernetesAttributes()),
      built => built.addPreset(CollectorPreset.clusterMetrics()),
    ];
    const documents = (order: typeof calls) =>
      collector({ operator: false }, built => order.forEach(call => call(built))).objects.map(object => JSON.stringify(object)).sort();
    const expected = documents(calls);
    fc.assert(fc.property(fc.shuffledSubarray(calls, { minLength: calls.length }), order => {
      expect(documents(order)).toEqual(expected);
    }), { seed: 1, numRuns: 15 });
  });
});

describe('code on top of a user\'s config', () => {
  test('changes only what it names', () => {
    const { config } = collector({ config: rawConfig() }, built => {
      built.addExporter(CollectorExporter.otlpHttp({ endpoint: 'https://b' }), 'traces');
      built.addPipeline('logs', { receivers: [CollectorReceiver.fromConfig('otlp')], exporters: [CollectorExporter.fromConfig('debug')] });
    });
    expect(config.service).toEqual({
      pipelines: {
        traces: { receivers: ['otlp'], exporters: ['debug', 'otlp_http'] },
        logs: { receivers: ['otlp'], processors: ['memory_limiter'], exporters: ['debug'] },
      },
    });
    expect(config.receivers).toEqual({ otlp: { protocols: { grpc: {}, http: {} } } });
  });

  test('leaves the user\'s object alone', () => {
    const config = rawConfig();
    collector({ config }, built => built.addProcessor(CollectorProcessor.batch(), 'traces'));
    expect(config).toEqual(rawConfig());
  });

  test.each<[string, (built: OtelCollector) => void, string]>([
    ['a component', built => built.addReceiver(otlp, 'traces'), 'defines the receiver "otlp" twice, with different settings'],
    ['a pipeline', built => built.addPipeline('traces', traces.traces), 'defines the pipeline "traces" twice'],
  ])('refuses to overwrite %s, and keeps nothing of the call', (_name, call, message) => {
    const { yaml } = collector({ config: rawConfig() }, built => expect(() => call(built)).toThrow(message));
    expect(yaml).toBe(collector({ config: rawConfig() }).yaml);
  });

  test('knows a component under its former name', () => {
    const config = { ...rawConfig(), processors: { k8sattributes: null } };
    expect(() => collector({ config, presets: [CollectorPreset.kubernetesAttributes()] })).toThrow('the processor "k8sattributes" twice');
  });

  test.each<[(built: OtelCollector) => void, string]>([
    [built => built.addExporter(CollectorExporter.of('nop'), 'trace'), 'has no pipeline "trace" for addExporter(); did you mean "traces"?'],
    [built => built.addExporter(CollectorExporter.of('nop')), 'has the exporter "nop" among no pipeline\'s exporters'],
  ])('fails at synthesis when something has joined no pipeline', (call, message) => {
    expect(() => collector({ config: rawConfig() }, call)).toThrow(message);
  });

  test.each([{}, { operator: false }, { apiVersion: CollectorApiVersion.V1ALPHA1 }])('keeps what a null means with %j', rendering => {
    const config = {
      ...rawConfig(),
      processors: null,
      exporters: { 'debug': null, 'otlp_http/a': { endpoint: 'https://b', timeout: null, sending_queue: { batch: null } } },
      service: { ...rawConfig().service, extensions: null, telemetry: { resource: { 'service.version': null } } },
    };
    const { all, one } = synth(chart => new OtelCollector(chart, 'c', { config, ...rendering }));
    const written = all('ConfigMap')[0]?.data['collector.yaml'] ?? one('OpenTelemetryCollector').spec.config;
    const read = typeof written === 'string' ? parseConfig(written) : written;
    expect(read.processors).toEqual({});
    expect(read.exporters['otlp_http/a']).toEqual({ endpoint: 'https://b', timeout: null, sending_queue: { batch: {} } });
    expect(read.service).toEqual({ ...rawConfig().service, telemetry: { resource: { 'service.version': null } } });
  });
});

describe('text and secrets', () => {
  const backend = CollectorExporter.otlpHttp({
    name: 'eu-1',
    endpoint: 'https://b/${x}',
    headers: { 'x-price': '$5 ${env:HOME}' },
    headersFromEnv: { 'x-api-key': Env.fromSecret('backend', 'key') },
    bearerToken: Env.fromSecret('backend', 'token'),
  });

  test('text is escaped, and secrets are references', () => {
    const { config, spec } = collector({ pipelines: metricsTo(backend) });
    expect(config.exporters['otlp_http/eu-1']).toEqual({
      endpoint: 'https://b/$${x}',
      headers: {
        'x-price': '$$5 $${env:HOME}',
        'x-api-key': '${env:EXPORTER_OTLP_HTTP_EU_1_X_API_KEY}',
        'authorization': 'Bearer ${env:EXPORTER_OTLP_HTTP_EU_1_AUTHORIZATION}',
      },
    });
    expect(spec.env.slice(0, 2)).toEqual([
      { name: 'EXPORTER_OTLP_HTTP_EU_1_AUTHORIZATION', valueFrom: { secretKeyRef: { name: 'backend', key: 'token' } } },
      { name: 'EXPORTER_OTLP_HTTP_EU_1_X_API_KEY', valueFrom: { secretKeyRef: { name: 'backend', key: 'key' } } },
    ]);
  });

  test('a sidecar\'s text is escaped against Kubernetes too', () => {
    const { config } = collector({ pipelines: metricsTo(backend), mode: CollectorMode.SIDECAR });
    expect(config.exporters['otlp_http/eu-1'].endpoint).toBe('https://b/$$$${x}');
  });

  test('a Prometheus job keeps its capture groups', () => {
    const job = {
      job_name: 'a',
      static_configs: [{ targets: ['a:1'] }],
      relabel_configs: [{ regex: '(.*)$', target_label: 'b', replacement: '${1}' }],
    };
    const pipelines = { metrics: { receivers: [CollectorReceiver.prometheus({ scrapeConfigs: [job] })], exporters: [debug] } };
    const ruleIn = ({ config }: any) => config.receivers.prometheus.config.scrape_configs[0].relabel_configs[0];
    expect(ruleIn(collector({ pipelines }))).toEqual({ regex: '(.*)$$', target_label: 'b', replacement: '$${1}' });
    // The operator unescapes only replacements for the allocator.
    expect(ruleIn(collector({ pipelines, mode: CollectorMode.STATEFUL_SET, targetAllocator: {} })))
      .toEqual({ regex: '(.*)$', target_label: 'b', replacement: '$${1}' });
  });

  test.each<[() => unknown, string]>([
    [
      () => CollectorExporter.otlpHttp({ endpoint: 'backend:4318' }),
      'CollectorExporter.otlpHttp: endpoint is "backend:4318", which is not a URL',
    ],
    [() => CollectorExporter.otlpGrpc({ endpoint: 'b:1', headers: { a: Env.text('b') as any } }), 'move an Env to headersFromEnv'],
    [() => CollectorExporter.otlpGrpc({ endpoint: 'b:1', headers: { a: 'b\nc: d' } }), 'a header is one line'],
    [
      () => CollectorExporter.otlpGrpc({ endpoint: 'b:1', headers: { Authorization: 'b' }, bearerToken: Env.text('c') }),
      'sets the same header',
    ],
    [() => CollectorExporter.debug({ name: 'a b' }), 'name gives the id "debug/a b"'],
    [() => CollectorExporter.toCollector(undefined as any), 'needs an OtelCollector'],
    [() => CollectorReceiver.of('9lives'), 'its type must be a letter'],
    [() => CollectorReceiver.otlp({ grpc: false, http: false }), 'leave one on'],
    [() => CollectorProcessor.batch({ timeout: 5 as any }), 'must be a Duration'],
    [() => CollectorProcessor.memoryLimiter({ limit: Size.gibibytes(1), limitPercentage: 50 }), 'limitPercentage is set beside limit'],
  ])('a factory refuses bad options: %#', (make, message) => expect(make).toThrow(message));

  test('the embedded text has no anchors, and reads back alike in every dialect', () => {
    const pieces = [
      ...' \t\n#:-"\'\\|>&*!{}[],é\u0085\u2028\uFEFF',
      '<<',
      'on',
      'null',
      '0o17',
      '1_000',
      '2026-01-02',
      '1:30',
      '.inf',
      'e3',
    ];
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 });
    fc.assert(fc.property(text, text, (key, value) => {
      const shared = { [key]: [value, 1.5, true, null] };
      const config = { first: shared, second: shared };
      const written = embeddedText(config);
      expect(parseConfig(written)).toEqual(config);
      for (const version of ['1.1', '1.2'] as const) expect(parse(written, { version, maxAliasCount: 0 })).toEqual(config);
    }), { seed: 3, numRuns: 500 });
  });
});
