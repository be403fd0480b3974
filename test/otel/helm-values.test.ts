import { join } from 'node:path';
import { Chart, JsonPatch } from 'cdk8s';
import { collector, parseConfig, rightsOf, traces } from './support';
import { CollectorMode, CollectorPreset, OtelCollector, OtelCollectorHelmOptions } from '../../src/otel';
import { chartConfig } from '../../src/otel/model/chart/config';
import { synth, tempFile } from '../support/synth';

const HEAD = `image: { repository: otel/opentelemetry-collector-contrib }
resources: { requests: { cpu: 1, memory: 1Gi }, limits: { memory: 1Gi } }
`;
const FULLNAME = 'otel-opentelemetry-collector';

function fromFile(file: string, options?: OtelCollectorHelmOptions, more?: (built: OtelCollector) => void) {
  const result = synth((chart: Chart) => {
    const built = OtelCollector.fromHelmValues(chart, 'otel', file, options);
    more?.(built);
    return built;
  });
  const { kind, name } = result.construct.resource;
  const workload = result.one(kind, name);
  const pod = workload.spec.template.spec;
  const config = parseConfig(result.one('ConfigMap', name).data['collector.yaml']);
  return { ...result, workload, pod, container: pod.containers[0], config, pipelines: config.service.pipelines };
}

/** The mode, image and resources take the first three lines. */
const imported = (values: string, mode = 'deployment', options?: OtelCollectorHelmOptions, more?: (built: OtelCollector) => void) =>
  fromFile(tempFile(`mode: ${mode}\n${HEAD}${values}`, 'values.yaml'), options, more);

test('a system priority class comes with the quota that GKE asks for, from values and from props', () => {
  const priorityClassName = 'system-node-critical';
  for (const { one } of [imported(`priorityClassName: ${priorityClassName}\n`), collector({ pipelines: traces, priorityClassName })]) {
    expect(one('ResourceQuota').spec.scopeSelector.matchExpressions[0].values).toEqual([priorityClassName]);
  }
});

test('a gateway\'s values give the chart\'s pipelines, Service, account, rights and scaling', () => {
  const { one, objects, pipelines, config, workload, pod, container, construct } = fromFile(join(__dirname, 'files/gateway-values.yaml'));
  expect(pipelines).toEqual({
    logs: { receivers: ['otlp'], processors: ['k8s_attributes', 'memory_limiter', 'batch'], exporters: ['debug'] },
    metrics: { receivers: ['otlp'], processors: ['k8s_attributes', 'memory_limiter', 'batch'], exporters: ['prometheusremotewrite'] },
    traces: {
      receivers: ['otlp', 'jaeger', 'zipkin'],
      processors: ['k8s_attributes', 'memory_limiter', 'filter/health', 'batch'],
      exporters: ['otlp/tempo'],
    },
  });
  expect(config.processors.k8s_attributes.extract.labels).toEqual([{ from: 'pod', key_regex: '(.*)', tag_name: '$$1' }]);

  const service = one('Service', 'otel-gateway');
  expect(construct.aliasService?.name).toBe('otel-gateway');
  expect(service.metadata.annotations).toEqual({ 'service.beta.kubernetes.io/aws-load-balancer-scheme': 'internal' });
  expect(service.spec.type).toBe('LoadBalancer');
  expect(service.spec.ports.map(({ name, port, protocol }: any) => `${name} ${port}/${protocol}`)).toEqual([
    'jaeger-compact 6831/UDP', 'jaeger-grpc 14250/TCP', 'jaeger-thrift 14268/TCP', 'metrics 8888/TCP', 'otlp 4317/TCP',
    'otlp-http 4318/TCP', 'zipkin 9411/TCP',
  ]);
  expect(service.spec.selector).toEqual({
    'app.kubernetes.io/name': 'opentelemetry-collector',
    'app.kubernetes.io/instance': 'otel',
    'component': 'standalone-collector',
  });
  expect(workload.spec.template.metadata.labels).toMatchObject(service.spec.selector);
  expect(service.metadata.labels).toMatchObject(one('ServiceMonitor').spec.selector.matchLabels);
  expect(one('ServiceMonitor').metadata.labels.release).toBe('kps');

  expect(one('ServiceAccount', pod.serviceAccountName).metadata)
    .toMatchObject({ name: 'otel-gateway', annotations: { 'eks.amazonaws.com/role-arn': 'arn:aws:iam::111122223333:role/otel' } });
  expect(rightsOf(objects, 'otel-gateway')).toEqual(['apps/replicasets', 'namespaces', 'pods'].map(what => `get,list,watch ${what}`));
  expect(one('HorizontalPodAutoscaler').spec).toMatchObject({
    scaleTargetRef: { name: 'otel-collector' },
    minReplicas: 3,
    maxReplicas: 12,
    metrics: [{ resource: { name: 'cpu', target: { averageUtilization: 70 } } }],
  });
  expect(one('PodDisruptionBudget').spec).toEqual({ minAvailable: 2, selector: workload.spec.selector });
  expect([workload.spec.replicas, workload.spec.strategy.rollingUpdate]).toEqual([undefined, { maxUnavailable: 0, maxSurge: 1 }]);
  expect(pod).toMatchObject({ terminationGracePeriodSeconds: 90, topologySpreadConstraints: [{ maxSkew: 1 }] });
  expect(container).toMatchObject({
    name: 'opentelemetry-collector',
    image: 'otel/opentelemetry-collector-contrib:0.158.0',
    envFrom: [{ secretRef: { name: 'otel-backend' } }],
    lifecycle: { preStop: { sleep: { seconds: 15 } } },
    env: expect.arrayContaining([{ name: 'GOMEMLIMIT', value: '1638MiB' }]),
  });
});

