import { alpha, collector, using } from './fixtures';
import { allocatorLosesTargets, allocatorNamespaces, allocatorSelectsNothing, allocatorUnused } from '../../../src/otel/rules/allocator';
import { injectionMisplaced, injectionSkipped, injectionSource } from '../../../src/otel/rules/injection';
import { instrumentationEndpoint, instrumentationSampler } from '../../../src/otel/rules/instrumentation';
import { describeRule } from '../../support/check';

const SIDECAR = 'sidecar.opentelemetry.io/inject';
const key = (name: string) => `instrumentation.opentelemetry.io/${name}`;
const object = (apiVersion: string, kind: string, spec: object, metadata: object = {}) =>
  ({ apiVersion, kind, metadata: { name: 'web', namespace: 'obs', ...metadata }, spec });
const template = (annotations: object, pod: object = {}) =>
  ({ metadata: { annotations }, spec: { containers: [{ name: 'app' }], ...pod } });
const app = (annotations: object, pod: object = {}, metadata: object = {}) =>
  object('apps/v1', 'Deployment', { template: template(annotations, pod) }, metadata);
const namespace = (metadata: object) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'obs', ...metadata } });
const sidecar = (name = 'beside', spec: object = {}) => collector({}, { mode: 'sidecar', ...spec }, name);
const instrumentation = (spec: object = {}, metadata: object = {}) =>
  object('opentelemetry.io/v1alpha1', 'Instrumentation', spec, { name: 'auto', ...metadata });
const asking = (language: string, more: object = {}, pod: object = {}) => app({ [key(`inject-${language}`)]: 'true', ...more }, pod);
const wanted = { [SIDECAR]: 'true' };

describeRule(injectionMisplaced, {
  fails: [
    ['the workload\'s own annotations', app({}, {}, { annotations: wanted }), { fix: 'move it to spec.template.metadata.annotations' }],
    ['a CronJob\'s job',
      object('batch/v1', 'CronJob', { jobTemplate: { metadata: { annotations: wanted }, spec: { template: template({}) } } }),
      { fix: 'move it to spec.jobTemplate.spec.template.metadata.annotations' }],
    ['a namespace\'s label', namespace({ labels: wanted }), { fix: 'move it to metadata.annotations' }],
    ['a misspelt language', asking('node'), { fix: /inject-nodejs/ }],
  ],
  passes: [
    ['the pods', app(wanted)],
    ['both', app(wanted, {}, { annotations: wanted })],
    ['a bare pod', object('v1', 'Pod', {}, { annotations: wanted, labels: { 'sidecar.opentelemetry.io/injected': 'obs.beside' } })],
    ['the namespace too', [namespace({ annotations: wanted }), app({}, {}, { annotations: wanted })]],
  ],
});

describeRule(injectionSource, {
  fails: [
    ['two sidecars', [app(wanted), sidecar('a'), sidecar('b')], { severity: 'error', message: /"a" or "b"/ }],
    ['a collector of another mode', [app({ [SIDECAR]: 'gw' }), collector()], { severity: 'error', message: /mode deployment/ }],
    ['no collector in that mode', [app(wanted), collector()], { severity: 'warning', message: /no sidecar collector/ }],
    ['another namespace', [asking('java'), instrumentation({}, { namespace: 'otel' })], { fix: 'did you mean "otel/auto"?' }],
    ['a misspelt name', [app({ [SIDECAR]: 'besides' }), sidecar()], { fix: 'did you mean "beside"?' }],
    ['another injector\'s word', app({ [SIDECAR]: 'enabled' }), { fix: 'write "true"' }],
  ],
  passes: [
    ['one sidecar among collectors', [app(wanted), sidecar(), collector()]],
    ['a namespace that chooses', [namespace({ annotations: { [SIDECAR]: 'a' } }), app(wanted), sidecar('a'), sidecar('b')]],
    ['a full name', [app({ [key('inject-java')]: 'otel/auto' }), instrumentation({}, { namespace: 'otel' })]],
    ['a source that is deployed elsewhere', asking('java')],
    ['a refusal', [app({ [SIDECAR]: 'false' }), sidecar('a'), sidecar('b')]],
  ],
});

