import { quick, quickPod, ScriptedPod, sizes, zeroCounters } from './scripted-pod';
import { NEW_POD } from '../../../../agents/rightsize/control';
import { MIB } from '../../../../src/kube/quantity';

describe('shrinking', () => {
  test('by default takes 2% an interval, in one write every five minutes, down to the peak plus headroom', () => {
    const pod = new ScriptedPod({ anonymous: 200 }).run(1500);
    expect(pod.writes.map(({ at, containers }) => [at, containers[0].sizes.memory.limit! / MIB]))
      .toEqual([[301, 546], [601, 298], [901, 250]]);
    expect(pod.writes[0].message)
      .toBe('app: memory limit 1000Mi to 546Mi and request 1000Mi to 546Mi, because it needs less; '
        + 'app: cpu limit 1000m to 250m and request 1000m to 250m, because it needs less');
  });

  test('stops at the minimum', () => {
    expect(quickPod({ anonymous: 5 }).run(100).app.limit).toBe(48);
  });

  test('does not raise a small container to the default minimum, but gives back what a raised minimum asks for', () => {
    expect(quickPod({ anonymous: 5, declared: sizes(32, 1000) }).run(100).app.limit).toBe(32);
    const pod = quickPod().run(40);
    pod.app.policy = quick({ memory: { minBytes: 400 * MIB } });
    expect(pod.run(1).app.limit).toBe(400);
  });

  test('does not begin if the need is above the maximum, since nothing could raise the limit again', () => {
    const [above, below] = [400, 100].map(anonymous => quickPod({ anonymous }, { memory: { maxBytes: 300 * MIB } }).run(100));
    expect([above.app.limit, below.app.limit]).toEqual([1000, 125]);
  });

  test('stays above page cache', () => {
    const pod = quickPod().run(2);
    pod.app.cache = 300;
    expect(pod.run(100).app.limit).toBe(450);
    expect(pod.reclaims).toEqual([]);
  });

  test('ignores a change inside the dead band', () => {
    expect(quickPod({ anonymous: 790, cpu: 790 }).run(100).writes).toEqual([]);
  });

  test('is blocked by pressure, and not by what was stalled before the first sample', () => {
    expect(quickPod({ stallMicros: 20_000 }).run(100).app.limit).toBe(1000);
    expect(quickPod({ counters: { ...zeroCounters(), memoryStallMicros: 1e9 } }).run(31).app.limit).toBe(125);
  });

  test('never happens on 1.33, where CPU still shrinks', () => {
    const pod = Object.assign(quickPod(), { canLowerMemoryLimit: false }).run(100);
    expect(pod.app.spec).toEqual(sizes(1000, 250));
    expect(pod.reasons).toEqual(['MemoryLimitKept']);
  });

  test('without pressure files, holds and says why', () => {
    const pod = quickPod({ hidden: ['memoryStallMicros', 'cpuStallMicros'] }).run(100);
    expect([pod.writes, pod.reasons]).toEqual([[], ['PressureUnknown']]);
  });

  test('without a declared size, needs a maximum', () => {
    const undeclared = { declared: undefined, spec: sizes(1000, 1000) };
    const pod = quickPod(undeclared).run(100);
    expect([pod.writes, pod.reasons]).toEqual([[], ['DeclaredSizeUnknown']]);
    expect(quickPod(undeclared, { memory: { maxBytes: 1000 * MIB } }).run(100).app.spec).toEqual(sizes(125, 1000));
  });
});

describe('the floor', () => {
  test('includes a start-up that was over before the first sample', () => {
    expect(quickPod({ peak: 400 }).run(100).app.limit).toBe(500);
  });

  test('includes a spike between two samples, less the cache', () => {
    const pod = quickPod().run(2);
    pod.app.cache = 50;
    pod.run(2).spike(pod.app, 400);
    expect(pod.run(100).app.limit).toBe(500);
  });

  test('is no lower after the agent restarts, even if the container has too', () => {
    const pod = quickPod({ anonymous: 400 }).run(5);
    pod.app.anonymous = 100;
    pod.restart(pod.app, false);
    pod.state = NEW_POD;
    expect(pod.run(100).app.limit).toBe(500);
  });

  test('falls back on the kernel\'s peak after a gap in the samples', () => {
    const pod = quickPod().run(2);
    pod.app.cache = 300;
    pod.run(2).app.cache = 0;
    pod.now += 60;
    expect(pod.run(100).app.limit).toBe(500);
  });

  test('adds shared memory to the start-up peak, since it would be there at the next start', () => {
    const pod = quickPod({ peak: 400 }).run(2);
    pod.app.shared = 100;
    expect(pod.run(100).app.limit).toBe(625);
  });

  test('includes what an ended run left in the pod\'s cgroup', () => {
    const pod = quickPod().run(2);
    pod.app.cache = 300;
    pod.run(2).restart(pod.app, false);
    expect(pod.run(100).app.limit).toBe(450);
  });

  test('adds shared memory that an ended run left to the start-up peak', () => {
    expect(Object.assign(quickPod({ peak: 400 }), { leftover: { cache: 0, shared: 100 } }).run(100).app.limit).toBe(625);
  });

  test('raises the limit if shared memory grows until the next start would not fit, but not past the declared one', () => {
    const pod = quickPod({ peak: 400 }).run(40);
    pod.app.shared = 200;
    expect(pod.run(1).writes[1]).toMatchObject({ urgent: true, message: expect.stringContaining('500Mi to 750Mi') });
    pod.app.shared = 500;
    expect([pod.run(100).app.limit, pod.writes.length]).toEqual([1000, 3]);
  });

  test('raises nothing when a new agent finds page cache in the kernel\'s peak', () => {
    expect(quickPod({ spec: sizes(200, 250), shared: 20, peak: 900 }).run(100).writes).toEqual([]);
  });

  test('ignores a leftover that one sample shows', () => {
    const pod = quickPod().run(2);
    pod.leftover.shared = 900;
    pod.run(1).leftover.shared = 0;
    expect(pod.run(100).writes.map(({ reason }) => reason)).toEqual(['Shrunk']);
    expect(pod.app.limit).toBe(125);
  });

  test.each([
    [0, 125, []],
    [-60, 1000, ['StartUpUnknown']],
  ])('without the kernel\'s peak, of a start at %d s, is %d', (startedAt, limit, reasons) => {
    const pod = quickPod({ hidden: ['peakBytes'], startedAt }).run(100);
    expect([pod.app.limit, pod.reasons]).toEqual([limit, reasons]);
  });

  test('without the kernel\'s peak, is unknown if samples stopped during start-up', () => {
    const pod = quickPod({ hidden: ['peakBytes'] }).run(2);
    pod.now += 20;
    expect(pod.run(100).app.limit).toBe(1000);
  });
});

