import { milliOf } from '../../src/kube/amounts';
import { podLimits, podRequests } from '../../src/kube/pod-resources';
import { Version } from '../../src/kube/version';

const cpu = (amount: string) => ({ requests: { cpu: amount }, limits: { cpu: amount } });
const app = (name: string, amount: string) => ({ name, resources: cpu(amount) });
const sidecar = (name: string, amount: string) => ({ ...app(name, amount), restartPolicy: 'Always' });
const INFEASIBLE = [{ type: 'PodResizePending', reason: 'Infeasible' }];
const DEFERRED = [{ type: 'PodResizePending', reason: 'Deferred' }];
const SWAPPING = [
  { containers: [app('a', '300m'), app('b', '100m')] },
  { containerStatuses: [app('a', '100m'), app('b', '300m')] },
] as const;
const SHRINKING_SIDECAR = [
  { initContainers: [sidecar('s', '100m')], containers: [] },
  { initContainerStatuses: [app('s', '400m')] },
] as const;

test.each<[string, number, string[], any, any?]>([
  ['a large init container', 500, [], { containers: [app('a', '100m'), app('b', '200m')], initContainers: [app('i', '500m')] }],
  ['a sidecar before it', 600, [], { containers: [app('a', '200m')], initContainers: [sidecar('s', '100m'), app('i', '500m')] }],
  ['a sidecar after it', 500, [], { containers: [app('a', '200m')], initContainers: [app('i', '500m'), sidecar('s', '100m')] }],
  ['pod-level resources and overhead', 1250, [], { containers: [app('a', '200m')], resources: cpu('1'), overhead: { cpu: '250m' } }],
  ['a shrink under way', 400, [], { containers: [app('a', '100m')] }, { containerStatuses: [app('a', '400m')] }],
  ['deferred growth', 900, [], { containers: [app('a', '900m')] }, { containerStatuses: [app('a', '400m')], conditions: DEFERRED }],
  ['infeasible growth', 400, [], { containers: [app('a', '64')] }, { containerStatuses: [app('a', '400m')], conditions: INFEASIBLE }],
  ['infeasible growth', 400, ['1.32'], { containers: [app('a', '64')] }, { containerStatuses: [app('a', '400m')], resize: 'Infeasible' }],
  ['a pod-level shrink under way', 2000, [], { containers: [app('a', '200m')], resources: cpu('1') }, { resources: cpu('2') }],
  ['two containers trading sizes', 600, ['1.33', '1.36'], ...SWAPPING],
  ['two containers trading sizes', 400, ['1.37'], ...SWAPPING],
  ['a shrinking sidecar', 100, ['1.32'], ...SHRINKING_SIDECAR],
  ['a shrinking sidecar', 400, [], ...SHRINKING_SIDECAR],
])('%s counts as %i millicores %j', (_name, milli, versions, spec, status = {}) => {
  for (const version of (versions.length > 0 ? versions : ['1.34', '1.37']).map(Version.of)) {
    expect([podRequests, podLimits].map(formula => formula({ spec, status }, version).get('cpu'))).toEqual([BigInt(milli), BigInt(milli)]);
  }
});

test('what is allocated counts for requests alone', () => {
  const status = { containerStatuses: [{ ...app('a', '100m'), allocatedResources: { cpu: '700m' } }] };
  const pod = { spec: { containers: [app('a', '100m')] }, status };
  expect([podRequests, podLimits].map(formula => formula(pod, Version.of('1.34')).get('cpu'))).toEqual([700n, 100n]);
});

test('overhead makes no limit where there is none, and pod-level amounts replace only their own resource', () => {
  const containers = [{ name: 'a', resources: { requests: { 'cpu': '1', 'example.com/gpu': '2' } } }];
  const pod = { spec: { containers, overhead: { memory: '1' }, resources: { requests: { cpu: '3' } } } };
  expect(Object.fromEntries(podRequests(pod, Version.of('1.34')))).toEqual({ 'cpu': 3000n, 'example.com/gpu': 2000n, 'memory': 1000n });
  expect(podLimits(pod, Version.of('1.34')).size).toBe(0);
});

test.each([
  ['100m', 100n], ['1.5', 1500n], ['.5', 500n], ['+1.', 1000n], [2, 2000n], ['1.5Gi', 1610612736000n],
  ['1E3', 1000000n], ['1E', 10n ** 21n],
  ['1n', 1n], ['1001u', 2n], ['1e-999999', 1n],
  ['9007199254740993', 9007199254740993000n],
  ['9Ei', (2n ** 63n - 1n) * 1000n], ['1e999999', (2n ** 63n - 1n) * 1000n], ['1MB', 0n], ['-1', 0n],
])('%p is %s thousandths', (quantity, milli) => {
  expect(String(milliOf(quantity))).toBe(String(milli));
});

test.each([
  ['a million digits', '9'.repeat(1e6), (2n ** 63n - 1n) * 1000n],
  ['a million digits and a wrong suffix', `${'9'.repeat(1e6)}x`, 0n],
  ['a million decimals', `1.${'0'.repeat(1e6)}1`, 1001n],
  ['zeros that the exponent takes back', `2${'0'.repeat(1e6)}e-1000000`, 2000n],
  ['a huge exponent', `1e${'9'.repeat(1e6)}`, (2n ** 63n - 1n) * 1000n],
  ['a hugely negative exponent', `1e-${'9'.repeat(1e6)}`, 1n],
  ['zero with a huge exponent', `0e${'9'.repeat(400)}`, 0n],
])('a quantity of %s', (_name, quantity, milli) => {
  expect(String(milliOf(quantity))).toBe(String(milli));
});