const valueFrom = { secretKeyRef: { name: 'a', key: 'b' } };
const options = { containers: [{ name: 'app', env: [{ name: 'JAVA_TOOL_OPTIONS', valueFrom }] }] };
const executable = { [key('otel-go-auto-target-exe')]: '/app' };

describeRule(injectionSkipped, {
  fails: [
    ['an unknown container', asking('java', { [key('container-names')]: 'web' }), { message: /"web"/ }],
    ['options from a Secret', asking('java', {}, options), { field: /valueFrom$/ }],
    ['two languages', asking('java', { [key('inject-python')]: 'true' }), { fix: /java-container-names/ }],
    ['Go without its program', [asking('go'), instrumentation()], { field: /target-exe/ }],
    ['Go without shared processes', asking('go', executable, { shareProcessNamespace: false }), { field: /shareProcessNamespace/ }],
    ['another account', [app(wanted), sidecar('beside', { serviceAccount: 'otel' })], { message: /"default".*"otel"/ }],
  ],
  passes: [
    ['a named container', asking('java', { [key('container-names')]: 'app' })],
    ['another language\'s options', asking('python', {}, options)],
    ['Go with its program', [asking('go', executable), instrumentation()]],
    ['the same account', [app(wanted, { serviceAccountName: 'otel' }), sidecar('beside', { serviceAccount: 'otel' })]],
  ],
});

const sampling = (type: string, argument?: unknown) => instrumentation({ sampler: { type, argument } });

describeRule(instrumentationSampler, {
  fails: [
    ['a misspelt type', sampling('parent_based_traceidratio'), { fix: /"parentbased_traceidratio"/ }],
    ['a percentage', sampling('traceidratio', '25'), { message: /not from 0 to 1/ }],
    ['a number', sampling('traceidratio', 0.25), { fix: 'write "0.25"' }],
  ],
  passes: [['a ratio', sampling('traceidratio', '0.25')], ['no sampler', instrumentation()]],
});

const sending = (endpoint: string, spec: object = {}) => instrumentation({ exporter: { endpoint }, ...spec });
const variable = (name: string, value: string) => ({ env: [{ name: `OTEL_EXPORTER_OTLP_${name}`, value }] });
const abroad = app({ [key('inject-nodejs')]: 'obs/auto' }, {}, { namespace: 'shop' });

describeRule(instrumentationEndpoint, {
  fails: [
    ['HTTP to the gRPC port', [asking('python'), sending('http://otel:4317')], { fix: /4318.*spec.python.env/ }],
    ['gRPC to the HTTP port', [asking('java'), sending('http://otel:4318', variable('PROTOCOL', 'grpc'))], { fix: /4317/ }],
    ['a port that is closed', [asking('python'), sending('http://gw-collector:4318'), collector()], { message: /OTLP on 4317/ }],
    ['the resource\'s name', [asking('nodejs'), sending('http://gw:4317'), collector()], { fix: 'use the host gw-collector.obs' }],
    ['a short name from abroad', [abroad, sending('http://gw-collector:4317'), collector()], { fix: 'use the host gw-collector.obs' }],
    ['no scheme', [asking('nodejs'), sending('otel:4317')], { message: /not a URL/ }],
  ],
  passes: [
    ['an endpoint for the language', [asking('python'), sending('http://otel:4317', { python: variable('ENDPOINT', 'http://otel:4318') })]],
    ['a full name from abroad', [abroad, sending('http://gw-collector.obs.svc:4317'), collector()]],
    ['an image of unknown habits', [asking('java'), sending('http://otel:4317', { java: { image: 'example.com/agent:1' } })]],
  ],
});

