// A real Prometheus runs the jobs of the stack's collector, against test doubles of a kubelet, kube-state-metrics and their discovery.
import { parse } from 'yaml';
import { cadvisor, cgroup, state } from './cluster-samples';
import { serveSamples } from './programs';
import { CollectorExporter, EfficiencyStack } from '../../../src';
import { eventually } from '../../support/eventually';
import { startPrometheus } from '../../support/prometheus';
import { synth } from '../../support/synth';

test('what the collector keeps is enough for watts, by the user\'s coefficients and teams', async () => {
  const coefficients = [{ nodeLabels: { 'example.com/pool': 'old' }, idleWattsPerCpu: 10, maxWattsPerCpu: 20 }];
  const { one } = synth(chart => new EfficiencyStack(chart, 'energy', { exporters: [CollectorExporter.debug()], coefficients }));
  const { receivers } = parse(Object.values<string>(one('ConfigMap', 'energy-collector').data)[0]);
  const jobs = receivers['prometheus/cluster'].config.scrape_configs;
  const [{ job_name, metrics_path, relabel_configs, metric_relabel_configs }, ofState] = jobs;

  const kubelet = await serveSamples([...cadvisor('a', { cpus: 4, busy: 2, pods: { 'shop/web': 1 } }), cgroup('a', { id: '/' }, 2)]
    .map(sample => ({ ...sample, labels: { ...sample.labels, job: '', instance: '', node: '' } })));
  const discovered = { __meta_kubernetes_node_name: 'a', __meta_kubernetes_node_label_example_com_pool: 'old' };
  const static_configs = [{ targets: [`127.0.0.1:${kubelet.port}`], labels: discovered }];
  const stateMetrics = await serveSamples([state('namespace_labels', { namespace: 'shop', label_team: 'web' }), state('secret_info', {})]);
  const ports = ['http', 'telemetry'].map(name => ({
    targets: [`127.0.0.1:${stateMetrics.port}`],
    labels: { port: name, __meta_kubernetes_pod_container_port_name: name, __meta_kubernetes_pod_phase: 'Running' },
  }));
  const prometheus = await startPrometheus({
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: ['efficiency.rules.yaml'],
    scrape_configs: [
      { job_name, metrics_path, relabel_configs, metric_relabel_configs, static_configs },
      { ...ofState, scrape_interval: undefined, kubernetes_sd_configs: undefined, static_configs: ports },
    ],
  }, one('ConfigMap', 'energy-rules').data);
  try {
    await eventually(async () => {
      expect(await prometheus.query('node:efficiency_watts:rate5m > 40')).toMatchObject([{ labels: { node: 'a' } }]);
      expect(await prometheus.query('pod:efficiency_watts:rate5m > 0'))
        .toMatchObject([{ labels: { node: 'a', namespace: 'shop', pod: 'web' } }]);
      expect(await prometheus.query('team:efficiency_watts:rate5m{team="web"} > 0')).toHaveLength(1);
    }, 60);
    expect(await prometheus.query('kube_secret_info or up{port="telemetry"}')).toEqual([]);
    expect(await prometheus.query('{container!=""}')).toEqual([]);
  } finally {
    await Promise.all([prometheus.stop(), kubelet.stop(), stateMetrics.stop()]);
  }
});
