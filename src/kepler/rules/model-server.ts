import { posix } from 'node:path';
import { pairsIn } from './estimator';
import { listeningOf } from './reading/listening';
import { asksServer, portOf, serverUrlOf, serviceIn } from './reading/model-server';
import { eachProgram, Program, programsIn } from './reading/program';
import { isHeadless, keplerServices } from './reading/services';
import { sets } from './reading/settings';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupBy } from '../../kube/json';
import { Manifest } from '../../kube/manifest';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';

const ENABLE = 'MODEL_SERVER_ENABLE';
const URL_KEY = 'MODEL_SERVER_URL';

export const modelServerClients: Rule = {
  id: 'kepler-model-server-clients',
  severity: Severity.WARNING,
  why: `The collector and the estimator each ask the model server for themselves, and only when their own ${ENABLE} is true.`,
  *check(manifests) {
    const clients = programsIn(manifests, 'collector', 'estimator');
    for (const { settings, workload, place } of clients) {
      const url = settings.get(URL_KEY);
      if (!url?.value || !settings.lacks(ENABLE)) continue;
      const message = `${sets(url)}, but ${place} has no ${ENABLE}, so it never asks the server`;
      yield { at: url.at, related: [workload], message, fix: `set ${ENABLE} to "true"` };
    }
    for (const { collector, estimator } of pairsIn(manifests)) yield* checkPair(collector, estimator);

    const exporters = programsIn(manifests, 'collector', 'monitor');
    const isUnaware = ({ role, settings }: Program): boolean => role === 'monitor' || (settings.lacks(ENABLE) && settings.lacks(URL_KEY));
    if (exporters.length === 0 || ![...exporters, ...clients].every(isUnaware)) return;
    for (const { container } of programsIn(manifests, 'model-server')) {
      const fix = `set ${ENABLE} and ${URL_KEY} on a collector before 0.10 and on its estimator, or remove the server`;
      yield { at: container, message: 'runs a model server that no Kepler in the manifests asks', fix };
    }
  },
};

function* checkPair(collector: Program, estimator: Program): Generator<Violation> {
  for (const [asking, other] of [[collector, estimator], [estimator, collector]]) {
    // A word that only one of them takes for true, and a URL without the switch, are reported as such.
    const saysOff = other.settings.valueOr(ENABLE, 'false')?.toLowerCase() === 'false';
    if (!asksServer(asking) || !saysOff || (other.settings.lacks(ENABLE) && other.settings.get(URL_KEY))) continue;
    yield {
      at: other.container,
      message: `leaves ${ENABLE} off in ${other.place}, although it is on in ${asking.place}`,
      fix: `give both containers the same ${ENABLE} and ${URL_KEY}`,
    };
  }
}

export const modelServerAddress: Rule = {
  id: 'kepler-model-server-address',
  severity: Severity.ERROR,
  why: 'A client that cannot reach the model server falls back to a default model without a word, and keeps it until it restarts.',
  check: eachProgram(['collector', 'estimator'], client => asksServer(client) ? checkAddress(client) : []),
};

function* checkAddress(client: Program): Generator<Violation> {
  const { manifests } = client;
  const url = serverUrlOf(client);
  const setting = client.settings.get(URL_KEY);
  const { at } = setting ?? client.settings.get(ENABLE) ?? { at: client.container };
  if (!url) return;
  const start = setting?.value ? sets(setting) : `has ${client.place} ask the default ${url.origin}, for lack of ${URL_KEY}`;

  const [first, second, ...more] = url.hostname.split('.');
  const shortForm = second !== undefined && more.length === 0 ? manifests.find('Service', second, first) : undefined;
  const named = serviceIn(url);
  const service = named ? manifests.find('Service', named.namespace ?? client.workload.namespace, named.name) : shortForm;
  if (service) {
    const fault = serviceFault(manifests, url, service);
    if (fault) yield { ...fault, at, related: [service], message: `${start}, but ${fault.message}` };
  } else if (named) {
    const namespace = named.namespace ?? client.workload.namespace;
    const known = manifests.view(firstServerAddress);
    yield {
      at,
      absent: { kind: 'Service', name: named.name },
      message: `${start}, but the manifests hold no Service ${show(named.name)}${namespace ? ` in the namespace ${show(namespace)}` : ''}`,
      fix: known ? `set ${URL_KEY} to ${known}` : `deploy the model server, or correct ${URL_KEY}`,
    };
  }
}

