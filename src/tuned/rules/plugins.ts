import { posix } from 'node:path';
import { atSection, atSetting, entriesOf, mainSectionsIn, pluginSettingsIn, unitsIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { nearest, show, suggest } from '../../kube/wording';
import { Setting } from '../model/catalog';
import { IniSection } from '../model/ini';
import { isEnabled, MAIN, MAIN_OPTIONS, PLUGINS, SECTION_NAMES, takesOption, typeOf, UNIT_OPTIONS, VARIABLES } from '../model/plugins';

const DYNAMIC_CPU_OPTIONS = ['load_threshold', 'latency_low', 'latency_high'];

export const unknownPlugin: Rule = {
  id: 'tuned-unknown-plugin',
  severity: Severity.ERROR,
  why: 'A section names its plugin exactly, in its header or with "type". Otherwise it is skipped, and the nodes turn Degraded.',
  *check(manifests) {
    for (const { definition, section } of unitsIn(manifests)) {
      const type = typeOf(section);
      if (type === VARIABLES || PLUGINS.has(type) || !isEnabled(section)) continue;
      const entry = section.entries.get('type');
      yield entry
        ? atSetting({ definition, section, entry }, `is ${show(type)}, which is not a plugin`, suggest(type, PLUGINS.keys()))
        : atSection(definition, section, `is the section ${show(`[${type}]`)}, which is not a plugin and has no type`, headerFix(section));
    }
  },
};

function headerFix({ name, entries }: IniSection): string {
  const bare = name.trim().toLowerCase();
  if (SECTION_NAMES.includes(bare)) return `write [${bare}]; case and spaces count in a header`;
  const slip = nearest(bare, SECTION_NAMES);
  const [prefix] = bare.split(/[-_.]/);
  if (slip && !PLUGINS.has(prefix)) return `did you mean [${slip}]?`;
  const plugin = PLUGINS.has(prefix) ? prefix : [...entries.keys()].map(pluginWith).find(owner => owner);
  return `add type=${plugin ?? '<plugin>'}, even if an included profile has this section: the type is never inherited`;
}

export const unknownOption: Rule = {
  id: 'tuned-unknown-option',
  severity: Severity.WARNING,
  why: 'TuneD ignores an option that it does not know, and the profile still shows as applied.',
  *check(manifests) {
    for (const setting of pluginSettingsIn(manifests)) {
      const type = typeOf(setting.section);
      const plugin = PLUGINS.get(type);
      if (!plugin || takesOption(plugin, setting.entry.key)) continue;
      const { key } = setting.entry;
      const fix = type === 'service' ? `write service.${key}` : optionFix(key, [...plugin.options, ...UNIT_OPTIONS]);
      yield atSetting(setting, `is not an option of the ${type} plugin`, fix);
    }
    for (const setting of mainSectionsIn(manifests).flatMap(entriesOf)) {
      const { definition, entry } = setting;
      if (MAIN_OPTIONS.includes(entry.key) || definition.ini.leaked.has(entry)) continue;
      yield atSetting(setting, 'is not an option of [main]', optionFix(entry.key, MAIN_OPTIONS));
    }
  },
};

function optionFix(key: string, valid: readonly string[]): string {
  const home = MAIN_OPTIONS.includes(key) ? MAIN : pluginWith(key);
  return home ? `move it to [${home}]` : suggest(key, valid);
}

function pluginWith(key: string): string | undefined {
  if (key.startsWith('/sys/')) return 'sysfs';
  if (/^(fs|kernel|net|vm)\./.test(key)) return 'sysctl';
  return [...PLUGINS].find(([, plugin]) => !plugin.anyKey && takesOption(plugin, key))?.[0];
}

export const sysfsPath: Rule = {
  id: 'tuned-sysfs-path',
  severity: Severity.ERROR,
  why: 'The sysfs plugin writes only to absolute paths inside /sys.',
  *check(manifests) {
    for (const setting of pluginSettingsIn(manifests, 'sysfs')) {
      const { key } = setting.entry;
      if (posix.normalize(key).startsWith('/sys/')) continue;
      const fix = key.startsWith('/proc/sys/') ? 'set it under [sysctl], by its dotted name' : 'write the whole path, without quotes';
      yield atSetting(setting, 'is not a path inside /sys', fix);
    }
  },
};

export const unsupportedByOperator: Rule = {
  id: 'tuned-unsupported',
  severity: Severity.WARNING,
  why: 'The operator turns dynamic tuning off, and puts no file beside a profile, so settings that need either do nothing.',
  *check(manifests) {
    for (const setting of pluginSettingsIn(manifests)) {
      const { key, value } = setting.entry;
      if (needsDynamicTuning(setting)) {
        yield atSetting(setting, `is ${show(value)}, but the operator does no dynamic tuning`, 'remove it, and set a fixed value');
      } else if (typeOf(setting.section) === 'script' && key === 'script' && /^(\$\{i:PROFILE_DIR\}|[^/$])/.test(value)) {
        yield atSetting(setting, `is ${show(value)}, but the profile's folder holds no script`,
          'use a plugin, or ship the script with a MachineConfig and give its absolute path');
      }
    }
  },
};

function needsDynamicTuning({ section, entry: { key, value } }: Setting): boolean {
  const type = typeOf(section);
  if (type === 'cpu') return DYNAMIC_CPU_OPTIONS.includes(key);
  return ['disk', 'net'].includes(type) && key === 'dynamic' && /^(1|true)$/i.test(value);
}
