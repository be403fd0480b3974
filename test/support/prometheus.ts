import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unpackFromDebian } from './debian';
import { eventually } from './eventually';

const BIN = join(unpackFromDebian('prometheus', ['prometheus']), 'usr/bin');

export const PROMTOOL = join(BIN, 'promtool');

interface ServerOptions {
  readonly flags?: readonly string[];

  /** Writes blocks into the folder `data` below this one. */
  readonly fill?: (folder: string) => void;
}

/** Starts a real Prometheus on loopback, with some more files beside its configuration. */
export async function startPrometheus(config: object, files: Record<string, string> = {}, { flags = [], fill }: ServerOptions = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'prometheus-'));
  fill?.(cwd);
  for (const [name, text] of Object.entries({ ...files, 'prometheus.yml': JSON.stringify(config) })) writeFileSync(join(cwd, name), text);
  const address = `127.0.0.1:${await freePort()}`;
  const own = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${address}`, '--log.level=error'];
  const child = spawn(join(BIN, 'prometheus'), [...own, ...flags], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  const url = `http://${address}`;
  await eventually(async () => assert((await fetch(`${url}/-/ready`)).ok, 'Prometheus is not ready'));

  const get = async (path: string, parameters: Record<string, string> = {}) => {
    const answer = await (await fetch(`${url}/api/v1/${path}?${new URLSearchParams(parameters)}`)).json() as any;
    if (answer.error) throw new Error(`${answer.error}: ${JSON.stringify(parameters)}`);
    return answer.data;
  };
  return {
    url,
    get,

    /** An instant query, by default now. */
    query: async (query: string, seconds = Date.now() / 1000): Promise<Array<{ labels: Record<string, string>; value: number }>> =>
      (await get('query', { query, time: `${seconds}` })).result
        .map(({ metric, value }: any) => ({ labels: metric, value: Number(value[1]) })),
    stop: async () => {
      child.kill();
      await exited;
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}

export type Prometheus = Awaited<ReturnType<typeof startPrometheus>>;

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
