import { collector, contrib, CUSTOM_IMAGE, plain, service, using } from './fixtures';
import { balancerBypassed, routingKey } from '../../../src/otel/rules/balancing';
import { exporterLoop, exporterMismatch, exporterUrl, headerLineBreak } from '../../../src/otel/rules/delivery';
import { fileAccess, fileMissing } from '../../../src/otel/rules/files';
import { bareDuration, featureGate, ottlInvalid, settingValue } from '../../../src/otel/rules/schema';
import { describeRule } from '../../support/check';

const exporter = (id: string, body: object, spec: object = {}, name = 'gw') => collector(using('exporters', id, body), spec, name);
const processor = (id: string, body: object, spec: object = {}) => collector(using('processors', id, body), spec);
const plainly = { tls: { insecure: true } };

describeRule(settingValue, {
  fails: [
    ['a near miss', exporter('otlp_http', { encoding: 'jsno' }), { severity: 'error', fix: 'did you mean "json"?' }],
    ['a missing setting', processor('resource', { attributes: [{ action: 'insert', value: 1 }] }), { field: /attributes\[0\].key$/ }],
    ['a conflict with a default', exporter('otlp', { retry_on_failure: { max_elapsed_time: '10s' } }), { message: /30s by default/ }],
    ['a component in no pipeline', collector({ processors: { attributes: {} } }), { severity: 'warning' }],
    ['a custom image', exporter('otlp', { compression: 'br' }, { image: CUSTOM_IMAGE }),
      { severity: 'warning', message: /as of 0.158.0$/ }],
  ],
  passes: [
    ['a section that is turned off', exporter('otlp', { sending_queue: { enabled: false, queue_size: 0 } })],
    ['a variable', exporter('otlp', { compression: '${env:COMPRESSION}' })],
    ['what an older release may have had', exporter('otlp', { compression: 'brotli' }, { image: contrib('0.100.0') })],
    ['a policy from an extension', collector({
      ...using('processors', 'tail_sampling', { policies: [{ name: 'a', type: 'own', own: { a: 1 } }] }), extensions: { own: {} },
    })],
  ],
});

const flattening = (spec: object) => processor('transform', { flatten_data: true }, spec);

describeRule(featureGate, {
  fails: [['a gate that is off', flattening({}), { message: /transform.flatten.logs/ }]],
  passes: [['a gate that is on', flattening({ args: { 'feature-gates': '+transform.flatten.logs' } })]],
});

describeRule(bareDuration, {
  fails: [
    ['an exporter\'s timeout', exporter('otlp_http', { timeout: 30 }), { severity: 'error', fix: 'add a unit, as in 30s' }],
    ['another duration', processor('batch', { timeout: 5 }), { severity: 'warning' }],
  ],
  passes: [['zero', exporter('otlp', { timeout: 0 })], ['five seconds in nanoseconds', exporter('otlp', { timeout: 5e9 })]],
});

const statement = (text: string, spec: object = {}) => processor('transform', { trace_statements: [text] }, spec);

describeRule(ottlInvalid, {
  fails: [
    ['single quotes', statement('set(span.name, \'a\')'), { severity: 'error', fix: /double quotes/ }],
    ['an open bracket', statement('set(span.name, "a"'), { message: /ends too early/ }],
    ['a lone backslash', statement('replace_pattern(span.name, "\\d", "")'), { fix: /double the backslash/ }],
    ['a function', statement('set(span.name, Concatt(["a"], ""))'), { fix: 'did you mean "Concat"?' }],
    ['a missing argument', statement('set(span.name)'), { fix: 'give it Target and Value' }],
    ['a path', statement('set(span.atributes["a"], 1)'), { fix: 'did you mean "attributes"?' }],
    ['a path without its context', statement('set(kind, 1)'), { fix: 'write span.kind' }],
    ['a condition', processor('filter', { traces: { span: ['name == "a" && kind == 1'] } }), { fix: /"and"/ }],
    ['a function that a newer release may have', statement('novelty(span.name)', { image: contrib('0.170.0') }), { severity: 'warning' }],
  ],
  passes: [
    ['a lambda', statement('set(span.attributes, Filter(span.attributes, (key, _) => key != "a"))')],
    ['a variable', statement('set(span.name, ${env:NAME})')],
    ['many brackets', statement(`set(span.name, "a") where ${'('.repeat(60)}span.kind == 1${')'.repeat(60)}`)],
    ['more brackets than can be read', statement(`set(span.name, "a") where ${'('.repeat(50_000)}true${')'.repeat(50_000)}`)],
  ],
});

