// What a profile must say besides its settings for them to take effect, once TuneD has merged it with its includes.
import { Chain } from './catalog';
import { withEntry } from './ini';
import { PERFORMANCE_PREFIX } from './operator';
import { isEnabled, itemsOf, PLUGINS, settingsOf, switchOf, typeOf } from './plugins';
import { FULL_SPEED } from './stock';

/** By section and key: the inherited keys that undo it. `intel_pstate` ignores or refuses hints under the performance governor. */
const OVERRULED_BY: Readonly<Record<string, Record<string, string[]>>> = {
  cpu: {
    governor: ['boost', 'energy_perf_bias', 'energy_performance_preference', 'min_perf_pct'],
    energy_performance_preference: ['governor', 'min_perf_pct'],
    min_perf_pct: ['energy_performance_preference', 'governor'],
    max_perf_pct: ['boost', 'min_perf_pct'],
    no_turbo: ['boost'],
  },
  vm: { dirty_ratio: ['dirty_bytes'], dirty_background_ratio: ['dirty_background_bytes'] },
};

/** Follows the load with every driver. Dropping the inherited governor would not do, since nodes boot with `performance`. */
export const SCALING_GOVERNORS = 'schedutil|ondemand|powersave';

/** A setting, and the inherited keys of its section that undo it. */
export interface Conflict {
  readonly section: string;
  readonly key: string;
  readonly rivals: readonly string[];
}

export function conflictsIn(chain: Chain): Conflict[] {
  return Object.entries(OVERRULED_BY).flatMap(([section, rivalsByKey]) => {
    const merged = mergedSection(chain, section);
    const isFullSpeed = (key: string): boolean => merged.get(key)?.value.split('|')[0] === FULL_SPEED[key];
    return [...merged].filter(([key]) => Object.hasOwn(rivalsByKey, key) && !isFullSpeed(key)).flatMap(([key, { depth }]) => {
      const inherited = rivalsByKey[key].filter(rival => (merged.get(rival)?.depth ?? depth) < depth);
      const rivals = inherited.filter(rival => section !== 'cpu' || isFullSpeed(rival));
      return rivals.length > 0 ? [{ section, key, rivals }] : [];
    });
  });
}

/** The text of a chain's last profile, with what it takes for every setting to have its effect. */
export function effectiveText(text: string, chain: Chain): string {
  const own = chain.layers.at(-1)?.definition;
  const conflicts = conflictsIn(chain);
  let result = text;
  for (const name of new Set(conflicts.map(({ section }) => section))) {
    const last = chain.layers.flatMap(({ definition }) => definition?.ini.sections.get(name) ?? []).at(-1);
    const isOwn = last !== undefined && last === own?.ini.sections.get(name);
    const rivals = conflicts.filter(({ section }) => section === name).flatMap(conflict => conflict.rivals);
    const dropped = new Set([...isOwn ? itemsOf(last, 'drop') : [], ...rivals.filter(key => key !== 'governor').sort()]);
    // A section never inherits its devices.
    const devices = isOwn ? undefined : last?.entries.get('devices')?.value;
    if (devices) result = withEntry(result, name, 'devices', devices);
    if (rivals.includes('governor')) result = withEntry(result, name, 'governor', SCALING_GOVERNORS);
    if (dropped.size > 0) result = withEntry(result, name, 'drop', [...dropped].join());
  }

  // A device goes to the first instance that matches, and inherited ones come first.
  const inherited = chain.layers.slice(0, -1)
    .flatMap(({ stock, definition }) => [...stock?.sections ?? definition?.ini.sections.keys() ?? []]);
  for (const section of own?.units ?? []) {
    const isStarved = PLUGINS.get(typeOf(section))?.hasDevices && inherited.includes(typeOf(section)) && !inherited.includes(section.name);
    if (isStarved && !section.entries.has('priority')) result = withEntry(result, section.name, 'priority', '-1');
  }
  return result;
}

/** The keys in force, each with the position in the chain of the profile that set it. */
function mergedSection({ layers }: Chain, name: string): Map<string, { value: string; depth: number }> {
  const merged = new Map<string, { value: string; depth: number }>();
  let enabled = true;
  for (const [depth, { name: profile, stock, definition }] of layers.entries()) {
    const section = definition?.ini.sections.get(name);
    const isPerformance = name === 'cpu' && !definition && profile.startsWith(PERFORMANCE_PREFIX);
    const shipped = isPerformance ? FULL_SPEED : stock?.settings?.[name];
    for (const [key, value] of Object.entries(shipped ?? {})) merged.set(key, { value, depth });
    if (!section) continue;
    if (switchOf(section, 'replace')) merged.clear();
    for (const key of itemsOf(section, 'drop')) merged.delete(key);
    for (const { key, value } of settingsOf(section)) merged.set(key, { value, depth });
    enabled = isEnabled(section) && typeOf(section) === name;
  }
  if (!enabled) merged.clear();
  return merged;
}
