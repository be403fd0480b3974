import { ContainerPast, DAY, END, GI, HOUR, MI, MINUTE, PodsPast, seriesOf, state, WorkloadPast } from './world';
import { rfc3339 } from '../../../src/cli/time';
import { run } from '../../cli/support';
import { backfilledPrometheus } from '../../support/backfill';

const START = END - 3 * DAY - 6 * HOUR;
const SIZE = { cpu: 1, memory: GI };
const [CURRENT, FITTED] = [{ cpuCores: 1, memoryBytes: GI }, { cpuCores: 0.128, memoryBytes: 262 * MI }];

const pods = (container: ContainerPast = {}, more: Partial<PodsPast> = {}): PodsPast =>
  ({ from: START, containers: [{ requests: SIZE, ...container }], ...more });
const job = (from: number, seconds: number, replicas = 1) => pods({}, { from, to: from + seconds, listedTo: from + HOUR, replicas });

/** A pod that lives for ten minutes each hour, and starts with a minute at two cores. */
const starts = Array.from({ length: 78 }, (_, hour) => START + hour * HOUR + 3 * MINUTE)
  .map(from => pods({ cores: at => at > from && at <= from + MINUTE ? 2 : 0 }, { from, to: from + 10 * MINUTE }));

const WORKLOADS: WorkloadPast[] = [
  { name: 'churning', scrapeSeconds: 60, pods: [pods(), ...starts] },
  { name: 'bursting', pods: [pods({ cores: (at, pod) => (at + pod * HOUR) % (8 * HOUR) < 10 * MINUTE ? 3 : 0.1 }, { replicas: 6 })] },
  { name: 'led', pods: [pods({ cores: (_, pod) => pod === 0 ? 2 : 0.1 }, { replicas: 4 })] },
  { name: 'retried', kind: 'CronJob', scrapeSeconds: 30, pods: [job(START + HOUR, 2 * MINUTE, 3)] },
  { name: 'brief', kind: 'CronJob', scrapeSeconds: 30, pods: [1, 25, 49].map(hour => job(START + hour * HOUR, 10)) },
  { name: 'meshed', pods: [pods({ init: 'sidecar', oomKilledAt: START + DAY })] },
  { name: 'unexplained', pods: [pods({ oomKilledAt: START + DAY })] },
  { name: 'cached', kind: 'StatefulSet', pods: [pods({ bytes: 6.2 * GI }, { node: 'small' })] },
  { name: 'roomy', kind: 'StatefulSet', pods: [pods({ bytes: 6.2 * GI }, { node: 'large' })] },
  { name: 'agent', kind: 'DaemonSet', pods: [pods({ cores: 3 }, { node: 'large' }), pods({}, { node: 'small' })] },
  { name: 'scaled', namespace: 'sparse', pods: [pods()] },
];

const allSeries = () => [
  ...WORKLOADS.flatMap(workload => [...seriesOf(workload)])
    .filter(({ name, labels }) => !(labels.pod?.startsWith('unexplained') && name.endsWith('_reason'))),
  ...Object.entries({ small: { cpu: 2, memory: 8 * GI }, large: { cpu: 16, memory: 64 * GI } }).flatMap(([node, amounts]) =>
    Object.entries(amounts)
      .map(([resource, amount]) => state('kube_node_status_allocatable', { namespace: 'kps', node, resource }, amount))),
  state('kube_horizontalpodautoscaler_spec_max_replicas', { namespace: 'sparse', horizontalpodautoscaler: 'any' }, 10),
];

let advice: any;
beforeAll(async () => {
  const server = await backfilledPrometheus(allSeries());
  const flags = ['--at', rfc3339(END), '--days', '4', '-n', 'shop,sparse', '--format', 'json'];
  const { stdout, stderr, exitCode } = await run('recommend', '--prometheus', server.url, ...flags).finally(server.stop);
  if (exitCode !== 0) throw new Error(stderr);
  advice = JSON.parse(stdout);
}, 600_000);

test.each([
  ['a start counts as its five-minute mean', 'churning', { ...FITTED, cpuCores: 0.435 }, []],
  ['rare bursts of many pods do not add up', 'bursting', FITTED, []],
  ['one pod that is always busy decides', 'led', { ...FITTED, cpuCores: 2.075 }, []],
  ['the pods of one Job are one run', 'retried', CURRENT, ['short-history', 'short-history']],
  ['a run of one sample shows no peak', 'brief', CURRENT, ['short-history', 'short-history']],
  ['a native sidecar\'s kill counts', 'meshed', { ...FITTED, memoryBytes: GI }, ['oom-killed']],
  ['a restart without a reason may be a kill', 'unexplained', { ...FITTED, memoryBytes: GI }, ['oom-killed']],
  ['a pod must fit beside the DaemonSets', 'cached', { ...FITTED, memoryBytes: GI }, ['node-size']],
  ['on a larger node it does', 'roomy', { ...FITTED, memoryBytes: 7334 * MI }, []],
  ['a DaemonSet must fit its smallest node', 'agent', { ...FITTED, cpuCores: 1 }, ['node-size']],
  ['an HPA without a known target may scale any workload', 'scaled', CURRENT, ['autoscaled', 'autoscaled']],
])('%s', (_, name, recommended, holds) => {
  const row = advice.recommendations.find((each: any) => each.name === name);
  const codes: string[] = row.reasons.map(({ code }: any) => code);
  expect([row.recommended, codes.filter(code => code !== 'usage')]).toEqual([recommended, holds]);
});

test('the notes name the series that are missing', () => {
  expect(advice.notes).toEqual(expect.arrayContaining([
    expect.stringMatching(/_last_terminated_reason, so every restart/),
    expect.stringMatching(/autoscaler_info, so an HPA/),
  ]));
});
