// An OpenShift benchmark with Tuned: run it each night under two profiles, and measure the nodes' energy with RAPL.
import { App, Chart, Duration } from 'cdk8s';
import {
  EfficiencyRules, KeplerMetricLevel, KeplerPowerMonitor, KeplerTls, Monitoring, ProfileSwitcher, RuleFormat, TargetCluster, TunedProfile,
} from 'cdk8s-efficiency';
import { k8s } from 'cdk8s-plus-27';

const METAL = { 'example.com/hardware': 'metal' };

const app = new App();
const cluster = new TargetCluster(app, 'metal', {
  kubernetesVersion: '1.31',
  openShift: true,
  monitoring: Monitoring.serviceMonitors(),
  agentImage: 'registry.example.com/efficiency-agents:0.1.0',
});
const chart = new Chart(cluster, 'power', { namespace: 'power' });

new KeplerPowerMonitor(chart, 'power-monitor', {
  createNamespace: true,
  nodeSelector: METAL,
  metricLevels: [KeplerMetricLevel.NODE, KeplerMetricLevel.POD],
  tls: KeplerTls.openShiftServiceCa(),
});

// These need user workload monitoring, with `power` in namespacesWithoutLabelEnforcement. The format tells synthesis that it is so.
new EfficiencyRules(chart, 'rules', { format: RuleFormat.PROMETHEUS_RULE });

const profiles = [
  new TunedProfile(chart, 'fast', { cpu: { governor: 'performance', energyPerfBias: 'performance' } }),
  new TunedProfile(chart, 'frugal', {
    cpu: { governor: 'powersave', energyPerfBias: 'power' },
    sysctl: { 'kernel.nmi_watchdog': '0', 'vm.dirty_writeback_centisecs': '1500' },
  }),
];

// Both start at two o'clock on the same nodes, so they take turns.
const switcher = new ProfileSwitcher(chart, 'switcher');
for (const profile of profiles) {
  const name = `benchmark-${profile.profileName}`;
  const benchmark = new k8s.KubeCronJob(chart, name, {
    metadata: { name },
    spec: {
      schedule: '0 2 * * *',
      concurrencyPolicy: 'Forbid',
      jobTemplate: {
        spec: {
          template: {
            spec: { restartPolicy: 'Never', containers: [{ name: 'benchmark', image: 'registry.example.com/benchmark:1.0.0' }] },
          },
        },
      },
    },
  });
  switcher.applyDuring(benchmark, { profile, nodes: { matchLabels: METAL }, exclusive: true, deadline: Duration.hours(2) });
}

app.synth();
