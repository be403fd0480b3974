// Virtual machines have no power meter. One pool has its own coefficients, one a Kepler model, and the rest the built-in estimate.
import { App, Chart } from 'cdk8s';
import { EfficiencyStack, Monitoring, TargetCluster } from 'cdk8s-efficiency';

const app = new App();
const cluster = new TargetCluster(app, 'cloud', {
  kubernetesVersion: '1.29',
  monitoring: Monitoring.kubePrometheusStack({ release: 'kps' }),
});
const chart = new Chart(cluster, 'energy', { namespace: 'energy' });

new EfficiencyStack(chart, 'energy', {
  createNamespace: true,
  pue: 1.15,
  // kube-state-metrics must export the node label `pool`.
  coefficients: [{ nodeLabels: { pool: 'memory' }, idleWattsPerCpu: 3.1, maxWattsPerCpu: 8.4 }],
  kepler: {
    networkPolicy: { scraperNamespaces: ['monitoring'] },
    collector: { nodeSelector: { pool: 'compute' }, sources: { counters: false }, priorityClassName: 'system-node-critical' },
    estimator: {
      strategies: [
        // A model stands for a whole host, so it fits only nodes as large as the one that it was trained on.
        { name: 'compute', nodeSelector: { pool: 'compute' }, nodeType: 2 },
      ],
    },
  },
});

app.synth();
