import { chosenModel, Labels, legacyKepler, NodeName, rewriteKepler, Sample, scaled } from './kepler-samples';
import { Scenario, Scrape, scraped } from './promtool';

export const FACTORS = { pricePerKwh: 0.25, currency: 'EUR', gramsCo2ePerKwh: 400 };

const NODES: NodeName[] = ['a', 'b'];

export const gauge = (name: string, labels: Labels, value: number): Sample => ({ name, labels, value });

export const targetOn = (node: string, job: string): Labels =>
  ({ job, node, instance: `${job}.${node}:80`, namespace: 'efficiency', pod: `${job}-${node}`, container: 'main' });

const cores = (name: string, labels: Labels, value: number) =>
  gauge(`efficiency_${name}`, { ...labels, resource: 'cpu', unit: 'cores' }, value);
const onNode = (node: string, daemonset: boolean, value: number) => cores('node_requests', { node, daemonset: `${daemonset}` }, value);
const owned = (namespace: string, owner_kind: string, bound: boolean, value: number) =>
  cores('pod_requests', { namespace, owner_kind, bound: `${bound}` }, value);

/** Node c has no Kepler, node d no pods, and one pod has outlived its node. */
const REQUESTS = [
  ...Object.entries({ a: 8, b: 4, c: 4, d: 4 }).map(([node, value]) => cores('node_allocatable', { node }, value)),
  gauge('efficiency_node_allocatable', { node: 'a', resource: 'memory', unit: 'bytes' }, 32e9),
  gauge('efficiency_node_allocatable', { node: 'a', resource: 'pods' }, 110),
  gauge('efficiency_node_requests', { node: 'a', daemonset: 'false', resource: 'memory', unit: 'bytes' }, 8e9),
  onNode('a', false, 3.5), onNode('a', true, 0.5), onNode('b', false, 1.5), onNode('b', true, 0.5),
  onNode('c', false, 1), onNode('c', true, 1), onNode('gone', true, 2),
  owned('shop', 'ReplicaSet', true, 1.5), owned('shop', 'StatefulSet', true, 1.5), owned('ml', 'Job', true, 2),
  owned('batch', 'Job', true, 1), owned('kube-system', 'DaemonSet', true, 4), owned('ml', 'Job', false, 5),
];

const sized = (pod: string, container: string, resource: string, amounts: Record<string, number>, setting = 'request') =>
  Object.entries(amounts).map(([name, value]) => gauge(`efficiency_rightsize_${name}`, {
    namespace: 'shop', workload_kind: 'Deployment', workload: pod.split('-')[0], pod, container, mode: 'requests', setting, resource,
  }, value));

const SIZES = [
  ...sized('web-1', 'app', 'cpu', { declared: 2, current: 0.5, recommended: 0.25 }),
  ...sized('web-1', 'app', 'cpu', { declared: 9, current: 4, recommended: 1 }, 'limit'),
  ...sized('web-1', 'app', 'memory', { declared: 900e6, current: 500e6, recommended: 400e6 }),
  ...sized('web-1', 'proxy', 'cpu', { declared: 0.5, current: 0.25 }),
  ...sized('web-2', 'app', 'cpu', { declared: 2, current: 1, recommended: 1.5 }),
  ...sized('api-1', 'app', 'cpu', { declared: 1, current: 1.5, recommended: 1.5 }),
];

const WEB = 'namespace=shop,workload_kind=Deployment,workload=web';
const API = 'namespace=shop,workload_kind=Deployment,workload=api';

const WATTS = {
  'node:efficiency_watts:rate5m': { 'node=a': 200, 'node=b': 60 },
  'pod:efficiency_watts:rate5m': {
    'node=a,namespace=shop,pod=web': 36, 'node=a,namespace=ml,pod=train': 90, 'node=b,namespace=shop,pod=db': 24,
  },
  'namespace:efficiency_watts:rate5m': { 'namespace=shop': 60, 'namespace=ml': 90 },
  'node:efficiency_unattributed_watts:rate5m': { 'node=a': 74, 'node=b': 36 },
  'node:efficiency_platform_watts:rate5m': { 'node=a': 300 },
  'node:efficiency_estimated:bool': { 'node=a': 0, 'node=b': 0 },
};

const LAST_HOUR = {
  'node:efficiency_kwh:increase1h': { 'node=a': 0.2, 'node=b': 0.06 },
  'namespace:efficiency_kwh:increase1h': { 'namespace=shop': 0.06, 'namespace=ml': 0.09 },
  'pod:efficiency_kwh:increase1h': {
    'node=a,namespace=shop,pod=web': 0.036, 'node=a,namespace=ml,pod=train': 0.09, 'node=b,namespace=shop,pod=db': 0.024,
  },
  'node:efficiency_cost:increase1h': { 'node=a,currency=EUR': 0.05, 'node=b,currency=EUR': 0.015 },
  'namespace:efficiency_cost:increase1h': { 'namespace=shop,currency=EUR': 0.015, 'namespace=ml,currency=EUR': 0.0225 },
  'node:efficiency_co2e_grams:increase1h': { 'node=a': 80, 'node=b': 24 },
  'namespace:efficiency_co2e_grams:increase1h': { 'namespace=shop': 24, 'namespace=ml': 36 },
};

