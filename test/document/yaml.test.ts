import fc from 'fast-check';
import { stringify } from 'yaml';
import { InputError } from '../../src/document/error';
import { refuseLossy } from '../../src/document/lossless';
import { manifestsIn, withoutServerFields } from '../../src/document/manifests';
import { documentsIn, parseYaml, readYaml } from '../../src/document/yaml';
import { Dialect } from '../../src/kube/scalars';
import { tempFile, tempFolder } from '../support/synth';

const parse = (text: string, dialect: Dialect = 'kubernetes') => parseYaml(text, { file: 'f.yaml', dialect });
const valuesOf = (text: string, dialect?: Dialect) => parse(text, dialect).map(({ value }) => value);

describe('a file as people save it', () => {
  const clean = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: é\ndata:\n  text: |\n    one\n    two\n';
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'é' }, data: { text: 'one\ntwo\n' } };

  test.each<[string, string | Buffer]>([
    ['a byte order mark', `\uFEFF${clean}`],
    ['Windows line ends', clean.replaceAll('\n', '\r\n')],
    ['old Mac line ends', clean.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16()],
    ['a Latin-1 comment', Buffer.concat([Buffer.from('# é\n', 'latin1'), Buffer.from(clean)])],
    ['empty documents', `---\n# nothing\n---\n{}\n---\n${clean}---\n...\n`],
    ['JSON indented with tabs', JSON.stringify(object, undefined, '\t')],
    ['a JSON array', JSON.stringify([object])],
    ['a List', stringify({ apiVersion: 'v1', kind: 'List', items: [object] })],
    ['a merge key', clean.replace('  name: é', '  <<: [&a { name: é }, { name: other }, *a]')],
  ])('reads the same with %s', (_name, content) => {
    expect(manifestsIn(readYaml(tempFile(content), 'kubernetes')).map(({ value }) => value)).toEqual([object]);
  });
});

test.each<[Dialect, unknown[]]>([
  ['kubernetes', [true, false, 493, 1.1, '1:30', '2026-01-02', null, 'on', '7']],
  ['collector', ['on', false, 493, 1.1, '1:30', '2026-01-02', null, 'on', '7']],
  ['text', ['on', 'False', '0755', '1.10', '1:30', '2026-01-02', null, 'on', '7']],
])('the %s dialect types unquoted values its own way', (dialect, expected) => {
  expect(valuesOf('y: [on, False, 0755, 1.10, 1:30, 2026-01-02, ~, "on", !!str 7]', dialect)).toEqual([{ y: expected }]);
});

test('tags and directives change no shape', () => {
  expect(valuesOf('%YAML 1.1\n---\na: !!omap [k: 1]\nb: !!set { k }\nc: !Ref x\nd: { <<: { k: 1 } }'))
    .toEqual([{ a: [{ k: 1 }], b: { k: null }, c: 'x', d: { k: 1 } }]);
});

test('no text makes the reader throw anything but its own error', () => {
  const pieces = [...'[]{},:?-|>#"\'\n\t a', ': ', '- ', '\n  ', '&a ', '*a', '<<', '!!omap ', '!!pairs ', '!!binary ', '---\n', '%'];
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 12 }), text => {
    try {
      parse(text).forEach(document => [...document.leaves()].map(({ line }) => line));
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  }), { seed: 1, numRuns: 5000 });
});

test.each<[string, string, unknown]>([
  ['an alias as a key', 'a: &k 0x10\n*k : b', { 'a': 16, '0x10': 'b' }],
  ['an under-indented quoted string', 'a:\n  b: "one\ntwo"\n  c: \'three\n  four\'', { a: { b: 'one two', c: 'three four' } }],
  ['under-indented brackets', 'a:\n  b: [\n  one,\ntwo, {c: 1}\n]\n  d: 2', { a: { b: ['one', 'two', { c: 1 }], d: 2 } }],
  ['a no-break space within text', 'a: 5\u00A0kWh\nb: |\n  \u00A0c\n  ```\n', { a: '5\u00A0kWh', b: '\u00A0c\n```\n' }],
])('reads %s, with any comment', (_name, text, value) => {
  for (const comment of ['', '# R & D\n']) expect(valuesOf(comment + text)).toEqual([value]);
});

