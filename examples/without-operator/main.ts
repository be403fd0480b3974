// A collector on each node sends its metered power, its kubelet's figures and the cluster's requests to one backend. No CRD is needed.
import { App, Chart } from 'cdk8s';
import {
  CollectorExporter, CollectorMode, CollectorPreset, CollectorProcessor, Kepler, OtelCollector, PodRequestMetrics, TargetCluster,
} from 'cdk8s-efficiency';

const app = new App();
const cluster = new TargetCluster(app, 'prod', {
  kubernetesVersion: '1.28',
  agentImage: 'registry.example.com/efficiency-agents:0.1.0',
});
const chart = new Chart(cluster, 'efficiency', { namespace: 'efficiency' });

const kepler = new Kepler(chart, 'kepler', { createNamespace: true });
const requests = new PodRequestMetrics(chart, 'requests', { nodeLabels: { pool: 'karpenter.sh/nodepool' } });

const collector = new OtelCollector(chart, 'node', {
  operator: false,
  mode: CollectorMode.DAEMON_SET,
  presets: [CollectorPreset.kubeletMetrics()],
});
collector.addPipeline('metrics', {
  processors: [CollectorProcessor.batch()],
  exporters: [CollectorExporter.prometheusRemoteWrite({ endpoint: 'https://metrics.example.com/api/v1/write' })],
});
collector.scrape(kepler);
collector.scrape(requests);

app.synth();
