import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { installed, readmeBlock, ROOT, run, tryRun } from './builds';
import { exampleNames, EXAMPLES_DIR, filesIn } from '../../scripts/examples';
import { brokenLinksIn, pagesOf } from '../docs/pages';
import { tempFolder } from '../support/synth';

const APP = `
const app = new App();
const chart = new Chart(new TargetCluster(app, 'prod', { agentsFromConfigMap: true }), 'energy', { namespace: 'energy' });
new EfficiencyStack(chart, 'energy', { kepler: {} });
OtelCollector.fromFile(chart, 'gateway', 'collector.yaml');
TunedProfile.fromFile(chart, 'tuned', 'tuned.yaml');
app.synth();
`;
const IMPORTED = '{ EfficiencyStack, OtelCollector, TargetCluster, TunedProfile }';
const PROGRAMS = {
  'main.cjs': `const { App, Chart } = require('cdk8s');\nconst ${IMPORTED} = require('cdk8s-efficiency');\n${APP}`,
  'main.mjs': `import { App, Chart } from 'cdk8s';\nimport ${IMPORTED} from 'cdk8s-efficiency';\n${APP}`,
};

// The install from git takes as long as all else together, so everything starts at once and its tests come last.
beforeAll(() => {
  void Promise.allSettled(Object.values(installed).map(install => install()));
});

describe('installed in a fresh Python environment', () => {
  async function python(program: string) {
    const outdir = tempFolder();
    const interpreter = join(await installed.inPython(), 'bin/python');
    // jsii would otherwise unpack the package into the user's cache.
    const env = { CDK8S_OUTDIR: outdir, JSII_RUNTIME_PACKAGE_CACHE_ROOT: join(await installed.inPython(), 'jsii') };
    return { stdout: await run(tempFolder(), [interpreter, '-I', program], env), files: filesIn(outdir) };
  }

  test('it synthesizes the minimal example to the same YAML', async () => {
    const { files } = await python(join(EXAMPLES_DIR, 'minimal/main.py'));
    expect(files).toEqual(filesIn(join(EXAMPLES_DIR, 'minimal/dist')));
  });

  test('factories, structs, enums and failed checks cross the language boundary', async () => {
    const { stdout } = await python(join(__dirname, 'boundary.py'));
    expect(JSON.parse(stdout)).toEqual({
      hasDashboard: false,
      images: ['kepler', 'kepler_model_server', 'node', 'opentelemetry-collector-contrib'],
      failure: expect.stringContaining('object-duplicate'),
    });
  });

  test('App.synth, Chart.to_json and ApiObject.to_json can be overridden', async () => {
    const { 'kustomization.yaml': kustomization, ...files } = (await python(join(__dirname, 'subclasses.py'))).files;
    expect(JSON.parse(kustomization).resources).toEqual(Object.keys(files).sort());
    expect(Object.keys(files)).toContain('Deployment.requests.k8s.yaml');
    expect(Object.keys(files)).not.toContain('Service.requests.k8s.yaml');
    expect(files['ConfigMap.settings.k8s.yaml']).toContain('from: python');
  });
});

test('the README\'s steps lead from an empty folder to the minimal example\'s YAML', async () => {
  const project = await installed.fromTarball();
  writeFileSync(join(project, 'main.ts'), readmeBlock('app.synth()'));
  const [synth] = readmeBlock('npx cdk8s synth').split('\n');
  await run(project, ['sh', '-ec', synth]);
  expect(filesIn(join(project, 'dist'))).toEqual(filesIn(join(EXAMPLES_DIR, 'minimal/dist')));
});

test('the manual\'s links work in the installed package', async () => {
  const root = join(await installed.fromTarball(), 'node_modules/cdk8s-efficiency');
  expect(pagesOf(ROOT).flatMap(page => brokenLinksIn(join(root, page)))).toEqual([]);
});

// The other suites run the source, and users run what jsii compiles.
test.each(exampleNames())('the installed package synthesizes the example %s as it is committed', async name => {
  const project = await installed.fromTarball();
  const folder = join(project, name);
  cpSync(join(EXAMPLES_DIR, name), folder, { recursive: true });
  const source = readFileSync(join(folder, 'main.ts'), 'utf8');
  writeFileSync(join(folder, 'main.cjs'), transformSync(source, { loader: 'ts', format: 'cjs' }).code);
  // A link would lead it to this checkout's cdk8s, and an app can have only one.
  const plus = 'node_modules/cdk8s-plus-33';
  if (source.includes('cdk8s-plus-33')) cpSync(join(ROOT, plus), join(folder, plus), { recursive: true });
  await run(folder, ['node', 'main.cjs'], { CDK8S_OUTDIR: 'out' });
  expect(filesIn(join(folder, 'out'))).toEqual(filesIn(join(folder, 'dist')));
});

describe.each([
  ['a tarball', installed.fromTarball],
  ['a git URL', installed.fromGit],
])('installed from %s', (_name, install) => {
  let project: string;

  beforeAll(async () => {
    project = await install();
    for (const [file, text] of Object.entries(PROGRAMS)) writeFileSync(join(project, file), text);
    cpSync(join(ROOT, 'test/cases/hpa/memory-target-above-limiter/good.yaml'), join(project, 'collector.yaml'));
    cpSync(join(ROOT, 'test/cases/tuned/base-profile-not-included/good.yaml'), join(project, 'tuned.yaml'));
  });

  test('it synthesizes the same from CommonJS and from ESM', async () => {
    const [commonJs, esm] = await Promise.all(Object.keys(PROGRAMS).map(async file => {
      await run(project, ['node', file], { CDK8S_OUTDIR: `${file}.out` });
      const [output] = readdirSync(join(project, `${file}.out`));
      return readFileSync(join(project, `${file}.out`, output), 'utf8');
    }));
    for (const kind of ['DaemonSet', 'OpenTelemetryCollector', 'HorizontalPodAutoscaler', 'Tuned']) {
      expect(commonJs).toContain(`\nkind: ${kind}\n`);
    }
    expect(commonJs).toContain('main.js.br: ');
    expect(esm).toBe(commonJs);
  });

  test('its types compile in a strict project', async () => {
    writeFileSync(join(project, 'main.ts'), PROGRAMS['main.mjs']);
    symlinkSync(join(ROOT, 'node_modules/@types'), join(project, 'types'));
    const flags = ['--noEmit', '--strict', '--module', 'node16', '--typeRoots', 'types', '--types', 'node'];
    expect(await tryRun(project, [join(ROOT, 'node_modules/.bin/tsc'), ...flags, 'main.ts'])).toMatchObject({ stdout: '', status: 0 });
  });

  test('its command checks a file', async () => {
    const bad = join(ROOT, 'test/cases/hpa/minimum-above-maximum/bad.yaml');
    const command = join(project, 'node_modules/.bin/cdk8s-efficiency');
    const { status, stdout } = await tryRun(project, [command, 'check', '--format', 'json', bad]);
    expect([status, JSON.parse(stdout).findings]).toEqual([1, [expect.objectContaining({ field: 'spec.minReplicas' })]]);
  });

  test('it carries jsii\'s type information', async () => {
    const script = 'process.stdout.write(require("cdk8s-efficiency").Kepler[Symbol.for("jsii.rtti")].fqn)';
    expect(await run(project, ['node', '--eval', script])).toBe('cdk8s-efficiency.Kepler');
  });

  test('its classes have the names that messages call them by', async () => {
    const script = 'process.stdout.write(require("cdk8s-efficiency").CollectorExporter.name)';
    expect(await run(project, ['node', '--eval', script])).toBe('CollectorExporter');
  });
});
