import { ConfiguredCollector, operatorVersionIn } from './view/collectors';
import { eachConfigured } from './view/each';
import { portNumberAt, servicesOf, targetPortOf } from './view/network';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { isPortNumber } from '../../kube/names';
import { networkProbesOf } from '../../kube/probes';
import { listed, show } from '../../kube/wording';
import { Component, ofType } from '../model/facts/components';
import { ships } from '../model/facts/distributions';
import { hasExpansion } from '../model/facts/expansion';
import { componentListeners, describeListener, isLoopback, Listener } from '../model/facts/listeners';

/** Something that connects to a collector's pod from outside. */
interface Caller {
  /** The field that names the port. */
  readonly at: Field;
  readonly port: number;
  readonly transport: string;

  /** Such as `the livenessProbe`. */
  readonly name: string;
}

const FIRST_ON_LOCALHOST = '0.104.0';

export const loopbackListener: Rule = {
  id: 'collector-loopback-listener',
  severity: Severity.ERROR,
  why: 'Probes and Services connect to the pod\'s address, so they never reach a server on localhost, the default since 0.104.',
  check: eachConfigured(function* (collector, manifests) {
    const callers = [...probesOf(collector), ...serviceCallers(manifests, collector)];
    for (const listener of collector.listeners) {
      const { at, explicit, port, host, component } = listener;
      const lateDefault = leftOnLocalhost(manifests, collector, listener);
      if (!isLoopback(host) && !lateDefault) continue;
      if (collector.listeners.some(other => other !== listener && reaches(other, listener) && !isLoopback(other.host))) continue;
      const caller = callers.find(each => reaches(each, listener))?.name ?? operatorCaller(collector, listener);
      if (!caller && !isPointless(collector, listener)) continue;
      const subject = describeListener(listener);
      const place = explicit ? `binds ${subject} to ${host}` : `is not set, which leaves ${subject} on localhost`;
      const condition = lateDefault ? ` under an operator before ${lateDefault}` : '';
      // Another container may be what a Service is for, or forward to the collector.
      const mayBeRelayed = collector.neighbours.length > 0 && component?.canonical !== 'health_check';
      yield {
        at: at.key === 'port' && at.parent ? at.parent.get('host') : at,
        unproven: !caller || lateDefault !== undefined || (!explicit && !collector.version) || mayBeRelayed,
        message: `${place}${condition}, where ${caller ?? 'other pods'} cannot reach it`,
        fix: component ? `set it to 0.0.0.0:${port ?? 'PORT'}` : 'give service.telemetry.metrics a Prometheus reader with the host 0.0.0.0',
      };
    }
  }),
};

export const probeTarget: Rule = {
  id: 'collector-probe-target',
  severity: Severity.ERROR,
  why: 'A probe of a port or path that the collector does not serve always fails, so the pod restarts or never gets ready.',
  check: eachConfigured(function* (collector) {
    const { defined, used, listeners, distribution } = collector;
    const [health] = ofType(used, 'extensions', 'health_check');
    const [idle] = ofType(defined, 'extensions', 'health_check');
    const healthPort = listeners.find(({ component }) => component?.canonical === 'health_check')?.port;
    const fix = health
      ? `probe port ${healthPort}, where health_check listens`
      : `${idle ? '' : 'define the health_check extension, and '}add ${show(idle?.id ?? 'health_check')} to service.extensions`;

    const probes = probesOf(collector);
    const unserved = probes.filter(probe => isUnserved(collector, probe));
    // Without a health check, one change mends all the probes.
    for (const { at, port } of health ? unserved : unserved.slice(0, 1)) {
      yield { at, unproven: !distribution, message: `probes port ${port}, on which the collector does not listen`, fix };
    }
    for (const probe of probes) {
      const served = health?.body.get('path').text;
      const path = probe.at.parent?.key === 'httpGet' && probe.port === healthPort ? probe.at.parent.get('path') : undefined;
      const asked = `/${(path?.text ?? '').replace(/^\/|\?.*/g, '')}`;
      if (path && served && !hasExpansion(served) && !(served.endsWith('/') ? `${asked}/`.startsWith(served) : asked === served)) {
        yield { at: path, message: `is ${show(asked)}, but health_check answers only at ${show(served)}`, fix: `probe ${show(served)}` };
      }
    }
  }),
};

/** The Helm chart opens these whether or not their receivers are kept. */
const CHART_PORTS = ['jaeger-compact', 'jaeger-grpc', 'jaeger-thrift', 'zipkin'];

