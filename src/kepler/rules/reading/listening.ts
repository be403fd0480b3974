import { textOf } from './files';
import { Given, givenBy, monitorOf } from './monitor';
import { Program } from './program';
import { Field } from '../../../kube/field';
import { isPortNumber } from '../../../kube/names';
import { containersOf } from '../../../kube/pods';
import { listed } from '../../../kube/wording';

/** Where a program serves HTTP. */
export interface Listening {
  readonly ports: readonly number[];

  /** What chose the address. Unset for the program's default. */
  readonly given?: Given;

  /** The key that chooses it. */
  readonly key: string;
  readonly loopbackOnly: boolean;

  /** Unset when the manifests do not show it. */
  readonly tls?: boolean;
}

/** Splits `host:port` as Go does. */
export function parseAddress(address: string): { host: string; port: number } | undefined {
  const [, host, port] = /^(\[[^\]]*\]|[^:/\s]*):(\d+)$/.exec(address) ?? [];
  return isPortNumber(Number(port)) ? { host, port: Number(port) } : undefined;
}

/** Unset for a program that serves nothing, and when the manifests do not show a valid address. */
export function listeningOf(program: Program): Listening | undefined {
  const monitor = monitorOf(program);
  if (monitor) {
    const key = 'web.listenAddresses';
    const given = monitor.all(key);
    const addresses = given.length > 0 ? given.map(({ value }) => value) : [monitor.valueOr(key, ':28282')];
    return listening(addresses, { key, given: given[0], tls: usesTls(program, monitor.valueOr('web.configFile', '')) });
  }
  if (program.role === 'model-server') {
    const key = 'MODEL_SERVER_PORT';
    return listening([`:${program.settings.valueOr(key, '8100')}`], { key, given: givenBy(program, key), tls: false });
  }
  if (program.role !== 'collector' || !program.args.complete) return undefined;
  const key = 'BIND_ADDRESS';
  const flag = program.flag('address');
  const webConfig = program.flag('web.config.file');
  return listening([program.settings.valueOr(key, flag ? flag.value ?? '' : ':8888')], {
    key,
    given: givenBy(program, key) ?? (flag && { ...flag, name: flag.written }),
    tls: webConfig ? usesTls(program, webConfig.value) : false,
  });
}

/** `Kepler 0.8.0 listens on 8888, since BIND_ADDRESS is not set`. */
export function describeListening({ title }: Program, { ports, given, key }: Listening): string {
  return `${title} listens on ${listed(ports.map(String))}, ${given ? `as ${given.name} says` : `since ${key} is not set`}`;
}

/** The number of a port that is given by number, or by the name that one of these containers declares. */
export function portNumber(port: Field, containers: readonly Field[]): number | undefined {
  const declared = containers.flatMap(container => container.get('ports').named(port.text) ?? []);
  return port.number ?? declared[0]?.get('containerPort').number;
}

/** The containers of a program's pod that are not Kepler's, such as a proxy in front of its metrics. */
export function foreignContainers(program: Program): Field[] {
  const own = new Set(program.inPod().map(({ container }) => container.value));
  const running = (container: Field): boolean => container.parent?.key === 'containers' || container.get('restartPolicy').exists;
  return containersOf(program.podSpec).filter(container => running(container) && !own.has(container.value));
}

function listening(texts: ReadonlyArray<string | undefined>, rest: Pick<Listening, 'key' | 'given' | 'tls'>): Listening | undefined {
  const addresses = texts.flatMap(text => parseAddress(text ?? '') ?? []);
  if (addresses.length < texts.length) return undefined;
  const loopbackOnly = addresses.every(({ host }) => /^(?:localhost|127\..*|\[::1\])$/.test(host));
  return { ...rest, ports: [...new Set(addresses.map(({ port }) => port))], loopbackOnly };
}

function usesTls({ files }: Program, webConfig: string | undefined): boolean | undefined {
  if (webConfig === '') return false;
  const file = webConfig === undefined ? undefined : files.at(webConfig);
  return file && /^[^#\n]*tls_server_config/m.test(textOf(file));
}