describe('growth', () => {
  test('comes at the first sample near the limit, and holds', () => {
    const pod = quickPod().run(40);
    pod.app.anonymous = 110;
    expect(pod.run(1).writes[1]).toMatchObject({ at: 41, urgent: true, reason: 'Grown', moves: ['memory-up'] });
    expect(pod.run(30).app.limit).toBe(165);
    expect(pod.run(5).app.limit).toBe(138);
  });

  test('ends at twice the declared size, and says so', () => {
    const pod = quickPod({ anonymous: 1900 }).run(5);
    expect([pod.app.limit, pod.reasons]).toEqual([2000, ['AtMaximum']]);
  });

  test('does not follow page cache, even if streaming it stalls', () => {
    const pod = quickPod({ cache: 900, stallMicros: 500_000, cpu: 800 }).run(100);
    expect(pod.writes).toEqual([]);
  });

  test('follows the pressure law when evicted pages are read back at the limit', () => {
    const thrashing = { stallMicros: 100_000, refaults: 10_000 };
    expect(quickPod({ ...thrashing, cache: 900 }).run(2).app.limit).toBe(1125);
    expect(quickPod({ ...thrashing, cache: 100 }).run(10).app.limit).toBe(1000);
  });

  test('follows an OOM kill once, though counter and status both tell of it, and holds for twelve calm periods', () => {
    const pod = quickPod().run(40);
    pod.app.counters.oomKills++;
    expect(pod.run(1).app.limit).toBe(188);
    pod.run(2).restart(pod.app, true);
    expect(pod.run(350).app.limit).toBe(188);
    expect(pod.run(20).app.limit).toBe(157);
    expect(pod.reasons).toEqual([]);
  });

  test('does not follow a kill that is long past', () => {
    const pod = quickPod({ startedAt: -1000, restartCount: 1, lastTermination: { oomKilled: true, finishedAt: -1010 } });
    expect(pod.run(5).writes).toEqual([]);
  });
});

describe('a crash loop', () => {
  function crashLoop(pod: ScriptedPod) {
    for (let kills = 0; kills < 4; kills++) pod.run(12).restart(pod.app, true);
    return pod.notices.filter(({ reason }) => reason === 'CrashLoopAfterShrink').map(({ message }) => message);
  }

  test('after shrinking says once to delete the pod', () => {
    expect(crashLoop(quickPod().run(40))).toEqual([expect.stringContaining('delete the pod')]);
  });

  test('is told by the pod\'s cgroup when the status shows the declared limit', () => {
    expect(crashLoop(Object.assign(quickPod(), { cgroupLimit: 50 }))).toHaveLength(1);
  });

  test('at the declared size is not blamed on shrinking', () => {
    expect(crashLoop(Object.assign(quickPod(), { cgroupLimit: 1000 }))).toEqual([]);
  });
});

describe('reclaim', () => {
  function cacheHeavy() {
    const pod = quickPod({ anonymous: 20 }, { reclaim: true }).run(2);
    Object.assign(pod.app, { cache: 800, hot: 200 });
    return pod;
  }

  test('settles near the hot set, and then rests', () => {
    const pod = cacheHeavy().run(100);
    expect(pod.app.limit).toBeGreaterThan(220);
    expect(pod.app.limit).toBeLessThan(220 * 1.45);
    pod.reclaims.length = 0;
    expect(pod.run(200).reclaims).toEqual([]);
  });

  test('stops on pressure alone', () => {
    const pod = cacheHeavy().run(32);
    const { cache } = pod.app;
    pod.app.stallMicros = 20_000;
    expect(cache).toBeLessThan(800);
    expect(pod.run(20).app.cache).toBeGreaterThanOrEqual(cache);
  });

  test('keeps up with a stream of cold pages', () => {
    const pod = cacheHeavy();
    pod.run(100, () => pod.app.cache = Math.min(pod.app.cache + 5, pod.app.limit - 20));
    expect(pod.app.limit).toBeLessThan(220 * 1.45);
  });

  test('leaves cache that fits under the floor', () => {
    const pod = quickPod({ peak: 400 }, { reclaim: true }).run(2);
    pod.app.cache = 200;
    expect(pod.run(100).reclaims).toEqual([]);
  });

  test('clears what an ended run left, unless that would touch an unmanaged container', () => {
    const left = (...others: object[]) =>
      Object.assign(new ScriptedPod({ policy: quick({ reclaim: true }) }, ...others), { leftover: { cache: 300, shared: 0 } }).run(100);
    expect(left().app.limit).toBe(125);
    expect(left({ name: 'proxy', policy: undefined }).reclaims).toEqual([]);
  });
});
