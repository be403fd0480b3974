import { EnergyReport, Figures } from './report';
import { columnOf, percent } from '../output/numbers';
import { rfc3339, shortTime } from '../time';

/** A column of figures for people, which the table and the page share. */
export interface Column {
  readonly title: string;
  readonly text: (figures: Figures) => string;
}

export function columnsOf({ total, currency }: EnergyReport): Column[] {
  const column = (title: string, figure: keyof Figures, largest?: number, leastDecimals?: number): Column[] => {
    const text = columnOf(largest ?? 0, leastDecimals);
    return total[figure] === undefined ? [] : [{ title, text: figures => text(figures[figure] ?? 0) }];
  };
  return [
    ...column('kWh', 'kwh', total.kwh, 1),
    { title: 'Share', text: ({ kwh }) => percent(kwh / total.kwh || 0) },
    ...column('Idle kWh', 'idleKwh', total.kwh, 1),
    ...column(currency ? `Cost (${currency})` : 'Cost', 'cost', total.cost, 2),
    ...column('kg CO2e', 'co2eKg', total.co2eKg, 1),
    { title: 'Estimated', text: ({ kwh, estimatedKwh }) => percent(estimatedKwh / kwh || 0) },
  ];
}

/** What the rows are, such as `namespace` or `team`. */
export function subjectOf({ by }: EnergyReport): string {
  return by.replace(/^label:/, '');
}

/** Such as `March 2026`, or `2026-03-01 to 2026-03-08 12:00`. */
export function periodName({ from, to }: EnergyReport): string {
  const [start, end] = [from, to].map(seconds => new Date(seconds * 1000));
  const wholeMonth = [from, to].every(seconds => rfc3339(seconds).endsWith('-01T00:00:00Z'))
    && end.getTime() === Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + 1);
  if (wholeMonth) return start.toLocaleString('en', { month: 'long', year: 'numeric', timeZone: 'UTC' });
  return `${shortTime(from)} to ${shortTime(to)}`;
}
