import fc from 'fast-check';
import { Document, isScalar, parseAllDocuments, visit } from 'yaml';
import { embeddedYaml } from '../../src/document/yaml';
import { YamlFile } from '../../src/document/yaml-file';
import { Field } from '../../src/kube/field';
import { tempFile } from '../support/synth';

/** Sets dotted paths that start with the document's index. `|` enters the YAML that a text holds. */
function edited(content: string | Buffer, values: Record<string, unknown>) {
  const file = YamlFile.read(tempFile(content));
  const step = (field: Field, key: string) =>
    key === '|' ? embeddedYaml(field, 'kubernetes') as Field : field.get(/^\d+$/.test(key) ? Number(key) : key);
  return file.edited(Object.entries(values).map(([path, value]) => {
    const [index, ...keys] = path.split('.');
    return { at: keys.reduce(step, file.documents[Number(index)]), value };
  }));
}

const CPU = { '0.r.cpu': '250m' };

test.each<[string, string, Record<string, unknown>, string]>([
  ['a plain value', 'r:\n  cpu:   1   # why\n', CPU, 'r:\n  cpu:   250m   # why\n'],
  ['single quotes', 'r:\n  cpu: \'1\'\n', CPU, 'r:\n  cpu: \'250m\'\n'],
  ['double quotes', 'r:\n  "cpu": "1"', CPU, 'r:\n  "cpu": "250m"'],
  ['text that would read as a number', 'cpu: 500m\n', { '0.cpu': '2' }, 'cpu: "2"\n'],
  ['a key without a value', 'r:\n  cpu: # later\n', CPU, 'r:\n  cpu: 250m # later\n'],
  ['a new key, above the next key\'s comment', 'r:\n  a: 1 # a\n\n# b\nb: 2\n', CPU, 'r:\n  a: 1 # a\n  cpu: 250m\n\n# b\nb: 2\n'],
  ['a new map, in the file\'s indentation', 'a:\n    b: 1', CPU, 'a:\n    b: 1\nr:\n    cpu: 250m'],
  ['a new key in an item', '- a: 1\n- a: 2\n', { '0.0.r.cpu': '1m' }, '- a: 1\n  r:\n    cpu: 1m\n- a: 2\n'],
  ['two new keys at one place', 'r:\n  a: 1\n', { '0.b': 'x', ...CPU }, 'r:\n  a: 1\n  cpu: 250m\nb: x\n'],
  ['a new key after a block of text', 'r:\n  a: |\n    x\n\nb: 1\n', CPU, 'r:\n  a: |\n    x\n  cpu: 250m\n\nb: 1\n'],
  ['an empty map', 'r: {} # none\n  # cpu: 1\n', CPU, 'r: # none\n  cpu: 250m\n  # cpu: 1\n'],
  ['null', 'r: null\nb: 1\n', CPU, 'r:\n  cpu: 250m\nb: 1\n'],
  ['flow style', 'r: { a: 1, }\n', CPU, 'r: { a: 1, cpu: 250m, }\n'],
  ['a new item', 'l:\n- a\nb: 1\n', { '0.l.1': { path: 'x' } }, 'l:\n- a\n- path: x\nb: 1\n'],
  ['a new list', 'l:\n- a\n', { '0.m.0': 'x', '0.m.1': 'z' }, 'l:\n- a\nm:\n- x\n- z\n'],
  ['lone carriage returns', 'a: 1\rb: 2\r', CPU, 'a: 1\rb: 2\rr:\r  cpu: 250m\r'],
  ['CRLF and a byte order mark', '\uFEFFa: 1\r\n', CPU, '\uFEFFa: 1\r\nr:\r\n  cpu: 250m\r\n'],
  ['a later document', '---\n# none\n---\na: 1\n---\na: 1\n...\n', { '1.a': 'x' }, '---\n# none\n---\na: 1\n---\na: x\n...\n'],
  ['a number in JSON', '{"r":{"cpu":1}}', CPU, '{"r":{"cpu":"250m"}}'],
  ['a new map in JSON', '{\n\t"a": 1\n}\n', CPU, '{\n\t"a": 1,\n\t"r": {\n\t\t"cpu": "250m"\n\t}\n}\n'],
  ['YAML in a block', 'p: |- # c\n  r:\n    a: 1\nb: 1\n', { '0.p.|.r.cpu': '1m' }, 'p: |- # c\n  r:\n    a: 1\n    cpu: 1m\nb: 1\n'],
  ['an anchor that nothing uses', 'r: &r\n  cpu: &c 1\n', CPU, 'r: &r\n  cpu: &c 250m\n'],
  ['an anchor whose aliases get the same', 'a: &c 1\nb: *c\n', { '0.a': '2m', '0.b': '2m' }, 'a: &c 2m\nb: *c\n'],
])('edits %s', (_name, before, values, after) => {
  expect(edited(before, values)?.toString()).toBe(after);
});