test.each([
  ['', undefined, FULLNAME, 'otel-collector'],
  ['', 'prod', 'prod-opentelemetry-collector', 'otel-collector'],
  ['', 'my-opentelemetry-collector', 'my-opentelemetry-collector', 'otel-collector'],
  ['nameOverride: agent', 'prod', 'prod-agent', 'otel-collector'],
  ['fullnameOverride: otel-collector', 'prod', 'otel-collector', 'otel-collector-collector'],
])('%j in the release %s keeps the Service %s, beside the workload %s', (values, releaseName, service, workload) => {
  const { construct, warnings } = imported(values, 'deployment', { releaseName });
  expect([construct.aliasService?.name, construct.resource.name, warnings]).toEqual([service, workload, []]);
});

test('a null removes a default, and elsewhere is a component without settings', () => {
  const { config, pipelines, one, warnings } = imported(`
ports:
  { zipkin: null, jaeger-compact: null, jaeger-grpc: null, jaeger-thrift: { enabled: false }, otlp-http: null, otlp: { servicePort: 80 } }
config:
  receivers: { jaeger: null, zipkin: null, prometheus: null, otlp: { protocols: { http: null } } }
  exporters: { debug: null, nop: null }
  service: { pipelines: { logs: null, metrics: null, traces: { receivers: [otlp], exporters: [nop] } } }`);
  expect([config.receivers, config.exporters])
    .toEqual([{ otlp: { protocols: { grpc: { endpoint: '${env:MY_POD_IP}:4317' } } } }, { nop: {} }]);
  expect(Object.keys(pipelines)).toEqual(['traces']);
  expect(one('Service', FULLNAME).spec.ports).toEqual([{ name: 'otlp', port: 80, targetPort: 4317, protocol: 'TCP', appProtocol: 'grpc' }]);
  expect(warnings).toEqual([]);
});

test('alternateConfig replaces the defaults, and presets go under it', () => {
  const { config, pipelines } = imported(`
presets: { clusterMetrics: { enabled: true }, kubernetesEvents: { enabled: true } }
alternateConfig:
  receivers: { k8s_cluster: { collection_interval: 1m } }
  exporters: { debug: {} }
  service: { pipelines: { logs: { exporters: [debug] }, metrics: { exporters: [debug] } } }`);
  expect(Object.keys(config.receivers)).toEqual(['k8s_cluster', 'k8sobjects']);
  expect(config.receivers.k8s_cluster).toEqual({ collection_interval: '1m' });
  expect([pipelines.logs.receivers, pipelines.metrics.receivers]).toEqual([['k8sobjects'], ['k8s_cluster']]);
});

