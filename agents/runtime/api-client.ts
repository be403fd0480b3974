import { IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest, RequestOptions } from 'node:https';
import { json, text as textOf } from 'node:stream/consumers';

/** How to reach the API server. */
export interface Credentials {
  readonly server: string;

  /** TLS settings and headers for one request. Files are read each time, since tokens and certificates rotate. */
  requestOptions(): Promise<RequestOptions>;
}

/** The API server's refusal, as a status code or as an event in a watch. */
export class ApiError extends Error {
  public constructor(public readonly code: number, message: string, public readonly retryAfterSeconds: number = 0) {
    super(`${code}: ${message}`);
  }
}

export interface ApiRequest {
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | undefined>>;

  /** For the whole exchange, since a dead connection may never report itself. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

const WRITES = {
  'create': { method: 'POST', type: 'application/json' },
  'replace': { method: 'PUT', type: 'application/json' },
  'json-patch': { method: 'PATCH', type: 'application/json-patch+json' },
  'merge-patch': { method: 'PATCH', type: 'application/merge-patch+json' },
  'strategic-merge-patch': { method: 'PATCH', type: 'application/strategic-merge-patch+json' },
} as const;

export interface ApiWrite extends ApiRequest {
  readonly verb: keyof typeof WRITES;
  readonly body: object;
}

interface Payload {
  readonly method: string;
  readonly type: string;
  readonly text: string;
}

/** Plain JSON over HTTP. The generated clients build a model of every field, which costs more than the parsing. */
export class ApiClient {
  public constructor(private readonly credentials: Credentials) {}

  public async get<T>(request: ApiRequest): Promise<T> {
    return await json(await this.open(request)) as T;
  }

  /** An answer's text, or nothing once it passes a length. The rest of it is then never read. */
  public async textWithin(longest: number, request: ApiRequest): Promise<string | undefined> {
    let text = '';
    for await (const chunk of (await this.open(request)).setEncoding('utf8')) {
      text += chunk as string;
      if (text.length > longest) return undefined;
    }
    return text;
  }

  /** Returns the object as the server stored it. */
  public async write<T>({ verb, body, ...request }: ApiWrite): Promise<T> {
    return await json(await this.open(request, { ...WRITES[verb], text: JSON.stringify(body) })) as T;
  }

  /** The JSON values that the server sends, one per line. */
  public async *stream<T>(request: ApiRequest): AsyncGenerator<T> {
    yield* jsonLines<T>(await this.open(request));
  }

  private async open({ path, query = {}, timeoutMs, signal }: ApiRequest, payload?: Payload): Promise<IncomingMessage> {
    const url = new URL(`${this.credentials.server}${path}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const options = await this.credentials.requestOptions();
    const content = payload && { 'content-type': payload.type };
    const headers = { ...options.headers, ...content, 'accept': 'application/json', 'user-agent': 'cdk8s-efficiency' };

    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      let incoming: IncomingMessage | undefined;
      const send = url.protocol === 'http:' ? httpRequest : httpsRequest;
      const outgoing = send(url, { ...options, method: payload?.method, headers, signal });
      const timer = setTimeout(() => (incoming ?? outgoing).destroy(new Error(`timed out after ${timeoutMs} ms`)), timeoutMs);
      outgoing.on('response', message => resolve(incoming = message)).on('error', reject).on('close', () => clearTimeout(timer));
      outgoing.end(payload?.text);
    });
    if (response.statusCode === 200 || response.statusCode === 201) return response;
    throw new ApiError(response.statusCode ?? 0, messageIn(await textOf(response)), Number(response.headers['retry-after']) || 0);
  }
}

async function* jsonLines<T>(response: IncomingMessage): AsyncGenerator<T> {
  let unfinished = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const lines = (chunk as string).split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      if (line.trim()) yield JSON.parse(line) as T;
    }
  }
}

/** A proxy in front of the API server may answer with something other than a `Status`. */
function messageIn(body: string): string {
  try {
    return (JSON.parse(body) as { message?: string }).message ?? body.slice(0, 200);
  } catch {
    return body.slice(0, 200);
  }
}
