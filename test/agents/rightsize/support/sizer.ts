import { setImmediate as yieldToIo, setTimeout as sleep } from 'node:timers/promises';
import { Registry } from 'prom-client';
import { NODE, NodeDouble, PodDouble } from './node-double';
import { NodeSizer } from '../../../../agents/rightsize/node-sizer';
import { ApiClient, ApiRequest, ApiWrite } from '../../../../agents/runtime/api-client';
import { MIB, parseQuantity } from '../../../../src/kube/quantity';
import { tempFolder } from '../../../support/synth';
import { parseSamples } from '../../support/agent-process';

/** Lowers limits after 30 seconds, in one step. */
export const QUICK = {
  mode: 'requests-and-limits',
  memory: { min: '50M', intervalSeconds: 1, maxDecrease: 0.5 },
  cpu: { min: '80m', intervalSeconds: 1, maxDecrease: 0.5 },
};

/** Knows when the agent has nothing left on the wire, so that simulated time can move on. */
class CountingClient extends ApiClient {
  public unanswered = 0;
  public received = 0;

  public override get<T>(request: ApiRequest) {
    return this.counted(super.get<T>(request));
  }

  public override textWithin(longest: number, request: ApiRequest) {
    return this.counted(super.textWithin(longest, request));
  }

  public override write<T>(request: ApiWrite) {
    return this.counted(super.write<T>(request));
  }

  public override async *stream<T>(request: ApiRequest) {
    for await (const event of super.stream<T>(request)) {
      yield event;
      this.received++;
    }
  }

  private counted<T>(reply: Promise<T>) {
    this.unanswered++;
    return reply.finally(() => this.unanswered--);
  }
}

export const STARTS_AT = Date.parse('2026-01-02T00:00:00Z') / 1000;

const cleanUps: Array<() => unknown> = [];
afterEach(() => cleanUps.splice(0).forEach(cleanUp => cleanUp()));

export async function startNode(policy: object = QUICK) {
  const node = new NodeDouble(tempFolder());
  await node.start();
  node.order(policy);
  cleanUps.push(() => node.server.stop());
  return node;
}

/** The agent in this process, on a simulated clock. */
export function startSizer(node: NodeDouble, resizesPerMinute = 30) {
  const api = new CountingClient({ server: node.server.url, requestOptions: async () => ({}) });
  const registry = new Registry();
  const stop = new AbortController();
  const logs: any[] = [];
  const log = (level: string, message: string, details?: object) => void logs.push({ level, message, ...details });
  const settings = {
    node: NODE, sizer: { namespace: 'efficiency', name: 'sizer' }, ordersFile: node.ordersFile, cgroupMount: node.cgroups, resizesPerMinute,
  };
  const sizer = new NodeSizer({ api, log, registry, signal: stop.signal }, settings);
  cleanUps.push(() => stop.abort());
  api.received = node.sent;

  let now = STARTS_AT;
  const isQuiet = () => api.unanswered === 0 && api.received >= node.sent && logs
    .filter(({ message }) => message === 'listed').length <= node.server.requests.filter(({ query }) => query.watch).length;
  const settle = async () => {
    await yieldToIo();
    while (!isQuiet()) await sleep(1);
  };
  return {
    logs,
    isReady: () => sizer.isReady,
    stop: () => stop.abort(),
    now: () => now,

    async run(seconds: number) {
      for (let second = 0; second < seconds; second++) {
        await settle();
        node.advance();
        sizer.step(++now);
      }
      await settle();
    },

    /** The samples of `efficiency_rightsize_NAME` that have these labels. */
    async samples(name: string, wanted: Record<string, string> = {}) {
      return parseSamples(await registry.metrics()).filter(sample => sample.name === `efficiency_rightsize_${name}`
        && Object.entries(wanted).every(([key, value]) => sample.labels[key] === value));
    },
  };
}

/** The memory limit in a container's spec, in MiB. */
export function memoryLimit({ object }: PodDouble, index = 0) {
  return parseQuantity(object.spec.containers[index].resources.limits.memory)! / MIB;
}

/** A stored history of whole days up to yesterday, each with these peaks in MiB and millicores. */
export function storedDays(count: number, memory: number, cpu: number, until = STARTS_AT) {
  return [until, ...Array.from({ length: count }, (_, ago) => [STARTS_AT / 86_400 - 1 - ago, 86_400, memory * MIB, cpu].join())].join(' ');
}

export function reasonsFor(node: NodeDouble, { object }: PodDouble) {
  return node.events.filter(({ involvedObject }) => involvedObject.uid === object.metadata.uid).map(({ reason }) => reason);
}
