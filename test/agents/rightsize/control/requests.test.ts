// Requests under the default policy, and the history that they come from.
import fc from 'fast-check';
import { ScriptedContainer, ScriptedPod, sizes } from './scripted-pod';
import { History, merged, NO_HISTORY, watchedSecondsOf, withUse } from '../../../../agents/rightsize/control/history';
import { recommendedSizes } from '../../../../agents/rightsize/control/requests';
import { MIB } from '../../../../src/kube/quantity';
import { withFixedHeap } from '../../../../src/rightsizing/model/fixed-heap';
import { ContainerPolicy, DAY_SECONDS, DEFAULT_POLICY } from '../../../../src/rightsizing/model/policy';

const POLICY: ContainerPolicy = { ...DEFAULT_POLICY, mode: 'requests' };
const DECLARED = sizes([1000, 2000], [1000, 2000]);
const TODAY = 100;
const NOW = TODAY * DAY_SECONDS;

/** Whole days up to yesterday, each with these peaks in MiB and millicores. */
const daysOf = (count: number, memory: number, cpu: number): History => ({
  until: NOW,
  days: Array.from({ length: count }, (_, ago) => ({ day: TODAY - 1 - ago, watchedSeconds: DAY_SECONDS, memory: memory * MIB, cpu })),
});

const podWith = (history: History, container: Partial<ScriptedContainer> = {}) =>
  Object.assign(new ScriptedPod({ policy: POLICY, declared: DECLARED, history, ...container }), { now: NOW });
const requestsOf = ({ app: { spec } }: ScriptedPod) => [spec.memory.request! / MIB, spec.cpu.request];

test('hold until the workload has been watched for a day', () => {
  const almost = { until: NOW, days: [{ ...daysOf(1, 100, 200).days[0], watchedSeconds: DAY_SECONDS - 1000 }] };
  const pod = podWith(almost);
  expect(pod.run(999).writes).toEqual([]);
  expect(requestsOf(pod.run(1000))).toEqual([179, 240]);
  expect([pod.app.spec.memory.limit! / MIB, pod.app.spec.cpu.limit]).toEqual([2000, 2000]);
});

test('rise without any history: memory at once, and CPU after a minute', () => {
  const pod = podWith(NO_HISTORY, { anonymous: 1200, cpu: 1500 });
  expect([requestsOf(pod.run(1)), requestsOf(pod.run(61))]).toEqual([[1380, 1000], [1380, 1650]]);
});

test('of a new pod cover its workload\'s week, until it has two hours of its own CPU to go by', () => {
  const pod = podWith(daysOf(2, 500, 600));
  expect(requestsOf(pod.run(7000))).toEqual([639, 680]);
  expect(requestsOf(pod.run(600))).toEqual([639, 240]);
});

test('keep a memory peak for seven whole days', () => {
  const at = (day: number) => requestsOf(Object.assign(podWith(merged(daysOf(1, 500, 200), {
    until: NOW, days: [{ day: TODAY, watchedSeconds: DAY_SECONDS, memory: 100 * MIB, cpu: 200 }],
  }, NOW)), { now: day * DAY_SECONDS }).run(1000))[0];
  expect([at(TODAY + 6), at(TODAY + 7)]).toEqual([639, 179]);
});

test('do not follow noise, nor a climb second by second', () => {
  const pod = podWith(daysOf(1, 100, 200)).run(1000);
  pod.writes.length = 0;
  expect(pod.run(3000, () => pod.app.cpu = 185 + pod.now % 500 / 25).writes).toEqual([]);
  expect(pod.run(120, () => pod.app.anonymous *= 1.01).writes.length).toBeLessThan(8);
  expect(requestsOf(pod)[0]).toBeGreaterThan(pod.app.anonymous);
});

test('count the limit that killed a container as its peak', () => {
  const pod = podWith(daysOf(1, 100, 200)).run(5);
  pod.restart(pod.app, true);
  expect(pod.run(2).app.history.days.find(({ day }) => day === TODAY)?.memory).toBe(2000 * MIB);
});

test('are not padded past a small declared size', () => {
  expect(podWith(daysOf(7, 10, 5), { declared: sizes([32, 64], [10, 100]), anonymous: 10, cpu: 5 }).run(700).writes).toEqual([]);
});

describe('a recommendation', () => {
  test('needs six days', () => {
    expect(recommendedSizes(daysOf(5, 500, 600), POLICY, DECLARED)).toBeUndefined();
    expect(recommendedSizes(daysOf(6, 500, 600), POLICY, DECLARED)).toEqual(sizes([639, 2000], [680, 2000]));
  });

  test('is as large as the need, whatever was declared', () => {
    expect(recommendedSizes(daysOf(6, 4000, 0), POLICY, DECLARED)).toEqual(sizes(4600, [80, 2000]));
  });

  test('keeps the memory of a fixed heap', () => {
    expect(recommendedSizes(daysOf(6, 100, 600), withFixedHeap(POLICY, Infinity), DECLARED)?.memory).toEqual(DECLARED.memory);
  });
});

describe('a history', () => {
  const use = { memory: 1, cpu: 1 };

  test('grows no faster for more pods, and not at all in a gap', () => {
    const times = [0, 0, 1, 1, 2, 2, 5000, 5001].map(second => NOW + second);
    expect(watchedSecondsOf(times.reduce((history, now) => withUse(history, use, now), NO_HISTORY))).toBe(3);
  });

  test('merges to the same in any order, and however often', () => {
    const date = fc.integer({ min: TODAY - 9, max: TODAY + 3 });
    const day = fc.record({ day: date, watchedSeconds: fc.nat(), memory: fc.nat(), cpu: fc.nat() });
    const history = fc.record({ until: fc.nat(), days: fc.uniqueArray(day, { selector: each => each.day }) });
    const all = (...histories: History[]) => {
      const { days, until } = histories.reduce((left, right) => merged(left, right, NOW));
      return { until, days: days.map(each => ({ ...each })).sort((left, right) => left.day - right.day) };
    };
    fc.assert(fc.property(history, history, history, (a, b, c) => expect(all(a, b, c)).toEqual(all(c, a, b, a))), { seed: 3 });
  });
});
