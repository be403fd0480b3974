import { refuse } from '../../../document/error';
import { Field } from '../../../kube/field';
import { show } from '../../../kube/wording';

/** What the expressions of a values file can refer to. */
export interface TemplateScope {
  /** `.Values`, `.Release` and `.Chart`. */
  readonly data: Field;

  /** The text of each named template. */
  readonly named: Readonly<Record<string, string>>;
}

/** The values that the chart passes through Helm's `tpl`. In any other, braces are text. */
const TEMPLATED = new RegExp(`^(?:${[
  'config|alternateConfig|internalTelemetryViaOTLP|additionalLabels|annotations|podAnnotations|podLabels',
  'extraContainers|extraManifests|extraVolumeMounts|extraVolumes|initContainers',
  '(?:service|serviceAccount|clusterRole|ingress|httproute|networkPolicy)\\b.*\\.(?:annotations|host|hosts|hostnames)',
  '\\w+\\.extraLabels',
].join('|')})(?:$|[.[])`);

const LITERAL = /"(?:[^"\\]|\\["\\nt])*"|`[^`]*`/.source;
const ACTION = new RegExp(`\\{\\{(- )?((?:${LITERAL}|[^"\`{}])*)\\}\\}|\\{\\{`, 'g');
const WORD = new RegExp(`${LITERAL}|\\||[^\\s|]+`, 'g');

const FUNCTIONS = new Map<string, (...texts: string[]) => string>([
  ['default', (fallback, text) => text || fallback],
  ['lower', text => text.toLowerCase()],
  ['quote', text => JSON.stringify(text)],
  ['toString', text => text],
  ['upper', text => text.toUpperCase()],
]);

/** A copy of some values, with each template expression that the chart would evaluate replaced by its text. */
export function rendered(field: Field, scope: TemplateScope): unknown {
  const text = (given: string, at: Field): string => given.includes('{{') && TEMPLATED.test(at.location) ? render(given, at, scope) : given;
  if (field.isList) return field.items().map(item => rendered(item, scope));
  if (field.isMap) return Object.fromEntries(field.entries().map(([key, entry]) => [text(key, entry), rendered(entry, scope)]));
  return field.text === undefined ? field.value : text(field.text, field);
}

function render(template: string, at: Field, scope: TemplateScope): string {
  let result = '';
  let rest = 0;
  for (const { 0: whole, 1: trimsBefore, 2: body = '', index } of template.matchAll(ACTION)) {
    const trimsAfter = body.endsWith(' -');
    const value = evaluate((trimsAfter ? body.slice(0, -1) : body).trim(), scope)
      ?? refuse(at, `holds ${show(masked(whole))}, a template expression that only Helm can evaluate`,
        'write the text that it gives, which "helm get manifest" shows');
    const before = template.slice(rest, index);
    result += (trimsBefore ? before.trimEnd() : before) + value;
    const end = index + whole.length;
    rest = trimsAfter ? template.length - template.slice(end).trimStart().length : end;
  }
  return result + template.slice(rest);
}

/** Quoted text may be a credential, as in `{{ "user:password" | b64enc }}`. */
function masked(action: string): string {
  return action.replace(new RegExp(LITERAL, 'g'), '***');
}

/** A pipeline of Go's templates. Each stage is the last argument of the next. */
function evaluate(expression: string, scope: TemplateScope): string | undefined {
  if (/^\/\*.*\*\/$/s.test(expression)) return '';
  const stages: string[][] = [[]];
  for (const word of expression.match(WORD) ?? []) {
    if (word === '|') stages.push([]);
    else stages[stages.length - 1].push(word);
  }
  let piped: string[] = [];
  for (const [head = '', ...words] of stages) {
    const value = stage(head, words, piped, scope);
    if (value === undefined) return undefined;
    piped = [value];
  }
  return piped[0];
}

function stage(head: string, words: readonly string[], piped: readonly string[], scope: TemplateScope): string | undefined {
  const operands = [...words.map(word => operand(word, scope)), ...piped];
  if (head === 'include' || head === 'template') return Field.of(scope.named).get(operands[0] ?? '').text;
  const apply = FUNCTIONS.get(head);
  if (!apply) return operands.length === 0 ? operand(head, scope) : undefined;
  return apply.length === operands.length && operands.every(text => text !== undefined) ? apply(...operands) : undefined;
}

function operand(word: string, { data }: TemplateScope): string | undefined {
  if (/^`[^`]*`$/.test(word)) return word.slice(1, -1);
  if (/^"(?:[^"\\\p{Cc}]|\\["\\nt])*"$/u.test(word)) return JSON.parse(word) as string;
  if (/^\d+$/.test(word)) return word;
  if (!/^\$?(?:\.\w+)+$/.test(word)) return undefined;
  const field = data.get(...word.split('.').slice(1));
  // Only a global is sure to have no default in the chart.
  return field.scalar ?? (!field.exists && field.location.startsWith('Values.global.') ? '' : undefined);
}
