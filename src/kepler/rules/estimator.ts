import { Files } from './reading/files';
import { foreignContainers } from './reading/listening';
import { atEntry, ModelConfig } from './reading/model-config';
import { eachProgram, Program, programsIn } from './reading/program';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { isNativeSidecar } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { show } from '../../kube/wording';
import { SOCKET } from '../model/releases';

const SOCKET_TEST = `[test, -S, ${SOCKET}]`;

export const missingEstimator: Rule = {
  id: 'kepler-estimator-missing',
  severity: Severity.ERROR,
  why: 'A collector that is told to use the sidecar and finds no socket estimates nothing until it restarts.',
  check: eachProgram(['collector'], function* (collector) {
    const [entry] = new ModelConfig(collector).sidecarSwitches;
    const maySupplySocket = (container: Field): boolean =>
      collector.files.shares(new Files(collector.manifests, container, collector.podSpec.get('volumes')), SOCKET);
    if (collector.inPod('estimator').length > 0 || foreignContainers(collector).some(maySupplySocket)) return;
    const lacks = `the pods of ${collector.workload.kind} ${show(collector.workload.name)} run no estimator`;
    const { script } = collector.origin.commandLine;
    const fix = 'add the estimator as a sidecar that shares /tmp, or remove this';
    if (entry) yield atEntry(entry, `but ${lacks}`, fix);
    else if (script?.text.includes(SOCKET)) yield { at: script.at, message: `waits for ${SOCKET}, but ${lacks}`, fix };
  }),
};

export const estimatorConfiguration: Rule = {
  id: 'kepler-estimator-configuration',
  severity: Severity.WARNING,
  why: 'The collector decides whether the estimator is asked, and the estimator which model it loads. Each reads its own MODEL_CONFIG.',
  check: eachProgram(['estimator'], function* (estimator) {
    for (const collector of estimator.inPod('collector')) yield* checkConfiguration(collector, estimator);
    if (estimator.inPod('collector', 'monitor').length > 0) return;
    if (foreignContainers(estimator).length > 0 || estimator.files.onHost(SOCKET)) return;
    const message = 'runs the estimator in a pod without a collector, but it answers only on a socket in /tmp';
    yield { at: estimator.container, message, fix: 'make it a sidecar of the collector' };
  }),
};

function* checkConfiguration(collector: Program, estimator: Program): Generator<Violation> {
  const [wanted, given] = [new ModelConfig(collector), new ModelConfig(estimator)];
  if (wanted.complete && wanted.sidecarSwitches.length === 0) {
    yield {
      at: estimator.container,
      message: `runs the estimator, but MODEL_CONFIG in ${collector.place} never switches it on`,
      fix: 'add the line NODE_COMPONENTS_ESTIMATOR=true or NODE_TOTAL_ESTIMATOR=true, or remove the container',
    };
  }
  for (const { key, prefix, value } of given.complete ? wanted.withAttribute('INIT_URL') : []) {
    const loaded = given.get(key)?.value ?? estimator.settings.valueOr(key, '') ?? value;
    if (!prefix.startsWith('NODE_') || wanted.engineOf(prefix) !== 'sidecar' || loaded === value) continue;
    yield {
      at: estimator.container,
      message: `gives the estimator in ${estimator.place} ${loaded ? 'another' : 'no'} ${key} in MODEL_CONFIG, `
        + 'so the collector\'s pin is not loaded',
      fix: `mount the collector's ConfigMap at ${estimator.settings.directory} here too`,
    };
  }
}