const RESERVATIONS = {
  'node:efficiency_allocatable:max': {
    'node=a,resource=cpu': 8, 'node=b,resource=cpu': 4, 'node=c,resource=cpu': 4, 'node=d,resource=cpu': 4, 'node=a,resource=memory': 32e9,
  },
  'node:efficiency_requests:sum': {
    'node=a,resource=cpu': 4, 'node=b,resource=cpu': 2, 'node=c,resource=cpu': 2, 'node=gone,resource=cpu': 2,
    'node=a,resource=memory': 8e9,
  },
  'node:efficiency_daemonset_requests:sum': {
    'node=a,resource=cpu': 0.5, 'node=b,resource=cpu': 0.5, 'node=c,resource=cpu': 1, 'node=gone,resource=cpu': 2,
  },
  'namespace:efficiency_requests:sum': {
    'namespace=shop,resource=cpu': 3, 'namespace=ml,resource=cpu': 2, 'namespace=batch,resource=cpu': 1,
    'namespace=kube-system,resource=cpu': 4,
  },
  'namespace:efficiency_unscheduled_requests:sum': { 'namespace=ml,resource=cpu': 5 },
  'node:efficiency_requests_per_allocatable:ratio': {
    'node=a,resource=cpu': 0.5, 'node=b,resource=cpu': 0.5, 'node=c,resource=cpu': 0.5, 'node=d,resource=cpu': 0,
    'node=a,resource=memory': 0.25,
  },
  // Of 20 cores, 8 are requested, 2 of them by DaemonSets, and 5 more are wanted.
  'cluster:efficiency_requests_per_allocatable:ratio': { 'resource=cpu': 0.4, 'resource=memory': 0.25 },
  'cluster:efficiency_daemonset_requests_per_allocatable:ratio': { 'resource=cpu': 0.1, 'resource=memory': 0 },
  'cluster:efficiency_unscheduled_requests_per_allocatable:ratio': { 'resource=cpu': 0.25, 'resource=memory': 0 },
  'node:efficiency_watts_per_requested_core:ratio': { 'node=a': 50, 'node=b': 30 },
  'namespace:efficiency_watts_per_requested_core:ratio': { 'namespace=shop': 20, 'namespace=ml': 45 },
  // 260 W for the 6 cores of the nodes that report.
  'cluster:efficiency_watts_per_requested_core:ratio': { '': 43.3333 },

  // 1.5 + 0.25 + 1 cores, while the other workload has grown.
  'workload:efficiency_freed_requests:sum': {
    [`${WEB},resource=cpu`]: 2.75, [`${WEB},resource=memory`]: 400e6, [`${API},resource=cpu`]: -0.5,
  },
  // A container that needs more does not cancel one that needs less.
  'workload:efficiency_idle_requests:sum': { [`${WEB},resource=cpu`]: 0.25, [`${WEB},resource=memory`]: 100e6, [`${API},resource=cpu`]: 0 },
};

type Kepler = (node: NodeName) => Sample[];

const keplers = (kepler: Kepler, job = 'kepler', scrape: Partial<Scrape> = {}) =>
  NODES.flatMap(node => scraped(kepler(node), { ...scrape, target: { ...targetOn(node, job), ...scrape.target } }));
const agents = (job = 'agent', honorLabels = true) => scraped([...REQUESTS, ...SIZES], { target: targetOn('c', job), honorLabels });
const soon = (inputs: Scenario['inputs'], figures: Record<string, Record<string, number>>): Scenario =>
  ({ inputs, figures: { 6: figures } });

