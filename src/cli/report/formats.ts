import { stringify } from 'csv-stringify/sync';
import { columnsOf, periodName, subjectOf } from './columns';
import { htmlPage } from './html/page';
import { EnergyReport } from './report';
import { percent } from '../output/numbers';
import { alignedLines } from '../output/table';
import { printable } from '../terminal';
import { rfc3339 } from '../time';

export const REPORT_FORMATS = { table: asTable, json: asJson, csv: asCsv, html: htmlPage };

function asTable(report: EnergyReport): string {
  const columns = columnsOf(report);
  const lines = [
    `Energy by ${subjectOf(report)}, ${periodName(report)} (UTC)`,
    '',
    ...alignedLines([
      [subjectOf(report), ...columns.map(({ title }) => title)],
      ...[...report.rows, { ...report.total, name: 'Total' }].map(row => [row.name, ...columns.map(({ text }) => text(row))]),
    ]),
    '',
    `Coverage ${percent(report.coverage)}. Estimated ${percent(report.estimated)}, measured ${percent(1 - report.estimated)}.`,
    ...report.notes,
  ];
  return `${lines.map(printable).join('\n')}\n`;
}

function asJson(report: EnergyReport): string {
  const spelt = (key: string, value: unknown): unknown => key === 'from' || key === 'to' ? rfc3339(value as number) : value;
  const rows = report.rows.map(row => ({ ...row, timeline: undefined }));
  return `${JSON.stringify({ ...report, rows }, spelt, 2).split('\n').map(printable).join('\n')}\n`;
}

/** It has no total, which a sum or a pivot table would count twice. Each line has the period, so that months can be joined. */
function asCsv({ rows, from, to, currency = '', coverage }: EnergyReport): string {
  const records = rows.map(({ name, kwh, idleKwh, estimatedKwh, cost, co2eKg }) =>
    [printable(name), kwh, idleKwh, estimatedKwh, cost, printable(currency), co2eKg, rfc3339(from), rfc3339(to), coverage]);
  return stringify(records, {
    header: true,
    columns: ['name', 'kwh', 'idle_kwh', 'estimated_kwh', 'cost', 'currency', 'co2e_kg', 'from', 'to', 'coverage'],
    cast: { number: value => value.toFixed(6) },
    escape_formulas: true,
    // A spreadsheet may be set to split at semicolons, and would start a cell after one.
    quoted_match: /;/,
  });
}
