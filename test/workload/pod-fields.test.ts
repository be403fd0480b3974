import { Duration, Size } from 'cdk8s';
import * as plus27 from 'cdk8s-plus-27';
import * as plus33 from 'cdk8s-plus-33';
import {
  CollectorExporter, CollectorReceiver, Env, Kepler, KeplerPowerMonitor, OtelCollector, PodRequestMetrics, ProfileSwitcher, RightSizer,
  WorkloadOptions,
} from '../../src';
import { AGENT_IMAGE } from '../support/every-construct';
import { synth } from '../support/synth';

const cluster = { agentImage: AGENT_IMAGE, openShift: true };
const pipelines = { logs: { receivers: [CollectorReceiver.otlp()], exporters: [CollectorExporter.debug()] } };
const estimator = { enabled: false };

const WORKLOADS: Array<[string, string, (chart: any, options: WorkloadOptions) => unknown]> = [
  ['Kepler', 'DaemonSet', (chart, collector) => new Kepler(chart, 'it', { collector, estimator })],
  ['KeplerPowerMonitor', 'DaemonSet', (chart, options) => new KeplerPowerMonitor(chart, 'it', options)],
  ['OtelCollector', 'Deployment', (chart, options) => new OtelCollector(chart, 'it', { ...options, pipelines, operator: false })],
  ['PodRequestMetrics', 'Deployment', (chart, options) => new PodRequestMetrics(chart, 'it', options)],
  ['ProfileSwitcher', 'Deployment', (chart, options) => new ProfileSwitcher(chart, 'it', options)],
  ['RightSizer', 'DaemonSet', (chart, options) => new RightSizer(chart, 'it', options)],
];

describe.each(WORKLOADS)('%s', (name, kind, make) => {
  const specOf = (options: WorkloadOptions) => synth(chart => make(chart, options), { cluster }).one(kind).spec;

  test('takes the usual pod fields as props', () => {
    const envFrom = [{ secretRef: { name: 'tokens' } }];
    const lifecycle = { preStop: { sleep: { seconds: 5 } } };
    const spread = { maxSkew: 1, topologyKey: 'topology.kubernetes.io/zone', whenUnsatisfiable: 'ScheduleAnyway' };
    const spec = specOf({ envFrom, lifecycle, topologySpreadConstraints: [spread], terminationGracePeriod: Duration.minutes(2) });
    expect(spec.template.spec).toMatchObject({
      terminationGracePeriodSeconds: 120,
      topologySpreadConstraints: [{ ...spread, labelSelector: spec.selector }],
    });
    expect(spec.template.spec.containers[0]).toMatchObject({ envFrom, lifecycle });
  });

  test('follows a strategy, unless two of its pods must never run at once', () => {
    const strategy = { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: '10%' } };
    const followed = () => {
      const spec = specOf({ strategy });
      return spec.strategy ?? spec.updateStrategy;
    };
    if (name === 'PodRequestMetrics') expect(followed).toThrow('two pods at once');
    else expect(followed()).toEqual(strategy);
  });

  test.each([['27', plus27], ['33', plus33]])('takes the EnvValue of cdk8s-plus-%s', (_release, { EnvValue, EnvFieldPaths }: any) => {
    const env = { ZONE: EnvValue.fromValue('west'), HOST: EnvValue.fromFieldRef(EnvFieldPaths.NODE_NAME) };
    expect(specOf({ env }).template.spec.containers[0].env).toEqual(expect.arrayContaining([
      { name: 'ZONE', value: 'west' },
      { name: 'HOST', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
    ]));
  });

  test.each([
    ['API_TOKEN', Env.text('hunter2hunter2')],
    ['DB_PASSWORD', plus27.EnvValue.fromValue('hunter2hunter2')],
    ['HTTPS_PROXY', Env.text('http://user:hunter2hunter2@proxy.example.com')],
  ])('refuses a literal credential in %s, without repeating it', (variable, value) => {
    const attempt = () => specOf({ env: { [variable]: value } });
    expect(attempt).toThrow(/Secret/);
    expect(attempt).not.toThrow(/hunter2/);
  });
});

test.each<[WorkloadOptions, string]>([
  [{ terminationGracePeriod: Duration.millis(1500) }, 'terminationGracePeriod is 1.5 s, but Kubernetes counts whole seconds'],
  [{ terminationGracePeriod: Size.mebibytes(1) as any }, 'terminationGracePeriod is an instance of Size, but must be a Duration'],
  [{ lifecycle: { preStop: {} } }, 'lifecycle.preStop has 0 actions'],
  [{ lifecycle: { preStop: { sleep: { seconds: 0 } } } }, 'lifecycle.preStop.sleep.seconds is 0'],
  [{ strategy: { type: 'OnDelete' } }, 'strategy.type is "OnDelete", which is not one of RollingUpdate or Recreate'],
  [{ strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: '0%' } } }, 'strategy.rollingUpdate allows no pod to stop'],
  [{ topologySpreadConstraints: [{ maxSkew: 0, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }] }, 'maxSkew is 0'],
])('%j is refused', (options, message) => {
  expect(() => synth(chart => new ProfileSwitcher(chart, 'it', options), { cluster })).toThrow(message);
});
