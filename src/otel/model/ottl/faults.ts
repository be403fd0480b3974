import { OTTL_CONSTANTS, OTTL_FUNCTIONS, OTTL_PATHS } from '../../../../imports/collector.generated';
import { parse } from '../../../../imports/ottl.generated';
import { Wording } from '../../../kube/violation';
import { listed, show, suggest } from '../../../kube/wording';
import { regexpFault } from '../facts/regexp';

/** Where a statement or a condition stands. */
export interface OttlPlace {
  readonly rule: 'Statement' | 'Condition';

  /** The contexts that it may run in. */
  readonly contexts: readonly string[];

  /** Whether the collector works out the context from the paths, which must then name theirs. */
  readonly isInferred: boolean;
}

/** For each argument, what stands between its quotes, if it is text and has no name. */
type Arguments = ReadonlyArray<string | undefined>;

/** What imports/ottl.peggy lists. */
type Name
  = | { readonly kind: 'call'; readonly name: string; readonly given: Arguments }
    | { readonly kind: 'path'; readonly steps: readonly string[] }
    | { readonly kind: 'symbol' | 'parameter'; readonly name: string };

/** The contexts that each can read besides itself and those that all can. */
const PARENTS = new Map(Object.entries({ spanevent: ['span'], datapoint: ['metric'], exemplar: ['datapoint', 'metric'] }));

/** Upstream handles these outside the lists that the facts are taken from. */
const MORE_PATHS = new Map(Object.entries({ spanevent: ['event_index'] }));

/** The parts of the paths that have some. */
const PARTS = new Map(Object.entries({ kind: ['string', 'deprecated_string'], status: ['code', 'message'] }));

/** The places of arguments that are one of some words, or else a regular expression. */
const TEXT_ARGUMENTS = new Map(Object.entries<Array<[number, string[]?]>>({
  ConvertCase: [[1, ['camel', 'lower', 'snake', 'upper']]],
  ExtractPatterns: [[1]],
  IsMatch: [[1]],
  delete_matching_keys: [[1]],
  keep_matching_keys: [[1]],
  merge_maps: [[2, ['insert', 'update', 'upsert']]],
  replace_all_patterns: [[1, ['key', 'value']], [2]],
  replace_pattern: [[1]],
}));

