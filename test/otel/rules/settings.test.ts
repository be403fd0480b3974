import { alpha, collector, contrib, plain, using } from './fixtures';
import { goMemoryLimit, limiterAboveLimit, limiterOrder, limiterSettings, limiterUnused } from '../../../src/otel/rules/memory';
import { settingType, unknownSetting } from '../../../src/otel/rules/schema';
import {
  batchSizes, exporterEndpoint, receiverProtocols, resolverChoice, scrapeJobs, telemetryAddress,
} from '../../../src/otel/rules/settings';
import { describeRule } from '../../support/check';

const exporter = (id: string, body: object) => collector(using('exporters', id, body));
const batch = (body: object, spec: object = {}) => collector({ processors: { batch: body } }, spec);
const limiter = (body: object, spec: object = {}) =>
  collector(using('processors', 'memory_limiter', { check_interval: '1s', ...body }), spec);
const address = (image?: string) => collector({ service: { telemetry: { metrics: { address: '0.0.0.0:8888' } } } }, { image });
const ordered = (...processors: string[]) => collector({ service: { pipelines: { traces: { processors } } } });
const goLimit = (value: string) => collector({}, { env: [{ name: 'GOMEMLIMIT', value }] });

describeRule(unknownSetting, {
  fails: [
    ['a misspelt key', batch({ timout: '1s' }), { severity: 'error', fix: 'did you mean "timeout"?' }],
    ['a key of tls', exporter('otlp', { insecure: true }), { fix: 'move it below tls' }],
    ['a protocol', collector({ receivers: { otlp: { http: {} } } }), { fix: 'move it below protocols' }],
    ['a newer image', batch({ novelty: 1 }, { image: contrib('0.170.0') }), { severity: 'warning' }],
  ],
  passes: [
    ['a key of an older release', batch({ bygone: 1 }, { image: contrib('0.90.0') })],
    ['other components', exporter('kafka', { a: 1 })],
  ],
});

describeRule(receiverProtocols, {
  fails: [
    ['none', collector({ receivers: { otlp: { protocols: { grpc: undefined } } } }), { fix: /"grpc: \{\}" or "http: \{\}"/ }],
    ['no body', alpha({ receivers: { otlp: null } }), { message: /needs a protocol/ }],
    ['an unknown one', collector(using('receivers', 'jaeger', { protocols: { thrift_compat: {} } })), { fix: /"thrift_compact"/ }],
  ],
  passes: [['one without a body', alpha({ receivers: { otlp: { protocols: { grpc: null } } } })]],
});

describeRule(exporterEndpoint, {
  fails: [
    ['gRPC without one', exporter('otlp_grpc/a', { tls: {} }), { message: /"otlp_grpc\/a"/ }],
    ['HTTP without one', exporter('otlphttp', {}), { field: /endpoint$/ }],
    ['gRPC without a port', exporter('otlp', { endpoint: 'https://example.com' }), { message: /end in a port/ }],
    ['Prometheus without the operator', plain(using('exporters', 'prometheus')), { fix: /8889/ }],
  ],
  passes: [
    ['one for a signal', exporter('otlp_http', { traces_endpoint: 'https://example.com/v1/traces' })],
    ['a resolver\'s scheme', exporter('otlp', { endpoint: 'dns:///backend:4317' })],
    ['a variable', exporter('otlp', { endpoint: '${env:BACKEND}' })],
    ['Prometheus in no pipeline', plain({ exporters: { prometheus: {} } })],
    ['Prometheus under the operator', exporter('prometheus', {})],
  ],
});

describeRule(batchSizes, {
  fails: [
    ['a smaller maximum', batch({ send_batch_size: 10, send_batch_max_size: 9 }), { message: 'is 9, below send_batch_size (10)' }],
    ['one below the default', batch({ send_batch_max_size: 1000 }), { message: /8192 by default/ }],
  ],
  passes: [['no maximum', batch({ send_batch_max_size: 0 })], ['equal sizes', batch({ send_batch_size: 9, send_batch_max_size: 9 })]],
});

describeRule(telemetryAddress, {
  fails: [
    ['a release that refuses it', address(contrib('0.128.0')), { severity: 'error', fix: /readers/ }],
    ['one that ignores it', address(contrib('0.123.0')), { severity: 'warning', message: /ignored/ }],
    ['an unknown one', address(), { severity: 'warning' }],
  ],
  passes: [['one that reads it', address(contrib('0.122.1'))]],
});

describeRule(limiterSettings, {
  fails: [
    ['no interval', limiter({ check_interval: undefined, limit_mib: 100 }), { message: /is missing/ }],
    ['an interval of zero', limiter({ check_interval: '0s', limit_mib: 100 }), { field: /check_interval$/ }],
    ['no limit', limiter({}), { message: /neither/ }],
    ['more than all', limiter({ limit_percentage: 101 }), { field: /limit_percentage$/ }],
    ['a spike as large as the limit', limiter({ limit_mib: 100, spike_limit_mib: 100 }), { field: /spike_limit_mib$/ }],
  ],
  passes: [['variables', limiter({ check_interval: '${env:A}', limit_mib: '${env:B}' })], ['a misspelt key', limiter({ limit_mb: 100 })]],
});

