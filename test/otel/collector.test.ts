import { JsonPatch, Size, Testing } from 'cdk8s';
import fc from 'fast-check';
import { collector, debug, IMAGES, otlp, rawConfig, traces } from './support';
import {
  CollectorApiVersion, CollectorDistribution, CollectorMode, CollectorMount, CollectorPortProtocol, CollectorReceiver, OtelCollector,
} from '../../src/otel';
import { Env } from '../../src/workload/env';
import { arbitraryCollector } from '../support/arbitrary-collector';
import { synth, tempFile } from '../support/synth';

const namesOf = (objects: any[]) => objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);

describe('default names and selectors, which users\' upgrades depend on', () => {
  const props = { pipelines: traces, autoscaling: { maxReplicas: 3 }, aliasServiceName: 'otel' };

  test('under the operator', () => {
    const { objects, one, construct } = collector(props);
    expect(namesOf(objects)).toEqual([
      'ServiceAccount/gateway-collector', 'OpenTelemetryCollector/gateway', 'Service/otel', 'HorizontalPodAutoscaler/gateway-autoscaler',
    ]);
    expect(one('OpenTelemetryCollector').metadata).toEqual({ name: 'gateway', namespace: 'test' });
    expect(one('Service').spec.selector).toEqual({
      'app.kubernetes.io/component': 'opentelemetry-collector',
      'app.kubernetes.io/instance': 'test.gateway',
      'app.kubernetes.io/managed-by': 'opentelemetry-operator',
      'app.kubernetes.io/part-of': 'opentelemetry',
    });
    expect(construct.node.children.map(({ node }) => node.id)).toEqual(['ServiceAccount', 'Resource', 'AliasService', 'Autoscaler']);
  });

  test('without it', () => {
    const { objects, one, all } = collector({ ...props, operator: false });
    expect(namesOf(objects)).toEqual([
      'ServiceAccount/gateway-collector', 'ConfigMap/gateway-collector', 'Deployment/gateway-collector',
      'PodDisruptionBudget/gateway-collector', 'Service/gateway-collector', 'Service/gateway-collector-headless',
      'Service/gateway-collector-monitoring', 'Service/gateway-collector-extension', 'Service/otel',
      'HorizontalPodAutoscaler/gateway-collector',
    ]);
    const selector = {
      'app.kubernetes.io/component': 'collector',
      'app.kubernetes.io/instance': 'gateway',
      'app.kubernetes.io/name': 'opentelemetry-collector',
    };
    expect(one('Deployment').spec.selector).toEqual({ matchLabels: selector });
    expect(one('PodDisruptionBudget').spec).toEqual({ selector: { matchLabels: selector }, maxUnavailable: 1 });
    for (const service of all('Service')) expect(service.spec.selector).toEqual(selector);
  });

  test('of claims', () => {
    const mounts = [CollectorMount.claim('/var/lib/queue', Size.gibibytes(2))];
    const { spec } = collector({ pipelines: traces, mode: CollectorMode.STATEFUL_SET, mounts });
    expect(spec.volumeClaimTemplates).toEqual([
      { metadata: { name: 'mount-4eb4f623' }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '2Gi' } } } },
    ]);
  });
});

