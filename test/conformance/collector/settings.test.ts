import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { configWith, ourErrors, readCases, realErrors } from './verdicts';
import { ROOT_SHAPES, SHAPES } from '../../../imports/collector.generated';
import { collectorFacts, FACTS_FILE } from '../../../scripts/collector/facts';
import { Field, pathOf } from '../../../src/kube/field';
import { CORE_CONSTRAINTS } from '../../../src/otel/model/schema/core-constraints';
import { AMENDED, REPLACED } from '../../../src/otel/model/schema/corrections';
import { PROCESSOR_CONSTRAINTS } from '../../../src/otel/model/schema/processor-constraints';
import { RECEIVER_CONSTRAINTS } from '../../../src/otel/model/schema/receiver-constraints';
import verdicts from '../../otel/configs/verdicts.json';

const SOUND = readCases<object>('sound.yaml');
const BROKEN = readCases<unknown[]>('broken.yaml').flatMap(([component, bodies]) => bodies.map(body => [component, body] as const));

const SEED = Number(process.env.MUTATION_SEED ?? 16);
const MUTANTS = Number(process.env.MUTANTS ?? 600);

async function judged(cases: ReadonlyArray<readonly [string, unknown, string?]>) {
  const configs = cases.map(([component, body]) => configWith(component, body));
  return (await realErrors(configs)).map((real, index) => {
    const [component, body, change = JSON.stringify(body).slice(0, 150)] = cases[index];
    return { name: `${component} ${change}`, real: real.trim().slice(-300), ours: ourErrors(configs[index]) };
  });
}

test('the facts are those of the release that is built', () => {
  expect(readFileSync(FACTS_FILE, 'utf8')).toBe(collectorFacts());
});

test('each correction and constraint is about a type that the facts have', () => {
  const names = Object.keys({ ...AMENDED, ...REPLACED, ...CORE_CONSTRAINTS, ...RECEIVER_CONSTRAINTS, ...PROCESSOR_CONSTRAINTS });
  expect(names.filter(name => !(name.split(':')[0] in SHAPES))).toEqual([]);
});

test('both accept sound settings of every component', async () => {
  expect(new Set(SOUND.map(([id]) => id.split('/', 2).join('/')))).toEqual(new Set(Object.keys(ROOT_SHAPES)));
  expect((await judged(SOUND)).filter(({ real, ours }) => real || ours.length > 0)).toEqual([]);
});

test('both refuse broken settings of every component', async () => {
  expect(new Set(BROKEN.map(([id]) => id.split('/', 2).join('/')))).toEqual(new Set(Object.keys(ROOT_SHAPES)));
  expect((await judged(BROKEN)).filter(({ real, ours }) => !real || ours.length === 0)).toEqual([]);
});

test('the recorded verdicts on whole configs are the collector\'s', async () => {
  const files = Object.entries(verdicts);
  const errors = await realErrors(files.map(([file]) => readFileSync(join(__dirname, '../../otel/configs', file), 'utf8')));
  const disputed = files.map(([file, verdict], index) => ({ file, verdict, error: errors[index] }))
    .filter(({ verdict, error }) => /^(runs|ready)/.test(verdict) === Boolean(error));
  expect(disputed).toEqual([]);
});

/** The slips that people make, in a key or in its value. */
const MUTATIONS: Record<string, (parent: any, key: any, place: number) => void> = {
  'remove': (parent, key) => Array.isArray(parent) ? parent.splice(key, 1) : Reflect.deleteProperty(parent, key),
  'misspell the key': (parent, key, place) => {
    if (Array.isArray(parent)) return;
    parent[without(key, place)] = parent[key];
    Reflect.deleteProperty(parent, key);
  },
  'drop a character': (parent, key, place) => parent[key] = typeof parent[key] === 'string' ? without(parent[key], place) : 0,
  'change the case': (parent, key) => parent[key] = typeof parent[key] === 'string' ? parent[key].toUpperCase() : -1,
  'quote': (parent, key) => parent[key] = typeof parent[key] === 'object' ? 'a' : `${parent[key]}`,
  'wrap or unwrap': (parent, key) => parent[key] = Array.isArray(parent[key]) ? parent[key][0] : [parent[key]],
  'outdent': (parent, key) => {
    if (!Array.isArray(parent) && parent[key]?.constructor === Object) Object.assign(parent, parent[key], { [key]: null });
  },
  'replace': (parent, key, place) => parent[key] = [null, '', 0, 1.5, 30, true, {}, [], '1d', '${env:UNSET:-5}'][place % 10],
};

function without(text: string, place: number) {
  const index = place % Math.max(text.length, 1);
  return text.slice(0, index) + text.slice(index + 1);
}

test('no mutant that the collector starts with is an error, and most that it refuses are', async () => {
  const pathsIn = (body: object) => Field.of(body).leaves().map(pathOf)
    // A collector with another log level may not say that it is ready.
    .filter(path => path.join() !== 'logs,level').flatMap(path => path.map((_key, depth) => path.slice(0, depth + 1)));
  const places = new Map(SOUND.flatMap(([component, body]) =>
    pathsIn(body).map(path => [`${component} ${path.join('.')}`, { component, body, path }])));
  const choices = fc.tuple(fc.constantFrom(...places.values()), fc.constantFrom(...Object.keys(MUTATIONS)), fc.nat(999));
  const chosen = fc.sample(choices, { seed: SEED, numRuns: MUTANTS, unbiased: true });
  const mutants = chosen.map(([{ component, body, path }, mutation, place]) => {
    const mutant = JSON.parse(JSON.stringify(body));
    const parent = path.slice(0, -1).reduce((inner, key) => inner[key], mutant);
    MUTATIONS[mutation](parent, path.at(-1), place);
    return [component, mutant, `${path.join('.')}: ${mutation}, ${JSON.stringify(parent[path.at(-1)!])?.slice(0, 120)}`] as const;
  });

  const results = await judged(mutants);
  const refused = results.filter(({ real }) => real);
  const missed = refused.filter(({ ours }) => ours.length === 0);
  const caught = 1 - missed.length / refused.length;
  console.log(`${results.length} mutants: the collector refuses ${refused.length}, and ${(caught * 100).toFixed(1)}% of those are errors`,
    ...process.env.SHOW_MISSES ? missed.map(({ name, real }) => `\n${name} => ${real}`) : []);
  expect(results.filter(({ real, ours }) => !real && ours.length > 0)).toEqual([]);
  expect(caught).toBeGreaterThan(0.85);
}, 1_800_000);
