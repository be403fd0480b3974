import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { join, relative } from 'node:path';
import { layersOf, originOf } from '../../../src/cli/gitops/origin';
import { readTree } from '../../../src/cli/gitops/tree';
import { argo, config, flux, GREEDY_WEB, helmRelease, map, WEB } from '../../cli/gitops-files';
import { checkAsJson, checkFiles, folderWith, withPrograms, yaml } from '../../cli/support';
import { testTrees } from '../../cli/trees';
import { installFromConda } from '../../support/conda';

const ABOVE_LIMIT = 'error object-request-above-limit';
const BASE = { 'base/kustomization.yaml': 'resources: [web.yaml]', 'base/web.yaml': WEB };

/** It asks too much on line 9. */
const PATCH = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: app
          resources: {requests: {memory: 1Gi}}
`;
const OPERATION = '- op: replace\n  path: /spec/template/spec/containers/1/resources/requests/memory\n  value: 1Gi\n';
const indented = (text: string, by: number) => text.replace(/^(?=.)/gm, ' '.repeat(by));

jest.setTimeout(600_000);

describe.each(['kustomize', 'kubernetes-client'])('with %s', program => {
  withPrograms(() => installFromConda(program, [program]));

  testTrees();

  test.each<[string, string, Record<string, string>, string]>([
    ['a patch file', 'patches: [{path: p.yaml}]', { 'prod/p.yaml': PATCH }, 'prod/p.yaml:9'],
    ['a patch outside the folder', 'patchesStrategicMerge: [../p.yaml]', { 'p.yaml': PATCH }, 'p.yaml:9'],
    ['an inline patch', `patches:\n- patch: |\n${indented(PATCH, 4)}`, {}, 'prod/kustomization.yaml:13'],
    ['a JSON patch', 'patches: [{path: p.yaml, target: {kind: Deployment}}]', { 'prod/p.yaml': OPERATION }, 'prod/p.yaml:3'],
    ['the last of two patches', 'patches: [{path: a.yaml}, {path: b.yaml}]',
      { 'prod/a.yaml': PATCH, 'prod/b.yaml': PATCH }, 'prod/b.yaml:9'],
    ['a component', 'components: [../big]',
      { 'big/kustomization.yaml': 'kind: Component\npatches: [{path: p.yaml}]', 'big/p.yaml': PATCH }, 'big/p.yaml:9'],
    ['a built-in transformer', 'transformers: [t.yaml]', {
      'prod/t.yaml': 'apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\npath: p.yaml', 'prod/p.yaml': PATCH,
    }, 'prod/p.yaml:9'],
    ['the base, below a patch that reorders the containers', 'patches: [{path: p.yaml}]', {
      'base/web.yaml': GREEDY_WEB, 'prod/p.yaml': PATCH.replace('memory: 1Gi', 'cpu: 1'),
    }, 'base/web.yaml:15'],
  ])('points at %s', async (_name, settings, files, place) => {
    const kustomization = `resources: [../base]\nnamePrefix: prod-\n${settings}`;
    expect(await checkFiles({ ...BASE, 'prod/kustomization.yaml': kustomization, ...files }))
      .toMatchObject({ found: [`${place} ${ABOVE_LIMIT}`], skipped: [] });
  });

  test('reports a fault of a base once, for the overlays that do not mend it', async () => {
    const overlay = (name: string, more = '') =>
      ({ [`${name}/kustomization.yaml`]: `resources: [../base]\nnamePrefix: ${name}-\n${more}` });
    const { findings } = await checkFiles({
      ...BASE, 'base/web.yaml': GREEDY_WEB, ...overlay('a'), ...overlay('b'),
      ...overlay('c', 'patches: [{path: p.yaml}]'), 'c/p.yaml': PATCH.replace('1Gi', '1Mi'),
    });
    expect(findings).toMatchObject([{ line: 15, builds: [expect.stringMatching(/a$/), expect.stringMatching(/b$/)] }]);
  });

  test('tells namesakes of one build apart', async () => {
    const team = (name: string, web: string) =>
      ({ [`${name}/kustomization.yaml`]: `resources: [web.yaml]\nnamespace: ${name}`, [`${name}/web.yaml`]: web });
    expect((await checkFiles({ 'kustomization.yaml': 'resources: [a, b]', ...team('a', WEB), ...team('b', GREEDY_WEB) })).found)
      .toEqual([`b/web.yaml:15 ${ABOVE_LIMIT}`]);
  });

  test('points into the file of a generated ConfigMap', async () => {
    const kustomization = 'configMapGenerator: [{name: otel, files: [config/relay.yaml], literals: [a=b]}]';
    expect((await checkFiles({ 'kustomization.yaml': kustomization, 'config/relay.yaml': config('nowhere') })).found)
      .toEqual(['config/relay.yaml:9 error collector-undefined-component']);
  });

  test('finds a HelmRelease\'s values in a generated ConfigMap', async () => {
    const nameReference = [{ kind: 'ConfigMap', version: 'v1', fieldSpecs: [{ path: 'spec/valuesFrom/name', kind: 'HelmRelease' }] }];
    expect((await checkFiles({
      'kustomization.yaml':
        'resources: [release.yaml]\nconfigurations: [names.yaml]\nconfigMapGenerator: [{name: v, files: [values.yaml]}]',
      'names.yaml': yaml({ nameReference }),
      'release.yaml': helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'v' }] }),
      'values.yaml': `alternateConfig:\n${indented(config('nowhere'), 2)}`,
    })).found).toEqual(['values.yaml:10 error collector-undefined-component']);
  });

  test('applies the patches and the namespace of a Flux Kustomization', async () => {
    const { findings } = await checkFiles({ ...BASE,
      'apps.yaml': flux('apps', { path: './base', targetNamespace: 'shop', patches: [{ patch: PATCH }] }) });
    expect(findings).toMatchObject([{ file: expect.stringMatching(/apps.yaml$/), line: 22, object: 'Deployment/shop/web' }]);
  });

  test('applies the settings of an Argo CD Application', async () => {
    const kustomize = { namePrefix: 'eu-', images: ['example.com/web=example.com/shop:2'] };
    const folder = folderWith({ ...BASE, 'app.yaml': argo({ source: { path: 'base', kustomize }, destination: { namespace: 'shop' } }) });
    const [web] = (await readTree(folder)).builds.filter(({ kind }) => kind === 'argo').flatMap(({ objects }) => objects);
    expect([web.reference, web.spec.get('template', 'spec', 'containers', 1, 'image').text])
      .toEqual(['Deployment/shop/eu-web', 'example.com/shop:2']);
  });

  test('renders edits, names the sources, and leaves the tree as it is', async () => {
    const folder = folderWith({ ...BASE, 'prod/kustomization.yaml': 'resources: [../base]' });
    const before = readdirSync(folder, { recursive: true });
    const edits = new Map([
      [join(folder, 'prod/kustomization.yaml'), 'resources: [../base]\npatches: [{path: new.yaml}]'],
      [join(folder, 'prod/new.yaml'), PATCH],
    ]);
    const { builds: [{ objects: [web], files }] } = await readTree(folder, { edits });
    const memory = web.spec.get('template', 'spec', 'containers').named('app')!.get('resources', 'requests', 'memory');
    expect([memory.text, originOf(memory).location]).toEqual(['1Gi', 'spec.template.spec.containers[0].resources.requests.memory']);
    expect(layersOf(web).map(({ field }) => relative(folder, field.file!))).toEqual(['base/web.yaml', 'prod/new.yaml']);
    expect(files.size).toBe(4);
    expect(readdirSync(folder, { recursive: true })).toEqual(before);
  });

  test('follows a link to a base, and survives a circle', async () => {
    const folder = folderWith({ ...BASE, 'base/web.yaml': GREEDY_WEB, 'prod/kustomization.yaml': 'resources: [link, .]' });
    symlinkSync('../base', join(folder, 'prod/link'));
    expect(await checkAsJson(folder)).toMatchObject({ findings: [{ line: 15 }], notJudged: [{ reason: 'missing' }] });
  });

  test('says why a kustomization does not build, with the user\'s names, and judges its files', async () => {
    const { found, notJudged } = await checkFiles({ 'kustomization.yaml': 'resources: [a.yaml, b.yaml]', 'a.yaml': WEB, 'b.yaml': WEB });
    expect(found).toEqual(['b.yaml:3 error object-duplicate']);
    expect(notJudged).toMatchObject([{ reason: 'build-failed', detail: expect.stringMatching(/b\.yaml.*already registered/) }]);
  });

  test('fetches nothing, runs no plugin, and judges the rest', async () => {
    const requests: string[] = [];
    const server = createServer((request, response) => response.end(void requests.push(request.url!)));
    await new Promise<void>(resolve => server.listen(0, '127.0.0.1', resolve));
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/a.yaml`;
    const annotations = { 'config.kubernetes.io/function': 'exec: {path: ./run.sh}' };
    const folder = folderWith({
      'kustomization.yaml': yaml({
        Resources: ['a.yaml', url],
        components: [url],
        patches: [{ Path: url }],
        configMapGenerator: [{ name: 'b', files: [`key=${url}`] }],
        openapi: { path: url },
        generators: ['function.yaml'],
        transformers: [yaml({ apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 't' }, path: url })],
        helmCharts: [{ name: 'redis', repo: url }],
      }),
      'function.yaml': yaml({ apiVersion: 'example.com/v1', kind: 'Maker', metadata: { name: 'm', annotations } }),
      'run.sh': `#!/bin/sh\n: > "${'$'}{0%/*}/ran"`,
      'a.yaml': map('a', { port: 80 }),
    });
    const { rules, notJudged } = await checkAsJson(folder).finally(() => server.close());
    expect([requests, existsSync(join(folder, 'ran')), rules]).toEqual([[], false, ['object-schema']]);
    expect(notJudged.map(({ reason }) => reason).sort()).toEqual(['chart', 'plugin', ...Array(6).fill('remote')]);
  });
});
