import { afterWrite, decide, NEW_POD, Sample, Sizes } from '../../agents/rightsize/control';
import { NO_HISTORY, withUse } from '../../agents/rightsize/control/history';
import { recommendedSizes } from '../../agents/rightsize/control/requests';
import { Field } from '../../src/kube/field';
import { MIB } from '../../src/kube/quantity';
import { readPolicyOrFault } from '../../src/rightsizing/model/orders';
import { ContainerPolicy } from '../../src/rightsizing/model/policy';

/** Five minutes of a trace: the mean in cores, and bytes. */
export interface Row {
  readonly seconds: number;
  readonly cpu: number;
  readonly memory: number;
}

export interface Requests {
  readonly cpuCores: number;
  readonly memoryBytes: number;
}

export const ROW_SECONDS = 300;

/** The agent samples every second, but use is constant within a row, so the longest step that it takes for no gap will do. */
const STEP_SECONDS = 60;

/** The defaults, but for the maximum, since VPA has none. */
const ORDERED = { mode: 'requests', memory: { max: '1Ti' }, cpu: { max: '1000' } };
const POLICY = readPolicyOrFault(Field.of(ORDERED)).value?.shared as ContainerPolicy;

/** The agent's decisions for one Burstable container, whose node applies every resize at once. */
export class Replay {
  /** When each resize was written. */
  public readonly writes: number[] = [];

  private readonly declared: Sizes;
  private spec: Sizes;
  private state = NEW_POD;
  private history = NO_HISTORY;
  private cpuMicros = 0;

  /** It is declared at twice the peak of these rows, without limits. */
  public constructor(rows: readonly Row[]) {
    const peak = (key: 'cpu' | 'memory'): number => Math.max(...rows.map(row => row[key]));
    const memory = { request: Math.ceil(2 * peak('memory') / MIB) * MIB };
    this.spec = this.declared = { memory, cpu: { request: Math.ceil(2000 * peak('cpu')) } };
  }

  /** Some traces have only five days to learn from, so this does not wait for the sixth. */
  public get recommended(): Requests {
    const policy = { ...POLICY, minHistorySeconds: { resizing: 0, recommending: 0 } };
    return requestsOf(recommendedSizes(this.history, policy, this.declared) ?? this.declared);
  }

  /** Returns the requests that are in force when the row ends. */
  public play({ seconds, cpu, memory }: Row): Requests {
    for (let now = seconds + STEP_SECONDS; now <= seconds + ROW_SECONDS; now += STEP_SECONDS) {
      this.cpuMicros += cpu * STEP_SECONDS * 1e6;
      const unhindered = { activeFileBytes: 0, inactiveFileBytes: 0, periods: 0, throttledPeriods: 0, cpuStallMicros: 0 };
      this.step({ currentBytes: memory, cpuMicros: this.cpuMicros, ...unhindered }, now);
    }
    return requestsOf(this.spec);
  }

  private step(sample: Sample, now: number): void {
    const { spec, declared, history } = this;
    const container = { name: 'app', policy: POLICY, spec, applied: spec, declared, history, startedAt: 0, restartCount: 0, sample };
    const pod = { qos: 'Burstable', containers: [container], sample, canLowerMemoryLimit: true } as const;
    const { state, resize, uses } = decide(this.state, pod, now);
    for (const use of uses.values()) this.history = withUse(history, use, now);
    this.state = resize ? afterWrite(state, resize, 'accepted', now) : state;
    if (!resize) return;
    this.spec = resize.containers[0].sizes;
    this.writes.push(now);
  }
}

function requestsOf({ cpu, memory }: Sizes): Requests {
  return { cpuCores: (cpu.request ?? 0) / 1000, memoryBytes: memory.request ?? 0 };
}
