import { DEFAULT_SECTION } from './model/ini';
import { MAIN, PLUGINS, UNIT_OPTIONS, VARIABLES } from './model/plugins';
import { expressionFault, keyFault, valueFault } from './model/verbatim';
import { TunedSchedulerOptions, TunedThreadGroup } from './options/scheduler';
import { TunedDeviceOptions, TunedVariable } from './options/section';
import { TunedBootloaderOptions, TunedKernelArguments } from './options/system';
import { TunedSettings } from './props';
import { InputError, refuse } from '../document/error';
import { Field } from '../kube/field';
import { sortedEntries } from '../kube/json';
import { show } from '../kube/wording';

/** The plugins that have a prop of their own. Modules come first, since they bring sysctls and files. */
const PROPS_BY_KEY = ['modules', 'sysctl', 'sysfs'] as const;
const PROPS_BEFORE_SECTIONS = ['vm', 'scheduler', 'bootloader'] as const;

/** A device goes to the first instance that matches, but among other instances the last wins. So `sections` always win. */
const PROPS_AFTER_SECTIONS = ['cpu', 'disk', 'net'] as const;

/** The props that hold maps, whose keys are the user's text too. */
const MAP_PROPS: unknown[] = ['options', 'cgroups'];

type Line = [key: string, value: string | number | undefined];

/** A section to write, and the prop that it comes from. */
interface Section {
  readonly name: string;
  readonly lines: readonly Line[];
  readonly at: Field;
}

/** The ini text for a construct's props, which stand at `at`. */
export function profileText(props: TunedSettings, profileName: string, at: Field): string {
  const { summary, include = [], variables = [], sections = [] } = props;
  const plugin = (name: string, place: Field, options: TunedDeviceOptions, settings?: Record<string, string>): Section =>
    pluginSection(name, options, settings ?? {}, profileName, place);
  const fromProp = (name: typeof PROPS_BEFORE_SECTIONS[number] | typeof PROPS_AFTER_SECTIONS[number]): Section[] =>
    props[name] ? [plugin(name, at.get(name), props[name])] : [];
  checkText(at.get('summary'));
  checkText(at.get('variables'));

  const variableLines = variables.map((variable, index) => variableLine(variable, at.get('variables', index)));
  const all: Section[] = [
    // The operator splits on bare commas, and crashes on an empty item.
    { name: MAIN, lines: [['summary', summary], ['include', include.join() || undefined]], at },
    ...variables.length > 0 ? [{ name: VARIABLES, lines: variableLines, at: at.get('variables') }] : [],
    ...PROPS_BY_KEY.flatMap(name => props[name] ? [plugin(name, at.get(name), {}, props[name])] : []),
    ...PROPS_BEFORE_SECTIONS.flatMap(fromProp),
    ...sections.map(({ _plugin, _options, _settings }, index) => plugin(_plugin, at.get('sections', index), _options, _settings)),
    ...PROPS_AFTER_SECTIONS.flatMap(fromProp),
  ];
  const twin = repeated(all, ({ name }) => name);
  if (twin) refuse(twin.at, `gives the section [${twin.name}] a second time`, 'merge the two, or give one a name');
  return all.map(sectionText).join('\n');
}

