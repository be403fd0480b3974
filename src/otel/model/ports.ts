import { isLoopback, Listener, listenersOf, Transport } from './facts/listeners';
import { ResourceSpec, DeclaredPort, CollectorContext } from './spec';
import { Field } from '../../kube/field';
import { compareText } from '../../kube/json';
import { isPortName, isPortNumber } from '../../kube/names';

/** A port of the collector's container. */
export interface ServedPort extends DeclaredPort {
  readonly name: string;
  readonly protocol: Transport;

  /** Which Service has it. */
  readonly purpose: 'data' | 'extension' | 'monitoring';

  /** Unset for a declared port behind which the config shows nothing. */
  readonly listener?: Listener;

  /** Whether the operator would miss it unless it is in `spec.ports`. */
  readonly needsDeclaring: boolean;
}

/** The ports of a collector, under the names that the operator gives them. A declared one takes the place of the config's. */
export function portsOf(context: CollectorContext, { config, ports = [], env = [] }: ResourceSpec): ServedPort[] {
  const variable = (wanted: string): string | undefined => env.find(({ name }) => name === wanted)?.value;
  // The plain rendering supplies the same addresses as the operator.
  const listeners = listenersOf(Field.of(config), { operator: true, version: context.version, variable })
    .filter(({ host, component }) => !(component?.kind === 'extensions' && isLoopback(host)))
    .sort((left, right) => compareText(left.portName, right.portName));

  const served = ports.map(({ name, port, protocol = 'TCP', appProtocol, hostPort }): ServedPort => {
    const listener = listeners.find(each => each.port === port && each.transport === protocol);
    return {
      name: name ?? `port-${port}`,
      port,
      protocol,
      appProtocol: appProtocol ?? listener?.appProtocol,
      hostPort,
      purpose: 'data',
      listener,
      needsDeclaring: true,
    };
  });
  const sockets = new Set(served.map(({ port, protocol }) => `${protocol}/${port}`));
  const names = new Set(served.map(({ name }) => name));
  for (const listener of listeners) {
    const { port = 0, transport: protocol, portName, appProtocol, inferredByOperator, component } = listener;
    if (!isPortNumber(port) || sockets.has(`${protocol}/${port}`)) continue;
    if (context.imported && !inferredByOperator) continue;
    const name = [portName, `port-${port}`].find(each => isPortName(each) && !names.has(each)) ?? `${protocol.toLowerCase()}-${port}`;
    const purpose = component?.kind === 'extensions' ? 'extension' : component ? 'data' : 'monitoring';
    served.push({ name, port, protocol, appProtocol, purpose, listener, needsDeclaring: !inferredByOperator });
    sockets.add(`${protocol}/${port}`);
    names.add(name);
  }
  return served;
}

/** The port of the collector's own metrics. */
export function monitoringPort(ports: readonly ServedPort[]): ServedPort | undefined {
  return ports.find(({ listener }) => listener && !listener.component);
}

/** Whether a listener's settings turn on TLS. */
export function speaksTls({ at }: Listener): boolean {
  return at.parent?.get('tls').isMap ?? false;
}
