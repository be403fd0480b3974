import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import type { Agent, Response } from 'undici';
import { Connection, withoutSecrets } from './connection';
import { InputError } from '../../document/error';

/** The envelope of Prometheus's HTTP API. */
interface Answer {
  readonly status?: string;
  readonly data?: unknown;
  readonly error?: string;
  readonly warnings?: readonly string[];

  /** VictoriaMetrics's form of a warning. */
  readonly isPartial?: boolean;
}

export type Failure = 'transient' | 'too-large' | 'final';

export class PrometheusError extends InputError {
  public constructor(address: string, problem: string, fix: string, public readonly failure: Failure = 'final') {
    super({ location: address }, problem, fix);
  }
}

const ATTEMPTS = 4;
const LONGEST_PAUSE_MS = 30_000;

/** Longer than the two minutes after which Prometheus itself gives up. */
const TIMEOUT_MS = 150_000;
const LONGEST_SHOWN_ERROR = 300;

/** How Prometheus, Thanos, Mimir and VictoriaMetrics say that a query is past a limit. */
const TOO_LARGE = /too many samples|query timed out|exceeded.*(limit|maximum)|limit.*(violated|exceeded)|-search\.max/i;

/** Prometheus's remarks on a query's style, which say nothing about missing data. */
const ANNOTATION = /^PromQL (info|warning)/;

/** Sends requests, tries again where that may help, and turns failures into messages that hold no credential. */
export class Transport {
  /** Why some answers were partial, even when asked for again. */
  public readonly warnings = new Set<string>();
  private readonly dispatcher: Promise<Agent>;
  private readonly closing = new AbortController();

  public constructor(private readonly connection: Connection, private readonly firstPauseMs: number) {
    const { ca } = connection;
    const options = { connect: { ca: ca && [...rootCertificates, ca] }, headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS };
    // Loading it takes a tenth of a second, which `check` should not pay.
    this.dispatcher = import('undici').then(undici => new undici.Agent(options));
  }

  public async get(path: string, parameters: Record<string, string>, attempts: number = ATTEMPTS): Promise<unknown> {
    const query = new URLSearchParams([...this.connection.parameters, ...Object.entries(parameters)]);
    const url = `${this.connection.address}/api/v1/${path}?${query.toString()}`;
    for (let attempt = 1; ; attempt++) {
      const last = attempt >= attempts;
      let pauseMs = this.firstPauseMs * 3 ** (attempt - 1);
      try {
        const { response, text } = await this.send(url);
        pauseMs = Math.max(pauseMs, 1000 * Number(response.headers.get('retry-after')) || 0);
        const answer = this.answerOf(response, text);
        const warnings = this.warningsOf(answer);
        // Once a store is known to be away, waiting for it in every query would only take long.
        if (warnings.length === 0 || last || this.warnings.size > 0) {
          for (const warning of warnings) this.warnings.add(warning);
          return answer.data;
        }
      } catch (error) {
        if (last || !(error instanceof PrometheusError) || error.failure !== 'transient') throw error;
      }
      await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), undefined, { signal: this.closing.signal });
    }
  }

  public async close(): Promise<void> {
    this.closing.abort();
    await (await this.dispatcher).destroy();
  }

  private async send(url: string): Promise<{ response: Response; text: string }> {
    const { address, headers } = this.connection;
    const [{ fetch }, dispatcher] = await Promise.all([import('undici'), this.dispatcher]);
    try {
      // Following a redirect would hand the headers to whoever it names.
      const response = await fetch(url, { headers, dispatcher, redirect: 'manual' });
      return { response, text: await response.text() };
    } catch (error) {
      const { cause } = error as { cause?: NodeJS.ErrnoException };
      const reason = cause?.code ?? this.shown(cause?.message ?? 'no answer');
      if (/CERT|SIGNATURE/.test(reason)) {
        throw new PrometheusError(address, `has a certificate that is not trusted (${reason})`, 'check the host name, and give --ca-file');
      }
      throw new PrometheusError(address, `cannot be reached (${reason})`, 'check the URL, and that any port-forward runs', 'transient');
    }
  }

  /** Only the API's own error field is ever shown. A proxy's page may repeat the request. */
  private answerOf({ status, ok }: Response, text: string): Answer {
    const answer = parsed(text);
    if (ok && answer?.status === 'success') return answer;

    const fail = (problem: string, fix: string, failure?: Failure): never => {
      throw new PrometheusError(this.connection.address, problem, fix, failure);
    };
    if (status >= 300 && status < 400) fail(`redirects (HTTP ${status})`, 'give the final URL, or a token if it leads to a login page');
    if (status === 401 || status === 403) {
      fail(`refuses access (HTTP ${status})`, 'give a valid token with --token-file, and any tenant with --header');
    }
    const error = typeof answer?.error === 'string' ? answer.error : '';
    const problem = `answers HTTP ${status}${error && `: ${this.shown(error)}`}`;
    if (status !== 429 && TOO_LARGE.test(error)) fail(problem, 'raise that limit of the server', 'too-large');
    if (status === 429 || status >= 500) fail(problem, 'try again when the server is well', 'transient');
    if (error) fail(problem, 'see the server\'s log');
    return fail(`is not Prometheus's API (HTTP ${status})`, 'give the URL below which /api/v1/query lies, such as /prometheus on Mimir');
  }

  private warningsOf({ warnings, isPartial }: Answer): string[] {
    const all = [...warnings ?? [], ...isPartial ? ['some storage nodes did not answer'] : []];
    return all.filter(warning => !ANNOTATION.test(warning)).map(warning => this.shown(warning));
  }

  private shown(text: string): string {
    return withoutSecrets(text, this.connection).slice(0, LONGEST_SHOWN_ERROR);
  }
}

function parsed(text: string): Answer | undefined {
  try {
    return JSON.parse(text) as Answer | undefined;
  } catch {
    return undefined;
  }
}
