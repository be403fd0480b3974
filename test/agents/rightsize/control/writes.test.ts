import { quick, quickPod, ScriptedPod, sizes } from './scripted-pod';
import { afterWrite, decide, Sizes } from '../../../../agents/rightsize/control';
import { MIB } from '../../../../src/kube/quantity';

const withKubelet = (kubelet: ScriptedPod['kubelet'], pod: ScriptedPod) => Object.assign(pod, { kubelet });
const limits = (pod: ScriptedPod) => pod.writes.map(({ containers }) => containers[0].sizes.memory.limit! / MIB);

describe('a resize that is not applied', () => {
  test.each(['Applying', 'Deferred'] as const)('is left to the kubelet while %s, and does not pile up', kubelet => {
    const pod = withKubelet(kubelet, quickPod({ cpu: 1000, throttled: 1 })).run(200);
    expect([pod.writes.length, pod.app.spec]).toEqual([1, sizes(1000, 1500)]);
  });

  test('is withdrawn once its CPU is no longer needed', () => {
    const pod = withKubelet('Deferred', quickPod({ cpu: 1000, anonymous: 800 })).run(5);
    pod.app.cpu = 790;
    expect(pod.run(45).writes.map(({ reason }) => reason)).toEqual(['Grown', 'ResizeWithdrawn']);
    expect(pod.reasons).toEqual(['ResizeDeferred']);
  });

  test('gives up deferred CPU for memory', () => {
    const pod = withKubelet('Deferred', quickPod({ cpu: 1000 })).run(5);
    pod.app.anonymous = 900;
    expect(pod.run(50).app.spec).toEqual(sizes(1350, 1000));
    expect(pod.writes).toHaveLength(2);
  });

  test('is replaced by growth of either resource if it is a stuck shrink', () => {
    const [memory, cpu] = [{ anonymous: 120 }, { cpu: 1000 }].map(use => {
      const pod = withKubelet('Error', quickPod()).run(35);
      expect(pod.app.spec).toEqual(sizes(125, 250));
      Object.assign(pod.app, use);
      return pod.run(1).app.spec;
    });
    expect([memory, cpu]).toEqual([sizes(1000, 1000), sizes(1000, 1500)]);
  });

  test('is withdrawn if it stays stuck for a calm period', () => {
    const pod = withKubelet('Error', quickPod()).run(70);
    expect([limits(pod), pod.writes[1].at]).toEqual([[125, 1000], 61]);
  });

  test.each([[{ anonymous: 900 }, 1350], [{}, 125]])('is withdrawn once if it is infeasible, and not tried again: %j', (use, limit) => {
    const pod = withKubelet('Infeasible', quickPod(use)).run(1000);
    expect([limits(pod), pod.app.spec, pod.reasons]).toEqual([[limit, 1000], sizes(1000, 1000), ['ResizeInfeasible']]);
  });

  test('does not keep a lowered limit from growing back after it was infeasible', () => {
    const pod = withKubelet('Infeasible', quickPod().run(40));
    pod.app.cpu = 250;
    pod.run(3).kubelet = 'applies';
    pod.app.anonymous = 900;
    expect([pod.run(5).app.limit, pod.reasons]).toEqual([1000, ['ResizeInfeasible']]);
  });

  test('keeps its memory limit on 1.33, even if it is infeasible', () => {
    const pod = Object.assign(quickPod({ anonymous: 900 }), { kubelet: 'Infeasible', canLowerMemoryLimit: false }).run(100);
    expect(limits(pod)).toEqual([1350]);
  });

  test('is left alone if it is someone else\'s, of a resource that is not managed', () => {
    const pod = withKubelet('Infeasible', quickPod({}, { resources: ['memory'] }));
    pod.app.spec = sizes(1000, 64_000);
    expect(pod.run(100).writes).toEqual([]);
  });
});

