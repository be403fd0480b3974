import { atSection, atSetting, owners, recommendationsIn, scopesIn } from './view';
import { ManifestSet } from '../../checks/engine/manifest-set';
import { Rule, Severity } from '../../checks/engine/rule';
import { listed, show } from '../../kube/wording';
import { Layer } from '../model/catalog';
import { Definition } from '../model/definition';
import { conflictsIn, SCALING_GOVERNORS } from '../model/inheritance';
import { IniSection } from '../model/ini';
import { isEnabled, PLUGINS, settingsOf, switchOf, typeOf } from '../model/plugins';

/** A section, and the last profile before its own that has one of the same name. */
interface Override {
  readonly definition: Definition;
  readonly section: IniSection;
  readonly parent: Layer;
}

function overrides(manifests: ManifestSet): Override[] {
  return scopesIn(manifests).flatMap(({ definitions, recommendations, catalog }) => {
    const chains = new Set([...definitions.map(({ name }) => catalog.load(name)), ...recommendations.map(({ chain }) => chain)]);
    return [...chains].flatMap(({ layers }) => [...overridesIn(layers)]);
  });
}

function* overridesIn(layers: readonly Layer[]): Generator<Override> {
  const holders = new Map<string, Layer>();
  for (const layer of layers) {
    const { definition, stock } = layer;
    for (const name of stock?.sections ?? []) holders.set(name, layer);
    if (!definition) continue;
    for (const section of definition.units) {
      const parent = holders.get(section.name);
      if (parent) yield { definition, section, parent };
      holders.set(section.name, layer);
    }
  }
}

export const replacedSection: Rule = {
  id: 'tuned-replace',
  severity: Severity.WARNING,
  why: '"replace" discards every inherited key of the section, where merging would have overridden only those that it names.',
  *check(manifests) {
    for (const { definition, section, parent } of manifests.view(overrides)) {
      const entry = section.entries.get('replace');
      if (!entry || !switchOf(section, 'replace')) continue;
      yield atSetting({ definition, section, entry }, `discards all that ${show(parent.name)} and its includes set in [${section.name}]`,
        'remove it, and list the unwanted keys in "drop"');
    }
  },
};

export const notInherited: Rule = {
  id: 'tuned-not-inherited',
  severity: Severity.WARNING,
  why: 'A section never inherits "type", "devices" or "enabled". Leaving one out resets it, for the inherited keys too.',
  *check(manifests) {
    for (const { definition, section, parent } of manifests.view(overrides)) {
      const inherited = parent.definition?.ini.sections.get(section.name);
      if (!inherited || !parent.definition || !isEnabled(section) || switchOf(section, 'replace')) continue;
      const resets = [
        { key: 'type', to: section.name, matters: typeOf(inherited) !== section.name && PLUGINS.has(section.name) },
        { key: 'devices', to: '*', matters: (inherited.entries.get('devices')?.value ?? '*') !== '*' },
        { key: 'enabled', to: 'true', matters: !isEnabled(inherited) },
      ];
      for (const { key, to } of resets.filter(reset => reset.matters && !section.entries.has(reset.key))) {
        const lost = `${key}=${inherited.entries.get(key)?.value}`;
        const message = `does not repeat ${show(lost)} of ${show(parent.name)}, so it becomes ${key}=${to}`;
        const violation = atSection(definition, section, message, `add ${lost}, or ${key}=${to} if that is meant`);
        yield { ...violation, related: owners(parent.definition.item) };
      }
    }
  },
};

export const overruledSetting: Rule = {
  id: 'tuned-setting-overruled',
  severity: Severity.WARNING,
  why: 'Sections merge key by key, so a profile that saves power keeps what an included one sets for full speed, as openshift-node does.',
  *check(manifests) {
    for (const { at, profile, chain } of recommendationsIn(manifests)) {
      // What the shipped profiles set differs by release, so no file proves it.
      const layers = chain.layers.filter(({ definition }) => manifests.openShift || definition);
      for (const { section, key, rivals } of conflictsIn({ ...chain, layers })) {
        const lines = rivals.includes('governor') ? [`governor=${SCALING_GOVERNORS}`] : [];
        const dropped = rivals.filter(rival => rival !== 'governor');
        yield {
          at: at.get('profile'),
          message: `is ${show(profile)}, whose ${key} is undone by the inherited ${listed(rivals)}`,
          fix: `add ${listed(dropped.length > 0 ? [...lines, `drop=${dropped.join()}`] : lines)} under [${section}]`,
        };
      }
    }
  },
};

export const starvedInstance: Rule = {
  id: 'tuned-instance-without-devices',
  severity: Severity.WARNING,
  why: 'Each device goes to the first instance that matches it, by priority and then order, so one that takes all leaves none over.',
  *check(manifests) {
    for (const { definitions, catalog } of scopesIn(manifests)) {
      for (const definition of definitions.filter(({ units }) => units.length > 1)) {
        // An inherited section keeps its earlier place.
        const inherited = new Set([...overridesIn(catalog.load(definition.name).layers)].map(({ section }) => section));
        const takers = new Map<string, IniSection>();
        for (const section of inClaimingOrder(definition.units, inherited)) {
          const taker = takers.get(typeOf(section));
          if (taker && settingsOf(section).length > 0 && !inherited.has(section)) {
            yield atSection(definition, section, `gets no device, since [${taker.name}] comes first and takes all`,
              `give it priority=${priorityOf(taker) - 1}, or narrow the devices of [${taker.name}]`);
          }
          if (!taker && takesEveryDevice(section)) takers.set(typeOf(section), section);
        }
      }
    }
  },
};

function inClaimingOrder(units: readonly IniSection[], inherited: ReadonlySet<IniSection>): IniSection[] {
  return units
    .filter(section => PLUGINS.get(typeOf(section))?.hasDevices && isEnabled(section))
    .sort((left, right) => priorityOf(left) - priorityOf(right) || Number(inherited.has(right)) - Number(inherited.has(left)));
}

function priorityOf({ entries }: IniSection): number {
  return Number(entries.get('priority')?.value) || 0;
}

function takesEveryDevice({ entries }: IniSection): boolean {
  const conditional = ['devices_udev_regex', 'uname_regex', 'cpuinfo_regex'].some(key => entries.has(key));
  return !conditional && (entries.get('devices')?.value ?? '*') === '*';
}
