/** Bundles the agents into agents/dist: the program, its compressed form for a ConfigMap, and the licences of what it holds. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { buildSync } from 'esbuild';

const ROOT = join(__dirname, '..');
const DIST = join(ROOT, 'agents/dist');

const { outputFiles: [bundle], metafile } = buildSync({
  absWorkingDir: ROOT,
  entryPoints: ['agents/main.ts'],
  bundle: true,
  platform: 'node',
  target: 'node20',
  alias: {
    // node-fetch, in the Kubernetes client, keeps this for old versions of Node. It loads punycode, of which Node warns outside the log.
    'whatwg-url': 'node:url',
    'js-yaml': './agents/runtime/js-yaml.ts',
  },
  minify: true,
  legalComments: 'none',
  metafile: true,
  write: false,
});

function licenceOf(packageFolder: string): string {
  const folder = join(ROOT, packageFolder);
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder)
    .filter(file => /^(licen[cs]e|notice)/i.test(file))
    .map(file => readFileSync(join(folder, file), 'utf8'));
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.entries(inputs))
  .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
  .flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);

// Compressing takes seconds, and every test command starts here.
const main = join(DIST, 'main.js');
if (!existsSync(main) || readFileSync(main, 'utf8') !== bundle.text) {
  mkdirSync(DIST, { recursive: true });
  writeFileSync(join(DIST, 'LICENSES.txt'), ['.', ...new Set(bundled.sort())].map(licenceOf).join(`\n${'-'.repeat(80)}\n`));
  writeFileSync(join(DIST, 'main.js.br'), brotliCompressSync(bundle.contents));
  writeFileSync(main, bundle.contents);
}
