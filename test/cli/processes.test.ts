import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { BAD, DOUBTFUL, folderWith, GOOD, yaml } from './support';
import { ValidationPlugin } from '../../src';
import { configMap } from '../checks/rules/objects';
import { tempFile } from '../support/synth';

const ROOT = join(__dirname, '../..');
jest.setTimeout(120_000);

/** The source as plain JavaScript, which starts faster than through a loader. */
let built: string;
beforeAll(() => {
  built = folderWith({});
  symlinkSync(join(ROOT, 'node_modules'), join(built, 'node_modules'));
  const entryPoints = { bin: join(ROOT, 'src/cli/bin.ts'), index: join(ROOT, 'src/index.ts') };
  buildSync({ entryPoints, outdir: built, bundle: true, packages: 'external', platform: 'node' });
});

describe('the command', () => {
  const command = (args: string[], input = '') =>
    spawnSync(process.execPath, [join(built, 'bin.js'), 'check', ...args], { input, encoding: 'utf8', maxBuffer: 2 ** 26 });
  const many = yaml(configMap(Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`key${index}`, index]))));

  test.each([[[]], [['-']]])('reads standard input with %j, and writes no colour to a pipe', args => {
    expect(command(args, BAD)).toMatchObject({ status: 1, stdout: expect.stringMatching(/^<stdin>:7: error /), stderr: '' });
  });

  test('does not pass on empty input, unless that is named', () => {
    expect(command([])).toMatchObject({ status: 2, stderr: expect.stringContaining('there is nothing to check') });
    expect(command(['-'])).toMatchObject({ status: 0 });
  });

  test('reads standard input before a module of rules can disturb it', () => {
    const code = `import { readFileSync } from 'node:fs';
      readFileSync(0);
      export default { id: 'a/b', severity: 'error', check: () => [] };`;
    expect(command(['--rules', tempFile(code, 'rules.mjs')], BAD)).toMatchObject({ status: 1, stderr: '' });
  });

  test('writes all of a large output to a pipe', () => {
    expect(JSON.parse(command(['--format', 'json'], many).stdout).findings).toHaveLength(3000);
  });

  test('is quiet when its reader leaves', () => {
    const pipeline = ['-o', 'pipefail', '-c', '"$@" | head -c 1', 'bash', process.execPath, join(built, 'bin.js'), 'check', tempFile(many)];
    expect(spawnSync('bash', pipeline, { encoding: 'utf8' })).toMatchObject({ status: 1, stdout: '/', stderr: '' });
  });

  test('loads rules from an ES module', () => {
    const code = 'export default await Promise.resolve([{ id: "a/b", severity: "error", check: () => [{ message: "m", fix: "f" }] }]);';
    expect(command(['--rules', tempFile(code, 'rules.mjs')], GOOD)).toMatchObject({ status: 1, stdout: expect.stringContaining('a/b') });
  });
});

describe('the plugin, under cdk8s synth', () => {
  function synthesize(manifest: string, properties: object) {
    const project = folderWith({
      'input.yaml': manifest,
      'main.js': `const { App, Chart, Include } = require('cdk8s');
        const app = new App();
        new Include(new Chart(app, 'shop'), 'included', { url: 'input.yaml' });
        app.synth();`,
      'rules.js': 'exports.rule = { id: "acme/team", severity: "warning", check: () => [{ message: "has no team", fix: "add one" }] };',
      'cdk8s.yaml': yaml({
        app: 'node main.js',
        validations: [{ package: built, class: 'ValidationPlugin', version: '0.1.0', properties }],
      }),
    });
    symlinkSync(join(ROOT, 'node_modules'), join(project, 'node_modules'));
    const env = { ...process.env, CDK8S_CHECK_UPGRADE: 'false' };
    return spawnSync(join(ROOT, 'node_modules/.bin/cdk8s'), ['synth'], { cwd: project, env, encoding: 'utf8' });
  }

  test('fails on an error, naming the construct', () => {
    const { status, stdout } = synthesize(BAD, {});
    expect(status).toBe(2);
    expect(stdout).toMatch(/error object-schema[^]*Construct Path: shop\/included\/bad[^]*line \d+: data\.port[^]*put it in quotes/);
  });

  test('shows a warning of the user\'s rule, and passes', () => {
    expect(synthesize(GOOD, { rules: ['rules.js'], kubernetesVersion: '1.30' }))
      .toMatchObject({ status: 0, stdout: expect.stringContaining('warning acme/team') });
  });

  test('fails on a warning when strict', () => {
    expect(synthesize(DOUBTFUL, { strict: true })).toMatchObject({ status: 2, stdout: expect.stringContaining('warning object-name') });
  });
});

test.each([
  [{ kubernetesVersion: 1.3 }, 'cdk8s.yaml: kubernetesVersion is 1.3, but must be text'],
  [{ stict: true }, 'did you mean "strict"?'],
  [{ crds: [1] }, 'crds[0] is 1'],
])('the plugin refuses %j', (properties: any, message) => {
  expect(() => new ValidationPlugin(properties)).toThrow(message);
});

test('importing the library does not load the checker', () => {
  const load = jest.fn(() => ({}));
  jest.isolateModules(() => {
    jest.doMock('../../src/cli/check/checker', load);
    jest.requireActual('../../src');
  });
  jest.dontMock('../../src/cli/check/checker');
  expect(load).not.toHaveBeenCalled();
});
