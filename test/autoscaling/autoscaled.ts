import { Chart } from 'cdk8s';
import { Autoscaling } from '../../src/autoscaling';
import { emitAutoscaler } from '../../src/autoscaling/autoscaler';
import { emitRaw } from '../../src/cluster/objects';
import { validateProps } from '../../src/cluster/props';
import { synth } from '../support/synth';

const target = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
const container = { name: 'app', image: 'registry.example.com/web:1.0.0', resources: { requests: { cpu: '100m', memory: '256Mi' } } };
const labels = { app: 'web' };
const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container] } } };

/** Synthesizes a Deployment with an autoscaler, as a construct with an `autoscaling` prop would. */
export function autoscaled(autoscaling: Autoscaling, kubernetesVersion = '1.34') {
  const { one, warnings } = synth((chart: Chart) => {
    const { name, ...type } = target;
    emitRaw(chart, 'workload', { ...type, metadata: { name }, spec });
    const props = validateProps(chart, 'OtelCollectorProps', { autoscaling });
    emitAutoscaler(chart, 'autoscaler', { metadata: { name }, target, mainContainer: 'app', autoscaling: props.autoscaling! });
  }, { cluster: { kubernetesVersion } });
  return { autoscaler: one('HorizontalPodAutoscaler'), warnings };
}
