import { policyOf } from './scripted-pod';
import { cpuChange, memoryChange } from '../../../../agents/rightsize/control/laws';
import {
  boundsOf, calmSeconds, CPU_RANGES, DEFAULT_POLICY, HEADROOM_RANGE, inRange, MEMORY_RANGES,
} from '../../../../src/rightsizing/model/policy';

const { memory, cpu } = DEFAULT_POLICY;

describe('the pressure law', () => {
  test.each([[0, -0.02], [1250, -0.0128], [30_000, 0.01125], [100_000, 0.125], [200_000, 0.5], [1e7, 0.5]])(
    'turns %d µs into %d', (stall, change) => expect(memoryChange(stall, memory)).toBeCloseTo(change, 9));

  test('has no inert range', () => {
    expect(memoryChange(4000, memory)).toBeCloseTo(-0.00125, 9);
    expect(memoryChange(25_000, memory)).toBeCloseTo(0.0078125, 9);
  });

  test('uses both coefficients', () => {
    expect(memoryChange(100_000, { ...memory, increaseCoefficient: 10 })).toBe(0.5);
    expect(memoryChange(2000, { ...memory, decreaseCoefficient: 5 })).toBe(-0.02);
  });
});

describe('the average law', () => {
  test.each([[0, -0.1], [400, -0.1], [760, -0.05], [800, 0], [840, 0.14], [900, 0.5]])(
    'turns %dm of 1000m into %d', (used, change) => expect(cpuChange(used, 1000, cpu)).toBeCloseTo(change, 9));
});

describe('the policy', () => {
  test('has kondense\'s defaults, but no fixed maximum', () => {
    expect([DEFAULT_POLICY.memory.maxBytes, DEFAULT_POLICY.cpu.maxMillis]).toEqual([undefined, undefined]);
    expect(DEFAULT_POLICY).toMatchObject({
      resources: ['memory', 'cpu'],
      headroom: 0.25,
      reclaim: false,
      memory: {
        minBytes: 50e6, targetPressureMicros: 10_000, intervalSeconds: 10,
        maxIncrease: 0.5, maxDecrease: 0.02, increaseCoefficient: 20, decreaseCoefficient: 10,
      },
      cpu: { minMillis: 80, targetAverage: 0.8, intervalSeconds: 6, maxIncrease: 0.5, maxDecrease: 0.1, coefficient: 6 },
    });
    expect(boundsOf(policyOf(), 'cpu', 300)).toEqual({ min: 80, max: 600 });
    expect(boundsOf(policyOf({ cpu: { maxMillis: 400 } }), 'cpu', 300).max).toBe(400);
    expect(boundsOf(policyOf(), 'memory', undefined).max).toBeUndefined();
  });

  test('accepts its defaults', () => {
    const ranges: any = { memory: MEMORY_RANGES, cpu: CPU_RANGES };
    for (const [resource, settings] of Object.entries({ memory, cpu })) {
      for (const [key, value] of Object.entries(settings)) expect([key, inRange(value, ranges[resource][key])]).toEqual([key, true]);
    }
    expect(inRange(DEFAULT_POLICY.headroom, HEADROOM_RANGE)).toBe(true);
  });

  test.each([0, 1.5, NaN, Infinity, '10', undefined])('refuses an interval of %p', value => {
    expect(inRange(value, MEMORY_RANGES.intervalSeconds)).toBe(false);
  });

  test('derives the calm period from the intervals of what it manages', () => {
    expect(calmSeconds(policyOf())).toBe(300);
    expect(calmSeconds(policyOf({ memory: { intervalSeconds: 1 } }))).toBe(30);
    expect(calmSeconds(policyOf({ memory: { intervalSeconds: 1 }, resources: ['cpu'] }))).toBe(300);
  });
});
