import { setTimeout as sleep } from 'node:timers/promises';
import { Counter } from 'prom-client';
import { AgentContext } from './agent';
import { ApiError, ApiRequest } from './api-client';
import { apiPath } from './api-path';
import { backoffMs } from './backoff';
import { describeError } from './log';
import { Page, Pager } from './pager';

const PAGE_TIMEOUT_MS = 60_000;
const SHORTEST_WATCH_MS = 500;
const LONGEST_WATCH_SECONDS = 60;
const LONGEST_BACKOFF_MS = 30_000;
const FAILURES_METRIC = 'efficiency_agent_api_failures_total';

export interface KubeObject {
  readonly metadata: { readonly uid: string; readonly name: string; readonly resourceVersion: string };
}

export interface InformerOptions<Raw, Kept> {
  /** Such as `pods`. */
  readonly resource: string;

  /** Unset for the core group. */
  readonly apiVersion?: string;

  /** Unset for the whole cluster. */
  readonly namespace?: string;
  readonly fieldSelector?: string;
  readonly labelSelector?: string;

  /** How long it counts as current without a word from the API server. */
  readonly staleAfterMs: number;

  /** Runs before each full list, and is retried with it. */
  beforeList?(): Promise<void>;

  /** What to keep of an object, or `undefined` to treat it as absent. */
  keep(object: Raw): Kept | undefined;

  /** Called when an object appears, changes or goes. */
  onChange?(before: Kept | undefined, after: Kept | undefined): void;
}

type WatchEvent<Raw>
  = | { readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; readonly object: Raw }
    | { readonly type: 'ERROR'; readonly object: { readonly code: number; readonly message: string } };

/** Follows a resource by paged list and watch, keeping only a digest of each object. It retries for as long as it runs. */
export class Informer<Raw extends KubeObject, Kept> {
  /** By uid, since a new object may take an old one's name. */
  private readonly kept = new Map<string, Kept>();
  private readonly failures: Counter;
  private readonly pager: Pager<Raw>;

  /** Where a watch resumes; unset when a list is needed. */
  private resourceVersion?: string;
  private confirmedAt = -Infinity;
  private refused = false;

  public constructor(private readonly context: AgentContext, private readonly options: InformerOptions<Raw, Kept>) {
    this.pager = new Pager(context.api, { ...this.request({}), timeoutMs: PAGE_TIMEOUT_MS });
    this.failures = context.registry.getSingleMetric(FAILURES_METRIC) as Counter | undefined ?? new Counter({
      name: FAILURES_METRIC,
      help: 'Lists and watches that failed and were retried.',
      labelNames: ['resource'],
      registers: [context.registry],
    });
    this.failures.inc({ resource: options.resource }, 0);
  }

  /** Whether a full list has been read, and the API server has been heard from recently. */
  public get isCurrent(): boolean {
    return performance.now() - this.confirmedAt <= this.options.staleAfterMs;
  }

  /** Whether RBAC has refused it since it last succeeded, as when its namespace was deleted. */
  public get isForbidden(): boolean {
    return this.refused;
  }

  public values(): Iterable<Kept> {
    return this.kept.values();
  }

  /** The objects as they are now, which the informer may not show yet. It leaves the informer alone, and rejects rather than retries. */
  public async readAfresh(): Promise<Kept[]> {
    const all: Kept[] = [];
    let token: string | undefined;
    do {
      const { metadata, items } = await this.pager.read(token);
      for (const kept of items?.map(object => this.digest(object)) ?? []) {
        if (kept !== undefined) all.push(kept);
      }
      token = metadata.continue;
    } while (token);
    return all;
  }

  /** Resolves when the context's signal aborts. */
  public async run(): Promise<void> {
    for (let failures = 0; !this.context.signal.aborted;) {
      try {
        // After a long silence, only a list says when we have caught up.
        if (this.resourceVersion === undefined || !this.isCurrent) this.resourceVersion = await this.list();
        await this.watch();
        failures = 0;
      } catch (error) {
        if (!isPassing(error)) this.resourceVersion = undefined;
        await this.backOff(error, ++failures);
      }
    }
  }

