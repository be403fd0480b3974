import { distance } from 'fastest-levenshtein';
import { goBoolean } from './reading/flags';
import { eachProgram, Program, programsIn } from './reading/program';
import { sets, Setting } from './reading/settings';
import { Rule, Severity } from '../../checks/engine/rule';
import { Manifest } from '../../kube/manifest';
import { containersOf } from '../../kube/pods';
import { Violation } from '../../kube/violation';
import { listed, nearest, show } from '../../kube/wording';
import { ESTIMATOR, honours, COLLECTOR_RELEASES, MODEL_CONFIG_KEYS, MODEL_SERVER, ONLINE_TRAINER } from '../model/releases';

/** Keys that upstream's manifests and old guides set, and what to do instead. */
const REMEDIES: ReadonlyMap<string, string> = new Map([
  ['MODEL_SERVER_ENDPOINT', 'set MODEL_SERVER_URL instead, without "/model", and MODEL_SERVER_ENABLE to "true"'],
  ['KEPLER_LOG_LEVEL', 'pass -v=N instead'],
  ['CGROUP_METRICS', 'remove it'],
  ['EXPOSE_KUBELET_METRICS', 'remove it; it ended with Kepler 0.6.1'],
  ['PROMETHEUS_SCRAPE_INTERVAL', 'set the interval on the ServiceMonitor'],
]);

const PYTHON_READERS = [['the estimator', ESTIMATOR], ['the model server', MODEL_SERVER], ['the online trainer', ONLINE_TRAINER]] as const;

const EVERY_KEY = new Set([
  ...[...COLLECTOR_RELEASES, ESTIMATOR, MODEL_SERVER, ONLINE_TRAINER].flatMap(({ keys }) => [...keys]),
  ...MODEL_CONFIG_KEYS,
  ...REMEDIES.keys(),
]);

const FLAG_DEFAULTS_TO_TRUE = ['apiserver', 'expose-hardware-counter-metrics'];

export const unreadKey: Rule = {
  id: 'kepler-unread-key',
  formerIds: ['kepler-key-without-effect'],
  severity: Severity.WARNING,
  why: 'Kepler ignores a key that it does not know or no longer uses, so a misspelt or outdated one changes nothing and says nothing.',
  *check(manifests) {
    const judged = new Set(programsIn(manifests).flatMap(program =>
      program.settings.all.filter(setting => isMeantForKepler(program, setting) && isUsed(program, setting)).map(identityOf)));
    for (const program of programsIn(manifests)) {
      yield* keysWithoutEffect(program);
      for (const setting of program.settings.all) {
        if (!isMeantForKepler(program, setting) || judged.has(identityOf(setting))) continue;
        judged.add(identityOf(setting));
        const message = `${sets(setting)}, but ${program.title} does not read that key`;
        yield { at: setting.at, related: [program.workload], message, fix: remedy(program, setting.key) };
      }
    }
  },
};

function* keysWithoutEffect({ dialect, settings, title, unproven, workload }: Program): Generator<Violation> {
  for (const setting of settings.all.filter(({ key, value }) => !unproven && dialect.withoutEffect.has(key) && value !== '')) {
    const last = COLLECTOR_RELEASES.filter(release => honours(release, setting.key)).at(-1);
    const fix = last ? `remove it; the last release that honours it is ${last.version}` : 'remove it';
    yield { at: setting.at, related: [workload], message: `${sets(setting)}, which has no effect in ${title}`, fix };
  }
}

export const overriddenSetting: Rule = {
  id: 'kepler-overridden-setting',
  severity: Severity.ERROR,
  why: 'From 0.8.0 the collector\'s flags overwrite some keys even when they are not given, other keys beat their flags, '
    + 'and the Python programs prefer a file to a variable.',
  check: eachProgram([], function* (program) {
    if (program.isPython) yield* variablesBeatenByFiles(program);
    if (program.role === 'collector') yield* [...keysBeatenByFlags(program), ...flagsBeatenByKeys(program)];
  }),
};

function* keysBeatenByFlags(program: Program): Generator<Violation> {
  const { settings, dialect, title, unproven, workload } = program;
  for (const [key, name] of [...dialect.overwrittenByFlag, ['ENABLE_EBPF_CGROUPID', 'enable-cgroup-id']]) {
    const setting = settings.get(key);
    const flag = program.flag(name);
    if (!setting?.value || !program.args.complete || (flag && flag.value === undefined)) continue;
    const wanted = name === 'kubeconfig' ? setting.value : String(setting.value.toLowerCase() === 'true');
    const actual = name === 'kubeconfig' ? flag?.value ?? '' : String(program.switchOr(name, FLAG_DEFAULTS_TO_TRUE.includes(name)));
    // Cgroup ids need both to be true, so only a flag that says false overrides the key.
    if (wanted === actual || (name === 'enable-cgroup-id' && goBoolean(flag?.value) !== false)) continue;
    yield {
      at: setting.at,
      related: [workload],
      unproven,
      message: `${sets(setting)}, but ${title} overwrites it with ${flag ? 'the flag' : 'the default of'} -${name} (${actual || 'empty'})`,
      fix: `pass -${name}=${wanted}, and remove the key`,
    };
  }
}

