import { ApiObject, Duration } from 'cdk8s';
import * as plus27 from 'cdk8s-plus-27';
import * as plus33 from 'cdk8s-plus-33';
import { collector, debug, otlp, rightsOf, traces } from './support';
import {
  CollectorApiVersion, CollectorExporter, CollectorMode, CollectorPreset, CollectorReceiver, OtelCollector,
} from '../../src/otel';
import { CollectorModel } from '../../src/otel/model/resolve';
import { synth } from '../support/synth';

describe.each([[27, plus27], [33, plus33 as unknown as typeof plus27]])('cdk8s-plus-%d', (_release, plus) => {
  test.each([true, false])('connects a workload to a collector (operator: %s)', operator => {
    const { all, construct } = collector({ pipelines: traces, operator }, (built, chart) => {
      const app = new plus.Deployment(chart, 'app', { metadata: { namespace: 'shop' }, containers: [{ image: 'example.com/app:1' }] });
      app.connections.allowTo(built);
    });
    const podSelector = { matchLabels: construct.podSelector };
    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': 'test' } };
    const [egress, ingress] = ['shop', 'test']
      .map(namespace => all('NetworkPolicy').find(({ metadata }) => metadata.namespace === namespace));
    expect(egress.spec.egress[0].to).toEqual([{ podSelector, namespaceSelector }]);
    expect(ingress.spec).toMatchObject({ podSelector, policyTypes: ['Ingress'] });
  });

  test('binds a role to a collector', () => {
    const { one } = collector({ pipelines: traces }, (built, chart) => new plus.Role(chart, 'reader').bind(built));
    expect(one('RoleBinding').subjects).toEqual([{ apiGroup: '', kind: 'ServiceAccount', name: 'gateway-collector', namespace: 'test' }]);
  });

  test.each([[true, 'OpenTelemetryCollector'], [false, 'Deployment']])('scales a collector (operator: %s)', (operator, kind) => {
    const props = { pipelines: { ...traces, logs: { exporters: [debug] } }, presets: [CollectorPreset.kubernetesEvents()], operator };
    const { one, spec, config, objects } = collector(props, (target, chart) => {
      new plus.HorizontalPodAutoscaler(chart, 'scaler', { target, maxReplicas: 5 });
    });
    expect(one('HorizontalPodAutoscaler').spec.scaleTargetRef.kind).toBe(kind);
    expect(spec.replicas).toBeUndefined();
    expect(config).toEqual(collector({ ...props, externalScaling: true }).config);
    expect(rightsOf(objects).join()).toContain('leases');
  });

  test.each([{ replicas: 2 }, { autoscaling: { maxReplicas: 3 } }])('cannot scale a collector with %j', props => {
    expect(() => collector({ pipelines: traces, ...props }, (target, chart) => {
      new plus.HorizontalPodAutoscaler(chart, 'scaler', { target, maxReplicas: 5 });
    })).toThrow('already decides the replicas');
  });

  test('gives a collector its variables and metrics', () => {
    const metrics = [
      plus.Metric.resourceCpu(plus.MetricTarget.averageUtilization(70)),
      plus.Metric.pods({ name: 'spans', target: plus.MetricTarget.averageValue(2000) }),
    ];
    const { one } = synth(chart => {
      const bearerToken = plus.EnvValue.fromSecretValue({ secret: plus.Secret.fromSecretName(chart, 'secret', 'backend'), key: 'token' });
      return new OtelCollector(chart, 'gateway', {
        pipelines: { traces: { receivers: [otlp], exporters: [CollectorExporter.otlpHttp({ endpoint: 'https://b', bearerToken })] } },
        env: { REGION: plus.EnvValue.fromValue('eu') },
        autoscaling: { maxReplicas: 3, metrics },
      });
    });
    expect(one('HorizontalPodAutoscaler').spec.metrics).toEqual([
      { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } } },
      { type: 'Pods', pods: { metric: { name: 'spans' }, target: { type: 'AverageValue', averageValue: '2k' } } },
    ]);
    expect(one('OpenTelemetryCollector').spec.env).toEqual(expect.arrayContaining([
      { name: 'REGION', value: 'eu' },
      { name: 'EXPORTER_OTLP_HTTP_AUTHORIZATION', valueFrom: { secretKeyRef: { name: 'backend', key: 'token' } } },
    ]));
  });
});

