import { expectExpression, expectValue, expectVariableValue, expectWord } from './ini-values';
import { isProfileName, NODE_PROFILE, PROFILE_NAME_FORM } from './model/operator';
import { MAIN, PLUGINS, UNIT_OPTIONS, VARIABLES } from './model/plugins';
import { selectsNoNode } from './recommendation';
import { TunedSection } from './section';
import { GivenSection, Line, Unit, unitOf } from './unit';
import { refuse } from '../document/error';
import { expectList, expectMap, expectText, required } from '../document/expect';
import { Field } from '../kube/field';
import { show } from '../kube/wording';

/** The plugins that have a prop of their own. Modules come first, since they bring sysctls and files. */
const PLUGIN_PROPS = ['modules', 'sysctl', 'sysfs', 'vm', 'scheduler', 'bootloader', 'cpu', 'disk', 'net'];

/** The props that end up in a profile's text. */
export const SETTINGS_PROPS = ['summary', 'include', 'variables', 'sections', ...PLUGIN_PROPS];

/** The ini text for a construct's props. */
export function profileText(given: Field, profileName: string): string {
  const includes = expectIncludes(given.get('include')) ?? (selectsNoNode(given) ? [] : [NODE_PROFILE]);
  const main: Line[] = [
    { key: 'summary', value: expectValue(given.get('summary')), at: given },
    // The operator splits on bare commas, and crashes on an empty item.
    { key: 'include', value: includes.join(',') || undefined, at: given },
  ];
  const variables = expectList(given.get('variables'))?.map(variableLine) ?? [];
  const units: Unit[] = [
    { name: MAIN, lines: main, at: given },
    ...variables.length > 0 ? [{ name: VARIABLES, lines: variables, at: given }] : [],
    ...sectionsOf(given).map(section => unitOf(section, profileName)),
  ];
  expectDistinct(units, ({ name }) => `the section [${name}]`, 'merge the two, or give one a name');
  return units.map(unitText).join('\n');
}

export function expectIncludes(field: Field): string[] | undefined {
  return expectList(field)?.map(item => {
    const name = required(item, expectText, 'name a profile');
    expectProfileName(item, name.replace(/^-/, ''));
    return name;
  });
}

export function expectProfileName(field: Field, name: string): string {
  return isProfileName(name) ? name : refuse(field, `is ${show(field.value)}, which is not a profile's name`, `use ${PROFILE_NAME_FORM}`);
}

/** A device goes to the first instance that matches, but among other instances the last wins. So `sections` always win. */
function sectionsOf(given: Field): GivenSection[] {
  const own = PLUGIN_PROPS.filter(plugin => given.get(plugin).exists).map((plugin): GivenSection => {
    const prop = given.get(plugin);
    return PLUGINS.get(plugin)?.anyKey ? { plugin, options: prop.embed({}), settings: prop } : { plugin, options: prop };
  });
  const hasDevices = ({ plugin }: GivenSection): boolean => PLUGINS.get(plugin)?.hasDevices ?? false;
  const listed = expectList(given.get('sections'))?.map(listedSection) ?? [];
  return [...own.filter(section => !hasDevices(section)), ...listed, ...own.filter(hasDevices)];
}

function listedSection(item: Field): GivenSection {
  const section = item.value;
  if (!(section instanceof TunedSection)) refuse(item, `is ${show(section)}, but must be a TunedSection`, 'use one of its factories');
  const plugin = required(item.embed(section._plugin), expectWord, 'name the plugin');
  return { plugin, options: item.embed(section._options), settings: item.embed(section._settings) };
}

function variableLine(item: Field): Line {
  expectMap(item, ['name', 'value', 'expression']);
  const name = required(item.get('name'), expectText, 'name the variable');
  if (!/^\w+$/.test(name) || name === 'include' || UNIT_OPTIONS.includes(name)) {
    refuse(item.get('name'), `is ${show(name)}, which TuneD reserves or refuses`, 'choose another, of letters, digits and "_"');
  }
  const value = expectVariableValue(item.get('value'));
  const expression = expectExpression(item.get('expression'));
  if ((value === undefined) === (expression === undefined)) refuse(item, 'needs either "value" or "expression"', 'give one of them');
  return { key: name, value: value ?? expression, at: item };
}

function unitText({ name, lines }: Unit): string {
  const written = lines.filter(({ value }) => value !== undefined);
  expectDistinct(written, ({ key }) => `the key ${show(key)} of [${name}]`, 'remove or rename one of the two');
  return [`[${name}]`, ...written.map(({ key, value }) => `${key}=${value}`), ''].join('\n');
}

function expectDistinct<Item extends { at: Field }>(items: readonly Item[], describe: (item: Item) => string, fix: string): void {
  const seen = new Set<string>();
  for (const item of items) {
    const description = describe(item);
    if (seen.has(description)) refuse(item.at, `gives ${description} a second time`, fix);
    seen.add(description);
  }
}
