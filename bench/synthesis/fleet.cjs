// A fleet of full stacks, no two alike. Usage: node fleet.cjs PACKAGE OUTDIR CLUSTERS
const { App, Chart } = require('cdk8s');

const [library, outdir, clusters] = process.argv.slice(2);
const { CollectorExporter, EfficiencyStack, Monitoring, SizingMode, TargetCluster } = require(library);
const app = new App({ outdir });

for (let index = 0; index < Number(clusters); index++) {
  const name = `site-${index}`;
  const cluster = new TargetCluster(app, name, {
    agentImage: 'registry.example.com/efficiency-agents:0.1.0',
    monitoring: Monitoring.kubePrometheusStack({ release: 'kps' }),
  });
  const stack = new EfficiencyStack(new Chart(cluster, 'energy', { namespace: `energy-${name}` }), 'energy', {
    kepler: {},
    createNamespace: true,
    pricePerKwh: (100 + index) / 1000,
    gramsCo2ePerKwh: 50 + index,
    exporters: [CollectorExporter.otlpHttp({ endpoint: `https://${name}.example.com` })],
  });
  stack.addRightSizer().manageSelected({ namespaces: ['shop'], labels: { tier: 'backend' } }, { mode: SizingMode.RECOMMEND });
}

app.synth();
