import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PastSeries } from './backfill';
import { unpackFromDebian } from './debian';
import { eventually } from './eventually';
import { freePort } from './prometheus';
import { tempFolder } from './synth';

/** Debian's release, unless the variable names another's program. */
const PROGRAM = process.env.VICTORIA_METRICS
  ?? join(unpackFromDebian('victoria-metrics', ['victoria-metrics']), 'usr/bin/victoria-metrics');

/** Starts a real VictoriaMetrics on loopback that holds these series. */
export async function startVictoriaMetrics(series: Iterable<PastSeries>) {
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`-httpListenAddr=${address}`, `-storageDataPath=${tempFolder()}`, '-retentionPeriod=100y', '-loggerLevel=ERROR'];
  const child = spawn(PROGRAM, flags, { stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  const url = `http://${address}`;
  const send = async (path: string, request?: RequestInit) => assert((await fetch(`${url}/${path}`, request)).ok, `${path} failed`);

  const lines = Array.from(series, ({ name, labels, points }) => {
    const all = [...points];
    return { metric: { __name__: name, ...labels }, values: all.map(([, value]) => value), timestamps: all.map(([at]) => at * 1000) };
  }).filter(({ values }) => values.length > 0);
  await eventually(() => send('health'));
  await send('api/v1/import', { method: 'POST', body: lines.map(line => JSON.stringify(line)).join('\n') });
  // It parses and indexes in the background.
  await eventually(async () => {
    await send('internal/force_flush');
    const stored = await (await fetch(`${url}/api/v1/export/csv?format=__value__&match[]={__name__!=""}&start=1`)).text();
    assert.equal(stored.split('\n').filter(line => /\d/.test(line)).length, lines.reduce((sum, { values }) => sum + values.length, 0));
  });
  const stop = async () => {
    child.kill();
    await exited;
  };
  return { url, stop };
}
