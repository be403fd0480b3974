import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { parse } from 'yaml';
import { startError, validateEach } from './real-collector';
import { otelRules } from '../../../src/otel/rules';
import { configMap, workload } from '../../otel/rules/fixtures';
import { findingsOf } from '../../support/check';

/** These are about a collector that starts. */
const AFTER_START = /credential|permissions|bare-duration|exporter-(loop|mismatch|url)|line-break/;
const START_RULES = otelRules.filter(({ id }) => !AFTER_START.test(id));

const SIGNALS: Record<string, string> = {
  'file_log': 'logs', 'filter/logs': 'logs',
  'filter/metrics': 'metrics', 'host_metrics': 'metrics', 'prometheus': 'metrics', 'prometheus_remote_write': 'metrics',
};

/** The volume that both judges give the collector, and a folder for sockets. */
const VOLUME = { files: { '/data/': '', '/tmp/': '' } };

export const readCases = <T>(name: string): Array<[string, T]> => Object.entries(parse(readFileSync(join(__dirname, name), 'utf8')));

/** A config that uses a component, given as `kind/id`, with these settings. */
export function configWith(component: string, body: unknown) {
  const [kind, type, ...name] = component.split('/');
  const id = [type, ...name].join('/');
  const pipeline = { receivers: ['otlp'], exporters: ['debug'] };
  const config: any = { receivers: { otlp: { protocols: { http: { endpoint: '0.0.0.0:6318' } } } }, exporters: { debug: {} } };
  config.service = { pipelines: { traces: pipeline } };
  config[kind] = { ...config[kind], [id]: body };
  const connected = { traces: { ...pipeline, exporters: [id] }, metrics: { ...pipeline, receivers: [id] } };
  if (kind === 'extensions') config.service.extensions = [id];
  else if (kind === 'connectors') config.service.pipelines = connected;
  else if (kind !== 'service') config.service.pipelines = { [SIGNALS[id] ?? 'traces']: { ...pipeline, [kind]: [id] } };
  return config;
}

/** Why we say that the collector would not start. */
export function ourErrors(config: object) {
  const volumeMounts = [{ name: 'conf', mountPath: '/conf' }, { name: 'data', mountPath: '/data' }];
  const volumes = [{ name: 'conf', configMap: { name: 'conf' } }, { name: 'data', emptyDir: {} }];
  return findingsOf(START_RULES, [configMap({ 'relay.yaml': JSON.stringify(config) }), workload({ volumeMounts }, { volumes })])
    .filter(({ severity }) => severity === 'error').map(({ rule, field, message }) => `${rule}: ${field} ${message}`);
}

/** Why the real collector does not start with each config, or nothing. */
export async function realErrors(configs: ReadonlyArray<object | string>) {
  const limit = pLimit(2);
  const refusals = await validateEach(configs, VOLUME);
  return Promise.all(refusals.map((refusal, index) => refusal || limit(() => startError(configs[index], VOLUME))));
}
