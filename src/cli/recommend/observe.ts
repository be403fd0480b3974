import { PodContainer, readContainers } from './containers';
import { CpuUse, readCpu } from './cpu';
import { History, WorkloadHistory } from './history';
import { readPresent } from './present';
import { Queries } from './queries';
import { OPERATOR_CONTAINER } from '../../kube/otel-operator';
import { ObservedWorkload, Usage } from '../../rightsizing/model/recommend';
import { Workload } from '../../rightsizing/model/recommendation';
import { Progress } from '../output/progress';
import { DAY, Period } from '../time';

export interface Observation {
  readonly workloads: readonly ObservedWorkload[];

  /** How many running pods belong to none of them. */
  readonly otherPods: number;
}

/** Reads one cluster. */
export async function observe(queries: Queries, cluster: string, period: Period, progress: Progress): Promise<Observation> {
  const history = await History.read(queries, period, done => progress(done / 2));
  const present = await readPresent(queries, history, period.to);
  const [pods, cpu] = await Promise.all([
    readContainers(queries, present.workloads, period.to),
    readCpu(queries, present.workloads, period, done => progress((1 + done) / 2)),
  ]);

  const workloads = present.workloads.map((standing): ObservedWorkload => {
    const { workload, runningPods } = standing;
    const { namespace } = workload;
    const admitted = [...pods.get(standing)?.values() ?? []];
    const containers = (admitted.length > 0 ? admitted : withoutSizes(workload)).sort((left, right) => left.name < right.name ? -1 : 1);
    const { kind, name } = collectorOf(workload, containers) ?? workload;
    return {
      workload: { ...cluster ? { cluster } : {}, namespace, kind, name },
      replicas: runningPods.length,
      containers: containers.map(container => ({
        ...container,
        image: container.image ?? workload.containers.get(container.name)?.image,
        usage: container.initOnly ? undefined : usageOf(workload, container.name, cpu, period),
      })),
      autoscalers: { ...present.autoscalersOf(namespace, workload.kind, workload.name), ...present.autoscalersOf(namespace, kind, name) },
      limitRange: present.limitRangeOf(namespace),
      room: present.roomOf(standing),
    };
  });
  return { workloads, otherPods: present.otherPods };
}

/** Without kube_pod_container_info, only the kubelet names the containers of a BestEffort pod. */
function withoutSizes({ containers }: WorkloadHistory): PodContainer[] {
  return [...containers.keys()].map(name => ({ name, size: { cpu: {}, memory: {} }, initOnly: false }));
}

/** No series names the owner of a StatefulSet or DaemonSet, so the operator's work is known by the names that it gives. */
function collectorOf({ kind, name }: Workload, containers: readonly PodContainer[]): Pick<Workload, 'kind' | 'name'> | undefined {
  const [, collector] = /^(.+)-collector$/.exec(name) ?? [];
  const isCollector = collector && kind !== 'CronJob' && containers.some(container => container.name === OPERATOR_CONTAINER);
  return isCollector ? { kind: 'OpenTelemetryCollector', name: collector } : undefined;
}

function usageOf(workload: WorkloadHistory, name: string, cpu: CpuUse, period: Period): Usage {
  const history = workload.containers.get(name);
  if (!history) return { used: {}, days: 0, oomKilled: false, throttled: 0 };
  const { windows, memoryPeak, oomKilled, periods, throttledPeriods } = history;
  const seen = workload.kind === 'CronJob'
    ? { days: (period.to - Math.min(...Array.from(windows, ([end, length]) => end - length))) / DAY, runs: history.firstRuns.size }
    : { days: [...windows.values()].reduce((sum, length) => sum + length, 0) / DAY };
  return { used: { cpu: cpu(workload, name), memory: memoryPeak }, ...seen, oomKilled, throttled: periods && throttledPeriods / periods };
}