describe('the custom resource', () => {
  test('is a pinned v1beta1 Deployment with one restricted replica', () => {
    const { spec, one } = collector({ config: rawConfig() });
    expect(one('OpenTelemetryCollector').apiVersion).toBe('opentelemetry.io/v1beta1');
    expect({ ...spec, config: undefined }).toEqual({
      mode: 'deployment',
      image: `${IMAGES}/opentelemetry-collector-contrib:0.158.0`,
      replicas: 1,
      upgradeStrategy: 'none',
      serviceAccount: 'gateway-collector',
      nodeSelector: { 'kubernetes.io/os': 'linux' },
      resources: { requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '512Mi' } },
      env: [{ name: 'GOMEMLIMIT', value: '409MiB' }],
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] }, readOnlyRootFilesystem: true },
      podSecurityContext: {
        runAsNonRoot: true,
        runAsUser: 10001,
        runAsGroup: 10001,
        fsGroup: 10001,
        seccompProfile: { type: 'RuntimeDefault' },
      },
    });
  });

  test.each(Object.values(CollectorMode).flatMap(mode => Object.values(CollectorApiVersion).map(version => [mode, version] as const)))(
    'keeps "grpc:" as a %s in %s', (mode, apiVersion) => {
      const { spec, config } = collector({ config: rawConfig(), mode, apiVersion });
      expect(spec.mode).toBe(mode);
      expect(typeof spec.config).toBe(apiVersion === CollectorApiVersion.V1ALPHA1 ? 'string' : 'object');
      expect(config).toEqual({ ...rawConfig(), receivers: { otlp: { protocols: { grpc: {}, http: {} } } }, exporters: { debug: {} } });
    });

  test('reads configFile as the collector would', () => {
    const configFile = tempFile(`
receivers: {otlp: {protocols: {grpc: }}}
exporters: {otlp_http: {endpoint: "https://b", headers: {x-debug: on}}}
service: {pipelines: {traces: {receivers: otlp, exporters: [otlp_http]}}}`);
    const { config } = collector({ configFile });
    expect(config.exporters.otlp_http.headers).toEqual({ 'x-debug': 'on' });
    expect(config.service.pipelines.traces.receivers).toEqual(['otlp']);
  });

  test.each([
    [{ distribution: CollectorDistribution.K8S }, `${IMAGES}/opentelemetry-collector-k8s:0.158.0`],
    [{ distribution: CollectorDistribution.CORE, version: '0.150.1' }, `${IMAGES}/opentelemetry-collector:0.150.1`],
    [{ image: 'example.com/otelcol:0.140.0' }, 'example.com/otelcol:0.140.0'],
  ])('chooses the image for %j', (props, image) => expect(collector({ pipelines: traces, ...props }).spec.image).toBe(image));

  test('takes the workload options', () => {
    const tolerations = [{ key: 'dedicated', operator: 'Exists' }];
    const { spec, one } = collector({
      pipelines: traces,
      metadata: { labels: { team: 'a' } },
      podLabels: { tier: 'b' },
      podAnnotations: { note: 'c' },
      nodeSelector: { pool: 'd' },
      tolerations,
      priorityClassName: 'high',
      resources: { limits: { memory: '1Gi' } },
      env: { REGION: Env.text('eu') },
      featureGates: ['a.b', '-c.d'],
      mounts: [CollectorMount.secret('/etc/tls/', 'tls')],
    });
    expect(one('OpenTelemetryCollector').metadata.labels).toEqual({ team: 'a', tier: 'b' });
    expect(spec).toMatchObject({
      podAnnotations: { note: 'c' },
      nodeSelector: { 'pool': 'd', 'kubernetes.io/os': 'linux' },
      tolerations,
      priorityClassName: 'high',
      env: [{ name: 'GOMEMLIMIT', value: '819MiB' }, { name: 'REGION', value: 'eu' }],
      args: { 'feature-gates': 'a.b,-c.d' },
      volumes: [{ name: spec.volumeMounts[0].name, secret: { secretName: 'tls' } }],
      volumeMounts: [{ mountPath: '/etc/tls', readOnly: true }],
    });
  });

  test('keeps a patched-in field', () => {
    const patch = JsonPatch.add('/spec/terminationGracePeriodSeconds', 90);
    expect(collector({ pipelines: traces }, ({ resource }) => resource.addJsonPatch(patch)).spec.terminationGracePeriodSeconds).toBe(90);
  });

  test('uses the cluster\'s mirror, and its pull secrets through the account', () => {
    const cluster = { registryMirror: 'mirror.example.com', imagePullSecrets: ['pull'] };
    const { spec, one } = collector({ pipelines: traces }, undefined, { cluster });
    expect(spec.image).toMatch(/^mirror\.example\.com\/open-telemetry\//);
    expect(one('ServiceAccount').imagePullSecrets).toEqual([{ name: 'pull' }]);
  });

  test('warns when the pull secrets cannot reach an existing account', () => {
    const { warnings, all } = synth(chart => new OtelCollector(chart, 'c', { pipelines: traces, serviceAccountName: 'mine' }), {
      cluster: { imagePullSecrets: ['pull'] },
    });
    expect(all('ServiceAccount')).toEqual([]);
    expect(warnings).toEqual([expect.stringMatching(/collector-pull-secrets-unused[^]*the pull secret "pull"/)]);
  });

  test('turns off the operator\'s NetworkPolicy only for UDP', () => {
    const statsd = CollectorReceiver.of('statsd', { endpoint: '0.0.0.0:8125' });
    expect(collector({ pipelines: { metrics: { receivers: [statsd], exporters: [debug] } } }).spec.networkPolicy).toEqual({
      enabled: false,
    });
    expect(collector({ pipelines: traces }).spec.networkPolicy).toBeUndefined();
  });

  test('declares the ports that the operator would miss', () => {
    const syslog = CollectorReceiver.of('syslog', { protocol: 'rfc5424', tcp: { listen_address: '0.0.0.0:5140' } });
    const { spec } = collector({ pipelines: { logs: { receivers: [otlp, syslog], exporters: [debug] } } });
    expect(spec.ports).toEqual([{ name: 'syslog', port: 5140, protocol: 'TCP' }]);
  });

  test('has a DaemonSet run on every node but Fargate', () => {
    const { spec } = collector({ pipelines: traces, mode: CollectorMode.DAEMON_SET });
    expect(spec.replicas).toBeUndefined();
    expect(spec.tolerations).toEqual([{ operator: 'Exists' }]);
    expect(JSON.stringify(spec.affinity)).toContain('"operator":"NotIn","values":["fargate"]');
  });
});

