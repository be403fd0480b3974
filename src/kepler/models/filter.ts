import { Cell, ModelTable, typeOfColumn } from './table';
import { refuse } from '../../document/error';
import { expectMap, expectNumber, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { listed, nearest, show } from '../../kube/wording';
import { expectEach } from '../expect';
import { IgnoredSetting } from '../setting-rules';

/** Inclusive bounds on a figure. */
export interface ModelFilterBounds {
  /**
   * The lowest value that passes.
   *
   * @default - no lower bound
   */
  readonly min?: number;

  /**
   * The highest value that passes.
   *
   * @default - no upper bound
   */
  readonly max?: number;
}

/** A condition on one column of a `ModelCatalog`. */
export class ModelFilter {
  /** The model's figure, such as `mae`, is within the bounds. */
  public static between(column: string, bounds: ModelFilterBounds): ModelFilter {
    return new ModelFilter({ test: 'between', column, ...bounds });
  }

  /** Every item of the model's value, such as `features` or `trainer`, is one of these. */
  public static among(column: string, values: string[]): ModelFilter {
    return new ModelFilter({ test: 'among', column, values });
  }

  /** No item of the model's value is one of these. */
  public static excluding(column: string, values: string[]): ModelFilter {
    return new ModelFilter({ test: 'excluding', column, values });
  }

  /** The model's value, such as `model_name`, is this one. */
  public static equalTo(column: string, value: string): ModelFilter {
    return new ModelFilter({ test: 'equalTo', column, value });
  }

  /** @internal */
  public readonly _fields: object;

  private constructor(fields: object) {
    this._fields = fields;
  }
}

/** A filter, checked against a catalogue. */
export interface Condition {
  readonly column: string;

  /** Follows a model's value: `is above 50`. Undefined when the value passes. */
  readonly miss: (value: Cell) => Miss | undefined;
}

export interface Miss {
  readonly reason: string;

  /** How far off it is, from 0 to 1. */
  readonly distance: number;
}

/** Undefined for a filter of a file that names a column and no value. */
export function conditionOf(filter: Field, table: ModelTable, ignored: IgnoredSetting[]): Condition | undefined {
  expectMap(filter, ['test', 'column', 'min', 'max', 'values', 'value']);
  const column = expectColumn(filter.get('column'), table);
  const test = filter.get('test').text;
  if (test === 'any') return undefined;
  if (test === 'between') return between(filter, column, table);

  const read = typeOfColumn(column) === 'number' ? expectNumber : expectText;
  if (test === 'equalTo') {
    if (typeOfColumn(column) === 'list') refuse(filter.get('column'), `is ${show(column)}, which holds lists`, 'use a list filter');
    const wanted = required<string | number>(filter.get('value'), read, 'give the value to compare with');
    const likely = nearest(String(wanted), valuesIn(table, column));
    const reason = `is not ${show(wanted)}`;
    return { column, miss: value => value === wanted ? undefined : { reason, distance: value === likely ? 0.5 : 1 } };
  }

  const values = new Set(expectEach<string | number>(filter.get('values'), read));
  const excludes = test === 'excluding';
  ignored.push(...misspelt(filter.get('values'), valuesIn(table, column)));
  return {
    column,
    miss(value) {
      const offending = [value].flat().filter(item => values.has(item) === excludes);
      if (offending.length === 0) return undefined;
      const which = typeOfColumn(column) === 'list' ? `has ${listed(offending.map(String))}, which ` : '';
      return { reason: `${which}is ${excludes ? 'excluded' : 'not listed'}`, distance: offending.length / [value].flat().length };
    },
  };
}

function expectColumn(field: Field, { columns }: ModelTable): string {
  const column = required(field, expectText, 'name a column of the catalogue');
  if (columns.includes(column)) return column;
  const likely = nearest(column, columns);
  return refuse(field, `is ${show(column)}, which the model catalogue lacks; its columns are ${listed(columns)}`,
    likely === undefined ? 'use one of them' : `did you mean ${show(likely)}?`);
}

function between(filter: Field, column: string, { columns }: ModelTable): Condition {
  if (typeOfColumn(column) !== 'number') {
    const figures = columns.filter(each => typeOfColumn(each) === 'number');
    refuse(filter.get('column'), `is ${show(column)}, which does not hold numbers`, `use ${listed(figures, 'or')}`);
  }
  const min = expectNumber(filter.get('min')) ?? -Infinity;
  const max = expectNumber(filter.get('max')) ?? Infinity;
  if (min > max) refuse(filter.get('min'), `is ${min}, above the maximum (${max})`, 'swap the two');
  return {
    column,
    miss(value) {
      const figure = value as number;
      const gap = Math.max(min - figure, figure - max);
      return gap > 0 ? { reason: figure < min ? `is below ${min}` : `is above ${max}`, distance: gap / (gap + 1) } : undefined;
    },
  };
}

function valuesIn({ entries }: ModelTable, column: string): Set<string> {
  return new Set(entries.flatMap(({ row }) => row.get(column) ?? []).filter(value => typeof value === 'string'));
}

/** A misspelt value matches nothing, and so would quietly change the choice. */
function misspelt(values: Field, known: ReadonlySet<string>): IgnoredSetting[] {
  return values.items().flatMap(setting => {
    const value = setting.scalar ?? '';
    const likely = known.has(value) ? undefined : nearest(value, known);
    if (likely === undefined) return [];
    return [{ setting, reason: `no model of the catalogue has ${show(value)}`, fix: `remove it, or write ${show(likely)}` }];
  });
}
