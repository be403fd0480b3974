import { Definition, Include } from './definition';
import { IniEntry, IniSection } from './ini';
import { NODE_PROFILE, PERFORMANCE_PREFIX, performanceProfileNames } from './operator';
import { isEnabled, itemsOf, settingsOf, switchOf, typeOf } from './plugins';
import { STOCK_PROFILES, StockProfile } from './stock';
import { groupBy } from '../../kube/json';
import { show } from '../../kube/wording';

/** Past this many profiles a chain counts as incomplete, which keeps the checks linear. */
const LONGEST_CHAIN = 100;

/** One loaded profile: from the manifests, or from the operator, or neither if it is unknown. */
export interface Layer {
  readonly name: string;
  readonly definition?: Definition;
  readonly stock?: StockProfile;
}

/** What TuneD loads for a recommendation. */
export interface Chain {
  /** Parents first: each overrides those before it. */
  readonly layers: readonly Layer[];

  /** Whether we know every profile in it. */
  readonly complete: boolean;

  /** Each profile that includes one which is still being loaded, with the names from that one back to itself. */
  readonly cycles: ReadonlyArray<{ definition: Definition; names: string[] }>;
}

/** An entry that is in force once a chain is merged. */
export interface Setting {
  readonly definition: Definition;
  readonly section: IniSection;
  readonly entry: IniEntry;
}

/** The profiles that a node can load. */
export class Catalog {
  public readonly byName: ReadonlyMap<string, readonly Definition[]>;
  private readonly derived = new Map<string, StockProfile>();
  private readonly chains = new Map<string, Chain>();

  public constructor(definitions: readonly Definition[], public readonly performanceProfiles: readonly string[] = []) {
    this.byName = groupBy(definitions, ({ name }) => name);
    for (const [main, ...variants] of performanceProfiles.map(performanceProfileNames)) {
      this.derived.set(main, { include: [NODE_PROFILE, 'cpu-partitioning'], sections: ['cpu', 'service'] });
      for (const variant of variants) this.derived.set(variant, {});
    }
  }

  public has(name: string): boolean {
    return this.byName.has(name) || this.stock(name) !== undefined;
  }

  /** A profile that the operator ships, or derives from a PerformanceProfile. */
  public stock(name: string): StockProfile | undefined {
    return STOCK_PROFILES.get(name) ?? this.derived.get(name);
  }

  /** Loads the space-separated profiles of a recommendation, or one by its name. */
  public load(names: string): Chain {
    const chain = this.chains.get(names) ?? this.walk(profileNamesIn(names));
    this.chains.set(names, chain);
    return chain;
  }

  private walk(roots: readonly string[]): Chain {
    const layers: Layer[] = [];
    const cycles: Array<Chain['cycles'][number]> = [];
    const loaded = new Set<Definition | StockProfile>();
    const loading: Layer[] = [];
    let complete = true;

    const visit = ({ name, optional, computed }: Include): void => {
      const [definition] = this.byName.get(name) ?? [];
      const stock = this.stock(name);
      if (computed || loaded.size >= LONGEST_CHAIN || (!definition && !stock)) {
        complete &&= optional && loaded.size < LONGEST_CHAIN;
        layers.push({ name });
      } else if (definition && !loaded.has(definition)) {
        loaded.add(definition);
        enter({ name, definition }, definition.includes);
      } else if (stock && !loaded.has(stock)) {
        // Each file loads once, so the second mention of a name reaches the stock profile.
        loaded.add(stock);
        enter({ name, stock }, stock.include?.map(requiredInclude) ?? []);
      } else if (!stock) {
        const start = loading.findIndex(layer => layer.definition === definition);
        const includer = loading.at(-1)?.definition;
        if (start >= 0 && includer) cycles.push({ definition: includer, names: [...loading.slice(start).map(layer => layer.name), name] });
      }
    };
    const enter = (layer: Layer, includes: readonly Include[]): void => {
      loading.push(layer);
      complete &&= includes.length <= LONGEST_CHAIN && !layer.definition?.ini.errors.length;
      includes.slice(0, LONGEST_CHAIN).forEach(visit);
      loading.pop();
      layers.push(layer);
    };
    roots.map(requiredInclude).forEach(visit);
    return { layers, complete, cycles };
  }
}

/** A recommendation may name several profiles, which are merged. */
export function profileNamesIn(text: string): string[] {
  return text.split(/\s+/).filter(name => name);
}

/** What the manifests' own profiles in a chain set through one plugin, after overrides, `replace`, `drop` and `enabled`. */
export function settingsIn({ layers }: Chain, plugin: string): Setting[] {
  const merged = new Map<string, { last: IniSection; settings: Map<string, Setting> }>();
  for (const definition of layers.flatMap(layer => layer.definition ?? [])) {
    for (const section of definition.units.filter(unit => typeOf(unit) === plugin)) {
      const inherited = switchOf(section, 'replace') ? undefined : merged.get(section.name)?.settings;
      const settings = inherited ?? new Map<string, Setting>();
      for (const key of itemsOf(section, 'drop')) settings.delete(key);
      for (const entry of settingsOf(section)) settings.set(entry.key, { definition, section, entry });
      merged.set(section.name, { last: section, settings });
    }
  }
  return [...merged.values()].filter(({ last }) => isEnabled(last)).flatMap(({ settings }) => [...settings.values()]);
}

/** The first setting in a chain that takes effect only at boot. */
export function bootSettingIn(chain: Chain): Setting | undefined {
  return settingsIn(chain, 'bootloader').find(({ entry }) => entry.value !== '' && /^(cmdline|initrd_add)/.test(entry.key));
}

/** The stock profile in a chain that needs its kernel arguments, unless a later profile turns them off. */
export function bootProfileIn({ layers }: Chain): string | undefined {
  const turnedOff = layers.some(({ definition }) => {
    const section = definition?.ini.sections.get('bootloader');
    return section && (!isEnabled(section) || switchOf(section, 'replace'));
  });
  return turnedOff ? undefined : layers.find(({ stock }) => stock?.needsBootArguments)?.name;
}

/** What a running node lacks for a chain. It has the kernel arguments of its own PerformanceProfile. */
export function rebootCauseIn(chain: Chain): string | undefined {
  const setting = bootSettingIn(chain);
  if (setting) return `${setting.entry.key} in ${show(setting.definition.name)}`;
  const stock = chain.layers.some(({ name }) => name.startsWith(PERFORMANCE_PREFIX)) ? undefined : bootProfileIn(chain);
  return stock && `the kernel arguments of ${show(stock)}`;
}

function requiredInclude(name: string): Include {
  return { name, optional: false, computed: false };
}