describeRule(limiterOrder, {
  fails: [['a limiter after batch', ordered('batch', 'memory_limiter/a'), { message: 'puts "memory_limiter/a" after "batch"' }]],
  passes: [
    ['a limiter first', ordered('memory_limiter', 'batch')],
    ['none', ordered('batch')],
    ['after a processor that passes refusals on', ordered('k8s_attributes', 'memory_limiter')],
  ],
});

describeRule(limiterAboveLimit, {
  fails: [
    ['the whole limit', limiter({ limit_mib: 1024, limit_percentage: 50 }), { fix: /819/ }],
    ['a share of no limit', limiter({ limit_percentage: 80 }, { resources: undefined }), { message: /whole node/ }],
  ],
  passes: [
    ['a share of the limit', limiter({ limit_percentage: 80 })],
    ['an amount', limiter({ limit_mib: 800 }, { resources: undefined })],
  ],
});

describeRule(goMemoryLimit, {
  fails: [
    ['Kubernetes\' units', goLimit('800Mi'), { severity: 'error', message: /"800Mi"/ }],
    ['more than the limit', goLimit('2GiB'), { severity: 'warning', fix: /819MiB/ }],
  ],
  passes: [['Go\'s units', goLimit('800MiB')], ['off', goLimit('off')]],
});

const idleLimiter = (...processors: string[]) =>
  collector({ processors: { 'memory_limiter/a': {} }, service: { pipelines: { traces: { processors } } } });

describeRule(limiterUnused, {
  fails: [['a limiter in no pipeline', idleLimiter('batch'), { fix: /"memory_limiter\/a" first/ }]],
  passes: [['one in use', idleLimiter('memory_limiter/a')], ['a misspelt entry', idleLimiter('memory_limter')], ['none', collector()]],
});

describeRule(settingType, {
  fails: [
    ['a duration in words', batch({ timeout: '5 seconds' }), { severity: 'error', message: /"5 seconds".*a duration/ }],
    ['days', exporter('otlphttp', { retry_on_failure: { max_elapsed_time: '1d' } }), { field: /max_elapsed_time$/ }],
    ['a quantity', limiter({ limit_mib: '512Mi' }), { message: /"512Mi".*a number/ }],
    ['a quoted number', batch({ send_batch_size: '100' }), { fix: /without quotes/ }],
    ['a quoted flag', exporter('otlp', { tls: { insecure: 'true' } }), { field: /tls.insecure$/ }],
  ],
  passes: [
    ['values of their types', batch({ timeout: '1m30s', send_batch_size: 100 })],
    ['a duration of zero', exporter('otlp', { retry_on_failure: { max_elapsed_time: 0 } })],
    ['a variable', batch({ send_batch_size: '${env:SIZE}' })],
    ['a release that converts text', batch({ send_batch_size: '100', timeout: '$WAIT' }, { image: contrib('0.96.0') })],
  ],
});

const balancer = (resolver?: unknown) => exporter('loadbalancing', { resolver });
const dns = { hostname: 'backends' };

describeRule(resolverChoice, {
  fails: [
    ['none', balancer(), { message: /is missing/ }],
    ['two', balancer({ dns, static: { hostnames: ['a'] } }), { message: /has dns and static/ }],
    ['an unknown one', balancer({ dsn: dns }), { field: /resolver.dsn$/, fix: /"dns"/ }],
  ],
  passes: [['one', balancer({ dns, static: null })], ['one from a file', balancer('${file:/etc/resolver.yaml}')]],
});

const scraper = (body: object, spec: object = {}) => collector(using('receivers', 'prometheus', body, 'metrics'), spec);
const jobs = (...names: string[]) => ({ config: { scrape_configs: names.map(name => ({ job_name: name })) } });

describeRule(scrapeJobs, {
  fails: [
    ['no config', scraper({}), { message: /no job/ }],
    ['no job', scraper(jobs()), { field: /scrape_configs$/ }],
    ['a name twice', scraper(jobs('a', 'b', 'a')), { field: /scrape_configs\[2\].job_name$/ }],
  ],
  passes: [
    ['two jobs', scraper(jobs('a', 'b'))],
    ['the operator\'s allocator', scraper(jobs(), { targetAllocator: { enabled: true } })],
    ['another allocator', scraper({ target_allocator: { endpoint: 'http://allocator' } })],
    ['files of jobs', scraper({ config: { scrape_config_files: ['/jobs/*.yaml'] } })],
    ['a config from a file', scraper({ config: '${file:/etc/prometheus.yaml}' })],
  ],
});
