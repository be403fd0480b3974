// One real Prometheus scrapes the bundled agents and sample Kepler series in every way of discovery, each as a cluster of its own.
import { Duration } from 'cdk8s';
import { machine } from './cluster-samples';
import { legacyKepler, rewriteKepler } from './kepler-samples';
import { Program, serveSamples, startRequestsAgent, startRightSizer, startSwitcher } from './programs';
import { annotationJob, collectorJob, monitorJob, Pod } from './scrape-jobs';
import { EfficiencyDashboard, EfficiencyRules, Monitoring } from '../../../src';
import { addCollector, addExporters, synthWith } from '../../monitoring/support';
import { eventually } from '../../support/eventually';
import { Prometheus, startPrometheus } from '../../support/prometheus';
import { synth } from '../../support/synth';

type Synthesized = ReturnType<typeof synthWith>;

const byMonitors = ({ objects, all }: Synthesized, pods: Pod[]) =>
  objects.filter(({ kind }) => kind.endsWith('Monitor')).map(monitor => monitorJob(monitor, all('Service'), pods));

const WAYS: Record<string, [Monitoring, (synthesized: Synthesized, pods: Pod[]) => any[]]> = {
  'service-monitors': [Monitoring.kubePrometheusStack({ release: 'kps' }), byMonitors],
  'pod-monitors': [Monitoring.podMonitors(), byMonitors],
  'annotations': [Monitoring.annotations(), (_, pods) => [annotationJob(pods, true)]],
  'annotations-without-honor-labels': [Monitoring.annotations(), (_, pods) => [annotationJob(pods, false)]],
  'collector': [Monitoring.none(), ({ one }, pods) => one('OpenTelemetryCollector').spec.config.receivers['prometheus/targets']
    .config.scrape_configs.map((job: any) => collectorJob(job, pods))],
};

const { all } = synth(chart => new EfficiencyDashboard(chart, 'dashboard', {
  rules: new EfficiencyRules(chart, 'rules', { pricePerKwh: 0.25, gramsCo2ePerKwh: 400 }),
}));
const files = Object.assign({}, ...all('ConfigMap').map(({ data }) => data));
const dashboard = JSON.parse(files['test.dashboard.json']);
const queries: Array<{ title: string; expr: string }> = dashboard.panels
  .flatMap(({ title, targets = [] }: any) => targets.map(({ expr }: any) => ({ title, expr })));

let programs: Record<string, Program>;
let prometheus: Prometheus;

/** All tests share one deadline, or a fault would cost each of them its own. */
const deadline = Date.now() + 150_000;
const settled = (attempt: () => Promise<void>) => eventually(attempt, (deadline - Date.now()) / 1000);

beforeAll(async () => {
  const [kubelets, legacy, rewrite, requests, sizer, switcher] = await Promise.all([
    serveSamples([
      ...machine('a', { cpus: 8, busy: 3, pods: { 'shop/web': 1, 'ml/train': 1 } }),
      ...machine('b', { cpus: 8, busy: 2, pods: { 'shop/db': 1 } }),
    ]),
    serveSamples(legacyKepler('b', 'trained_power_model')), serveSamples(rewriteKepler('a')),
    startRequestsAgent(), startRightSizer(), startSwitcher(),
  ]);
  const ours = { legacy, rewrite, requests, sizer, switcher };
  programs = { ...ours, kubelets };
  const jobs = Object.entries(WAYS).flatMap(([cluster, [monitoring, jobsOf]]) => {
    const synthesized = synthWith(monitoring, chart => {
      const collector = cluster === 'collector' ? addCollector(chart, 'scraper') : undefined;
      for (const target of addExporters(chart)) collector?.scrape(target, { interval: Duration.seconds(1) });
    });
    const pods = Object.entries(ours).map(([name, { port }]) => ({
      workload: synthesized.objects.find(({ spec }) => spec?.template?.metadata.labels['app.kubernetes.io/instance'] === name),
      node: name === 'rewrite' ? 'a' : 'b',
      address: `127.0.0.1:${port}`,
    }));
    const targets = [`127.0.0.1:${kubelets.port}`];
    const theirs = { job_name: 'kubelets', honor_labels: true, static_configs: [{ targets }], relabel_configs: [] };
    return [theirs, ...jobsOf(synthesized, pods)].map(job => ({
      ...job,
      job_name: `${cluster}/${job.job_name}`,
      relabel_configs: [...job.relabel_configs, { target_label: 'cluster', replacement: cluster }],
    }));
  });
  const global = { scrape_interval: '1s', evaluation_interval: '1s' };
  prometheus = await startPrometheus({ global, rule_files: ['efficiency.rules.yaml'], scrape_configs: jobs }, files);
});