function scenariosOf(generation: string, kepler: Kepler, source: string): Record<string, Scenario> {
  const parts = {
    'node_part:efficiency_kepler_watts:rate5m{node="b"}': {
      [`node=b,part=cpu,generation=${generation}${source}`]: 50, [`node=b,part=dram,generation=${generation}${source}`]: 10,
    },
    'pod_part:efficiency_kepler_watts:rate5m{node="b"}': {
      [`node=b,pod_namespace=shop,pod_name=db,part=cpu,generation=${generation}${source}`]: 20,
      [`node=b,pod_namespace=shop,pod_name=db,part=dram,generation=${generation}${source}`]: 4,
    },
  };
  const withoutNode = { target: { node: '' }, honorLabels: false };
  const { 'node:efficiency_watts:rate5m': nodeWatts, 'namespace:efficiency_watts:rate5m': namespaceWatts } = WATTS;
  const scenarios: Record<string, Scenario> = {
    'every figure': { inputs: [...keplers(kepler), ...agents()], figures: { 70: { ...WATTS, ...LAST_HOUR, ...RESERVATIONS, ...parts } } },
    'the same when each target is also scraped without honor_labels': {
      inputs: [...keplers(kepler), ...keplers(kepler, 'pods', { honorLabels: false }), ...agents(), ...agents('pods', false)],
      figures: { 6: { ...WATTS, ...RESERVATIONS } },
    },
    'a job that attaches no node': soon(keplers(kepler, 'pods', withoutNode), {
      'node:efficiency_watts:rate5m': nodeWatts, 'namespace:efficiency_watts:rate5m': namespaceWatts,
    }),
    'a collector in between, scraped without honor_labels': soon(
      NODES.flatMap(node => scraped(kepler(node).map(sample => ({ ...sample, labels: { ...targetOn(node, 'kepler'), ...sample.labels } })),
        { target: targetOn('c', 'collector'), honorLabels: false })),
      WATTS),
    'two clusters with the same names': soon(['east', 'west'].flatMap(cluster => keplers(kepler, 'kepler', { target: { cluster } })), {
      'node:efficiency_watts:rate5m{node="a"}': { 'cluster=east,node=a': 200, 'cluster=west,node=a': 200 },
      'namespace:efficiency_watts:rate5m{namespace="ml"}': { 'cluster=east,namespace=ml': 90, 'cluster=west,namespace=ml': 90 },
    }),
  };
  return Object.fromEntries(Object.entries(scenarios).map(([name, scenario]) => [`${generation} Kepler: ${name}`, scenario]));
}

const doubled = (kepler: Kepler): Kepler => node => scaled(kepler(node), 2);
const withoutGpus = (kepler: Kepler): Kepler => node => kepler(node).filter(({ name }) => !/gpu|platform/.test(name));
const ofNodesOnly: Kepler = node => rewriteKepler(node).filter(({ name }) => !name.startsWith('kepler_pod'));

/** The rewrite's series, with other values for one family. */
const rewriteWith = (families: Record<string, string>) => keplers(rewriteKepler)
  .map(input => ({ ...input, values: families[input.series.split('{')[0]] ?? input.values }));

export const POWER_SCENARIOS: Record<string, Scenario> = {
  ...scenariosOf('legacy', legacyKepler, ',source=rapl-sysfs'),
  ...scenariosOf('rewrite', rewriteKepler, ''),
  'the rewrite wins over a legacy Kepler beside it': soon([...keplers(rewriteKepler), ...keplers(doubled(legacyKepler), 'old')], WATTS),
  'a meter wins over a model': soon([...keplers(legacyKepler), ...keplers(withoutGpus(doubled(chosenModel)), 'model')], WATTS),
  'pods come from the legacy Kepler where the rewrite names none': soon([...keplers(ofNodesOnly), ...keplers(legacyKepler, 'old')], WATTS),
  'a meter with other names for its zones': soon(keplers(node => rewriteKepler(node, 'socket')), WATTS),
  'a node with a model beside one with a meter': soon(keplers(node => node === 'a' ? rewriteKepler(node) : chosenModel(node)), {
    ...WATTS, 'node:efficiency_estimated:bool': { 'node=a': 0, 'node=b': 1 },
  }),
  'a measured GPU leaves a node estimated': soon(keplers(chosenModel), {
    ...WATTS, 'node:efficiency_estimated:bool': { 'node=a': 1, 'node=b': 1 },
  }),
  'a RAPL counter that wraps': soon(rewriteWith({ kepler_node_cpu_joules_total: '238500+6000x3 357+6000x3' }), WATTS),
  // Its counter is a sum over the processes that are left.
  'a pod on a GPU, one of whose processes ends': soon(rewriteWith({ kepler_pod_gpu_joules_total: '900000+3720x3 800000+3720x3' }), WATTS),
  // 28 W of CPU and DRAM, and 100 W for two minutes of five.
  'a pod that uses its GPU now and then': soon(rewriteWith({ kepler_pod_gpu_watts: '_ _ 100 stale 100 stale' }), {
    'pod:efficiency_watts:rate5m{pod="train"}': { 'node=a,namespace=ml,pod=train': 68 },
  }),
  'no power is called unattributed while pods cannot be placed': soon(
    keplers(legacyKepler, 'pods', { target: { node: '' }, honorLabels: false }), { 'node:efficiency_unattributed_watts:rate5m': {} }),
  // 60 W for 10 minutes, where an average would give 0.06.
  'a node that ran for part of the hour': {
    inputs: scraped(rewriteKepler('b'), { target: targetOn('b', 'kepler'), fromMinute: 5, untilMinute: 15 }),
    figures: { 25: { 'round(node:efficiency_kwh:increase1h, 0.005)': { 'node=b': 0.01 }, 'node:efficiency_watts:rate5m': {} } },
  },
  'without pods, all power is unattributed': soon(keplers(ofNodesOnly), {
    'node:efficiency_unattributed_watts:rate5m': { 'node=a': 200, 'node=b': 60 },
  }),
};