/** The fix for a syntax error, by the text from there on. */
const SLIPS: ReadonlyArray<[RegExp, string]> = [
  [/^$/, 'close each bracket and quote, and complete the last expression'],
  [/^['“”‘’]/, 'put text in straight double quotes'],
  [/^(&&|\|\||!(?!=)|AND\b|OR\b|NOT\b)/, 'write "and", "or" and "not"'],
  [/^\\/, 'double the backslash, as in "\\\\d+"'],
  [/^=~/, 'match with IsMatch(value, "pattern")'],
  [/^=/, 'compare with "==", and assign with set(path, value)'],
];

const FORMS = {
  Statement: 'write it like set(span.attributes["a"], "b") where span.name == "c"',
  Condition: 'write it like span.name == "a" and IsMatch(span.name, "b")',
};

/** What the collector refuses in a text of OTTL. The types of arguments are not checked. */
export function ottlFaults(text: string, place: OttlPlace): Wording[] {
  let names: Name[];
  try {
    names = parse(text, { startRule: place.rule }) as Name[];
  } catch (error) {
    // Without a place, the text is nested too deeply for this parser, which proves nothing.
    const offset = (error as { location?: { start: { offset: number } } }).location?.start.offset;
    return offset === undefined ? [] : [syntaxFault(text.slice(offset), place)];
  }
  const parameters = names.flatMap(each => each.kind === 'parameter' ? [each.name] : []);
  return names.flatMap(each => {
    if (each.kind === 'call') return callFault(each.name, each.given) ?? argumentFault(each.name, each.given) ?? [];
    if (each.kind === 'path') return parameters.includes(each.steps[0]) ? [] : pathFault(each.steps, place) ?? [];
    return each.kind === 'symbol' ? symbolFault(each.name) ?? [] : [];
  });
}

function syntaxFault(rest: string, { rule }: OttlPlace): Wording {
  const [, fix = FORMS[rule]] = SLIPS.find(([pattern]) => pattern.test(rest)) ?? [];
  return { message: `is no OTTL ${rule.toLowerCase()}: it ${rest ? `cannot be read from ${show(rest)} on` : 'ends too early'}`, fix };
}

function callFault(name: string, given: Arguments): Wording | undefined {
  if (!Object.hasOwn(OTTL_FUNCTIONS, name)) {
    return { message: `calls the unknown function ${show(name)}`, fix: suggest(name, Object.keys(OTTL_FUNCTIONS)) };
  }
  const { required, parameters: kinds } = OTTL_FUNCTIONS[name];
  const parameters = Object.keys(kinds);
  const misfit = parameters.find((parameter, index) => given[index] !== undefined && kinds[parameter] !== 'any');
  if (misfit) return { message: `gives ${name} text for ${misfit}`, fix: `give it a ${kinds[misfit]}` };
  // One without parameters takes no notice of arguments.
  if (parameters.length === 0 || (given.length >= required && given.length <= parameters.length)) return undefined;
  const optional = parameters.length > required ? `, and optionally ${listed(parameters.slice(required))}` : '';
  return {
    message: `calls ${name} with ${given.length} argument${given.length === 1 ? '' : 's'}`,
    fix: `give it ${listed(parameters.slice(0, required)) || 'none'}${optional}`,
  };
}

function argumentFault(name: string, given: Arguments): Wording | undefined {
  return (TEXT_ARGUMENTS.get(name) ?? []).map(([index, choices]) => textFault(name, given[index], choices)).find(fault => fault);
}

function textFault(name: string, text: string | undefined, choices: string[] | undefined): Wording | undefined {
  // A character given by its number may be any.
  if (text === undefined || /\\[xuU0-7]/.test(text.replaceAll('\\\\', ''))) return undefined;
  if (choices) return choices.includes(text) ? undefined : { message: `calls ${name} with ${show(text)}`, fix: suggest(text, choices) };
  const fault = regexpFault(text.replaceAll('\\\\', '\\'));
  return fault ? { message: `calls ${name} with a bad regular expression: ${fault}`, fix: 'correct it, in RE2\'s syntax' } : undefined;
}

function symbolFault(name: string): Wording | undefined {
  if (OTTL_CONSTANTS.includes(name) || Object.hasOwn(OTTL_FUNCTIONS, name)) return undefined;
  return { message: `names the unknown constant ${show(name)}`, fix: `put text in double quotes, or ${suggest(name, OTTL_CONSTANTS)}` };
}

function pathFault(steps: readonly string[], { contexts, isInferred }: OttlPlace): Wording | undefined {
  const [first, second] = steps;
  const readable = [...new Set([...contexts, ...contexts.flatMap(context => PARENTS.get(context) ?? []), 'resource', 'scope', 'otelcol'])];
  const named = first === 'instrumentation_scope' ? 'scope' : first;
  if (readable.includes(named)) return second === undefined ? undefined : fieldFault(named, steps.slice(1), steps);
  if (!isInferred && !(Object.hasOwn(OTTL_PATHS, named) && second !== undefined)) return fieldFault(contexts[0], steps, steps);
  const owners = readable.filter(context => fieldsOf(context).includes(first));
  return owners.length > 0
    ? { message: `has the path ${show(first)} without its context`, fix: `write ${listed(owners.map(each => `${each}.${first}`), 'or')}` }
    : { message: `has a path in ${show(first)}, which is no context here`, fix: suggest(first, readable) };
}

function fieldFault(context: string, [field, part]: readonly string[], path: readonly string[]): Wording | undefined {
  const message = `has the path ${show(path.join('.'))}, which the ${context} context lacks`;
  if (!fieldsOf(context).includes(field)) return { message, fix: suggest(field, fieldsOf(context)) };
  if (part && field === 'attributes') return { message, fix: 'put the key in brackets, as in attributes["http.route"]' };
  const parts = PARTS.get(field);
  return part && parts && !parts.includes(part) ? { message, fix: suggest(part, parts) } : undefined;
}

function fieldsOf(context: string): string[] {
  return [...OTTL_PATHS[context], ...MORE_PATHS.get(context) ?? [], 'cache'];
}
