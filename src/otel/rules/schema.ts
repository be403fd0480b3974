import { eachConfigured } from './view/each';
import { asFarAsKnown, eachSetting, mayBeBygone, OwnedSetting } from './view/settings';
import { Rule, Severity } from '../../checks/engine/rule';
import { show, suggest } from '../../kube/wording';
import { hasExpansion } from '../model/facts/expansion';
import { ottlFaults } from '../model/ottl/faults';
import { ottlOf } from '../model/ottl/places';
import { Constraint } from '../model/schema/constraint';
import { CORE_CONSTRAINTS } from '../model/schema/core-constraints';
import { PROCESSOR_CONSTRAINTS } from '../model/schema/processor-constraints';
import { RECEIVER_CONSTRAINTS } from '../model/schema/receiver-constraints';
import { Setting } from '../model/schema/settings';

const CONSTRAINTS = new Map<string, Constraint>(Object.entries({ ...CORE_CONSTRAINTS, ...RECEIVER_CONSTRAINTS, ...PROCESSOR_CONSTRAINTS }));

const WHOLE_NUMBER = 'write a whole number, without quotes or a unit';

/** What each type is called, and how to write it. */
const FORMS: Readonly<Record<NonNullable<Setting['needs']>, readonly [string, string]>> = {
  any: ['a value', 'give it one'],
  boolean: ['true or false', 'write one of them, without quotes'],
  duration: ['a duration', 'write it like 200ms, 5s or 1h30m; hours are the largest unit'],
  integer: ['a number', WHOLE_NUMBER],
  list: ['a list', 'write its entries in [brackets], or each on a line that starts with "- "'],
  map: ['a map', 'write its settings as "key: value" below it'],
  number: ['a number', 'write it without quotes or a unit'],
  period: ['a duration', 'write it like 30s, 1h30m or 1d'],
  scalar: ['a single value', 'write only the value'],
  string: ['text', 'write only the value, in quotes'],
  unsigned: ['a number from 0 up', WHOLE_NUMBER],
};

/** Older collectors read a quoted number or flag as that number or flag, and expand `$NAME`. */
const SURELY_STRICT = '0.110.0';

/** A millisecond. Who writes that many means nanoseconds. */
const DELIBERATE_NANOSECONDS = 1e6;

const GATES = new Map(Object.entries({
  'pkg/stanza/fileconsumer.Config:delete_after_read': 'filelog.allowFileDeletion',
  'processor/transformprocessor.Config:flatten_data': 'transform.flatten.logs',
}));

const REQUEST_TIMEOUTS = ['exporter/exporterhelper.TimeoutConfig:timeout', 'exporter/otlphttpexporter.Config:timeout'];

export const unknownSetting: Rule = {
  id: 'collector-unknown-setting',
  severity: Severity.ERROR,
  why: 'A collector exits at start when a component has a key that it does not know. A few components ignore the key instead.',
  check: eachSetting(function* (setting, collector) {
    const { at, knownKeys, isIgnored, owner } = setting;
    if (!knownKeys) return;
    const fix = fixByMoving(setting) ?? suggest(String(at.key), knownKeys);
    const message = `is not a setting of ${owner}${isIgnored ? ', which ignores it' : ''}`;
    if (!mayBeBygone(collector, { fix })) yield asFarAsKnown(collector, { at, message, fix, unproven: isIgnored });
  }),
};

export const settingType: Rule = {
  id: 'collector-setting-type',
  severity: Severity.ERROR,
  why: 'A collector exits at start on a setting of the wrong type, such as a quoted number or a duration in days.',
  check: eachSetting(function* ({ at, needs, owner }, collector) {
    if (!needs || (collector.version?.before(SURELY_STRICT) && (needs !== 'duration' || at.text?.startsWith('$')))) return;
    const [name, fix] = FORMS[needs];
    const violation = { at, message: `is ${show(at.value)}, but ${owner} needs ${name} here`, fix };
    // Go's durations are the same in every release.
    yield needs === 'duration' && at.text && collector.distribution ? violation : asFarAsKnown(collector, violation);
  }),
};

export const settingValue: Rule = {
  id: 'collector-setting-value',
  severity: Severity.ERROR,
  why: 'A collector exits at start on a value that a component does not take, on a missing required setting, and on two that conflict.',
  check: eachSetting(function* ({ at, names, needs, hasRefusedKey, isOff, isUsed, component }, collector) {
    if (needs || hasRefusedKey || isOff || (!at.exists && at !== component?.body)) return;
    for (const violation of names.flatMap(name => [...CONSTRAINTS.get(name)?.(at) ?? []])) {
      // Some of these are only found when the component starts.
      if (!mayBeBygone(collector, violation)) yield asFarAsKnown(collector, { ...violation, unproven: !isUsed });
    }
  }),
};

export const featureGate: Rule = {
  id: 'collector-feature-gate',
  severity: Severity.ERROR,
  why: 'A collector exits at start on a setting whose feature gate is off.',
  check: eachSetting(function* ({ at, names, isUsed }, collector) {
    if (!isUsed || at.value !== true) return;
    for (const gate of names.flatMap(name => GATES.get(name) ?? []).filter(each => !collector.featureGates.includes(each))) {
      yield asFarAsKnown(collector, { at, message: `needs the feature gate ${gate}`, fix: 'turn that gate on, or remove the setting' });
    }
  }),
};

export const bareDuration: Rule = {
  id: 'collector-bare-duration',
  severity: Severity.ERROR,
  why: 'A duration without a unit counts nanoseconds. An exporter with such a timeout starts, and every request of it fails.',
  check: eachSetting(function* ({ at, names, primitive, isOff, isUsed }) {
    const { number = 0 } = at;
    if (primitive !== 'duration' || isOff || !isUsed || number <= 0 || number >= DELIBERATE_NANOSECONDS) return;
    const isFatal = names.some(name => REQUEST_TIMEOUTS.includes(name));
    yield { at, unproven: !isFatal, message: `is ${number}, which means ${number} nanoseconds`, fix: `add a unit, as in ${number}s` };
  }),
};

export const ottlInvalid: Rule = {
  id: 'collector-ottl',
  severity: Severity.ERROR,
  why: 'A collector exits at start on an OTTL statement or condition that does not parse, or that names an unknown function or path.',
  check: eachConfigured(function* (collector) {
    for (const text of collector.used.flatMap(ottlOf).filter(({ at }) => at.text !== undefined && !hasExpansion(at.text))) {
      const [fault] = ottlFaults(text.at.text ?? '', text);
      if (fault && !mayBeBygone(collector, fault)) yield asFarAsKnown(collector, { at: text.at, ...fault });
    }
  }),
};

/** The fix for a key that belongs one level down. */
function fixByMoving({ at: { key, parent }, component, knownKeys = [] }: OwnedSetting): string | undefined {
  if (knownKeys.includes('tls') && /^(insecure(_skip_verify)?|(ca|cert|key)_file)$/.test(String(key))) return 'move it below tls';
  if (parent !== component?.body || component?.kind !== 'receivers') return undefined;
  if (component.canonical === 'prometheus') return key === 'scrape_configs' || key === 'global' ? 'move it below config' : undefined;
  if (component.canonical !== 'otlp') return undefined;
  if (key === 'grpc' || key === 'http') return 'move it below protocols';
  return ['auth', 'cors', 'endpoint', 'tls'].includes(String(key)) ? 'move it below protocols.grpc or protocols.http' : undefined;
}
