import { Option } from 'commander';
import { Registry } from 'prom-client';
import { ApiClient } from './api-client';
import { Log } from './log';

/** What the runtime gives an agent. */
export interface AgentContext {
  readonly api: ApiClient;
  readonly log: Log;

  /** Served at `/metrics`. */
  readonly registry: Registry;

  /** Aborts when the process is asked to stop. */
  readonly signal: AbortSignal;
}

export interface RunningAgent {
  /** Served at `/readyz`. */
  isReady(): boolean;

  /** Settles once the agent has stopped. */
  readonly stopped: Promise<unknown>;
}

/** One of the programs in the image. */
export interface Agent<Settings = unknown> {
  readonly command: string;
  readonly summary: string;
  readonly options: readonly Option[];
  start(settings: Settings, context: AgentContext): RunningAgent;
}