describeRule(exporterLoop, {
  fails: [
    ['localhost', exporter('otlp', { endpoint: 'localhost:4317' }), { severity: 'error', message: /"localhost:4317"/ }],
    ['its own Service', exporter('otlp', { endpoint: 'dns:///gw-collector.obs.svc:4317' }), { message: /"traces"/ }],
    ['its own replicas', exporter('loadbalancing', { resolver: { dns: { hostname: 'gw-collector-headless' } } }), { field: /hostname$/ }],
  ],
  passes: [
    ['another port', exporter('otlp', { endpoint: 'localhost:4319' })],
    ['a receiver of another pipeline', collector({
      receivers: { 'otlp/second': { protocols: { grpc: { endpoint: '0.0.0.0:4319' } } } },
      exporters: { otlp: { endpoint: 'localhost:4319' } },
      service: { pipelines: { 'traces': { exporters: ['otlp'] }, 'traces/second': { receivers: ['otlp/second'], exporters: ['debug'] } } },
    })],
  ],
});

const toGateway = (id: string, body: object, gateway: object = collector()) => [gateway, exporter(id, body, {}, 'agent')].flat();
const secured = collector({ receivers: { otlp: { protocols: { grpc: { tls: { cert_file: '/a', key_file: '/b' } } } } } });

describeRule(exporterMismatch, {
  fails: [
    ['TLS to a plain port', toGateway('otlp', { endpoint: 'gw-collector:4317' }), { severity: 'error', fix: /insecure to true/ }],
    ['no TLS to a port that needs it', toGateway('otlp', { endpoint: 'gw-collector:4317', ...plainly }, secured), { message: /needs it/ }],
    ['HTTP to a port for gRPC', toGateway('otlphttp', { endpoint: 'http://gw-collector.obs:4317' }), { severity: 'error' }],
    ['a port that a Service maps', toGateway('otlphttp', { endpoint: 'http://gw:80' }, [...plain(), service({ port: 80, targetPort: 4317 })]),
      { message: /speaks HTTP/ }],
    ['the usual port of the other protocol', exporter('otlp', { endpoint: 'backend:4318' }), { severity: 'warning' }],
  ],
  passes: [
    ['a matching pair', toGateway('otlp', { endpoint: 'gw-collector:4317', ...plainly })],
    ['TLS on both sides', toGateway('otlp', { endpoint: 'gw-collector:4317' }, secured)],
    ['a backend that the manifests do not show', exporter('otlp', { endpoint: 'backend:4317' })],
  ],
});

describeRule(exporterUrl, {
  fails: [
    ['no scheme', exporter('otlphttp', { endpoint: 'backend:4318' }), { fix: /https:/ }],
    ['remote write without one', collector(using('exporters', 'prometheusremotewrite', {}, 'metrics')), { message: /needs a URL/ }],
    ['a signal\'s path', exporter('otlphttp', { endpoint: 'https://backend/v1/traces' }), { fix: /traces_endpoint/ }],
  ],
  passes: [
    ['a whole URL for the signal', exporter('otlphttp', { endpoint: 'https://a/v1/traces', traces_endpoint: 'https://a/v1/traces' })],
    ['a variable', exporter('otlphttp', { endpoint: '${env:BACKEND}' })],
  ],
});

const withToken = (token: string) => [
  { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'backend', namespace: 'obs' }, data: { token: btoa(token) } },
  exporter('otlp', { headers: { authorization: 'Bearer ${env:TOKEN}' } },
    { env: [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'backend', key: 'token' } } }] }),
];

