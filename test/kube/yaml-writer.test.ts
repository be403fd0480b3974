import fc from 'fast-check';
import { load } from 'js-yaml';
import { parse } from 'yaml';
import { parseYaml } from '../../src/document/yaml';
import { dataBehind, embeddedText } from '../../src/kube/yaml-writer';

test('writes sorted blocks, and quotes only what is doubtful', () => {
  const data = { b: [{ y: 1, x: ['on', 'a:b', 'a:'] }, [[], {}], null], a: { text: 'two\nlines' }, empty: { gone: undefined } };
  expect(embeddedText(data).split('\n')).toEqual([
    'a:',
    '  text: "two\\nlines"',
    'b:',
    '  - x:',
    '      - "on"',
    '      - a:b',
    '      - "a:"',
    '    "y": 1',
    '  - - []',
    '    - {}',
    '  - null',
    'empty: {}',
    '',
  ]);
});

test('two parsers read any data back as it was', () => {
  const doubtful = fc.constantFrom('<<', '=', 'no', '~', '0o17', 'e5', '2020-01-01', '1:30', '- a', 'a: b', 'a #b', '---');
  const text = fc.oneof(doubtful, fc.constant('k'.repeat(1025)), fc.string(), fc.string({ unit: 'binary', maxLength: 4 }));
  const { data } = fc.letrec(tie => ({
    data: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(text, fc.integer(), fc.boolean(), fc.constantFrom(null, 0.25, -1.5e30)),
      fc.array(tie('data'), { maxLength: 3 }),
      fc.dictionary(text, tie('data'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  fc.assert(fc.property(data, value => {
    const written = embeddedText(value);
    expect([parse(written), load(written)]).toEqual([value, value]);
    expect(JSON.stringify(dataBehind(written))).toBe(JSON.stringify(load(written)));
  }), { seed: 1, numRuns: 500 });
});

test('a text that was just written reads as it stands, with its lines', () => {
  const data = { port: 80, gone: undefined, hosts: ['a'] };
  const text = embeddedText(data);
  data.port = 81;
  const [document] = parseYaml(text, { dialect: 'collector' });
  expect([document.value, document.get('port').line]).toEqual([{ hosts: ['a'], port: 80 }, 3]);
  expect(parseYaml(text, { dialect: 'text' })[0].get('port').value).toBe('80');
});

test('only the latest texts are remembered', () => {
  const texts = Array.from({ length: 100 }, (_, index) => embeddedText({ index }));
  expect([dataBehind(texts[0]), dataBehind(texts[99])]).toEqual([undefined, { index: 99 }]);
});
