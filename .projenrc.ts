import { cdk8s, javascript, JsonFile, typescript } from 'projen';

const project = new cdk8s.ConstructLibraryCdk8s({
  name: 'cdk8s-efficiency',
  description: 'cdk8s constructs for Kepler, autoscaled OpenTelemetry collectors and Tuned profiles, checked at synthesis',
  keywords: ['kubernetes', 'kepler', 'opentelemetry', 'tuned', 'energy', 'autoscaling'],
  author: 'The cdk8s-efficiency authors',
  authorOrganization: true,
  // jsii requires both addresses. They are placeholders until the project has a public home.
  authorAddress: 'https://example.com/cdk8s-efficiency',
  repositoryUrl: 'https://example.com/cdk8s-efficiency.git',
  license: 'Apache-2.0',
  // Until 1.0.
  stability: 'experimental',
  defaultReleaseBranch: 'main',
  github: false,
  release: false,
  depsUpgrade: false,
  sampleCode: false,
  integrationTestAutoDiscover: false,
  npmignoreEnabled: false,

  packageManager: javascript.NodePackageManager.NPM,
  projenrcTs: true,
  runner: typescript.TypeScriptRunner.tsx(),

  // Later releases of projen and fast-check crash on Node 20.
  minNodeVersion: '20.16.0',
  projenVersion: '0.104.9',
  jsiiVersion: '~6.0.17',
  typescriptVersion: '~6.0.3',
  cdk8sVersion: '2.70.106',
  constructsVersion: '10.5.0',
  peerDeps: ['cdk8s-plus-27@^2.9.5'],
  bundledDeps: [
    'ajv@^8.20.0',
    'commander@^14',
    'csv-stringify@^6',
    'fast-glob@^3',
    'fastest-levenshtein@^1.0.16',
    'p-limit@^3',
    'papaparse@^5',
    'semver@^7',
    'undici@^6',
    'yaml@^2.8',
  ],
  devDeps: [
    '@types/papaparse@^5', '@types/semver@^7', '@types/shell-quote@^1', 'csv-parse@^6', 'peggy@^5', 'playwright-core@^1', 'shell-quote@^1',
    '@eslint/js@^9', '@stylistic/eslint-plugin@^5', 'eslint@^9', 'eslint-plugin-import@^2', 'typescript-eslint@^8',
    '@swc/core', '@swc/jest', '@types/jest@^30', 'fast-check@^4', 'jest@^30',
    'cdk8s-cli@^2.207.60', 'cdk8s-plus-33@^2.5.57', 'esbuild',
    // Bundled into the agents, and never loaded by the library.
    '@kubernetes/client-node@^1.4.0', 'prom-client@^15.1.3',
  ],

  // imports/ sits beside src/, so both compile from the root.
  entrypoint: 'lib/src/index.js',
  entrypointTypes: 'lib/src/index.d.ts',
  bin: { 'cdk8s-efficiency': 'lib/src/cli/bin.js' },
  tsconfig: { compilerOptions: { rootDir: '.' }, include: ['imports/**/*.ts'] },
  docgenFilePath: 'docs/api.md',
  publishToPypi: { distName: 'cdk8s-efficiency', module: 'cdk8s_efficiency' },

  // projen writes ESLint's legacy format and rewrites snapshots on every run, so both are set up below.
  eslint: false,
  jest: false,
});

// The constructor would overwrite this pin; later releases need Node 22.
project.addDevDeps('jsii-rosetta@6.0.17');
project.package.addField('version', '0.1.0');
project.package.addField('files', [
  'lib', '.jsii', 'agents/Dockerfile', 'agents/tuned.Dockerfile', 'agents/tune-node/reversible_tuned.py', 'agents/dist', 'docs', 'examples',
  'CHANGELOG.md', 'CONTRIBUTING.md',
]);
project.tasks.addEnvironment('JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION', '20');
project.tasks.addEnvironment('CDK8S_CHECK_UPGRADE', 'false');

// Examples import the package by name, as users do, and run against the source.
new JsonFile(project, 'examples/tsconfig.json', {
  obj: {
    extends: '../tsconfig.json',
    compilerOptions: { noEmit: true, rootDir: '..', paths: { 'cdk8s-efficiency': ['../src/index.ts'] } },
    include: ['**/*.ts'],
  },
});

new JsonFile(project, 'agents/tsconfig.json', {
  obj: {
    extends: '../tsconfig.json',
    compilerOptions: { noEmit: true, rootDir: '..', module: 'preserve', moduleResolution: 'bundler' },
    include: ['**/*.ts'],
  },
});
project.gitignore.exclude('/agents/dist/');

const slowSuites = ['cluster', 'conformance', 'node', 'package'];
const jestProject = (displayName: string, settings: object): object => ({
  displayName,
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  moduleNameMapper: { '^cdk8s-efficiency$': '<rootDir>/src' },
  roots: ['<rootDir>/test'],
  ...settings,
});
project.package.addField('jest', {
  projects: [
    jestProject('unit', { testPathIgnorePatterns: [`<rootDir>/test/(${slowSuites.join('|')})/`] }),
    ...slowSuites.map(suite => jestProject(suite, { testMatch: [`<rootDir>/test/${suite}/**/*.test.ts`] })),
  ],
});

const task = (name: string, description: string, ...commands: string[]): void => {
  project.addTask(name, { description, steps: commands.map(exec => ({ exec, receiveArgs: commands.length === 1 })) });
};
project.testTask.reset('jest --selectProjects unit --ci --maxWorkers=100% --testTimeout=120000', { receiveArgs: true });
task('start', 'Synthesize every example', 'tsx scripts/synth-examples.ts');
task('test:cluster', 'Test against real Kubernetes control planes', 'tsx test/cluster/run.ts');
task('test:node', 'Test against a real kubelet in an emulated guest', 'tsx test/node/run.ts');
task('test:conformance', 'Test against upstream programs and files', 'jest --selectProjects conformance --ci --testTimeout=300000');
task('test:package', 'Install the package as users do, and synthesize with it', 'jest --selectProjects package --ci --testTimeout=600000');
task('build:collector', 'Build the real collector into the tool cache', 'tsx scripts/collector/build.ts');
task('generate:collector', 'Derive the facts on components from the collector\'s release', 'tsx scripts/collector/facts.ts');
task('bench', 'Run the benchmarks', 'tsx bench/run.ts');
task('lint', 'Lint all code', 'eslint --max-warnings=0 .');
task('typecheck', 'Type-check the library, the agents and the examples', 'tsc --noEmit', 'tsc -p agents', 'tsc -p examples');
task('generate', 'Regenerate imports/ and docs/rules.md',
  'tsx scripts/generate-props.ts', 'tsx scripts/generate-imports.ts', 'tsx scripts/generate-rules-doc.ts');
task('regenerate', 'Bring every generated file up to date', 'PROJEN_DISABLE_POST=true tsx .projenrc.ts',
  ...['generate', 'compile', 'docgen', 'start'].map(script => `npm run --silent ${script}`));

const bundleAgents = 'tsx scripts/bundle-agents.ts';
project.compileTask.exec(bundleAgents);

// These two must work on a fresh clone, where not even projen is installed.
for (const script of ['prestart', 'pretest']) project.setScript(script, `node scripts/install.mjs && ${bundleAgents}`);
for (const script of ['pretest:cluster', 'pretest:conformance', 'pretest:node', 'prebench']) project.setScript(script, bundleAgents);
// Installs from a git URL build here. It must be jsii: tsc would erase the runtime type information.
project.setScript('prepare', `jsii --silence-warnings=reserved-word && ${bundleAgents}`);

project.synth();
