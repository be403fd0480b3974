import fc from 'fast-check';
import { parseQuantity } from '../../src/kube/quantity';
import { qosClassOf, Size } from '../../src/rightsizing/model/qos';
import { ObservedWorkload, recommend, Usage } from '../../src/rightsizing/model/recommend';
import { ContainerSize, quantityOf } from '../../src/rightsizing/model/recommendation';

const MI = 2 ** 20;
const USAGE: Usage = { used: { cpu: 1, memory: 1000 * MI }, days: 14, oomKilled: false, throttled: 0 };
const WEB = { namespace: 'shop', kind: 'Deployment', name: 'web' } as const;
const WORKLOAD = { workload: WEB, replicas: 1, autoscalers: {}, limitRange: {} };

/** The request and the limit, in millicores or MiB. */
type Pair = [number?, number?];

interface Case extends Partial<ObservedWorkload> {
  cpu?: Pair;
  memory?: Pair;
  usage?: Partial<Usage>;
  image?: string;
  lowerMemoryLimits?: boolean;
}

function sized({ cpu = [4000], memory = [4000], usage, image, lowerMemoryLimits = false, ...more }: Case) {
  const sizeOf = ([request, limit]: Pair, unit: number): Size => ({ request: request && request / unit, limit: limit && limit / unit });
  const container = { name: 'app', image, size: { cpu: sizeOf(cpu, 1000), memory: sizeOf(memory, 1 / MI) }, usage: { ...USAGE, ...usage } };
  const [result] = recommend({ ...WORKLOAD, containers: [container], ...more }, { lowerMemoryLimits });
  const { cpuCores, cpuLimitCores, memoryBytes, memoryLimitBytes } = result.recommended;
  const pairOf = (amounts: Pair, unit: number) => amounts.flatMap(amount => amount === undefined ? [] : Math.round(amount * unit));
  const holds = result.reasons.map(({ code }) => code).filter(code => code !== 'usage');
  return { result, brief: [pairOf([cpuCores, cpuLimitCores], 1000), pairOf([memoryBytes, memoryLimitBytes], 1 / MI), holds] };
}

const GUARANTEED: Case = { cpu: [4000, 4000], memory: [4000, 4000] };

test.each<[string, Case, Pair, Pair, string[]]>([
  ['lowers requests and no limit', { cpu: [4000, 8000], memory: [4000, 4000] }, [1050, 8000], [1182, 4000], []],
  ['raises requests', { cpu: [10], memory: [10] }, [1050], [1182], []],
  ['adds a missing request', { cpu: [] }, [1050], [1182], []],
  ['waits for history, even to raise', { cpu: [10], usage: { days: 2.75 } }, [10], [4000], ['short-history', 'short-history']],
  ['sizes memory without CPU samples', { usage: { used: { memory: 1000 * MI } } }, [4000], [1182], ['short-history']],
  ['stops at a limit that was enough', { memory: [500, 1024] }, [1050], [1024, 1024], ['at-limit']],
  ['raises a limit that use has passed', { memory: [500, 900] }, [1050], [1182, 1182], []],
  ['raises a limit that killed', { memory: [500, 1024], usage: { oomKilled: true } }, [1050], [1182, 1182], ['oom-killed']],
  ['raises a limit that throttled', { cpu: [500, 1000], usage: { throttled: 0.5 } }, [1050, 1050], [1182], ['throttled']],
  ['does not raise under an HPA', { cpu: [10], autoscalers: { cpu: 'web' } }, [10], [1182], ['autoscaled']],
  ['raises a fixed heap\'s request', { memory: [10], image: 'eclipse-temurin:21' }, [1050], [1182], []],
  ['keeps a Guaranteed pod', GUARANTEED, [4000, 4000], [4000, 4000], ['guaranteed', 'guaranteed']],
  ['lowers its memory on request', { ...GUARANTEED, lowerMemoryLimits: true }, [4000, 4000], [1182, 1182], ['guaranteed']],
  [
    'but not after a kill', { ...GUARANTEED, lowerMemoryLimits: true, usage: { oomKilled: true } },
    [4000, 4000], [4000, 4000], ['guaranteed', 'oom-killed'],
  ],
  [
    'keeps the limit of a core that is always busy',
    { cpu: [1000, 1000], memory: [1182, 1182], usage: { used: { cpu: 1.003, memory: 1000 * MI } } },
    [1000, 1000], [1182, 1182], ['at-limit'],
  ],
  [
    'keeps a Guaranteed pod\'s cores whole', { cpu: [1000, 1000], memory: [1182, 1182], usage: { throttled: 0.5 } },
    [2000, 2000], [1182, 1182], ['throttled'],
  ],
  ['keeps a pod Burstable', { cpu: [500, 1000], memory: [1024, 1024] }, [999, 1000], [1024, 1024], ['at-limit', 'at-limit']],
  [
    'meets a LimitRange\'s ratio', { cpu: [4000, 8000], limitRange: { cpu: { maxLimitRequestRatio: 3 } } },
    [2667, 8000], [1182], ['limit-range'],
  ],
  [
    'meets a LimitRange\'s maximum', { memory: [500, 900], limitRange: { memory: { max: 1100 * MI } } },
    [1050], [1100, 1100], ['at-limit'],
  ],
])('%s', (_, given, cpu, memory, holds) => {
  expect(sized(given).brief).toEqual([cpu, memory, holds]);
});

