import { join } from 'node:path';
import { parse } from 'yaml';
import { BAD, checkAsJson, DOUBTFUL, folderWith, GOOD, run, runWith, yaml } from './support';
import { version } from '../../package.json';
import { autoscaler, collector, configMap, deployment } from '../checks/rules/objects';
import { tempFile } from '../support/synth';

describe('the exit code', () => {
  test.each([
    [0, 'no finding', GOOD, []],
    [0, 'a warning', DOUBTFUL, []],
    [1, 'a warning, when strict', DOUBTFUL, ['--strict']],
    [1, 'an error', BAD, []],
    [2, 'broken YAML', 'a: [', []],
  ])('is %d for %s', async (exitCode, _name, text, flags) => {
    expect(await run('check', ...flags, tempFile(text))).toMatchObject({ exitCode });
  });

  test('is 2 for a missing path, and the other paths are still checked', async () => {
    expect(await checkAsJson('no-such-folder', tempFile(BAD)))
      .toMatchObject({ exitCode: 2, rules: ['object-schema'], stderr: expect.stringContaining('no-such-folder: does not exist') });
  });
});

describe('arguments', () => {
  test.each([
    [[], 'Usage: cdk8s-efficiency'],
    [['chek'], 'unknown command \'chek\' (Did you mean check?)'],
    [['check'], 'there is nothing to check'],
    [['check', ''], 'Name a file or a folder'],
    [['check', '--stirct', '.'], '(Did you mean --strict?)'],
    [['check', '--strict=false', '.'], 'unknown option \'--strict=false\''],
    [['check', '--format', 'jsn', '.'], 'Allowed choices are text, json, github, sarif'],
    [['check', '--kubernetes-version', '1.20', '.'], '\'1.20\' is invalid. Use 1.27 or a later one'],
  ])('refuses %j', async (args, message) => {
    expect(await run(...args)).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
  });

  test('--help and --version', async () => {
    expect(await run('check', '--help')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^Usage:/) });
    expect(await run('--version')).toMatchObject({ exitCode: 0, stdout: `${version}\n` });
  });

  test('--kubernetes-version reaches the rules', async () => {
    const file = tempFile(yaml(deployment({ resources: { limits: { cpu: 1 } } })));
    expect((await checkAsJson(file)).rules).toEqual([]);
    expect((await checkAsJson('--kubernetes-version=v1.29.4', file)).rules).toEqual(['object-field-too-new']);
  });

  test('a path that is named twice is checked once', async () => {
    const folder = folderWith({ 'a.yaml': BAD });
    expect((await checkAsJson(folder, folder)).findings).toHaveLength(1);
  });

  test('each path is a boundary', async () => {
    const folder = folderWith({ 'a.yaml': yaml(deployment()), 'b.yaml': yaml(autoscaler({ minReplicas: 2 })) });
    expect((await checkAsJson(folder)).rules).not.toContain('hpa-absent-target');
    expect((await checkAsJson(join(folder, 'a.yaml'), join(folder, 'b.yaml'))).rules).toContain('hpa-absent-target');
  });
});

describe('output', () => {
  test('json', async () => {
    const file = tempFile(BAD);
    expect((await checkAsJson(file)).findings).toEqual([{
      rule: 'object-schema', severity: 'error', file, line: 7, object: 'ConfigMap/shop/bad', field: 'data.port',
      message: 'is 80, but must be text', fix: 'put it in quotes, as "80"',
    }]);
  });

  test('text', async () => {
    const file = tempFile(BAD);
    expect((await run('check', file)).stdout).toBe([
      `${file}:7: error object-schema (ConfigMap/shop/bad)`,
      '  data.port is 80, but must be text',
      '  fix: put it in quotes, as "80"',
      '  or, if it is meant, annotate: cdk8s-efficiency/suppress: "[{rule: object-schema, reason: <why>}]"',
      '',
      'Checked 1 object: 1 error.',
      '',
    ].join('\n'));
  });

  test('text is coloured for a terminal', async () => {
    expect((await runWith({ colour: true }, 'check', tempFile(BAD))).stdout).toContain('\u001B[1;31merror\u001B[0m');
  });

  test('github, with unreadable files too', async () => {
    const folder = folderWith({ 'a,b:%.yaml': BAD, 'c.yaml': `${GOOD}\t- x\n` });
    expect((await run('check', '--format', 'github', folder)).stdout.split('\n')).toEqual([
      `::error file=${folder}/a%2Cb%3A%25.yaml,line=7,title=object-schema::ConfigMap/shop/bad: data.port is 80, but must be text`
      + '%0Afix: put it in quotes, as "80"',
      expect.stringMatching(/^::error file=.*c\.yaml,line=7,title=unreadable::The file is not valid YAML/),
      '',
    ]);
  });

  test.each([
    ['suppresses', configMap({ port: 80 })],
    ['declares external', autoscaler({ minReplicas: 2 })],
  ])('the annotation that a finding shows %s it', async (_name, object) => {
    const [, annotation] = /annotate: (.*)/.exec((await run('check', tempFile(yaml(object)))).stdout)!;
    const annotated = { ...object, metadata: { ...object.metadata, annotations: parse(annotation) } };
    expect((await checkAsJson(tempFile(yaml(annotated)))).findings).toEqual([]);
  });

  test.each(['text', 'json', 'github', 'sarif'])('%s lets no control character through', async format => {
    const name = 'a\u001B[2J\u009B\u202E\r\n::error::b';
    const { stdout, stderr } = await run('check', '--format', format, folderWith({
      [`${name}.yaml`]: JSON.stringify(configMap({ [name]: 1 }, { name })),
      [`${name}.yml`]: `${GOOD}\t- x\n`,
    }));
    expect(stdout).toContain('\\u001b[2J\\u009b\\u202e');
    expect(`${stdout}${stderr}`.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202E]/u);
    expect(`${stdout}${stderr}`).not.toMatch(/^::error::b/m);
  });
});

