import { addedIn } from './reading/dialects';
import { Flag, goBoolean, KLOG_OPTIONS, KLOG_SWITCHES } from './reading/flags';
import { flagFor, powerMonitorsIn } from './reading/monitor';
import { eachProgram, Program, programsIn } from './reading/program';
import { address, MONITOR_VALUES, oneOf, ValueCheck, wholeNumber } from './value-checks';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { nearest, show, suggest } from '../../kube/wording';
import { COLLECTOR_RELEASES, POWER_MONITOR } from '../model/releases';

/** The power monitor's flags for what the collector's did. */
const SUCCESSORS: ReadonlyMap<string, string> = new Map([
  ['address', 'web.listen-address'],
  ['apiserver', 'kube.enable'],
  ['config-dir', 'config.file'],
  ['enable-gpu', 'experimental.gpu.enabled'],
  ['kubeconfig', 'kube.config'],
  ['redfish-cred-file-path', 'experimental.platform.redfish.config-file'],
  ['v', 'log.level'],
  ['web.config.file', 'web.config-file'],
]);

const FLAG_VALUES: ReadonlyMap<string, ValueCheck> = new Map([
  ['v', wholeNumber()],
  ['address', address],
  ['log-level', oneOf('debug', 'info', 'warn', 'error')],
  ...[...MONITOR_VALUES].map(([key, check]): [string, ValueCheck] => [flagFor(key), check]),
]);

/** The trainer never looks at its arguments. */
const WITH_FLAGS = ['collector', 'monitor', 'estimator', 'model-server'] as const;

const REPEATABLE = ['metrics', 'web.listen-address', 'experimental.hwmon.zones'];

export const unknownFlag: Rule = {
  id: 'kepler-unknown-flag',
  severity: Severity.ERROR,
  why: 'Kepler\'s programs exit on a flag that their release does not have, and the two generations have none in common.',
  check: eachProgram(WITH_FLAGS, function* (program) {
    for (const flag of program.args.flags.filter(each => !isKnown(program, each))) {
      const { at, written } = flag;
      const message = `passes ${written}, which ${program.title} does not have`;
      yield { at, unproven: program.unproven, message, fix: remedy(program, flag) };
    }
  }),
};

export const invalidFlag: Rule = {
  id: 'kepler-invalid-flag',
  severity: Severity.ERROR,
  why: 'A flag with a wrong value stops the program. Worse, the eBPF collector reads "-flag false" as true, and drops every flag after it.',
  check: eachProgram(WITH_FLAGS, function* (program) {
    const violations = program.args.flags.filter(flag => isKnown(program, flag)).flatMap(flag => faultOf(program, flag) ?? []);
    for (const violation of [...violations, ...checkStray(program)]) yield { ...violation, unproven: program.unproven };
  }),
};

export const podsUnresolved: Rule = {
  id: 'kepler-pods-unresolved',
  severity: Severity.WARNING,
  why: 'Kepler learns the names of pods from Kubernetes. Cut off from it, it attributes energy to no pod.',
  *check(manifests) {
    for (const program of programsIn(manifests, 'collector')) {
      const flag = program.flag('apiserver');
      if (!flag || goBoolean(flag.value) !== false || program.version?.before('0.7.11')) continue;
      yield { at: flag.at, message: `passes ${flag.written}=false, so ${program.title} never resolves pod names`, fix: 'remove the flag' };
    }
    for (const monitor of powerMonitorsIn(manifests)) {
      const levels = monitor.all('exporter.prometheus.metricsLevel').map(({ value }) => value?.toLowerCase());
      if (monitor.switchOr('kube.enabled', false) !== false || (levels.length > 0 && !levels.includes('pod'))) continue;
      yield {
        at: monitor.get('kube.enabled')?.at ?? monitor.program.container.get('args'),
        message: `leaves --kube.enable off, so ${monitor.program.title} exports no pod metrics`,
        fix: 'pass --kube.enable and --kube.node-name=$(NODE_NAME), or leave pod out of metricsLevel',
      };
    }
  },
};

