import fc from 'fast-check';
import { Field } from '../../../src/kube/field';
import { operatorNames, operatorPortName, operatorSelector } from '../../../src/kube/otel-operator';
import { describePermission } from '../../../src/kube/permissions';
import { MIB } from '../../../src/kube/quantity';
import { Version } from '../../../src/kube/version';
import { componentsInUse, parseId } from '../../../src/otel/model/facts/components';
import { distributionOf, typeNameIn } from '../../../src/otel/model/facts/distributions';
import { escapeText, escapeValues, expansionsIn } from '../../../src/otel/model/facts/expansion';
import { listenersOf, parseAddress } from '../../../src/otel/model/facts/listeners';
import { limiterThresholds } from '../../../src/otel/model/facts/memory';
import { permissionsOf } from '../../../src/otel/model/facts/permissions';
import { config, piped, using } from '../rules/fixtures';

const read = (patch: object) => Field.of(config(patch));

describe('components', () => {
  test('an id splits at its first slash', () => {
    expect(parseId(' otlp / a/b ')).toEqual({ id: 'otlp/a/b', type: 'otlp', name: 'a/b' });
  });

  test('only listed components are in use, and a receiver keeps the name that an exporter gave up', () => {
    const patch = { ...piped({ traces: [['otlp'], ['otlp', 'spanmetrics']] }, { spanmetrics: {} }), exporters: { otlp: {} } };
    expect(componentsInUse(read(patch)).map(({ kind, canonical }) => `${kind}/${canonical}`))
      .toEqual(['receivers/otlp', 'exporters/otlp_grpc', 'connectors/span_metrics']);
  });

  test.each([['0.143.0', 'otlphttp'], ['0.144.0', 'otlp_http'], [undefined, 'otlphttp']])('release %s calls it %s', (version, name) => {
    for (const type of ['otlphttp', 'otlp_http']) expect(typeNameIn('exporters', type, Version.parse(version))).toBe(name);
  });

  test.each([
    ['otel/opentelemetry-collector:0.158.0', 'core'],
    ['mirror.example.com/cache/otel/opentelemetry-collector-k8s', 'k8s'],
    ['example.com/vendor/opentelemetry-collector:1.0.0', undefined],
  ])('%s is %s', (image, distribution) => expect(distributionOf(image)).toBe(distribution));
});

describe('expansion', () => {
  test('finds schemes, names and fallbacks, and passes over escapes', () => {
    expect(expansionsIn('${A} $${b} $$${env:C:-x:1} $D ${file:/e}').map(({ scheme, name, fallback }) => [scheme, name, fallback]))
      .toEqual([['env', 'A', undefined], ['env', 'C', 'x:1'], ['file', '/e', undefined]]);
  });

  test('escaped text holds no reference, and reads back unchanged', () => {
    fc.assert(fc.property(fc.string({ unit: fc.constantFrom('$', '{', '}', 'a', ':') }), text => {
      expect(expansionsIn(escapeText(text))).toEqual([]);
      expect(escapeText(text).replaceAll('$$', '$')).toBe(text);
    }), { seed: 1 });
  });

  test('escapes values, and leaves keys', () => expect(escapeValues({ $a: ['$1', 2] })).toEqual({ $a: ['$$1', 2] }));
});

describe('listeners', () => {
  const shown = (patch: object, options = {}) =>
    listenersOf(read(patch), options).map(({ portName, host, port, transport }) => `${portName} ${host}:${port}/${transport}`);
  const jaeger = using('receivers', 'jaeger', { protocols: { grpc: null, thrift_compact: {} } });

  test('defaults are on localhost, unless the operator completes them', () => {
    expect(shown(jaeger)).toEqual(['jaeger-grpc localhost:14250/TCP', 'port-6831 localhost:6831/UDP', 'metrics localhost:8888/TCP']);
    expect(shown(jaeger, { operator: true })).toEqual([
      'jaeger-grpc 0.0.0.0:14250/TCP',
      'port-6831 0.0.0.0:6831/UDP',
      'metrics 0.0.0.0:8888/TCP',
    ]);
  });

  test('a transport and a socket file are honoured', () => {
    expect(shown(using('receivers', 'statsd', { transport: 'tcp' }))[0]).toBe('statsd localhost:8125/TCP');
    expect(shown(using('receivers', 'fluentforward', { endpoint: 'unix:///a' }))).toEqual(['metrics localhost:8888/TCP']);
  });

  test.each([
    ['[::]:1', '::', 1],
    [':1', '', 1],
    ['${env:IP}:1', '${env:IP}', 1],
    ['a:${env:PORT:-1}', 'a', undefined],
  ])('splits %s', (address, host, port) => expect(parseAddress(address)).toEqual({ host, port }));
});

