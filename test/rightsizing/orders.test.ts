import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describeFault, formatOrders, namespacesOf, orderFor, parseOrders, policyFor } from '../../src/rightsizing/model/orders';
import { DEFAULT_POLICY } from '../../src/rightsizing/model/policy';

const POD = { namespace: 'shop', labels: { app: 'web', tier: 'backend' }, workload: { kind: 'Deployment', name: 'web' } };

const order = (target: object, mode: string, settings = {}) => ({ namespaces: ['shop'], ...target, policy: { mode, ...settings } });
const read = (...orders: Array<ReturnType<typeof order>>) => parseOrders(formatOrders(orders));

/** As the first release wrote it. Users commit this text, so every later release must read it. */
const VERSION_1 = readFileSync(join(__dirname, 'stored/overrides-orders.json'), 'utf8');

describe('version 1', () => {
  test('is written byte for byte', () => {
    expect(formatOrders([order({ workload: 'Deployment/web' }, 'requests-and-limits', {
      memory: { intervalSeconds: 5 },
      cpu: { max: '1.5' },
      excludeContainers: ['proxy'],
      containers: { cache: { reclaim: true, memory: { min: '256Mi' } } },
    })])).toBe(VERSION_1);
  });

  test('means these policies, its defaults included', () => {
    const found = orderFor(parseOrders(VERSION_1), POD)!;
    const shared = {
      mode: 'requests-and-limits',
      resources: ['memory', 'cpu'],
      keptAtDeclared: { memory: ['limit'], cpu: ['limit'] },
      headroom: 0.25,
      requestMargin: { memory: 1.15, cpu: 1.1 },
      minHistorySeconds: { resizing: 86_400, recommending: 518_400 },
      reclaim: false,
      memory: {
        minBytes: 50e6, targetPressureMicros: 10_000, intervalSeconds: 5, maxIncrease: 0.5, maxDecrease: 0.02,
        increaseCoefficient: 20, decreaseCoefficient: 10,
      },
      cpu: { minMillis: 80, maxMillis: 1500, targetAverage: 0.8, intervalSeconds: 6, maxIncrease: 0.5, maxDecrease: 0.1, coefficient: 6 },
    };
    expect(policyFor(found, 'app')).toEqual(shared);
    expect(policyFor(found, 'constructor')).toEqual(shared);
    expect(policyFor(found, 'cache')).toEqual({
      ...shared, reclaim: true, keptAtDeclared: { memory: [], cpu: ['limit'] }, memory: { ...shared.memory, minBytes: 256 * 2 ** 20 },
    });
    expect(policyFor(found, 'proxy')).toBeUndefined();
  });

  test('reads the same after an editor adds a byte order mark and CRLF', () => {
    expect(orderFor(parseOrders(`\uFEFF${VERSION_1.replaceAll('\n', '\r\n')}`), POD)?.policy?.shared.cpu.maxMillis).toBe(1500);
  });
});

test('the text depends on neither the order of entries nor repeats', () => {
  const entries = [
    order({ labels: { b: '1', a: '2' }, namespaces: ['shop', 'blog', 'shop'] }, 'recommend'),
    order({ workload: 'Job/a' }, 'requests'),
  ];
  const shuffled = [entries[1], order({ labels: { a: '2', b: '1' }, namespaces: ['blog', 'shop'] }, 'recommend'), entries[1]];
  expect(formatOrders(shuffled)).toBe(formatOrders(entries));
  expect(namespacesOf(read(...entries))).toEqual(['blog', 'shop']);
});

describe('a pod\'s order', () => {
  const [all, backend, web, both] = [{}, { tier: 'backend' }, { app: 'web' }, POD.labels].map(labels => ({ labels }));

  test.each([
    ['is the one that names its workload', [order(both, 'recommend'), order({ workload: 'Deployment/web' }, 'restore')], 'restore'],
    ['is the narrower selection', [order(all, 'recommend'), order(backend, 'requests')], 'requests'],
    ['is the selection that settles two others', [order(web, 'restore'), order(backend, 'recommend'), order(both, 'requests')], 'requests'],
    ['is either of two that agree', [order(web, 'requests'), order(backend, 'requests')], 'requests'],
  ])('%s', (_name, orders, mode) => {
    expect(orderFor(read(...orders), POD)?.policy?.mode).toBe(mode);
  });

  test.each([
    ['a workload whose name starts alike', { workload: 'Deployment/we' }],
    ['a namesake of another kind', { workload: 'StatefulSet/web' }],
    ['another namespace', { workload: 'Deployment/web', namespaces: ['blog'] }],
    ['one label too many', { labels: { app: 'web', track: 'canary' } }],
    ['an empty value for a missing label', { labels: { track: '' } }],
  ])('is not that of %s', (_name, target) => {
    expect(orderFor(read(order(target, 'requests')), POD)).toBeUndefined();
  });

  test('is to hold where equals disagree', () => {
    const found = orderFor(read(order(web, 'requests'), order(backend, 'recommend')), POD)!;
    expect(found.fault).toMatch(/app=web and tier=backend both apply/);
    expect(policyFor(found, 'app')).toBeUndefined();
  });

  test.each([
    [{ policy: { mode: 'shrink' } }, /policy.mode is "shrink"/],
    [{ policy: { mode: 'requests', memory: { swap: true } } }, /memory.swap is not a known field/],
    [{ unless: {} }, /unless is not a known field/],
  ])('is to hold when it has %j, and no broader one takes over', (fields, fault) => {
    const faulty = { ...order(backend, 'requests'), ...fields };
    const orders = parseOrders(JSON.stringify({ version: 1, orders: [faulty, 7, order(all, 'requests')] }));
    expect(orderFor(orders, POD)).toMatchObject({ policy: undefined, fault: expect.stringMatching(fault) });
    expect(policyFor(orderFor(orders, { namespace: 'shop' })!, 'app')).toEqual({ ...DEFAULT_POLICY, mode: 'requests' });
    expect(orders.faults).toHaveLength(2);
  });
});

test.each([
  [VERSION_1.replace('"version": 1', '"version": 2'), /^version is 2, but this release reads only version 1/],
  [VERSION_1.slice(0, 200), /^orders.json is not JSON/],
  ['null', /^version is empty/],
  ['{"version": 1}', /^orders is empty, but must be a list/],
])('a file that cannot be read gives no order (%#)', (text, fault) => {
  const { orders, faults } = parseOrders(text);
  expect([orders, faults.map(describeFault)]).toEqual([[], [expect.stringMatching(fault)]]);
});

test('no value anywhere in one order throws, or changes another', () => {
  const paths = [
    'namespaces', 'workload', 'labels', 'policy', 'policy.mode', 'policy.resources', 'policy.headroom', 'policy.cpu', 'policy.cpu.max',
    'policy.memory.intervalSeconds', 'policy.containers', 'policy.containers.cache', 'policy.excludeContainers',
  ];
  fc.assert(fc.property(fc.constantFrom(...paths), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
    const file = JSON.parse(VERSION_1);
    const keys = path.split('.');
    keys.slice(0, -1).reduce((map, key) => map[key], file.orders[0])[keys.at(-1)!] = value;
    file.orders.push(order({ workload: 'Job/other' }, 'requests'));
    const other = orderFor(parseOrders(JSON.stringify(file)), { namespace: 'shop', workload: { kind: 'Job', name: 'other' } })!;
    expect(policyFor(other, 'app')).toEqual({ ...DEFAULT_POLICY, mode: 'requests' });
  }), { seed: 1, numRuns: 300 });
});
