// A cdk8s-plus app: two services are held at the size that they need, and every other pod gets recommendations.
import { App, Chart, Size } from 'cdk8s';
import { RightSizer, SizedResource, SizingMode, TargetCluster } from 'cdk8s-efficiency';
import { Cpu, Deployment, HorizontalPodAutoscaler, Metric, MetricTarget, Namespace } from 'cdk8s-plus-33';

const app = new App();
const cluster = new TargetCluster(app, 'prod', { agentImage: 'registry.example.com/efficiency-agents:0.1.0' });
const chart = new Chart(cluster, 'shop', { namespace: 'shop', disableResourceNameHashes: true });
new Namespace(chart, 'namespace', { metadata: { name: 'shop' } });

const resources = {
  cpu: { request: Cpu.millis(500), limit: Cpu.units(1) },
  memory: { request: Size.mebibytes(512), limit: Size.gibibytes(1) },
};
const service = (name: string) => new Deployment(chart, name, {
  metadata: { name },
  containers: [{ name, image: `registry.example.com/${name}:1.0.0`, resources }],
});
const [catalog, web] = [service('catalog'), service('web')];
new HorizontalPodAutoscaler(chart, 'web-autoscaler', {
  metadata: { name: 'web' },
  target: web,
  maxReplicas: 10,
  metrics: [Metric.resourceCpu(MetricTarget.averageUtilization(70))],
});

const sizer = new RightSizer(chart, 'sizer', { metadata: { namespace: 'right-sizing' }, createNamespace: true });
sizer.manageSelected({ namespaces: ['shop'] }, { mode: SizingMode.RECOMMEND });
sizer.manage(catalog, { mode: SizingMode.REQUESTS_AND_LIMITS });
// The autoscaler measures CPU against the request, so that must stay.
sizer.manage(web, { mode: SizingMode.REQUESTS, resources: [SizedResource.MEMORY] });

app.synth();