function isKnown({ dialect, syntax }: Program, { name }: Flag): boolean {
  return dialect.flags.has(name) || (syntax === 'go' && [...KLOG_SWITCHES, ...KLOG_OPTIONS].includes(name));
}

function remedy({ dialect, role, syntax }: Program, { name, written }: Flag): string {
  const dashes = syntax === 'go' ? '-' : '--';
  if (/\s/.test(written)) return 'give each word an item of its own';
  if (role === 'monitor' && POWER_MONITOR.flags.has(name)) return `remove it, or upgrade to Kepler ${addedIn(name)}`;

  const counterpart = role === 'monitor' ? SUCCESSORS.get(name) : [...SUCCESSORS].find(([, successor]) => successor === name)?.[0];
  if (counterpart && dialect.flags.has(counterpart)) return `use ${dashes}${counterpart}`;
  const key = role === 'monitor' ? [...dialect.keys].find(each => each === name || flagFor(each) === name) : undefined;
  if (key) return dialect.flags.has(flagFor(key)) ? `use --${flagFor(key)}` : `set ${key} in the configuration file`;

  const releases = [...COLLECTOR_RELEASES, POWER_MONITOR].filter(({ flags }) => flags.has(name)).map(({ version }) => version);
  if (releases.length > 0 && syntax !== 'click') {
    return `remove it; it belongs to Kepler ${[...new Set([releases[0], releases.at(-1)])].join(' to ')}`;
  }
  const likely = nearest(name, dialect.flags);
  return likely ? `did you mean ${dashes}${likely}?` : suggest(written, [...dialect.flags].map(flag => `${dashes}${flag}`));
}

function faultOf({ syntax, title, args }: Program, flag: Flag): Violation | undefined {
  const { at, name, written, isSwitch, inline, raw, value } = flag;
  const fault = (message: string, fix: string): Violation => ({ at, message, fix });

  if (syntax !== 'go' && written === `-${name}`) return fault(`passes ${written}, but ${title} wants two dashes`, `write --${name}`);
  if (syntax === 'kingpin' && isSwitch && inline) {
    return fault(`passes ${written}=${raw}, but the switches of ${title} take no value`, `write --${name} or --no-${name}`);
  }
  if (syntax === 'kingpin' && !REPEATABLE.includes(name) && args.flags.find(other => other.name === name) !== flag) {
    return fault(`repeats ${written}, which ${title} takes only once`, 'remove one');
  }
  if (raw === undefined) return fault(`passes ${written} without a value`, `write ${written}=VALUE`);
  if (value === undefined) return undefined;

  const isBadSwitch = isSwitch && goBoolean(value) === undefined;
  const objection = (isBadSwitch ? oneOf('true', 'false') : FLAG_VALUES.get(name))?.(value);
  const joined = /\s-/.test(value) ? 'give each flag an item of its own' : undefined;
  const repeated = REPEATABLE.includes(name) && value.includes(',') ? 'repeat the flag for each value' : undefined;
  if (objection) return fault(`sets ${written} to ${show(value)}, but ${objection.reason}`, joined ?? repeated ?? objection.fix);
  return joined && at.scalar?.startsWith('-') ? fault(`sets ${written} to ${show(value)}, with the flags after it`, joined) : undefined;
}

function* checkStray({ args: { stray }, syntax, title }: Program): Generator<Violation> {
  if (!stray) return;
  const { word: { at, text }, after, rest } = stray;
  const lost = rest.length > 0 ? ` and drops ${show(rest.map(word => word.text).join(' '))}` : '';
  const effect = syntax === 'go' ? `${title} stops reading flags there${lost}` : `${title} exits`;
  if (after?.isSwitch && !after.inline) {
    const fix = syntax === 'go' ? `write ${after.written}=${text}` : `write --${after.name} or --no-${after.name}`;
    yield { at, message: `puts ${show(text)} after the switch ${after.written}, which takes no separate value: ${effect}`, fix };
  } else {
    yield { at, message: `passes ${show(text)}, which is not a flag: ${effect}`, fix: 'remove it; a program to run belongs in command' };
  }
}