describe('a limit whose request has a law of its own', () => {
  const burstable = () => quickPod({ declared: sizes([500, 1000], [500, 1000]), peak: 160 }).run(100);
  const asksForRoom = ({ memory, cpu }: Sizes) => memory.request! > 179 * MIB || cpu.request! > 250;

  /** As on a real node, only requests need room. */
  const onFullNode = (pod: ScriptedPod, seconds: number) => {
    pod.kubelet = 'Deferred';
    return pod.run(seconds, () => {
      if (!asksForRoom(pod.app.spec)) pod.app.applied = pod.app.spec;
    });
  };

  test('rises on a full node, even behind a deferred request', () => {
    const pod = burstable();
    pod.app.anonymous = 150;
    expect(onFullNode(pod, 5).app.spec.memory).toEqual(sizes([199, 200], []).memory);
    pod.app.anonymous = 180;
    expect(onFullNode(pod, 2).app.applied.memory).toEqual(sizes([179, 270], []).memory);
    pod.app.throttled = 1;
    expect(onFullNode(pod, 4).app.applied.cpu.limit).toBeGreaterThan(250);
  });

  test('rises although a quota refuses the request', () => {
    const pod = burstable();
    pod.api = ({ containers }) => asksForRoom(containers[0].sizes) ? 'refused' : 'accepted';
    pod.app.anonymous = 150;
    pod.run(100).app.anonymous = 180;
    expect(pod.run(1).app.limit).toBe(270);
  });

  test('is restored on a full node, and the request when there is room', () => {
    const pod = burstable();
    pod.app.policy = quick({ mode: 'restore' });
    expect(onFullNode(pod, 20).app.applied).toEqual(sizes([179, 1000], [250, 1000]));
    pod.kubelet = 'applies';
    expect(pod.run(60).app.applied).toEqual(pod.app.declared);
  });
});

describe('a refusal', () => {
  test('doubles the wait', () => {
    const pod = Object.assign(new ScriptedPod({ anonymous: 900 }), { api: () => 'refused' }).run(70);
    expect(pod.writes.map(({ at }) => at)).toEqual([1, 3, 7, 15, 31, 63]);
  });

  test('leads to a step that the quota allows', () => {
    const pod = quickPod({ anonymous: 900 });
    pod.api = ({ containers }) => containers[0].sizes.memory.limit! > 1100 * MIB ? 'refused' : 'accepted';
    expect(limits(pod.run(10))).toEqual([1350, 1175, 1088]);
  });

  test('leads to one smaller step, and not to a write each second while the node defers that', () => {
    const pod = withKubelet('Deferred', quickPod({ anonymous: 900 }));
    pod.api = () => pod.writes.length < 3 ? 'refused' : 'accepted';
    expect(limits(pod.run(100))).toEqual([1350, 1175, 1088, 1044]);
  });

  test('of one resource holds up neither the other nor growth', () => {
    const pod = quickPod();
    pod.api = ({ containers }) => containers[0].sizes.cpu.limit! < 1000 ? 'refused' : 'accepted';
    expect(pod.run(70).app.spec).toEqual(sizes(125, 1000));
    pod.app.anonymous = 120;
    expect(pod.run(1).app.limit).toBe(180);
  });

  test('does not delay growth for as long as the clock is set back', () => {
    const pod = Object.assign(quickPod({ anonymous: 900 }), { now: 5000, api: () => 'refused' }).run(1);
    Object.assign(pod, { now: 1000, api: () => 'accepted' });
    expect(pod.run(1).app.limit).toBeGreaterThan(1000);
  });
});

test.each([
  ['conflict', { anonymous: 900 }, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]],
  ['failed', { anonymous: 900 }, [1, 2, 4, 6, 8, 10]],
  ['failed', { cpu: 1000 }, [2, 3, 5, 9]],
])('after a %s write, %j is tried again at %j', (outcome, use, times) => {
  expect(Object.assign(quickPod(use), { api: () => outcome }).run(10).writes.map(({ at }) => at)).toEqual(times);
});

test('a write that was not sent is proposed again', () => {
  const pod = Object.assign(quickPod(), { api: () => 'dropped' }).run(40);
  expect(pod.last.resize?.containers[0].sizes).toEqual(sizes(125, 250));
});

test('an accepted write is not repeated while the watch lags', () => {
  const pod = Object.assign(quickPod({ anonymous: 900 }), { api: () => 'dropped' }).run(1);
  const state = afterWrite(pod.state, pod.last.resize!, 'accepted', 1);
  expect(decide(state, pod.observe(), 2).resize).toBeUndefined();
  expect(decide(state, pod.observe(), 20).resize).toBeDefined();
});
