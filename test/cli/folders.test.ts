import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { BAD, checkAsJson, folderWith, GOOD, run, withoutKustomize, yaml } from './support';
import { configMap, deployment } from '../checks/rules/objects';
import { tempFile } from '../support/synth';

const { PATH } = process.env;
withoutKustomize();

const CLEAN = { exitCode: 0, findings: [], stderr: '' };
const PATCH = yaml({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web', namespace: 'shop' }, spec: { replicas: 3 } });
const TEMPLATE = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n';

test.each<[string, Record<string, string>]>([
  ['hidden and installed files', { '.git/a.yaml': BAD, '.a.yaml': BAD, 'node_modules/a/b.yaml': BAD, 'a.txt': BAD }],
  ['other YAML and JSON', { 'a.yml': '- hosts: all\n', 'b.json': '{"name": "a"}', 'c.yaml': 'text', 'd.yaml': '' }],
  ['other YAML that cannot be read', { 'a.yaml': 'a: [\n', 'values.yaml': 'extra:\n  - apiVersion: v1\n    kind: A\n\tb: c\n' }],
  ['a Helm chart', {
    'chart/Chart.yaml': 'apiVersion: v2\nname: a\n',
    'chart/values.yaml': 'kind: DaemonSet\nmetadata: {}\n',
    'chart/templates/a/b.yaml': BAD,
  }],
  ['a stray Helm template', { 'a.yaml': TEMPLATE }],
  ['kustomize patches and generated files', {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': yaml(deployment()),
    'prod/kustomization.yaml': yaml({
      kind: 'Kustomization',
      metadata: { name: 'prod' },
      patches: [{ path: 'a.yaml' }, { path: '../common/b.yaml' }],
      patchesStrategicMerge: ['patches/c.yaml'],
      configMapGenerator: [{ name: 'a', files: ['key=d.yaml'] }],
    }),
    ...Object.fromEntries(['prod/a.yaml', 'common/b.yaml', 'prod/patches/c.yaml', 'prod/d.yaml'].map(name => [name, PATCH])),
  }],
  ['an object in each overlay', { 'a/kustomization.yaml': '', 'a/map.yaml': GOOD, 'b/kustomization.yml': '', 'b/maps/map.yaml': GOOD }],
  ['a selector that kustomize adds', {
    'kustomization.yaml': 'resources: [web.yaml]\ncommonLabels: {app: web}\n',
    'web.yaml': yaml(deployment({}, { selector: undefined })),
  }],
  ['what SOPS encrypted', {
    'a.yaml': yaml({ ...deployment({}, { replicas: 'ENC[AES256_GCM,data:a]' }), sops: { mac: 'ENC[a]' } }),
    'b.yaml': yaml({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { a: 'ENC[a]' }, sops: { mac: 'ENC[a]' } }),
  }],
])('passes over %s', async (_name, files) => {
  expect(await checkAsJson(folderWith({ ...files, 'sound.yaml': yaml(configMap({}, { name: 'sound' })) }))).toMatchObject(CLEAN);
});

test('says what it passed over, and fails when it judged nothing', async () => {
  expect(await run('check', folderWith({ 'a.yaml': TEMPLATE }))).toEqual({
    exitCode: 2,
    stdout: expect.stringMatching(/^Not judged.*\n {2}1 × templates.*\n.*a\.yaml\n\nFound no Kubernetes objects\.\n$/),
    stderr: expect.stringContaining('nothing was judged'),
  });
});

test('knows a patch that is named on its own', async () => {
  const kustomization = 'resources: [web.yaml]\npatches: [{path: patches/a.yaml}]';
  const folder = folderWith({ 'kustomization.yaml': kustomization, 'web.yaml': yaml(deployment()), 'patches/a.yaml': PATCH });
  expect(await checkAsJson(join(folder, 'patches/a.yaml'))).toMatchObject(CLEAN);
});

test('reports a duplicate within one overlay', async () => {
  const overlays = { 'a/kustomization.yaml': '', 'b/kustomization.yaml': 'resources: [1.yaml, 2.yaml]' };
  const folder = folderWith({ ...overlays, 'a/1.yaml': GOOD, 'b/1.yaml': GOOD, 'b/2.yaml': GOOD });
  expect((await checkAsJson(folder)).findings).toMatchObject([{ rule: 'object-duplicate', file: join(folder, 'b/2.yaml') }]);
});

test.each<[string, string | Buffer]>([
  ['a.YML', BAD],
  ['a.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [configMap({ a: 1 })] }, undefined, '\t')],
  ['a.yaml', Buffer.from(`\uFEFF${BAD.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['templates/a.yaml', BAD],
  ['a\nb/c/d\ne.yaml', BAD],
  ['[a] (b)/*.yaml', BAD],
])('reads %s', async (name, content) => {
  expect((await checkAsJson(folderWith({ [name]: content }))).rules).toEqual(['object-schema']);
});

test.each([
  ['apiVersion', { ...deployment(), apiVersion: undefined }, 'use "apps/v1"'],
  ['apiVersion', { kind: 'Widget', metadata: { name: 'a' } }, 'add the group and version of "Widget"'],
  ['kind', { ...deployment(), kind: undefined }, 'add it'],
])('reports an object without its %s', async (field, object, fix) => {
  expect(await checkAsJson(folderWith({ 'a.yaml': yaml(object) })))
    .toMatchObject({ exitCode: 1, findings: [{ rule: 'object-unknown-api', field, fix }] });
});

test('names the line of a manifest that cannot be read, and checks the rest', async () => {
  const folder = folderWith({ 'a.yaml': `${GOOD}kind: Again\n---\n${BAD}`, 'b.json': '{\n"apiVersion": "v1", "kind": "A",\n"a" "b"}' });
  const { exitCode, rules, stderr } = await checkAsJson(folder);
  expect([exitCode, rules]).toEqual([2, ['object-schema']]);
  expect(stderr).toMatch(/a\.yaml:7: has the key "kind" twice.*\n.*b\.json:3: is not valid/);
});

test('refuses a template that is named on its own', async () => {
  expect(await checkAsJson(tempFile(TEMPLATE))).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('render it first') });
});

test('follows each link once, and opens no pipe', async () => {
  const folder = folderWith({ 'a/a.yaml': BAD });
  symlinkSync('..', join(folder, 'a/loop'));
  symlinkSync('a/a.yaml', join(folder, 'b.yaml'));
  symlinkSync('nowhere', join(folder, 'dangling'));
  execFileSync('mkfifo', [join(folder, 'pipe.yaml')], { env: { PATH } });
  expect(await checkAsJson(folder)).toMatchObject({ exitCode: 1, rules: ['object-schema'], stderr: '' });
});

test('reports a manifest that is a dangling link', async () => {
  const folder = folderWith({});
  symlinkSync('nowhere', join(folder, 'a.yaml'));
  expect(await checkAsJson(folder)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('a.yaml: does not exist') });
});

test('refuses input past the limits', async () => {
  const folder = folderWith({ 'deep.yaml': `${GOOD}a: ${'['.repeat(200)}`, 'large.yaml': GOOD });
  truncateSync(join(folder, 'large.yaml'), 65 * 2 ** 20);
  expect((await checkAsJson(folder)).stderr).toMatch(/limit of 64 MiB.*\n.*limit of 100 levels/);
});
