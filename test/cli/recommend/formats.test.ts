import { parse } from 'csv-parse/sync';
import { ADVICE_FORMATS } from '../../../src/cli/recommend/formats';
import { totalOf } from '../../../src/cli/recommend/total';
import { recommend } from '../../../src/rightsizing/model/recommend';
import { run } from '../support';

const [MI, GI] = [2 ** 20, 2 ** 30];

function rowsOf(name: string, replicas: number, cores: number, bytes: number, guaranteed = false) {
  const size = (request: number) => ({ request, limit: guaranteed ? request : undefined });
  const usage = { used: { cpu: 0.2, memory: 800 * MI }, days: 14, oomKilled: false, throttled: 0 };
  const containers = [{ name: 'app', size: { cpu: size(cores), memory: size(bytes) }, usage }];
  const workload = { namespace: 'shop', kind: 'Deployment', name } as const;
  return recommend({ workload, replicas, containers, autoscalers: {}, limitRange: {} }, { lowerMemoryLimits: false });
}

const adviceOf = (recommendations: ReturnType<typeof rowsOf>) =>
  ({ from: 1772409600, to: 1773619200, recommendations, total: totalOf(recommendations), partial: false, notes: ['A note.'] });

const ADVICE = adviceOf([...rowsOf('cart', 1, 0.1, 512 * MI), ...rowsOf('db', 1, 2, 4 * GI, true), ...rowsOf('web', 3, 1, 2 * GI)]);

test('the table gives each change, its reasons, and the totals over all pods', () => {
  expect(ADVICE_FORMATS.table(ADVICE).split('\n')).toEqual([
    'Requests from use, 2026-03-02 to 2026-03-16 (UTC)',
    '',
    'Workload              Container  Pods  CPU          Memory         Why',
    'shop/Deployment/cart  app        1     100m → 230m  512Mi → 952Mi  CPU 95th percentile 200m; memory peak 800Mi',
    expect.stringMatching(/^shop\/Deployment\/db +app +1 +2 +4Gi +CPU .*held: .*\(230m if Burstable\); memory .*\(952Mi if Burstable\)$/),
    'shop/Deployment/web   app        3     1 → 230m     2Gi → 952Mi    CPU 95th percentile 200m; memory peak 800Mi',
    '',
    'CPU: 5.1 cores → 2.92 cores, which frees 2.18 cores (42.7%), counting raises of 0.13 cores.',
    'Memory: 10.5 GiB → 7.72 GiB, which frees 2.78 GiB (26.5%), counting raises of 0.43 GiB.',
    'As Burstable ones, Guaranteed pods would free 1.77 cores and 3.07 GiB more.',
    'Containers held back: 1 of 3.',
    'A note.',
    '',
  ]);
});

test('JSON and CSV give plain numbers', () => {
  const json = JSON.parse(ADVICE_FORMATS.json(ADVICE));
  expect(json).toMatchObject({ to: '2026-03-16T00:00:00Z', total: { cpuCores: { freed: 2.18, freedPercent: expect.closeTo(42.7, 0) } } });
  expect(json.recommendations[2]).toMatchObject({ name: 'web', container: 'app', recommended: { cpuCores: 0.23, memoryBytes: 952 * MI } });
  expect(parse(ADVICE_FORMATS.csv(ADVICE), { columns: true })[1]).toMatchObject({
    name: 'db', current_cpu_cores: '2', recommended_memory_limit_bytes: `${4 * GI}`, if_burstable_cpu_cores: '0.23', held_back: 'true',
  });
});

test('Markdown fits a pull request, with the largest change first', () => {
  const many = Array.from({ length: 2000 }, (_, index) => rowsOf(`app-${index}`, index, 1, 2 * GI)).flat();
  const markdown = ADVICE_FORMATS.markdown(adviceOf(many));
  const shown = markdown.match(/app-\d+/g)!;
  expect(markdown.length).toBeLessThan(60_000);
  expect(shown[0]).toBe('app-1999');
  expect(markdown).toContain(`lists: ${2000 - shown.length}.`);
});

test('a name stays text', () => {
  const advice = adviceOf(rowsOf('=a|b\n<i>@all\u001B', 1, 1, GI));
  expect(ADVICE_FORMATS.markdown(advice)).toContain(String.raw`=a\|b\\u000a\<i\>@&#8203;all\\u001b | app |`);
  expect(ADVICE_FORMATS.csv(advice)).toContain(String.raw`,'=a|b\u000a`);
  expect(ADVICE_FORMATS.table(advice)).toContain(String.raw`=a|b\u000a<i>@all\u001b`);
});

test.each([
  [['--days', '2'], 'Write a whole number from 3 to 90'],
  [['--days', '14d'], 'Write a whole number from 3 to 90'],
  [['--at', 'yesterday'], '--at is "yesterday", which is not a time'],
  [['--at', '2999-01-01'], 'which is yet to come'],
  [['-n', 'shop,'], 'Write names like shop,billing'],
])('%j is refused before any query', async (flags, message) => {
  const result = await run('recommend', '--prometheus', 'unused', ...flags);
  expect(result).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
});