describe('addresses', () => {
  test('follow the config', () => {
    const receivers = [CollectorReceiver.otlp({ grpcPort: 5317 }), CollectorReceiver.of('zipkin')];
    const { construct } = collector({ pipelines: { traces: { receivers, exporters: [debug] } } });
    expect(construct.otlpGrpcEndpoint).toBe('gateway-collector.test.svc:5317');
    expect(construct.otlpHttpEndpoint).toBe('http://gateway-collector.test.svc:4318');
    expect(construct.endpoint('zipkin')).toBe('gateway-collector.test.svc:9411');
    expect(construct.headlessEndpoint('otlp-grpc')).toBe('gateway-collector-headless.test.svc:5317');
    expect(() => construct.endpoint('zipkn')).toThrow('has no port "zipkn"; did you mean "zipkin"?');
    expect(construct.metricsEndpoint).toEqual({
      jobName: 'gateway-collector',
      namespace: 'test',
      podLabels: construct.podSelector,
      portName: 'metrics',
      port: 8888,
      path: '/metrics',
      tls: false,
    });
  });

  test('say https for a receiver with TLS', () => {
    const secure = CollectorReceiver.otlp({
      grpc: false,
      settings: { protocols: { http: { tls: { cert_file: '/tls/c', key_file: '/tls/k' } } } },
    });
    const { construct } = collector({
      pipelines: { logs: { receivers: [secure], exporters: [debug] } },
      mounts: [CollectorMount.secret('/tls', 'tls')],
    });
    expect(construct.otlpHttpEndpoint).toBe('https://gateway-collector.test.svc:4318');
    expect(() => construct.otlpGrpcEndpoint).toThrow('receives no OTLP over gRPC');
  });

  test('of a sidecar are local', () => {
    const { construct, config, objects } = collector({ pipelines: traces, mode: CollectorMode.SIDECAR });
    expect(construct.otlpGrpcEndpoint).toBe('localhost:4317');
    expect(config.receivers.otlp.protocols.grpc.endpoint).toBe('localhost:4317');
    expect(construct.podSelector).toEqual({ 'sidecar.opentelemetry.io/injected': 'test.gateway' });
    expect(() => construct.headlessHost).toThrow('has no Service');
    expect(namesOf(objects)).toEqual(['OpenTelemetryCollector/gateway']);
  });
});

