import { join } from 'node:path';
import fc from 'fast-check';
import { parse, parseDocument } from 'yaml';
import { argo, config, flux, GREEDY_WEB, helmRelease, map, WEB } from './gitops-files';
import { BAD, checkFiles, folderWith, GOOD, run, withoutKustomize, yaml } from './support';
import { testTrees } from './trees';
import { fluxSubstitution } from '../../src/checks/rules/flux';
import { main } from '../../src/cli/main';
import { Field, pathOf } from '../../src/kube/field';
import { CONFIG_RULE_IDS } from '../../src/otel/rules/lone-configs';
import { ALL_RULES } from '../../src/stack/rules';
import { autoscaler } from '../checks/rules/objects';

withoutKustomize();

const ABOVE_LIMIT = 'error object-request-above-limit';
const UNDEFINED = 'collector-undefined-component';

testTrees(name => name !== 'overlay-breaks-the-base');

test('without kustomize, a base is judged once, and the patches are said to be left out', async () => {
  expect(await checkFiles({
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': GREEDY_WEB,
    'a/kustomization.yaml': 'resources: [../base]\nnamespace: a',
    'b/kustomization.yaml': 'resources: [../base]\nreplicas: [{name: web, count: 2}]',
  })).toMatchObject({ found: [`base/web.yaml:15 ${ABOVE_LIMIT}`], skipped: ['b/kustomization.yaml no-kustomize'] });
});

describe('Flux', () => {
  const deployed = (text: string, postBuild: object, more: Record<string, string> = {}) =>
    checkFiles({ 'cluster/apps.yaml': flux('apps', { path: './apps', postBuild }), 'apps/a.yaml': text, ...more }, 'cluster');
  const variables = { substitute: { MEMORY: '1Gi' } };
  const asking = (reference: string) => WEB.replace('256Mi', JSON.stringify(reference));

  test.each(['${MEMORY}', '${OTHER:=2Gi}', '${OTHER:-${MEMORY}}'])('fills in %s', async reference => {
    expect((await deployed(asking(reference), variables)).found).toEqual([`apps/a.yaml:15 ${ABOVE_LIMIT}`]);
  });

  test('gives each cluster the variables of its own ConfigMap', async () => {
    const cluster = (MEMORY: string) => [
      flux('apps', { path: './apps', postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } }),
      map('settings', { MEMORY }, { namespace: 'flux-system' }),
    ].join('---\n');
    const files = { 'clusters/a/all.yaml': cluster('1Mi'), 'clusters/b/all.yaml': cluster('3Gi'), 'apps/a.yaml': asking('${MEMORY}') };
    expect((await checkFiles(files)).findings).toMatchObject([{ line: 15, message: expect.stringContaining('3Gi') }]);
  });

  test.each([['absent', {}], ['present', {
    'cluster/secret.yaml': yaml({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'settings' }, stringData: { MEMORY: 'hunter2' } }),
  }]])('does not judge the value of a Secret that is %s', async (_name, more) => {
    expect(await deployed(asking('${MEMORY}'), { substituteFrom: [{ kind: 'Secret', name: 'settings' }] }, more))
      .toMatchObject({ found: [], skipped: ['apps/a.yaml variable'] });
  });

  test('loses the quotes around a number, as Flux does', async () => {
    expect((await deployed(map('a', { port: '${PORT}' }), { substitute: { PORT: '80' } })).found)
      .toEqual(['apps/a.yaml:6 error object-schema']);
  });

  test.each<[string, string[], object?, object?]>([
    ['${env:POD_IP}', ['error']],
    ['${file:/etc/token}', ['error']],
    ['${UNSET}', ['warning']],
    ['${1}', ['warning'], { substituteFrom: [{ kind: 'Secret', name: 'unseen' }] }],
    ['$${env:POD_IP} $HOME', []],
    ['${env:POD_IP}', [], {}],
    ['${env:POD_IP}', [], variables, { annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } }],
  ])('takes %s for %j (%#)', async (...[text, severities, postBuild = variables, metadata]) => {
    const { findings } = await deployed(map('a', { text }, metadata), postBuild);
    expect(findings).toMatchObject(severities.map(severity => ({ severity, rule: fluxSubstitution.id, field: 'data.text' })));
  });

  test('covers one named file that deploys itself, and not its neighbours', async () => {
    const own = (text: string) => `${flux('all', { path: './', postBuild: variables })}---\n${map('a', { text })}`;
    const files = { 'bad.yaml': own('${env:A}'), 'good.yaml': own('$${env:A}') };
    expect((await checkFiles(files, 'bad.yaml')).rules).toEqual(['flux-substitution']);
    expect((await checkFiles(files, 'good.yaml')).rules).toEqual([]);
  });

  test('starts at a bootstrap that deploys itself, and builds nothing twice', async () => {
    const { judged, found } = await checkFiles({
      'clusters/prod/flux-system/sync.yaml': flux('flux-system', { path: './clusters/prod' }),
      'clusters/prod/flux-system/kustomization.yaml': 'resources: [sync.yaml]',
      'clusters/prod/apps.yaml': flux('apps', { path: './apps', targetNamespace: 'shop' }),
      'apps/kustomization.yaml': 'resources: [web.yaml]',
      'apps/web.yaml': GREEDY_WEB,
    });
    expect(judged.builds.map(({ name }: any) => name)).toEqual(['Kustomization/flux-system/flux-system', 'Kustomization/flux-system/apps']);
    expect(found).toEqual([`apps/web.yaml:15 ${ABOVE_LIMIT}`]);
  });

  test('does not take the top of another repository for this one', async () => {
    const other = flux('podinfo', { path: './', sourceRef: { kind: 'GitRepository', name: 'podinfo' } });
    expect(await checkFiles({ 'a.yaml': other, 'b.yaml': GOOD })).toMatchObject({ exitCode: 0, skipped: ['a.yaml remote'] });
  });

  test('misses nothing that another Kustomization deploys', async () => {
    const { rules } = await checkFiles({
      'cluster/all.yaml': `${flux('a', { path: './a' })}---\n${flux('b', { path: './b' })}`,
      'a/web.yaml': WEB,
      'b/hpa.yaml': yaml(autoscaler({ minReplicas: 2 })),
    });
    expect(rules).not.toContain('hpa-absent-target');
  });
});

