import { ConfiguredCollector } from './view/collectors';
import { eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { listed, nearest, show, suggest } from '../../kube/wording';
import { Component, idsIn, lists, parseId, Pipeline, PipelineRole } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';
import { connectorOutputs, SIGNALS, STABLE_SIGNALS } from '../model/facts/signals';

/** A connector in use, with the pipelines that export to it and those that receive from it. */
interface Link {
  readonly connector: Component;
  readonly from: readonly Pipeline[];
  readonly to: readonly Pipeline[];
}

export const connectorIdClash: Rule = {
  id: 'collector-connector-id-clash',
  severity: Severity.ERROR,
  why: 'Pipelines list connectors among receivers and exporters, so a collector exits at start when one shares its id with either.',
  check: eachConfigured(function* (collector) {
    for (const connector of collector.defined.filter(({ kind }) => kind === 'connectors')) {
      const other = namesakeOf(collector, connector);
      if (!other) continue;
      yield {
        at: connector.body,
        message: `has the id ${show(connector.id)}, as one of the ${other.kind} does`,
        fix: `rename the connector, for example to "${connector.type}/connector"`,
      };
    }
  }),
};

export const connectorOneSided: Rule = {
  id: 'collector-connector-one-sided',
  severity: Severity.ERROR,
  why: 'A collector exits at start unless a connector in use is both an exporter of one pipeline and a receiver of another.',
  check: eachConfigured(function* (collector) {
    for (const { connector, from, to } of linksOf(collector)) {
      if (from.length > 0 && to.length > 0) continue;
      const [has, lacks] = from.length > 0 ? ['exporters', 'receivers'] as const : ['receivers', 'exporters'] as const;
      if (isMistyped(collector, connector, lacks)) continue;
      yield {
        at: entryOf(from[0] ?? to[0], has, connector),
        message: `names the connector ${show(connector.id)}, which no pipeline has among its ${lacks}`,
        fix: `add it to the ${lacks} of another pipeline, or remove it here`,
      };
    }
  }),
};

export const connectorSignals: Rule = {
  id: 'collector-connector-signals',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a connector cannot turn the signal of a pipeline on one side into that of any on the other.',
  check: eachConfigured(function* (collector) {
    for (const { connector, from, to } of linksOf(collector)) {
      if (from.length === 0 || to.length === 0 || ![...from, ...to].every(({ type }) => SIGNALS.includes(type))) continue;
      const carriedBy = (pipelines: readonly Pipeline[]): string => listed(new Set(pipelines.map(({ type }) => type)), 'or');
      const pairs = STABLE_SIGNALS.flatMap(signal => connectorOutputs(connector, signal)?.map(made => `${signal} to ${made}`) ?? []);
      const fix = `connect ${listed(pairs, 'or')} with it`;
      const deadEnds = from.filter(source => !to.some(target => connects(connector, source, target)));
      for (const source of deadEnds) {
        const message = `sends ${source.type} to the connector ${show(connector.id)}, which cannot make ${carriedBy(to)} of them`;
        yield { at: entryOf(source, 'exporters', connector), message, fix };
      }
      if (deadEnds.length === from.length) continue;
      for (const target of to.filter(each => !from.some(source => connects(connector, source, each)))) {
        const message = `expects ${target.type} from the connector ${show(connector.id)}, which cannot make them of ${carriedBy(from)}`;
        yield { at: entryOf(target, 'receivers', connector), message, fix };
      }
    }
  }),
};

export const connectorCycle: Rule = {
  id: 'collector-connector-cycle',
  severity: Severity.ERROR,
  why: 'A collector exits at start when connectors lead from a pipeline back to itself.',
  check: eachConfigured(function* (collector) {
    const cycle = findCycle(linksOf(collector));
    if (!cycle) return;
    const last = cycle[cycle.length - 1];
    const path = [...cycle.flatMap(({ source, connector }) => [source.id, connector.id]), cycle[0].source.id];
    yield {
      at: entryOf(last.source, 'exporters', last.connector),
      message: `closes a cycle of pipelines and connectors: ${path.join(' → ')}`,
      fix: 'remove one of these connections',
    };
  }),
};

export const connectorRoute: Rule = {
  id: 'collector-connector-route',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a routing or failover connector names a pipeline that does not receive from it.',
  check: eachConfigured(function* (collector) {
    for (const { connector: { id, canonical, body }, to } of linksOf(collector)) {
      if (to.length === 0 || (canonical !== 'routing' && canonical !== 'failover')) continue;
      const routes = body.get('table').items().map(row => row.get('pipelines'));
      const targets = [body.get('default_pipelines'), body.get('priority_levels'), ...routes];
      const receiving = to.map(pipeline => pipeline.id);
      for (const at of targets.flatMap(list => list.isList ? list.leaves() : [])) {
        if (at.text === undefined || hasExpansion(at.text) || receiving.includes(parseId(at.text).id)) continue;
        const exists = collector.pipelines.some(pipeline => pipeline.id === at.text);
        yield {
          at,
          message: `is ${show(at.text)}, which is not a pipeline that receives from the connector ${show(id)}`,
          fix: exists ? `add ${show(id)} to the receivers of that pipeline` : suggest(at.text, receiving),
        };
      }
    }
  }),
};

function linksOf(collector: ConfiguredCollector): Link[] {
  const listing = (role: PipelineRole, { id }: Component): Pipeline[] => collector.pipelines.filter(each => lists(each, role, id));
  return collector.used
    .filter(component => component.kind === 'connectors' && !namesakeOf(collector, component))
    .map(connector => ({ connector, from: listing('exporters', connector), to: listing('receivers', connector) }));
}

function namesakeOf({ defined }: ConfiguredCollector, connector: Component): Component | undefined {
  return defined.find(({ kind, id }) => id === connector.id && (kind === 'receivers' || kind === 'exporters'));
}

/** Whether the other side is there but misspelt, which is reported as an undefined component. */
function isMistyped({ pipelines, defined }: ConfiguredCollector, connector: Component, role: PipelineRole): boolean {
  const unknown = pipelines.flatMap(({ body }) => idsIn(body.get(role))).filter(({ id }) => !defined.some(each => each.id === id));
  return nearest(connector.id, unknown.map(({ id }) => id)) !== undefined;
}

function entryOf({ body }: Pipeline, role: PipelineRole, connector: Component): Field {
  return idsIn(body.get(role)).find(({ id }) => id === connector.id)?.at ?? body.get(role);
}

function connects(connector: Component, source: Pipeline, target: Pipeline): boolean {
  return connectorOutputs(connector, source.type)?.includes(target.type) ?? true;
}

interface Step {
  readonly source: Pipeline;
  readonly connector: Component;
  readonly target: Pipeline;
}

function findCycle(links: readonly Link[]): Step[] | undefined {
  const steps = links.flatMap(({ connector, from, to }) =>
    from.flatMap(source => to.filter(target => connects(connector, source, target)).map(target => ({ source, connector, target }))));
  const leaving = groupBy(steps, ({ source }) => source);
  const cleared = new Set<Pipeline>();

  const search = (pipeline: Pipeline, trail: readonly Step[]): Step[] | undefined => {
    const start = trail.findIndex(({ source }) => source === pipeline);
    if (start >= 0) return trail.slice(start);
    for (const step of cleared.has(pipeline) ? [] : leaving.get(pipeline) ?? []) {
      const cycle = search(step.target, [...trail, step]);
      if (cycle) return cycle;
    }
    cleared.add(pipeline);
    return undefined;
  };
  return [...leaving.keys()].reduce<Step[] | undefined>((cycle, pipeline) => cycle ?? search(pipeline, []), undefined);
}
