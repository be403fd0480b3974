import { podsIn, unlessSubstituted } from './subjects';
import { Field } from '../../kube/field';
import { isDnsLabel, isPortName, isPortNumber } from '../../kube/names';
import { Violation } from '../../kube/violation';
import { nearest, show } from '../../kube/wording';
import { Rule, Severity } from '../engine/rule';

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'];
const HANDLERS = ['httpGet', 'tcpSocket', 'grpc'];

export const invalidPort: Rule = {
  id: 'object-port',
  severity: Severity.ERROR,
  why: 'The API server refuses a port number outside 1 to 65535, a malformed port name, '
    + 'and a host port that differs from the container\'s on the host\'s network.',
  *check(manifests) {
    for (const { containers, spec } of podsIn(manifests)) {
      for (const port of containers.flatMap(container => container.get('ports').items())) {
        const [name, inside, onHost] = ['name', 'containerPort', 'hostPort'].map(key => port.get(key));
        yield* badName(name);
        yield* badNumber(inside);
        // Zero means none.
        if (!onHost.number) continue;
        yield* badNumber(onHost);
        if (spec.get('hostNetwork').boolean && inside.number !== undefined && onHost.number !== inside.number) {
          yield { at: onHost, message: `is ${onHost.number}, but hostNetwork is on`, fix: `set it to ${inside.number}, or remove it` };
        }
      }
      for (const port of containers.flatMap(probedPorts)) yield* [...badName(port), ...badNumber(port)];
    }
    for (const port of manifests.ofKind('Service').flatMap(({ spec }) => spec.get('ports').items())) {
      const [name, target] = [port.get('name'), port.get('targetPort')];
      yield* [...badNumber(port.get('port')), ...badName(target), ...target.number ? badNumber(target) : []];
      if (name.text && !isDnsLabel(name.text)) {
        const fix = 'use up to 63 lower-case letters, digits and "-"';
        yield unlessSubstituted({ at: name, message: `is ${show(name.text)}, which is not a port name`, fix });
      }
    }
  },
};

export const unknownProbePort: Rule = {
  id: 'object-probe-port',
  severity: Severity.ERROR,
  why: 'The API server accepts a probe on a port name that its container lacks, but the kubelet can never run it: '
    + 'the pod stays unready, or goes unwatched.',
  *check(manifests) {
    for (const container of podsIn(manifests).flatMap(({ containers }) => containers)) {
      const names = container.get('ports').items().flatMap(port => port.get('name').text ?? []);
      for (const at of probedPorts(container)) {
        if (!at.text || !isPortName(at.text) || names.includes(at.text)) continue;
        const likely = nearest(at.text, names);
        const fix = likely ? `did you mean ${show(likely)}?` : 'give one of the container\'s ports that name, or use the number';
        yield { at, message: `is ${show(at.text)}, but the container has no port of that name`, fix };
      }
    }
  },
};

function probedPorts(container: Field): Field[] {
  const probes = PROBES.map(probe => container.get(probe)).filter(({ exists }) => exists);
  return probes.flatMap(probe => HANDLERS.map(handler => probe.get(handler, 'port'))).filter(({ exists }) => exists);
}

function badName(at: Field): Violation[] {
  if (!at.text || isPortName(at.text)) return [];
  const fix = /^\d+$/.test(at.text) && at.key !== 'name'
    ? 'write the number without quotes'
    : 'use up to 15 lower-case letters, digits and single inner "-", with at least one letter';
  return [unlessSubstituted({ at, message: `is ${show(at.text)}, which is not a port name`, fix })];
}

function badNumber(at: Field): Violation[] {
  if (at.number === undefined || !Number.isInteger(at.number) || isPortNumber(at.number)) return [];
  return [{ at, message: `is ${at.number}, which is not a port number`, fix: 'use one from 1 to 65535' }];
}
