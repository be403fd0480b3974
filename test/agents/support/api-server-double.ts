import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import { AddressInfo } from 'node:net';
import { join } from 'node:path';

/** A test double of the API server's list and watch, for the faults and sizes that a real one cannot be made to show. */
export class ApiServerDouble {
  /** Each object as JSON, so that serving a page costs next to nothing. */
  public readonly objects: Record<string, string[]> = { pods: [], nodes: [] };
  public readonly requests: Array<{ resource: string; query: Record<string, string>; authorization?: string }> = [];

  public version = 'v1.34.3-eks-4f2d9c1';

  /** Takes a request over by returning true. */
  public intercept?: (resource: string, query: Record<string, string>, response: ServerResponse) => unknown;

  private readonly watches = new Map<ServerResponse, string>();
  private readonly server = createServer((request, response) => this.handle(request, response));

  /** Starts listening on loopback, and returns a kubeconfig in the folder, whose token is in the file `token` beside it. */
  public async start(folder: string) {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    writeFileSync(join(folder, 'token'), 'first\n');
    writeFileSync(join(folder, 'kubeconfig'), JSON.stringify({
      'clusters': [{ name: 'double', cluster: { 'server': this.url, 'insecure-skip-tls-verify': true } }],
      'users': [{ name: 'agent', user: { tokenFile: 'token' } }],
      'contexts': [{ name: 'double', context: { cluster: 'double', user: 'agent' } }],
      'current-context': 'double',
    }));
    return join(folder, 'kubeconfig');
  }

  public get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  public stop() {
    this.server.close().closeAllConnections();
  }

  public watchesOf(resource: string) {
    return [...this.watches].filter(([, watched]) => watched === resource).map(([response]) => response);
  }

  public send(resource: string, type: string, object: object) {
    for (const watch of this.watchesOf(resource)) watch.write(`${JSON.stringify({ type, object })}\n`);
  }

  private handle(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url!, this.url);
    if (url.pathname === '/version') return void response.end(JSON.stringify({ gitVersion: this.version }));
    const resource = url.pathname.replace('/api/v1/', '');
    const query = Object.fromEntries(url.searchParams);
    this.requests.push({ resource, query, authorization: request.headers.authorization });
    if (this.intercept?.(resource, query, response)) return;

    response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
    if (query.watch) {
      this.watches.set(response.on('close', () => this.watches.delete(response)), resource);
      if (query.timeoutSeconds) setTimeout(() => response.end(), Number(query.timeoutSeconds) * 1000).unref();
      return;
    }
    const all = this.objects[resource];
    const start = Number(query.continue ?? 0);
    const end = start + Number(query.limit ?? all.length);
    const metadata = { resourceVersion: '1', continue: end < all.length ? String(end) : undefined };
    response.end(`{"metadata":${JSON.stringify(metadata)},"items":[${all.slice(start, end).join()}]}`);
  }
}
