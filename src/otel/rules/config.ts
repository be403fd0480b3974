import { eachCollector, eachConfigured } from './view/each';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { show, suggest } from '../../kube/wording';
import { COMPONENT_KINDS } from '../model/facts/component-table';
import { PIPELINE_ROLES } from '../model/facts/components';
import { hasExpansion } from '../model/facts/expansion';

export const configUnreadable: Rule = {
  id: 'collector-config-unreadable',
  severity: Severity.ERROR,
  why: 'A collector exits at start when its config is not a YAML map.',
  check: eachCollector(({ reading }) => reading.unreadable ?? []),
};

export const configMissing: Rule = {
  id: 'collector-config-missing',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a file that --config names is not there.',
  check: eachCollector(({ reading }) => reading.missing ?? []),
};

export const configOutline: Rule = {
  id: 'collector-config-outline',
  severity: Severity.ERROR,
  why: 'A collector exits on a section that it does not know or that has the wrong form, and the operator drops such a section unseen.',
  check: eachConfigured(function* ({ config, typed, defined, pipelines }) {
    const service = config.get('service');
    yield* unknownKeys(config, [...COMPONENT_KINDS, 'service']);
    yield* unknownKeys(service.get('telemetry'), ['logs', 'metrics', 'traces', 'resource']);
    yield* expectMaps(defined.map(({ body }) => body));
    if (typed) return;
    yield* unknownKeys(service, ['extensions', 'pipelines', 'telemetry']);
    yield* expectMaps([...COMPONENT_KINDS.map(kind => config.get(kind)), service, service.get('pipelines'), service.get('telemetry')]);
    yield* expectMaps(pipelines.map(({ body }) => body));
    for (const { body } of pipelines) yield* unknownKeys(body, PIPELINE_ROLES);

    const lists = [service.get('extensions'), ...pipelines.flatMap(({ body }) => PIPELINE_ROLES.map(role => body.get(role)))];
    for (const at of lists.flatMap(list => list.isList ? list.items() : [list]).filter(({ isMap, isList }) => isMap || isList)) {
      yield { at, message: `is ${show(at.value)}, where only ids belong`, fix: 'list the ids here, and keep settings in their section' };
    }
  }),
};

export const nullBody: Rule = {
  id: 'collector-null-body',
  severity: Severity.WARNING,
  why: 'kubectl apply, Kustomize, Helm and cdk8s drop keys without a value from a v1beta1 config, and with them the component.',
  check: eachConfigured(function* ({ typed, defined }) {
    if (!typed) return;
    for (const { body } of defined) {
      const switches = ['protocols', 'scrapers'].flatMap(key => body.get(key).entries().map(([, field]) => field));
      for (const at of [body, ...switches].filter(({ value }) => value === null)) {
        yield { at, message: 'is null, so deployment tools may drop it', fix: `write "${at.key}: {}"` };
      }
    }
  }),
};

function* unknownKeys(map: Field, known: readonly string[]): Generator<Violation> {
  for (const [key, at] of map.entries().filter(([each]) => !known.includes(each))) {
    const misplaced = known.includes('service') && (key === 'pipelines' || key === 'telemetry');
    yield { at, message: 'is not a key that the collector knows here', fix: misplaced ? 'move it below service' : suggest(key, known) };
  }
}

function* expectMaps(fields: readonly Field[]): Generator<Violation> {
  for (const at of fields.filter(({ exists, isMap, value }) => exists && !isMap && !hasExpansion(value))) {
    yield { at, message: `is ${show(at.value)}, but must be a map`, fix: 'write its entries as "key: value", or {} for none' };
  }
}
