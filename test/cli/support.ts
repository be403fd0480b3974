import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { main } from '../../src/cli/main';
import { configMap } from '../checks/rules/objects';
import { tempFolder } from '../support/synth';

export const yaml = (...objects: object[]) => objects.map(object => stringify(object, { version: '1.1' })).join('---\n');

export const GOOD = yaml(configMap());

/** One error, on line 7. */
export const BAD = yaml(configMap({ port: 80 }, { name: 'bad' }));

/** One warning. */
export const DOUBTFUL = yaml(configMap({}, { name: '${NAME}' }));

export function folderWith(files: Record<string, string | Buffer>) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Runs the command line within this process. */
export async function runWith({ colour }: { colour: boolean }, ...args: string[]) {
  const written = { stdout: '', stderr: '' };
  const stream = (name: keyof typeof written) => ({ write: (text: string) => written[name] += text });
  const terminal = { interactive: true, colour, stdout: stream('stdout'), stderr: stream('stderr'), exitCode: 0 };
  await main(args, terminal);
  return { ...written, exitCode: terminal.exitCode };
}

export const run = (...args: string[]) => runWith({ colour: false }, ...args);

export async function checkAsJson(...args: string[]) {
  const { stdout, stderr, exitCode } = await run('check', '--format', 'json', ...args);
  const findings: any[] = stdout ? JSON.parse(stdout).findings : [];
  return { findings, rules: findings.map(({ rule }) => rule), stderr, exitCode };
}
