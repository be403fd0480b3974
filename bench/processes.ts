import { spawnSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { globSync } from 'fast-glob';
import { median, ROUNDS } from './measure';

const ROOT = join(__dirname, '..');

/** Compiles the library file by file, as it is published but without jsii's minutes, and returns the package's folder. */
export function compileLibrary(): string {
  const folder = join(ROOT, 'dist/bench');
  rmSync(folder, { recursive: true, force: true });
  const entryPoints = globSync('{src,imports}/**/*.{ts,json}', { cwd: ROOT, absolute: true });
  buildSync({ entryPoints, outdir: join(folder, 'lib'), format: 'cjs', platform: 'node', target: 'node20', loader: { '.json': 'copy' } });
  cpSync(join(ROOT, 'package.json'), join(folder, 'package.json'));
  return folder;
}

/**
 * Runs a shell command in a folder, and returns the CPU time of the processes that it started, in milliseconds.
 * The environment is empty: a variable such as NODE_EXTRA_CA_CERTS slows every start of Node.
 */
export function cpuMsOf(folder: string, command: string): number {
  const options = { cwd: folder, env: { HOME: folder }, encoding: 'utf8' } as const;
  const { status, stdout, stderr } = spawnSync('/bin/sh', ['-ec', `${command}; times`], options);
  if (status !== 0) throw new Error(`${command} failed:\n${stderr}`);
  // `times` ends with the user and system time of the shell's children.
  return [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2)
    .reduce((sum, [, minutes, seconds]) => sum + (Number(minutes) * 60 + Number(seconds)) * 1000, 0);
}

/** The median for each command. They take turns, so that a busy spell of the machine hits them all. */
export function medianCpuMsOf(folder: string, commands: readonly string[]): number[] {
  const rounds = Array.from({ length: ROUNDS }, () => commands.map(command => cpuMsOf(folder, command)));
  return commands.map((_, index) => median(rounds.map(round => round[index])));
}