test('an agent keeps its host ports, nodes and checkpoints, and does not read its own logs', () => {
  const { construct, pod, container, config, pipelines, objects } = imported(`
ports: { zipkin: { hostPort: 0 } }
presets:
  logsCollection: { enabled: true, storeCheckpoints: true }
  hostMetrics: { enabled: true }
  kubeletMetrics: { enabled: true }
config: { receivers: { filelog: { start_at: beginning } } }`, 'daemonset');
  expect([construct.aliasService, pod.tolerations]).toEqual([undefined, undefined]);
  expect(container.ports.flatMap(({ hostPort }: any) => hostPort ?? [])).toEqual([6831, 14250, 14268, 4317, 4318]);
  expect(pod.volumes.flatMap(({ hostPath }: any) => hostPath?.path ?? []))
    .toEqual(['/var/log/pods', '/var/lib/docker/containers', '/var/lib/otelcol', '/']);
  expect(container.securityContext).toMatchObject({ runAsUser: 0, capabilities: { drop: ['ALL'] } });
  expect(pipelines.metrics.receivers).toEqual(['otlp', 'prometheus', 'hostmetrics', 'kubeletstats']);
  expect(config.receivers.file_log).toMatchObject({ start_at: 'beginning', storage: 'file_storage' });
  expect(config.receivers.file_log.exclude).toContain('/var/log/pods/test_otel-collector-*/opentelemetry-collector/*.log');
  expect(rightsOf(objects, FULLNAME)).toEqual(['get,list,watch nodes/stats']);
});

test('an older image keeps the former names', () => {
  const values = `mode: daemonset
image: { repository: otel/opentelemetry-collector-contrib, tag: 0.140.0 }
presets: { logsCollection: { enabled: true }, kubernetesAttributes: { enabled: true } }`;
  expect(fromFile(tempFile(values)).pipelines.logs)
    .toMatchObject({ receivers: ['otlp', 'filelog'], processors: ['k8sattributes', 'memory_limiter', 'batch'] });
});

test('the lists of objects and detectors join those of the values, and a DaemonSet elects a leader', () => {
  const { config } = imported(`
presets: { kubernetesObjects: { enabled: true, core: { enabled: false } }, resourceDetection: { enabled: true, eks: { enabled: true } } }
clusterRole: { rules: [{ apiGroups: [""], resources: [configmaps], verbs: [get, list] }] }
config:
  receivers: { k8sobjects: { objects: [{ name: configmaps }] } }
  processors: { resourcedetection/env: { detectors: [system, env] } }`, 'daemonset');
  const names = config.receivers.k8sobjects.objects.map(({ name }: any) => name);
  expect([names[0], names.at(-1), names.includes('pods')]).toEqual(['roles', 'configmaps', false]);
  expect(config.processors['resourcedetection/env'].detectors).toEqual(['system', 'env', 'k8s_api', 'eks']);
  expect(config.extensions[config.receivers.k8sobjects.k8s_leader_elector].lease_name).toBe('k8s.objects.receiver.opentelemetry.io');
});

test('own metrics that are pushed are no longer scraped', () => {
  const { config, pipelines } = imported('internalTelemetryViaOTLP: { endpoint: "https://own.example.com", metrics: { enabled: true } }');
  expect([config.receivers.prometheus, pipelines.metrics.receivers]).toEqual([undefined, ['otlp']]);
  expect(config.service.telemetry.metrics.readers)
    .toEqual([{ periodic: { exporter: { otlp: { protocol: 'http/protobuf', endpoint: 'https://own.example.com' } } } }]);
});

test('a StatefulSet keeps its claims, containers, variables and security context', () => {
  const { workload, pod, container } = imported(`
statefulset:
  podManagementPolicy: OrderedReady
  volumeClaimTemplates: [{ metadata: { name: queue }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } }]
extraVolumeMounts: [{ name: queue, mountPath: /queue }]
initContainers: [{ name: chown, image: "busybox:1.37" }]
podSecurityContext: { fsGroup: 5 }
imagePullSecrets: [{ name: registry }]
command: { name: otelcol-contrib, extraArgs: [--feature-gates=a.b] }
extraEnvs: [{ name: Z, value: z }, { name: GOMEMLIMIT, value: 500MiB }, { name: A, value: $(Z) }]
livenessProbe: { periodSeconds: 7 }`, 'statefulset');
  expect(workload.spec).toMatchObject({ podManagementPolicy: 'OrderedReady', volumeClaimTemplates: [{ metadata: { name: 'queue' } }] });
  expect(pod).toMatchObject({ initContainers: [{ name: 'chown' }], imagePullSecrets: [{ name: 'registry' }] });
  expect([pod.securityContext, container.securityContext]).toEqual([{ fsGroup: 5 }, {}]);
  expect([container.command, container.args.at(-1)]).toEqual([['/otelcol-contrib'], '--feature-gates=a.b']);
  expect(container.env.filter(({ value }: any) => value).map(({ value }: any) => value)).toEqual(['z', '500MiB', '$(Z)']);
  expect(container.livenessProbe).toEqual({ periodSeconds: 7, httpGet: { path: '/', port: 13133 } });
});

