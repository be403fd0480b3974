import { setMaxListeners } from 'node:events';
import { AddressInfo } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { Gauge, Registry } from 'prom-client';
import { Agent, RunningAgent } from './agent';
import { ApiClient } from './api-client';
import { loadCredentials } from './credentials';
import { describeError, jsonLog, Log } from './log';
import { integerOption, UsageError } from './options';
import { serve } from './server';
import { AGENT_PORT } from '../../src/kube/agent-port';

const WRONG_USE = 2;

const PORT = integerOption('--port', 'serves /metrics, /healthz and /readyz; 0 picks a free port', {
  fallback: AGENT_PORT,
  minimum: 0,
  maximum: 65535,
});

/** Runs the agent that the command line names until it is told to stop, and exits. */
export async function run(agents: readonly Agent[]): Promise<void> {
  const program = new Command('main.js')
    .addHelpText('afterAll', '\nIt uses KUBECONFIG when that is set, and otherwise its pod\'s ServiceAccount.')
    .exitOverride(({ exitCode }) => process.exit(exitCode && WRONG_USE));
  for (const agent of agents) {
    const command = program.command(agent.command).description(agent.summary);
    for (const option of [...agent.options, PORT]) command.addOption(option);
    command.action(async (settings: { port: number }) => {
      const log = jsonLog(agent.command);
      try {
        await runAgent(agent, settings, log);
        process.exit(0);
      } catch (error) {
        if (error instanceof UsageError) command.error(error.message);
        log('error', 'stopped by an unexpected error', { error: describeError(error), stack: (error as Error).stack });
        process.exit(1);
      }
    });
  }
  await program.parseAsync();
}

async function runAgent(agent: Agent, settings: { port: number }, log: Log): Promise<void> {
  const api = new ApiClient(loadCredentials(process.env));
  // V8 otherwise lets the heap grow to four times what is live, and the pod would have to reserve that.
  setFlagsFromString('--heap-growing-percent=25');

  const stop = new AbortController();
  // Every request that is under way listens to it, and Node would take more than ten for a leak.
  setMaxListeners(0, stop.signal);
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());

  const registry = new Registry();
  const running: RunningAgent = agent.start(settings, { api, log, registry, signal: stop.signal });
  const isReady = (): boolean => !stop.signal.aborted && running.isReady();
  new Gauge({
    name: 'efficiency_agent_ready',
    help: 'Whether the agent is in step with the API server.',
    registers: [registry],
    collect() { this.set(Number(isReady())); },
  });

  const server = await serve(settings.port, { registry, log, isReady });
  log('info', 'started', { port: (server.address() as AddressInfo).port });
  await running.stopped;
  server.close().closeAllConnections();
  log('info', 'stopped');
}
