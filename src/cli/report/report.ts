import { Coverage } from './coverage';
import { labelNotExported, lateStart, missingLink } from './diagnosis';
import { groupsPods } from './grouping';
import { Account, Ledger, Question } from './ledger';
import { notesOn } from './notes';
import { pueQuery } from './queries';
import { sum } from './tally';
import { Progress } from '../output/progress';
import { Prometheus } from '../prometheus/client';
import { MINUTE, Period } from '../time';

export interface Figures {
  readonly kwh: number;

  /** The part of `kwh` that no meter measured. */
  readonly estimatedKwh: number;

  /** The part of `kwh` that is idle or system power. Rows of nodes and clusters do not tell it apart. */
  readonly idleKwh?: number;
  readonly cost?: number;
  readonly co2eKg?: number;
}

export interface ReportRow extends Figures {
  readonly name: string;

  /** Its kWh in each step of the timeline. */
  readonly timeline: readonly number[];
}

export interface EnergyReport extends Period {
  /** As `--by` gives it. */
  readonly by: string;
  readonly clusters: readonly string[];
  readonly currency?: string;
  readonly total: Figures;

  /** The share of the period that has data, from 0 to 1. */
  readonly coverage: number;

  /** The share of the energy that is estimated, from 0 to 1. */
  readonly estimated: number;

  /** Whether the server said that it left data out. */
  readonly partial: boolean;
  readonly rows: readonly ReportRow[];

  /** Days, or the hours of a short period. */
  readonly timeline: ReadonlyArray<Period & { readonly kwh: number; readonly coverage: number }>;
  readonly gaps: Coverage['gaps'];

  /** What a reader must know before trusting the figures. */
  readonly notes: readonly string[];
}

export async function buildReport(prometheus: Prometheus, question: Question, now: number, progress: Progress): Promise<EnergyReport> {
  const ledger = await Ledger.read(prometheus, question, progress);
  const { total, pods, windows, currencies } = ledger;
  const { period, grouping, cluster } = question;
  if (total.steps.length === 0) throw await missingLink(prometheus, ledger, now);
  const pues = (await prometheus.instant(pueQuery(period, cluster), period.to)).map(({ points: [[, pue]] }) => pue);
  const partial = prometheus.warnings.length > 0;
  if (grouping.by === 'label' && pods.kwh > 0 && pods.unknownKwh === pods.kwh && !partial) throw labelNotExported(grouping.label);

  const { shares, gaps, start } = ledger.presence.coverage();
  const steps = Array.from({ length: ledger.stepOf(windows[windows.length - 1]) + 1 }, (): Array<Period & { share: number }> => []);
  windows.forEach((window, index) => steps[ledger.stepOf(window)].push({ ...window, share: shares[index] }));
  const coverage = meanShare(steps.flat());

  const figuresOf = ({ kwh, estimatedKwh, idleKwh, cost, gramsCo2e }: Account): Figures => ({
    kwh,
    estimatedKwh,
    idleKwh: groupsPods(grouping) ? idleKwh : undefined,
    cost: total.pricedKwh > 0 && currencies.size <= 1 ? cost : undefined,
    co2eKg: total.co2eKwh > 0 ? gramsCo2e / 1000 : undefined,
  });
  return {
    ...period,
    by: grouping.by === 'label' ? `label:${grouping.label}` : grouping.by,
    clusters: cluster ? [cluster] : [...ledger.knownClusters].filter(Boolean).sort(),
    currency: question.currency ?? (currencies.size === 1 ? [...currencies].find(Boolean) : undefined),
    total: figuresOf(total),
    coverage,
    estimated: total.estimatedKwh / total.kwh || 0,
    partial,
    rows: [...ledger.rows]
      .map(([name, account]) => ({ name, ...figuresOf(account), timeline: steps.map((_, step) => account.steps[step] ?? 0) }))
      .sort((left, right) => right.kwh - left.kwh || left.name.localeCompare(right.name)),
    timeline: steps.map((within, step) =>
      ({ from: within[0].from, to: within[within.length - 1].to, kwh: total.steps[step] ?? 0, coverage: meanShare(within) })),
    gaps,
    notes: notesOn(ledger, {
      warnings: prometheus.warnings,
      coverage,
      gaps,
      pues: [...new Set(pues)].sort(),
      lateStart: start - period.from > 10 * MINUTE ? await lateStart(prometheus, period, start, now) : undefined,
    }),
  };
}

function meanShare(windows: ReadonlyArray<Period & { readonly share: number }>): number {
  return Math.min(sum(windows, ({ from, to, share }) => (to - from) * share) / sum(windows, ({ from, to }) => to - from), 1);
}