function serviceFault(manifests: ManifestSet, url: URL, service: Manifest): Omit<Violation, 'at'> | undefined {
  if (!service.spec.get('selector').exists) return undefined;
  const name = `Service ${show(service.name)}`;
  const server = manifests.view(keplerServices).get(service)?.find(({ role }) => role === 'model-server');
  if (!server && manifests.view(hasServer)) {
    return { unproven: true, message: `${name} selects no model server's pods`, fix: 'correct the Service\'s selector, or the URL' };
  }
  if (server && url.protocol === 'https:' && server.podSpec.get('containers').items().length === 1) {
    return { message: 'the model server speaks only plain HTTP', fix: 'start the URL with http://' };
  }
  // A headless Service resolves to the pods themselves, so its own ports do not apply.
  const ports = isHeadless(service) ? server && listeningOf(server)?.ports : portsOf(service);
  const port = portOf(url);
  if (!ports?.length || ports.includes(port)) return undefined;
  return { message: `${name} is reached on port ${listed(ports.map(String), 'or')}, not ${port}`, fix: `use the port ${ports[0]}` };
}

function portsOf(service: Manifest): number[] {
  return service.spec.get('ports').items().flatMap(port => port.get('port').number ?? []);
}

function hasServer(manifests: ManifestSet): boolean {
  return programsIn(manifests, 'model-server').length > 0;
}

function firstServerAddress(manifests: ManifestSet): string | undefined {
  const [service] = [...manifests.view(keplerServices)].find(([, programs]) => programs.some(({ role }) => role === 'model-server')) ?? [];
  return service && `http://${service.name}${service.namespace ? `.${service.namespace}.svc` : ''}:${portsOf(service)[0] ?? 8100}`;
}

export const serviceLinks: Rule = {
  id: 'kepler-service-links',
  severity: Severity.ERROR,
  why: 'For a Service called model-server, the kubelet gives pods MODEL_SERVER_PORT=tcp://…, which Kepler\'s programs take for their setting.',
  check: eachProgram(['model-server', 'collector', 'estimator'], function* (program) {
    const { podSpec, settings, workload, role, title } = program;
    const service = program.manifests.find('Service', workload.namespace, 'model-server');
    const at = podSpec.get('enableServiceLinks');
    const port = settings.get('MODEL_SERVER_PORT');
    // A client reads the port only to complete its default address, and the collector prefers the variable to a file.
    const readsPort = role === 'model-server' || (asksServer(program) && settings.lacks(URL_KEY));
    const isExposed = settings.lacks('MODEL_SERVER_PORT') || (role === 'collector' && port?.isFile);
    if (!service || isHeadless(service) || at.boolean === false || !readsPort || !isExposed) return;
    yield {
      at,
      related: [service],
      message: `is on, so the Service "model-server" sets MODEL_SERVER_PORT to a URL, which ${title} cannot read as a port`,
      fix: 'set it to false',
    };
  }),
};

export const rivalPipelines: Rule = {
  id: 'kepler-rival-pipelines',
  severity: Severity.WARNING,
  why: 'The model server serves one pipeline for each energy source: the last in the order of its folder, not of the list.',
  check: eachProgram(['model-server'], function* ({ settings }) {
    const setting = settings.get('INITIAL_PIPELINE_URL');
    if (!setting?.value) return;
    const archives = new Set(setting.value.split(',').map(url => posix.basename(url.trim())));
    // Only the names of upstream's two families tell their source.
    for (const [family, rivals] of groupBy([...archives], archive => /^(?:ec2|specpower)(?=[-.])/.exec(archive)?.[0])) {
      if (family === undefined || rivals.length < 2) continue;
      const message = `lists ${listed(rivals.map(show))}, which are for one energy source, so only one of them is served`;
      yield { at: setting.at, message, fix: `keep one ${family} pipeline` };
    }
  }),
};

export const onlineTrainer: Rule = {
  id: 'kepler-online-trainer',
  severity: Severity.WARNING,
  why: 'By its source, the online trainer of 0.7.12 raises KeyError once power data arrives, '
    + 'and the server sees its models only after a restart.',
  check: eachProgram(['online-trainer'], function* ({ container, place, version, unproven, dialect }) {
    if (unproven && version?.atLeast(dialect.version)) return;
    const fix = 'train offline and serve the pipeline through INITIAL_PIPELINE_URL, or suppress this to try it anyway';
    yield { at: container, message: `runs online-trainer in ${place}, which is expected to crash on its first data`, fix };
  }),
};
