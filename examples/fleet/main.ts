// One app for many clusters: each gets its own file, and manifests for its own version, hardware, grid and registry.
import { App, Chart } from 'cdk8s';
import { CollectorExporter, EfficiencyStack, Env, RuleFormat, StackPart, TargetCluster } from 'cdk8s-efficiency';

const sites = [
  { name: 'paris', kubernetesVersion: '1.34', gramsCo2ePerKwh: 50 },
  { name: 'warsaw', kubernetesVersion: '1.28', gramsCo2ePerKwh: 600 },
  { name: 'factory', kubernetesVersion: '1.31', gramsCo2ePerKwh: 350, metal: true, registryMirror: 'registry.factory.example.com' },
];

const app = new App();

for (const { name, kubernetesVersion, registryMirror, gramsCo2ePerKwh, metal } of sites) {
  const cluster = new TargetCluster(app, name, {
    kubernetesVersion,
    registryMirror,
    agentImage: 'registry.example.com/efficiency-agents:0.1.0',
    argoCdSyncWaves: true,
  });
  const chart = new Chart(cluster, 'energy', { namespace: 'energy' });

  new EfficiencyStack(chart, 'energy', {
    createNamespace: true,
    gramsCo2ePerKwh,
    powerMonitor: metal ? {} : undefined,
    // Each site is a tenant of one central backend, where the dashboard is too.
    exporters: [CollectorExporter.prometheusRemoteWrite({
      endpoint: 'https://metrics.example.com/api/v1/push',
      headers: { 'X-Scope-OrgID': name },
      bearerToken: Env.fromSecret('metrics', 'token'),
    })],
    // That backend's ruler loads each tenant's rules from this ConfigMap.
    rules: { format: RuleFormat.CONFIG_MAP },
    without: [StackPart.DASHBOARD],
  });
}

app.synth();