test('lines are right below an under-indented string', () => {
  expect(parse(`a:\n  b: "one\ntwo"\n${'\n'.repeat(16)}c: 1`)[0].get('c').line).toBe(20);
});

describe('the items of a List, which are read one by one', () => {
  const items = Array.from({ length: 6 }, (_, index) => ({ name: `n${index}`, list: [index] }));

  test.each([
    ['YAML', stringify({ items, kind: 'List' }), 11],
    ['JSON', JSON.stringify({ items, kind: 'List' }, undefined, 1), 22],
  ])('keep their values and lines in %s', (_name, text, line) => {
    const [list] = parse(text);
    expect([list.value, list.get('items', 3, 'name').line]).toEqual([{ items, kind: 'List' }, line]);
  });

  test('read as under any other key, however they are written', () => {
    const pieces = [
      'a: 1', '{a: &x 1}', 'a: &x [2]', 'a: *x', '*x', '&x {b: 3}', '~', '[a]', 'a: |\n    b', 'a: 1\n  # c', 'a: b: c', '{a: 1}}',
    ];
    const outcome = (text: string) => [...documentsIn(text, { dialect: 'kubernetes' })].map(document => document instanceof InputError
      ? 'refused'
      : document.leaves().map(({ value, line }) => [value, line]));
    fc.assert(fc.property(fc.constantFrom('', 'z: &x 0\n'), fc.array(fc.constantFrom(...pieces), { maxLength: 7 }), (head, entries) => {
      const list = entries.map(entry => `- ${entry}\n`).join('');
      expect(outcome(`${head}items:\n${list}`)).toEqual(outcome(`${head}other:\n${list}`));
    }), { seed: 1, numRuns: 1000 });
  });
});

test('any JSON reads back as it was', () => {
  fc.assert(fc.property(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), value => {
    const json = JSON.stringify(value, undefined, 1);
    expect(JSON.stringify(valuesOf(json)[0])).toBe(JSON.stringify(JSON.parse(json)));
  }), { seed: 1, numRuns: 200 });
});

test('a key beside a merge key wins, and an alias keeps the anchor that it had', () => {
  expect(valuesOf('a: &x 1\nb: &m { v: *x, w: 1 }\nc: &x 2\nd: { w: 3, <<: *m }')[0]).toMatchObject({ d: { v: 1, w: 3 } });
});

test('a field has the line of its key, and a missing one that of its parent', () => {
  const [, document] = parse('a: 1\n---\n# note\nspec:\n  list:\n    - x\n    - name: y\n');
  expect([['spec'], ['spec', 'list', 1, 'name'], ['spec', 'list', 'none']].map(path => document.get(...path).line)).toEqual([4, 7, 5]);
});

