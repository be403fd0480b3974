import { cadvisor, cgroup, exporterOn, machine, nodeExporter, podLabels, state } from './cluster-samples';
import { Labels, legacyKepler, rewriteKepler, Sample, scaled, seriesText } from './kepler-samples';
import { gauge, targetOn } from './power-scenarios';
import { Scenario, scraped } from './promtool';

const NODE = 'node:efficiency_watts:rate5m';
const POD = 'pod:efficiency_watts:rate5m';
const ESTIMATED = 'node:efficiency_estimated:bool';

const A = { cpus: 4, busy: 2, pods: { 'shop/web': 1, 'ml/train': 0.5, 'ml/idle': 0 } };

/** 4 × 2.12 W, and 5.4 W for each busy CPU. */
const OF_A = {
  [NODE]: { 'node=a': 19.28 },
  [POD]: { 'node=a,namespace=shop,pod=web': 5.4, 'node=a,namespace=ml,pod=train': 2.7, 'node=a,namespace=ml,pod=idle': 0 },
  [ESTIMATED]: { 'node=a': 1 },
  'node:efficiency_unattributed_watts:rate5m': { 'node=a': 11.18 },
};

const stored = (samples: Sample[], target: Labels = {}) => scraped(samples, { target, untilMinute: 25 });
const soon = (samples: Sample[], figures: Record<string, Record<string, number>>): Scenario =>
  ({ inputs: stored(samples), figures: { 6: figures } });
const relabelled = (samples: Sample[], labels: Labels) => samples.map(each => ({ ...each, labels: { ...each.labels, ...labels } }));
const kepler = (samples: Sample[], labels: Labels = {}) => relabelled(samples, { ...targetOn('b', 'kepler'), ...labels });
const idle = (...nodes: string[]) => nodes.flatMap(node => machine(node, { cpus: 1, busy: 0 }));
const request = (path: string, node: string, cores: number, container = 'app') =>
  state('pod_container_resource_requests', { ...podLabels(path), node, container, resource: 'cpu' }, cores);

/** Its meter reads 60 W, of which Kepler gives shop/db 24. */
const B = { cpus: 8, busy: 4, pods: { 'ci/build': 3, 'shop/db': 1 } };

const TYPES = {
  default: ['m5.large', 'c7i-flex.large', 'g4dn.xlarge', 'n2-standard-4', 'a2-highgpu-1g', 'Standard_D4s_v5', 'Standard_A2_v2'],
  amd: ['m6a.large', 'r5ad.large', 'hpc6a.48xlarge', 'n2d-standard-4', 'Standard_D4as_v5', 'Standard_E4-2ads_v5'],
  arm: ['m7g.large', 'c6gn.large', 'a1.large', 't2a-standard-4', 'c4a-highmem-8', 'Standard_D4ps_v5'],
};

/** A job of a minute that a single scrape saw, having used 90 CPU seconds, on a node that is always busy enough. */
const shortJob = {
  series: seriesText(cgroup('a', { ...podLabels('ci/job'), id: '/kubepods/job' }, 0)),
  values: '_x10 90 stale',
};

