import pLimit, { Limit } from 'p-limit';
import { AgentContext } from '../../runtime/agent';
import { ApiClient, ApiError, ApiRequest } from '../../runtime/api-client';
import { backoffMs } from '../../runtime/backoff';
import { describeError } from '../../runtime/log';

const TIMEOUT_MS = 10_000;
const MOST_AT_ONCE = 4;
const LONGEST_BACKOFF_MS = 300_000;
const FAILURES_WORTH_TELLING = 3;
const FORGET_AFTER_SECONDS = 600;

export interface Question<T> {
  readonly path: string;
  readonly namespace?: string;

  /** Tells apart the objects that have had the same path. */
  readonly uid?: string;
  readonly maxAgeSeconds: number;

  /** Makes the request, and gives what to keep of the reply. */
  read(api: ApiClient, request: ApiRequest): Promise<T>;
}

/** It has neither field until the API server has replied, or has failed several times. */
export interface Answer<T> {
  readonly value?: T;
  readonly failure?: string;
}

interface Entry {
  answer: Answer<unknown>;
  askedAt: number;
  answeredAt: number;

  /** The share of the greatest age at which it is read again, so that nodes do not ask in step. */
  readonly haste: number;
  retryAt: number;
  failures: number;
}

/** Remembered reads of the API server, for a loop that cannot wait. An old answer stands until a new one has come. */
export class Lookups {
  private readonly entries = new Map<string, Entry>();
  private readonly limit = pLimit(MOST_AT_ONCE);

  /** A namespace takes one of those places at a time, so that its many or slow reads hold up no other's. */
  private readonly queues = new Map<string | undefined, Limit>();

  public constructor(private readonly context: AgentContext) {}

  /** Returns what is known, and starts a request if that is too little or too old. */
  public ask<T>(question: Question<T>, now: number): Answer<T> {
    const key = `${question.path} ${question.uid}`;
    const entry = this.entries.get(key)
      ?? { answer: {}, askedAt: now, answeredAt: -Infinity, haste: 0.7 + Math.random() / 5, retryAt: -Infinity, failures: 0 };
    this.entries.set(key, entry);
    entry.askedAt = now;
    if (now >= entry.retryAt && now - entry.answeredAt >= question.maxAgeSeconds * entry.haste) void this.read(question, entry);
    return entry.answer as Answer<T>;
  }

  public forgetUnasked(now: number): void {
    for (const [key, { askedAt }] of this.entries) {
      if (now - askedAt > FORGET_AFTER_SECONDS) this.entries.delete(key);
    }
  }

  private async read<T>(question: Question<T>, entry: Entry): Promise<void> {
    const { api, log, signal } = this.context;
    const { path, namespace } = question;
    const queue = this.queues.get(namespace) ?? pLimit(1);
    this.queues.set(namespace, queue);
    entry.retryAt = Infinity;
    try {
      entry.answer = { value: await queue(() => this.limit(() => question.read(api, { path, timeoutMs: TIMEOUT_MS, signal }))) };
      entry.answeredAt = entry.retryAt = entry.askedAt;
      entry.failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      log('warn', 'a read failed; retrying', { path, error: describeError(error) });
      if (++entry.failures >= FAILURES_WORTH_TELLING) entry.answer = { ...entry.answer, failure: `${path} gave ${describeError(error)}` };
      const askedSeconds = error instanceof ApiError ? error.retryAfterSeconds : 0;
      entry.retryAt = entry.askedAt + Math.max(askedSeconds, backoffMs(entry.failures, LONGEST_BACKOFF_MS, Math.random()) / 1000);
    }
  }
}

/** For `catch`: makes a 404 an empty reply. */
export function unlessMissing(error: unknown): undefined {
  if (error instanceof ApiError && error.code === 404) return undefined;
  throw error;
}
