import { atSetting, entriesOf, mainSectionsIn, owners, pluginSettingsIn, Scope, scopesIn, unitsIn } from './view';
import { Rule, Severity } from '../../checks/engine/rule';
import { Violation } from '../../kube/violation';
import { nearest, show, suggest } from '../../kube/wording';
import { Chain, Setting } from '../model/catalog';
import { includeEntry } from '../model/definition';
import { expansionsIn, FUNCTIONS, INNER, isVariableName, variablesIn } from '../model/expansions';
import { isEnabled, MAIN, settingsOf, switchOf, typeOf, VARIABLES } from '../model/plugins';

/** The variables of a chain in the order of their expansion. Those of stock profiles have no setting. */
type Variables = Map<string, Setting | undefined>;

export const variableName: Rule = {
  id: 'tuned-variable-name',
  severity: Severity.ERROR,
  why: 'TuneD rejects a variable whose name has anything but letters, digits and "_", so its uses stay unexpanded.',
  *check(manifests) {
    for (const setting of pluginSettingsIn(manifests, VARIABLES).filter(({ entry }) => !isVariableName(entry.key))) {
      yield atSetting(setting, 'is not a valid name for a variable', `rename it to ${setting.entry.key.replace(/\W/g, '_')}`);
    }
  },
};

export const invalidExpansion: Rule = {
  id: 'tuned-expansion',
  severity: Severity.ERROR,
  why: 'What TuneD cannot expand stays in the value as text, and a bad call or a stray brace turns the nodes Degraded.',
  *check(manifests) {
    const units = [...mainSectionsIn(manifests), ...unitsIn(manifests)].filter(({ section }) => isEnabled(section));
    for (const setting of units.flatMap(entriesOf)) {
      const { section, entry } = setting;
      if (!/[$}]/.test(entry.value) || (section.name === MAIN && entry.key !== 'include')) continue;
      const { bodies, unpaired } = expansionsIn(entry.value);
      if (unpaired === '${') yield atSetting(setting, `is ${show(entry.value)}, in which a "\${" is never closed`, 'add the "}"');
      // Most of the scheduler's patterns, which may hold braces, are never expanded.
      if (unpaired === '}' && typeOf(section) !== 'scheduler') {
        const message = `is ${show(entry.value)}, whose "}" TuneD takes for the end of a "\${"`;
        yield { ...atSetting(setting, message, 'add the "${", or write the value without braces'), unproven: true };
      }
      for (const fault of bodies.map(faultOf)) if (fault) yield atSetting(setting, ...fault);
    }
  },
};

function faultOf(body: string): [string, string] | undefined {
  if (isVariableName(body) || body === 'i:PROFILE_DIR') return undefined;
  const [kind, name = '', ...args] = body.split(/(?<!\\):/);
  const has = `has ${show(`\${${body}}`)}`;
  if (kind.includes(INNER) || name.includes(INNER)) return undefined;
  if (FUNCTIONS.has(kind)) return [`${has}, a call without "f:"`, `write \${f:${body}}`];
  if (kind === 'i') return [`${has}, which TuneD does not define`, 'did you mean ${i:PROFILE_DIR}?'];
  if (kind !== 'f') return [`${has}, which is neither a variable nor a call`, 'write ${some_name} or ${f:function:argument}'];

  const arity = FUNCTIONS.get(name);
  if (!arity) return [`calls the unknown function ${show(name)}`, suggest(name, FUNCTIONS.keys())];
  const [least, most] = arity;
  const calls = `calls ${name} with ${args.length} arguments`;
  if (args.length > most) return [`${calls}, but it takes at most ${most}`, 'write a literal ":" as "\\:"'];
  // An inner expansion may bring more arguments.
  if (args.length >= least || body.includes(INNER)) return undefined;
  return [`${calls}, but it needs ${least}`, 'add the others, each after a ":"'];
}

export const undefinedVariable: Rule = {
  id: 'tuned-undefined-variable',
  severity: Severity.ERROR,
  why: 'TuneD leaves a variable that is not defined by then as it is, so the node gets the text "${name}".',
  *check(manifests) {
    for (const scope of scopesIn(manifests)) {
      for (const definition of scope.definitions) {
        for (const name of variablesIn(includeEntry(definition.ini)?.value ?? '')) {
          yield definition.includeProblem(`uses \${${name}}, but includes are loaded before any variable`, 'write the name out');
        }
      }
      for (const { at, chain } of scope.recommendations) {
        for (const violation of undefinedIn(chain)) yield { ...violation, related: owners(at) };
      }
      // A profile elsewhere may include these, and define what they use.
      for (const chain of unrecommendedChains(scope)) {
        for (const violation of undefinedIn(chain)) yield { ...violation, unproven: true };
      }
    }
  },
};

function unrecommendedChains({ definitions, recommendations, catalog }: Scope): Chain[] {
  const used = new Set([
    ...recommendations.flatMap(({ chain }) => chain.layers.map(({ name }) => name)),
    ...definitions.flatMap(({ includes }) => includes.map(({ name }) => name)),
  ]);
  return definitions.filter(({ name }) => !used.has(name)).map(({ name }) => catalog.load(name));
}

function* undefinedIn(chain: Chain): Generator<Violation> {
  const definitions = chain.layers.flatMap(({ definition }) => definition ?? []);
  if (!chain.complete || !definitions.some(({ data }) => data.text?.includes('$'))) return;
  const variables = variablesOf(chain);
  if (variables.has('include')) return;

  // Stock profiles start with a file of variables, so theirs may be defined before their turn.
  const defined = new Set(chain.layers.flatMap(({ stock }) => stock?.variables ?? []));
  for (const [name, setting] of variables) {
    if (setting) yield* undefinedInValue(setting, defined, variables);
    defined.add(name);
  }
  for (const definition of definitions) {
    for (const section of definition.units.filter(unit => typeOf(unit) !== VARIABLES && isEnabled(unit))) {
      for (const setting of entriesOf({ definition, section })) yield* undefinedInValue(setting, defined, variables);
    }
  }
}

function* undefinedInValue(setting: Setting, defined: ReadonlySet<string>, variables: Variables): Generator<Violation> {
  const { value } = setting.entry;
  for (const name of variablesIn(value).filter(used => !defined.has(used))) {
    const meant = nearest(name, variables.keys());
    yield variables.has(name)
      ? atSetting(setting, `uses \${${name}} before it is defined`,
          `define ${name} above it; if this overrides an inherited variable, which keeps its place, add prepend=true`)
      : atSetting(setting, `uses \${${name}}, which no loaded profile defines`,
          meant ? `did you mean \${${meant}}?` : `define ${name} under [variables], or write \\\${${name}} to keep the text`);
  }
  for (const [, name] of [...value.matchAll(/\$\(?(\w+)/g)].filter(([, used]) => variables.has(used))) {
    yield { ...atSetting(setting, `has $${name}, which TuneD does not expand without braces`, `write \${${name}}`), unproven: true };
  }
}

function variablesOf({ layers }: Chain): Variables {
  let variables: Variables = new Map();
  for (const { stock, definition } of layers) {
    for (const name of stock?.variables ?? []) variables.set(name, undefined);
    if (!definition) continue;
    for (const section of definition.units.filter(unit => typeOf(unit) === VARIABLES)) {
      const own: Variables = new Map(settingsOf(section).map(entry => [entry.key, { definition, section, entry }]));
      if (switchOf(section, 'replace')) variables.clear();
      const first = switchOf(section, 'prepend') ? [...own].filter(([name]) => !variables.has(name)) : [];
      variables = new Map([...first, ...variables, ...own]);
    }
  }
  return variables;
}