export const ESTIMATE_SCENARIOS: Record<string, Scenario> = {
  'kube-prometheus-stack as it comes': soon(machine('a', A), {
    ...OF_A,
    'node:efficiency_cpus:count': { 'node=a': 4 },
    'node:efficiency_cpu_seconds:rate5m': { 'node=a': 2 },
    'pod:efficiency_cpu_seconds:rate5m{pod="web"}': { 'node=a,namespace=shop,pod=web': 1 },
    'node:efficiency_coefficients:info': { 'node=a,coefficients=default': 1 },
    'node_part:efficiency_watts:rate5m': { 'node=a,part=estimate': 19.28 },
    'node:efficiency_watts_per_busy_cpu:ratio': { 'node=a': 5.4 },
    'team:efficiency_watts:rate5m': { 'team=(none)': 8.1 },
  }),
  'every target scraped twice': soon(['one', 'two'].flatMap(service => relabelled(machine('a', A), { service })), OF_A),
  'a second job that knows the kubelets by address, and a cAdvisor outside the cluster': soon(
    [...machine('a', A), ...relabelled([...cadvisor('a', A), ...cadvisor('nas', A)], { job: 'other', node: '' })],
    { ...OF_A, 'sum(pod:efficiency_cpu_seconds:rate5m)': { '': 1.5 }, 'sum(node:efficiency_cpu_seconds:rate5m)': { '': 2 } }),
  'kubelets known only by address': soon(relabelled(cadvisor('a', A), { node: '' }), { [NODE]: { 'node=a.internal:10250': 16.58 } }),
  'an old pod is not new when its node gets a label that the job copies': {
    inputs: [
      ...scraped(cadvisor('a', A), { target: {}, untilMinute: 12 }),
      ...scraped(cadvisor('a', A), { target: { tier: 'new' }, fromMinute: 13, untilMinute: 25 })
        .map(({ series, values }) => ({ series, values: series.includes('"web"') ? values.replace(' 0+', ' 900000+') : values })),
    ],
    figures: Object.fromEntries([13, 15, 17].map(minute =>
      [minute, { 'pod:efficiency_cpu_seconds:rate5m{pod="web"} < bool 1.01': { 'node=a,namespace=shop,pod=web': 1 } }])),
  },
  'the Prometheus chart\'s labels': soon(
    [...relabelled(cadvisor('a', A), { node: '', instance: 'a' }), ...relabelled(nodeExporter('a', A), { node: 'a', pod: '' })], OF_A),
  'the stack\'s collector, which sends the root cgroup and no container': soon(
    [...cadvisor('a', A).filter(({ labels }) => !labels.container), cgroup('a', { id: '/' }, 2)], OF_A),
  'pods\' own cgroups dropped': soon(machine('a', A).filter(({ labels }) => !labels.id || labels.container), OF_A),
  'without node-exporter, a node is as busy as its pods': soon(cadvisor('a', A), { [NODE]: { 'node=a': 16.58 } }),
  'a node-exporter outside the cluster': soon([...machine('a', A), ...relabelled(nodeExporter('nas', A), { node: 'nas' })], OF_A),
  'two clusters with the same names': soon(
    [...relabelled(machine('a', A), { cluster: 'east' }), ...relabelled(machine('a', { cpus: 2, busy: 0 }), { cluster: 'west' })],
    { [NODE]: { 'cluster=east,node=a': 19.28, 'cluster=west,node=a': 4.24 } }),
  'pods never have more than their node': soon(machine('a', { cpus: 4, busy: 1, pods: { 'shop/web': 1.5, 'shop/db': 0.5 } }), {
    [POD]: { 'node=a,namespace=shop,pod=web': 4.05, 'node=a,namespace=shop,pod=db': 1.35 },
  }),
  'a node that is gone draws nothing': {
    inputs: [...scraped([...cadvisor('a', A), ...nodeExporter('a', A)], { target: {}, untilMinute: 10 }),
      ...stored(machine('a', A).filter(({ name }) => name.startsWith('kube_')))],
    figures: { 10: { [NODE]: OF_A[NODE] }, 11: { [NODE]: {}, [POD]: {} } },
  },
  'a job that one scrape saw pays for all of its CPU time': {
    inputs: [...stored(machine('a', A)), shortJob],
    figures: { 24: { [`sum_over_time(${POD}{pod="job"}[1h]) * 60`]: { 'node=a,namespace=ci,pod=job': 486 } } },
  },
  'an old pod is not new to a Prometheus that has just started, even with a later first sample': {
    inputs: stored(machine('a', A))
      .map(({ series, values }) => ({ series, values: series.includes('"web"') ? values.replace(/^0\+/, '_ 900000+') : values })),
    figures: Object.fromEntries([4, 5, 6].map(minute =>
      [minute, { 'pod:efficiency_cpu_seconds:rate5m{pod="web"} < bool 1.01': { 'node=a,namespace=shop,pod=web': 1 } }])),
  },

  'a meter wins, and its power is shared by cgroups': soon([...machine('a', A), ...machine('b', B), ...kepler(rewriteKepler('b'))], {
    [NODE]: { 'node=a': 19.28, 'node=b': 60 },
    [ESTIMATED]: { 'node=a': 1, 'node=b': 0 },
    [`${POD}{node="b"}`]: { 'node=b,namespace=ci,pod=build': 22.5, 'node=b,namespace=shop,pod=db': 7.5 },
  }),
  'a meter that reads zero does not': soon([...machine('b', B), ...kepler(scaled(rewriteKepler('b'), 0))], {
    [NODE]: { 'node=b': 38.56 }, [ESTIMATED]: { 'node=b': 1 },
  }),
  'a model that nobody chose is left out': soon([...machine('b', B), ...kepler(legacyKepler('b', 'trained_power_model'))], {
    [NODE]: { 'node=b': 38.56 }, 'node_part:efficiency_kepler_watts:rate5m': {}, 'pod_part:efficiency_kepler_watts:rate5m': {},
  }),
  'a chosen model counts, as an estimate': soon(
    [...machine('b', B), ...kepler(legacyKepler('b', 'trained_power_model'), { cdk8s_efficiency_chosen_model: 'components' })],
    { [NODE]: { 'node=b': 60 }, [ESTIMATED]: { 'node=b': 1 } }),
  'a measured GPU adds to an estimate': soon([...machine('a', A), ...kepler(legacyKepler('a', 'trained_power_model'), { node: 'a' })], {
    [NODE]: { 'node=a': 99.28 }, [ESTIMATED]: { 'node=a': 1 }, [`${POD}{pod="train"}`]: { 'node=a,namespace=ml,pod=train': 64.7 },
  }),
  'a Kepler\'s pod is replaced': {
    inputs: [
      ...scraped(rewriteKepler('b'), { target: targetOn('b', 'kepler'), untilMinute: 10 }),
      ...scraped(rewriteKepler('b'), { target: { ...targetOn('b', 'kepler'), pod: 'next', instance: 'next:80' }, fromMinute: 11 }),
    ],
    figures: { 13: { [`round(${NODE}, 20)`]: { 'node=b': 60 } } },
  },

  'hardware by instance type': soon(
    Object.values(TYPES).flat().flatMap(type =>
      [...idle(type), state('node_labels', { node: type, label_node_kubernetes_io_instance_type: type })]),
    {
      'node:efficiency_coefficients:info':
        Object.fromEntries(Object.entries(TYPES).flatMap(([name, types]) => types.map(type => [`node=${type},coefficients=${name}`, 1]))),
    }),
  'hardware without any node label, or by those that a job copies': soon([
    ...idle('graviton', 'epyc'),
    gauge('node_uname_info', { ...exporterOn('graviton'), machine: 'aarch64' }, 1),
    gauge('node_dmi_info', { ...exporterOn('epyc'), product_name: 'm6a.large' }, 1),
    ...relabelled([...cadvisor('copied', { cpus: 1, busy: 1 }), cgroup('copied', { id: '/' }, 1)], { kubernetes_io_arch: 'arm64' }),
  ], { [NODE]: { 'node=graviton': 1.5, 'node=epyc': 1.76, 'node=copied': 3.22 } }),

  'a pod\'s team, or else its namespace\'s': soon([
    ...machine('a', A),
    state('pod_labels', { ...podLabels('shop/web'), label_team: 'front' }),
    ...['shop', 'ml'].map(namespace => state('namespace_labels', { namespace, label_team: 'data' })),
  ], { 'team:efficiency_watts:rate5m': { 'team=front': 5.4, 'team=data': 2.7 } }),
  'requests from kube-state-metrics': soon([
    ...machine('a', A),
    state('node_status_allocatable', { node: 'a', resource: 'cpu' }, 4),
    request('shop/web', 'a', 1), request('shop/web', 'a', 0.5, 'proxy'), request('monitoring/node-exporter-a', 'a', 0.5),
    request('ml/waiting', '', 8), request('ml/done', 'a', 2), state('pod_status_phase', { ...podLabels('ml/done'), phase: 'Succeeded' }),
  ], {
    'pod:efficiency_requests:sum{pod="web"}': { 'node=a,namespace=shop,pod=web,resource=cpu': 1.5 },
    'namespace:efficiency_requests:sum': { 'namespace=shop,resource=cpu': 1.5, 'namespace=monitoring,resource=cpu': 0.5 },
    'namespace:efficiency_unscheduled_requests:sum': { 'namespace=ml,resource=cpu': 8 },
    'node:efficiency_daemonset_requests:sum': { 'node=a,resource=cpu': 0.5 },
    'node:efficiency_requests_per_allocatable:ratio': { 'node=a,resource=cpu': 0.5 },
  }),
};

