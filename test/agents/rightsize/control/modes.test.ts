import { quick, quickPod, ScriptedPod, sizes } from './scripted-pod';
import { DEFAULT_POLICY } from '../../../../src/rightsizing/model/policy';

const BURSTABLE = sizes([500, 1000], [500, 1000]);

test('recommend changes nothing', () => {
  const pod = quickPod({ declared: BURSTABLE, anonymous: 990, cache: 10 }, { mode: 'recommend', reclaim: true }).run(200);
  expect([pod.writes, pod.reclaims]).toEqual([[], []]);
});

describe('without a minimum of the user\'s', () => {
  const { keptAtDeclared } = DEFAULT_POLICY;

  test('requests fall, and limits and page cache stay', () => {
    const pod = quickPod({ declared: BURSTABLE, cache: 300 }, { keptAtDeclared, reclaim: true }).run(200);
    expect([pod.app.spec, pod.reclaims]).toEqual([sizes([179, 1000], [240, 1000]), []]);
  });

  test('a Guaranteed pod keeps its size, and says how to change that', () => {
    const pod = quickPod({}, { keptAtDeclared }).run(200);
    expect([pod.writes, pod.notices]).toMatchObject([[], [{ reason: 'LimitKept', message: expect.stringContaining('set min') }]]);
  });

  test('limits that were lowered before come back at once, without a sample', () => {
    const pod = quickPod({ spec: sizes(125, 250), hidden: ['sample'] }, { keptAtDeclared }).run(2);
    expect([pod.app.spec, pod.writes[0].urgent]).toEqual([sizes(1000, 1000), true]);
  });

  test('a limit that had to grow returns as far as the declared one', () => {
    const pod = quickPod({ cpu: 1000 }, { keptAtDeclared }).run(3);
    expect(pod.app.spec.cpu.limit).toBeGreaterThan(1000);
    pod.app.cpu = 10;
    expect(pod.run(200).app.spec).toEqual(sizes(1000, 1000));
  });
});

describe('requests', () => {
  test.each([[BURSTABLE, sizes([124, 1000], [250, 1000])], [sizes(1000, 1000), sizes(1000, 1000)]])(
    'give back the limits that an earlier mode lowered', (declared, expected) => {
      const pod = quickPod({ declared }).run(40);
      pod.app.policy = quick({ mode: 'requests' });
      expect(pod.run(5).app.spec).toEqual(expected);
    });

  test('add no limit or request', () => {
    expect(quickPod({ declared: sizes([500], []) }, { mode: 'requests' }).run(40).app.spec).toEqual(sizes([179], []));
  });

  test('stop short of making the pod Guaranteed, and then rest', () => {
    const pod = quickPod({ declared: sizes([600, 1000], [600, 1000]), anonymous: 950, cpu: 990 }, { mode: 'requests' }).run(100);
    expect(pod.app.spec).toEqual(sizes(1000, [999, 1000]));
    expect(pod.writes).toHaveLength(2);
  });

  test('may reach their limits if another container keeps the pod Burstable', () => {
    const pod = new ScriptedPod(
      { declared: sizes([600, 1000], 1000), anonymous: 950, cpu: 800, policy: quick({ mode: 'requests' }) },
      { name: 'setup', runsToCompletion: true, declared: sizes([], []) },
    );
    expect(pod.run(5).app.spec).toEqual(sizes(1000, 1000));
  });

  test('of a Guaranteed pod stay', () => {
    const pod = quickPod({}, { mode: 'requests' }).run(100);
    expect([pod.writes, pod.reasons]).toEqual([[], ['GuaranteedPod']]);
  });
});

describe('requests and limits', () => {
  test('size a sidecar in the same write, and leave an excluded container alone', () => {
    const pod = new ScriptedPod(
      { policy: quick() },
      { name: 'sidecar', policy: quick(), anonymous: 200 },
      { name: 'excluded', policy: undefined },
    );
    expect(pod.run(100).writes.map(({ containers }) => containers))
      .toEqual([[{ name: 'app', sizes: sizes(125, 250) }, { name: 'sidecar', sizes: sizes(250, 250) }]]);
  });

  test('keep a Burstable pod Burstable', () => {
    expect(quickPod({ declared: BURSTABLE }).run(100).app.spec).toEqual(sizes([124, 125], 250));
  });

  test('do not take a request below the minimum for that, and then rest', () => {
    const pod = quickPod({ declared: sizes(1000, [50, 300]), cpu: 0 }, { resources: ['cpu'], cpu: { minMillis: 20 } }).run(200);
    expect([pod.app.spec.cpu, pod.writes.length]).toEqual([{ request: 20, limit: 21 }, 1]);
  });

  test('touch only the resources of the policy', () => {
    expect(quickPod({ throttled: 1 }, { resources: ['memory'] }).run(100).app.spec).toEqual(sizes(125, 1000));
  });
});

describe('restore', () => {
  const restoring = (container: object, reclaim = false) => quickPod(container, { mode: 'restore', reclaim });

  test('raises a shrunk pod at once, even without samples', () => {
    const pod = restoring({ spec: sizes(125, 250), hidden: ['sample'] }).run(2);
    expect(pod.app.spec).toEqual(sizes(1000, 1000));
    expect(pod.run(100).writes.map(({ reason }) => reason)).toEqual(['Restored', 'Restored']);
  });

  test('lowers a grown memory limit only once recent use fits', () => {
    const pod = restoring({ spec: sizes(2000, 2000), anonymous: 1500 }).run(60);
    expect([pod.app.spec, pod.reasons]).toEqual([sizes(2000, 1000), ['RestoreBlocked']]);
    pod.app.anonymous = 500;
    expect(pod.run(25).app.limit).toBe(2000);
    expect(pod.run(15).app.limit).toBe(1000);
  });

  test.each([[false, 2000], [true, 1000]])('with cache in the way and reclaim %p, ends at %d', (reclaim, limit) => {
    expect(restoring({ spec: sizes(2000, 1000), cache: 1500 }, reclaim).run(60).app.limit).toBe(limit);
  });

  test('does not go back to a limit that killed', () => {
    const pod = quickPod().run(2);
    pod.restart(pod.app, true);
    pod.run(2).app.policy = quick({ mode: 'restore' });
    expect([pod.run(100).app.limit, pod.reasons]).toEqual([1500, ['RestoreBlocked']]);
  });

  test('replaces growth that is deferred', () => {
    const pod = Object.assign(quickPod({ anonymous: 900 }), { kubelet: 'Deferred' }).run(2);
    expect(pod.app.limit).toBe(1350);
    pod.app.policy = quick({ mode: 'restore' });
    expect(pod.run(1).app.limit).toBe(1000);
  });

  test('keeps the class if the template\'s has changed', () => {
    const pod = restoring({ spec: BURSTABLE }).run(100);
    expect([pod.app.spec, pod.writes.length]).toEqual([sizes(1000, [999, 1000]), 2]);
    expect(restoring({ spec: sizes(200, 200), declared: BURSTABLE }).run(5).app.spec).toEqual(sizes(1000, 1000));
  });
});