describe('Argo CD', () => {
  const repoURL = 'https://example.com/team/deploy.git';

  test.each<[object, string[]]>([
    [{}, ['shop/a.yaml']],
    [{ recurse: true }, ['shop/a.yaml', 'shop/b/c.yaml']],
    [{ recurse: true, exclude: 'b/*' }, ['shop/a.yaml']],
    [{ recurse: true, include: '*c.yaml' }, ['shop/b/c.yaml']],
  ])('reads a directory with %j', async (directory, files) => {
    const application = argo({ source: { repoURL, path: 'shop', directory }, destination: { namespace: 'shop' } });
    const { findings } = await checkFiles({ 'app.yaml': application,
      'shop/a.yaml': map('a', { a: 1 }), 'shop/b/c.yaml': map('c', { a: 1 }) }, 'app.yaml');
    expect(findings).toMatchObject(files.map(file => ({ file: expect.stringContaining(file), object: expect.stringContaining('/shop/') })));
  });

  test('does not follow a path of a repository that is not among the remotes', async () => {
    expect(await checkFiles({
      '.git/config': '[remote "origin"]\n\turl = git@example.com:team/other.git\n',
      'apps/app.yaml': argo({ source: { repoURL, path: 'shop' } }),
      'shop/a.yaml': BAD,
    }, 'apps')).toMatchObject({ exitCode: 2, found: [], skipped: ['apps/app.yaml remote'] });
  });
});

