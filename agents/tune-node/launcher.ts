import { ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Request } from './request';
import { describeError, Log } from '../runtime/log';

/** A rollback and then a restore must fit in the pod's grace period. */
const PATIENCE_MS = 45_000;
const LONGEST_FAULT = 400;

/** TuneD says how it fares only in its log. */
const APPLIED = /\bstatic tuning from profile '.*' applied$/;
const LOG_LINE = /\b(WARNING|ERROR|CRITICAL) +[\w.]+: (.*)/;

/** As reversible_tuned.py says it. */
const NOT_RESTORED = 'cannot put ';

/** It only warns of these, though the setting then has no effect. */
const NO_EFFECT = /^(None of the scaling governors|Unknown option|energy_performance_preference value)/;

/**
 * Every `[cpu]` section probes with a tool that fails without the module `msr`; a failure to set a bias has a line of its own.
 * The script of the stock `powersave` reads a file that a kernel without Wi-Fi lacks.
 */
const HARMLESS = /^(Executing '?x86_energy_perf_policy|script .* error output: 'cat: \/proc\/net\/wireless: [^:]*'$)/;

/** One process of reversible_tuned.py. */
export class Launcher {
  public applied = false;

  /** The first thing that went wrong. */
  public fault?: string;

  /** The first value that it could not restore. */
  public leftover?: string;
  public hasEnded = false;

  /** Whether it left the node as it was before any tuning. */
  private readonly ended: Promise<boolean>;
  private readonly child: ChildProcess;

  /** Applies a request or, without one, restores what an earlier process has left. */
  public constructor([program, ...args]: readonly string[], request: Request | undefined, log: Log, onChange: () => void) {
    const child = this.child = spawn(program, [...args, request ? 'apply' : 'restore'], { stdio: ['pipe', 'ignore', 'pipe'] });
    child.stdin.on('error', () => undefined).end(JSON.stringify(request));
    let lastLine = '';
    createInterface(child.stderr).on('line', line => {
      const [, level, message] = LOG_LINE.exec(lastLine = line) ?? [];
      log(level ? 'warn' : 'info', line, { source: 'tuned' });
      const isFault = level === 'WARNING' ? NO_EFFECT.test(message) : level && !HARMLESS.test(message);
      if (isFault) this.fault ??= message.slice(0, LONGEST_FAULT);
      if (message?.startsWith(NOT_RESTORED)) this.leftover ??= message.slice(0, LONGEST_FAULT);
      this.applied ||= APPLIED.test(line);
      onChange();
    });
    child.on('error', error => this.fault ??= `cannot start ${program} (${describeError(error)}); use the image of tuned.Dockerfile`);

    // A script that TuneD started may outlive it, and hold the pipe open.
    child.on('exit', () => setTimeout(() => child.stderr.destroy(), 1000));
    this.ended = new Promise(resolve => child.on('close', (status, signal) => {
      if (signal) this.fault = `TuneD was killed by ${signal}`;
      else if (status !== 0 || (request && !this.applied)) this.fault ??= `TuneD has stopped: ${lastLine.slice(0, LONGEST_FAULT)}`;
      this.hasEnded = true;
      resolve(status === 0);
      onChange();
    }));
  }

  /** Has it roll back. Returns whether the node is then as it was. */
  public stop(): Promise<boolean> {
    this.child.kill('SIGTERM');
    return this.finish();
  }

  /** Waits for its end, but not for ever. */
  public finish(): Promise<boolean> {
    const timer = setTimeout(() => this.child.kill('SIGKILL'), PATIENCE_MS);
    return this.ended.finally(() => clearTimeout(timer));
  }
}