export const OWN_SETTINGS = {
  pue: 1.5,
  teamLabel: 'example.com/costCentre',
  coefficients: [{ nodeLabels: { 'example.com/pool': 'old', 'tier': 'a.b' }, idleWattsPerCpu: 10, maxWattsPerCpu: 20 }],
};

export const OWN_SCENARIO = soon([
  ...machine('a', A), ...idle('other'), ...machine('b', B), ...kepler(rewriteKepler('b')),
  ...['a', 'b'].map(node => state('node_labels', { node, label_example_com_pool: 'old', label_tier: 'a.b' })),
  state('node_labels', { node: 'other', label_example_com_pool: 'old', label_tier: 'axb' }),
  state('namespace_labels', { namespace: 'ml', label_example_com_cost_centre: 'research' }),
], {
  [NODE]: { 'node=a': 90, 'node=other': 3.18, 'node=b': 90 },
  'team:efficiency_watts:rate5m{team="research"}': { 'team=research': 7.5 },
  'cluster:efficiency_pue:ratio': { '': 1.5 },
});

const ignored = (label: string) => ({
  labels: { node_label: label },
  summary: 'Your power coefficients match no node.',
  description: `No node is known to have the label ${label}, so the built-in coefficients stand in. `
    + 'Check its spelling, and add it to nodes=[…] in kube-state-metrics\'s --metric-labels-allowlist.',
});

/** The pool's only node has gone after five minutes, and `tier` was never exported. */
export const UNEXPORTED_LABEL: Scenario = {
  inputs: [
    ...stored(machine('a', A)),
    ...scraped([state('node_labels', { node: 'gone', label_example_com_pool: 'old' })], { target: {}, untilMinute: 5 }),
  ],
  alerts: { 10: { PowerCoefficientsIgnored: [] }, 24: { PowerCoefficientsIgnored: [ignored('tier')] } },
};
