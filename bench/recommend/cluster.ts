import { PastSeries, sampled } from '../../test/support/backfill';

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const ROLLOUT = 5 * DAY;

export const DEPLOYMENTS = 1000;
export const CONTAINERS = { app: 0.2, proxy: 0.02 };

/**
 * 14 days of Deployments in 50 namespaces, each of one pod that rolls out every five days.
 *
 * Samples every 30 seconds would take hours to backfill. What a query holds at once depends on its steps and not on the samples in them,
 * so each series is only as dense as its query needs.
 */
export function* fortnightOfSeries(end: number): Generator<PastSeries> {
  const start = end - 14 * DAY;
  for (let app = 0; app < DEPLOYMENTS; app++) {
    const namespace = `team-${app % 50}`;
    for (let rollout = start - app * HOUR % ROLLOUT; rollout < end; rollout += ROLLOUT) {
      const [from, to] = [Math.max(rollout, start), rollout + ROLLOUT < end ? rollout + ROLLOUT : end + 1];
      const replicaset = `app-${app}-${rollout.toString(16)}`;
      const pod = `${replicaset}-x7k2p`;
      const series = (name: string, labels: Record<string, string>, every: number, valueAt: (seconds: number) => number): PastSeries =>
        ({ name, labels: { namespace, ...labels }, points: sampled(from, to, every, valueAt) });

      yield series('kube_replicaset_owner', { replicaset, owner_kind: 'Deployment', owner_name: `app-${app}` }, HOUR, () => 1);
      yield series('kube_pod_owner', { pod, owner_kind: 'ReplicaSet', owner_name: replicaset }, 15 * MINUTE, () => 1);
      for (const [container, cores] of Object.entries(CONTAINERS)) {
        yield series('container_cpu_usage_seconds_total', { pod, container }, 5 * MINUTE, seconds => Math.round((seconds - from) * cores));
        yield series('container_memory_working_set_bytes', { pod, container }, HOUR, () => 2 ** 28);
        for (const [resource, amount] of Object.entries({ cpu: 1, memory: 2 ** 30 })) {
          yield series('kube_pod_container_resource_requests', { pod, container, resource }, to > end ? HOUR : DAY, () => amount);
        }
      }
    }
  }
}