function pluginSection(
  plugin: string,
  options: TunedDeviceOptions & TunedSchedulerOptions & TunedBootloaderOptions,
  settings: Record<string, string>,
  profileName: string,
  at: Field,
): Section {
  const { name = plugin, enabled, replace, drop, priority, devices, cmdline = [], cgroups = {}, groups = [], options: more = {} } = options;
  checkText(at.embed(options));
  checkText(at.embed(settings), true);
  if ([MAIN, VARIABLES, DEFAULT_SECTION].includes(name)) refuse(at, `is named ${show(name)}, which TuneD reserves`, 'rename it');
  const reserved = 'type' in more ? 'type' : Object.keys(settings).find(key => plugin !== 'service' && UNIT_OPTIONS.includes(key));
  if (reserved) refuse(at, `has the key ${show(reserved)}, an option of the section itself`, 'use the options of a TunedSection');

  const ownOptions = PLUGINS.get(plugin)?.options.filter(key => key !== 'cmdline') ?? [];
  const lines: Line[] = [
    ['type', name === plugin ? undefined : plugin],
    ['enabled', enabled?.toString()],
    ['replace', replace?.toString()],
    ['drop', drop?.join() || undefined],
    ['priority', priority],
    ['devices', devices?.join()],
    ['devices_udev_regex', options.devicesUdevRegex],
    ['uname_regex', options.unameRegex],
    ['cpuinfo_regex', options.cpuinfoRegex],
    ['script_pre', options.scriptPre],
    ['script_post', options.scriptPost],
    ...ownOptions.map(key => optionLine(key, at.embed(options))),
    ...cmdline.map((item, index) => cmdlineLine(item, `${profileName}_${index + 1}`, at.get('cmdline', index))),
    ...mapLines(cgroups, 'cgroup.'),
    ...groups.map(groupLine),
    ...mapLines(settings, plugin === 'service' ? 'service.' : ''),
    ...mapLines(more, ''),
  ];
  return { name, lines, at };
}

/** An option's prop is its name in camel case. */
function optionLine(key: string, options: Field): Line {
  const { boolean, number, text } = options.get(key.replace(/[_.](\w)/g, (_match, letter: string) => letter.toUpperCase()));
  return [key, boolean === undefined ? number ?? text : Number(boolean)];
}

/** By key, since maps from other languages have no order. */
function mapLines(map: Record<string, string>, prefix: string): Line[] {
  return sortedEntries(map).map(([key, value]) => [prefix + key, value]);
}

function variableLine({ name, value, expression }: TunedVariable, at: Field): Line {
  if (name === 'include' || UNIT_OPTIONS.includes(name)) refuse(at.get('name'), `is ${show(name)}, which TuneD reserves`, 'choose another');
  if ((value === undefined) === (expression === undefined)) refuse(at, 'needs either "value" or "expression"', 'give one of them');
  // It is pasted into other values, where it might follow a `$`.
  if (value?.startsWith('{')) refuse(at.get('value'), `is ${show(value)}, whose "{" could start a function`, 'write it as an "expression"');
  return [name, value ?? expression];
}

function cmdlineLine({ name, add, remove }: TunedKernelArguments, defaultName: string, at: Field): Line {
  const changed = add ?? remove;
  if (!changed || (add && remove)) refuse(at, 'needs either "add" or "remove"', 'give each an item of its own');
  return [`cmdline_${name ?? defaultName}`, changed.length > 0 ? `${add ? '+' : '-'}${changed.join(' ')}` : ''];
}

function groupLine({ name, rulePriority = 0, policy, priority, affinity, regex }: TunedThreadGroup): Line {
  return [`group.${name}`, [rulePriority, policy ?? '*', priority ?? '*', affinity ?? '*', regex].join(':')];
}

function sectionText({ name, lines, at }: Section): string {
  const written = lines.filter(([, value]) => value !== undefined);
  const [twin] = repeated(written, ([key]) => key) ?? [];
  if (twin) refuse(at, `gives the key ${show(twin)} of [${name}] a second time`, 'remove or rename one of the two');
  return [`[${name}]`, ...written.map(line => line.join('=')), ''].join('\n');
}

/** Refuses any text in a prop that TuneD would not read back as given. */
function checkText(field: Field, hasOwnKeys: boolean = false): void {
  const { text, number } = field;
  const textFault = field.key === 'expression' && field.parent?.parent?.key === 'variables' ? expressionFault : valueFault;
  const fault = text === undefined ? field.keys().map(key => hasOwnKeys ? keyFault(key) : undefined).find(each => each) : textFault(text);
  if (fault) throw InputError.of({ at: field, ...fault });
  if (number !== undefined && !/^-?[\d.]{1,16}$/.test(String(number))) {
    refuse(field, `is ${number}, which cannot be written exactly in plain digits`, 'give it as text, under "options"');
  }
  for (const child of [...field.items(), ...field.entries().map(([, value]) => value)]) checkText(child, MAP_PROPS.includes(child.key));
}

function repeated<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item | undefined {
  const seen = new Set<string>();
  return items.find(item => seen.size === seen.add(keyOf(item)).size);
}