afterAll(() => Promise.all([prometheus, ...Object.values(programs)].map(each => each?.stop())));

/** As Grafana runs it. A sum over the range takes a sample every five minutes, so that one is asked at the next of those. */
function ask(expr: string, cluster: string, namespace = '.*') {
  const query = expr.replaceAll('$cluster', cluster).replaceAll('$namespace', namespace).replaceAll('$__range', '86400s');
  return prometheus.query(query, expr.includes('$__range') ? Math.ceil(Date.now() / 300_000) * 300 : undefined);
}

const valuesOf = async (title: string, cluster: string, namespace?: string) =>
  (await Promise.all(queries.filter(query => query.title === title).map(({ expr }) => ask(expr, cluster, namespace))))
    .map(series => series.map(({ value }) => value).sort());

describe.each(Object.keys(WAYS))('discovered by %s', cluster => {
  test('each program is one target, on its node', () => settled(async () => {
    const targets = await prometheus.query(`up{cluster="${cluster}", node!=""} == 1`);
    expect(targets.map(({ labels }) => `${labels.app_kubernetes_io_instance} ${labels.node}`).sort())
      .toEqual(['legacy b', 'requests b', 'rewrite a', 'sizer b', 'switcher b']);
  }));

  test('every query of the dashboard returns data', async () => {
    expect(queries.length).toBeGreaterThan(30);
    for (const { title, expr } of queries) {
      // A query may fall back to zero, which would prove nothing.
      await settled(async () => {
        const found = (await ask(expr, cluster)).some(({ value }) => Number.isFinite(value) && value > 0);
        expect({ title, expr, found }).toEqual({ title, expr, found: true });
      });
    }
  });

  test('its figures are those of the cluster', () => settled(async () => {
    expect(await valuesOf('Nodes reporting', cluster)).toEqual([[2]]);
    expect(await valuesOf('Nodes estimated', cluster)).toEqual([[1]]);
    expect(await valuesOf('CPU requested and allocatable', cluster)).toEqual([[16], [6], [1], [5]]);
    expect((await valuesOf('Reservations by namespace', cluster, '(shop|ml)'))[0]).toEqual([2, 3]);
    expect(await valuesOf('Freed CPU', cluster, 'shop')).toEqual([[expect.closeTo(0.2)]]);
    const pods = await prometheus.query(`pod:efficiency_watts:rate5m{cluster="${cluster}"}`);
    expect(pods.map(({ labels: { node, namespace, pod } }) => `${node} ${namespace}/${pod}`).sort())
      .toEqual(['a ml/train', 'a shop/web', 'b shop/db']);
  }));

  test('the switcher\'s failure raises its alert', () => settled(async () => {
    expect(await prometheus.query(`ALERTS{cluster="${cluster}", alertstate="firing"}`)).toMatchObject([{
      labels: { alertname: 'ProfileSwitchFailed', namespace: 'bench', job_name: 'failed', node: 'node-2', reason: 'ProfileDegraded' },
    }]);
  }));
});

test('the agents\' own labels survive, but for a job that someone has told otherwise', () => settled(async () => {
  const kept = await prometheus.query('group by (cluster) (efficiency_rightsize_current{namespace="shop", pod="web", container="main"})');
  expect(kept.map(({ labels }) => labels.cluster).sort()).toEqual(['annotations', 'collector', 'pod-monitors', 'service-monitors']);
}));

test('the variables offer every cluster and every namespace', () => settled(async () => {
  const offered = await Promise.all(dashboard.templating.list.filter(({ type }: any) => type === 'query').map(({ query }: any) => {
    const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(query)!;
    return prometheus.get(`label/${label}/values`, { 'match[]': selector.replace('$cluster', '.*') });
  }));
  expect(offered).toEqual([Object.keys(WAYS).sort(), ['kube-system', 'ml', 'shop']]);
}));

test('every rule evaluates without an error', async () => {
  const rules = (await prometheus.get('rules')).groups.flatMap((group: any) => group.rules);
  expect(rules.length).toBeGreaterThan(30);
  expect(rules.filter(({ health }: any) => health !== 'ok')).toEqual([]);
});
