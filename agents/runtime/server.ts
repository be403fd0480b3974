import { once } from 'node:events';
import { createServer, Server } from 'node:http';
import { Registry } from 'prom-client';
import { describeError, Log } from './log';
import { UsageError } from './options';

const REQUEST_TIMEOUT_MS = 10_000;

export interface Endpoints {
  readonly registry: Registry;
  readonly log: Log;
  isReady(): boolean;
}

interface Reply {
  readonly status: number;
  readonly body: string;
  readonly type?: string;
}

/** Serves `/metrics`, `/healthz` and `/readyz`. */
export async function serve(port: number, endpoints: Endpoints): Promise<Server> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    void replyTo(request.url?.split('?')[0], endpoints).then(({ status, body, type = 'text/plain' }) => {
      response.writeHead(status, { 'content-type': type }).end(body);
    });
  });
  try {
    await once(server.listen(port), 'listening');
  } catch (error) {
    throw new UsageError(`cannot listen on port ${port} (${describeError(error)})`, 'choose another with --port');
  }
  return server;
}

async function replyTo(path: string | undefined, endpoints: Endpoints): Promise<Reply> {
  switch (path) {
    // A restart would not bring the API server back, so health does not depend on it.
    case '/healthz': return { status: 200, body: 'ok\n' };
    case '/readyz': return endpoints.isReady() ? { status: 200, body: 'ok\n' } : { status: 503, body: 'not ready\n' };
    case '/metrics': return metricsReply(endpoints);
    default: return { status: 404, body: 'not found; try /metrics, /healthz or /readyz\n' };
  }
}

async function metricsReply({ registry, log }: Endpoints): Promise<Reply> {
  try {
    return { status: 200, body: await registry.metrics(), type: registry.contentType };
  } catch (error) {
    log('error', 'cannot collect the metrics', { error: describeError(error) });
    return { status: 500, body: 'cannot collect the metrics\n' };
  }
}