test('a scaler among the extra manifests scales our workload', () => {
  const { one, workload } = imported(`
replicaCount: 0
extraManifests:
  - apiVersion: keda.sh/v1alpha1
    kind: ScaledObject
    metadata: { name: '{{ include "opentelemetry-collector.fullname" . }}' }
    spec:
      scaleTargetRef: { name: '{{ include "opentelemetry-collector.fullname" . }}' }
      triggers: [{ type: cpu, metricType: Utilization, metadata: { value: "70" } }]`);
  expect([one('ScaledObject', FULLNAME).spec.scaleTargetRef.name, workload.spec.replicas]).toEqual(['otel-collector', undefined]);
});

test('what code adds gets its rights', () => {
  const { objects, pipelines } = imported('', 'deployment', {}, built => built.addPreset(CollectorPreset.kubernetesEvents()));
  expect([pipelines.logs.receivers, rightsOf(objects, FULLNAME)]).toEqual([['otlp', 'k8s_objects'], ['list,watch events.k8s.io/events']]);
});

test.each([
  ['{{ .Release.Name }}.{{.Release.Namespace}}', 'otel.test'],
  ['{{ template "opentelemetry-collector.fullname" $ }}', FULLNAME],
  ['a {{- .Values.global.stage | upper -}} b', 'aPRODb'],
  ['{{ .Values.global.absent | default "x" | quote }}{{/* nothing */}}', '"x"'],
  ['{{ `{{ .Labels }}` }} {{ "{{" }}', '{{ .Labels }} {{'],
])('the template %s gives %s, where the chart evaluates it', (template, text) => {
  const given = JSON.stringify(template);
  const { workload, container } = imported(`global: { stage: prod }
podAnnotations: { a: ${given} }
extraEnvs: [{ name: A, value: ${given} }]`);
  expect([workload.spec.template.metadata.annotations.a, container.env.at(-1).value]).toEqual([text, template]);
});

test.each([
  ['replicas: 2', /values.yaml:4: replicas /],
  ['presets:\n  hostMetric: { enabled: true }', /values.yaml:5: presets.hostMetric .*hostMetrics/],
  ['presets:\n  profiling: { enabled: true }', 'values.yaml:5: presets.profiling.enabled is true, but we have no preset'],
  ['configMap:\n  existingName: mine', 'values.yaml:5: configMap.existingName is "mine"'],
  ['prometheusRule:\n  defaultRules: { enabled: true }', 'values.yaml:5: prometheusRule.defaultRules.enabled is true'],
  ['podLabels:\n  a: "{{ if .Values.x }}b{{ end }}"', 'values.yaml:5: podLabels.a holds "{{ if .Values.x }}"'],
  ['podLabels:\n  a: "{{ .Values.image.tag }}"', 'values.yaml:5: podLabels.a holds "{{ .Values.image.tag }}"'],
  ['podLabels:\n  a: "{{ .Release.Name"', 'values.yaml:5: podLabels.a holds "{{"'],
  ['podLabels:\n  component: mine', 'values.yaml:5: podLabels.component is "mine"'],
  ['ports:\n  mine: { enabled: true }', 'values.yaml:5: ports.mine.containerPort is missing'],
  ['rollout:\n  rollingUpdate: { maxSurge: many }', /values.yaml:5: .*maxSurge is "many"/],
  ['podDisruptionBudget: { enabled: true, minAvailable: 1, maxUnavailable: 1 }', /values.yaml:4: .* has 2 amounts/],
  ['config:\n  exporters:\n    debug: loud', 'values.yaml:6: config.exporters.debug is "loud"'],
  ['---\nmode: daemonset', /values.yaml:5: has a second document/],
])('refuses %j with its line', (values, message) => expect(() => imported(values)).toThrow(message));

