import { WINDOW } from './history';
import { Standing } from './present';
import { keyOf, Queries, Sample } from './queries';
import { groupBy } from '../../kube/json';
import { Resource } from '../../rightsizing/model/recommendation';
import { oneOf } from '../prometheus/promql';
import { MINUTE } from '../time';

/** A container as its pod was admitted. */
export interface PodContainer {
  readonly name: string;
  readonly size: Record<Resource, { request?: number; limit?: number }>;
  image?: string;

  /** Whether it ends before the others start, unlike a native sidecar. */
  initOnly: boolean;
}

type Pod = Map<string, PodContainer>;

/** More would make a URL too long for some proxies. */
const PODS_PER_QUERY = 50;

/** Gives the containers of each workload's newest pod, which shows what the workload declares now. */
export async function readContainers(queries: Queries, workloads: readonly Standing[], now: number): Promise<Map<Standing, Pod>> {
  const gone = workloads.filter(({ runningPods }) => runningPods.length === 0);
  const reads = [readPods(queries, workloads.filter(({ runningPods }) => runningPods.length > 0), now, 5 * MINUTE)];
  for (const [seen, group] of groupBy(gone, ({ workload }) => workload.lastPod.seen)) {
    for (let start = 0; start < group.length; start += PODS_PER_QUERY) {
      const some = group.slice(start, start + PODS_PER_QUERY);
      reads.push(readPods(queries.narrowed(oneOf('pod', some.map(newestPodOf))), some, seen, WINDOW));
    }
  }
  return new Map((await Promise.all(reads)).flat());
}

function newestPodOf({ workload, runningPods }: Standing): string {
  return runningPods[0] ?? workload.lastPod.name;
}

async function readPods(queries: Queries, workloads: readonly Standing[], end: number, seconds: number): Promise<Array<[Standing, Pod]>> {
  const pods = new Map(workloads.map(each => [keyOf(each.workload.namespace, newestPodOf(each)), [each, new Map()] as [Standing, Pod]]));
  for (const initOnly of [false, true]) {
    const read = async (metric: string, labels: string, update: (container: PodContainer, sample: Sample) => void): Promise<void> => {
      const query = queries.last(`kube_pod_${initOnly ? 'init_' : ''}container_${metric}`, `pod, container, ${labels}`, seconds);
      for (const sample of await queries.at(end, query)) {
        const { namespace, pod: podName, container: name = '' } = sample.labels;
        const [, pod] = pods.get(keyOf(namespace, podName)) ?? [];
        const container = pod?.get(name) ?? { name, size: { cpu: {}, memory: {} }, initOnly };
        pod?.set(name, container);
        update(container, sample);
      }
    };
    await Promise.all([
      ...(['request', 'limit'] as const).map(side => read(`resource_${side}s`, 'resource', ({ size }, { labels: { resource }, value }) => {
        // To Kubernetes, zero is the same as none.
        if ((resource === 'cpu' || resource === 'memory') && value > 0) size[resource][side] = value;
      })),
      read('info', 'image, image_spec, restart_policy', (container, { labels }) => {
        container.image = labels.image_spec ?? labels.image;
        container.initOnly &&= labels.restart_policy !== 'Always';
      }),
    ]);
  }
  return [...pods.values()];
}
