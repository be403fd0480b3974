import { Collector, ConfiguredCollector, configuredIn, isAllocated, isConfigured } from './view/collectors';
import { eachConfigured } from './view/each';
import { CollectorService, serviceAt } from './view/network';
import { replicationOf, workingScalers } from './view/scaling';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { groupBy } from '../../kube/json';
import { operatorNames } from '../../kube/otel-operator';
import { listed, show } from '../../kube/wording';
import { Component, describeComponent, feeds, idsIn, lists, ofType, signalsOf } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';
import { parseAddress } from '../model/facts/listeners';
import { Affinity, affinityOf, CLUSTER_RECEIVERS, ROUTING_KEYS, sharedSourceOf } from '../model/facts/replicas';

const HARM: Readonly<Record<Affinity, string>> = {
  trace: 'needs every span of a trace',
  service: 'needs every span of a service',
  stream: 'keeps state for each series',
};

export const duplicateCollection: Rule = {
  id: 'collector-duplicate-collection',
  severity: Severity.WARNING,
  why: 'Every replica of a receiver that scrapes fixed targets or watches the cluster collects the same data, and sends it again.',
  check: eachConfigured(function* (collector, manifests) {
    const replication = replicationOf(manifests, collector);
    if (!replication) return;
    for (const receiver of collector.used.filter(each => !isAllocated(collector, each))) {
      const at = sharedSourceOf(receiver);
      if (!at) continue;
      yield {
        at,
        related: replication.related,
        message: `makes every replica of ${describeComponent(receiver)} collect the same data, and ${replication.reason}`,
        fix: `${remedyFor(receiver, collector)}move it to a collector with one replica`,
      };
    }
  }),
};

export const splitState: Rule = {
  id: 'collector-split-state',
  severity: Severity.WARNING,
  why: 'A Service spreads data over replicas at random, so components that need whole traces or series silently give wrong results.',
  check: eachConfigured(function* (collector, manifests) {
    const replication = replicationOf(manifests, collector);
    if (!replication) return;
    const keys = manifests.view(routingKeysByBackend).get(collector)?.map(({ key }) => key) ?? [];
    for (const component of collector.used) {
      const affinity = affinityOf(component);
      // Each sender has one agent on its node, but a trace crosses nodes.
      if (!affinity || (collector.mode === 'daemonset' && affinity !== 'trace') || !getsPushedData(collector, component)) continue;
      const [advised] = ROUTING_KEYS[affinity];
      if (keys.some(key => ROUTING_KEYS[affinity].includes(key))) continue;
      const tier = keys.length > 0 ? `, and the load_balancing tier in front has the routing_key ${listed(new Set(keys))}` : '';
      yield {
        at: component.body,
        related: replication.related,
        message: `is ${describeComponent(component)}, which ${HARM[affinity]}, but ${replication.reason}${tier}`,
        fix: component.kind === 'receivers'
          ? 'run one replica, or a daemonset'
          : `${component.kind === 'exporters' ? 'use an exporter that pushes, ' : ''}put a load_balancing exporter with the routing_key `
            + `${advised} in front of its headless Service, or run one replica`,
      };
    }
  }),
};

export const resolverNotHeadless: Rule = {
  id: 'collector-resolver-not-headless',
  severity: Severity.ERROR,
  why: 'The name of an ordinary Service resolves to one address, so load_balancing sees one backend and its routing has no effect.',
  check: eachConfigured(function* ({ used, object }, manifests) {
    for (const { id, body } of ofType(used, 'exporters', 'load_balancing')) {
      const at = body.get('resolver', 'dns', 'hostname');
      const service = serviceAt(manifests, at.text ?? '', object.namespace);
      if (!service || service.headless) continue;
      const stateful = service.collectors.filter(isConfigured).flatMap(backend => backend.used).find(affinityOf);
      const managed = service.collectors.find(backend => backend.managed);
      yield {
        at,
        unproven: !service.collectors.some(backend => replicationOf(manifests, backend)),
        related: service.collectors.map(backend => backend.object),
        message: `is ${show(at.text)}, a Service that is not headless, so ${show(id)} cannot choose among the pods`
          + (stateful ? ` that run ${describeComponent(stateful)}` : ''),
        fix: managed ? `use the Service ${show(operatorNames(managed.object.name).headlessService)}` : 'use a Service with clusterIP: None',
      };
    }
  }),
};