export const unsharedSocket: Rule = {
  id: 'kepler-estimator-socket',
  severity: Severity.ERROR,
  why: `The collector and the estimator meet only at ${SOCKET}, so both must mount the same volume at /tmp.`,
  *check(manifests) {
    for (const { collector, estimator } of pairsIn(manifests)) {
      if (collector.files.shares(estimator.files, SOCKET)) continue;
      const [without, other] = collector.files.mountOf(SOCKET) ? [estimator, collector] : [collector, estimator];
      const volumeOf = ({ files }: Program): string => {
        const mount = files.mountOf(SOCKET)?.mount;
        return mount ? `the volume ${show(mount.get('name').text)}` : 'nothing';
      };
      yield {
        at: without.container.get('volumeMounts'),
        message: `has ${volumeOf(without)} at /tmp in ${without.place}, and ${other.place} has ${volumeOf(other)}, `
          + `so they do not share ${SOCKET}`,
        fix: 'mount one emptyDir at /tmp in both containers, without a subPath',
      };
    }
  },
};

export const estimatorStartOrder: Rule = {
  id: 'kepler-estimator-start-order',
  severity: Severity.ERROR,
  why: 'The collector connects to the estimator once, as it starts. '
    + 'If the socket is not there yet, it estimates nothing until it restarts.',
  *check(manifests) {
    for (const { collector, estimator } of pairsIn(manifests)) {
      const { container, place } = estimator;
      const isInit = container.parent?.key === 'initContainers';
      if (isInit && !isNativeSidecar(container)) {
        const message = `is missing, so the estimator in ${place} is an init container that never ends, and the collector never starts`;
        yield { at: container.get('restartPolicy'), message, fix: 'set it to Always' };
      } else if (!waitsForSocket(collector, estimator)) {
        yield {
          at: isInit ? container.get('startupProbe') : container,
          unproven: true,
          message: isInit
            ? `is missing in ${place}, so the collector may start before ${SOCKET} exists`
            : `starts the estimator in ${place} together with the collector, which does not wait for ${SOCKET}`,
          fix: `${isInit ? 'add' : 'move it to initContainers, with restartPolicy Always and'} a startupProbe that runs ${SOCKET_TEST}`,
        };
      }
    }
  },
};

function waitsForSocket(collector: Program, { container, podSpec }: Program): boolean {
  if (collector.origin.commandLine.script?.text.includes('estimator.sock')) return true;
  // The kubelet starts the next container only when the hook of the one before has ended.
  const hasHook = container.get('lifecycle', 'postStart').exists;
  if (container.parent?.key === 'containers') return hasHook && Number(container.key) < Number(collector.container.key);
  const later = podSpec.get('initContainers').items().slice(Number(container.key) + 1);
  return hasHook || container.get('startupProbe').exists || later.some(each => JSON.stringify(each.value).includes('estimator.sock'));
}

export const estimatorProbe: Rule = {
  id: 'kepler-estimator-probe',
  severity: Severity.ERROR,
  why: `The estimator has no port, and crashes on a connection that sends nothing. The only safe probe tests that ${SOCKET} exists.`,
  check: eachProgram(['estimator'], function* ({ container }) {
    for (const probe of ['startupProbe', 'readinessProbe', 'livenessProbe'].map(key => container.get(key))) {
      const message = probeFault(probe);
      if (message) yield { at: probe, message, fix: `use exec with the command ${SOCKET_TEST}` };
    }
  }),
};

function probeFault(probe: Field): string | undefined {
  const network = ['httpGet', 'tcpSocket', 'grpc'].find(handler => probe.get(handler).exists);
  if (network) return `uses ${network}, but the estimator listens on no port`;
  const command = probe.get('exec', 'command').texts().join(' ');
  const socket = command.split(/[^\w./-]+/).find(word => word.endsWith('.sock'));
  if (socket === undefined) return undefined;
  if (/\b(?:nc|ncat|netcat|socat|curl|connect(?:_ex)?)\b/.test(command)) {
    return `runs ${show(command)}, which connects and so crashes the estimator`;
  }
  return socket === SOCKET ? undefined : `looks for ${socket}, but the estimator's socket is always ${SOCKET}`;
}

/** Each estimator with the collector of its pod. */
export function pairsIn(manifests: ManifestSet): Array<{ collector: Program; estimator: Program }> {
  return programsIn(manifests, 'estimator').flatMap(estimator =>
    estimator.inPod('collector').map(collector => ({ collector, estimator })));
}