describe('errors', () => {
  test.each([
    ['a tab', 'a:\n\tb: 1\n', /^f\.yaml:2: is not valid YAML .*; indent with spaces$/],
    ['a repeated key', 'a: 1\nb: 2\na: 3\n', /^f\.yaml:3: has the key "a" twice in one map; remove one/],
    ['an alias without an anchor', 'a: 1\nb: *c\n', /^f\.yaml:2: uses an alias that no anchor defines/],
    ['no-break spaces as indentation', 'a:\n\u00A0\u00A0b: 1\n', /^f\.yaml:2: has no-break spaces/],
    ['no-break spaces after colons', 'a:\u00A01\nb:\u00A02\n', /^f\.yaml:1: has no-break spaces/],
    ['a no-break space that breaks the syntax', 'a: 1\nb:\u00A02\nc: 3\n', /^f\.yaml:2: has no-break spaces/],
    ['a no-break space after a dash', 'a:\n  -\u00A0b\n', /^f\.yaml:2: has no-break spaces/],
    ['a Markdown fence', '# a\n```yaml\na: 1\n```\n', /^f\.yaml:2: has a Markdown fence/],
    ['an open quote', 'a: 1\nb: "x\nc: 2\nd: "y"\n', /^f\.yaml:2: .*close the quote/],
    ['an open quote at the end', 'a: 1\nb: "x\nc: 2\nd: 3\n', /^f\.yaml:2: .*close the quote/],
    ['a template', 'a: {{ .Values.b }}\n', /^f\.yaml:1: .*render it first$/],
    ['an alias inside its anchor', 'a: &a [*a]\n', /nested deeper than the limit of 100 levels/],
    ['a merge of itself', 'a: &a { <<: *a }\n', /nested deeper than the limit of 100 levels/],
    ['deep brackets', '['.repeat(1_000_000), /^f\.yaml:1: is nested deeper than the limit of 100 levels/],
    ['deep lists', '- '.repeat(100_000), /nested deeper than the limit of 100 levels/],
  ])('%s', (_name, text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  test.each([
    '*hunter2', '|hunter2', '"\\hunter2"', '"a" hunter2', '{a: 1}}hunter2', '@hunter2', '!hunter2!x y', '"\\Uhunter2x"',
  ])('%s is not repeated', value => {
    expect(() => parse(`password: ${value}\n`)).toThrow(/^f\.yaml:1: (?!.*(hunter|\\h))/);
  });

  test('nesting up to the limit is read', () => {
    expect(parse(`${'['.repeat(100)}1${']'.repeat(100)}`)).toHaveLength(1);
    expect(() => parse(`${'['.repeat(101)}1${']'.repeat(101)}`)).toThrow(/nested deeper/);
  });

  test.each([['many small values', 'x'], ['one long text', 'x'.repeat(100_000)]])('aliases that multiply %s', (_name, seed) => {
    const levels = Array.from({ length: 20 }, (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}, *l${level}]`);
    expect(() => parse([`l0: &l0 ${seed}`, ...levels].join('\n'))).toThrow(/aliases that expand past the limit of 1048576 characters/);
  });

  test('the limit on aliases holds for a file as a whole', () => {
    const document = `a: &a ${'x'.repeat(1000)}\nb: [${'*a, '.repeat(600)}]\n`;
    expect(parse(document)).toHaveLength(1);
    expect(() => parse(`${document}---\n${document}`)).toThrow(/^f\.yaml:4: has aliases that expand/);
  });

  test('a faulty document does not spoil the next', () => {
    const documents = [...documentsIn('a: 1\na: 2\n---\nb: 1\n', { dialect: 'kubernetes' })];
    expect(documents).toEqual([expect.any(InputError), expect.objectContaining({ value: { b: 1 } })]);
  });

  test.each([
    ['a missing file', () => `${tempFolder()}/none.yaml`, /none\.yaml: does not exist; check the path/],
    ['a folder', tempFolder, /: is a folder; name a file in it$/],
    ['a binary file', () => tempFile(Buffer.from([0x1f, 0x8b, 0x08, 0, 0])), /: is not a text file/],
    ['UTF-16 without a mark', () => tempFile(Buffer.from('a: 1', 'utf16le')), /UTF-16 without a byte order mark; save it as UTF-8/],
    ['a large file', () => tempFile('#'.repeat(4 * 2 ** 20 + 1)), /: is larger than the limit of 4 MiB/],
  ])('%s', (_name, path, message) => {
    expect(() => readYaml(path(), 'kubernetes')).toThrow(message);
  });

  test.each([
    ['id: 12345678901234567890', /:1: id is a number that cannot be written back exactly .*; quote it$/],
    ['name: caf\xe9', /:1: name is "caf\uFFFD", with bytes that are not UTF-8/],
  ])('%p would not survive synthesis', (text, message) => {
    expect(() => readYaml(tempFile(Buffer.from(text, 'latin1')), 'kubernetes').forEach(refuseLossy)).toThrow(message);
  });
});

test('an exported object loses what the cluster added, and keeps its lines', () => {
  const [exported] = manifestsIn(parse(`
apiVersion: v1
kind: Service
metadata:
  name: a
  uid: u
  resourceVersion: "1"
  ownerReferences: [{ uid: v }]
  annotations: { kubectl.kubernetes.io/last-applied-configuration: "{}", team: x }
spec: { clusterIP: 10.96.0.9, clusterIPs: [10.96.0.9], type: ClusterIP }
status: {}`));
  const clean = withoutServerFields(exported);
  expect(clean.value).toEqual({
    apiVersion: 'v1', kind: 'Service', metadata: { name: 'a', annotations: { team: 'x' } }, spec: { type: 'ClusterIP' },
  });
  expect(clean.spec.get('type')).toMatchObject({ file: 'f.yaml', line: 10 });
});
