// A kubeadm cluster on bare metal: have the batch nodes save power, and find out which profile encodes a video on least energy.
import { App, Chart } from 'cdk8s';
import { EfficiencyStack, Monitoring, NodeTuning, TargetCluster, TunedNodes, TunedProfile } from 'cdk8s-efficiency';
import { k8s } from 'cdk8s-plus-27';

const app = new App();
const cluster = new TargetCluster(app, 'metal', {
  monitoring: Monitoring.kubePrometheusStack({ release: 'kps' }),
  agentImage: 'registry.example.com/efficiency-agents:0.1.0',
});

// Whoever can write a ConfigMap here can run commands on the nodes, so nothing else shares this namespace.
const tuning = new Chart(cluster, 'tuning', { namespace: 'tuning' });
new NodeTuning(tuning, 'tuning', { image: 'registry.example.com/efficiency-tuned:0.1.0', createNamespace: true });
new TunedProfile(tuning, 'batch', {
  nodes: TunedNodes.labeled({ 'example.com/pool': 'batch' }),
  cpu: { governor: 'powersave', energyPerformancePreference: 'power' },
  sysctl: { 'kernel.nmi_watchdog': '0' },
});
const profiles = [
  new TunedProfile(tuning, 'fast', { cpu: { governor: 'performance' } }),
  new TunedProfile(tuning, 'no-turbo', { cpu: { noTurbo: true } }),
];

// Only a meter can see what a profile saves.
const energy = new Chart(cluster, 'energy', { namespace: 'energy' });
energy.addDependency(tuning);
const stack = new EfficiencyStack(energy, 'energy', { createNamespace: true, powerMonitor: {} });

// Afterwards: cdk8s-efficiency report --prometheus URL --comparison encode
const encode = new k8s.KubeJob(new Chart(cluster, 'video', { namespace: 'video' }), 'encode', {
  metadata: { name: 'encode' },
  spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'encode', image: 'registry.example.com/encode:1.0.0' }] } } },
});
stack.addProfileSwitcher().compare(encode, { profiles, nodes: { matchLabels: { 'kubernetes.io/hostname': 'batch-1' } }, rounds: 3 });

app.synth();
