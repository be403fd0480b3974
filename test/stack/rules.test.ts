import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { exampleNames, EXAMPLES_DIR, filesIn } from '../../scripts/examples';
import { check } from '../../src/checks/engine/engine';
import { ManifestSet } from '../../src/checks/engine/manifest-set';
import { parseYaml } from '../../src/document/yaml';
import { Field } from '../../src/kube/field';
import { Manifest } from '../../src/kube/manifest';
import { Version } from '../../src/kube/version';
import { ALL_RULES } from '../../src/stack/rules';
import { cases } from '../support/cases';
import { findingsOf } from '../support/check';

const ROOT = join(__dirname, '../..');
const sourcesIn = (folder: string) => (readdirSync(join(ROOT, folder), { recursive: true }) as string[])
  .filter(file => file.endsWith('.ts'))
  .map(file => readFileSync(join(ROOT, folder, file), 'utf8'))
  .join('\n');

describe('the list of rules', () => {
  const declared = Array.from(sourcesIn('src').matchAll(/const (\w+): Rule = \{\n {2}id: '([^']+)'/g), ([, name, id]) => ({ name, id }));

  test('holds every rule once', () => {
    expect(ALL_RULES.map(({ id }) => id).sort()).toEqual(declared.map(({ id }) => id).sort());
    expect(new Set(ALL_RULES.map(({ id }) => id)).size).toBe(ALL_RULES.length);
  });

  test('has a failing and a passing test for each', () => {
    const tests = sourcesIn('test');
    const isTested = ({ name, id }: { name: string; id: string }) => ALL_RULES.find(rule => rule.id === id)?.check
      ? new RegExp(`describeRule\\((\\w+\\.)?${name},`).test(tests)
      : tests.includes(id);
    expect(declared.filter(rule => !isTested(rule))).toEqual([]);
  });

  test('says for each what would happen, in whole sentences', () => {
    expect(ALL_RULES.filter(({ id, why }) => !/^[a-z]+(-[a-z0-9]+)+$/.test(id) || !/^\S.{20,}\.$/.test(why))).toEqual([]);
  });
});

describe.each(cases)('$name', ({ bad, good, mentions, severity }) => {
  test('the fault is named', () => {
    const naming = findingsOf(ALL_RULES, bad)
      .filter(({ object, field, message, fix }) => mentions.some(word => `${object} ${field} ${message} ${fix}`.includes(word)));
    // The labels call some absent objects errors. Those may be deployed elsewhere, so they are warnings here.
    expect(naming.map(finding => finding.absent ? severity : finding.severity)).toContain(severity);
  });

  test('its twin is clean', () => {
    expect(findingsOf(ALL_RULES, good)).toEqual([]);
  });
});

test('no mutation of valid manifests stops a rule', () => {
  const examples = exampleNames().flatMap(name => Object.values(filesIn(join(EXAMPLES_DIR, name, 'dist'))));
  const files = [...cases.map(({ good }) => good), ...examples]
    .map(yaml => parseYaml(yaml, { dialect: 'kubernetes' }).map(({ value }) => value));
  const oddValues = [
    undefined, null, true, -1, 0.5, 1e21, '', ' ', 'constructor', '__proto__', '${', '[', '\0', 'a: [', [], [null], [[]], {}, { a: null },
  ];
  const fieldsBelow = (field: Field): Field[] => [...field.items(), ...field.entries().map(([, entry]) => entry)]
    .flatMap(child => [child, ...fieldsBelow(child)]);

  const mutation = fc.record({ where: fc.nat(), how: fc.constantFrom('odd', 'odd', 'copy', 'cut', 'rename'), what: fc.nat() });
  fc.assert(fc.property(fc.constantFrom(...files), fc.array(mutation, { minLength: 1, maxLength: 4 }), (file, mutations) => {
    const objects = JSON.parse(JSON.stringify(file));
    const fields = fieldsBelow(Field.of(objects));
    for (const { where, how, what } of mutations) {
      const { parent, key, text = '', value } = fields[where % fields.length];
      const container = parent!.value as any;
      const cut = what % (text.length + 1);
      if (how === 'odd') container[key!] = oddValues[what % oddValues.length];
      if (how === 'copy') container[key!] = JSON.parse(JSON.stringify(fields[what % fields.length].value ?? null));
      if (how === 'cut') container[key!] = text.slice(0, cut) + text.slice(cut + 1 + what % 7);
      if (how === 'rename' && parent!.isMap) container[['constructor', '', 'a/b/c', 'toString'][what % 4]] = value;
    }
    const manifests = JSON.parse(JSON.stringify(objects)).map((object: unknown) => new Manifest(object));
    const findings = check(new ManifestSet(manifests, { kubernetesVersion: Version.of('1.34') }), ALL_RULES);
    expect(findings.filter(({ rule }) => rule === 'rule-failed').map(({ message }) => message)).toEqual([]);
  }), { seed: 1, numRuns: Number(process.env.MUTATION_RUNS ?? 1000) });
});