  private async list(): Promise<string> {
    await this.options.beforeList?.();
    // Changing entries in place spares a second copy, and leaves each object either as it was or as it is.
    const unseen = new Set(this.kept.keys());
    let position: Page<Raw>['metadata'] | undefined;
    do {
      const { metadata, items } = await this.page(position?.continue);
      for (const object of items ?? []) {
        unseen.delete(object.metadata.uid);
        this.put(object);
      }
      position = metadata;
    } while (position.continue);

    for (const uid of unseen) this.replace(uid, undefined);
    this.confirm();
    this.context.log('info', 'listed', { resource: this.options.resource, kept: this.kept.size });
    return position.resourceVersion;
  }

  /** Retries by itself, since a list of hundreds of pages might never end if each failure started it again. */
  private async page(token: string | undefined): Promise<Page<Raw>> {
    for (let failures = 1; ; failures++) {
      try {
        return await this.pager.read(token);
      } catch (error) {
        if (!isPassing(error) || this.context.signal.aborted) throw error;
        await this.backOff(error, failures);
      }
    }
  }

  /** Watches once. Only an event or a timely end shows that a connection was alive, so watches are short. */
  private async watch(): Promise<void> {
    const longest = Math.min(LONGEST_WATCH_SECONDS, this.options.staleAfterMs / 3000);
    const timeoutSeconds = Math.ceil(longest * (0.75 + Math.random() / 4));
    const started = performance.now();
    const events = this.context.api.stream<WatchEvent<Raw>>({
      ...this.request({ watch: 'true', allowWatchBookmarks: 'true', resourceVersion: this.resourceVersion, timeoutSeconds }),
      timeoutMs: timeoutSeconds * 1500 + 1000,
    });

    for await (const event of events) {
      if (event.type === 'ERROR') throw new ApiError(event.object.code, event.object.message);
      if (event.type === 'DELETED') this.replace(event.object.metadata.uid, undefined);
      else if (event.type !== 'BOOKMARK') this.put(event.object);
      this.resourceVersion = event.object.metadata.resourceVersion;
      this.confirm();
    }
    if (performance.now() - started < SHORTEST_WATCH_MS) throw new Error('the watch ended at once');
    this.confirm();
  }

  private request(query: ApiRequest['query']): Omit<ApiRequest, 'timeoutMs'> {
    const { fieldSelector, labelSelector } = this.options;
    return { path: apiPath(this.options), query: { fieldSelector, labelSelector, ...query }, signal: this.context.signal };
  }

  private put(object: Raw): void {
    this.replace(object.metadata.uid, this.digest(object));
  }

  private digest(object: Raw): Kept | undefined {
    try {
      return this.options.keep(object);
    } catch (error) {
      // One odd object must not stop the others from being counted.
      const details = { resource: this.options.resource, name: object.metadata.name, error: describeError(error) };
      this.context.log('warn', 'skipped an object', details);
      return undefined;
    }
  }

  private replace(uid: string, after: Kept | undefined): void {
    const before = this.kept.get(uid);
    if (after === undefined) this.kept.delete(uid);
    else this.kept.set(uid, after);
    this.options.onChange?.(before, after);
  }

  private confirm(): void {
    this.confirmedAt = performance.now();
    this.refused = false;
  }

  private async backOff(error: unknown, failures: number): Promise<void> {
    const { log, signal } = this.context;
    const { resource, staleAfterMs } = this.options;
    if (signal.aborted) return;
    if (error instanceof ApiError && error.code === 403) this.refused = true;
    this.failures.inc({ resource });
    log('warn', 'a list or watch failed; retrying', { resource, error: describeError(error) });

    const ownMs = backoffMs(failures, Math.min(LONGEST_BACKOFF_MS, staleAfterMs / 3), Math.random());
    const askedMs = error instanceof ApiError ? Math.min(error.retryAfterSeconds * 1000, LONGEST_BACKOFF_MS) : 0;
    await sleep(Math.max(ownMs, askedMs), undefined, { signal }).catch(() => undefined);
  }
}

/** A broken connection or a busy server leaves our place valid, and listing again would add to its load. */
function isPassing(error: unknown): boolean {
  return !(error instanceof ApiError) || [401, 403, 429, 502, 503].includes(error.code);
}
