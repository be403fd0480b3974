import { parse } from 'csv-parse/sync';
import { percent } from '../../../src/cli/output/numbers';
import { REPORT_FORMATS } from '../../../src/cli/report/formats';

const period = { from: Date.UTC(2026, 2) / 1000, to: Date.UTC(2026, 3) / 1000 };
const figures = (kwh: number) => ({ kwh, estimatedKwh: kwh / 4, idleKwh: kwh / 2, cost: kwh * 0.2, co2eKg: kwh * 0.35 });

const reportOn = (...names: string[]) => ({
  ...period,
  by: 'label:team',
  clusters: [],
  currency: 'EUR',
  total: figures(1250),
  coverage: 0.9,
  estimated: 0.25,
  partial: false,
  rows: names.map((name, index) => ({ name, ...figures(index === 0 ? 1200 : 50), timeline: [1] })),
  timeline: [{ ...period, kwh: 1250, coverage: 0.9 }],
  gaps: [],
  notes: ['A note.'],
});

test('the table has a total, the coverage and the notes', () => {
  expect(REPORT_FORMATS.table(reportOn('shop', '(no team)')).split('\n')).toEqual([
    'Energy by team, March 2026 (UTC)',
    '',
    'team           kWh  Share  Idle kWh  Cost (EUR)  kg CO2e  Estimated',
    'shop       1,200.0  96.0%     600.0      240.00    420.0      25.0%',
    '(no team)     50.0   4.0%      25.0       10.00     17.5      25.0%',
    'Total      1,250.0   100%     625.0      250.00    437.5      25.0%',
    '',
    'Coverage 90.0%. Estimated 25.0%, measured 75.0%.',
    'A note.',
    '',
  ]);
});

test('no cell of the CSV is a formula', () => {
  const csv = REPORT_FORMATS.csv(reportOn('=1+1', '+1', '-1', '@A1', 'a,"b"', 'a;=1', '\t=1'));
  const rows: any[] = parse(csv, { columns: true });
  expect(rows.map(({ name }) => name)).toEqual(['\'=1+1', '\'+1', '\'-1', '\'@A1', 'a,"b"', 'a;=1', '\\u0009=1']);
  expect(csv).toContain('"a;=1"');
  expect(rows[0]).toMatchObject({ kwh: '1200.000000', cost: '240.000000', currency: 'EUR', from: '2026-03-01T00:00:00Z' });
});

test('a name does not steer the terminal, and comes back whole from JSON', () => {
  const name = '\u001B[2J\u009B\u202E';
  for (const format of ['table', 'json', 'csv'] as const) expect(REPORT_FORMATS[format](reportOn(name))).toMatch(/^[ -~\n]*$/);
  expect(JSON.parse(REPORT_FORMATS.json(reportOn(name)))).toMatchObject({ to: '2026-04-01T00:00:00Z', rows: [{ name }] });
});

test('only all is 100%, and only none is 0%', () => {
  expect([0, 0.00001, 0.2, 0.99999, 1].map(percent)).toEqual(['0%', '<0.1%', '20.0%', '99.9%', '100%']);
});