test.each<[string, (text: string) => Buffer]>([
  ['Latin-1', text => Buffer.from(text, 'latin1')],
  ['UTF-16LE', text => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', text => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
])('keeps %s', (_name, encode) => {
  expect(edited(encode('# größe\nr:\n  cpu: 1\n'), CPU)).toEqual(encode('# größe\nr:\n  cpu: 250m\n'));
});

test.each([
  ['a value that an alias shares', 'r:\n  cpu: &c 1\nother: *c\n'],
  ['a map that an alias shares', 'r: &r\n  cpu: 1\nother: *r\n'],
  ['a map that is merged elsewhere', 'r: &r\n  a: 1\nother:\n  <<: *r\n'],
  ['an alias', 'other: &r\n  cpu: 1\nr: *r\n'],
  ['a merged map, whose other keys would be lost', 'other: &o\n  r: {a: 1}\n<<: *o\n'],
  ['a list in place of the map', 'r: [1]\n'],
])('does not edit %s', (_name, text) => {
  expect(edited(text, CPU)).toBeUndefined();
});

test('in any layout, sets what it is given and keeps every other line', () => {
  const key = fc.constantFrom('a', 'b', 'c');
  const leaf = fc.constantFrom<unknown>('x', '1', 2, null, 'a, b', 'é # not a comment', 'two\nlines\n', [], ['i', { j: 1 }]);
  const mapOf = (value: fc.Arbitrary<unknown>, minKeys = 0) => fc.dictionary(key, value, { minKeys, noNullPrototype: true });
  const tree = mapOf(fc.oneof(leaf, mapOf(fc.oneof(leaf, mapOf(leaf)))), 1);
  const layout = fc.record({
    json: fc.constantFrom(undefined, undefined, undefined, '', '  ', '\t'),
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    nullStr: fc.constantFrom('null', '~'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
    mark: fc.constantFrom('', '\uFEFF'),
    dice: fc.infiniteStream(fc.nat(5)),
  });
  const paths = fc.uniqueArray(fc.tuple(key, key, key), { minLength: 1, maxLength: 4, selector: path => path.join() });

  fc.assert(fc.property(tree, layout, paths, fc.constantFrom('250m', '2', 'no'), (data, { json, dice, ...style }, all, value) => {
    const top = Field.of(data);
    const reachable = all.filter(([a, b, c]) => [top.get(a), top.get(a, b)].every(each => each.isMap || !each.exists)
      && !top.get(a, b, c).isList && !top.get(a, b, c).text?.includes('\n'));
    fc.pre(reachable.length > 0);

    const document = new Document(data, { aliasDuplicateObjects: false });
    let comments = 0;
    visit(document, {
      Node(role, node: any, above) {
        const roll = dice.next().value;
        if (roll === 0 && role === 'value') node.comment = isScalar(node) ? ` note${comments++}.` : undefined;
        if (roll === 1 && role === 'key') node.commentBefore = ` note${comments++}.`;
        if (roll === 2 && role === 'key') node.spaceBefore = true;
        if (roll === 3 && above.length > 1) node.flow = true;
        if (roll === 4 && typeof node.value === 'string' && !node.value.includes('\n')) node.type = 'QUOTE_SINGLE';
      },
    });
    const plain = json === undefined ? `first: 1\n---\n${document.toString(style)}` : JSON.stringify(data, undefined, json);
    const before = style.mark + plain.replaceAll('\n', style.lineEnd);
    const index = json === undefined ? 1 : 0;
    const after = edited(before, Object.fromEntries(reachable.map(path => [[index, ...path].join('.'), value])))!.toString();

    const expected: any = JSON.parse(JSON.stringify(data));
    for (const [a, b, c] of reachable) ((expected[a] ??= {})[b] ??= {})[c] = value;
    const unix = after.replaceAll(style.lineEnd, '\n');
    const read = json === undefined ? parseAllDocuments(unix)[1].toJS() : JSON.parse(unix.replace('\uFEFF', ''));
    expect(read).toEqual(expected);
    expect(after.match(/note\d+\./g)).toEqual(before.match(/note\d+\./g));
    expect(after.startsWith(style.mark) && !after.replaceAll(style.lineEnd, '').match(/[\r\n]/)).toBe(true);
    const kept = after.split(style.lineEnd);
    const changed = before.split(style.lineEnd).filter(line => kept.splice(kept.indexOf(line), Number(kept.includes(line))).length === 0);
    expect(changed.length).toBeLessThanOrEqual(reachable.length);
  }), { seed: 18, numRuns: 400 });
});
