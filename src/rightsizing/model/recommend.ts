import { fixedHeapOf } from './fixed-heap';
import { QosClass, qosClassOf, Size } from './qos';
import { ContainerSize, Hold, quantityOf, Reason, Recommendation, Resource, Workload } from './recommendation';
import { Field } from '../../kube/field';
import { MIB } from '../../kube/quantity';

/** What a container's history shows, over all pods of its workload. */
export interface Usage {
  /** For CPU, that percentile of the busiest pod's five-minute means. For memory, the peak working set. */
  readonly used: Partial<Record<Resource, number>>;

  /** How long it was seen for. A CronJob counts from its first run. */
  readonly days: number;
  readonly runs?: number;
  readonly oomKilled: boolean;

  /** The share of its CFS periods in which it was throttled. */
  readonly throttled: number;
}

export interface ObservedContainer {
  readonly name: string;
  readonly image?: string;
  readonly size: Record<Resource, Size>;

  /** An init container has none, and counts only towards the QoS class. */
  readonly usage?: Usage;
}

/** What a namespace's LimitRanges demand of a container. */
export interface LimitRange {
  readonly min?: number;
  readonly max?: number;
  readonly maxLimitRequestRatio?: number;
}

export interface ObservedWorkload {
  readonly workload: Workload;
  readonly replicas: number;
  readonly containers: readonly ObservedContainer[];

  /** The name of the HPA that scales on each resource's utilization. */
  readonly autoscalers: Partial<Record<Resource, string>>;
  readonly limitRange: Partial<Record<Resource, LimitRange>>;

  /** What its nodes have for one pod beside their DaemonSets, where that is known. */
  readonly room?: Partial<Record<Resource, number>>;
}

export interface RecommendOptions {
  readonly lowerMemoryLimits: boolean;
}

export const CPU_PERCENTILE = 0.95;
const FEWEST_DAYS = 3;
export const FEWEST_RUNS = 3;

/** Below the share that the percentile leaves out, throttling cannot hide much of it. */
const MOST_THROTTLED = 1 - CPU_PERCENTILE;

/** A request is use × factor + margin, in whole steps. The margins protect small containers, whose use varies most, at little cost. */
const RULE = {
  cpu: { factor: 1.025, margin: 0.025, stepsPerUnit: 1000, measure: '95th percentile' },
  memory: { factor: 1.15, margin: 32 * MIB, stepsPerUnit: 1 / MIB, measure: 'peak' },
};

const RESOURCES = ['cpu', 'memory'] as const;

/** One resource of one container. */
interface Subject extends ObservedWorkload, RecommendOptions {
  readonly container: ObservedContainer;
  readonly usage: Usage;
  readonly resource: Resource;
  readonly qos: QosClass;

  /** Whether the pod's raises would leave it without a node. */
  readonly outgrowsNodes: boolean;
}

type Why = readonly [code: Reason['code'], message: string];

interface Decision extends Size {
  readonly why: readonly Why[];
}

/** The size of each of a workload's containers. Together they leave its pods in their QoS class. */
export function recommend(observed: ObservedWorkload, options: RecommendOptions): Recommendation[] {
  const qos = qosClassOf(observed.containers.flatMap(({ size }) => [size.cpu, size.memory]));
  const asBurstable = decidePod(observed, options, 'Burstable');
  const decided = qos === 'Burstable' ? keptBurstable(observed, asBurstable) : decidePod(observed, options, qos);

  return observed.containers.flatMap((container, index) => {
    if (!container.usage) return [];
    const reasons = RESOURCES.flatMap(resource => decided[index][resource].why.map(([code, message]) => ({ resource, code, message })));
    return {
      ...observed.workload,
      container: container.name,
      replicas: observed.replicas,
      current: flat(container.size),
      recommended: flat(decided[index]),
      heldBack: reasons.some(({ code }) => code !== 'usage'),
      reasons,
      ...reasons.some(({ code }) => code === 'guaranteed' || code === 'best-effort') ? { ifBurstable: flat(asBurstable[index]) } : {},
    };
  });
}

function decidePod(observed: ObservedWorkload, options: RecommendOptions, qos: QosClass): Array<Record<Resource, Decision>> {
  const [cpu, memory] = RESOURCES.map(resource => {
    const decideAll = (outgrowsNodes: boolean): Decision[] => observed.containers.map(container => container.usage
      ? decide({ ...observed, ...options, container, usage: container.usage, resource, qos, outgrowsNodes })
      : { ...container.size[resource], why: [] });
    const wanted = decideAll(false);
    return fitsNodes(observed, resource, wanted) ? wanted : decideAll(true);
  });
  return cpu.map((_, index) => ({ cpu: cpu[index], memory: memory[index] }));
}

function fitsNodes({ workload, containers, room }: ObservedWorkload, resource: Resource, wanted: readonly Size[]): boolean {
  const sum = (sizes: readonly Size[]): number =>
    sizes.reduce((total, { request = 0 }, at) => total + (containers[at].usage ? request : 0), 0);
  // The room is already net of a DaemonSet's own requests.
  const own = workload.kind === 'DaemonSet' ? sum(containers.map(({ size }) => size[resource])) : 0;
  return sum(wanted) - own <= (room?.[resource] ?? Infinity);
}

