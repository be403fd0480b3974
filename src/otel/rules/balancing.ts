import { Arrival, arrivalsOf } from './view/arrivals';
import { configuredIn, ConfiguredCollector } from './view/collectors';
import { eachConfigured } from './view/each';
import { replicationOf } from './view/scaling';
import { asFarAsKnown } from './view/settings';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { listed, show } from '../../kube/wording';
import { Component, describeComponent, feeds, lists, ofType, signalsOf } from '../model/facts/components';
import { destinationsOf } from '../model/facts/destinations';
import { hasExpansion } from '../model/facts/expansion';
import { affinityOf } from '../model/facts/replicas';

/** The keys by which a load_balancing exporter can route each signal. */
const KEYS_BY_SIGNAL = new Map(Object.entries({
  traces: ['traceID', 'service', 'attributes'],
  metrics: ['service', 'streamID', 'metric', 'resource', 'attributes'],
  logs: ['service', 'traceID', 'resource', 'attributes'],
}));

export const routingKey: Rule = {
  id: 'collector-routing-key',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a load_balancing exporter has a routing key that its pipeline\'s signal lacks.',
  check: eachConfigured(function* (collector) {
    const { used, pipelines } = collector;
    for (const exporter of ofType(used, 'exporters', 'load_balancing')) {
      const at = exporter.body.get('routing_key');
      for (const signal of signalsOf(pipelines, exporter)) {
        const keys = KEYS_BY_SIGNAL.get(signal);
        if (!keys || !at.text || hasExpansion(at.text) || keys.includes(at.text)) continue;
        const message = `is ${show(at.text)}, by which ${signal} cannot be routed`;
        yield asFarAsKnown(collector, { at, message, fix: `use ${listed(keys, 'or')}` });
      }
    }
  }),
};

export const balancerBypassed: Rule = {
  id: 'collector-balancer-bypassed',
  severity: Severity.ERROR,
  why: 'Replicas behind a load_balancing tier get whole traces only if every sender uses that tier. One that does not splits its traces.',
  check: eachConfigured(function* (sender, manifests) {
    const exporters = ofType(sender.used, 'exporters', 'otlp_grpc', 'otlp_http')
      .filter(exporter => signalsOf(sender.pipelines, exporter).includes('traces'));
    for (const destination of exporters.flatMap(destinationsOf).filter(({ signal = 'traces' }) => signal === 'traces')) {
      for (const arrival of arrivalsOf(manifests, sender, destination)) {
        const { collector } = arrival;
        const component = needingWholeTraces(arrival);
        if (!component || !manifests.view(balancedCollectors).has(collector) || !replicationOf(manifests, collector)) continue;
        yield {
          at: destination.at,
          related: [collector.object],
          message: `spreads spans over the replicas of ${show(collector.object.name)}, `
            + `where ${describeComponent(component)} needs whole traces`,
          fix: 'use a load_balancing exporter, as CollectorExporter.loadBalancing() makes, or send to the collector that has one',
        };
      }
    }
  }),
};

function needingWholeTraces({ collector: { used, pipelines }, listener }: Arrival): Component | undefined {
  const fed = pipelines.filter(pipeline => lists(pipeline, 'receivers', listener.component?.id));
  return used.find(component => affinityOf(component) === 'trace' && fed.some(pipeline => feeds(pipeline, component)));
}

function balancedCollectors(manifests: ManifestSet): Set<ConfiguredCollector> {
  return new Set(configuredIn(manifests).flatMap(tier => ofType(tier.used, 'exporters', 'load_balancing').flatMap(destinationsOf)
    .flatMap(destination => arrivalsOf(manifests, tier, destination).map(({ collector }) => collector))));
}