test('a Guaranteed pod is shown what it could free', () => {
  expect(sized(GUARANTEED).result.ifBurstable)
    .toEqual({ cpuCores: 1.05, memoryBytes: 1182 * MI, cpuLimitCores: 4, memoryLimitBytes: 4000 * MI });
});

test('any pod keeps its class, lowers no limit, stays within its limits, and is settled by one change', () => {
  const sizeOf = (unit: number) => fc.tuple(fc.constantFrom(0, 100, 1000, 4000), fc.constantFrom(0, 1, 1, 1, 2))
    .map(([request, times]): Size => ({ request: request / unit || undefined, limit: request * times / unit || undefined }));
  const usage = fc.record({
    used: fc.record({ cpu: fc.nat(5000).map(milli => milli / 1000), memory: fc.nat(5000).map(mebibytes => mebibytes * MI) }),
    days: fc.constantFrom(1, 14, 14, 14),
    oomKilled: fc.boolean(),
    throttled: fc.constantFrom(0, 0.5),
  });
  const container = fc.record({ name: fc.constant('app'), size: fc.record({ cpu: sizeOf(1000), memory: sizeOf(1 / MI) }), usage });
  const nested = (size: ContainerSize) => ({
    cpu: { request: size.cpuCores, limit: size.cpuLimitCores },
    memory: { request: size.memoryBytes, limit: size.memoryLimitBytes },
  });

  fc.assert(fc.property(fc.array(container, { minLength: 1, maxLength: 2 }), containers => {
    const resized = (all: typeof containers) => recommend({ ...WORKLOAD, containers: all }, { lowerMemoryLimits: false })
      .map(({ recommended }, index) => ({ ...all[index], size: nested(recommended) }));
    const once = resized(containers);
    const [before, after] = [containers, once].map(all => all.flatMap(({ size }) => [size.cpu, size.memory]));
    expect(qosClassOf(after)).toBe(qosClassOf(before));
    for (const [index, { request = 0, limit = Infinity }] of after.entries()) {
      expect(request).toBeLessThanOrEqual(limit);
      expect(limit).toBeGreaterThanOrEqual(before[index].limit ?? Infinity);
    }
    expect(resized(once)).toEqual(once);
  }), { seed: 18, numRuns: 1500 });
});

test.each([
  ['cpu', 0.25, '250m'], ['cpu', 2, '2'], ['cpu', 1.001, '1001m'],
  ['memory', 300 * MI, '300Mi'], ['memory', 2048 * MI, '2Gi'], ['memory', 5e8, '500M'], ['memory', 1001, '1001'],
] as const)('%s of %d is written %s', (resource, amount, text) => {
  expect([quantityOf(resource, amount), parseQuantity(text)]).toEqual([text, amount]);
});