const scraper = using('receivers', 'prometheus', { config: { scrape_configs: [] } }, 'metrics');
const allocator = (prometheusCR: object) =>
  ({ mode: 'statefulset', targetAllocator: { enabled: true, prometheusCR: { enabled: true, ...prometheusCR } } });
const watching = (prometheusCR: object = {}) => collector(scraper, allocator(prometheusCR));
const monitor = (kind = 'ServiceMonitor') => object('monitoring.coreos.com/v1', kind, {}, { labels: { team: 'a' } });
const standalone = (spec: object = {}) => object('opentelemetry.io/v1alpha1', 'TargetAllocator', spec, { name: 'targets' });

describeRule(allocatorSelectsNothing, {
  fails: [
    ['no selector', watching(), { fix: /serviceMonitorSelector: \{\}/ }],
    ['a null selector', watching({ serviceMonitorSelector: null }), { message: /no selector/ }],
    ['a TargetAllocator without one', standalone({ prometheusCR: { enabled: true } }), { field: 'spec.prometheusCR' }],
    ['none for the other kind', [watching({ serviceMonitorSelector: {} }), monitor('PodMonitor')], { field: /podMonitorSelector$/ }],
    ['other labels', [watching({ serviceMonitorSelector: { matchLabels: { team: 'b' } } }), monitor()], { message: /"web"/ }],
    ['other namespaces', [watching({ serviceMonitorSelector: {}, allowNamespaces: ['shop'] }), monitor()], { message: /"web"/ }],
  ],
  passes: [['an empty selector', [watching({ serviceMonitorSelector: {} }), monitor()]], ['v1alpha1', alpha(scraper, allocator({}))]],
});

describeRule(allocatorNamespaces, {
  fails: [['both lists', watching({ allowNamespaces: ['a'], denyNamespaces: ['b'] }), { field: /denyNamespaces$/ }]],
  passes: [['one list', watching({ allowNamespaces: ['a'], denyNamespaces: [] })]],
});

const tiedTo = (name: string) =>
  ({ ...collector(scraper), metadata: { name: 'gw', namespace: 'obs', labels: { 'opentelemetry.io/target-allocator': name } } });

describeRule(allocatorUnused, {
  fails: [
    ['a receiver in no pipeline', collector({ receivers: { prometheus: {} } }, allocator({})), { fix: /metrics pipeline/ }],
    ['a misspelt label', [tiedTo('target'), standalone()], { fix: 'did you mean "targets"?' }],
  ],
  passes: [['a receiver in use', watching()], ['the right label', [tiedTo('targets'), standalone()]]],
});

const perNode = (job: object) => collector(
  using('receivers', 'prometheus', { config: { scrape_configs: [{ job_name: 'a', ...job }] } }, 'metrics'),
  { mode: 'daemonset', targetAllocator: { enabled: true, allocationStrategy: 'per-node' } },
);
const guarded = object('monitoring.coreos.com/v1', 'ServiceMonitor', { endpoints: [{ basicAuth: { password: { name: 'a', key: 'b' } } }] });
const prometheusCR = { enabled: true, serviceMonitorSelector: {} };

describeRule(allocatorLosesTargets, {
  fails: [
    ['fixed targets', perNode({ static_configs: [{ targets: ['db:9187'] }] }), { field: /static_configs$/ }],
    ['Services', perNode({ kubernetes_sd_configs: [{ role: 'service' }] }), { field: /role$/ }],
    ['a password', [standalone({ prometheusCR }), guarded], { field: 'spec.endpoints[0].basicAuth', fix: 'set spec.mtls.enabled' }],
  ],
  passes: [
    ['pods', perNode({ kubernetes_sd_configs: [{ role: 'pod' }] })],
    ['a password over mTLS', [standalone({ prometheusCR, mtls: { enabled: true } }), guarded]],
  ],
});
