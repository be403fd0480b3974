import pLimit from 'p-limit';
import { Field } from '../../../src/kube/field';
import { AgentContext } from '../../runtime/agent';
import { ApiError, ApiRequest } from '../../runtime/api-client';
import { backoffMs } from '../../runtime/backoff';
import { describeError } from '../../runtime/log';

const TIMEOUT_MS = 10_000;
const MOST_AT_ONCE = 4;
const LONGEST_BACKOFF_MS = 300_000;
const FAILURES_WORTH_TELLING = 3;
const FORGET_AFTER_SECONDS = 600;

export interface Question<T> extends Pick<ApiRequest, 'path' | 'query'> {
  /** Tells apart the objects that have had the same path. */
  readonly uid?: string;
  readonly maxAgeSeconds: number;

  /** What to keep of the reply, which has no value after a 404. Throwing counts as a failure. */
  keep(reply: Field): T;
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
    const { path, query } = question;
    entry.retryAt = Infinity;
    try {
      const reply = await this.limit(() => api.get({ path, query, timeoutMs: TIMEOUT_MS, signal })).catch((error: unknown) => {
        if (!(error instanceof ApiError && error.code === 404)) throw error;
      });
      entry.answer = { value: question.keep(Field.of(reply)) };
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
