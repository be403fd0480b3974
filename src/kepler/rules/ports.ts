import { describeListening, foreignContainers, Listening, listeningOf, portNumber } from './reading/listening';
import { informerOf, monitorOf } from './reading/monitor';
import { eachProgram, Program } from './reading/program';
import { keplerServices } from './reading/services';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { podTemplateOf } from '../../kube/pods';
import { networkProbesOf } from '../../kube/probes';
import { Violation } from '../../kube/violation';
import { listed, show } from '../../kube/wording';

/** OVN-Kubernetes, OpenShift's network plugin, serves its own metrics on these ports of the node. */
const OVN_PORTS = [9102, 9103];

/** The power monitor watches pods with controller-runtime, which listens here and cannot be told not to. */
const INFORMER_PORT = 8080;

export const wrongPort: Rule = {
  id: 'kepler-wrong-port',
  severity: Severity.ERROR,
  why: 'Declaring a port does not make a program listen on it. '
    + 'The collector\'s default is 8888, the power monitor\'s 28282, and the model server\'s 8100.',
  check: eachProgram([], function* (program) {
    const listening = listeningOf(program);
    if (!listening) return;
    const { container, workload, unproven } = program;
    const hasNeighbours = foreignContainers(program).length > 0;
    const declared = container.get('ports').items().map(port => port.get('containerPort'));
    const annotated = podTemplateOf(workload).get('metadata', 'annotations', 'prometheus.io/port');
    // A probe, a Service or a scraper may be aimed at a proxy beside Kepler.
    const aimed = hasNeighbours ? [] : [...networkProbesOf(container).map(handler => handler.get('port')), annotated];
    const isWrong = ({ scalar = '' }: Field): boolean => /^\d+$/.test(scalar) && !listening.ports.includes(Number(scalar));

    const wrong = (declared.length > 0 && declared.every(isWrong) ? declared : aimed).find(isWrong);
    if (wrong) yield { ...mismatch(program, listening, wrong, Number(wrong.scalar)), unproven };
    if (listening.given && listening.ports.includes(INFORMER_PORT) && informerOf(program) === 'apiserver') {
      const message = `asks for port ${INFORMER_PORT}, which the pod informer takes for metrics of its own, so ${program.title} exits`;
      yield { at: listening.given.at, unproven, message, fix: 'choose another port' };
    }
    if (listening.loopbackOnly && listening.given && !hasNeighbours && !program.podSpec.get('hostNetwork').boolean) {
      const { at, name, value } = listening.given;
      const message = `sets ${name} to ${show(value)}, which neither probes nor Prometheus can reach`;
      yield { at, message, fix: `listen on 0.0.0.0:${listening.ports[0]}` };
    }
    yield* checkServices(program, listening);
  }),
};

function* checkServices(program: Program, listening: Listening): Generator<Violation> {
  const declared = program.container.get('ports').items().map(port => port.get('containerPort').number ?? 0);
  // Where the container's own port is wrong, that is the one fault.
  if (foreignContainers(program).length > 0 || (declared.length > 0 && !declared.some(port => listening.ports.includes(port)))) return;
  for (const [{ spec }] of [...program.manifests.view(keplerServices)].filter(([, programs]) => programs.includes(program))) {
    const targets = spec.get('ports').items().map(port => port.get(port.get('targetPort').exists ? 'targetPort' : 'port'));
    const numbers = targets.map(target => portNumber(target, [program.container]));
    if (targets.length === 0 || numbers.some(port => listening.ports.includes(port ?? 0))) continue;
    yield { ...mismatch(program, listening, targets[0], numbers[0]), unproven: program.unproven };
  }
}

