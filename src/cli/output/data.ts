import { Options, stringify } from 'csv-stringify/sync';
import { printable } from '../terminal';
import { rfc3339 } from '../time';

/** Indented JSON, in which the ends of each period are RFC 3339 times. */
export function jsonText(data: object): string {
  const spelt = (key: string, value: unknown): unknown => key === 'from' || key === 'to' ? rfc3339(value as number) : value;
  return `${JSON.stringify(data, spelt, 2).split('\n').map(printable).join('\n')}\n`;
}

/** CSV with a header, whose text stays text in a terminal and in a spreadsheet. */
export function csvText(columns: string[], records: unknown[][], cast: Options['cast'] = {}): string {
  return stringify(records, {
    header: true,
    columns,
    cast: { string: printable, ...cast },
    escape_formulas: true,
    // A spreadsheet may be set to split at semicolons, and would start a cell after one.
    quoted_match: /;/,
  });
}