test.each<[object, string]>([
  [{ replica: 2 }, 'replica is not a known field; did you mean "replicas"?'],
  [{ mode: CollectorMode.STATEFUL_SET, metadata: { name: 'a'.repeat(43) } }, 'use at most 42 characters'],
  [{ mode: 'deamonset' }, 'did you mean "daemonset"?'],
  [{ replicas: 2, autoscaling: { maxReplicas: 3 } }, 'replicas is 2, but autoscaling already decides'],
  [{ externalScaling: true, autoscaling: { maxReplicas: 3 } }, 'externalScaling is true, but autoscaling already decides'],
  [{ mode: CollectorMode.DAEMON_SET, autoscaling: { maxReplicas: 3 } }, 'autoscaling is set, but a daemonset has no replicas'],
  [{ mode: CollectorMode.SIDECAR, operator: false }, 'only the operator injects sidecars'],
  [{ mode: CollectorMode.STATEFUL_SET, operator: false, targetAllocator: {} }, 'targetAllocator is set, but it needs the operator'],
  [{ mode: CollectorMode.SIDECAR, podLabels: { a: 'b' } }, 'a sidecar has no pods of its own'],
  [{ podLabels: { 'app.kubernetes.io/instance': 'x' } }, 'the pods\' selector needs "test.c"'],
  [{ config: {}, configFile: 'a.yaml' }, 'but config is set too'],
  [{ config: { recievers: {} } }, 'config.recievers is not a known field; did you mean "receivers"?'],
  [{ config: { exporters: { otlp: { endpoint: Env.text('a') } } } }, 'config.exporters.otlp.endpoint is an instance of Env'],
  [{ config: { exporters: { otlp: { timeout: NaN } } } }, 'timeout is NaN'],
  [{ image: 'a/b:1', distribution: CollectorDistribution.K8S }, 'but the image is already "a/b:1"'],
  [{ aliasServiceName: 'c-collector' }, "already one of the collector's Services"],
  [{ mounts: [CollectorMount.claim('/data', Size.gibibytes(1))] }, 'mounts[0] is a claim, which a deployment cannot have'],
  [{ mounts: [CollectorMount.emptyDir('/conf')] }, 'already mounted'],
  [
    {
      ports: [
        { name: 'a', port: 1 },
        { name: 'b', port: 1, protocol: CollectorPortProtocol.TCP },
      ],
    },
    'same name or number as ports[0]',
  ],
  [
    { pipelines: { traces: { receivers: [debug], exporters: [debug] } } },
    'pipelines.traces.receivers[0] is an instance of CollectorExporter, but must be a CollectorReceiver',
  ],
])('refuses %j', (props, message) => {
  const chart = Testing.chart();
  expect(() => new OtelCollector(chart, 'c', { metadata: { namespace: 'test' }, ...props })).toThrow(message);
});

test('a mistake in the config fails synthesis', () => {
  const config = { ...rawConfig(), exporters: { otlp_http: { endpoint: 'https://b' } } };
  for (const operator of [true, false]) expect(() => collector({ config, operator })).toThrow(/collector-\S+ at chart\/gateway[^]*"debug"/);
});

test('random valid props synthesize without a finding, to the same bytes each time', () => {
  fc.assert(fc.property(arbitraryCollector(), build => {
    const { warnings, yaml } = synth(chart => build(chart, 'gateway'));
    expect(warnings).toEqual([]);
    expect(synth(chart => build(chart, 'gateway')).yaml).toBe(yaml);
  }), { seed: 5, numRuns: 60 });
});
