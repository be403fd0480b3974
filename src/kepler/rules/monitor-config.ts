import { addedIn } from './reading/dialects';
import { eachPowerMonitor, flagFor, PowerMonitor, powerMonitorsIn } from './reading/monitor';
import { programsIn } from './reading/program';
import { sets } from './reading/settings';
import { MONITOR_VALUES, Objection } from './value-checks';
import { Rule, Severity } from '../../checks/engine/rule';
import { Field } from '../../kube/field';
import { Violation } from '../../kube/violation';
import { nearest, show, suggest } from '../../kube/wording';
import { POWER_MONITOR } from '../model/releases';

const LIST_KEY = /\.(?:zones|debugCollectors|listenAddresses|chipRules|skipCurrents|skipVoltages)$/;
const SWITCH_KEY = /\.(?:enabled|useSameIndex)$/;
const NUMBER_KEY = /\.(?:maxTerminated|minTerminatedEnergyThreshold|idlePower)$/;
const DURATION_KEY = /\.(?:interval|staleness|pollInterval|httpTimeout)$/;

/** A field of the configuration file, and what the release makes of it. */
interface Node {
  readonly at: Field;

  /** Its path, with `[]` for any item of a list. */
  readonly key: string;
  readonly kind: 'section' | 'setting' | 'unknown';
}

export const unknownConfigKey: Rule = {
  id: 'kepler-unknown-config-key',
  severity: Severity.WARNING,
  why: 'Kepler 0.10 and later silently ignore what they do not know in their configuration file, and read it only when a flag names it.',
  check: eachPowerMonitor(function* (monitor) {
    const { title, files, args } = monitor.program;
    for (const { at, key } of nodesOf(monitor).filter(({ kind }) => kind === 'unknown')) {
      yield { at: at.leaves()[0] ?? at, message: `is ignored, since ${title} has no key ${key}`, fix: remedy(monitor, at, key) };
    }
    const unread = [...files.entries].find(([path]) => /^\/etc\/kepler\/(?:.*\/)?config\.ya?ml$/.test(path));
    if (unread && args.complete && !args.stray && !monitor.program.flag('config.file')) {
      const [path, at] = unread;
      yield { at, message: `is mounted, but ${title} is not told to read it`, fix: `pass --config.file=${path}` };
    }
  }),
};

export const invalidConfig: Rule = {
  id: 'kepler-invalid-config',
  severity: Severity.ERROR,
  why: 'Kepler 0.10 and later exit when their configuration file cannot be parsed, or holds a value of the wrong type or out of range.',
  check: eachPowerMonitor(function* (monitor) {
    if (monitor.syntaxError) yield monitor.syntaxError;
    for (const violation of nodesOf(monitor).flatMap(checkNode)) yield { ...violation, unproven: monitor.program.unproven };
  }),
};

export const fakeMeter: Rule = {
  id: 'kepler-fake-meter',
  severity: Severity.WARNING,
  why: 'The fake meter and the mock ACPI path are for Kepler\'s own tests. Their readings are invented, and look like real ones.',
  *check(manifests) {
    for (const monitor of powerMonitorsIn(manifests)) {
      const at = monitor.onInFile('dev.fake-cpu-meter.enabled');
      if (!at) continue;
      const fix = 'remove it; on nodes without RAPL, estimate with Kepler 0.8';
      yield { at, related: [monitor.program.workload], message: 'is on, so every energy figure is invented', fix };
    }
    for (const { settings, workload } of programsIn(manifests, 'collector')) {
      const mock = settings.get('MOCK_ACPI_POWER_PATH');
      if (mock?.value) {
        yield { at: mock.at, related: [workload], message: `${sets(mock)}, so platform power is invented`, fix: 'remove it' };
      }
    }
  },
};

function nodesOf({ config, program }: PowerMonitor): Node[] {
  const keys = [...program.dialect.keys];
  const visit = (at: Field, key: string): Node[] => {
    const prefix = key === '' ? '' : `${key}.`;
    if (String(at.key).includes('.')) return [{ at, key, kind: 'unknown' }];
    if (keys.includes(key)) return [{ at, key, kind: 'setting' }];
    if (keys.some(each => each.startsWith(`${key}[]`))) {
      return [{ at, key, kind: 'setting' }, ...at.items().flatMap(item => visit(item, `${key}[]`))];
    }
    if (!keys.some(each => each.startsWith(prefix))) return [{ at, key, kind: 'unknown' }];
    return [{ at, key, kind: 'section' }, ...at.entries().flatMap(([name, child]) => visit(child, `${prefix}${name}`))];
  };
  return config ? visit(config, '') : [];
}

function remedy({ program: { dialect } }: PowerMonitor, at: Field, key: string): string {
  const name = String(at.key);
  const paths = [...POWER_MONITOR.keys];
  const later = paths.find(each => `${each}.`.startsWith(`${key}.`) && !dialect.keys.has(each));
  if (later) return `remove it, or upgrade to Kepler ${addedIn(later)}`;
  if (name.includes('.')) return 'nest the keys, one level for each dot';

  const prefix = key.slice(0, -name.length);
  const siblings = new Set([...dialect.keys]
    .filter(each => each.startsWith(prefix))
    .map(each => each.slice(prefix.length).split(/[.[]/)[0]));
  const meant = [...dialect.keys].find(each => flagFor(each) === key) ?? paths.find(each => `.${each}.`.includes(`.${name}.`));
  return meant && !nearest(name, siblings) ? `did you mean ${meant}?` : suggest(name, siblings);
}

function checkNode({ at, key, kind }: Node): Violation[] {
  if (!at.exists || kind === 'unknown') return [];
  const violation = (field: Field, { reason, fix }: Objection): Violation =>
    ({ at: field, message: `is ${show(field.value)}, but ${reason}`, fix });
  if (kind === 'section' || key.endsWith('.pairings')) {
    return at.isMap ? [] : [violation(at, { reason: 'it must be a map', fix: 'write "key: value" lines below it' })];
  }
  if (LIST_KEY.test(key) && !at.isList) return [violation(at, { reason: 'it must be a list', fix: 'write it in brackets' })];
  if (key === 'web.listenAddresses' && at.items().length === 0) {
    return [{ at, message: 'is empty, but Kepler needs an address', fix: 'remove it, or list one such as ":28282"' }];
  }
  if (key.endsWith('.chipRules')) return [];
  const values = at.isList && (LIST_KEY.test(key) || key.endsWith('.metricsLevel')) ? at.items() : [at];
  return values.flatMap(field => {
    const objection = objectionTo(field, key);
    return objection ? [violation(field, objection)] : [];
  });
}

function objectionTo({ scalar, text, number, boolean }: Field, key: string): Objection | undefined {
  if (scalar === undefined) return { reason: 'it must be a single value', fix: 'write one, without brackets' };
  if (SWITCH_KEY.test(key) && boolean === undefined && !/^(?:y|yes|on|n|no|off)$/i.test(scalar)) {
    return { reason: 'it must be true or false', fix: 'write one of them, without quotes' };
  }
  if (NUMBER_KEY.test(key) && text !== undefined) return { reason: 'it must be a number', fix: 'write it without quotes or a unit' };
  if (DURATION_KEY.test(key) && number !== undefined) return { reason: 'it must be a duration', fix: `add a unit, as in ${number}s` };
  return MONITOR_VALUES.get(key)?.(scalar.trim());
}
