import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NODES, nodeJson, oversizePodJson, podJson } from './cluster';
import { parseSamples, peakMiB, startAgent } from '../../test/agents/support/agent-process';
import { ApiServerDouble } from '../../test/agents/support/api-server-double';
import { eventually } from '../../test/support/eventually';
import { Benchmark, median, ROUNDS } from '../measure';

const SMALL = 15_000;
const LARGE = 150_000;
const TYPICAL_NODES = 100;
const SCRAPES = 10;
const PATIENCE_SECONDS = 600;

/** The `requests` agent on replayed clusters. Times are by the clock, from the first list to the last watch. */
export const podRequestMetrics: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'cdk8s-efficiency-bench-'));
  const server = new ApiServerDouble();
  const replay = new Replay(server, await server.start(folder));
  const pods = Array.from({ length: LARGE }, (_, index) => podJson(index));
  const oversize = Array.from({ length: 500 }, (_, index) => oversizePodJson(index));
  const nodes = Array.from({ length: NODES }, (_, index) => nodeJson(index));

  const rounds: Array<Record<string, Figures>> = [];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      server.objects.nodes = nodes.slice(0, TYPICAL_NODES);
      server.objects.pods = pods.filter((_, index) => index % NODES < TYPICAL_NODES);
      const typical = await replay.agent();

      server.objects.pods = [...server.objects.pods, ...oversize];
      const withOversize = await replay.agent();

      server.objects.nodes = nodes;
      server.objects.pods = pods.slice(0, SMALL);
      const small = await replay.agent();
      const smallDownload = await replay.script('download.mjs');
      const informer = await replay.script('informer.mjs');

      server.objects.pods = pods;
      const large = await replay.agent();
      rounds.push({ typical, withOversize, small, smallDownload, informer, large, largeDownload: await replay.script('download.mjs') });
    }
  } finally {
    server.stop();
    rmSync(folder, { recursive: true });
  }

  const of = (run: string, figure: keyof Figures): number => median(rounds.map(round => round[run][figure] ?? NaN));
  const series = of('small', 'series');
  if (series !== of('large', 'series')) throw new Error(`the two sizes give ${series} and ${of('large', 'series')} series`);
  const compare = (name: string, unit: string, value: number, baseline: number, target?: number) =>
    ({ name, unit, value, baseline, target });
  return [
    compare('Peak RSS at 3,000 pods on 100 nodes, against the default request', 'MiB', of('typical', 'peakMiB'), 128),
    compare('The same with 500 oversize pods, against the default limit', 'MiB', of('withOversize', 'peakMiB'), 384, 1),
    compare('Peak RSS at 15,000 pods, against the stock informer', 'MiB', of('small', 'peakMiB'), of('informer', 'peakMiB'), 0.5),
    compare('Peak RSS at 150,000 pods, against the budget', 'MiB', of('large', 'peakMiB'), 256, 1),
    compare('First sync of 15,000 pods, against download and parse', 'ms', of('small', 'syncMs'), of('smallDownload', 'syncMs'), 2),
    compare('First sync of 150,000 pods, against download and parse', 'ms', of('large', 'syncMs'), of('largeDownload', 'syncMs'), 2),
    compare(`Scrape of ${series} series at 150,000 pods, against 15,000`, 'ms', of('large', 'scrapeMs'), of('small', 'scrapeMs'), 1.5),
  ];
};

interface Figures {
  readonly syncMs: number;
  readonly peakMiB: number;
  readonly scrapeMs?: number;
  readonly series?: number;
}

class Replay {
  public constructor(private readonly server: ApiServerDouble, private readonly kubeconfig: string) {}

  /** Its peak covers the first sync, the scrapes, and a second list after its watch expires. */
  public async agent(): Promise<Figures> {
    const synced = this.nextSync();
    const agent = await startAgent(this.kubeconfig, ['requests', '--node-label=pool=pool']);
    try {
      const syncMs = await synced;
      const scrapes: number[] = [];
      let metrics = '';
      for (let scrape = 0; scrape < SCRAPES; scrape++) {
        const start = performance.now();
        metrics = await agent.metrics();
        scrapes.push(performance.now() - start);
      }
      const samples = parseSamples(metrics);
      const counted = samples.filter(({ name }) => name === 'efficiency_pods').reduce((sum, { value }) => sum + value, 0);
      if (counted !== this.server.objects.pods.length) throw new Error(`the agent counted ${counted} pods`);

      const lists = (): number => agent.logs.filter(({ message, resource }) => message === 'listed' && resource === 'pods').length;
      await eventually(() => {
        this.server.send('pods', 'ERROR', { code: 410, message: 'expired' });
        if (lists() < 2) throw new Error('the agent did not list again');
      }, PATIENCE_SECONDS);
      await agent.metrics();
      return { syncMs, peakMiB: peakMiB(agent.child), scrapeMs: median(scrapes), series: samples.length };
    } finally {
      await agent.stop();
    }
  }

  public async script(file: string): Promise<Figures> {
    const synced = this.nextSync();
    const env = { KUBECONFIG: this.kubeconfig };
    const child = spawn(process.execPath, [join(__dirname, file), this.server.url], { env, stdio: 'inherit' });
    const exited = once(child, 'exit');
    try {
      const syncMs = await Promise.race([synced, exited.then(() => Promise.reject(new Error(`${file} ended early`)))]);
      return { syncMs, peakMiB: peakMiB(child) };
    } finally {
      child.kill();
      await exited;
    }
  }

  /** Timed at the server, so that loading a client's code is left out for all alike. */
  private nextSync(): Promise<number> {
    return new Promise(resolve => {
      const watched = new Set<string>();
      let start: number | undefined;
      this.server.intercept = (resource, query) => {
        start ??= performance.now();
        if (query.watch && watched.add(resource).size === 2) resolve(performance.now() - start);
      };
    });
  }
}
