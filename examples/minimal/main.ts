import { App, Chart } from 'cdk8s';
import { EfficiencyStack, Monitoring, TargetCluster } from 'cdk8s-efficiency';

const app = new App();
const prod = new TargetCluster(app, 'prod', { monitoring: Monitoring.kubePrometheusStack({ release: 'kps' }) });
const chart = new Chart(prod, 'energy', { namespace: 'monitoring' });

new EfficiencyStack(chart, 'energy', { pricePerKwh: 0.21, currency: 'EUR', gramsCo2ePerKwh: 350 });

app.synth();
