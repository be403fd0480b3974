import fc from 'fast-check';
import { findingsOf } from './check';
import { Rule } from '../../src/checks/engine/rule';
import { Field } from '../../src/kube/field';

const JUNK = [null, '', '-', '$(', 'constructor', 'http://[', 0, -1, true, [], [null], [[]], {}, { name: 1 }];

function fieldsBelow(field: Field): Field[] {
  return [...field.items(), ...field.entries().map(([, child]) => child)].flatMap(child => [child, ...fieldsBelow(child)]);
}

/** Puts junk in one field of an installation after another. No rule may throw. */
export function expectNoRuleStops(rules: readonly Rule[], installations: object[][], numRuns: number) {
  const junk = fc.constantFrom<unknown>(...JUNK);
  fc.assert(fc.property(fc.constantFrom(...installations), fc.noBias(fc.nat()), junk, (installation, place, value) => {
    const objects = JSON.parse(JSON.stringify(installation));
    const fields = fieldsBelow(Field.of(objects)).filter(({ parent }) => parent?.parent);
    const { parent, key } = fields[place % fields.length];
    (parent!.value as any)[key!] = value;
    expect(findingsOf(rules, JSON.stringify(objects)).filter(({ rule }) => rule === 'rule-failed')).toEqual([]);
  }), { seed: 8, numRuns });
}