function* flagsBeatenByKeys(program: Program): Generator<Violation> {
  const beaten = (name: string, key: string, differ: (flag: string, value: string) => boolean): Violation[] => {
    const flag = program.flag(name);
    const value = program.settings.get(key)?.value;
    if (flag?.value === undefined || !value || !differ(flag.value, value)) return [];
    const message = `sets ${flag.written} to ${show(flag.value)}, but ${key} (${show(value)}) wins`;
    return [{ at: flag.at, unproven: true, message, fix: 'remove one of them' }];
  };
  const anyHost = (address: string): string => address.replace(/^0\.0\.0\.0:/, ':');
  yield* beaten('address', 'BIND_ADDRESS', (flag, value) => anyHost(flag) !== anyHost(value));
  yield* beaten('metrics-path', 'METRIC_PATH', (flag, value) => flag !== value);
  yield* beaten('enable-cgroup-id', 'ENABLE_EBPF_CGROUPID', (flag, value) => goBoolean(flag) === true && value.toLowerCase() !== 'true');
}

function* variablesBeatenByFiles({ settings, dialect, title }: Program): Generator<Violation> {
  for (const variable of settings.all.filter(({ key, isFile }) => !isFile && dialect.keys.has(key))) {
    const file = settings.get(variable.key);
    if (!file?.isFile || file.value === undefined || variable.value === undefined || file.value === variable.value.trim()) continue;
    yield {
      at: variable.at,
      unproven: true,
      message: `${sets(variable)}, but ${title} prefers the file of that name from ConfigMap ${show(Manifest.owning(file.at)?.name)}`,
      fix: 'change the file, or remove it',
    };
  }
}

/** Several programs may share an entry of a ConfigMap, and one reader is enough. */
function identityOf({ at, key }: Setting): string {
  return `${Manifest.owning(at)?.reference} ${at.location} ${key}`;
}

function isUsed(program: Program, { key, value, isFile }: Setting): boolean {
  const isOlderThanOurTables = program.unproven && program.version?.before(program.dialect.version);
  if (isOlderThanOurTables || program.dialect.keys.has(key)) return true;
  // One list of variables is often given to every container of the pod.
  const readsTheSame = ({ dialect, settings }: Program): boolean => dialect.keys.has(key) && settings.get(key)?.value === value;
  if (program.inPod().some(readsTheSame)) return true;
  const texts = containersOf(program.podSpec).flatMap(container =>
    [...container.get('command').items(), ...container.get('args').items(), ...container.get('env').leaves()].map(({ text }) => text));
  const references = isFile ? [`/${key}`, `$(${key})`] : [`$(${key})`, `\${${key}`, `$${key}`];
  return texts.some(text => references.some(reference => text?.includes(reference)));
}

/** A container has variables for many reasons, but its configuration directory is for Kepler alone. */
function isMeantForKepler({ role }: Program, { key, isFile }: Setting): boolean {
  if (/^(?:NODE_NAME|NODE_IP|KUBELET_PORT|CONFIG_PATH)$/.test(key)) return false;
  if (EVERY_KEY.has(key)) return true;
  if (isFile) return role !== 'monitor' && !key.includes('.');
  if (/^(?:KEPLER|EXPOSE|ENABLE|MODEL|REDFISH|ESTIMATOR)_/.test(key)) return true;
  const likely = nearest(key, EVERY_KEY);
  return likely !== undefined && distance(key.toUpperCase(), likely) <= 2;
}

function remedy({ role, dialect }: Program, key: string): string {
  if (role === 'monitor') return 'remove it; from 0.10 on Kepler reads only its flags and its configuration file';
  if (MODEL_CONFIG_KEYS.has(key)) return `make it a line of MODEL_CONFIG: ${key}=…`;
  if (key === 'SAMPLING_INTERVAL' && role === 'collector') return 'set SAMPLE_PERIOD_SEC instead; this one is the online trainer\'s';
  const known = REMEDIES.get(key);
  if (known) return known;

  const releases = COLLECTOR_RELEASES.filter(({ keys }) => keys.has(key)).map(({ version }) => version);
  const readers = [
    ...PYTHON_READERS.filter(([, { keys }]) => keys.has(key)).map(([reader]) => reader),
    ...releases.length > 0 ? [`the collector in ${listed(releases)}`] : [],
  ];
  if (readers.length > 0) return `remove it here; it is for ${listed(readers)}`;
  const likely = nearest(key, dialect.keys);
  return likely ? `did you mean ${likely}?` : 'remove it';
}
