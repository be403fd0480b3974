import { execFileSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { writeSizes } from '../../../src/cli/recommend/write/write';
import { advised, deployment, MI, refused, RESOURCES, writtenTo } from '../../cli/recommend/writing';
import { folderWith } from '../../cli/support';
import { installFromConda } from '../../support/conda';

const BIN = installFromConda('kustomize', ['kustomize']);
process.env.PATH = `${BIN}${delimiter}${process.env.PATH}`;
jest.setTimeout(120_000);

const BASE = { 'base/kustomization.yaml': 'resources: [web.yaml]\n', 'base/web.yaml': deployment('web', { namespace: '' }) };
const overlay = (more = '', namespace = 'shop') => `namespace: ${namespace}\nresources:\n  - ../base\n${more}`;
const TWO = { ...BASE, 'prod/kustomization.yaml': overlay(), 'staging/kustomization.yaml': overlay() };
const WEB = [advised('web')];
const patchOf = (name: string, resources: string) => `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: ${name}}
spec: {template: {spec: {containers: [{name: app, resources: ${resources}}]}}}\n`;
const inline = (patch: string, target = '{kind: Deployment}') =>
  `patches:\n  - target: ${target}\n    patch: |-\n${patch.replace(/^(?=.)/gm, '      ')}`;

/** The containers that kustomize itself builds from the files on disk, by workload. */
function built(folder: string, name: string) {
  const objects = parseAllDocuments(execFileSync(join(BIN, 'kustomize'), ['build', join(folder, name)], { encoding: 'utf8' }));
  return Object.fromEntries(objects.map(each => each.toJS()).map(({ metadata, spec }) => [metadata.name, spec.template?.spec.containers]));
}
const cpuOf = (folder: string, name: string, workload = 'web') => built(folder, name)[workload][0].resources.requests.cpu;

test('a shared base gets a patch in the overlay, by the name that it has there', async () => {
  const prod = overlay('namePrefix: prod- # ours\nnameSuffix: -v2\n');
  const files = { ...TWO, 'base/kustomization.yaml': 'namePrefix: a-\nresources: [web.yaml]\n', 'prod/kustomization.yaml': prod };
  const { changed, folder } = await writtenTo(files, [advised('prod-a-web-v2')]);
  expect(changed).toEqual({
    'prod/kustomization.yaml': `${prod}patches:
  - target:
      kind: Deployment
      name: a-web
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: a-web
      spec:
        template:
          spec:
            containers:
              - name: app
                resources:
                  requests:
                    cpu: 250m
`,
  });
  expect([cpuOf(folder, 'prod', 'prod-a-web-v2'), cpuOf(folder, 'staging', 'a-web')]).toEqual(['250m', 2]);

  const later = await writtenTo({ ...files, ...changed }, [advised('prod-a-web-v2', { cpuCores: 0.5, memoryBytes: 300 * MI })]);
  const grown = changed['prod/kustomization.yaml'].replace('250m', `500m\n${' '.repeat(20)}memory: 300Mi`);
  expect(later.changed).toEqual({ 'prod/kustomization.yaml': grown });
});

const OPERATION = '- op: replace\n  path: /spec/template/spec/containers/0/resources/requests/cpu\n  value: 3\n';
const PATCH = patchOf('web', '{requests: {cpu: 3}}');
test.each<[string, string, Record<string, string>]>([
  ['a patch file', 'prod/p.yaml', { 'prod/kustomization.yaml': overlay('patches: [{path: p.yaml}]\n'), 'prod/p.yaml': PATCH }],
  ['an older patch', 'prod/p.yaml', { 'prod/kustomization.yaml': overlay('patchesStrategicMerge: [p.yaml]\n'), 'prod/p.yaml': PATCH }],
  ['an inline patch', 'prod/kustomization.yaml', { 'prod/kustomization.yaml': overlay(inline(PATCH)) }],
  ['a JSON patch', 'prod/kustomization.yaml', { 'prod/kustomization.yaml': overlay(inline(OPERATION)) }],
])('%s that sets the value is edited', async (_name, file, files) => {
  const { changed, folder } = await writtenTo({ ...TWO, ...files }, WEB, 'prod');
  expect(changed).toEqual({ [file]: files[file].replace(': 3', ': 250m') });
  expect(cpuOf(folder, 'prod')).toBe('250m');
});

test('a base with one overlay is edited if the path holds it, and patched if not', async () => {
  const files = { ...BASE, 'prod/kustomization.yaml': overlay() };
  expect(Object.keys((await writtenTo(files, WEB)).changed)).toEqual(['base/web.yaml']);
  expect(Object.keys((await writtenTo(files, WEB, 'prod')).changed)).toEqual(['prod/kustomization.yaml']);
});

test('the namespace tells the overlay', async () => {
  const { changed } = await writtenTo({ ...TWO, 'staging/kustomization.yaml': overlay('', 'staging') }, WEB);
  expect(Object.keys(changed)).toEqual(['prod/kustomization.yaml']);
});

const REPLACED = overlay(`configMapGenerator: [{name: size, literals: [cpu=3]}]
replacements:
  - source: {kind: ConfigMap, name: size, fieldPath: data.cpu}
    targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.resources.requests.cpu]}]\n`);
test.each<[string, Record<string, string>, string, RegExp]>([
  ['two overlays that could be this cluster\'s', {}, '.', /more than once, in prod and staging/],
  ['a path that is the shared base', { 'staging/kustomization.yaml': overlay('', 'staging') }, 'base', /which prod and staging share/],
  ['a patch that another overlay takes in',
    { 'prod/kustomization.yaml': 'resources: [../staging]\n', 'staging/kustomization.yaml': overlay(inline(PATCH)) },
    'staging', /which prod builds on/],
  ['a replacement', { 'prod/kustomization.yaml': REPLACED }, 'prod', /replacement sets it again/],
  ['a broken overlay', { 'prod/kustomization.yaml': overlay(inline('- {op: remove, path: /a/b}\n')) }, 'prod', /not be built/],
])('nothing changes with %s', async (_name, files, path, reason) => {
  expect(await writtenTo({ ...TWO, ...files }, WEB, path)).toEqual(refused(reason));
});

test('a shared base in a hidden folder stays', async () => {
  const files = Object.entries({ ...TWO, 'staging/kustomization.yaml': overlay('', 'staging') });
  expect(await writtenTo(Object.fromEntries(files.map(([name, text]) => [`.k8s/${name}`, text])), WEB, '.k8s/base'))
    .toEqual(refused(/staging share/));
});

test('without git, what may be a base stays, and an overlay is patched', async () => {
  const folder = folderWith(TWO);
  expect(await writeSizes(WEB, join(folder, 'base')))
    .toMatchObject({ written: [], unplaced: [{ reason: expect.stringContaining('may be a base') }] });
  await writeSizes(WEB, join(folder, 'prod'));
  expect([cpuOf(folder, 'prod'), cpuOf(folder, 'staging')]).toEqual(['250m', 2]);
});

test('a shared component stays, and the overlay gets a patch', async () => {
  const large = overlay('components: [../large]\n');
  const component = `apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n${inline(PATCH)}`;
  const files = { ...BASE, 'large/kustomization.yaml': component, 'prod/kustomization.yaml': large, 'staging/kustomization.yaml': large };
  const { folder } = await writtenTo(files, WEB, 'prod');
  expect([cpuOf(folder, 'prod'), cpuOf(folder, 'staging')]).toEqual(['250m', 3]);
});

test('a patch for several workloads stays, and each that changes gets its own', async () => {
  const prod = overlay(inline(PATCH));
  const three = ['web', 'cart', 'mail'].map(name => deployment(name)).join('---\n');
  const files = { ...TWO, 'base/web.yaml': three, 'prod/kustomization.yaml': prod };
  const { changed, folder } = await writtenTo(files, [...WEB, advised('cart')], 'prod');
  expect(changed['prod/kustomization.yaml'].startsWith(prod)).toBe(true);
  expect(['web', 'cart', 'mail'].map(name => cpuOf(folder, 'prod', name))).toEqual(['250m', '250m', 3]);
});

test('a container behind an alias gets a patch, and keeps its place in the pod', async () => {
  const web = deployment('web', { resources: `&usual ${RESOURCES}`, more: '        - {name: proxy, image: a, resources: *usual}\n' });
  const files = { 'kustomization.yaml': 'resources:\n- web.yaml\n', 'web.yaml': web };
  const { changed, folder } = await writtenTo(files, [advised('web', undefined, { container: 'proxy' })]);
  expect(Object.keys(changed)).toEqual(['kustomization.yaml']);
  expect(built(folder, '.').web.map(({ name, resources }: any) => [name, resources.requests.cpu])).toEqual([['app', 2], ['proxy', '250m']]);
});

test('what cdk8s wrote is patched in the overlay above it', async () => {
  const files = { 'cdk8s.yaml': '', 'dist/web.k8s.yaml': deployment('web'), 'kustomization.yaml': 'resources: [dist/web.k8s.yaml]\n' };
  expect(Object.keys((await writtenTo(files, WEB)).changed)).toEqual(['kustomization.yaml']);
});

describe('with Flux', () => {
  const flux = (path: string, more = '') => `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:\n  path: ./${path}\n  sourceRef: {kind: GitRepository, name: flux-system}\n  targetNamespace: shop\n${more}`;
  const clusters = (prod: string, staging: string) => ({ 'clusters/prod/apps.yaml': prod, 'clusters/staging/apps.yaml': staging });

  test('a folder that two clusters deploy is patched in this one\'s Kustomization', async () => {
    const { changed } = await writtenTo({ ...BASE, ...clusters(flux('base'), flux('base')) }, WEB, 'clusters/prod');
    expect(Object.keys(changed)).toEqual(['clusters/prod/apps.yaml']);
    expect(parse(changed['clusters/prod/apps.yaml']).spec.patches)
      .toEqual([{ target: { kind: 'Deployment', name: 'web' }, patch: expect.stringContaining('cpu: 250m') }]);
  });

  test('a variable is not overwritten', async () => {
    const web = deployment('web').replace('cpu: 2', 'cpu: "${CPU}"');
    const prod = flux('base', '  postBuild: {substitute: {CPU: 2000m}}\n');
    expect(await writtenTo({ ...BASE, 'base/web.yaml': web, 'clusters/prod/apps.yaml': prod }, WEB))
      .toEqual(refused(/gets its size from ".{CPU}"/));
  });

  const release = (more: string) => `apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}
spec:\n  chart: {spec: {chart: site}}\n  ${more}\n`;

  test('the values of a shared HelmRelease are patched in the overlay', async () => {
    const files = { ...TWO, 'base/web.yaml': release(`values: {resources: ${RESOURCES}}`), ...clusters(flux('prod'), flux('staging')) };
    const { changed } = await writtenTo(files, WEB, 'prod');
    expect(Object.keys(changed)).toEqual(['prod/kustomization.yaml']);
    expect(parse(parse(changed['prod/kustomization.yaml']).patches[0].patch).spec)
      .toEqual({ values: { resources: { requests: { cpu: '250m' } } } });
  });

  test('values that a generator takes in are edited in their file', async () => {
    const { changed } = await writtenTo({
      'kustomization.yaml': `namespace: shop\nresources: [web.yaml]
configMapGenerator: [{name: web, files: [values.yaml=mine.yaml], options: {disableNameSuffixHash: true}}]\n`,
      'web.yaml': release('valuesFrom: [{kind: ConfigMap, name: web}]'),
      'mine.yaml': `resources: ${RESOURCES}\n`,
    }, WEB);
    expect(changed).toEqual({ 'mine.yaml': 'resources: {requests: {cpu: 250m, memory: 1Gi}}\n' });
  });
});
