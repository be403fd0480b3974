import { operatorVersionIn } from './view/collectors';
import { eachConfigured, eachManaged } from './view/each';
import { isUdpAdmitted } from './view/network-policies';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupBy } from '../../kube/json';
import { isPortName, isPortNumber } from '../../kube/names';
import { show } from '../../kube/wording';
import { idFault } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';
import { describeListener, isAnyHost, isLoopback, Listener } from '../model/facts/listeners';

const PORT_NAME_FORM = 'at most 15 lower-case letters, digits and single inner hyphens';
const FIRST_WITH_NETWORK_POLICY = '0.158.0';

export const portCollision: Rule = {
  id: 'collector-port-collision',
  severity: Severity.ERROR,
  why: 'A collector exits at start when two of its servers listen on one port. Its own metrics take 8888 unless told otherwise.',
  check: eachConfigured(function* ({ listeners }) {
    const bound = listeners.filter(({ port }) => port !== undefined && isPortNumber(port));
    for (const sharing of groupBy(bound, ({ port, transport }) => `${port}/${transport}`).values()) {
      for (const [index, later] of sharing.entries()) {
        const earlier = sharing.slice(0, index).find(other => overlap(other.host, later.host));
        if (!earlier) continue;
        // The finding goes where the user can best mend it.
        const [moved, kept] = later.component && (later.explicit || !earlier.explicit) ? [later, earlier] : [earlier, later];
        yield {
          at: moved.at,
          message: `puts ${describeListener(moved)} on port ${moved.port}${moved.explicit ? '' : ' by default'}, `
            + `which is also that of ${describeListener(kept)}`,
          fix: 'give one of them another port',
        };
      }
    }
  }),
};

export const listenAddress: Rule = {
  id: 'collector-listen-address',
  severity: Severity.ERROR,
  why: 'The operator refuses a port outside 1 to 65535, and a collector exits at start on an address that is not host:port.',
  check: eachConfigured(function* ({ listeners, managed }) {
    for (const listener of listeners.filter(({ explicit }) => explicit)) {
      const { at, port, host } = listener;
      const needs = (what: string): string => `is ${show(at.value)}, but ${describeListener(listener)} needs ${what}`;
      if (port !== undefined && !isPortNumber(port)) {
        // The collector itself takes 0 for any free port.
        yield { at, unproven: port === 0 && !managed, message: needs('a port from 1 to 65535'), fix: 'choose a port in that range' };
      } else if (host.includes('://') || (port === undefined && !hasExpansion(at.value) && at.exists)) {
        yield {
          at,
          message: needs('an address to listen on'),
          fix: listener.component ? 'write it as 0.0.0.0:PORT' : 'give it a port',
        };
      }
    }
  }),
};

export const portName: Rule = {
  id: 'collector-port-name',
  severity: Severity.ERROR,
  why: 'The operator names a port after its component, and refuses the collector when that is not a valid port name.',
  check: eachConfigured(function* ({ managed, listeners }) {
    if (!managed) return;
    const named = listeners.filter(({ inferredByOperator, port = 0 }) => inferredByOperator && isPortNumber(port));
    for (const [component, [first]] of groupBy(named.filter(each => !isPortName(each.portName)), each => each.component)) {
      if (!component || idFault(component)) continue;
      yield {
        at: component.body,
        message: `has the id ${show(component.id)}, of which the operator makes the invalid port name ${show(first.portName)}`,
        fix: 'rename it with only lower-case letters, digits and single hyphens after the slash',
      };
    }
  }),
};

export const declaredPort: Rule = {
  id: 'collector-declared-port',
  severity: Severity.ERROR,
  why: 'The operator refuses an entry of spec.ports without a valid name and number.',
  check: eachManaged(function* ({ container }) {
    for (const entry of container.get('ports').items().filter(({ isMap }) => isMap)) {
      const [name, port] = [entry.get('name'), entry.get('port')];
      if (!isPortName(name.scalar ?? '')) {
        yield {
          at: name,
          message: `is ${show(name.value)}, which is not a port name`,
          fix: `use ${PORT_NAME_FORM}, with a letter among them`,
        };
      }
      if (port.number !== undefined && !isPortNumber(port.number)) {
        yield { at: port, message: `is ${port.number}, which is not a port`, fix: 'choose one from 1 to 65535' };
      }
    }
  }),
};

export const portNotExposed: Rule = {
  id: 'collector-port-not-exposed',
  severity: Severity.WARNING,
  why: 'The operator opens only the ports that it can read in the config. It expands no variable, and does not know every receiver.',
  check: eachConfigured(function* ({ managed, mode, container, listeners }) {
    if (!managed || mode === 'sidecar' || container.get('hostNetwork').boolean) return;
    const declared = container.get('ports').items().flatMap(entry => [entry.get('port').number, entry.get('targetPort').number]);
    for (const listener of listeners.filter(each => !each.inferredByOperator && servesOthers(each))) {
      const { at, port } = listener;
      const fromVariable = hasExpansion(at.value) && !/:\d+$/.test(at.text ?? '');
      if (port === undefined ? !fromVariable || declared.length > 0 : declared.includes(port) || !isPortNumber(port)) continue;
      yield {
        at,
        message: fromVariable
          ? `is ${show(at.text)}, so the operator cannot read the port of ${describeListener(listener)}, and leaves it out of the Service`
          : `gives ${describeListener(listener)} a port that the operator does not look for, and so leaves out of the Service`,
        fix: `add ${port === undefined ? 'the port' : `port ${port}`} to spec.ports${fromVariable ? ', or write the number here' : ''}`,
      };
    }
  }),
};

export const udpBlocked: Rule = {
  id: 'collector-udp-blocked',
  severity: Severity.WARNING,
  why: 'From 0.158 the operator gives each collector a NetworkPolicy that admits its ports as TCP only, so UDP data is dropped unseen.',
  check: eachConfigured(function* (collector, manifests) {
    const { managed, mode, container, listeners, version } = collector;
    const byDefault = !(operatorVersionIn(manifests) ?? version)?.before(FIRST_WITH_NETWORK_POLICY);
    const enabled = container.get('networkPolicy', 'enabled').boolean ?? byDefault;
    if (!managed || !enabled || mode === 'sidecar' || container.get('hostNetwork').boolean) return;
    for (const listener of listeners.filter(each => each.transport === 'UDP' && servesOthers(each))) {
      if (isUdpAdmitted(manifests, collector, listener.port)) continue;
      yield {
        at: listener.at,
        message: `makes ${describeListener(listener)} listen on UDP${listener.port ? ` port ${listener.port}` : ''}, `
          + 'which the operator\'s NetworkPolicy does not admit',
        fix: 'add a NetworkPolicy that admits it, or set spec.networkPolicy.enabled to false',
      };
    }
  }),
};

/** Whether binding one host keeps the other from being bound. */
function overlap(first: string, second: string): boolean {
  const plain = (host: string): string => host === 'localhost' ? '127.0.0.1' : host.replace('${env:', '${');
  return isAnyHost(first) || isAnyHost(second) || plain(first) === plain(second);
}

function servesOthers({ component, host }: Listener): boolean {
  return (component?.kind === 'receivers' || component?.kind === 'exporters') && !isLoopback(host);
}
