import pLimit from 'p-limit';
import { Connection, ConnectionFlags, connectionOf } from './connection';
import { Slice } from './slices';
import { PrometheusError, Transport } from './transport';

export type Labels = Readonly<Record<string, string | undefined>>;

/** A series' finite values, each with its time in seconds. */
export interface TimeSeries {
  readonly labels: Labels;
  readonly points: ReadonlyArray<readonly [seconds: number, value: number]>;
}

type RawPoint = readonly [number, string];

interface QueryData {
  readonly result: ReadonlyArray<{ readonly metric: Labels; readonly value?: RawPoint; readonly values?: readonly RawPoint[] }> | null;
}

/** Prometheus runs 20 queries at once, and its rules and dashboards need most of those. */
const QUERIES_AT_ONCE = 3;

/** A client of Prometheus's HTTP API that is gentle on the server. */
export class Prometheus {
  /** Connects for the time of one task. */
  public static async using<Result>(flags: ConnectionFlags, task: (prometheus: Prometheus) => Promise<Result>): Promise<Result> {
    const prometheus = new Prometheus(connectionOf(flags));
    try {
      return await task(prometheus);
    } finally {
      await prometheus.close();
    }
  }

  private readonly transport: Transport;
  private readonly inTurn = pLimit(QUERIES_AT_ONCE);

  public constructor(connection: Connection, firstPauseMs = 300) {
    this.transport = new Transport(connection, firstPauseMs);
  }

  /** Why some answers were partial. Whatever was computed from them may be too low. */
  public get warnings(): string[] {
    return [...this.transport.warnings];
  }

  public instant(query: string, seconds: number): Promise<TimeSeries[]> {
    return this.query('query', { query, time: `${seconds}` });
  }

  /** Evaluates at the end of each of a slice's windows. A slice that is past a limit of the server is asked for in halves. */
  public async range(query: string, slice: Slice): Promise<TimeSeries[]> {
    const { from, to, window } = slice;
    const windows = (to - from) / window;
    // A query frontend may move a range's times to multiples of its step, but never an instant's.
    if (windows === 1) return this.instant(query, to);
    try {
      return await this.query('query_range', { query, start: `${from + window}`, end: `${to}`, step: `${window}` });
    } catch (error) {
      if (!(error instanceof PrometheusError) || error.failure !== 'too-large') throw error;
      const middle = from + Math.floor(windows / 2) * window;
      return joined([...await this.range(query, { ...slice, to: middle }), ...await this.range(query, { ...slice, from: middle })]);
    }
  }

  /** What an endpoint gives that not every server has or permits, such as `rules`. */
  public optional<Data>(path: string, parameters: Record<string, string> = {}): Promise<Data | undefined> {
    return this.inTurn(() => this.transport.get(path, parameters, 1) as Promise<Data>).catch(() => undefined);
  }

  /** Ends the queries that are under way, so that a failed run does not wait for them. */
  public close(): Promise<void> {
    this.inTurn.clearQueue();
    return this.transport.close();
  }

  private query(path: string, parameters: Record<string, string>): Promise<TimeSeries[]> {
    return this.inTurn(async () => {
      const { result } = await this.transport.get(path, parameters) as QueryData;
      return (result ?? [])
        .map(({ metric, value, values = value ? [value] : [] }) => ({ labels: metric, points: finite(values) }))
        .filter(({ points }) => points.length > 0);
    });
  }
}

function finite(points: readonly RawPoint[]): TimeSeries['points'] {
  return points.map(([seconds, value]) => [seconds, Number(value)] as const).filter(([, value]) => Number.isFinite(value));
}

function joined(parts: readonly TimeSeries[]): TimeSeries[] {
  const whole = new Map<string, TimeSeries>();
  for (const { labels, points } of parts) {
    const key = JSON.stringify(Object.entries(labels).sort());
    whole.set(key, { labels, points: [...whole.get(key)?.points ?? [], ...points] });
  }
  return [...whole.values()];
}
