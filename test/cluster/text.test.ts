import fc from 'fast-check';
import { parse } from 'yaml';
import { apply } from './support/apply';
import { kubectl } from './support/cluster';
import { emit } from '../../src/cluster/objects';
import { resolveScalar } from '../../src/kube/scalars';
import { synth } from '../support/synth';

const numberLike = fc.string({ unit: fc.constantFrom(...'0011789_.+-eExXoObBfF'), minLength: 1, maxLength: 5 });
const WORDS = [
  'y', 'N', 'on', 'Off', 'YES', 'no', 'oN', 'true', 'False', 'tRUE', 'null', '~',
  '0o17', '0X1F', '0755', '089', '1:30', '1e3', '1_000',
];

test('any text reaches the API server as the same text', async () => {
  const pieces = [...' \t\n\r#:-"\'\\|>&*!%@`{}[],?=aé😀\u00A0\uFEFF', '---', '...', '<<', ': ', ' #', '2026-01-02'];
  const awkward = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 });
  // Past 40 characters, quoted text is written on several lines.
  const long = fc.string({ unit: fc.constantFrom(...' \t\n\r#', '---', 'a longer piece'), minLength: 8, maxLength: 20 });
  const texts = [...WORDS, ...fc.sample(fc.oneof(numberLike, awkward, long), { seed: 1, numRuns: 7000 })];
  // Synthesis refuses some texts with a line of one space.
  const data = Object.fromEntries(texts.filter(text => !text.includes('\n \n')).map((text, index) => [`k${index}`, text]));

  const [stored] = await apply(synth(chart => emit(chart, 'map', 'ConfigMap', { name: 'texts' }, { data })).yaml);

  expect(Object.keys(data).filter(key => stored.data[key] !== data[key]).map(key => [data[key], stored.data[key]])).toEqual([]);
});

test('unquoted values are read as kubectl reads them', async () => {
  const words = [...WORDS, ...fc.sample(numberLike, { seed: 2, numRuns: 4000 })].filter(word => word !== '-');
  const yaml = `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: words\nwords:\n${words.map(word => `- ${word}\n`).join('')}`;

  const read = parse(await kubectl(['annotate', '--local', '-o', 'json', '-f', '-', 'read=true'], yaml)).words;

  const ours = words.map(word => resolveScalar(word, 'kubernetes'));
  expect(ours.filter(value => typeof value === 'number').length).toBeGreaterThan(500);
  expect(words.flatMap((word, index) => ours[index] === read[index] ? [] : [[word, ours[index], read[index]]])).toEqual([]);
});
