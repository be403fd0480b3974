import { Advice } from './advice';
import { Balance } from './total';
import { MIB } from '../../kube/quantity';
import { ContainerSize, quantityOf, Recommendation, Resource } from '../../rightsizing/model/recommendation';
import { csvText, jsonText } from '../output/data';
import { amount, percent } from '../output/numbers';
import { alignedLines } from '../output/table';
import { printable } from '../terminal';
import { shortTime } from '../time';

export const ADVICE_FORMATS = { table: asTable, json: jsonText, csv: asCsv, markdown: asMarkdown };

const KEYS = { cpu: ['cpuCores', 'cpuLimitCores'], memory: ['memoryBytes', 'memoryLimitBytes'] } as const;
const HEADINGS = ['Workload', 'Container', 'Pods', 'CPU', 'Memory', 'Why'];

/** GitHub refuses a pull request whose text has more than 65,536 characters. */
const LONGEST_MARKDOWN_ROWS = 55_000;

function asTable(advice: Advice): string {
  const table = alignedLines([HEADINGS, ...advice.recommendations.map(cellsOf)], HEADINGS.length);
  return `${[titleOf(advice), '', ...table, '', ...summaryOf(advice), ...advice.notes].map(printable).join('\n')}\n`;
}

/** The largest changes come first, since a long table is cut. */
function asMarkdown(advice: Advice): string {
  const { recommendations, total } = advice;
  const weightOf = ({ current, recommended, replicas }: Recommendation): number => (['cpuCores', 'memoryBytes'] as const)
    .reduce((sum, key) => sum + (replicas || 1) * Math.abs((recommended[key] ?? 0) - (current[key] ?? 0)) / (total[key].current || 1), 0);
  const line = (cells: readonly string[]): string => `| ${cells.map(markdownText).join(' | ')} |`;
  let length = 0;
  const rows = [...recommendations].sort((left, right) => weightOf(right) - weightOf(left))
    .map(each => line(cellsOf(each)))
    .filter(row => (length += row.length + 1) <= LONGEST_MARKDOWN_ROWS);
  const cut = recommendations.length - rows.length;
  return [
    `## ${titleOf(advice)}`,
    '',
    ...[...summaryOf(advice), ...advice.notes].map(text => `- ${markdownText(text)}`),
    '',
    line(HEADINGS),
    '|---|---|--:|---|---|---|',
    ...rows,
    ...cut > 0 ? ['', `Containers with smaller changes, which \`--format csv\` lists: ${cut}.`] : [],
    '',
  ].join('\n');
}

function asCsv({ recommendations }: Advice): string {
  const amounts = (size: ContainerSize = {}): unknown[] => [size.cpuCores, size.memoryBytes, size.cpuLimitCores, size.memoryLimitBytes];
  const records = recommendations.map(each => [
    each.cluster, each.namespace, each.kind, each.name, each.container, each.replicas,
    ...[each.current, each.recommended, each.ifBurstable].flatMap(amounts),
    String(each.heldBack),
    whyOf(each),
  ]);
  const sizes = ['current', 'recommended', 'if_burstable']
    .flatMap(size => ['cpu_cores', 'memory_bytes', 'cpu_limit_cores', 'memory_limit_bytes'].map(column => `${size}_${column}`));
  return csvText(['cluster', 'namespace', 'kind', 'name', 'container', 'replicas', ...sizes, 'held_back', 'why'], records);
}

function titleOf({ from, to }: Advice): string {
  return `Requests from use, ${shortTime(from)} to ${shortTime(to)} (UTC)`;
}

function cellsOf(recommendation: Recommendation): string[] {
  const { cluster, namespace, kind, name, container, replicas } = recommendation;
  const workload = `${cluster === undefined ? '' : `${cluster}: `}${namespace}/${kind}/${name}`;
  return [workload, container, `${replicas}`, changeOf(recommendation, 'cpu'), changeOf(recommendation, 'memory'), whyOf(recommendation)];
}

/** `500m → 120m`, and the limit if that changes too. */
function changeOf({ current, recommended }: Recommendation, resource: Resource): string {
  const [request, limit] = KEYS[resource];
  const change = (key: keyof ContainerSize): string => [...new Set([current[key], recommended[key]])]
    .map(value => value === undefined ? 'none' : quantityOf(resource, value)).join(' → ');
  return current[limit] === recommended[limit] ? change(request) : `${change(request)}, limit ${change(limit)}`;
}

function whyOf({ reasons, ifBurstable }: Recommendation): string {
  const [cpu, memory] = (['cpu', 'memory'] as const).map(resource => reasons.filter(reason => reason.resource === resource)
    .map(({ code, message }) => {
      const alternative = code === 'guaranteed' || code === 'best-effort' ? ifBurstable?.[KEYS[resource][0]] : undefined;
      if (alternative !== undefined) return `held: ${message} (${quantityOf(resource, alternative)} if Burstable)`;
      return code === 'usage' ? message : `held: ${message}`;
    })
    .join(', '));
  return cpu === memory ? cpu : `CPU ${cpu}; memory ${memory}`;
}

function summaryOf({ total: { cpuCores, memoryBytes }, recommendations }: Advice): string[] {
  const cores = (value: number): string => `${amount(value)} cores`;
  const gibibytes = (value: number): string => `${amount(value / MIB / 1024)} GiB`;
  const balance = (name: string, { current, recommended, freed, raised }: Balance, text: (value: number) => string): string => {
    const net = `${freed < 0 ? 'takes' : 'frees'} ${text(Math.abs(freed))}${current > 0 ? ` (${percent(Math.abs(freed) / current)})` : ''}`;
    return `${name}: ${text(current)} → ${text(recommended)}, which ${net}${raised > 0 ? `, counting raises of ${text(raised)}` : ''}.`;
  };
  const held = recommendations.filter(({ heldBack }) => heldBack).length;
  const more = `${cores(cpuCores.freedIfBurstable)} and ${gibibytes(memoryBytes.freedIfBurstable)}`;
  return [
    balance('CPU', cpuCores, cores),
    balance('Memory', memoryBytes, gibibytes),
    ...cpuCores.freedIfBurstable + memoryBytes.freedIfBurstable > 0 ? [`As Burstable ones, Guaranteed pods would free ${more} more.`] : [],
    ...held > 0 ? [`Containers held back: ${held} of ${recommendations.length}.`] : [],
  ];
}

/** Labels can hold any text, and none of it may become markup, a link or a mention. */
function markdownText(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>|&~$!]|:(?=\/\/)|(?<=www)\./g, '\\$&').replace(/[@#]/g, '$&&#8203;');
}
