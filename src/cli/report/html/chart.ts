import { html, Markup } from './markup';
import { amount, percent } from '../../output/numbers';
import { DAY, shortTime } from '../../time';
import { EnergyReport } from '../report';

/** One colour of the stacked bars. */
export interface Band {
  readonly name: string;
  readonly colour: string;
  readonly timeline: readonly number[];
}

const [WIDTH, HEIGHT] = [960, 250];
const PLOT = { left: 52, top: 10, width: 904, height: 204 };
const MOST_LABELS = 16;

/** A bar with this coverage looks no different from a whole one. */
export const WHOLE = 0.995;

/** A stacked bar for each day or hour. Hatching stands behind those that lack data, since no height is known for what is missing. */
export function timelineChart({ timeline }: EnergyReport, bands: readonly Band[], daily: boolean): Markup {
  const ticks = ticksUpTo(Math.max(...timeline.map(({ kwh }) => kwh)));
  const yOf = (kwh: number): number => PLOT.top + PLOT.height * (1 - kwh / ticks[ticks.length - 1]);
  const slot = PLOT.width / timeline.length;
  const width = Math.min(slot * 0.76, 64);
  const labelEvery = Math.ceil(timeline.length / MOST_LABELS);

  const bars = timeline.map(({ from, coverage }, step) => {
    const middle = PLOT.left + slot * (step + 0.5);
    const box = (top: number, bottom: number, fill: string, title: string): Markup =>
      html`<rect x="${middle - width / 2}" y="${top}" width="${width}" height="${bottom - top}" fill="${fill}">
        <title>${shortTime(from)}: ${title}</title></rect>`;
    let stacked = 0;
    return [
      coverage < WHOLE && box(PLOT.top, yOf(0), 'url(#gap)', `the data covers ${percent(coverage)}`),
      bands.map(({ name, colour, timeline: { [step]: kwh } }) => {
        stacked += kwh;
        return kwh > 0 && box(yOf(stacked), yOf(stacked - kwh), colour, `${name}, ${amount(kwh)} kWh`);
      }),
      step % labelEvery === 0 && html`<text x="${middle}" y="${HEIGHT - 16}" text-anchor="middle">${labelOf(from, daily)}</text>`,
    ];
  });
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="kWh over time">
    <pattern id="gap" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
      <rect width="2" height="6" fill="#ecd3a0"/></pattern>
    ${ticks.map(kwh => html`<line x1="${PLOT.left}" x2="${PLOT.left + PLOT.width}" y1="${yOf(kwh)}" y2="${yOf(kwh)}"/>
      <text x="${PLOT.left - 8}" y="${yOf(kwh) + 4}" text-anchor="end">${amount(kwh)}</text>`)}
    ${bars}</svg>`;
}

/** Round values from zero to just past the highest. */
function ticksUpTo(highest: number): number[] {
  const rough = (highest || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 2.5, 5].find(multiple => power * multiple >= rough) ?? 10);
  return Array.from({ length: Math.ceil((highest || 1) / step) + 1 }, (_, index) => index * step);
}

function labelOf(seconds: number, daily: boolean): string {
  const parts: Intl.DateTimeFormatOptions = daily || seconds % DAY === 0
    ? { day: 'numeric', month: 'short' }
    : { hour: '2-digit', minute: '2-digit' };
  return new Date(seconds * 1000).toLocaleString('en-GB', { ...parts, timeZone: 'UTC' });
}