describe('permissions', () => {
  const READ = 'get, list, watch';
  const discovery = (settings: object) => ({ config: { scrape_configs: [{ kubernetes_sd_configs: [settings] }] } });

  test.each<[Parameters<typeof using>[0], string, object, string[]]>([
    ['processors', 'k8sattributes', {}, [`${READ} pods`, `${READ} apps/replicasets`, `${READ} namespaces`]],
    ['processors', 'k8s_attributes', { passthrough: true }, []],
    ['processors', 'k8s_attributes', { filter: { namespace: 'a' }, extract: { metadata: ['k8s.node.name'] } }, [`${READ} pods in a`]],
    [
      'processors', 'k8s_attributes',
      { filter: { namespace: 'a' }, extract: { metadata: ['k8s.pod.name'], labels: [{ from: 'node' }] } },
      [`${READ} pods in a`, `${READ} nodes`],
    ],
    ['processors', 'resourcedetection', { detectors: ['env', 'k8s_api'] }, ['get nodes', 'list nodes', 'get namespaces']],
    ['receivers', 'kubeletstats', {}, ['get nodes/stats']],
    [
      'receivers',
      'kubeletstats',
      { metrics: { 'k8s.pod.cpu_limit_utilization': { enabled: true } } },
      ['get nodes/stats', 'get nodes/proxy'],
    ],
    ['receivers', 'k8s_events', { namespaces: ['a', 'b'] }, [`${READ} events in a`, `${READ} events in b`]],
    ['receivers', 'k8s_events', { auth_type: 'kubeConfig' }, []],
    [
      'receivers',
      'k8sobjects',
      { objects: [{ name: 'jobs' }, { name: 'pods', mode: 'watch' }] },
      ['get, list batch/jobs', 'list, watch pods'],
    ],
    ['receivers', 'prometheus', discovery({ role: 'service', namespaces: { own_namespace: true } }), [`${READ} services in obs`]],
    ['receivers', 'prometheus', discovery({ role: 'node', namespaces: { names: ['a'] } }), [`${READ} nodes`]],
    ['receivers', 'prometheus', discovery({ role: 'pod', api_server: 'https://example.com' }), []],
    ['exporters', 'loadbalancing', { resolver: { k8s: { service: 'b.a' } } }, [`${READ} discovery.k8s.io/endpointslices in a`]],
    ['exporters', 'loadbalancing', { resolver: { dns: { hostname: 'b' } } }, []],
    ['extensions', 'k8s_observer', { observe_nodes: true }, ['list, watch pods', 'list, watch nodes']],
    [
      'extensions', 'k8s_leader_elector', { lease_namespace: 'a' },
      ['create, get, update coordination.k8s.io/leases in a', 'delete, list, patch, watch coordination.k8s.io/leases in a'],
    ],
  ])('%s: %s with %j', (kind, id, body, expected) => {
    const needs = permissionsOf(read(using(kind, id, body)), { namespace: 'obs' });
    expect(needs.map(need => `${describePermission(need)}${need.namespace ? ` in ${need.namespace}` : ''}`)).toEqual(expected);
    expect(needs.every(({ component }) => component.id === id)).toBe(true);
  });

  test('k8s_cluster within namespaces needs nothing of the cluster', () => {
    const needs = (body: object) => permissionsOf(read(using('receivers', 'k8s_cluster', body)));
    expect(needs({}).map(({ resource }) => resource)).toEqual(expect.arrayContaining(['nodes', 'cronjobs', 'horizontalpodautoscalers']));
    expect(new Set(needs({ namespaces: ['a'] }).map(({ namespace }) => namespace))).toEqual(new Set(['a']));
  });
});

describe('the operator', () => {
  test('derives names', () => {
    expect(operatorNames('a.b')).toMatchObject({ workload: 'a-b-collector', headlessService: 'a-b-collector-headless' });
    expect(operatorNames('a'.repeat(60)).workload).toBe(`${'a'.repeat(53)}-collector`);
    expect(operatorNames('a'.repeat(43)).monitoringService).toBe(`${'a'.repeat(43)}-collecto-monitoring`);
  });

  test('cuts the namespace first in the instance label', () => {
    expect(operatorSelector('n'.repeat(40), 'a'.repeat(30))['app.kubernetes.io/instance']).toBe(`${'n'.repeat(32)}.${'a'.repeat(30)}`);
  });

  test('names ports', () => {
    expect([operatorPortName('otlp/a_b', 'grpc', 1), operatorPortName('otlp/internal', 'grpc', 1)]).toEqual(['otlp-a-b-grpc', 'port-1']);
  });
});

test.each([
  [{ limit_mib: 100, limit_percentage: 50 }, { soft: 80 * MIB, hard: 100 * MIB }],
  [{ limit_percentage: 80, spike_limit_percentage: 25 }, { soft: 550 * MIB, hard: 800 * MIB }],
  [{ limit_mib: '${env:LIMIT}' }, undefined],
])('a limiter with %j', (settings, thresholds) => {
  expect(limiterThresholds(Field.of(settings), 1000 * MIB)).toEqual(thresholds);
});
