import { columnsOf, periodName, subjectOf } from './columns';
import { htmlPage } from './html/page';
import { EnergyReport } from './report';
import { csvText, jsonText } from '../output/data';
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
  return jsonText({ ...report, rows: report.rows.map(row => ({ ...row, timeline: undefined })) });
}

/** It has no total, which a sum or a pivot table would count twice. Each line has the period, so that months can be joined. */
function asCsv({ rows, from, to, currency = '', coverage }: EnergyReport): string {
  const records = rows.map(({ name, kwh, idleKwh, estimatedKwh, cost, co2eKg }) =>
    [name, kwh, idleKwh, estimatedKwh, cost, currency, co2eKg, rfc3339(from), rfc3339(to), coverage]);
  const columns = ['name', 'kwh', 'idle_kwh', 'estimated_kwh', 'cost', 'currency', 'co2e_kg', 'from', 'to', 'coverage'];
  return csvText(columns, records, { number: value => value.toFixed(6) });
}
