#!/usr/bin/env node
import { isatty } from 'node:tty';
import { setFlagsFromString } from 'node:v8';
import { main } from './main';
import { ExitCode, Terminal } from './terminal';

// Node would let the heap grow to four times what is in use, which for a large cluster is more than a CI job has.
setFlagsFromString('--heap-growing-percent=50');

// A reader such as `head` may leave early. The exit code still tells the result.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

const terminal: Terminal = {
  interactive: isatty(0),
  colour: isatty(1) && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
  stdout: process.stdout,
  stderr: process.stderr,
  exitCode: ExitCode.PASSED,
};

void main(process.argv.slice(2), terminal).then(() => {
  // Not `process.exit()`, which would cut off what a pipe has not yet taken.
  process.exitCode = terminal.exitCode;
});
