import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { InvalidArgumentError, Option } from 'commander';
import { SizerName } from './cluster/histories';
import { NodeSizer } from './node-sizer';
import { Agent } from '../runtime/agent';
import { integerOption } from '../runtime/options';

const STEP_MS = 1000;

/** A growing young generation and the optimizing compilers would each take about 20 MiB on every node, for a loop that mostly sleeps. */
const FRUGAL_V8 = ['--semi-space-growth-factor=1', '--no-turbofan', '--no-maglev'];

interface Settings {
  readonly node: string;
  readonly sizer?: SizerName;
  readonly orders: string;
  readonly cgroups: string;
  readonly resizesPerMinute: number;
}

export const rightsizeAgent: Agent<Settings> = {
  command: 'rightsize',
  summary: 'Resizes the enrolled containers of one node in place, from their use and memory pressure.',
  options: [
    new Option('--node <name>', 'the node whose pods it sizes').makeOptionMandatory(),
    new Option('--orders <file>', 'the policies, as a RightSizer writes them; read again whenever it changes').makeOptionMandatory(),
    new Option('--sizer <namespace/name>', 'its RightSizer, whose ConfigMaps keep the history of use').argParser(parseSizer),
    new Option('--cgroups <folder>', 'where the host\'s cgroups are mounted').default('/host/cgroup'),
    integerOption('--resizes-per-minute', 'how often it may resize on this node; urgent growth has as many turns again', {
      fallback: 30,
      minimum: 1,
      maximum: 600,
    }),
  ],

  start(settings, context) {
    // Every request in flight listens to it, and a full node has many.
    setMaxListeners(0, context.signal);
    for (const v8Flag of FRUGAL_V8) setFlagsFromString(v8Flag);
    const sizer = new NodeSizer(context, {
      node: settings.node,
      sizer: settings.sizer,
      ordersFile: settings.orders,
      cgroupMount: settings.cgroups,
      resizesPerMinute: settings.resizesPerMinute,
    });
    return { isReady: () => sizer.isReady, stopped: keepStepping(sizer, context.signal) };
  },
};

function parseSizer(text: string): SizerName {
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it like efficiency/sizer.');
  return { namespace, name };
}

async function keepStepping(sizer: NodeSizer, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const started = performance.now();
    sizer.step(Date.now() / 1000);
    // On a node that starves the agent, steps must leave time for the writes that they start.
    await sleep(Math.max(started + STEP_MS - performance.now(), STEP_MS / 2), undefined, { signal }).catch(() => undefined);
  }
}