function decide(subject: Subject): Decision {
  const { resource, usage, container, qos } = subject;
  const current = container.size[resource];
  const used = usage.used[resource];
  const lacking = lackOfHistory(usage);
  if (lacking || used === undefined) return { ...current, why: [['short-history', lacking ?? 'no use was recorded']] };

  const { factor, margin, measure } = RULE[resource];
  const why: Why[] = [['usage', `${measure} ${quantityOf(resource, roundedUp(resource, used))}`]];
  const hold = (code: Hold, message: string): number => why.push([code, message]);
  const shortage = shortageOf(subject);
  if (shortage) hold(...shortage);

  const autoscaler = subject.autoscalers[resource];
  if (autoscaler !== undefined) hold('autoscaled', `the HPA ${autoscaler} scales on the use of this request`);
  else if (qos === 'BestEffort') hold('best-effort', 'a request would end the BestEffort class');
  if (autoscaler !== undefined || qos === 'BestEffort') return { ...current, why };

  let request = roundedUp(resource, used * factor + margin);
  if (request < (current.request ?? 0)) {
    const objection = shortage ?? objectionToLess(subject);
    if (objection && !shortage) hold(...objection);
    if (objection) return { ...current, why };
  } else if (subject.outgrowsNodes && request > (current.request ?? 0)) {
    hold('node-size', `with ${quantityOf(resource, request)} its pods would not fit their nodes`);
    return { ...current, why };
  }

  // Page cache fills any limit, so use near one is no reason to raise it.
  const { min = 0, max = Infinity, maxLimitRequestRatio = Infinity } = subject.limitRange[resource] ?? {};
  let limit = current.limit;
  if (limit !== undefined && request > limit) {
    // A core that is always busy measures a little over one.
    if (shortage || used > limit * (resource === 'cpu' ? factor : 1)) {
      // The kubelet's static CPU policy pins only whole cores.
      if (resource === 'cpu' && qos === 'Guaranteed' && Number.isInteger(limit)) request = Math.ceil(request);
      limit = Math.max(limit, Math.min(request, max));
    }
    if (request > limit) hold('at-limit', `its use calls for ${quantityOf(resource, request)}, which is above its limit`);
  }
  const least = Math.max(min, qos === 'Guaranteed' ? 0 : (limit ?? 0) / maxLimitRequestRatio);
  if (request < least) hold('limit-range', 'the namespace\'s LimitRange allows no less');
  request = Math.min(Math.max(request, roundedUp(resource, least)), limit ?? Infinity);
  return { request, limit: qos === 'Guaranteed' ? request : limit, why };
}

function lackOfHistory({ days, runs, used }: Usage): string | undefined {
  if (days < FEWEST_DAYS) return `seen for less than ${FEWEST_DAYS} days`;
  if (runs === undefined) return undefined;
  if (runs < FEWEST_RUNS) return `fewer than ${FEWEST_RUNS} runs were seen`;
  // CPU takes two samples. A lone sample of memory is as likely from before the work began.
  return used.cpu === undefined ? 'its runs are too short to be measured' : undefined;
}

/** The sign that a container wanted more than it got. */
function shortageOf({ resource, usage: { oomKilled, throttled } }: Subject): [Hold, string] | undefined {
  if (resource === 'memory') return oomKilled ? ['oom-killed', 'an OOM kill hides its need, so check the limit'] : undefined;
  if (throttled < MOST_THROTTLED) return undefined;
  return ['throttled', `throttling in ${Math.round(throttled * 100)}% of its periods hides its need, so check the limit`];
}

function objectionToLess({ resource, container: { image }, qos, lowerMemoryLimits }: Subject): [Hold, string] | undefined {
  const heap = resource === 'memory' && fixedHeapOf(Field.of({ image }));
  if (heap) return ['fixed-heap', `its image ${heap.says}, whose heap can still grow`];
  if (qos !== 'Guaranteed' || (resource === 'memory' && lowerMemoryLimits)) return undefined;
  return ['guaranteed', 'the limit of a Guaranteed pod would fall too'];
}

/** Requests that all rose to their limits would make the pod Guaranteed, so one of them stays a step below. */
function keptBurstable({ containers }: ObservedWorkload, decided: Array<Record<Resource, Decision>>): Array<Record<Resource, Decision>> {
  if (qosClassOf(decided.flatMap(({ cpu, memory }) => [cpu, memory])) === 'Burstable') return decided;
  for (const resource of RESOURCES) {
    const index = containers.findIndex(({ size }) => size[resource].request !== size[resource].limit);
    if (index < 0) continue;
    const { limit = 0, why } = decided[index][resource];
    const below = roundedUp(resource, limit - 1 / RULE[resource].stepsPerUnit);
    const request = Math.max(below, containers[index].size[resource].request ?? 0);
    return decided.map((each, at) => at === index ? { ...each, [resource]: { request, limit, why } } : each);
  }
  return decided;
}

/** Floating-point dust adds no step. */
function roundedUp(resource: Resource, amount: number): number {
  const { stepsPerUnit } = RULE[resource];
  return Math.max(Math.ceil(amount * stepsPerUnit - 1e-6), 0) / stepsPerUnit;
}

function flat({ cpu, memory }: Record<Resource, Size>): ContainerSize {
  return { cpuCores: cpu.request, memoryBytes: memory.request, cpuLimitCores: cpu.limit, memoryLimitBytes: memory.limit };
}