export const stickyConnection: Rule = {
  id: 'hpa-collector-sticky-connection',
  severity: Severity.WARNING,
  why: 'A gRPC exporter keeps one connection, which an ordinary Service ties to one pod, so replicas that an autoscaler adds stay idle.',
  check: eachConfigured(function* ({ used, object }, manifests) {
    for (const { id, body } of ofType(used, 'exporters', 'otlp_grpc')) {
      const at = body.get('endpoint');
      const { host } = parseAddress(at.text?.replace(/^\w+:\/+/, '') ?? '');
      const service = serviceAt(manifests, host, object.namespace);
      if (!service || service.headless) continue;
      const backend = service.collectors.filter(isConfigured).find(each => workingScalers(manifests, each).length > 0);
      if (!backend || backend.settings.some(({ key }) => key === 'max_connection_age')) continue;
      const headless = backend.managed ? operatorNames(backend.object.name).headlessService : 'a headless Service';
      yield {
        at,
        message: `is ${show(at.text)}, so ${show(id)} stays with one pod of the autoscaled collector ${show(backend.object.name)}`,
        fix: `send to ${headless} through dns:/// with the balancer_name round_robin, `
          + 'or set keepalive.server_parameters.max_connection_age on the receiver',
      };
    }
  }),
};

function remedyFor({ canonical }: Component, { mode }: Collector): string {
  if (CLUSTER_RECEIVERS.includes(canonical)) return 'give it a k8s_leader_elector extension, or ';
  if (canonical !== 'prometheus') return '';
  return mode === 'daemonset' ? 'keep only the targets on its own node, or ' : 'share out its targets with a target allocator, or ';
}

/** Whether senders, and not the collector's own scrapers, decide which replica a component's data reaches. */
function getsPushedData({ pipelines, listeners, used }: ConfiguredCollector, component: Component): boolean {
  if (component.kind === 'receivers') return true;
  const pushed = new Set(listeners.flatMap(listener => listener.component?.kind === 'receivers' ? [listener.component.id] : []));
  // What an aggregating connector makes is judged at that connector.
  const relays = ofType(used, 'connectors', 'forward', 'routing', 'failover', 'round_robin');
  const fed = new Set(pipelines.filter(({ body }) => idsIn(body.get('receivers')).some(({ id }) => pushed.has(id))));
  // A set's loop also visits what is added during it.
  for (const pipeline of fed) {
    if (feeds(pipeline, component)) return true;
    for (const { id } of relays.filter(relay => feeds(pipeline, relay))) {
      for (const next of pipelines.filter(each => lists(each, 'receivers', id))) fed.add(next);
    }
  }
  return false;
}

/** The routing keys of the load_balancing exporters in front of each collector. */
function routingKeysByBackend(manifests: ManifestSet): Map<Collector, Array<{ key: string }>> {
  const routes = configuredIn(manifests).flatMap(tier => ofType(tier.used, 'exporters', 'load_balancing').flatMap(exporter => {
    const backends = backendsOf(manifests, exporter, tier.object.namespace).flatMap(service => service.collectors);
    return routingKeysOf(tier, exporter).flatMap(key => backends.map(backend => ({ backend, key })));
  }));
  return groupBy(routes, ({ backend }) => backend);
}

function routingKeysOf({ pipelines }: ConfiguredCollector, exporter: Component): string[] {
  const key = exporter.body.get('routing_key').text;
  if (key) return hasExpansion(key) ? Object.values(ROUTING_KEYS).flat() : [key];
  // Metrics go by service unless told otherwise, which keeps each stream whole but says nothing about spans.
  return signalsOf(pipelines, exporter).map(signal => signal === 'metrics' ? 'streamID' : 'traceID');
}

function backendsOf(manifests: ManifestSet, { body }: Component, namespace: string | undefined): CollectorService[] {
  const resolver = body.get('resolver');
  // A static list names the pods of a StatefulSet, each below its Service.
  const pods = resolver.get('static', 'hostnames').texts().map(address => parseAddress(address).host.replace(/^[^.]*\./, ''));
  const hosts = [resolver.get('dns', 'hostname').text, resolver.get('k8s', 'service').text, ...pods];
  return hosts.flatMap(host => (host && serviceAt(manifests, host, namespace)) || []);
}
