import { ClusterSlice } from './cluster-slice';
import { PresenceLog } from './coverage';
import { Grouping, groupsPods, readRows } from './grouping';
import { Factors, readNodes } from './nodes';
import { readPods } from './pods';
import { entry, Tally } from './tally';
import { Progress } from '../output/progress';
import { Prometheus } from '../prometheus/client';
import { slicesOf, windowsOf } from '../prometheus/slices';
import { DAY, HOUR, Period } from '../time';

export const IDLE_ROW = '(idle)';

/** Half a day of 5,000 pods is 60,000 points in an answer, and takes Prometheus about a second. */
const HOURS_IN_A_SLICE = 12;

export interface Question extends Factors {
  readonly period: Period;

  /** Whether the period was cut short at the present. */
  readonly unfinished: boolean;
  readonly grouping: Grouping;
  readonly shareIdle: boolean;
  readonly cluster?: string;
  readonly currency?: string;
}

export class Account extends Tally {
  public idleKwh = 0;

  /** The kWh of each of the ledger's steps. */
  public readonly steps: number[] = [];
}

/** The running totals of a period. It holds one slice's series at a time, so its size does not grow with the number of pods. */
export class Ledger {
  public static async read(prometheus: Prometheus, question: Question, progress: Progress): Promise<Ledger> {
    const slices = slicesOf(question.period, HOUR, HOURS_IN_A_SLICE);
    const ledger = new Ledger(question, slices.flatMap(windowsOf));
    for (const [index, slice] of slices.entries()) {
      progress(index / slices.length);
      for (const cluster of await ClusterSlice.allIn(prometheus, slice)) {
        ledger.knownClusters.add(cluster.name);
        if (cluster.name === (question.cluster ?? cluster.name)) await ledger.enter(cluster);
      }
    }
    return ledger;
  }

  public readonly total = new Account();
  public readonly rows = new Map<string, Account>();
  public readonly presence: PresenceLog;
  public readonly currencies = new Set<string>();

  /** Those with watts in the period, whether asked for or not. */
  public readonly knownClusters = new Set<string>();

  /** What went to pods, and how much of that to pods whose label or owner was not exported. */
  public readonly pods = { kwh: 0, unknownKwh: 0 };

  /** The length of a step of the timeline. */
  public readonly step: number;

  private constructor(public readonly question: Question, public readonly windows: readonly Period[]) {
    this.presence = new PresenceLog(windows);
    this.step = question.period.to - question.period.from > 3 * DAY ? DAY : HOUR;
  }

  public stepOf({ from }: Period): number {
    return Math.floor(from / this.step) - Math.floor(this.question.period.from / this.step);
  }

  private async enter(cluster: ClusterSlice): Promise<void> {
    const { grouping, shareIdle } = this.question;
    const [nodes, rowsOf, attribute] = await Promise.all([
      readNodes(cluster, this.question), readRows(cluster, grouping), groupsPods(grouping) ? readPods(cluster, shareIdle) : undefined,
    ]);
    this.presence.add(nodes.presence);
    for (const currency of nodes.currencies) this.currencies.add(currency);

    nodes.energy.forEach((energies, window) => {
      const step = this.stepOf(cluster.windows[window]);
      for (const [node, energy] of energies) {
        book(this.total, energy, 1, step);
        const names = grouping.by === 'node' ? [cluster.name, node || '(no node)'] : [cluster.name || '(no cluster)'];
        if (!attribute) book(this.row(names.filter(Boolean).join('/')), energy, 1, step);
      }
      for (const { payer, energy, fraction, idle } of attribute?.(window, energies) ?? []) {
        for (const { row, fraction: part, unknown } of payer ? rowsOf(payer, window) : [{ row: IDLE_ROW, fraction: 1 }]) {
          const account = this.row(row);
          const kwh = book(account, energy, fraction * part, step);
          if (idle) for (const each of [account, this.total]) each.idleKwh += kwh;
          if (payer) this.pods.kwh += kwh;
          if (unknown) this.pods.unknownKwh += kwh;
        }
      }
    });
  }

  private row(name: string): Account {
    return entry(this.rows, name, () => new Account());
  }
}

function book(account: Account, energy: Tally, fraction: number, step: number): number {
  const kwh = energy.kwh * fraction;
  account.add(energy, fraction).steps[step] = (account.steps[step] ?? 0) + kwh;
  return kwh;
}