export const servicePort: Rule = {
  id: 'collector-service-port',
  severity: Severity.WARNING,
  why: 'Senders are refused at a port of a Service behind which no component of the collector listens.',
  check: eachConfigured(function* (collector, manifests) {
    if (collector.neighbours.length > 0 || collector.mode === 'sidecar') return;
    const open = new Set(collector.listeners.map(({ port, transport }) => `${port}/${transport}`));
    const callers = serviceCallers(manifests, collector);
    const unserved = callers.filter(caller => isUnserved(collector, caller));
    const isLeftOver = ({ at }: Caller): boolean => CHART_PORTS.includes(at.parent?.get('name').text ?? '');
    const faulty = unserved.filter(caller => unserved.length === callers.length || !isLeftOver(caller));
    for (const group of groupBy(faulty, ({ name }) => name).values()) {
      const [first, ...others] = group.map(({ port, transport }) => `${port}/${transport}`);
      yield {
        at: group[0].at,
        message: `leads to port ${first}${others.length > 0 ? `, and others to ${listed(others)}` : ''}, `
          + `but the collector ${show(collector.object.name)} listens ${open.size > 0 ? `only on ${listed(open)}` : 'on no port'}`,
        fix: 'correct the port, add the receiver that should listen there to a pipeline, or remove the entry',
      };
    }
  }),
};

function reaches(caller: Pick<Listener, 'port'> & { transport: string }, listener: Listener): boolean {
  return caller.port !== undefined && caller.port === listener.port && caller.transport === listener.transport;
}

function probesOf({ managed, container }: ConfiguredCollector): Caller[] {
  if (managed) return [];
  return networkProbesOf(container)
    .filter(handler => !handler.get('host').exists)
    .flatMap(handler => callerAt(handler.get('port'), container, 'TCP', `the ${handler.parent?.key}`));
}

function serviceCallers(manifests: ManifestSet, collector: ConfiguredCollector): Caller[] {
  const { managed, container } = collector;
  const lists = [
    ...managed ? [{ ports: container.get('ports'), name: 'the operator\'s Service' }] : [],
    ...servicesOf(manifests, collector).map(service => ({ ports: service.spec.get('ports'), name: `the Service ${show(service.name)}` })),
  ];
  return lists.flatMap(({ ports, name }) => ports.items().flatMap(entry =>
    callerAt(targetPortOf(entry), container, entry.get('protocol').text ?? 'TCP', name)));
}

function callerAt(at: Field, container: Field, transport: string, name: string): Caller[] {
  const port = portNumberAt(at, container);
  return port !== undefined && isPortNumber(port) ? [{ at, port, transport, name }] : [];
}

/** What the operator points at a listener. */
function operatorCaller({ managed, mode, container }: ConfiguredCollector, { component }: Listener): string | undefined {
  if (!managed) return undefined;
  if (component?.canonical === 'health_check') return 'the operator\'s probes';
  return !component && mode !== 'sidecar' && container.get('observability', 'metrics', 'enableMetrics').boolean ? 'Prometheus' : undefined;
}

/** Whether a listener is for telemetry, in a pod where nothing else could use it. */
function isPointless({ mode, neighbours, pod, config }: ConfiguredCollector, { component, port, at }: Listener): boolean {
  if (component?.kind !== 'receivers' && component?.kind !== 'exporters') return false;
  if (mode === 'sidecar' || neighbours.length > 0 || pod.get('hostNetwork').boolean) return false;
  // A collector may send its own telemetry to itself, or scrape its own exporter.
  const ownAddress = new RegExp(`(localhost|127\\.0\\.0\\.1):${port}\\b`);
  return !config.leaves().some(leaf => ownAddress.test(leaf.text ?? '') && leaf.location !== at.location);
}

/** The first operator that would bind a listener to every interface, where the one in use seems to be older. */
function leftOnLocalhost(manifests: ManifestSet, { managed, version }: ConfiguredCollector, listener: Listener): string | undefined {
  if (!managed || listener.explicit || !listener.component || isLoopback(listener.host)) return undefined;
  const first = listener.component.kind === 'extensions' ? '0.122.0' : '0.110.0';
  // An operator is usually run with the collector of its own release.
  const operator = operatorVersionIn(manifests) ?? version;
  return operator?.before(first) && (version ?? operator).atLeast(FIRST_ON_LOCALHOST) ? first : undefined;
}

/** Whether surely nothing in the pod listens on a port. */
function isUnserved({ listeners, used, neighbours }: ConfiguredCollector, caller: Caller): boolean {
  if (listeners.some(listener => listener.port === undefined || reaches(caller, listener))) return false;
  if (neighbours.some(other => other.get('ports').items().some(port => port.get('containerPort').number === caller.port))) return false;
  return !used.some(component => mayListenOn(component, caller.port));
}

/** Components have more servers than we know of, and those of custom ones may have any default. */
function mayListenOn(component: Component, port: number): boolean {
  const { kind, type, body } = component;
  if (kind !== 'receivers' && kind !== 'extensions') return false;
  if (!ships('contrib', kind, type) || body.get('use_v2').boolean) return true;
  if ([body, body.get('protocols')].some(({ value }) => hasExpansion(value))) return true;
  const known = componentListeners(component).map(({ at }) => at.location);
  return body.leaves()
    .filter(leaf => leaf.text?.endsWith(`:${port}`))
    .some(leaf => leaf.parent?.key !== 'targets' && !known.includes(leaf.location));
}