test.each([
  ['config: { exporters: { otlp_http: { endpoint: "https://a.example.com", headers: { authorization: Bearer hunter2 } } } }', 'credential'],
  ['extraEnvs: [{ name: API_TOKEN, value: hunter2 }]', 'credential'],
  ['command: { extraArgs: ["--set=exporters.kafka.auth.sasl.password=hunter2"] }', 'credential'],
  [`internalTelemetryViaOTLP:
  { endpoint: "https://a.example.com", logs: { enabled: true }, headers: [{ name: api-key, value: hunter2 }] }`, 'credential'],
  ['extraManifests: [{ apiVersion: v1, kind: Secret, metadata: { name: a }, stringData: { a: hunter2 } }]', /values.yaml:4: .*unencrypted/],
  ['extraManifests: ["stringData: { a: hunter2 }"]', 'values.yaml:4: extraManifests[0] is YAML inside a text'],
  ['alternateConfig: |\n  exporters: { a: { password: hunter2 } }', 'values.yaml:4: alternateConfig is YAML inside a text'],
  ['config: { exporters: { otlp_http: { headers: { a: \'{{ "me:hunter2" | b64enc }}\' } } } }', 'holds "{{ *** | b64enc }}"'],
])('the secret in %j stops synthesis, and is not shown', (values, message) => {
  expect(() => imported(values)).toThrow(message);
  expect(() => imported(values)).not.toThrow('hunter2');
});

test.each([
  ['config:\n  exporters:\n    debug:\n      verbosty: basic', '7, config.exporters.debug.verbosty'],
  ['config:\n  service:\n    pipelines:\n      logs: { exporters: [absent] }', '7, config.service.pipelines.logs.exporters[0]'],
  ['presets: { logsCollection: { enabled: true } }\nconfig:\n  receivers:\n    filelog: { a: b }', '7, config.receivers.filelog.a'],
  ['extraEnvs:\n- { name: A, value: a }\n- { name: API_TOKEN, value: hunter2 }', '6, extraEnvs[1].value'],
  ['extraContainers:\n- { name: a, image: "a:1", env: [{ name: PASSWORD, value: hunter2 }] }', '5, extraContainers[0].env[0].value'],
  ['extraVolumeMounts:\n- { name: absent, mountPath: /a }', '5, extraVolumeMounts[0].name'],
])('a finding on %j leads to its line', (values, place) => expect(() => imported(values)).toThrow(`values.yaml:${place})`));

test('a finding on what code added names no line', () => {
  const add = (built: OtelCollector) => built.resource.addJsonPatch(
    JsonPatch.add('/spec/template/spec/containers/0/env/-', { name: 'API_TOKEN', value: 'hunter2' }));
  expect(() => imported('extraEnvs: [{ name: A, value: a }]', 'deployment', {}, add)).toThrow(/a credential in plain text\n/);
});

test.each([
  ['opentelemetry-collector:\n  mode: daemonset', ':1: opentelemetry-collector holds the chart\'s values'],
  ['kind: HelmRelease\nspec:\n  values: { mode: daemonset }', ':3: spec.values holds the chart\'s values'],
])('%j is told where its values are', (text, message) => expect(() => fromFile(tempFile(text))).toThrow(message));

test('the heading that "helm get values" prints is no value', () => {
  expect(fromFile(tempFile(`USER-SUPPLIED VALUES:\nmode: deployment\n${HEAD}`)).yaml).toBe(imported('').yaml);
});

test('values that nobody has validated give the same config, with their expressions left in', () => {
  const values = {
    presets: { kubernetesAttributes: { enabled: true }, hostMetrics: null },
    config: { processors: { batch: { timeout: '1s' } } },
  };
  const { config } = imported(Object.entries(values).map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join('\n'));
  expect(chartConfig({ ...values, unknown: 1 }, 'otel', 'test')).toEqual(config);
  expect(chartConfig({ presets: 'x', config: { exporters: { a: '{{ if }}' } } }, 'otel', 'test').exporters)
    .toEqual({ a: '{{ if }}', debug: {} });
});

test('disruptionBudget reaches the resource or the plain object, and needs replicas', () => {
  const props = { pipelines: traces, replicas: 3, disruptionBudget: { minAvailable: '50%' } };
  expect(collector(props).spec.podDisruptionBudget).toEqual({ minAvailable: '50%' });
  expect(collector({ ...props, operator: false }).one('PodDisruptionBudget').spec)
    .toEqual({ minAvailable: '50%', selector: expect.anything() });
  expect(() => collector({ ...props, replicas: undefined, mode: CollectorMode.DAEMON_SET }))
    .toThrow('disruptionBudget is set, but a daemonset');
});