test.each([true, false])('ApiObject.of gives the resource (operator: %s)', operator => {
  const { construct } = collector({ pipelines: traces, operator });
  expect(ApiObject.of(construct)).toBe(construct.resource);
});

describe('the usual pod fields', () => {
  const container = { envFrom: [{ secretRef: { name: 'tokens' } }], lifecycle: { preStop: { sleep: { seconds: 5 } } } };
  const spread = { maxSkew: 1, topologyKey: 'topology.kubernetes.io/zone', whenUnsatisfiable: 'ScheduleAnyway' };
  const strategy = { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 2 } };
  const props = {
    pipelines: { traces: { receivers: [otlp], exporters: [CollectorExporter.of('otlp_http', { endpoint: '${env:BACKEND}' })] } },
    ...container,
    topologySpreadConstraints: [spread],
    terminationGracePeriod: Duration.minutes(1),
    strategy,
  };
  const podFields = (matchLabels: object) =>
    ({ topologySpreadConstraints: [{ ...spread, labelSelector: { matchLabels } }], terminationGracePeriodSeconds: 60 });

  test.each([
    [CollectorMode.DEPLOYMENT, CollectorApiVersion.V1BETA1, 'deploymentUpdateStrategy'],
    [CollectorMode.DEPLOYMENT, CollectorApiVersion.V1ALPHA1, 'deploymentUpdateStrategy'],
    [CollectorMode.DAEMON_SET, CollectorApiVersion.V1BETA1, 'daemonSetUpdateStrategy'],
    [CollectorMode.DAEMON_SET, CollectorApiVersion.V1ALPHA1, 'updateStrategy'],
  ])('reach the resource of a %s in %s', (mode, apiVersion, key) => {
    const { spec, construct } = collector({ ...props, mode, apiVersion });
    expect(spec).toMatchObject({ ...container, ...podFields(construct.podSelector), [key]: strategy });
  });

  test.each([
    [CollectorMode.DEPLOYMENT, 'strategy'], [CollectorMode.DAEMON_SET, 'updateStrategy'], [CollectorMode.STATEFUL_SET, 'updateStrategy'],
  ])('reach a plain %s', (mode, key) => {
    const { spec, construct } = collector({ ...props, mode, operator: false });
    expect(spec).toMatchObject({ [key]: strategy, template: { spec: { ...podFields(construct.podSelector), containers: [container] } } });
  });

  test.each([
    [CollectorMode.SIDECAR, 'a sidecar has no pods of its own'], [CollectorMode.STATEFUL_SET, 'the operator has no such field'],
  ])('are refused where a %s would ignore them', (mode, message) => expect(() => collector({ ...props, mode })).toThrow(message));
});

test.each([true, false])('a validation can add a pipeline, with its port and rights (operator: %s)', operator => {
  const { config, objects, all } = collector({ pipelines: traces, operator }, (built, chart) => {
    let added = false;
    chart.node.root.node.addValidation({
      validate: () => {
        const receivers = [CollectorReceiver.of('k8s_events'), CollectorReceiver.of('fluent_forward', { endpoint: '0.0.0.0:8006' })];
        if (!added) built.addPipeline('logs', { receivers, exporters: [debug] });
        added = true;
        return [];
      },
    });
  });
  expect(Object.keys(config.service.pipelines)).toEqual(['logs', 'traces']);
  expect(rightsOf(objects).join()).toContain('events');
  expect(JSON.stringify(all('Service')).includes('8006')).toBe(!operator);
});

test('what a validation adds is checked too', () => {
  expect(() => collector({ pipelines: traces }, (built, chart) => {
    chart.node.root.node.addValidation({
      validate: () => {
        built.addExporter(CollectorExporter.fromConfig('nowhere'), 'traces');
        return [];
      },
    });
  })).toThrow('"nowhere"');
});

test('the whole config is resolved as often for 40 pipelines as for 2', () => {
  const [few, many] = [2, 40].map(count => {
    const resolve = jest.spyOn(CollectorModel.prototype, 'resolve');
    collector({}, built => {
      for (let index = 0; index < count; index++) built.addPipeline(`traces/${index}`, traces.traces);
    });
    const { length } = resolve.mock.calls;
    resolve.mockRestore();
    return length;
  });
  expect(many).toBe(few);
});
