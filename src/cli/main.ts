import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseCommand, USAGE } from './arguments';
import { Checker } from './check/checker';
import { format, printable } from './check/formats';
import { Boundary, readBoundary, STANDARD_INPUT } from './check/sources';
import { InputError } from '../document/error';

export interface Terminal {
  /** Whether standard input is a keyboard, and so holds no manifests. */
  readonly interactive: boolean;
  readonly colour: boolean;
}

export interface Outcome {
  readonly stdout: string;
  readonly stderr: string;
  readonly exitCode: number;
}

enum ExitCode { PASSED, FAILED, UNREADABLE }

/** Runs a command line. It never throws. */
export async function main(args: string[], terminal: Terminal): Promise<Outcome> {
  try {
    return await run(args, terminal);
  } catch (error) {
    const message = error instanceof InputError ? error.message : `stopped on ${String(error)}; please report this`;
    return { stdout: '', stderr: complaint(message), exitCode: ExitCode.UNREADABLE };
  }
}

async function run(args: string[], { interactive, colour }: Terminal): Promise<Outcome> {
  const command = parseCommand(args);
  if (command.name !== 'check') {
    return { stdout: command.name === 'help' ? USAGE : `${packageVersion(__dirname)}\n`, stderr: '', exitCode: ExitCode.PASSED };
  }

  // Before users' rules load: a module that imports node:process leaves standard input unable to wait for data.
  const piped = standardInputFor(command.paths, interactive);
  const checker = await Checker.with(command.settings);
  const report = checker.check(command.paths.length > 0 ? command.paths : [STANDARD_INPUT], piped);
  const verdict = report.failed ? ExitCode.FAILED : ExitCode.PASSED;
  return {
    stdout: format(report, command.format, colour),
    stderr: report.unreadable.map(({ message }) => complaint(message)).join(''),
    exitCode: report.unreadable.length > 0 ? ExitCode.UNREADABLE : verdict,
  };
}

/** Without a PATH, input must come. A job would otherwise pass when its PATH is forgotten, or the program before the pipe fails. */
function standardInputFor(paths: readonly string[], interactive: boolean): Boundary | undefined {
  if (paths.length > 0) return paths.includes(STANDARD_INPUT) ? readBoundary(STANDARD_INPUT) : undefined;
  const piped = interactive ? undefined : readBoundary(STANDARD_INPUT);
  if (piped && piped.manifests.length + piped.unreadable.length + piped.unrendered > 0) return piped;
  throw new InputError({}, 'there is nothing to check', 'name a file or a folder, or pipe manifests in');
}

function complaint(message: string): string {
  return `cdk8s-efficiency: ${printable(message)}\n`;
}

function packageVersion(folder: string): string {
  const file = join(folder, 'package.json');
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as { version: string }).version : packageVersion(dirname(folder));
}
