import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from '@swc/core';
import { pagesOf } from './pages';
import * as library from '../../src';
import { capturingWarnings, tempFolder } from '../support/synth';

const ROOT = join(__dirname, '../..');

/** A sample without imports is a fragment, which sees the whole library and a chart. */
function asProgram(sample: string) {
  if (sample.startsWith('import ')) return sample;
  return [
    'import { App, Chart, Duration, JsonPatch, Size } from \'cdk8s\';',
    `import { ${Object.keys(library).join(', ')} } from 'cdk8s-efficiency';`,
    'const app = new App();',
    sample.includes('const chart') ? '' : 'const chart = new Chart(app, \'sample\', { namespace: \'efficiency\' });',
    sample,
    'app.synth();',
  ].join('\n');
}

const samples = pagesOf(ROOT).flatMap(page => Array.from(
  readFileSync(join(ROOT, page), 'utf8').matchAll(/^```ts\n(.*?)^```$/gms),
  ([, sample], index) => ({ name: `${page} #${index + 1}`, program: asProgram(sample) }),
));

test('every sample compiles', () => {
  const folder = tempFolder();
  for (const { name, program } of samples) writeFileSync(join(folder, `${name.replace(/\W+/g, '-')}.ts`), program);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({
    extends: join(ROOT, 'examples/tsconfig.json'),
    compilerOptions: { rootDir: '/', noUnusedLocals: false, noUnusedParameters: false, declaration: false },
    include: ['*.ts'],
  }));
  const { stdout, status } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), ['-p', folder], { encoding: 'utf8' });
  expect([stdout, status]).toEqual(['', 0]);
}, 120_000);

test.each(samples)('$name synthesizes without a finding', ({ program }) => {
  const { code } = transformSync(program, { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' }, module: { type: 'commonjs' } });
  const outdir = process.env.CDK8S_OUTDIR = tempFolder();
  process.chdir(join(__dirname, 'files'));
  try {
    expect(capturingWarnings(() => new Function('require', 'exports', code)(require, {})).warnings).toEqual([]);
  } finally {
    process.chdir(ROOT);
  }
  expect(readdirSync(outdir)).not.toEqual([]);
});
