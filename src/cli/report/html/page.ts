import { Band, timelineChart, WHOLE } from './chart';
import { html, Markup } from './markup';
import { COLOURS, OTHERS_COLOUR, STYLE, UNOWNED_COLOUR } from './style';
import { listed } from '../../../kube/wording';
import { amount, percent } from '../../output/numbers';
import { HOUR } from '../../time';
import { columnsOf, periodName, subjectOf } from '../columns';
import { EnergyReport, ReportRow } from '../report';
import { sum } from '../tally';

/** The rows past these are folded away. */
const ROWS_SHOWN = 25;

/** One page that runs no script and loads nothing, so that it can be mailed and printed. */
export function htmlPage(report: EnergyReport): string {
  const { clusters, notes, timeline } = report;
  const title = `Energy by ${subjectOf(report)}`;
  const bands = bandsOf(report);
  const daily = timeline.some(({ from, to }) => to - from > HOUR);
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}, ${periodName(report)}</title>
<style>${STYLE}</style>
<main>
<header><h1>${title}</h1><p>${periodName(report)} (UTC)${clusters.length > 0 && ` · ${listed(clusters)}`}</p></header>
<dl>${headlines(report)}</dl>
${notes.length > 0 && html`<section class="notes">
  <h2>About these figures</h2><ul>${notes.map(note => html`<li>${note}</li>`)}</ul>
</section>`}
<section>
  <h2>kWh ${daily ? 'a day' : 'an hour'}</h2>
  ${timelineChart(report, bands, daily)}
  <p class="legend">
    ${bands.map(({ name, colour }) => html`<span><i style="background:${colour}"></i>${name}</span>`)}
    ${timeline.some(({ coverage }) => coverage < WHOLE) && html`<span><i class="gap"></i>data missing</span>`}
  </p>
</section>
<section class="rows">${tables(report, bands)}</section>
<footer>
  Measured energy comes from the nodes' meters, and estimated energy from a model of their size and CPU use.
  ${report.total.idleKwh !== undefined && 'Idle energy is what the nodes drew beyond their pods\' work.'}
  Missing data is left out, never filled in. Made by cdk8s-efficiency.
</footer>
</main>
</html>
`.source;
}

function headlines({ total: { kwh, idleKwh, cost, co2eKg }, currency = '', coverage, estimated }: EnergyReport): Markup[] {
  const card = (name: string, value: string, unit: string, detail: string): Markup =>
    html`<div><dt>${name}</dt><dd><b>${value}</b> ${unit}<small>${detail}</small></dd></div>`;
  const perKwh = (figure: number): string => amount(figure / kwh || 0);
  const money = (figure: number): string =>
    figure < 1 ? amount(figure) : figure.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 });
  const kind = estimated === 0 ? 'all measured' : `${percent(estimated)} estimated`;
  return [
    card('Energy', amount(kwh), 'kWh', idleKwh ? `${kind}, ${percent(idleKwh / kwh)} idle` : kind),
    ...cost === undefined ? [] : [card('Cost', money(cost), currency, `${perKwh(cost)} ${currency} a kWh`)],
    ...co2eKg === undefined ? [] : [card('Emissions', amount(co2eKg), 'kg CO2e', `${perKwh(co2eKg * 1000)} g a kWh`)],
    card('Coverage', percent(coverage), '', 'of the nodes\' time has data'),
  ];
}

function bandsOf({ rows, timeline }: EnergyReport): Band[] {
  const [owned, unowned] = [false, true].map(wanted => rows.filter(({ name }) => name.startsWith('(') === wanted));
  const together = (some: readonly ReportRow[], name: string, colour: string): Band[] =>
    some.length === 0 ? [] : [{ name, colour, timeline: timeline.map((_, step) => sum(some, row => row.timeline[step])) }];
  const others = owned.slice(COLOURS.length);
  return [
    ...owned.slice(0, COLOURS.length).map((row, index) => ({ ...row, colour: COLOURS[index] })),
    ...together(others, others.length === 1 ? others[0].name : `${others.length} others`, OTHERS_COLOUR),
    ...together(unowned, listed(unowned.map(({ name }) => name)), UNOWNED_COLOUR),
  ];
}

function tables(report: EnergyReport, bands: readonly Band[]): Markup {
  const { rows, total } = report;
  const columns = columnsOf(report);
  const line = (row: ReportRow): Markup => {
    const colour = row.name.startsWith('(') ? UNOWNED_COLOUR : bands.find(({ name }) => name === row.name)?.colour ?? OTHERS_COLOUR;
    const bars = [row.kwh - (row.idleKwh ?? 0), row.idleKwh ?? 0]
      .map(kwh => html`<i style="width:${99 * kwh / rows[0].kwh || 0}%;background:${colour}"></i>`);
    return html`<tr><th>${row.name}</th><td class="bar">${bars}</td>${columns.map(({ text }) => html`<td>${text(row)}</td>`)}</tr>\n`;
  };
  const head = html`<thead><tr><th>${subjectOf(report)}</th><th class="bar">${total.idleKwh !== undefined && 'In use, and idle (pale)'}</th>
    ${columns.map(({ title }) => html`<th>${title}</th>`)}</tr></thead>`;
  const folded = rows.slice(ROWS_SHOWN);
  return html`<table>${head}<tbody>${rows.slice(0, ROWS_SHOWN).map(line)}</tbody>
    <tfoot><tr><th>Total${folded.length > 0 && ` of ${rows.length} rows`}</th><td></td>
    ${columns.map(({ text }) => html`<td>${text(total)}</td>`)}</tr></tfoot>
  </table>
  ${folded.length > 0 && html`<details><summary>${folded.length} more rows, with ${amount(sum(folded, ({ kwh }) => kwh))} kWh</summary>
    <table>${head}<tbody>${folded.map(line)}</tbody></table></details>`}`;
}
