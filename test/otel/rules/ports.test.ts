import { both, collector, contrib, CUSTOM_IMAGE, operator, plain, service, using } from './fixtures';
import { declaredPort, listenAddress, portCollision, portName, portNotExposed, udpBlocked } from '../../../src/otel/rules/ports';
import { loopbackListener, probeTarget, servicePort } from '../../../src/otel/rules/reachability';
import { describeRule } from '../../support/check';

const grpcAt = (endpoint?: string) => ({ receivers: { otlp: { protocols: { grpc: { endpoint } } } } });
const zipkinAt = (endpoint: string) => using('receivers', 'zipkin', { endpoint });
const beside = (id: string, body: object) =>
  ({ receivers: { [id]: body }, service: { pipelines: { traces: { receivers: ['otlp', id] } } } });
const reader = (host: string, port: number) =>
  ({ service: { telemetry: { metrics: { readers: [{ pull: { exporter: { prometheus: { host, port } } } }] } } } });
const health = (body: object = {}) => using('extensions', 'health_check', body);
const probed = (port: number | string, path = '/') => ({ livenessProbe: { httpGet: { port, path } } });
const statsd = using('receivers', 'statsd', {}, 'metrics');
const prometheus = using('exporters', 'prometheus', { endpoint: '0.0.0.0:8888' }, 'metrics');

describeRule(portCollision, {
  fails: [
    ['an exporter on the port of self-metrics', plain(prometheus), { field: /prometheus.endpoint$/, message: /8888/ }],
    ['the operator\'s default for it', collector(using('exporters', 'prometheus')), { message: /8888 by default/ }],
    ['two receivers', collector(beside('otlp/2', { protocols: { grpc: {} } })), { message: /4317.*"otlp\/2"/ }],
    [
      'a known variable',
      collector(beside('zipkin', { endpoint: ':${env:P}' }), { env: [{ name: 'P', value: '4317' }] }),
      { message: /4317/ },
    ],
  ],
  passes: [
    ['self-metrics elsewhere', collector(both(prometheus, reader('0.0.0.0', 8889)))],
    ['self-metrics off', collector(both(prometheus, { service: { telemetry: { metrics: { level: 'none' } } } }))],
    ['an exporter that lacks its endpoint', plain(using('exporters', 'prometheus'))],
    ['UDP beside TCP', collector(beside('statsd', { endpoint: '0.0.0.0:4317' }))],
    ['two addresses', collector(both(beside('zipkin', { endpoint: 'localhost:4317' }), grpcAt('${env:POD_IP}:4317')))],
    ['an unused receiver', collector({ receivers: { zipkin: { endpoint: ':4317' } } })],
  ],
});

describeRule(listenAddress, {
  fails: [
    ['a port out of range', collector(grpcAt('0.0.0.0:70000')), { message: /65535/ }],
    ['no port', collector(grpcAt('0.0.0.0')), { fix: /PORT/ }],
    ['a URL', collector(grpcAt('http://0.0.0.0:4317')), { message: /address to listen on/ }],
  ],
  passes: [['IPv6', collector(grpcAt('[::]:4317'))], ['a variable', collector(grpcAt('${env:ADDRESS}'))]],
});

describeRule(portName, {
  fails: [['a capital', collector(using('receivers', 'otlp/A', { protocols: { grpc: {}, http: {} } })), { message: /"otlp-A-grpc"/ }]],
  passes: [
    ['a name that gives way to the number', collector(using('receivers', 'otlp/FromOutside', { protocols: { grpc: {} } }))],
    ['no operator', plain(using('receivers', 'zipkin/A'))],
  ],
});

describeRule(declaredPort, {
  fails: [
    ['a long name', collector({}, { ports: [{ name: 'a-very-long-port-name', port: 80 }] }), { field: 'spec.ports[0].name' }],
    ['no name', collector({}, { ports: [{ port: 80 }] }), { field: 'spec.ports[0].name' }],
    ['port 0', collector({}, { ports: [{ name: 'a', port: 0 }] }), { field: 'spec.ports[0].port' }],
  ],
  passes: [['a valid entry', collector({}, { ports: [{ name: 'web', port: 80 }] })]],
});

const fromVariable = grpcAt('0.0.0.0:${env:PORT}');
const env = (value: string) => [{ name: 'PORT', value }];

describeRule(portNotExposed, {
  fails: [
    ['a port from a variable', collector(fromVariable, { env: env('5317') }), { fix: /port 5317 to spec.ports/ }],
    ['one that only the cluster knows', collector(fromVariable, { envFrom: [{ secretRef: { name: 'a' } }] }), { message: /env:PORT/ }],
    [
      'a receiver that the operator does not know',
      collector(using('receivers', 'syslog', { tcp: { listen_address: ':514' } })),
      { fix: /514/ },
    ],
  ],
  passes: [
    ['a declared port', collector(fromVariable, { env: env('5317'), ports: [{ name: 'grpc', port: 5317 }] })],
    ['the default port', collector(grpcAt('0.0.0.0:${env:PORT:-4317}'))],
    ['a host from a variable', collector(grpcAt('${env:POD_IP}:5317'))],
  ],
});

