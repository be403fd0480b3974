import { Duration } from 'cdk8s';
import fc from 'fast-check';
import { autoscaled } from './autoscaled';
import { ScalingMetric, ScalingPolicy, ScalingPolicySelection } from '../../src/autoscaling';
import { scaledResources } from '../../src/autoscaling/autoscaler';
import { canonicalQuantity } from '../../src/autoscaling/model/canonical-quantity';
import { arbitraryAutoscaling } from '../support/arbitrary-autoscaling';

const specOf = (props: object) => autoscaled({ maxReplicas: 10, ...props }).autoscaler.spec;
const utilization = (name: string, averageUtilization: number) => ({ name, target: { type: 'Utilization', averageUtilization } });

test('scales on memory beside CPU', () => {
  expect(specOf({ metrics: [ScalingMetric.memoryUtilization(70), ScalingMetric.cpuUtilization(70)] })).toEqual({
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    minReplicas: 1,
    maxReplicas: 10,
    metrics: [{ type: 'Resource', resource: utilization('memory', 70) }, { type: 'Resource', resource: utilization('cpu', 70) }],
  });
});

test('writes out the metric that Kubernetes would default to', () => {
  expect(specOf({}).metrics).toEqual([{ type: 'Resource', resource: utilization('cpu', 80) }]);
});

const selector = { matchLabels: { queue: 'spans' } };
const describedObject = { apiVersion: 'v1', kind: 'Service', name: 'web' };

test.each([
  [ScalingMetric.memoryAverageValue('400Mi'),
    { type: 'Resource', resource: { name: 'memory', target: { type: 'AverageValue', averageValue: '400Mi' } } }],
  [ScalingMetric.containerCpuUtilization(60),
    { type: 'ContainerResource', containerResource: { ...utilization('cpu', 60), container: 'app' } }],
  [ScalingMetric.fromPods({ name: 'fill', averageValue: 0.7 }),
    { type: 'Pods', pods: { metric: { name: 'fill' }, target: { type: 'AverageValue', averageValue: '700m' } } }],
  [ScalingMetric.fromObject({ name: 'hits', describedObject, value: 2000 }),
    { type: 'Object', object: { describedObject, metric: { name: 'hits' }, target: { type: 'Value', value: '2k' } } }],
  [ScalingMetric.fromExternal({ name: 'lag', selector, averageValue: 30 }),
    { type: 'External', external: { metric: { name: 'lag', selector }, target: { type: 'AverageValue', averageValue: '30' } } }],
])('renders metric %#', (metric, expected) => {
  expect(specOf({ metrics: [metric] }).metrics).toEqual([expected]);
});

test('renders behavior in seconds, and leaves a direction without rules out', () => {
  const scaleDown = {
    stabilizationWindow: Duration.minutes(10),
    selectPolicy: ScalingPolicySelection.MIN,
    policies: [ScalingPolicy.pods(2, Duration.minutes(1)), ScalingPolicy.percent(10, Duration.seconds(30))],
  };
  expect(specOf({ scaleUp: {}, scaleDown }).behavior).toEqual({
    scaleDown: {
      stabilizationWindowSeconds: 600,
      selectPolicy: 'Min',
      policies: [{ type: 'Pods', value: 2, periodSeconds: 60 }, { type: 'Percent', value: 10, periodSeconds: 30 }],
    },
  });
});

test('renders a tolerance as a quantity', () => {
  const { autoscaler } = autoscaled({ maxReplicas: 3, scaleUp: { tolerance: 0.05 } }, '1.35');
  expect(autoscaler.spec.behavior).toEqual({ scaleUp: { tolerance: '50m' } });
});

test.each([
  [{ maxReplica: 3 }, 'autoscaling.maxReplica is not a known field; did you mean "maxReplicas"?'],
  [{ maxReplicas: undefined }, 'autoscaling.maxReplicas is missing'],
  [{ metrics: [{ type: 'Resource' }] }, 'autoscaling.metrics[0] is a map, but must be an IScalingMetric'],
  [{ scaleUp: { stabilizationWindow: 60 } }, 'autoscaling.scaleUp.stabilizationWindow is 60, but must be a Duration'],
  [{ minReplicas: 12 }, 'spec.minReplicas is 12, above maxReplicas (10)'],
  [{ metrics: [ScalingMetric.containerCpuUtilization(70, 'ap')] }, 'did you mean "app"?'],
])('refuses %j', (props, message) => {
  expect(() => specOf(props)).toThrow(message);
});

test.each([
  [() => ScalingMetric.cpuUtilization(NaN), 'ScalingMetric.cpuUtilization: percent is NaN'],
  [() => ScalingMetric.memoryAverageValue('1GB'), 'quantity is "1GB"'],
  [() => ScalingMetric.fromExternal({ name: 'lag' }), 'has no target; set value or averageValue'],
  [() => ScalingMetric.fromExternal({ name: 'lag', value: 1, averageValue: 2 }), 'has both value (1) and averageValue (2)'],
  [() => ScalingPolicy.pods(1, Duration.millis(1500)), 'period is 1.5 seconds'],
])('a factory refuses its arguments: %#', (make, message) => expect(make).toThrow(message));

test('tells which resources are scaled on', () => {
  const metrics = [ScalingMetric.containerMemoryUtilization(70), ScalingMetric.cpuAverageValue('500m')];
  expect(scaledResources({ maxReplicas: 3, metrics }, 'app')).toMatchObject([
    { resource: 'memory', container: 'app', utilization: 70 },
    { resource: 'cpu', averageValue: 0.5 },
  ]);
  expect(scaledResources(undefined, 'app')).toEqual([]);
});

test.each([
  [0, '0'], [0.1 + 0.2, '300m'], [1.5, '1500m'], [1e-6, '1u'], [1001, '1001'], [3e6, '3M'], [1e21, '1000E'], [-0.5, '-500m'],
])('writes %d as %s', (amount, quantity) => {
  expect(canonicalQuantity(amount)).toBe(quantity);
});

test('random valid props get no finding', () => {
  fc.assert(fc.property(arbitraryAutoscaling({ withTolerance: true }), props => {
    expect(autoscaled(props, '1.35').warnings).toEqual([]);
  }), { seed: 5, numRuns: 60 });
});
