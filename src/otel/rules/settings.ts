import { eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { listed, nearest, show, suggest } from '../../kube/wording';
import { TABLE_VERSION } from '../model/facts/component-table';
import { Component, describeComponent, ofType } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';
import { parseAddress, protocolsOf } from '../model/facts/listeners';
import { DEFAULT_BATCH_SIZE, settingsOf } from '../model/facts/settings';

const READERS = 'readers: [{pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888}}}}]';

/** The exporters that have no default endpoint, each with an example. */
const EXAMPLES: Readonly<Record<string, string>> = {
  otelarrow: 'backend:4317',
  otlp_grpc: 'backend:4317',
  otlp_http: 'https://backend:4318',
  prometheus: '0.0.0.0:8889',
  zipkin: 'http://zipkin:9411/api/v2/spans',
};

/** The exporters that may get by without an endpoint while no pipeline lists them. */
const JUDGED_IN_USE = ['otelarrow', 'prometheus'];

export const unknownSetting: Rule = {
  id: 'collector-unknown-setting',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a component has a key that it does not know. The OTLP and other core components are checked.',
  check: eachConfigured(function* ({ defined, version, distribution }) {
    for (const component of defined) {
      const known = settingsOf(component);
      for (const [key, at] of component.body.entries()) {
        if (!known || known.includes(key)) continue;
        const nested = fixByNesting(component, key);
        const isSlip = nested !== undefined || nearest(key, known) !== undefined;
        // Older releases had keys that are gone, and newer ones may have more.
        if (version?.before(TABLE_VERSION) && !isSlip) continue;
        yield {
          at,
          unproven: !distribution || !version || version.compare(TABLE_VERSION) > 0,
          message: `is not a setting of ${describeComponent(component)}`,
          fix: nested ?? suggest(key, known),
        };
      }
    }
  }),
};

export const receiverProtocols: Rule = {
  id: 'collector-receiver-protocols',
  severity: Severity.ERROR,
  why: 'The otlp, jaeger, loki and skywalking receivers need a protocol. The operator and the collector both refuse an unknown one.',
  check: eachConfigured(function* ({ defined, managed }) {
    for (const component of defined) {
      const { body } = component;
      const known = protocolsOf(component);
      const protocols = body.get('protocols');
      if (!known || (body.exists && !body.isMap) || hasExpansion(protocols.value)) continue;
      for (const [key, at] of protocols.entries().filter(([each]) => !known.includes(each))) {
        yield { at, message: `is not a protocol of ${describeComponent(component)}`, fix: suggest(key, known) };
      }
      const strayKeys = component.canonical === 'otlp' && body.keys().some(key => key !== 'protocols');
      if (protocols.keys().length === 0 && !strayKeys) {
        yield {
          at: protocols,
          message: `is ${protocols.isMap ? 'empty' : show(protocols.value)}, but ${describeComponent(component)} needs a protocol`,
          fix: `add ${listed(known.map(key => `"${key}: {}"`), 'or')}${managed ? '; a key without {} may be dropped on the way' : ''}`,
        };
      }
    }
  }),
};

export const exporterEndpoint: Rule = {
  id: 'collector-exporter-endpoint',
  severity: Severity.ERROR,
  why: 'A collector exits at start when an exporter lacks its endpoint, or a gRPC endpoint lacks its port.',
  check: eachConfigured(function* ({ defined, used, managed }) {
    // The operator gives the Prometheus exporter an endpoint.
    const types = Object.keys(EXAMPLES).filter(type => !managed || type !== 'prometheus');
    const judged = defined.filter(component => !JUDGED_IN_USE.includes(component.canonical) || used.includes(component));
    for (const component of ofType(judged, 'exporters', ...types).filter(({ body }) => body.isMap || !body.exists)) {
      const { canonical, body } = component;
      const at = body.get('endpoint');
      const perSignal = canonical === 'otlp_http' && body.entries().some(([key, { value }]) => key.endsWith('_endpoint') && value);
      const misspelt = !at.declared && settingsOf(component) && nearest('endpoint', body.keys());
      if (!at.value && !perSignal && !misspelt) {
        yield {
          at,
          message: `is missing, but ${describeComponent(component)} has no default`,
          fix: `set it, as in ${EXAMPLES[canonical]}`,
        };
      } else if (canonical === 'otlp_grpc') {
        yield* grpcPort(at, component);
      }
    }
  }),
};

export const batchSizes: Rule = {
  id: 'collector-batch-sizes',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a batch processor\'s largest batch is smaller than the one that it waits for.',
  check: eachConfigured(function* ({ defined }) {
    for (const { body } of ofType(defined, 'processors', 'batch')) {
      const given = body.get('send_batch_size');
      const size = given.exists ? given.number : DEFAULT_BATCH_SIZE;
      const at = body.get('send_batch_max_size');
      if (!at.number || size === undefined || at.number >= size) continue;
      yield {
        at,
        message: `is ${at.number}, below send_batch_size (${size}${given.exists ? '' : ' by default'})`,
        fix: `raise it to at least ${size}, or set send_batch_size to at most ${at.number}`,
      };
    }
  }),
};

export const telemetryAddress: Rule = {
  id: 'collector-telemetry-address',
  severity: Severity.ERROR,
  why: 'From 0.123 a collector ignores service.telemetry.metrics.address, and from 0.128 it exits on it.',
  check: eachConfigured(function* ({ config, version, distribution }) {
    const at = config.get('service', 'telemetry', 'metrics', 'address');
    if (!at.exists || version?.before('0.123.0')) return;
    const ignored = version?.before('0.128.0');
    yield {
      at,
      unproven: ignored || !version || !distribution,
      message: ignored ? `is ignored by ${version?.toString()}` : 'is refused by collectors from 0.128 on',
      fix: `replace it with ${READERS}`,
    };
  }),
};

function* grpcPort(at: Field, component: Component): Generator<Violation> {
  const { text } = at;
  if (!text || hasExpansion(text) || text.startsWith('unix:')) return;
  const { port } = parseAddress(text.replace(/^https?:\/\/|^[\w+.-]+:\/\/[^/]*\//, ''));
  if (port !== undefined) return;
  yield {
    at,
    message: `is ${show(text)}, but ${describeComponent(component)} speaks gRPC and needs it to end in a port`,
    fix: 'write host:port, as in backend:4317, or use the OTLP HTTP exporter for a URL',
  };
}

/** The fix for a key that belongs one level down. */
function fixByNesting({ kind, canonical }: Component, key: string): string | undefined {
  if (kind === 'receivers' && ['grpc', 'http'].includes(key)) return 'move it below protocols';
  if (kind === 'receivers' && key === 'endpoint') return 'move it below protocols.grpc or protocols.http';
  return canonical.startsWith('otlp_') && /^(insecure(_skip_verify)?|(ca|cert|key)_file)$/.test(key) ? 'move it below tls' : undefined;
}
