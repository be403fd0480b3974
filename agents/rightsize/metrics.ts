import { Counter, Gauge, Registry } from 'prom-client';
import { Container } from './cluster/pod';
import { Outcome, Sizes } from './control';
import { Sized } from './eligibility';
import { TrackedPod } from './tracked-pod';
import { RESOURCES, SETTINGS } from '../../src/rightsizing/model/policy';
import { scrapedGauge } from '../runtime/scraped-gauge';

const OUTCOMES: readonly Outcome[] = ['accepted', 'refused', 'conflict', 'failed'];
const POD_LABELS = ['namespace', 'workload_kind', 'workload', 'pod'];
const SIZE_LABELS = [...POD_LABELS, 'container', 'mode', 'setting', 'resource', 'unit'];
const UNITS = { memory: { unit: 'bytes', divisor: 1 }, cpu: { unit: 'cores', divisor: 1000 } };

/** The namespaces that have a problem, by its reason. */
export type Problems = Readonly<Record<string, readonly string[]>>;

/** The gauges are made from the pods at each scrape, so none outlives its pod. */
export class Metrics {
  private readonly resizes: Counter;

  public constructor(private readonly registry: Registry, private readonly pods: () => readonly TrackedPod[], problems: () => Problems) {
    this.resizes = new Counter({
      name: 'efficiency_rightsize_resizes_total',
      help: 'Writes to pods/resize, by what the API server made of them.',
      labelNames: ['namespace', 'outcome'],
      registers: [registry],
    });
    const help = 'Set for a namespace whose pods or history the agent cannot reach.';
    scrapedGauge(registry, { name: 'efficiency_rightsize_namespace_problem', help, labelNames: ['namespace', 'reason'] }, gauge => {
      for (const [reason, namespaces] of Object.entries(problems())) {
        for (const namespace of namespaces) gauge.set({ namespace, reason }, 1);
      }
    });
    this.defineSizes('recommended', 'A size to declare, from the last week. Absent while there is too little history.',
      ({ name }, tracked, sized) => tracked.recommendation(sized, name));
    this.defineSizes('current', 'The size that the kubelet has applied.', ({ applied, spec }) => applied ?? spec);
    this.defineSizes('declared', 'The size in the owner\'s template.', ({ name }, _, { terms }) => terms.get(name)?.declared);

    this.define('pending_seconds', 'The age of a resize that has not been applied.', [...POD_LABELS, 'reason'], (gauge, tracked) => {
      const { eligibility, wait } = tracked;
      if (eligibility.kind !== 'sized' || !wait) return;
      gauge.set({ ...podLabels(tracked, eligibility), reason: wait.reason }, wait.seconds);
    });
    this.define('skipped_pods', 'Enrolled pods that are not sized.', ['namespace', 'reason'], (gauge, { pod, eligibility }) => {
      if (eligibility.kind === 'skipped') gauge.inc({ namespace: pod.namespace, reason: eligibility.obstacle.reason });
    });
  }

  /** `increase()` misses the first count of a series that did not start at zero. */
  public expect(namespaces: readonly string[]): void {
    for (const namespace of namespaces) {
      for (const outcome of OUTCOMES) this.resizes.inc({ namespace, outcome }, 0);
    }
  }

  public count(namespace: string, outcome: Outcome): void {
    this.resizes.inc({ namespace, outcome });
  }

  private defineSizes(name: string, help: string, sizesOf: (container: Container, of: TrackedPod, as: Sized) => Sizes | undefined): void {
    this.define(name, help, SIZE_LABELS, (gauge, tracked) => {
      const { pod, eligibility } = tracked;
      if (eligibility.kind !== 'sized') return;
      for (const container of pod.containers.filter(each => eligibility.terms.has(each.name))) {
        const labels = { ...podLabels(tracked, eligibility), container: container.name, mode: eligibility.mode };
        setSizes(gauge, labels, sizesOf(container, tracked, eligibility));
      }
    });
  }

  private define(name: string, help: string, labelNames: string[], fill: (gauge: Gauge, tracked: TrackedPod) => void): void {
    scrapedGauge(this.registry, { name: `efficiency_rightsize_${name}`, help, labelNames }, gauge => {
      for (const tracked of this.pods()) fill(gauge, tracked);
    });
  }
}

function podLabels({ pod }: TrackedPod, { workload }: Sized): Record<string, string> {
  return { namespace: pod.namespace, workload_kind: workload.kind, workload: workload.name, pod: pod.name };
}

function setSizes(gauge: Gauge, labels: Record<string, string>, sizes: Sizes | undefined): void {
  for (const resource of RESOURCES) {
    const { unit, divisor } = UNITS[resource];
    for (const setting of SETTINGS) {
      const amount = sizes?.[resource][setting];
      if (amount !== undefined) gauge.set({ ...labels, setting, resource, unit }, amount / divisor);
    }
  }
}
