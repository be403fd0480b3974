import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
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
  const { findings = [], notJudged = [], judged } = JSON.parse(stdout || '{}') as { findings?: any[]; notJudged?: any[]; judged?: any };
  return { findings, rules: findings.map(({ rule }) => rule), notJudged, judged, stderr, exitCode };
}

/** Checks some files. Each finding reads `file:line severity rule`, and each thing that was not judged `file reason`. */
export async function checkFiles(files: Record<string, string>, below = '', ...flags: string[]) {
  const folder = folderWith(files);
  const result = await checkAsJson(...flags, join(folder, below));
  return {
    ...result,
    found: result.findings.map(({ file, line, severity, rule }) => `${relative(folder, file)}:${line} ${severity} ${rule}`),
    skipped: result.notJudged.map(({ file, reason }) => `${relative(folder, file)} ${reason}`),
  };
}

/** Has the tests of a file see only these programs. */
export function withPrograms(folder: () => string) {
  const { PATH } = process.env;
  beforeAll(() => void (process.env.PATH = folder()));
  afterAll(() => void (process.env.PATH = PATH));
}

export const withoutKustomize = () => withPrograms(tempFolder);
