import { alpha, both, collector, plain, using } from './fixtures';
import { debugEndpointExposed, literalCredential } from '../../../src/otel/rules/leaks';
import { seriesCollide } from '../../../src/otel/rules/node';
import { describeRule } from '../../support/check';

const sending = (body: object) => using('exporters', 'otlp_http', { endpoint: 'https://b', ...body });
const scraping = (job: object) => using('receivers', 'prometheus', { config: { scrape_configs: [job] } }, 'metrics');
const unquoted = { message: /^(?!.*hunter)/, fix: /^(?!.*hunter).*\$\{env:/ };

describeRule(literalCredential, {
  fails: [
    ['a bearer token', collector(sending({ headers: { Authorization: 'Bearer hunter2' } })),
      { ...unquoted, fix: /"Bearer \$\{env:AUTHORIZATION\}"/ }],
    ['a vendor\'s header', alpha(sending({ headers: { 'x-honeycomb-team': 'hunter2' } })), unquoted],
    ['a list of headers', plain(sending({ headers: [{ name: 'api-key', value: 'hunter2' }] })), unquoted],
    ['a password in a URL', collector(sending({ endpoint: 'https://ann:hunter2@b' })), unquoted],
    ['a token in a URL', collector(sending({ endpoint: 'https://hunter2hunter2hunter2@b' })), unquoted],
    ['a password with a slash', collector(sending({ endpoint: 'https://ann:hunter2/x@b' })), unquoted],
    ['a key in a query', collector(sending({ endpoint: 'https://b/?a=1&api_key=hunter2' })), unquoted],
    ['a connection string', collector(using('receivers', 'sqlquery', { datasource: 'host=db password=hunter2' })), unquoted],
    ['a fallback', collector(sending({ headers: { 'api-key': '${env:KEY:-hunter2}' } })), unquoted],
    ['a component that is not in use', collector({ extensions: { basicauth: { client_auth: { password: 1234 } } } }), unquoted],
    ['Datadog\'s key', collector(using('exporters', 'datadog', { api: { key: 'hunter2' } })), unquoted],
    ['a list of tokens', collector(using('extensions', 'bearertokenauth', { tokens: ['hunter2'] })), unquoted],
    ['a private key', collector(sending({ tls: { key_pem: '-----BEGIN PRIVATE KEY-----\nhunter2' } })), unquoted],
    ['a scrape job', collector(scraping({ authorization: { type: 'Bearer', credentials: 'hunter2' } })), unquoted],
    [
      'a variable that a credential refers to',
      plain(sending({ headers: { authorization: 'Basic ${env:X}' } }), { env: [{ name: 'X', value: 'hunter2' }] }),
      { field: /env\[0\]\.value$/ },
    ],
  ],
  passes: [
    ['references',
      collector(sending({ endpoint: 'https://${env:U}:${env:P}@b?token=${env:T}', headers: { authorization: 'Bearer ${file:/t}' } }))],
    ['a tenant', collector(sending({ headers: { 'X-Scope-OrgID': 'shop' } }))],
    ['files', collector(scraping({ authorization: { type: 'Bearer', credentials_file: '/t' }, bearer_token_file: '/t' }))],
    ['other keys', collector(using('processors', 'attributes', { actions: [{ key: 'password', action: 'delete' }], routing_key: 'a' }))],
    ['a mask', collector(using('processors', 'attributes', { actions: [{ key: 'db.password', value: 'redacted', action: 'update' }] }))],
    ['a pattern',
      collector(using('processors', 'transform', { log_statements: ['replace_pattern(body, "password=[^&]+", "password=x")'] }))],
    ['a token\'s address and switch', collector(using('extensions', 'oauth2client', { token_url: 'https://b', use_token: true }))],
    ['a Secret', collector({}, { env: [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'a', key: 'b' } } }] })],
    ['a composed variable', collector({}, { env: [{ name: 'AUTH_TOKEN', value: 'Bearer $(RAW)' }] })],
    ['a path in a variable', collector({}, { env: [{ name: 'GOOGLE_APPLICATION_CREDENTIALS', value: '/etc/gcp/key.json' }] })],
  ],
});

describeRule(debugEndpointExposed, {
  fails: [
    ['pprof', collector(using('extensions', 'pprof', { endpoint: ':1777' })), { fix: /localhost:1777/ }],
    ['a tap', plain(using('processors', 'remotetap', { endpoint: '0.0.0.0:12001' })), { message: /every pod/ }],
  ],
  passes: [
    ['its default', collector(using('extensions', 'pprof'))],
    ['a health check', collector(using('extensions', 'health_check', { endpoint: '0.0.0.0:13133' }))],
  ],
});

const writing = (receiver: string, body: object = {}, processors: string[] = []) => both(using('receivers', receiver, {}, 'metrics'), {
  exporters: { prometheusremotewrite: body },
  processors: { transform: {} },
  service: { pipelines: { metrics: { processors, exporters: ['prometheusremotewrite'] } } },
});

describeRule(seriesCollide, {
  fails: [
    ['the kubelet\'s', collector(writing('kubeletstats')), { field: /resource_to_telemetry_conversion/ }],
    ['the hosts\'', collector(writing('host_metrics'), { mode: 'daemonset' }), { message: /one series/ }],
  ],
  passes: [
    ['the conversion', collector(writing('k8s_cluster', { resource_to_telemetry_conversion: { enabled: true } }))],
    ['labels of the user\'s own making', collector(writing('kubelet_stats', {}, ['transform']))],
    ['a label for each node', collector(writing('host_metrics', { external_labels: { node: '${env:NODE}' } }), { mode: 'daemonset' })],
    ['an SDK\'s', collector(writing('otlp'))],
  ],
});
