import { Arrival, arrivalsOf } from './view/arrivals';
import { ConfiguredCollector } from './view/collectors';
import { eachConfigured } from './view/each';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { describeComponent, idsIn, lists, ofType, signalsOf } from '../model/facts/components';
import { Destination, destinationsOf } from '../model/facts/destinations';
import { expansionsIn, hasExpansion } from '../model/facts/expansion';
import { describeListener, OTLP_PORTS } from '../model/facts/listeners';
import { speaksTls } from '../model/ports';

const PROTOCOL_NAMES = { grpc: 'gRPC', http: 'HTTP' };

export const exporterLoop: Rule = {
  id: 'collector-exporter-loop',
  severity: Severity.ERROR,
  why: 'What a pipeline sends to its own receiver goes round until memory runs out.',
  check: eachConfigured(function* (collector, manifests) {
    for (const destination of collector.used.flatMap(destinationsOf)) {
      const { at, exporter } = destination;
      const listener = arrivalsOf(manifests, collector, destination).find(each => each.collector === collector)?.listener;
      const loop = collector.pipelines.find(pipeline => lists(pipeline, 'exporters', exporter.id)
        && lists(pipeline, 'receivers', listener?.component?.id) && (destination.signal ?? pipeline.type) === pipeline.type);
      if (!listener || !loop) continue;
      yield {
        at,
        // It may drop what comes round again.
        unproven: idsIn(loop.body.get('processors')).some(({ type }) => type === 'filter'),
        message: `is ${show(at.text)}, which is ${describeListener(listener)} of the same pipeline, ${show(loop.id)}`,
        fix: 'set it to the address of the backend',
      };
    }
  }),
};

export const exporterMismatch: Rule = {
  id: 'collector-exporter-mismatch',
  severity: Severity.ERROR,
  why: 'An exporter that speaks gRPC to an HTTP port, TLS to a plain one, or the reverse, starts and stays healthy but delivers nothing.',
  check: eachConfigured(function* (collector, manifests) {
    for (const destination of collector.used.flatMap(destinationsOf)) {
      const { at, protocol, port, tls } = destination;
      const [arrival] = arrivalsOf(manifests, collector, destination);
      const other = protocol === 'grpc' ? 'http' : 'grpc';
      if (arrival) {
        yield* mismatch(destination, arrival);
      } else if (port === OTLP_PORTS[other] && !(tls && protocol === 'http' && destination.host.includes('.'))) {
        const message = `is ${show(at.text)}, but that is the usual port of OTLP over ${PROTOCOL_NAMES[other]}`;
        yield { at, unproven: true, message, fix: `use port ${OTLP_PORTS[protocol]}, or the exporter for ${PROTOCOL_NAMES[other]}` };
      }
    }
  }),
};

export const exporterUrl: Rule = {
  id: 'collector-exporter-url',
  severity: Severity.ERROR,
  why: 'An HTTP exporter starts with any endpoint. Without a scheme it sends nothing, and with the signal\'s path twice it gets a 404.',
  check: eachConfigured(function* ({ used, pipelines }) {
    for (const exporter of ofType(used, 'exporters', 'otlp_http', 'prometheus_remote_write')) {
      const signals = signalsOf(pipelines, exporter);
      for (const key of new Set(signals.map(signal => exporter.body.get(`${signal}_endpoint`).value ? `${signal}_endpoint` : 'endpoint'))) {
        const at = exporter.body.get(key);
        const { text } = at;
        const [path, signal] = /\/v1\/(traces|metrics|logs)(?=\/?$)/.exec(text ?? '') ?? [];
        // The other exporter does not start without one, which another rule reports.
        const isMissing = !at.exists && exporter.canonical === 'prometheus_remote_write' && !exporter.body.text;
        if (isMissing || (text && !text.includes('$') && !/^https?:\/\//i.test(text))) {
          const message = `is ${show(text)}, but ${describeComponent(exporter)} needs a URL`;
          yield { at, message, fix: 'give one that starts with https:// or http://' };
        } else if (path && key === 'endpoint' && exporter.canonical === 'otlp_http') {
          const message = `is ${show(text)}, to which ${describeComponent(exporter)} adds the path of each signal`;
          yield { at, message, fix: `remove ${path}, or give the whole URL as ${signal}_endpoint` };
        }
      }
    }
  }),
};

export const headerLineBreak: Rule = {
  id: 'collector-header-line-break',
  severity: Severity.ERROR,
  why: 'Every request fails when a header holds a line break, as a token does that was saved by echo without -n.',
  check: eachConfigured(function* (collector, manifests) {
    for (const [, at] of collector.used.filter(({ kind }) => kind === 'exporters').flatMap(({ body }) => body.get('headers').entries())) {
      const variable = expansionsIn(at.text ?? '')
        .find(({ scheme, name }) => scheme === 'env' && /[\r\n]/.test(contentOf(manifests, collector, name)));
      if (!variable && !/[\r\n]/.test(at.text ?? '')) continue;
      const message = variable ? `takes the variable ${variable.name}, whose value has a line break` : 'has a line break';
      yield { at, message, fix: 'remove it; printf and echo -n add none' };
    }
  }),
};

/** A variable's text, from a Secret too if the manifests hold it. */
function contentOf(manifests: ManifestSet, { environment, object }: ConfiguredCollector, name: string): string {
  const { at, value } = environment.variables.get(name) ?? {};
  const reference = at?.get('secretKeyRef');
  const secret = manifests.find('Secret', object.namespace, reference?.get('name').text ?? '');
  const key = reference?.get('key').text ?? '';
  // SOPS writes ciphertext in the place of base64.
  const encoded = secret?.get('sops').exists ? undefined : secret?.get('data', key).text;
  return value ?? secret?.get('stringData', key).text ?? Buffer.from(encoded ?? '', 'base64').toString();
}

function* mismatch({ at, protocol, tls, exporter, tlsAt }: Destination, { collector, listener }: Arrival): Generator<Violation> {
  const about = { related: [collector.object], unproven: collector.neighbours.length > 0 };
  const target = `${describeListener(listener)} of ${show(collector.object.name)}`;
  if (listener.protocol !== protocol) {
    const message = `is ${show(at.text)}, which is ${target}, but ${describeComponent(exporter)} speaks ${PROTOCOL_NAMES[protocol]}`;
    yield { ...about, at, message, fix: `use the port for ${PROTOCOL_NAMES[protocol]}, or the other OTLP exporter` };
  } else if (tls !== undefined && tls !== speaksTls(listener) && !hasExpansion(listener.at.parent?.get('tls').value)) {
    const fixes = protocol === 'grpc' ? ['set tls.insecure to true', 'remove tls.insecure'] : ['use http://', 'use https://'];
    const message = `makes ${describeComponent(exporter)} send ${tls ? 'with' : 'without'} TLS to ${target}, `
      + `which ${tls ? 'has none' : 'needs it'}`;
    yield { ...about, at: tlsAt, message, fix: `${fixes[tls ? 0 : 1]}, or change the receiver's tls` };
  }
}
