import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command, CommanderError } from 'commander';
import { addCheckCommand } from './check/command';
import { addRecommendCommand } from './recommend/command';
import { addReportCommand } from './report/command';
import { ExitCode, tell, Terminal } from './terminal';
import { InputError } from '../document/error';

/** Each adds itself with `program.command(…)`, and so inherits the handling of output and errors. */
const COMMANDS: ReadonlyArray<(program: Command, terminal: Terminal) => void> = [
  addCheckCommand,
  addReportCommand,
  addRecommendCommand,
];

/** Runs a command line, and sets the terminal's exit code. It never throws. */
export async function main(args: readonly string[], terminal: Terminal): Promise<void> {
  const program = new Command('cdk8s-efficiency')
    .version(packageVersion(__dirname), '--version', 'show the version')
    .exitOverride()
    .configureOutput({
      writeOut: text => terminal.stdout.write(text),
      writeErr: text => terminal.stderr.write(text),
      outputError: text => tell(terminal, text.replace(/^error: /, '').trimEnd().replaceAll('\n', ' ')),
    });
  for (const addCommand of COMMANDS) addCommand(program, terminal);

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    terminal.exitCode = ExitCode.UNUSABLE_INPUT;
    if (error instanceof InputError) tell(terminal, error.message);
    else if (!(error instanceof CommanderError)) tell(terminal, `stopped on ${String(error)}; please report this`);
  }
}

/** The source and the compiled files lie at different depths. */
function packageVersion(folder: string): string {
  const file = join(folder, 'package.json');
  if (existsSync(file)) return (JSON.parse(readFileSync(file, 'utf8')) as { version: string }).version;
  return folder === dirname(folder) ? 'unknown' : packageVersion(dirname(folder));
}
