import { atSection, atSetting, entriesOf, profilesIn, unitsIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { show } from '../../kube/wording';
import { describeIniError } from '../model/definition';
import { DEFAULT_SECTION, IniEntry, IniLine, isCutShort } from '../model/ini';
import { MAIN, MAIN_OPTIONS, PLUGINS, takesOption, TRUE_WORDS, UNIT_OPTIONS, UNIT_SWITCHES } from '../model/plugins';

/** Text in another format has an error on every line. */
const MOST_SYNTAX_ERRORS = 10;
const PROSE_KEYS = ['summary', 'description'];

export const iniSyntax: Rule = {
  id: 'tuned-syntax',
  severity: Severity.ERROR,
  why: 'TuneD cannot parse the profile, so nothing in it is applied and the nodes turn Degraded.',
  *check(manifests) {
    for (const definition of profilesIn(manifests)) {
      for (const error of definition.ini.errors.slice(0, MOST_SYNTAX_ERRORS)) {
        yield definition.problem(error.line, [], ...describeIniError(error));
      }
    }
  },
};

export const textAfterHeader: Rule = {
  id: 'tuned-text-after-header',
  severity: Severity.ERROR,
  why: 'A line that starts with brackets is a section header, and TuneD ignores the rest of it.',
  *check(manifests) {
    for (const definition of profilesIn(manifests)) {
      for (const block of definition.ini.blocks.filter(({ trailing }) => /^\s*[^\s;#]/.test(trailing))) {
        yield atSection(definition, block, `is a header followed by ${show(block.trailing.trim())}, which is ignored`,
          'put each setting on a line of its own, in a "data: |" block, and start no key with "["');
      }
    }
  },
};

export const continuationLine: Rule = {
  id: 'tuned-continuation-line',
  severity: Severity.ERROR,
  why: 'A line that is indented deeper than the key above it becomes part of that key\'s value, so both settings are lost.',
  *check(manifests) {
    for (const definition of profilesIn(manifests)) {
      for (const { name, entries } of definition.ini.blocks) {
        for (const entry of entries) {
          const swallowed = entry.lines.slice(1).find(line => standsAlone(line, entry, name));
          if (!swallowed) continue;
          const message = `takes the indented line ${show(swallowed.text)} as more of its value`;
          yield definition.problem(swallowed.line, [name, entry.key], message, `indent that line no deeper than ${show(entry.key)}`);
        }
      }
    }
  },
};

/** Whether a continuation line was meant as a setting or a header. Prose and kernel arguments may hold "=" themselves. */
function standsAlone({ text }: IniLine, { key }: IniEntry, section: string): boolean {
  if (/^\[[\w. -]+\]$/.test(text)) return true;
  const [, ownKey] = /^([\w./:*-]+)\s*=/.exec(text) ?? [];
  if (ownKey === undefined) return false;
  if (section === MAIN && PROSE_KEYS.includes(key)) return MAIN_OPTIONS.includes(ownKey);
  const bootloader = PLUGINS.get('bootloader');
  if (bootloader && key.startsWith('cmdline')) return takesOption(bootloader, ownKey) || UNIT_OPTIONS.includes(ownKey);
  return true;
}

export const valueCutShort: Rule = {
  id: 'tuned-value-cut-short',
  severity: Severity.WARNING,
  why: 'A "#" after white space starts a comment, even between quotes, and nothing can escape it.',
  *check(manifests) {
    for (const definition of profilesIn(manifests)) {
      for (const { name, entries } of definition.ini.blocks) {
        for (const { key, value, lines } of entries) {
          const cut = lines.find(isCutShort);
          if (!cut) continue;
          yield definition.problem(cut.line, [name, key], `is only ${show(value)}, since ${show(cut.comment)} is read as a comment`,
            'remove the white space before "#"; if it is a comment, give it a line of its own');
        }
      }
    }
  },
};

export const commentInValue: Rule = {
  id: 'tuned-comment-in-value',
  severity: Severity.WARNING,
  why: 'After a value, only "#" with white space before it starts a comment. Anything else is written to the node with the value.',
  *check(manifests) {
    for (const setting of unitsIn(manifests).flatMap(entriesOf)) {
      const comment = commentIn(setting.entry);
      if (comment === undefined) continue;
      yield atSetting(setting, `is ${show(setting.entry.value)}, in which ${show(comment)} is no comment`,
        'move it to a line of its own that starts with "#"');
    }
  },
};

/** The end of a value that was probably meant as a comment. */
function commentIn({ key, value }: IniEntry): string | undefined {
  if (value.includes('${f:')) return undefined;
  const afterNumber = /^[-<>]?\d+((?:#|;(?!\s*\d)).*)/.exec(value)?.[1];
  const otherMarker = /\s(\/\/\s.*)/.exec(value)?.[1] ?? /\w(#\s.*)/.exec(value)?.[1];
  const takesSemicolons = /^(drop$|service\.|group\.)|list$|regex$/.test(key);
  return afterNumber ?? otherMarker ?? (takesSemicolons ? undefined : /\s(;(?! *\d).*)/.exec(value)?.[1]);
}

export const duplicateKey: Rule = {
  id: 'tuned-duplicate-key',
  severity: Severity.WARNING,
  why: 'Sections of one name merge, and of two equal keys the last silently wins.',
  *check(manifests) {
    for (const definition of profilesIn(manifests)) {
      const seen = new Map<string, string>();
      for (const { name, entries } of definition.ini.blocks) {
        for (const { key, value, line } of entries) {
          const earlier = seen.get(`${name}\n${key}`) ?? value;
          seen.set(`${name}\n${key}`, value);
          if (earlier === value) continue;
          const message = `is set again, to ${show(value)}, which discards ${show(earlier)}`;
          yield definition.problem(line, [name, key], message, duplicateFix(key));
        }
      }
    }
  },
};

function duplicateFix(key: string): string {
  if (key === 'include') return 'list all profiles on one line, joined by commas';
  if (key.startsWith('cmdline')) return 'give each line its own key, such as cmdline_hugepages';
  return 'keep one of the two; for other devices, use a section with another name and "type="';
}

export const defaultSection: Rule = {
  id: 'tuned-default-section',
  severity: Severity.WARNING,
  why: 'The keys of [DEFAULT] are copied into every other section, [main] and [sysctl] included.',
  *check(manifests) {
    for (const definition of profilesIn(manifests)) {
      for (const block of definition.ini.blocks.filter(({ name, entries }) => name === DEFAULT_SECTION && entries.length > 0)) {
        const keys = block.entries.map(({ key }) => key).join(', ');
        yield atSection(definition, block, `leaks ${show(keys)} into every section`, 'move each key to the section that it is for');
      }
    }
  },
};

export const misreadSwitch: Rule = {
  id: 'tuned-boolean',
  severity: Severity.ERROR,
  why: 'For enabled, replace and prepend, TuneD reads everything but 1, true and True as false.',
  *check(manifests) {
    for (const { definition, section } of unitsIn(manifests)) {
      for (const entry of UNIT_SWITCHES.flatMap(key => section.entries.get(key) ?? [])) {
        if (TRUE_WORDS.includes(entry.value) || /^(0|f|false|n|no|off|disabled?)$/i.test(entry.value)) continue;
        yield atSetting({ definition, section, entry }, `is ${show(entry.value)}, which TuneD reads as false`,
          `write ${entry.key}=true or ${entry.key}=false, with no quotes or variables`);
      }
    }
  },
};
