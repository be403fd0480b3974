import { basename } from 'node:path';
import { parse } from 'papaparse';
import { Cell, ModelRow, REQUIRED_COLUMNS, typeOfColumn } from './table';
import { InputError, refuse } from '../../document/error';
import { readText } from '../../document/text';
import { Field } from '../../kube/field';
import { listed, nearest, show } from '../../kube/wording';

/** The largest catalogue that Kepler publishes has 2,713. */
const MOST_MODELS = 20_000;

const NOT_MEASURED = /^(?:|-|nan|#?n\/?a|null|none|inf)$/i;

/** These become segments of a URL in `MODEL_CONFIG`. */
const PATH_SEGMENT = /^\w[\w.-]*$/;

interface Line {
  readonly cells: readonly string[];
  readonly number: number;
}

/** The rows of a kepler-model-db CSV, also after a spreadsheet has saved it. Models without an `mae` cannot be ranked, and are left out. */
export function readModelRows(file: string): ModelRow[] {
  const text = readText(file).split('\n');
  const start = findHeader(file, text);
  const { delimiter } = parse(text[start]).meta;
  const [header, ...lines] = splitCells(file, text, start, delimiter);
  const columns = columnsOf(file, header);
  const seen = new Map<string, { row: ModelRow; line: number }>();

  for (const line of lines.filter(({ cells }) => !repeatsHeader(cells))) {
    const row = rowOf(file, line, columns, delimiter);
    const identity = [row.get('feature_group'), row.get('model_name')].join('/');
    const earlier = seen.get(identity);
    if (earlier && JSON.stringify([...earlier.row]) !== JSON.stringify([...row])) {
      throw new InputError({ file, line: line.number }, `lists ${identity} with other figures than line ${earlier.line}`, 'keep one');
    }
    seen.set(identity, earlier ?? { row, line: line.number });
  }
  const rows = [...seen.values()].map(({ row }) => row).filter(row => row.has('mae'));
  if (rows.length === 0) throw new InputError({ file }, 'lists no model with an mae', 'add a row for each model below the header');
  return rows;
}

/** Upstream puts the source in the file's name. In a renamed file, the columns of errors tell it. */
export function energySourceOf(file: string, rows: readonly ModelRow[]): string {
  const [, named] = /^(acpi|rapl-sysfs|intel_rapl|rapl)_AbsPower/.exec(basename(file)) ?? [];
  if (named) return named;
  if (rows.some(row => row.has('package_mae'))) return 'rapl-sysfs';
  if (rows.some(row => row.has('platform_mae'))) return 'acpi';
  throw new InputError({ file }, 'does not tell whether its models estimate RAPL or ACPI power',
    'start its name with "rapl-sysfs_AbsPower" or "acpi_AbsPower"');
}

function columnName(cell: string): string {
  return cell.trim().replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase().replace(/[\s-]+/g, '_');
}

function repeatsHeader(cells: readonly string[]): boolean {
  return cells.some(cell => /^model.?name$/i.test(cell));
}

/** Titles and notes may stand above the header. It is the first line that names two of the columns. */
function findHeader(file: string, text: readonly string[]): number {
  const start = text.findIndex(line => line.split(/[^\w -]+/).filter(cell => REQUIRED_COLUMNS.includes(columnName(cell))).length >= 2);
  if (start >= 0) return start;
  throw new InputError({ file }, `has no header with the columns ${listed(REQUIRED_COLUMNS)}`, 'save the catalogue as CSV, with that row');
}

function splitCells(file: string, text: readonly string[], start: number, delimiter: string): Line[] {
  const lines: Line[] = [];
  let number = start + 1;
  parse<string[]>(text.slice(start).join('\n'), {
    delimiter,
    newline: '\n',
    step({ data, errors: [error] }) {
      if (error) throw new InputError({ file, line: number }, `is not valid CSV (${error.message})`, 'close or double each quote');
      const cells = data.map(cell => cell.trim());
      const isNote = cells[0].startsWith('#') && lines.length > 0;
      if (!isNote && cells.some(cell => cell !== '')) lines.push({ cells, number });
      number += data.join('').split('\n').length;
      if (lines.length <= MOST_MODELS + 1) return;
      throw new InputError({ file }, `lists more models than the limit of ${MOST_MODELS}`, 'keep the node types that you use');
    },
  });
  return lines;
}

/** The column of each cell. The row numbers that pandas writes have none. */
function columnsOf(file: string, header: Line): Array<string | undefined> {
  const place = { file, line: header.number };
  const columns = header.cells.map(columnName).map(name => /^(?:$|unnamed:)/.test(name) ? undefined : name);
  const named = new Set<string>();
  for (const name of columns.filter(column => column !== undefined)) {
    if (named.has(name)) throw new InputError(place, `has the column ${show(name)} twice`, 'remove or rename one');
    named.add(name);
  }
  const missing = REQUIRED_COLUMNS.find(column => !named.has(column));
  if (missing === undefined) return columns;
  const misspelt = nearest(missing, [...named].filter(name => ![...REQUIRED_COLUMNS, 'mape', 'model_file', 'model_class'].includes(name)));
  throw new InputError(place, `has no column ${show(missing)}`, misspelt ? `rename ${show(misspelt)} to it` : 'add it');
}

function rowOf(file: string, line: Line, columns: ReadonlyArray<string | undefined>, delimiter: string): ModelRow {
  const place = { file, line: line.number };
  if (line.cells.slice(columns.length).some(cell => cell !== '')) {
    throw new InputError(place, `has ${line.cells.length} cells, but the header has ${columns.length}`,
      `put each cell that holds ${show(delimiter)} in quotes`);
  }
  const texts = Object.fromEntries(line.cells.map((cell, index): [string, string] => [columns[index] ?? '', cell]));
  const fields = Field.of(texts, { file, lineOf: () => line.number });
  const row = new Map<string, Cell>();
  for (const [column, field] of fields.entries().filter(([name]) => name !== '')) {
    const cell = cellOf(column, field, delimiter);
    if (cell !== undefined) row.set(column, cell);
  }
  const missing = REQUIRED_COLUMNS.find(column => column !== 'mae' && !row.has(column));
  if (missing) refuse(fields.get(missing), 'is empty', 'fill it in, or remove the row');
  return row;
}

function cellOf(column: string, field: Field, delimiter: string): Cell | undefined {
  const text = field.text ?? '';
  if (text === '') return undefined;
  if (typeOfColumn(column) === 'number') return numberOf(column, field, delimiter);
  // A Python list, as in ['a', 'b'].
  if (typeOfColumn(column) === 'list') return text.split(/[\s,;'"‘’“”[\]]+/).filter(item => item !== '');
  if ((column === 'model_name' || column === 'feature_group') && !PATH_SEGMENT.test(text)) {
    refuse(field, `is ${show(text)}, which cannot be part of a model's URL`, 'use letters, digits, "_", "-" and "."');
  }
  if (column === 'output_type' && text !== 'AbsPower') {
    refuse(field, `is ${show(text)}, but only AbsPower models estimate a node's power`, 'use the pipeline\'s AbsPower catalogue');
  }
  return text;
}

function numberOf(column: string, field: Field, delimiter: string): number | undefined {
  const text = (field.text ?? '').replace('−', '-');
  if (NOT_MEASURED.test(text)) return undefined;
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text) && delimiter !== ';') {
    refuse(field, `is ${show(text)}, whose comma may mark thousands or decimals`, 'write it with a decimal point and no separator');
  }
  const number = /^[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text.replace(',', '.')) : NaN;
  if (!Number.isFinite(number)) refuse(field, `is ${show(text)}, but must be a number`, 'write it like 35.53');
  if (column === 'node_type' && !Number.isInteger(number)) refuse(field, `is ${number}, but must be whole`, 'write the node type\'s index');
  // The trainers write -1 for an error that they could not compute, which must not pass for the lowest.
  return number < 0 && column !== 'node_type' && !column.endsWith('corr') ? undefined : number;
}
