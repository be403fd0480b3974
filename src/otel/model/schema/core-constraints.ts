// What the shared settings and the exporters demand beyond types. The conformance tests hold each against the real collector.
import {
  all, anyCaseOf, between, byValueOf, Constraint, each, exclusive, isSet, matches, notBelow, oneOf, positive, required, unwanted,
} from './constraint';
import { Field } from '../../../kube/field';
import { Violation } from '../../../kube/violation';
import { nearest } from '../../../kube/wording';

const QUEUE = 'exporter/exporterhelper/internal/queuebatch';
const REMOTE_WRITE = 'exporter/prometheusremotewriteexporter';
const BALANCER = 'exporter/loadbalancingexporter';

/** A build may have more. */
const BALANCERS = ['pick_first', 'round_robin'];
const TLS_VERSION = oneOf('1.0 1.1 1.2 1.3');
const TRANSLATION = oneOf('UnderscoreEscapingWithSuffixes UnderscoreEscapingWithoutSuffixes NoUTF8EscapingWithSuffixes NoTranslation');

/** By the names of a `Setting`. */
export const CORE_CONSTRAINTS: Readonly<Record<string, Constraint>> = {
  'config/configcompression.Type': oneOf('deflate gzip lz4 none snappy x-snappy-framed zlib zstd'),
  'config/configgrpc.ClientConfig:balancer_name': at => nearest(at.text ?? '', BALANCERS) ? oneOf(BALANCERS.join(' '))(at) : [],
  'config/configgrpc.ClientConfig:compression':
    matches(/^(?!(deflate|lz4|x-snappy-framed|zlib)$)/, 'which gRPC lacks', 'use gzip, snappy or zstd'),
  'config/configgrpc.ServerConfig:max_recv_msg_size_mib': between(0),
  'config/configgrpc.ServerConfig:read_buffer_size': between(0),
  'config/configgrpc.ServerConfig:write_buffer_size': between(0),
  'config/confignet.TransportType': oneOf('ip ip4 ip6 npipe tcp tcp4 tcp6 udp udp4 udp6 unix unixgram unixpacket'),
  'config/configretry.BackOffConfig': all(
    notBelow('max_elapsed_time', 'max_interval', { max_elapsed_time: '5m', max_interval: '30s' }),
    notBelow('max_elapsed_time', 'initial_interval', { max_elapsed_time: '5m' }),
    ...['initial_interval', 'max_elapsed_time', 'max_interval', 'multiplier'].map(key => each(key, between(0))),
    each('randomization_factor', between(0, 1)),
  ),
  'config/configtelemetry.Level': anyCaseOf('none basic normal detailed'),
  'config/configtls.Config': all(
    ...['ca', 'cert', 'key'].map(part => exclusive(`${part}_file`, `${part}_pem`)),
    each('min_version', TLS_VERSION),
    each('max_version', TLS_VERSION),
  ),
  'config/configtls.ClientConfig': tls =>
    ['cert_file', 'cert_pem', 'key_file', 'key_pem'].some(key => isKnown(tls.get(key))) ? keyPair(tls) : [],
  'config/configtls.ServerConfig': keyPair,

  'exporter/debugexporter.Config': debug => debug.get('use_internal_logger').value === false || debug.get('use_internal_logger').text
    ? []
    : unwanted(['output_paths'], 'it takes use_internal_logger: false')(debug),
  'exporter/debugexporter.Config:verbosity': matches(/^(?!none$)/i, 'which this exporter lacks', 'use basic, normal or detailed'),
  'exporter/exporterhelper/internal.TimeoutConfig:timeout': between(0),
  [`${QUEUE}.Config:num_consumers`]: positive,
  [`${QUEUE}.Config:queue_size`]: positive,
  [`${QUEUE}.Config:sizer`]: oneOf('bytes items requests'),
  [`${QUEUE}.Config`]: byValueOf('wait_for_result', { true: unwanted(['storage'], 'a queue that waits for the result cannot be stored') }),
  [`${QUEUE}.BatchConfig`]: all(
    notBelow('max_size', 'min_size', { min_size: 8192 }), each('max_size', between(0)), each('min_size', between(0))),
  [`${QUEUE}.BatchConfig:flush_timeout`]: positive,
  [`${QUEUE}.BatchConfig:sizer`]: oneOf('bytes items'),
  'config/confighttp.ClientConfig:endpoint':
    matches(/^(?!https?:\/\/([^/@]*\s|[^/@[:]*:\d*[^\d/@?#][^/@]*(\/|$)))/, 'which is no URL', 'correct its host and port'),
  'exporter/otlphttpexporter.EncodingType': oneOf('json proto'),
  'exporter/prometheusexporter.Config:translation_strategy': TRANSLATION,
  [`${REMOTE_WRITE}.Config:compression`]: oneOf('snappy'),
  [`${REMOTE_WRITE}.Config:max_batch_request_parallelism`]: positive,
  [`${REMOTE_WRITE}.Config:max_batch_size_bytes`]: between(0),
  [`${REMOTE_WRITE}.Config:translation_strategy`]: TRANSLATION,
  [`${REMOTE_WRITE}.Config:external_labels`]: labels => labels.keys().flatMap(key => [...required(key)(labels)]),
  [`${REMOTE_WRITE}.RemoteWriteQueue:num_consumers`]: between(0),
  [`${REMOTE_WRITE}.RemoteWriteQueue:queue_size`]: positive,
  [`${BALANCER}.Config`]: balancer => /^attributes$|\$/.test(balancer.get('routing_key').text ?? '')
    ? byValueOf('routing_key', { attributes: required('routing_attributes') })(balancer)
    : unwanted(['routing_attributes'], 'routing_key is not "attributes"')(balancer),
  [`${BALANCER}.DNSResolver`]: required('hostname'),
  [`${BALANCER}.K8sSvcResolver`]: required('service'),
  [`${BALANCER}.StaticResolver`]: required('hostnames'),

  'internal/memorylimiter.Config:limit_percentage': at => at.number ? between(1)(at) : [],
  'processor/batchprocessor.Config:timeout': between(0),
  'scraper/scraperhelper.ControllerConfig:collection_interval': positive,
  'service/telemetry/otelconftelemetry.MetricsConfig': metrics =>
    metrics.get('readers').isList && !/none|\$|\d/i.test(metrics.get('level').scalar ?? '') ? required('readers')(metrics) : [],
  'service/telemetry/otelconftelemetry.MetricsConfig:readers[]': all(
    required('pull', 'periodic'), each('pull', each('exporter', each('prometheus', all(required('host'), required('port')))))),
  'service/telemetry/otelconftelemetry/internal/migration.LogsConfigV030:encoding': oneOf('console json'),
  'service/telemetry/otelconftelemetry/internal/migration.LogsConfigV030:level':
    anyCaseOf('debug info warn warning error dpanic panic fatal'),
};

function keyPair(tls: Field): Iterable<Violation> {
  return all(required('cert_file', 'cert_pem'), required('key_file', 'key_pem'))(tls);
}

function isKnown(at: Field): boolean {
  return isSet(at) && !at.text?.includes('${');
}
