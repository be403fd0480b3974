import fc from 'fast-check';
import { attribute } from '../../../src/cli/report/attribution';
import { intervalOf } from '../../../src/cli/report/interval';
import { sum, Tally } from '../../../src/cli/report/tally';

test('all of the nodes\' energy is charged once, whatever the pods say', () => {
  const namespace = fc.constantFrom('shop', 'ml', 'ci');
  const amount = fc.oneof(fc.constant(0), fc.nat(100));
  const payer = fc.record({ namespace, pod: fc.string() });
  const use = fc.record({ payer, node: fc.constantFrom('0', '1', 'other'), kwh: amount, reserved: amount });
  fc.assert(fc.property(fc.array(amount, { maxLength: 3 }), fc.array(use), fc.array(fc.tuple(namespace, amount)), (kwhs, uses, cores) => {
    const nodes = new Map(kwhs.map((kwh, index) => [`${index}`, Object.assign(new Tally(), { kwh })]));
    const charged = [...attribute(nodes, uses, new Map(cores))].map(({ energy, fraction }) => energy.kwh * fraction);
    expect(charged.filter(kwh => !(kwh >= 0))).toEqual([]);
    expect(sum(charged, Number)).toBeCloseTo(sum(kwhs, Number), 9);
  }), { seed: 1, numRuns: 500 });
});

test.each([
  ['a steady rhythm with a gap', [0, 30, 60, 90, 120, 150, 900, 930], 30],
  ['two replicas that write one series', [0, 10, 30, 40, 60, 70, 90, 100], 20],
  ['two samples hours apart', [0, 36_000], 300],
  ['one sample', [0], 60],
])('the interval of %s', (_name, times, seconds) => {
  expect(intervalOf([{ labels: {}, points: times.map(time => [time, 1]) }])).toBe(seconds);
});