describe('a collector\'s config', () => {
  const WRONG = 'config:\n  service:\n    pipelines:\n      logs:\n        exporters: [nowhere]\n';
  const wrong = parse(WRONG);
  const chart = { chart: 'opentelemetry-collector', repoURL: 'https://example.com/charts' };
  const umbrella = 'apiVersion: v2\nname: mine\ndependencies: [{name: opentelemetry-collector, alias: otel}]';

  test.each<[string, Record<string, string>, string]>([
    ['a lone ConfigMap', { 'a.yaml': map('a', { 'config.yaml': config('nowhere') }) }, 'a.yaml:15 error'],
    ['a generated ConfigMap', {
      'kustomization.yaml': 'configMapGenerator: [{name: a, files: [relay=c.yaml]}]', 'c.yaml': config('nowhere'),
    }, 'c.yaml:9 error'],
    ['a ConfigMap of values', {
      'a.yaml': helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'v' }], values: { mode: 'deployment' } }),
      'b.yaml': map('v', { 'values.yaml': WRONG }),
    }, 'b.yaml:11 error'],
    ['an Application\'s text', { 'a.yaml': argo({ source: { ...chart, helm: { values: WRONG } } }) }, 'a.yaml:16 error'],
    ['an Application\'s object', { 'a.yaml': argo({ source: { ...chart, helm: { valuesObject: wrong } } }) }, 'a.yaml:17 error'],
    ['an Application\'s value file', {
      'a.yaml': argo({ sources: [{ ...chart, helm: { valueFiles: ['$git/otel/v.yaml'] } },
        { repoURL: 'https://example.com/a', ref: 'git' }] }),
      'otel/v.yaml': WRONG,
    }, 'otel/v.yaml:5 error'],
    ['a chart that wraps the collector\'s', {
      'a.yaml': argo({ source: { path: 'mine' } }), 'mine/Chart.yaml': umbrella, 'mine/values.yaml': yaml({ otel: wrong }),
    }, 'mine/values.yaml:7 error'],
    ['a kustomization\'s chart', {
      'kustomization.yaml': 'helmCharts: [{name: opentelemetry-collector, valuesFile: v.yaml}]', 'v.yaml': WRONG,
    }, 'v.yaml:5 error'],
    ['values of which some are not seen', {
      'a.yaml': helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'v' }], values: wrong }),
    }, 'a.yaml:18 warning'],
    ['the values of an old chart', { 'a.yaml': helmRelease({ values: wrong }, { version: '0.60.0' }) }, 'a.yaml:16 warning'],
    ['a file beside a part', { 'a.yaml': config('nowhere'), 'b.yaml': 'exporters: {nowhere: {}}' }, 'a.yaml:9 warning'],
  ])('is found in %s', async (_name, files, place) => {
    expect((await checkFiles(files)).found).toEqual([`${place} ${UNDEFINED}`]);
  });

  test('gets the chart\'s defaults and presets, and later values over earlier ones', async () => {
    const pipelines = { logs: { processors: ['k8sattributes', 'memory_limiter'], exporters: ['debug'] } };
    const values = { mode: 'deployment', presets: { kubernetesAttributes: { enabled: true } }, config: { service: { pipelines } } };
    expect(await checkFiles({
      'a.yaml': helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'v' }], values }), 'b.yaml': map('v', { 'values.yaml': WRONG }),
    })).toMatchObject({ exitCode: 0, judged: { configs: 1 } });
  });

  test('loses a default to a null', async () => {
    expect((await checkFiles({ 'a.yaml': helmRelease({ values: { config: { receivers: { zipkin: null } } } }) })).findings)
      .toMatchObject([{ rule: UNDEFINED, severity: 'error', message: expect.stringContaining('zipkin') }]);
  });

  test('is said to be unseen in another chart, and a run with nothing else fails', async () => {
    expect(await checkFiles({ 'a.yaml': helmRelease({ values: wrong }, { chart: 'vendor' }) }))
      .toMatchObject({ exitCode: 2, notJudged: [{ reason: 'chart', detail: 'vendor, whose values hold a collector\'s config' }] });
  });

  test.each([wrong, WRONG])('is said to be unseen in an object of an unknown kind %#', async values => {
    const object = { apiVersion: 'helm.cattle.io/v1', kind: 'HelmChart', metadata: { name: 'a' }, spec: { values } };
    expect((await checkFiles({ 'a.yaml': yaml(object) })).skipped).toEqual(['a.yaml values']);
  });

  test('that is broken YAML does not pass', async () => {
    expect(await checkFiles({ 'a.yaml': `${config()}\t- x\n`, 'b.yaml': GOOD }))
      .toMatchObject({ exitCode: 2, skipped: ['a.yaml unreadable'] });
  });

  test('is judged by rules that exist', () => {
    expect([...CONFIG_RULE_IDS].filter(id => !ALL_RULES.some(rule => rule.id === id))).toEqual([]);
  });
});

