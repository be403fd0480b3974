import pLimit from 'p-limit';
import { Workload } from './owners';
import { historyName } from '../../../src/rightsizing/model/history-name';
import { AgentContext } from '../../runtime/agent';
import { apiPath } from '../../runtime/api-path';
import { describeError } from '../../runtime/log';
import { History, merged, NO_HISTORY, peakOf, Use, watchedSecondsOf, withUse } from '../control/history';
import { elapsed } from '../control/timing';

const TIMEOUT_MS = 10_000;
const MOST_AT_ONCE = 2;

/** A new workload or a new peak of the week is exchanged soon, and all else at leisure. */
const SOON_SECONDS = 60;
const LEISURE_SECONDS = 600;

/** What is worth a write. Every node has something slightly new all the time, and etcd keeps the whole ConfigMap for each write. */
const NEWS = { factor: 1.03, watchedSeconds: 3600 };

/** So many of the longest entries fit in a ConfigMap. Those that were last seen longest ago make room. */
const MOST_ENTRIES = 1500;

/** The RightSizer whose agent this is. */
export interface SizerName {
  readonly namespace: string;
  readonly name: string;
}

/** One container of a workload. */
export interface HistoryKey {
  readonly namespace: string;
  readonly workload: Workload;
  readonly container: string;
}

interface Entry {
  history: History;
  usedAt: number;

  /** What the ConfigMap last held; unset until it has been read. */
  stored?: History;
}

interface Shelf {
  readonly entries: Map<string, Entry>;
  exchangedAt: number;
  isBusy: boolean;
  hasFailed: boolean;
}

/**
 * The histories of this node's workloads. All nodes merge theirs into one ConfigMap for each namespace, so that a history outlives
 * pods and agents. Those ConfigMaps lie in the agent's own namespace, where the workloads' users cannot write.
 */
export class Histories {
  private readonly shelves = new Map<string, Shelf>();
  private readonly limit = pLimit(MOST_AT_ONCE);

  /** Without a sizer, histories last only as long as the process. */
  public constructor(private readonly context: AgentContext, private readonly sizer: SizerName | undefined) {}

  public get failingNamespaces(): string[] {
    return [...this.shelves].filter(([, { hasFailed }]) => hasFailed).map(([namespace]) => namespace);
  }

  public of(key: HistoryKey): History {
    return this.shelves.get(key.namespace)?.entries.get(entryName(key))?.history ?? NO_HISTORY;
  }

  public record(key: HistoryKey, use: Use, now: number): void {
    const shelf: Shelf = this.shelves.get(key.namespace) ?? { entries: new Map(), exchangedAt: -Infinity, isBusy: false, hasFailed: false };
    this.shelves.set(key.namespace, shelf);
    const name = entryName(key);
    const entry = shelf.entries.get(name) ?? { history: NO_HISTORY, usedAt: now };
    shelf.entries.set(name, Object.assign(entry, { history: withUse(entry.history, use, now), usedAt: now }));
  }

  /** Starts the exchanges that are due, and forgets what has left the node. */
  public step(now: number): void {
    for (const [namespace, shelf] of this.shelves) {
      const age = elapsed(shelf.exchangedAt, now);
      if (shelf.isBusy || age < SOON_SECONDS) continue;
      for (const [name, { usedAt }] of shelf.entries) {
        if (now - usedAt > 2 * LEISURE_SECONDS) shelf.entries.delete(name);
      }
      if (shelf.entries.size === 0) this.shelves.delete(namespace);
      else if (age >= LEISURE_SECONDS || [...shelf.entries.values()].some(isPressing)) void this.exchange(namespace, shelf, now);
    }
  }

  private async exchange(namespace: string, shelf: Shelf, now: number): Promise<void> {
    const { sizer, context: { log, signal } } = this;
    shelf.exchangedAt = now;
    if (!sizer) return;
    const path = apiPath({ namespace: sizer.namespace, resource: 'configmaps', name: historyName(sizer.name, namespace) });
    shelf.isBusy = true;
    try {
      await this.limit(() => this.readAndWrite(path, shelf, now));
      shelf.hasFailed = false;
    } catch (error) {
      if (!shelf.hasFailed && !signal.aborted) log('warn', 'cannot keep a history; retrying', { path, error: describeError(error) });
      shelf.hasFailed = true;
    } finally {
      shelf.isBusy = false;
    }
  }

  /** If two nodes write one entry at once, the loser finds its figures missing at its next exchange, and writes them again. */
  private async readAndWrite(path: string, { entries }: Shelf, now: number): Promise<void> {
    const { api, signal } = this.context;
    const request = { path, timeoutMs: TIMEOUT_MS, signal };
    const { data = {} } = await api.get<{ data?: Record<string, string> }>(request);
    const all = new Map(Object.entries(data).map(([name, text]) => [name, merged(parseHistory(text), NO_HISTORY, now)]));
    const news = new Map<string, History>();
    for (const [name, entry] of entries) {
      entry.stored = all.get(name) ?? NO_HISTORY;
      entry.history = merged(entry.history, entry.stored, Math.max(now, entry.usedAt));
      if (addsTo(entry.stored, entry.history, now - entry.usedAt > SOON_SECONDS)) news.set(name, entry.history);
    }
    if (news.size === 0) return;

    const patch = [...new Map([...all, ...news])]
      .sort(([, left], [, right]) => right.until - left.until)
      .flatMap(([name, history], rank): Array<[string, string | null]> => {
        if (rank >= MOST_ENTRIES || history.days.length === 0) return [[name, null]];
        return news.has(name) ? [[name, formatHistory(history)]] : [];
      });
    await api.write({ ...request, verb: 'merge-patch', body: { data: Object.fromEntries(patch) } });
    for (const [name, entry] of entries) entry.stored = news.get(name) ?? entry.stored;
  }
}

function isPressing({ history, stored }: Entry): boolean {
  return !stored || isAbove(peakOf(history.days), peakOf(stored.days));
}

function addsTo(stored: History, history: History, hasLeft: boolean): boolean {
  const watched = watchedSecondsOf(stored);
  // A young history is stored each time that it doubles. Short-lived pods must add up too.
  return watchedSecondsOf(history) - watched > (hasLeft ? 0 : Math.min(watched, NEWS.watchedSeconds))
    || history.days.some(day => isAbove(day, peakOf(stored.days.filter(each => each.day === day.day))));
}

function isAbove(use: Use, other: Use): boolean {
  return use.memory > other.memory * NEWS.factor || use.cpu > other.cpu * NEWS.factor;
}

/** An owner's kind and name are any text that a pod's maker chose, and one bad key would have the whole write refused. */
function entryName({ workload, container }: HistoryKey): string {
  return `${container}.${workload.kind}.${workload.name}`.replace(/[^-.\w]/g, '_').slice(0, 253);
}

/** `until`, and then `day,watchedSeconds,memory,cpu` for each day, separated by spaces. */
function formatHistory({ until, days }: History): string {
  const rows = days.map(({ day, watchedSeconds, memory, cpu }) => [day, watchedSeconds, memory, cpu].map(Math.ceil).join());
  return [Math.floor(until), ...rows].join(' ');
}

function parseHistory(text: string): History {
  if (!/^\d{1,16}(?: \d{1,16}(?:,\d{1,16}){3})*$/.test(text)) return NO_HISTORY;
  const [[until], ...rows] = text.split(' ').map(row => row.split(',').map(Number));
  return { until, days: rows.map(([day, watchedSeconds, memory, cpu]) => ({ day, watchedSeconds, memory, cpu })) };
}
