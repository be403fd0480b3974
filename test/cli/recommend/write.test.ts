import { chmodSync, chownSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { advised, contentsOf, deployment, LARGE, MI, refused, RESOURCES, writtenTo } from './writing';
import { saveAll } from '../../../src/cli/recommend/write/save';
import { settingsFor } from '../../../src/cli/recommend/write/settings';
import { writeSizes } from '../../../src/cli/recommend/write/write';
import { Field } from '../../../src/kube/field';
import { ContainerSize } from '../../../src/rightsizing/model/recommendation';
import { folderWith, run } from '../support';

const lowered = (text: string) => text.replace('cpu: 2', 'cpu: 250m');
const WEB = [advised('web')];

describe('what is written', () => {
  const [ONE, PINNED] = [{ cpuCores: 1 }, { cpuCores: 1, cpuLimitCores: 1 }];
  const HALF = { cpuCores: 0.5, cpuLimitCores: 0.5 };
  test.each<[string, ContainerSize, ContainerSize, string, string | RegExp]>([
    ['a request', ONE, { cpuCores: 0.5 }, 'requests: {cpu: 1}', 'requests 500m'],
    ['nothing for a tenth', ONE, { cpuCores: 0.9 }, 'requests: {cpu: 1}', ''],
    ['nothing for a few millicores', { cpuCores: 0.01 }, { cpuCores: 0.014 }, 'requests: {cpu: 10m}', ''],
    ['nothing that git has already', ONE, { cpuCores: 0.5 }, 'requests: {cpu: 520m}', ''],
    ['nothing over a change in git, where the size is held', ONE, {}, 'requests: {cpu: 3}', ''],
    ['a Guaranteed request with its limit', PINNED, HALF, '{requests: {cpu: 1}, limits: {cpu: 1}}', 'requests 500m, limits 500m'],
    ['a lone limit alone', PINNED, HALF, 'limits: {cpu: 1}', 'limits 500m'],
    ['a request below a lone limit', PINNED, { cpuCores: 0.5 }, 'limits: {cpu: 1}', 'requests 500m'],
    ['a request that a lone limit would take along', PINNED, { cpuLimitCores: 2 }, 'limits: {cpu: 1}', 'requests 1, limits 2'],
    ['no limit of a LimitRange', { cpuCores: 1, cpuLimitCores: 2 }, { cpuCores: 0.5 }, '{}', 'requests 500m'],
    ['a LimitRange\'s request beside a new limit', { cpuCores: 1, cpuLimitCores: 2 }, { cpuLimitCores: 3 }, '{}', 'requests 1, limits 3'],
    ['no request above a limit that git lowered', ONE, { cpuCores: 3 }, '{requests: {cpu: 1}, limits: {cpu: 2}}', /apply them/],
    ['no request that would undo a new class', ONE, { cpuCores: 0.5 }, '{requests: {cpu: 1}, limits: {cpu: 1}}', /apply them/],
    ['no request that would meet a limit that git lowered', { cpuCores: 1, cpuLimitCores: 4 }, { cpuCores: 2 },
      '{requests: {cpu: 1}, limits: {cpu: 2}}', /apply them/],
    ['nothing over a variable', ONE, { cpuCores: 0.5 }, 'requests: {cpu: "${CPU}"}', /no quantity/],
  ])('%s', (_name, current, change, declared, expected) => {
    const settings = settingsFor(advised('web', change, { current }), Field.of(parse(declared)));
    const text = typeof settings === 'string' ? settings : settings.map(({ side, quantity }) => `${side} ${quantity}`).join(', ');
    expect(text).toEqual(typeof expected === 'string' ? expected : expect.stringMatching(expected));
  });

  test('even a little more memory after an OOM kill, once', () => {
    const killed = advised('web', { memoryBytes: 1050 * MI }, { reasons: [{ resource: 'memory', code: 'oom-killed', message: '' }] });
    expect(['1Gi', '1050Mi'].map(memory => settingsFor(killed, Field.of({ requests: { memory } }))))
      .toEqual([[{ side: 'requests', resource: 'memory', quantity: '1050Mi' }], []]);
  });
});

describe('plain manifests', () => {
  test('change in the one value, whatever holds them', async () => {
    const files = {
      'two.yaml': `${deployment('other')}---\n${deployment('web')}`.replaceAll('\n', '\r\n'),
      'list.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [parse(deployment('cart'))] }, undefined, 4),
      'plain.yaml': deployment('nowhere', { namespace: '' }),
    };
    const { changed, unplaced } = await writtenTo(files, ['web', 'cart', 'nowhere', 'absent'].map(name => advised(name)));
    expect(changed).toEqual({
      'two.yaml': `${deployment('other')}---\n${lowered(deployment('web'))}`.replaceAll('\n', '\r\n'),
      'list.json': files['list.json'].replace('"cpu": 2', '"cpu": "250m"'),
      'plain.yaml': lowered(files['plain.yaml']),
    });
    expect(unplaced).toEqual(['absent is undeclared']);
  });

  test('of a CronJob, a sidecar and a collector', async () => {
    const containers = `[{name: app, image: a, resources: ${RESOURCES}}]`;
    const files = {
      'job.yaml': `apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: job}\nspec: {jobTemplate: {spec: {template: {spec: {
        containers: [{name: main, image: a}], initContainers: ${containers}}}}}}\n`,
      'otel.yaml': `apiVersion: opentelemetry.io/v1beta1\nkind: OpenTelemetryCollector\nmetadata: {name: otel}
spec: {config: {}, resources: ${RESOURCES}}\n`,
      'bare.yaml': deployment('bare-collector').replace('name: app', 'name: otc-container'),
    };
    const collector = { kind: 'OpenTelemetryCollector', container: 'otc-container' } as const;
    const all = [advised('job', undefined, { kind: 'CronJob' }), ...['otel', 'bare'].map(name => advised(name, undefined, collector))];
    const { changed } = await writtenTo(files, all);
    expect(changed).toEqual(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, lowered(text)])));
  });

  test('keep what an alias shares, and take the rest', async () => {
    const more = '        - {name: proxy, image: a, resources: *usual}\n';
    const shared = deployment('web', { resources: `&usual ${RESOURCES}`, more });
    const all = [...WEB, advised('web', undefined, { container: 'proxy' }), advised('cart')];
    const { changed, unplaced } = await writtenTo({ 'a.yaml': `${shared}---\n${deployment('cart')}` }, all);
    expect(changed).toEqual({ 'a.yaml': `${shared}---\n${lowered(deployment('cart'))}` });
    expect(unplaced).toEqual(Array(2).fill(expect.stringMatching(/^web cannot be changed by itself in a.yaml:1, .*alias/)));
  });

  test.each<[string, Record<string, string>, string, RegExp]>([
    ['two clusters\' copies', { 'a/web.yaml': deployment('web'), 'b/web.yaml': deployment('web') }, '.', /once, in a\/web.yaml:1 and b\//],
    ['another namespace', { 'web.yaml': deployment('web', { namespace: 'other' }) }, '.', /undeclared/],
    ['what lies outside the path', { 'a/web.yaml': deployment('web'), 'b/cart.yaml': deployment('cart') }, 'b', /undeclared/],
    ['a file that SOPS encrypted', { 'web.yaml': `${deployment('web')}sops: {mac: "ENC[x]"}\n` }, '.', /undeclared/],
    ['what cdk8s wrote', { 'dist/web.k8s.yaml': deployment('web') }, '.', /cdk8s wrote/],
    ['the output of an app', { 'cdk8s.yaml': 'output: out\n', 'out/web.yaml': deployment('web') }, 'out', /cdk8s wrote/],
  ])('are left alone: %s', async (_name, files, path, reason) => {
    expect(await writtenTo(files, WEB, path)).toEqual(refused(reason));
  });

  test('stay if an ApplicationSet gives them to every cluster', async () => {
    const set = (path: string) => `apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}
spec: {generators: [{clusters: {}}], template: {spec: {source: {path: "${path}"}, destination: {server: "{{server}}"}}}}\n`;
    const written = (path: string) => writtenTo({ 'set.yaml': set(path), 'prod/web.yaml': deployment('web') }, WEB, 'prod');
    expect(await written('prod')).toEqual(refused(/ApplicationSet.* each of its clusters/));
    expect((await written('{{name}}')).changed).toEqual({ 'prod/web.yaml': lowered(deployment('web')) });
  });

  test('without a namespace take neither of two namespaces\' sizes', async () => {
    const all = [...WEB, advised('web', undefined, { namespace: 'staging' })];
    expect(await writtenTo({ 'web.yaml': deployment('web', { namespace: '' }) }, all))
      .toEqual(refused(/--namespace/, 2));
  });

  test('are not followed out of the path, and keep their links and modes within it', async () => {
    const folder = folderWith({ 'out/web.yaml': deployment('web'), 'in/real/cart.yaml': deployment('cart') });
    symlinkSync('../out/web.yaml', join(folder, 'in/web.yaml'));
    symlinkSync('real/cart.yaml', join(folder, 'in/cart.yaml'));
    chmodSync(join(folder, 'in/real/cart.yaml'), 0o640);
    await writeSizes([...WEB, advised('cart')], join(folder, 'in'));
    expect(contentsOf(folder)).toMatchObject({ 'out/web.yaml': deployment('web'), 'in/real/cart.yaml': lowered(deployment('cart')) });
    expect(lstatSync(join(folder, 'in/cart.yaml')).isSymbolicLink()).toBe(true);
    expect(statSync(join(folder, 'in/cart.yaml')).mode % 0o1000).toBe(0o640);
  });

  test('keep their owner', async () => {
    const file = join(folderWith({ 'web.yaml': deployment('web') }), 'web.yaml');
    if (process.getuid?.() === 0) chownSync(file, 1234, 1234);
    const { uid, gid } = statSync(file);
    expect((await writeSizes(WEB, file)).written).toHaveLength(1);
    expect(statSync(file)).toMatchObject({ uid, gid });
  });

  test.each([['prod/web.yaml', 'staging.yaml'], ['prod', 'staging']])('stay if another cluster links to %s', async (target, link) => {
    const folder = folderWith({ '.git/HEAD': '', 'prod/web.yaml': deployment('web') });
    symlinkSync(target, join(folder, link));
    expect(await writeSizes(WEB, join(folder, 'prod')))
      .toMatchObject({ written: [], unplaced: [{ reason: expect.stringContaining(`${link} shares`) }] });
  });
});

