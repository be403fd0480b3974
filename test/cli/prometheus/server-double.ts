import { once } from 'node:events';
import { createServer, IncomingHttpHeaders, RequestListener } from 'node:http';
import { createServer as createTlsServer, ServerOptions } from 'node:https';
import { AddressInfo } from 'node:net';

export interface Asked {
  readonly path: string;
  readonly parameters: Record<string, string>;
  readonly headers: IncomingHttpHeaders;
}

export interface Reply {
  readonly status?: number;
  readonly headers?: Record<string, string>;
  readonly body?: object | string;
}

export const success = (result: object[] = [], more = {}): Reply => ({ body: { status: 'success', data: { result }, ...more } });
export const failure = (status: number, error: string): Reply => ({ status, body: { status: 'error', error } });

/** A test double of Prometheus's HTTP API on loopback, for the faults that a real one does not show on demand. */
export async function serverDouble(reply: (asked: Asked, count: number) => Reply | Promise<Reply>, tls?: ServerOptions) {
  const asked: Asked[] = [];
  const listener: RequestListener = async ({ url, headers }, response) => {
    const { pathname, searchParams } = new URL(url!, 'http://double');
    const request = { path: pathname, parameters: Object.fromEntries(searchParams), headers };
    const { status = 200, body = '', headers: own } = await reply(request, asked.push(request));
    response.writeHead(status, own).end(typeof body === 'string' ? body : JSON.stringify(body));
  };
  const server = (tls ? createTlsServer(tls, listener) : createServer(listener)).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`, asked, stop };
}
