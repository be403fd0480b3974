import { isAllocated } from './view/collectors';
import { eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Violation } from '../../kube/violation';
import { listed, nearest, show, suggest } from '../../kube/wording';
import { Component, describeComponent, ofType, signalsOf } from '../model/facts/components';
import { withoutScheme } from '../model/facts/destinations';
import { hasExpansion } from '../model/facts/expansion';
import { parseAddress, protocolsOf } from '../model/facts/listeners';
import { scrapeJobsOf } from '../model/facts/prometheus';

const DEFAULT_BATCH_SIZE = 8192;
const RESOLVERS = ['dns', 'k8s', 'static', 'aws_cloud_map'];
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
  check: eachConfigured(function* ({ defined, used, pipelines, managed }) {
    // The operator gives the Prometheus exporter an endpoint.
    const types = Object.keys(EXAMPLES).filter(type => !managed || type !== 'prometheus');
    const judged = defined.filter(component => !JUDGED_IN_USE.includes(component.canonical) || used.includes(component));
    for (const component of ofType(judged, 'exporters', ...types).filter(({ body }) => body.isMap || !body.exists)) {
      const { canonical, body } = component;
      const at = body.get('endpoint');
      const perSignal = canonical === 'otlp_http' && body.entries().some(([key, { value }]) => key.endsWith('_endpoint') && value)
        && signalsOf(pipelines, component).every(signal => body.get(`${signal}_endpoint`).value);
      const misspelt = !at.declared && canonical.startsWith('otlp_') && nearest('endpoint', body.keys());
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
      if (!at.number || at.number < 0 || size === undefined || at.number >= size) continue;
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

export const resolverChoice: Rule = {
  id: 'collector-resolver-choice',
  severity: Severity.ERROR,
  why: 'A collector exits at start unless a load_balancing exporter has exactly one resolver to find its backends with.',
  check: eachConfigured(function* ({ used, distribution }) {
    for (const exporter of ofType(used, 'exporters', 'load_balancing')) {
      const at = exporter.body.get('resolver');
      const given = at.keys().filter(key => at.get(key).exists);
      const needs = `but ${describeComponent(exporter)} needs exactly one resolver`;
      if (hasExpansion(at.value) || hasExpansion(exporter.body.value)) continue;
      if (given.length === 0) {
        yield { at, message: `is ${at.exists ? 'empty' : 'missing'}, ${needs}`, fix: `set ${listed(RESOLVERS, 'or')} below it` };
      } else if (given.length > 1) {
        yield { at, message: `has ${listed(given)}, ${needs}`, fix: 'keep only one' };
      } else if (!RESOLVERS.includes(given[0])) {
        yield { at: at.get(given[0]), unproven: !distribution, message: 'is not a known resolver', fix: suggest(given[0], RESOLVERS) };
      }
    }
  }),
};

export const scrapeJobs: Rule = {
  id: 'collector-scrape-jobs',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a prometheus receiver has nothing to scrape, or two jobs of one name.',
  check: eachConfigured(function* (collector) {
    for (const receiver of ofType(collector.used, 'receivers', 'prometheus')) {
      const { body } = receiver;
      const at = body.get('config', 'scrape_configs');
      const jobs = scrapeJobsOf(body);
      const mayGetJobs = isAllocated(collector, receiver) || body.get('config', 'scrape_config_files').exists
        || [body, body.get('config'), at].some(({ value }) => hasExpansion(value));
      if (jobs.length === 0 && !mayGetJobs) {
        yield { at, message: `holds no job for ${describeComponent(receiver)}`, fix: 'list a job here, or give it a target allocator' };
      }
      const names = jobs.map(job => job.get('job_name')).filter(({ text }) => text);
      for (const repeat of [...groupBy(names, ({ text }) => text).values()].flatMap(same => same.slice(1))) {
        yield { at: repeat, message: `is ${show(repeat.text)}, as that of an earlier job is`, fix: 'give each job a name of its own' };
      }
    }
  }),
};

function* grpcPort(at: Field, component: Component): Generator<Violation> {
  const { text } = at;
  if (!text || hasExpansion(text) || text.startsWith('unix:')) return;
  const { port } = parseAddress(withoutScheme(text));
  if (port !== undefined) return;
  yield {
    at,
    message: `is ${show(text)}, but ${describeComponent(component)} speaks gRPC and needs it to end in a port`,
    fix: 'write host:port, as in backend:4317, or use the OTLP HTTP exporter for a URL',
  };
}
