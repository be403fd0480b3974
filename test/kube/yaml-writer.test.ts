import fc from 'fast-check';
import { parse } from 'yaml';
import { parseYaml } from '../../src/document/yaml';
import { embeddedText } from '../../src/kube/yaml-writer';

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

test('each version of YAML reads any data back as it was', () => {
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
    const [ours] = parseYaml(written, { dialect: 'kubernetes' });
    expect([parse(written), parse(written, { version: '1.1' }), ours?.value ?? null]).toEqual([value, value, value]);
  }), { seed: 1, numRuns: 500 });
});