test('an OpenShift Template is judged with the defaults of its parameters', async () => {
  const objects = [parse(WEB.replace('256Mi', '"${MEMORY}"').replace('{name: web}', '{name: "${NAME}"}'))];
  objects[0].spec.replicas = '${{COUNT}}';
  const parameters = [{ name: 'MEMORY', value: '1Gi' }, { name: 'COUNT', value: '2' }, { name: 'NAME' }];
  const template = yaml({ apiVersion: 'template.openshift.io/v1', kind: 'Template', metadata: { name: 't' }, objects, parameters });
  expect(await checkFiles({ 'a.yaml': template })).toMatchObject({ found: [`a.yaml:26 ${ABOVE_LIMIT}`], skipped: ['a.yaml variable'] });
});

test('an ACM policy is judged by the fields that it sets', async () => {
  const apiVersion = 'policy.open-cluster-management.io/v1';
  const wanted = (complianceType: string, spec: object) =>
    ({ complianceType, objectDefinition: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec } });
  const specs = [
    { 'object-templates': [wanted('musthave', { replicas: 'two' }), wanted('mustnothave', { replicas: 'three' })] },
    { 'object-templates-raw': '{{ range . }}' },
  ];
  const templates = specs.map(spec => ({ objectDefinition: { apiVersion, kind: 'ConfigurationPolicy', metadata: { name: 'c' }, spec } }));
  expect(await checkFiles({ 'a.yaml': yaml({ apiVersion, kind: 'Policy', metadata: { name: 'p' },
    spec: { 'policy-templates': templates } }) }))
    .toMatchObject({ findings: [{ field: 'spec.replicas', line: 21 }], skipped: ['a.yaml template'] });
});

describe('loose files', () => {
  test.each<[string, string, string, string]>([
    ['a patch', 'a.yaml', 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}', 'partial'],
    ['an assertion', '01-assert.yaml', BAD, 'partial'],
    ['an expected status', 'a.yaml', `${GREEDY_WEB}status: {readyReplicas: 1}`, 'partial'],
    ['a Go template', 'a.yaml', map('a', {}).replace('name: a', 'name: {{ .name }}'), 'template'],
    ...['$name', '${NAME}', '<your name>', '{{ name }}', 'REPLACE_ME']
      .map((name): [string, string, string, string] => [name, 'a.yaml', map(name, {}), 'variable']),
  ])('%s is no error, and is listed', async (_name, file, text, reason) => {
    expect(await checkFiles({ [file]: text, 'z.yaml': GOOD })).toMatchObject({ exitCode: 0, found: [], skipped: [`${file} ${reason}`] });
  });

  test('two equal objects in one file are still an error', async () => {
    expect((await checkFiles({ 'a.yaml': `${GOOD}---\n${GOOD}`, 'b.yaml': GOOD })).found).toEqual(['a.yaml:11 error object-duplicate']);
  });

  test('a password in a workload is a warning, and an error where the file is named', async () => {
    const files = { 'a.yaml': `${WEB}          env: [{name: DB_PASSWORD, value: hunter2}]` };
    expect((await checkFiles(files)).found).toEqual(['a.yaml:17 warning object-literal-credential']);
    expect((await checkFiles(files, 'a.yaml')).found).toEqual(['a.yaml:17 error object-literal-credential']);
  });

  test('the config of OpenShift\'s installer is no object', async () => {
    expect((await checkFiles({ 'a.yaml': 'apiVersion: v1\nmetadata: {name: hub}\nbaseDomain: example.com', 'b.yaml': GOOD })).exitCode)
      .toBe(0);
  });

  test('what OpenShift fills in is not missing', async () => {
    const constraints = { apiVersion: 'security.openshift.io/v1', kind: 'SecurityContextConstraints',
      metadata: { name: 'a' }, allowHostPID: 1 };
    expect((await checkFiles({ 'a.yaml': yaml(constraints) })).findings).toMatchObject([{ field: 'allowHostPID' }]);
  });
});

