import { daily, HOUR, Span, WorldCluster, WorldPod } from './world';

const START = Date.UTC(2026, 2) / 1000;
export const hours = (from: number, to: number): Span => [START + from * HOUR, START + to * HOUR];
export const TWO_DAYS = hours(0, 48);

const web = (hash: string, life: Span, watts: number): WorldPod => ({
  namespace: 'shop', name: `web-${hash}-x2x4z`, owners: [`ReplicaSet/web-${hash}`, 'Deployment/web'], cores: 2, watts: daily(watts), life,
});
const backup = (hour: number): WorldPod => ({
  namespace: 'shop',
  name: `backup-295000${hour}-b2b4c`,
  owners: [`Job/backup-295000${hour}`, 'CronJob/backup'],
  team: 'data',
  cores: 1,
  watts: () => 90,
  life: hours(hour, hour + 0.5),
});
const proxy = (suffix: string): WorldPod =>
  ({ namespace: 'kube-system', name: `proxy-${suffix}`, owners: ['DaemonSet/proxy'], cores: 0.5, watts: () => 2 });
const train = (watts: number): WorldPod =>
  ({ namespace: 'ml', name: 'train-0', owners: ['StatefulSet/train'], cores: 4, watts: daily(watts) });

/** It has rollouts, jobs, a node that comes and goes, an outage, and two Prometheus replicas. */
export const PARIS: WorldCluster = {
  name: 'paris',
  span: TWO_DAYS,
  interval: 30,
  replicas: ['0', '1'],
  outage: hours(10.25, 13.25),
  teams: { shop: 'retail', ml: 'data' },
  price: 0.2,
  currency: 'EUR',
  grams: 50,
  nodes: [
    {
      name: 'a',
      idleWatts: 120,
      metered: true,
      pods: [proxy('bbbbb'), web('5d8f7c9b6d', hours(0, 17.4), 40), web('7c6b5d4f8b', hours(17.3, 48), 70), backup(22), backup(46)],
    },
    { name: 'b', idleWatts: 20, pods: [proxy('ccccc'), train(30)], life: hours(30.5, 41.75) },
  ],
};

/** Its nodes and pods have the names of those in Paris. One node is silent for six hours. */
export const WARSAW: WorldCluster = {
  name: 'warsaw',
  span: TWO_DAYS,
  interval: 60,
  teams: { shop: 'retail', ml: 'research' },
  price: 0.3,
  currency: 'EUR',
  grams: 700,
  nodes: [
    { name: 'a', idleWatts: 30, pods: [proxy('bbbbb'), web('5d8f7c9b6d', TWO_DAYS, 15), { ...train(5), name: 'notebook', owners: [] }] },
    { name: 'b', idleWatts: 50, pods: [proxy('ccccc'), train(80)], silent: hours(20.5, 26.5) },
  ],
};
