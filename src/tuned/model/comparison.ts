import { Catalog, Layer } from './catalog';
import { includeEntry } from './definition';
import { IniSection } from './ini';
import { isEnabled, itemsOf, switchOf, typeOf, UNIT_SWITCHES } from './plugins';
import { unquoted } from './sysctls';
import { canonicalJson, groupBy } from '../../kube/json';

/** Keys that TuneD acts on in the order in which they stand, by plugin. */
const ORDERED_KEYS = new Map([['variables', /^/], ['bootloader', /^cmdline/], ['scheduler', /^group\./]]);

/** Text that is the same for two profiles if they tune a node alike. */
export function fingerprintOf(catalog: Catalog, profileName: string): string {
  return canonicalJson(catalog.load(profileName).layers.flatMap(meaningOfLayer));
}

function meaningOfLayer({ name, definition }: Layer): unknown[] {
  if (!definition) return [name];
  // The chain shows the other includes.
  const computed = definition.includes.some(include => include.computed) ? [includeEntry(definition.ini)?.value] : [];
  // Instances of one plugin compete for devices and override each other, so their order counts.
  const plugins = [...groupBy(definition.units, typeOf)]
    .map(([type, sections]) => [type, sections.map(section => meaningOfSection(section, name))]);
  return plugins.length > 0 ? [...computed, Object.fromEntries(plugins)] : computed;
}

function meaningOfSection(section: IniSection, profileName: string): unknown {
  const type = typeOf(section);
  const entries = [...section.entries.values()]
    .filter(({ key }) => !['type', 'drop', ...UNIT_SWITCHES].includes(key))
    .map(({ key, value }): [string, string] => [
      // Kernel arguments are named after their profile by default.
      key.replace(`cmdline_${profileName}_`, 'cmdline_*_'),
      type === 'sysctl' ? unquoted(value) : value,
    ]);
  return {
    name: section.name,
    enabled: isEnabled(section),
    replace: switchOf(section, 'replace') ?? false,
    prepend: switchOf(section, 'prepend') ?? false,
    drop: itemsOf(section, 'drop').sort(),
    values: { devices: '*', ...Object.fromEntries(entries) },
    order: entries.map(([key]) => key).filter(key => ORDERED_KEYS.get(type)?.test(key)),
  };
}