describe('--crds', () => {
  const crd = (group: string, kind: string, version: string, spec: object) => yaml({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    spec: {
      group,
      names: { kind },
      versions: [{ name: version, served: true, schema: { openAPIV3Schema: { type: 'object', properties: { spec } } } }],
    },
  });
  const widget = async (schema: object, spec: unknown) => {
    const object = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, spec };
    const { findings, stderr } = await checkAsJson('--crds', tempFile(crd('example.com', 'Widget', 'v1', schema)), tempFile(yaml(object)));
    return stderr || findings.map(({ field, message }) => `${field} ${message}`).join('\n');
  };
  const properties = { a: { type: 'string' }, b: { type: 'string' } };
  const either = { type: 'object', properties, oneOf: [{ required: ['a'] }, { required: ['b'] }] };
  const intOrString = { 'anyOf': [{ type: 'integer' }, { type: 'string' }], 'x-kubernetes-int-or-string': true };

  test('replaces our schema of a kind, with all its versions', async () => {
    const open = { 'type': 'object', 'x-kubernetes-preserve-unknown-fields': true };
    const older = { type: 'object', properties: { config: open, novelty: { type: 'string' } } };
    const crds = folderWith({ 'a/b.yaml': crd('opentelemetry.io', 'OpenTelemetryCollector', 'v1beta1', older) });
    const { findings } = await checkAsJson('--crds', crds, tempFile(yaml(
      collector({ novelty: 'a', hostPID: true }),
      { ...collector(), apiVersion: 'opentelemetry.io/v1alpha1', metadata: { name: 'old' } },
    )));
    expect(findings.filter(({ rule }) => rule.startsWith('object-')).map(({ field }) => field)).toEqual(['spec.hostPID', 'apiVersion']);
  });

  test.each<[object, unknown, string]>([
    [{ type: 'integer', minimum: 0, exclusiveMinimum: true }, 0, 'spec is 0, but must be above 0'],
    [{ type: 'string', maxLength: 2 }, 'abc', 'spec has 3 characters, above the maximum of 2'],
    [{ type: 'string', pattern: '^a+$' }, 'b', 'spec is "b", which does not have the required form'],
    [{ type: 'string', pattern: '(?i)^abort$' }, 'ABORT', ''],
    [intOrString, [], 'spec is a list, but must be a whole number or text'],
    [{ 'type': 'array', 'items': { type: 'object' }, 'x-kubernetes-preserve-unknown-fields': true }, [{ a: 1 }], ''],
    [{ 'type': 'object', 'x-kubernetes-embedded-resource': true }, { kind: 'A', b: 1 }, 'spec.b is not a known field'],
    [either, { a: 'a' }, ''],
    [either, {}, 'spec is a map, which breaks the "oneOf" condition of its CRD'],
    [either, null, ''],
  ])('adds other kinds: %j with %j', async (schema, spec, expected) => {
    expect(await widget(schema, spec)).toBe(expected);
  });

  test('refuses a folder without CRDs', async () => {
    expect(await checkAsJson('--crds', folderWith({ 'a.yaml': GOOD }), tempFile(GOOD)))
      .toMatchObject({ exitCode: 2, stderr: expect.stringContaining('holds no CustomResourceDefinition') });
  });
});

describe('--rules', () => {
  const VIOLATION = '{ field: "metadata.name", message: "has no team", fix: "add one" }';
  const RULE = `{ id: "acme/team", severity: "error", check: () => [${VIOLATION}] }`;

  test.each([`module.exports = ${RULE}`, `module.exports = [${RULE}]`, `exports.default = exports.team = ${RULE}; exports.limit = 3`])(
    'runs the rules of a module %#', async code => {
      expect(await checkAsJson('--rules', tempFile(code, 'rules.cjs'), tempFile(GOOD)))
        .toMatchObject({ exitCode: 1, findings: [{ rule: 'acme/team', line: 4, message: 'has no team' }] });
    });

  test.each([
    ['exports.a = 1', 'exports no rule'],
    ['throw new Error("no")', 'cannot be loaded (Error: no)'],
    [`module.exports = [${RULE}, ${RULE}]`, 'a second rule with the id "acme/team"'],
    ['exports.a = { id: "acme/a", severity: "error" }', 'check is not a function'],
  ])('refuses a module %#', async (code, message) => {
    expect(await checkAsJson('--rules', tempFile(code, 'rules.cjs'), tempFile(GOOD)))
      .toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });
});