describe('all or nothing', () => {
  test('a manifest that cannot be read stops the run', async () => {
    const files = { 'web.yaml': deployment('web'), 'broken.yaml': `${deployment('cart')}  x: [\n` };
    const folder = folderWith(files);
    await expect(writeSizes(WEB, folder)).rejects.toThrow(/broken.yaml:\d+: .*no file was changed/);
    expect(contentsOf(folder)).toEqual(files);
  });

  test.each([
    ['cannot be written', 'missing/b', /missing\/b: cannot be written \(ENOENT\)/],
    ['changed meanwhile', 'b', /b: changed meanwhile/],
  ])('a file that %s leaves the others', (_name, name, error) => {
    const folder = folderWith({ a: 'old', b: 'theirs' });
    const after = Buffer.from('new');
    const rewrites = [{ path: join(folder, 'a'), before: Buffer.from('old'), after }, { path: join(folder, name), after }];
    expect(() => saveAll(rewrites)).toThrow(error);
    expect(contentsOf(folder)).toEqual({ a: 'old', b: 'theirs' });
  });

  test('a wrong path is refused before the server is asked', async () => {
    const { stderr, exitCode } = await run('recommend', '--prometheus', 'unusable', '--write', join(folderWith({}), 'web.yaml'));
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('web.yaml: does not exist')]);
  });
});

