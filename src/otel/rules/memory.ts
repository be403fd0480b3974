import { eachCollector, eachConfigured } from './view/each';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { limitOf } from '../../kube/pods';
import { MIB, showMebibytes } from '../../kube/quantity';
import { Violation } from '../../kube/violation';
import { nearest, show } from '../../kube/wording';
import { idsIn, ofType } from '../model/facts/components';
import { secondsOf } from '../model/facts/durations';
import { limiterThresholds, parseGoMemoryLimit } from '../model/facts/memory';
import { keysOf } from '../model/schema/settings';

const RECOMMENDED_SHARE = 0.8;

/** Those that answer the sender before they pass its data on, without underscores. */
const HOLDING_PROCESSORS = ['batch', 'groupbytrace', 'interval', 'logdedup', 'tailsampling'];

export const limiterSettings: Rule = {
  id: 'collector-limiter-settings',
  severity: Severity.ERROR,
  why: 'A collector exits at start unless its memory_limiter has a check interval and a limit, with a spike below that limit.',
  check: eachConfigured(function* ({ defined }) {
    for (const limiter of ofType(defined, 'processors', 'memory_limiter').filter(({ body }) => body.isMap || !body.exists)) {
      const { body } = limiter;
      const known = keysOf('processors/memory_limiter');
      // A misspelt key is reported as such.
      if (body.keys().some(key => !known.includes(key) && nearest(key, known))) continue;
      yield* checkInterval(body.get('check_interval'));
      yield* limits(body);
    }
  }),
};

export const limiterOrder: Rule = {
  id: 'collector-limiter-order',
  severity: Severity.WARNING,
  why: 'memory_limiter pushes back on receivers. A processor before it that holds data back has accepted what it refuses, and loses it.',
  check: eachConfigured(function* ({ pipelines }) {
    for (const { body } of pipelines) {
      const processors = idsIn(body.get('processors'));
      const position = processors.findIndex(({ type }) => type === 'memory_limiter');
      const holder = processors.find(({ type }, index) => index < position && HOLDING_PROCESSORS.includes(type.replaceAll('_', '')));
      const limiter = processors[position];
      if (holder) yield { at: limiter.at, message: `puts ${show(limiter.id)} after ${show(holder.id)}`, fix: 'list it first' };
    }
  }),
};

export const limiterUnused: Rule = {
  id: 'collector-limiter-unused',
  severity: Severity.WARNING,
  why: 'A memory_limiter acts only in the pipelines that list it. Without one, a burst of data gets the pod killed.',
  check: eachConfigured(function* ({ defined, pipelines }) {
    const [limiter] = ofType(defined, 'processors', 'memory_limiter');
    if (!limiter || pipelines.length === 0) return;
    // A misspelt entry is reported as an undefined component.
    const types = pipelines.flatMap(({ body }) => idsIn(body.get('processors'))).map(({ type }) => type);
    if (nearest('memory_limiter', types) !== undefined) return;
    yield {
      at: limiter.body,
      message: 'is defined, but no pipeline lists it, so it limits nothing',
      fix: `list ${show(limiter.id)} first among the processors of each pipeline, or remove it`,
    };
  }),
};

export const limiterAboveLimit: Rule = {
  id: 'collector-limiter-above-limit',
  severity: Severity.WARNING,
  why: 'A memory_limiter that allows as much as the container has, or a share of the whole node, does not act before the pod is killed.',
  check: eachConfigured(function* ({ used, container, pod }, manifests) {
    const limit = limitOf(container, 'memory');
    for (const { id, body } of ofType(used, 'processors', 'memory_limiter')) {
      const at = body.get(body.get('limit_mib').value ? 'limit_mib' : 'limit_percentage');
      const thresholds = limiterThresholds(body, limit);
      if (limit && thresholds && thresholds.hard >= limit) {
        yield {
          at,
          message: `is ${show(at.value)}, so ${show(id)} allows ${showMebibytes(thresholds.hard)}, `
            + `but the memory limit is ${showMebibytes(limit)}`,
          fix: `lower it to about ${at.key === 'limit_mib' ? Math.floor(limit * RECOMMENDED_SHARE / MIB) : 80}, or raise the memory limit`,
        };
      }
      const mayBeLimited = [container, pod].some(holder => holder.get('resources', 'limits', 'memory').exists)
        || manifests.view(hasLimitRange);
      if (at.key === 'limit_percentage' && at.number && !mayBeLimited) {
        yield {
          at,
          message: `is ${at.number}, but the container has no memory limit, so ${show(id)} takes that share of the whole node`,
          fix: 'set resources.limits.memory, or use limit_mib',
        };
      }
    }
  }),
};

export const goMemoryLimit: Rule = {
  id: 'collector-gomemlimit',
  severity: Severity.ERROR,
  why: 'A Go program dies at start on a GOMEMLIMIT that it cannot read, and is killed before it reaches one above its memory limit.',
  check: eachCollector(function* ({ environment, container }) {
    const variable = environment.variables.get('GOMEMLIMIT');
    if (!variable?.value) return;
    const { at, value } = variable;
    const bytes = parseGoMemoryLimit(value);
    const limit = limitOf(container, 'memory');
    if (bytes === undefined) {
      yield { at, message: `sets GOMEMLIMIT to ${show(value)}, which Go cannot read`, fix: 'write a whole number with B, KiB, MiB or GiB' };
    } else if (limit && bytes > limit && value !== 'off') {
      yield {
        at,
        unproven: true,
        message: `sets GOMEMLIMIT to ${value}, above the memory limit of ${showMebibytes(limit)}`,
        fix: `lower it to about ${Math.floor(limit * RECOMMENDED_SHARE / MIB)}MiB`,
      };
    }
  }),
};

function hasLimitRange(manifests: ManifestSet): boolean {
  return manifests.ofKind('LimitRange').length > 0;
}

function* checkInterval(at: Field): Generator<Violation> {
  // What is no duration at all is reported as such.
  if (at.exists && (secondsOf(at) ?? 1) > 0) return;
  const found = at.exists ? show(at.value) : 'missing';
  yield { at, message: `is ${found}, but memory_limiter needs a duration above zero`, fix: 'set it to 1s' };
}

function* limits(body: Field): Generator<Violation> {
  if (!body.get('limit_mib').value && !body.get('limit_percentage').value) {
    yield { at: body, message: 'sets neither limit_mib nor limit_percentage', fix: 'set limit_percentage to 80' };
  }
  for (const unit of ['mib', 'percentage']) {
    const [limit, spike] = [body.get(`limit_${unit}`), body.get(`spike_limit_${unit}`)];
    const most = unit === 'percentage' ? 100 : Infinity;
    const outOfRange = [limit, spike].filter(({ number = 0 }) => number < 0 || number > most);
    for (const at of outOfRange) {
      yield {
        at,
        message: `is ${at.number}, which is out of range`,
        fix: unit === 'mib' ? 'make it positive' : 'set it between 1 and 100',
      };
    }
    if (outOfRange.length === 0 && limit.number && spike.number !== undefined && spike.number >= limit.number) {
      yield {
        at: spike,
        message: `is ${spike.number}, not below ${limit.key} (${limit.number})`,
        fix: 'lower it to about a fifth of that',
      };
    }
  }
}
