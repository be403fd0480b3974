import { PastSeries, sampled } from '../../test/support/backfill';

const HOUR = 3600;
const WEEK = 7 * 24 * HOUR;
const [NODES, PODS, REPLICAS] = [200, 5000, 5];
const [IDLE_WATTS, POD_WATTS] = [50, 4];

const [START, END] = [Date.UTC(2026, 2) / 1000, Date.UTC(2026, 3) / 1000];

/** The last slice that `report` asks for. */
const DENSE = END - 12 * HOUR;

export const MONTH = '2026-03';
export const TRUE_KWH = (NODES * IDLE_WATTS + PODS * POD_WATTS) * (END - START) / HOUR / 1000;

/**
 * A month of a cluster whose every Deployment rolls out once a week.
 *
 * A month of 30-second samples would take hours to backfill. The size of an answer depends on the hours and not on the samples in them,
 * so only the watts of the last slice, which show the load on the server, are that dense. The rest is hourly.
 */
export function* monthOfSeries(): Generator<PastSeries> {
  const hourly = (name: string, labels: Record<string, string>, value: number, from = START, to = END): PastSeries =>
    ({ name, labels, points: sampled(from, to, HOUR, () => value) });
  const watts = (name: string, labels: Record<string, string>, value: number, from = START, to = END): PastSeries => ({
    name,
    labels,
    points: [...sampled(from, Math.min(to, DENSE), HOUR, () => value), ...sampled(Math.max(from, DENSE), to, 30, () => value)],
  });

  for (let index = 0; index < NODES; index++) {
    const labels = { node: `node-${index}` };
    yield watts('node:efficiency_watts:rate5m', labels, IDLE_WATTS + POD_WATTS * PODS / NODES);
    yield hourly('node:efficiency_estimated:bool', labels, 1);
  }
  for (let app = 0; app < PODS / REPLICAS; app++) {
    const namespace = `team-${app % 50}`;
    for (let rollout = START - app * HOUR % WEEK; rollout < END; rollout += WEEK) {
      const life = [Math.max(rollout, START), Math.min(rollout + WEEK, END)];
      const replicaset = `app-${app}-${rollout}`;
      yield hourly('kube_replicaset_owner', { namespace, replicaset, owner_kind: 'Deployment', owner_name: `app-${app}` }, 1, ...life);
      for (let replica = 0; replica < REPLICAS; replica++) {
        const pod = { namespace, pod: `${replicaset}-${replica}` };
        const node = `node-${(app * REPLICAS + replica) % NODES}`;
        yield watts('pod:efficiency_watts:rate5m', { ...pod, node }, POD_WATTS, ...life);
        yield hourly('pod:efficiency_requests:sum', { ...pod, node, resource: 'cpu' }, 0.5, ...life);
        yield hourly('kube_pod_owner', { ...pod, owner_kind: 'ReplicaSet', owner_name: replicaset }, 1, ...life);
      }
    }
  }
}
