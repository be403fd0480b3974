import { ConfiguredCollector } from './view/collectors';
import { eachConfigured } from './view/each';
import { asFarAsKnown } from './view/settings';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { groupBy } from '../../kube/json';
import { Violation } from '../../kube/violation';
import { listed, nearest, show } from '../../kube/wording';
import { COMPONENT_KINDS, ComponentKind } from '../model/facts/component-table';
import { ComponentId, describeComponent, idFault, idsIn } from '../model/facts/components';
import { canonicalType } from '../model/facts/distributions';
import { handledSignals, PROFILES_GATE, SIGNALS, STABLE_SIGNALS } from '../model/facts/signals';

export const pipelineIncomplete: Rule = {
  id: 'collector-pipeline-incomplete',
  severity: Severity.ERROR,
  why: 'A collector exits at start unless it has a pipeline, and each pipeline has a receiver and an exporter.',
  check: eachConfigured(function* ({ config, typed, pipelines, featureGates }) {
    // Where the key is missing, the schema or a misspelt key beside it may already be the finding.
    const isBlank = (map: Field, key: string): boolean => map.get(key).exists
      ? ['{}', '[]', '""'].includes(JSON.stringify(map.get(key).value))
      : !typed && (map.isMap || !map.exists) && !isMisspelt(map, key);

    const service = config.get('service');
    const isAstray = isMisspelt(config, 'service') || config.get('pipelines').exists;
    if (pipelines.length === 0 && isBlank(service, 'pipelines') && !isAstray && !featureGates.includes('service.AllowNoPipelines')) {
      yield { at: service.get('pipelines'), message: 'holds no pipeline', fix: 'add one, with a receiver and an exporter' };
    }
    for (const { id, body } of pipelines) {
      for (const role of ['receivers', 'exporters'].filter(each => isBlank(body, each))) {
        yield { at: body.get(role), message: `is empty, but the pipeline ${show(id)} needs one`, fix: `list at least one of the ${role}` };
      }
    }
  }),
};

export const undefinedComponent: Rule = {
  id: 'collector-undefined-component',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a pipeline or service.extensions names a component that the config does not define.',
  check: eachConfigured(function* (collector) {
    const { config, pipelines } = collector;
    yield* undefinedIn(collector, config.get('service', 'extensions'), ['extensions']);
    for (const { body } of pipelines) {
      yield* undefinedIn(collector, body.get('receivers'), ['receivers', 'connectors']);
      yield* undefinedIn(collector, body.get('processors'), ['processors']);
      yield* undefinedIn(collector, body.get('exporters'), ['exporters', 'connectors']);
    }
  }),
};

export const duplicateProcessor: Rule = {
  id: 'collector-duplicate-processor',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a pipeline lists one processor twice.',
  check: eachConfigured(function* ({ pipelines }) {
    for (const pipeline of pipelines) {
      for (const { id, type, at } of repeated(idsIn(pipeline.body.get('processors')))) {
        yield {
          at,
          message: `lists ${show(id)} a second time in the pipeline ${show(pipeline.id)}`,
          fix: `remove one, or define a second processor such as "${type}/2"`,
        };
      }
    }
  }),
};

export const invalidId: Rule = {
  id: 'collector-invalid-id',
  severity: Severity.ERROR,
  why: 'A collector exits at start when the id of a component or a pipeline is not of the form type[/name].',
  check: eachConfigured(function* ({ defined, pipelines }) {
    for (const each of [...defined, ...pipelines]) {
      const fault = idFault(each);
      if (fault) {
        yield {
          at: each.body,
          message: `has the invalid id ${show(each.id)}: ${fault}`,
          fix: 'rename it, here and wherever it is listed, to the form type or type/some-name',
        };
      }
    }
  }),
};

export const pipelineSignal: Rule = {
  id: 'collector-pipeline-signal',
  severity: Severity.ERROR,
  why: 'A pipeline\'s id starts with its signal. A collector exits at start on an unknown one, and on profiles without their feature gate.',
  check: eachConfigured(function* ({ pipelines, featureGates, managed, container }) {
    for (const { id, type, body: at } of pipelines.filter(pipeline => !idFault(pipeline))) {
      if (!SIGNALS.includes(type)) {
        const signal = nearest(type, SIGNALS);
        yield {
          at,
          message: `is a pipeline of the unknown signal ${show(type)}`,
          fix: signal
            ? `rename it to ${show(id.replace(type, signal))}`
            : `start its id with ${listed(STABLE_SIGNALS, 'or')}, as in "traces/${type}"`,
        };
      } else if (type === 'profiles' && !featureGates.includes(PROFILES_GATE)) {
        yield {
          at,
          unproven: featureGates.some(gate => gate.includes('$(')) || (managed && container.get('command').exists),
          message: `is a profiles pipeline, but the feature gate ${PROFILES_GATE} is off`,
          fix: managed ? `add "feature-gates: ${PROFILES_GATE}" to spec.args` : `add the argument --feature-gates=${PROFILES_GATE}`,
        };
      }
    }
  }),
};

export const unsupportedSignal: Rule = {
  id: 'collector-unsupported-signal',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a pipeline holds a component that does not handle its signal.',
  check: eachConfigured(function* (collector) {
    const { pipelines, used } = collector;
    for (const component of used) {
      const signals = handledSignals(component);
      if (!signals) continue;
      for (const { type, body } of pipelines.filter(pipeline => !signals.includes(pipeline.type) && SIGNALS.includes(pipeline.type))) {
        for (const { at } of idsIn(body.get(component.kind)).filter(({ id }) => id === component.id)) {
          // Components gain signals from release to release.
          yield asFarAsKnown(collector, {
            at,
            message: `puts ${describeComponent(component)}, which handles only ${listed(signals)}, in a ${type} pipeline`,
            fix: `move it to a ${signals[0]} pipeline`,
          });
        }
      }
    }
  }),
};

function* undefinedIn({ config, defined, typed }: ConfiguredCollector, list: Field, kinds: ComponentKind[]): Generator<Violation> {
  if (!list.exists) return;
  const [kind] = kinds;
  const section = config.get(kind);
  const required = typed && !section.exists && (kind === 'receivers' || kind === 'exporters');
  // A section that is itself at fault is one finding, not one for each of its components.
  if ((section.exists && !section.isMap) || isMisspelt(config, kind) || required) return;

  const candidates = defined.filter(component => kinds.includes(component.kind));
  const ids = new Set(candidates.map(({ id }) => id));
  for (const { id, type, name, at } of idsIn(list).filter(entry => !ids.has(entry.id))) {
    const alias = candidates.find(each => each.name === name && each.canonical === canonicalType(each.kind, type));
    const likely = alias?.id ?? nearest(id, ids);
    const elsewhere = defined.find(each => each.id === id);
    const hint = elsewhere ? `; it stands under ${elsewhere.kind}` : '';
    yield {
      at,
      message: `names ${show(id)}, which is not defined under ${listed(kinds, 'or')}${hint}`,
      fix: likely ? `did you mean ${show(likely)}?` : `define it under ${kind}, as "${id}: {}" if it needs no settings, or remove it here`,
    };
  }
}

/** Whether a map lacks a key, but has an unknown one much like it. */
function isMisspelt(map: Field, key: string): boolean {
  const known: readonly string[] = COMPONENT_KINDS;
  return !map.get(key).declared && nearest(key, map.keys().filter(other => !known.includes(other))) !== undefined;
}

function repeated<T extends ComponentId>(entries: readonly T[]): T[] {
  return [...groupBy(entries, ({ id }) => id).values()].flatMap(same => same.slice(1));
}