describe('a cdk8s app', () => {
  const APP = { 'app/cdk8s.yaml': 'app: node main.js\n', 'app/dist/shop.k8s.yaml': deployment('web') };
  const ENTRY = 'workloadSizes:\n  Deployment/shop/web:\n    app:\n      requests:\n        cpu: 250m\n';

  test.each(['.', 'app', 'app/sizes.yaml'])('gets a sizes file for its own workloads, with the path %s', async path => {
    const files = { ...APP, 'app/included/web.yaml': deployment('web') };
    const { changed, unplaced, notes } = await writtenTo(files, [...WEB, advised('dns')], path);
    expect(changed).toEqual({ 'app/sizes.yaml': expect.stringMatching(new RegExp(`^#.*\n${ENTRY}$`)) });
    expect([unplaced, notes]).toEqual([['dns is undeclared'], [expect.stringContaining('WorkloadSizes.fromFile')]]);
  });

  test('keeps the name, the comments and the other entries of the file that it has', async () => {
    const text = '# ours\nworkloadSizes:\n  Deployment/shop/web:\n    app:\n      requests: {cpu: 1} # was 2\n  Deployment/shop/gone: {}\n';
    const both = advised('web', { cpuCores: 0.25, memoryBytes: 300 * MI });
    const { changed } = await writtenTo({ ...APP, 'app/config/requests.yaml': text }, [both]);
    expect(changed).toEqual({ 'app/config/requests.yaml': text.replace('cpu: 1', 'cpu: 250m, memory: 300Mi') });
  });

  test.each([['app', 'app/sizes.yaml'], ['sizes.yaml', 'sizes.yaml']])('without output, %s takes every workload', async (path, file) => {
    const { changed } = await writtenTo({ 'app/cdk8s.yaml': '', [file]: '# mine\n' }, WEB, path);
    expect(changed).toEqual({ [file]: `# mine\n${ENTRY}` });
  });

  test.each([
    ['two sizes files', { 'app/eu-sizes.yaml': '', 'app/us-sizes.yaml': '' }],
    ['the workload of two clusters', { 'app/dist/us.k8s.yaml': deployment('web') }],
  ])('with %s needs the file named', async (_name, more) => {
    expect(await writtenTo({ ...APP, ...more }, WEB)).toEqual(refused(/this cluster's sizes/));
    expect(Object.keys((await writtenTo({ ...APP, ...more }, WEB, 'app/eu-sizes.yaml')).changed)).toEqual(['app/eu-sizes.yaml']);
  });
});

describe('Helm values', () => {
  const helmRelease = (values: string) => `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}
spec:\n  chart: {spec: {chart: site}}\n  values:\n    ${values}\n`;
  const application = (source: string, name = 'web') => `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: ${name}}
spec:\n  destination: {namespace: shop}\n  source:\n    ${source.replaceAll('\n', '\n    ')}\n`;
  const VALUES = `resources: ${RESOURCES}`;
  const CHART = { 'site/Chart.yaml': 'name: site\n', 'site/values.yaml': `${VALUES}\n` };

  test.each([
    ['a HelmRelease', 'a.yaml', helmRelease(VALUES)],
    ['an Application\'s valuesObject', 'a.yaml', application(`chart: site\nhelm:\n  valuesObject:\n    ${VALUES}`)],
    ['an Application\'s values text', 'a.yaml', application(`chart: site\nhelm:\n  values: |\n    # big\n    ${VALUES}`)],
    ['a file in the release\'s folder', 'web/values.yaml', `${VALUES}\n`],
    ['a file with the release\'s name', 'web-values.yaml', `server:\n  ${VALUES}\ncache:\n  resources: {requests: {cpu: 1}}\n`],
  ])('in %s', async (_name, file, text) => {
    expect(await writtenTo({ [file]: text }, [advised('web-site')])).toMatchObject({ changed: { [file]: lowered(text) }, unplaced: [] });
  });

  test('get a request that was the chart\'s default', async () => {
    const recommendation = advised('web', undefined, { current: { cpuCores: 2, cpuLimitCores: 4 } });
    const { changed } = await writtenTo({ 'web-values.yaml': 'resources: {limits: {cpu: 4}}' }, [recommendation]);
    expect(changed).toEqual({ 'web-values.yaml': 'resources: {limits: {cpu: 4}, requests: {cpu: 250m}}' });
  });

  test('go by their keys where the sizes are alike', async () => {
    const values = (top: string, worker: string) => helmRelease(`${top}\n    mailWorker:\n      ${worker}`);
    const { changed } = await writtenTo({ 'a.yaml': values(VALUES, VALUES) }, [...WEB, advised('web-mail-worker', { cpuCores: 0.5 })]);
    expect(changed).toEqual({ 'a.yaml': values(lowered(VALUES), VALUES.replace('cpu: 2', 'cpu: 500m')) });
  });

  test('of a chart that two applications share are overridden in this one\'s file', async () => {
    const apps = ['web', 'blog'].map(name => application(`path: site\nhelm: {valueFiles: [${name}.yaml]}`, name)).join('---\n');
    const { changed } = await writtenTo({ ...CHART, 'apps.yaml': apps, 'site/web.yaml': 'a: 1\n', 'site/blog.yaml': 'a: 2\n' }, WEB);
    expect(changed).toEqual({ 'site/web.yaml': 'a: 1\nresources:\n  requests:\n    cpu: 250m\n' });
  });

  test('of a ConfigMap that two releases share are overridden in this one', async () => {
    const web = helmRelease('a: 1\n  valuesFrom: [{kind: ConfigMap, name: v}]');
    const shared = `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: v, namespace: shop}\ndata:\n  values.yaml: |\n    ${VALUES}\n`;
    const { changed } = await writtenTo({ 'a.yaml': web, 'b.yaml': web.replace('name: web', 'name: blog'), 'v.yaml': shared }, WEB);
    expect(changed).toEqual({ 'a.yaml': web.replace('a: 1', 'a: 1\n    resources:\n      requests:\n        cpu: 250m') });
  });

  const parameter = 'chart: site\nhelm: {parameters: [{name: resources.requests.cpu, value: "2"}]}';
  test.each<[string, Record<string, string>, RegExp]>([
    ['another size', { 'a.yaml': helmRelease('resources: {requests: {cpu: 3}}') }, /undeclared/],
    ['a part that is switched off', { 'a.yaml': helmRelease(`metrics: {enabled: false, ${VALUES}}`) }, /undeclared/],
    ['a job', { 'a.yaml': helmRelease(`migrations: {${VALUES}}`) }, /undeclared/],
    ['another container', { 'a.yaml': helmRelease(`sidecars: [{name: proxy, ${VALUES}}]`) }, /undeclared/],
    ['a quota', { 'a.yaml': helmRelease(`quota: ${RESOURCES}`) }, /undeclared/],
    ['another release', { 'blog/values.yaml': VALUES }, /undeclared/],
    ['two blocks alike', { 'a.yaml': helmRelease(`a: {${VALUES}}\n    b: {${VALUES}}`) }, /more than once, in a.yaml:7 and a.yaml:8/],
    ['two clusters\' files', { 'web/values-eu.yaml': VALUES, 'web/values-us.yaml': VALUES }, /more than once/],
    ['a file that others build on', { 'web/values.yaml': VALUES, 'web/values-eu.yaml': 'a: 1' }, /other values build on/],
    ['a chart\'s defaults', { 'web/Chart.yaml': 'name: web', 'web/values.yaml': VALUES, 'eu/web-values.yaml': 'a: 1' }, /build on/],
    ['a parameter', { 'a.yaml': application(parameter) }, /cannot be edited/],
    ['a file that SOPS encrypted', { 'web/values.yaml': `${VALUES}\nsops: {mac: x}` }, /SOPS/],
  ])('are left alone: %s', async (_name, files, reason) => {
    expect(await writtenTo(files, WEB)).toEqual(refused(reason));
  });

  test('that others build on are left alone even if the path names them', async () => {
    const files = { 'web/values.yaml': VALUES, 'web/values-eu.yaml': 'a: 1' };
    expect(await writtenTo(files, WEB, 'web/values.yaml')).toEqual(refused(/build on/));
  });

  test('are not those of a release with a longer name', async () => {
    const files = { 'a.yaml': helmRelease(VALUES), 'b.yaml': helmRelease('a: 1').replace('name: web', 'name: web-admin') };
    expect(await writtenTo(files, [advised('web-admin')])).toEqual(refused(/undeclared/));
  });

  test('are left alone where they happen to hold a part of the new size', async () => {
    const files = { 'a.yaml': helmRelease('metrics: {resources: {requests: {cpu: 250m}}}') };
    expect(await writtenTo(files, [advised('web', { cpuCores: 0.25, memoryBytes: 300 * MI })])).toEqual(refused(/undeclared/));
  });

  test('are left alone where a container that stays as it is may share them', async () => {
    expect(await writtenTo({ 'a.yaml': helmRelease(VALUES) }, [...WEB, advised('web-worker', LARGE)]))
      .toEqual(refused(/but so may app of shop\/Deployment\/web-worker/));
  });
});
