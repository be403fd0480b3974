import { DEFAULT_SECTION } from './model/ini';
import { expectItem, expectKey, expectValue, expectWord } from './ini-values';
import { TunedSchedulingPolicy } from './options/scheduler';
import { MAIN, PLUGINS, UNIT_OPTIONS, VARIABLES } from './model/plugins';
import { refuse } from '../document/error';
import { expectInteger, expectList, expectMap, expectOneOf, expectSwitch, required } from '../document/expect';
import { Field } from '../kube/field';
import { compareText } from '../kube/json';
import { show } from '../kube/wording';

/** A `key=value` to write, unless it has no value, and the prop that it comes from. */
export interface Line {
  readonly key: string;
  readonly value?: string;
  readonly at: Field;
}

/** A section to write. */
export interface Unit {
  readonly name: string;
  readonly lines: readonly Line[];
  readonly at: Field;
}

/** A section as the user gave it. */
export interface GivenSection {
  readonly plugin: string;
  readonly options: Field;

  /** For plugins whose keys name things on the node. */
  readonly settings?: Field;
}

const SECTION_PROPS = ['name', 'enabled', 'replace', 'drop', 'priority', 'unameRegex', 'cpuinfoRegex', 'options'];
const DEVICE_PROPS = ['devices', 'devicesUdevRegex', 'scriptPre', 'scriptPost'];
const TEXT_UNIT_OPTIONS = ['devices_udev_regex', 'uname_regex', 'cpuinfo_regex', 'script_pre', 'script_post'];

export function unitOf({ plugin, options, settings }: GivenSection, profileName: string): Unit {
  const { options: known = [], hasDevices = false } = PLUGINS.get(plugin) ?? {};
  const scalars = known.filter(key => key !== 'cmdline');
  expectMap(options, [
    ...SECTION_PROPS,
    ...hasDevices ? DEVICE_PROPS : [],
    ...scalars.map(camelCase),
    ...plugin === 'bootloader' ? ['cmdline'] : [],
    ...plugin === 'scheduler' ? ['groups', 'cgroups'] : [],
  ]);
  const name = expectWord(options.get('name')) ?? plugin;
  if ([MAIN, VARIABLES, DEFAULT_SECTION].includes(name)) refuse(options, `is named ${show(name)}, which TuneD reserves`, 'rename it');

  const lines = [
    { key: 'type', value: name === plugin ? undefined : plugin, at: options },
    ...unitLines(options),
    ...scalars.map(key => propLine(options, key, expectValue)),
    ...expectList(options.get('cmdline'))?.map((item, index) => cmdlineLine(item, `${profileName}_${index + 1}`)) ?? [],
    ...mapLines(options.get('cgroups'), 'cgroup.'),
    ...expectList(options.get('groups'))?.map(groupLine) ?? [],
    ...settings ? mapLines(settings, plugin === 'service' ? 'service.' : '').map(expectSetting) : [],
    ...mapLines(options.get('options')).map(line => line.key === 'type' ? expectSetting(line) : line),
  ];
  return { name, lines, at: options };
}

function unitLines(options: Field): Line[] {
  const switchText = (field: Field): string | undefined => expectSwitch(field)?.toString();
  const listText = (separators: RegExp) => (field: Field): string | undefined =>
    expectList(field)?.map(item => expectItem(item, separators)).join(',');
  const devices = options.get('devices');
  if (devices.isList && devices.items().length === 0) refuse(devices, 'is empty, which TuneD reads as every device', 'name a device');
  return [
    propLine(options, 'enabled', switchText),
    propLine(options, 'replace', switchText),
    // TuneD splits this list only after a letter or digit.
    propLine(options, 'drop', field => listText(/[,;]|\W$/)(field) || undefined),
    propLine(options, 'priority', field => expectInteger(field, -(2 ** 31))?.toString()),
    propLine(options, 'devices', listText(/[\s,]/)),
    ...TEXT_UNIT_OPTIONS.map(key => propLine(options, key, expectValue)),
  ];
}

function propLine(options: Field, key: string, read: (field: Field) => string | undefined): Line {
  const at = options.get(camelCase(key));
  return { key, value: read(at), at };
}

/** By key, since maps from other languages have no order. */
function mapLines(map: Field, prefix: string = ''): Line[] {
  const keys = expectMap(map)?.keys().sort(compareText) ?? [];
  return keys.map(key => ({ key: prefix + expectKey(map, key), value: expectValue(map.get(key)), at: map.get(key) }));
}

function expectSetting(line: Line): Line {
  if (!UNIT_OPTIONS.includes(line.key)) return line;
  return refuse(line.at, 'is a key that TuneD reads as an option of the section itself', 'use the options of a TunedSection');
}

function cmdlineLine(item: Field, defaultName: string): Line {
  expectMap(item, ['name', 'add', 'remove']);
  const [add, remove] = ['add', 'remove'].map(key => expectList(item.get(key))?.map(expectKernelArgument));
  const changed = add ?? remove;
  if (!changed || (add && remove)) refuse(item, 'needs either "add" or "remove"', 'give each an item of its own');
  const value = changed.length > 0 ? `${add ? '+' : '-'}${changed.join(' ')}` : '';
  return { key: `cmdline_${expectWord(item.get('name')) ?? defaultName}`, value, at: item };
}

/** The kernel splits at white space, except between double quotes. */
function expectKernelArgument(field: Field): string {
  return expectItem(field, /^(?!(?:[^\s"]|"[^"]*")+$)/);
}

function groupLine(group: Field): Line {
  expectMap(group, ['name', 'regex', 'policy', 'priority', 'affinity', 'rulePriority']);
  const affinity = group.get('affinity');
  const parts = [
    expectInteger(group.get('rulePriority'), 0) ?? 0,
    expectOneOf(group.get('policy'), Object.values(TunedSchedulingPolicy)) ?? '*',
    expectInteger(group.get('priority'), 0, 99) ?? '*',
    affinity.exists ? expectItem(affinity, /:/) : '*',
    required(group.get('regex'), expectValue, 'say which threads are meant'),
  ];
  return { key: `group.${required(group.get('name'), expectWord, 'name the group')}`, value: parts.join(':'), at: group };
}

function camelCase(option: string): string {
  return option.replace(/[_.](\w)/g, (_match, letter: string) => letter.toUpperCase());
}
