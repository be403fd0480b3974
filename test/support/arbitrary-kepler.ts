import { Duration, Size } from 'cdk8s';
import fc from 'fast-check';
import {
  KeplerDebugCollector, KeplerLogFormat, KeplerLogLevel, KeplerMetricLevel, KeplerModelStorage, KeplerPodInformer, KeplerPowerMonitorProps,
  KeplerProps, KeplerRaplZone, KeplerStrategy, KeplerTls, KeplerUsageMetric, ModelCatalog, ModelFilter,
} from '../../src/kepler';
import { Env } from '../../src/workload/env';

const optional = <T extends object>(shape: { [Key in keyof T]: fc.Arbitrary<T[Key]> }) =>
  fc.record(shape, { requiredKeys: [], noNullPrototype: true }) as fc.Arbitrary<Partial<T>>;
const memberOf = <T extends string>(choices: Record<string, T>) => fc.constantFrom(...Object.values(choices));
const someOf = <T>(items: T[]) => fc.shuffledSubarray(items, { minLength: 1 });
const seconds = fc.integer({ min: 1, max: 900 }).map(amount => Duration.seconds(amount));
const awkwardText = fc.constantFrom('plain', 'on', '0o17', '1e3', 'a: b # c', '$(HOME) `id` "x"', 'two\nlines', '');

/** The labels that the generated selectors use, with their values. */
export const NODE_LABELS: Record<string, string[]> = { pool: ['general', 'batch', 'edge'], zone: ['a', 'b'], spot: ['true', ''] };
export const NODE_NAMES = ['node-0', 'node-1', 'node-2'];

const labelKey = fc.constantFrom(...Object.keys(NODE_LABELS));
const requirement = labelKey.chain(key => fc.oneof(
  fc.record({ key: fc.constant(key), operator: fc.constantFrom('In', 'NotIn'), values: someOf(NODE_LABELS[key]) }),
  fc.record({ key: fc.constant(key), operator: fc.constantFrom('Exists', 'DoesNotExist') }),
));
const onName = fc.record({
  key: fc.constant('metadata.name'),
  operator: fc.constantFrom('In', 'NotIn'),
  values: fc.constantFrom(...NODE_NAMES).map(name => [name]),
});
const term = fc.record({
  matchExpressions: fc.array(requirement, { minLength: 1, maxLength: 3 }),
  matchFields: fc.oneof({ weight: 4, arbitrary: fc.constant([]) }, { weight: 1, arbitrary: fc.array(onName, { maxLength: 2 }) }),
});
const labels = optional(Object.fromEntries(Object.entries(NODE_LABELS).map(([key, values]) => [key, fc.constantFrom(...values)])));

/** Selectors that overlap in every way, the empty one included. */
export const strategySelector = optional({
  nodeSelector: labels,
  nodeSelectorTerms: fc.array(term, { maxLength: 2 }),
}) as fc.Arbitrary<KeplerStrategy>;

/** Any of these may be combined, since `XgboostFitTrainer_0` passes them all. */
const filter = fc.constantFrom(
  ModelFilter.between('mae', { min: 35, max: 50 }),
  ModelFilter.among('features', ['bpf_cpu_time_ms', 'bpf_page_cache_hit']),
  ModelFilter.excluding('trainer', ['KNeighborsRegressorTrainer']),
  ModelFilter.equalTo('model_class', 'xgboost'),
);
const strategy = fc.tuple(strategySelector, fc.array(filter, { maxLength: 2 })).map(([selector, filters]) => ({ ...selector, filters }));

const container = {
  resources: fc.constantFrom({}, { requests: { cpu: '250m' }, limits: { memory: '2Gi' } }),
  env: awkwardText.map(text => ({ TZ: Env.text(text) })),
};
const workload = {
  ...container,
  nodeSelector: fc.constantFrom<Record<string, string>>({ team: 'energy' }, { 'kubernetes.io/arch': 'amd64' }),
  affinity: fc.constant({
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [
          { matchExpressions: [{ key: 'cores', operator: 'Gt', values: ['4'] }] },
          { matchExpressions: [{ key: 'metal', operator: 'Exists' }] },
        ],
      },
    },
  }),
  tolerations: fc.constantFrom([], [{ key: 'dedicated', operator: 'Equal', value: 'energy', effect: 'NoSchedule' }]),
  priorityClassName: fc.constant('system-node-critical'),
  podLabels: fc.constant({ team: '0755' }),
  podAnnotations: awkwardText.map(note => ({ note })),
};
const common = {
  metadata: optional({ labels: fc.constant({ 'cost-center': '1e3' }), annotations: awkwardText.map(note => ({ note })) }),
  gpu: fc.boolean(),
  createNamespace: fc.boolean(),
  tls: fc.constant(KeplerTls.fromSecret('kepler-certificate')),
  networkPolicy: optional({ scraperNamespaces: someOf(['monitoring', 'otel']), scraperLabels: fc.constant({ app: 'prometheus' }) }),
};