describeRule(headerLineBreak, {
  fails: [
    ['a Secret', withToken('abc\n'), { message: 'takes the variable TOKEN, whose value has a line break' }],
    ['a block of text', exporter('otlp', { headers: { tenant: 'a\n' } }), { field: /tenant$/ }],
  ],
  passes: [['one line', withToken('abc')]],
});

const balanced = (key: string, signal: string) => collector(using('exporters', 'load_balancing', { routing_key: key }, signal));

describeRule(routingKey, {
  fails: [['metrics by trace', balanced('traceID', 'metrics'), { severity: 'error' }],
    ['spans by stream', balanced('streamID', 'traces'), {}]],
  passes: [['metrics by stream', balanced('streamID', 'metrics')]],
});

const sampler = (replicas: number) => collector(using('processors', 'tail_sampling'), { replicas }, 'sampler');
const tier = exporter('load_balancing', { resolver: { dns: { hostname: 'sampler-collector-headless' } } }, {}, 'tier');
const direct = exporter('otlp', { endpoint: 'sampler-collector:4317' });

describeRule(balancerBypassed, {
  fails: [['a sender beside the tier', [sampler(2), tier, direct], { severity: 'error', message: /"sampler"/ }]],
  passes: [['the tier alone', [sampler(2), tier]], ['one replica', [sampler(1), tier, direct]]],
});

const mounted = (mountPath: string, volume: object, mount: object = {}) =>
  ({ volumes: [{ name: 'files', ...volume }], volumeMounts: [{ name: 'files', mountPath, ...mount }] });
const trusting = (file: string, spec: object = {}) => exporter('otlp', { tls: { ca_file: file } }, spec);
const store = (body: object, spec: object = {}) => collector(using('extensions', 'file_storage', body), spec);

describeRule(fileMissing, {
  fails: [
    ['a certificate', trusting('/certs/ca.crt'), { severity: 'error', field: /ca_file$/ }],
    ['the node\'s root', collector(using('receivers', 'host_metrics', { root_path: '/hostfs' }, 'metrics')), { field: /root_path$/ }],
    ['the default store', store({}), { severity: 'error', message: /by default/ }],
    ['a folder in an empty volume', store({ directory: '/data/a' }, mounted('/data', { emptyDir: {} })), { fix: /create_directory/ }],
    ['a file that a webhook may mount', trusting('/certs/ca.crt', { podAnnotations: { 'a.example.com/inject': 'true' } }),
      { severity: 'warning' }],
  ],
  passes: [
    ['a mounted file', trusting('/certs/ca.crt', mounted('/certs', { secret: { secretName: 'a' } }))],
    ['the service account\'s file', trusting('/var/run/secrets/kubernetes.io/serviceaccount/ca.crt')],
    ['a custom image', trusting('/certs/ca.crt', { image: CUSTOM_IMAGE })],
  ],
});

const podLogs = (spec: object = {}) => collector(using('receivers', 'file_log', { include: ['/var/log/pods/*/*/*.log'] }, 'logs'),
  { ...mounted('/var/log/pods', { hostPath: { path: '/var/log/pods' } }), ...spec });
const onNode = mounted('/data', { hostPath: { path: '/data', type: 'DirectoryOrCreate' } });

describeRule(fileAccess, {
  fails: [
    ['pod logs as the image\'s user', podLogs(), { severity: 'warning', message: /user 10001/ }],
    ['a read-only store', store({ directory: '/data' }, mounted('/data', { emptyDir: {} }, { readOnly: true })), { severity: 'error' }],
    ['a store in root\'s folder', store({ directory: '/data' }, onNode), { fix: /runAsUser/ }],
  ],
  passes: [
    ['pod logs in root\'s group', podLogs({ podSecurityContext: { runAsUser: 1000, runAsGroup: 0 } })],
    ['a store of root\'s', store({ directory: '/data' }, { ...onNode, securityContext: { runAsUser: 0 } })],
  ],
});
