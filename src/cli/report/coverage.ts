import { ByWindow, inOrNear } from './cluster-slice';
import { entry, sum } from './tally';
import { HOUR, MINUTE, Period } from '../time';

/** For how many seconds of each of a slice's windows a cluster's nodes were there. */
export interface Presence {
  readonly cluster: string;
  readonly windows: readonly Period[];

  /** While any node had watts. */
  readonly any: ByWindow;

  /** While each node had watts. */
  readonly recorded: ReadonlyMap<string, ByWindow>;

  /** While kube-state-metrics listed each node. */
  readonly listed: ReadonlyMap<string, ByWindow>;

  /** From a node's first watts in the slice to its last. */
  readonly lifeOf: (node: string) => Period;
}

/** Adjoining windows in which a cluster lacks some data. */
export interface Gap extends Period {
  readonly cluster: string;
  readonly missingNodeHours: number;

  /** The nodes that were silent while others had watts. */
  readonly nodes: readonly string[];
}

export interface Coverage {
  /** For each window, the share of the nodes' time that has data. */
  readonly shares: readonly number[];
  readonly gaps: readonly Gap[];

  /** When the data begins. */
  readonly start: number;
}

/** A new node needs two scrapes for a rate, and one that has left is listed for as long as Prometheus looks back. */
const COMING_OR_GOING = 6 * MINUTE;

interface NodeHistory {
  readonly recorded: number[];
  readonly listed: number[];
  life?: Period;
}

interface ClusterHistory {
  readonly any: number[];
  readonly nodes: Map<string, NodeHistory>;
}

/** In seconds, summed over a cluster's nodes. */
interface Attendance {
  readonly recorded: number;
  readonly expected: number;
  readonly silent: readonly string[];
}

/** Tells gaps from nodes that come and go. */
export class PresenceLog {
  private readonly clusters = new Map<string, ClusterHistory>();
  private readonly indexes: ReadonlyMap<number, number>;

  public constructor(private readonly windows: readonly Period[]) {
    this.indexes = new Map(windows.map(({ from }, index) => [from, index]));
  }

  /** Slices must come in the order of time. */
  public add({ cluster, windows, any, recorded, listed, lifeOf }: Presence): void {
    const history = this.historyOf(cluster, [...recorded.keys()]);
    const offset = this.indexes.get(windows[0].from) ?? 0;
    const enter = (target: number[], values: ByWindow): void => values.forEach((seconds = 0, window) => {
      target[offset + window] = Math.min((target[offset + window] ?? 0) + seconds, windows[window].to - windows[window].from);
    });
    const nodeOf = (name: string): NodeHistory => entry(history.nodes, name, () => ({ recorded: [], listed: [] }));

    enter(history.any, any);
    for (const [name, values] of listed) enter(nodeOf(name).listed, values);
    for (const [name, values] of recorded) {
      const [node, { from, to }] = [nodeOf(name), lifeOf(name)];
      enter(node.recorded, values);
      node.life = { from: Math.min(node.life?.from ?? from, from), to: Math.max(node.life?.to ?? to, to) };
    }
  }

  public coverage(): Coverage {
    const clusters = [...this.clusters].map(([name, history]) => ({ name, attendance: this.attendanceOf(history) }));
    const shares = this.windows.map((_, window) =>
      sum(clusters, ({ attendance }) => attendance[window].recorded) / sum(clusters, ({ attendance }) => attendance[window].expected) || 0);
    const { from, to } = this.windows[Math.max(shares.findIndex(share => share > 0), 0)];
    const longest = Math.max(...[...this.clusters.values()].map(({ any }) => any[this.indexes.get(from) ?? 0] ?? 0));
    return { shares, gaps: clusters.flatMap(({ name, attendance }) => this.gapsOf(name, attendance)), start: to - longest };
  }

  /** A cluster whose series gain a name is still the cluster that had the same nodes without one. */
  private historyOf(cluster: string, nodes: readonly string[]): ClusterHistory {
    const unnamed = this.clusters.get('');
    if (unnamed && !this.clusters.has(cluster) && nodes.some(node => unnamed.nodes.has(node))) {
      this.clusters.delete('');
      this.clusters.set(cluster, unnamed);
    }
    return entry(this.clusters, cluster, () => ({ any: [], nodes: new Map() }));
  }

  private attendanceOf({ any, nodes }: ClusterHistory): Attendance[] {
    const seen = this.windows.map((_, window) => {
      if (!any[window]) return undefined;
      // Kepler may name a node by its address, and then the list of nodes says nothing about ours.
      const byList = [...nodes.values()].some(({ recorded, listed }) => recorded[window] && listed[window]);
      const missing = [...nodes].map(([name, node]) => ({ name, seconds: this.missing(node, window, any[window], byList) }));
      const recorded = sum(nodes.values(), node => node.recorded[window] ?? 0);
      const size = (recorded + sum(missing, ({ seconds }) => seconds)) / any[window];
      return { recorded, size, silent: missing.filter(({ seconds }) => seconds > 0).map(({ name }) => name) };
    });
    // While a whole cluster is silent, it is taken to be as large as when it was last or next seen.
    return this.windows.map(({ from, to }, window) => ({
      recorded: seen[window]?.recorded ?? 0,
      expected: (inOrNear(seen, window)?.size ?? 0) * (to - from),
      silent: seen[window]?.silent ?? [],
    }));
  }

  /** The seconds for which a node was there and silent, while others had watts. */
  private missing({ recorded, listed, life }: NodeHistory, window: number, anySeconds: number, byList: boolean): number {
    const { from, to } = this.windows[window];
    const lived = life ? Math.min(life.to, to) - Math.max(life.from, from) : 0;
    const seconds = Math.max(Math.min(byList ? listed[window] ?? 0 : lived, anySeconds) - (recorded[window] ?? 0), 0);
    if (!byList || seconds === 0 || seconds > COMING_OR_GOING) return seconds;
    const first = Math.max(window - 1, 0);
    const stays = this.windows.slice(first, window + 2).every((near, index) => listed[first + index] === near.to - near.from);
    return stays ? seconds : 0;
  }

  private gapsOf(cluster: string, attendance: readonly Attendance[]): Gap[] {
    const gaps: Gap[] = [];
    attendance.forEach(({ recorded, expected, silent }, window) => {
      if (expected - recorded < 1) return;
      const { from, to } = this.windows[window];
      const before = gaps.at(-1)?.to === from ? gaps.pop() : undefined;
      const missingNodeHours = (before?.missingNodeHours ?? 0) + (expected - recorded) / HOUR;
      gaps.push({ cluster, from: before?.from ?? from, to, missingNodeHours, nodes: [...new Set([...before?.nodes ?? [], ...silent])] });
    });
    return gaps;
  }
}
