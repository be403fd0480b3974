import { collector, contrib, CUSTOM_IMAGE, operator, plain, REGISTRY, using } from './fixtures';
import { componentRemoved, componentTooNew, componentUnknown, imageUnpinned } from '../../../src/otel/rules/components';
import { expansionInvalid, notExpanded, variableUnset } from '../../../src/otel/rules/expansion';
import { describeRule } from '../../support/check';

const exporter = (id: string, image?: string) => collector({ exporters: { [id]: {} } }, { image });
const core = (version: string) => `${REGISTRY}/opentelemetry-collector:${version}`;
const holding = (value: string, spec: object = {}) => collector(using('exporters', 'otlp', { headers: { key: value } }), spec);

describeRule(componentRemoved, {
  fails: [
    ['the release that removed it', exporter('logging', contrib('0.111.0')), { severity: 'error', fix: /debug exporter/ }],
    ['an unknown release', exporter('loki'), { severity: 'warning', message: /0.131.0/ }],
  ],
  passes: [
    ['the release before', exporter('logging', contrib('0.110.0'))],
    ['a receiver of that name', collector(using('receivers', 'jaeger'))],
  ],
});

describeRule(componentTooNew, {
  fails: [
    ['a present name', exporter('otlp_http/a', contrib('0.143.1')), { severity: 'error', fix: /"otlphttp"/ }],
    ['a custom build', exporter('otlp_http', 'example.com/otelcol:0.140.0'), { severity: 'warning' }],
    [
      'a release stated beside a digest',
      {
        ...exporter('otlp_http', contrib().replace(':0.158.0', `@sha256:${'a'.repeat(64)}`)),
        metadata: { name: 'gw', annotations: { 'cdk8s-efficiency/image-version': '0.140.0' } },
      },
      { severity: 'error' },
    ],
  ],
  passes: [
    ['its first release', collector(using('processors', 'k8s_attributes'), { image: contrib('0.146.0') })],
    ['a former name', exporter('otlphttp', contrib())],
    ['a vendor\'s numbering', exporter('otlp_http', 'public.ecr.aws/aws-observability/aws-otel-collector:v0.45.0')],
  ],
});

const transforming = collector(using('processors', 'transform'), { image: undefined });

describeRule(componentUnknown, {
  fails: [
    [
      'several types without an image, once',
      collector({ processors: { transform: {} }, exporters: { kafka: {} } }, { image: undefined }),
      { severity: 'warning', message: /core, which lacks "transform", or k8s.*"kafka"/, fix: 'set spec.image to the contrib image' },
    ],
    ['a misspelt type', collector(using('processors', 'transforms')), { severity: 'error', fix: 'did you mean "transform"?' }],
    ['one on an older image', exporter('otlphtpp', contrib('0.120.0')), { severity: 'error', fix: 'did you mean "otlphttp"?' }],
    ['a type of another kind', collector(using('processors', 'span_metrics')), { fix: 'move it to connectors' }],
    ['a type of a larger image', exporter('googlemanagedprometheus', core('0.100.0')), { severity: 'error', fix: /contrib image/ }],
    ['a newer image', exporter('shiny', contrib('0.170.0')), { severity: 'warning' }],
    ['a type that may have been removed', exporter('bygonebackend', contrib('0.80.0')), { severity: 'warning' }],
    ['a slip in a custom image', exporter('otlphtpp', CUSTOM_IMAGE), { severity: 'warning' }],
    ['the image of an operator in sight', [transforming, operator('0.158.0')], { severity: 'warning', message: /runs core/ }],
  ],
  passes: [
    ['a former name', exporter('prometheusremotewrite', core('0.158.0'))],
    ['a vendor\'s namesake of core', exporter('datadog', 'example.com/vendor/opentelemetry-collector:0.158.0')],
    ['what one of the operator\'s usual images has', transforming],
    ['what only contrib has, on OpenShift', collector(using('exporters', 'datadog'), { image: undefined }), { openShift: true }],
    ['a type of a custom image', exporter('inhouse', CUSTOM_IMAGE)],
    ['Jaeger 2', collector({ extensions: { healthcheckv2: {}, jaeger_query: {} } }, { image: 'jaegertracing/jaeger:2.19.0' })],
    ['what another rule reports', exporter('logging', contrib())],
  ],
});

describeRule(imageUnpinned, {
  fails: [['latest', plain({}, { image: contrib('latest') }), { message: /latest/ }]],
  passes: [['a release', collector()], ['the operator\'s own release', collector({}, { image: undefined })]],
});

describeRule(expansionInvalid, {
  fails: [
    ['a capture group', holding('${1}'), { fix: 'write $${1} to pass it on as it is' }],
    ['one after an escape', holding('$$${2}'), { message: /\$\{2\}/ }],
    ['a hyphen in a name', holding('${env:API-KEY}'), { fix: /only letters/ }],
    ['a fallback without its dash', holding('${env:PORT:4317}'), { fix: /\$\{env:PORT:-4317\}/ }],
    ['an unknown source', holding('${ENV:KEY}'), { fix: /"env"/ }],
  ],
  passes: [
    ['escapes, fallbacks and files', holding('$${1} $1 ${A} ${env:B:-x:y} ${file:/a}')],
    [
      'jobs that go to a target allocator',
      collector(using('receivers', 'prometheus', { config: { scrape_configs: [{ a: '${1}' }] } }), { targetAllocator: { enabled: true } }),
    ],
  ],
});

describeRule(notExpanded, {
  fails: [
    ['a bare variable', holding('Bearer $TOKEN', { env: [{ name: 'TOKEN', value: 'x' }] }), { fix: 'write ${env:TOKEN}' }],
    ['Kubernetes\' form', holding('$(API_KEY)'), { fix: 'write ${env:API_KEY}' }],
    ['a variable in a key', collector(using('exporters', 'otlp', { headers: { '${env:A}': 'x' } })), { message: /in its key/ }],
  ],
  passes: [['literal text', holding('$1 $$API_KEY $name')], ['an old release', holding('$API_KEY', { image: contrib('0.100.0') })]],
});

describeRule(variableUnset, {
  fails: [
    ['a misspelt variable', holding('${env:API_KEY}', { env: [{ name: 'APIKEY', value: 'x' }] }), { fix: /use APIKEY/ }],
    ['the node without kubelet_stats', holding('${K8S_NODE_NAME}'), { message: /K8S_NODE_NAME/ }],
    ['the operator\'s variable without it', plain(using('exporters', 'otlp', { endpoint: '${POD_NAME}:1' })), { message: /POD_NAME/ }],
    ['a node filter', collector(using('processors', 'k8sattributes', { filter: { node_from_env_var: 'NODE' } })), { message: /NODE/ }],
  ],
  passes: [
    ['a fallback, and what is always set', holding('${env:A:-b} ${POD_NAME} ${HOSTNAME}')],
    ['a source that cannot be seen', holding('${env:A}', { envFrom: [{ secretRef: { name: 'keys' } }] })],
    ['the node with kubelet_stats', collector(using('receivers', 'kubeletstats', { endpoint: '${env:K8S_NODE_NAME}:10250' }))],
  ],
});
