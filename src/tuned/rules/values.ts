import { atSetting, entriesOf, pluginSettingsIn, unitsIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { listed, nearest, show, suggest } from '../../kube/wording';
import { Setting } from '../model/catalog';
import { isEnabled, itemsOf, typeOf, VARIABLES } from '../model/plugins';
import { TunedHugePages } from '../options/system';

const SERVICE_ACTIONS = ['start', 'stop', 'enable', 'disable'];
const UNIT_REGEXES = ['uname_regex', 'cpuinfo_regex', 'devices_udev_regex'];
const SCHEDULER_REGEXES = ['ps_whitelist', 'ps_blacklist', 'cgroup_ps_blacklist'];

/** By plugin and option. A kernel may know more words, so only a near miss is reported. */
const KERNEL_WORDS: ReadonlyMap<string, readonly string[]> = new Map(Object.entries({
  'cpu.governor': ['performance', 'powersave', 'schedutil', 'ondemand', 'conservative', 'userspace'],
  'cpu.energy_perf_bias': ['performance', 'balance-performance', 'normal', 'balance-power', 'power', 'powersave'],
  'cpu.energy_performance_preference': ['default', 'performance', 'balance_performance', 'balance_power', 'power'],
  'disk.elevator': ['none', 'mq-deadline', 'kyber', 'bfq', 'noop', 'deadline', 'cfq'],
  'scsi_host.alpm': ['max_performance', 'medium_power', 'med_power_with_dipm', 'min_power_with_partial', 'min_power'],
}));

export const invalidValue: Rule = {
  id: 'tuned-option-value',
  severity: Severity.ERROR,
  why: 'TuneD skips a value that it cannot use, and stops on a priority that is not a whole number or on a broken regular expression.',
  *check(manifests) {
    for (const setting of unitsIn(manifests).filter(({ section }) => isEnabled(section)).flatMap(entriesOf)) {
      yield* checkUnitOption(setting);
    }
    for (const setting of pluginSettingsIn(manifests).filter(({ entry }) => !entry.value.includes('${'))) {
      yield* checkChoice(setting);
      yield* checkKernelWord(setting);
      if (typeOf(setting.section) === 'cpu') yield* checkPercentage(setting);
      if (typeOf(setting.section) === 'scheduler' && SCHEDULER_REGEXES.includes(setting.entry.key)) yield* checkRegex(setting);
    }
  },
};

function* checkUnitOption(setting: Setting): Generator<Violation> {
  const { section, entry: { key, value } } = setting;
  if (key === 'priority' && !/^[+-]?\d+(_\d+)*$/.test(value) && typeOf(section) !== VARIABLES) {
    yield atSetting(setting, `is ${show(value)}, not a whole number`, 'write it like -10');
  }
  const notAKey = key === 'drop' ? itemsOf(section, key).find(item => /[\s="']/.test(item)) : undefined;
  if (notAKey !== undefined) yield atSetting(setting, `has ${show(notAKey)}, which is no key`, 'list bare keys, joined by commas');
  if (UNIT_REGEXES.includes(key) && !value.includes('${')) yield* checkRegex(setting);
}

function* checkChoice(setting: Setting): Generator<Violation> {
  const choices = choicesFor(setting);
  const items = choices === SERVICE_ACTIONS
    ? itemsOf(setting.section, setting.entry.key).filter(action => !action.startsWith('file:'))
    : [setting.entry.value].filter(value => value !== '');
  const wrong = choices && items.find(item => !choices.includes(item));
  if (!choices || wrong === undefined) return;
  yield atSetting(setting, `has ${show(wrong)}, which is not one of ${listed(choices, 'or')}`, suggest(wrong, choices));
}

function choicesFor({ section, entry: { key } }: Setting): readonly string[] | undefined {
  if (typeOf(section) === 'service' && key.startsWith('service.')) return SERVICE_ACTIONS;
  return typeOf(section) === 'vm' && /^transparent_hugepages?$/.test(key) ? Object.values(TunedHugePages) : undefined;
}

function* checkKernelWord(setting: Setting): Generator<Violation> {
  const words = KERNEL_WORDS.get(`${typeOf(setting.section)}.${setting.entry.key}`);
  if (!words) return;
  for (const word of setting.entry.value.split('|').map(item => item.trim()).filter(item => /\D/.test(item) && !words.includes(item))) {
    const meant = nearest(word, words);
    if (meant) yield { ...atSetting(setting, `has ${show(word)}, which no stock kernel knows`, suggest(word, [meant])), unproven: true };
  }
}

function* checkPercentage(setting: Setting): Generator<Violation> {
  const { section, entry: { key, value } } = setting;
  if (!/^m(?:in|ax)_perf_pct$/.test(key) || value === '') return;
  const maximum = section.entries.get('max_perf_pct')?.value ?? '';
  if (!/^\d+$/.test(value) || Number(value) > 100) {
    yield atSetting(setting, `is ${show(value)}, not a percentage`, 'write a whole number from 0 to 100, without a sign');
  } else if (/^\d+$/.test(maximum) && Number(value) > Number(maximum)) {
    yield atSetting(setting, `is ${value}, above max_perf_pct (${maximum})`, 'swap the two');
  }
}

/** Python's syntax is not JavaScript's, so this looks only for what no release of Python compiles. */
function* checkRegex(setting: Setting): Generator<Violation> {
  const { value } = setting.entry;
  // Comments may hold anything.
  if (/\(\?(?:#|[a-z]*x)/.test(value)) return;
  const outline = value.replace(/\\[^]/g, '_').replace(/\[\^?\]?[^\]]*(\]|$)/g, (_set, end) => end ? '_' : '[');
  const broken = `is ${show(value)}, which is not a regular expression`;
  if (/(?:^|\|)[*+?]|\([*+]/.test(outline)) {
    yield atSetting(setting, `${broken}: it repeats nothing`, 'write ".*" for any text; it is no glob');
  } else if (outline.includes('[') || outline.split('(').length !== outline.split(')').length) {
    yield atSetting(setting, `${broken}: its brackets do not pair up`, 'pair them, or put "\\" before one that is text');
  }
}
