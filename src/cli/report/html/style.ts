import { Markup } from './markup';

/** For the largest rows. They stay apart for most colour-blind readers. */
export const COLOURS = ['#1f6f8b', '#e8a33d', '#4ba585', '#c65b4e', '#7a6bb7', '#7fbfe0', '#b8729d'];
export const OTHERS_COLOUR = '#8794a1';

/** For rows that nobody owns, such as `(idle)`. */
export const UNOWNED_COLOUR = '#c3cbd3';

export const STYLE = new Markup(`
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0; background: #f4f6f8; color: #1b2733; font: 15px/1.5 system-ui, "Segoe UI", "Liberation Sans", sans-serif; }
main { max-width: 1056px; margin: auto; padding: 32px 24px; display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; }
h1 { margin: 0; font-size: 30px; line-height: 1.2; letter-spacing: -0.02em; overflow-wrap: anywhere; }
h2 { margin: 0 0 10px; font-size: 16px; }
p, dl, dd, ul { margin: 0; }
header p, dt, small, footer, thead { color: #566573; }
section, dl > div { background: #fff; border: 1px solid #e0e5ea; border-radius: 10px; padding: 16px 22px; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(160px, 1fr)); gap: 16px; }
dd { overflow-wrap: anywhere; }
dd b { font-size: 30px; letter-spacing: -0.02em; }
small { display: block; font-size: 13px; }
.notes { background: #fffaf0; border-color: #ecd3a0; font-size: 14px; overflow-wrap: anywhere; }
.notes h2 { margin-bottom: 4px; }
.notes ul { padding-left: 18px; }
svg { display: block; width: 100%; min-width: 600px; overflow: visible; }
svg text { font-size: 12px; fill: #566573; }
svg line { stroke: #e8ecf0; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; font-size: 13px; overflow-wrap: anywhere; }
.legend i { display: inline-block; width: 11px; height: 11px; margin-right: 6px; border-radius: 3px; vertical-align: -1px; }
.legend .gap { background: repeating-linear-gradient(135deg, #ecd3a0 0 2px, #fff 2px 4px); }
section { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 0 7px 20px; border-bottom: 1px solid #edf0f3; text-align: right; white-space: nowrap; }
th:first-child { padding-left: 0; text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 8em; }
thead th, tbody th { font-weight: 500; }
thead { font-size: 13px; }
thead th:first-child::first-letter { text-transform: uppercase; }
tfoot { font-weight: 700; }
tfoot th, tfoot td { border: 0; }
.bar { width: 30%; min-width: 110px; text-align: left; }
.bar i { float: left; height: 12px; }
.bar i + i { opacity: 0.4; }
summary { margin-top: 8px; color: #1f6f8b; cursor: pointer; }
footer { font-size: 13px; }
@media (max-width: 700px) { main { padding: 16px 12px; } .bar, tfoot td:empty { display: none; } }
@media print { body { background: none; } main { padding: 0; } tr, svg, dl { break-inside: avoid; } }
`);
