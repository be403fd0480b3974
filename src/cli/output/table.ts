import { printable } from '../terminal';

/** Aligned lines of text. The first columns hold names, and the others numbers. */
export function alignedLines(rows: ReadonlyArray<readonly string[]>, nameColumns = 1): string[] {
  const cells = rows.map(row => row.map(printable));
  const widths = cells[0].map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  const padded = (cell: string, column: number): string =>
    column < nameColumns ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return cells.map(row => row.map(padded).join('  ').trimEnd());
}