const policy = (ports: object[], podSelector: object = { matchLabels: { 'app.kubernetes.io/instance': 'obs.gw' } }) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { name: 'udp', namespace: 'obs' },
  spec: { podSelector, ingress: [{ ports }] },
});

describeRule(udpBlocked, {
  fails: [
    ['statsd', collector(statsd), { message: /"statsd".*8125/ }],
    ['a policy for other pods', [collector(statsd), policy([], { matchLabels: { app: 'web' } })], { message: /8125/ }],
    ['a policy for TCP', [collector(statsd), policy([{ port: 8125 }])], { fix: /networkPolicy.enabled/ }],
  ],
  passes: [
    ['no policy from the operator', collector(statsd, { networkPolicy: { enabled: false } })],
    ['a policy for UDP', [collector(statsd), policy([{ port: 8000, endPort: 9000, protocol: 'UDP' }])]],
    ['a policy for all pods and ports', [collector(statsd), policy([], {})]],
    [
      'a policy by expression',
      [collector(statsd), policy([], { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['web'] }] })],
    ],
    ['an older operator', [collector(statsd), operator('0.157.0')]],
  ],
});

describeRule(loopbackListener, {
  fails: [
    ['the default under a probe', plain(health(), probed(13133)), { severity: 'error', fix: 'set it to 0.0.0.0:13133' }],
    ['the default behind a Service', [...plain(grpcAt()), service({ port: 4317 })], { severity: 'error', message: /Service "gw"/ }],
    ['self-metrics behind a Service', [...plain(), service({ port: 8888 })], { fix: /reader/ }],
    ['a reader behind a Service', [...plain(reader('localhost', 8888)), service({ port: 8888 })], { field: /prometheus.host$/ }],
    ['a health check under the operator', collector(health({ endpoint: 'localhost:13133' })), { severity: 'error' }],
    ['a receiver that nothing can reach', collector(zipkinAt('127.0.0.1:9411')), { severity: 'warning' }],
    ['an operator that sets no address', [collector(health()), operator('0.121.0')], { severity: 'warning', message: /before 0.122/ }],
    ['the image of such an operator', collector(health(), { image: contrib('0.115.0') }), { message: /before 0.122/ }],
  ],
  passes: [
    ['defaults under the operator', collector(both(health(), grpcAt()))],
    ['defaults before 0.104', plain(health(), { ...probed(13133), image: contrib('0.103.0') })],
    ['a sidecar', collector(grpcAt('localhost:4317'), { mode: 'sidecar' })],
    ['a proxy beside it', plain(grpcAt('localhost:4317'), {}, { containers: [{ name: 'proxy' }] })],
    ['debugging pages', collector(using('extensions', 'zpages'))],
    ['self-metrics that nothing calls', collector(reader('localhost', 8888))],
  ],
});

describeRule(probeTarget, {
  fails: [
    [
      'an idle health check',
      plain({ extensions: { health_check: {} } }, probed(13133)),
      { fix: 'add "health_check" to service.extensions' },
    ],
    ['another port', plain(health(), { ...probed('web'), ports: [{ name: 'web', containerPort: 80 }] }), { fix: /13133/ }],
    ['two probes without a health check, once', plain({}, { ...probed(13133), readinessProbe: { httpGet: { port: 13133 } } }), {}],
    ['another path', plain(health({ path: '/health' }), probed(13133)), { fix: 'probe "/health"' }],
    ['a custom image', plain({}, { ...probed(80), image: CUSTOM_IMAGE }), { severity: 'warning' }],
  ],
  passes: [
    ['the health check', plain(health({ path: '/health' }), probed(13133, 'health?full'))],
    ['a server that we do not know', plain(using('extensions', 'jaegerremotesampling', { http: { endpoint: ':5778' } }), probed(5778))],
  ],
});

describeRule(servicePort, {
  fails: [
    ['a port without a receiver', [...plain(), service({ port: 80, targetPort: 4318 })], { object: 'Service/obs/gw', message: /4318/ }],
    ['several ports, once', [...plain(), service({}, { ports: [{ port: 80 }, { port: 81 }] })], { message: /others to 81/ }],
    ['TCP for UDP', collector(statsd, { ports: [{ name: 'statsd', port: 8125 }] }), { message: /8125\/TCP.*8125\/UDP/ }],
  ],
  passes: [
    ['a receiver\'s port', [...plain(), service({ port: 80, targetPort: 4317 })]],
    ['what the chart leaves open', [...plain(), service({}, { ports: [{ port: 4317 }, { name: 'zipkin', port: 9411 }] })]],
    ['other pods', [...plain(), service({ port: 80 }, { selector: { app: 'gw', tier: 'web' } })]],
  ],
});
