import { IgnoredSetting } from './ignored';
import { Cell, ModelTable, typeOfColumn } from './table';
import { refuse } from '../../document/error';
import { Field } from '../../kube/field';
import { listed, nearest, show } from '../../kube/wording';

/** What a `ModelFilter` asks. */
export interface ModelFilterSpec {
  readonly test: 'between' | 'among' | 'excluding' | 'equalTo';
  readonly column: string;
  readonly min?: number;
  readonly max?: number;
  readonly values: string[];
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

export function conditionOf(filter: ModelFilterSpec, at: Field, table: ModelTable, ignored: IgnoredSetting[]): Condition {
  const { test, column, values } = filter;
  const type = typeOfColumn(column);
  if (!table.columns.includes(column)) {
    const likely = nearest(column, table.columns);
    refuse(at.get('column'), `is ${show(column)}, which the model catalogue lacks; its columns are ${listed(table.columns)}`,
      likely === undefined ? 'use one of them' : `did you mean ${show(likely)}?`);
  }
  if (test === 'between') return between(filter, at, table);
  if (test === 'equalTo' && type === 'list') refuse(at.get('column'), `is ${show(column)}, which holds lists`, 'use a list filter');
  const word = type === 'number' ? values.find(value => Number.isNaN(Number(value))) : undefined;
  if (word !== undefined) refuse(at, `compares ${column} with ${show(word)}, which is not a number`, 'write it in digits');

  // A misspelt value matches nothing, and so would quietly change the choice.
  const known = new Set(table.entries.flatMap(({ row }) => row.get(column) ?? []).filter(value => typeof value === 'string'));
  const meant = values.map(value => known.has(value) ? undefined : nearest(value, known));
  for (const [index, likely] of test === 'equalTo' ? [] : meant.entries()) {
    const reason = `no model of the catalogue has ${show(values[index])}`;
    if (likely) ignored.push({ setting: at.get('values', index), reason, fix: `remove it, or write ${show(likely)}` });
  }

  const given = new Set<string | number>(type === 'number' ? values.map(Number) : values);
  const verdict = { among: 'is not listed', excluding: 'is excluded', equalTo: `is not ${show(values[0])}` }[test];
  return {
    column,
    miss(value) {
      const items = [value].flat();
      const offending = items.filter(item => given.has(item) === (test === 'excluding')).map(String);
      if (offending.length === 0) return undefined;
      const distance = meant.includes(String(value)) ? 0.5 : offending.length / items.length;
      return { reason: type === 'list' ? `has ${listed(offending)}, which ${verdict}` : verdict, distance };
    },
  };
}

function between({ column, min = -Infinity, max = Infinity }: ModelFilterSpec, at: Field, { columns }: ModelTable): Condition {
  if (typeOfColumn(column) !== 'number') {
    const figures = columns.filter(each => typeOfColumn(each) === 'number');
    refuse(at.get('column'), `is ${show(column)}, which does not hold numbers`, `use ${listed(figures, 'or')}`);
  }
  if (min > max) refuse(at.get('min'), `is ${min}, above the maximum (${max})`, 'swap the two');
  return {
    column,
    miss(value) {
      const figure = value as number;
      const gap = Math.max(min - figure, figure - max);
      return gap > 0 ? { reason: figure < min ? `is below ${min}` : `is above ${max}`, distance: gap / (gap + 1) } : undefined;
    },
  };
}