test('no odd value in an application, a release or a kustomization stops the command', async () => {
  const postBuild = { substitute: { A: 'a' }, substituteFrom: [{ kind: 'ConfigMap', name: 'v' }] };
  const values = { mode: 'daemonset', image: { tag: '0.158.0' }, presets: { logsCollection: { enabled: true } }, config: parse(config()) };
  const helm = { valueFiles: ['$a/b'], values: 'a: b', parameters: [{ name: 'a.b', value: 'c' }] };
  const files = {
    'flux.yaml': flux('a', { path: './app', targetNamespace: 'a', postBuild, patches: [{ patch: WEB, target: { name: 'w.*' } }] }),
    'argo.yaml': argo({ sources: [{ path: 'plain', directory: { include: '*.yaml' } }, { chart: 'opentelemetry-collector', helm }] }),
    'app/release.yaml': helmRelease({ values, valuesFrom: [{ kind: 'ConfigMap', name: 'v', targetPath: 'a.b' }] }, { version: '1.x' }),
    'app/kustomization.yaml': 'resources: [release.yaml]\nconfigMapGenerator: [{name: v, literals: [a=b], files: [release.yaml]}]',
  };
  const places = Object.entries(files).flatMap(([file, text]) => Field.of(parse(text)).leaves()
    .flatMap(leaf => pathOf(leaf).map((_key, index) => ({ file, text, path: pathOf(leaf).slice(0, index + 1) }))));
  const odd = fc.constantFrom<unknown>(null, true, 1, '', '[', '(', '${', '\0', 'constructor', [], [null], {}, { a: null });
  await fc.assert(fc.asyncProperty(fc.constantFrom(...places), odd, async ({ file, text, path }, value) => {
    const document = parseDocument(text);
    document.setIn(path, value);
    const { stderr, rules } = await checkFiles({ ...files, 'plain/a.yaml': WEB, [file]: document.toString() });
    expect(`${stderr} ${rules.join()}`).not.toMatch(/please report|rule-failed/);
  }), { seed: 1, numRuns: 60 });
}, 300_000);

describe('the output', () => {
  test.each(['old', 'a/old/', '**/old/**', 'b.yaml', 'a/*/b.*'])('--exclude %s', async pattern => {
    expect(await checkFiles({ 'a/old/b.yaml': BAD, 'c.yaml': GOOD }, '', '--exclude', pattern))
      .toMatchObject({ exitCode: 0, skipped: ['a/old/b.yaml excluded'] });
  });

  test('--exclude also silences a file that a build reads', async () => {
    const files = { 'kustomization.yaml': 'resources: [vendor/a.yaml]', 'vendor/a.yaml': BAD };
    expect((await checkFiles(files, '', '--exclude', 'vendor')).found).toEqual([]);
  });

  test('says a repeated warning once, with a count', async () => {
    const text = ['a', 'b', 'c', 'd', 'e'].map(namespace => map('${NAME}', {}, { namespace })).join('---\n');
    const file = join(folderWith({ 'a.yaml': text }), 'a.yaml');
    expect((await run('check', file)).stdout)
      .toMatch(/^[^\n]*warning object-name[^\n]*\n.*\n.*\n {2}and 4 more times: .*\n.*\n\nChecked 5 objects: 5 warnings/);
    expect((await checkFiles({ 'a.yaml': text }, 'a.yaml')).findings)
      .toMatchObject([{ line: 4, repeats: [11, 18, 25, 32].map(line => ({ line })) }]);
  });

  test('SARIF names files from the top of the repository', async () => {
    const folder = folderWith({ '.git/HEAD': '', 'deploy/a b.yaml': BAD, 'deploy/c.yaml': helmRelease({}, { chart: 'redis' }) });
    const { stdout, exitCode } = await run('check', '--format', 'sarif', join(folder, 'deploy'));
    expect(exitCode).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      version: '2.1.0',
      runs: [{
        tool: { driver: { name: 'cdk8s-efficiency', rules: [{ id: 'object-schema' }] } },
        results: [{
          ruleId: 'object-schema',
          level: 'error',
          locations: [{ physicalLocation: { artifactLocation: { uri: 'deploy/a%20b.yaml' }, region: { startLine: 7 } } }],
        }],
        invocations: [{ toolExecutionNotifications: [{ message: { text: expect.stringContaining('redis') } }] }],
      }],
    });
  });

  test('shows progress on a terminal', async () => {
    let shown = '';
    const terminal = { interactive: true, colour: false, exitCode: 0, stdout: { write: () => true } };
    const stderr = { isTTY: true, write: (text: string) => shown += text };
    await main(['check', folderWith({ 'a/kustomization.yaml': '', 'b/kustomization.yaml': '', 'c.yaml': GOOD })], { ...terminal, stderr });
    expect(shown).toMatch(/Building 50%[^]*Building 100%/);
  });
});
