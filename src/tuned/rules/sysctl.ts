import { distance } from 'fastest-levenshtein';
import { atSetting, pluginSettingsIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { nearest, show, suggest } from '../../kube/wording';
import { MAIN_OPTIONS, UNIT_OPTIONS } from '../model/plugins';
import { COMMON_SYSCTLS, MOVED_TO_SCHEDULER, SYSCTL_ROOTS, unquoted } from '../model/sysctls';

/** A sysctl of one interface, whose name may hold dots. */
const PER_INTERFACE = /^(net\.\w+\.(?:conf|neigh))\.(.+)\.(\w+)$/;

export const sysctlKey: Rule = {
  id: 'tuned-sysctl-key',
  severity: Severity.ERROR,
  why: 'TuneD turns a key into a path by swapping dots and slashes, and nothing more. A path that does not exist turns the nodes Degraded.',
  *check(manifests) {
    for (const setting of pluginSettingsIn(manifests, 'sysctl')) {
      const fault = faultOf(setting.entry.key);
      if (fault) yield atSetting(setting, ...fault);
    }
  },
};

function faultOf(key: string): [string, string] | undefined {
  const plain = key.replace(/["'\\]/g, '');
  const [, folder, device, name] = PER_INTERFACE.exec(plain) ?? [];
  const written = device ? `${folder}.${device.replaceAll('.', '/')}.${name}` : plain;
  const [root] = key.split('.');

  if (plain !== key) return [`has quotes or backslashes, which become part of the path of ${key}`, `write ${written}`];
  if (written !== key) return [`has a dot in the interface ${show(device)}, which splits its name`, `write that dot as "/": ${written}`];
  if (key.includes('${')) return ['has a variable, which TuneD expands only in values', 'write the key out'];
  if (/[*?]/.test(key)) return ['has a wildcard, which TuneD does not expand', 'name each sysctl, or use "all" and "default"'];
  if (/[<>]$/.test(key)) return ['ends in a comparison', `write it after the "=": ${key.slice(0, -1).trim()}=${key.at(-1)}N`];
  if (/\s|\.\.|\.$|:$/.test(key)) return ['is not the name of a sysctl', 'write only the dotted name before "="'];
  if (key.startsWith('/sys/')) return ['is a file of sysfs', 'move it to [sysfs]'];
  if (root.includes('/')) return ['is a path, whose slashes TuneD turns into dots', `write ${dotted(key)}`];
  if (MAIN_OPTIONS.includes(key)) return ['is not a sysctl', 'move it to [main]'];
  if (!key.includes('.')) return ['is not a sysctl', fixForBareKey(key)];
  if (!SYSCTL_ROOTS.includes(root)) return [`starts with ${show(root)}, which is not in /proc/sys`, suggest(root, SYSCTL_ROOTS)];
  if (/\.(base_reachable_time|retrans_time)$/.test(key)) return ['is deprecated, and TuneD refuses it', `set ${key}_ms, in milliseconds`];
  return undefined;
}

function dotted(path: string): string {
  return path.replace(/^\/(proc\/sys\/)?/, '').replace(/[./]/g, separator => separator === '.' ? '/' : '.');
}

function fixForBareKey(key: string): string {
  const meant = namesakeOf(key) ?? nearest(key, UNIT_OPTIONS);
  return meant ? `did you mean ${show(meant)}?` : 'write its whole dotted name, or move it to the section of its plugin';
}

function namesakeOf(name: string): string | undefined {
  const [folder] = [...COMMON_SYSCTLS].find(([, names]) => names.includes(name)) ?? [];
  return folder && `${folder}.${name}`;
}

export const unknownSysctl: Rule = {
  id: 'tuned-unknown-sysctl',
  severity: Severity.WARNING,
  why: 'A sysctl that the kernel lacks is not set, and turns the nodes Degraded.',
  *check(manifests) {
    // A section for particular kernels may know better.
    for (const setting of pluginSettingsIn(manifests, 'sysctl').filter(({ section }) => !section.entries.has('uname_regex'))) {
      const { key } = setting.entry;
      const meant = faultOf(key) ? undefined : likelyMeant(key);
      if (MOVED_TO_SCHEDULER.includes(key)) {
        yield atSetting(setting, 'is no sysctl since Linux 5.13', `set ${key.replace('kernel.', '')} under [scheduler]`);
      } else if (key === 'net.ipv4.tcp_tw_recycle') {
        yield atSetting(setting, 'is no sysctl since Linux 4.12', 'remove it');
      } else if (meant) {
        yield atSetting(setting, 'is not a sysctl that we know, but is close to one', `did you mean ${show(meant)}?`);
      }
    }
  },
};

function likelyMeant(key: string): string | undefined {
  const dot = key.lastIndexOf('.');
  const [folder, name] = [key.slice(0, dot), key.slice(dot + 1)];
  const names = COMMON_SYSCTLS.get(folder);
  if (names?.includes(name)) return undefined;
  const namesake = namesakeOf(name);
  if (!names) return namesake && distance(namesake, key) === 1 && folder !== 'net.ipv6' ? namesake : undefined;
  const slips = name.length >= 10 ? 2 : 1;
  const near = names.filter(known => distance(known, name.toLowerCase()) <= slips);
  return near.length > 0 ? `${folder}.${nearest(name, near) ?? near[0]}` : namesake;
}

export const sysctlValue: Rule = {
  id: 'tuned-sysctl-value',
  severity: Severity.ERROR,
  why: 'TuneD strips one pair of double quotes, and compares after ">" or "<" with a whole number. The rest goes to the kernel as it is.',
  *check(manifests) {
    for (const setting of pluginSettingsIn(manifests, 'sysctl').filter(({ entry }) => !entry.value.includes('${'))) {
      const value = unquoted(setting.entry.value);
      const is = `is ${show(setting.entry.value)}`;
      if (/^'.*'$|^".*"$/.test(value)) {
        yield atSetting(setting, `${is}, and the kernel would get the quotes`, `write ${value.slice(1, -1)}`);
      } else if (/^=?[<>]./.test(value) && !/^[<>]\s*[+-]?\d+$/.test(value)) {
        yield atSetting(setting, `${is}, which cannot be compared`, 'follow ">" or "<" with one whole number, as in key=>1024');
      } else if (/^=\s*\d/.test(value)) {
        yield atSetting(setting, `${is}, with a second "="`, `write ${value.slice(1).trim()}`);
      }
    }
  },
};
