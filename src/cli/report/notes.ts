import { Gap } from './coverage';
import { groupsPods } from './grouping';
import { IDLE_ROW, Ledger } from './ledger';
import { listed } from '../../kube/wording';
import { amount, percent } from '../output/numbers';
import { shortTime } from '../time';

export interface Circumstances {
  readonly warnings: readonly string[];
  readonly coverage: number;
  readonly gaps: readonly Gap[];
  readonly lateStart?: string;
  readonly pues: readonly number[];
}

const MOST_NAMED = 3;

/** Less than this share of the energy is not worth a note. */
const NEGLIGIBLE = 0.001;

export function notesOn(ledger: Ledger, { warnings, coverage, gaps, lateStart, pues }: Circumstances): string[] {
  const { unfinished, period } = ledger.question;
  const notes = [
    warnings.length > 0 && `The server's answers were partial, so the figures may be too low: ${some(warnings)}.`,
    unfinished && `The period is not over. The figures are those until ${shortTime(period.to)} UTC.`,
    gaps.length > 0 && `The data covers ${percent(coverage)} of the period, and the rest is left out. ${largest(gaps)}`,
    lateStart,
    ...onAttribution(ledger),
    ...onFactors(ledger),
    pues.length > 0 && `Where the stack sets a PUE (${some(pues.map(amount))}), the figures include that overhead of the data centre.`,
  ];
  return notes.filter(note => typeof note === 'string');
}

function largest(gaps: readonly Gap[]): string {
  const texts = [...gaps]
    .sort((left, right) => right.missingNodeHours - left.missingNodeHours)
    .map(({ cluster, from, to, missingNodeHours, nodes }) => {
      const place = `${cluster && ` in ${cluster}`}${nodes.length > 0 ? ` (${some(nodes)})` : ''}`;
      return `${amount(missingNodeHours)} node-hours${place} between ${shortTime(from)} and ${shortTime(to)}`;
    });
  return `Missing: ${texts.slice(0, MOST_NAMED).join('; ')}${texts.length > MOST_NAMED ? `; and ${texts.length - MOST_NAMED} more` : ''}.`;
}

function onAttribution({ question: { grouping, shareIdle }, total, pods, rows }: Ledger): Array<string | false> {
  if (!groupsPods(grouping)) return [];
  if (pods.kwh === 0) {
    return [`No pod has watts, so all energy is in ${IDLE_ROW}. Have Prometheus scrape the kubelet's /metrics/cadvisor.`];
  }
  const unshared = (rows.get(IDLE_ROW)?.kwh ?? 0) / total.kwh;
  const unowned = pods.unknownKwh / total.kwh;
  return [
    shareIdle && unshared > NEGLIGIBLE
    && `${IDLE_ROW} is the idle power of nodes with no known CPU requests to share it by. Requests come from kube-state-metrics.`,
    grouping.by === 'workload' && unowned > NEGLIGIBLE
    && `Pods with ${percent(unowned)} of the energy have no kube_pod_owner from kube-state-metrics, and are grouped by their names.`,
    grouping.by === 'label' && unowned > NEGLIGIBLE
    && `(no ${grouping.label}) includes ${percent(unowned)} of the energy from times or clusters in which that label was not exported.`,
  ];
}

function onFactors({ total: { kwh, pricedKwh, co2eKwh }, currencies }: Ledger): Array<string | false> {
  const partly = (known: number): boolean => known > 0 && known / kwh < 1 - NEGLIGIBLE;
  const names = [...currencies].map(name => name || 'no currency').sort();
  return [
    currencies.size > 1 && `Cost is left out, since prices are in ${listed(names)}. Choose one --cluster, or give --price-per-kwh.`,
    currencies.size <= 1 && partly(pricedKwh)
    && `The cost is that of ${percent(pricedKwh / kwh)} of the energy: the rest has no price. --price-per-kwh prices all of it.`,
    partly(co2eKwh)
    && `The CO2e is that of ${percent(co2eKwh / kwh)} of the energy: the rest has no factor. --grams-co2e-per-kwh gives one.`,
  ];
}

function some(items: readonly string[]): string {
  return listed(items.length > MOST_NAMED ? [...items.slice(0, MOST_NAMED), `${items.length - MOST_NAMED} more`] : items);
}