const collector = optional({
  ...workload,
  version: fc.constantFrom('0.7.10', '0.7.12', '0.8.0', '0.9.0'),
  sources: optional({ cgroupv2: fc.boolean(), bpf: fc.boolean(), counters: fc.boolean(), kubelet: fc.boolean() }),
  ratioMetrics: optional(Object.fromEntries(['global', 'core', 'uncore', 'dram'].map(name => [name, memberOf(KeplerUsageMetric)]))),
  disablePowerMeter: fc.boolean(),
  exposeEstimatedIdlePower: fc.boolean(),
  mountKernelModules: fc.boolean(),
  verbosity: fc.nat(10),
});
const estimator = optional({
  ...container,
  enabled: fc.boolean(),
  strategies: fc.array(strategy, { maxLength: 4 }),
  catalog: fc.constant(ModelCatalog.builtIn('https://models.example.com/ec2-0.7.11')),
});
const modelServer = optional({
  ...workload,
  pipelines: someOf(['*', 'ec2-0.7.11', 'specpower-0.7.11', 'https://models.example.com/own.zip']),
  pipelinesBaseUrl: fc.constant('https://models.example.com/'),
  storage: fc.constantFrom(
    KeplerModelStorage.ephemeral(),
    KeplerModelStorage.hostPath('/var/lib/kepler/models'),
    KeplerModelStorage.existingClaim('models'),
    KeplerModelStorage.newClaim(Size.gibibytes(5), 'fast'),
    KeplerModelStorage.newClaim(Size.mebibytes(1500)),
  ),
  onlineTrainer: optional({ ...container, queryStep: seconds, samplingInterval: seconds, insecureSkipVerify: fc.boolean() })
    .map(trainer => ({ ...trainer, prometheusUrl: 'https://prometheus.monitoring.svc:9090' })),
});

/** Valid props of `Kepler`, for a chart in a namespace of its own. They may give warnings. Seed them with `fc.sample` or `fc.assert`. */
export const arbitraryKeplerProps = optional({ ...common, collector, estimator, modelServer }).map(props => {
  const version = props.collector?.version;
  if (version === '0.7.10') return { ...props, tls: undefined, estimator: undefined, modelServer: undefined };
  return version === '0.7.12' ? { ...props, tls: undefined } : props;
}) as fc.Arbitrary<KeplerProps>;

const indexes = fc.uniqueArray(fc.nat(8), { maxLength: 3 });
const chipRule = fc.oneof(
  fc.record({ name: fc.constant('ina3221'), useSameIndex: fc.boolean(), skipVoltages: indexes, skipCurrents: indexes }),
  fc.record({ name: fc.constant('ltc2945'), pairings: indexes.map(all => all.map(voltage => ({ voltage, current: voltage + 1 }))) }),
);
const raplZones = someOf(Object.values(KeplerRaplZone));

/** Valid props of `KeplerPowerMonitor`, on the same terms. */
export const arbitraryPowerMonitorProps = optional({
  ...common,
  ...workload,
  port: fc.integer({ min: 1024, max: 65535 }),
  metricLevels: someOf(Object.values(KeplerMetricLevel)),
  raplZones,
  hwmon: optional({ zones: fc.array(awkwardText, { maxLength: 2 }), chipRules: fc.array(chipRule, { maxLength: 2 }) }),
  redfish: optional({ secretKey: fc.constant('bmcs.yaml'), httpTimeout: seconds }).map(redfish => ({ ...redfish, secretName: 'bmcs' })),
  fakeCpuMeter: fc.oneof(fc.constant(undefined), optional({ zones: raplZones })),
  gpuIdlePowerWatts: fc.constantFrom(0, 17.5, 60),
  gpuDriverPath: fc.constant('/home/kubernetes/bin/nvidia'),
  interval: fc.oneof(seconds, fc.constant(Duration.seconds(0))),
  staleness: fc.nat(3000).map(amount => Duration.millis(amount)),
  maxTerminated: fc.integer({ min: -1, max: 1000 }),
  minTerminatedEnergyJoules: fc.nat(100),
  podInformer: memberOf(KeplerPodInformer),
  podPollInterval: seconds,
  prometheusExporter: fc.boolean(),
  stdoutExporter: fc.boolean(),
  debugCollectors: fc.subarray(Object.values(KeplerDebugCollector)),
  pprof: fc.boolean(),
  logLevel: memberOf(KeplerLogLevel),
  logFormat: memberOf(KeplerLogFormat),
}).map(props => props.prometheusExporter === false ? { ...props, stdoutExporter: true } : props) as fc.Arbitrary<KeplerPowerMonitorProps>;
