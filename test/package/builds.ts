import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/synth';

export const ROOT = join(__dirname, '../..');

// npm passes its settings on to scripts as variables, which would make a user's project look like this one.
const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name));
const ENV = { ...Object.fromEntries(inherited), npm_config_audit: 'false', npm_config_fund: 'false', npm_config_prefer_offline: 'true' };

/** Runs a program, whatever its outcome. */
export function tryRun(cwd: string, [program, ...args]: string[], env: Record<string, string> = {}) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>(resolve => {
    execFile(program, args, { cwd, env: { ...ENV, ...env }, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code ?? error.signal : 0, stdout, stderr }));
  });
}

/** Runs a program that must succeed, and returns its output. */
export async function run(cwd: string, command: string[], env: Record<string, string> = {}) {
  const { status, stdout, stderr } = await tryRun(cwd, command, env);
  if (status !== 0) throw new Error(`${command.join(' ')} ended with ${status}:\n${stdout}\n${stderr}`);
  return stdout;
}

/** Starts the work at its first call, and gives every call the same outcome. */
function once<T>(work: () => Promise<T>) {
  let outcome: Promise<T> | undefined;
  return () => outcome ??= work();
}

/** `npm pack`, which also leaves the compiled library in this checkout. */
const tarball = once(async () => {
  const destination = tempFolder();
  await run(ROOT, ['npm', 'pack', '--pack-destination', destination]);
  return join(destination, readdirSync(destination)[0]);
});

/** A repository of the files as they are now, committed or not. */
async function gitUrl() {
  const copy = tempFolder();
  const files = (await run(ROOT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])).split('\0');
  for (const file of files.filter(path => path && existsSync(join(ROOT, path)))) cpSync(join(ROOT, file), join(copy, file));
  await run(copy, ['git', 'init', '--quiet']);
  await run(copy, ['git', 'add', '--all']);
  await run(copy, ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '--message=Copy']);
  return `git+file://${copy}`;
}

async function wheel() {
  await tarball();
  const destination = join(ROOT, 'dist/python');
  rmSync(destination, { recursive: true, force: true });
  // The task packs the library, which would compile it once more.
  await run(ROOT, ['npm', 'run', 'package:python'], { npm_config_ignore_scripts: 'true' });
  return join(destination, readdirSync(destination).find(file => file.endsWith('.whl'))!);
}

async function gitProject() {
  const project = tempFolder();
  writeFileSync(join(project, 'package.json'), '{ "private": true }');
  await run(project, ['npm', 'install', await gitUrl()]);
  return project;
}

/** The first block of the README that holds this text. */
export function readmeBlock(text: string) {
  const blocks = Array.from(readFileSync(join(ROOT, 'README.md'), 'utf8').matchAll(/^```\w+\n(.*?)^```$/gms), ([, block]) => block);
  return blocks.find(block => block.includes(text))!;
}

async function readmeProject() {
  const project = join(tempFolder(), 'energy');
  mkdirSync(project);
  await run(project, ['sh', '-ec', readmeBlock('npm init')], { PACKAGE: await tarball() });
  return project;
}

async function virtualEnvironment() {
  const folder = tempFolder();
  await run(folder, ['python3', '-m', 'venv', '.']);
  // Compiling cdk8s-plus ahead would take longer than the one run that follows.
  await run(folder, [join(folder, 'bin/pip'), 'install', '--no-compile', await wheel()]);
  return folder;
}

/** A fresh folder with the package installed, for each way in which users get it. */
export const installed = {
  fromTarball: once(readmeProject),
  fromGit: once(gitProject),
  inPython: once(virtualEnvironment),
};