function mismatch(program: Program, listening: Listening, at: Field, port: number | undefined): Violation {
  const address = program.role === 'model-server' ? String(port) : `0.0.0.0:${port}`;
  return {
    at,
    message: `is ${show(at.value)}${port === undefined ? `, a name that ${program.place} gives no port` : ''}, `
      + `but ${describeListening(program, listening)}`,
    fix: `use ${listening.ports[0]}${port === undefined ? '' : `, or set ${listening.key} to ${address}`}`,
  };
}

export const failingProbe: Rule = {
  id: 'kepler-failing-probe',
  severity: Severity.ERROR,
  why: 'A probe of a path that the program does not serve, or with the wrong scheme, keeps the pod unready or restarts it forever.',
  check: eachProgram([], function* (program) {
    const listening = listeningOf(program);
    if (!listening) return;
    for (const request of networkProbesOf(program.container).filter(({ key }) => key === 'httpGet')) {
      if (!listening.ports.includes(portNumber(request.get('port'), [program.container]) ?? 0)) continue;
      const faults = [schemeFault(program, listening, request.get('scheme')), pathFault(program, request.get('path'))];
      for (const fault of faults) if (fault) yield { unproven: program.unproven, ...fault };
    }
  }),
};

/** A scheme, of a probe or of a scrape, that the program does not speak. */
export function schemeFault({ title }: Program, { tls }: Listening, at: Field): Violation | undefined {
  const isSecure = at.text?.toLowerCase() === 'https';
  if (tls === undefined || tls === isSecure) return undefined;
  const message = `is ${at.text ?? 'HTTP by default'}, but ${title} serves ${tls ? 'TLS, as its web configuration says' : 'plain HTTP'}`;
  return { at, message, fix: tls ? 'use HTTPS' : 'use HTTP' };
}

function pathFault(program: Program, at: Field): Violation | undefined {
  const [path, query = ''] = (at.text ?? '/').replace(/^\/?/, '/').split('?');
  const monitor = monitorOf(program);
  // The collector answers every path with its index page.
  if (program.role === 'collector' || path.startsWith('/debug/pprof')) return undefined;
  const exports = monitor?.switchOr('exporter.prometheus.enabled', true) !== false;
  const served = monitor ? ['/', ...exports ? ['/metrics'] : []] : ['/best-models'];
  if (!served.includes(path)) {
    return { at, message: `is ${show(at.text ?? '/')}, which ${program.title} does not serve`, fix: `use ${listed(served, 'or')}` };
  }
  const pipelines = monitor ? [] : program.settings.get('INITIAL_PIPELINE_URL')?.value?.split(',') ?? [];
  if (pipelines.length === 0 || !pipelines.every(url => /(?:specpower|acpi)[^/]*$/.test(url)) || query.includes('acpi')) return undefined;
  const message = `is ${show(at.text)}, which fails without a RAPL pipeline, and INITIAL_PIPELINE_URL names only ACPI ones`;
  return { at, unproven: true, message, fix: 'use /best-models?energy-source=acpi' };
}

export const contestedHostPort: Rule = {
  id: 'kepler-host-port',
  severity: Severity.WARNING,
  why: 'OVN-Kubernetes holds the ports 9102 and 9103 on OpenShift\'s nodes, where Kepler then stays pending or cannot listen.',
  check: eachProgram(['collector', 'monitor'], function* (program) {
    const network = program.podSpec.get('hostNetwork');
    const hostPorts = program.container.get('ports').items().map(port => port.get('hostPort'));
    const hostPort = hostPorts.find(({ number = 0 }) => OVN_PORTS.includes(number));
    const bound = network.boolean ? listeningOf(program)?.ports.find(port => OVN_PORTS.includes(port)) : undefined;
    const fix = 'remove it, since Prometheus reaches the pods directly, or choose another port';
    if (bound) yield { at: network, message: `is true, so Kepler takes the node's port ${bound}, which OVN-Kubernetes also uses`, fix };
    else if (hostPort) yield { at: hostPort, message: `is ${hostPort.number}, which OVN-Kubernetes also uses`, fix };
  }),
};
