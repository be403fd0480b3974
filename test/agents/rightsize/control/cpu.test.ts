import { quickPod, ScriptedPod, zeroCounters } from './scripted-pod';

const cpuOf = (pod: ScriptedPod) => pod.app.spec.cpu.limit;

test('settles where the average meets its target, also with an interval of one sample', () => {
  expect(cpuOf(quickPod({ cpu: 400 }).run(100))).toBe(500);
  expect(cpuOf(quickPod({ cpu: 400 }, { cpu: { targetAverage: 0.5 } }).run(100))).toBe(800);
  expect(cpuOf(quickPod({ cpu: 0 }).run(100))).toBe(80);
});

test('grows by the law after one interval, outside the dead band', () => {
  expect(cpuOf(new ScriptedPod({ cpu: 900 }).run(7))).toBe(1500);
  expect(cpuOf(new ScriptedPod({ cpu: 900 }).run(6))).toBe(1000);
  expect(cpuOf(new ScriptedPod({ cpu: 860 }).run(100))).toBe(1000);
});

test('keeps room for the busiest recent interval', () => {
  const pod = quickPod();
  expect(cpuOf(pod.run(100, () => pod.app.cpu = pod.now % 20 === 5 ? 600 : 100))).toBe(750);
});

test('throttling raises a limit whatever the average', () => {
  const pod = quickPod({ cpu: 100, throttled: 0.3 }).run(2);
  expect(cpuOf(pod)).toBe(1300);
  expect(pod.writes[0].message).toContain('throttled 30% of the time');
});

test('does not return to a lowered limit that throttled', () => {
  const pod = quickPod().run(40);
  pod.run(300, () => pod.app.throttled = pod.app.applied.cpu.limit! < 300 ? 0.3 : 0);
  expect(pod.writes.map(({ containers }) => containers[0].sizes.cpu.limit)).toEqual([250, 325, 313]);
});

test('a container that restarts gets its declared limit back for the start', () => {
  const pod = quickPod({ cpu: 0 }).run(100);
  pod.restart(pod.app, false);
  expect([cpuOf(pod), cpuOf(pod.run(1)), cpuOf(pod.run(29)), cpuOf(pod.run(5))]).toEqual([80, 1000, 1000, 80]);
});

test('if the node has no room for that, smaller steps follow', () => {
  const pod = Object.assign(quickPod({ cpu: 0 }).run(100), { kubelet: 'Deferred' });
  pod.restart(pod.app, false);
  pod.app.throttled = 1;
  expect(cpuOf(pod.run(40))).toBe(100);
});

test('pressure blocks shrinking', () => {
  const pod = quickPod({ cpuStall: 0.2 }).run(100);
  expect(cpuOf(pod)).toBe(1000);
  pod.app.cpuStall = 0;
  expect(cpuOf(pod.run(70))).toBe(250);
});

test('neither lifetime counters nor their reset look like use or idleness', () => {
  const pod = quickPod({ cpu: 800, anonymous: 800, counters: { ...zeroCounters(), cpuMicros: 1e12, throttledPeriods: 1e6 } }).run(30);
  pod.app.counters = zeroCounters();
  expect(pod.run(100).writes).toEqual([]);
});
